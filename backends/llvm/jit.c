/* Links a program's machine code into this process, through ORC. */
#include "backends/llvm/jit.h"

#include <llvm-c/LLJIT.h>

#include "backends/llvm/llvm.h"

guintptr llvm_library_address(HostLibrary library, const char *symbol, GError **error) {
  LLVMOrcExecutorAddress address = 0;
  return llvm_succeeded(LLVMOrcLLJITLookup(library.handle, &address, symbol), error) ? address : 0;
}

static HostEntry find_entry(gpointer jit, const char *symbol, GError **error) {
  return (HostEntry)llvm_library_address((HostLibrary){jit}, symbol, error);
}

static void unload(gpointer jit) {
  llvm_succeeded(LLVMOrcDisposeLLJIT(jit), NULL);
}

static gboolean add_unit(LLVMOrcLLJITRef jit, LlvmUnit *unit, GError **error) {
  LLVMMemoryBufferRef object = llvm_unit_compile(unit, LLVMObjectFile, error);
  return object != NULL &&
         llvm_succeeded(LLVMOrcLLJITAddObjectFile(jit, LLVMOrcLLJITGetMainJITDylib(jit), object),
                        error);
}

gboolean llvm_library_load(HostLibrary *library, const GPtrArray *units, GError **error) {
  LLVMOrcLLJITRef jit = NULL;
  llvm_register_targets();
  if (!llvm_succeeded(LLVMOrcCreateLLJIT(&jit, NULL), error))
    return FALSE;
  for (guint i = 0; i < units->len && jit != NULL; i++)
    if (!add_unit(jit, units->pdata[i], error))
      g_clear_pointer(&jit, unload);
  *library = (HostLibrary){jit, find_entry, unload};
  return jit != NULL;
}

/* The huge kernels have a unit of their own, so that the others run as their listings show. */
static GPtrArray *units_for(const Capabilities *capabilities, const GPtrArray *codes,
                            GError **error) {
  g_autoptr(GPtrArray) units = g_ptr_array_new_with_free_func((GDestroyNotify)llvm_unit_free);
  for (gboolean huge = FALSE; huge <= TRUE; huge++) {
    g_autoptr(GPtrArray) alike = g_ptr_array_new();
    for (guint i = 0; i < codes->len; i++)
      if (llvm_is_huge(codes->pdata[i]) == huge)
        g_ptr_array_add(alike, codes->pdata[i]);
    if (alike->len == 0)
      continue;
    LlvmUnit *unit =
        llvm_unit_new(capabilities, (const Code *const *)alike->pdata, alike->len, FALSE, error);
    if (unit == NULL)
      return NULL;
    g_ptr_array_add(units, unit);
  }
  return g_steal_pointer(&units);
}

static gpointer build(const Program *program, const BuildOptions *options, GError **error) {
  if (!host_check(program->target, error))
    return NULL;
  Capabilities capabilities = llvm_capabilities(program->target);
  g_autoptr(GPtrArray) codes = code_for_program(program, &capabilities, options->trusted, error);
  g_autoptr(GPtrArray) units = codes != NULL ? units_for(&capabilities, codes, error) : NULL;
  HostLibrary library;
  if (units == NULL || !llvm_library_load(&library, units, error))
    return NULL;
  return host_executable_new(program, codes, library, options, error);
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
