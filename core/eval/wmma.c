/* A tensor core's product: the threads' lanes are laid out as tiles, multiplied, and dealt back. */
#include "core/eval/thread.h"
#include "core/ir/tensor_core.h"

typedef struct {
  const TensorCore *core;
  Thread *threads;
  guint count;
  guint product; /* which of the operands' products is in hand */
} Warp;

static Cell *lanes_in(const Warp *warp, guint thread, const Task *task, WmmaOperand operand) {
  Cell *lanes = thread_cells(&warp->threads[thread % warp->count], task);
  return &lanes[(gsize)warp->product * tensor_core_elements(warp->core, operand)];
}

/* Row by row along k. Where several threads hold a copy of an element, the first one's counts. */
static void fill_tile(const Warp *warp, WmmaOperand operand, Cell *tile) {
  const TensorCore *core = warp->core;
  const Task *source = warp->threads->task->operands[operand];
  guint elements = tensor_core_elements(core, operand);
  for (guint thread = core->threads; thread-- > 0;) {
    const Cell *lanes = lanes_in(warp, thread, source, operand);
    for (guint element = elements; element-- > 0;) {
      TilePosition at = tensor_core_position(core, operand, thread, element);
      Cell input = cell_reinterpret(lanes[element], core->input);
      tile[(at.m + at.n) * core->k + at.k] =
          cell_compute(OP_CAST, core->output, &input, 1, warp->threads->world->errors);
    }
  }
}

static Cell dot(const Warp *warp, const Cell *row, const Cell *column, const Cell *addend) {
  Errors errors = warp->threads->world->errors;
  Accumulator sum = {0};
  Cell first = cell_reinterpret(*addend, warp->core->output);
  accumulator_add(&sum, OP_ADD, &first, errors);
  for (guint k = 0; k < warp->core->k; k++) {
    Cell term = cell_compute(OP_MUL, warp->core->output, (Cell[]){row[k], column[k]}, 2, errors);
    accumulator_add(&sum, OP_ADD, &term, errors);
  }
  return cell_reinterpret(accumulator_finish(&sum, OP_ADD, warp->core->output), addend->type);
}

static void multiply_once(const Warp *warp) {
  const TensorCore *core = warp->core;
  const Task *task = warp->threads->task;
  g_autofree Cell *a = g_new0(Cell, (gsize)core->m * core->k);
  g_autofree Cell *b = g_new0(Cell, (gsize)core->n * core->k);
  fill_tile(warp, OPERAND_A, a);
  fill_tile(warp, OPERAND_B, b);
  guint elements = tensor_core_elements(core, OPERAND_C);
  for (guint thread = 0; thread < warp->count; thread++) {
    const Cell *c = lanes_in(warp, thread, task->operands[OPERAND_C], OPERAND_C);
    Cell *d = lanes_in(warp, thread, task, OPERAND_C);
    for (guint element = 0; element < elements; element++) {
      TilePosition at = tensor_core_position(core, OPERAND_C, thread, element);
      d[element] = dot(warp, &a[(gsize)at.m * core->k], &b[(gsize)at.n * core->k], &c[element]);
    }
  }
  world_spend(warp->threads->world, 2 * (gint64)warp->count * elements * core->k);
}

static gboolean are_in_task(const Thread *threads, guint count) {
  for (guint i = 1; i < count; i++)
    if (threads[i].task != threads->task)
      return FALSE;
  return TRUE;
}

guint threads_multiply(Thread *threads, guint available, guint group_size) {
  const Task *task = threads->task;
  const TensorCore *core = tensor_core_find(task->node->name);
  Warp warp = {core, threads, group_size == 1 ? 1 : core->threads};
  if (warp.count > available || (group_size - available) % warp.count != 0 ||
      !are_in_task(threads, warp.count)) {
    world_fail(threads->world, OUTCOME_MEANINGLESS, "only part of a warp of %u reaches a WMMA",
               core->threads);
    return available;
  }
  for (; warp.product < task->lanes / tensor_core_elements(core, OPERAND_C); warp.product++)
    multiply_once(&warp);
  for (guint i = 0; i < warp.count; i++)
    thread_resume(&threads[i]);
  return warp.count;
}
