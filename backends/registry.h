/* The back ends that run a program, and the languages that a kernel can be written in.
 *
 * The emulator runs a LINEAR as it is. Every other back end first makes it Code (codegen/), writes
 * that as LLVM IR (llvm/) or as source (render/), and runs it on the host or on a device
 * (runtime/). A run leaves every buffer that a kernel wrote in the Memory, where runtime/check.h
 * compares them. */
#pragma once

#include "backends/runtime/listing.h"
#include "core/program/backend.h"

/* llvm, interp, c, opencl and cuda, whether or not their runtimes are installed. */
const Backend *const *backend_list(guint *count);
/* Fails with ERROR_INPUT, listing the names. */
const Backend *backend_find(const char *name, GError **error);
/* The recipe's back end, else the default of the target that the program was lowered for. */
const Backend *backend_for(const Recipe *recipe, const Target *target, GError **error);

typedef struct {
  const char *name, *default_target;
  /* Whether it can express what `target` lowers to. */
  gboolean (*suits)(const Target *target);
  /* One of these two is NULL. The first makes one file of `count` kernels; the second is for a
   * language that no compiler reads. The kernels must be LINEARs. */
  Listing *(*render_file)(const Program *program, guint first, guint count, GError **error);
  Listing *(*render_kernel)(const Program *program, guint number, GError **error);
} Language;

/* linear, llvm, asm, c, opencl, ptx, glsl or nir. Fails with ERROR_INPUT, listing the names. */
const Language *language_find(const char *name, GError **error);
/* Fails with ERROR_INPUT if the language does not suit the program's target. */
Listing *language_render(const Language *language, const Program *program, guint number,
                         GError **error);
