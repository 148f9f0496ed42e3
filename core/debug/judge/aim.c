#include "core/debug/judge/aim.h"

#include "core/eval/slopes.h"
#include "core/ir/graph.h"

static gboolean is_counted(Node *node, GHashTable *counted) {
  if (node_is(node, OPS(RANGE) | OPS(SPECIAL)))
    return TRUE;
  for (guint i = 0; i < node->n_src && node_is(node, OPS_ELEMENTWISE | OPS_BETWEEN(GEP, CAT)); i++)
    if (g_hash_table_contains(counted, node->src[i]))
      return TRUE;
  return FALSE;
}

static gint by_height(gconstpointer a, gconstpointer b) {
  guint32 first = (*(Node *const *)a)->height, second = (*(Node *const *)b)->height;
  return (first > second) - (first < second);
}

void aim_find_gates(const GPtrArray *nodes, GPtrArray *gates) {
  g_autoptr(GPtrArray) upwards = g_ptr_array_copy((GPtrArray *)nodes, NULL, NULL);
  g_ptr_array_sort(upwards, by_height);
  g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < upwards->len; i++) {
    Node *node = nodes_at(upwards, i);
    if (!is_counted(node, counted))
      continue;
    g_hash_table_add(counted, node_key(node));
    if (node_is(node, OPS_COMPARISON) && scalar_is_integer(node_scalar(node->src[0])))
      g_ptr_array_add(gates, node_key(node));
  }
}

/* Returns by how much the turns fall short. */
static Wide force_turns(Sampler *sampler, Slopes *slopes, Node *a, Node *b, Wide target) {
  g_auto(World) world = {.choose = sampler_choose, .chooser_data = sampler};
  slopes_measure(slopes, a, b, &world);
  gint64 turns[MAX_SLOPES];
  Wide rest = slopes_solve(slopes, target, turns);
  for (guint i = 0; i < slopes->n_loops; i++)
    sampler_force(sampler, slopes->loops[i].loop, turns[i]);
  sampler_forget(sampler);
  return rest;
}

void aim_at_gate(Sampler *sampler, const GPtrArray *gates, guint aim) {
  Node *gate = nodes_at(gates, aim / AIMS_PER_GATE);
  Slopes slopes;
  force_turns(sampler, &slopes, gate->src[0], gate->src[1], -(Wide)(aim % AIMS_PER_GATE));
}

Aim aim_at_element(Sampler *sampler, Node *store, gint64 position) {
  Node *address = under_casts(store->src[0]);
  if (address->op != OP_INDEX || address->src[0]->dtype.width != 1)
    return AIM_UNSURE;
  Slopes slopes;
  Wide rest = force_turns(sampler, &slopes, address->src[1], NULL, position);
  guint width = store->src[0]->dtype.width;
  gboolean is_plain = node_is(address->src[0], OPS(DEFINE_GLOBAL) | OPS(AFTER));
  for (guint i = 0; i < slopes.n_loops; i++)
    is_plain &= slopes.loops[i].count == 1 || wide_abs(slopes.loops[i].slope) % width == 0;
  if (!slopes.is_exact || !is_plain)
    return AIM_UNSURE;
  return rest >= 0 && rest < width ? AIM_HITS : AIM_MISSES;
}
