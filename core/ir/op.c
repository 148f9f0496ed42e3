#include "core/ir/op.h"

#define ANY G_MAXUINT
#define TRANSIENT 0
#define TENSOR STAGE_TENSOR
#define KERNEL STAGE_KERNEL
#define PROGRAM STAGE_PROGRAM
#define GRAPH (STAGE_TENSOR | STAGE_KERNEL)
#define KERNEL_ON (STAGE_KERNEL | STAGE_PROGRAM)
#define ANY_STAGE (STAGE_TENSOR | KERNEL_ON)

static const OpInfo ops[N_OPS] = {
#define OP(name, fewest, most, layout, stages, summary) \
  {#name, fewest, most, LAYOUT_##layout, stages, summary},
#include "core/ir/ops.def"
#undef OP
};

static const struct {
  const char *name;
  OpSet members;
} classes[] = {
    {"UNARY", OPS_UNARY},
    {"BINARY", OPS_BINARY},
    {"COMPARISON", OPS_COMPARISON},
    {"DIVISION", OPS_DIVISION},
    {"ALU", OPS_ALU},
    {"ELEMENTWISE", OPS_ELEMENTWISE},
    {"ASSOCIATIVE", OPS_ASSOCIATIVE},
    {"COMMUTATIVE", OPS_COMMUTATIVE},
    {"MOVEMENT", OPS_MOVEMENT},
    {"DEFINE", OPS_DEFINE},
    {"CONSTANT", OPS_CONSTANT},
    {"ANY", OPS_ANY},
};

static const Operator operators[N_OPS] = {
    [OP_ADD] = OPERATOR_ADD,         [OP_MUL] = OPERATOR_MULTIPLY,
    [OP_FDIV] = OPERATOR_DIVIDE,     [OP_FLOORDIV] = OPERATOR_FLOOR_DIVIDE,
    [OP_FLOORMOD] = OPERATOR_MODULO, [OP_POW] = OPERATOR_POWER,
    [OP_AND] = OPERATOR_BIT_AND,     [OP_OR] = OPERATOR_BIT_OR,
    [OP_XOR] = OPERATOR_BIT_XOR,     [OP_SHL] = OPERATOR_SHIFT_LEFT,
    [OP_SHR] = OPERATOR_SHIFT_RIGHT, [OP_CMPLT] = OPERATOR_LESS,
    [OP_CMPNE] = OPERATOR_NOT_EQUAL, [OP_CMPEQ] = OPERATOR_EQUAL,
};

static const AxisInfo axes[N_AXIS_TYPES] = {
    [AXIS_GLOBAL] = {"global", 'g', "#3584e4"},
    [AXIS_THREAD] = {"thread", 't', "#62a0ea"},
    [AXIS_LOCAL] = {"local", 'l', "#2190a4"},
    [AXIS_WARP] = {"warp", 'w', "#33c7de"},
    [AXIS_LOOP] = {"loop", 'L', "#77767b"},
    [AXIS_GROUP_REDUCE] = {"group_reduce", 'G', "#f66151"},
    [AXIS_REDUCE] = {"reduce", 'R', "#e01b24"},
    [AXIS_UPCAST] = {"upcast", 'u', "#c88800"},
    [AXIS_UNROLL] = {"unroll", 'r', "#9141ac"},
    [AXIS_IF] = {"if", 'I', "#26a269"},
};

const OpInfo *op_info(Op op) {
  return &ops[op];
}

const char *op_name(Op op) {
  return ops[op].name;
}

gboolean op_from_name(const char *name, Op *op) {
  for (Op known = 0; known < N_OPS; known++) {
    if (name[0] == ops[known].name[0] && g_str_equal(name, ops[known].name)) {
      *op = known;
      return TRUE;
    }
  }
  return FALSE;
}

Operator op_operator(Op op) {
  return operators[op];
}

Op op_of_operator(Operator symbol) {
  Op op = 0;
  while (op < N_OPS && operators[op] != symbol)
    op++;
  return op;
}

OpSet op_set_from_name(const char *name) {
  Op op;
  if (op_from_name(name, &op))
    return (OpSet)1 << op;
  for (gsize i = 0; i < G_N_ELEMENTS(classes); i++)
    if (g_str_equal(name, classes[i].name))
      return classes[i].members;
  return 0;
}

void op_set_append(GString *out, OpSet set) {
  for (gsize i = 0; i < G_N_ELEMENTS(classes); i++) {
    if (set == classes[i].members) {
      g_string_append(out, classes[i].name);
      return;
    }
  }
  const char *separator = "";
  for (Op op = 0; op < N_OPS; op++) {
    if (op_in(op, set)) {
      g_string_append_printf(out, "%s%s", separator, op_name(op));
      separator = "|";
    }
  }
}

const AxisInfo *axis_info(AxisType type) {
  return &axes[type];
}

gboolean axis_from_name(const char *name, AxisType *type) {
  for (AxisType known = 0; known < N_AXIS_TYPES; known++) {
    if (g_str_equal(name, axes[known].name)) {
      *type = known;
      return TRUE;
    }
  }
  return FALSE;
}
