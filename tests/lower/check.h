/* The oracle of the lowering tests: the kernel as written, under the reference evaluator. */
#pragma once

#include "core/ir/graph.h"
#include "tests/support/kernel.h"
#include "tests/support/test.h"

/* Fails the test unless the evaluator gets the right result from the graphs at every pass boundary,
 * and so do the emulator and, on a CPU target, LLVM. */
void assert_lowers(const char *kernel, const char *options);
/* The same without the pass boundaries, for a kernel too large for that. */
Compilation *check_program(const char *kernel, const char *options);

/* The instructions of that op in all the linear programs. */
GPtrArray *instructions_of(const Compilation *compilation, Op op);
