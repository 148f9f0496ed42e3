/* A kernel's generated code in a language of choice, with its lines linked to their nodes. */
#include "app/commands/results/emit.h"
#include "app/gui/model/follow.h"
#include "app/gui/model/stepping.h"
#include "app/gui/panes/panes.h"
#include "app/gui/widgets/code_view.h"
#include "app/gui/widgets/label.h"
#include "app/gui/widgets/lists.h"
#include "app/gui/widgets/progress.h"

static const struct {
  const char *title, *what, *highlighting;
} languages[] = {
    {"LLVM IR", "llvm", "llvm"},       {"Linear Program", "linear", "uopviz-ir"},
    {"Assembly", "asm", "uopviz-asm"}, {"C", "c", "c"},
    {"OpenCL", "opencl", "opencl"},    {"PTX", "ptx", "uopviz-ptx"},
    {"GLSL", "glsl", "glsl"},          {"NIR", "nir", "uopviz-nir"},
};

struct _UopvizCodePane {
  UopvizPane parent;
  GtkDropDown *language, *kernel;
  GtkLabel *note, *message;
  GtkStack *stack;
  UopvizCodeView *view;
  UopvizProgress *progress;
  UopvizJob *emitter, *follower;
  GArray *groups; /* the index of each group that is a kernel */
  GArray *nodes;  /* the TraceId of each line, in the kernel's last graph */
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
      g_array_append_val(lines, line);
  uopviz_code_view_mark_lines(self->view, MARK_LINKED, lines);
}

static void mark_selection(UopvizCodePane *self) {
  UopvizState *state = uopviz_pane_state(self);
  if (uopviz_state_node(state) != TRACE_NONE && self->nodes->len > 0) {
    follow_start(self->follower, trace_of(self), uopviz_state_node(state), uopviz_state_step(state),
                 last_step_of_kernel(self), on_followed);
    return;
  }
  uopviz_job_cancel(self->follower);
  uopviz_code_view_mark_lines(self->view, MARK_LINKED, NULL);
}

static void on_picked(UopvizCodePane *self, guint line) {
  TraceId node = line < self->nodes->len ? g_array_index(self->nodes, TraceId, line) : TRACE_NONE;
  if (node != TRACE_NONE)
    uopviz_state_pick_from(uopviz_pane_state(self), node, last_step_of_kernel(self), JUMP_IF_GONE);
}

static void link_lines(UopvizCodePane *self, const EmittedKernel *kernel) {
  const TracePass *last = stepping_last_pass(trace_of(self), chosen_group(self));
  const TraceNode *linear = last != NULL ? trace_node(trace_of(self), last->output) : NULL;
  for (guint line = 0; linear != NULL && line < kernel->lines.len; line++) {
    guint64 position = (guint64)kernel->lines.items[line];
    TraceId node = position < linear->n_src ? linear->src[position] : TRACE_NONE;
    g_array_append_val(self->nodes, node);
  }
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

static const char *guess_highlighting(const char *code) {
  if (strstr(code, ".entry") != NULL)
    return "uopviz-ptx";
  return strstr(code, "define ") != NULL && strchr(code, '@') != NULL ? "llvm" : "c";
}

static void show_recorded(UopvizCodePane *self, const TraceGroup *group) {
  g_autofree char *key = g_strdup_printf("code/%u", group->kernel);
  g_autoptr(GBytes) bytes = trace_get_attachment(trace_of(self), key);
  g_autofree char *code = bytes_to_text(bytes);
  label_printf(self->note, "As %s generated it", trace_producer(trace_of(self)));
  if (code != NULL)
    show_code(self, code, guess_highlighting(code));
  else
    show_message(self, "The trace holds no code for this kernel.");
}

static void load(UopvizCodePane *self) {
  if (self->updating)
    return;
  uopviz_job_cancel(self->emitter);
  g_array_set_size(self->nodes, 0);
  mark_selection(self);
  label_show(self->note, NULL);
  const TraceGroup *group = chosen_group(self);
  const char *what = languages[gtk_drop_down_get_selected(self->language)].what;
  if (group == NULL)
    show_message(self, "No kernel was compiled.");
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
    gtk_string_list_append(names, trace_group(trace, i)->name);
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

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  UopvizCodePane *self = UOPVIZ_CODE_PANE(pane);
  self->updating = (changes & CHANGED_DOCUMENT) != 0;
  if (changes & CHANGED_DOCUMENT)
    list_kernels(self, state);
  if (changes & CHANGED_STEP)
    choose_kernel_of_step(self, state);
  self->updating = FALSE;
  if (changes & CHANGED_DOCUMENT)
    load(self);
  else if (changes & CHANGED_NODE)
    mark_selection(self);
}

static void attach(UopvizPane *pane, UopvizState *state) {
  UopvizCodePane *self = UOPVIZ_CODE_PANE(pane);
  self->emitter = uopviz_state_new_job(state, self, JOB_INTERRUPTS);
  self->follower = uopviz_state_new_job(state, self, JOB_WAITS);
  uopviz_progress_watch(self->progress, self->emitter, "Generating code");
  widget_dim_while_slow(self->stack, self->emitter);
}

static void finalize(GObject *object) {
  UopvizCodePane *self = UOPVIZ_CODE_PANE(object);
  g_array_unref(self->groups);
  g_array_unref(self->nodes);
  G_OBJECT_CLASS(uopviz_code_pane_parent_class)->finalize(object);
}

static void uopviz_code_pane_class_init(UopvizCodePaneClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  UOPVIZ_PANE_CLASS(class)->update = update;
  TEMPLATE(class, UopvizCodePane, "code-pane", CHILD(language), CHILD(kernel), CHILD(note),
           CHILD(message), CHILD(stack), CHILD(view), CHILD(progress), HANDLER(load),
           HANDLER(on_picked), HANDLER(on_cancelled));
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
