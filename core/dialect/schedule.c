#include "core/dialect/schedule.h"

static void schedule_clear(Schedule *schedule) {
  g_free(schedule->origin);
  g_hash_table_unref(schedule->values);
}

static void kernel_clear(ScheduleKernel *kernel) {
  kernel_scan_free(kernel->scan);
  g_free(kernel->options);
  g_free(kernel->origin);
}

static void call_clear(ScheduleCall *call) {
  g_array_unref(call->operands);
}

static void buffer_clear(ScheduleBuffer *buffer) {
  g_free(buffer->name);
}

static GArray *list_new(guint size, GDestroyNotify clear) {
  GArray *list = g_array_new(FALSE, FALSE, size);
  g_array_set_clear_func(list, clear);
  return list;
}

Schedules *schedules_read(const Dialect *dialect, Trace *trace) {
  Schedules *schedules = g_new(Schedules, 1);
  *schedules = (Schedules){dialect,
                           trace_ref(trace),
                           shapes_new(dialect, trace),
                           list_new(sizeof(Schedule), (GDestroyNotify)schedule_clear),
                           list_new(sizeof(ScheduleKernel), (GDestroyNotify)kernel_clear),
                           list_new(sizeof(ScheduleCall), (GDestroyNotify)call_clear),
                           list_new(sizeof(ScheduleBuffer), (GDestroyNotify)buffer_clear),
                           id_map_new(),
                           id_map_new()};
  for (guint32 i = 0; i < trace_n_groups(trace); i++) {
    const TraceGroup *group = trace_group(trace, i);
    if (group->kernel != TRACE_NONE)
      schedules_add_kernel(schedules, i,
                           group->n_passes > 0 ? trace_pass(trace, group->first_pass)->input
                                               : TRACE_NONE);
  }
  dialect->schedules->read(schedules);
  return schedules;
}

void schedules_free(Schedules *schedules) {
  g_array_unref(schedules->schedules);
  g_array_unref(schedules->kernels);
  g_array_unref(schedules->calls);
  g_array_unref(schedules->buffers);
  id_map_free(schedules->kernel_of_body);
  id_map_free(schedules->buffer_of_slot);
  shapes_free(schedules->shapes);
  trace_unref(schedules->trace);
  g_free(schedules);
}

char *schedules_title(const Schedules *schedules, TraceId id) {
  return schedules->dialect->schedules->title(schedules, id);
}

void buffer_cause_clear(BufferCause *cause) {
  g_clear_pointer(&cause->reason, g_free);
}

gint64 schedule_buffer_count(const ScheduleBuffer *buffer) {
  Wide count = 1;
  for (guint axis = 0; axis < buffer->rank; axis++)
    count = MIN(count * buffer->shape[axis], G_MAXINT64);
  return (gint64)count;
}

guint32 schedules_add(Schedules *schedules, guint32 pass) {
  Schedule schedule = {
      pass, trace_group_origin(schedules->trace, trace_pass(schedules->trace, pass)->group),
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
  return g_array_append_val(schedules->schedules, schedule)->len - 1;
}

guint32 schedules_add_kernel(Schedules *schedules, guint32 group, TraceId body) {
  ScheduleKernel kernel = {group, kernel_scan(schedules->shapes, body)};
  return g_array_append_val(schedules->kernels, kernel)->len - 1;
}

gboolean schedule_buffer_set_shape(ScheduleBuffer *buffer, const TraceShape *shape) {
  for (guint axis = 0; shape != NULL && axis < shape->rank; axis++)
    if (shape->sizes[axis].text != NULL || shape->sizes[axis].number < 0)
      return FALSE;
  if (shape == NULL)
    return FALSE;
  for (buffer->rank = 0; buffer->rank < shape->rank; buffer->rank++)
    buffer->shape[buffer->rank] = shape->sizes[buffer->rank].number;
  return TRUE;
}

guint32 schedules_add_buffer(Schedules *schedules, char *name, TraceId node) {
  ScheduleBuffer buffer = {name, trace_node(schedules->trace, node)->dtype, 1, .n_parts = 1,
                           .node = node};
  schedule_buffer_set_shape(&buffer, shapes_of(schedules->shapes, node));
  return g_array_append_val(schedules->buffers, buffer)->len - 1;
}

ScheduleCall *schedules_add_call(Schedules *schedules, CallKind kind, guint32 kernel,
                                 TraceId node) {
  ScheduleCall call = {kind,
                       kernel,
                       schedules->schedules->len - 1,
                       1,
                       g_array_new(FALSE, FALSE, sizeof(ScheduleOperand)),
                       node};
  return schedule_call(schedules, g_array_append_val(schedules->calls, call)->len - 1);
}
