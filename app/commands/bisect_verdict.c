#include "app/commands/bisect_verdict.h"

#include "app/commands/results/bisect.h"
#include "core/debug/dialects.h"
#include "core/eval/inspection.h"
#include "core/trace/walk.h"

enum { LONGEST_NODE = 160, MOST_OTHER_RULES = 10 };
enum { MOST_WITH_VALUES = 10, NODES_OF_A_SIDE = 100, SHOWN_LANES = 8 };

/* Text */

void bisect_append_counterexample(GString *text, const Counterexample *counterexample,
                                  const char *first, const char *second) {
  g_autofree char *inputs = counterexample_inputs(counterexample);
  if (*inputs != '\0')
    g_string_append_printf(text, "  with    %s\n", inputs);
  g_string_append_printf(text, "  %s: %s %s, %s %s\n", counterexample->subject,
                         counterexample->before, first, counterexample->after, second);
}

static void append_firing(GString *text, const Trace *trace, guint32 step) {
  const TraceFiring *firing = trace_firing(trace, step);
  const TraceRule *rule = trace_rule(trace, firing->rule);
  const TracePass *pass = trace_pass(trace, firing->pass);
  g_autofree char *where = trace_rule_where(rule);
  g_string_append_printf(text, "step %u, rule %s", step, rule->name);
  if (*rule->file != '\0')
    g_string_append_printf(text, " (%s)", where);
  g_string_append_printf(text, ", in pass %s of %s\n", pass->name,
                         trace_group(trace, pass->group)->name);
  if (*rule->text != '\0')
    g_string_append_printf(text, "  rule    %.*s\n", (int)strcspn(rule->text, "\n"), rule->text);
}

void bisect_append_place(GString *text, Trace *trace, guint32 pass, guint32 step) {
  const TracePass *within = trace_pass(trace, pass);
  if (step > 0)
    append_firing(text, trace, step);
  else
    g_string_append_printf(text, "after step %u, with no firing, on the way into pass %s of %s\n",
                           within->first_step - 1, within->name,
                           trace_group(trace, within->group)->name);
  g_autofree char *origin = trace_group_origin(trace, within->group);
  if (origin != NULL)
    g_string_append_printf(text, "  made by %s\n", origin);
}

void bisect_append_sides(GString *text, const Trace *trace, guint32 step) {
  if (step == 0)
    return;
  const TraceFiring *firing = trace_firing(trace, step);
  g_autofree char *before = trace_infix(trace, firing->before, LONGEST_NODE);
  g_autofree char *after = trace_infix(trace, firing->after, LONGEST_NODE);
  g_string_append_printf(text, "  before  %s\n  after   %s\n", before, after);
}

void bisect_append_evidence(GString *text, const Trace *trace, const Finding *finding) {
  if (finding->alone != NULL)
    bisect_append_counterexample(text, finding->alone, "before", "after");
  if (finding->effect != NULL) {
    g_string_append_printf(text, "The whole graph is right up to here, and wrong %s:\n",
                           finding->step > 0 ? "at the end of this pass" : "from here on");
    bisect_append_counterexample(text, finding->effect, "expected", "computed");
  }
  guint others = MIN(finding->other_rules->len, MOST_OTHER_RULES);
  for (guint i = 0; i < others; i++)
    g_string_append_printf(text, "%s%s%s", i == 0 ? "The fault could also lie with: " : ", ",
                           trace_rule(trace, g_array_index(finding->other_rules, guint32, i))->name,
                           i + 1 == others ? ".\n" : "");
  if (finding->count > 1)
    g_string_append_printf(text, "It is to blame in %u more place%s.\n", finding->count - 1,
                           finding->count > 2 ? "s" : "");
}

/* Values. The two that differ are the counterexample's own. Those of the nodes below come from
 * evaluating both sides on its inputs again, and count only if that gives the same two. */

static Inspection *inspect(Node *root, const Counterexample *found, const Program *program) {
  g_autoptr(GHashTable) settings = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
  for (guint i = 0; i < found->names->len; i++) {
    gint64 value = 0;
    if (g_ascii_string_to_signed(found->values->pdata[i], 10, G_MININT64, G_MAXINT64, &value, NULL))
      g_hash_table_insert(settings, found->names->pdata[i], g_memdup2(&value, sizeof value));
  }
  g_autoptr(Sampler) sampler = sampler_new(SAMPLES_ANY);
  sampler_replay(sampler, &found->sample);
  World world = {.program = program, .choose = sampler_choose, .chooser_data = sampler};
  return inspection_new(root, &(Viewpoint){.settings = settings, .world = &world});
}

static gboolean lane_is(const GArray *cells, guint lane, const char *expected) {
  g_autofree char *text = cell_text(&g_array_index(cells, Cell, lane));
  return g_str_equal(text, expected);
}

static gboolean shows_again(const Counterexample *found, const GArray *before,
                            const GArray *after) {
  for (guint i = 0; before != NULL && after != NULL && i < MIN(before->len, after->len); i++)
    if (lane_is(before, i, found->before) && lane_is(after, i, found->after))
      return TRUE;
  return FALSE;
}

static void add_value(VerdictEntry *entry, Translator *ir, const Inspection *inspection,
                      TraceId id) {
  Node *node = translate_node(ir, id, NULL);
  const GArray *cells = node != NULL ? g_hash_table_lookup(inspection->values, node) : NULL;
  if (cells == NULL || node_is(node, OPS_CONSTANT) || dtype_is_pointer(node->dtype) ||
      node->shape->rank > 0)
    return;
  g_autoptr(GString) text = g_string_new(cells->len > 1 ? "[" : "");
  for (guint i = 0; i < MIN(cells->len, SHOWN_LANES); i++) {
    g_autofree char *lane = cell_text(&g_array_index(cells, Cell, i));
    g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", lane);
  }
  g_string_append(text, cells->len > SHOWN_LANES ? ", …]" : cells->len > 1 ? "]" : "");
  verdict_entry_add_value(entry, id, text->str);
}

/* Of the nodes nearest below `root` that are not `done`. */
static void add_values_under(VerdictEntry *entry, Translator *ir, const Inspection *inspection,
                             TraceId root, IdMap *done) {
  g_autoptr(GArray) queue = ids_new();
  ids_add(queue, root);
  for (guint i = 0; i < queue->len; i++) {
    const TraceNode *node = trace_node(ir->trace, ids_at(queue, i));
    for (guint32 j = 0; j < node->n_src && queue->len < NODES_OF_A_SIDE; j++) {
      if (!id_map_add(done, node->src[j], 0))
        continue;
      add_value(entry, ir, inspection, node->src[j]);
      ids_add(queue, node->src[j]);
    }
  }
}

static void add_inner_values(VerdictEntry *entry, Trace *trace, const Counterexample *found,
                             const Program *program) {
  const TraceFiring *firing = trace_firing(trace, entry->step);
  g_autoptr(Translator) ir = translator_for(trace);
  Node *before = translate_node(ir, firing->before, NULL);
  Node *after = translate_node(ir, firing->after, NULL);
  if (before == NULL || after == NULL || found->sample.pins == NULL || found->is_failure ||
      node_scalar(before) == TYPE_VOID)
    return;
  g_autoptr(Inspection) was = inspect(before, found, program);
  g_autoptr(Inspection) is = inspect(after, found, program);
  if (!shows_again(found, g_hash_table_lookup(was->values, before),
                   g_hash_table_lookup(is->values, after)))
    return;
  g_autoptr(IdMap) done = id_map_new();
  id_map_set(done, firing->before, 0);
  id_map_set(done, firing->after, 0);
  add_values_under(entry, ir, is, firing->after, done);
  add_values_under(entry, ir, was, firing->before, done);
}

static void add_values(VerdictEntry *entry, Trace *trace, const Counterexample *found,
                       const Program *program) {
  const TraceFiring *firing = trace_firing(trace, entry->step);
  g_autofree char *subject = g_str_equal(found->subject, "the value")
                                 ? g_strdup("")
                                 : g_strconcat(found->subject, ": ", NULL);
  g_autofree char *before = g_strconcat(subject, found->before, NULL);
  g_autofree char *after = g_strdup_printf("%s%s, not %s", subject, found->after, found->before);
  verdict_entry_add_value(entry, firing->after, after);
  verdict_entry_add_value(entry, firing->before, before);
  add_inner_values(entry, trace, found, program);
}

/* Entries */

static void add_findings(TraceVerdict *verdict, EntryKind kind, Trace *trace,
                         const GPtrArray *findings, const Program *program) {
  for (guint i = 0; i < findings->len; i++) {
    const Finding *finding = findings->pdata[i];
    g_autoptr(GString) evidence = g_string_new(NULL);
    bisect_append_evidence(evidence, trace, finding);
    VerdictEntry *entry =
        verdict_add_entry(verdict, kind, finding->pass, finding->step, evidence->str);
    if (entry != NULL && finding->step > 0 && finding->alone != NULL && i < MOST_WITH_VALUES)
      add_values(entry, trace, finding->alone, program);
  }
}

void verdict_add_bisection(TraceVerdict *verdict, Trace *trace, const Bisection *bisection,
                           const Program *program) {
  add_findings(verdict, ENTRY_WRONG, trace, bisection->findings, program);
  for (guint i = 0; i < bisection->gaps->len; i++) {
    const Gap *gap = bisection->gaps->pdata[i];
    verdict_add_entry(verdict, ENTRY_UNJUDGED, gap->pass, 0, gap->reason);
  }
  add_findings(verdict, ENTRY_SUSPECT, trace, bisection->suspects, program);
}
