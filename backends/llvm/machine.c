#include "backends/llvm/machine.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include "backends/llvm/function.h"
#include "backends/llvm/llvm.h"
#include "backends/runtime/host.h"
#include "core/base/error.h"

/* The lowering has already unrolled and vectorised, and what it chose is what should be timed. */
#define PASSES "function(sroa,early-cse,instsimplify,simplifycfg,loop-mssa(licm),adce)"

Capabilities llvm_capabilities(const Target *target) {
  if (target->has_work_groups)
    return (Capabilities){.name = "PTX",
                          .alu_lanes = 1,
                          .access_lanes = 8,
                          .half_ops = OPS(ADD) | OPS(MUL) | OPS(MULACC) | OPS_COMPARISON,
                          .has_work_groups = TRUE,
                          .tensor_cores = "cuda"};
  return (Capabilities){.name = "LLVM for a CPU",
                        .alu_lanes = host_vector_lanes(target),
                        .access_lanes = host_vector_lanes(target),
                        .any_lanes = TRUE,
                        .has_masks = TRUE,
                        .functions = OPS_TRANSCENDENTAL};
}

/* Takes `message`. */
static gboolean fail_with_message(ErrorCode code, char *message, GError **error) {
  fail(error, code, "LLVM: %.1000s", g_strchomp(message));
  LLVMDisposeMessage(message);
  return FALSE;
}

gboolean llvm_succeeded(LLVMErrorRef result, GError **error) {
  if (result == LLVMErrorSuccess)
    return TRUE;
  char *message = LLVMGetErrorMessage(result);
  fail(error, ERROR_COMPILE, "LLVM: %.1000s", message);
  LLVMDisposeErrorMessage(message);
  return FALSE;
}

/* Machines */

static gpointer register_targets(gpointer unused) {
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  LLVMInitializeNativeAsmParser();
#ifdef HAVE_NVPTX
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
#endif
  return NULL;
}

void llvm_register_targets(void) {
  static GOnce once = G_ONCE_INIT;
  g_once(&once, register_targets, NULL);
}

static LLVMTargetMachineRef machine_new(const char *triple, const char *processor,
                                        const char *features, GError **error) {
  llvm_register_targets();
  LLVMTargetRef target = NULL;
  char *message = NULL;
  if (LLVMGetTargetFromTriple(triple, &target, &message)) {
    fail_with_message(ERROR_UNAVAILABLE, message, error);
    return NULL;
  }
  return LLVMCreateTargetMachine(target, triple, processor, features, LLVMCodeGenLevelDefault,
                                 LLVMRelocPIC, LLVMCodeModelSmall);
}

static LLVMTargetMachineRef host_machine_new(GError **error) {
  char *triple = LLVMGetDefaultTargetTriple();
  char *processor = LLVMGetHostCPUName();
  char *features = LLVMGetHostCPUFeatures();
  LLVMTargetMachineRef machine = machine_new(triple, processor, features, error);
  LLVMDisposeMessage(triple);
  LLVMDisposeMessage(processor);
  LLVMDisposeMessage(features);
  return machine;
}

char *llvm_processor_name(void) {
  char *message = LLVMGetHostCPUName();
  char *name = g_strdup(message);
  LLVMDisposeMessage(message);
  return name;
}

static gboolean has_fp8_product(const Code *code) {
  for (guint i = 0; i < code->body->len; i++) {
    const Instruction *instruction = code_instruction(code, i);
    if (instruction->op == OP_WMMA && scalar_size(instruction->core->input) == 1)
      return TRUE;
  }
  return FALSE;
}

/* The oldest architecture that has the instructions; the driver builds PTX for any later one. */
static LLVMTargetMachineRef gpu_machine_new(const Code *const *codes, guint count, GError **error) {
  gboolean fp8 = FALSE;
  for (guint i = 0; i < count; i++)
    fp8 |= has_fp8_product(codes[i]);
  return machine_new("nvptx64-nvidia-cuda", fp8 ? "sm_89" : "sm_80", fp8 ? "+ptx84" : "+ptx70",
                     error);
}

/* Modules */

static void suit_module_to_machine(LlvmUnit *unit) {
  char *triple = LLVMGetTargetMachineTriple(unit->machine);
  LLVMSetTarget(unit->module, triple);
  LLVMDisposeMessage(triple);
  LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(unit->machine);
  LLVMSetModuleDataLayout(unit->module, layout);
  LLVMDisposeTargetData(layout);
}

static void add_module(LlvmUnit *unit) {
  unit->context = LLVMContextCreate();
  unit->module = LLVMModuleCreateWithNameInContext("uopviz", unit->context);
  suit_module_to_machine(unit);
}

static void add_line_tables(LlvmUnit *unit) {
  static const char flag[] = "Debug Info Version";
  LLVMValueRef version =
      LLVMConstInt(LLVMInt32TypeInContext(unit->context), LLVMDebugMetadataVersion(), FALSE);
  LLVMAddModuleFlag(unit->module, LLVMModuleFlagBehaviorWarning, flag, strlen(flag),
                    LLVMValueAsMetadata(version));
  unit->debug = LLVMCreateDIBuilder(unit->module);
  unit->file = LLVMDIBuilderCreateFile(unit->debug, "linear", strlen("linear"), "", 0);
  LLVMDIBuilderCreateCompileUnit(unit->debug, LLVMDWARFSourceLanguageC, unit->file, "", 0, TRUE, "",
                                 0, 0, "", 0, LLVMDWARFEmissionLineTablesOnly, 0, FALSE, FALSE, "",
                                 0, "", 0);
}

static gboolean verify(const LlvmUnit *unit, GError **error) {
  char *message = NULL;
  if (LLVMVerifyModule(unit->module, LLVMReturnStatusAction, &message))
    return fail_with_message(ERROR_COMPILE, message, error);
  LLVMDisposeMessage(message);
  return TRUE;
}

LlvmUnit *llvm_unit_new(const Capabilities *capabilities, const Code *const *codes, guint count,
                        gboolean keep_lines, GError **error) {
  g_autoptr(LlvmUnit) unit = g_new0(LlvmUnit, 1);
  unit->is_gpu = capabilities->has_work_groups;
  unit->machine = unit->is_gpu ? gpu_machine_new(codes, count, error) : host_machine_new(error);
  if (unit->machine == NULL)
    return NULL;
  add_module(unit);
  if (keep_lines)
    add_line_tables(unit);
  for (guint i = 0; i < count; i++) {
    LLVMValueRef kernel = llvm_add_kernel(unit, codes[i]);
    if (!keep_lines && !unit->is_gpu)
      llvm_add_entry(unit, codes[i], kernel);
  }
  if (keep_lines)
    LLVMDIBuilderFinalize(unit->debug);
  return verify(unit, error) ? g_steal_pointer(&unit) : NULL;
}

LlvmUnit *llvm_unit_from_assembly(const Code *code, const char *assembly, GError **error) {
  g_autoptr(LlvmUnit) unit = g_new0(LlvmUnit, 1);
  if ((unit->machine = host_machine_new(error)) == NULL)
    return NULL;
  add_module(unit);
  LLVMSetModuleInlineAsm2(unit->module, assembly, strlen(assembly));
  llvm_add_entry(unit, code, llvm_declare_kernel(unit, code));
  return g_steal_pointer(&unit);
}

LlvmUnit *llvm_unit_from_ir(const char *ir, GError **error) {
  g_autoptr(LlvmUnit) unit = g_new0(LlvmUnit, 1);
  if ((unit->machine = host_machine_new(error)) == NULL)
    return NULL;
  unit->context = LLVMContextCreate();
  LLVMMemoryBufferRef text = LLVMCreateMemoryBufferWithMemoryRangeCopy(ir, strlen(ir), "uopviz");
  char *message = NULL;
  if (LLVMParseIRInContext(unit->context, text, &unit->module, &message)) {
    fail_with_message(ERROR_COMPILE, message, error);
    return NULL;
  }
  suit_module_to_machine(unit);
  return g_steal_pointer(&unit);
}

void llvm_unit_free(LlvmUnit *unit) {
  if (unit == NULL)
    return;
  g_clear_pointer(&unit->debug, LLVMDisposeDIBuilder);
  g_clear_pointer(&unit->module, LLVMDisposeModule);
  g_clear_pointer(&unit->context, LLVMContextDispose);
  g_clear_pointer(&unit->machine, LLVMDisposeTargetMachine);
  g_free(unit);
}

LLVMMemoryBufferRef llvm_unit_compile(LlvmUnit *unit, LLVMCodeGenFileType form, GError **error) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMErrorRef result = LLVMRunPasses(unit->module, PASSES, unit->machine, options);
  LLVMDisposePassBuilderOptions(options);
  LLVMMemoryBufferRef output = NULL;
  char *message = NULL;
  if (llvm_succeeded(result, error) &&
      LLVMTargetMachineEmitToMemoryBuffer(unit->machine, unit->module, form, &message, &output)) {
    g_clear_pointer(&output, LLVMDisposeMemoryBuffer);
    fail_with_message(ERROR_COMPILE, message, error);
  }
  return output;
}

char *llvm_unit_assembly(LlvmUnit *unit, GError **error) {
  LLVMMemoryBufferRef output = llvm_unit_compile(unit, LLVMAssemblyFile, error);
  if (output == NULL)
    return NULL;
  char *text = g_strndup(LLVMGetBufferStart(output), LLVMGetBufferSize(output));
  LLVMDisposeMemoryBuffer(output);
  return text;
}
