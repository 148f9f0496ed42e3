/* Choosing options. `auto` and `search` need not know when an option is legal: they try it on a
 * nest that records nothing, and keep it if it fits. */
#pragma once

#include "core/compiler/lower/opt/nest.h"

/* Options that have been tried and fit, and the nest as they leave it. */
typedef struct {
  Nest *nest;
  GArray *options;
  GPtrArray *graphs; /* before the first option, and after each */
} Plan;

Plan *plan_start(Store *store, const Target *target, Node *kernel);
void plan_discard(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_discard)

/* Keeps the option if it fits and changes something. */
gboolean plan_add(Plan *plan, Option option, GError **error);
/* Adds a list of options, "auto" or "none". */
gboolean plan_add_text(Plan *plan, const char *text, GError **error);

/* An option on the axis that has this id now; FALSE if there is none, or it does not fit. */
gboolean plan_try(Plan *plan, OptionKind kind, gint64 id, gint64 amount);
/* The turns of that axis; 0 if it is gone or symbolic. */
gint64 plan_turns(const Plan *plan, gint64 id);
/* Merges neighbouring loops that walk memory as one. */
void plan_merge_loops(Plan *plan);
/* The same, for reduce loops alone. */
void plan_merge_reductions(Plan *plan);
/* Whether every load and store walks memory along the two loops as along one. */
gboolean addresses_are_contiguous(const Nest *nest, Node *outer, Node *inner);

/* The greatest divisor of `number` up to `limit`; 1 if `number` is 0. */
gint64 largest_divisor(gint64 number, gint64 limit);

/* How the kernel's loads from global memory move along a loop. */
typedef struct {
  guint adjacent, fixed, scattered;
  guint strided;  /* those of the scattered that are near enough to load as a run */
  gboolean gated; /* by a gate that changes with the loop */
} LoadPattern;

LoadPattern loads_along(Node *value, Node *range);

/* For a sum of products: an output loop that `factor` ignores and the other factor does not, the
 * longest one; else NULL. */
Node *loop_that_reuses(const Nest *nest, Node *factor, Node *other);

void plan_for_cpu(Plan *plan);
void plan_for_gpu(Plan *plan);
