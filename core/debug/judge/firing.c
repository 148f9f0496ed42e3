#include "core/debug/judge/firing.h"

#include "core/debug/judge/aim.h"
#include "core/debug/judge/region.h"
#include "core/debug/judge/scalar_lane.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"

enum {
  FEWEST_SAMPLES = 6,
  ENOUGH_SAMPLES = 60,
  MOST_SAMPLES = 600,
  MAX_SAMPLE_WORK = 400 * 1000, /* of one side; past it, the firing is left to its pass */
  MOST_AIMS = 32,
  MOST_CHOICES = 2,
  RUN_WORK = 8, /* what a run costs beyond its nodes */
};

/* The search for a counterexample, at one level of detail. */
typedef struct {
  const Judge *judge;
  Sampler *sampler;
  const GPtrArray *gates;
  Side before, after;
  Extent extent;

  gint64 work;
  guint agreed, owed_nothing;
  gboolean is_stuck; /* no further sample would tell anything */
  Counterexample *found;
} Search;

static void search_init(Search *search, Node *before, Node *after, GHashTable *opaque) {
  const Judge *judge = search->judge;
  World world = {.program = judge->program,
                 .choose = sampler_choose,
                 .chooser_data = search->sampler,
                 .in_kernel = judge->in_kernel,
                 .errors = judge->errors};
  side_init(&search->before, before, opaque, &world);
  world.errors = errors_of_result(judge->errors);
  side_init(&search->after, after, opaque, &world);
  search->before.world.whole_group = evaluator_plan(search->after.evaluator)->is_collective;
  search->after.world.whole_group = evaluator_plan(search->before.evaluator)->is_collective;
}

static void search_clear(Search *search) {
  side_clear(&search->before);
  side_clear(&search->after);
  g_clear_pointer(&search->found, counterexample_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

/* A result that hangs on a loop of its own can be right only in its context. */
static gboolean drew_new_leaf(const Search *search, guint first) {
  const GArray *draws = sampler_draws(search->sampler);
  for (guint i = first; i < draws->len; i++) {
    UnknownKind kind = g_array_index(draws, Draw, i).unknown.kind;
    if (kind == UNKNOWN_TURN || kind == UNKNOWN_UNROLLED)
      return TRUE;
  }
  return FALSE;
}

static gboolean run_side(Search *search, Side *side) {
  search->work += RUN_WORK + side_run(side, search->extent, MAX_SAMPLE_WORK);
  Outcome outcome = side->world.outcome;
  search->is_stuck |= outcome == OUTCOME_EXHAUSTED || outcome == OUTCOME_MEANINGLESS;
  return outcome == OUTCOME_DONE;
}

/* Tries the sampler's current sample. Returns whether to go on. */
static gboolean try_sample(Search *search) {
  if (!run_side(search, &search->before)) {
    search->owed_nothing += search->before.world.outcome == OUTCOME_VACUOUS;
    return !search->is_stuck;
  }
  guint known = sampler_draws(search->sampler)->len;
  if (!run_side(search, &search->after) && search->after.world.outcome != OUTCOME_BAD_ACCESS)
    return !search->is_stuck;
  Tally tally = {0};
  search->found = sides_compare(&search->before, &search->after, search->judge->tolerance, &tally);
  gboolean is_untold = tally.agreed == 0 && tally.untold > 0;
  search->agreed += search->found == NULL && !is_untold;
  search->owed_nothing += is_untold && search->judge->tolerance.promise == PROMISE_EXACT;
  search->is_stuck |= search->found != NULL && drew_new_leaf(search, known);
  return search->found == NULL;
}

/* Returns whether it got through them all. */
static gboolean try_every_combination(Search *search) {
  sampler_begin_enumeration(search->sampler);
  while (try_sample(search) && search->work <= 4 * search->judge->work)
    if (!sampler_advance(search->sampler))
      return TRUE;
  return FALSE;
}

static void try_aims(Search *search) {
  for (guint aim = 0; aim < MIN(search->gates->len * AIMS_PER_GATE, MOST_AIMS); aim++) {
    sampler_begin(search->sampler, 0);
    aim_at_gate(search->sampler, search->gates, aim);
    if (!try_sample(search))
      return;
  }
}

/* Returns whether there was no other value to try. */
static gboolean try_samples(Search *search, guint fewest) {
  gint64 allowed = search->judge->work;
  for (guint sample = 0; sample < MOST_SAMPLES && (sample < fewest || search->work < allowed);
       sample++) {
    sampler_begin(search->sampler, sample);
    if (!try_sample(search))
      return FALSE;
    if (sample > 0 ||
        sampler_domain(search->sampler) * (gdouble)search->work > 2.0 * (gdouble)allowed)
      continue;
    if (try_every_combination(search))
      return TRUE;
    if (search->found != NULL || search->is_stuck)
      return FALSE;
    fewest = MAX(fewest, ENOUGH_SAMPLES);
  }
  try_aims(search);
  return FALSE;
}

static Judgement verdict_of(const Search *search) {
  if (search->is_stuck)
    return JUDGED_UNDECIDED;
  if (search->found != NULL)
    return JUDGED_WRONG;
  return search->agreed + search->owed_nothing > 0 ? JUDGED_RIGHT : JUDGED_UNDECIDED;
}

static Sampler *sampler_for(const FiringRegion *region, Tolerance tolerance) {
  Sampler *sampler =
      sampler_new(tolerance.promise == PROMISE_FAST_MATH ? SAMPLES_ORDINARY : SAMPLES_ANY);
  for (guint i = 0; i < region->nodes->len; i++)
    sampler_add_hints(sampler, nodes_at(region->nodes, i));
  return sampler;
}

static gboolean is_kernel(Node *node) {
  return node_is(node, OPS(SINK) | OPS(LINEAR));
}

/* A reduction of floats that is too long to evaluate is taken to be able to give any float. If the
 * sides differ with only such values unknown, that has to do as the counterexample. */
static gboolean differs_by_reductions(const Search *outline, const FiringRegion *region) {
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

static Judgement conclude(Search *search, Counterexample **counterexample) {
  Judgement judgement = verdict_of(search);
  if (judgement == JUDGED_WRONG && counterexample != NULL)
    *counterexample = g_steal_pointer(&search->found);
  return judgement;
}

/* Whether the sides differ at values that the solver finds to tell `a` from `b`. */
static gboolean try_proposal(Search *full, Node *before, Node *after, Node *a, Node *b) {
  sampler_begin(full->sampler, 0);
  if (!solver_propose(full->judge->solver, a, b, full->sampler))
    return FALSE;
  if (full->before.evaluator == NULL)
    search_init(full, before, after, NULL);
  try_sample(full);
  return verdict_of(full) == JUDGED_WRONG;
}

static gboolean try_lanes(Search *full, Node *before, Node *after, Node *a, Node *b) {
  Store *store = full->judge->store;
  guint last = a->dtype.lanes - 1;
  return try_proposal(full, before, after, scalar_lane(store, a, 0), scalar_lane(store, b, 0)) ||
         (last > 0 && try_proposal(full, before, after, scalar_lane(store, a, last),
                                   scalar_lane(store, b, last)));
}

/* Z3 is not asked about floats, but it can steer a choice between them down either branch. */
static gboolean try_choices(Search *full, Node *before, Node *after, const GPtrArray *choices) {
  for (guint i = 0; i < MIN(choices->len, MOST_CHOICES) * 2; i++) {
    Node *condition = nodes_at(choices, i / 2)->src[0];
    if (try_lanes(full, before, after, condition,
                  build_int(full->judge->store, condition->dtype, i % 2)))
      return TRUE;
  }
  return FALSE;
}

/* For a firing that the samples have cleared. */
static Judgement consult_solver(Search *full, Node *before, Node *after, const FiringRegion *region,
                                Counterexample **counterexample) {
  if (!region->has_jumps || full->judge->solver == NULL || dtype_is_pointer(before->dtype) ||
      node_scalar(before) == TYPE_VOID)
    return JUDGED_RIGHT;
  gboolean differs = scalar_is_float(node_scalar(before))
                         ? try_choices(full, before, after, region->choices)
                         : try_lanes(full, before, after, before, after);
  return differs ? conclude(full, counterexample) : JUDGED_RIGHT;
}

Judgement judge_firing(const Judge *judge, Node *before, Node *after,
                       Counterexample **counterexample) {
  if (!nodes_are_comparable(before, after))
    return JUDGED_UNDECIDED;
  g_autoptr(FiringRegion) region = region_new(before, after);
  g_autoptr(Sampler) sampler = sampler_for(region, judge->tolerance);
  g_autoptr(GPtrArray) gates = g_ptr_array_new();
  if (region->has_jumps)
    aim_find_gates(region->nodes, gates);
  g_auto(Search) outline = {judge, sampler, gates, .extent = EXTENT_FEW_TURNS};
  g_auto(Search) full = {judge, sampler, gates,
                         .extent = is_kernel(before) ? EXTENT_WHOLE : EXTENT_ONE_THREAD};
  gboolean has_outline = region->has_loops || g_hash_table_size(region->opaque) > 0;
  if (has_outline) {
    search_init(&outline, before, after, region->opaque);
    try_samples(&outline, FEWEST_SAMPLES);
  }
  if (verdict_of(&outline) == JUDGED_RIGHT && outline.agreed > 0)
    return consult_solver(&full, before, after, region, counterexample);

  gboolean is_telling = differs_by_reductions(&outline, region);
  search_init(&full, before, after, NULL);
  gboolean is_certain = try_samples(&full, is_telling    ? ENOUGH_SAMPLES / 2
                                           : has_outline ? 1
                                                         : FEWEST_SAMPLES);
  if (is_telling && full.before.world.outcome == OUTCOME_EXHAUSTED)
    return conclude(&outline, counterexample);
  if (verdict_of(&full) == JUDGED_RIGHT && !is_certain)
    return consult_solver(&full, before, after, region, counterexample);
  return conclude(&full, counterexample);
}
