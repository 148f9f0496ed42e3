#include "core/debug/trace_ir.h"

#include "core/base/error.h"
#include "core/ir/arg.h"
#include "core/ir/verify.h"
#include "core/tinygrad/ir/translation.h"
#include "core/tinygrad/tinygrad.h"
#include "core/trace/id_map.h"

struct TraceIr {
  Trace *trace;
  Store *store;
  IdMap *converted;         /* to the id of a node of `store` */
  Translation *translation; /* used instead, for a trace of tinygrad's */
};

TraceIr *trace_ir_new(Trace *trace) {
  TraceIr *ir = g_new0(TraceIr, 1);
  ir->trace = trace_ref(trace);
  ir->store = store_new();
  ir->converted = id_map_new();
  if (g_str_equal(trace_producer(trace), TINYGRAD_PRODUCER))
    ir->translation = translation_new(trace, ir->store);
  return ir;
}

void trace_ir_free(TraceIr *ir) {
  g_clear_pointer(&ir->translation, translation_free);
  id_map_free(ir->converted);
  store_free(ir->store);
  trace_unref(ir->trace);
  g_free(ir);
}

Store *trace_ir_store(const TraceIr *ir) {
  return ir->store;
}

static Node *converted(const TraceIr *ir, TraceId id) {
  return store_node(ir->store, id_map_get(ir->converted, id));
}

static gboolean convert_node(TraceIr *ir, TraceId id, GError **error) {
  const TraceNode *node = trace_node(ir->trace, id);
  NodeSpec spec = {.n_src = node->n_src};
  if (!op_from_name(node->op, &spec.op))
    return fail(error, ERROR_INPUT, "there is no op %s", node->op);
  if (!dtype_parse(node->dtype, &spec.dtype))
    return fail(error, ERROR_INPUT, "a %s has the unknown type %s", node->op, node->dtype);

  g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(gint64));
  g_autofree char *name = NULL;
  if (!arg_parse(spec.op, spec.dtype, node->arg, words, &name, error))
    return FALSE;
  g_autofree Node **sources = g_new(Node *, node->n_src);
  for (guint32 i = 0; i < node->n_src; i++)
    sources[i] = converted(ir, node->src[i]);
  spec.src = sources;
  spec.n_arg = words->len;
  spec.arg = (const gint64 *)words->data;
  spec.name = name;

  const char *problem = verify_spec(&spec);
  if (problem != NULL)
    return fail(error, ERROR_INPUT, "%%%u, a %s, is not well formed: %s", id, node->op, problem);
  id_map_set(ir->converted, id, store_intern(ir->store, &spec)->id);
  return TRUE;
}

Node *trace_ir_node(TraceIr *ir, TraceId id, GError **error) {
  if (ir->translation != NULL)
    return translation_node(ir->translation, id, error);
  g_autoptr(GArray) order = trace_toposort_beyond(ir->trace, id, ir->converted);
  for (guint i = 0; i < order->len; i++)
    if (!convert_node(ir, ids_at(order, i), error))
      return NULL;
  return converted(ir, id);
}

gboolean trace_ir_firing(TraceIr *ir, guint32 step, Node **before, Node **after, GError **error) {
  if (ir->translation != NULL)
    return translation_firing(ir->translation, step, before, after, error);
  const TraceFiring *firing = trace_firing(ir->trace, step);
  *before = trace_ir_node(ir, firing->before, error);
  *after = *before == NULL ? NULL : trace_ir_node(ir, firing->after, error);
  return *after != NULL;
}
