/* Holds a schedule against its reference. The results of both are tensors, whose elements are
 * computed on demand, so they are compared one by one for as long as the work lasts: evenly spread,
 * and at the edges that the reference's views point to. If even one is too much work, the program
 * is first cut into layers (cuts.h). */
#include "core/debug/judge/cuts.h"

enum {
  USUAL_WORK = 4 * 1000 * 1000,  /* for the first elements of each result */
  MOST_WORK = 200 * 1000 * 1000, /* the same, when nothing else would be compared */
  FEWEST_ELEMENTS = 2,
  RUN_LENGTH = 8,
  WHOLE_ELEMENTS = 4096, /* a result of no more is likely to be compared at every one */
  SAMPLES_IN_WORK = 3,
  CUT_SAMPLES = 2,
};

typedef struct {
  Tensors *tensors;
  World world;
} Version;

typedef struct {
  Pairing *pairing;
  Version before, after;
  gint64 limit;
  gboolean *is_compared; /* by result */
  gint64 compared, total;
} SchedulePair;

static gboolean is_going(SchedulePair *pair) {
  Pairing *pairing = pair->pairing;
  if (pairing->result.counterexample != NULL)
    return FALSE;
  gboolean of_reference = pair->before.world.outcome != OUTCOME_DONE;
  const World *world = of_reference ? &pair->before.world : &pair->after.world;
  if (world->outcome != OUTCOME_DONE)
    pairing_note_stop(pairing, world, of_reference);
  return world->outcome == OUTCOME_DONE;
}

static void refill(Version *version, gint64 limit) {
  if (version->world.outcome != OUTCOME_DONE) {
    world_reset(&version->world);
    tensors_begin(version->tensors, &version->world);
  }
  version->world.budget = limit;
}

static gint64 work_so_far(const SchedulePair *pair) {
  return 2 * pair->limit - pair->before.world.budget - pair->after.world.budget;
}

static gint64 edge_position(const Pairing *pairing, const Sizes *sizes, gint64 salt) {
  gint64 position = 0;
  for (guint axis = 0; axis < sizes->rank; axis++)
    position =
        position * sizes->sizes[axis] +
        sampler_pick_edge(pairing->sampler, (guint64)salt * MAX_RANK + axis, sizes->sizes[axis]);
  return position;
}

static gint64 position_at(const Pairing *pairing, guint result, const Sizes *sizes, gint64 i) {
  const Counterexample *lead = pairing->lead;
  if (i < 0)
    return lead != NULL && lead->has_place && key_id(lead->place.key) == result &&
                   key_region(lead->place.key) == REGION_SINK && lead->place.position < sizes->count
               ? lead->place.position
               : sizes->count - 1;
  if (sizes->count > WHOLE_ELEMENTS && i % 4 == 3)
    return edge_position(pairing, sizes, i);
  return spread_position(i, sizes->count, RUN_LENGTH);
}

/* Evaluates the element afresh, so that the counterexample lists just the inputs that it reads. */
static void report_element(SchedulePair *pair, guint result, gint64 position, const Cell *expected,
                           const Cell *got) {
  Pairing *pairing = pair->pairing;
  sampler_forget(pairing->sampler);
  pair->before.world.budget = pair->limit;
  tensors_begin(pair->before.tensors, &pair->before.world);
  tensors_element(pair->before.tensors, pairing->reference->root->src[result], position);
  char *subject = g_strdup_printf("%s[%" G_GINT64_FORMAT "]",
                                  (const char *)pairing->reference->names->pdata[result], position);
  Counterexample *found = counterexample_new(pairing->sampler, pairing->judge->program, subject,
                                             cell_text(expected), cell_text(got));
  found->has_place = TRUE;
  found->place = (Place){region_key(REGION_SINK, result, 0), position};
  pairing->result.counterexample = found;
}

/* The reference comes first, for all the elements that there is time for, to learn their size. */
static GArray *take_expected(SchedulePair *pair, guint result, const Sizes *sizes, gint64 share) {
  GArray *expected = g_array_new(FALSE, FALSE, sizeof(CellEntry));
  Node *tensor = pair->pairing->reference->root->src[result];
  for (gint64 i = -1; i < sizes->count && (i < FEWEST_ELEMENTS || work_so_far(pair) < share / 2);
       i++) {
    CellEntry entry = {{0, position_at(pair->pairing, result, sizes, i)}};
    entry.cell = tensors_element(pair->before.tensors, tensor, entry.place.position);
    if (pair->before.world.outcome != OUTCOME_DONE)
      break;
    g_array_append_val(expected, entry);
  }
  if (expected->len > 0 && pair->before.world.outcome == OUTCOME_EXHAUSTED)
    refill(&pair->before, 0);
  return expected;
}

static void compare_elements(SchedulePair *pair, guint result, const Sizes *sizes, gint64 share) {
  Pairing *pairing = pair->pairing;
  g_autoptr(GArray) expected = take_expected(pair, result, sizes, share);
  Sizing sizing = {0};
  for (guint i = 0; i < expected->len; i++)
    sizing_add(&sizing, &g_array_index(expected, CellEntry, i).cell);
  Tolerance tolerance = pairing->judge->tolerance;
  tolerance.typical_size = sizing_typical(&sizing);
  for (guint i = 0; is_going(pair) && i < expected->len; i++) {
    const CellEntry *entry = &g_array_index(expected, CellEntry, i);
    Cell got = tensors_element(pair->after.tensors, pairing->graph->root->src[result],
                               entry->place.position);
    if (pair->after.world.outcome != OUTCOME_DONE)
      continue;
    pair->is_compared[result] = TRUE;
    pair->compared += i > 0;
    if (!cells_agree(&entry->cell, &got, tolerance, &pairing->tally))
      report_element(pair, result, entry->place.position, &entry->cell, &got);
  }
}

static void compare_result(SchedulePair *pair, guint result, gint64 share) {
  Pairing *pairing = pair->pairing;
  Node *before = pairing->reference->root->src[result], *after = pairing->graph->root->src[result];
  refill(&pair->before, pair->limit);
  refill(&pair->after, pair->limit);
  Sizes wanted, got;
  tensors_sizes(pair->before.tensors, before, &wanted);
  tensors_sizes(pair->after.tensors, after, &got);
  if (!is_going(pair))
    return;
  pair->total += wanted.count;
  /* What is not known has no shape either. */
  if (wanted.count != got.count &&
      (pairing->reference->unknown != NULL || pairing->graph->unknown != NULL))
    return;
  if (wanted.count != got.count) {
    pairing->result.counterexample = counterexample_new(
        pairing->sampler, pairing->judge->program,
        g_strconcat("the shape of ", pairing->reference->names->pdata[result], NULL),
        array_shape_text(wanted.rank, wanted.sizes), array_shape_text(got.rank, got.sizes));
  } else if (before == after || wanted.count == 0) {
    pair->is_compared[result] = TRUE;
    pair->compared += wanted.count;
  } else {
    compare_elements(pair, result, &wanted, share);
  }
  pairing->work += work_so_far(pair);
  pairing->work_left -= work_so_far(pair);
}

static gboolean is_given(const Pairing *pairing, guint result) {
  return pairing->reference->root->src[result]->op != OP_NOOP &&
         pairing->graph->root->src[result]->op != OP_NOOP;
}

static void version_init(Version *version, const Pairing *pairing, gboolean of_reference,
                         Cuts *cuts) {
  *version = (Version){tensors_new(cuts != NULL ? cuts_nodes(cuts) : NULL),
                       pairing_world(pairing, of_reference)};
  /* Only then is a long sum of floats kept precisely. */
  version->world.errors.allowed = TRUE;
  if (cuts != NULL)
    cuts_apply(cuts, &version->world);
  tensors_begin(version->tensors, &version->world);
}

static void version_clear(Version *version) {
  tensors_free(version->tensors);
  world_clear(&version->world);
}

/* One sample. Returns FALSE at the first result that is too much work. */
static gboolean compare_results(SchedulePair *pair, Cuts *cuts, gint64 limit) {
  Pairing *pairing = pair->pairing;
  guint n_results = pairing->reference->names->len;
  pair->compared = pair->total = 0;
  version_init(&pair->before, pairing, TRUE, cuts);
  version_init(&pair->after, pairing, FALSE, cuts);
  gboolean is_feasible = TRUE;
  for (guint i = 0; i < n_results && is_feasible && pairing->result.counterexample == NULL; i++) {
    if (!is_given(pairing, i))
      continue;
    pair->limit = CLAMP(pairing->work_left / 2, 1, limit);
    compare_result(pair, i, pairing->judge->work / SAMPLES_IN_WORK / n_results);
    is_feasible = pair->is_compared[i] || (pair->before.world.outcome != OUTCOME_EXHAUSTED &&
                                           pair->after.world.outcome != OUTCOME_EXHAUSTED);
  }
  version_clear(&pair->before);
  version_clear(&pair->after);
  pairing->result.compared = MAX(pairing->result.compared, pair->compared);
  pairing->result.total = MAX(pairing->result.total, pair->total);
  return is_feasible;
}

static gboolean is_complete(const SchedulePair *pair) {
  for (guint i = 0; i < pair->pairing->reference->names->len; i++)
    if (!pair->is_compared[i])
      return FALSE;
  return TRUE;
}

/* A difference under cuts counts only if it is still there without them. */
static void compare_in_layers(SchedulePair *pair) {
  Pairing *pairing = pair->pairing;
  gsize n_bytes = pairing->reference->names->len * sizeof(gboolean);
  g_autoptr(Cuts) cuts = cuts_find(pairing);
  compare_results(pair, cuts, MOST_WORK);
  pairing->result.n_layers = cuts_count(cuts);
  if (pairing->result.counterexample == NULL || cuts_count(cuts) == 0)
    return;
  g_autoptr(Counterexample) suspicion = g_steal_pointer(&pairing->result.counterexample);
  const Counterexample *lead = pairing->lead;
  pairing->lead = suspicion;
  memset(pair->is_compared, 0, n_bytes);
  compare_results(pair, NULL, MOST_WORK / 2);
  pairing->lead = lead;
  if (is_complete(pair))
    return;
  g_free(pairing->result.reason);
  const char *miss = cuts_first_miss(cuts);
  pairing->result.reason = g_strdup_printf(
      "it is too large to evaluate whole, and layer by layer %s differs%s%s. Try smaller tensors",
      suspicion->subject, miss != NULL ? "; the first layer to match nothing is " : "",
      miss != NULL ? miss : "");
}

void compare_schedules(Pairing *pairing) {
  g_autofree gboolean *is_compared = g_new0(gboolean, pairing->reference->names->len);
  SchedulePair pair = {pairing, .is_compared = is_compared};
  gboolean is_feasible = TRUE;
  for (guint sample = 0; is_feasible && pairing_begin_sample(pairing, sample); sample++)
    is_feasible = compare_results(&pair, NULL, USUAL_WORK);
  for (guint sample = 0; sample < CUT_SAMPLES && !is_feasible &&
                         pairing->work_left > pairing->judge->most_work / 2 && !is_complete(&pair);
       sample++) {
    pairing->work = 0;
    if (pairing_begin_sample(pairing, sample))
      compare_in_layers(&pair);
  }
  if (is_complete(&pair))
    g_clear_pointer(&pairing->result.reason, g_free);
  else if (pairing->result.reason == NULL)
    pairing->result.reason = g_strdup("its last graph does not give all the results of its first");
}
