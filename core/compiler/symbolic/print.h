/* A scalar graph as a kernel again: the Variables, a name for each shared value, then `out`. */
#pragma once

#include "core/program/program.h"

typedef struct {
  GString *text;
  guint operations; /* how many the text has; `a - b` and `a >= b` are one each */
} PrintedKernel;

/* Fails with ERROR_INPUT if `root` uses anything but Variables, constants and arithmetic. The
 * caller frees the text. */
gboolean print_scalar_kernel(const Program *program, Node *root, PrintedKernel *printed,
                             GError **error);

/* An equal graph whose sums print in few operations: a positive term first, so that the others can
 * be subtracted, and with `factor_out`, `(a - b) * 3` for `a * 3 + b * -3`. */
Node *arrange_for_printing(Store *store, Node *root, gboolean factor_out);
