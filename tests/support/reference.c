#include "tests/support/reference.h"

#include "core/base/error.h"
#include "core/eval/evaluator.h"

static gboolean commit(Memory *memory, gint64 slot, const CellEntry *write, GError **error) {
  Array *array = slot < memory->arrays->len ? memory_array(memory, (guint)slot) : NULL;
  if (array == NULL || (gsize)write->place.position >= array->count ||
      scalar_size(array->type) != scalar_size(write->cell.type))
    return fail(error, ERROR_RUN, "the reference evaluator stopped: a result does not fit slot %d",
                (gint)slot);
  value_store(write->cell.type, array->data, (gsize)write->place.position, write->cell.value);
  return TRUE;
}

gboolean eval_run(const Program *program, Node *root, Memory *memory, GError **error) {
  g_auto(World) world = {.program = program, .memory = memory, .budget = G_MAXINT64};
  g_autoptr(Evaluator) evaluator = evaluator_new(root, NULL);
  evaluator_run(evaluator, &world);
  if (!world_is_done(&world, error))
    return FALSE;
  for (gsize i = 0; i < world.writes.count; i++) {
    CellEntry write = world.writes.entries[i];
    gboolean is_result = write.place.key == region_key(REGION_SINK, 0, 0);
    if (is_result && write.cell.type == TYPE_INDEX)
      write.cell = cell_compute(OP_CAST, program_buffer(program, program->output)->type,
                                &write.cell, 1, ERRORS_NONE);
    if ((is_result || key_region(write.place.key) == REGION_GLOBAL) &&
        !commit(memory, is_result ? program->output : key_id(write.place.key), &write, error))
      return FALSE;
  }
  return TRUE;
}
