/* Each node gets a hash of its text and of its sources' hashes, in one sweep, so that two graphs of
 * different traces compare as two numbers. The traces part at the first of their inputs, firings
 * and outputs to differ. Passes are paired by name, since one trace may have more. */
#include "core/debug/history/diff.h"

#include "core/base/hash.h"

typedef struct {
  const Trace *trace;
  guint64 *hashes; /* of each recorded node's structure */
} Side;

static guint64 hash_add_text(guint64 hash, const char *text) {
  for (; text != NULL && *text != '\0'; text++)
    hash = hash_add(hash, (guchar)*text);
  return hash_add(hash, 1 << 8);
}

static guint64 hash_label(const TraceNode *node) {
  return hash_add_text(hash_add_text(hash_add_text(node->n_src, node->op), node->dtype), node->arg);
}

static Side side_of(const Trace *trace) {
  Side side = {trace, g_new(guint64, trace_n_nodes(trace))};
  for (TraceId id = 0; id < trace_n_nodes(trace); id++) {
    const TraceNode *node = trace_node(trace, id);
    side.hashes[id] = hash_label(node);
    for (guint32 i = 0; i < node->n_src; i++)
      side.hashes[id] = hash_add(side.hashes[id], side.hashes[node->src[i]]);
  }
  return side;
}

static gboolean same(const Side sides[2], TraceId a, TraceId b) {
  return sides[0].hashes[a] == sides[1].hashes[b];
}

/* Goes down while the nodes are alike and only something under them differs. */
static void find_innermost(const Side sides[2], TraceId a, TraceId b, TraceId found[2]) {
  for (;;) {
    const TraceNode *first = trace_node(sides[0].trace, a), *second = trace_node(sides[1].trace, b);
    guint32 count =
        first->n_src == second->n_src && hash_label(first) == hash_label(second) ? first->n_src : 0;
    guint32 i = 0;
    while (i < count && same(sides, first->src[i], second->src[i]))
      i++;
    if (i == count)
      break;
    a = first->src[i];
    b = second->src[i];
  }
  found[0] = a;
  found[1] = b;
}

static PartingKind compare_firings(const Side sides[2], guint32 step) {
  if (step > trace_n_steps(sides[0].trace) || step > trace_n_steps(sides[1].trace))
    return PARTING_END;
  const TraceFiring *a = trace_firing(sides[0].trace, step),
                    *b = trace_firing(sides[1].trace, step);
  if (!same(sides, a->before, b->before))
    return PARTING_NODE;
  if (!g_str_equal(trace_rule(sides[0].trace, a->rule)->name,
                   trace_rule(sides[1].trace, b->rule)->name))
    return PARTING_RULE;
  return same(sides, a->after, b->after) ? PARTING_NONE : PARTING_RESULT;
}

static void compare_graphs(TraceDiff *diff, const Side sides[2], PartingKind kind, TraceId a,
                           TraceId b) {
  if (diff->kind == PARTING_NONE && !same(sides, a, b)) {
    diff->kind = kind;
    find_innermost(sides, a, b, diff->nodes);
  }
}

static TraceId output_of_group(const Trace *trace, guint32 index) {
  const TraceGroup *group = trace_group(trace, index);
  for (guint32 i = group->first_pass + group->n_passes; i-- > group->first_pass;)
    if (trace_pass(trace, i)->depth == 0)
      return trace_pass(trace, i)->output;
  return TRACE_NONE;
}

static void find_parting(TraceDiff *diff, const Side sides[2]) {
  const Trace *a = sides[0].trace, *b = sides[1].trace;
  if (trace_n_passes(a) > 0 && trace_n_passes(b) > 0)
    compare_graphs(diff, sides, PARTING_INPUT, trace_pass(a, 0)->input, trace_pass(b, 0)->input);
  while (diff->kind == PARTING_NONE && diff->step < MAX(trace_n_steps(a), trace_n_steps(b)))
    diff->kind = compare_firings(sides, ++diff->step);
  for (guint32 i = 0; i < MIN(trace_n_groups(a), trace_n_groups(b)); i++)
    if (output_of_group(a, i) != TRACE_NONE && output_of_group(b, i) != TRACE_NONE)
      compare_graphs(diff, sides, PARTING_OUTPUT, output_of_group(a, i), output_of_group(b, i));
}

/* Passes are alike if they are the nth of one name in the same group. `runs` counts them. */
static char *key_of_pass(const TracePass *pass, GHashTable *runs) {
  char *name = g_strdup_printf("%u %s", pass->group, pass->name);
  guint run = GPOINTER_TO_UINT(g_hash_table_lookup(runs, name)) + 1;
  char *key = g_strdup_printf("%u %s", run, name);
  g_hash_table_insert(runs, name, GUINT_TO_POINTER(run));
  return key;
}

static void pair_passes(GArray *pairs, GHashTable *positions, const Side sides[2], guint which) {
  g_autoptr(GHashTable) runs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint32 i = 0; i < trace_n_passes(sides[which].trace); i++) {
    const TracePass *pass = trace_pass(sides[which].trace, i);
    if (pass->depth > 0)
      continue;
    char *key = key_of_pass(pass, runs);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(positions, key));
    if (count == 0)
      count = g_array_append_vals(pairs, &(PassPair){{TRACE_NONE, TRACE_NONE}}, 1)->len;
    g_hash_table_insert(positions, key, GUINT_TO_POINTER(count));
    PassPair *pair = &g_array_index(pairs, PassPair, count - 1);
    pair->pass[which] = i;
    pair->same_output =
        which == 1 && pair->pass[0] != TRACE_NONE &&
        same(sides, trace_pass(sides[0].trace, pair->pass[0])->output, pass->output);
  }
}

TraceDiff *trace_diff_new(const Trace *a, const Trace *b) {
  Side sides[2] = {side_of(a), side_of(b)};
  TraceDiff *diff = g_new(TraceDiff, 1);
  *diff = (TraceDiff){.nodes = {TRACE_NONE, TRACE_NONE},
                      .passes = g_array_new(FALSE, FALSE, sizeof(PassPair))};
  find_parting(diff, sides);
  g_autoptr(GHashTable) positions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint which = 0; which < 2; which++)
    pair_passes(diff->passes, positions, sides, which);
  g_free(sides[0].hashes);
  g_free(sides[1].hashes);
  return diff;
}

void trace_diff_free(TraceDiff *diff) {
  g_array_unref(diff->passes);
  g_free(diff);
}
