#include "app/gui/tools/options_tool.h"

#include "app/gui/model/timing.h"
#include "app/gui/panes/data_pane.h"
#include "app/gui/widgets/label.h"
#include "app/gui/widgets/lists.h"
#include "app/gui/widgets/table.h"
#include "backends/runtime/thread_pool.h"

struct _UopvizOptionsTool {
  UopvizTool parent;
  GtkDropDown *kernel;
  GtkEditable *list;
  GtkCheckButton *fast_math;
  GtkSpinButton *threads;
  UopvizTable *steps;
  UopvizDataPane *data;
  char *listed; /* what the box held when it was last filled */
  gboolean updating, has_shown;
};

G_DEFINE_FINAL_TYPE(UopvizOptionsTool, uopviz_options_tool, UOPVIZ_TYPE_TOOL)

/* NULL while the document is being asked. */
static const KernelOptions *chosen_kernel(UopvizOptionsTool *self) {
  const OptionsResult *result = uopviz_tool_result(self);
  guint number = gtk_drop_down_get_selected(self->kernel);
  return result != NULL && number < result->kernels.len ? &result->kernels.items[number] : NULL;
}

/* Showing */

static void summarize(UopvizOptionsTool *self, const KernelOptions *kernel) {
  if (kernel->options == NULL)
    uopviz_tool_summarize(self, VERDICT_UNJUDGED, "This kernel was not compiled to its end");
  else if (g_str_equal(kernel->asked, "auto"))
    uopviz_tool_summarize(self, VERDICT_NEUTRAL, "auto chose %s", kernel->options);
  else
    uopviz_tool_summarize(self, VERDICT_NEUTRAL, "You chose %s", kernel->options);
}

/* unroll, partial and group count among the reduce axes alone. */
static char *describe_step(const OptionStep *step) {
  const KernelAxis *last = step->axes.len > 0 ? &step->axes.items[step->axes.len - 1] : NULL;
  guint first =
      last != NULL && last->reduce_axis != G_MAXUINT32 ? last->axis - last->reduce_axis : 0;
  if (first == 0 || step->option != NULL)
    return g_strdup(step->summary);
  return g_strdup_printf("%s (%u is reduce axis 0)", step->summary, first);
}

static void show_kernel(UopvizOptionsTool *self) {
  const KernelOptions *kernel = chosen_kernel(self);
  if (self->updating || kernel == NULL)
    return;
  summarize(self, kernel);
  g_free(self->listed);
  self->listed = g_strdup(kernel->options != NULL ? kernel->options : kernel->asked);
  if (!g_str_equal(gtk_editable_get_text(self->list), self->listed))
    gtk_editable_set_text(self->list, self->listed);
  uopviz_table_clear(self->steps);
  for (guint i = 0; i < kernel->steps.len; i++) {
    const OptionStep *step = &kernel->steps.items[i];
    g_autofree char *axes = describe_step(step);
    uopviz_table_add_text(self->steps, step->option != NULL ? step->option : "At first");
    uopviz_table_add_text(self->steps, axes);
  }
}

/* At first, the kernel that the user is in. */
static void offer_kernels(UopvizOptionsTool *self, UopvizState *state,
                          const OptionsResult *result) {
  const TraceGroup *group = uopviz_state_group(state);
  guint chosen =
      !self->has_shown && group != NULL ? group->kernel : gtk_drop_down_get_selected(self->kernel);
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, g_free, TRUE);
  for (guint i = 0; i < result->kernels.len; i++)
    g_ptr_array_add(names, g_strdup_printf("#%u %s", i, result->kernels.items[i].name));
  self->updating = TRUE;
  drop_down_offer(self->kernel, (const char *const *)names->pdata,
                  chosen < names->len ? names->pdata[chosen] : NULL);
  self->updating = FALSE;
  gtk_widget_set_visible(GTK_WIDGET(self->kernel), names->len > 1);
  gtk_widget_set_sensitive(GTK_WIDGET(self->list), names->len > 0);
}

static void show(UopvizTool *tool, UopvizState *state, const Report *report) {
  UopvizOptionsTool *self = UOPVIZ_OPTIONS_TOOL(tool);
  offer_kernels(self, state, report->result);
  self->has_shown = TRUE;
  uopviz_table_clear(self->steps);
  show_kernel(self);
  uopviz_data_pane_show(self->data, report->result);
}

static void start(UopvizTool *tool, UopvizState *state) {
  uopviz_tool_ask(tool, "options", NULL);
}

/* The controls stay on view through the recompiles that they cause. */
static void prepare(UopvizTool *tool, UopvizState *state) {
  UopvizOptionsTool *self = UOPVIZ_OPTIONS_TOOL(tool);
  self->updating = TRUE;
  gtk_check_button_set_active(self->fast_math, uopviz_state_draft(state)->recipe->fast_math);
  self->updating = FALSE;
  if (self->has_shown)
    uopviz_tool_summarize(self, VERDICT_NEUTRAL, "Compiling…");
}

/* Choosing */

static Recipe *draft_recipe(UopvizOptionsTool *self) {
  return uopviz_state_draft(uopviz_pane_state(self))->recipe;
}

static void recompile(UopvizOptionsTool *self) {
  draft_recipe(self)->skipped_step = 0;
  uopviz_state_notify(uopviz_pane_state(self), CHANGED_DRAFT);
}

static void use_options(UopvizOptionsTool *self, const char *options) {
  Recipe *recipe = draft_recipe(self);
  guint kernel = gtk_drop_down_get_selected(self->kernel);
  g_autofree char *number = g_strdup_printf("%u", kernel);
  if (kernel == GTK_INVALID_LIST_POSITION)
    return;
  recipe_set_options_for(recipe, kernel, options);
  if (g_str_equal(options, recipe->options != NULL ? recipe->options : "auto"))
    g_hash_table_remove(recipe->kernel_options, number);
  recompile(self);
}

static void on_list_entered(UopvizOptionsTool *self) {
  g_autofree char *options = g_strstrip(g_strdup(gtk_editable_get_text(self->list)));
  if (g_strcmp0(options, self->listed) != 0 ||
      uopviz_state_problem(uopviz_pane_state(self)) != NULL)
    use_options(self, *options != '\0' ? options : "auto");
}

static void on_auto(UopvizOptionsTool *self) {
  use_options(self, "auto");
}

static void on_fast_math_toggled(UopvizOptionsTool *self) {
  if (self->updating)
    return;
  draft_recipe(self)->fast_math = gtk_check_button_get_active(self->fast_math);
  recompile(self);
}

static void on_threads_changed(UopvizOptionsTool *self) {
  if (uopviz_pane_state(self) != NULL)
    timing_set_threads(uopviz_pane_state(self),
                       (guint)gtk_spin_button_get_value_as_int(self->threads));
}

static void finalize(GObject *object) {
  g_free(UOPVIZ_OPTIONS_TOOL(object)->listed);
  G_OBJECT_CLASS(uopviz_options_tool_parent_class)->finalize(object);
}

static void uopviz_options_tool_class_init(UopvizOptionsToolClass *class) {
  UopvizToolClass *tool = UOPVIZ_TOOL_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  tool->action = "options";
  tool->needs_recipe = TRUE;
  tool->shows_own_warnings = TRUE;
  tool->prepare = prepare;
  tool->start = start;
  tool->show = show;
  g_type_ensure(uopviz_data_pane_get_type());
  TEMPLATE(class, UopvizOptionsTool, "options-tool", CHILD(kernel), CHILD(list), CHILD(fast_math),
           CHILD(threads), CHILD(steps), CHILD(data), HANDLER(show_kernel),
           HANDLER(on_list_entered), HANDLER(on_auto), HANDLER(on_fast_math_toggled),
           HANDLER(on_threads_changed));
}

static void uopviz_options_tool_init(UopvizOptionsTool *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_spin_button_set_range(self->threads, 1, MAX_THREADS);
  gtk_spin_button_set_value(self->threads, thread_count(0));
}
