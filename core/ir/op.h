/* Ops, sets of ops, stages and axis types.
 *
 * ops.def is the one list of ops: it gives the enum and the table behind op_info(). A set of ops is
 * a word with a bit for each. Most classes are runs of that list, so its order matters. */
#pragma once

#include "core/base/wide.h"
#include "core/syntax/operator.h"

typedef enum {
#define OP(name, ...) OP_##name,
#include "core/ir/ops.def"
#undef OP
  N_OPS,
} Op;

typedef UnsignedWide OpSet;

#define OPS(name) ((OpSet)1 << OP_##name)
/* The ops from `first` to `last` in the table. */
#define OPS_BETWEEN(first, last) ((OPS(last) << 1) - OPS(first))

#define OPS_ANY (((OpSet)1 << N_OPS) - 1)
#define OPS_UNARY OPS_BETWEEN(EXP2, TRUNC)
#define OPS_BINARY OPS_BETWEEN(ADD, CMPEQ)
#define OPS_COMPARISON OPS_BETWEEN(CMPLT, CMPEQ)
#define OPS_DIVISION OPS_BETWEEN(FLOORDIV, CMOD)
#define OPS_ALU OPS_BETWEEN(EXP2, MULACC)
#define OPS_ELEMENTWISE OPS_BETWEEN(EXP2, BITCAST)
#define OPS_TRANSCENDENTAL (OPS(EXP2) | OPS(LOG2) | OPS(SIN) | OPS(POW))
#define OPS_MOVEMENT OPS_BETWEEN(RESHAPE, FLIP)
#define OPS_DEFINE OPS_BETWEEN(DEFINE_GLOBAL, DEFINE_REG)
#define OPS_CONSTANT (OPS(CONST) | OPS(VCONST))
#define OPS_ASSOCIATIVE (OPS(ADD) | OPS(MUL) | OPS(MAX) | OPS(MIN) | OPS_BETWEEN(AND, XOR))
#define OPS_COMMUTATIVE (OPS_ASSOCIATIVE | OPS(CMPNE) | OPS(CMPEQ))

static inline gboolean op_in(Op op, OpSet set) {
  return (gboolean)((set >> op) & 1);
}

/* What a graph may contain between two passes. */
typedef enum {
  STAGE_TENSOR = 1 << 0,  /* whole tensors */
  STAGE_KERNEL = 1 << 1,  /* loops, loads and stores */
  STAGE_PROGRAM = 1 << 2, /* a linear program that a back end can take */
} Stage;

/* Which fields a node's argument has; see core/ir/arg.h. */
typedef enum {
  LAYOUT_NONE,
  LAYOUT_VALUE,
  LAYOUT_VALUES,
  LAYOUT_VARIABLE,
  LAYOUT_LAUNCH_AXIS,
  LAYOUT_LOOP,
  LAYOUT_GLOBAL,
  LAYOUT_SCRATCH,
  LAYOUT_BUFFER,
  LAYOUT_SHAPE,
  LAYOUT_WINDOW,
  LAYOUT_AXES,
  LAYOUT_VIEW,
  LAYOUT_REDUCE_AXES,
  LAYOUT_LANES,
  LAYOUT_UNROLLED,
  LAYOUT_TENSOR_CORE,
  LAYOUT_REDUCTION,
  N_LAYOUTS,
} ArgLayout;

typedef struct {
  const char *name;
  guint min_sources, max_sources;
  ArgLayout layout;
  guint stages;
  const char *summary;
} OpInfo;

const OpInfo *op_info(Op op);
const char *op_name(Op op);
gboolean op_from_name(const char *name, Op *op);
/* The operator that is exactly this op, or NO_OPERATOR; and back, or N_OPS. */
Operator op_operator(Op op);
Op op_of_operator(Operator symbol);
/* An op's name, or a class such as ALU. Empty if the name is unknown. */
OpSet op_set_from_name(const char *name);
/* "ADD|MUL", or the name of a class. */
void op_set_append(GString *out, OpSet set);

typedef enum {
  AXIS_GLOBAL,
  AXIS_THREAD,
  AXIS_LOCAL,
  AXIS_WARP,
  AXIS_LOOP,
  AXIS_GROUP_REDUCE,
  AXIS_REDUCE,
  AXIS_UPCAST,
  AXIS_UNROLL,
  AXIS_IF,
  N_AXIS_TYPES,
} AxisType;

typedef struct {
  const char *name;
  char letter;
  const char *colour; /* "#rrggbb" */
} AxisInfo;

const AxisInfo *axis_info(AxisType type);
gboolean axis_from_name(const char *name, AxisType *type);
