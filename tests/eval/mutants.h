/* Faults to plant in the built-in rules and in the helpers that they call. */
#pragma once

#include "core/compiler/pipeline/compile.h"

typedef enum {
  FAULT_OFF_BY_ONE,
  FAULT_SWAPPED_OPERANDS,
  FAULT_DROPPED_GUARD, /* of a rule; or, in a helper's result, the gate of an address */
  FAULT_WRONG_LANES,
  N_FAULTS,
} Fault;

typedef struct {
  const Rule *rule;
  Fault fault;
  char *text;     /* of the rule's file with the fault in it; NULL if the fault is in its helper */
  guint position; /* which of the nodes that the helper makes */
} Mutant;

/* Every Mutant of every rule. */
GArray *mutants_of(const RuleBook *book);

/* Compiles an example of the rule with the fault in place. NULL if the rules do not load. */
Compilation *mutant_compile(const Mutant *mutant, const Example *example);
