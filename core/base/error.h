/* The project's one error domain. A code says whose fault a failure is, which decides the exit
 * status; the message names the cause and the place. */
#pragma once

#include <glib.h>

#define UOPVIZ_ERROR (uopviz_error_quark())

typedef enum {
  ERROR_INPUT,       /* bad usage, bad input or an unwritable output */
  ERROR_UNAVAILABLE, /* a runtime is not installed, or a device lacks a feature */
  ERROR_COMPILE,     /* a rewrite loop, a verifier or a back end stopped the compilation */
  ERROR_RUN,         /* a crash, a bad access or a failed launch */
  ERROR_TIMEOUT,
  ERROR_CANCELLED,
  ERROR_MEMORY,       /* it ran out */
  ERROR_NEEDS_PYTHON, /* bad input too: a script beyond the kernel language, which --record can run
                       */
} ErrorCode;

GQuark uopviz_error_quark(void);

/* Sets `error` and returns FALSE, so that a caller can `return fail(...)`. */
gboolean fail(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);
