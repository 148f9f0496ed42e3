/* The breakpoints, and continuing to the next one in either direction. */
#include "app/gui/model/finder.h"
#include "app/gui/model/stepping.h"
#include "app/gui/panes/mark_row.h"
#include "app/gui/panes/panes.h"
#include "app/gui/widgets/label.h"
#include "app/gui/widgets/lists.h"
#include "app/gui/widgets/progress.h"

struct _UopvizBreakpointsPane {
  UopvizPane parent;
  GtkListBox *list;
  GtkEditable *entry;
  UopvizProgress *progress;
  GtkLabel *problem;
  UopvizJob *job, *checker;
};

G_DEFINE_FINAL_TYPE(UopvizBreakpointsPane, uopviz_breakpoints_pane, UOPVIZ_TYPE_PANE)

static GArray *breakpoints_of(gpointer self) {
  return uopviz_state_marks(uopviz_pane_state(self))->breakpoints;
}

/* Continuing */

static void on_stopped(gpointer self, gpointer data, const GError *error) {
  UopvizState *state = uopviz_pane_state(self);
  const Finding *finding = data;
  if (finding->document != uopviz_state_document(state))
    return;
  if (error != NULL) {
    uopviz_state_toast(state, "%.*s", (int)strcspn(error->message, "\n"), error->message);
  } else if (finding->found == TRACE_NONE) {
    uopviz_state_toast(state, "No breakpoint %s this step",
                       finding->backwards ? "before" : "after");
  } else {
    uopviz_state_jump(state, finding->found);
    uopviz_state_toast(state, "Stopped at %s", finding->query);
  }
}

static void resume(UopvizBreakpointsPane *self, gboolean backwards) {
  UopvizState *state = uopviz_pane_state(self);
  if (uopviz_state_document(state) == NULL)
    return;
  g_autoptr(GStrvBuilder) enabled = g_strv_builder_new();
  for (guint i = 0; i < breakpoints_of(self)->len; i++)
    if (g_array_index(breakpoints_of(self), Breakpoint, i).enabled)
      g_strv_builder_add(enabled, g_array_index(breakpoints_of(self), Breakpoint, i).query);
  g_auto(GStrv) queries = g_strv_builder_end(enabled);
  if (queries[0] != NULL) {
    finder_start(
        self->job,
        &(Finding){uopviz_state_document(state), queries, uopviz_state_step(state), backwards},
        on_stopped);
    return;
  }
  uopviz_pane_present(self);
  uopviz_state_toast(state, "Set a breakpoint to continue to");
}

static void continue_forwards(GSimpleAction *action, GVariant *unused, gpointer self) {
  resume(self, FALSE);
}

static void continue_backwards(GSimpleAction *action, GVariant *unused, gpointer self) {
  resume(self, TRUE);
}

/* Adding */

static void add(gpointer self, const char *prefix, const char *text) {
  UopvizState *state = uopviz_pane_state(self);
  g_autofree char *query = g_strstrip(g_strconcat(prefix, text, NULL));
  if (*query == '\0')
    return;
  marks_add_breakpoint(uopviz_state_marks(state), query);
  uopviz_state_notify(state, CHANGED_MARKS);
  if (!gtk_widget_get_mapped(self))
    uopviz_state_toast(state, "Breakpoint set on %s. F5 continues to it", query);
}

static void show_problem(UopvizBreakpointsPane *self, const char *problem) {
  label_show(self->problem, problem);
  widget_set_css_class(self->entry, "error", problem != NULL);
}

static void on_typed(UopvizBreakpointsPane *self) {
  show_problem(self, NULL);
}

/* One bad query would keep all the others from being continued to, so it is handed back. */
static void on_checked(gpointer owner, gpointer data, const GError *error) {
  UopvizBreakpointsPane *self = owner;
  const char *query = ((Finding *)data)->queries[0];
  if (error == NULL)
    return;
  marks_remove_breakpoint(uopviz_state_marks(uopviz_pane_state(self)), query);
  uopviz_state_notify(uopviz_pane_state(self), CHANGED_MARKS);
  uopviz_pane_present(self);
  gtk_editable_set_text(self->entry, query);
  gtk_editable_set_position(self->entry, -1);
  show_problem(self, error->message);
}

static void add_typed(UopvizBreakpointsPane *self, const char *text) {
  UopvizState *state = uopviz_pane_state(self);
  g_autofree char *query = g_strstrip(g_strdup(text));
  add(self, "", query);
  /* Nothing lies beyond the last step, so this only parses. */
  if (*query != '\0' && uopviz_state_document(state) != NULL)
    finder_start(self->checker,
                 &(Finding){uopviz_state_document(state), (char *[]){query, NULL},
                            uopviz_state_last_step(state)},
                 on_checked);
}

static void on_entered(UopvizBreakpointsPane *self) {
  add_typed(self, gtk_editable_get_text(self->entry));
  gtk_editable_set_text(self->entry, "");
}

static void break_on_query(GSimpleAction *action, GVariant *query, gpointer self) {
  add_typed(self, g_variant_get_string(query, NULL));
}

static void explain_step_zero(gpointer self) {
  uopviz_state_toast(uopviz_pane_state(self), "Nothing has fired at the input: step forward first");
}

static void break_on_rule(GSimpleAction *action, GVariant *unused, gpointer self) {
  const TraceRule *rule = uopviz_state_rule(uopviz_pane_state(self));
  if (rule != NULL)
    add(self, "rule:", rule->name);
  else
    explain_step_zero(self);
}

static void break_on_pass(GSimpleAction *action, GVariant *unused, gpointer self) {
  UopvizState *state = uopviz_pane_state(self);
  Trace *trace = uopviz_state_trace(state);
  if (uopviz_state_pass(state) != TRACE_NONE)
    add(self, "enter:", trace_pass(trace, uopviz_state_pass(state))->name);
  else
    explain_step_zero(self);
}

static void break_on_node(GSimpleAction *action, GVariant *unused, gpointer self) {
  TraceId node = uopviz_state_node(uopviz_pane_state(self));
  g_autofree char *id = g_strdup_printf("%u", node);
  if (node != TRACE_NONE)
    add(self, "node:", id);
}

static void break_on_op(GSimpleAction *action, GVariant *unused, gpointer self) {
  UopvizState *state = uopviz_pane_state(self);
  if (uopviz_state_node(state) != TRACE_NONE)
    add(self, "op:", trace_node(uopviz_state_trace(state), uopviz_state_node(state))->op);
}

/* The list */

static void on_toggled(UopvizBreakpointsPane *self, GtkCheckButton *check) {
  g_array_index(breakpoints_of(self), Breakpoint, list_box_index_of(check)).enabled =
      gtk_check_button_get_active(check);
}

static void on_remove(UopvizBreakpointsPane *self, GtkButton *button) {
  g_array_remove_index(breakpoints_of(self), list_box_index_of(button));
  uopviz_state_notify(uopviz_pane_state(self), CHANGED_MARKS);
}

static void add_row(UopvizBreakpointsPane *self, const Breakpoint *breakpoint) {
  g_autoptr(GtkBuilder) builder =
      mark_row_append(self->list, "breakpoint-row", G_CALLBACK(on_remove), self);
  GObject *check = gtk_builder_get_object(builder, "check");
  label_show(gtk_builder_get_object(builder, "query"), breakpoint->query);
  gtk_check_button_set_active(GTK_CHECK_BUTTON(check), breakpoint->enabled);
  g_signal_connect_swapped(check, "toggled", G_CALLBACK(on_toggled), self);
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  UopvizBreakpointsPane *self = UOPVIZ_BREAKPOINTS_PANE(pane);
  if (!(changes & CHANGED_MARKS))
    return;
  list_box_clear(self->list);
  for (guint i = 0; i < breakpoints_of(self)->len; i++)
    add_row(self, &g_array_index(breakpoints_of(self), Breakpoint, i));
}

static void attach(UopvizPane *pane, UopvizState *state) {
  static const GActionEntry actions[] = {
      {"continue", continue_forwards},  {"continue-back", continue_backwards},
      {"break", break_on_query, "s"},   {"break-on-rule", break_on_rule},
      {"break-on-pass", break_on_pass}, {"break-on-node", break_on_node},
      {"break-on-op", break_on_op},
  };
  UopvizBreakpointsPane *self = UOPVIZ_BREAKPOINTS_PANE(pane);
  uopviz_pane_add_actions(pane, actions, G_N_ELEMENTS(actions));
  self->job = uopviz_state_new_job(state, pane, JOB_INTERRUPTS);
  self->checker = uopviz_state_new_job(state, pane, JOB_QUEUES);
  uopviz_progress_watch(self->progress, self->job, "Continuing");
}

static void uopviz_breakpoints_pane_class_init(UopvizBreakpointsPaneClass *class) {
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  UOPVIZ_PANE_CLASS(class)->update = update;
  TEMPLATE(class, UopvizBreakpointsPane, "breakpoints-pane", CHILD(list), CHILD(entry),
           CHILD(progress), CHILD(problem), HANDLER(on_entered), HANDLER(on_typed));
}

static void uopviz_breakpoints_pane_init(UopvizBreakpointsPane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
