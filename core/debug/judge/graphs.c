#include "core/debug/judge/graphs.h"

#include "core/ir/graph.h"

enum { FEWEST_SAMPLES = 3, MOST_SAMPLES = 30 };

void comparison_clear(Comparison *comparison) {
  g_clear_pointer(&comparison->counterexample, counterexample_free);
  g_clear_pointer(&comparison->reason, g_free);
}

World pairing_world(const Pairing *pairing, gboolean of_reference) {
  const Judge *judge = pairing->judge;
  return (World){.program = judge->program,
                 .choose = sampler_choose,
                 .chooser_data = pairing->sampler,
                 .in_kernel = judge->in_kernel,
                 .errors = of_reference ? judge->errors : pairing->graph_errors};
}

gboolean pairing_begin_sample(Pairing *pairing, guint number) {
  if (pairing->result.counterexample != NULL)
    return FALSE;
  if (pairing->lead != NULL) {
    sampler_replay(pairing->sampler, &pairing->lead->sample);
    return number == 0;
  }
  sampler_begin(pairing->sampler, number);
  gboolean is_owed = number < FEWEST_SAMPLES && pairing->tally.agreed == 0;
  return number < MOST_SAMPLES && (is_owed || pairing->work < pairing->judge->work);
}

void pairing_note_stop(Pairing *pairing, const World *world, gboolean of_reference) {
  gboolean is_fault = world->outcome == OUTCOME_BAD_ACCESS || world->outcome == OUTCOME_MEANINGLESS;
  if (is_fault && !of_reference && pairing->graph->unknown == NULL) {
    pairing->result.counterexample =
        counterexample_of_failure(pairing->sampler, world->program, world->problem);
    return;
  }
  g_free(pairing->result.reason);
  pairing->result.reason =
      world->problem == NULL
          ? g_strdup("even one element of its result is too much work to evaluate")
          : g_strdup_printf("its %s graph does not run: %s", of_reference ? "first" : "last",
                            world->problem);
}

static Sampler *sampler_for(Node *reference) {
  Sampler *sampler = sampler_new(SAMPLES_BY_STYLE);
  g_autoptr(GPtrArray) nodes = graph_toposort(reference);
  for (guint i = 0; i < nodes->len; i++) {
    sampler_add_hints(sampler, nodes_at(nodes, i));
    if (nodes_at(nodes, i)->op == OP_BUFFER)
      sampler_declare(sampler, nodes_at(nodes, i));
  }
  for (guint i = 0; i < nodes->len; i++)
    if (nodes_at(nodes, i)->op == OP_DEFINE_GLOBAL)
      sampler_declare(sampler, nodes_at(nodes, i));
  return sampler;
}

/* Why the elements that were compared do not make a verdict; NULL if they do. */
static const char *shortfall(const Pairing *pairing) {
  if (pairing->reference->unknown != NULL)
    return pairing->reference->unknown;
  if (pairing->graph->unknown != NULL)
    return pairing->graph->unknown;
  if (pairing->result.reason != NULL)
    return pairing->result.reason;
  if (pairing->tally.agreed == 0 && pairing->tally.untold > 0)
    return "on every input that was tried, its results are undefined, NaN or lost in rounding";
  return NULL;
}

static Comparison compare_with(const Judge *judge, const Meaning *reference, const Meaning *graph,
                               const Counterexample *lead, Errors graph_errors) {
  g_autoptr(Sampler) sampler = sampler_for(reference->root);
  Pairing pairing = {judge,
                     reference,
                     graph,
                     lead != NULL && lead->sample.pins != NULL ? lead : NULL,
                     sampler,
                     .work_left = judge->most_work,
                     .graph_errors = graph_errors};
  if (reference->names->len > 0)
    compare_schedules(&pairing);
  else
    compare_kernels(&pairing);
  Comparison result = pairing.result;
  result.reason = result.counterexample != NULL ? NULL : g_strdup(shortfall(&pairing));
  result.judgement = result.counterexample != NULL ? JUDGED_WRONG
                     : result.reason != NULL       ? JUDGED_UNDECIDED
                                                   : JUDGED_RIGHT;
  g_free(pairing.result.reason);
  return result;
}

/* To follow the graph's own rounding is slow, so that is done only to see whether it explains a
 * difference. */
Comparison compare_graphs(const Judge *judge, const Meaning *reference, const Meaning *graph,
                          const Counterexample *lead) {
  if (reference->root == graph->root && reference->unknown == NULL && graph->unknown == NULL)
    return (Comparison){JUDGED_RIGHT};
  Comparison quick = compare_with(judge, reference, graph, lead, ERRORS_NONE);
  if (quick.judgement != JUDGED_WRONG || quick.counterexample->is_failure ||
      judge->tolerance.promise != PROMISE_FAST_MATH)
    return quick;
  Comparison careful = compare_with(judge, reference, graph, lead, ERRORS_ROUNDED);
  comparison_clear(&quick);
  return careful;
}
