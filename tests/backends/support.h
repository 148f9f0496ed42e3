/* Running hand-written linear programs on the back ends. */
#pragma once

#include "backends/registry.h"
#include "backends/runtime/measure.h"
#include "tests/support/test.h"

/* `text` is a program in IR text with one kernel, whose nodes are its instructions, in order. They
 * may use %0 to %16 for those int32 constants. */
Program *linear_program(const char *target, const char *text);
/* Every op and cast on every type. */
Program *program_of_every_op(const char *target);
Memory *seeded_memory(const Program *program);

/* NULL, with the test marked as skipped, if the back end's runtime is missing. */
const Backend *backend_or_skip(const char *name);
/* The same for a program on the path. */
gboolean has_program_or_skip(const char *name);

void run_in_place(const Backend *backend, const Program *program, Memory *memory, gboolean trusted);
/* The result, as its values with spaces between. */
char *run_to_text(const Backend *backend, const Program *program, gboolean trusted);
/* Runs `text` on the back end's default target. */
void assert_linear_gives(const Backend *backend, const char *text, const char *expected);

/* A test for each back end that can run here, whose body sees `backend`. The second form leaves out
 * the devices, whose compilers are slow. */
#define BACKEND_TEST(path, name)            \
  static void name(const Backend *backend); \
  BACKEND_TEST_ON(path, name, opencl)       \
  BACKEND_TEST_ON(path, name, cuda)         \
  BACKEND_TESTS_ON_HOST(path, name)
#define HOST_BACKEND_TEST(path, name)       \
  static void name(const Backend *backend); \
  BACKEND_TESTS_ON_HOST(path, name)
#define BACKEND_TESTS_ON_HOST(path, name) \
  BACKEND_TEST_ON(path, name, llvm)       \
  BACKEND_TEST_ON(path, name, interp)     \
  BACKEND_TEST_ON(path, name, c)          \
  static void name(const Backend *backend)
#define BACKEND_TEST_ON(path, name, id)            \
  TEST_NAMED(path "/" #id, name##_on_##id) {       \
    const Backend *backend = backend_or_skip(#id); \
    if (backend != NULL)                           \
      name(backend);                               \
  }
