/* Where two graphs that should agree do not, as text. */
#pragma once

#include "core/debug/bisect/sampler.h"

typedef struct {
  GPtrArray *names, *values; /* the unknowns: "x" and "-3", "a[17]" and "nan" */
  gboolean is_partial;       /* it depends on more memory than is listed */
  gboolean is_failure;       /* `after` has no value at all */
  char *subject;             /* what differs: "the value", "lane 2", "out[17]" */
  char *before, *after;
} Counterexample;

/* Takes the three strings. `sampler` may be NULL, and so may `program`, which names buffers. */
Counterexample *counterexample_new(const Sampler *sampler, const Program *program, char *subject,
                                   char *before, char *after);
/* Of a world, whose chooser is a sampler, that has stopped with a problem. */
Counterexample *counterexample_of_failure(const World *world);
Counterexample *counterexample_of_malformed(const char *problem);
void counterexample_free(Counterexample *counterexample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Counterexample, counterexample_free)

/* "x = -3, a[17] = nan"; empty if nothing is unknown. Free it. */
char *counterexample_inputs(const Counterexample *counterexample);

/* Each gives a new string. `cell` is NULL for a place that is not written. */
char *cell_text(const Cell *cell);
char *address_text(const Cell *address, const Program *program);
