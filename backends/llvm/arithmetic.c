/* Types, constants and elementwise instructions. */
#include "backends/llvm/function.h"

static LLVMTypeRef scalar_type(LLVMContextRef context, ScalarType scalar) {
  switch (scalar) {
  case TYPE_BOOL:
    return LLVMInt1TypeInContext(context);
  case TYPE_FLOAT16:
    return LLVMHalfTypeInContext(context);
  case TYPE_FLOAT32:
    return LLVMFloatTypeInContext(context);
  case TYPE_FLOAT64:
    return LLVMDoubleTypeInContext(context);
  default:
    return LLVMIntTypeInContext(context, scalar_size(scalar) * 8);
  }
}

LLVMTypeRef llvm_type(LLVMContextRef context, ScalarType scalar, guint lanes) {
  LLVMTypeRef type = scalar_type(context, scalar);
  return lanes > 1 ? LLVMVectorType(type, lanes) : type;
}

LLVMValueRef llvm_integer(LLVMContextRef context, ScalarType type, gint64 number) {
  return LLVMConstInt(scalar_type(context, type), (guint64)number, scalar_is_signed(type));
}

/* By its bits, which keeps a NaN's payload. */
static LLVMValueRef scalar_constant(LLVMContextRef context, ScalarType type, Value value) {
  if (!scalar_is_float(type))
    return llvm_integer(context, type, value.i);
  LLVMValueRef bits = llvm_integer(context, scalar_integer(scalar_size(type), FALSE),
                                   (gint64)value_to_bits(type, value));
  return LLVMConstBitCast(bits, scalar_type(context, type));
}

LLVMValueRef llvm_value(const Function *function, const Instruction *instruction) {
  if (instruction->op != OP_CONST)
    return llvm_import(function, function->values[instruction->number]);
  LLVMValueRef lanes[MAX_PIECE_LANES];
  for (guint i = 0; i < instruction->lanes; i++)
    lanes[i] = scalar_constant(function->unit->context, instruction->type, instruction->values[i]);
  return instruction->lanes > 1 ? LLVMConstVector(lanes, instruction->lanes) : lanes[0];
}

LLVMValueRef llvm_conversion(Function *function, LLVMValueRef value, ScalarType from,
                             const Instruction *result) {
  LLVMTypeRef type = type_of(function, result);
  LLVMOpcode opcode =
      LLVMGetCastOpcode(value, scalar_is_signed(from), type, scalar_is_signed(result->type));
  return LLVMBuildCast(function->builder, opcode, value, type, "");
}

LLVMValueRef llvm_intrinsic(Function *function, const char *name, LLVMTypeRef *overloads,
                            guint n_overloads, LLVMValueRef *arguments, guint count) {
  LLVMValueRef callee = LLVMGetIntrinsicDeclaration(
      function->unit->module, LLVMLookupIntrinsicID(name, strlen(name)), overloads, n_overloads);
  return LLVMBuildCall2(function->builder, LLVMGlobalGetValueType(callee), callee, arguments, count,
                        "");
}

typedef enum { FORM_FLOAT, FORM_SIGNED, FORM_UNSIGNED, N_FORMS } Form;

static const char *const intrinsics[N_OPS][N_FORMS] = {
    [OP_EXP2] = {"llvm.exp2"},
    [OP_LOG2] = {"llvm.log2"},
    [OP_SIN] = {"llvm.sin"},
    [OP_SQRT] = {"llvm.sqrt"},
    [OP_TRUNC] = {"llvm.trunc"},
    [OP_POW] = {"llvm.pow"},
    [OP_MULACC] = {"llvm.fma"},
    [OP_MAX] = {"llvm.maximum", "llvm.smax", "llvm.umax"},
    [OP_MIN] = {"llvm.minimum", "llvm.smin", "llvm.umin"},
};

static const LLVMOpcode opcodes[N_OPS][N_FORMS] = {
    [OP_ADD] = {LLVMFAdd, LLVMAdd, LLVMAdd},
    [OP_MUL] = {LLVMFMul, LLVMMul, LLVMMul},
    [OP_FDIV] = {LLVMFDiv},
    [OP_CDIV] = {0, LLVMSDiv, LLVMUDiv},
    [OP_CMOD] = {0, LLVMSRem, LLVMURem},
    [OP_AND] = {0, LLVMAnd, LLVMAnd},
    [OP_OR] = {0, LLVMOr, LLVMOr},
    [OP_XOR] = {0, LLVMXor, LLVMXor},
    [OP_SHL] = {0, LLVMShl, LLVMShl},
    [OP_SHR] = {0, LLVMAShr, LLVMLShr},
};

static const int predicates[N_OPS][N_FORMS] = {
    [OP_CMPLT] = {LLVMRealOLT, LLVMIntSLT, LLVMIntULT},
    [OP_CMPNE] = {LLVMRealUNE, LLVMIntNE, LLVMIntNE},
    [OP_CMPEQ] = {LLVMRealOEQ, LLVMIntEQ, LLVMIntEQ},
};

static Form form_of(const Instruction *instruction) {
  ScalarType type = instruction->operands[0]->type;
  if (scalar_is_float(type))
    return FORM_FLOAT;
  /* Unsigned division by a constant takes fewer instructions. */
  if (op_in(instruction->op, OPS_DIVISION) && instruction->non_negative)
    return FORM_UNSIGNED;
  return scalar_is_signed(type) ? FORM_SIGNED : FORM_UNSIGNED;
}

static LLVMValueRef build_operator(Function *function, const Instruction *instruction,
                                   LLVMValueRef a, LLVMValueRef b) {
  LLVMBuilderRef builder = function->builder;
  Op op = instruction->op;
  Form form = form_of(instruction);
  if (op_in(op, OPS_COMPARISON))
    return form == FORM_FLOAT ? LLVMBuildFCmp(builder, predicates[op][form], a, b, "")
                              : LLVMBuildICmp(builder, predicates[op][form], a, b, "");
  if (op == OP_ADD && instruction->no_wrap)
    return LLVMBuildNSWAdd(builder, a, b, "");
  if (op == OP_MUL && instruction->no_wrap)
    return LLVMBuildNSWMul(builder, a, b, "");
  return LLVMBuildBinOp(builder, opcodes[op][form], a, b, "");
}

LLVMValueRef llvm_elementwise(Function *function, const Instruction *instruction) {
  LLVMValueRef operands[MAX_OPERANDS] = {0};
  guint count = 0;
  for (; instruction->operands[count] != NULL; count++)
    operands[count] = llvm_value(function, instruction->operands[count]);
  LLVMTypeRef type = type_of(function, instruction);
  if (instruction->op == OP_WHERE)
    return LLVMBuildSelect(function->builder, operands[0], operands[1], operands[2], "");
  if (instruction->op == OP_CAST)
    return llvm_conversion(function, operands[0], instruction->operands[0]->type, instruction);
  if (instruction->op == OP_BITCAST)
    return LLVMBuildBitCast(function->builder, operands[0], type, "");
  const char *intrinsic = intrinsics[instruction->op][form_of(instruction)];
  if (intrinsic != NULL)
    return llvm_intrinsic(function, intrinsic, &type, 1, operands, count);
  return build_operator(function, instruction, operands[0], operands[1]);
}
