/* Checks a back end's result against the reference. */
#include <math.h>

#include "core/base/error.h"
#include "core/eval/eval.h"
#include "core/eval/evaluator.h"

enum {
  CHECK_WORK = 5 * 1000 * 1000,        /* after which no further element is begun */
  MAX_CHECK_WORK = 1000 * 1000 * 1000, /* for the first element, or for lowered kernels */
  RUN_LENGTH = 16,                     /* neighbours share their reductions, so they come cheap */
};

typedef struct {
  const Array *result;
  Agreement *agreement;
  gfloat *errors;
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

/* A step through `count` things that meets each once, and spreads them evenly on the way. */
static gsize golden_stride(gsize count) {
  gsize stride = (gsize)((gdouble)count * 0.6180339887) | 1;
  while (wide_gcd(stride, count) > 1)
    stride++;
  return stride;
}

/* The last run comes first, then the first: mistakes gather at the edges. */
static gboolean check_written(Comparison *comparison, World *world, Node *tensor, GError **error) {
  g_autoptr(Tensors) tensors = tensors_new(NULL);
  tensors_begin(tensors, world);
  gsize count = comparison->result->count, runs = (count + RUN_LENGTH - 1) / RUN_LENGTH;
  gsize stride = runs > 1 ? golden_stride(runs - 1) : 0;
  for (gsize i = 0; i < runs; i++) {
    gsize run = i == 0 ? runs - 1 : (gsize)((UnsignedWide)(i - 1) * stride % (runs - 1));
    for (gsize at = run * RUN_LENGTH; at < MIN(count, (run + 1) * RUN_LENGTH); at++) {
      if (MAX_CHECK_WORK - world->budget > CHECK_WORK)
        return TRUE;
      Cell expected = tensors_element(tensors, tensor, (gint64)at);
      if (!world_is_done(world, error))
        return FALSE;
      compare(comparison, at, expected);
    }
  }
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

gboolean eval_check_on(const Accuracy *device, const Program *program, const Memory *inputs,
                       const Array *result, Agreement *agreement, Array **errors, GError **error) {
  *agreement = (Agreement){.agrees = TRUE, .total = result->count};
  Comparison comparison = {result, agreement};
  g_autoptr(Array) distances = NULL;
  if (errors != NULL) {
    distances = array_new(TYPE_FLOAT32, result->rank, result->shape, error);
    if (distances == NULL)
      return FALSE;
    comparison.errors = distances->data;
    for (gsize i = 0; i < result->count; i++)
      comparison.errors[i] = NAN;
  }
  g_auto(World) world = {program, inputs, .errors = {.allowed = TRUE, .device = device},
                         .budget = MAX_CHECK_WORK};
  Node *graph = program->graph;
  if (!(graph != NULL && graph->n_src > 0 ? check_written(&comparison, &world, graph->src[0], error)
                                          : check_kernels(&comparison, &world, error)))
    return FALSE;
  if (errors != NULL)
    *errors = g_steal_pointer(&distances);
  return TRUE;
}
