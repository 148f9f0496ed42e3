#include "core/debug/prove/instance.h"

#include <string.h>

#include "core/ir/build.h"
#include "core/ir/verify.h"

#define VALUE_TYPES (((1U << N_SCALAR_TYPES) - 1) & ~(1U << TYPE_VOID))
#define OPS_CONVERSION (OPS(CAST) | OPS(BITCAST))
#define OPS_BUILDABLE (OPS_ELEMENTWISE | OPS(VECTORIZE) | OPS(GEP) | OPS(RANGE))

enum { MOST_LANES = 4 };

Node *build_unknown(Store *store, const char *name, DType dtype, Bounds bounds) {
  if (bounds.min > G_MAXINT64)
    bounds = (Bounds){(gint64)bounds.min, (gint64)bounds.max};
  if (!wide_fits_int64(bounds.min) || !wide_fits_int64(bounds.max))
    bounds = (Bounds){G_MININT64, G_MAXINT64};
  const gint64 arg[] = {(gint64)bounds.min, (gint64)bounds.max};
  return store_intern(store, &(NodeSpec){OP_DEFINE_VAR, dtype, 0, 2, NULL, arg, name});
}

/* What a pattern can match */

static gboolean is_leaf(const Pattern *pattern) {
  return pattern->kind == PATTERN_NODE && pattern->n_sources == 0 &&
         (pattern->ops == OPS_ANY || (pattern->ops & ~(OPS_CONSTANT | OPS(DEFINE_VAR))) == 0);
}

gboolean pattern_is_arithmetic(const Pattern *pattern) {
  if (pattern->kind == PATTERN_NODE && !is_leaf(pattern) && (pattern->ops & ~OPS_ELEMENTWISE) != 0)
    return FALSE;
  for (guint i = 0; i < pattern->n_sources; i++)
    if (!pattern_is_arithmetic(pattern->sources[i]))
      return FALSE;
  return (pattern->types.forms & (FORM_SCALAR | FORM_VECTOR)) != 0;
}

guint pattern_least_lanes(const Pattern *pattern) {
  guint lanes = (pattern->types.forms & FORM_SCALAR) == 0 || pattern->ops == OPS(VECTORIZE) ||
                        pattern->ops == OPS(VCONST)
                    ? 2
                    : 1;
  for (guint i = 0; i < pattern->n_sources && pattern->ops != OPS(GEP); i++) {
    guint of_source = pattern_least_lanes(pattern->sources[i]);
    lanes = MAX(lanes, of_source);
  }
  return lanes;
}

static guint32 possible_types(const Pattern *pattern);

static guint32 shared_types(const Pattern *pattern, guint first) {
  guint32 types = VALUE_TYPES;
  for (guint i = first; i < pattern->n_sources; i++)
    types &= possible_types(pattern->sources[i]);
  return types;
}

/* May say too much; it only spares choices that would fail further down. */
static guint32 possible_types(const Pattern *pattern) {
  guint32 types = pattern->types.scalars & VALUE_TYPES;
  if (pattern->kind == PATTERN_EITHER)
    return types & (possible_types(pattern->sources[0]) | possible_types(pattern->sources[1]));
  if (pattern->kind == PATTERN_NAMED)
    return types & shared_types(pattern, 0);
  if ((pattern->ops & ~OPS_COMPARISON) == 0)
    return types & 1U << TYPE_BOOL;
  if ((pattern->ops & (OPS_COMPARISON | OPS_CONVERSION)) != 0)
    return types;
  return types & shared_types(pattern, op_in(OP_WHERE, pattern->ops));
}

/* Choosing */

/* The position of one of the set bits. `bits` is not 0. */
static guint choose_bit(Maker *maker, UnsignedWide bits) {
  guint count = (guint)(__builtin_popcountll((guint64)bits) + __builtin_popcountll(bits >> 64));
  guint skipped = maker->choose(maker, count), position = 0;
  while ((bits >> position & 1) == 0 || skipped-- > 0)
    position++;
  return position;
}

static Node *make(Maker *maker, const Pattern *pattern, DType dtype);

static Node *make_source(Maker *maker, const Pattern *pattern, guint position, DType dtype) {
  if (position < pattern->n_sources)
    return make(maker, pattern->sources[position], dtype);
  if (pattern->arity == ARITY_REPEAT_LAST)
    return make(maker, pattern->sources[pattern->n_sources - 1], dtype);
  return pattern->arity == ARITY_EXACT ? NULL : maker->leaf(maker, NULL, OPS_ANY, dtype);
}

/* The type of the sources of `op`; void if there is none to choose. */
static DType choose_source_type(Maker *maker, const Pattern *pattern, Op op, DType dtype) {
  if (op == OP_VECTORIZE)
    return dtype_with_lanes(dtype, 1);
  if (op == OP_GEP)
    return dtype_with_lanes(dtype, MOST_LANES);
  if (!op_in(op, OPS_COMPARISON | OPS_CONVERSION))
    return dtype;
  guint32 types = shared_types(pattern, 0);
  if (types == 0 || (op_in(op, OPS_COMPARISON) && dtype.scalar != TYPE_BOOL))
    return dtype_scalar(TYPE_VOID);
  return dtype_with_scalar(dtype, choose_bit(maker, types));
}

static Node *make_operation(Maker *maker, const Pattern *pattern, DType dtype) {
  if ((pattern->ops & OPS_BUILDABLE) == 0)
    return NULL;
  Op op = choose_bit(maker, pattern->ops & OPS_BUILDABLE);
  Node *src[MOST_LANES];
  gint64 arg[MOST_LANES] = {0, AXIS_LOOP};
  NodeSpec spec = {op,
                   dtype,
                   op == OP_VECTORIZE ? dtype.lanes : op_info(op)->min_sources,
                   op == OP_GEP ? dtype.lanes : (op == OP_RANGE ? 2 : 0),
                   src,
                   arg};
  DType operand = choose_source_type(maker, pattern, op, dtype);
  if (spec.n_src < pattern->n_sources || operand.scalar == TYPE_VOID)
    return NULL;
  for (guint i = 0; op == OP_GEP && i < dtype.lanes; i++)
    arg[i] = maker->choose(maker, MOST_LANES);
  for (guint i = 0; i < spec.n_src; i++) {
    gboolean is_condition = op == OP_WHERE && i == 0;
    src[i] = make_source(maker, pattern, i,
                         is_condition ? dtype_with_scalar(dtype, TYPE_BOOL) : operand);
    if (src[i] == NULL)
      return NULL;
  }
  return verify_spec(&spec) == NULL ? store_intern(maker->store, &spec) : NULL;
}

static Node *make_unbound(Maker *maker, const Pattern *pattern, DType dtype) {
  Value value;
  if (pattern->kind == PATTERN_LITERAL)
    return pattern_literal_value(pattern, dtype.scalar, &value)
               ? build_const(maker->store, dtype, value)
               : NULL;
  if (pattern->kind != PATTERN_NODE)
    return make(maker, pattern->sources[maker->choose(maker, pattern->n_sources)], dtype);
  if (!is_leaf(pattern))
    return make_operation(maker, pattern, dtype);
  gboolean is_named = pattern->binding != NO_BINDING;
  return maker->leaf(maker, is_named ? maker->rule->bindings[pattern->binding].name : NULL,
                     pattern->ops, dtype);
}

static Node *make(Maker *maker, const Pattern *pattern, DType dtype) {
  if (!type_set_contains(pattern->types, dtype))
    return NULL;
  if (pattern->binding == NO_BINDING)
    return make_unbound(maker, pattern, dtype);
  Node **bound = &maker->bindings[pattern->binding];
  if (*bound == NULL)
    *bound = make_unbound(maker, pattern, dtype);
  return *bound != NULL && dtype_equal((*bound)->dtype, dtype) ? *bound : NULL;
}

Node *make_instance(Maker *maker, const Rule *rule, guint lanes) {
  guint32 types = possible_types(rule->pattern);
  if (types == 0)
    return NULL;
  maker->rule = rule;
  memset(maker->bindings, 0, sizeof maker->bindings);
  DType dtype = dtype_vector(choose_bit(maker, types), MIN(lanes, MOST_LANES));
  Node *root = make(maker, rule->pattern, dtype);
  maker->bindings[ROOT_BINDING] = root;
  return root;
}
