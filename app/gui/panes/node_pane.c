/* The selected node: its type and bounds, the line of the kernel and the firings that made it, and
 * what it becomes. */
#include "app/commands/results/history.h"
#include "app/commands/results/node.h"
#include "app/gui/panes/panes.h"
#include "app/gui/widgets/label.h"
#include "app/gui/widgets/lists.h"
#include "app/gui/widgets/progress.h"
#include "core/debug/dialects.h"
#include "viz/compose/trace_cache.h"
#include "viz/scene/units.h"

enum { INFIX_LIMIT = 160, MAX_EVENTS = 25 };

struct _UopvizNodePane {
  UopvizPane parent;
  GtkLabel *title, *facts, *infix, *note;
  GtkListBox *events;
  UopvizJob *historian, *bounder;
};

G_DEFINE_FINAL_TYPE(UopvizNodePane, uopviz_node_pane, UOPVIZ_TYPE_PANE)

/* History */

static GtkWidget *new_line(const char *text, const char *css_class) {
  GtkWidget *line = g_object_new(GTK_TYPE_INSCRIPTION, "text", text, "text-overflow",
                                 GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END, NULL);
  inscription_show_in_tooltip(line);
  gtk_widget_add_css_class(line, css_class);
  return line;
}

static void add_heading(UopvizNodePane *self, const char *text) {
  gtk_list_box_append(self->events,
                      g_object_new(GTK_TYPE_LIST_BOX_ROW, "activatable", FALSE, "focusable", FALSE,
                                   "child", new_line(text, "section"), NULL));
}

/* `target` is where a click leads: a step and a node, or a line and a column. */
static GtkWidget *add_link(UopvizNodePane *self, const char *title, const char *code,
                           const char *action, guint32 first, guint32 second) {
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
  gtk_box_append(GTK_BOX(box), new_line(title, "caption"));
  if (*code != '\0')
    gtk_box_append(GTK_BOX(box), new_line(code, "code"));
  GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, "action-target",
                                g_variant_new("(uu)", first, second), "action-name", action, NULL);
  gtk_list_box_append(self->events, row);
  return row;
}

static void add_origin(UopvizNodePane *self, const WrittenAt *origin) {
  const Recipe *recipe = uopviz_state_document(uopviz_pane_state(self))->recipe;
  guint32 line = origin->line;
  g_auto(GStrv) lines = g_strsplit(recipe != NULL ? recipe->source->text : "", "\n", -1);
  if (line == 0 || line > g_strv_length(lines))
    return;
  g_autofree char *title = g_strdup_printf("Line %u of the kernel", line);
  g_autofree char *code = g_utf8_make_valid(lines[line - 1], strnlen(lines[line - 1], INFIX_LIMIT));
  add_link(self, title, code, "tab.edit-kernel", line, origin->column);
}

static GtkWidget *add_event(UopvizNodePane *self, const NodeEvent *event) {
  g_autofree char *title =
      *event->rule != '\0' ? g_strdup_printf("#%u %s · %s", event->step, event->rule, event->how)
      : g_str_equal(event->how, "enters") ? g_strconcat("Enters kernel ", event->group_name, NULL)
                                          : g_strconcat("Carried into ", event->pass_name, NULL);
  return add_link(self, title, event->text, "tab.visit", event->step, event->node);
}

/* The latest firing that built it, as against those that only rebuilt it over a new source. */
static void add_creation(UopvizNodePane *self, const NodeEvents *made) {
  for (guint i = made->len; i-- > 0;) {
    if (*made->items[i].rule == '\0' || g_str_equal(made->items[i].how, "rebuilt"))
      continue;
    add_heading(self, "Created By");
    gtk_widget_add_css_class(add_event(self, &made->items[i]), "creation");
    return;
  }
}

/* Of a long list, its two ends: a click on either shows the history around there. */
static void add_events(UopvizNodePane *self, const NodeEvents *events, const char *heading) {
  guint count = events->len, skipped = 0;
  if (count > 0)
    add_heading(self, heading);
  for (guint i = 0; i < count; i++) {
    if (i > MAX_EVENTS / 2 && i + MAX_EVENTS / 2 < count &&
        !g_str_equal(events->items[i].how, "enters")) {
      skipped++;
      continue;
    }
    g_autofree char *gap = skipped > 0 ? g_strdup_printf("… %u more …", skipped) : NULL;
    if (gap != NULL)
      add_heading(self, gap);
    skipped = 0;
    add_event(self, &events->items[i]);
  }
}

static void on_history(gpointer owner, gpointer data, const GError *error) {
  UopvizNodePane *self = owner;
  list_box_clear(self->events);
  label_show(self->note, error != NULL ? error->message : NULL);
  const HistoryResult *history = question_result(data);
  if (history == NULL)
    return;
  add_creation(self, &history->made);
  g_autofree char *where =
      history->where != NULL ? g_strconcat("Computed for ", history->where, NULL) : NULL;
  if (where != NULL)
    add_heading(self, where);
  if (history->origins.len > 0)
    add_origin(self, history->origins.items);
  add_events(self, &history->made, "Made By");
  add_events(self, &history->becomes, "Becomes");
}

static void visit(GSimpleAction *action, GVariant *target, gpointer self) {
  UopvizState *state = uopviz_pane_state(self);
  guint32 step = 0;
  TraceId node = TRACE_NONE;
  g_variant_get(target, "(uu)", &step, &node);
  uopviz_state_jump(state, step);
  uopviz_state_pick(state, node);
}

/* The node itself */

/* In one paragraph, to leave room for the history. */
static void show_facts(UopvizNodePane *self, const FactsResult *facts) {
  UopvizState *state = uopviz_pane_state(self);
  const TraceNode *node = trace_node(uopviz_state_trace(state), uopviz_state_node(state));
  g_autofree char *type = format_type(node->dtype);
  g_autoptr(GString) text = g_string_new(type);
  if (node->arg != NULL)
    g_string_append_printf(text, " %s", node->arg);
  if (facts->shape != NULL && strstr(text->str, "shape=") == NULL)
    g_string_append_printf(text, " · shape %s", facts->shape);
  if (facts->min != NULL && g_str_equal(facts->min, facts->max))
    g_string_append_printf(text, " · always %s", facts->min);
  else if (facts->min != NULL && !g_str_has_prefix(node->dtype, "bool"))
    g_string_append_printf(text, " · from %s to %s", facts->min, facts->max);
  if (facts->summary != NULL)
    g_string_append_printf(text, " · %s: %s", node->op, facts->summary);
  label_show(self->facts, text->str);
}

static void on_bounds(gpointer owner, gpointer data, const GError *error) {
  UopvizNodePane *self = owner;
  if (error != NULL || uopviz_state_node(uopviz_pane_state(self)) == TRACE_NONE)
    return;
  show_facts(self, question_result(data));
}

static void name_node(UopvizNodePane *self, UopvizState *state, TraceId id) {
  g_autoptr(IdMap) numbers = numbering_at(uopviz_state_cache(state)->numbering,
                                          uopviz_state_pass(state), uopviz_state_step(state));
  g_autofree char *infix = trace_infix(uopviz_state_trace(state), id, INFIX_LIMIT);
  g_autofree char *renumbered = renumber_text(numbers, infix);
  label_printf(self->title, "%s %%%u", trace_node(uopviz_state_trace(state), id)->op,
               number_of(numbers, id));
  label_show(self->infix, renumbered);
}

static void show_node(UopvizNodePane *self, UopvizState *state, TraceId id) {
  show_facts(self, &(FactsResult){0});
  Document *document = uopviz_state_document(state);
  uopviz_job_ask(self->bounder, document, "facts", g_variant_new_parsed("{'node': <%u>}", id),
                 on_bounds);
  uopviz_job_ask(self->historian, document, "history",
                 g_variant_new_parsed("{'node': <%u>, 'step': <%u>}", id, uopviz_state_step(state)),
                 on_history);
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  UopvizNodePane *self = UOPVIZ_NODE_PANE(pane);
  TraceId node = uopviz_state_node(state);
  if ((changes & (CHANGED_NODE | CHANGED_STEP)) && node != TRACE_NONE)
    name_node(self, state, node);
  if (!(changes & CHANGED_NODE))
    return;
  if (node != TRACE_NONE) {
    show_node(self, state, node);
    return;
  }
  uopviz_job_cancel(self->bounder);
  uopviz_job_cancel(self->historian);
  list_box_clear(self->events);
}

static void deselect(GSimpleAction *action, GVariant *unused, gpointer self) {
  uopviz_state_pick(uopviz_pane_state(self), TRACE_NONE);
}

static void attach(UopvizPane *pane, UopvizState *state) {
  static const GActionEntry actions[] = {{"visit", visit, "(uu)"}, {"deselect", deselect}};
  UopvizNodePane *self = UOPVIZ_NODE_PANE(pane);
  uopviz_pane_add_actions(self, actions, G_N_ELEMENTS(actions));
  self->historian = uopviz_state_new_job(state, self, JOB_WAITS);
  self->bounder = uopviz_state_new_job(state, self, JOB_WAITS);
  widget_dim_while_slow(self->events, self->historian);
}

static void uopviz_node_pane_class_init(UopvizNodePaneClass *class) {
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  UOPVIZ_PANE_CLASS(class)->update = update;
  TEMPLATE(class, UopvizNodePane, "node-pane", CHILD(title), CHILD(facts), CHILD(infix),
           CHILD(note), CHILD(events));
}

static void uopviz_node_pane_init(UopvizNodePane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
