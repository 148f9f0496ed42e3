/* Loops that need not run: empty ones, unused ones, and sums with a closed form.
 *
 * A reduction loses one loop at a time. A comparison that is linear in the counter is solved for
 * the span of turns where it holds, so a sum under it is a product with their number; this is how
 * an `arange` folds. An equality holds in one turn at most, so the sum is the term of that turn;
 * this is how a gather becomes a load. Either must also be right when no turn is left. The same
 * spans shorten the loops around a gated store. */
#include "core/compiler/symbolic/algebra.h"
#include "core/ir/arg.h"
#include "core/ir/arith.h"
#include "core/ir/build.h"
#include "core/ir/float_format.h"
#include "core/ir/graph.h"
#include "core/rewrite/helper.h"

enum { MAX_SUMMAND_VISITS = 32 };

static Op reduction_op(Node *reduce) {
  return (Op)reduce->arg[ARG_OP];
}

static Node *build_identity(Store *store, Node *reduce) {
  return build_const(store, reduce->dtype,
                     arith_identity(reduction_op(reduce), node_scalar(reduce)));
}

/* `closer` around `body`, without its constants and without `dropped`. A reduction that is left
 * with nothing to do still starts from its identity, which turns -0 into 0. */
static Node *close_other_loops(Store *store, Node *closer, Node *body, Node *dropped) {
  g_autoptr(GPtrArray) sources = g_ptr_array_sized_new(closer->n_src);
  g_ptr_array_add(sources, node_key(body));
  for (guint i = 1; i < closer->n_src; i++)
    if (closer->src[i] != dropped && closer->src[i]->op == OP_RANGE)
      g_ptr_array_add(sources, node_key(closer->src[i]));
  if (sources->len > 1 || body->dtype.lanes != closer->dtype.lanes)
    return build_with_sources(store, closer, nodes_data(sources), sources->len);
  if (closer->op == OP_END)
    return body;
  return build_binary(store, reduction_op(closer), body, build_identity(store, closer));
}

static gboolean closes_only_loops(Node *closer) {
  for (guint i = 1; i < closer->n_src; i++)
    if (!node_is(closer->src[i], OPS(RANGE) | OPS_CONSTANT))
      return FALSE;
  return TRUE;
}

/* Whether no other loop of `closer` depends on this one. */
static gboolean is_removable(Node *closer, Node *range) {
  if (range->op != OP_RANGE || range_axis(range) == AXIS_WARP)
    return FALSE;
  for (guint i = 1; i < closer->n_src; i++)
    if (closer->src[i] != range && node_is_inside(closer->src[i], range))
      return FALSE;
  return TRUE;
}

HELPER(prune_loops, OPS(END) | OPS(REDUCE)) {
  Store *store = rewriter_store(rewriter);
  Node *closer = arguments[0], *body = closer->src[0];
  gboolean has_folded_loop = closer->n_src == 1;
  if (!closes_only_loops(closer))
    return decline(rewriter, "one of its loops is being expanded");
  for (guint i = 1; i < closer->n_src; i++) {
    Node *loop = closer->src[i];
    if (loop->op != OP_RANGE)
      has_folded_loop = TRUE;
    else if (closer->op == OP_END && !node_is_inside(body, loop) && is_removable(closer, loop))
      return close_other_loops(store, closer, body, loop);
    else if (loop->src[0]->bounds.max <= 0 && closer->op == OP_REDUCE)
      return build_identity(store, closer);
    else if (loop->src[0]->bounds.max <= 0 && node_is_inside(body, loop))
      return build_node(store, OP_NOOP, closer->dtype, NULL, 0);
  }
  return changed_or_decline(rewriter, closer,
                            has_folded_loop ? close_other_loops(store, closer, body, NULL) : NULL,
                            "every loop is still there, has something in it and may have turns");
}

static gboolean is_sum_of_numbers(Node *reduce) {
  return reduction_op(reduce) == OP_ADD && node_scalar(reduce) != TYPE_BOOL;
}

/* Removing one loop of a reduction */

typedef struct {
  Store *store;
  Node *reduce, *range;
  guint visits;
} Loop;

/* The reduction of `value` over the one loop, or NULL. */
typedef Node *(*Collapse)(Loop *loop, Node *value);

static Node *remove_a_loop(Rewriter *rewriter, Node *reduce, Collapse collapse,
                           const char *reason) {
  if (!closes_only_loops(reduce) || !dtype_equal(reduce->dtype, reduce->src[0]->dtype))
    return decline(rewriter, "it reduces over lanes too");
  for (guint i = reduce->n_src; i-- > 1;) {
    Loop loop = {rewriter_store(rewriter), reduce, reduce->src[i]};
    gboolean counts = is_removable(reduce, loop.range) && node_scalar(loop.range) == TYPE_INDEX;
    Node *body = counts ? collapse(&loop, reduce->src[0]) : NULL;
    if (body != NULL)
      return close_other_loops(loop.store, reduce, body, loop.range);
  }
  return decline(rewriter, reason);
}

static gboolean varies(const Loop *loop, Node *node) {
  return node_is_inside(node, loop->range);
}

static Node *at_least_zero(Store *store, Node *number) {
  return number->bounds.min >= 0 ? number : build_binary_int(store, OP_MAX, number, 0);
}

static Node *turns_of(const Loop *loop) {
  return at_least_zero(loop->store, loop->range->src[0]);
}

static Node *like(Store *store, Node *scalar, Node *value) {
  return build_broadcast(store, scalar, value->dtype.lanes);
}

/* `value` if there is a turn, else the reduction's identity. */
static Node *if_any_turn(const Loop *loop, Node *turns, Node *value) {
  Store *store = loop->store;
  if (turns->bounds.min >= 1)
    return value;
  Node *any = build_binary(store, OP_CMPLT, build_int(store, turns->dtype, 0), turns);
  return build_where(store, like(store, any, value), value, build_identity(store, loop->reduce));
}

/* A narrow float could not hold the number of turns. */
static ScalarType counting_type(ScalarType type) {
  return scalar_is_float(type) && type != TYPE_FLOAT64 ? TYPE_FLOAT32 : type;
}

static gboolean is_finite(Node *value) {
  return !scalar_is_float(node_scalar(value)) ||
         (value->op == OP_CONST && __builtin_isfinite(node_value(value).f));
}

/* `value` combined with itself, once for each of `turns`. */
static Node *repeat(const Loop *loop, Node *value, Node *turns) {
  Store *store = loop->store;
  Op op = reduction_op(loop->reduce);
  ScalarType type = node_scalar(value), counting = counting_type(type);
  if (op == OP_MAX || op == OP_MIN || type == TYPE_BOOL)
    return if_any_turn(loop, turns, value);
  if (op == OP_MUL) {
    gboolean counts_exactly = scalar_is_float(type)
                                  ? turns->bounds.max >> float_format(counting)->mantissa_bits == 0
                                  : bounds_fit_type(turns->bounds, type);
    if (!counts_exactly)
      return NULL;
  }
  Node *times = like(store, build_cast(store, turns, counting), value);
  Node *total = build_binary(store, op == OP_MUL ? OP_POW : OP_MUL,
                             build_cast(store, value, counting), times);
  total = build_cast(store, total, type);
  return op == OP_MUL || is_finite(value) ? total : if_any_turn(loop, turns, total);
}

static Node *collapse_unused(Loop *loop, Node *value) {
  return varies(loop, value) ? NULL : repeat(loop, value, turns_of(loop));
}

HELPER(reduce_unused_loop, OPS(REDUCE)) {
  return remove_a_loop(rewriter, arguments[0], collapse_unused, "the value uses every loop");
}

/* Solving a condition for the loop's counter */

/* Reads `left - right` of a comparison as `slope * counter + rest`. */
static gboolean read_line(const Loop *loop, Node *comparison, gint64 *slope, Linear *rest) {
  if (!node_is(comparison, OPS_COMPARISON) || comparison->dtype.lanes != 1)
    return FALSE;
  linear_init(rest, dtype_scalar(TYPE_INDEX));
  linear_add_node(rest, lift_to_index(loop->store, comparison->src[0]), 1);
  linear_add_node(rest, lift_to_index(loop->store, comparison->src[1]), -1);
  *slope = linear_factor_of(rest, loop->range);
  linear_add_term(rest, loop->range, -*slope);
  for (guint i = 0; i < rest->count; i++)
    if (varies(loop, rest->terms[i].node))
      return FALSE;
  return !rest->failed && *slope != 0;
}

static Node *build_quotient(Store *store, const Linear *dividend, gint64 divisor) {
  Node *top = linear_build_exact(store, dividend);
  return top == NULL || divisor == 1 ? top : build_binary_int(store, OP_FLOORDIV, top, divisor);
}

/* The turns from `first` up to `end` of a loop, if `condition` holds at all. */
typedef struct {
  Node *first, *end, *condition;
} Span;

/* Keeps the turns where `slope * counter + rest < 0`. */
static gboolean narrow_span(Store *store, Span *span, gint64 slope, const Linear *rest) {
  Linear edge;
  linear_init(&edge, rest->dtype);
  linear_add(&edge, rest, slope > 0 ? -1 : 1);
  linear_add_constant(&edge, slope > 0 ? slope - 1 : -slope);
  Node *turn = build_quotient(store, &edge, ABS(slope));
  if (turn != NULL && slope > 0)
    span->end = build_binary(store, OP_MIN, turn, span->end);
  else if (turn != NULL)
    span->first = build_binary(store, OP_MAX, turn, span->first);
  return turn != NULL;
}

static Node *clause_node(Store *store, Clause clause) {
  return clause.holds ? clause.condition : build_invert(store, clause.condition);
}

static gboolean is_equality(Clause clause) {
  return clause.condition->op == (clause.holds ? OP_CMPEQ : OP_CMPNE);
}

static gboolean restrict_span(const Loop *loop, Span *span, Clause clause) {
  gint64 slope = 0;
  Linear rest;
  if (!varies(loop, clause.condition)) {
    span->condition =
        build_chain(loop->store, OP_AND, span->condition, clause_node(loop->store, clause));
    return TRUE;
  }
  if (clause.condition->op != OP_CMPLT || !read_line(loop, clause.condition, &slope, &rest))
    return FALSE;
  if (!clause.holds) {
    linear_scale(&rest, -1);
    linear_add_constant(&rest, -1);
  }
  return narrow_span(loop->store, span, clause.holds ? slope : -slope, &rest);
}

/* Fails if the gate could not keep every clause. */
static gboolean read_clauses(Gate *gate, Node *condition, gboolean holds) {
  gate_init(gate);
  gate_assume(gate, condition, holds);
  return condition->dtype.lanes == 1 && gate_states(gate, condition, holds);
}

static Node *count_where(const Loop *loop, Node *condition, gboolean holds) {
  Store *store = loop->store;
  Node *zero = build_size(store, 0);
  Span span = {zero, loop->range->src[0]};
  Gate gate;
  if (!read_clauses(&gate, condition, holds))
    return NULL;
  for (guint i = 0; i < gate.n_clauses; i++)
    if (!restrict_span(loop, &span, gate.clauses[i]))
      return NULL;
  Node *count = at_least_zero(store, build_subtract(store, span.end, span.first));
  return span.condition == NULL ? count : build_where(store, span.condition, count, zero);
}

/* Sums with a closed form */

static Node *sum_over(Loop *loop, Node *value);

static Node *sum_choice(Loop *loop, Node *condition, Node *taken, Node *other) {
  Store *store = loop->store;
  if (varies(loop, taken) || varies(loop, other))
    return NULL;
  for (gboolean holds = TRUE; holds >= FALSE; holds--) {
    Node *count = count_where(loop, condition, holds);
    if (count == NULL)
      continue;
    Node *rest = at_least_zero(store, build_subtract(store, turns_of(loop), count));
    Node *on_taken = repeat(loop, taken, holds ? count : rest);
    Node *on_other = repeat(loop, other, holds ? rest : count);
    if (node_is_number(taken, 0) || node_is_number(other, 0))
      return node_is_number(other, 0) ? on_taken : on_other;
    return build_binary(store, OP_ADD, on_taken, on_other);
  }
  return NULL;
}

static Node *sum_operands(Loop *loop, Node *value) {
  Node *sums[2];
  for (guint i = 0; i < 2; i++) {
    gboolean is_factor = value->op == OP_MUL && !varies(loop, value->src[i]);
    sums[i] = is_factor ? value->src[i] : sum_over(loop, value->src[i]);
    if (sums[i] == NULL)
      return NULL;
  }
  return build_binary(loop->store, value->op, sums[0], sums[1]);
}

static Node *sum_over(Loop *loop, Node *value) {
  Store *store = loop->store;
  if (++loop->visits > MAX_SUMMAND_VISITS)
    return NULL;
  if (!varies(loop, value))
    return repeat(loop, value, turns_of(loop));
  if (value->op == OP_WHERE)
    return sum_choice(loop, value->src[0], value->src[1], value->src[2]);
  if (value->op == OP_CAST && node_scalar(value->src[0]) == TYPE_BOOL)
    return sum_choice(loop, value->src[0], build_int(store, value->dtype, 1),
                      build_int(store, value->dtype, 0));
  gboolean is_scaled = value->op == OP_MUL && is_plain_integer(value) &&
                       varies(loop, value->src[0]) != varies(loop, value->src[1]);
  return value->op == OP_ADD || is_scaled ? sum_operands(loop, value) : NULL;
}

HELPER(count_turns, OPS(REDUCE)) {
  if (!is_sum_of_numbers(arguments[0]))
    return decline(rewriter, "it is not a sum");
  return remove_a_loop(rewriter, arguments[0], sum_over,
                       "the value is not chosen from fixed ones by bounds on a counter");
}

/* Sums of a single turn */

static gboolean enter_loop(Node *node, gpointer range) {
  return node_is_inside(node, range);
}

static Node *rebuild_with(Store *store, Node *node, GHashTable *replaced) {
  g_autofree Node **sources = g_new(Node *, node->n_src);
  for (guint i = 0; i < node->n_src; i++) {
    Node *replacement = g_hash_table_lookup(replaced, node->src[i]);
    sources[i] = replacement != NULL ? replacement : node->src[i];
  }
  return build_with_sources(store, node, sources, node->n_src);
}

/* `value` in one turn, or NULL if the loop has effects. An inner reduction that closes the same
 * range is a loop of its own, and is not entered. */
static Node *in_turn(const Loop *loop, Node *value, Node *turn) {
  const OpSet pure =
      OPS_ELEMENTWISE | OPS(INDEX) | OPS(LOAD) | OPS(REDUCE) | OPS(VECTORIZE) | OPS(GEP);
  if (!varies(loop, value))
    return value;
  g_autoptr(GPtrArray) nodes = graph_toposort_where(value, enter_loop, node_key(loop->range));
  g_autoptr(GHashTable) replaced = g_hash_table_new(NULL, NULL);
  Node *result = NULL;
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if (node != loop->range && !node_is(node, pure))
      return NULL;
    result = node == loop->range ? turn : rebuild_with(loop->store, node, replaced);
    g_hash_table_insert(replaced, node_key(node), node_key(result));
  }
  return result;
}

/* Gates a load, so that the clamp on its offset and the WHERE around it can both fold away. */
static Node *gate_load(Store *store, Node *value, Node *condition) {
  if (node_is(value, OPS(CAST) | OPS(BITCAST)))
    return build_with_source(store, value, 0, gate_load(store, value->src[0], condition));
  if (value->op != OP_LOAD || value->src[0]->op != OP_INDEX || value->dtype.lanes != 1)
    return value;
  Node *index = value->src[0];
  Node *gate = build_chain(store, OP_AND, index->n_src == 3 ? index->src[2] : NULL, condition);
  return build_with_source(store, value, 0, build_index(store, index->src[0], index->src[1], gate));
}

/* The counter is clamped, so that whatever `value` loads stays in bounds when no turn matches. */
static Node *select_turn(const Loop *loop, Node *turn, Node *others, Node *value) {
  Store *store = loop->store;
  Node *count = loop->range->src[0];
  Node *started = build_invert(store, build_binary_int(store, OP_CMPLT, turn, 0));
  Node *exists = build_chain(store, OP_AND, started, build_binary(store, OP_CMPLT, turn, count));
  Node *last = build_binary_int(store, OP_ADD, count, -1);
  Node *clamped = build_binary(store, OP_MIN, at_least_zero(store, turn), last);
  Node *chosen = in_turn(loop, value, clamped);
  Node *condition = others == NULL ? exists : in_turn(loop, others, clamped);
  if (chosen == NULL || condition == NULL)
    return NULL;
  condition = others == NULL ? exists : build_chain(store, OP_AND, exists, condition);
  return build_where(store, condition, gate_load(store, chosen, exists),
                     build_int(store, value->dtype, 0));
}

static Node *select_where(const Loop *loop, Node *condition, gboolean holds, Node *value) {
  Gate gate;
  Node *turn = NULL, *others = NULL;
  if (!read_clauses(&gate, condition, holds))
    return NULL;
  for (guint i = 0; i < gate.n_clauses; i++) {
    gint64 slope = 0;
    Linear rest;
    if (turn == NULL && is_equality(gate.clauses[i]) &&
        read_line(loop, gate.clauses[i].condition, &slope, &rest) && ABS(slope) == 1) {
      linear_scale(&rest, -slope);
      if ((turn = linear_build_exact(loop->store, &rest)) != NULL)
        continue;
    }
    others = build_chain(loop->store, OP_AND, others, clause_node(loop->store, gate.clauses[i]));
  }
  return turn == NULL ? NULL : select_turn(loop, turn, others, value);
}

static Node *collapse_one_hot(Loop *loop, Node *value) {
  if (loop->range->src[0]->bounds.min < 1)
    return NULL;
  if (value->op == OP_CAST && node_scalar(value->src[0]) == TYPE_BOOL)
    return select_where(loop, value->src[0], TRUE, build_int(loop->store, value->dtype, 1));
  if (value->op == OP_WHERE && node_is_number(value->src[2], 0))
    return select_where(loop, value->src[0], TRUE, value->src[1]);
  if (value->op == OP_WHERE && node_is_number(value->src[1], 0))
    return select_where(loop, value->src[0], FALSE, value->src[2]);
  if (node_scalar(value) == TYPE_BOOL)
    return select_where(loop, value, TRUE, build_int(loop->store, value->dtype, 1));
  return NULL;
}

HELPER(select_one_turn, OPS(REDUCE)) {
  if (reduction_op(arguments[0]) != OP_ADD)
    return decline(rewriter, "it is not a sum");
  return remove_a_loop(rewriter, arguments[0], collapse_one_hot,
                       "the value is not 0 in every turn but the one that an equality picks");
}

/* Loops around a gated store */

/* Turns that hold all those in which a gate is open. `first` is the same in every turn of every
 * loop, and may lie outside the loop. */
typedef struct {
  Node *first;
  Wide length;
} Window;

/* Takes the turns from `first` up to `end` if those are fewer. */
static void keep_shorter(Store *store, Window *window, Node *first, Node *end) {
  if (first->open->count > 0)
    first = build_size(store, (gint64)CLAMP(first->bounds.min, 0, MAX_DIM));
  Linear length;
  linear_init(&length, first->dtype);
  linear_add_node(&length, end, 1);
  linear_add_node(&length, first, -1);
  if (!length.failed && linear_bounds(&length).max < window->length)
    *window = (Window){first, MAX(linear_bounds(&length).max, 1)};
}

/* For `(counter - first) % period < length`, if the loop has one period at most and the turns that
 * this picks do not wrap around. */
static void solve_remainder(const Loop *loop, Window *window, Clause clause) {
  Node *test = clause.condition;
  if (!clause.holds || !is_by_constant(test, OP_CMPLT) ||
      !is_by_constant(test->src[0], OP_FLOORMOD) || node_scalar(test->src[0]) != TYPE_INDEX)
    return;
  Wide period = node_integer(test->src[0]->src[1]), length = node_integer(test->src[1]);
  Linear first;
  if (period <= loop->range->bounds.max || !linear_read(&first, test->src[0]->src[0]) ||
      linear_factor_of(&first, loop->range) != 1)
    return;
  linear_scale(&first, -1);
  linear_add_term(&first, loop->range, 1);
  linear_add_constant(&first, -floor_div(linear_bounds(&first).min, period) * period);
  Node *start = linear_build_exact(loop->store, &first);
  if (start != NULL && length > 0 && linear_bounds(&first).max + length <= period)
    keep_shorter(loop->store, window, start, build_binary_int(loop->store, OP_ADD, start, length));
}

static Window find_open_turns(const Loop *loop, Node *condition) {
  Store *store = loop->store;
  Gate gate;
  gate_init(&gate);
  for (; condition->op == OP_WHERE && node_is_number(condition->src[1], 0);
       condition = condition->src[2])
    gate_assume(&gate, condition->src[0], FALSE);
  gate_assume(&gate, condition, TRUE);
  const Span whole = {build_size(store, 0), loop->range->src[0]};
  Window window = {whole.first, node_integer(whole.end)};
  Span spans[MAX_CLAUSES];
  for (guint i = 0; i < gate.n_clauses; i++) {
    spans[i] = whole;
    restrict_span(loop, &spans[i], gate.clauses[i]);
    /* Without the loop's own ends, a Variable cancels between two edges. */
    spans[i].first = spans[i].first == whole.first ? whole.first : spans[i].first->src[0];
    spans[i].end = spans[i].end == whole.end ? whole.end : spans[i].end->src[0];
    solve_remainder(loop, &window, gate.clauses[i]);
  }
  for (guint i = 0; i < gate.n_clauses; i++)
    for (guint k = 0; k < gate.n_clauses; k++)
      keep_shorter(store, &window, spans[i].first, spans[k].end);
  return window;
}

/* `end` with its loop at `position` cut to the window; NULL if the loop has other effects. */
static Node *loop_over_window(const Loop *loop, Node *end, guint position, Window window) {
  Store *store = loop->store;
  Node *write = end->src[0];
  Node *range = build_with_source(store, loop->range, 0, build_size(store, (gint64)window.length));
  Node *first = build_binary_int(store, OP_MIN, at_least_zero(store, window.first),
                                 node_integer(loop->range->src[0]) - window.length);
  Node *turn = build_binary(store, OP_ADD, range, first);
  Node *address = in_turn(loop, write->src[0], turn), *value = in_turn(loop, write->src[1], turn);
  if (address == NULL || value == NULL)
    return NULL;
  return build_with_source(store, build_with_source(store, end, position, range), 0,
                           build_store(store, address, value));
}

HELPER(skip_idle_turns, OPS(END)) {
  Node *end = arguments[0];
  Node *address = end->src[0]->op == OP_STORE ? end->src[0]->src[0] : NULL;
  if (address == NULL || address->op != OP_INDEX || address->n_src != 3 ||
      address->src[2]->dtype.lanes != 1 || !closes_only_loops(end))
    return decline(rewriter, "it is not loops around one gated store");
  for (guint i = 1; i < end->n_src; i++) {
    Loop loop = {rewriter_store(rewriter), NULL, end->src[i]};
    if (!is_removable(end, loop.range) || range_axis(loop.range) != AXIS_LOOP ||
        node_scalar(loop.range) != TYPE_INDEX || loop.range->src[0]->op != OP_CONST)
      continue;
    Window window = find_open_turns(&loop, address->src[2]);
    gboolean gains = window.length > 0 && 2 * window.length <= node_integer(loop.range->src[0]);
    Node *shorter = gains ? loop_over_window(&loop, end, i, window) : NULL;
    if (shorter != NULL)
      return shorter;
  }
  return decline(rewriter, "its gate may be open in most turns of each loop");
}
