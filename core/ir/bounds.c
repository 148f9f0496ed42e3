/* A node's bounds are first worked out from its sources' as if integers had no width. Then they are
 * fitted to its type, where values wrap. Rules delete code on the strength of bounds, so they may
 * be too wide and must never be too narrow: an op with no case here gets the whole of its type. */
#include "core/ir/bounds.h"

#include "core/ir/arg.h"
#include "core/ir/arith.h"

static const Bounds unknown = {-UNBOUNDED, UNBOUNDED};

Bounds bounds_of_type(ScalarType type) {
  if (type == TYPE_INDEX || type == TYPE_VOID || scalar_is_float(type))
    return unknown;
  return (Bounds){scalar_min(type), scalar_max(type)};
}

static gboolean is_unknown(Bounds a) {
  return a.min <= -UNBOUNDED || a.max >= UNBOUNDED;
}

static gboolean is_single(Bounds a) {
  return a.min == a.max;
}

static Bounds exactly(Wide value) {
  return (Bounds){value, value};
}

static Bounds join(Bounds a, Bounds b) {
  return (Bounds){MIN(a.min, b.min), MAX(a.max, b.max)};
}

static Bounds truth(gboolean can_be_false, gboolean can_be_true) {
  return (Bounds){!can_be_false, can_be_true != FALSE};
}

/* What a range of mathematical integers becomes in a type. */
static Bounds wrapped(ScalarType type, Bounds exact) {
  if (type == TYPE_BOOL)
    return truth(exact.min <= 0 && exact.max >= 0, exact.min != 0 || exact.max != 0);
  if (is_unknown(exact) || scalar_is_float(type))
    return bounds_of_type(type);
  if (type == TYPE_INDEX)
    return exact;
  Bounds ends = {value_to_wide(type, value_from_wide(type, exact.min)),
                 value_to_wide(type, value_from_wide(type, exact.max))};
  return ends.max - ends.min == exact.max - exact.min ? ends : bounds_of_type(type);
}

/* For an op that is monotonic in each operand while the other stays fixed. */
static Bounds at_corners(Op op, Bounds a, Bounds b) {
  Bounds result = {UNBOUNDED, -UNBOUNDED};
  for (guint corner = 0; corner < 4; corner++) {
    Wide value = 0;
    if (arith_exact(op, corner & 1 ? a.max : a.min, corner & 2 ? b.max : b.min, &value) != ARITH_OK)
      return unknown;
    result = join(result, exactly(value));
  }
  return result;
}

/* `b` has one sign. */
static Bounds remainder_bounds(Op op, Bounds a, Bounds b) {
  Bounds quotient = at_corners(op == OP_FLOORMOD ? OP_FLOORDIV : OP_CDIV, a, b);
  if (is_single(quotient) && (is_single(b) || quotient.min == 0))
    return (Bounds){a.min - quotient.min * b.min, a.max - quotient.min * b.min};
  Wide largest = MAX(wide_abs(b.min), wide_abs(b.max)) - 1;
  if (op == OP_CMOD)
    return (Bounds){MAX(MIN(a.min, 0), -largest), MIN(MAX(a.max, 0), largest)};
  if (b.min > 0)
    return (Bounds){0, a.min >= 0 ? MIN(a.max, largest) : largest};
  return (Bounds){a.max <= 0 ? MAX(a.min, -largest) : -largest, 0};
}

static Bounds one_sided_division(Op op, Bounds a, Bounds b) {
  return op == OP_FLOORDIV || op == OP_CDIV ? at_corners(op, a, b) : remainder_bounds(op, a, b);
}

/* Dividing by zero gives 0 at run time, and memory safety rests on these bounds, so 0 counts. */
static Bounds division_bounds(Op op, Bounds a, Bounds b) {
  if (b.min > 0 || b.max < 0)
    return one_sided_division(op, a, b);
  Bounds result = exactly(0);
  if (b.max > 0)
    result = join(result, one_sided_division(op, a, (Bounds){1, b.max}));
  if (b.min < 0)
    result = join(result, one_sided_division(op, a, (Bounds){b.min, -1}));
  return result;
}

/* The least 2^n - 1 whose bits cover both ranges, sign aside. */
static Wide covering_mask(Bounds a, Bounds b) {
  Wide largest = MAX(MAX(a.max, ~a.min), MAX(b.max, ~b.min));
  Wide mask = 0;
  while (mask < largest)
    mask = mask * 2 + 1;
  return mask;
}

static Bounds bitwise_bounds(Op op, Bounds a, Bounds b) {
  if (is_single(a) && is_single(b))
    return at_corners(op, a, b);
  if (op == OP_XOR && is_single(b) && b.min == -1)
    return (Bounds){~a.max, ~a.min};
  if (op == OP_AND && (a.min >= 0 || b.min >= 0))
    return (Bounds){0, MIN(a.min >= 0 ? a.max : b.max, b.min >= 0 ? b.max : a.max)};
  Wide mask = covering_mask(a, b);
  if (a.min < 0 || b.min < 0)
    return (Bounds){~mask, mask};
  return (Bounds){op == OP_OR ? MAX(a.min, b.min) : 0, MIN(mask, a.max + b.max)};
}

static Bounds shift_bounds(Op op, Bounds a, Bounds b) {
  if (b.min >= 0)
    return at_corners(op, a, b);
  return op == OP_SHR ? join(a, exactly(0)) : unknown;
}

static Bounds comparison_bounds(Op op, Bounds a, Bounds b) {
  if (op == OP_CMPLT)
    return truth(a.max >= b.min, a.min < b.max);
  gboolean can_equal = a.min <= b.max && b.min <= a.max;
  gboolean can_differ = !(is_single(a) && is_single(b) && can_equal);
  return op == OP_CMPEQ ? truth(can_differ, can_equal) : truth(can_equal, can_differ);
}

static Bounds exact_binary(Op op, Bounds a, Bounds b) {
  if (is_unknown(a) || is_unknown(b))
    return unknown;
  if (op == OP_ADD)
    return (Bounds){a.min + b.min, a.max + b.max};
  if (op == OP_MUL || op == OP_MAX || op == OP_MIN)
    return at_corners(op, a, b);
  if (op_in(op, OPS_DIVISION))
    return division_bounds(op, a, b);
  if (op_in(op, OPS_BETWEEN(AND, XOR)))
    return bitwise_bounds(op, a, b);
  if (op == OP_SHL || op == OP_SHR)
    return shift_bounds(op, a, b);
  if (op == OP_POW && a.min >= 1 && b.min >= 0)
    return at_corners(op, a, b);
  return op_in(op, OPS_COMPARISON) ? comparison_bounds(op, a, b) : unknown;
}

static Bounds constant_bounds(Node *node) {
  Bounds result = exactly(node_integer(node));
  for (guint lane = 1; lane < node->n_arg; lane++)
    result = join(result, exactly(value_to_wide(node_scalar(node), node_lane_value(node, lane))));
  return result;
}

static Bounds join_sources(Node *node, guint first) {
  Bounds result = node->src[first]->bounds;
  for (guint i = first + 1; i < node->n_src; i++)
    result = join(result, node->src[i]->bounds);
  return result;
}

static Bounds lane_bounds(Node *vector, gint64 lane) {
  if (vector->op == OP_VECTORIZE)
    return vector->src[lane]->bounds;
  if (vector->op == OP_VCONST)
    return exactly(value_to_wide(node_scalar(vector), node_lane_value(vector, (guint)lane)));
  return vector->bounds;
}

static Bounds gep_bounds(Node *node) {
  Bounds result = lane_bounds(node->src[0], node->arg[0]);
  for (guint i = 1; i < node->n_arg; i++)
    result = join(result, lane_bounds(node->src[0], node->arg[i]));
  return result;
}

static Bounds exact_bounds(Node *node) {
  Node *const *src = node->src;
  if (node_is(node, OPS_BINARY))
    return exact_binary(node->op, src[0]->bounds, src[1]->bounds);
  switch (node->op) {
  case OP_CONST:
  case OP_VCONST:
    return constant_bounds(node);
  case OP_DEFINE_VAR:
    return (Bounds){node->arg[ARG_MIN], node->arg[ARG_MAX_VALUE]};
  case OP_RANGE:
  case OP_SPECIAL:
    return is_unknown(src[0]->bounds) ? unknown : (Bounds){0, MAX(src[0]->bounds.max - 1, 0)};
  case OP_WHERE:
    return is_single(src[0]->bounds) ? src[src[0]->bounds.min != 0 ? 1 : 2]->bounds
                                     : join_sources(node, 1);
  case OP_MULACC:
    return exact_binary(OP_ADD, exact_binary(OP_MUL, src[0]->bounds, src[1]->bounds),
                        src[2]->bounds);
  case OP_VECTORIZE:
  case OP_CAT:
    return join_sources(node, 0);
  case OP_GEP:
    return gep_bounds(node);
  case OP_PAD:
  case OP_VIEW:
    return join(src[0]->bounds, exactly(0));
  case OP_CAST:
  case OP_BITCAST:
  case OP_TRUNC:
  case OP_BIND:
  case OP_UNROLL:
  case OP_CONTRACT:
  case OP_CONTIGUOUS:
    return src[0]->bounds;
  default:
    return node_is(node, OPS_MOVEMENT) ? src[0]->bounds : unknown;
  }
}

Bounds bounds_of(Node *node) {
  ScalarType type = node_scalar(node);
  if (type == TYPE_VOID || scalar_is_float(type) || dtype_is_pointer(node->dtype))
    return unknown;
  return wrapped(type, exact_bounds(node));
}
