#include "backends/llvm/function.h"

#include <llvm-c/DebugInfo.h>

#include "backends/runtime/host.h"

enum { PTX_KERNEL_CONVENTION = 71 };

/* In instructions. Past the first two, LLVM's quadratic passes would take most of the time. */
enum { LONG_BLOCK = 4000, LONG_KERNEL = 20000, CUT_BLOCK = 500 };

/* The signature */

LLVMAttributeRef llvm_attribute(LLVMContextRef context, const char *name, guint64 value) {
  return LLVMCreateEnumAttribute(context, LLVMGetEnumAttributeKindForName(name, strlen(name)),
                                 value);
}

static void add_attribute(Function *function, guint index, const char *name, guint64 value) {
  LLVMAddAttributeAtIndex(function->function, index,
                          llvm_attribute(function->unit->context, name, value));
}

static void add_function_attributes(Function *function) {
  add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
  if (function->unit->is_gpu) {
    LLVMSetFunctionCallConv(function->function, PTX_KERNEL_CONVENTION);
    add_attribute(function, LLVMAttributeFunctionIndex, "convergent", 0);
    llvm_gpu_bound_launch(function);
    return;
  }
  /* Without the first two, LLVM splits 512-bit vectors in half on some processors. The probe keeps
   * a frame full of spills from stepping over the stack's guard page. */
  LLVMAddTargetDependentFunctionAttr(function->function, "prefer-vector-width", "512");
  LLVMAddTargetDependentFunctionAttr(function->function, "min-legal-vector-width", "512");
  LLVMAddTargetDependentFunctionAttr(function->function, "probe-stack", "inline-asm");
}

static LLVMTypeRef kernel_type(const LlvmUnit *unit, const Code *code) {
  g_autoptr(GPtrArray) types = g_ptr_array_new();
  for (guint i = 0; i < code->buffers->len; i++)
    if (buffer_is_parameter(code_buffer(code, i)))
      g_ptr_array_add(types, LLVMPointerTypeInContext(unit->context,
                                                      unit->is_gpu ? LLVM_GLOBAL : LLVM_GENERIC));
  for (guint i = 0; i < code->variables->len + !unit->is_gpu; i++)
    g_ptr_array_add(types, LLVMInt64TypeInContext(unit->context));
  return LLVMFunctionType(LLVMVoidTypeInContext(unit->context), (LLVMTypeRef *)types->pdata,
                          types->len, FALSE);
}

static LLVMValueRef name_parameter(Function *function, guint position, const char *name) {
  LLVMValueRef parameter = LLVMGetParam(function->function, position);
  LLVMSetValueName2(parameter, name, strlen(name));
  return parameter;
}

LLVMValueRef function_bind_buffer(Function *function, const Buffer *buffer, guint position) {
  add_attribute(function, position + 1, "noalias", 0);
  add_attribute(function, position + 1, "align", ARRAY_ALIGNMENT);
  if (!buffer->written)
    add_attribute(function, position + 1, "readonly", 0);
  return name_parameter(function, position, buffer->name);
}

static void set_origin(Function *function, gint origin) {
  if (function->unit->debug != NULL)
    LLVMSetCurrentDebugLocation2(
        function->builder,
        LLVMDIBuilderCreateDebugLocation(function->unit->context, (guint)(origin + 1), 0,
                                         LLVMGetSubprogram(function->function), NULL));
}

static void bind_parameters(Function *function) {
  const Code *code = function->code;
  guint position = 0;
  for (guint i = 0; i < code->buffers->len; i++) {
    const Buffer *buffer = code_buffer(code, i);
    set_origin(function, buffer->origin);
    function->buffers[i] = buffer_is_parameter(buffer)
                               ? function_bind_buffer(function, buffer, position++)
                               : llvm_storage(function, buffer);
  }
  function->first_variable = position;
  for (guint i = 0; i < code->variables->len; i++)
    name_parameter(function, position++, code_variable(code, i)->name);
  if (!function->unit->is_gpu)
    name_parameter(function, position, "thread");
}

static void add_subprogram(Function *function) {
  const LlvmUnit *unit = function->unit;
  gsize length = 0;
  const char *name = LLVMGetValueName2(function->function, &length);
  LLVMMetadataRef type =
      LLVMDIBuilderCreateSubroutineType(unit->debug, unit->file, NULL, 0, LLVMDIFlagZero);
  LLVMSetSubprogram(function->function,
                    LLVMDIBuilderCreateFunction(unit->debug, unit->file, name, length, "", 0,
                                                unit->file, 0, type, FALSE, TRUE, 0, LLVMDIFlagZero,
                                                TRUE));
}

/* Control flow */

LLVMBasicBlockRef function_add_block(Function *function, const char *name) {
  LLVMBasicBlockRef block =
      LLVMAppendBasicBlockInContext(function->unit->context, function->function, name);
  LLVMMoveBasicBlockAfter(block, LLVMGetInsertBlock(function->builder));
  return block;
}

/* Goes on in a new block, where `condition` holds or is NULL. */
static void enter_block(Function *function, const Instruction *opener, LLVMValueRef condition) {
  gboolean is_loop = opener->op == OP_RANGE;
  LLVMBasicBlockRef exit = function_add_block(function, is_loop ? "end" : "endif");
  LLVMBasicBlockRef body = function_add_block(function, is_loop ? "loop" : "if");
  if (condition != NULL)
    LLVMBuildCondBr(function->builder, condition, body, exit);
  else
    LLVMBuildBr(function->builder, body);
  function->exits[opener->number] = exit;
  LLVMPositionBuilderAtEnd(function->builder, body);
}

static LLVMValueRef build_below_count(Function *function, const Instruction *range,
                                      LLVMValueRef counter) {
  return LLVMBuildICmp(function->builder, scalar_is_signed(range->type) ? LLVMIntSLT : LLVMIntULT,
                       counter, llvm_value(function, range->operands[0]), "");
}

/* The test is at the bottom, with one more in front if there may be no turns. */
static LLVMValueRef build_range(Function *function, const Instruction *range) {
  LLVMValueRef zero = LLVMConstNull(type_of(function, range));
  LLVMBasicBlockRef before = LLVMGetInsertBlock(function->builder);
  enter_block(function, range, range->may_skip ? build_below_count(function, range, zero) : NULL);
  if (!range->may_repeat)
    return zero;
  char name[] = {axis_info(range->axis)->letter, '\0'};
  LLVMValueRef counter = LLVMBuildPhi(function->builder, LLVMTypeOf(zero), name);
  LLVMAddIncoming(counter, &zero, &before, 1);
  return counter;
}

static void build_back_edge(Function *function, const Instruction *range) {
  LLVMValueRef counter = llvm_value(function, range);
  LLVMValueRef one = llvm_integer(function->unit->context, range->type, 1);
  LLVMValueRef next = LLVMBuildNUWAdd(function->builder, counter, one, "");
  LLVMSetNSW(next, scalar_is_signed(range->type));
  LLVMBasicBlockRef latch = LLVMGetInsertBlock(function->builder);
  LLVMAddIncoming(counter, &next, &latch, 1);
  LLVMBuildCondBr(function->builder, build_below_count(function, range, next),
                  LLVMGetInstructionParent(counter), function->exits[range->number]);
}

static void build_end(Function *function, const Instruction *opener) {
  if (opener->op == OP_RANGE && opener->may_repeat)
    build_back_edge(function, opener);
  else
    LLVMBuildBr(function->builder, function->exits[opener->number]);
  LLVMPositionBuilderAtEnd(function->builder, function->exits[opener->number]);
}

/* LLVM does not merge a block whose address is taken into the one before. */
static void cut_block(Function *function) {
  LLVMBasicBlockRef rest = function_add_block(function, "rest");
  LLVMBlockAddress(function->function, rest);
  LLVMBuildBr(function->builder, rest);
  LLVMPositionBuilderAtEnd(function->builder, rest);
}

/* The body */

static LLVMValueRef build_parameter(Function *function, guint position, const Instruction *result) {
  LLVMValueRef parameter = LLVMGetParam(function->function, function->first_variable + position);
  return llvm_conversion(function, parameter, TYPE_INT64, result);
}

static LLVMValueRef build_instruction(Function *function, const Instruction *instruction) {
  switch (instruction->op) {
  case OP_DEFINE_VAR:
    return build_parameter(function, instruction->variable->number, instruction);
  case OP_SPECIAL:
    return function->unit->is_gpu
               ? llvm_gpu_position(function, instruction)
               : build_parameter(function, function->code->variables->len, instruction);
  case OP_RANGE:
    return build_range(function, instruction);
  case OP_IF:
    enter_block(function, instruction, llvm_value(function, instruction->operands[0]));
    return NULL;
  case OP_END:
  case OP_ENDIF:
    build_end(function, instruction->operands[0]);
    return NULL;
  case OP_LOAD:
  case OP_STORE:
    return llvm_access(function, instruction);
  case OP_GEP:
    return llvm_shuffle(function, instruction);
  case OP_BARRIER:
    return llvm_gpu_barrier(function);
  case OP_WMMA:
    return llvm_gpu_product(function, instruction);
  default:
    return llvm_elementwise(function, instruction);
  }
}

static LLVMBuilderRef begin_body(const LlvmUnit *unit, LLVMValueRef function) {
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(unit->context);
  LLVMPositionBuilderAtEnd(builder,
                           LLVMAppendBasicBlockInContext(unit->context, function, "entry"));
  return builder;
}

LLVMValueRef llvm_declare_kernel(LlvmUnit *unit, const Code *code) {
  return LLVMAddFunction(unit->module, code->name, kernel_type(unit, code));
}

void function_begin(Function *function, LLVMValueRef declared) {
  function->function = declared;
  function->builder = begin_body(function->unit, declared);
  add_function_attributes(function);
  if (function->unit->debug != NULL)
    add_subprogram(function);
  set_origin(function, -1);
}

void function_build(Function *function, const Instruction *instruction) {
  set_origin(function, instruction->origin);
  function->values[instruction->number] = build_instruction(function, instruction);
}

void function_end(Function *function) {
  set_origin(function, -1);
  LLVMBuildRetVoid(function->builder);
  LLVMDisposeBuilder(function->builder);
}

static gboolean is_long(const Code *code) {
  guint start = 0;
  for (guint i = 0; i < code->body->len && i - start <= LONG_BLOCK; i++)
    if (code_instruction(code, i)->block != code_instruction(code, start)->block)
      start = i;
  return code->body->len - start > LONG_BLOCK || code->body->len > LONG_KERNEL;
}

/* Short blocks are enough for PTX, whose registers LLVM does not allocate. */
static void build_body(Function *function) {
  const Code *code = function->code;
  gboolean needs_cuts = is_long(code);
  if (needs_cuts && !function->unit->is_gpu) {
    llvm_build_in_parts(function);
    return;
  }
  for (guint i = 0; i < code->body->len; i++) {
    if (needs_cuts && (i + 1) % CUT_BLOCK == 0)
      cut_block(function);
    function_build(function, code_instruction(code, i));
  }
}

LLVMValueRef llvm_add_kernel(LlvmUnit *unit, const Code *code) {
  g_autofree LLVMValueRef *values = g_new0(LLVMValueRef, code->body->len);
  g_autofree LLVMBasicBlockRef *exits = g_new0(LLVMBasicBlockRef, code->body->len);
  g_autofree LLVMValueRef *buffers = g_new0(LLVMValueRef, code->buffers->len);
  Function function = {unit, code, .values = values, .exits = exits, .buffers = buffers};
  function_begin(&function, llvm_declare_kernel(unit, code));
  bind_parameters(&function);
  build_body(&function);
  function_end(&function);
  return function.function;
}

/* The entry */

static LLVMValueRef build_element(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef array,
                                  gsize position) {
  LLVMValueRef index = llvm_integer(LLVMGetTypeContext(type), TYPE_INT64, (gint64)position);
  return LLVMBuildGEP2(builder, type, array, &index, 1, "");
}

static LLVMValueRef build_fetch(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef array,
                                gsize position) {
  return LLVMBuildLoad2(builder, type, build_element(builder, type, array, position), "");
}

void llvm_add_entry(LlvmUnit *unit, const Code *code, LLVMValueRef kernel) {
  enum { BUFFERS, VARIABLES, THREAD, SCRATCH, N_PARAMETERS };
  LLVMTypeRef pointer = LLVMPointerTypeInContext(unit->context, LLVM_GENERIC);
  LLVMTypeRef int64 = LLVMInt64TypeInContext(unit->context);
  LLVMTypeRef types[N_PARAMETERS] = {pointer, pointer, int64, pointer};
  LLVMTypeRef type =
      LLVMFunctionType(LLVMVoidTypeInContext(unit->context), types, N_PARAMETERS, FALSE);
  g_autofree char *name = g_strconcat(HOST_ENTRY_PREFIX, code->name, NULL);
  LLVMValueRef entry = LLVMAddFunction(unit->module, name, type);
  LLVMValueRef given[N_PARAMETERS];
  LLVMGetParams(entry, given);
  LLVMBuilderRef builder = begin_body(unit, entry);

  g_autoptr(GPtrArray) arguments = g_ptr_array_new();
  for (guint i = 0; i < code->buffers->len; i++) {
    const Buffer *buffer = code_buffer(code, i);
    if (buffer->in_scratch)
      g_ptr_array_add(arguments, build_element(builder, LLVMInt8TypeInContext(unit->context),
                                               given[SCRATCH], buffer->scratch_offset));
    else if (buffer_is_parameter(buffer))
      g_ptr_array_add(arguments, build_fetch(builder, pointer, given[BUFFERS], buffer->slot));
  }
  for (guint i = 0; i < code->variables->len; i++)
    g_ptr_array_add(
        arguments, build_fetch(builder, int64, given[VARIABLES], code_variable(code, i)->position));
  g_ptr_array_add(arguments, given[THREAD]);
  LLVMBuildCall2(builder, LLVMGlobalGetValueType(kernel), kernel, (LLVMValueRef *)arguments->pdata,
                 arguments->len, "");
  LLVMBuildRetVoid(builder);
  LLVMDisposeBuilder(builder);
}
