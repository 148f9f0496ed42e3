#include "core/compiler/lower/opt/plan.h"
#include "core/compiler/lower/access.h"
#include "core/compiler/lower/opt/transforms.h"

/* `auto` tries each option on the whole kernel, so it leaves alone one with more axes than this. */
enum { MAX_AUTO_AXES = 64, MAX_AUTO_REDUCES = 64 };

Plan *plan_start(Store *store, const Target *target, Node *kernel) {
  Plan *plan = g_new(Plan, 1);
  *plan = (Plan){nest_new(store, target, kernel), options_new(), g_ptr_array_new()};
  nodes_add(plan->graphs, kernel);
  return plan;
}

void plan_discard(Plan *plan) {
  nest_free(plan->nest);
  g_array_unref(plan->options);
  g_ptr_array_unref(plan->graphs);
  g_free(plan);
}

gboolean plan_add(Plan *plan, Option option, GError **error) {
  if (plan->options->len == MAX_OPTIONS)
    return fail(error, ERROR_INPUT, "a list holds at most %d options", MAX_OPTIONS);
  if (!nest_apply(plan->nest, &option, error))
    return FALSE;
  g_array_append_val(plan->options, option);
  nodes_add(plan->graphs, plan->nest->root);
  /* Options that lead back to an earlier graph would be a rewrite loop. */
  guint needed = 0;
  g_ptr_array_find(plan->graphs, plan->nest->root, &needed);
  g_array_set_size(plan->options, needed);
  g_ptr_array_set_size(plan->graphs, (gint)needed + 1);
  return TRUE;
}

static void plan_automatically(Plan *plan) {
  const Nest *nest = plan->nest;
  if (!nest_is_plain(nest) || nest->axes->len > MAX_AUTO_AXES ||
      nest->reduces->len > MAX_AUTO_REDUCES)
    return;
  plan_merge_loops(plan);
  if (nest->target->has_work_groups)
    plan_for_gpu(plan);
  else
    plan_for_cpu(plan);
}

gboolean plan_add_text(Plan *plan, const char *text, GError **error) {
  /* A search starts from what `auto` picks. */
  if (g_str_equal(text, "auto") || g_str_equal(text, "search")) {
    plan_automatically(plan);
    return TRUE;
  }
  g_autoptr(GArray) options = options_parse(text, error);
  if (options == NULL)
    return FALSE;
  if (options->len > 0 && !nest_is_plain(plan->nest))
    return fail(error, ERROR_INPUT, "--opt %s: options need one store inside independent loops",
                text);
  for (guint i = 0; i < options->len; i++) {
    if (plan_add(plan, g_array_index(options, Option, i), error))
      continue;
    g_autoptr(GString) name = g_string_new(NULL);
    option_append(name, &g_array_index(options, Option, i));
    g_prefix_error(error, "--opt %s does not fit: ", name->str);
    return FALSE;
  }
  return TRUE;
}

gboolean plan_try(Plan *plan, OptionKind kind, gint64 id, gint64 amount) {
  gint axis = nest_find_axis(plan->nest, id);
  if (axis >= 0 && (kind == OPTION_UNROLL || kind == OPTION_GROUP || kind == OPTION_PARTIAL ||
                    kind == OPTION_STAGE || kind == OPTION_KEEP))
    axis -= (gint)plan->nest->n_outputs;
  return axis >= 0 && plan_add(plan, (Option){kind, (guint)axis, amount}, NULL);
}

gint64 plan_turns(const Plan *plan, gint64 id) {
  gint axis = nest_find_axis(plan->nest, id);
  return axis >= 0 ? range_turns(nest_axis(plan->nest, (guint)axis)) : 0;
}

static void merge_from(Plan *plan, guint first) {
  const Nest *nest = plan->nest;
  for (guint i = nest->axes->len; i-- > first + 1;)
    if (i != nest->n_outputs &&
        nest_is_contiguous(nest, nest_axis(nest, i - 1), nest_axis(nest, i)))
      plan_add(plan, (Option){OPTION_MERGE, i - 1}, NULL);
}

void plan_merge_loops(Plan *plan) {
  merge_from(plan, 0);
}

void plan_merge_reductions(Plan *plan) {
  merge_from(plan, plan->nest->n_outputs);
}

gboolean addresses_are_contiguous(const Nest *nest, Node *outer, Node *inner) {
  for (guint i = 0; i < nest->nodes->len; i++) {
    Node *node = nodes_at(nest->nodes, i);
    if (node->op == OP_INDEX && !offset_is_contiguous(node->src[1], outer, inner))
      return FALSE;
  }
  return range_turns(outer) > 0;
}

gint64 largest_divisor(gint64 number, gint64 limit) {
  gint64 divisor = MAX(MIN(number, limit), 1);
  while (number % divisor != 0)
    divisor--;
  return divisor;
}

LoadPattern loads_along(Node *value, Node *range) {
  g_autoptr(GPtrArray) nodes = graph_toposort(value);
  LoadPattern pattern = {0};
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if (node->op != OP_LOAD || node->src[0]->dtype.space != SPACE_GLOBAL)
      continue;
    Node *index = node->src[0];
    gint64 stride = stride_along(index->src[1], range);
    pattern.fixed += stride == 0;
    pattern.adjacent += stride == 1;
    pattern.scattered += stride != 0 && stride != 1;
    pattern.strided += stride > 1 && stride <= MAX_RUN_STRIDE;
    pattern.gated |= index->n_src > 2 && node_is_inside(index->src[2], range);
  }
  return pattern;
}

Node *loop_that_reuses(const Nest *nest, Node *factor, Node *other) {
  Node *longest = NULL;
  for (guint i = 0; i < nest->n_outputs; i++) {
    Node *range = nest_axis(nest, i);
    if (!node_is_inside(factor, range) && node_is_inside(other, range) &&
        range_turns(range) > (longest != NULL ? range_turns(longest) : 1))
      longest = range;
  }
  return longest;
}
