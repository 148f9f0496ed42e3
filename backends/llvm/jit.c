/* Links a program's machine code into this process, through ORC. */
#include <llvm-c/LLJIT.h>

#include "backends/llvm/llvm.h"
#include "backends/llvm/machine.h"
#include "backends/runtime/host.h"

static HostEntry find_entry(gpointer jit, const char *symbol, GError **error) {
  LLVMOrcExecutorAddress address = 0;
  if (!llvm_succeeded(LLVMOrcLLJITLookup(jit, &address, symbol), error))
    return NULL;
  return (HostEntry)(guintptr)address;
}

static void unload(gpointer jit) {
  llvm_succeeded(LLVMOrcDisposeLLJIT(jit), NULL);
}

/* Takes `object`. The JIT finds libm among the process's own symbols. */
static LLVMOrcLLJITRef load(LLVMMemoryBufferRef object, GError **error) {
  LLVMOrcLLJITRef jit = NULL;
  if (!llvm_succeeded(LLVMOrcCreateLLJIT(&jit, NULL), error)) {
    LLVMDisposeMemoryBuffer(object);
    return NULL;
  }
  if (!llvm_succeeded(LLVMOrcLLJITAddObjectFile(jit, LLVMOrcLLJITGetMainJITDylib(jit), object),
                      error))
    g_clear_pointer(&jit, unload);
  return jit;
}

static gpointer build(const Program *program, const BuildOptions *options, GError **error) {
  if (!host_check(program->target, error))
    return NULL;
  Capabilities capabilities = llvm_capabilities(program->target);
  g_autoptr(GPtrArray) codes = code_for_program(program, &capabilities, options->trusted, error);
  if (codes == NULL)
    return NULL;
  g_autoptr(LlvmUnit) unit =
      llvm_unit_new(&capabilities, (const Code *const *)codes->pdata, codes->len, FALSE, error);
  LLVMMemoryBufferRef object = unit != NULL ? llvm_unit_compile(unit, LLVMObjectFile, error) : NULL;
  LLVMOrcLLJITRef jit = object != NULL ? load(object, error) : NULL;
  if (jit == NULL)
    return NULL;
  return host_executable_new(program, codes, (HostLibrary){jit, find_entry, unload}, options,
                             error);
}

const Backend llvm_backend = {
    .name = "llvm",
    .description = "Compiles for this processor with LLVM's JIT",
    .default_target = "cpu",
    .check = host_check,
    .build = build,
    .run = host_run,
    .free = host_free,
};
