/* The optional parts of the system that back ends reach for: libraries and compilers. Nothing links
 * to them, so uopviz starts without them and says what to install when one is wanted. */
#pragma once

#include <glib.h>

/* Declares a struct of pointers to the functions in LIST, an X macro, and a function to fill it:
 *
 *   #define FUNCTIONS(X) X(clFinish) X(clFlush)
 *   DEFINE_LIBRARY(OpenCl, opencl_load, FUNCTIONS, "libOpenCL.so.1", "install ...")
 */
#define DEFINE_LIBRARY(Type, load, LIST, file, advice)               \
  typedef struct {                                                   \
    LIST(LIBRARY_FIELD)                                              \
  } Type;                                                            \
  static gboolean load(Type *library, GError **error) {              \
    static const char *const names[] = {LIST(LIBRARY_NAME) NULL};    \
    return system_load_library(file, names, library, advice, error); \
  }
#define LIBRARY_FIELD(name) __typeof__(name) *name;
#define LIBRARY_NAME(name) #name,

/* Writes the address of each of `names` to `functions`, in order. The library stays loaded, since
 * drivers leave threads behind. Fails with ERROR_UNAVAILABLE and `advice`. */
gboolean system_load_library(const char *file, const char *const *names, gpointer functions,
                             const char *advice, GError **error);

/* Every library that is loaded now stays so, whoever closes it. */
void system_keep_libraries(void);

/* Fails with ERROR_UNAVAILABLE and `advice`. */
gboolean system_has_program(const char *program, const char *advice, GError **error);

/* Runs `command -o OUTPUT` with `source` as its input, and no shell. Gives what it wrote to OUTPUT,
 * or fails with ERROR_COMPILE and the start of its messages. */
GBytes *system_compile(const char *const *command, const char *source, GError **error);
