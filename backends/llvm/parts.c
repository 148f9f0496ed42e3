/* A long kernel for the host, as a function that calls its parts.
 *
 * LLVM's instruction selection and its schedulers take time quadratic in the length of a block, and
 * its register allocator in the number of values that are live at once, which includes all that it
 * hoists out of a loop. Short blocks would bound only the former, so each run of statements becomes
 * a function. A loop or an IF that is too long for one stays in the kernel, around its own parts.
 *
 * A value that another function needs gets a slot in the kernel's *frame*: it is stored once, where
 * it is made, and loaded where it is used. */
#include "backends/llvm/function.h"
#include "backends/llvm/order.h"

/* In instructions. A part of nothing but stores takes cubic time, and a call costs next to none. */
enum { MAX_PART = 160 };

struct Frame {
  LLVMValueRef storage; /* the kernel's alloca, which grows */
  gsize bytes;
  GHashTable *offsets; /* of each LLVM value that has a slot */
  GHashTable *copies;  /* the last load of each */
};

/* A part gets the frame twice, since it never reads a slot that it writes. Its buffers follow. */
typedef enum { FRAME_TO_READ, FRAME_TO_WRITE, N_FRAMES } FrameUse;

/* The frame */

static LLVMValueRef owner_of(const Frame *frame, LLVMValueRef value) {
  LLVMValueRef instruction = LLVMIsAArgument(value) ? frame->storage : value;
  return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

static guint alignment_of(const Function *function, LLVMValueRef value) {
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(function->unit->module);
  return MIN(LLVMABIAlignmentOfType(layout, LLVMTypeOf(value)), ARRAY_ALIGNMENT);
}

static LLVMValueRef build_slot(const Function *function, LLVMBuilderRef builder, LLVMValueRef value,
                               FrameUse use) {
  const Frame *frame = function->frame;
  LLVMContextRef context = function->unit->context;
  LLVMValueRef owner = LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder));
  LLVMValueRef base =
      owner == owner_of(frame, frame->storage) ? frame->storage : LLVMGetParam(owner, use);
  gsize offset = GPOINTER_TO_SIZE(g_hash_table_lookup(frame->offsets, value));
  LLVMValueRef index = llvm_integer(context, TYPE_INT64, (gint64)offset);
  return LLVMBuildGEP2(builder, LLVMInt8TypeInContext(context), base, &index, 1, "");
}

static void position_after(LLVMBuilderRef builder, LLVMValueRef instruction) {
  LLVMValueRef next = LLVMGetNextInstruction(instruction);
  while (next != NULL && LLVMIsAPHINode(next))
    next = LLVMGetNextInstruction(next);
  LLVMPositionBuilder(builder, LLVMGetInstructionParent(instruction), next);
}

static void add_slot(const Function *function, LLVMValueRef value) {
  Frame *frame = function->frame;
  LLVMContextRef context = function->unit->context;
  gsize alignment = alignment_of(function, value);
  gsize offset = (frame->bytes + alignment - 1) / alignment * alignment;
  frame->bytes = offset + LLVMABISizeOfType(LLVMGetModuleDataLayout(function->unit->module),
                                            LLVMTypeOf(value));
  LLVMSetOperand(frame->storage, 0, llvm_integer(context, TYPE_INT64, (gint64)frame->bytes));
  g_hash_table_insert(frame->offsets, value, GSIZE_TO_POINTER(offset));

  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  position_after(builder, LLVMIsAArgument(value) ? frame->storage : value);
  LLVMValueRef slot = build_slot(function, builder, value, FRAME_TO_WRITE);
  LLVMSetAlignment(LLVMBuildStore(builder, value, slot), (guint)alignment);
  LLVMDisposeBuilder(builder);
}

LLVMValueRef llvm_import(const Function *function, LLVMValueRef value) {
  const Frame *frame = function->frame;
  if (frame == NULL || LLVMIsConstant(value) || owner_of(frame, value) == function->function)
    return value;
  LLVMValueRef copy = g_hash_table_lookup(frame->copies, value);
  if (copy == NULL)
    add_slot(function, value);
  else if (LLVMGetInstructionParent(copy) == LLVMGetInsertBlock(function->builder))
    return copy;
  LLVMValueRef slot = build_slot(function, function->builder, value, FRAME_TO_READ);
  copy = LLVMBuildLoad2(function->builder, LLVMTypeOf(value), slot, "");
  LLVMSetAlignment(copy, alignment_of(function, value));
  g_hash_table_insert(frame->copies, value, copy);
  return copy;
}

/* The parts */

/* How many of the instructions, from the first on, are whole statements that fit in a part. */
static guint measure_part(const Instruction *const *instructions, guint count) {
  guint whole = 0, depth = 0;
  for (guint i = 0; i < MIN(count, MAX_PART) && !reads_parameter(instructions[i]); i++) {
    if (closes_block(instructions[i]) && depth-- == 0)
      break;
    depth += (guint)opens_block(instructions[i]);
    whole = depth == 0 ? i + 1 : whole;
  }
  return whole;
}

static GPtrArray *buffers_used(const Instruction *const *instructions, guint count) {
  GPtrArray *used = g_ptr_array_new();
  for (guint i = 0; i < count; i++)
    if (accesses_memory(instructions[i]) && !g_ptr_array_find(used, instructions[i]->buffer, NULL))
      g_ptr_array_add(used, (gpointer)instructions[i]->buffer);
  return used;
}

static LLVMValueRef declare_part(const Function *kernel, guint n_pointers) {
  LLVMContextRef context = kernel->unit->context;
  g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, n_pointers);
  for (guint i = 0; i < n_pointers; i++)
    types[i] = LLVMPointerTypeInContext(context, LLVM_GENERIC);
  g_autofree char *name = g_strconcat(kernel->code->name, ".part", NULL);
  LLVMValueRef part =
      LLVMAddFunction(kernel->unit->module, name,
                      LLVMFunctionType(LLVMVoidTypeInContext(context), types, n_pointers, FALSE));
  LLVMSetLinkage(part, LLVMInternalLinkage);
  return part;
}

static void call_part(Function *kernel, const Instruction *const *instructions, guint count) {
  g_autoptr(GPtrArray) used = buffers_used(instructions, count);
  g_autofree LLVMValueRef *buffers = g_new(LLVMValueRef, kernel->code->buffers->len);
  Function part = *kernel;
  part.buffers = buffers;
  function_begin(&part, declare_part(kernel, N_FRAMES + used->len));
  g_autoptr(GPtrArray) arguments = g_ptr_array_new();
  for (FrameUse use = 0; use < N_FRAMES; use++) {
    g_ptr_array_add(arguments, kernel->frame->storage);
    function_bind_buffer(&part, &(Buffer){.written = use == FRAME_TO_WRITE, .name = "frame"}, use);
  }
  for (guint i = 0; i < used->len; i++) {
    const Buffer *buffer = used->pdata[i];
    g_ptr_array_add(arguments, kernel->buffers[buffer->number]);
    buffers[buffer->number] = function_bind_buffer(&part, buffer, N_FRAMES + i);
  }
  for (guint i = 0; i < count; i++)
    function_build(&part, instructions[i]);
  function_end(&part);
  LLVMBuildCall2(kernel->builder, LLVMGlobalGetValueType(part.function), part.function,
                 (LLVMValueRef *)arguments->pdata, arguments->len, "");
}

void llvm_build_in_parts(Function *kernel) {
  LLVMContextRef context = kernel->unit->context;
  g_autoptr(GHashTable) offsets = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
  Frame frame = {LLVMBuildArrayAlloca(kernel->builder, LLVMInt8TypeInContext(context),
                                      llvm_integer(context, TYPE_INT64, 0), "frame"),
                 .offsets = offsets, .copies = copies};
  LLVMSetAlignment(frame.storage, ARRAY_ALIGNMENT);
  kernel->frame = &frame;
  g_autoptr(GPtrArray) order = code_order_for_parts(kernel->code);
  for (guint i = 0, count = 0; i < order->len; i += MAX(count, 1)) {
    const Instruction *const *rest = (const Instruction *const *)order->pdata + i;
    count = measure_part(rest, order->len - i);
    if (count > 0)
      call_part(kernel, rest, count);
    else
      function_build(kernel, *rest);
  }
  kernel->frame = NULL;
}
