/* The data that a program runs on. */
#pragma once

#include "core/base/cache.h"
#include "core/program/array.h"
#include "core/program/program.h"
#include "core/program/recipe.h"

/* Of all of a program's buffers together. */
#define MAX_MEMORY_BYTES (G_GUINT64_CONSTANT(16) << 30)

typedef struct {
  GPtrArray *arrays; /* Array, by slot */
  gint64 *variables; /* in the order of the program's */
  guint n_variables;
} Memory;

/* Fills the inputs from the recipe's files or its seed, and the variables from its settings or
 * their bindings. Fails with ERROR_INPUT on a misfit, an unknown name or an unbound variable. */
Memory *memory_new(const Program *program, const Recipe *recipe, GError **error);
/* The same, only to be read: its seeded and its empty arrays are shared with `cache`. */
Memory *memory_new_shared(const Program *program, const Recipe *recipe, Cache *cache,
                          GError **error);
/* Makes every seeded number positive, for functions that have no value elsewhere: a float lies from
 * `least` to `least + 1`. FALSE if the program has no seeded input to change. */
gboolean memory_make_positive(Memory *memory, const Program *program, const Recipe *recipe,
                              gdouble least);
Memory *memory_copy(const Memory *memory);
/* The same, for a lowered program to run on: what no kernel stores to is shared, and each buffer
 * lies in its program_home(). */
Memory *memory_copy_written(const Memory *memory, const Program *program);
void memory_free(Memory *memory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Memory, memory_free)

static inline Array *memory_array(const Memory *memory, guint slot) {
  return g_ptr_array_index(memory->arrays, slot);
}

/* The value of a size: integer arithmetic on constants and the program's variables. `variables` is
 * a Memory's. Fails with ERROR_COMPILE if `size` depends on anything else. */
gboolean size_evaluate(Node *size, const Program *program, const gint64 *variables, gint64 *value,
                       GError **error);

/* A copy of the program's result, in its shape at these variables. */
Array *memory_result(const Memory *memory, const Program *program, GError **error);
