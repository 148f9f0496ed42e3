/* Long sums of floats, in blocks.
 *
 * Each addition to a running total is rounded to that total's precision, so the error of one chain
 * grows with its length: ten million tenths come out 9% high. A sum whose loops make too long a
 * chain becomes a sum of the sums of blocks, and the outer sum is cut again if it is still long.
 * The terms are read in the same order as before. This comes after the options, so it holds under
 * all of them, and counts only what is left to one lane of one thread. */
#include "core/compiler/lower/helpers.h"
#include "core/compiler/lower/opt/plan.h"

enum { LONGEST_CHAIN = 4096, BLOCK = 512 };

static Wide most_turns(Node *range) {
  return CLAMP(range->src[0]->bounds.max, 0, MAX_DIM);
}

static gboolean is_long(const GPtrArray *loops) {
  Wide chain = 1;
  for (guint i = 0; i < loops->len; i++)
    chain = MIN(chain * most_turns(nodes_at(loops, i)), MAX_DIM);
  return chain > LONGEST_CHAIN;
}

/* A loop as one over blocks around one within a block. */
typedef struct {
  Node *outer, *inner, *counter;
} Cut;

static Cut cut_loop(Rewriter *rewriter, Node *range, gint64 room) {
  Store *store = rewriter_store(rewriter);
  gint64 turns = range_turns(range);
  gint64 size = largest_divisor(turns, room);
  gboolean is_even = turns != 0 && size * 4 > room;
  size = is_even ? size : room;
  Node *count = range->src[0];
  Node *blocks = turns != 0
                     ? build_size(store, (gint64)ceil_div(turns, size))
                     : build_binary_int(store, OP_FLOORDIV,
                                        build_binary_int(store, OP_ADD, count, size - 1), size);
  Node *outer = build_range(store, blocks, fresh_id(rewriter), AXIS_REDUCE);
  Node *start = build_binary_int(store, OP_MUL, outer, size);
  Node *length = is_even
                     ? build_size(store, size)
                     : build_binary_int(store, OP_MIN, build_subtract(store, count, start), size);
  Node *inner = build_range(store, length, fresh_id(rewriter), AXIS_REDUCE);
  Node *counter = build_binary(store, OP_ADD, start, inner);
  /* The limit never acts, but keeps the bounds that show the loads to be inside their buffers. */
  return (Cut){outer, inner,
               is_even ? counter : build_binary_int(store, OP_MIN, counter, range->bounds.max)};
}

static gpointer cuts_new(Rewriter *rewriter, Node *input) {
  return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

/* Sums that share a loop go on sharing its parts. */
static const Cut *shared_cut(Rewriter *rewriter, Node *range, gint64 room) {
  static const PassStateKind kind = {cuts_new, (GDestroyNotify)g_hash_table_unref};
  GHashTable *cuts = rewriter_pass_state(rewriter, &kind);
  if (!g_hash_table_contains(cuts, range)) {
    Cut cut = cut_loop(rewriter, range, room);
    g_hash_table_insert(cuts, node_key(range), g_memdup2(&cut, sizeof cut));
  }
  return g_hash_table_lookup(cuts, range);
}

static gboolean are_plain_loops(Node *reduce) {
  for (guint i = 1; i < reduce->n_src; i++) {
    Node *loop = reduce->src[i];
    if (!is_range_of(loop, AXES(REDUCE) | AXES(LOOP)) || node_scalar(loop) != TYPE_INDEX ||
        loop->n_src != 1)
      return FALSE;
  }
  return dtype_equal(reduce->dtype, reduce->src[0]->dtype);
}

HELPER(sum_in_blocks, OPS(REDUCE)) {
  Store *store = rewriter_store(rewriter);
  Node *reduce = arguments[0];
  if (reduce->arg[ARG_OP] != OP_ADD || !scalar_is_float(node_scalar(reduce)))
    return decline(rewriter, "it is not a sum of floats");
  if (!are_plain_loops(reduce))
    return decline(rewriter, "it is not over plain loops alone");
  g_autoptr(GPtrArray) outer = closed_ranges(reduce, ~0U);
  if (!is_long(outer))
    return decline(rewriter, "it is short enough for one running total");

  g_autoptr(GPtrArray) inner = g_ptr_array_new();
  gint64 room = BLOCK;
  while (most_turns(nodes_last(outer)) <= room) {
    room /= (gint64)most_turns(nodes_last(outer));
    g_ptr_array_insert(inner, 0, g_ptr_array_steal_index(outer, outer->len - 1));
  }
  if (room == 1)
    return build_closer(store, reduce, build_closer(store, reduce, reduce->src[0], inner), outer);
  Node *range = g_ptr_array_steal_index(outer, outer->len - 1);
  const Cut *cut = shared_cut(rewriter, range, room);
  g_ptr_array_insert(inner, 0, node_key(cut->inner));
  nodes_add(outer, cut->outer);
  Node *block = rewrite_substitute(rewriter, "block counter",
                                   build_closer(store, reduce, reduce->src[0], inner), &range,
                                   &cut->counter, 1);
  return build_closer(store, reduce, block, outer);
}
