#include "core/debug/judge/region.h"

#include "core/ir/graph.h"

/* A rule may rest on an integer's bounds, which come from all that it is made of. It knows next to
 * nothing of a float. */
enum { SHARED_INTEGERS = 160, SHARED_FLOATS = 8 };

typedef enum { IN_BEFORE = 1, IN_AFTER = 2, IN_BOTH = 3 } Sides;

#define OPS_LOOPING \
  (OPS(END) | OPS(REDUCE) | OPS(REDUCE_AXIS) | OPS(SINK) | OPS(LINEAR) | OPS(CALL))
#define OPS_POLYNOMIAL (OPS(ADD) | OPS(MUL) | OPS(MULACC))
#define OPS_NEVER_OPAQUE (OPS_BETWEEN(CONST, BUFFER) | OPS(IF) | OPS(UNROLL) | OPS(NOOP))

typedef struct {
  FiringRegion *region;
  GHashTable *sides;
  GSequence *waiting; /* the highest first, so that a node's sides are known when its turn comes */
  guint integers, floats;
} Walk;

static gint compare_heights(gconstpointer a, gconstpointer b, gpointer data) {
  return ((Node *)a)->height > ((Node *)b)->height ? -1 : ((Node *)a)->height < ((Node *)b)->height;
}

static void reach(Walk *walk, Node *node, Sides sides) {
  Sides known = GPOINTER_TO_UINT(g_hash_table_lookup(walk->sides, node));
  if (known == 0)
    g_sequence_insert_sorted(walk->waiting, node_key(node), compare_heights, NULL);
  if ((known | sides) != known)
    g_hash_table_insert(walk->sides, node_key(node), GUINT_TO_POINTER(known | sides));
}

static gboolean should_hide(Walk *walk, Node *shared) {
  if (node_is(shared, OPS_NEVER_OPAQUE) || dtype_is_pointer(shared->dtype))
    return FALSE;
  if (node_scalar(shared) == TYPE_VOID || node_is(shared, OPS_LOOPING | OPS(WMMA)))
    return TRUE;
  return scalar_is_float(node_scalar(shared)) ? ++walk->floats > SHARED_FLOATS
                                              : ++walk->integers > SHARED_INTEGERS;
}

static void include(Walk *walk, Node *node, Sides sides) {
  FiringRegion *region = walk->region;
  g_ptr_array_add(region->nodes, node_key(node));
  region->has_loops |= node_is(node, OPS_LOOPING);
  if (node->op == OP_WHERE && sides != IN_BOTH)
    g_ptr_array_add(region->choices, node_key(node));
  region->has_jumps |= sides != IN_BOTH && node_is(node, OPS_ELEMENTWISE & ~OPS_POLYNOMIAL);
  for (guint i = 0; i < node->n_src; i++)
    reach(walk, node->src[i], sides);
}

static void hide(Walk *walk, Node *node) {
  g_hash_table_add(walk->region->opaque, node_key(node));
  for (guint i = 0; i < node->open->count; i++)
    reach(walk, node->open->scopes[i], IN_BOTH);
}

FiringRegion *region_new(Node *before, Node *after) {
  FiringRegion *region = g_new0(FiringRegion, 1);
  region->opaque = g_hash_table_new(NULL, NULL);
  region->nodes = g_ptr_array_new();
  region->choices = g_ptr_array_new();
  g_autoptr(GHashTable) sides = g_hash_table_new(NULL, NULL);
  g_autoptr(GSequence) waiting = g_sequence_new(NULL);
  Walk walk = {region, sides, waiting};
  reach(&walk, before, IN_BEFORE);
  reach(&walk, after, IN_AFTER);
  /* A linear program lists its instructions, so none of them can be left out. */
  gboolean may_hide = before->op != OP_LINEAR && after->op != OP_LINEAR;
  Node *result = after->op == OP_EXPAND ? after->src[0] : after;
  gboolean folds_to_constant = node_is(before, OPS_ALU) && result->op == OP_CONST;
  while (!g_sequence_is_empty(waiting)) {
    GSequenceIter *first = g_sequence_get_begin_iter(waiting);
    Node *node = g_sequence_get(first);
    g_sequence_remove(first);
    Sides found = GPOINTER_TO_UINT(g_hash_table_lookup(sides, node));
    gboolean is_dropped_sum = folds_to_constant && node_is(node, OPS(REDUCE) | OPS(REDUCE_AXIS));
    if (may_hide && (found == IN_BOTH || is_dropped_sum) && should_hide(&walk, node))
      hide(&walk, node);
    else
      include(&walk, node, found);
  }
  return region;
}

void region_free(FiringRegion *region) {
  g_hash_table_unref(region->opaque);
  g_ptr_array_unref(region->nodes);
  g_ptr_array_unref(region->choices);
  g_free(region);
}
