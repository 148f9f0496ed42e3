#include "core/debug/bisect/judge.h"

#include "core/debug/bisect/region.h"
#include "core/ir/graph.h"

enum {
  FEWEST_SAMPLES = 6,
  ENOUGH_SAMPLES = 60,
  MOST_SAMPLES = 600,
  MAX_SAMPLE_WORK = 400 * 1000, /* of one side; past it, the firing is left to its pass */
  RUN_WORK = 8,                 /* what a run costs beyond its nodes */
};

/* Both sides, evaluated at one level of detail. */
typedef struct {
  const Hearing *hearing;
  Sampler *sampler;
  Side before, after;
  Extent extent;

  gint64 work;
  guint agreed, owed_nothing;
  gboolean is_stuck; /* no further sample would tell anything */
  Counterexample *found;
} Trial;

static void trial_init(Trial *trial, Node *before, Node *after, GHashTable *opaque) {
  const Hearing *hearing = trial->hearing;
  World world = {.program = hearing->program,
                 .choose = sampler_choose,
                 .chooser_data = trial->sampler,
                 .in_kernel = hearing->in_kernel,
                 .errors = hearing->tolerance.promise == PROMISE_REORDERED ? ERRORS_ROUNDED
                                                                           : ERRORS_NONE};
  side_init(&trial->before, before, opaque, &world);
  side_init(&trial->after, after, opaque, &world);
  trial->before.world.whole_group = evaluator_plan(trial->after.evaluator)->is_collective;
  trial->after.world.whole_group = evaluator_plan(trial->before.evaluator)->is_collective;
}

static void trial_clear(Trial *trial) {
  side_clear(&trial->before);
  side_clear(&trial->after);
  g_clear_pointer(&trial->found, counterexample_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

/* A result that hangs on a loop of its own can be right only in its context. */
static gboolean drew_new_leaf(const Trial *trial, guint first) {
  const GArray *draws = sampler_draws(trial->sampler);
  for (guint i = first; i < draws->len; i++) {
    UnknownKind kind = g_array_index(draws, Draw, i).unknown.kind;
    if (kind == UNKNOWN_TURN || kind == UNKNOWN_UNROLLED)
      return TRUE;
  }
  return FALSE;
}

static gboolean run_side(Trial *trial, Side *side) {
  trial->work += RUN_WORK + side_run(side, trial->extent, MAX_SAMPLE_WORK);
  Outcome outcome = side->world.outcome;
  trial->is_stuck |= outcome == OUTCOME_EXHAUSTED || outcome == OUTCOME_MEANINGLESS;
  return outcome == OUTCOME_DONE;
}

/* Tries the sampler's current sample. Returns whether to go on. */
static gboolean try_sample(Trial *trial) {
  if (!run_side(trial, &trial->before)) {
    trial->owed_nothing += trial->before.world.outcome == OUTCOME_VACUOUS;
    return !trial->is_stuck;
  }
  guint known = sampler_draws(trial->sampler)->len;
  if (!run_side(trial, &trial->after) && trial->after.world.outcome != OUTCOME_BAD_ACCESS)
    return !trial->is_stuck;
  trial->found = sides_compare(&trial->before, &trial->after, trial->hearing->tolerance);
  trial->agreed += trial->found == NULL;
  trial->is_stuck |= trial->found != NULL && drew_new_leaf(trial, known);
  return trial->found == NULL;
}

/* Returns whether it got through them all. */
static gboolean try_every_combination(Trial *trial) {
  sampler_begin_enumeration(trial->sampler);
  while (try_sample(trial) && trial->work <= 4 * trial->hearing->work)
    if (!sampler_advance(trial->sampler))
      return TRUE;
  return FALSE;
}

/* Returns whether there was no other value to try. */
static gboolean try_samples(Trial *trial, guint fewest) {
  gint64 allowed = trial->hearing->work;
  for (guint sample = 0; sample < MOST_SAMPLES && (sample < fewest || trial->work < allowed);
       sample++) {
    sampler_begin(trial->sampler, sample);
    if (!try_sample(trial))
      return FALSE;
    if (sample > 0 ||
        sampler_domain(trial->sampler) * (gdouble)trial->work > 2.0 * (gdouble)allowed)
      continue;
    if (try_every_combination(trial))
      return TRUE;
    if (trial->found != NULL || trial->is_stuck)
      return FALSE;
    fewest = MAX(fewest, ENOUGH_SAMPLES);
  }
  return FALSE;
}

static Judgement verdict_of(const Trial *trial) {
  if (trial->is_stuck)
    return JUDGED_UNDECIDED;
  if (trial->found != NULL)
    return JUDGED_WRONG;
  return trial->agreed + trial->owed_nothing > 0 ? JUDGED_RIGHT : JUDGED_UNDECIDED;
}

static Sampler *sampler_for(const FiringRegion *region, FloatDomain floats) {
  Sampler *sampler = sampler_new(floats);
  for (guint i = 0; i < region->nodes->len; i++) {
    Node *node = nodes_at(region->nodes, i);
    if (node_is(node, OPS_CONSTANT))
      sampler_add_hint(sampler, cell_exact(node_scalar(node), node_lane_value(node, 0)));
  }
  return sampler;
}

static gboolean is_kernel(Node *node) {
  return node_is(node, OPS(SINK) | OPS(LINEAR));
}

/* A reduction of floats that is too long to evaluate is taken to be able to give any float. If the
 * sides differ with only such values unknown, that has to do as the counterexample. */
static gboolean differs_by_reductions(const Trial *outline, const FiringRegion *region) {
  const GArray *draws = sampler_draws(outline->sampler);
  for (guint i = 0; i < draws->len; i++) {
    const Unknown *unknown = &g_array_index(draws, Draw, i).unknown;
    if (unknown->kind == UNKNOWN_OPAQUE &&
        !(scalar_is_float(unknown->type) && node_is(unknown->node, OPS(REDUCE) | OPS(REDUCE_AXIS))))
      return FALSE;
  }
  return verdict_of(outline) == JUDGED_WRONG && !region->has_loops && !outline->found->is_failure &&
         node_scalar(evaluator_plan(outline->before.evaluator)->root) != TYPE_VOID;
}

static Judgement conclude(Trial *trial, Counterexample **counterexample) {
  Judgement judgement = verdict_of(trial);
  if (judgement == JUDGED_WRONG && counterexample != NULL)
    *counterexample = g_steal_pointer(&trial->found);
  return judgement;
}

/* For a firing that the samples have cleared. */
static Judgement consult_solver(Trial *full, Node *before, Node *after, const FiringRegion *region,
                                Counterexample **counterexample) {
  Solver *solver = full->hearing->solver;
  if (!region->has_jumps || solver == NULL || !solver_propose(solver, before, after, full->sampler))
    return JUDGED_RIGHT;
  if (full->before.evaluator == NULL)
    trial_init(full, before, after, NULL);
  sampler_begin(full->sampler, 0);
  try_sample(full);
  return conclude(full, counterexample) == JUDGED_WRONG ? JUDGED_WRONG : JUDGED_RIGHT;
}

Judgement judge_nodes(Node *before, Node *after, const Hearing *hearing,
                      Counterexample **counterexample) {
  if (!nodes_are_comparable(before, after))
    return JUDGED_UNDECIDED;
  g_autoptr(FiringRegion) region = region_new(before, after);
  g_autoptr(Sampler) sampler = sampler_for(region, hearing->floats);
  /* In outline, the far-off nodes are unknown and the loops are shortened. */
  g_auto(Trial) outline = {hearing, sampler, .extent = EXTENT_FEW_TURNS};
  g_auto(Trial) full = {hearing, sampler,
                        .extent = is_kernel(before) ? EXTENT_WHOLE : EXTENT_ONE_THREAD};
  gboolean has_outline = region->has_loops || g_hash_table_size(region->opaque) > 0;
  if (has_outline) {
    trial_init(&outline, before, after, region->opaque);
    try_samples(&outline, FEWEST_SAMPLES);
  }
  if (verdict_of(&outline) == JUDGED_RIGHT && outline.agreed > 0)
    return consult_solver(&full, before, after, region, counterexample);

  gboolean is_telling = differs_by_reductions(&outline, region);
  trial_init(&full, before, after, NULL);
  gboolean is_certain = try_samples(&full, is_telling    ? ENOUGH_SAMPLES / 2
                                           : has_outline ? 1
                                                         : FEWEST_SAMPLES);
  if (is_telling && full.before.world.outcome == OUTCOME_EXHAUSTED)
    return conclude(&outline, counterexample);
  if (verdict_of(&full) == JUDGED_RIGHT && !is_certain)
    return consult_solver(&full, before, after, region, counterexample);
  return conclude(&full, counterexample);
}
