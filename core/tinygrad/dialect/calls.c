/* What a call in a schedule writes. It runs a kernel, a copy, or a schedule of its own. A kernel or
 * a copy runs once on each device, and each buffer that it writes becomes a CALL of ours. */
#include "core/eval/slopes.h"
#include "core/ir/arg.h"
#include "core/ir/graph.h"
#include "core/tinygrad/dialect/storage.h"

/* One of a kernel's buffers. */
typedef struct {
  Node *pointer;
  Ref argument;
  Span span; /* without a storage, the argument is a value that is only read */
  gboolean is_read;
  guint n_stores;
  Node *store;
} Operand;

/* An argument that is still indexed stands for all of its buffer. */
static Span span_of_argument(Ref argument) {
  Span span;
  if (span_of(argument, TRUE, &span))
    return span;
  return facts_are_closed(facts_of(argument)) && facts_of(argument)->form != FORM_INDEX
             ? (Span){0}
             : whole_span(storage_of(base_of(argument)));
}

static Node *read_argument(const Snapshot *snapshot, Ref argument, Span span, ScalarType type,
                           gint64 count) {
  if (span.storage != NULL && count * scalar_size(type) <= span_bytes(&span))
    return contents_read(argument, snapshot_read(snapshot, argument),
                         &(Span){span.storage, span.offset, count, type});
  Node *all = span.storage != NULL
                  ? contents_read(argument, snapshot_read(snapshot, argument), &span)
                  : flat_tensor_of(argument, NULL);
  return tensor_retype(argument, all, type);
}

static void write_unknown(Snapshot *snapshot, Ref call, Ref argument, const char *problem) {
  Span all = whole_span(storage_of(base_of(argument)));
  snapshot_write(snapshot, call, argument, 0,
                 tensor_fill(call, unknown_at(call, all.type, problem), (Dims){1, &all.count}));
}

static void write_all_unknown(Snapshot *snapshot, Ref call, const CallForm *form,
                              const char *problem) {
  for (guint i = 0; i < form->n_arguments; i++)
    if (facts_of(base_of(ref_to(call, form->arguments[i])))->form != FORM_VARIABLE)
      write_unknown(snapshot, call, ref_to(call, form->arguments[i]), problem);
}

/* Copies */

static void run_copy(Snapshot *snapshot, Ref call, const CallForm *form) {
  Ref to = ref_to(call, form->arguments[0]), from = ref_to(call, form->arguments[1]);
  Span target = span_of_argument(to), source = span_of_argument(from);
  Ref body = {scope_of_kernels(call.scope), form->body};
  gint64 offset = 0;
  gboolean is_placed = form_of(ref_node(body)) == FORM_COPY || slice_offset(body, &offset);
  if (target.storage == NULL || source.storage == NULL || !is_placed ||
      offset > span_bytes(&source)) {
    write_unknown(snapshot, call, to, "it does not copy between buffers");
    return;
  }
  gint64 count = MIN(span_bytes(&target), span_bytes(&source) - offset) / scalar_size(target.type);
  Span part = {source.storage, source.offset + offset, count, target.type};
  snapshot_write(snapshot, call, to, target.offset,
                 contents_read(call, snapshot_read(snapshot, from), &part));
}

/* Kernels */

static Operand *operand_for(GArray *operands, Node *pointer) {
  for (guint i = 0; i < operands->len; i++)
    if (g_array_index(operands, Operand, i).pointer == pointer)
      return &g_array_index(operands, Operand, i);
  return NULL;
}

/* NULL if the kernel has a buffer that the call does not give, or an effect that is not known. */
static GArray *find_operands(Ref call, const CallForm *form, Node *kernel) {
  g_autoptr(GArray) operands = g_array_new(FALSE, FALSE, sizeof(Operand));
  g_autoptr(GPtrArray) nodes = graph_toposort(kernel);
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if ((node->op == OP_UNKNOWN && node_scalar(node) == TYPE_VOID) ||
        (node->op == OP_DEFINE_GLOBAL && node->arg[ARG_SLOT] >= form->n_arguments))
      return NULL;
    if (node->op == OP_DEFINE_GLOBAL) {
      Ref argument = ref_to(call, form->arguments[node->arg[ARG_SLOT]]);
      g_array_append_val(operands, ((Operand){node, argument, span_of_argument(argument)}));
    }
    Operand *operand = node_is(node, OPS(LOAD) | OPS(STORE))
                           ? operand_for(operands, graph_buffer_of(node->src[0]))
                           : NULL;
    if (operand == NULL)
      continue;
    operand->is_read |= node->op == OP_LOAD;
    operand->n_stores += node->op == OP_STORE;
    operand->store = node->op == OP_STORE ? node : operand->store;
  }
  return g_steal_pointer(&operands);
}

/* Then what the buffer held before does not matter. */
static gboolean is_overwritten(const Operand *operand) {
  if (operand->is_read || operand->n_stores != 1 || operand->store->src[0]->n_src != 2)
    return FALSE;
  g_auto(World) world = {0};
  Slopes slopes;
  slopes_measure(&slopes, operand->store->src[0]->src[1], NULL, &world);
  Wide count = 1;
  for (guint i = 0; i < slopes.n_loops && count <= G_MAXINT64; i++)
    count *= slopes.loops[i].count;
  return slopes.is_exact && world.outcome == OUTCOME_DONE &&
         count == operand->pointer->arg[ARG_SIZE];
}

static gboolean overlap(const Span *a, const Span *b) {
  return a->storage != NULL && a->storage == b->storage && a->offset < b->offset + span_bytes(b) &&
         b->offset < a->offset + span_bytes(a);
}

/* Two arguments that are the same memory become one buffer. Returns NULL if there are none. */
static Node *join_aliases(Ref call, const GArray *operands, Node *kernel) {
  Converter *converter = call.scope->converter;
  for (guint i = 0; i < operands->len; i++) {
    for (guint j = 0; j < operands->len; j++) {
      const Operand *a = &g_array_index(operands, Operand, i),
                    *b = &g_array_index(operands, Operand, j);
      if (i == j || a->n_stores == 0 || !overlap(&a->span, &b->span))
        continue;
      if (a->span.offset == b->span.offset && dtype_equal(a->pointer->dtype, b->pointer->dtype) &&
          a->pointer->arg[ARG_SIZE] == b->pointer->arg[ARG_SIZE])
        return graph_substitute(ref_store(call), kernel, &b->pointer, &a->pointer, 1);
      if (converter->fault == NULL)
        converter->fault =
            g_strdup_printf("the kernel of %%%u writes bytes of %s that another of its "
                            "arguments also covers, in no order",
                            call.id, a->span.storage->name);
    }
  }
  return NULL;
}

static void write_outputs(Snapshot *snapshot, Ref call, const GArray *operands, Node *kernel) {
  g_autoptr(GPtrArray) bindings = g_ptr_array_new();
  for (guint i = 0; i < operands->len; i++) {
    const Operand *operand = &g_array_index(operands, Operand, i);
    if (is_overwritten(operand))
      continue;
    g_ptr_array_add(bindings, node_key(operand->pointer));
    g_ptr_array_add(bindings, node_key(read_argument(snapshot, operand->argument, operand->span,
                                                     node_scalar(operand->pointer),
                                                     operand->pointer->arg[ARG_SIZE])));
  }
  for (guint i = 0; i < operands->len; i++) {
    const Operand *operand = &g_array_index(operands, Operand, i);
    if (operand->n_stores == 0)
      continue;
    if (operand->span.storage == NULL) {
      write_unknown(snapshot, call, operand->argument,
                    "it writes to elements that are not adjacent");
      continue;
    }
    g_autofree char *name =
        g_strdup_printf("data%u of kernel %%%u", (guint)operand->pointer->arg[ARG_SLOT],
                        call_form(ref_trace(call), call.id).body);
    Node *output = build_call(ref_store(call), kernel, operand->pointer, name, bindings);
    gint64 count =
        MIN(tensor_count(output), span_bytes(&operand->span) / scalar_size(node_scalar(output)));
    snapshot_write(
        snapshot, call, operand->argument, operand->span.offset,
        tensor_in_window(call, OP_SHRINK, output, (Dims){1, &count}, (const gint64[]){0}));
  }
}

static void run_kernel(Snapshot *snapshot, Ref call, const CallForm *form) {
  Node *kernel = kernel_of(scope_of_kernels(call.scope), form->body, call.bindings, NULL),
       *joined = kernel;
  g_autoptr(GArray) operands = NULL;
  while (joined != NULL) {
    kernel = joined;
    g_clear_pointer(&operands, g_array_unref);
    operands = find_operands(call, form, kernel);
    joined = operands != NULL && snapshot->is_live ? join_aliases(call, operands, kernel) : NULL;
  }
  if (operands != NULL)
    write_outputs(snapshot, call, operands, kernel);
  else
    write_all_unknown(snapshot, call, form, converter_find_unknown(call.scope->converter, kernel));
}

void snapshot_call(Snapshot *snapshot, Ref call) {
  Trace *trace = ref_trace(call);
  CallForm form = call_form(trace, call.id);
  const TraceNode *body = form.body != TRACE_NONE ? trace_node(trace, form.body) : NULL;
  Form kind = body != NULL ? form_of(body) : FORM_UNKNOWN;
  gboolean is_kernel =
      kind == FORM_PROGRAM ||
      (kind == FORM_SINK && (sink_is_kernel(trace, body) || form.arguments == ref_node(call)->src));
  Scope *callee = !is_kernel && (kind == FORM_SINK || kind == FORM_LINEAR)
                      ? scope_of_call(call.scope, call.id)
                      : NULL;
  if (callee != NULL && !(kind == FORM_SINK && snapshot->is_live)) {
    snapshot_run(snapshot, (Ref){callee, form.body});
    return;
  }
  for (guint device = 0; device < MAX(facts_of(call)->n_devices, 1); device++) {
    Ref on_device = ref_on_device(call, device);
    if (is_kernel)
      run_kernel(snapshot, on_device, &form);
    else if ((kind == FORM_COPY || kind == FORM_SLICE) && form.n_arguments >= 2)
      run_copy(snapshot, on_device, &form);
    else
      write_all_unknown(snapshot, on_device, &form, "what it calls is not in the trace");
  }
}
