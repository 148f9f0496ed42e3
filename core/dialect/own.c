/* uopviz's own dialect. A node of the trace is a node of the IR, and each group is one chain. */
#include "core/base/error.h"
#include "core/compiler/pipeline/compile.h"
#include "core/dialect/likeness.h"
#include "core/dialect/schedule.h"
#include "core/dialect/sizes.h"
#include "core/ir/arg.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"
#include "core/ir/verify.h"
#include "core/trace/walk.h"

typedef struct {
  Translator base;
  IdMap *converted; /* to the id of a node of the store */
} OwnTranslator;

static void init(Translator *translator) {
  ((OwnTranslator *)translator)->converted = id_map_new();
}

static void clear(Translator *translator) {
  id_map_free(((OwnTranslator *)translator)->converted);
}

static Node *converted(const OwnTranslator *own, TraceId id) {
  return store_node(own->base.store, id_map_get(own->converted, id));
}

static gboolean convert_node(OwnTranslator *own, TraceId id, GError **error) {
  const TraceNode *node = trace_node(own->base.trace, id);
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
    sources[i] = converted(own, node->src[i]);
  spec.src = sources;
  spec.n_arg = words->len;
  spec.arg = (const gint64 *)words->data;
  spec.name = name;

  const char *problem = verify_spec(&spec);
  if (problem != NULL)
    return fail(error, ERROR_COMPILE, "%%%u, a %s, is not well formed: %s", id, node->op, problem);
  id_map_set(own->converted, id, store_intern(own->base.store, &spec)->id);
  return TRUE;
}

static Node *node_of(Translator *translator, TraceId id, GError **error) {
  OwnTranslator *own = (OwnTranslator *)translator;
  g_autoptr(GArray) order = trace_toposort_beyond(translator->trace, id, own->converted);
  for (guint i = 0; i < order->len; i++)
    if (!convert_node(own, ids_at(order, i), error))
      return NULL;
  return converted(own, id);
}

static gboolean claims_of(Translator *translator, TraceId before, TraceId after, GArray *claims,
                          GError **error) {
  Claim claim = {node_of(translator, before, error)};
  claim.after = claim.before == NULL ? NULL : node_of(translator, after, error);
  if (claim.after != NULL)
    g_array_append_val(claims, claim);
  return claim.after != NULL;
}

/* What a buffer holds in the end, if the whole of it is written. */
static Node *last_write(const GPtrArray *nodes, Node *buffer) {
  for (guint i = nodes->len; i-- > 0;) {
    Node *node = nodes_at(nodes, i);
    if (node->op == OP_ASSIGN && node->src[0]->arg[ARG_SLOT] == buffer->arg[ARG_SLOT])
      return node;
  }
  return buffer;
}

/* The first source, and each buffer that the program as written assigns to. */
static Meaning *results_of(Store *store, Node *reference, Node *root) {
  g_autoptr(GPtrArray) nodes = graph_toposort(root);
  g_autoptr(GPtrArray) results = g_ptr_array_new();
  Meaning *meaning = meaning_new(NULL);
  for (guint i = 0; i < reference->n_src; i++) {
    Node *source = reference->src[i];
    if (i > 0 && source->op != OP_ASSIGN)
      continue;
    g_ptr_array_add(results, node_key(i == 0 ? root->src[0] : last_write(nodes, source->src[0])));
    g_ptr_array_add(meaning->names, g_strdup(i == 0 ? "result" : source->src[0]->name));
  }
  meaning->root = build_sink(store, nodes_data(results), results->len);
  return meaning;
}

static gboolean is_program_of_tensors(Node *root) {
  return root->op == OP_SINK && root->n_src > 0 && verify_graph(root, STAGE_TENSOR, NULL) &&
         node_scalar(root->src[0]) != TYPE_VOID;
}

static Meaning *graph_of(Translator *translator, TraceId id, GError **error) {
  Node *reference = node_of(translator, translator->reference, error);
  Node *root = reference == NULL ? NULL : node_of(translator, id, error);
  if (root == NULL)
    return NULL;
  if (translator->kind != CHAIN_SCHEDULE || !is_program_of_tensors(reference))
    return meaning_new(root);
  if (root->op == OP_SINK && root->n_src > 0)
    return results_of(translator->store, reference, root);
  fail(error, ERROR_COMPILE, "the program has no result");
  return NULL;
}

static ChainList *find_chains(Trace *trace) {
  ChainList *list = chain_list_new();
  list->failure = g_strdup(trace_failure(trace));
  for (guint32 i = 0; i < trace_n_groups(trace); i++) {
    const TraceGroup *group = trace_group(trace, i);
    if (group->n_passes == 0)
      continue;
    Chain *chain =
        chain_list_add(list, group->kernel == TRACE_NONE ? CHAIN_SCHEDULE : CHAIN_KERNEL);
    for (guint32 pass = group->first_pass; pass < group->first_pass + group->n_passes; pass++)
      if (trace_pass(trace, pass)->depth == 0)
        g_array_append_val(chain->passes, pass);
  }
  return list;
}

static const char *op_summary(const char *name) {
  Op op;
  return op_from_name(name, &op) ? op_info(op)->summary : NULL;
}

const Dialect own_dialect = {
    .producer = "uopviz",
    .ops = &own_ops,
    .op_summary = op_summary,
    .describe_passes = trace_pass_descriptions,
    .likeness = &own_likeness,
    .shapes = &own_shape_rules,
    .schedules = &own_schedule_reader,
    .find_chains = find_chains,
    .translator_size = sizeof(OwnTranslator),
    .init = init,
    .clear = clear,
    .graph = graph_of,
    .claims = claims_of,
    .node = node_of,
};
