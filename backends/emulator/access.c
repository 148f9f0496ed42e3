/* Loads and stores, and what can go wrong with them. */
#include "backends/emulator/machine.h"
#include "core/ir/arg.h"

#define SEVERAL_THREADS G_MAXUINT

typedef struct {
  Machine *machine;
  const Operation *operation;
  guint thread;
  const Address *address;
  Region *region;
  gboolean is_store;
} Access;

static gboolean fault_at(const Access *access, Wide element, const char *problem) {
  g_autofree char *name = region_describe(access->machine, access->region);
  g_autoptr(GString) number = g_string_new(NULL);
  wide_append(number, element);
  return machine_fault(access->machine, access->operation, access->thread,
                       "%s: it %s element %s of %s, whose size is %" G_GINT64_FORMAT, problem,
                       access->is_store ? "writes" : "reads", number->str, name,
                       access->region->size);
}

static gboolean is_open(const Access *access, guint lane) {
  const Operation *gate = access->address->gate;
  return gate == NULL ||
         operation_values(gate, access->thread)[gate->node->dtype.lanes > 1 ? lane : 0].i;
}

/* The threads here run in lockstep, which would hide a missing barrier, so it is looked for.
 * Writing the value that is there already harms nobody. */
static gboolean races(const Access *access, Sharing *sharing, gboolean changes) {
  guint64 phase = access->machine->phase;
  guint thread = access->thread;
  gboolean other_wrote = sharing->write_phase == phase && sharing->writer != thread;
  gboolean other_read = sharing->read_phase == phase && sharing->reader != thread;
  if (!access->is_store) {
    sharing->reader = other_read ? SEVERAL_THREADS : thread;
    sharing->read_phase = phase;
    return other_wrote && sharing->writer != SEVERAL_THREADS;
  }
  if (changes || other_wrote) {
    sharing->writer = other_wrote ? SEVERAL_THREADS : thread;
    sharing->write_phase = phase;
  }
  return changes && (other_wrote || other_read);
}

static gboolean transfer(const Access *access, Wide element, Value *value) {
  Region *region = access->region;
  if (element < 0 || element >= region->size)
    return fault_at(access, element, "out of bounds");
  ScalarType type = node_scalar(region->define);
  gboolean per_thread = region->define->op == OP_DEFINE_REG;
  gsize at = (gsize)element + (per_thread ? access->thread * (gsize)region->size : 0);
  gboolean has_value = region->written == NULL || region->written[at];
  if (!access->is_store && !has_value)
    return fault_at(access, element, "uninitialised memory");
  if (region->sharing != NULL &&
      races(access, &region->sharing[at],
            !has_value || !value_same(type, *value, value_load(type, region->data, at))))
    return fault_at(access, element, "a race with another thread, with no barrier between them");
  if (!access->is_store) {
    *value = value_load(type, region->data, at);
    return TRUE;
  }
  value_store(type, region->data, at, *value);
  if (region->written != NULL)
    region->written[at] = TRUE;
  return TRUE;
}

/* The first element that an address reaches. FALSE for a pixel outside its image. */
static gboolean locate(const Access *access, Wide *element) {
  const Operation *index = access->address->index;
  *element = 0;
  if (index == NULL)
    return TRUE;
  const Operation *offset = index->sources[1];
  Wide column = operation_integer(offset, access->thread, 0);
  if (offset->node->dtype.lanes == 1) {
    *element = column * index->node->src[0]->dtype.width;
    return TRUE;
  }
  Wide row = operation_integer(offset, access->thread, 1);
  gint64 columns = access->region->define->arg[ARG_COLUMNS];
  if (column < 0 || column >= columns || row < 0 ||
      row >= access->region->size / PIXEL_LANES / columns)
    return FALSE;
  *element = (row * columns + column) * PIXEL_LANES;
  return TRUE;
}

static gboolean fault_outside_image(const Access *access) {
  const Value *position = operation_values(access->address->index->sources[1], access->thread);
  g_autofree char *name = region_describe(access->machine, access->region);
  return machine_fault(access->machine, access->operation, access->thread,
                       "out of bounds: it writes the pixel (%" G_GINT64_FORMAT ", %" G_GINT64_FORMAT
                       "), which is outside %s",
                       position[0].i, position[1].i, name);
}

static gboolean is_misaligned(const Access *access, Wide element, guint width) {
  return width > 1 && access->machine->program->target->aligned_access &&
         access->region->define->op != OP_DEFINE_REG && is_open(access, 0) && element % width != 0;
}

gboolean machine_access(Machine *machine, const Operation *operation, guint thread) {
  const Address *address = &operation->sources[0]->address;
  Access access = {machine, operation,       thread,
                   address, address->region, operation->node->op == OP_STORE};
  guint width = operation->node->src[0]->dtype.width;
  Value *values = operation_values(access.is_store ? operation->sources[1] : operation, thread);
  Wide first = 0;
  gboolean inside = locate(&access, &first);
  if (!inside && access.is_store && is_open(&access, 0))
    return fault_outside_image(&access);
  if (is_misaligned(&access, first, width))
    return fault_at(&access, first, "a misaligned wide access");
  guint moved = 0;
  for (guint lane = 0; lane < width; lane++) {
    gboolean open = is_open(&access, lane);
    if (open && inside) {
      if (!transfer(&access, first + lane, &values[lane]))
        return FALSE;
      moved++;
    } else if (!access.is_store) {
      gboolean alternative = !open && operation->node->n_src > 1;
      values[lane] =
          alternative ? operation_values(operation->sources[1], thread)[lane] : (Value){0};
    }
  }
  if (!access.is_store && moved > 0 && access.region->define->op == OP_DEFINE_GLOBAL) {
    machine->reads->loads++;
    machine->reads->elements += moved;
  }
  return TRUE;
}
