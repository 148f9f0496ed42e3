/* A kernel's generated code in a language of choice, with its lines linked to their nodes. Assembly
 * that has been sampled shows where its time went. After a "what if", it can show both versions. */
#include "app/commands/results/emit.h"
#include "app/commands/results/run.h"
#include "app/gui/model/comparison.h"
#include "app/gui/model/follow.h"
#include "app/gui/model/stepping.h"
#include "app/gui/panes/panes.h"
#include "app/gui/panes/versions_pane.h"
#include "app/gui/widgets/code_view.h"
#include "app/gui/widgets/heat_gutter.h"
#include "app/gui/widgets/highlight.h"
#include "app/gui/widgets/label.h"
#include "app/gui/widgets/lists.h"
#include "app/gui/widgets/progress.h"
#include "app/gui/wording.h"
#include "core/program/target.h"

static const struct {
  const char *title, *what, *highlighting;
} languages[] = {
    {"LLVM IR", "llvm", "llvm"},       {"Linear Program", "linear", "uopviz-ir"},
    {"Assembly", "asm", "uopviz-asm"}, {"C", "c", "c"},
    {"OpenCL", "opencl", "opencl"},    {"PTX", "ptx", "uopviz-ptx"},
    {"GLSL", "glsl", "glsl"},          {"NIR", "nir", "uopviz-nir"},
};

#define NO_LINE G_MAXUINT

struct _UopvizCodePane {
  UopvizPane parent;
  GtkDropDown *language, *kernel;
  GtkLabel *note, *message;
  GtkToggleButton *compare_button;
  UopvizVersionsPane *versions;
  GtkStack *stack;
  UopvizCodeView *view;
  UopvizProgress *progress;
  UopvizJob *emitter, *follower;
  GArray *groups;  /* the index of each group that is a kernel */
  GArray *nodes;   /* the TraceId of each line, in the kernel's last graph */
  guint anchor;    /* the line to keep in view among those of its node, or NO_LINE */
  GBytes *samples; /* the attachment that is on view, or NULL */
  gboolean updating;
};

G_DEFINE_FINAL_TYPE(UopvizCodePane, uopviz_code_pane, UOPVIZ_TYPE_PANE)

static Trace *trace_of(UopvizCodePane *self) {
  return uopviz_state_trace(uopviz_pane_state(self));
}

static const TraceGroup *chosen_group(UopvizCodePane *self) {
  guint position = gtk_drop_down_get_selected(self->kernel);
  if (position >= self->groups->len)
    return NULL;
  return trace_group(trace_of(self), g_array_index(self->groups, guint32, position));
}

/* Linking */

static guint32 last_step_of_kernel(UopvizCodePane *self) {
  return stepping_last_pass(trace_of(self), chosen_group(self))->end_step - 1;
}

static void on_followed(gpointer owner, gpointer data, const GError *error) {
  UopvizCodePane *self = owner;
  TraceId node = ((Follow *)data)->counterpart;
  g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint line = 0; line < self->nodes->len && node != TRACE_NONE; line++)
    if (g_array_index(self->nodes, TraceId, line) == node)
      g_array_insert_val(lines, line == self->anchor ? 0 : lines->len, line);
  uopviz_code_view_mark_lines(self->view, MARK_LINKED, lines);
}

static void mark_selection(UopvizCodePane *self) {
  UopvizState *state = uopviz_pane_state(self);
  if (uopviz_state_node(state) != TRACE_NONE && self->nodes->len > 0 &&
      stepping_last_pass(trace_of(self), chosen_group(self)) != NULL) {
    follow_start(self->follower, trace_of(self), uopviz_state_node(state), uopviz_state_step(state),
                 last_step_of_kernel(self), on_followed);
    return;
  }
  uopviz_job_cancel(self->follower);
  uopviz_code_view_mark_lines(self->view, MARK_LINKED, NULL);
}

static void on_picked(UopvizCodePane *self, guint line) {
  TraceId node = line < self->nodes->len ? g_array_index(self->nodes, TraceId, line) : TRACE_NONE;
  self->anchor = line;
  if (node != TRACE_NONE)
    uopviz_state_pick_from(uopviz_pane_state(self), node, last_step_of_kernel(self), JUMP_IF_GONE);
}

static void link_line(UopvizCodePane *self, gint64 position) {
  TraceId node = trace_instruction(trace_of(self), chosen_group(self)->kernel, position);
  g_array_append_val(self->nodes, node);
}

static void link_lines(UopvizCodePane *self, const EmittedKernel *kernel) {
  for (guint line = 0; line < kernel->lines.len; line++)
    link_line(self, kernel->lines.items[line]);
  mark_selection(self);
}

/* Loading */

static void show_message(UopvizCodePane *self, const char *message) {
  label_show(self->message, message);
  gtk_stack_set_visible_child_name(self->stack, "message");
}

static void show_code(UopvizCodePane *self, const char *text, const char *highlighting) {
  uopviz_code_view_set_text(self->view, text);
  uopviz_code_view_set_language(self->view, highlighting);
  heat_gutter_show(self->view, NULL);
  gtk_stack_set_visible_child_name(self->stack, "code");
}

static void on_emitted(gpointer owner, gpointer data, const GError *error) {
  UopvizCodePane *self = owner;
  const Question *question = data;
  if (question->document != uopviz_state_document(uopviz_pane_state(self)))
    return;
  const EmitResult *result = question_result(question);
  if (error != NULL || result->kernels.len == 0) {
    show_message(self, error != NULL ? error->message : "This kernel has no code.");
    return;
  }
  const EmittedKernel *kernel = result->kernels.items;
  show_code(self, kernel->text, languages[gtk_drop_down_get_selected(self->language)].highlighting);
  if (g_strcmp0(result->target, question->document->recipe->target) == 0)
    link_lines(self, kernel);
  else
    label_printf(self->note, "Lowered anew for %s", result->target);
}

static void show_recorded(UopvizCodePane *self, const TraceGroup *group) {
  g_autofree char *key = g_strdup_printf("code/%u", group->kernel);
  g_autoptr(GBytes) bytes = trace_get_attachment(trace_of(self), key);
  g_autofree char *code = bytes_to_text(bytes);
  label_printf(self->note, "As %s generated it", trace_producer(trace_of(self)));
  if (code != NULL)
    show_code(self, code, highlight_guess_language(code));
  else
    show_message(self, "The trace holds no code for this kernel.");
}

/* Samples */

static gboolean shows_assembly(UopvizCodePane *self) {
  return g_str_equal(languages[gtk_drop_down_get_selected(self->language)].what, "asm");
}

static GBytes *samples_to_show(UopvizCodePane *self) {
  if (chosen_group(self) == NULL || !shows_assembly(self))
    return NULL;
  g_autofree char *key = g_strdup_printf(TRACE_HEAT "%u", chosen_group(self)->kernel);
  return trace_get_attachment(trace_of(self), key);
}

static void describe_heat(UopvizCodePane *self, const Heat *heat) {
  guint counts[SPILL_RELOAD + 1] = {0};
  for (guint i = 0; i < heat->lines->len; i++)
    counts[heat_line(heat, i)->spill]++;
  guint total = (guint)MIN(heat_total(heat), G_MAXUINT);
  g_autofree char *spills =
      counts[SPILL_STORE] + counts[SPILL_RELOAD] == 0
          ? g_strdup("no spills")
          : g_strdup_printf("%u spill%s, %u reload%s", counts[SPILL_STORE],
                            wording_plural(counts[SPILL_STORE]), counts[SPILL_RELOAD],
                            wording_plural(counts[SPILL_RELOAD]));
  label_printf(self->note, "%s%u sample%s · %s", total < FEW_SAMPLES ? "Only " : "", total,
               wording_plural(total), spills);
}

/* Its own text, since the trace may come from another processor. */
static void show_heat(UopvizCodePane *self, const Heat *heat) {
  g_autofree char *text = heat_text(heat);
  g_autoptr(GArray) marks = heat_of_assembly(heat);
  show_code(self, text, "uopviz-asm");
  heat_gutter_show(self->view, marks);
  describe_heat(self, heat);
  for (guint i = 0; i < heat->lines->len; i++)
    link_line(self, heat_line(heat, i)->origin);
  mark_selection(self);
}

/* Choosing what to show */

static gboolean has_two_versions(UopvizCodePane *self) {
  UopvizState *state = uopviz_pane_state(self);
  return uopviz_state_why_no_recipe(state) == NULL && uopviz_state_baseline(state) != NULL &&
         uopviz_state_baseline(state) != uopviz_state_document(state);
}

static gboolean compares(UopvizCodePane *self) {
  return gtk_toggle_button_get_active(self->compare_button) && has_two_versions(self);
}

static void show_versions(UopvizCodePane *self, const TraceGroup *group) {
  guint language = gtk_drop_down_get_selected(self->language);
  gtk_stack_set_visible_child_name(self->stack, "versions");
  uopviz_versions_pane_show(self->versions, group->kernel, languages[language].what,
                            languages[language].highlighting);
}

static void load(UopvizCodePane *self) {
  if (self->updating)
    return;
  uopviz_job_cancel(self->emitter);
  uopviz_versions_pane_stop(self->versions);
  g_array_set_size(self->nodes, 0);
  self->anchor = NO_LINE;
  mark_selection(self);
  label_show(self->note, NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->compare_button), has_two_versions(self));
  g_clear_pointer(&self->samples, g_bytes_unref);
  self->samples = samples_to_show(self);
  g_autoptr(Heat) heat = heat_decode(self->samples);
  const TraceGroup *group = chosen_group(self);
  const char *what = languages[gtk_drop_down_get_selected(self->language)].what;
  if (group == NULL)
    show_message(self, "No kernel was compiled.");
  else if (compares(self))
    show_versions(self, group);
  else if (heat != NULL)
    show_heat(self, heat);
  else if (uopviz_state_why_no_recipe(uopviz_pane_state(self)) != NULL)
    show_recorded(self, group);
  else
    uopviz_job_ask(self->emitter, uopviz_state_document(uopviz_pane_state(self)), "emit",
                   g_variant_new_parsed("{'what': <%s>, 'kernel': <%u>, 'retarget': <true>}", what,
                                        group->kernel),
                   on_emitted);
}

static void on_cancelled(UopvizCodePane *self) {
  show_message(self, "Cancelled.");
}

static void list_kernels(UopvizCodePane *self, UopvizState *state) {
  Trace *trace = uopviz_state_trace(state);
  guint chosen = gtk_drop_down_get_selected(self->kernel);
  g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);
  g_array_set_size(self->groups, 0);
  for (guint32 i = 0; trace != NULL && i < trace_n_groups(trace); i++) {
    if (trace_group(trace, i)->kernel == TRACE_NONE)
      continue;
    g_array_append_val(self->groups, i);
    gtk_string_list_take(names, wording_group(trace_group(trace, i)));
  }
  gtk_drop_down_set_model(self->kernel, G_LIST_MODEL(names));
  gtk_drop_down_set_selected(self->kernel, chosen < self->groups->len ? chosen : 0);
  gtk_widget_set_visible(GTK_WIDGET(self->kernel), self->groups->len > 1);

  gtk_widget_set_visible(GTK_WIDGET(self->language), uopviz_state_why_no_recipe(state) == NULL);
}

static void choose_kernel_of_step(UopvizCodePane *self, UopvizState *state) {
  for (guint i = 0; i < self->groups->len; i++)
    if (trace_group(trace_of(self), g_array_index(self->groups, guint32, i)) ==
        uopviz_state_group(state))
      gtk_drop_down_set_selected(self->kernel, i);
}

static gboolean has_changed(UopvizCodePane *self, guint position) {
  const TraceGroup *group =
      trace_group(trace_of(self), g_array_index(self->groups, guint32, position));
  return !comparison_same_kernel(uopviz_state_baseline(uopviz_pane_state(self)),
                                 uopviz_state_document(uopviz_pane_state(self)), group->kernel);
}

/* The one on view if it has changed, or else the next that has. */
static void choose_changed_kernel(UopvizCodePane *self) {
  guint count = has_two_versions(self) ? self->groups->len : 0;
  for (guint i = 0; i < count; i++) {
    guint position = (gtk_drop_down_get_selected(self->kernel) + i) % count;
    if (has_changed(self, position)) {
      gtk_drop_down_set_selected(self->kernel, position);
      return;
    }
  }
}

static gboolean has_new_samples(UopvizCodePane *self) {
  g_autoptr(GBytes) samples = samples_to_show(self);
  return samples != self->samples;
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  UopvizCodePane *self = UOPVIZ_CODE_PANE(pane);
  self->updating = (changes & CHANGED_DOCUMENT) != 0;
  if (changes & CHANGED_DOCUMENT)
    list_kernels(self, state);
  if (changes & CHANGED_STEP)
    choose_kernel_of_step(self, state);
  if ((changes & CHANGED_DOCUMENT) && compares(self))
    choose_changed_kernel(self);
  self->updating = FALSE;
  if ((changes & (CHANGED_DOCUMENT | CHANGED_BASELINE)) ||
      ((changes & CHANGED_RUN) && has_new_samples(self)))
    load(self);
  else if (changes & CHANGED_NODE)
    mark_selection(self);
}

/* Actions */

static void choose_language(UopvizCodePane *self, const char *what) {
  for (guint i = 0; i < G_N_ELEMENTS(languages); i++)
    if (g_str_equal(languages[i].what, what))
      gtk_drop_down_set_selected(self->language, i);
}

/* Goes to the kernel's last graph, where the line's node is, and selects that. */
static void show_hottest(GSimpleAction *action, GVariant *target, gpointer data) {
  UopvizCodePane *self = data;
  UopvizState *state = uopviz_pane_state(self);
  guint32 kernel = g_variant_get_uint32(target);
  g_autoptr(Heat) heat = trace_heat(trace_of(self), kernel);
  uopviz_state_pick(state, TRACE_NONE);
  uopviz_pane_present(self);
  self->updating = TRUE;
  gtk_toggle_button_set_active(self->compare_button, FALSE);
  if (heat != NULL)
    choose_language(self, "asm");
  for (guint i = 0; i < self->groups->len; i++)
    if (trace_group(trace_of(self), g_array_index(self->groups, guint32, i))->kernel == kernel)
      gtk_drop_down_set_selected(self->kernel, i);
  self->updating = FALSE;
  load(self);
  if (chosen_group(self) == NULL || stepping_last_pass(trace_of(self), chosen_group(self)) == NULL)
    return;
  uopviz_state_jump(state, last_step_of_kernel(self));
  g_autoptr(GArray) hottest = heat != NULL ? heat_ranking(heat) : NULL;
  if (hottest == NULL || hottest->len == 0)
    return;
  uopviz_code_view_mark_lines(self->view, MARK_LINKED, g_array_set_size(hottest, 1));
  on_picked(self, g_array_index(hottest, guint, 0));
}

/* In the language that is nearest to what runs. */
static void compare_versions(GSimpleAction *action, GVariant *unused, gpointer data) {
  UopvizCodePane *self = data;
  UopvizState *state = uopviz_pane_state(self);
  if (uopviz_state_why_no_recipe(state) != NULL)
    return;
  const char *name = uopviz_state_document(state)->recipe->target;
  const Target *target = target_find(name != NULL ? name : "cpu", NULL);
  const char *backend = target != NULL ? target->default_backend : "";
  uopviz_pane_present(self);
  self->updating = TRUE;
  choose_language(self, g_str_equal(backend, "llvm")     ? "asm"
                        : g_str_equal(backend, "cuda")   ? "ptx"
                        : g_str_equal(backend, "opencl") ? "opencl"
                                                         : "linear");
  gtk_toggle_button_set_active(self->compare_button, TRUE);
  choose_changed_kernel(self);
  self->updating = FALSE;
  load(self);
}

static void on_compare_toggled(UopvizCodePane *self) {
  if (!self->updating && compares(self))
    compare_versions(NULL, NULL, self);
  else
    load(self);
}

static void attach(UopvizPane *pane, UopvizState *state) {
  static const GActionEntry actions[] = {{"show-hottest", show_hottest, "u"},
                                         {"compare-versions", compare_versions}};
  UopvizCodePane *self = UOPVIZ_CODE_PANE(pane);
  uopviz_pane_add_actions(self, actions, G_N_ELEMENTS(actions));
  self->emitter = uopviz_state_new_job(state, self, JOB_INTERRUPTS);
  self->follower = uopviz_state_new_job(state, self, JOB_WAITS);
  uopviz_progress_watch(self->progress, self->emitter, "Generating code");
  widget_dim_while_slow(self->stack, self->emitter);
}

static void finalize(GObject *object) {
  UopvizCodePane *self = UOPVIZ_CODE_PANE(object);
  g_array_unref(self->groups);
  g_array_unref(self->nodes);
  g_clear_pointer(&self->samples, g_bytes_unref);
  G_OBJECT_CLASS(uopviz_code_pane_parent_class)->finalize(object);
}

static void uopviz_code_pane_class_init(UopvizCodePaneClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  UOPVIZ_PANE_CLASS(class)->update = update;
  g_type_ensure(uopviz_versions_pane_get_type());
  TEMPLATE(class, UopvizCodePane, "code-pane", CHILD(language), CHILD(kernel), CHILD(note),
           CHILD(compare_button), CHILD(versions), CHILD(message), CHILD(stack), CHILD(view),
           CHILD(progress), HANDLER(load), HANDLER(on_compare_toggled), HANDLER(on_picked),
           HANDLER(on_cancelled));
}

static void uopviz_code_pane_init(UopvizCodePane *self) {
  self->groups = g_array_new(FALSE, FALSE, sizeof(guint32));
  self->nodes = g_array_new(FALSE, FALSE, sizeof(TraceId));
  self->updating = TRUE;
  gtk_widget_init_template(GTK_WIDGET(self));
  drop_down_ellipsize(self->kernel);
  g_autoptr(GtkStringList) titles = gtk_string_list_new(NULL);
  for (guint i = 0; i < G_N_ELEMENTS(languages); i++)
    gtk_string_list_append(titles, languages[i].title);
  gtk_drop_down_set_model(self->language, G_LIST_MODEL(titles));
}
