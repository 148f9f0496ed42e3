/* Private to this folder: lowers a program's kernels ahead of the pipeline, on other threads.
 *
 * The pipeline still goes through the kernels and their passes in order. For each pass it is handed
 * the journal and the output, in the program's store, just as if it had run the pass itself. What
 * it is not handed, such as a pass that failed, it runs. */
#pragma once

#include "core/compiler/pipeline/compile.h"
#include "core/compiler/pipeline/passes.h"

typedef struct Ahead Ahead;

/* For a program that has been scheduled. `journal` receives the events and the costs. NULL if the
 * program is too small to gain, or if the recipe or the hooks need to count steps as they happen.
 */
Ahead *ahead_start(Compilation *compilation, const CompileHooks *hooks, Passes passes,
                   Journal *journal);
void ahead_free(Ahead *ahead);

typedef struct {
  const Pass *pass; /* NULL if there is nothing more for this kernel */
  guint32 n_firings;
  gboolean is_late; /* nothing was done yet, and it is a good time to pass on what there is */
} Handed;

/* Takes the kernel through the next of `passes` that was run, and drops from them up to that one.
 * If the hooks look at no pass, it goes through many at once. Kernels are asked for in order. */
Handed ahead_advance(Ahead *ahead, guint number, Passes *passes);
