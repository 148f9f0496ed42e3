/* What only NVIDIA's GPUs have: positions in a grid, barriers and tensor cores. */
#include <llvm/Config/llvm-config.h>

#include "backends/llvm/function.h"

enum { REGISTER_BYTES = 4, MAX_PRODUCT_REGISTERS = 16, MAX_BLOCK_THREADS = 1024 };

/* The bound is on the product of the sizes, so one number serves a block of any shape. */
void llvm_gpu_bound_launch(Function *function) {
  gint64 sizes[LAUNCH_DIMS];
  launch_largest_work_group(&function->code->launch, sizes);
  gint threads = (gint)MIN(grid_volume(sizes), MAX_BLOCK_THREADS);
#if LLVM_VERSION_MAJOR >= 21
  g_autofree char *text = g_strdup_printf("%d", threads);
  LLVMAddTargetDependentFunctionAttr(function->function, "nvvm.maxntid", text);
#else
  static const char key[] = "maxntidx";
  LLVMContextRef context = function->unit->context;
  LLVMMetadataRef fields[] = {LLVMValueAsMetadata(function->function),
                              LLVMMDStringInContext2(context, key, strlen(key)),
                              LLVMValueAsMetadata(llvm_integer(context, TYPE_INT32, threads))};
  LLVMMetadataRef annotation = LLVMMDNodeInContext2(context, fields, G_N_ELEMENTS(fields));
  LLVMAddNamedMetadataOperand(function->unit->module, "nvvm.annotations",
                              LLVMMetadataAsValue(context, annotation));
#endif
}

LLVMValueRef llvm_gpu_position(Function *function, const Instruction *special) {
  g_autofree char *name =
      g_strdup_printf("llvm.nvvm.read.ptx.sreg.%s.%c",
                      special->axis == AXIS_LOCAL ? "tid" : "ctaid", "xyz"[special->dim]);
  return llvm_conversion(function, llvm_intrinsic(function, name, NULL, 0, NULL, 0), TYPE_UINT32,
                         special);
}

LLVMValueRef llvm_gpu_barrier(Function *function) {
  LLVMValueRef barrier = llvm_integer(function->unit->context, TYPE_INT32, 0);
  /* LLVM 21 renamed it. */
  static const char newer[] = "llvm.nvvm.barrier.cta.sync.aligned.all";
  if (LLVMLookupIntrinsicID(newer, strlen(newer)) != 0)
    return llvm_intrinsic(function, newer, NULL, 0, &barrier, 1);
  return llvm_intrinsic(function, "llvm.nvvm.barrier0", NULL, 0, NULL, 0);
}

/* Tensor cores. Inline PTX covers every shape alike, where LLVM's intrinsics lack FP8. */

static guint register_count(const Instruction *operand) {
  return operand->lanes * scalar_size(operand->type) / REGISTER_BYTES;
}

static const char *input_type_name(ScalarType type) {
  static const char *const names[N_SCALAR_TYPES] = {
      [TYPE_FP8E4M3] = "e4m3",  [TYPE_FP8E5M2] = "e5m2", [TYPE_FLOAT16] = "f16",
      [TYPE_BFLOAT16] = "bf16", [TYPE_FLOAT32] = "tf32",
  };
  return names[type];
}

static LLVMValueRef product_assembly(const Instruction *wmma, LLVMTypeRef type) {
  const TensorCore *core = wmma->core;
  const char *input = input_type_name(core->input);
  const char *output = core->output == TYPE_FLOAT16 ? "f16" : "f32";
  g_autoptr(GString) text = g_string_new(NULL);
  g_autoptr(GString) constraints = g_string_new(NULL);
  g_string_printf(text, "mma.sync.aligned.m%un%uk%u.row.col.%s.%s.%s.%s", core->m, core->n, core->k,
                  output, input, input, output);
  const Instruction *groups[] = {wmma, wmma->operands[0], wmma->operands[1], wmma->operands[2]};
  for (guint group = 0, number = 0; group < G_N_ELEMENTS(groups); group++) {
    for (guint i = 0; i < register_count(groups[group]); i++, number++) {
      g_string_append_printf(text, "%s$%u", i == 0 ? " {" : ", ", number);
      g_string_append_printf(constraints, "%s%sr", number > 0 ? "," : "", group == 0 ? "=" : "");
    }
    g_string_append(text, group + 1 < G_N_ELEMENTS(groups) ? "}," : "};");
  }
  return LLVMGetInlineAsm(type, text->str, text->len, constraints->str, constraints->len, TRUE,
                          FALSE, LLVMInlineAsmDialectATT, FALSE);
}

/* Returns how many 32-bit registers the operand fills. */
static guint build_registers(Function *function, const Instruction *operand,
                             LLVMValueRef *registers) {
  LLVMContextRef context = function->unit->context;
  guint count = register_count(operand);
  LLVMValueRef words = LLVMBuildBitCast(function->builder, llvm_value(function, operand),
                                        LLVMVectorType(LLVMInt32TypeInContext(context), count), "");
  for (guint i = 0; i < count; i++)
    registers[i] =
        LLVMBuildExtractElement(function->builder, words, llvm_integer(context, TYPE_INT32, i), "");
  return count;
}

static LLVMValueRef build_from_registers(Function *function, const Instruction *wmma,
                                         LLVMValueRef registers) {
  LLVMContextRef context = function->unit->context;
  LLVMValueRef words = LLVMGetPoison(llvm_type(context, TYPE_INT32, register_count(wmma)));
  for (guint i = 0; i < register_count(wmma); i++)
    words = LLVMBuildInsertElement(function->builder, words,
                                   LLVMBuildExtractValue(function->builder, registers, i, ""),
                                   llvm_integer(context, TYPE_INT32, i), "");
  return LLVMBuildBitCast(function->builder, words, type_of(function, wmma), "");
}

LLVMValueRef llvm_gpu_product(Function *function, const Instruction *wmma) {
  LLVMContextRef context = function->unit->context;
  LLVMValueRef registers[MAX_PRODUCT_REGISTERS];
  LLVMTypeRef types[MAX_PRODUCT_REGISTERS];
  guint count = 0;
  for (WmmaOperand i = 0; i < N_OPERANDS; i++)
    count += build_registers(function, wmma->operands[i], registers + count);
  for (guint i = 0; i < MAX_PRODUCT_REGISTERS; i++)
    types[i] = LLVMInt32TypeInContext(context);
  LLVMTypeRef type = LLVMFunctionType(
      LLVMStructTypeInContext(context, types, register_count(wmma), FALSE), types, count, FALSE);
  LLVMValueRef call =
      LLVMBuildCall2(function->builder, type, product_assembly(wmma, type), registers, count, "");
  LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex,
                           llvm_attribute(context, "convergent", 0));
  return build_from_registers(function, wmma, call);
}
