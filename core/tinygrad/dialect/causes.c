/* Why tinygrad put a buffer between two kernels.
 *
 * Either the program asked for the tensor, and it had a buffer before it was scheduled. Or rangeify
 * staged it: then we go back from the buffer to the STAGE that it was made for, and from that to
 * the firing that made the STAGE. No firing records its reason, so that is read from the graph, by
 * the tests that tinygrad applies. It stages a tensor that is read with more than one indexing, or
 * broadcast, and fuses it again unless it has a reduction or reads more than three buffers. */
#include <string.h>

#include "core/dialect/maker.h"
#include "core/tinygrad/dialect/schedules.h"

enum { MOST_BUFFERS_FUSED = 3 };

#define REALIZED "The program realizes this tensor, so it needs a buffer of its own."

static Form form_at(const Trace *trace, TraceId id) {
  return form_of(trace_node(trace, id));
}

static gboolean is(const Trace *trace, TraceId id, const char *op) {
  return g_str_equal(trace_node(trace, id)->op, op);
}

static gboolean same_buffer(const Trace *trace, TraceId a, TraceId b) {
  const TraceNode *first = trace_node(trace, a), *second = trace_node(trace, b);
  if (a == b || !g_str_equal(first->op, second->op) || !g_str_equal(first->dtype, second->dtype) ||
      (form_of(first) != FORM_BUFFER && form_of(first) != FORM_PARAM))
    return a == b;
  g_autofree char *one = buffer_label(trace, first), *other = buffer_label(trace, second);
  return g_str_equal(one, other);
}

static BufferCause cause_at(const Trace *trace, Maker maker, const char *reason) {
  return (BufferCause){trace_firing(trace, maker.step)->pass, maker.step, maker.node,
                       g_strdup(reason)};
}

/* The last firing before `end` that split off a kernel like `scan` with that buffer. It is in an
 * earlier schedule if this one came from the cache. */
static guint32 find_split(const Schedules *schedules, guint32 end, const KernelScan *scan,
                          TraceId inner) {
  const Trace *trace = schedules->trace;
  for (guint32 step = end; step-- > 1;) {
    const TraceFiring *firing = trace_firing(trace, step);
    if (!g_str_equal(trace_pass(trace, firing->pass)->name, "split kernels") ||
        form_at(trace, firing->after) != FORM_CALL)
      continue;
    CallForm form = call_form(trace, firing->after);
    for (guint i = 0; i < form.n_arguments && form.body != TRACE_NONE; i++) {
      if (!same_buffer(trace, buffer_under(trace, form.arguments[i]), inner))
        continue;
      g_autoptr(KernelScan) other = kernel_scan(schedules->shapes, form.body);
      const KernelAccess *access = kernel_access(other, i);
      if (other->signature == scan->signature && access != NULL && access->writes)
        return step;
    }
  }
  return TRACE_NONE;
}

/* While a schedule is made, its buffers are numbered from 0, and again in each function that it
 * calls. This tries each name that became `buffer`, and leaves in `inner` the one that fits. */
static guint32 find_split_of(const Schedules *schedules, guint32 listing, const KernelScan *scan,
                             TraceId buffer, TraceId *inner) {
  const Trace *trace = schedules->trace;
  const TraceGroup *group = trace_group(trace, trace_pass(trace, listing)->group);
  guint32 end = trace_pass(trace, listing)->end_step, split = TRACE_NONE;
  for (guint32 step = trace_pass(trace, group->first_pass)->first_step;
       step < end && split == TRACE_NONE; step++) {
    const TraceFiring *firing = trace_firing(trace, step);
    const char *name = trace_pass(trace, firing->pass)->name;
    if ((g_str_equal(name, "params to buffers") || g_str_equal(name, "unrewrite combined")) &&
        buffer_under(trace, firing->after) == buffer)
      split = find_split(schedules, end, scan, *inner = firing->before);
  }
  return split;
}

/* The last firing from `first` to before `end` that gave a tensor of that form this buffer. */
static guint32 find_allocation(const Trace *trace, guint32 first, guint32 end, Form form,
                               TraceId buffer) {
  for (guint32 step = end; step-- > first;) {
    const TraceFiring *firing = trace_firing(trace, step);
    if (form_at(trace, firing->before) == form &&
        !g_str_has_prefix(trace_pass(trace, firing->pass)->name, "substitute") &&
        same_buffer(trace, buffer_under(trace, firing->after), buffer))
      return step;
  }
  return TRACE_NONE;
}

static guint32 first_step_of(const Trace *trace, guint32 group) {
  return trace_pass(trace, MIN(trace_group(trace, group)->first_pass, trace_n_passes(trace) - 1))
      ->first_step;
}

/* Tensors that the program, or the scheduler, made contiguous */

static BufferCause contiguous_cause(Trace *trace, guint32 pass, TraceId contiguous, Maker placed) {
  Maker maker = find_maker(trace, pass, contiguous);
  if (maker.step == TRACE_NONE)
    return cause_at(trace, placed,
                    "The program asks for this tensor in memory, with contiguous().");
  const TraceFiring *firing = trace_firing(trace, maker.step);
  if (g_str_has_prefix(trace_pass(trace, firing->pass)->name, "early transform"))
    return cause_at(trace, maker, REALIZED);
  switch (form_at(trace, firing->before)) {
  case FORM_REDUCE:
    return cause_at(trace, maker,
                    "A long reduction with few results is split in two, so that its first part can "
                    "run in parallel.");
  case FORM_COPY:
  case FORM_ALLREDUCE:
    return cause_at(trace, maker, "It goes to another device, and a copy needs it in memory.");
  case FORM_STORE:
  case FORM_ASSIGN:
  case FORM_AFTER:
    return cause_at(trace, maker,
                    "It reads the buffer that it is assigned to, so it is computed first.");
  default:
    return cause_at(trace, maker, "This rule makes the tensor contiguous.");
  }
}

/* Tensors that rangeify staged */

static guint count_users(const Trace *trace, TraceId root, TraceId id) {
  g_autoptr(GArray) nodes = trace_toposort(trace, root);
  guint count = 0;
  for (guint i = 0; i < nodes->len; i++) {
    const TraceNode *node = trace_node(trace, ids_at(nodes, i));
    gboolean uses = FALSE;
    for (guint32 j = 0; j < node->n_src; j++)
      uses |= node->src[j] == id;
    count += uses && form_of(node) != FORM_SINK;
  }
  return count;
}

static gboolean is_result(const Trace *trace, TraceId root, TraceId id) {
  for (guint32 i = 0; i < trace_node(trace, root)->n_src; i++)
    if (buffer_under(trace, trace_node(trace, root)->src[i]) == id)
      return TRUE;
  return FALSE;
}

static const char *why_not_fused(const Trace *trace, const KernelScan *scan) {
  guint n_read = 0;
  for (guint i = 0; i < scan->nodes->len; i++)
    if (form_at(trace, ids_at(scan->nodes, i)) == FORM_REDUCE)
      return ". Fusing it would repeat its reduction";
  for (guint i = 0; i < scan->accesses->len; i++)
    n_read += g_array_index(scan->accesses, KernelAccess, i).reads;
  return n_read > MOST_BUFFERS_FUSED
             ? ". It reads more than three buffers, which is too costly to repeat"
             : "";
}

static BufferCause stage_cause(Trace *trace, Maker stage, const KernelScan *scan) {
  const TraceFiring *firing = trace_firing(trace, stage.step);
  const TracePass *pass = trace_pass(trace, firing->pass);
  TraceId tensor = trace_node(trace, stage.node)->src[0];
  Form user = form_at(trace, firing->before);
  if (g_str_equal(pass->name, "limit buffers"))
    return cause_at(trace, stage,
                    "Fused, the kernel would have more buffers than the device allows.");
  if (is(trace, tensor, "CONTIGUOUS"))
    return contiguous_cause(trace, firing->pass, tensor, stage);
  if (user == FORM_MSELECT || user == FORM_MSTACK || user == FORM_COPY ||
      form_at(trace, tensor) == FORM_COPY)
    return cause_at(trace, stage, "It goes between devices, and so must be in memory.");
  if (user == FORM_CALL)
    return cause_at(trace, stage, "A custom kernel takes it, and so needs it in memory.");
  if (user == FORM_SINK || is_result(trace, pass->input, tensor))
    return cause_at(trace, stage, REALIZED);
  guint n_users = count_users(trace, pass->input, tensor);
  g_autofree char *staged =
      n_users > 1
          ? g_strdup_printf("Its %u users index it in different ways, or broadcast it", n_users)
      : user == FORM_STORE || user == FORM_ASSIGN
          ? g_strdup("It reads the buffer that it is assigned to")
          : g_strdup("It is broadcast, so each element is used many times");
  g_autofree char *reason = g_strconcat(staged, why_not_fused(trace, scan), ".", NULL);
  return cause_at(trace, stage, reason);
}

BufferCause tinygrad_buffer_cause(const Schedules *schedules, guint32 writer, guint32 buffer) {
  Trace *trace = schedules->trace;
  const ScheduleCall *call = schedule_call(schedules, writer);
  guint32 listing = schedule_at(schedules, call->schedule)->pass,
          group = trace_pass(trace, listing)->group;
  if (call->kind != CALL_KERNEL)
    return (BufferCause){listing, TRACE_NONE, call->node,
                         g_strdup(call->kind == CALL_COPY
                                      ? "A copy between devices writes it, and copies never fuse."
                                      : "What writes it is not a kernel, and never fuses.")};
  const KernelScan *scan = schedule_kernel(schedules, call->kernel)->scan;
  TraceId outer = schedule_buffer(schedules, buffer)->node;
  guint32 given = find_allocation(trace, first_step_of(trace, MAX(group, 1) - 1),
                                  first_step_of(trace, group), FORM_SAME, outer);
  if (given != TRACE_NONE && is(trace, trace_firing(trace, given)->before, "CONTIGUOUS")) {
    const TraceFiring *firing = trace_firing(trace, given);
    return contiguous_cause(trace, firing->pass, firing->before, (Maker){given, firing->after});
  }
  TraceId inner = outer;
  guint32 split = find_split_of(schedules, listing, scan, outer, &inner);
  if (split == TRACE_NONE)
    return (BufferCause){listing, TRACE_NONE, call->node,
                         g_strdup("The schedule was given these kernels apart.")};
  guint32 first = first_step_of(trace, trace_pass(trace, trace_firing(trace, split)->pass)->group);
  guint32 allocated = find_allocation(trace, first, split, FORM_STAGE, inner);
  const TraceFiring *firing = allocated != TRACE_NONE ? trace_firing(trace, allocated) : NULL;
  Form staged =
      firing != NULL ? form_at(trace, trace_node(trace, firing->before)->src[0]) : FORM_AFTER;
  if (staged == FORM_AFTER || staged == FORM_ASSIGN)
    return cause_at(trace, (Maker){split, trace_firing(trace, split)->after},
                    "It is assigned to, or is a function's result, and each store is a kernel.");
  Maker stage = find_maker(trace, firing->pass, firing->before);
  return stage.step != TRACE_NONE && trace_node(trace, stage.node)->n_src > 0
             ? stage_cause(trace, stage, scan)
             : cause_at(trace, (Maker){allocated, firing->after},
                        "The scheduler stores this tensor.");
}
