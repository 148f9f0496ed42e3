/* Chooses where one kernel ends and the next begins.
 *
 * A kernel computes a node once for each *route* to it: each different chain of views and
 * reductions that leads there from the kernel's result. A node gets a kernel of its own where its
 * routes would repeat costly work. */
#include "core/compiler/schedule/helpers.h"
#include "core/compiler/shape/tracker.h"
#include "core/ir/arg.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"

/* More routes than this to one node, and it is stored; that keeps kernels linear in size. A formula
 * that reads no memory and has up to MAX_FORMULA_NODES, as arange does, is repeated anyway. */
enum { MAX_ROUTES = 8, MAX_FORMULA_NODES = 32 };

/* The multiplications from which a product gains more by tiles than its own kernel costs. */
enum { LARGE_PRODUCT = 1 << 16 };
enum { LONG_RUN = 16 };

typedef enum {
  REASON_NONE,
  REASON_REPEATED,
  REASON_SHARED,
  REASON_NESTED,
  REASON_OPERAND,
  REASON_MASKED,
  REASON_INTERLEAVED,
  REASON_CROWDED,
  REASON_MUCH_USED,
  REASON_REORDERED,
} Reason;

/* A serial number above these flags. */
typedef guint64 Route;

enum {
  ROUTE_REPEATS = 1,    /* it reads an element more than once */
  ROUTE_BROADCASTS = 2, /* by a stride of 0 */
  ROUTE_REDUCES = 4,
  ROUTE_MASKS = 8,
  ROUTE_MEETS = 16, /* its product meets another reduction */
  ROUTE_INTERLEAVES = 32,
  ROUTE_FLAGS = 63,
};

typedef struct {
  gboolean reads_memory;
  Node *reduction; /* a costly one that it holds, of which each element is needed once; or NULL */
  gboolean holds_product; /* `reduction` is a large product of matrices */
  guint formula_nodes;    /* written out as a tree; stops counting past the limit */
  guint n_routes;         /* one past MAX_ROUTES if there are more */
  Route routes[MAX_ROUTES];
  Reason reason;
} Facts;

typedef struct {
  Store *store;
  guint32 n_facts;
  Facts *facts; /* by id */
  guint *users; /* by id */
  Route last_route;
} Plan;

static Facts *facts_of(const Plan *plan, Node *node) {
  return &plan->facts[node->id];
}

static gboolean is_in_memory(Node *node) {
  return node_is(node, OPS(BUFFER) | OPS(ASSIGN) | OPS(CONTIGUOUS));
}

static guint view_flags(Store *store, Node *node) {
  g_autoptr(ShapeTracker) tracker = tracker_of(store, node, node->src[0]);
  View view = view_of(store, node);
  Shape window = view_window(store, &view);
  AxisStride strides[MAX_RANK];
  tracker_real_strides(tracker, strides);
  for (guint axis = 0; axis < window.rank; axis++)
    if (strides[axis].is_regular && dim_is(strides[axis].stride, 0) &&
        dim_bounds(window.dims[axis]).max > 1)
      return ROUTE_REPEATS | ROUTE_BROADCASTS;
  return shape_largest_count(&window) > tracker_real_size(tracker) ? ROUTE_REPEATS : 0;
}

/* What a route gains in going from `node` to its `source`. */
static guint edge_flags(Store *store, Node *node, Node *source) {
  if (node_is(node, OPS_VIEWING))
    return view_flags(store, node);
  if (node->op == OP_REDUCE_AXIS)
    return ROUTE_REDUCES;
  return source->shape->rank < node->shape->rank ? ROUTE_REPEATS : 0;
}

static gboolean is_masked(Store *store, Node *node) {
  if (!node_is(node, OPS_VIEWING))
    return FALSE;
  View view = view_of(store, node);
  for (guint axis = 0; axis < view.shape.rank; axis++)
    if (view_axis_is_masked(store, &view, axis))
      return TRUE;
  return FALSE;
}

/* The turns of the innermost loop that a view needs, or 0 if it needs only one loop. */
static Wide run_length(Store *store, Node *node) {
  View view = view_of(store, node);
  Shape runs = view_minify(store, &view).shape;
  return runs.rank > 1 ? dim_bounds(runs.dims[runs.rank - 1]).max : 0;
}

/* Whether it joins short runs into one axis, as a pixel shuffle does. */
static gboolean interleaves(Store *store, Node *node) {
  Wide run =
      node->op == OP_VIEW && node->src[0]->op == OP_VIEW ? run_length(store, node->src[0]) : 0;
  return run > 0 && run < LONG_RUN;
}

static gboolean is_broadcast(Store *store, Node *node) {
  return node_is(node, OPS_VIEWING) && (view_flags(store, node) & ROUTE_BROADCASTS) != 0;
}

gboolean is_large_sum_of_products(Node *reduction) {
  Node *terms = under_casts(reduction->src[0]);
  return reduction->arg[ARG_OP] == OP_ADD && terms->op == OP_MUL &&
         shape_largest_count(terms->shape) >= LARGE_PRODUCT;
}

gboolean is_large_product(Store *store, Node *reduction) {
  Node *terms = under_casts(reduction->src[0]);
  return is_large_sum_of_products(reduction) && is_broadcast(store, under_casts(terms->src[0])) &&
         is_broadcast(store, under_casts(terms->src[1]));
}

/* Of the reductions that meet in a node, the first stays there, unless it is a product and a later
 * one is not. */
static void inherit_reduction(Facts *facts, const Facts *source) {
  if (facts->reduction != NULL && (!facts->holds_product || source->holds_product))
    return;
  facts->reduction = source->reduction;
  facts->holds_product = source->holds_product;
}

/* From the leaves up. Keeps only those earlier choices that cut off a reduction themselves. */
static void find_contents(Plan *plan, Node *node) {
  Facts found = {.reads_memory = is_in_memory(node), .formula_nodes = 1};
  for (guint i = 0; i < node->n_src && !is_in_memory(node) && reads_tensor_at(node, i); i++) {
    const Facts *source = facts_of(plan, node->src[i]);
    found.reads_memory |= source->reads_memory || source->reason != REASON_NONE;
    if (source->reduction != NULL && source->reason == REASON_NONE &&
        (edge_flags(plan->store, node, node->src[i]) & ROUTE_REPEATS) == 0)
      inherit_reduction(&found, source);
    if (node->shape->rank > 0 || !node_is(node, OPS_ELEMENTWISE))
      found.formula_nodes = MIN(found.formula_nodes + source->formula_nodes, MAX_FORMULA_NODES + 1);
  }
  if (node->op == OP_REDUCE_AXIS && !reduction_collapses(node)) {
    found.reduction = node;
    found.holds_product = is_large_product(plan->store, node);
  }
  found.reason = found.reduction != NULL ? facts_of(plan, node)->reason : REASON_NONE;
  *facts_of(plan, node) = found;
}

/* Views and widening casts cost nothing, so what lies below them is stored instead. */
static gboolean can_be_stored(Node *node) {
  gboolean widens = node->op == OP_CAST &&
                    scalar_size(node_scalar(node)) > scalar_size(node_scalar(node->src[0]));
  return node_is(node, OPS_ELEMENTWISE | OPS(REDUCE_AXIS)) && node_scalar(node) != TYPE_INDEX &&
         !widens;
}

static gboolean has_route_with(const Facts *facts, guint flags) {
  for (guint i = 0; i < MIN(facts->n_routes, MAX_ROUTES); i++)
    if ((facts->routes[i] & flags) == flags)
      return TRUE;
  return FALSE;
}

static Reason choose_reason(Node *node, const Facts *facts) {
  if (facts->reduction != NULL && has_route_with(facts, ROUTE_REPEATS))
    return REASON_REPEATED;
  if (facts->reduction != NULL && facts->n_routes > 1)
    return REASON_SHARED;
  if (facts->reduction != NULL && has_route_with(facts, ROUTE_REDUCES))
    return REASON_NESTED;
  if (facts->holds_product && has_route_with(facts, ROUTE_MASKS))
    return REASON_MASKED;
  if (facts->holds_product && has_route_with(facts, ROUTE_INTERLEAVES))
    return REASON_INTERLEAVED;
  if (facts->holds_product && has_route_with(facts, ROUTE_MEETS))
    return REASON_CROWDED;
  if (facts->reads_memory && node_is(node, OPS_ALU) && scalar_is_float(node_scalar(node)) &&
      has_route_with(facts, ROUTE_BROADCASTS | ROUTE_REDUCES))
    return REASON_OPERAND;
  gboolean is_formula = !facts->reads_memory && facts->formula_nodes <= MAX_FORMULA_NODES;
  return facts->n_routes > MAX_ROUTES && !is_formula ? REASON_MUCH_USED : REASON_NONE;
}

/* Whether it is the only reader of a product, and reads all of it in another order, in runs that
 * fill a vector. */
static gboolean reorders_product(const Plan *plan, Node *node) {
  Node *source = node->op == OP_VIEW ? node->src[0] : NULL;
  if (source == NULL || !facts_of(plan, node)->holds_product || plan->users[source->id] > 1 ||
      shape_largest_count(node->shape) != shape_largest_count(source->shape))
    return FALSE;
  return !is_masked(plan->store, node) && run_length(plan->store, node) >= LONG_RUN;
}

static void add_route(Facts *facts, Route route) {
  guint listed = MIN(facts->n_routes, MAX_ROUTES);
  for (guint i = 0; i < listed; i++)
    if (facts->routes[i] == route)
      return;
  if (listed < MAX_ROUTES)
    facts->routes[listed] = route;
  facts->n_routes = listed + 1;
}

static Route new_route(Plan *plan, Route flags) {
  plan->last_route += ROUTE_FLAGS + 1;
  return plan->last_route | (flags & ROUTE_FLAGS);
}

static void pass_routes(Plan *plan, Node *node, Node *source) {
  const Facts *facts = facts_of(plan, node);
  const Facts *below = facts_of(plan, source);
  guint flags = edge_flags(plan->store, node, source);
  if (below->holds_product && below->reason == REASON_NONE)
    flags |= (is_masked(plan->store, node) ? ROUTE_MASKS : 0) |
             (interleaves(plan->store, node) ? ROUTE_INTERLEAVES : 0) |
             (facts->reduction != NULL && facts->reduction != below->reduction ? ROUTE_MEETS : 0);
  for (guint i = 0; i < MIN(facts->n_routes, MAX_ROUTES); i++) {
    Route route = facts->routes[i] | flags;
    add_route(facts_of(plan, source),
              node_is(node, OPS_ELEMENTWISE) ? route : new_route(plan, route));
  }
  while (facts->n_routes > MAX_ROUTES && facts_of(plan, source)->n_routes <= MAX_ROUTES)
    add_route(facts_of(plan, source), new_route(plan, flags));
}

/* From the root down, so that a node has all its routes. */
static void follow_routes(Plan *plan, Node *node) {
  Facts *facts = facts_of(plan, node);
  if (facts->reason == REASON_NONE && can_be_stored(node))
    facts->reason = choose_reason(node, facts);
  if (reorders_product(plan, node) && choose_reason(node, facts) != REASON_NONE)
    facts->reason = REASON_REORDERED;
  if (facts->reason != REASON_NONE || is_in_memory(node) || node->op == OP_SINK) {
    facts->n_routes = 0;
    add_route(facts, new_route(plan, 0));
  }
  for (guint i = 0; i < node->n_src; i++)
    if (reads_tensor_at(node, i))
      pass_routes(plan, node, node->src[i]);
}

static gpointer plan_new(Rewriter *rewriter, Node *input) {
  Plan *plan = g_new(Plan, 1);
  *plan = (Plan){rewriter_store(rewriter), input->id + 1, g_new0(Facts, input->id + 1),
                 g_new0(guint, input->id + 1)};
  g_autoptr(GPtrArray) nodes = graph_toposort(input);
  for (guint i = 0; i < nodes->len; i++)
    for (guint k = 0; k < nodes_at(nodes, i)->n_src; k++)
      plan->users[nodes_at(nodes, i)->src[k]->id]++;
  /* The first round also stores nodes for the sake of a reduction that is then stored further down.
   * The second starts from those lower cuts. */
  for (guint round = 0; round < 2; round++) {
    for (guint i = 0; i < nodes->len; i++)
      find_contents(plan, nodes_at(nodes, i));
    for (guint i = nodes->len; i-- > 0;)
      follow_routes(plan, nodes_at(nodes, i));
  }
  return plan;
}

static void plan_free(gpointer plan) {
  g_free(((Plan *)plan)->facts);
  g_free(((Plan *)plan)->users);
  g_free(plan);
}

static const PassStateKind PLAN = {plan_new, plan_free};

/* Puts a CONTIGUOUS on those sources that need one for this reason. */
static Node *split_sources(Rewriter *rewriter, Node *node, Reason reason) {
  const Plan *plan = rewriter_pass_state(rewriter, &PLAN);
  Node *result = node;
  for (guint i = 0; i < node->n_src && node->op != OP_CONTIGUOUS; i++) {
    Node *source = node->src[i];
    if (source->id < plan->n_facts && facts_of(plan, source)->reason == reason &&
        reads_tensor_at(node, i))
      result = build_with_source(plan->store, result, i,
                                 BUILD(plan->store, OP_CONTIGUOUS, source->dtype, source));
  }
  return result != node ? result
                        : decline(rewriter, "none of its sources needs a kernel for this reason");
}

HELPER(split_repeated_reductions, OPS_ANY) {
  return split_sources(rewriter, arguments[0], REASON_REPEATED);
}

HELPER(split_shared_reductions, OPS_ANY) {
  return split_sources(rewriter, arguments[0], REASON_SHARED);
}

HELPER(split_nested_reductions, OPS_ANY) {
  return split_sources(rewriter, arguments[0], REASON_NESTED);
}

HELPER(split_product_operands, OPS_ANY) {
  return split_sources(rewriter, arguments[0], REASON_OPERAND);
}

HELPER(split_masked_products, OPS_ANY) {
  return split_sources(rewriter, arguments[0], REASON_MASKED);
}

HELPER(split_interleaved_products, OPS_ANY) {
  return split_sources(rewriter, arguments[0], REASON_INTERLEAVED);
}

HELPER(split_crowded_products, OPS_ANY) {
  return split_sources(rewriter, arguments[0], REASON_CROWDED);
}

HELPER(split_reordered_products, OPS_ANY) {
  return split_sources(rewriter, arguments[0], REASON_REORDERED);
}

HELPER(split_much_used_values, OPS_ANY) {
  return split_sources(rewriter, arguments[0], REASON_MUCH_USED);
}
