/* Each index is built again on stand-ins for its sources: Variables with just the range that those
 * can have. So a Variable counts only at its value, and a power or a shift, which
 * node bounds give up on, hands on an estimate. */
#include "core/compiler/pipeline/index_range.h"

#include <math.h>

#include "core/base/error.h"
#include "core/compiler/symbolic/linear.h"
#include "core/ir/bounds.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"

static Bounds power_bounds(Op op, Bounds a, Bounds b) {
  gdouble base = (gdouble)MAX(MAX(wide_abs(a.min), wide_abs(a.max)), 1);
  gdouble exponent = (gdouble)MAX(b.max, 0);
  gdouble estimate = op == OP_POW ? pow(base, exponent) : base * exp2(exponent);
  /* Rounded up by more than the error of the floats. */
  Wide largest = (Wide)MIN(estimate * (1 + 0x1p-40), 0x1p64);
  return (Bounds){a.min < 0 ? -largest : 0, largest};
}

static Bounds estimate_bounds(Store *store, Node *node, GHashTable *stand_ins) {
  if (node->op == OP_CAST && scalar_is_float(node_scalar(node->src[0])))
    return bounds_of_type(TYPE_INT64);
  for (guint i = 0; i < node->n_src; i++) {
    Node *stand_in = g_hash_table_lookup(stand_ins, node->src[i]);
    node = stand_in != NULL ? build_with_source(store, node, i, stand_in) : node;
  }
  return node_is(node, OPS(POW) | OPS(SHL)) && !bounds_fit_type(node->bounds, TYPE_INT64)
             ? power_bounds(node->op, node->src[0]->bounds, node->src[1]->bounds)
             : node->bounds;
}

static gboolean refuse(const Program *program, const char *name, Node *node, GError **error) {
  for (guint i = 0; i < program->origins->len; i++) {
    const NodeOrigin *written = &g_array_index(program->origins, NodeOrigin, i);
    if (written->node == node)
      return fail(error, ERROR_INPUT,
                  "%s:%u:%u: this index does not fit 64 bits; give its Variables smaller values, "
                  "or cast them to dtypes.int64, which wraps",
                  name, written->origin.line, written->origin.column);
  }
  return fail(error, ERROR_INPUT, "%s: the %s of an index can pass 64 bits", name,
              op_info(node->op)->name);
}

/* A value that is out of range is left for the run to refuse. */
static Bounds variable_bounds(const Program *program, const Recipe *recipe, Node *node) {
  for (guint i = 0; i < program->variables->len; i++) {
    const VariableInfo *variable = g_ptr_array_index(program->variables, i);
    if (node != build_variable(program->store, variable->name, node_scalar(node), variable->min,
                               variable->max))
      continue;
    const char *setting = g_hash_table_lookup(recipe->settings, variable->name);
    gint64 value = setting != NULL ? g_ascii_strtoll(setting, NULL, 10) : variable->value;
    value = CLAMP(value, variable->min, variable->max);
    return (Bounds){value, value};
  }
  return node->bounds;
}

static gboolean has_all_values(const Program *program, const Recipe *recipe) {
  for (guint i = 0; i < program->variables->len; i++) {
    const VariableInfo *variable = g_ptr_array_index(program->variables, i);
    if (!variable->bound && variable->min != variable->max &&
        !g_hash_table_contains(recipe->settings, variable->name))
      return FALSE;
  }
  return TRUE;
}

static gboolean has_wide_index(const GPtrArray *nodes) {
  for (guint i = 0; i < nodes->len; i++)
    if (node_scalar(nodes_at(nodes, i)) == TYPE_INDEX &&
        !bounds_fit_type(nodes_at(nodes, i)->bounds, TYPE_INT64))
      return TRUE;
  return FALSE;
}

gboolean check_index_range(const Program *program, const Recipe *recipe, GError **error) {
  g_autoptr(GPtrArray) nodes = graph_toposort(program->graph);
  if (!has_all_values(program, recipe) || !has_wide_index(nodes))
    return TRUE;
  g_autoptr(GHashTable) stand_ins = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if (node_scalar(node) != TYPE_INDEX || node->shape->rank > 0 || node->dtype.lanes > 1 ||
        !node_is(node, OPS_ELEMENTWISE | OPS(DEFINE_VAR) | OPS(BIND)))
      continue;
    Bounds bounds =
        node_is(node, OPS_ELEMENTWISE)
            ? estimate_bounds(program->store, node, stand_ins)
            : variable_bounds(program, recipe, node->op == OP_BIND ? node->src[0] : node);
    if (!bounds_fit_type(bounds, TYPE_INT64))
      return refuse(program, recipe->source->name, node, error);
    Node *stand_in = build_variable(program->store, "estimate", TYPE_INDEX, (gint64)bounds.min,
                                    (gint64)bounds.max);
    g_hash_table_insert(stand_ins, node_key(node), node_key(stand_in));
  }
  return TRUE;
}
