/* The reference evaluator as if it were a back end. */
#pragma once

#include "core/eval/eval.h"

/* Runs a whole graph in place: one as written or scheduled, or one kernel's at any pass boundary.
 * A graph of tensors is taken as a whole program: afterwards the output slot holds its first
 * source. Fails with ERROR_RUN on an access out of bounds or to memory that was never written. */
gboolean eval_run(const Program *program, Node *root, Memory *memory, GError **error);

static inline gboolean eval_check(const Program *program, const Memory *inputs, const Array *result,
                                  Agreement *agreement, Array **errors, GError **error) {
  return eval_check_within(ERRORS_ALLOWED, program, inputs, result, agreement, errors, error);
}
