/* Compares this trace with another, or with itself before a "what if". It lists their kernels, and
 * for the chosen one shows the code side by side, the firing where they part, and the passes. */
#include "app/commands/results/diff.h"
#include "app/gui/tools/tool.h"
#include "app/gui/widgets/code_view.h"
#include "app/gui/widgets/dialog.h"
#include "app/gui/widgets/highlight.h"
#include "app/gui/widgets/label.h"
#include "app/gui/widgets/table.h"
#include "core/debug/history/diff/source.h"
#include "core/trace/file.h"

enum { CONTEXT_LINES = 2, SHORTEST_FOLD = 4 };

struct _UopvizDiffTool {
  UopvizTool parent;
  GtkWidget *comparison, *result_controls, *go_button;
  UopvizTable *kernels, *passes;
  GtkStack *details;
  GtkLabel *this_code_heading, *other_code_heading;
  GtkScrolledWindow *this_code_scroller, *other_code_scroller;
  UopvizCodeView *this_code, *other_code;
  GtkLabel *reason, *this_firing_heading, *other_firing_heading;
  UopvizCodeView *this_firing, *other_firing;
  GArray *rows;         /* of `kernels`: a position in the result's pairs, or SCHEDULE_ROW */
  GPtrArray *differing; /* the DiffPass of each row of `passes` */
  guint32 destination;  /* the step that Go There leads to, or TRACE_NONE */
  char *other_name;
  gboolean wants_baseline;
};

/* It stands for all that is not a kernel. */
#define SCHEDULE_ROW TRACE_NONE

G_DEFINE_FINAL_TYPE(UopvizDiffTool, uopviz_diff_tool, UOPVIZ_TYPE_TOOL)

typedef struct {
  Question question;
  Document *other; /* or else */
  char *path;
} Diffing;

static gboolean diff_work(gpointer data, const Call *call, GError **error) {
  Diffing *diffing = data;
  if (diffing->other == NULL)
    diffing->other = document_open(&(DocumentSource){diffing->path}, NULL, call, error);
  if (diffing->other == NULL)
    return FALSE;
  g_autoptr(GBytes) other = trace_file_encode(diffing->other->trace);
  GVariant *arguments = g_variant_new_parsed(
      "{'other': <%*>}", g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, other, TRUE));
  diffing->question.report =
      document_ask(diffing->question.document, "diff", arguments, call, error);
  return diffing->question.report != NULL;
}

static void diffing_free(gpointer data) {
  Diffing *diffing = data;
  g_clear_pointer(&diffing->other, document_unref);
  g_free(diffing->path);
  question_free(&diffing->question);
}

static void compare_with(UopvizDiffTool *self, Document *other, const char *path) {
  static const JobKind kind = {diff_work, diffing_free};
  g_free(self->other_name);
  self->other_name = path != NULL ? g_filename_display_basename(path) : g_strdup("the original");
  gtk_widget_hide(self->result_controls);
  Diffing diffing = {{document_ref(uopviz_state_document(uopviz_pane_state(self)))},
                     other != NULL ? document_ref(other) : NULL,
                     g_strdup(path)};
  uopviz_tool_work(self, &kind, g_memdup2(&diffing, sizeof diffing));
}

static void on_file_chosen(gpointer self, const char *path, gboolean unused) {
  if (path != NULL)
    compare_with(self, NULL, path);
}

static void start(UopvizTool *tool, UopvizState *state) {
  UopvizDiffTool *self = UOPVIZ_DIFF_TOOL(tool);
  if (self->wants_baseline)
    compare_with(self, uopviz_state_baseline(state), NULL);
  else
    widget_choose_file(self, &(FileRequest){"Compare With", GTK_FILE_CHOOSER_ACTION_OPEN},
                       on_file_chosen);
  self->wants_baseline = FALSE;
}

static void compare_with_baseline(GSimpleAction *action, GVariant *unused, gpointer self) {
  UOPVIZ_DIFF_TOOL(self)->wants_baseline = TRUE;
  uopviz_tool_start(self);
}

static void prepare(UopvizTool *tool, UopvizState *state) {
  gtk_widget_hide(UOPVIZ_DIFF_TOOL(tool)->result_controls);
}

/* The chosen kernel's code */

static void show_heading(GtkLabel *heading, const char *which, const DiffKernel *kernel,
                         gboolean with_launch) {
  if (kernel == NULL)
    label_printf(heading, "%s: no such kernel\n", which);
  else
    label_printf(heading, "%s: kernel %u, %s\nOptions: %s%s%s", which, kernel->number, kernel->name,
                 kernel->options != NULL ? kernel->options : "not recorded",
                 with_launch ? " · " : "",
                 with_launch && kernel->launch != NULL ? kernel->launch : "");
  gtk_widget_set_tooltip_text(GTK_WIDGET(heading), gtk_label_get_text(heading));
}

/* How many rows from `first` on are far from any difference. */
static guint count_foldable(const SourceDiff *diff, guint first) {
  guint end = first;
  while (end < diff->rows->len && !source_diff_is_near_difference(diff, end, CONTEXT_LINES))
    end++;
  return end - first;
}

/* What every line near a difference is indented by, which the narrow views have no room for. */
static gsize shared_indent(const SourceDiff *diff) {
  gsize least = G_MAXSIZE;
  for (guint i = 0; i < diff->rows->len; i++) {
    for (guint side = 0; side < 2; side++) {
      const char *line = source_diff_row(diff, i)->line[side];
      if (line != NULL && *line != '\0' && source_diff_is_near_difference(diff, i, CONTEXT_LINES))
        least = MIN(least, strspn(line, " "));
    }
  }
  return least != G_MAXSIZE ? least : 0;
}

/* With a blank line for each that only the other side has, so that the two scroll together. */
static void show_lines(UopvizCodeView *view, const SourceDiff *diff, guint side) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_autoptr(GArray) marked = g_array_new(FALSE, FALSE, sizeof(guint));
  gboolean folds = count_foldable(diff, 0) < diff->rows->len;
  gsize indent = shared_indent(diff);
  for (guint i = 0, line = 0; i < diff->rows->len; line++) {
    guint folded = folds ? count_foldable(diff, i) : 0;
    if (folded >= SHORTEST_FOLD) {
      g_string_append_printf(text, "⋯ %u lines the same\n", folded);
      i += folded;
      continue;
    }
    const SourceRow *row = source_diff_row(diff, i++);
    const char *code = row->line[side];
    g_string_append_printf(text, "%s\n",
                           code != NULL ? code + MIN(indent, strspn(code, " ")) : " ");
    if (row->differs && row->line[side] != NULL)
      g_array_append_val(marked, line);
  }
  uopviz_code_view_set_text(view, text->str);
  uopviz_code_view_mark_lines(view, side == 0 ? MARK_REMOVED : MARK_ADDED, marked);
}

static SourceText source_of(const DiffKernel *kernel) {
  return kernel != NULL ? (SourceText){kernel->source, kernel->function} : (SourceText){""};
}

static void show_code(UopvizDiffTool *self, const DiffPair *pair) {
  gboolean launch_differs =
      pair->a != NULL && pair->b != NULL && g_strcmp0(pair->a->launch, pair->b->launch) != 0;
  show_heading(self->this_code_heading, "This", pair->a, launch_differs);
  show_heading(self->other_code_heading, "Other", pair->b, launch_differs);
  g_autoptr(SourceDiff) diff = source_diff_new(source_of(pair->a), source_of(pair->b));
  gtk_adjustment_set_value(gtk_scrolled_window_get_vadjustment(self->this_code_scroller), 0);
  const char *language = highlight_guess_language((pair->a != NULL ? pair->a : pair->b)->source);
  uopviz_code_view_set_language(self->this_code, language);
  uopviz_code_view_set_language(self->other_code, language);
  show_lines(self->other_code, diff, 1);
  show_lines(self->this_code, diff, 0);
}

/* Where it parts */

static void show_side(GtkLabel *heading, UopvizCodeView *view, const char *which,
                      const DiffSide *side) {
  label_printf(heading, "%s: step %u, %s\n%s", which, side->step, side->pass_name,
               side->rule != NULL ? side->rule : "no firing");
  g_autofree char *text =
      side->rule != NULL
          ? g_strdup_printf("  %s\n⇒ %s\n%s", side->before_text, side->after_text, side->diff)
          : g_strdup_printf("  %s\n  %s", side->before_text, side->diff);
  uopviz_code_view_set_diff(view, text);
}

static void show_parting(UopvizDiffTool *self, const DiffParting *parting) {
  label_printf(self->reason, "Here %s.", parting->reason);
  show_side(self->this_firing_heading, self->this_firing, "This", parting->a);
  show_side(self->other_firing_heading, self->other_firing, "Other", parting->b);
}

static void list_differing_passes(UopvizDiffTool *self, const DiffResult *diff, guint32 pair) {
  uopviz_table_clear(self->passes);
  g_ptr_array_set_size(self->differing, 0);
  for (guint i = 0; i < diff->passes.len; i++) {
    DiffPass *pass = &diff->passes.items[i];
    guint32 in_this = pass->a_firings != TRACE_NONE ? pass->a_firings : 0;
    guint32 in_other = pass->b_firings != TRACE_NONE ? pass->b_firings : 0;
    if (pass->pair != pair || (pass->same_output && in_this == in_other))
      continue;
    g_ptr_array_add(self->differing, pass);
    uopviz_table_add_text(self->passes, pass->name);
    uopviz_table_add_count(self->passes, in_this);
    uopviz_table_add_count(self->passes, in_other);
  }
}

static void on_go(UopvizDiffTool *self) {
  uopviz_state_jump(uopviz_pane_state(self), self->destination);
}

static void on_pass_activated(UopvizDiffTool *self, guint row) {
  const DiffPass *pass = self->differing->pdata[row];
  if (pass->a_step != TRACE_NONE)
    uopviz_state_jump(uopviz_pane_state(self), pass->a_step);
  else
    uopviz_state_toast(uopviz_pane_state(self), "No rule fired in %s", pass->name);
  uopviz_table_choose(self->passes, row, NO_ROW);
}

/* The list */

static void offer_page(UopvizDiffTool *self, const char *name, gboolean offered) {
  GtkWidget *child = gtk_stack_get_child_by_name(self->details, name);
  gtk_stack_page_set_visible(gtk_stack_get_page(self->details, child), offered);
}

static void choose_row(UopvizDiffTool *self, guint row) {
  const DiffResult *diff = uopviz_tool_result(self);
  guint32 position = g_array_index(self->rows, guint32, row);
  const DiffPair *pair = position != SCHEDULE_ROW ? &diff->pairs.items[position] : NULL;
  const DiffParting *parting = pair != NULL ? pair->parting : diff->schedules;
  uopviz_table_choose(self->kernels, row, NO_ROW);
  list_differing_passes(self, diff, position);
  if (pair != NULL)
    show_code(self, pair);
  if (parting != NULL)
    show_parting(self, parting);
  offer_page(self, "code", pair != NULL);
  offer_page(self, "firing", parting != NULL);
  offer_page(self, "passes", self->differing->len > 0);
  self->destination = parting != NULL                   ? parting->a->step
                      : pair != NULL && pair->a != NULL ? pair->a->step
                                                        : TRACE_NONE;
  gtk_widget_set_sensitive(self->go_button, self->destination != TRACE_NONE);
}

static void add_row(UopvizDiffTool *self, guint32 position, const char *name, const char *state) {
  g_array_append_val(self->rows, position);
  uopviz_table_add_text(self->kernels, name);
  uopviz_table_add_text(self->kernels, state);
}

static const DiffKernel *listed_kernel(const DiffPair *pair) {
  return pair->a != NULL ? pair->a : pair->b;
}

static gint compare_numbers(gconstpointer one, gconstpointer other) {
  guint32 a = listed_kernel(*(const DiffPair *const *)one)->number,
          b = listed_kernel(*(const DiffPair *const *)other)->number;
  return (a > b) - (a < b);
}

static void add_kernels(UopvizDiffTool *self, const DiffResult *diff, const char *state,
                        const char *shown) {
  g_autoptr(GPtrArray) pairs = g_ptr_array_new();
  for (guint i = 0; i < diff->pairs.len; i++)
    if (g_str_equal(diff->pairs.items[i].state, state))
      g_ptr_array_add(pairs, &diff->pairs.items[i]);
  g_ptr_array_sort(pairs, compare_numbers);
  for (guint i = 0; i < pairs->len; i++) {
    const DiffPair *pair = pairs->pdata[i];
    g_autofree char *name =
        g_strdup_printf("#%u %s", listed_kernel(pair)->number, listed_kernel(pair)->name);
    add_row(self, (guint32)(pair - diff->pairs.items), name, shown);
  }
}

/* Neither trace need be the newer, so a kernel is not said to be added or removed. */
static void list_kernels(UopvizDiffTool *self, const DiffResult *diff) {
  uopviz_table_clear(self->kernels);
  g_array_set_size(self->rows, 0);
  add_kernels(self, diff, "changed", "changed");
  if (diff->schedules != NULL)
    add_row(self, SCHEDULE_ROW, diff->calls_differ ? "Schedule" : "Firings", "changed");
  add_kernels(self, diff, "removed", "only here");
  add_kernels(self, diff, "added", "only there");
  add_kernels(self, diff, "same", "same");
}

static void show(UopvizTool *tool, UopvizState *state, const Report *report) {
  UopvizDiffTool *self = UOPVIZ_DIFF_TOOL(tool);
  const DiffResult *diff = report->result;
  gtk_widget_set_visible(self->comparison, !diff->same);
  gtk_widget_set_visible(self->result_controls, !diff->same);
  if (diff->same) {
    uopviz_tool_summarize(self, VERDICT_GOOD, "This trace is the same as %s", self->other_name);
    return;
  }
  uopviz_tool_summarize(self, VERDICT_NEUTRAL, "This trace parts from %s: %s", self->other_name,
                        diff->summary);
  list_kernels(self, diff);
  choose_row(self, 0);
  gboolean is_kernel = g_array_index(self->rows, guint32, 0) != SCHEDULE_ROW;
  gtk_stack_set_visible_child_name(self->details, is_kernel ? "code" : "firing");
  if (self->destination != TRACE_NONE)
    on_go(self);
}

static void attach(UopvizPane *pane, UopvizState *state) {
  UOPVIZ_PANE_CLASS(uopviz_diff_tool_parent_class)->attach(pane, state);
  uopviz_pane_add_actions(pane, &(GActionEntry){"diff-baseline", compare_with_baseline}, 1);
}

static void finalize(GObject *object) {
  UopvizDiffTool *self = UOPVIZ_DIFF_TOOL(object);
  g_array_unref(self->rows);
  g_ptr_array_unref(self->differing);
  g_free(self->other_name);
  G_OBJECT_CLASS(uopviz_diff_tool_parent_class)->finalize(object);
}

static void uopviz_diff_tool_class_init(UopvizDiffToolClass *class) {
  UopvizToolClass *tool = UOPVIZ_TOOL_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  tool->prepare = prepare;
  tool->action = "diff";
  tool->start = start;
  tool->show = show;
  TEMPLATE(class, UopvizDiffTool, "diff-tool", CHILD(comparison), CHILD(result_controls),
           CHILD(go_button), CHILD(kernels), CHILD(passes), CHILD(details),
           CHILD(this_code_heading), CHILD(other_code_heading), CHILD(this_code_scroller),
           CHILD(other_code_scroller), CHILD(this_code), CHILD(other_code), CHILD(reason),
           CHILD(this_firing_heading), CHILD(other_firing_heading), CHILD(this_firing),
           CHILD(other_firing), HANDLER(on_go), HANDLER(choose_row), HANDLER(on_pass_activated));
}

static void scroll_together(GtkAdjustment *one, GtkAdjustment *other) {
  g_object_bind_property(one, "value", other, "value", G_BINDING_BIDIRECTIONAL);
}

static void uopviz_diff_tool_init(UopvizDiffTool *self) {
  self->differing = g_ptr_array_new();
  self->rows = g_array_new(FALSE, FALSE, sizeof(guint32));
  gtk_widget_init_template(GTK_WIDGET(self));
  scroll_together(gtk_scrolled_window_get_vadjustment(self->this_code_scroller),
                  gtk_scrolled_window_get_vadjustment(self->other_code_scroller));
  scroll_together(gtk_scrolled_window_get_hadjustment(self->this_code_scroller),
                  gtk_scrolled_window_get_hadjustment(self->other_code_scroller));
}
