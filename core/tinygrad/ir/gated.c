#include "core/tinygrad/ir/gated.h"

#include <string.h>

#include "core/ir/build.h"
#include "core/ir/verify.h"
#include "core/trace/infix.h"

gboolean value_type_parse(const char *text, ValueType *type) {
  gboolean weak_int = g_str_has_prefix(text, "weakint"),
           weak_float = g_str_has_prefix(text, "weakfloat");
  g_autofree char *ours = weak_int     ? g_strconcat("index", text + strlen("weakint"), NULL)
                          : weak_float ? g_strconcat("float32", text + strlen("weakfloat"), NULL)
                                       : NULL;
  DType dtype;
  if (!dtype_parse(ours != NULL ? ours : text, &dtype) || dtype_is_pointer(dtype) ||
      dtype.scalar == TYPE_VOID)
    return FALSE;
  *type = (ValueType){dtype.scalar, dtype.lanes, weak_float || dtype.scalar == TYPE_INDEX};
  return TRUE;
}

gboolean value_type_of_element(const char *text, ValueType *type) {
  const char *open = strchr(text, '<');
  g_autofree char *element = open == NULL ? NULL : g_strndup(open + 1, strcspn(open + 1, ">"));
  return value_type_parse(element != NULL ? element : text, type);
}

gboolean trace_node_integer_field(const TraceNode *node, const char *key, gint64 *number) {
  g_autofree char *text = trace_arg_field(node->arg, key);
  return text != NULL && g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, number, NULL);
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
static Gated integer_constant(Store *store, ValueType type, Wide number) {
  ScalarType scalar = fits(number, type.scalar)  ? type.scalar
                      : fits(number, TYPE_INDEX) ? TYPE_INDEX
                                                 : TYPE_UINT64;
  return (Gated){build_int(store, dtype_scalar(scalar), number), NULL,
                 type.weak || scalar != type.scalar};
}

Gated gated_constant(Store *store, ValueType type, const char *text) {
  g_autofree char *word = text == NULL ? g_strdup("") : g_strndup(text, strcspn(text, " "));
  Wide integer;
  Value real;
  if (g_str_equal(word, "Invalid"))
    return (Gated){build_int(store, dtype_scalar(type.scalar), 0), build_bool(store, FALSE), TRUE};
  if (!scalar_is_float(type.scalar))
    return parse_integer(word, &integer) ? integer_constant(store, type, integer) : (Gated){0};
  if (!value_parse(TYPE_FLOAT64, word, &real))
    return (Gated){0};
  return (Gated){build_float(store, dtype_scalar(type.weak ? TYPE_FLOAT64 : type.scalar), real.f),
                 NULL, type.weak};
}

gboolean is_variable(const TraceNode *node) {
  if (!trace_node_is_among(node, "PARAM BUFFER"))
    return trace_node_is(node, "DEFINE_VAR");
  g_autofree char *min = trace_arg_field(node->arg, "min");
  return min != NULL;
}

static gint64 bound_of(const TraceNode *node, const char *key, ScalarType type, Wide otherwise) {
  g_autofree char *text = trace_arg_field(node->arg, key);
  Wide bound;
  if (text == NULL || !parse_integer(text, &bound))
    bound = otherwise;
  return (gint64)CLAMP(bound, scalar_min(type), MIN(scalar_max(type), G_MAXINT64));
}

Gated gated_variable(Store *store, ValueType type, const TraceNode *node) {
  g_autofree char *name = trace_node_name(node);
  gboolean is_float = scalar_is_float(type.scalar);
  gint64 min = is_float ? 0 : bound_of(node, "min", type.scalar, G_MININT64);
  gint64 max = is_float ? 0 : bound_of(node, "max", type.scalar, G_MAXINT64);
  if (name == NULL || min > max)
    return (Gated){0};
  return (Gated){build_variable(store, name, type.scalar, min, max), NULL, type.weak};
}

/* Arithmetic */

Node *both_hold(Store *store, Node *a, Node *b) {
  return a == NULL || a == b ? b : b == NULL ? a : build_binary(store, OP_AND, a, b);
}

Gated gated_cast(Store *store, Gated gated, ScalarType type) {
  Node *value = gated.value;
  gated.value = value->op == OP_CONST && gated.weak
                    ? build_const(store, dtype_scalar(type),
                                  value_cast(type, node_scalar(value), node_value(value)))
                    : build_cast(store, value, type);
  return gated;
}

static gboolean find_op(const TraceNode *node, Op *op) {
  static const struct {
    const char *name;
    Op op;
  } OTHER_NAMES[] = {{"IDIV", OP_CDIV}, {"MOD", OP_CMOD}, {"RECIP", OP_RECIPROCAL}};
  for (guint i = 0; i < G_N_ELEMENTS(OTHER_NAMES); i++)
    if (trace_node_is(node, OTHER_NAMES[i].name)) {
      *op = OTHER_NAMES[i].op;
      return TRUE;
    }
  return op_from_name(node->op, op) && op_in(*op, OPS_ELEMENTWISE);
}

gboolean is_elementwise(const TraceNode *node) {
  Op op;
  if (find_op(node, &op))
    return node->n_src == op_info(op)->min_sources;
  return (trace_node_is(node, "NEG") && node->n_src == 1) ||
         (trace_node_is(node, "SUB") && node->n_src == 2);
}

static gboolean holds_all_of(ScalarType type, Node *value) {
  return scalar_is_float(type) || (fits(value->bounds.min, type) && fits(value->bounds.max, type));
}

static ScalarType type_to_compare_in(Gated a, Gated b) {
  ScalarType first = node_scalar(a.value), second = node_scalar(b.value);
  if (a.weak == b.weak || scalar_is_float(first) != scalar_is_float(second))
    return scalar_promote(first, second);
  ScalarType strong = a.weak ? second : first;
  return strong == TYPE_UINT64 || holds_all_of(strong, a.weak ? a.value : b.value) ? strong
                                                                                   : TYPE_INDEX;
}

static gboolean is_never_valid(Gated gated) {
  return gated.valid != NULL && node_is_number(gated.valid, 0);
}

static Gated choose(Store *store, Gated condition, Gated yes, Gated no) {
  Node *gate = condition.value, *truth = build_bool(store, TRUE);
  if (is_never_valid(no))
    return (Gated){yes.value, both_hold(store, condition.valid, both_hold(store, gate, yes.valid))};
  Node *valid = yes.valid == NULL && no.valid == NULL
                    ? NULL
                    : build_where(store, gate, yes.valid != NULL ? yes.valid : truth,
                                  no.valid != NULL ? no.valid : truth);
  return (Gated){build_where(store, gate, yes.value, no.value),
                 both_hold(store, condition.valid, valid)};
}

static Node *build_if_well_formed(Store *store, Op op, ScalarType type, Node *const *src,
                                  guint count) {
  NodeSpec spec = {op, dtype_scalar(type), count, .src = src};
  return verify_spec(&spec) == NULL ? store_intern(store, &spec) : NULL;
}

static Gated apply(Store *store, ValueType type, const TraceNode *node, const Gated *operands) {
  Op op = OP_ADD;
  gboolean is_ours = find_op(node, &op);
  ScalarType meeting =
      op_in(op, OPS_COMPARISON) ? type_to_compare_in(operands[0], operands[1]) : type.scalar;
  Node *values[3] = {0}, *valid = NULL;
  for (guint32 i = 0; i < node->n_src; i++) {
    values[i] =
        op == OP_BITCAST ? operands[i].value : gated_cast(store, operands[i], meeting).value;
    valid = both_hold(store, valid, operands[i].valid);
  }
  if (!is_ours)
    return (Gated){node->n_src == 1 ? build_negate(store, values[0])
                                    : build_subtract(store, values[0], values[1]),
                   valid};
  if (op == OP_CAST)
    return (Gated){values[0], valid};
  return (Gated){build_if_well_formed(store, op, type.scalar, values, node->n_src), valid};
}

Gated gated_elementwise(Store *store, ValueType type, const TraceNode *node,
                        const Gated *operands) {
  Gated result = trace_node_is(node, "WHERE")
                     ? choose(store, gated_cast(store, operands[0], TYPE_BOOL),
                              gated_cast(store, operands[1], type.scalar),
                              gated_cast(store, operands[2], type.scalar))
                     : apply(store, type, node, operands);
  result.weak = type.weak;
  return result;
}
