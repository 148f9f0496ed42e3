/* Checks a back end's result against the reference, at as many elements as there is time for.
 *
 * An element of a deep program depends on too much to evaluate, or to bound its error. Its kernels
 * are then checked one at a time, each on the buffers that the kernels before it really left. */
#include <math.h>

#include "core/base/error.h"
#include "core/eval/eval.h"
#include "core/eval/evaluator.h"
#include "core/ir/graph.h"

enum {
  CHECK_WORK = 5 * 1000 * 1000,        /* after which no further element is begun */
  MAX_CHECK_WORK = 1000 * 1000 * 1000, /* for the first element, or for lowered kernels */
  SHALLOW_WORK = 20 * 1000 * 1000,     /* for the first element, if there are several kernels */
  LEAST_KERNEL_WORK = 300 * 1000,
  RUN_LENGTH = 16,
};

typedef struct {
  const Array *result;
  Agreement *agreement;
  gfloat *errors;
  guint slot;
  gdouble worst_distance;
} Comparison;

static gboolean allows_any_value(const Cell *expected) {
  return (expected->flags & CELL_UNDEFINED) || isinf(expected->error) ||
         (expected->type == TYPE_BOOL && expected->error > 0);
}

static void compare(Comparison *comparison, gsize position, Cell expected) {
  Agreement *agreement = comparison->agreement;
  ScalarType type = comparison->result->type;
  expected = expected.type == TYPE_INDEX ? cell_compute(OP_CAST, type, &expected, 1, ERRORS_ALLOWED)
                                         : cell_reinterpret(expected, type);
  if (allows_any_value(&expected)) {
    agreement->undefined++;
    return;
  }
  Cell got = cell_exact(type, value_load(type, comparison->result->data, position));
  gdouble distance = cell_distance(&expected, &got);
  gboolean agrees = cell_is_near(&expected, &got);
  /* Any mismatch is worse than any element that agrees. */
  gboolean is_worst = agreement->compared++ == 0 || (agreement->agrees && !agrees) ||
                      (agreement->agrees == agrees && distance > comparison->worst_distance);
  if (is_worst) {
    comparison->worst_distance = distance;
    agreement->slot = comparison->slot;
    agreement->worst = position;
    agreement->expected = expected.value;
    agreement->got = got.value;
  }
  agreement->agrees &= agrees;
  agreement->mismatches += !agrees;
  agreement->nans += agrees && scalar_is_float(type) && isnan(expected.value.f);
  agreement->largest_error = MAX(agreement->largest_error, distance);
  if (comparison->errors != NULL)
    comparison->errors[position] = (gfloat)distance;
}

/* No further element is begun after `work`. */
static void compare_elements(Comparison *comparison, Tensors *tensors, World *world, Node *tensor,
                             gint64 work) {
  Sizes sizes;
  tensors_sizes(tensors, tensor, &sizes);
  gint64 count = MIN(sizes.count, (gint64)comparison->result->count), start = world->budget;
  for (gint64 i = 0; i < count && start - world->budget <= work; i++) {
    gint64 at = spread_position(i, count, RUN_LENGTH);
    Cell expected = tensors_element(tensors, tensor, at);
    if (world->outcome != OUTCOME_DONE)
      return;
    compare(comparison, (gsize)at, expected);
  }
}

/* With fewer elements than this, a program is better checked kernel by kernel. */
enum { FEWEST_COMPARED = 16 };

static gboolean check_written(Comparison *comparison, World *world, Node *tensor, GError **error) {
  g_autoptr(Tensors) tensors = tensors_new(NULL);
  gboolean has_layers = world->program->schedule != NULL && world->program->kernels->len > 1;
  world->budget = has_layers ? SHALLOW_WORK : MAX_CHECK_WORK;
  tensors_begin(tensors, world);
  compare_elements(comparison, tensors, world, tensor, CHECK_WORK);
  Agreement *agreement = comparison->agreement;
  agreement->is_too_loose = has_layers && agreement->undefined > agreement->compared;
  if (!has_layers || world->outcome != OUTCOME_EXHAUSTED)
    return world_is_done(world, error);
  agreement->is_too_deep = agreement->compared < FEWEST_COMPARED;
  return TRUE;
}

/* IR text may begin at its kernels. Of a large last one, the part that runs in time is compared. */
static gboolean check_kernels(Comparison *comparison, World *world, GError **error) {
  const Program *program = world->program;
  for (guint i = 0; i < program->kernels->len; i++) {
    gboolean is_last = i + 1 == program->kernels->len;
    g_autoptr(Evaluator) evaluator = evaluator_new(program_kernel(program, i)->graph, NULL);
    world->budget = is_last ? 8 * CHECK_WORK : world->budget;
    evaluator_run(evaluator, world);
    if (!(is_last && world->outcome == OUTCOME_EXHAUSTED) && !world_is_done(world, error))
      return FALSE;
  }
  for (gsize i = 0; i < world->writes.count; i++) {
    const CellEntry *write = &world->writes.entries[i];
    if (write->place.key == region_key(REGION_GLOBAL, program->output, 0) &&
        (gsize)write->place.position < comparison->result->count)
      compare(comparison, (gsize)write->place.position, write->cell);
  }
  return comparison->agreement->compared + comparison->agreement->undefined > 0 ||
         world_is_done(world, error);
}

gboolean eval_check_within(Errors allowed, const Program *program, const Memory *inputs,
                           const Array *result, Agreement *agreement, Array **errors,
                           GError **error) {
  *agreement = (Agreement){.agrees = TRUE, .total = result->count};
  Comparison comparison = {result, agreement, .slot = program->output};
  g_autoptr(Array) distances = NULL;
  if (errors != NULL) {
    distances = array_new(TYPE_FLOAT32, result->rank, result->shape, error);
    if (distances == NULL)
      return FALSE;
    comparison.errors = distances->data;
    for (gsize i = 0; i < result->count; i++)
      comparison.errors[i] = NAN;
  }
  g_auto(World) world = {program, inputs, .errors = allowed, .budget = MAX_CHECK_WORK};
  Node *graph = program->graph;
  if (!(graph != NULL && graph->n_src > 0 ? check_written(&comparison, &world, graph->src[0], error)
                                          : check_kernels(&comparison, &world, error)))
    return FALSE;
  if (errors != NULL)
    *errors = g_steal_pointer(&distances);
  return TRUE;
}

static Cell read_output(const Unknown *unknown, gpointer outputs) {
  const Array *array = memory_array(outputs, (guint)unknown->node->src[0]->arg[ARG_SLOT]);
  return cell_exact(array->type,
                    value_load(array->type, array->data, (gsize)unknown->place.position));
}

/* The ASSIGNs whose values are still in their buffers at the end. */
static GPtrArray *find_last_writes(Node *schedule) {
  g_autoptr(GPtrArray) nodes = graph_toposort(schedule);
  g_autoptr(GHashTable) slots = g_hash_table_new(NULL, NULL);
  GPtrArray *writes = g_ptr_array_new();
  for (guint i = nodes->len; i-- > 0;) {
    Node *node = nodes_at(nodes, i);
    if (node->op == OP_ASSIGN &&
        g_hash_table_add(slots, GSIZE_TO_POINTER(node->src[0]->arg[ARG_SLOT])))
      g_ptr_array_add(writes, node_key(node));
  }
  return writes;
}

gboolean eval_check_by_kernel(Errors allowed, const Program *program, const Memory *inputs,
                              const Memory *outputs, Agreement *agreement, GError **error) {
  g_autoptr(GPtrArray) writes = find_last_writes(program->schedule);
  g_autoptr(GHashTable) stored = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < writes->len; i++)
    g_hash_table_add(stored, writes->pdata[i]);
  g_autoptr(Tensors) tensors = tensors_new(stored);
  g_auto(World) world = {program, inputs, read_output, (gpointer)outputs, .errors = allowed};
  *agreement = (Agreement){.agrees = TRUE, .n_kernels = writes->len};
  Comparison comparison = {.agreement = agreement};
  gboolean has_gap = FALSE;
  for (guint i = writes->len; i-- > 0 && agreement->agrees;) {
    Node *assign = nodes_at(writes, i);
    comparison.slot = (guint)assign->src[0]->arg[ARG_SLOT];
    comparison.result = memory_array(outputs, comparison.slot);
    agreement->total += comparison.result->count;
    gsize telling = agreement->compared - agreement->nans;
    world.budget = MAX_CHECK_WORK;
    tensors_begin(tensors, &world);
    compare_elements(&comparison, tensors, &world, tensor_value(assign),
                     MAX(CHECK_WORK / writes->len, LEAST_KERNEL_WORK));
    if (!world_is_done(&world, error))
      return FALSE;
    has_gap |= comparison.result->count > 0 && agreement->compared - agreement->nans == telling;
  }
  /* One kernel that shows nothing leaves the whole unchecked. */
  if (has_gap && agreement->agrees)
    agreement->compared = agreement->nans;
  return TRUE;
}
