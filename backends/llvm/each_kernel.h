/* Private to this folder: compiles each kernel of a program as a lone kernel, on all processors,
 * unless an equal one has been compiled. */
#pragma once

#include "backends/codegen/code.h"
#include "core/base/cache.h"
#include "core/program/lone_kernel.h"

/* What is made of a Code. It may depend on nothing else. */
typedef struct {
  const char *name;
  gboolean needs_own_symbol; /* else every Code is called "kernel0" */
  GBytes *(*make)(const Capabilities *capabilities, const Code *code, GError **error);
} Product;

typedef struct {
  GBytes *output; /* NULL if there is an error */
  GError *error;  /* it calls the kernel 0 */
  char *name;     /* of the Code */
  gsize scratch_bytes;
} Compiled;

typedef struct {
  LoneKernel *lone;         /* NULL, like `compiled`, if the kernel does not fit its program */
  const Compiled *compiled; /* the cache's */
  Launch launch;
  gboolean is_reused;
} CompiledKernel;

/* A CompiledKernel for each. */
GArray *llvm_compile_each(const Program *program, const Product *product, gboolean trusted,
                          Cache *cache);
