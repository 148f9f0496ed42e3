#include "core/debug/prove/fired_rule.h"

#include <math.h>

#include "core/debug/prove/rounding.h"
#include "core/eval/eval.h"
#include "core/ir/arg.h"
#include "core/ir/arith.h"
#include "core/ir/bounds.h"
#include "core/ir/float_format.h"
#include "core/ir/graph.h"
#include "core/ir/text.h"

typedef struct {
  Point *point;
  gboolean impossible; /* a loop has no turn, or a load is out of bounds */
} Evaluation;

void point_set(Point *point, Node *leaf, guint lane, Value value) {
  point->values[point->count].leaf = leaf;
  point->values[point->count].lane = lane;
  point->values[point->count++].value = value;
}

static Value value_of_leaf(Node *leaf, guint lane, gpointer data);

/* Of a source of a leaf, which must be defined. */
static Value value_of_source(Node *source, guint lane, Evaluation *evaluation) {
  return eval_expression(source, lane, value_of_leaf, evaluation, &evaluation->impossible);
}

static Value value_of_load(Node *load, guint lane, Evaluation *evaluation) {
  Node *address = load->src[0], *buffer = address->src[0];
  if (address->n_src == 3 && value_of_source(address->src[2], lane, evaluation).i == 0)
    return load->n_src == 2 ? value_of_source(load->src[1], lane, evaluation) : (Value){0};
  Value offset = value_of_source(address->src[1], lane, evaluation);
  evaluation->impossible |= offset.u >= (guint64)buffer->arg[ARG_SIZE];
  return value_of_leaf(buffer, (guint)offset.u, evaluation);
}

static Value value_of_leaf(Node *leaf, guint lane, gpointer data) {
  Evaluation *evaluation = data;
  Point *point = evaluation->point;
  if (leaf->op == OP_LOAD)
    return value_of_load(leaf, lane, evaluation);
  for (guint i = 0; i < point->count; i++)
    if (point->values[i].leaf == leaf &&
        (point->values[i].lane == lane || point->values[i].lane == EVERY_LANE))
      return point->values[i].value;
  ScalarType type = node_scalar(leaf);
  Bounds bounds = leaf->op == OP_DEFINE_GLOBAL ? bounds_of_type(type) : leaf->bounds;
  if (node_is(leaf, OPS(RANGE) | OPS(SPECIAL))) {
    bounds.max = value_to_wide(type, value_of_source(leaf->src[0], 0, evaluation)) - 1;
    evaluation->impossible |= bounds.max < 0;
  }
  evaluation->impossible |= point->count == MAX_POINT_VALUES;
  if (evaluation->impossible)
    return (Value){0};
  Value value = point->draw != NULL ? point->draw(point->data, type, bounds)
                                    : value_from_wide(type, bounds.min);
  point_set(point, leaf, lane, value);
  return value;
}

static gboolean is_plain_load(Node *load) {
  Node *address = load->src[0];
  return address->op == OP_INDEX && address->dtype.width == 1 &&
         address->src[0]->op == OP_DEFINE_GLOBAL;
}

static gboolean may_overflow(Node *node) {
  return node_scalar(node) == TYPE_INDEX && node_is(node, OPS_ALU) &&
         !(wide_fits_int64(node->bounds.min) && wide_fits_int64(node->bounds.max));
}

static gboolean is_coarser(ScalarType type, ScalarType other) {
  return scalar_is_float(type) && (other == TYPE_VOID || float_format(type)->mantissa_bits <
                                                             float_format(other)->mantissa_bits);
}

/* Whether every node has a value by itself. Notes those that may overflow. */
static gboolean survey(FiredRule *fired, Node *root) {
  OpSet known =
      OPS_ELEMENTWISE | OPS_CONSTANT | OPS(DEFINE_VAR) | OPS(VECTORIZE) | OPS(GEP) | OPS(CAT);
  /* A pass may renumber loops or lay out memory anew, but nothing makes up for wrong arithmetic. */
  if (fired->rule->promise != PROMISE_CONTEXTUAL)
    known |= OPS(RANGE) | OPS(SPECIAL) | OPS(LOAD) | OPS(INDEX) | OPS(DEFINE_GLOBAL);
  g_autoptr(GPtrArray) nodes = graph_toposort(root);
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if (!node_is(node, known) || (node->op == OP_LOAD && !is_plain_load(node)) ||
        (may_overflow(node) && fired->n_large == MAX_LARGE_NODES))
      return FALSE;
    if (may_overflow(node))
      fired->large[fired->n_large++] = node;
    if (root == fired->before && is_coarser(node_scalar(node), fired->coarsest))
      fired->coarsest = node_scalar(node);
  }
  return !dtype_is_pointer(root->dtype);
}

/* Past int64, the evaluator no longer has an index's true value. */
static gboolean overflows(Node *node, Evaluation *evaluation) {
  for (guint lane = 0; lane < node->dtype.lanes; lane++) {
    Value operands[3], result;
    for (guint i = 0; i < node->n_src; i++)
      operands[i] = eval_expression(node->src[i], lane, value_of_leaf, evaluation, NULL);
    if (arith_apply(node->op, TYPE_INDEX, operands, &result) == ARITH_OVERFLOW)
      return TRUE;
  }
  return FALSE;
}

static gboolean is_undefined_lane(Node *node, guint lane, Evaluation *evaluation) {
  ScalarType type = node_scalar(node), from = node_scalar(node->src[0]);
  Value a = eval_expression(node->src[0], lane, value_of_leaf, evaluation, NULL);
  if (node->op == OP_CAST && scalar_is_float(from))
    return !(a.f > (gdouble)scalar_min(type) - 1 && a.f < (gdouble)scalar_max(type));
  if (node->op == OP_CAST)
    return type == TYPE_INDEX && !wide_fits_int64(value_to_wide(from, a));
  if (!node_is(node, OPS_BINARY | OPS(MULACC)))
    return FALSE;
  Wide b =
      value_to_wide(type, eval_expression(node->src[1], lane, value_of_leaf, evaluation, NULL));
  if (node_is(node, OPS(SHL) | OPS(SHR)) && (b < 0 || b >= 8 * (Wide)scalar_size(type)))
    return TRUE;
  if (type != TYPE_INT32 && type != TYPE_INT64)
    return FALSE;
  Wide exact = 0;
  ArithStatus status =
      arith_exact(node->op == OP_MULACC ? OP_MUL : node->op, value_to_wide(type, a), b, &exact);
  if (node->op == OP_MULACC)
    exact += eval_expression(node->src[2], lane, value_of_leaf, evaluation, NULL).i;
  return status == ARITH_OVERFLOW || exact < scalar_min(type) || exact > scalar_max(type);
}

/* Whether it overflows int32 or int64, shifts by its width or more, or converts what cannot be. */
static gboolean is_undefined_in_c(Node *root, guint lane, Evaluation *evaluation) {
  g_autoptr(GPtrArray) nodes = graph_toposort(root);
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if (node_is(node, OPS_ELEMENTWISE) && scalar_is_integer(node_scalar(node)) &&
        is_undefined_lane(node, lane, evaluation))
      return TRUE;
  }
  return FALSE;
}

static void attempt_at_root(gpointer data, const char *pass, const char *rule_sets, Node *node,
                            const Miss *miss, const Rule *winner, guint32 steps_so_far) {
  FiredRule *fired = data;
  Attempt attempt = {fired->rule, rewriter_store(fired->rewriter), fired->rewriter, NULL,
                     fired->bindings};
  if (node != fired->before)
    return;
  rewriter_watch(fired->rewriter, &(Watch){NULL});
  fired->after = attempt_rule(&attempt, node);
  attempt.unfolded = TRUE;
  gboolean rebuilds = fired->after != NULL && promise_is_of_reals(fired->rule->promise) &&
                      !term_has_kind(fired->rule->result, TERM_HELPER, TERM_HELPER);
  Node *unfolded = rebuilds ? term_result(&attempt) : NULL;
  fired->unfolded = unfolded != NULL ? unfolded : fired->after;
}

/* A helper expects a pass around it, so the attempt is made while a pass without rules looks at the
 * instance. */
gboolean fired_rule_init(FiredRule *fired, Rewriter *rewriter, const Rule *rule, Node *instance) {
  *fired = (FiredRule){rule, rewriter, instance};
  rewriter_stop_recording(rewriter);
  rewriter_watch(rewriter, &(Watch){rule, attempt_at_root, fired});
  if (rewriter_run(rewriter, "prove", "", ORDER_PRE_ONCE, instance, NULL) == NULL ||
      fired->after == NULL || !survey(fired, fired->before) || !survey(fired, fired->after))
    return FALSE;
  /* A mark excuses only what floats do. */
  fired->promise = fired->coarsest != TYPE_VOID ? rule->promise : PROMISE_EXACT;
  return TRUE;
}

/* Reporting */

static void append_assignment(GString *out, Node *leaf, guint lane, Value value) {
  ScalarType type = node_scalar(leaf);
  g_autofree char *name = node_describe(leaf);
  g_string_append_printf(out, "%s%s", out->len > 0 ? ", " : "", name);
  if (leaf->op == OP_DEFINE_GLOBAL || (leaf->dtype.lanes > 1 && lane != EVERY_LANE))
    g_string_append_printf(out, "[%u]", lane);
  g_string_append(out, " = ");
  value_append(out, type, value);
  g_string_append_printf(out, " (%s", scalar_name(type));
  Bounds whole = bounds_of_type(type);
  if (leaf->op != OP_DEFINE_GLOBAL &&
      (leaf->bounds.min != whole.min || leaf->bounds.max != whole.max)) {
    g_string_append(out, ", from ");
    wide_append(out, leaf->bounds.min);
    g_string_append(out, " to ");
    wide_append(out, leaf->bounds.max);
  }
  g_string_append_c(out, ')');
}

static char *describe_point(const Point *point, Node *before) {
  GString *out = g_string_new(NULL);
  for (guint i = 0; i < point->count; i++)
    append_assignment(out, point->values[i].leaf, point->values[i].lane, point->values[i].value);
  if (out->len == 0) {
    g_string_append(out, "the type is ");
    dtype_append(out, (before->n_src > 0 ? before->src[before->n_src - 1] : before)->dtype);
  }
  return g_string_free(out, FALSE);
}

static char *describe_value(Node *node, Value value) {
  GString *out = g_string_new(NULL);
  value_append(out, node_scalar(node), value);
  return g_string_free(out, FALSE);
}

/* Takes `got`. */
static PointOutcome refute(const FiredRule *fired, const Point *point, Value expected, char *got,
                           Proof *proof) {
  proof->verdict = PROOF_REFUTED;
  proof->counterexample = g_new(RuleCounterexample, 1);
  *proof->counterexample = (RuleCounterexample){
      node_describe(fired->before), node_describe(fired->after),
      describe_point(point, fired->before), describe_value(fired->before, expected), got};
  return POINT_DIFFERS;
}

/* Judging */

gboolean promise_covers(Promise promise, gdouble operand) {
  if (promise != PROMISE_FAST_MATH)
    return promise != PROMISE_REORDERED || isfinite(operand);
  return operand == 0 ? !signbit(operand)
                      : fabs(operand) >= 1 / ORDINARY_LIMIT && fabs(operand) <= ORDINARY_LIMIT;
}

static gboolean covers_value(const FiredRule *fired, Node *node, Value value) {
  return !scalar_is_float(node_scalar(node)) || promise_covers(fired->promise, value.f);
}

/* The operands are the variables, and the constants that have a name. */
static gboolean covers_point(const FiredRule *fired, const Point *point) {
  gboolean covers = TRUE;
  for (guint i = 0; i < point->count; i++)
    covers &= covers_value(fired, point->values[i].leaf, point->values[i].value);
  for (guint i = 0; i < fired->rule->n_bindings; i++) {
    Node *node = fired->bindings[i];
    for (guint lane = 0; node != NULL && node_is(node, OPS_CONSTANT) && lane < node->n_arg; lane++)
      covers &= covers_value(fired, node, node_lane_value(node, lane));
  }
  return covers;
}

static PointOutcome compare_lane(const FiredRule *fired, guint lane, Value expected, Value got,
                                 Evaluation *evaluation) {
  ScalarType type = node_scalar(fired->before);
  if (!covers_point(fired, evaluation->point))
    return POINT_EXCUSED;
  if (value_same(type, expected, got))
    return POINT_AGREES;
  if (promise_is_of_reals(fired->promise))
    return compare_as_reals(fired, lane, value_of_leaf, evaluation);
  return fired->promise == PROMISE_APPROXIMATE && scalar_is_float(type) &&
                 value_ulps_apart(type, expected, got) <= fired->rule->ulps
             ? POINT_AGREES
             : POINT_DIFFERS;
}

static PointOutcome judge_lane(const FiredRule *fired, guint lane, Evaluation *evaluation,
                               Proof *proof) {
  gboolean undefined = FALSE;
  Value expected = eval_expression(fired->before, lane, value_of_leaf, evaluation, &undefined);
  if (undefined)
    return POINT_EXCUSED;
  gboolean divides = FALSE;
  Value got = eval_expression(fired->after, lane, value_of_leaf, evaluation, &divides);
  if (evaluation->impossible)
    return POINT_EXCUSED;
  if (proof->is_foreign && (divides || !value_same(node_scalar(fired->before), expected, got)) &&
      (is_undefined_in_c(fired->before, lane, evaluation) ||
       is_undefined_in_c(fired->after, lane, evaluation)))
    return POINT_EXCUSED;
  if (divides)
    return refute(fired, evaluation->point, expected, g_strdup("a division by zero"), proof);
  PointOutcome outcome = compare_lane(fired, lane, expected, got, evaluation);
  return outcome == POINT_DIFFERS
             ? refute(fired, evaluation->point, expected, describe_value(fired->after, got), proof)
             : outcome;
}

PointOutcome fired_rule_judge(const FiredRule *fired, Point *point, Proof *proof) {
  Evaluation evaluation = {point};
  if (!dtype_equal(fired->before->dtype, fired->after->dtype))
    return POINT_EXCUSED;
  for (guint i = 0; i < fired->n_large; i++)
    if (overflows(fired->large[i], &evaluation))
      return POINT_EXCUSED;
  PointOutcome outcome = POINT_EXCUSED;
  for (guint lane = 0; lane < fired->before->dtype.lanes && outcome != POINT_DIFFERS; lane++) {
    PointOutcome of_lane = judge_lane(fired, lane, &evaluation, proof);
    outcome = of_lane != POINT_EXCUSED ? of_lane : outcome;
  }
  return outcome;
}
