/* The pass that is on view as a whole: what it is for, how it changed the graph's size, and the
 * rules that did the work. */
#include "app/gui/panes/panes.h"
#include "app/gui/widgets/label.h"
#include "app/gui/widgets/table.h"
#include "app/gui/wording.h"
#include "core/debug/dialects.h"
#include "core/trace/walk.h"

struct _UopvizPassPane {
  UopvizPane parent;
  GtkLabel *name, *figures, *purpose;
  UopvizTable *rules;
  GHashTable *purposes; /* of this trace's passes, once one has been on view */
  GArray *uses;         /* RuleUse, one for each row */
};

G_DEFINE_FINAL_TYPE(UopvizPassPane, uopviz_pass_pane, UOPVIZ_TYPE_PANE)

typedef struct {
  guint32 rule, count, first_step;
} RuleUse;

static int compare_uses(gconstpointer first, gconstpointer second) {
  const RuleUse *a = first, *b = second;
  return a->count != b->count ? (a->count < b->count) - (a->count > b->count)
                              : (a->first_step > b->first_step) - (a->first_step < b->first_step);
}

/* The most used first, with those of the passes inside it. */
static void count_uses(GArray *uses, const Trace *trace, const TracePass *pass) {
  g_array_set_size(uses, 0);
  g_array_set_size(uses, trace_n_rules(trace));
  for (guint32 step = pass->end_step; step-- > pass->first_step;) {
    guint32 rule = trace_firing(trace, step)->rule;
    RuleUse *use = &g_array_index(uses, RuleUse, rule);
    *use = (RuleUse){rule, use->count + 1, step};
  }
  g_array_sort(uses, compare_uses);
  while (uses->len > 0 && g_array_index(uses, RuleUse, uses->len - 1).count == 0)
    g_array_set_size(uses, uses->len - 1);
}

static guint count_nodes(const Trace *trace, TraceId root) {
  g_autoptr(GArray) order = trace_toposort(trace, root);
  return order->len;
}

static void show_figures(UopvizPassPane *self, const Trace *trace, const TracePass *pass) {
  guint firings = pass->end_step - pass->first_step;
  guint before = count_nodes(trace, pass->input), after = count_nodes(trace, pass->output);
  if (firings == 0 && pass->input == pass->output)
    label_printf(self->figures, "No rule fired · %u node%s", after, wording_plural(after));
  else
    label_printf(self->figures, "%u firing%s · %u → %u nodes", firings, wording_plural(firings),
                 before, after);
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  UopvizPassPane *self = UOPVIZ_PASS_PANE(pane);
  if (changes & CHANGED_DOCUMENT)
    g_clear_pointer(&self->purposes, g_hash_table_unref);
  if (!(changes & CHANGED_STEP) || !uopviz_state_shows_pass(state))
    return;
  Trace *trace = uopviz_state_trace(state);
  const TracePass *pass = trace_pass(trace, uopviz_state_pass(state));
  label_show(self->name, pass->name);
  if (self->purposes == NULL)
    self->purposes = dialect_of(trace)->describe_passes(trace);
  label_show(self->purpose, g_hash_table_lookup(self->purposes, pass->name));
  show_figures(self, trace, pass);
  count_uses(self->uses, trace, pass);
  uopviz_table_clear(self->rules);
  for (guint i = 0; i < self->uses->len; i++) {
    const RuleUse *use = &g_array_index(self->uses, RuleUse, i);
    uopviz_table_add_text(self->rules, trace_rule(trace, use->rule)->name);
    uopviz_table_add_count(self->rules, use->count);
  }
  gtk_widget_set_visible(GTK_WIDGET(self->rules), self->uses->len > 0);
}

static void on_rule_activated(UopvizPassPane *self, guint row) {
  uopviz_state_jump(uopviz_pane_state(self), g_array_index(self->uses, RuleUse, row).first_step);
}

static void finalize(GObject *object) {
  g_array_unref(UOPVIZ_PASS_PANE(object)->uses);
  g_clear_pointer(&UOPVIZ_PASS_PANE(object)->purposes, g_hash_table_unref);
  G_OBJECT_CLASS(uopviz_pass_pane_parent_class)->finalize(object);
}

static void uopviz_pass_pane_class_init(UopvizPassPaneClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  UOPVIZ_PANE_CLASS(class)->update = update;
  TEMPLATE(class, UopvizPassPane, "pass-pane", CHILD(name), CHILD(figures), CHILD(purpose),
           CHILD(rules), HANDLER(on_rule_activated));
}

static void uopviz_pass_pane_init(UopvizPassPane *self) {
  self->uses = g_array_new(FALSE, TRUE, sizeof(RuleUse));
  gtk_widget_init_template(GTK_WIDGET(self));
}
