/* The last check: whether a back end's result is what the kernel as written gives, and if not,
 * whether the lowered kernels or the code made from them are at fault. */
#pragma once

#include "core/debug/judge/counterexample.h"
#include "core/program/backend.h"

typedef enum {
  FINAL_RIGHT,
  FINAL_UNTOLD,  /* on these inputs almost any result would do */
  FINAL_BACKEND, /* the result is not what the lowered kernels mean */
  FINAL_KERNELS, /* it is, and is wrong */
} FinalFault;

/* Unbound variables are tried across their ranges. Fails only if nothing could be run or compared.
 * Sets `counterexample` if the result is wrong. */
gboolean final_check(const Program *program, const Recipe *recipe, const Backend *backend,
                     const BuildOptions *options, Errors allowed, FinalFault *fault,
                     Counterexample **counterexample, GError **error);
