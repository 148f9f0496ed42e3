/* Where two graphs that should agree do not, as text. */
#pragma once

#include "core/debug/judge/sampler.h"

typedef struct {
  GPtrArray *names, *values; /* the unknowns: "x" and "-3", "a[17]" and "nan" */
  gboolean is_partial;       /* it depends on more memory than is listed */
  gboolean has_inputs;       /* it depends on memory or a variable, and not on loops alone */
  gboolean is_failure;       /* `after` has no value at all */
  char *subject;             /* what differs: "the value", "lane 2", "out[17]" */
  char *before, *after;
  Sample sample;      /* its `pins` are NULL if no sampler found it */
  gboolean has_place; /* the subject is `place`, in memory or in a result */
  Place place;
} Counterexample;

/* Takes the three strings. `sampler` may be NULL, and so may `program`, which names buffers. */
Counterexample *counterexample_new(const Sampler *sampler, const Program *program, char *subject,
                                   char *before, char *after);
/* Of a graph that has stopped with a problem. */
Counterexample *counterexample_of_failure(const Sampler *sampler, const Program *program,
                                          const char *problem);
Counterexample *counterexample_of_malformed(const char *problem);
void counterexample_free(Counterexample *counterexample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Counterexample, counterexample_free)

/* Lists the sampler's draws in place of the inputs that it has. */
void counterexample_set_inputs(Counterexample *counterexample, const Sampler *sampler,
                               const Program *program);

void counterexample_set_subject(Counterexample *counterexample, const char *subject);

/* "x = -3, a[17] = nan"; empty if nothing is unknown. Free it. */
char *counterexample_inputs(const Counterexample *counterexample);

/* Each gives a new string. `cell` is NULL for a place that is not written. */
char *cell_text(const Cell *cell);
char *address_text(const Cell *address, const Program *program);
