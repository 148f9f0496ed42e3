/* Links a program's machine code into this process, through ORC. */
#include "backends/llvm/jit.h"

#include <llvm-c/LLJIT.h>

#include "backends/llvm/each_kernel.h"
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

static GBytes *object_of(LlvmUnit *unit, GError **error) {
  LLVMMemoryBufferRef buffer = llvm_unit_compile(unit, LLVMObjectFile, error);
  if (buffer == NULL)
    return NULL;
  GBytes *object = g_bytes_new(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
  LLVMDisposeMemoryBuffer(buffer);
  return object;
}

static gboolean add_object(LLVMOrcLLJITRef jit, GBytes *object, GError **error) {
  LLVMMemoryBufferRef copy = LLVMCreateMemoryBufferWithMemoryRangeCopy(
      g_bytes_get_data(object, NULL), g_bytes_get_size(object), "uopviz");
  return llvm_succeeded(LLVMOrcLLJITAddObjectFile(jit, LLVMOrcLLJITGetMainJITDylib(jit), copy),
                        error);
}

static gboolean link_objects(HostLibrary *library, const GPtrArray *objects, GError **error) {
  LLVMOrcLLJITRef jit = NULL;
  llvm_register_targets();
  if (!llvm_succeeded(LLVMOrcCreateLLJIT(&jit, NULL), error))
    return FALSE;
  for (guint i = 0; i < objects->len && jit != NULL; i++)
    if (!add_object(jit, objects->pdata[i], error))
      g_clear_pointer(&jit, unload);
  *library = (HostLibrary){jit, find_entry, unload};
  return jit != NULL;
}

gboolean llvm_library_load(HostLibrary *library, const GPtrArray *units, GError **error) {
  g_autoptr(GPtrArray) objects = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  for (guint i = 0; i < units->len; i++) {
    GBytes *object = object_of(units->pdata[i], error);
    if (object == NULL)
      return FALSE;
    g_ptr_array_add(objects, object);
  }
  return link_objects(library, objects, error);
}

static GBytes *make_object(const Capabilities *capabilities, const Code *code, GError **error) {
  g_autoptr(LlvmUnit) unit = llvm_unit_new(capabilities, &code, 1, FALSE, error);
  return unit != NULL ? object_of(unit, error) : NULL;
}

/* The kernel is translated again in its own program, for the message to have its number. */
static void explain_failure(const Program *program, guint number, const CompiledKernel *kernel,
                            gboolean trusted, GError **error) {
  Capabilities capabilities = llvm_capabilities(program->target);
  g_autoptr(Code) code = code_new(program, number, &capabilities, trusted, error);
  if (code != NULL)
    g_propagate_error(error, g_error_copy(kernel->compiled->error));
}

static gpointer build(const Program *program, const BuildOptions *options, GError **error) {
  static const Product object_file = {"object", TRUE, make_object};
  if (!host_check(program->target, error))
    return NULL;
  g_autoptr(Cache) own_cache = options->cache == NULL ? cache_new() : NULL;
  g_autoptr(GArray) kernels = llvm_compile_each(program, &object_file, options->trusted,
                                                own_cache != NULL ? own_cache : options->cache);
  g_autoptr(GPtrArray) objects = g_ptr_array_new();
  g_autofree HostKernel *loaded = g_new(HostKernel, kernels->len);
  for (guint number = 0; number < kernels->len; number++) {
    const CompiledKernel *kernel = &g_array_index(kernels, CompiledKernel, number);
    const Compiled *compiled = kernel->compiled;
    if (compiled == NULL || compiled->output == NULL) {
      explain_failure(program, number, kernel, options->trusted, error);
      return NULL;
    }
    if (!g_ptr_array_find(objects, compiled->output, NULL))
      g_ptr_array_add(objects, compiled->output);
    loaded[number] = (HostKernel){compiled->name, kernel->launch, compiled->scratch_bytes,
                                  kernel->lone->slots, kernel->lone->variables};
    if (options->n_reused != NULL)
      *options->n_reused += (guint)kernel->is_reused;
  }
  HostLibrary library;
  return link_objects(&library, objects, error)
             ? host_executable_of(program, loaded, library, options, error)
             : NULL;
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
