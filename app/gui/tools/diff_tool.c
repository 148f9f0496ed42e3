/* Goes to where this trace parts from another, or from itself before a "what if", and shows both
 * sides. */
#include "app/commands/results/diff.h"
#include "app/gui/tools/tool.h"
#include "app/gui/widgets/code_view.h"
#include "app/gui/widgets/dialog.h"
#include "app/gui/widgets/label.h"
#include "app/gui/widgets/table.h"
#include "core/trace/file.h"

struct _UopvizDiffTool {
  UopvizTool parent;
  GtkWidget *sides;
  GtkLabel *this_heading, *other_heading;
  UopvizCodeView *this_side, *other_side;
  UopvizTable *passes;
  GtkWidget *go_button;
  GPtrArray *differing; /* those of its passes that the table lists */
  char *other_name;
  gboolean wants_baseline;
};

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
  gtk_widget_hide(self->go_button);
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

static void on_go(UopvizDiffTool *self) {
  const DiffResult *diff = uopviz_tool_result(self);
  uopviz_state_jump(uopviz_pane_state(self), diff->a->step);
}

static void on_pass_activated(UopvizDiffTool *self, guint row) {
  const DiffPass *pass = self->differing->pdata[row];
  uopviz_tool_go_to_pass(self, pass->group, pass->name);
  uopviz_table_choose(self->passes, row, NO_ROW);
}

static void prepare(UopvizTool *tool, UopvizState *state) {
  gtk_widget_hide(UOPVIZ_DIFF_TOOL(tool)->go_button);
}

static void show_side(GtkLabel *heading, UopvizCodeView *view, const char *which,
                      const DiffSide *side) {
  label_printf(heading, "%s: step %u, %s\n%s", which, side->step, side->pass_name,
               side->rule != NULL ? side->rule : "no firing");
  uopviz_code_view_set_diff(view, side->diff);
}

static void list_differing_passes(UopvizDiffTool *self, const DiffResult *diff) {
  uopviz_table_clear(self->passes);
  g_ptr_array_set_size(self->differing, 0);
  for (guint i = 0; i < diff->passes.len; i++) {
    DiffPass *pass = &diff->passes.items[i];
    guint32 in_this = pass->a_firings != TRACE_NONE ? pass->a_firings : 0;
    guint32 in_other = pass->b_firings != TRACE_NONE ? pass->b_firings : 0;
    if (pass->same_output && in_this == in_other)
      continue;
    g_ptr_array_add(self->differing, pass);
    uopviz_table_add_text(self->passes, pass->name);
    uopviz_table_add_count(self->passes, in_this);
    uopviz_table_add_count(self->passes, in_other);
  }
}

static void show(UopvizTool *tool, UopvizState *state, const Report *report) {
  UopvizDiffTool *self = UOPVIZ_DIFF_TOOL(tool);
  const DiffResult *diff = report->result;
  gtk_widget_set_visible(self->sides, !diff->same);
  gtk_widget_set_visible(self->go_button, !diff->same);
  if (diff->same) {
    uopviz_tool_summarize(self, VERDICT_GOOD, "This trace is the same as %s", self->other_name);
    return;
  }
  uopviz_tool_summarize(self, VERDICT_NEUTRAL, "This trace parts from %s: %s", self->other_name,
                        diff->reason);
  show_side(self->this_heading, self->this_side, "This", diff->a);
  show_side(self->other_heading, self->other_side, "Other", diff->b);
  list_differing_passes(self, diff);
  on_go(self);
}

static void attach(UopvizPane *pane, UopvizState *state) {
  UOPVIZ_PANE_CLASS(uopviz_diff_tool_parent_class)->attach(pane, state);
  uopviz_pane_add_actions(pane, &(GActionEntry){"diff-baseline", compare_with_baseline}, 1);
}

static void finalize(GObject *object) {
  UopvizDiffTool *self = UOPVIZ_DIFF_TOOL(object);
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
  TEMPLATE(class, UopvizDiffTool, "diff-tool", CHILD(sides), CHILD(this_heading),
           CHILD(other_heading), CHILD(this_side), CHILD(other_side), CHILD(passes),
           CHILD(go_button), HANDLER(on_go), HANDLER(on_pass_activated));
}

static void uopviz_diff_tool_init(UopvizDiffTool *self) {
  self->differing = g_ptr_array_new();
  gtk_widget_init_template(GTK_WIDGET(self));
}
