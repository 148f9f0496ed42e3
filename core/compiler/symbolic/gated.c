/* Simplifying a node where a condition is known: an offset under its gate, a branch under its
 * condition, and each clause of a gate under the others. */
#include "core/compiler/symbolic/algebra.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"
#include "core/rewrite/helper.h"

enum { MAX_WALK = 64 };

typedef struct {
  Store *store;
  const Gate *gate;
  guint32 least_height; /* the gate says nothing about a lower node */
  guint entered, finished;
  Node *before[MAX_WALK], *after[MAX_WALK];
} Walk;

static Node *known_value(const Walk *walk, Node *node) {
  const Gate *gate = walk->gate;
  if (node_scalar(node) == TYPE_BOOL)
    for (gboolean holds = FALSE; holds <= TRUE; holds++)
      if (gate_states(gate, node, holds))
        return build_int(walk->store, node->dtype, holds);
  for (guint i = 0; i < gate->n_limits; i++)
    if (gate->limits[i].value == node && gate->limits[i].bounds.min == gate->limits[i].bounds.max)
      return build_int(walk->store, node->dtype, gate->limits[i].bounds.min);
  return NULL;
}

static Node *extreme_under(const Gate *gate, Node *node) {
  if (!is_plain_integer(node))
    return NULL;
  Bounds a = gate_bounds(gate, node->src[0]), b = gate_bounds(gate, node->src[1]);
  if (!bounds_fit_type(a, TYPE_INDEX) || !bounds_fit_type(b, TYPE_INDEX) ||
      (a.min < b.max && b.min < a.max))
    return NULL;
  return node->src[(a.min >= b.max) != (node->op == OP_MAX)];
}

static Node *fold_under(const Walk *walk, Node *node) {
  Node *folded = NULL;
  if (node->op == OP_WHERE && node->src[0]->op == OP_CONST)
    folded = node->src[node_is_number(node->src[0], 1) ? 1 : 2];
  else if (walk->gate->n_limits == 0)
    folded = NULL;
  else if (node_is(node, OPS_COMPARISON))
    folded = comparison_under(walk->store, walk->gate, node);
  else if (node_is(node, OPS_DIVISION))
    folded = division_under(walk->store, walk->gate, node);
  else if (node->op == OP_MAX || node->op == OP_MIN)
    folded = extreme_under(walk->gate, node);
  return folded != NULL ? folded : node;
}

static Node *simplify_within(Walk *walk, Node *node) {
  if (node->op == OP_CONST || node->height < walk->least_height || dtype_is_pointer(node->dtype))
    return node;
  Node *known = known_value(walk, node);
  if (known != NULL)
    return known;
  /* A function may be used outside the branch too, and a copy costs more than any choice saves. */
  if (!node_is(node, OPS_ELEMENTWISE & ~OPS_TRANSCENDENTAL))
    return node;
  for (guint i = 0; i < walk->finished; i++)
    if (walk->before[i] == node)
      return walk->after[i];
  if (walk->entered == MAX_WALK)
    return node;
  walk->entered++;
  Node *sources[3];
  gboolean changed = FALSE;
  for (guint i = 0; i < node->n_src; i++) {
    /* A simpler divisor might be 0 where the gate does not hold. */
    gboolean is_divisor = i == 1 && node_is(node, OPS_DIVISION);
    sources[i] = is_divisor ? node->src[i] : simplify_within(walk, node->src[i]);
    changed |= sources[i] != node->src[i];
  }
  Node *after = fold_under(
      walk, changed ? build_with_sources(walk->store, node, sources, node->n_src) : node);
  walk->before[walk->finished] = node;
  return walk->after[walk->finished++] = after;
}

static guint32 least_height(const Gate *gate) {
  guint32 least = G_MAXUINT32;
  for (guint i = 0; i < gate->n_clauses; i++)
    least = MIN(least, gate->clauses[i].condition->height);
  for (guint i = 0; i < gate->n_limits; i++)
    least = MIN(least, gate->limits[i].value->height);
  return least;
}

static Node *simplify_once(Store *store, const Gate *gate, Node *node) {
  Walk walk;
  walk.store = store;
  walk.gate = gate;
  walk.least_height = least_height(gate);
  walk.entered = walk.finished = 0;
  return simplify_within(&walk, node);
}

/* If a sum of values that are never negative is positive, so is one of them. What every such case
 * agrees on is true; else this returns NULL. */
static Node *simplify_by_cases(Store *store, const Gate *gate, const Limit *limit, Node *node) {
  Linear sum;
  if (limit->bounds.min != 1 || limit->value->op != OP_ADD || !linear_read(&sum, limit->value) ||
      sum.constant != 0)
    return NULL;
  for (guint i = 0; i < sum.count; i++)
    if (sum.terms[i].factor < 0 || sum.terms[i].node->bounds.min != 0)
      return NULL;
  Node *agreed = NULL;
  for (guint i = 0; i < sum.count; i++) {
    Gate narrower = *gate;
    gate_limit(&narrower, sum.terms[i].node, (Bounds){1, UNBOUNDED});
    Node *here = simplify_once(store, &narrower, node);
    if (here == node || (agreed != NULL && here != agreed))
      return NULL;
    agreed = here;
  }
  return agreed;
}

/* A node that has the value of `node` wherever the gate holds, or `node` itself. It looks at a
 * bounded number of elementwise nodes, and leaves constants to be folded by the rules. */
static Node *gate_simplify(Store *store, const Gate *gate, Node *node) {
  if (gate->impossible || node->shape->rank != 0)
    return node;
  Node *simpler = simplify_once(store, gate, node);
  for (guint i = 0; i < gate->n_limits; i++) {
    Node *agreed = simplify_by_cases(store, gate, &gate->limits[i], simpler);
    simpler = agreed != NULL ? agreed : simpler;
  }
  return simpler;
}

Node *simplify_where(Store *store, Node *condition, gboolean holds, Node *node) {
  Gate gate;
  if (node->op == OP_CONST || condition->shape->rank != 0)
    return node;
  gate_init(&gate);
  gate_assume(&gate, condition, holds);
  return gate_simplify(store, &gate, node);
}

/* Helpers */

/* A clause of an AND matters only where the others hold; of an OR, where they do not. */
static Node *simplify_clause(Store *store, Node *const *clauses, guint count, guint chosen,
                             gboolean holds) {
  Gate others;
  gate_init(&others);
  for (guint i = 0; i < count; i++)
    if (i != chosen)
      gate_assume(&others, clauses[i], holds);
  if (others.impossible)
    return build_int(store, clauses[chosen]->dtype, !holds);
  return gate_simplify(store, &others, clauses[chosen]);
}

HELPER(simplify_clauses, OPS(AND) | OPS(OR)) {
  Store *store = rewriter_store(rewriter);
  Node *root = arguments[0], *clauses[MAX_CLAUSES];
  guint count = 0;
  if (node_scalar(root) != TYPE_BOOL || root->shape->rank != 0 ||
      !graph_split(root, root->op, clauses, MAX_CLAUSES, &count))
    return decline(rewriter, "it is not a short chain of conditions");
  for (guint i = count; i-- > 0;) {
    Node *simpler = simplify_clause(store, clauses, count, i, root->op == OP_AND);
    if (simpler == clauses[i])
      continue;
    clauses[i] = simpler;
    Node *chain = clauses[0];
    for (guint j = 1; j < count; j++)
      chain = build_binary(store, root->op, chain, clauses[j]);
    return chain;
  }
  return decline(rewriter, "no clause says anything about another");
}

HELPER(simplify_branches, OPS(WHERE)) {
  Store *store = rewriter_store(rewriter);
  Node *where = arguments[0], *condition = where->src[0];
  Node *taken = simplify_where(store, condition, TRUE, where->src[1]);
  Node *other = simplify_where(store, condition, FALSE, where->src[2]);
  if (taken == where->src[1] && other == where->src[2])
    return decline(rewriter, "the condition says nothing about either branch");
  return build_where(store, condition, taken, other);
}

HELPER(simplify_gated_offset, OPS(INDEX)) {
  Store *store = rewriter_store(rewriter);
  Node *index = arguments[0];
  if (index->n_src < 3 || index->src[1]->dtype.lanes != index->src[2]->dtype.lanes)
    return decline(rewriter, "it has no gate with the lanes of its offset");
  Node *offset = simplify_where(store, index->src[2], TRUE, index->src[1]);
  if (offset == index->src[1])
    return decline(rewriter, "the gate says nothing about the offset");
  return build_with_source(store, index, 1, offset);
}

HELPER(select_gated_load, OPS(WHERE)) {
  Node *where = arguments[0], *value = where->src[1];
  Node *load = value->op == OP_CAST ? value->src[0] : value;
  if (load->op != OP_LOAD || load->n_src != 1 || !node_is_number(where->src[2], 0) ||
      load->src[0]->op != OP_INDEX || load->src[0]->n_src != 3 ||
      load->src[0]->src[2]->dtype.lanes != load->dtype.lanes)
    return decline(rewriter, "it does not choose between a gated load and 0");
  Gate gate;
  gate_init(&gate);
  gate_assume(&gate, load->src[0]->src[2], TRUE);
  return gate_states(&gate, where->src[0], TRUE)
             ? value
             : decline(rewriter, "the condition has a clause that the load's gate lacks");
}

/* A choice between two loads */

/* The INDEX of a gated load of one element that has no alternative; else NULL. */
static Node *plain_gated_index(Node *load) {
  Node *index = load->op == OP_LOAD && load->n_src == 1 ? load->src[0] : NULL;
  return index != NULL && load->dtype.lanes == 1 && index->op == OP_INDEX && index->n_src == 3 &&
                 node_scalar(index->src[1]) == TYPE_INDEX
             ? index
             : NULL;
}

/* Whether some loop walks both offsets by single elements, and changes nothing else. */
static gboolean shares_a_row(const Linear *shared, Node *choice) {
  for (guint i = 0; i < shared->count; i++)
    if (shared->terms[i].node->op == OP_RANGE && shared->terms[i].factor == 1 &&
        !node_is_inside(choice, shared->terms[i].node))
      return TRUE;
  return FALSE;
}

HELPER(choose_address, OPS(WHERE)) {
  Store *store = rewriter_store(rewriter);
  Node *condition = arguments[0]->src[0];
  Node *a = plain_gated_index(arguments[0]->src[1]), *b = plain_gated_index(arguments[0]->src[2]);
  Linear own[2], shared;
  if (a == NULL || b == NULL || a->src[0] != b->src[0] || !linear_read(&own[0], a->src[1]) ||
      !linear_read(&own[1], b->src[1]))
    return decline(rewriter, "it does not choose between two gated loads from one buffer");
  linear_init(&shared, own[0].dtype);
  for (guint i = 0; i < own[0].count; i++)
    if (linear_factor_of(&own[1], own[0].terms[i].node) == own[0].terms[i].factor)
      linear_add_term(&shared, own[0].terms[i].node, own[0].terms[i].factor);
  Node *parts[3] = {NULL, NULL, linear_build_exact(store, &shared)};
  for (guint i = 0; i < 2; i++) {
    linear_add(&own[i], &shared, -1);
    parts[i] = linear_build_exact(store, &own[i]);
  }
  Node *start = parts[0] != NULL && parts[1] != NULL && parts[2] != NULL
                    ? build_where(store, condition, parts[0], parts[1])
                    : NULL;
  if (start == NULL || !shares_a_row(&shared, start))
    return decline(rewriter, "the two are not rows that are chosen whole");
  Node *gate = build_where(store, condition, simplify_where(store, condition, TRUE, a->src[2]),
                           simplify_where(store, condition, FALSE, b->src[2]));
  return build_load(
      store, build_index(store, a->src[0], build_binary(store, OP_ADD, parts[2], start), gate));
}
