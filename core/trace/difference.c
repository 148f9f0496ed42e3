#include "core/trace/difference.h"

#include "core/trace/walk.h"

typedef enum { UNDER_BEFORE = 1, UNDER_AFTER = 2, UNDER_BOTH = 3 } Sides;

/* Both graphs are walked at once, highest id first, so a node's sides are settled when it is taken.
 * The walk ends once everything still waiting is shared. */
typedef struct {
  GTree *waiting; /* an id, in descending order, to its Sides */
  guint n_unshared;
} Frontier;

static gint compare_descending(gconstpointer a, gconstpointer b) {
  return (GPOINTER_TO_UINT(a) < GPOINTER_TO_UINT(b)) - (GPOINTER_TO_UINT(a) > GPOINTER_TO_UINT(b));
}

static gboolean is_unshared(Sides sides) {
  return sides == UNDER_BEFORE || sides == UNDER_AFTER;
}

static void reach(Frontier *frontier, TraceId id, Sides sides) {
  Sides known = GPOINTER_TO_UINT(g_tree_lookup(frontier->waiting, GUINT_TO_POINTER(id)));
  frontier->n_unshared += is_unshared(known | sides) - is_unshared(known);
  g_tree_insert(frontier->waiting, GUINT_TO_POINTER(id), GUINT_TO_POINTER(known | sides));
}

static TraceId take_highest(Frontier *frontier, Sides *sides) {
  GTreeNode *first = g_tree_node_first(frontier->waiting);
  gpointer key = g_tree_node_key(first);
  *sides = GPOINTER_TO_UINT(g_tree_node_value(first));
  frontier->n_unshared -= is_unshared(*sides);
  g_tree_remove(frontier->waiting, key);
  return GPOINTER_TO_UINT(key);
}

static void reverse(GArray *ids) {
  TraceId *data = (TraceId *)ids->data;
  for (guint i = 0; i < ids->len / 2; i++) {
    TraceId low = data[i];
    data[i] = data[ids->len - 1 - i];
    data[ids->len - 1 - i] = low;
  }
}

Difference difference_between(const Trace *trace, TraceId before, TraceId after) {
  Difference difference = {ids_new(), ids_new()};
  g_autoptr(GTree) waiting = g_tree_new(compare_descending);
  Frontier frontier = {waiting, 0};
  reach(&frontier, before, UNDER_BEFORE);
  reach(&frontier, after, UNDER_AFTER);
  while (frontier.n_unshared > 0) {
    Sides sides;
    TraceId id = take_highest(&frontier, &sides);
    if (is_unshared(sides))
      ids_add(sides == UNDER_BEFORE ? difference.removed : difference.added, id);
    const TraceNode *node = trace_node(trace, id);
    for (guint32 i = 0; i < node->n_src; i++)
      reach(&frontier, node->src[i], sides);
  }
  reverse(difference.removed);
  reverse(difference.added);
  return difference;
}

void difference_clear(Difference *difference) {
  g_clear_pointer(&difference->removed, g_array_unref);
  g_clear_pointer(&difference->added, g_array_unref);
}
