/* What a lowered kernel costs, counted from its instructions: each counts once for every turn of
 * the loops around it. A cost is a node, since it may depend on variables. Its sum is not a Linear,
 * which gives up on too many terms or too large a number: an estimate must always answer, so it
 * saturates. */
#pragma once

#include "core/program/memory.h"

typedef enum {
  COST_FLOPS,   /* arithmetic on data; what only computes addresses, gates or counts is left out */
  COST_TRAFFIC, /* bytes loaded and stored, outside registers */
  COST_MEMORY,  /* the same for the program's buffers, but each byte read or written counts once */
  N_COSTS,
} Cost;

/* Each is an `index` expression of the program's variables. Gated work counts as if it were done,
 * and a loop whose count changes as the kernel runs counts at its longest. */
typedef struct {
  Node *costs[N_COSTS];
} Estimate;

Estimate estimate_kernel(Store *store, Node *linear);

/* One kernel's costs at the memory's variables. One that overflows is G_MAXINT64. */
void estimate_at(const Program *program, guint kernel, const Memory *memory, gint64 costs[N_COSTS]);
/* Adds up every kernel's costs at the memory's variables. */
void estimate_program(const Program *program, const Memory *memory, gdouble totals[N_COSTS]);
