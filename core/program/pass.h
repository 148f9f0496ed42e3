/* A row of the pipeline. */
#pragma once

#include "core/program/lowering.h"

typedef struct {
  const char *name;
  const char *rule_sets; /* separated by spaces; earlier ones win */
  PassOrder order;
  Stage stage;                                   /* what its output is verified against */
  gboolean (*applies)(const Lowering *lowering); /* NULL for always */
  const char *description;
} Pass;

/* Each table ends at a row without a name. The first runs once, on the whole program; the second on
 * each kernel. */
extern const Pass schedule_passes[];
extern const Pass kernel_passes[];

/* The helpers of each part of the compiler; each table ends at a row without a name. */
extern const Helper front_helpers[];
extern const Helper symbolic_helpers[];
extern const Helper decompose_helpers[];
extern const Helper lower_helpers[];
