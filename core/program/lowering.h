/* What the helpers of a compilation can see. */
#pragma once

#include "core/program/program.h"
#include "core/program/recipe.h"
#include "core/rewrite/helper.h"

/* A kernel may be lowered on any thread, and as a lone kernel (lone_kernel.h). `program` is then of
 * that kernel only, and `recipe` has only the settings and the kernel's options. */
typedef struct {
  Program *program;
  const Recipe *recipe;
  const Target *target;
  Kernel *kernel; /* NULL while the program is being scheduled */
  guint kernel_number;
} Lowering;

/* NULL outside a compilation; a helper that needs it then declines. */
static inline Lowering *lowering_of(const Rewriter *rewriter) {
  return rewriter_environment(rewriter);
}
