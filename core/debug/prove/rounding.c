/* Each float is computed with a radius within which its value in real arithmetic must lie. An op
 * passes on its operands' radii, by being tried at their corners, and adds its own rounding. The
 * two sides differ as real numbers if they are further apart than their radii allow.
 *
 * Arithmetic on numbers with few digits is not rounded and has no radius, so `<` can be told from
 * `<=`. A constant that only the result has stands for a number that was rounded. */
#include "core/debug/prove/rounding.h"

#include <math.h>

#include "core/ir/arith.h"
#include "core/ir/float_format.h"
#include "core/ir/graph.h"

/* The corners are themselves rounded, and a helper may have computed a constant in several steps.
 */
enum { ULPS_PER_OP = 2, ULPS_PER_CONSTANT = 4 };

/* The radius is infinite if nothing is known. An infinity or a NaN with a radius of 0 is certain.
 */
typedef struct {
  Value value;
  gdouble radius;
} Estimate;

typedef struct {
  const FiredRule *fired;
  LeafValue leaf;
  gpointer data;
  GHashTable *in_pattern; /* nodes */
  GHashTable *estimates;  /* a node to an array of them, one for each lane */
} Estimator;

static const Estimate nothing_known = {.radius = INFINITY};

static gdouble ulp_of(ScalarType type, gdouble number) {
  const FloatFormat *format = float_format(type);
  gdouble least = float_decode(format, 1);
  return number == 0 ? least : MAX(least, ldexp(1, ilogb(number) - (int)format->mantissa_bits));
}

/* A result is not excused for computing in a coarser type than any in its pattern. */
static gdouble rounding_of(const Estimator *estimator, Node *node, gdouble number) {
  gdouble own = ulp_of(node_scalar(node), number);
  gdouble allowed = ulp_of(estimator->fired->coarsest, number);
  return g_hash_table_contains(estimator->in_pattern, node) ? own : MIN(own, allowed);
}

/* Whether it has so few digits, so near the point, that sums and products of a few are exact. */
static gboolean is_short(ScalarType type, gdouble number) {
  int digits = (int)(float_format(type)->mantissa_bits + 1) / 3, exponent = 0;
  gdouble scaled = ldexp(frexp(number, &exponent), digits);
  return isfinite(number) && scaled == trunc(scaled) && ABS(exponent) <= digits;
}

static Estimate estimate_constant(const Estimator *estimator, Node *node, guint lane) {
  ScalarType type = node_scalar(node);
  Value value = node_lane_value(node, lane);
  if (!scalar_is_float(type) || g_hash_table_contains(estimator->in_pattern, node) ||
      is_short(type, value.f) || !isfinite(value.f))
    return (Estimate){value, 0};
  if (!(fabs(value.f) < float_largest(float_format(type))))
    return nothing_known;
  return (Estimate){value, ULPS_PER_CONSTANT * rounding_of(estimator, node, value.f)};
}

/* Ops */

static Value apply(Node *node, ScalarType to, ScalarType from, const Value *operands) {
  Value value = {0};
  if (node->op == OP_CAST)
    return value_cast(to, from, operands[0]);
  if (node->op == OP_BITCAST)
    return value_from_bits(to, value_to_bits(from, operands[0]));
  arith_apply(node->op, from, operands, &value);
  return value;
}

static ScalarType widest(ScalarType type) {
  return scalar_is_float(type) ? TYPE_FLOAT64 : type;
}

/* The op in float64, with each operand at one end of its range. */
static Value at_corner(Node *node, const Estimate *x, guint corner) {
  Value operands[3] = {{0}};
  for (guint i = 0; i < node->n_src; i++) {
    operands[i] = x[i].value;
    if (x[i].radius > 0)
      operands[i].f += (corner >> i & 1) != 0 ? x[i].radius : -x[i].radius;
  }
  return apply(node, widest(node_scalar(node)), widest(node_scalar(node->src[0])), operands);
}

static gboolean may_be_zero(Estimate x) {
  return x.radius > 0 && fabs(x.value.f) <= x.radius;
}

/* Whether the op may do something between the corners that they do not show. */
static gboolean has_hidden_jump(Node *node, const Estimate *x) {
  switch (node->op) {
  case OP_CMPEQ:
  case OP_CMPNE:
    return may_be_zero((Estimate){{.f = x[0].value.f - x[1].value.f}, x[0].radius + x[1].radius});
  case OP_FDIV:
    return may_be_zero(x[1]);
  case OP_POW:
    return may_be_zero(x[0]) || (x[1].radius > 0 && x[0].value.f <= 0);
  case OP_RECIPROCAL:
    return may_be_zero(x[0]);
  case OP_CAST:
    return node_scalar(node) == TYPE_BOOL && may_be_zero(x[0]);
  default:
    return node->op == OP_BITCAST && x[0].radius > 0;
  }
}

static gboolean is_the_same_at_corners(Node *node, const Estimate *x, Value value) {
  for (guint corner = 0; corner < 1U << node->n_src; corner++)
    if (!value_same(node_scalar(node), at_corner(node, x, corner), value))
      return FALSE;
  return TRUE;
}

static gboolean is_unrounded(Node *node, const Estimate *x, gdouble number) {
  if (node_is(node, OPS(MAX) | OPS(MIN) | OPS(TRUNC)))
    return TRUE;
  ScalarType from = node_scalar(node->src[0]);
  for (guint i = 0; i < node->n_src; i++)
    if (x[i].radius > 0 || (scalar_is_float(from) && !is_short(from, x[i].value.f)))
      return FALSE;
  return is_short(node_scalar(node), number) && at_corner(node, x, 0).f == number &&
         (number != 0 || !node_is(node, OPS(EXP2) | OPS(POW)));
}

/* How far the operands' radii can move the value. */
static gdouble spread_of(Node *node, const Estimate *x) {
  if (node->op == OP_SIN)
    return x[0].radius;
  const Estimate centres[] = {{x[0].value}, {x[1].value}, {x[2].value}};
  gdouble centre = at_corner(node, centres, 0).f, spread = 0;
  for (guint corner = 0; corner < 1U << node->n_src; corner++) {
    gdouble gap = fabs(at_corner(node, x, corner).f - centre);
    spread = isnan(gap) ? INFINITY : MAX(spread, gap);
  }
  return spread;
}

/* An infinity or a NaN that no precision or range would avoid. */
static gboolean is_singular(Node *node, const Estimate *x, Value value) {
  gboolean has_pole = FALSE;
  for (guint i = 0; i < node->n_src && scalar_is_float(node_scalar(node->src[0])); i++)
    has_pole |= x[i].radius == 0 &&
                (!isfinite(x[i].value.f) || (x[i].value.f == 0 && !node_is(node, OPS(MULACC))));
  return (has_pole || isnan(value.f)) && is_the_same_at_corners(node, x, value);
}

static Estimate estimate_op(const Estimator *estimator, Node *node, const Estimate *x) {
  ScalarType type = node_scalar(node);
  Value operands[3] = {{0}};
  for (guint i = 0; i < node->n_src; i++) {
    operands[i] = x[i].value;
    if (isinf(x[i].radius))
      return nothing_known;
  }
  if (has_hidden_jump(node, x))
    return nothing_known;
  Value value = apply(node, type, node_scalar(node->src[0]), operands);
  gboolean is_in_pattern = g_hash_table_contains(estimator->in_pattern, node);
  if (node->op == OP_BITCAST)
    return is_in_pattern && scalar_is_float(type) && !isfinite(value.f) ? nothing_known
                                                                        : (Estimate){value, 0};
  if (!scalar_is_float(type))
    return is_the_same_at_corners(node, x, value) ? (Estimate){value, 0} : nothing_known;
  if (!(fabs(value.f) < float_largest(float_format(type))))
    return !is_in_pattern && !isfinite(value.f) && is_singular(node, x, value)
               ? (Estimate){value, 0}
               : nothing_known;
  gdouble rounding = is_unrounded(node, x, value.f) ? 0 : rounding_of(estimator, node, value.f);
  return (Estimate){value, spread_of(node, x) + ULPS_PER_OP * rounding};
}

/* Graphs */

static Estimate estimate_of(const Estimator *estimator, Node *node, guint lane) {
  return ((const Estimate *)g_hash_table_lookup(estimator->estimates, node))[lane];
}

static Estimate estimate_lane(const Estimator *estimator, Node *node, guint lane) {
  if (node_is(node, OPS_CONSTANT))
    return estimate_constant(estimator, node, lane);
  if (node->op == OP_GEP)
    return estimate_of(estimator, node->src[0], (guint)node->arg[lane]);
  if (node_is(node, OPS(VECTORIZE) | OPS(CAT))) {
    Node *const *part = node->src;
    for (; lane >= (*part)->dtype.lanes; part++)
      lane -= (*part)->dtype.lanes;
    return estimate_of(estimator, *part, lane);
  }
  if (!node_is(node, OPS_ELEMENTWISE))
    return (Estimate){estimator->leaf(node, lane, estimator->data), 0};
  Estimate x[3] = {{{0}}};
  for (guint i = 0; i < node->n_src; i++)
    x[i] = estimate_of(estimator, node->src[i], lane);
  if (node->op == OP_WHERE)
    return x[0].radius == 0 ? x[x[0].value.i != 0 ? 1 : 2] : nothing_known;
  return estimate_op(estimator, node, x);
}

static Estimate estimate_graph(Estimator *estimator, Node *root, guint lane) {
  g_autoptr(GPtrArray) nodes = graph_toposort(root);
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if (dtype_is_pointer(node->dtype))
      continue;
    if (root == estimator->fired->before)
      g_hash_table_add(estimator->in_pattern, node_key(node));
    Estimate *lanes = g_new(Estimate, node->dtype.lanes);
    for (guint at = 0; at < node->dtype.lanes; at++)
      lanes[at] = estimate_lane(estimator, node, at);
    g_hash_table_insert(estimator->estimates, node_key(node), lanes);
  }
  return estimate_of(estimator, root, lane);
}

PointOutcome compare_as_reals(const FiredRule *fired, guint lane, LeafValue leaf, gpointer data) {
  g_autoptr(GHashTable) in_pattern = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) estimates = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  Estimator estimator = {fired, leaf, data, in_pattern, estimates};
  Estimate a = estimate_graph(&estimator, fired->before, lane);
  Estimate b = estimate_graph(&estimator, fired->unfolded, lane);
  if (isinf(a.radius) || isinf(b.radius))
    return POINT_EXCUSED;
  gboolean agree = scalar_is_float(node_scalar(fired->before))
                       ? fabs(a.value.f - b.value.f) <= a.radius + b.radius
                       : a.value.i == b.value.i;
  return agree ? POINT_AGREES : POINT_DIFFERS;
}
