/* Holds a whole graph against its reference: the graph that the same program began as.
 *
 * Both are run on the same samples of their inputs. A small program is compared at every element of
 * its results, and a large one at some. kernels.c and schedules.c say how they are chosen. */
#pragma once

#include "core/debug/judge/firing.h"
#include "core/dialect/dialect.h"

/* The most lanes to compute in comparing the schedules of one program. */
enum { SCHEDULES_WORK = 700 * 1000 * 1000 };

typedef struct {
  Judgement judgement;
  Counterexample *counterexample; /* if it is wrong */
  char *reason;                   /* if it is undecided */
  gint64 compared, total;         /* elements, of the results in one sample */
  guint n_layers; /* that it was cut into, each compared at a few elements; else 0 */
} Comparison;

void comparison_clear(Comparison *comparison);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Comparison, comparison_clear)

/* With a `lead`, only its sample is tried, and in a large program its place above all. */
Comparison compare_graphs(const Judge *judge, const Meaning *reference, const Meaning *graph,
                          const Counterexample *lead);

/* One comparison under way, for kernels.c and schedules.c. */
typedef struct {
  const Judge *judge;
  const Meaning *reference, *graph;
  const Counterexample *lead;
  Sampler *sampler;
  gint64 work;
  gint64 work_left; /* of the judge's most */
  Errors graph_errors;
  Tally tally;
  Comparison result;
} Pairing;

/* For the reference, or else for the graph. */
World pairing_world(const Pairing *pairing, gboolean of_reference);
/* Begins sample `number`, or the lead's. FALSE once there have been enough. */
gboolean pairing_begin_sample(Pairing *pairing, guint number);
/* Notes why one side has stopped. If that is the graph's own fault, it is the counterexample. */
void pairing_note_stop(Pairing *pairing, const World *world, gboolean of_reference);

void compare_kernels(Pairing *pairing);
void compare_schedules(Pairing *pairing);
