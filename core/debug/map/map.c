#include "core/debug/map/map.h"

#include <string.h>

#include "core/base/hash.h"
#include "core/debug/dialects.h"
#include "core/debug/map/formula.h"
#include "core/debug/map/repeats.h"

/* What all the boxes of one kernel share. */
typedef struct {
  const char **labels; /* for each access */
  const char *formula;
  gboolean is_called;
} KernelText;

/* Takes `text`, which may be NULL. */
static const char *keep(KernelMap *map, char *text) {
  g_autofree char *owned = text;
  return owned != NULL ? g_string_chunk_insert_const(map->texts, owned) : NULL;
}

/* Boxes */

/* A kernel whose slots are the program's has the user's names. Any other calls what it reads `a`,
 * `b` and so on; `i` is the formula's word for a position. */
static const char **label_accesses(KernelMap *map, const KernelScan *scan) {
  static const char LETTERS[] = "abcdefghjkmnpqrstuvwxyz";
  const char **labels = g_new0(const char *, scan->accesses->len);
  for (guint i = 0, n_read = 0; i < scan->accesses->len; i++) {
    const KernelAccess *access = &g_array_index(scan->accesses, KernelAccess, i);
    guint32 buffer = id_map_get(map->schedules->buffer_of_slot, access->slot);
    labels[i] = buffer != TRACE_NONE       ? map_buffer(map, buffer)->name
                : !access->reads           ? "out"
                : n_read < strlen(LETTERS) ? keep(map, g_strndup(LETTERS + n_read, 1))
                                           : keep(map, g_strdup_printf("a%u", n_read));
    n_read += access->reads;
  }
  return labels;
}

static MapBox box_of_kernel(const KernelMap *map, guint32 index, const KernelText *text) {
  const ScheduleKernel *kernel = schedule_kernel(map->schedules, index);
  const TraceGroup *group =
      kernel->group != TRACE_NONE ? trace_group(map->schedules->trace, kernel->group) : NULL;
  return (MapBox){CALL_KERNEL,
                  group != NULL ? group->kernel : TRACE_NONE,
                  kernel->group,
                  TRACE_NONE,
                  TRACE_NONE,
                  1,
                  group != NULL ? group->name : "kernel",
                  text->formula,
                  kernel->options,
                  kernel->origin,
                  g_array_new(FALSE, FALSE, sizeof(MapPort))};
}

static void add_port(MapBox *box, const ScheduleOperand *operand, const char *label) {
  for (guint i = 0; i < box->ports->len; i++) {
    MapPort *port = &g_array_index(box->ports, MapPort, i);
    if (port->buffer == operand->buffer && g_str_equal(port->label, label))
      return;
  }
  g_array_append_val(box->ports,
                     ((MapPort){operand->buffer, label, operand->reads, operand->writes}));
}

static void add_call(KernelMap *map, guint32 index, KernelText *texts) {
  const ScheduleCall *call = schedule_call(map->schedules, index);
  const KernelScan *scan =
      call->kind == CALL_KERNEL ? schedule_kernel(map->schedules, call->kernel)->scan : NULL;
  MapBox box = scan != NULL
                   ? box_of_kernel(map, call->kernel, &texts[call->kernel])
                   : (MapBox){call->kind,
                              TRACE_NONE,
                              TRACE_NONE,
                              .name = keep(map, schedules_title(map->schedules, call->node)),
                              .formula = call->kind == CALL_OTHER ? "" : "a",
                              .ports = g_array_new(FALSE, FALSE, sizeof(MapPort))};
  const char *origin = schedule_at(map->schedules, call->schedule)->origin;
  box.call = index;
  box.schedule = call->schedule;
  box.n_devices = call->n_devices;
  box.origin = origin != NULL ? origin : box.origin;
  for (guint i = 0; i < call->operands->len; i++) {
    const ScheduleOperand *operand = call_operand(call, i);
    add_port(&box, operand,
             scan == NULL ? (operand->writes ? "out" : "a")
                          : texts[call->kernel].labels[kernel_access(scan, operand->slot) -
                                                       (const KernelAccess *)scan->accesses->data]);
  }
  if (scan != NULL)
    texts[call->kernel].is_called = TRUE;
  g_array_append_val(map->boxes, box);
}

static void add_boxes(KernelMap *map) {
  const Schedules *schedules = map->schedules;
  g_autofree KernelText *texts = g_new0(KernelText, schedules->kernels->len);
  for (guint32 i = 0; i < schedules->kernels->len; i++) {
    const KernelScan *scan = schedule_kernel(schedules, i)->scan;
    texts[i].labels = label_accesses(map, scan);
    texts[i].formula = keep(map, kernel_formula(schedules, scan, texts[i].labels));
  }
  for (guint32 i = 0; i < schedules->calls->len; i++)
    add_call(map, i, texts);
  for (guint32 i = 0; i < schedules->kernels->len; i++) {
    if (!texts[i].is_called) {
      MapBox box = box_of_kernel(map, i, &texts[i]);
      g_array_append_val(map->boxes, box);
    }
    g_free(texts[i].labels);
  }
}

/* Wires */

typedef struct {
  guint32 writer, reader; /* the last of each; the reader only since that write */
} BufferState;

static void add_wires_into(KernelMap *map, guint32 box, BufferState *states) {
  const ScheduleCall *call = schedule_call(map->schedules, box);
  for (guint i = 0; i < call->operands->len; i++) {
    const ScheduleOperand *operand = call_operand(call, i);
    BufferState *state = &states[operand->buffer];
    /* What a call leaves of an earlier write is still needed after it. */
    gboolean keeps =
        (operand->is_partial || operand->part != TRACE_NONE) && state->writer != MAP_OUTSIDE;
    if ((!operand->reads && !keeps) || state->reader == box)
      continue;
    g_array_append_val(map->wires, ((MapWire){operand->buffer, state->writer, box}));
    state->reader = box;
  }
  for (guint i = 0; i < call->operands->len; i++)
    if (call_operand(call, i)->writes)
      states[call_operand(call, i)->buffer] = (BufferState){box, TRACE_NONE};
}

static void add_wires(KernelMap *map) {
  guint32 n_buffers = map->schedules->buffers->len;
  g_autofree BufferState *states = g_new(BufferState, n_buffers);
  for (guint32 i = 0; i < n_buffers; i++)
    states[i] = (BufferState){MAP_OUTSIDE, TRACE_NONE};
  for (guint32 box = 0; box < map->schedules->calls->len; box++)
    add_wires_into(map, box, states);
  for (guint32 i = 0; i < n_buffers; i++)
    if (states[i].writer != MAP_OUTSIDE && states[i].reader == TRACE_NONE)
      g_array_append_val(map->wires, ((MapWire){i, states[i].writer, MAP_OUTSIDE}));
}

static guint64 symbol_of(const KernelMap *map, const MapBox *box) {
  const ScheduleCall *call = schedule_call(map->schedules, box->call);
  if (call->kind == CALL_KERNEL)
    return schedule_kernel(map->schedules, call->kernel)->scan->signature;
  gint64 count =
      box->ports->len > 0 ? schedule_buffer_count(map_buffer(map, map_port(box, 0)->buffer)) : 0;
  return hash_add(g_str_hash(box->name), (guint64)count);
}

static void box_clear(MapBox *box) {
  g_array_unref(box->ports);
}

KernelMap *kernel_map_new(Trace *trace) {
  KernelMap *map = g_new(KernelMap, 1);
  *map = (KernelMap){schedules_read(dialect_of(trace), trace),
                     g_array_new(FALSE, FALSE, sizeof(MapBox)),
                     g_array_new(FALSE, FALSE, sizeof(MapWire)), .texts = g_string_chunk_new(4096)};
  g_array_set_clear_func(map->boxes, (GDestroyNotify)box_clear);
  add_boxes(map);
  add_wires(map);
  guint32 n_calls = map->schedules->calls->len;
  g_autofree guint64 *symbols = g_new(guint64, n_calls);
  for (guint32 i = 0; i < n_calls; i++)
    symbols[i] = symbol_of(map, map_box(map, i));
  map->repeats = find_repeats(symbols, n_calls);
  return map;
}

void kernel_map_free(KernelMap *map) {
  g_array_unref(map->boxes);
  g_array_unref(map->wires);
  g_array_unref(map->repeats);
  g_string_chunk_free(map->texts);
  schedules_free(map->schedules);
  g_free(map);
}

BufferCause kernel_map_explain(const KernelMap *map, guint32 wire_index) {
  const MapWire *wire = map_wire(map, wire_index);
  const Schedules *schedules = map->schedules;
  if (wire->from == MAP_OUTSIDE)
    return (BufferCause){schedule_at(schedules, map_box(map, wire->to)->schedule)->pass, TRACE_NONE,
                         TRACE_NONE, g_strdup("It is an input of the program.")};
  BufferCause cause = schedules->dialect->schedules->cause(schedules, wire->from, wire->buffer);
  guint32 schedule = map_box(map, wire->from)->schedule;
  if (wire->to == MAP_OUTSIDE || map_box(map, wire->to)->schedule == schedule ||
      map_box(map, wire->from)->kind != CALL_KERNEL)
    return cause;
  const char *origin = schedule_at(schedules, schedule)->origin;
  g_free(cause.reason);
  cause.reason = g_strdup_printf("The program realizes it%s%s, before its reader is scheduled.",
                                 origin != NULL ? " at " : "", origin != NULL ? origin : "");
  return cause;
}

char *map_buffer_type(const ScheduleBuffer *buffer) {
  GString *out = g_string_new(buffer->dtype);
  g_string_append(out, " (");
  for (guint axis = 0; axis < buffer->rank; axis++)
    wide_append(g_string_append(out, axis > 0 ? ", " : ""), buffer->shape[axis]);
  g_string_append_c(out, ')');
  if (buffer->n_parts > 1)
    g_string_append_printf(out, " ×%u", buffer->n_parts);
  return g_string_free(out, FALSE);
}
