/* A tinygrad firing as two expressions that must be equal. tinygrad does not say which of its rules
 * keep a node's value, so this turns down those that plainly do not mean to. */
#include "core/base/error.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"
#include "core/tinygrad/ir/terms.h"

/* What Invalid counts as. No index is negative. */
enum { INVALID_NUMBER = -77 };

static gboolean decline(GError **error, const char *reason) {
  return fail(error, ERROR_INPUT, "%s", reason);
}

typedef struct {
  Translated before, after;
  gboolean may_refine; /* whether `after` may have any value where `before` is Invalid */
  gboolean may_widen;  /* the same, even if `after` has a gate of its own */
  gboolean are_addresses;
} Sides;

static gboolean is_fixed(Translated term) {
  Node *value = term.lanes[0].value;
  return term.n_lanes == 1 && !scalar_is_float(node_scalar(value)) &&
         value->bounds.min == value->bounds.max;
}

/* A rewrite of a read is right if it reads the same place under the same gate. */
static gboolean find_addresses(Translation *translation, const TracedAccess *before,
                               TraceId after_id, Sides *sides, GError **error) {
  TracedAccess after;
  if (!access_parse(translation->trace, after_id, &after) || after.buffer != before->buffer)
    return decline(error, "it replaces a read of memory by something else");
  *sides = (Sides){translation_address(translation, before),
                   translation_address(translation, &after), .are_addresses = TRUE};
  return sides->before.n_lanes == sides->after.n_lanes ||
         decline(error, "it changes the width of a read");
}

static gboolean find_sides(Translation *translation, const TraceFiring *firing, Sides *sides,
                           GError **error) {
  const TraceNode *before = trace_node(translation->trace, firing->before);
  const TraceNode *after = trace_node(translation->trace, firing->after);
  *sides = (Sides){translation_term(translation, firing->before),
                   translation_term(translation, firing->after)};
  if (sides->before.n_lanes == 0 || sides->after.n_lanes == 0)
    return translation_refuse(translation,
                              sides->before.n_lanes == 0 ? sides->before : sides->after, error);
  TracedAccess access;
  if (access_parse(translation->trace, firing->before, &access)) {
    /* Where a wide type is emulated, a tag says which half of it a read stands for. */
    if (before->arg != NULL || after->arg != NULL ||
        node_scalar(sides->before.lanes[0].value) != node_scalar(sides->after.lanes[0].value))
      return decline(error, "it reads another type");
    return find_addresses(translation, &access, firing->after, sides, error);
  }
  if (trace_node_is_among(before, "RANGE SPECIAL DEFINE_VAR PARAM BUFFER BIND AFTER REDUCE") &&
      !is_fixed(sides->before))
    return decline(error, "it gives a loop, a variable or a reduction another form");
  /* Invalid is dropped on purpose from comparisons, casts and lanes, and made 0 under its gate. */
  sides->may_refine = !trace_node_is(before, "WHERE") || trace_node_is(after, "WHERE");
  /* The gate of one of several indices loses the clauses that another carries. */
  sides->may_widen = trace_node_is(before, "WHERE") && trace_node_is(after, "WHERE") &&
                     before->src[1] == after->src[1] && before->src[2] == after->src[2];
  return TRUE;
}

/* The type to compare in; void if the firing gives its node a type of another meaning. */
static ScalarType common_type(Gated before, Gated after) {
  ScalarType first = node_scalar(before.value), second = node_scalar(after.value);
  if (first == second)
    return first;
  if (scalar_is_float(first) || scalar_is_float(second))
    return after.weak && scalar_is_float(first)     ? first
           : before.weak && scalar_is_float(second) ? second
                                                    : TYPE_VOID;
  if (after.weak && !before.weak)
    return first;
  return before.weak ? second : TYPE_VOID;
}

static Node *under_gate(Store *store, Node *value, Node *valid) {
  return valid == NULL
             ? value
             : build_where(store, valid, value, build_int(store, value->dtype, INVALID_NUMBER));
}

static gboolean build_sides(Store *store, Sides sides, Node **before, Node **after,
                            GError **error) {
  guint n_lanes = MAX(sides.before.n_lanes, sides.after.n_lanes);
  if (!term_fills(sides.before, n_lanes) || !term_fills(sides.after, n_lanes))
    return decline(error, "it changes the number of lanes");
  ScalarType type = common_type(sides.before.lanes[0], sides.after.lanes[0]);
  if (type == TYPE_VOID)
    return decline(error, "it changes the type");
  Node *old_lanes[MAX_TERM_LANES], *new_lanes[MAX_TERM_LANES];
  for (guint i = 0; i < n_lanes; i++) {
    Gated old = gated_cast(store, term_lane(sides.before, i), type);
    Gated new = gated_cast(store, term_lane(sides.after, i), type);
    old_lanes[i] = under_gate(store, old.value, old.valid);
    if (sides.may_widen || (sides.may_refine && new.valid == NULL))
      new.valid = both_hold(store, old.valid, new.valid);
    new_lanes[i] = under_gate(store, new.value, new.valid);
  }
  *before = build_vectorize(store, old_lanes, n_lanes);
  *after = build_vectorize(store, new_lanes, n_lanes);
  return TRUE;
}

static gboolean is_unknown(Node *node, gpointer known) {
  return !id_map_has(known, node->id);
}

static gboolean check_variables(Node *before, Node *after, GError **error) {
  g_autoptr(GPtrArray) old = graph_toposort(before);
  g_autoptr(IdMap) known = id_map_new();
  g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < old->len; i++) {
    Node *node = nodes_at(old, i);
    id_map_set(known, node->id, i);
    if (node->op == OP_DEFINE_VAR && !g_hash_table_add(names, (gpointer)node->name))
      return decline(error, "two of its variables have one name");
  }
  g_autoptr(GPtrArray) new = graph_toposort_where(after, is_unknown, known);
  for (guint i = 0; i < new->len; i++)
    if (node_is(nodes_at(new, i), OPS(DEFINE_VAR) | OPS(RANGE)))
      return decline(error, "it brings in a new loop, variable or read");
  return TRUE;
}

gboolean translation_firing(Translation *translation, guint32 step, Node **before, Node **after,
                            GError **error) {
  const TraceFiring *firing = trace_firing(translation->trace, step);
  if (trace_rule(translation->trace, firing->rule)->promise == PROMISE_CONTEXTUAL)
    return decline(error, "it is a substitution");
  Sides sides;
  if (!find_sides(translation, firing, &sides, error) ||
      !build_sides(translation->store, sides, before, after, error) ||
      !check_variables(*before, *after, error))
    return FALSE;
  /* A sum over a loop that is gated to one turn becomes a read at that turn. */
  return !sides.are_addresses || check_variables(*after, *before, NULL) ||
         decline(error, "it takes a loop out of an address");
}
