#include "core/eval/slopes.h"

#include "core/eval/eval.h"
#include "core/ir/graph.h"

#define OPS_COUNTER (OPS(RANGE) | OPS(SPECIAL))
#define OPS_LANES (OPS(GEP) | OPS(VECTORIZE) | OPS(CAT))

/* Every loop at its first turn, but for one. */
typedef struct {
  World *world;
  Node *loop;
  gint64 turn;
} Probe;

static Value probe_leaf(Node *leaf, guint lane, gpointer data) {
  const Probe *probe = data;
  if (leaf->op == OP_DEFINE_VAR)
    return world_variable(probe->world, leaf).value;
  return (Value){.i = leaf == probe->loop ? probe->turn : 0};
}

static Wide probe_value(Node *node, Probe probe) {
  if (node == NULL)
    return 0;
  return value_to_wide(node_scalar(node), eval_expression(node, 0, probe_leaf, &probe, NULL));
}

static void add_loop(Slopes *slopes, Node *loop, World *world) {
  for (guint i = 0; i < slopes->n_loops; i++)
    if (slopes->loops[i].loop == loop)
      return;
  if (slopes->n_loops == MAX_SLOPES) {
    slopes->is_exact = FALSE;
    return;
  }
  slopes->is_exact &= loop->src[0]->open->count == 0;
  Wide count = probe_value(loop->src[0], (Probe){world});
  slopes->loops[slopes->n_loops++] = (Slope){loop, (gint64)CLAMP(count, 1, G_MAXINT64)};
}

static gboolean is_arithmetic(Node *node) {
  return node_is(node, OPS_ELEMENTWISE | OPS_LANES);
}

static gboolean keeps_sums(Node *node, guint varying_sources) {
  if (node->op == OP_CAST)
    return scalar_is_integer(node_scalar(node)) && scalar_size(node_scalar(node)) >= sizeof(gint32);
  return node->op == OP_ADD || (node->op == OP_MUL && varying_sources == 1);
}

/* `varying` holds the nodes that have been seen, and says of each whether a loop changes it. */
static void find_loops(Slopes *slopes, Node *root, World *world) {
  g_autoptr(GHashTable) varying = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) stack = g_ptr_array_new();
  g_ptr_array_add(stack, node_key(root));
  while (stack->len > 0) {
    Node *node = nodes_at(stack, stack->len - 1);
    guint depth = stack->len, n_varying = 0;
    for (guint i = 0; i < node->n_src && is_arithmetic(node); i++) {
      gpointer varies = NULL;
      if (!g_hash_table_lookup_extended(varying, node->src[i], NULL, &varies))
        g_ptr_array_add(stack, node_key(node->src[i]));
      n_varying += varies != NULL;
    }
    if (stack->len > depth)
      continue;
    g_ptr_array_set_size(stack, (gint)depth - 1);
    if (node_is(node, OPS_COUNTER))
      add_loop(slopes, node, world);
    else if (is_arithmetic(node))
      slopes->is_exact &= n_varying == 0 || keeps_sums(node, n_varying);
    else
      slopes->is_exact &= node_is(node, OPS(CONST) | OPS(DEFINE_VAR));
    gboolean varies = n_varying > 0 || node_is(node, OPS_COUNTER);
    g_hash_table_insert(varying, node_key(node), GINT_TO_POINTER(varies));
  }
}

static gint by_steepness(gconstpointer a, gconstpointer b, gpointer data) {
  Wide first = wide_abs(((const Slope *)a)->slope), second = wide_abs(((const Slope *)b)->slope);
  return (first < second) - (first > second);
}

static gboolean are_digits(const Slopes *slopes) {
  Wide reach = 0;
  for (guint i = slopes->n_loops; i-- > 0;) {
    const Slope *loop = &slopes->loops[i];
    if (loop->count > 1 && wide_abs(loop->slope) <= reach)
      return FALSE;
    reach += wide_abs(loop->slope) * (loop->count - 1);
  }
  return TRUE;
}

void slopes_measure(Slopes *slopes, Node *a, Node *b, World *world) {
  slopes->n_loops = 0;
  slopes->is_exact = a->dtype.lanes == 1;
  find_loops(slopes, a, world);
  if (b != NULL)
    find_loops(slopes, b, world);
  Wide start = probe_value(a, (Probe){world}) - probe_value(b, (Probe){world});
  slopes->least = start;
  for (guint i = 0; i < slopes->n_loops; i++) {
    Slope *loop = &slopes->loops[i];
    Probe end = {world, loop->loop, loop->count - 1};
    Wide rise = probe_value(a, end) - probe_value(b, end) - start;
    loop->slope = end.turn > 0 ? rise / end.turn : 0;
    slopes->least += MIN(rise, 0);
  }
  g_qsort_with_data(slopes->loops, (gint)slopes->n_loops, sizeof(Slope), by_steepness, NULL);
  slopes->is_exact &= are_digits(slopes);
}

Wide slopes_solve(const Slopes *slopes, Wide target, gint64 *turns) {
  Wide rest = target - slopes->least;
  for (guint i = 0; i < slopes->n_loops; i++) {
    const Slope *loop = &slopes->loops[i];
    Wide size = wide_abs(loop->slope);
    gint64 steps = size == 0 || rest < size ? 0 : (gint64)MIN(rest / size, loop->count - 1);
    rest -= steps * size;
    turns[i] = loop->slope < 0 ? loop->count - 1 - steps : steps;
  }
  return rest;
}
