/* tinygrad's dialect. converter.h says how its graphs are translated. */
#include "core/base/error.h"
#include "core/ir/arg.h"
#include "core/ir/graph.h"
#include "core/tinygrad/dialect/converter.h"
#include "core/tinygrad/dialect/likeness.h"
#include "core/tinygrad/dialect/schedules.h"
#include "core/tinygrad/import/tinygrad.h"

static Meaning *graph_of(Translator *translator, TraceId root, GError **error) {
  Converter *converter = (Converter *)translator;
  Meaning *meaning = NULL;
  if (translator->kind == CHAIN_SCHEDULE) {
    meaning = schedule_meaning(converter, root, error);
  } else {
    Node *kernel = kernel_of(converter->top, root, NULL, error);
    meaning = kernel != NULL ? meaning_new(kernel) : NULL;
  }
  if (meaning != NULL)
    meaning->unknown = g_strdup(converter_find_unknown(converter, meaning->root));
  return meaning;
}

/* Our optimiser chooses what each loop becomes afresh. */
static Node *with_plain_loops(Store *store, Node *kernel) {
  g_autoptr(GPtrArray) nodes = graph_toposort(kernel);
  g_autoptr(GHashTable) reduced = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) from = g_ptr_array_new();
  g_autoptr(GPtrArray) to = g_ptr_array_new();
  for (guint i = nodes->len; i-- > 0;) {
    Node *node = nodes_at(nodes, i);
    for (guint j = 1; j < node->n_src && node->op == OP_REDUCE; j++)
      g_hash_table_add(reduced, node_key(node->src[j]));
    if (node->op != OP_RANGE || node->n_src > 1 ||
        (range_axis(node) == AXIS_REDUCE && !g_hash_table_contains(reduced, node)))
      continue;
    g_ptr_array_add(from, node_key(node));
    g_ptr_array_add(
        to, node_key(build_range(store, node->src[0], node->arg[ARG_ID],
                                 g_hash_table_contains(reduced, node) ? AXIS_REDUCE : AXIS_LOOP)));
  }
  return graph_substitute(store, kernel, nodes_data(from), nodes_data(to), from->len);
}

static Node *kernel_to_compile(Translator *translator, GError **error) {
  g_autoptr(Meaning) meaning = graph_of(translator, translator->reference, error);
  if (meaning != NULL && meaning->unknown != NULL)
    fail(error, ERROR_INPUT, "%s", meaning->unknown);
  return meaning == NULL || meaning->unknown != NULL
             ? NULL
             : with_plain_loops(translator->store, meaning->root);
}

const Dialect tinygrad_dialect = {
    .producer = TINYGRAD_PRODUCER,
    .ops = &tinygrad_ops,
    .assumes_fast_math = TRUE,
    .rules_rely_on_gates = TRUE,
    .describe_passes = tinygrad_describe_passes,
    .importer = &tinygrad_importer,
    .rule_language = "python3",
    .likeness = &tinygrad_likeness,
    .shapes = &tinygrad_shape_rules,
    .schedules = &tinygrad_schedule_reader,
    .find_chains = tinygrad_find_chains,
    .keeps_value = tinygrad_keeps_value,
    .translator_size = sizeof(Converter),
    .init = converter_init,
    .clear = converter_clear,
    .graph = graph_of,
    .claims = converter_claims,
    .node = converter_node,
    .kernel_to_compile = kernel_to_compile,
};
