/* Holds a kernel against its reference.
 *
 * A small kernel is run whole on both sides, and all that either writes is compared. Of a large
 * one, a single thread or tile is run at a time, and the reference is asked for just the elements
 * that this wrote. The first such spots are the kernel's corners. The rest take turns: at the edge
 * of a gate, and at an element of the reference, which also finds elements that nothing writes. */
#include "core/base/hash.h"
#include "core/debug/judge/aim.h"
#include "core/debug/judge/graphs.h"
#include "core/eval/call.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"

enum {
  SMALL_WORK = 400 * 1000,       /* of the whole reference; a kernel beyond it is large */
  USUAL_WORK = 12 * 1000 * 1000, /* of any other run */
  MOST_WORK = 250 * 1000 * 1000, /* of a run without which nothing would be compared */
  CORNERS = 3,
  MOST_SPOTS = 300,
  GATES_WORK_FACTOR = 4,
};

/* A buffer that the reference writes. */
typedef struct {
  Node *buffer;
  Node *tensor; /* what it holds afterwards */
} Output;

typedef struct {
  Pairing *pairing;
  Side before, after;
  GArray *outputs; /* Output; empty if the reference can only be run whole */
  Tensors *tensors;
  World world; /* in which `tensors` are evaluated */
  Sizing sizing;
  gint64 limit;     /* of one run */
  gboolean has_run; /* something that the graph writes has been compared */
} KernelPair;

/* The reference's outputs */

static void add_calls(KernelPair *pair, const EvalPlan *plan) {
  const Judge *judge = pair->pairing->judge;
  g_autoptr(GPtrArray) bindings = g_ptr_array_new();
  for (guint i = 0; i < plan->buffers->len; i++) {
    Node *buffer = nodes_at(plan->buffers, i);
    if (buffer->op != OP_DEFINE_GLOBAL)
      continue;
    g_autofree char *name = buffer_name(buffer_key(buffer, 0), judge->program);
    g_ptr_array_add(bindings, node_key(buffer));
    g_ptr_array_add(bindings, node_key(build_contents(judge->store, buffer, name)));
  }
  for (guint i = 0; i < plan->stores->len; i++) {
    Node *buffer = graph_buffer_of(nodes_at(plan->stores, i)->src[0]);
    g_autofree char *name = buffer_name(buffer_key(buffer, 0), judge->program);
    Output output = {buffer, build_call(judge->store, plan->root, buffer, name, bindings)};
    g_array_append_val(pair->outputs, output);
  }
}

static Node *assigned_tensor(Node *root, guint64 key) {
  for (guint i = 0; i < root->n_src && root->op == OP_SINK; i++)
    if (root->src[i]->op == OP_ASSIGN && buffer_key(root->src[i]->src[0], 0) == key)
      return tensor_value(root->src[i]);
  return NULL;
}

static void find_outputs(KernelPair *pair) {
  const EvalPlan *plan = evaluator_plan(pair->before.evaluator);
  Node *root = plan->root;
  for (guint i = 0; i < root->n_src && root->op == OP_SINK; i++) {
    if (root->src[i]->op != OP_ASSIGN)
      continue;
    Output output = {root->src[i]->src[0], tensor_value(root->src[i])};
    g_array_append_val(pair->outputs, output);
  }
  if (pair->outputs->len == 0 && root->op == OP_SINK && kernel_has_separate_turns(root))
    add_calls(pair, plan);
}

static const Output *output_at(const KernelPair *pair, guint64 key) {
  for (guint i = 0; i < pair->outputs->len; i++)
    if (buffer_key(g_array_index(pair->outputs, Output, i).buffer, 0) == key)
      return &g_array_index(pair->outputs, Output, i);
  return NULL;
}

static void begin_reference(KernelPair *pair) {
  world_reset(&pair->world);
  pair->world.budget = pair->limit;
  tensors_begin(pair->tensors, &pair->world);
}

static gint64 count_elements(KernelPair *pair, const Output *output) {
  Sizes sizes;
  tensors_sizes(pair->tensors, output->tensor, &sizes);
  return sizes.count;
}

/* Lists only the inputs that the element depends on, and not all that the kernel has read. */
static void narrow_inputs(KernelPair *pair, Counterexample *found) {
  const Output *output = found->has_place ? output_at(pair, found->place.key) : NULL;
  if (output == NULL)
    return;
  sampler_replay(pair->pairing->sampler, &found->sample);
  begin_reference(pair);
  if (found->place.position >= count_elements(pair, output))
    return;
  tensors_element(pair->tensors, output->tensor, found->place.position);
  if (pair->world.outcome == OUTCOME_DONE)
    counterexample_set_inputs(found, pair->pairing->sampler, pair->world.program);
}

/* Small kernels */

/* Returns FALSE if it is too much work. */
static gboolean compare_whole(KernelPair *pair, gint64 reference_limit) {
  Pairing *pairing = pair->pairing;
  pairing->work += side_run(&pair->before, EXTENT_WHOLE, reference_limit);
  if (pair->before.world.outcome != OUTCOME_DONE) {
    pairing_note_stop(pairing, &pair->before.world, TRUE);
    return pair->before.world.outcome != OUTCOME_EXHAUSTED;
  }
  pairing->work += side_run(&pair->after, EXTENT_WHOLE, MAX(reference_limit, USUAL_WORK));
  if (pair->after.world.outcome != OUTCOME_DONE) {
    pairing_note_stop(pairing, &pair->after.world, FALSE);
    return pair->after.world.outcome != OUTCOME_EXHAUSTED;
  }
  Comparison *result = &pairing->result;
  result->counterexample =
      sides_compare(&pair->before, &pair->after, pairing->judge->tolerance, &pairing->tally);
  result->compared = result->total = MAX(result->total, (gint64)pair->before.world.writes.count);
  pair->has_run = TRUE;
  return TRUE;
}

/* Large kernels */

/* `written` is NULL if nothing writes the place. */
static void compare_element(KernelPair *pair, const Output *output, Place place,
                            const Cell *written) {
  Pairing *pairing = pair->pairing;
  Cell initial;
  if (!initial_contents(pairing->sampler, output->buffer, place.position, &initial))
    return;
  gboolean is_inside = place.position < count_elements(pair, output);
  Cell expected =
      is_inside ? tensors_element(pair->tensors, output->tensor, place.position) : initial;
  if (pair->world.outcome != OUTCOME_DONE)
    return;
  sizing_add(&pair->sizing, &expected);
  Tolerance tolerance = pairing->judge->tolerance;
  tolerance.typical_size = sizing_typical(&pair->sizing);
  pairing->result.compared++;
  pair->has_run |= written != NULL;
  if (cells_agree(&expected, written != NULL ? written : &initial, tolerance, &pairing->tally))
    return;
  const Program *program = pair->world.program;
  pairing->result.counterexample =
      counterexample_new(pairing->sampler, program, place_name(place, program),
                         cell_text(is_inside ? &expected : NULL), cell_text(written));
  pairing->result.counterexample->has_place = TRUE;
  pairing->result.counterexample->place = place;
}

static void compare_writes(KernelPair *pair, const Place *wanted) {
  const CellMap *writes = &pair->after.world.writes;
  const Cell *hit = wanted != NULL ? cell_map_find(writes, *wanted) : NULL;
  if (hit != NULL)
    compare_element(pair, output_at(pair, wanted->key), *wanted, hit);
  Comparison *result = &pair->pairing->result;
  for (gsize i = 0;
       i < writes->count && result->counterexample == NULL && pair->world.outcome == OUTCOME_DONE &&
       (i < 2 || pair->limit - pair->world.budget < SMALL_WORK / 4);
       i++) {
    const CellEntry *write = &writes->entries[spread_position((gint64)i, (gint64)writes->count, 1)];
    const Output *output = output_at(pair, write->place.key);
    if (output != NULL)
      compare_element(pair, output, write->place, &write->cell);
  }
}

/* A kernel that indexes by its inputs may fail on these ones, and then so does its reference. */
static void note_failure(KernelPair *pair) {
  if (pair->after.world.outcome == OUTCOME_VACUOUS)
    return;
  if (pair->after.world.problem != NULL)
    side_run(&pair->before, EXTENT_SOME_OUTPUTS, pair->limit);
  gboolean is_excused = pair->after.world.problem != NULL && pair->before.world.problem != NULL;
  pairing_note_stop(pair->pairing, is_excused ? &pair->before.world : &pair->after.world,
                    is_excused);
}

/* Runs the turns that the sample chooses. Returns FALSE if the graph stopped. */
static gboolean compare_spot(KernelPair *pair, const Place *wanted) {
  pair->pairing->work += side_run(&pair->after, EXTENT_SOME_OUTPUTS, pair->limit);
  if (pair->after.world.outcome != OUTCOME_DONE) {
    note_failure(pair);
    return FALSE;
  }
  compare_writes(pair, wanted);
  return TRUE;
}

static void compare_assigned(KernelPair *pair, const Output *output, Place place, Node *tensor) {
  g_autoptr(Tensors) tensors = tensors_new(NULL);
  g_auto(World) world = pairing_world(pair->pairing, FALSE);
  world.budget = pair->limit;
  tensors_begin(tensors, &world);
  Cell written = tensors_element(tensors, tensor, place.position);
  pair->pairing->work += pair->limit - world.budget;
  if (world.outcome == OUTCOME_DONE)
    compare_element(pair, output, place, &written);
  else
    pairing_note_stop(pair->pairing, &world, FALSE);
}

/* Runs whichever store could write the place. */
static void compare_place(KernelPair *pair, const Output *output, Place place) {
  const EvalPlan *plan = evaluator_plan(pair->after.evaluator);
  Node *assigned = assigned_tensor(plan->root, place.key);
  if (assigned != NULL) {
    compare_assigned(pair, output, place, assigned);
    return;
  }
  gboolean is_sure = pair->pairing->graph->unknown == NULL && plan->assigns->len == 0;
  for (guint i = 0; i < plan->stores->len && pair->pairing->result.counterexample == NULL; i++) {
    Node *store = nodes_at(plan->stores, i), *buffer = graph_buffer_of(store->src[0]);
    if (buffer_key(buffer, 0) != place.key)
      continue;
    sampler_release(pair->pairing->sampler);
    Aim aim = aim_at_element(pair->pairing->sampler, store, place.position);
    if (aim == AIM_MISSES || (aim == AIM_UNSURE && !is_sure))
      continue;
    if (!compare_spot(pair, &place) || cell_map_find(&pair->after.world.writes, place) != NULL)
      return;
    /* A gate may leave the write to one thread, or turn, among those with this address. */
    is_sure &= aim == AIM_HITS && plan->n_launch == 0 && store->src[0]->n_src < 3;
  }
  if (is_sure && pair->pairing->result.counterexample == NULL)
    compare_element(pair, output, place, NULL);
}

static void compare_some_place(KernelPair *pair, guint spot) {
  const Output *output = &g_array_index(pair->outputs, Output, spot / 2 % pair->outputs->len);
  gint64 count = count_elements(pair, output);
  if (count == 0)
    return;
  gint64 position = spot % 3 == 0 ? sampler_pick_edge(pair->pairing->sampler, spot, count)
                                  : (gint64)(hash_scramble(spot, 0) % (guint64)count);
  compare_place(pair, output, (Place){buffer_key(output->buffer, 0), position});
}

static void end_spot(KernelPair *pair) {
  pair->pairing->work += pair->limit - pair->world.budget;
  if (pair->world.outcome != OUTCOME_DONE && pair->pairing->result.counterexample == NULL)
    pairing_note_stop(pair->pairing, &pair->world, TRUE);
}

static void follow_lead(KernelPair *pair, const Counterexample *lead) {
  const Output *output = lead->has_place ? output_at(pair, lead->place.key) : NULL;
  sampler_replay(pair->pairing->sampler, &lead->sample);
  begin_reference(pair);
  compare_spot(pair, NULL);
  if (output != NULL && pair->pairing->result.counterexample == NULL)
    compare_place(pair, output, lead->place);
  end_spot(pair);
}

static void compare_spots(KernelPair *pair) {
  Pairing *pairing = pair->pairing;
  g_autoptr(GPtrArray) nodes = graph_toposort(pairing->graph->root);
  g_autoptr(GPtrArray) gates = g_ptr_array_new();
  aim_find_gates(nodes, gates);
  guint n_aims = gates->len * AIMS_PER_GATE, next_aim = 0;
  gint64 allowed = pairing->work + pairing->judge->work;
  for (guint spot = 0; spot < MOST_SPOTS && pairing->result.counterexample == NULL; spot++) {
    gboolean is_over = pairing->work > allowed, has_aims = next_aim < n_aims;
    gboolean is_owed = has_aims || pairing->tally.agreed == 0;
    if (is_over && (!is_owed || pairing->work > GATES_WORK_FACTOR * allowed))
      return;
    sampler_begin(pairing->sampler, spot);
    begin_reference(pair);
    if (spot >= CORNERS && has_aims && (is_over || spot % 2 == 1)) {
      aim_at_gate(pairing->sampler, gates, (guint)spread_position(next_aim++, n_aims, 1));
      compare_spot(pair, NULL);
    } else if (spot >= CORNERS) {
      compare_some_place(pair, spot);
    } else {
      compare_spot(pair, NULL);
    }
    end_spot(pair);
  }
}

static void compare_large(KernelPair *pair) {
  Pairing *pairing = pair->pairing;
  if (pairing->lead != NULL)
    follow_lead(pair, pairing->lead);
  /* A lead without an element only names turns, which another graph may number differently. */
  gboolean is_answered = pairing->lead != NULL && pairing->lead->has_place && pair->has_run;
  if (!is_answered && pairing->result.counterexample == NULL)
    compare_spots(pair);
  begin_reference(pair);
  pairing->result.total = 0;
  for (guint i = 0; i < pair->outputs->len; i++)
    pairing->result.total += count_elements(pair, &g_array_index(pair->outputs, Output, i));
  pairing->result.total = MAX(pairing->result.total, 1);
  pairing->result.compared = MIN(pairing->result.compared, pairing->result.total - 1);
}

static gboolean is_settled(const KernelPair *pair) {
  return pair->has_run || pair->pairing->result.counterexample != NULL;
}

void compare_kernels(Pairing *pairing) {
  g_autoptr(GArray) outputs = g_array_new(FALSE, FALSE, sizeof(Output));
  g_autoptr(Tensors) tensors = tensors_new(NULL);
  KernelPair pair = {pairing, .outputs = outputs, .tensors = tensors,
                     .world = pairing_world(pairing, TRUE), .limit = USUAL_WORK};
  World of_graph = pairing_world(pairing, FALSE);
  side_init(&pair.before, pairing->reference->root, NULL, &pair.world);
  side_init(&pair.after, pairing->graph->root, NULL, &of_graph);
  find_outputs(&pair);

  gboolean is_small = TRUE;
  for (guint sample = 0; is_small && pairing_begin_sample(pairing, sample); sample++)
    is_small = compare_whole(&pair, outputs->len > 0 ? SMALL_WORK : USUAL_WORK);
  if (!is_small && outputs->len > 0)
    compare_large(&pair);
  if (!is_small && !is_settled(&pair)) {
    pair.limit = MOST_WORK;
    pairing->work = 0;
    if (outputs->len > 0)
      compare_large(&pair);
    else if (pairing_begin_sample(pairing, 0))
      compare_whole(&pair, MOST_WORK / 4);
  }

  if (pair.has_run)
    g_clear_pointer(&pairing->result.reason, g_free);
  else if (pairing->result.reason == NULL)
    pairing->result.reason = g_strdup("none of the threads that were run wrote anything");
  if (pairing->result.counterexample != NULL)
    narrow_inputs(&pair, pairing->result.counterexample);
  side_clear(&pair.before);
  side_clear(&pair.after);
  world_clear(&pair.world);
}
