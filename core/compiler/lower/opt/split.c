/* The options that cut, join and reorder loops. */
#include "core/compiler/lower/opt/transforms.h"
#include "core/compiler/symbolic/linear.h"

gboolean divide_loop(Nest *nest, Node *range, gint64 *amount, Node **outer, GError **error) {
  gint64 turns = range_turns(range);
  Node *count = range->src[0];
  *amount = *amount == 0 ? turns : *amount;
  if (turns == 0 && (*amount == 0 || known_divisor(count) % *amount != 0))
    return MISFIT(error, "the axis has a symbolic size; `padto` can make it a multiple");
  if (turns % *amount != 0)
    return MISFIT(error,
                  "%" G_GINT64_FORMAT " does not divide the axis's size, %" G_GINT64_FORMAT
                  "; `padto` can make it a multiple",
                  *amount, turns);
  count = turns != 0 ? build_size(nest->store, turns / *amount)
                     : build_binary_int(nest->store, OP_FLOORDIV, count, *amount);
  *outer = turns == *amount ? NULL : nest_resized_range(nest, range, count);
  return TRUE;
}

Node *build_tiled(Store *store, Node *outer, gint64 amount, Node *inner) {
  if (outer == NULL)
    return inner;
  return build_binary(store, OP_ADD, build_binary_int(store, OP_MUL, outer, amount), inner);
}

gboolean require_no_pack_inside(const Nest *nest, Node *range, GError **error) {
  for (guint i = 0; i < nest->nodes->len; i++) {
    Node *node = nodes_at(nest->nodes, i);
    if (node->op == OP_END && writes_register(node) && node_is_inside(node, range))
      return MISFIT(error, "an operand is packed once for each turn of the axis; `pack` it later");
  }
  return TRUE;
}

static AxisType axis_made_by(OptionKind kind, Node *range) {
  switch (kind) {
  case OPTION_UPCAST:
    return AXIS_UPCAST;
  case OPTION_UNROLL:
  case OPTION_PARTIAL:
    return AXIS_UNROLL;
  case OPTION_LOCAL:
    return AXIS_LOCAL;
  case OPTION_GROUP:
    return AXIS_GROUP_REDUCE;
  default:
    return range_axis(range);
  }
}

/* Leaves `counter` NULL if there is nothing to do. */
static gboolean plan_split(Nest *nest, Node *range, const Option *option, Replacement *split,
                           GError **error) {
  gint64 amount = option->amount;
  Node *outer = NULL;
  AxisType axis = axis_made_by(option->kind, range);
  if (!divide_loop(nest, range, &amount, &outer, error) ||
      ((1U << axis & AXES_OF_LANES) != 0 && !require_no_pack_inside(nest, range, error)))
    return FALSE;
  if (amount > 1 && (outer != NULL || axis != range_axis(range))) {
    Node *inner = nest_new_range(nest, amount, axis);
    *split = (Replacement){build_tiled(nest->store, outer, amount, inner), {outer, inner}};
  }
  return TRUE;
}

/* The quotient and the remainder of the counter are the two new counters. Saying so at once lets
 * later options see which of them a factor changes with. */
static Node *split_in_closer(Nest *nest, Node *closer, Node *range, gconstpointer data) {
  const Replacement *split = data;
  Node *from[2], *to[2];
  guint count = 0;
  for (guint i = 0; split->loops[0] != NULL && i < nest->nodes->len; i++) {
    Node *node = nodes_at(nest->nodes, i);
    if (node_is(node, OPS(FLOORDIV) | OPS(FLOORMOD)) && node->src[0] == range &&
        node->src[1] == split->loops[1]->src[0]) {
      from[count] = node;
      to[count++] = split->loops[node->op == OP_FLOORMOD];
    }
  }
  if (count > 0)
    closer = build_with_source(nest->store, closer, 0,
                               nest_substitute(nest, closer->src[0], from, to, count));
  return nest_replaced_in(nest, closer, range, *split);
}

gboolean transform_split(Nest *nest, Node *range, Option *option, GError **error) {
  Replacement split = {NULL};
  if (!plan_split(nest, range, option, &split, error))
    return FALSE;
  if (split.counter != NULL)
    nest_edit_closers(nest, range, split_in_closer, &split);
  return TRUE;
}

/* Each turn of the new loop gets a reduction of its own, and a second REDUCE combines them. */
static Node *reduce_in_two_stages(Nest *nest, Node *reduce, Node *range, gconstpointer data) {
  const Replacement *split = data;
  Node *parts =
      nest_replaced_in(nest, reduce, range, (Replacement){split->counter, {split->loops[0]}});
  /* `partial` sums have no lanes to combine yet, so one without loops is just its value. */
  Node *value = parts->n_src == 1 ? parts->src[0] : parts;
  return build_reduce(nest->store, (Op)reduce->arg[ARG_OP], value, &split->loops[1], 1);
}

/* A barrier in a loop would need a second one, to keep the next turn from overwriting this one. */
static gboolean is_outside_loops(const Nest *nest, Node *range) {
  for (guint i = 0; i < nest->nodes->len; i++) {
    Node *node = nodes_at(nest->nodes, i);
    for (guint k = 0; closes_range(node, range) && k < node->open->count; k++)
      if (is_range_of(node->open->scopes[k], AXES(LOOP) | AXES(REDUCE)))
        return FALSE;
  }
  return TRUE;
}

gboolean transform_partial(Nest *nest, Node *range, Option *option, GError **error) {
  if (option->kind == OPTION_GROUP && !is_outside_loops(nest, range))
    return MISFIT(error, "the reduction is inside another loop");
  Replacement split = {NULL};
  if (!plan_split(nest, range, option, &split, error))
    return FALSE;
  if (split.counter != NULL)
    nest_edit_closers(nest, range, reduce_in_two_stages, &split);
  return TRUE;
}

gboolean transform_thread(Nest *nest, Node *range, Option *option, GError **error) {
  Store *store = nest->store;
  gint64 shares = option->amount;
  Node *rest = NULL;
  if (shares != 0 && !divide_loop(nest, range, &shares, &rest, error))
    return FALSE;
  if (shares == 1)
    return TRUE;
  Node *count = shares != 0 ? build_size(store, shares) : range->src[0];
  Node *share = build_range(store, count, nest->next_id++, AXIS_THREAD);
  Node *counter = share;
  if (rest != NULL)
    counter = build_binary(store, OP_ADD, build_binary(store, OP_MUL, share, rest->src[0]), rest);
  nest_replace_loop(nest, range, (Replacement){counter, {share, rest}});
  return TRUE;
}

gboolean transform_overlap(Nest *nest, Node *range, Option *option, GError **error) {
  Store *store = nest->store;
  gint64 turns = range_turns(range);
  gint64 tile = option->amount;
  if (tile == 0 || turns % tile == 0)
    return transform_split(nest, range, option, error);
  if (turns < tile)
    return MISFIT(error, "the axis is shorter than one tile");
  if (nest_is_in_place(nest))
    return MISFIT(error, "the kernel reads its output, so it cannot compute an element twice");
  Node *outer = nest_resized_range(nest, range, build_size(store, (gint64)ceil_div(turns, tile)));
  Node *inner = nest_new_range(nest, tile, range_axis(range));
  Node *start = build_binary_int(store, OP_MUL, outer, tile);
  start = build_binary_int(store, OP_MIN, start, turns - tile);
  nest_replace_loop(nest, range,
                    (Replacement){build_binary(store, OP_ADD, start, inner), {outer, inner}});
  return TRUE;
}

static gboolean close_together(const Nest *nest, Node *a, Node *b, GError **error) {
  for (guint i = 0; i < nest->nodes->len; i++)
    if (closes_range(nodes_at(nest->nodes, i), a) != closes_range(nodes_at(nest->nodes, i), b))
      return MISFIT(error, "the two axes are not loops of the same output or reduction");
  return TRUE;
}

gboolean offset_is_contiguous(Node *offset, Node *outer, Node *inner) {
  gint64 slow = stride_along(offset, outer), fast = stride_along(offset, inner);
  return slow != STRIDE_VARIES && fast != STRIDE_VARIES && range_turns(inner) > 0 &&
         slow == (Wide)fast * range_turns(inner);
}

typedef struct {
  Node *inner;
  Replacement for_outer, for_inner;
} Merge;

/* Offsets that walk the two loops as one take the merged counter whole, even where something else
 * needs its quotient and remainder. Later options then see their strides. */
static Node *with_offsets_merged(Nest *nest, Node *closer, Node *outer, const Merge *merge) {
  Node *const loops[] = {outer, merge->inner};
  Node *const counters[] = {build_size(nest->store, 0), merge->for_outer.loops[0]};
  g_autoptr(GPtrArray) from = g_ptr_array_new();
  g_autoptr(GPtrArray) to = g_ptr_array_new();
  for (guint i = 0; i < nest->nodes->len; i++) {
    Node *node = nodes_at(nest->nodes, i);
    if (node->op != OP_INDEX || !node_is_inside(node->src[1], outer) ||
        !offset_is_contiguous(node->src[1], outer, merge->inner))
      continue;
    nodes_add(from, node->src[1]);
    nodes_add(to, graph_substitute(nest->store, node->src[1], loops, counters, 2));
  }
  if (from->len == 0)
    return closer;
  return build_with_source(
      nest->store, closer, 0,
      nest_substitute(nest, closer->src[0], nodes_data(from), nodes_data(to), from->len));
}

static Node *merge_in_closer(Nest *nest, Node *closer, Node *outer, gconstpointer data) {
  const Merge *merge = data;
  if (merge->for_outer.counter->op == OP_FLOORDIV)
    closer = with_offsets_merged(nest, closer, outer, merge);
  closer = nest_replaced_in(nest, closer, merge->inner, merge->for_inner);
  return nest_replaced_in(nest, closer, outer, merge->for_outer);
}

gboolean transform_merge(Nest *nest, Node *range, Option *option, GError **error) {
  Store *store = nest->store;
  if (option->axis + 1 == nest->axes->len)
    return MISFIT(error, "no axis comes after it");
  Node *inner = nest_axis(nest, option->axis + 1);
  gint64 turns = range_turns(inner);
  Wide total = (Wide)range_turns(range) * turns;
  if (total == 0 || total > MAX_DIM)
    return MISFIT(error, "both axes need constant sizes");
  if (!close_together(nest, range, inner, error))
    return FALSE;
  /* With a fresh id, the new loop cannot be taken for either of the old ones. */
  Node *both = nest_new_range(nest, (gint64)total, range_axis(range));
  Merge merge = {inner, {build_size(store, 0), {both}}, {both}};
  if (!nest_is_contiguous(nest, range, inner)) {
    merge.for_outer.counter = build_binary_int(store, OP_FLOORDIV, both, turns);
    merge.for_inner.counter = build_binary_int(store, OP_FLOORMOD, both, turns);
  }
  nest_edit_closers(nest, range, merge_in_closer, &merge);
  return TRUE;
}

static Node *swap_in_closer(Nest *nest, Node *closer, Node *a, gconstpointer b) {
  g_autofree Node **src = g_memdup2(closer->src, closer->n_src * sizeof(Node *));
  for (guint i = 1; i < closer->n_src; i++)
    src[i] = src[i] == a ? b : src[i] == b ? a : src[i];
  return build_with_sources(nest->store, closer, src, closer->n_src);
}

gboolean transform_swap(Nest *nest, Node *range, Option *option, GError **error) {
  if (option->amount >= nest->axes->len)
    return MISFIT(error, "the kernel has no axis %" G_GINT64_FORMAT, option->amount);
  Node *other = nest_axis(nest, (guint)option->amount);
  if (!close_together(nest, range, other, error))
    return FALSE;
  nest_edit_closers(nest, range, swap_in_closer, other);
  return TRUE;
}
