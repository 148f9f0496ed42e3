/* Finds the first firing that changed a value, and goes there. It shows the verdict that the trace
 * holds, whether that is new or was saved with it. Its table has a row for each entry, and at an
 * entry's step the graph has the values of its counterexample. */
#include "app/commands/results/bisect.h"
#include "app/gui/tools/tool.h"
#include "app/gui/widgets/code_view.h"
#include "app/gui/widgets/table.h"
#include "core/trace/replay.h"
#include "core/trace/verdict.h"

struct _UopvizBisectTool {
  UopvizTool parent;
  UopvizCodeView *text;
  UopvizTable *table;
  GtkWidget *go_button, *reduce_button;
  Trace *trace;          /* the document's, or NULL */
  TraceVerdict *verdict; /* of that trace, or NULL */
  gboolean is_saved;     /* it came with the file */
  gboolean has_opened;
  guint row;          /* on view */
  GHashTable *values; /* for the graph, while the place is an entry's */
};

G_DEFINE_FINAL_TYPE(UopvizBisectTool, uopviz_bisect_tool, UOPVIZ_TYPE_TOOL)

static void read_verdict(UopvizBisectTool *self, gboolean is_saved) {
  g_clear_pointer(&self->verdict, verdict_free);
  self->verdict = self->trace != NULL ? trace_verdict(self->trace) : NULL;
  self->is_saved = is_saved;
}

static void follow_document(UopvizBisectTool *self, UopvizState *state) {
  const Document *document = uopviz_state_document(state);
  if (self->trace == uopviz_state_trace(state))
    return;
  g_clear_pointer(&self->trace, trace_unref);
  self->trace = document != NULL ? trace_ref(document->trace) : NULL;
  read_verdict(self, document != NULL && document->is_saved_trace);
}

static const VerdictEntry *entry_at(UopvizBisectTool *self, guint row) {
  return self->verdict->entries->pdata[row];
}

/* Values on the graph */

static GHashTable *values_of(const VerdictEntry *entry, Trace *trace) {
  GHashTable *values = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(Change) change = replay_change(trace, entry->step);
  for (guint i = 0; i < entry->values->len; i++) {
    const EntryValue *value = &g_array_index(entry->values, EntryValue, i);
    gboolean is_result = value->node == trace_firing(trace, entry->step)->after;
    gpointer node = GUINT_TO_POINTER(is_result ? change->new_node : value->node);
    if (!g_hash_table_contains(values, node))
      g_hash_table_insert(values, node, g_strdup(value->text));
  }
  return values;
}

static const VerdictEntry *entry_with_values_here(UopvizBisectTool *self, UopvizState *state) {
  for (guint i = 0; self->verdict != NULL && i < self->verdict->entries->len; i++)
    if (entry_at(self, i)->step == uopviz_state_step(state) && uopviz_state_rule(state) != NULL &&
        entry_at(self, i)->values->len > 0)
      return entry_at(self, i);
  return NULL;
}

/* Values that the user has asked for come first. */
static void draw_values(UopvizBisectTool *self, UopvizState *state) {
  GHashTable *shown = uopviz_state_values(state);
  if (shown != NULL && shown != self->values)
    return;
  const VerdictEntry *entry = entry_with_values_here(self, state);
  g_clear_pointer(&self->values, g_hash_table_unref);
  self->values = entry != NULL ? values_of(entry, self->trace) : NULL;
  if (self->values != NULL || shown != NULL)
    uopviz_state_set_values(state, self->values);
}

/* The verdict */

static void show_row(UopvizBisectTool *self, guint row) {
  const VerdictEntry *entry = entry_at(self, row);
  Trace *trace = self->trace;
  const TracePass *pass = trace_pass(trace, entry->pass);
  g_autoptr(GString) text = g_string_new(NULL);
  if (entry->kind == ENTRY_UNJUDGED) {
    g_string_printf(text, "%s was not judged, at pass %s: %s\n",
                    trace_group(trace, pass->group)->name, pass->name, entry->evidence);
  } else {
    /* The counterexample comes first, since the other panes name the firing too. */
    bisect_append_sides(text, trace, entry->step);
    g_string_append_printf(text, "%s\n", entry->evidence);
    bisect_append_place(text, trace, entry->pass, entry->step);
  }
  g_string_append_printf(text, "\n%s", self->verdict->details);
  uopviz_code_view_set_text(self->text, text->str);
  uopviz_table_choose(self->table, row, NO_ROW);
  gtk_widget_show(self->go_button);
  self->row = row;
}

static void show_details(UopvizBisectTool *self) {
  g_autoptr(GString) text = g_string_new(self->verdict->details);
  for (guint i = 0; i < self->verdict->entries->len; i++) {
    const VerdictEntry *entry = entry_at(self, i);
    const TracePass *pass = trace_pass(self->trace, entry->pass);
    if (entry->kind == ENTRY_UNJUDGED)
      g_string_append_printf(text, "unjudged: %s, at pass %s: %s\n",
                             trace_group(self->trace, pass->group)->name, pass->name,
                             entry->evidence);
  }
  uopviz_code_view_set_text(self->text, text->str);
}

static void on_go(UopvizBisectTool *self) {
  uopviz_state_jump(uopviz_pane_state(self),
                    verdict_entry_step(entry_at(self, self->row), self->trace));
}

static void on_row_activated(UopvizBisectTool *self, guint row) {
  show_row(self, row);
  on_go(self);
}

static void fill_table(UopvizBisectTool *self) {
  static const char *const words[N_ENTRY_KINDS] = {"✗ wrong", "? not judged", "suspect"};
  const Trace *trace = self->trace;
  uopviz_table_clear(self->table);
  for (guint i = 0; i < self->verdict->entries->len; i++) {
    const VerdictEntry *entry = entry_at(self, i);
    uopviz_table_add_count(self->table, verdict_entry_step(entry, trace));
    uopviz_table_add_text(self->table,
                          entry->step > 0
                              ? trace_rule(trace, trace_firing(trace, entry->step)->rule)->name
                              : trace_pass(trace, entry->pass)->name);
    uopviz_table_add_text(self->table, words[entry->kind]);
  }
}

static void show_verdict(UopvizBisectTool *self, UopvizState *state) {
  const TraceVerdict *verdict = self->verdict;
  gboolean is_wrong = verdict_first_wrong(verdict) != NULL;
  Verdict tone = g_str_equal(verdict->word, "clean")     ? VERDICT_GOOD
                 : g_str_equal(verdict->word, "partial") ? VERDICT_UNJUDGED
                                                         : VERDICT_BAD;
  g_autofree char *headline = verdict_headline(verdict, self->trace);
  uopviz_tool_summarize(self, tone, "%s%s", headline, self->is_saved ? " (as saved)" : "");
  fill_table(self);
  gtk_widget_set_visible(GTK_WIDGET(self->table), verdict->entries->len > (is_wrong ? 1 : 0));
  gtk_widget_set_visible(self->reduce_button,
                         tone == VERDICT_BAD && uopviz_state_draft(state) != NULL);
  if (is_wrong)
    show_row(self, 0);
  else
    show_details(self);
}

static void hide_buttons(UopvizBisectTool *self) {
  gtk_widget_hide(self->go_button);
  gtk_widget_hide(self->reduce_button);
}

static void prepare(UopvizTool *tool, UopvizState *state) {
  UopvizBisectTool *self = UOPVIZ_BISECT_TOOL(tool);
  follow_document(self, state);
  hide_buttons(self);
  if (self->verdict != NULL)
    show_verdict(self, state);
}

static void start(UopvizTool *tool, UopvizState *state) {
  hide_buttons(UOPVIZ_BISECT_TOOL(tool));
  uopviz_tool_ask(tool, "bisect", NULL);
}

static void show(UopvizTool *tool, UopvizState *state, const Report *report) {
  UopvizBisectTool *self = UOPVIZ_BISECT_TOOL(tool);
  trace_set_attachment(self->trace, TRACE_VERDICT,
                       g_hash_table_lookup(report->files, TRACE_VERDICT));
  read_verdict(self, FALSE);
  uopviz_state_notify(state, CHANGED_VERDICT);
  if (self->verdict == NULL) {
    uopviz_tool_say(self, report->text->str);
    return;
  }
  show_verdict(self, state);
  if (verdict_first_wrong(self->verdict) != NULL)
    on_go(self);
  draw_values(self, state);
}

/* Also while the tool is hidden. A file that comes with a verdict opens on it. */
static void on_changed(UopvizBisectTool *self, Changes changes, UopvizState *state) {
  follow_document(self, state);
  if (self->verdict != NULL && !self->has_opened)
    uopviz_pane_present(self);
  self->has_opened = self->trace != NULL;
  if ((changes & CHANGED_STEP) ||
      ((changes & CHANGED_VALUES) && uopviz_state_values(state) == NULL))
    draw_values(self, state);
}

static void show_finding(GSimpleAction *action, GVariant *unused, gpointer data) {
  UopvizBisectTool *self = data;
  uopviz_pane_present(self);
  if (self->verdict != NULL && verdict_first_wrong(self->verdict) != NULL)
    on_row_activated(self, 0);
}

static void attach(UopvizPane *pane, UopvizState *state) {
  UOPVIZ_PANE_CLASS(uopviz_bisect_tool_parent_class)->attach(pane, state);
  uopviz_pane_add_actions(pane, &(GActionEntry){"show-finding", show_finding}, 1);
  g_signal_connect_object(state, "changed", G_CALLBACK(on_changed), pane,
                          G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

static void finalize(GObject *object) {
  UopvizBisectTool *self = UOPVIZ_BISECT_TOOL(object);
  g_clear_pointer(&self->verdict, verdict_free);
  g_clear_pointer(&self->trace, trace_unref);
  g_clear_pointer(&self->values, g_hash_table_unref);
  G_OBJECT_CLASS(uopviz_bisect_tool_parent_class)->finalize(object);
}

static void uopviz_bisect_tool_class_init(UopvizBisectToolClass *class) {
  UopvizToolClass *tool = UOPVIZ_TOOL_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  tool->prepare = prepare;
  tool->action = "bisect";
  tool->start = start;
  tool->show = show;
  TEMPLATE(class, UopvizBisectTool, "bisect-tool", CHILD(text), CHILD(table), CHILD(go_button),
           CHILD(reduce_button), HANDLER(on_row_activated), HANDLER(on_go));
}

static void uopviz_bisect_tool_init(UopvizBisectTool *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
