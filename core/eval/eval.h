/* The reference evaluator: the meaning of a graph at any stage, by docs/ir.md and no rewrite rule.
 */
#pragma once

#include "core/program/memory.h"

/* Runs a whole graph in place: one as written or scheduled, or one kernel's at any pass boundary.
 * A graph of tensors is taken as a whole program: afterwards the output slot holds its first
 * source. Fails with ERROR_RUN on an access out of bounds or to memory that was never written. */
gboolean eval_run(const Program *program, Node *root, Memory *memory, GError **error);

/* One lane of a node made of constants, DEFINE_VARs, RANGEs, SPECIALs and arithmetic. `leaf` gives
 * the value of every node that is none of constant, arithmetic or lanes. Sets `undefined` if an
 * integer was divided by zero on the way. */
typedef Value (*LeafValue)(Node *leaf, guint lane, gpointer data);
Value eval_expression(Node *node, guint lane, LeafValue leaf, gpointer data, gboolean *undefined);

typedef struct {
  gboolean agrees;
  gsize compared, total; /* elements; a large result is sampled */
  gsize mismatches;
  gsize worst; /* the flat position of the worst element */
  Value expected, got;
  gdouble largest_error;
} Agreement;

/* Compares `result` with what the program as written gives on `inputs`, allowing floats another
 * order of summation, fused multiply-add, and each function's error.
 * If `errors` is not NULL, it receives a float32 array of each element's absolute error, NaN where
 * it was not compared. */
gboolean eval_check(const Program *program, const Memory *inputs, const Array *result,
                    Agreement *agreement, Array **errors, GError **error);
