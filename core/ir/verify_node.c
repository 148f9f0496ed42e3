/* What makes one node well formed. Each function gives the first problem that it finds, or NULL. */
#include "core/ir/arg.h"
#include "core/ir/tensor_core.h"
#include "core/ir/verify.h"

/* Every node lists the loops that it is inside. */
#define MAX_OPEN_SCOPES 1024

#define REQUIRE(condition, problem) \
  do {                              \
    if (!(condition))               \
      return problem;               \
  } while (0)

static gboolean is_value(DType dtype) {
  return dtype.scalar != TYPE_VOID && !dtype_is_pointer(dtype);
}

static gboolean is_effect(DType dtype) {
  return dtype.scalar == TYPE_VOID;
}

static gboolean is_integer(DType dtype) {
  return is_value(dtype) && scalar_is_integer(dtype.scalar);
}

static gboolean is_count(Node *node) {
  return is_integer(node->dtype) && node->dtype.lanes == 1 && node->shape->rank == 0;
}

static gboolean is_condition(Node *node, guint lanes) {
  return dtype_equal(node->dtype, dtype_vector(TYPE_BOOL, lanes));
}

static gboolean same_but_for_lanes(DType a, DType b) {
  return a.scalar == b.scalar && a.space == b.space && a.width == b.width;
}

static const char *leaf_problem(const NodeSpec *spec) {
  DType dtype = spec->dtype;
  const gint64 *arg = spec->arg;
  REQUIRE(is_value(dtype), "it must be a value");
  if (spec->op == OP_VCONST)
    REQUIRE(spec->n_arg == dtype.lanes, "it needs a value for each lane");
  if (spec->op == OP_DEFINE_VAR)
    REQUIRE(dtype.lanes == 1 && arg[ARG_MIN] <= arg[ARG_MAX_VALUE], "it needs a scalar range");
  if (op_in(spec->op, OPS(BIND) | OPS(RANGE) | OPS(SPECIAL)))
    REQUIRE(is_count(spec->src[0]) && dtype_equal(dtype, spec->src[0]->dtype),
            "its first source must be a scalar integer of its own type");
  if (spec->op == OP_SPECIAL)
    REQUIRE(arg[ARG_SPECIAL_AXIS] <= AXIS_LOCAL && (guint64)arg[ARG_SPECIAL_DIM] < 3,
            "its axis is global, thread or local, and its dim 0, 1 or 2");
  return NULL;
}

static const char *define_problem(const NodeSpec *spec) {
  AddressSpace space = spec->dtype.space;
  REQUIRE(spec->dtype.lanes == 1, "it must be one pointer");
  REQUIRE(spec->arg[ARG_SLOT] >= 0 && spec->arg[ARG_SIZE] >= 0, "a number is negative");
  if (spec->op != OP_DEFINE_GLOBAL)
    REQUIRE(space == (spec->op == OP_DEFINE_LOCAL ? SPACE_LOCAL : SPACE_REGISTER),
            "it is in the wrong address space");
  else
    REQUIRE(space == SPACE_IMAGE ? spec->arg[ARG_COLUMNS] > 0
                                 : space == SPACE_GLOBAL && spec->arg[ARG_COLUMNS] == 0,
            "it must be a global pointer, or an image with columns");
  return NULL;
}

/* Tensors */

static const char *axes_problem(const gint64 *axes, guint count, guint rank) {
  guint64 seen = 0;
  for (guint i = 0; i < count; i++) {
    REQUIRE((guint64)axes[i] < rank && (seen >> axes[i] & 1) == 0, "an axis is missing or repeats");
    seen |= G_GUINT64_CONSTANT(1) << axes[i];
  }
  return NULL;
}

static const char *sizes_problem(const NodeSpec *spec, const gint64 *words, guint rank) {
  REQUIRE(rank <= MAX_RANK, "it has too many axes");
  for (guint i = 1; i < spec->n_src; i++)
    REQUIRE(is_count(spec->src[i]), "a size must be a scalar integer");
  for (guint axis = 0; axis < rank; axis++)
    REQUIRE(words[axis] >= 0 || (spec->op != OP_BUFFER && words[axis] < -MAX_DIM),
            "a size is negative");
  return NULL;
}

static const char *tensor_problem(const NodeSpec *spec) {
  guint length = arg_list_length(spec->op, spec->n_arg);
  REQUIRE(is_value(spec->dtype) && spec->dtype.lanes == 1, "a tensor has a scalar type");
  if (spec->op == OP_BUFFER)
    return spec->arg[ARG_SLOT] < 0 ? "its slot is negative"
                                   : sizes_problem(spec, spec->arg + 1, length);
  REQUIRE(dtype_equal(spec->dtype, spec->src[0]->dtype), "it must have its source's type");
  guint rank = spec->src[0]->shape->rank;
  switch (spec->op) {
  case OP_ASSIGN:
    REQUIRE(spec->src[0]->op == OP_BUFFER && dtype_equal(spec->dtype, spec->src[1]->dtype),
            "it writes to a BUFFER of the value's type");
    return NULL;
  case OP_ELEMENT:
    REQUIRE(is_condition(spec->src[1], 1), "its gate must be a bool");
    for (guint i = 2; i < spec->n_src; i++)
      REQUIRE(is_count(spec->src[i]), "an index must be a scalar integer");
    return NULL;
  case OP_PERMUTE:
    REQUIRE(length == rank, "it must list every axis");
    return axes_problem(spec->arg, length, rank);
  case OP_FLIP:
    return axes_problem(spec->arg, length, rank);
  case OP_REDUCE_AXIS:
    return axes_problem(spec->arg + 1, length, rank);
  case OP_VIEW:
    return sizes_problem(spec, spec->arg + 1, length);
  default:
    REQUIRE(op_in(spec->op, OPS(RESHAPE) | OPS(CONTIGUOUS)) || length == rank ||
                (spec->op == OP_EXPAND && rank == 0),
            "it must keep its source's rank");
    return sizes_problem(spec, spec->arg, length);
  }
}

static const char *call_problem(const NodeSpec *spec) {
  REQUIRE(is_value(spec->dtype) && spec->dtype.lanes == 1, "a tensor has a scalar type");
  REQUIRE(op_in(spec->src[0]->op, OPS(SINK) | OPS(LINEAR)) && spec->n_src % 2 == 1,
          "it takes a kernel, and then pairs of a buffer and its contents");
  for (guint i = 1; i < spec->n_src; i += 2)
    REQUIRE(spec->src[i]->op == OP_DEFINE_GLOBAL && is_value(spec->src[i + 1]->dtype) &&
                scalar_size(node_scalar(spec->src[i])) ==
                    scalar_size(node_scalar(spec->src[i + 1])),
            "a buffer does not fit its contents");
  REQUIRE(spec->n_arg == 2 && spec->arg[1] >= 0, "it is a flat tensor");
  return NULL;
}

/* Arithmetic */

static const char *operand_kind_problem(Op op, ScalarType type) {
  if (op_in(op, (OPS_UNARY & ~OPS(TRUNC)) | OPS(FDIV)))
    REQUIRE(scalar_is_float(type), "it takes floats");
  if (op_in(op, OPS_DIVISION | OPS(SHL) | OPS(SHR)))
    REQUIRE(scalar_is_integer(type), "it takes integers");
  if (op_in(op, OPS_BETWEEN(AND, XOR)))
    REQUIRE(!scalar_is_float(type), "it takes integers or bools");
  REQUIRE(op != OP_THREEFRY || type == TYPE_UINT64, "it takes uint64");
  return NULL;
}

static const char *alu_problem(const NodeSpec *spec) {
  guint first = spec->op == OP_WHERE;
  DType operands = spec->src[first]->dtype;
  REQUIRE(is_value(operands), "it takes values");
  for (guint i = first + 1; i < spec->n_src; i++)
    REQUIRE(dtype_equal(spec->src[i]->dtype, operands), "its operands differ in type");
  REQUIRE(first == 0 || is_condition(spec->src[0], operands.lanes),
          "its condition must be a bool with the same lanes");
  gboolean compares = op_in(spec->op, OPS_COMPARISON);
  REQUIRE(dtype_equal(spec->dtype, compares ? dtype_with_scalar(operands, TYPE_BOOL) : operands),
          "its type does not follow from its operands'");
  return operand_kind_problem(spec->op, operands.scalar);
}

static const char *cast_problem(const NodeSpec *spec) {
  DType from = spec->src[0]->dtype;
  DType to = spec->dtype;
  REQUIRE(!is_effect(from) && !is_effect(to), "it takes and gives a value");
  REQUIRE(from.lanes == to.lanes && from.space == to.space, "it keeps lanes and address space");
  if (dtype_is_pointer(to))
    REQUIRE(spec->op == OP_CAST && from.scalar == to.scalar, "a pointer changes only in width");
  if (spec->op == OP_BITCAST)
    REQUIRE(scalar_size(from.scalar) == scalar_size(to.scalar) && from.scalar != TYPE_INDEX &&
                to.scalar != TYPE_INDEX,
            "the two types must have the same size");
  return NULL;
}

/* Lanes */

static const char *join_problem(const NodeSpec *spec) {
  guint64 lanes = 0;
  for (guint i = 0; i < spec->n_src; i++) {
    DType part = spec->src[i]->dtype;
    if (spec->op == OP_PTRCAT) {
      REQUIRE(dtype_is_pointer(part), "it joins pointers");
      part = dtype_with_lanes(dtype_pointer(part.scalar, part.space, 1), part.lanes * part.width);
    }
    REQUIRE(same_but_for_lanes(part, spec->dtype), "a part has another type");
    REQUIRE(spec->op != OP_VECTORIZE || part.lanes == 1, "a part is not a scalar");
    lanes += part.lanes;
  }
  REQUIRE(lanes == spec->dtype.lanes, "its lanes are not those of its parts");
  return NULL;
}

static const char *unrolled_problem(const NodeSpec *spec) {
  guint count = spec->n_arg / 2;
  gint64 positions = 1;
  for (guint i = 0; i < count; i++) {
    gint64 size = spec->arg[count + i];
    REQUIRE(size >= 1 && size <= MAX_LANES / positions, "its axes are empty or too large");
    positions *= size;
  }
  DType folded = spec->op == OP_UNROLL ? spec->dtype : spec->src[0]->dtype;
  DType spread = spec->op == OP_UNROLL ? spec->src[0]->dtype : spec->dtype;
  REQUIRE(spread.lanes == folded.lanes * positions, "its lanes do not fit its axes");
  return NULL;
}

static const char *wmma_problem(const NodeSpec *spec) {
  const TensorCore *core = tensor_core_find(spec->name);
  REQUIRE(core != NULL, "there is no such tensor core");
  guint products = spec->dtype.lanes / tensor_core_elements(core, OPERAND_C);
  for (WmmaOperand operand = OPERAND_A; operand < N_OPERANDS; operand++) {
    DType expected = dtype_vector(operand == OPERAND_C ? core->output : core->input,
                                  products * tensor_core_elements(core, operand));
    DType found = spec->src[operand]->dtype;
    /* Where a float type is lowered to integers, the core takes its bits. */
    if (scalar_is_unsigned(found.scalar))
      expected.scalar = scalar_integer(scalar_size(expected.scalar), FALSE);
    REQUIRE(dtype_equal(found, expected), "an operand does not fit the tensor core");
  }
  REQUIRE(dtype_equal(spec->dtype, spec->src[OPERAND_C]->dtype), "it has its accumulator's type");
  return NULL;
}

static const char *ranges_problem(const NodeSpec *spec) {
  for (guint i = 1; i < spec->n_src; i++)
    REQUIRE(is_count(spec->src[i]), "it closes something that is not a loop");
  return NULL;
}

static const char *lanes_problem(const NodeSpec *spec) {
  REQUIRE(!is_effect(spec->dtype), "it cannot be void");
  if (op_in(spec->op, OPS_BETWEEN(VECTORIZE, PTRCAT)))
    return join_problem(spec);
  if (spec->op == OP_WMMA)
    return wmma_problem(spec);
  DType source = spec->src[0]->dtype;
  REQUIRE(same_but_for_lanes(source, spec->dtype), "it must have its source's type");
  if (spec->op == OP_REDUCE) {
    REQUIRE(is_value(source) && source.lanes % spec->dtype.lanes == 0,
            "its lanes must divide those of its value");
    return ranges_problem(spec);
  }
  if (spec->op != OP_GEP)
    return unrolled_problem(spec);
  REQUIRE(spec->n_arg == spec->dtype.lanes, "it must list a lane for each of its own");
  for (guint i = 0; i < spec->n_arg; i++)
    REQUIRE((guint64)spec->arg[i] < source.lanes, "its source has no such lane");
  return NULL;
}

/* Memory and effects */

static const char *index_problem(const NodeSpec *spec) {
  DType buffer = spec->src[0]->dtype;
  DType offset = spec->src[1]->dtype;
  REQUIRE(dtype_is_pointer(buffer) && buffer.lanes == 1, "its buffer must be one pointer");
  REQUIRE(is_integer(offset), "its offset must be an integer");
  if (spec->n_src == 3 && offset.lanes == 1 && buffer.width == 1 && spec->dtype.width > 1) {
    DType masked = dtype_pointer(buffer.scalar, buffer.space, spec->dtype.width);
    REQUIRE(dtype_equal(spec->dtype, masked) && is_condition(spec->src[2], masked.width),
            "a masked wide pointer needs a bool for each element");
    return NULL;
  }
  gboolean pixel = buffer.space == SPACE_IMAGE && offset.lanes == 2 &&
                   dtype_equal(spec->dtype, dtype_pointer(buffer.scalar, SPACE_IMAGE, 4));
  REQUIRE(pixel || dtype_equal(spec->dtype, dtype_with_lanes(buffer, offset.lanes)),
          "its type does not follow from its buffer and offset");
  REQUIRE(spec->n_src == 2 || is_condition(spec->src[2], spec->dtype.lanes),
          "its gate must be a bool for each pointer");
  return NULL;
}

static const char *access_problem(const NodeSpec *spec) {
  DType address = spec->src[0]->dtype;
  REQUIRE(dtype_is_pointer(address), "it needs a pointer");
  DType pointee = dtype_pointee(address);
  REQUIRE(spec->n_src == 1 || dtype_equal(spec->src[1]->dtype, pointee),
          "its value does not fit its pointer");
  REQUIRE(spec->op == OP_LOAD ? dtype_equal(spec->dtype, pointee) : is_effect(spec->dtype),
          "its type does not fit its pointer");
  return NULL;
}

static const char *effect_problem(const NodeSpec *spec) {
  if (spec->op == OP_INDEX)
    return index_problem(spec);
  if (spec->op == OP_LOAD || spec->op == OP_STORE)
    return access_problem(spec);
  if (spec->op == OP_AFTER) {
    REQUIRE(dtype_is_pointer(spec->dtype) && dtype_equal(spec->dtype, spec->src[0]->dtype),
            "it passes a pointer through");
    return NULL;
  }
  REQUIRE(is_effect(spec->dtype), "it must be void");
  REQUIRE(spec->op != OP_IF || is_condition(spec->src[0], 1), "its condition must be a bool");
  REQUIRE(spec->op != OP_ENDIF || spec->src[1]->op == OP_IF, "it must close an IF");
  return spec->op == OP_END ? ranges_problem(spec) : NULL;
}

static const char *dtype_problem(DType dtype) {
  REQUIRE(dtype.lanes >= 1 && dtype.width >= 1 && (guint)dtype.lanes * dtype.width <= MAX_LANES,
          "it has too many lanes, or none");
  REQUIRE(dtype.scalar != TYPE_VOID || dtype_equal(dtype, dtype_scalar(TYPE_VOID)),
          "void has no lanes or pointers");
  return NULL;
}

const char *verify_spec(const NodeSpec *spec) {
  const OpInfo *info = op_info(spec->op);
  REQUIRE(spec->n_src >= info->min_sources, "it has too few sources");
  REQUIRE(spec->n_src <= info->max_sources, "it has too many sources");
  for (guint i = 0; i < spec->n_src; i++)
    REQUIRE(spec->src[i]->open->count <= MAX_OPEN_SCOPES,
            "it is inside too many loops; the limit is " G_STRINGIFY(MAX_OPEN_SCOPES));
  const char *problem = dtype_problem(spec->dtype);
  if (problem == NULL && (info->layout != LAYOUT_NONE || spec->n_arg != 0 || spec->name != NULL))
    problem = arg_problem(spec);
  if (problem != NULL)
    return problem;
  if (spec->op == OP_CALL)
    return call_problem(spec);
  if (spec->op == OP_UNKNOWN)
    return dtype_is_pointer(spec->dtype) ? "it cannot be a pointer" : NULL;
  if (op_in(spec->op, OPS_ALU))
    return alu_problem(spec);
  if (op_in(spec->op, OPS(CAST) | OPS(BITCAST)))
    return cast_problem(spec);
  if (op_in(spec->op, OPS_BETWEEN(CONST, RANGE)))
    return leaf_problem(spec);
  if (op_in(spec->op, OPS_DEFINE))
    return define_problem(spec);
  if (op_in(spec->op, OPS_BETWEEN(BUFFER, ELEMENT)))
    return tensor_problem(spec);
  return op_in(spec->op, OPS_BETWEEN(GEP, REDUCE)) ? lanes_problem(spec) : effect_problem(spec);
}
