/* The results of a schedule, which its first graph decides: the tensors that were asked for, and
 * each buffer that it was given and writes. */
#include <string.h>

#include "core/base/error.h"
#include "core/ir/graph.h"
#include "core/tinygrad/dialect/storage.h"

typedef struct {
  Storage *storage; /* NULL for a source of the SINK */
  guint position, device;
  gint64 tag; /* that the source is given, or -1 */
} Result;

/* The reference also says what the variables are bound to, and which buffers are sharded. */
static void read_declarations(Converter *converter) {
  Trace *trace = converter->base.trace;
  g_autoptr(GArray) order = trace_toposort(trace, converter->base.reference);
  for (guint i = 0; i < order->len; i++) {
    const TraceNode *node = trace_node(trace, ids_at(order, i));
    TraceId variable, value;
    if (form_binds(trace, node, &variable, &value)) {
      g_auto(VariableForm) form = {0};
      variable_form(trace, trace_node(trace, variable), &form);
      g_hash_table_insert(converter->values, g_steal_pointer(&form.name), GUINT_TO_POINTER(value));
    }
    Form form = form_of(node) == FORM_UNSHARD ? FORM_RESHAPE : FORM_UNKNOWN;
    while (form == FORM_RESHAPE || form == FORM_AFTER || form == FORM_ASSIGN)
      form = form_of(node = trace_node(trace, node->src[0]));
    if (form == FORM_BUFFER || form == FORM_PARAM)
      g_hash_table_add(converter->sharded, buffer_label(trace, node));
  }
}

static gint64 first_tag(const TraceNode *node) {
  g_autoptr(GArray) tags = form_numbers(node, "tag");
  return tags->len > 0 ? numbers_at(tags, 0) : -1;
}

/* What is assigned to is a result as a buffer. */
static void add_positions(Converter *converter, Ref reference) {
  Trace *trace = converter->base.trace;
  const TraceNode *sink = ref_node(reference);
  const TraceNode *tagged =
      trace_node(trace, trace_pass(trace, chain_pass(converter->base.chain, 0))->output);
  for (guint32 i = 0; i < sink->n_src; i++) {
    const Facts *facts = facts_of(ref_source(reference, i));
    gint64 tag = tagged->n_src == sink->n_src ? first_tag(trace_node(trace, tagged->src[i])) : -1;
    guint n_devices = facts->n_open > 0 ? MAX(facts->n_devices, 1) : 1;
    for (guint device = 0;
         device < n_devices && facts->type != TYPE_VOID && facts->form != FORM_ASSIGN; device++)
      g_array_append_val(converter->results, ((Result){NULL, i, device, tag}));
  }
}

/* Adds the storages of the buffers that a graph is given, in the order of its nodes. */
static void find_given(Ref root, Form form, GPtrArray *storages) {
  g_autoptr(GArray) order = scope_toposort(root, NULL);
  for (guint i = 0; i < order->len; i++) {
    Ref ref = ref_to(root, ids_at(order, i));
    for (guint device = 0; device < MAX(facts_of(ref)->n_devices, 1) && facts_of(ref)->form == form;
         device++)
      g_ptr_array_add(storages, storage_of(ref_on_device(ref, device)));
  }
}

/* In the body of a call, a BUFFER is scratch. */
static void add_buffers(Converter *converter, Ref reference, ResultKind kind) {
  const Chain *chain = converter->base.chain;
  Ref last =
      ref_to(reference,
             trace_pass(converter->base.trace, chain_pass(chain, chain->passes->len - 1))->output);
  g_autoptr(GPtrArray) given = g_ptr_array_new();
  Ref holder = kind == RESULTS_BY_SURVIVORS ? last : reference;
  find_given(holder, FORM_PARAM, given);
  if (!chain->is_part)
    find_given(holder, FORM_BUFFER, given);
  g_auto(Snapshot) snapshot = snapshot_new();
  snapshot_run(&snapshot, reference);
  for (guint i = 0; i < given->len; i++)
    if (g_hash_table_remove(snapshot.contents, given->pdata[i]))
      g_array_append_val(converter->results, ((Result){given->pdata[i]}));
}

static void find_results(Converter *converter) {
  Ref reference = {converter->top, converter->base.reference};
  ResultKind kind = chain_result_kind(converter->base.trace, converter->base.chain);
  converter->results = g_array_new(FALSE, FALSE, sizeof(Result));
  read_declarations(converter);
  if (kind == RESULTS_BY_POSITION && facts_of(reference)->form == FORM_SINK)
    add_positions(converter, reference);
  add_buffers(converter, reference, kind);
}

/* What has taken the place of `wanted` in a graph that a substitution made of `before`. */
static TraceId find_counterpart(const Trace *trace, TraceId before, TraceId after, TraceId wanted) {
  g_autoptr(IdMap) seen = id_map_new();
  g_autoptr(GArray) pairs = ids_new();
  ids_add(pairs, before);
  ids_add(pairs, after);
  for (guint i = 0; i < pairs->len; i += 2) {
    if (ids_at(pairs, i) == wanted)
      return ids_at(pairs, i + 1);
    const TraceNode *old = trace_node(trace, ids_at(pairs, i)),
                    *new = trace_node(trace, ids_at(pairs, i + 1));
    for (guint32 j = 0; j < old->n_src && old->n_src == new->n_src &&g_str_equal(old->op, new->op);
         j++) {
      if (id_map_has(seen, old->src[j]))
        continue;
      id_map_set(seen, old->src[j], 0);
      ids_add(pairs, old->src[j]);
      ids_add(pairs, new->src[j]);
    }
  }
  return TRACE_NONE;
}

/* Before there were calls, the SINK was for a time made anew, of tagged nodes in any order. */
static TraceId find_source(Ref root, const Result *result) {
  Trace *trace = ref_trace(root);
  const TraceNode *sink = ref_node(root);
  const Translator *translator = &root.scope->converter->base;
  const Chain *chain = translator->chain;
  const TracePass *last = trace_pass(trace, chain_pass(chain, chain->passes->len - 1));
  TraceId counterpart =
      chain->ends_by_substitution && root.id == last->output
          ? find_counterpart(trace, last->input, root.id,
                             trace_node(trace, translator->reference)->src[result->position])
          : TRACE_NONE;
  if (counterpart != TRACE_NONE)
    return counterpart;
  for (guint32 i = 0; i < sink->n_src && form_of(sink) == FORM_SINK; i++) {
    g_autoptr(GArray) tags = form_numbers(trace_node(trace, sink->src[i]), "tag");
    for (guint j = 0; j < tags->len; j++)
      if (numbers_at(tags, j) == result->tag &&
          sink->n_src != trace_node(trace, root.scope->converter->base.reference)->n_src)
        return sink->src[i];
  }
  gboolean is_in_place =
      form_of(sink) == FORM_SINK &&
      sink->n_src == trace_node(trace, root.scope->converter->base.reference)->n_src;
  return is_in_place ? sink->src[result->position] : TRACE_NONE;
}

static Node *result_in(Ref root, const Snapshot *snapshot, const Result *result) {
  if (result->storage != NULL) {
    Span all = whole_span(result->storage);
    return contents_read(root, snapshot_contents(snapshot, result->storage), &all);
  }
  TraceId source = find_source(root, result);
  return source != TRACE_NONE
             ? flat_tensor_of(ref_on_device(ref_to(root, source), result->device), NULL)
             : build_node(ref_store(root), OP_NOOP, dtype_scalar(TYPE_VOID), NULL, 0);
}

static gboolean has_parameters(Ref root) {
  g_autoptr(GPtrArray) storages = g_ptr_array_new();
  find_given(root, FORM_PARAM, storages);
  return storages->len > 0;
}

Meaning *schedule_meaning(Converter *converter, TraceId id, GError **error) {
  if (converter->results == NULL)
    find_results(converter);
  Ref root = {converter->top, id};
  if (has_parameters(root) && !has_parameters(ref_to(root, converter->base.reference))) {
    fail(error, ERROR_INPUT, "its buffers have become parameters, and no call gives them");
    return NULL;
  }
  g_clear_pointer(&converter->fault, g_free);
  g_auto(Snapshot) snapshot = snapshot_new();
  snapshot_run(&snapshot, root);
  if (converter->fault != NULL) {
    fail(error, *converter->fault != '\0' ? ERROR_COMPILE : ERROR_INPUT, "%s",
         *converter->fault != '\0' ? converter->fault
                                   : "its calls nest too deeply, or are too many");
    return NULL;
  }
  g_autoptr(GPtrArray) tensors = g_ptr_array_new();
  Meaning *meaning = meaning_new(NULL);
  for (guint i = 0; i < converter->results->len; i++) {
    const Result *result = &g_array_index(converter->results, Result, i);
    g_ptr_array_add(tensors, node_key(result_in(root, &snapshot, result)));
    g_ptr_array_add(meaning->names, result->storage != NULL
                                        ? g_strdup(result->storage->name)
                                        : g_strdup_printf("result%u", result->position));
  }
  meaning->root = build_sink(converter->base.store, nodes_data(tensors), tensors->len);
  return meaning;
}
