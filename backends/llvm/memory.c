/* Registers, shared memory, loads and stores. */
#include <llvm/Config/llvm-config.h>

#include "backends/llvm/function.h"

#define ZEROS_NAME "zeros"

static LLVMValueRef add_global(Function *function, LLVMValueRef contents, const char *name,
                               guint space) {
  LLVMValueRef global =
      LLVMAddGlobalInAddressSpace(function->unit->module, LLVMTypeOf(contents), name, space);
  LLVMSetInitializer(global, contents);
  LLVMSetLinkage(global, LLVMInternalLinkage);
  LLVMSetAlignment(global, ARRAY_ALIGNMENT);
  return global;
}

LLVMValueRef llvm_storage(Function *function, const Buffer *buffer) {
  LLVMContextRef context = function->unit->context;
  LLVMTypeRef type = LLVMArrayType2(llvm_type(context, buffer->type, 1), (guint64)buffer->size);
  if (buffer->space == SPACE_LOCAL) {
    g_autofree char *name = g_strconcat(function->code->name, "_", buffer->name, NULL);
    return add_global(function, LLVMGetUndef(type), name, LLVM_SHARED);
  }
  LLVMValueRef storage = LLVMBuildAlloca(function->builder, type, buffer->name);
  LLVMSetAlignment(storage, ARRAY_ALIGNMENT);
  /* An undefined offset could pass a gate and then turn out to be something else. */
  if (function->code->confined)
    LLVMBuildMemSet(function->builder, storage, llvm_integer(context, TYPE_UINT8, 0),
                    llvm_integer(context, TYPE_INT64, (gint64)buffer_bytes(buffer)),
                    ARRAY_ALIGNMENT);
  return storage;
}

static LLVMValueRef build_step(LLVMBuilderRef builder, LLVMTypeRef element, LLVMValueRef pointer,
                               gint64 distance) {
  LLVMValueRef offset = llvm_integer(LLVMGetTypeContext(element), TYPE_INT64, distance);
  return distance == 0 ? pointer : LLVMBuildGEP2(builder, element, pointer, &offset, 1, "");
}

static LLVMValueRef build_address(Function *function, const Instruction *access) {
  const Instruction *offset = access->operands[ACCESS_OFFSET];
  gint64 displacement = access->displacement;
  /* Accesses that differ by a constant then share one pointer, however far LLVM hoists it. */
  while (offset->op == OP_ADD && offset->no_wrap && offset->operands[1]->op == OP_CONST &&
         offset->type == TYPE_INT32) {
    displacement += offset->operands[1]->values[0].i;
    offset = offset->operands[0];
  }
  LLVMTypeRef element = llvm_type(function->unit->context, access->type, 1);
  LLVMValueRef index = LLVMBuildIntCast2(function->builder, llvm_value(function, offset),
                                         LLVMInt64TypeInContext(function->unit->context),
                                         scalar_is_signed(offset->type), "");
  LLVMValueRef pointer = LLVMBuildGEP2(function->builder, element,
                                       function->buffers[access->buffer->number], &index, 1, "");
  return build_step(function->builder, element, pointer, displacement);
}

static LLVMValueRef build_plain_access(Function *function, const Instruction *access,
                                       LLVMValueRef address) {
  LLVMValueRef result =
      access->op == OP_LOAD
          ? LLVMBuildLoad2(function->builder, type_of(function, access), address, "")
          : LLVMBuildStore(function->builder, llvm_value(function, access->operands[ACCESS_VALUE]),
                           address);
  LLVMSetAlignment(result, access->alignment);
  return result;
}

static LLVMValueRef build_branching_access(Function *function, const Instruction *access,
                                           LLVMValueRef address, LLVMValueRef gate) {
  LLVMBasicBlockRef after = function_add_block(function, "gated");
  LLVMBasicBlockRef paths[] = {LLVMGetInsertBlock(function->builder),
                               function_add_block(function, "gate")};
  LLVMBuildCondBr(function->builder, gate, paths[1], after);
  LLVMPositionBuilderAtEnd(function->builder, paths[1]);
  LLVMValueRef values[] = {LLVMConstNull(type_of(function, access)),
                           build_plain_access(function, access, address)};
  LLVMBuildBr(function->builder, after);
  LLVMPositionBuilderAtEnd(function->builder, after);
  if (access->op == OP_STORE)
    return NULL;
  LLVMValueRef result = LLVMBuildPhi(function->builder, type_of(function, access), "");
  LLVMAddIncoming(result, values, paths, G_N_ELEMENTS(paths));
  return result;
}

/* LLVM 22 made the alignment an attribute of the address, where it was the argument after it. */
static LLVMValueRef build_masked_access(Function *function, const Instruction *access,
                                        LLVMValueRef address, LLVMValueRef mask) {
  LLVMContextRef context = function->unit->context;
  gboolean is_load = access->op == OP_LOAD;
  LLVMTypeRef overloads[] = {type_of(function, access), LLVMTypeOf(address)};
  LLVMValueRef arguments[4];
  guint count = 0;
  if (!is_load)
    arguments[count++] = llvm_value(function, access->operands[ACCESS_VALUE]);
  arguments[count++] = address;
  if (LLVM_VERSION_MAJOR < 22)
    arguments[count++] = llvm_integer(context, TYPE_INT32, access->alignment);
  arguments[count++] = mask;
  if (is_load)
    arguments[count++] = LLVMConstNull(overloads[0]);
  LLVMValueRef call = llvm_intrinsic(function, is_load ? "llvm.masked.load" : "llvm.masked.store",
                                     overloads, G_N_ELEMENTS(overloads), arguments, count);
  if (LLVM_VERSION_MAJOR >= 22)
    LLVMAddCallSiteAttribute(call, is_load ? 1 : 2,
                             llvm_attribute(context, "align", access->alignment));
  return call;
}

static LLVMValueRef zeros(Function *function) {
  LLVMValueRef global = LLVMGetNamedGlobal(function->unit->module, ZEROS_NAME);
  if (global != NULL)
    return global;
  LLVMTypeRef type =
      LLVMArrayType2(LLVMInt64TypeInContext(function->unit->context), MAX_PIECE_LANES);
  global = add_global(function, LLVMConstNull(type), ZEROS_NAME, LLVM_GENERIC);
  LLVMSetGlobalConstant(global, TRUE);
  return global;
}

static gboolean is_host_memory_load(const Function *function, const Instruction *instruction) {
  return instruction->op == OP_LOAD && !function->unit->is_gpu &&
         buffer_is_parameter(instruction->buffer);
}

LLVMValueRef llvm_access(Function *function, const Instruction *access) {
  LLVMValueRef address = build_address(function, access);
  if (access->operands[ACCESS_GATE] == NULL)
    return build_plain_access(function, access, address);
  LLVMValueRef gate = llvm_value(function, access->operands[ACCESS_GATE]);
  if (access->operands[ACCESS_GATE]->lanes > 1)
    return build_masked_access(function, access, address, gate);
  if (!is_host_memory_load(function, access))
    return build_branching_access(function, access, address, gate);
  /* Reading zeros from elsewhere takes no branch. */
  return build_plain_access(function, access,
                            LLVMBuildSelect(function->builder, gate, address, zeros(function), ""));
}

LLVMValueRef llvm_lane_load(Function *function, Lane lane) {
  LLVMValueRef wide = llvm_value(function, lane.from);
  if (lane.from->lanes == 1 || !is_host_memory_load(function, lane.from) || !LLVMIsALoadInst(wide))
    return NULL;
  LLVMTypeRef element = llvm_type(function->unit->context, lane.from->type, 1);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(function->unit->context);
  LLVMPositionBuilderBefore(builder, wide);
  LLVMValueRef address = build_step(builder, element, LLVMGetOperand(wide, 0), (gint64)lane.lane);
  LLVMValueRef load = LLVMBuildLoad2(builder, element, address, "");
  LLVMDisposeBuilder(builder);
  return load;
}
