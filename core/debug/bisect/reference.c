#include "core/debug/bisect/reference.h"

#include "core/ir/graph.h"

enum {
  SAMPLES = ORDINARY_SAMPLES,
  MAX_WHOLE_WORK = 400 * 1000,        /* of the reference; beyond it, outputs are sampled */
  SAMPLING_WORK = 300 * 1000,         /* after which no further sample is begun */
  MAX_SAMPLE_WORK = 12 * 1000 * 1000, /* of one run */
  MOST_SAMPLES = 12,
};

static const Tolerance within_error = {PROMISE_REORDERED};

struct Reference {
  Node *root;
  Sampler *sampler;
  World pattern;
  Side whole[SAMPLES]; /* each run on first use */
};

Reference *reference_new(Node *root, gboolean is_kernel, const Program *program) {
  Reference *reference = g_new0(Reference, 1);
  reference->root = root;
  reference->sampler = sampler_new(FLOATS_ORDINARY);
  reference->pattern = (World){.program = program,
                               .choose = sampler_choose,
                               .chooser_data = reference->sampler,
                               .in_kernel = is_kernel};
  g_autoptr(GPtrArray) nodes = graph_toposort(root);
  for (guint i = 0; i < nodes->len; i++)
    if (node_is(nodes_at(nodes, i), OPS(BUFFER) | OPS(DEFINE_GLOBAL)))
      sampler_declare(reference->sampler, nodes_at(nodes, i));
  return reference;
}

void reference_free(Reference *reference) {
  for (guint i = 0; i < SAMPLES; i++)
    side_clear(&reference->whole[i]);
  sampler_free(reference->sampler);
  g_free(reference);
}

/* The sampler must be at `sample`. */
static const Side *whole_run(Reference *reference, guint sample) {
  Side *side = &reference->whole[sample];
  if (side->evaluator == NULL) {
    side_init(side, reference->root, NULL, &reference->pattern);
    side->world.errors = ERRORS_ALLOWED;
    side_run(side, EXTENT_WHOLE, MAX_WHOLE_WORK);
  }
  return side;
}

static gboolean drew_variable(const Sampler *sampler) {
  const GArray *draws = sampler_draws(sampler);
  for (guint i = 0; i < draws->len; i++)
    if (g_array_index(draws, Draw, i).unknown.kind == UNKNOWN_VARIABLE)
      return TRUE;
  return FALSE;
}

static Judgement judge_in_full(Reference *reference, Side *graph, Counterexample **found) {
  Judgement judgement = JUDGED_UNDECIDED;
  for (guint sample = 0; sample < SAMPLES; sample++) {
    sampler_begin(reference->sampler, sample);
    const Side *expected = whole_run(reference, sample);
    if (expected->world.outcome == OUTCOME_EXHAUSTED)
      return JUDGED_UNDECIDED;
    if (expected->world.outcome != OUTCOME_DONE)
      continue;
    gint64 work = side_run(graph, EXTENT_WHOLE, MAX_SAMPLE_WORK);
    if (graph->world.outcome == OUTCOME_EXHAUSTED || graph->world.outcome == OUTCOME_VACUOUS)
      return JUDGED_UNDECIDED;
    if ((*found = sides_compare(expected, graph, within_error)) != NULL)
      return JUDGED_WRONG;
    judgement = JUDGED_RIGHT;
    if (work > SAMPLING_WORK / SAMPLES && !drew_variable(reference->sampler))
      break;
  }
  return judgement;
}

/* The tensor whose elements the reference writes to `key`, or NULL. */
static Node *tensor_for(const Reference *reference, guint64 key) {
  Node *root = reference->root;
  if (root->op != OP_SINK || root->n_src == 0)
    return NULL;
  Node *first = root->src[0];
  if (!reference->pattern.in_kernel)
    return key == region_key(REGION_SINK, 0, 0) ? first : NULL;
  return first->op == OP_ASSIGN && buffer_key(first->src[0], 0) == key ? first : NULL;
}

typedef struct {
  Reference *reference;
  Tensors *tensors;
  World world;
  guint compared;
} Spot;

static Counterexample *check_write(Spot *spot, const CellEntry *write) {
  Node *tensor = tensor_for(spot->reference, write->place.key);
  if (tensor == NULL)
    return NULL;
  Sizes sizes;
  tensors_sizes(spot->tensors, tensor, &sizes);
  gboolean is_inside = write->place.position < sizes.count;
  Cell expected = is_inside
                      ? tensors_element(spot->tensors, tensor_value(tensor), write->place.position)
                      : write->cell;
  if (spot->world.outcome != OUTCOME_DONE)
    return NULL;
  spot->compared++;
  if (is_inside && cells_agree(&expected, &write->cell, within_error))
    return NULL;
  const Program *program = spot->world.program;
  return counterexample_new(spot->reference->sampler, program, place_name(write->place, program),
                            cell_text(is_inside ? &expected : NULL), cell_text(&write->cell));
}

/* From both ends towards the middle, for as long as the work lasts. */
static Counterexample *check_writes(Spot *spot, const CellMap *writes) {
  world_reset(&spot->world);
  spot->world.budget = MAX_SAMPLE_WORK;
  tensors_begin(spot->tensors, &spot->world);
  Counterexample *found = NULL;
  for (gsize i = 0; i < writes->count && found == NULL &&
                    MAX_SAMPLE_WORK - spot->world.budget < SAMPLING_WORK / SAMPLES;
       i++)
    found = check_write(spot, &writes->entries[i % 2 == 0 ? writes->count - 1 - i / 2 : i / 2]);
  return found;
}

static Judgement judge_by_samples(Reference *reference, Side *graph, Counterexample **found) {
  g_autoptr(Tensors) tensors = tensors_new(NULL);
  Spot spot = {reference, tensors, reference->pattern};
  spot.world.errors = ERRORS_ALLOWED;
  spot.world.budget = MAX_SAMPLE_WORK;
  gint64 work = 0;
  /* A thread may rightly write nothing, so a few more are tried until one does. */
  for (guint i = 0;
       i < MOST_SAMPLES && *found == NULL && (work < SAMPLING_WORK || spot.compared == 0); i++) {
    sampler_begin(reference->sampler, i);
    work += side_run(graph, EXTENT_SOME_OUTPUTS, MAX_SAMPLE_WORK);
    if (graph->world.outcome == OUTCOME_EXHAUSTED)
      break;
    if (graph->world.problem != NULL)
      *found = counterexample_of_failure(&graph->world);
    else if (graph->world.outcome == OUTCOME_DONE)
      *found = check_writes(&spot, &graph->world.writes);
    if (spot.world.outcome == OUTCOME_EXHAUSTED)
      break;
    work += MAX_SAMPLE_WORK - spot.world.budget;
  }
  world_clear(&spot.world);
  return *found != NULL ? JUDGED_WRONG : spot.compared > 0 ? JUDGED_RIGHT : JUDGED_UNDECIDED;
}

Judgement reference_judge(Reference *reference, Node *graph, Counterexample **counterexample) {
  g_auto(Side) side = {0};
  side_init(&side, graph, NULL, &reference->pattern);
  g_autoptr(Counterexample) found = NULL;
  Judgement judgement = judge_in_full(reference, &side, &found);
  if (judgement == JUDGED_UNDECIDED)
    judgement = judge_by_samples(reference, &side, &found);
  if (counterexample != NULL)
    *counterexample = g_steal_pointer(&found);
  return judgement;
}
