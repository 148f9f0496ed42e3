/* The options for the ends of a loop: padding it with idle turns, and peeling turns off it. */
#include "core/compiler/lower/opt/transforms.h"
#include "core/ir/arith.h"

/* How far from each end `peel` looks for the end of a border. */
enum { MAX_BORDER = 32 };

static gboolean is_inside(Node *node, gpointer range) {
  return node_is_inside(node, range);
}

/* Padding */

static Node *padded_node(Store *store, Node *node, GHashTable *padded, Node *valid) {
  g_autofree Node **src = g_new0(Node *, node->n_src + 1);
  for (guint i = 0; i < node->n_src; i++) {
    Node *changed = g_hash_table_lookup(padded, node->src[i]);
    src[i] = changed != NULL ? changed : node->src[i];
  }
  if (node->op != OP_INDEX)
    return build_with_sources(store, node, src, node->n_src);
  return build_index(store, src[0], src[1], build_both(store, src[2], valid));
}

Node *gate_addresses(Nest *nest, Node *body, Node *range, const Padding *padding) {
  g_autoptr(GHashTable) padded = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) from = g_ptr_array_new();
  g_autoptr(GPtrArray) to = g_ptr_array_new();
  g_autoptr(GPtrArray) nodes = graph_toposort_where(body, is_inside, node_key(range));
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    Node *result =
        node == range ? padding->padded : padded_node(nest->store, node, padded, padding->valid);
    g_hash_table_insert(padded, node_key(node), node_key(result));
    if (node == range || node->op == OP_INDEX) {
      nodes_add(from, node);
      nodes_add(to, result);
    }
  }
  return nest_substitute(nest, body, nodes_data(from), nodes_data(to), from->len);
}

static Node *or_identity(Store *store, Node *valid, Node *value, Op op) {
  Node *identity = build_const(store, value->dtype, arith_identity(op, node_scalar(value)));
  return build_where(store, valid, value, identity);
}

/* Under its cast, so that a tensor core still finds the narrow value. */
static Node *factor_or_zero(Store *store, Node *valid, Node *factor) {
  gboolean widened = factor->op == OP_CAST && scalar_is_float(node_scalar(factor->src[0]));
  Node *value = or_identity(store, valid, widened ? factor->src[0] : factor, OP_ADD);
  return build_cast(store, value, node_scalar(factor));
}

static Node *pad_closer(Nest *nest, Node *closer, Node *range, gconstpointer data) {
  Store *store = nest->store;
  const Padding *padding = data;
  Node *body = gate_addresses(nest, closer->src[0], range, padding);
  closer = nest_replaced_in(nest, build_with_source(store, closer, 0, body), range,
                            (Replacement){range, {padding->padded}});
  if (closer->op == OP_END)
    return closer;
  Node *factors[2];
  if (reduce_factors(closer, factors))
    return reduce_with_factors(store, closer, factor_or_zero(store, padding->valid, factors[0]),
                               factor_or_zero(store, padding->valid, factors[1]));
  return build_with_source(store, closer, 0,
                           or_identity(store, padding->valid, body, (Op)closer->arg[ARG_OP]));
}

gboolean transform_padto(Nest *nest, Node *range, Option *option, GError **error) {
  Store *store = nest->store;
  gint64 multiple = option->amount;
  gint64 turns = range_turns(range);
  if (multiple == 0)
    return MISFIT(error, "the amount must be at least 1");
  if (multiple == 1 || (turns != 0 && turns % multiple == 0))
    return TRUE;
  Node *count = build_size(store, (gint64)ceil_div(turns, multiple) * multiple);
  if (turns == 0) {
    Node *rounded = build_binary_int(store, OP_ADD, range->src[0], multiple - 1);
    count = build_binary_int(store, OP_MUL, build_binary_int(store, OP_FLOORDIV, rounded, multiple),
                             multiple);
  }
  Padding padding = {nest_resized_range(nest, range, count), NULL};
  padding.valid = build_binary(store, OP_CMPLT, padding.padded, range->src[0]);
  nest_edit_closers(nest, range, pad_closer, &padding);
  return TRUE;
}

/* Peeling */

/* The interior first. */
typedef struct {
  Replacement parts[3];
  guint count;
} Peeling;

static void add_part(Nest *nest, Peeling *peeling, Node *range, gint64 from, gint64 to) {
  Store *store = nest->store;
  if (to <= from)
    return;
  Replacement part = {build_size(store, from)};
  if (to - from > 1) {
    Node *loop = peeling->count == 0 ? nest_resized_range(nest, range, build_size(store, to - from))
                                     : nest_new_range(nest, to - from, range_axis(range));
    part = (Replacement){from == 0 ? loop : build_binary_int(store, OP_ADD, loop, from), {loop}};
  }
  peeling->parts[peeling->count++] = part;
}

static Node *peel_reduce(Nest *nest, Node *reduce, Node *range, gconstpointer data) {
  const Peeling *peeling = data;
  Node *total = NULL;
  for (guint i = 0; i < peeling->count; i++) {
    Node *part = nest_replaced_in(nest, reduce, range, peeling->parts[i]);
    total = i == 0 ? part : build_binary(nest->store, (Op)reduce->arg[ARG_OP], total, part);
  }
  return total;
}

/* Each part gets the loops from `range` inwards; the loops around it are shared. */
static Node *peel_end(Nest *nest, Node *end, Node *range, gconstpointer data) {
  Store *store = nest->store;
  const Peeling *peeling = data;
  guint position = 1;
  while (end->src[position] != range)
    position++;
  Node *inner = build_end(store, end->src[0], end->src + position, end->n_src - position);
  g_autoptr(GPtrArray) parts = g_ptr_array_new();
  for (guint i = 0; i < peeling->count; i++)
    nodes_add(parts, nest_replaced_in(nest, inner, range, peeling->parts[i]));
  return build_end(store, build_group(store, parts), end->src + 1, position - 1);
}

/* The comparisons of indices that change with `range`, as the sources of one node. */
static Node *comparisons_along(const Nest *nest, Node *range) {
  g_autoptr(GPtrArray) found = g_ptr_array_new();
  for (guint i = 0; i < nest->nodes->len; i++) {
    Node *node = nodes_at(nest->nodes, i);
    if (node->op == OP_CMPLT && node_scalar(node->src[0]) == TYPE_INDEX &&
        node_is_inside(node, range))
      nodes_add(found, node);
  }
  return build_sink(nest->store, nodes_data(found), found->len);
}

static Node *in_turn(const Nest *nest, Node *comparisons, Node *range, gint64 turn) {
  Node *counter = build_size(nest->store, turn);
  return graph_substitute(nest->store, comparisons, &range, &counter, 1);
}

/* Whether each comparison that bounds decide in the middle is decided the same way here. */
static gboolean decided_alike(Node *middle, Node *here) {
  for (guint i = 0; i < middle->n_src; i++) {
    Bounds wanted = middle->src[i]->bounds;
    Bounds found = here->src[i]->bounds;
    if (wanted.min == wanted.max && (found.min != wanted.min || found.max != wanted.max))
      return FALSE;
  }
  return TRUE;
}

/* The turns at one end in which some gate is not as it is in the middle; 0 if there are too many.
 */
static gint64 border_width(const Nest *nest, Node *range, gboolean at_start) {
  gint64 turns = range_turns(range);
  Node *comparisons = comparisons_along(nest, range);
  Node *middle = in_turn(nest, comparisons, range, turns / 2);
  for (gint64 width = 0; width <= MAX_BORDER; width++)
    if (decided_alike(middle,
                      in_turn(nest, comparisons, range, at_start ? width : turns - 1 - width)))
      return width;
  return 0;
}

gboolean transform_peel(Nest *nest, Node *range, Option *option, GError **error) {
  gint64 turns = range_turns(range);
  if (turns == 0)
    return MISFIT(error, "the axis has a symbolic size");
  if (range_axis(range) == AXIS_GLOBAL)
    return MISFIT(error, "the axis is a dimension of the launch, not a loop");
  if (turns < option->amount)
    return MISFIT(error, "the axis is shorter than the amount");
  if (!require_no_pack_inside(nest, range, error))
    return FALSE;
  gint64 from = option->amount == 0 ? border_width(nest, range, TRUE) : 0;
  gint64 to =
      turns - (option->amount == 0 ? border_width(nest, range, FALSE) : turns % option->amount);
  Peeling peeling = {0};
  add_part(nest, &peeling, range, from, to);
  add_part(nest, &peeling, range, 0, from);
  add_part(nest, &peeling, range, to, turns);
  if (peeling.count > 1)
    nest_edit_closers(nest, range, range_axis(range) == AXIS_REDUCE ? peel_reduce : peel_end,
                      &peeling);
  return TRUE;
}
