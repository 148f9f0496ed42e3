/* Private to this folder: one kernel's Code as an LLVM function. */
#pragma once

#include "backends/llvm/machine.h"

/* NVPTX's address spaces. */
enum { LLVM_GENERIC = 0, LLVM_GLOBAL = 1, LLVM_SHARED = 3 };

typedef struct Frame Frame;

typedef struct {
  LlvmUnit *unit;
  const Code *code;
  LLVMValueRef function;
  LLVMBuilderRef builder;
  LLVMValueRef *values;     /* by an instruction's number */
  LLVMBasicBlockRef *exits; /* the same: what follows a RANGE's or an IF's block */
  LLVMValueRef *buffers;    /* by a Buffer's number */
  guint first_variable;     /* among the parameters */
  Frame *frame;             /* NULL unless the kernel is in parts */
} Function;

LLVMValueRef llvm_add_kernel(LlvmUnit *unit, const Code *code);
/* One whose code is elsewhere. */
LLVMValueRef llvm_declare_kernel(LlvmUnit *unit, const Code *code);
void llvm_add_entry(LlvmUnit *unit, const Code *code, LLVMValueRef kernel);

/* Makes `declared` the function, and starts its body. */
void function_begin(Function *function, LLVMValueRef declared);
/* Gives the parameter at `position`, which nothing else points into. */
LLVMValueRef function_bind_buffer(Function *function, const Buffer *buffer, guint position);
void function_build(Function *function, const Instruction *instruction);
void function_end(Function *function);

/* A new block, placed after the current one. */
LLVMBasicBlockRef function_add_block(Function *function, const char *name);
LLVMAttributeRef llvm_attribute(LLVMContextRef context, const char *name, guint64 value);

/* arithmetic.c */

LLVMTypeRef llvm_type(LLVMContextRef context, ScalarType scalar, guint lanes);
LLVMValueRef llvm_integer(LLVMContextRef context, ScalarType type, gint64 number);
LLVMValueRef llvm_value(const Function *function, const Instruction *instruction);
LLVMValueRef llvm_conversion(Function *function, LLVMValueRef value, ScalarType from,
                             const Instruction *result);
/* `overloads` are the types that pick among the intrinsic's forms. */
LLVMValueRef llvm_intrinsic(Function *function, const char *name, LLVMTypeRef *overloads,
                            guint n_overloads, LLVMValueRef *arguments, guint count);
LLVMValueRef llvm_elementwise(Function *function, const Instruction *instruction);

static inline LLVMTypeRef type_of(const Function *function, const Instruction *instruction) {
  return llvm_type(function->unit->context, instruction->type, instruction->lanes);
}

/* parts.c */

/* The body of a long kernel for the host. */
void llvm_build_in_parts(Function *kernel);
/* `value`, which another part may have made. */
LLVMValueRef llvm_import(const Function *function, LLVMValueRef value);

/* shuffle.c */

LLVMValueRef llvm_shuffle(Function *function, const Instruction *shuffle);

/* memory.c */

/* A buffer that is not a parameter. */
LLVMValueRef llvm_storage(Function *function, const Buffer *buffer);
LLVMValueRef llvm_access(Function *function, const Instruction *access);
/* One lane of a LOAD, as a load of its own at the same place. NULL where that would not pay. */
LLVMValueRef llvm_lane_load(Function *function, Lane lane);

/* nvptx.c */

/* Tells ptxas how many threads share a block's registers. */
void llvm_gpu_bound_launch(Function *function);
LLVMValueRef llvm_gpu_position(Function *function, const Instruction *special);
LLVMValueRef llvm_gpu_barrier(Function *function);
LLVMValueRef llvm_gpu_product(Function *function, const Instruction *wmma);
