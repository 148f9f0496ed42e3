/* The calls of a tinygrad trace.
 *
 * Each schedule ends with a list of calls on the program's own buffers, and then its memory is
 * planned. We take it before that, while each buffer is still one tensor. Since 0.13 the list is a
 * LINEAR. In 0.12 it is a SINK of each call's buffers, beside the graph that has the KERNELs.
 *
 * Nothing in a call names the group that compiled it. But that group's first graph is the call's
 * body, apart from the argument of its SINK. */
#include "core/tinygrad/dialect/schedules.h"

#include <string.h>

#include "core/base/hash.h"
#include "core/tinygrad/dialect/likeness.h"
#include "core/trace/text.h"

enum { MAX_DEVICES = 64 };

static gboolean is(const TraceNode *node, const char *op) {
  return g_str_equal(node->op, op);
}

TraceId buffer_under(const Trace *trace, TraceId id) {
  for (;;) {
    const TraceNode *node = trace_node(trace, id);
    Form form = form_of(node);
    if (node->n_src == 0 || !((form >= FORM_RESHAPE && form <= FORM_INDEX) || form == FORM_CAST ||
                              form == FORM_BITCAST || form == FORM_AFTER || form == FORM_UNSHARD ||
                              form == FORM_MSELECT))
      return id;
    id = node->src[0];
  }
}

/* Kernels */

static TraceId sink_of(const Trace *trace, TraceId body) {
  const TraceNode *node = trace_node(trace, body);
  return form_of(node) == FORM_PROGRAM ? node->src[0] : body;
}

/* The same for SINKs that differ only in their argument. */
static guint32 body_key(const Trace *trace, TraceId body) {
  const TraceNode *sink = trace_node(trace, sink_of(trace, body));
  guint64 hash = 0;
  for (guint32 i = 0; i < sink->n_src; i++)
    hash = hash_add(hash, sink->src[i]);
  return sink->n_src == 1 ? sink->src[0] : MAX_TRACE_NODES + (guint32)(hash % G_MAXINT32);
}

/* Notes the forms that a call's body can have, and the options that the kernel was given. */
static void read_kernel(Schedules *schedules, guint32 index) {
  Trace *trace = schedules->trace;
  ScheduleKernel *kernel = schedule_kernel(schedules, index);
  const TraceGroup *group = trace_group(trace, kernel->group);
  kernel->origin = trace_group_origin(trace, kernel->group);
  if (kernel->scan->root != TRACE_NONE)
    id_map_add(schedules->kernel_of_body, body_key(trace, kernel->scan->root), index);
  for (guint32 i = group->first_pass; i < group->first_pass + group->n_passes; i++) {
    TraceId output = trace_pass(trace, i)->output;
    if (!is(trace_node(trace, output), "PROGRAM") || trace_node(trace, output)->n_src == 0)
      continue;
    id_map_add(schedules->kernel_of_body, body_key(trace, output), index);
    KernelNotes notes = tinygrad_likeness.describe_kernel(trace, group, output);
    kernel->options = g_steal_pointer(&notes.options);
    kernel_notes_clear(&notes);
    return;
  }
}

/* Until its schedule is resolved, a body calls its variables by their positions. */
static guint32 find_kernel(const Schedules *schedules, TraceId body) {
  guint32 found = id_map_get(schedules->kernel_of_body, body_key(schedules->trace, body));
  if (found != TRACE_NONE || is(trace_node(schedules->trace, body), "PROGRAM"))
    return found;
  g_autoptr(KernelScan) scan = kernel_scan(schedules->shapes, body);
  for (guint32 i = 0; i < schedules->kernels->len; i++)
    if (schedule_kernel(schedules, i)->scan->signature == scan->signature)
      return i;
  return TRACE_NONE;
}

static CallKind kind_of(const Trace *trace, const CallForm *form) {
  Form body = form->body != TRACE_NONE ? form_of(trace_node(trace, form->body)) : FORM_UNKNOWN;
  if ((body == FORM_COPY || body == FORM_SLICE) && form->n_arguments >= 2)
    return body == FORM_COPY ? CALL_COPY : CALL_VIEW;
  return body == FORM_SINK || body == FORM_PROGRAM ? CALL_KERNEL : CALL_OTHER;
}

static gboolean read_call(const Trace *trace, TraceId id, CallForm *form) {
  Form kind = form_of(trace_node(trace, id));
  if (kind == FORM_CALL || kind == FORM_FUNCTION)
    *form = call_form(trace, id);
  return kind == FORM_CALL || kind == FORM_FUNCTION;
}

static char *title_of_body(const Schedules *schedules, const TraceNode *call, TraceId body) {
  const Trace *trace = schedules->trace;
  const TraceNode *node = trace_node(trace, body);
  if (form_of(node) == FORM_PROGRAM ||
      (form_of(node) == FORM_SINK && (is(call, "KERNEL") || sink_is_kernel(trace, node)))) {
    guint32 kernel = find_kernel(schedules, body);
    guint32 index = kernel != TRACE_NONE ? schedule_kernel(schedules, kernel)->group : TRACE_NONE;
    const TraceGroup *group = index != TRACE_NONE ? trace_group(trace, index) : NULL;
    return group != NULL ? g_strdup_printf("%s (kernel %u)", group->name, group->kernel)
                         : g_strdup("kernel");
  }
  const char *quoted = is(node, "CUSTOM_FUNCTION") || is(node, "COPY") ? node->arg : call->arg;
  if (is(node, "COPY") && node->n_src > 1)
    quoted = trace_node(trace, node->src[1])->arg;
  quoted = quoted != NULL ? strchr(quoted, '"') : NULL;
  g_autofree char *name = quoted != NULL ? g_strndup(quoted + 1, strcspn(quoted + 1, "\"")) : NULL;
  if (is(node, "COPY"))
    return g_strconcat("copy", name != NULL ? " to " : NULL, name, NULL);
  return g_strdup(form_of(node) == FORM_SLICE    ? "view"
                  : name != NULL                 ? name
                  : form_of(node) == FORM_LINEAR ? "schedule"
                                                 : "function");
}

static char *title_of(const Schedules *schedules, TraceId id) {
  const TraceNode *node = trace_node(schedules->trace, id);
  CallForm form;
  if (is(node, "BUFFER") && form_of(node) == FORM_BUFFER)
    return buffer_label(schedules->trace, node);
  if (!read_call(schedules->trace, id, &form))
    return NULL;
  return form.body != TRACE_NONE ? title_of_body(schedules, node, form.body) : g_strdup("kernel");
}

/* Buffers */

typedef struct {
  Schedules *schedules;
  GHashTable *buffers; /* a label to its index */
  IdMap *reshapes;     /* a BUFFER to the first RESHAPE of it */
} Reading;

static IdMap *find_reshapes(const Trace *trace) {
  IdMap *reshapes = id_map_new();
  for (TraceId id = 0; id < trace_n_nodes(trace); id++) {
    const TraceNode *node = trace_node(trace, id);
    if (*node->op == 'R' && node->n_src > 0 && is(node, "RESHAPE") &&
        is(trace_node(trace, node->src[0]), "BUFFER"))
      id_map_add(reshapes, node->src[0], id);
  }
  return reshapes;
}

/* A buffer is flat. It is shown in the shape of the first tensor that is all of it. */
static void adopt_shape(ScheduleBuffer *buffer, const TraceShape *shape) {
  ScheduleBuffer shaped = *buffer;
  if (buffer->rank == 1 && schedule_buffer_set_shape(&shaped, shape) &&
      schedule_buffer_count(&shaped) == schedule_buffer_count(buffer))
    *buffer = shaped;
}

static void share_shape(ScheduleBuffer *copy, const ScheduleBuffer *original) {
  if (copy->rank != 1 || schedule_buffer_count(copy) != schedule_buffer_count(original))
    return;
  copy->rank = original->rank;
  memmove(copy->shape, original->shape, sizeof copy->shape);
}

static guint32 buffer_for(Reading *reading, TraceId id) {
  Schedules *schedules = reading->schedules;
  const TraceNode *node = trace_node(schedules->trace, id);
  g_autofree char *label = buffer_label(schedules->trace, node);
  gpointer known;
  if (g_hash_table_lookup_extended(reading->buffers, label, NULL, &known))
    return GPOINTER_TO_UINT(known);
  guint32 index = schedules_add_buffer(schedules, g_strdup(label), id);
  ScheduleBuffer *buffer = schedule_buffer(schedules, index);
  buffer->n_parts = CLAMP(form_devices(schedules->trace, node), 1, MAX_DEVICES);
  if (id_map_has(reading->reshapes, id))
    adopt_shape(buffer, shapes_of(schedules->shapes, id_map_get(reading->reshapes, id)));
  g_hash_table_insert(reading->buffers, buffer->name, GUINT_TO_POINTER(index));
  return index;
}

static gint64 type_bytes(const TraceNode *node) {
  ScalarType type = type_form(node->dtype).scalar;
  return type != TYPE_VOID ? scalar_size(type) : 1;
}

/* In bytes, of a flat SHRINK or a slice; -1 for any other view that moves elements. */
static gint64 view_offset(const Trace *trace, const TraceNode *view) {
  Form form = form_of(view);
  if (form != FORM_SHRINK && form != FORM_SLICE)
    return form > FORM_RESHAPE && form <= FORM_INDEX ? -1 : 0;
  g_autoptr(GArray) numbers = form_numbers(view, NULL);
  gboolean is_argument = form == FORM_SLICE && numbers->len >= 2;
  gint64 offset = is_argument ? numbers_at(numbers, 1) : -1;
  if (!is_argument && view->n_src >= 2 && is(trace_node(trace, view->src[1]), "CONST"))
    form_number(trace_node(trace, view->src[1]), NULL, &offset);
  return offset < 0 || offset > G_MAXINT64 >> 16
             ? -1
             : offset * type_bytes(is_argument ? view : trace_node(trace, view->src[0]));
}

static void add_operand(Reading *reading, ScheduleCall *call, ScheduleOperand operand, TraceId id) {
  Schedules *schedules = reading->schedules;
  for (const TraceNode *node; id != buffer_under(schedules->trace, id) ||
                              (form_of(trace_node(schedules->trace, id)) == FORM_MSTACK &&
                               (operand.part != TRACE_NONE || operand.device != TRACE_NONE));) {
    node = trace_node(schedules->trace, id);
    gint64 part = 0, offset = view_offset(schedules->trace, node);
    operand.offset =
        MIN(offset, operand.offset) < 0 ? -1 : MIN(operand.offset + offset, G_MAXINT64 / 2);
    if (form_of(node) == FORM_MSELECT && form_number(node, NULL, &part))
      operand.part = (guint32)CLAMP(part, 0, MAX_DEVICES - 1);
    id =
        node->src[form_of(node) != FORM_MSTACK
                      ? 0
                      : (operand.part != TRACE_NONE ? operand.part : operand.device) % node->n_src];
    operand.part = form_of(node) == FORM_MSTACK ? TRACE_NONE : operand.part;
  }
  const TraceNode *base = trace_node(schedules->trace, id);
  if (form_of(base) == FORM_MSTACK) {
    call->n_devices = MAX(call->n_devices, MIN(base->n_src, MAX_DEVICES));
    for (operand.device = 0; operand.device < MIN(base->n_src, MAX_DEVICES); operand.device++)
      add_operand(reading, call, operand, id);
  } else if (form_of(base) == FORM_BUFFER || form_of(base) == FORM_PARAM) {
    operand.buffer = buffer_for(reading, id);
    if (operand.part == TRACE_NONE)
      call->n_devices = MAX(call->n_devices, schedule_buffer(schedules, operand.buffer)->n_parts);
    g_array_append_val(call->operands, operand);
  }
}

/* Calls */

static guint32 kernel_for(Schedules *schedules, TraceId body) {
  guint32 key = body_key(schedules->trace, body);
  if (!id_map_has(schedules->kernel_of_body, key))
    id_map_set(schedules->kernel_of_body, key,
               schedules_add_kernel(schedules, TRACE_NONE, sink_of(schedules->trace, body)));
  ScheduleKernel *kernel = schedule_kernel(schedules, id_map_get(schedules->kernel_of_body, key));
  if (kernel->origin == NULL)
    kernel->origin = g_strdup(schedule_at(schedules, schedules->schedules->len - 1)->origin);
  return id_map_get(schedules->kernel_of_body, key);
}

/* Whether an argument is a view of only some of its buffer's bytes. */
static gboolean is_less_than(const Schedules *schedules, TraceId argument,
                             const ScheduleBuffer *buffer) {
  ScheduleBuffer view = {0};
  return schedule_buffer_set_shape(&view, shapes_of(schedules->shapes, argument)) &&
         (Wide)schedule_buffer_count(&view) * type_bytes(trace_node(schedules->trace, argument)) <
             (Wide)schedule_buffer_count(buffer) *
                 type_bytes(trace_node(schedules->trace, buffer->node));
}

static void add_call(Reading *reading, TraceId node, const CallForm *form) {
  Schedules *schedules = reading->schedules;
  CallKind kind = kind_of(schedules->trace, form);
  guint32 kernel = kind == CALL_KERNEL ? kernel_for(schedules, form->body) : TRACE_NONE;
  ScheduleCall *call = schedules_add_call(schedules, kind, kernel, node);
  for (guint32 slot = 0; slot < form->n_arguments; slot++) {
    const KernelAccess plain = {.reads = slot > 0 || kind == CALL_OTHER, .writes = slot == 0};
    const KernelAccess *access = kind == CALL_KERNEL
                                     ? kernel_access(schedule_kernel(schedules, kernel)->scan, slot)
                                     : &plain;
    if (access == NULL)
      continue;
    guint first = call->operands->len;
    ScheduleOperand operand = {0,
                               slot,
                               access->reads,
                               access->writes,
                               access->is_partial,
                               TRACE_NONE,
                               TRACE_NONE,
                               .node = form->arguments[slot]};
    if (kind == CALL_VIEW && slot == 1)
      operand.offset = view_offset(schedules->trace, trace_node(schedules->trace, form->body));
    add_operand(reading, call, operand, operand.node);
    for (guint i = first; i < call->operands->len; i++) {
      ScheduleBuffer *buffer = schedule_buffer(schedules, call_operand(call, i)->buffer);
      call_operand(call, i)->is_partial |=
          access->writes && is_less_than(schedules, operand.node, buffer);
      adopt_shape(buffer, access->loops);
    }
  }
  if (kind == CALL_COPY && call->operands->len == 2)
    share_shape(schedule_buffer(schedules, call_operand(call, 0)->buffer),
                schedule_buffer(schedules, call_operand(call, 1)->buffer));
}

static void add_listed_calls(Reading *reading, TraceId linear) {
  const Trace *trace = reading->schedules->trace;
  for (guint32 i = 0; i < trace_node(trace, linear)->n_src; i++) {
    TraceId id = trace_node(trace, linear)->src[i];
    CallForm form;
    if (read_call(trace, id, &form))
      add_call(reading, id, &form);
  }
}

static gboolean has_buffers(const Trace *trace, const TraceNode *kernel, const TraceNode *buffers) {
  guint32 count = 0;
  for (guint32 i = 0; i < kernel->n_src; i++) {
    if (is(trace_node(trace, kernel->src[i]), "BIND"))
      continue;
    TraceId own = kernel->src[i], listed = count < buffers->n_src ? buffers->src[count] : own;
    count++;
    for (gboolean is_stack = TRUE; is_stack;) {
      own = buffer_under(trace, own);
      listed = buffer_under(trace, listed);
      is_stack = form_of(trace_node(trace, own)) == FORM_MSTACK &&
                 form_of(trace_node(trace, listed)) == FORM_MSTACK;
      own = is_stack ? trace_node(trace, own)->src[0] : own;
      listed = is_stack ? trace_node(trace, listed)->src[0] : listed;
    }
    if (own != listed)
      return FALSE;
  }
  return count == buffers->n_src;
}

/* `combined` is a SINK of the graph and the list. Each entry is the first KERNEL left that has its
 * buffers. */
static void add_combined_calls(Reading *reading, TraceId combined) {
  const Trace *trace = reading->schedules->trace;
  const TraceNode *root = trace_node(trace, combined);
  if (root->n_src != 2)
    return;
  g_autoptr(GArray) nodes = trace_toposort(trace, root->src[0]);
  g_autoptr(GArray) kernels = ids_new();
  for (guint i = 0; i < nodes->len; i++)
    if (is(trace_node(trace, ids_at(nodes, i)), "KERNEL"))
      ids_add(kernels, ids_at(nodes, i));
  const TraceNode *list = trace_node(trace, root->src[1]);
  for (guint32 i = 0; i < list->n_src; i++) {
    const TraceNode *buffers = trace_node(trace, list->src[i]);
    guint match = 0;
    while (match < kernels->len &&
           !has_buffers(trace, trace_node(trace, ids_at(kernels, match)), buffers))
      match++;
    if (match == kernels->len)
      continue;
    TraceId kernel = ids_at(kernels, match);
    add_call(reading, kernel,
             &(CallForm){call_form(trace, kernel).body, buffers->src, buffers->n_src});
    g_array_remove_index(kernels, match);
  }
}

/* Schedules */

/* The graph that a schedule's group is given still has its variables' values. Since 0.13 they are
 * the arguments of one call. */
static void read_values(const Trace *trace, const TraceGroup *group, GHashTable *values) {
  TraceId input = trace_pass(trace, group->first_pass)->input;
  const TraceNode *root = trace_node(trace, input);
  g_autoptr(GArray) nodes = is(root, "CALL")
                                ? g_array_append_vals(ids_new(), root->src, root->n_src)
                                : trace_toposort(trace, input);
  for (guint i = 0; i < nodes->len; i++) {
    TraceId variable, value;
    if (!form_binds(trace, trace_node(trace, ids_at(nodes, i)), &variable, &value))
      continue;
    g_auto(VariableForm) form = {0};
    variable_form(trace, trace_node(trace, variable), &form);
    g_hash_table_insert(values, g_steal_pointer(&form.name),
                        trace_arg_value(trace_node(trace, buffer_under(trace, value))->arg));
  }
}

static guint32 find_listing_pass(const Trace *trace, const TraceGroup *group) {
  static const char *const NAMES[] = {"resolve linear call", "create COPY kernels for SDMA",
                                      "unrewrite combined", NULL};
  guint32 found = TRACE_NONE;
  for (guint32 i = group->first_pass; i < group->first_pass + group->n_passes; i++)
    if (trace_pass(trace, i)->depth == 0 && g_strv_contains(NAMES, trace_pass(trace, i)->name))
      found = i;
  return found;
}

/* One body may be compiled again, for another device. Its calls from then on are of that kernel. */
static void prefer_kernels_before(Schedules *schedules, guint32 group, guint32 *next) {
  for (; *next < schedules->kernels->len && schedule_kernel(schedules, *next)->group < group;
       ++*next)
    if (schedule_kernel(schedules, *next)->scan->root != TRACE_NONE)
      id_map_set(schedules->kernel_of_body,
                 body_key(schedules->trace, schedule_kernel(schedules, *next)->scan->root), *next);
}

static void read_schedules(Schedules *schedules) {
  Trace *trace = schedules->trace;
  g_autoptr(GHashTable) buffers = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(IdMap) reshapes = find_reshapes(trace);
  g_autoptr(GArray) passes = ids_new();
  Reading reading = {schedules, buffers, reshapes};
  for (guint32 i = 0; i < schedules->kernels->len; i++)
    read_kernel(schedules, i);
  for (guint32 i = 0; i < trace_n_groups(trace); i++)
    if (find_listing_pass(trace, trace_group(trace, i)) != TRACE_NONE)
      ids_add(passes, find_listing_pass(trace, trace_group(trace, i)));
  for (guint32 i = 0, next_kernel = 0; i < passes->len; i++) {
    const TracePass *pass = trace_pass(trace, ids_at(passes, i));
    prefer_kernels_before(schedules,
                          i + 1 < passes->len ? trace_pass(trace, ids_at(passes, i + 1))->group
                                              : TRACE_NONE,
                          &next_kernel);
    guint32 index = schedules_add(schedules, ids_at(passes, i));
    read_values(trace, trace_group(trace, pass->group), schedule_at(schedules, index)->values);
    if (form_of(trace_node(trace, pass->output)) == FORM_LINEAR)
      add_listed_calls(&reading, pass->output);
    else
      add_combined_calls(&reading, pass->output);
  }
}

const ScheduleReader tinygrad_schedule_reader = {read_schedules, title_of, tinygrad_buffer_cause,
                                                 read_call, .device_variable = "_device_num"};
