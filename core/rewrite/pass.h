/* A pass of the pipeline, as a rule file declares it. All of it belongs to the rule book. */
#pragma once

#include "core/rewrite/rule.h"

typedef struct {
  const char *name, *description;
  const char *rule_sets; /* separated by spaces; earlier ones win */
  PassOrder order;
  /* What its output is verified against. A pass that gives tensors runs once, on the whole program,
   * and any other on each kernel. */
  Stage stage;
  gboolean changes_stage; /* else it has that of the pass before it */
  const Rule *condition;  /* whose guard says if it runs; NULL for always */
  gboolean dropped;
} Pass;
