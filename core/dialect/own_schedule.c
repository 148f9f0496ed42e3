/* Our own programs have one schedule, which calls each kernel once, in order. A kernel's slots are
 * those of the whole program. */
#include <string.h>

#include "core/compiler/pipeline/program_text.h"
#include "core/dialect/library_calls.h"
#include "core/dialect/maker.h"
#include "core/dialect/schedule.h"
#include "core/program/recipe.h"
#include "core/trace/resolver.h"
#include "core/trace/text.h"

static gboolean is(const Trace *trace, TraceId id, const char *op) {
  return g_str_equal(trace_node(trace, id)->op, op);
}

static Recipe *recipe_of(Trace *trace) {
  g_autoptr(GBytes) encoded = trace_get_attachment(trace, "recipe");
  return encoded != NULL ? recipe_decode(encoded, NULL) : NULL;
}

/* Only IR text has buffers that no node names. */
static Program *declarations_of(const Recipe *recipe) {
  if (recipe == NULL || recipe->source == NULL || !program_text_recognize(recipe->source->text))
    return NULL;
  g_autoptr(Source) source = source_new(recipe->source->name, recipe->source->text);
  g_autoptr(GPtrArray) resume = g_ptr_array_new_with_free_func(g_free);
  return program_text_parse(source, resume, NULL);
}

static guint32 buffer_for(Schedules *schedules, const KernelAccess *access,
                          const Program *declared) {
  if (id_map_has(schedules->buffer_of_slot, access->slot))
    return id_map_get(schedules->buffer_of_slot, access->slot);
  char *name = trace_arg_field(trace_node(schedules->trace, access->buffer)->arg, "name");
  guint32 index = schedules_add_buffer(
      schedules, name != NULL ? name : g_strdup_printf("data%u", access->slot), access->buffer);
  id_map_set(schedules->buffer_of_slot, access->slot, index);
  if (declared != NULL && access->slot < declared->buffers->len) {
    const BufferInfo *info = program_buffer(declared, access->slot);
    ScheduleBuffer *buffer = schedule_buffer(schedules, index);
    g_free(buffer->name);
    *buffer = (ScheduleBuffer){g_strdup(info->name), scalar_name(info->type), info->rank,
                               .n_parts = 1, .node = access->buffer};
    memcpy(buffer->shape, info->shape, sizeof buffer->shape);
  }
  return index;
}

/* Each node that the schedule ends with, to the line of the node that it came from. */
static IdMap *carry_lines(Trace *trace) {
  IdMap *lines = id_map_new();
  const TraceGroup *group = trace_group(trace, 0);
  for (guint32 i = 0; i < group->n_passes && group->kernel == TRACE_NONE; i++) {
    guint32 pass = group->first_pass + i;
    g_autoptr(Resolver) resolver = resolver_new(trace, pass, trace_pass(trace, pass)->end_step - 1);
    guint count;
    const Resolution *met = resolver_resolutions(resolver, &count);
    for (guint j = 0; j < count; j++) {
      const TraceOrigin *origin = trace_origin(trace, met[j].node);
      guint32 line = origin != NULL ? origin->line : id_map_get(lines, met[j].node);
      if (line != ID_NONE)
        id_map_add(lines, met[j].result, line);
    }
  }
  return lines;
}

/* That of its last reduction, which is most of its work, or else of the last that it computes. */
static guint32 line_of(const Trace *trace, const KernelScan *scan, const IdMap *lines) {
  guint32 line = ID_NONE;
  for (guint i = scan->nodes->len; i-- > 0;) {
    TraceId id = ids_at(scan->nodes, i);
    if (is(trace, id, "REDUCE_AXIS") && id_map_has(lines, id))
      return id_map_get(lines, id);
    if (line == ID_NONE && !is(trace, id, "SINK") && !is(trace, id, "BUFFER"))
      line = id_map_get(lines, id);
  }
  return line;
}

static void add_call(Schedules *schedules, guint32 kernel, const Program *declared) {
  const KernelScan *scan = schedule_kernel(schedules, kernel)->scan;
  ScheduleCall *call = schedules_add_call(
      schedules, CALL_KERNEL, kernel, scan->stores->len > 0 ? ids_at(scan->stores, 0) : scan->root);
  if (call->node != TRACE_NONE)
    id_map_add(schedules->kernel_of_body, call->node, kernel);
  for (guint i = 0; i < scan->accesses->len; i++) {
    const KernelAccess *access = &g_array_index(scan->accesses, KernelAccess, i);
    ScheduleOperand operand = {buffer_for(schedules, access, declared),
                               access->slot,
                               access->reads,
                               access->writes,
                               access->is_partial,
                               TRACE_NONE,
                               TRACE_NONE,
                               .node = access->buffer};
    g_array_append_val(call->operands, operand);
  }
}

static void read_schedule(Schedules *schedules) {
  Trace *trace = schedules->trace;
  if (trace_n_passes(trace) == 0 || schedules->kernels->len == 0)
    return;
  g_autoptr(Recipe) recipe = recipe_of(trace);
  g_autoptr(Program) declared = declarations_of(recipe);
  g_autoptr(IdMap) lines = carry_lines(trace);
  guint32 last = MAX(trace_group(trace, 0)->n_passes, 1) - 1;
  while (trace_pass(trace, last)->parent != TRACE_NONE)
    last = trace_pass(trace, last)->parent;
  schedules_add(schedules, last);
  for (guint32 i = 0; i < schedules->kernels->len; i++) {
    ScheduleKernel *kernel = schedule_kernel(schedules, i);
    guint32 line = line_of(trace, kernel->scan, lines);
    g_autofree char *number = g_strdup_printf("%u", trace_group(trace, kernel->group)->kernel);
    if (recipe != NULL)
      kernel->options = g_strdup(g_hash_table_lookup(recipe->resolved_options, number));
    kernel->origin = recipe != NULL && recipe->source != NULL && line != ID_NONE
                         ? g_strdup_printf("%s:%u", recipe->source->name, line)
                         : trace_group_origin(trace, kernel->group);
    add_call(schedules, i, declared);
  }
}

static char *title_of(const Schedules *schedules, TraceId id) {
  guint32 slot = is(schedules->trace, id, "DEFINE_GLOBAL")
                     ? buffer_slot(&own_ops, trace_node(schedules->trace, id))
                     : TRACE_NONE;
  guint32 buffer = slot != TRACE_NONE ? id_map_get(schedules->buffer_of_slot, slot) : TRACE_NONE;
  return buffer != TRACE_NONE ? g_strdup(schedule_buffer(schedules, buffer)->name) : NULL;
}

/* A rule's description says why it fires. */
static BufferCause cause_at(const Trace *trace, Maker maker) {
  const TraceFiring *firing = trace_firing(trace, maker.step);
  const TraceRule *rule = trace_rule(trace, firing->rule);
  return (BufferCause){firing->pass, maker.step, maker.node,
                       *rule->description != '\0'
                           ? g_strdelimit(g_strdup(rule->description), "\n", ' ')
                           : g_strdup_printf("The rule %s put it there.", rule->name)};
}

static BufferCause cause_of(const Schedules *schedules, guint32 writer, guint32 buffer) {
  Trace *trace = schedules->trace;
  const ScheduleCall *call = schedule_call(schedules, writer);
  if (call->node == TRACE_NONE || !is(trace, call->node, "ASSIGN"))
    return (BufferCause){0, TRACE_NONE, TRACE_NONE,
                         g_strdup("The program was given as separate kernels.")};
  Maker assign = find_maker_of_output(trace, schedule_at(schedules, 0)->pass, call->node);
  if (assign.step == TRACE_NONE)
    return (BufferCause){0, TRACE_NONE, assign.node,
                         g_strdup("The program assigns to this buffer.")};
  const TraceFiring *firing = trace_firing(trace, assign.step);
  if (!is(trace, firing->before, "CONTIGUOUS"))
    return cause_at(trace, assign);
  Maker split = find_maker(trace, firing->pass, firing->before);
  if (split.step != TRACE_NONE)
    return cause_at(trace, split);
  return (BufferCause){firing->pass, assign.step, assign.node,
                       g_strdup("The program asks for this tensor in memory, with contiguous().")};
}

const ScheduleReader own_schedule_reader = {read_schedule, title_of, cause_of,
                                            .function = library_call};
