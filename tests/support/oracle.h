/* Holds what the compiler made of a kernel against the kernel as written, under the reference
 * evaluator. A test program that uses this needs the back ends. */
#pragma once

#include "core/compiler/pipeline/compile.h"
#include "core/program/array.h"

typedef struct {
  Compilation *compilation;
  GArray *boundaries; /* each kernel's graph after each pass that changed it */
  Array *result;      /* after lowered_check(): of the last graphs, at the last point */
} Lowered;

/* Fails if the recipe is refused or a pass fails. */
Lowered *lowered_new(const Recipe *recipe, GError **error);
void lowered_free(Lowered *lowered);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lowered, lowered_free)

/* Runs a finished program on the emulator and, for a CPU, through LLVM. The evaluator runs one that
 * `--stop-after` cut short, and with `each_pass` also the graph at every pass boundary. */
gboolean lowered_check(Lowered *lowered, gboolean each_pass, GError **error);

/* Values for the program's variables, each a gint64 array. A variable that is set or bound keeps
 * its value. The others take every combination if there are at most `limit`, and else a sample that
 * is rich in the ends of their ranges. */
GPtrArray *variable_points(const Program *program, const Recipe *recipe, guint limit);
/* " at x=1 y=2", or "" without variables. */
char *point_describe(const Program *program, const gint64 *point);
