/* Rewrites sums of indices as a person would write them, for printing only: positive terms first,
 * and equal factors taken out. */
#include "core/compiler/symbolic/linear.h"
#include "core/compiler/symbolic/print.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"

typedef struct {
  Store *store;
  gboolean factor_out;
  guint *uses;     /* by id */
  Node **arranged; /* by id */
} Arrangement;

/* A value that is used elsewhere too stays whole, since it is computed anyway. */
static void collect_terms(const Arrangement *arrangement, Linear *sum, Node *node, guint depth) {
  gboolean is_own = depth == 0 || arrangement->uses[node->id] == 1;
  if (depth > MAX_TERMS || sum->failed) {
    sum->failed = TRUE;
  } else if (node->op == OP_CONST) {
    linear_add_constant(sum, node_integer(node));
  } else if (node->op == OP_ADD && is_own) {
    collect_terms(arrangement, sum, node->src[0], depth + 1);
    collect_terms(arrangement, sum, node->src[1], depth + 1);
  } else if (is_by_constant(node, OP_MUL) && (is_own || node_is_number(node->src[1], -1))) {
    linear_add_term(sum, arrangement->arranged[node->src[0]->id], node_integer(node->src[1]));
  } else {
    linear_add_term(sum, arrangement->arranged[node->id], 1);
  }
}

static Node *build_positive_first(Store *store, const Linear *sum) {
  gboolean leads_with_constant = sum->count == 0 || (sum->constant != 0 && linear_is_negated(sum));
  Node *node = leads_with_constant ? build_int(store, sum->dtype, sum->constant) : NULL;
  for (guint i = 0; i < sum->count; i++)
    if (sum->terms[i].factor > 0)
      node = build_summand(store, node, sum->terms[i]);
  for (guint i = 0; i < sum->count; i++)
    if (sum->terms[i].factor < -1)
      node = build_summand(store, node, sum->terms[i]);
  for (guint i = 0; i < sum->count; i++)
    if (sum->terms[i].factor == -1)
      node = build_summand(store, node, sum->terms[i]);
  if (leads_with_constant || sum->constant == 0)
    return node;
  return build_binary_int(store, OP_ADD, node, sum->constant);
}

/* Terms whose factors have one size share a product. */
static void factor_terms(Store *store, Linear *sum) {
  for (guint i = 0; i < sum->count; i++) {
    gint64 size = ABS(sum->terms[i].factor);
    Linear group;
    linear_init(&group, sum->dtype);
    for (guint j = 0; j < sum->count && size > 1; j++)
      if (ABS(sum->terms[j].factor) == size)
        linear_add_term(&group, sum->terms[j].node, sum->terms[j].factor / sum->terms[i].factor);
    if (group.count < 2)
      continue;
    gint64 factor = sum->terms[i].factor;
    linear_add(sum, &group, -factor);
    linear_add_term(sum, build_positive_first(store, &group), factor);
    factor_terms(store, sum);
    return;
  }
}

static Node *arrange_sum(const Arrangement *arrangement, Node *node) {
  Linear sum;
  linear_init(&sum, node->dtype);
  collect_terms(arrangement, &sum, node, 0);
  if (arrangement->factor_out && !sum.failed)
    factor_terms(arrangement->store, &sum);
  return sum.failed ? NULL : build_positive_first(arrangement->store, &sum);
}

static Node *arrange_node(const Arrangement *arrangement, Node *node) {
  gboolean is_sum = node->op == OP_ADD && node_scalar(node) == TYPE_INDEX && is_plain_integer(node);
  Node *sum = is_sum ? arrange_sum(arrangement, node) : NULL;
  if (sum != NULL || !node_is(node, OPS_ELEMENTWISE))
    return sum != NULL ? sum : node;
  Node *sources[3];
  for (guint i = 0; i < node->n_src; i++)
    sources[i] = arrangement->arranged[node->src[i]->id];
  return build_with_sources(arrangement->store, node, sources, node->n_src);
}

Node *arrange_for_printing(Store *store, Node *root, gboolean factor_out) {
  g_autoptr(GPtrArray) nodes = graph_toposort(root);
  g_autofree guint *uses = g_new0(guint, root->id + 1);
  g_autofree Node **arranged = g_new0(Node *, root->id + 1);
  Arrangement arrangement = {store, factor_out, uses, arranged};
  for (guint i = 0; i < nodes->len; i++)
    for (guint j = 0; j < nodes_at(nodes, i)->n_src; j++)
      uses[nodes_at(nodes, i)->src[j]->id]++;
  for (guint i = 0; i < nodes->len; i++)
    arranged[nodes_at(nodes, i)->id] = arrange_node(&arrangement, nodes_at(nodes, i));
  return arranged[root->id];
}
