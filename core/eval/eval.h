/* The reference evaluator: the meaning of a graph at any stage, by docs/ir.md. Every verdict rests
 * on it, so it uses no rewrite rule and nothing of the compiler, whose faults it would share.
 *
 * A kernel is laid out as loops (plan.h), which threads run (thread.h); a tensor is computed an
 * element at a time (tensor.h). evaluator.h joins the two. Both compute on Cells, which are values
 * with a bound on their error (cell.h), and get their inputs from a World (world.h). This header
 * has the two shortcuts for callers that need no World. */
#pragma once

#include "core/eval/cell.h"
#include "core/program/backend.h"

/* One lane of a node made of constants, DEFINE_VARs, RANGEs, SPECIALs and arithmetic. `leaf` gives
 * the value of every node that is none of constant, arithmetic or lanes. Sets `undefined` if an
 * integer was divided by zero on the way. */
typedef Value (*LeafValue)(Node *leaf, guint lane, gpointer data);
Value eval_expression(Node *node, guint lane, LeafValue leaf, gpointer data, gboolean *undefined);

typedef struct {
  gboolean agrees;       /* nothing is known to be wrong; see agreement_is_empty() */
  gsize compared, total; /* elements; a large result is sampled */
  gsize nans;            /* of those compared, how many are NaN and should be */
  gsize undefined;       /* not compared, since any value would do */
  gsize mismatches;
  gboolean is_too_deep;  /* one element is too much work, so none was compared */
  gboolean is_too_loose; /* errors grew over several kernels until most elements allowed anything */
  guint n_kernels;       /* that were compared one at a time; 0 if only the result was */
  guint slot;            /* of the worst element */
  gsize worst;           /* its flat position */
  Value expected, got;
  gdouble largest_error;
} Agreement;

/* Whether it shows nothing. NaNs alone do not, since almost any wrong program gives them too. */
static inline gboolean agreement_is_empty(const Agreement *agreement) {
  return agreement->compared == agreement->nans;
}

/* `errors`, and what the back end's device may add, which is kept in `accuracy`. */
static inline Errors errors_on_backend(Errors errors, const Backend *backend, Accuracy *accuracy) {
  *accuracy = backend->accuracy != NULL ? backend->accuracy() : (Accuracy){0};
  errors.device = backend->accuracy != NULL ? accuracy : NULL;
  return errors;
}

/* Compares `result` with what the program as written gives on `inputs`, within `allowed`.
 * If `errors` is not NULL, it receives a float32 array of each element's absolute error, NaN where
 * it was not compared. */
gboolean eval_check_within(Errors allowed, const Program *program, const Memory *inputs,
                           const Array *result, Agreement *agreement, Array **errors,
                           GError **error);

/* For a program that is too deep. Compares what each kernel left in `outputs` with what the
 * schedule says that it makes of the buffers that it read there. */
gboolean eval_check_by_kernel(Errors allowed, const Program *program, const Memory *inputs,
                              const Memory *outputs, Agreement *agreement, GError **error);
