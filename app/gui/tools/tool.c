#include "app/gui/tools/tool.h"

#include "app/gui/imported_trace.h"
#include "app/gui/widgets/label.h"
#include "app/gui/widgets/progress.h"
#include "core/debug/rule_readers.h"

typedef struct {
  GtkButton *start_button;
  AdwBin *controls, *results;
  GtkStack *stack;
  GtkLabel *message, *summary, *warnings;
  GtkWidget *extract_button;
  UopvizProgress *progress;
  UopvizJob *job;
  char *hint;
  gboolean waiting; /* to start once the document is compiled */
  Report *report;   /* the one on view */
} UopvizToolPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(UopvizTool, uopviz_tool, UOPVIZ_TYPE_PANE)

enum { MAX_TOOLTIP_BYTES = 1500 };
enum { PROPERTY_VERB = 1, PROPERTY_HINT, PROPERTY_CONTROLS, PROPERTY_RESULTS };

static const char *why_unusable(UopvizTool *self, UopvizState *state) {
  const Trace *trace = uopviz_state_trace(state);
  if (UOPVIZ_TOOL_GET_CLASS(self)->reads_written_rules && trace != NULL &&
      rule_reader_of(trace) != NULL)
    return NULL;
  gboolean may_be = UOPVIZ_TOOL_GET_CLASS(self)->needs_recipe || trace == NULL;
  return may_be ? uopviz_state_why_no_recipe(state) : NULL;
}

void uopviz_tool_say(gpointer self, const char *message) {
  UopvizToolPrivate *private = uopviz_tool_get_instance_private(self);
  label_show(private->message, message);
  gtk_widget_set_css_classes(GTK_WIDGET(private->message), (const char *[]){"message", NULL});
  gtk_stack_set_visible_child_name(private->stack, "message");
}

/* In a fixed pitch, since it may point at a column. */
static void show_error(UopvizTool *self, const GError *error) {
  UopvizToolPrivate *private = uopviz_tool_get_instance_private(self);
  uopviz_tool_say(self, error->message);
  gtk_widget_add_css_class(GTK_WIDGET(private->message), "code");
  gtk_widget_add_css_class(GTK_WIDGET(private->message), "error");
}

/* A label's limit on lines holds for each paragraph, so many warnings would push out the rest. */
static void show_warnings(GtkLabel *label, GString *warnings) {
  g_autofree char *line = wording_first_line(warnings->str);
  label_show(label, line);
  g_autofree char *all = g_utf8_make_valid(warnings->str, MIN(warnings->len, MAX_TOOLTIP_BYTES));
  gtk_widget_set_tooltip_text(GTK_WIDGET(label), g_strchomp(all));
}

void uopviz_tool_go_to_pass(gpointer self, const char *group, const char *name) {
  UopvizState *state = uopviz_pane_state(self);
  const Trace *trace = uopviz_state_trace(state);
  guint32 found = TRACE_NONE;
  for (guint32 i = trace_n_passes(trace); i-- > 0;) {
    const TracePass *pass = trace_pass(trace, i);
    if (g_str_equal(pass->name, name) &&
        (found == TRACE_NONE || pass->first_step < pass->end_step) &&
        (group == NULL || g_str_equal(trace_group(trace, pass->group)->name, group)))
      found = i;
  }
  if (found != TRACE_NONE)
    uopviz_state_jump_to_pass(state, found);
  else
    uopviz_state_toast(state, "This trace has no pass %s", name);
}

gconstpointer uopviz_tool_result(gpointer self) {
  UopvizToolPrivate *private = uopviz_tool_get_instance_private(self);
  return private->report != NULL ? private->report->result : NULL;
}

const char *verdict_sign(Verdict verdict) {
  static const char *const signs[] = {[VERDICT_NEUTRAL] = "",
                                      [VERDICT_GOOD] = "✓ ",
                                      [VERDICT_BAD] = "✗ ",
                                      [VERDICT_UNJUDGED] = "? "};
  return signs[verdict];
}

void uopviz_tool_summarize(gpointer self, Verdict verdict, const char *format, ...) {
  UopvizToolPrivate *private = uopviz_tool_get_instance_private(self);
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  if (private->report != NULL && private->report->unjudged && verdict == VERDICT_GOOD)
    verdict = VERDICT_UNJUDGED;
  label_printf(private->summary, "%s%s", verdict_sign(verdict), g_strdelimit(text, "\n", ' '));
  gtk_stack_set_visible_child_name(private->stack, "results");
  widget_set_css_class(private->summary, "success", verdict == VERDICT_GOOD);
  widget_set_css_class(private->summary, "error", verdict == VERDICT_BAD);
  widget_set_css_class(private->summary, "warning", verdict == VERDICT_UNJUDGED);
}

static void on_answered(gpointer self, gpointer data, const GError *error) {
  UopvizToolPrivate *private = uopviz_tool_get_instance_private(self);
  Question *question = data;
  UopvizState *state = uopviz_pane_state(self);
  if (question->document != uopviz_state_document(state))
    return;
  if (error != NULL) {
    show_error(self, error);
    return;
  }
  g_clear_pointer(&private->report, report_free);
  private->report = g_steal_pointer(&question->report);
  label_show(private->summary, NULL);
  gtk_stack_set_visible_child_name(private->stack, "results");
  if (!UOPVIZ_TOOL_GET_CLASS(self)->shows_own_warnings)
    show_warnings(private->warnings, private->report->warnings);
  UOPVIZ_TOOL_GET_CLASS(self)->show(self, state, private->report);
}

void uopviz_tool_ask(gpointer self, const char *command, GVariant *arguments) {
  UopvizToolPrivate *private = uopviz_tool_get_instance_private(self);
  uopviz_job_ask(private->job, uopviz_state_document(uopviz_pane_state(self)), command, arguments,
                 on_answered);
}

void uopviz_tool_work(gpointer self, const JobKind *kind, gpointer data) {
  UopvizToolPrivate *private = uopviz_tool_get_instance_private(self);
  uopviz_job_start(private->job, kind, data, on_answered);
}

void uopviz_tool_start(gpointer self) {
  UopvizToolPrivate *private = uopviz_tool_get_instance_private(self);
  UopvizState *state = uopviz_pane_state(self);
  uopviz_pane_present(self);
  private->waiting = uopviz_state_is_loading(state);
  if (!private->waiting && why_unusable(self, state) == NULL)
    UOPVIZ_TOOL_GET_CLASS(self)->start(self, state);
}

static void start(GSimpleAction *action, GVariant *unused, gpointer self) {
  uopviz_tool_start(self);
}

static void on_cancelled(UopvizTool *self) {
  uopviz_tool_say(self, "Cancelled.");
}

static void take_document(UopvizTool *self, UopvizState *state) {
  UopvizToolPrivate *private = uopviz_tool_get_instance_private(self);
  const char *reason = why_unusable(self, state);
  uopviz_job_cancel(private->job);
  g_clear_pointer(&private->report, report_free);
  uopviz_tool_say(self, reason != NULL ? reason : private->hint);
  gtk_widget_set_sensitive(GTK_WIDGET(private->start_button), reason == NULL);
  gtk_widget_set_visible(GTK_WIDGET(private->controls), reason == NULL);
  gtk_widget_set_visible(private->extract_button,
                         reason != NULL && imported_trace_can_extract(state));
  if (reason == NULL && UOPVIZ_TOOL_GET_CLASS(self)->prepare != NULL)
    UOPVIZ_TOOL_GET_CLASS(self)->prepare(self, state);
  if (reason == NULL && !gtk_widget_get_visible(GTK_WIDGET(private->start_button)))
    UOPVIZ_TOOL_GET_CLASS(self)->start(self, state);
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  UopvizTool *self = UOPVIZ_TOOL(pane);
  UopvizToolPrivate *private = uopviz_tool_get_instance_private(self);
  if (changes & CHANGED_DOCUMENT)
    take_document(self, state);
  if (!private->waiting || uopviz_state_is_loading(state))
    return;
  private->waiting = FALSE;
  if (uopviz_state_problem(state) == NULL)
    uopviz_tool_start(self);
}

/* Hidden tools too: their keys must not cover the page that says why a file did not open. */
static void enable_action(UopvizTool *self, Changes changes, UopvizState *state) {
  if (changes & CHANGED_PROBLEM)
    uopviz_state_enable_action(state, UOPVIZ_TOOL_GET_CLASS(self)->action,
                               uopviz_state_document(state) != NULL ||
                                   uopviz_state_draft(state) != NULL);
}

/* The progress is drawn over it. */
static void fade_while_slow(UopvizJob *job, GtkWidget *message) {
  gtk_widget_set_opacity(message, !uopviz_job_is_slow(job));
}

static void attach(UopvizPane *pane, UopvizState *state) {
  UopvizToolPrivate *private = uopviz_tool_get_instance_private(UOPVIZ_TOOL(pane));
  uopviz_pane_add_actions(pane, &(GActionEntry){UOPVIZ_TOOL_GET_CLASS(pane)->action, start}, 1);
  private->job = uopviz_state_new_job(state, pane, JOB_INTERRUPTS);
  uopviz_progress_watch(private->progress, private->job, "Working");
  widget_dim_while_slow(private->stack, private->job);
  g_signal_connect_object(private->job, "progress", G_CALLBACK(fade_while_slow), private->message,
                          0);
  g_signal_connect_object(state, "changed", G_CALLBACK(enable_action), pane, G_CONNECT_SWAPPED);
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec) {
  UopvizToolPrivate *private = uopviz_tool_get_instance_private(UOPVIZ_TOOL(object));
  if (id == PROPERTY_VERB) {
    g_object_set(private->start_button, "label", g_value_get_string(value), "visible", TRUE, NULL);
  } else if (id == PROPERTY_HINT) {
    g_free(private->hint);
    private->hint = g_value_dup_string(value);
  } else {
    adw_bin_set_child(id == PROPERTY_CONTROLS ? private->controls : private->results,
                      g_value_get_object(value));
  }
}

static void finalize(GObject *object) {
  UopvizToolPrivate *private = uopviz_tool_get_instance_private(UOPVIZ_TOOL(object));
  g_free(private->hint);
  g_clear_pointer(&private->report, report_free);
  G_OBJECT_CLASS(uopviz_tool_parent_class)->finalize(object);
}

static void uopviz_tool_class_init(UopvizToolClass *class) {
  GObjectClass *object = G_OBJECT_CLASS(class);
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  object->set_property = set_property;
  object->finalize = finalize;
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  UOPVIZ_PANE_CLASS(class)->update = update;
  GParamSpec *properties[] = {
      [PROPERTY_VERB] = g_param_spec_string("verb", NULL, NULL, NULL, G_PARAM_WRITABLE),
      [PROPERTY_HINT] = g_param_spec_string("hint", NULL, NULL, NULL, G_PARAM_WRITABLE),
      [PROPERTY_CONTROLS] =
          g_param_spec_object("controls", NULL, NULL, GTK_TYPE_WIDGET, G_PARAM_WRITABLE),
      [PROPERTY_RESULTS] =
          g_param_spec_object("results", NULL, NULL, GTK_TYPE_WIDGET, G_PARAM_WRITABLE),
  };
  g_object_class_install_properties(object, G_N_ELEMENTS(properties), properties);
  TEMPLATE(class, UopvizTool, "tool", HANDLER(uopviz_tool_start), HANDLER(on_cancelled));
  gtk_widget_class_bind_template_child_private(widget, UopvizTool, start_button);
  gtk_widget_class_bind_template_child_private(widget, UopvizTool, controls);
  gtk_widget_class_bind_template_child_private(widget, UopvizTool, results);
  gtk_widget_class_bind_template_child_private(widget, UopvizTool, stack);
  gtk_widget_class_bind_template_child_private(widget, UopvizTool, message);
  gtk_widget_class_bind_template_child_private(widget, UopvizTool, summary);
  gtk_widget_class_bind_template_child_private(widget, UopvizTool, warnings);
  gtk_widget_class_bind_template_child_private(widget, UopvizTool, extract_button);
  gtk_widget_class_bind_template_child_private(widget, UopvizTool, progress);
}

static void uopviz_tool_init(UopvizTool *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
