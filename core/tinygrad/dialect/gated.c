#include "core/tinygrad/dialect/gated.h"

#include <math.h>
#include <string.h>

#include "core/ir/arith.h"
#include "core/ir/build.h"
#include "core/ir/verify.h"

/* Folding */

static gboolean have_one_shape(Node *const *src, guint count) {
  const Shape *shape = NULL;
  for (guint i = 0; i < count; i++) {
    if (src[i]->shape->rank > 0 && shape != NULL && !shape_equal(shape, src[i]->shape))
      return FALSE;
    shape = src[i]->shape->rank > 0 ? src[i]->shape : shape;
  }
  return TRUE;
}

Node *fold(Store *store, Op op, ScalarType type, Node *const *src, guint count) {
  NodeSpec spec = {op, dtype_scalar(type), count, .src = src};
  if (verify_spec(&spec) != NULL || !have_one_shape(src, count))
    return NULL;
  if (op == OP_WHERE && src[0]->op == OP_CONST)
    return src[node_value(src[0]).i ? 1 : 2];
  Value operands[3], result;
  gboolean is_constant = op_in(op, OPS_ALU) && !scalar_is_float(node_scalar(src[count - 1]));
  for (guint i = 0; i < count && is_constant; i++) {
    is_constant = src[i]->op == OP_CONST;
    operands[i] = is_constant ? node_value(src[i]) : (Value){0};
  }
  if (is_constant && arith_apply(op, node_scalar(src[count - 1]), operands, &result) == ARITH_OK)
    return build_const(store, spec.dtype, result);
  return store_intern(store, &spec);
}

Node *fold_index(Store *store, Op op, Node *a, Node *b) {
  if (op == OP_ADD && node_is_number(a, 0))
    return b;
  if ((op == OP_ADD && node_is_number(b, 0)) ||
      (op_in(op, OPS(MUL) | OPS(FLOORDIV)) && node_is_number(b, 1)))
    return a;
  if ((op == OP_MUL && node_is_number(b, 0)) || (op == OP_FLOORMOD && node_is_number(b, 1)))
    return build_size(store, 0);
  return fold(store, op, op_in(op, OPS_COMPARISON) ? TYPE_BOOL : TYPE_INDEX, (Node *const[]){a, b},
              2);
}

Node *fold_index_by(Store *store, Op op, Node *a, gint64 b) {
  return fold_index(store, op, a, build_size(store, b));
}

Node *fold_cast(Store *store, Node *value, ScalarType type) {
  if (value->op == OP_CONST)
    return build_const(store, dtype_scalar(type),
                       value_cast(type, node_scalar(value), node_value(value)));
  /* An index that was only given a size wide enough for it. */
  Node *source = value->op == OP_CAST ? value->src[0] : NULL;
  if (type == TYPE_INDEX && source != NULL && node_scalar(source) == TYPE_INDEX &&
      scalar_is_integer(node_scalar(value)) &&
      source->bounds.min >= scalar_min(node_scalar(value)) &&
      source->bounds.max <= scalar_max(node_scalar(value)))
    return source;
  return build_cast(store, value, type);
}

Node *both_hold(Store *store, Node *a, Node *b) {
  a = a != NULL && node_is_number(a, 1) ? NULL : a;
  b = b != NULL && node_is_number(b, 1) ? NULL : b;
  return a == NULL || a == b ? b : b == NULL ? a : build_binary(store, OP_AND, a, b);
}

Node *under_gate(Store *store, Node *gate, Node *value, Node *otherwise) {
  if (gate == NULL || gate->op == OP_CONST)
    return gate == NULL || node_value(gate).i ? value : otherwise;
  return build_where(store, gate, value, otherwise);
}

/* Leaves */

static gboolean parse_integer(const char *text, Wide *number) {
  Value value;
  ScalarType type = g_ascii_isalpha(*text) ? TYPE_BOOL : *text == '-' ? TYPE_INT64 : TYPE_UINT64;
  if (!value_parse(type, text, &value))
    return FALSE;
  *number = value_to_wide(type, value);
  return TRUE;
}

static gboolean fits(Wide number, ScalarType type) {
  return number >= scalar_min(type) && number <= scalar_max(type);
}

/* tinygrad does not wrap a constant to its type, and compares it as it is. */
static Gated integer_constant(Store *store, ScalarType type, gboolean weak, Wide number) {
  ScalarType scalar = fits(number, type)         ? type
                      : fits(number, TYPE_INDEX) ? TYPE_INDEX
                                                 : TYPE_UINT64;
  return (Gated){build_int(store, dtype_scalar(scalar), number), NULL, weak || scalar != type};
}

Gated gated_constant(Store *store, ScalarType type, gboolean weak, const char *text) {
  g_autofree char *word = g_strndup(text, strcspn(text, " ,)"));
  Wide integer;
  Value real;
  if (g_str_equal(word, "Invalid"))
    return (Gated){build_int(store, dtype_scalar(type), 0), build_bool(store, FALSE), TRUE};
  if (!scalar_is_float(type))
    return parse_integer(word, &integer) ? integer_constant(store, type, weak, integer)
                                         : (Gated){0};
  if (!value_parse(TYPE_FLOAT64, word, &real))
    return (Gated){0};
  return (Gated){build_float(store, dtype_scalar(type), real.f), NULL, weak};
}

static gint64 integer_bound(const char *text, ScalarType type, Wide otherwise) {
  Wide bound;
  if (text == NULL || !parse_integer(text, &bound))
    bound = otherwise;
  return (gint64)CLAMP(bound, scalar_min(type), MIN(scalar_max(type), G_MAXINT64));
}

/* Our variables of float type have no bounds, so one that has them counts steps between them. */
static Node *float_variable(Store *store, ScalarType type, const char *name, const char *min,
                            const char *max) {
  enum { STEPS = 64 };
  Value low, high;
  if (min == NULL || max == NULL || !value_parse(TYPE_FLOAT64, min, &low) ||
      !value_parse(TYPE_FLOAT64, max, &high) || !isfinite(high.f - low.f))
    return build_variable(store, name, type, 0, 0);
  DType real = dtype_scalar(TYPE_FLOAT64);
  g_autofree char *steps_name =
      g_strdup_printf("(%s - %s) / (%s - %s) * %d", name, min, max, min, STEPS);
  Node *steps =
      build_cast(store, build_variable(store, steps_name, TYPE_INDEX, 0, STEPS), TYPE_FLOAT64);
  Node *above =
      build_binary(store, OP_MUL, steps, build_float(store, real, (high.f - low.f) / STEPS));
  return build_cast(store, build_binary(store, OP_ADD, above, build_float(store, real, low.f)),
                    type);
}

Gated gated_variable(Store *store, ScalarType type, const char *name, const char *min,
                     const char *max) {
  if (scalar_is_float(type))
    return (Gated){float_variable(store, type, name, min, max)};
  gint64 low = integer_bound(min, type, G_MININT64), high = integer_bound(max, type, G_MAXINT64);
  if (low > high)
    return (Gated){0};
  return (Gated){build_cast(store, build_variable(store, name, TYPE_INDEX, low, high), type), NULL,
                 type == TYPE_INDEX};
}

/* Arithmetic */

Gated gated_cast(Store *store, Gated gated, ScalarType type) {
  return (Gated){fold_cast(store, gated.value, type), gated.valid, gated.weak};
}

Gated gated_bitcast(Store *store, Gated gated, ScalarType type) {
  if (node_scalar(gated.value) != type)
    gated.value = fold(store, OP_BITCAST, type, &gated.value, 1);
  return (Gated){gated.value, gated.valid};
}

/* NEG and SUB are not ops of ours; they count as MUL and ADD. */
static gboolean find_op(const TraceNode *node, Op *op, guint *n_operands) {
  static const struct {
    const char *name;
    Op op;
    guint n_operands;
  } OTHER_NAMES[] = {{"IDIV", OP_CDIV, 2},
                     {"MOD", OP_CMOD, 2},
                     {"RECIP", OP_RECIPROCAL, 1},
                     {"NEG", OP_MUL, 1},
                     {"SUB", OP_ADD, 2}};
  for (guint i = 0; i < G_N_ELEMENTS(OTHER_NAMES); i++)
    if (g_str_equal(node->op, OTHER_NAMES[i].name)) {
      *op = OTHER_NAMES[i].op;
      *n_operands = OTHER_NAMES[i].n_operands;
      return TRUE;
    }
  if (!op_from_name(node->op, op) || !op_in(*op, OPS_ALU))
    return FALSE;
  *n_operands = op_info(*op)->min_sources;
  return TRUE;
}

static Op op_of(const TraceNode *node) {
  Op op = OP_ADD;
  guint n_operands;
  find_op(node, &op, &n_operands);
  return op;
}

gboolean is_arithmetic(const TraceNode *node) {
  Op op;
  guint n_operands;
  return find_op(node, &op, &n_operands) && node->n_src == n_operands;
}

static gboolean holds_all_of(ScalarType type, Node *value) {
  return scalar_is_float(type) || (fits(value->bounds.min, type) && fits(value->bounds.max, type));
}

/* A weak operand yields to any other of its kind, and a weak integer to any float. */
static Gated promoted(Gated a, Gated b) {
  ScalarType first = node_scalar(a.value), second = node_scalar(b.value);
  if (scalar_is_float(first) != scalar_is_float(second))
    return scalar_is_float(first) ? a : b;
  if (first == TYPE_BOOL || second == TYPE_BOOL)
    return first == TYPE_BOOL ? b : a;
  return a.weak != b.weak ? (a.weak ? b : a) : (Gated){0};
}

static ScalarType promoted_type(Gated a, Gated b, gboolean *weak) {
  Gated winner = promoted(a, b);
  *weak = winner.value != NULL ? winner.weak : a.weak;
  return winner.value != NULL ? node_scalar(winner.value)
                              : scalar_promote(node_scalar(a.value), node_scalar(b.value));
}

static ScalarType type_to_compare_in(Gated a, Gated b) {
  gboolean weak;
  ScalarType type = promoted_type(a, b, &weak);
  gboolean holds_both =
      (!a.weak || holds_all_of(type, a.value)) && (!b.weak || holds_all_of(type, b.value));
  return type == TYPE_UINT64 || holds_both ? type : TYPE_INDEX;
}

ScalarType arithmetic_type(const TraceNode *node, const Gated *operands, gboolean *weak) {
  Op op = op_of(node);
  *weak = FALSE;
  if (op_in(op, OPS_COMPARISON))
    return TYPE_BOOL;
  Gated first = operands[op == OP_WHERE];
  return promoted_type(first, op_in(op, OPS(SHL) | OPS(SHR)) ? first : operands[node->n_src - 1],
                       weak);
}

static gboolean is_never_valid(Gated gated) {
  Node *valid = gated.valid;
  while (valid != NULL && node_is(valid, OPS(EXPAND) | OPS(RESHAPE)))
    valid = valid->src[0];
  return valid != NULL && node_is_number(valid, 0);
}

Gated gated_choice(Store *store, Gated condition, Gated yes, Gated no) {
  Node *gate = condition.value, *truth = build_bool(store, TRUE);
  if (is_never_valid(no))
    return (Gated){yes.value, both_hold(store, condition.valid, both_hold(store, gate, yes.valid))};
  Node *valid = yes.valid == NULL && no.valid == NULL
                    ? NULL
                    : under_gate(store, gate, yes.valid != NULL ? yes.valid : truth,
                                 no.valid != NULL ? no.valid : truth);
  return (Gated){under_gate(store, gate, yes.value, no.value),
                 both_hold(store, condition.valid, valid)};
}

/* tinygrad's MAX of floats is a choice, so it gives its first operand if either is NaN. */
static Node *apply(Store *store, ScalarType type, const TraceNode *node, Node *const *values) {
  Op op = op_of(node);
  if (g_str_equal(node->op, "NEG"))
    return build_negate(store, values[0]);
  if (g_str_equal(node->op, "SUB"))
    return build_subtract(store, values[0], values[1]);
  if (op == OP_MAX && scalar_is_float(type))
    return build_where(store, build_binary(store, OP_CMPLT, values[0], values[1]), values[1],
                       values[0]);
  return fold(store, op, type, values, node->n_src);
}

Gated gated_arithmetic(Store *store, ScalarType type, const TraceNode *node,
                       const Gated *operands) {
  Op op = op_of(node);
  if (op == OP_WHERE)
    return gated_choice(store, gated_cast(store, operands[0], TYPE_BOOL),
                        gated_cast(store, operands[1], type), gated_cast(store, operands[2], type));
  ScalarType meeting =
      op_in(op, OPS_COMPARISON) ? type_to_compare_in(operands[0], operands[1]) : type;
  Node *values[3] = {0}, *valid = NULL;
  for (guint32 i = 0; i < node->n_src; i++) {
    values[i] = fold_cast(store, operands[i].value, meeting);
    valid = both_hold(store, valid, operands[i].valid);
  }
  return (Gated){apply(store, type, node, values), valid};
}
