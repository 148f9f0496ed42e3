#include "core/debug/prove/trial.h"

#include <math.h>

#include "core/eval/eval.h"
#include "core/ir/arith.h"
#include "core/ir/bounds.h"
#include "core/ir/graph.h"
#include "core/ir/text.h"

/* Reordered floats are tried on small whole numbers only, where little is rounded. */
#define REORDERING_TOLERANCE 1e-3

typedef struct {
  Point *point;
  gboolean impossible; /* a loop has no turn */
} Evaluation;

void point_set(Point *point, Node *leaf, guint lane, Value value) {
  point->values[point->count].leaf = leaf;
  point->values[point->count].lane = lane;
  point->values[point->count++].value = value;
}

static Value value_of_leaf(Node *leaf, guint lane, gpointer data) {
  Evaluation *evaluation = data;
  Point *point = evaluation->point;
  for (guint i = 0; i < point->count; i++)
    if (point->values[i].leaf == leaf && point->values[i].lane == lane)
      return point->values[i].value;
  Bounds bounds = leaf->bounds;
  if (leaf->op == OP_RANGE) {
    gboolean undefined = FALSE;
    bounds.max = (Wide)eval_expression(leaf->src[0], 0, value_of_leaf, data, &undefined).i - 1;
    evaluation->impossible |= undefined || bounds.max < 0;
  }
  evaluation->impossible |= point->count == MAX_POINT_VALUES;
  if (evaluation->impossible)
    return (Value){0};
  Value value = point->draw != NULL ? point->draw(point->data, node_scalar(leaf), bounds)
                                    : value_from_wide(node_scalar(leaf), bounds.min);
  point_set(point, leaf, lane, value);
  return value;
}

static gboolean may_overflow(Node *node) {
  return node_scalar(node) == TYPE_INDEX && node_is(node, OPS_ALU) &&
         !(wide_fits_int64(node->bounds.min) && wide_fits_int64(node->bounds.max));
}

/* Whether the evaluator knows every node. Notes those that may overflow. */
static gboolean survey(Trial *trial, Node *root) {
  const OpSet known = OPS_ELEMENTWISE | OPS_CONSTANT | OPS(DEFINE_VAR) | OPS(RANGE) |
                      OPS(VECTORIZE) | OPS(GEP) | OPS(CAT);
  g_autoptr(GPtrArray) nodes = graph_toposort(root);
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if (!node_is(node, known) || (may_overflow(node) && trial->n_large == MAX_LARGE_NODES))
      return FALSE;
    if (may_overflow(node))
      trial->large[trial->n_large++] = node;
  }
  return TRUE;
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

static void attempt_at_root(gpointer data, const char *pass, const char *rule_sets, Node *node,
                            const Miss *miss, const Rule *winner, guint32 steps_so_far) {
  Trial *trial = data;
  Node *bindings[MAX_BINDINGS];
  Attempt attempt = {trial->rule, rewriter_store(trial->rewriter), trial->rewriter, NULL, bindings};
  if (node != trial->before)
    return;
  rewriter_watch(trial->rewriter, &(Watch){NULL});
  trial->after = attempt_rule(&attempt, node);
}

/* A helper expects a pass around it, so the attempt is made while a pass without rules looks at the
 * instance. */
gboolean trial_begin(Trial *trial, Rewriter *rewriter, const Rule *rule, Node *instance) {
  *trial = (Trial){rule, rewriter, instance};
  rewriter_stop_recording(rewriter);
  rewriter_watch(rewriter, &(Watch){rule, attempt_at_root, trial});
  return rewriter_run(rewriter, "prove", "", ORDER_PRE_ONCE, instance, NULL) != NULL &&
         trial->after != NULL && survey(trial, trial->before) && survey(trial, trial->after);
}

/* Reporting */

static void append_assignment(GString *out, Node *leaf, guint lane, Value value) {
  ScalarType type = node_scalar(leaf);
  g_autofree char *name = node_describe(leaf);
  g_string_append_printf(out, "%s%s", out->len > 0 ? ", " : "", name);
  if (leaf->dtype.lanes > 1)
    g_string_append_printf(out, "[%u]", lane);
  g_string_append(out, " = ");
  value_append(out, type, value);
  g_string_append_printf(out, " (%s", scalar_name(type));
  Bounds whole = bounds_of_type(type);
  if (leaf->bounds.min != whole.min || leaf->bounds.max != whole.max) {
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
static TrialOutcome refute(const Trial *trial, const Point *point, Value expected, char *got,
                           Proof *proof) {
  proof->verdict = PROOF_REFUTED;
  proof->counterexample = g_new(RuleCounterexample, 1);
  *proof->counterexample = (RuleCounterexample){
      node_describe(trial->before), node_describe(trial->after),
      describe_point(point, trial->before), describe_value(trial->before, expected), got};
  return TRIAL_DIFFERS;
}

/* Judging */

static gboolean keeps_promise(const Rule *rule, ScalarType type, Value expected, Value got) {
  if (value_same(type, expected, got))
    return TRUE;
  if (!scalar_is_float(type))
    return FALSE;
  if (rule->promise == PROMISE_APPROXIMATE)
    return value_ulps_apart(type, expected, got) <= rule->ulps;
  return rule->promise == PROMISE_REORDERED &&
         (!isfinite(expected.f) ||
          fabs(expected.f - got.f) <= REORDERING_TOLERANCE * (1 + fabs(expected.f)));
}

TrialOutcome trial_judge(const Trial *trial, Point *point, Proof *proof) {
  Node *before = trial->before, *after = trial->after;
  Evaluation evaluation = {point};
  Value expected[MAX_POINT_VALUES];
  gboolean undefined = FALSE;
  if (!dtype_equal(before->dtype, after->dtype))
    return TRIAL_OWES_NOTHING;
  for (guint i = 0; i < trial->n_large; i++)
    if (overflows(trial->large[i], &evaluation))
      return TRIAL_OWES_NOTHING;
  for (guint lane = 0; lane < before->dtype.lanes; lane++) {
    expected[lane] = eval_expression(before, lane, value_of_leaf, &evaluation, &undefined);
    if (undefined || evaluation.impossible)
      return TRIAL_OWES_NOTHING;
  }
  for (guint lane = 0; lane < before->dtype.lanes; lane++) {
    Value got = eval_expression(after, lane, value_of_leaf, &evaluation, &undefined);
    if (evaluation.impossible)
      return TRIAL_OWES_NOTHING;
    if (undefined)
      return refute(trial, point, expected[lane], g_strdup("a division by zero"), proof);
    if (!keeps_promise(trial->rule, node_scalar(before), expected[lane], got))
      return refute(trial, point, expected[lane], describe_value(after, got), proof);
  }
  return TRIAL_AGREES;
}
