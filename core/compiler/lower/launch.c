/* Launch dimensions: the loops that run in parallel become SPECIALs. */
#include "core/compiler/lower/launch.h"

#include "core/compiler/lower/helpers.h"

/* What every GPU allows of dimensions 1 and 2. */
enum { MAX_OUTER_GROUPS = 65535, MAX_OUTER_THREADS = 64 };

typedef struct {
  GPtrArray *in_group; /* the RANGEs within a work-group */
  GHashTable *values;  /* each launched RANGE, to its value in terms of SPECIALs */
} Launch;

/* Gives `ranges`, the fastest first, one dimension between them. */
static void share_dimension(Store *store, Launch *launch, Node *const *ranges, guint count,
                            AxisType axis, guint dim) {
  Node *total = build_cast(store, ranges[0]->src[0], TYPE_INDEX);
  for (guint i = 1; i < count; i++) {
    Node *turns = build_cast(store, ranges[i]->src[0], TYPE_INDEX);
    total = build_binary(store, OP_MUL, total, turns);
    if (total->bounds.min == total->bounds.max && wide_fits_int64(total->bounds.min))
      total = build_size(store, (gint64)total->bounds.min);
  }
  Node *rest = build_special(store, total, axis, dim);
  for (guint i = 0; i < count; i++) {
    Node *turns = build_cast(store, ranges[i]->src[0], TYPE_INDEX);
    /* With no turns nothing is launched, but the divisor should not look as if it could be 0. */
    if (turns->bounds.min < 1)
      turns = build_binary_int(store, OP_MAX, turns, 1);
    Node *value = i + 1 < count ? build_binary(store, OP_FLOORMOD, rest, turns) : rest;
    value = build_cast(store, value, node_scalar(ranges[i]));
    g_hash_table_insert(launch->values, node_key(ranges[i]), node_key(value));
    if (i + 1 < count)
      rest = build_binary(store, OP_FLOORDIV, rest, turns);
  }
}

/* The slowest two get dimensions of their own if they have at most `outer_limit` turns. */
static void assign_dimensions(Store *store, Launch *launch, const GPtrArray *ranges, AxisType axis,
                              gint64 outer_limit) {
  guint shared = ranges->len;
  while (shared > 1 && ranges->len - shared < 2 &&
         nodes_at(ranges, shared - 1)->src[0]->bounds.max <= outer_limit)
    shared--;
  if (shared > 0)
    share_dimension(store, launch, nodes_data(ranges), shared, axis, 0);
  for (guint i = shared; i < ranges->len; i++)
    share_dimension(store, launch, nodes_data(ranges) + i, 1, axis, i - shared + 1);
}

/* The innermost first. */
static GPtrArray *ranges_inside_out(const GPtrArray *nodes, guint axes) {
  GPtrArray *ranges = g_ptr_array_new();
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    for (guint k = node->op == OP_END ? node->n_src : 1; k-- > 1;) {
      Node *range = node->src[k];
      if (is_range_of(range, axes) && range->open->count == 1 &&
          !g_ptr_array_find(ranges, range, NULL))
        nodes_add(ranges, range);
    }
  }
  return ranges;
}

/* A warp's threads must be consecutive. The others go in the order that they were asked for. */
gint compare_in_group(gconstpointer left, gconstpointer right) {
  Node *a = *(Node *const *)left;
  Node *b = *(Node *const *)right;
  gint by_kind = (range_axis(b) == AXIS_WARP) - (range_axis(a) == AXIS_WARP);
  return by_kind != 0 ? by_kind : (range_id(a) > range_id(b)) - (range_id(a) < range_id(b));
}

static gpointer launch_new(Rewriter *rewriter, Node *input) {
  Store *store = rewriter_store(rewriter);
  const Target *target = target_of(rewriter);
  g_autoptr(GPtrArray) nodes = graph_toposort(input);
  guint on_gpu = target->has_work_groups ? ~0U : 0;
  g_autoptr(GPtrArray) groups = ranges_inside_out(nodes, AXES(GLOBAL) & on_gpu);
  g_autoptr(GPtrArray) shares = ranges_inside_out(nodes, target->has_threads ? AXES(THREAD) : 0);
  Launch *launch = g_new(Launch, 1);
  *launch =
      (Launch){ranges_inside_out(nodes, AXES_IN_GROUP & on_gpu), g_hash_table_new(NULL, NULL)};
  g_ptr_array_sort(launch->in_group, compare_in_group);
  assign_dimensions(store, launch, groups, AXIS_GLOBAL, MAX_OUTER_GROUPS);
  assign_dimensions(store, launch, launch->in_group, AXIS_LOCAL, MAX_OUTER_THREADS);
  assign_dimensions(store, launch, shares, AXIS_THREAD, -1);
  return launch;
}

static void launch_free(gpointer data) {
  Launch *launch = data;
  g_ptr_array_unref(launch->in_group);
  g_hash_table_unref(launch->values);
  g_free(launch);
}

static const PassStateKind launch_kind = {launch_new, launch_free};

HELPER(elect_writer, OPS(STORE)) {
  Store *store = rewriter_store(rewriter);
  Node *address = arguments[0]->src[0];
  if (address->op != OP_INDEX || address->dtype.space == SPACE_REGISTER)
    return decline(rewriter, "it does not write to an INDEX of shared memory");
  const Launch *launch = rewriter_pass_state(rewriter, &launch_kind);
  Node *first = NULL;
  for (guint i = 0; i < launch->in_group->len; i++) {
    Node *range = nodes_at(launch->in_group, i);
    Node *thread = g_hash_table_lookup(launch->values, range);
    if (!node_is_inside(address, range))
      first = build_both(store, first, build_binary_int(store, OP_CMPLT, thread, 1));
  }
  if (first == NULL)
    return decline(rewriter, "each thread has its own address");
  Node *gate = address->n_src > 2 ? address->src[2] : NULL;
  first = build_broadcast(store, first, gate != NULL ? gate->dtype.lanes : address->dtype.lanes);
  Node *src[] = {address->src[0], address->src[1], build_both(store, gate, first)};
  return build_store(store, build_with_sources(store, address, src, 3), arguments[0]->src[1]);
}

HELPER(launch_ranges, OPS(END)) {
  Node *end = arguments[0];
  const Launch *launch = rewriter_pass_state(rewriter, &launch_kind);
  g_autoptr(GPtrArray) launched = g_ptr_array_new();
  g_autoptr(GPtrArray) values = g_ptr_array_new();
  g_autoptr(GPtrArray) loops = g_ptr_array_new();
  for (guint i = 1; i < end->n_src; i++) {
    Node *value = g_hash_table_lookup(launch->values, end->src[i]);
    nodes_add(value != NULL ? launched : loops, end->src[i]);
    if (value != NULL)
      nodes_add(values, value);
  }
  if (launched->len == 0)
    return decline(rewriter, "the target runs none of its loops in parallel");
  Node *body = rewrite_substitute(rewriter, "launch counters", end->src[0], nodes_data(launched),
                                  nodes_data(values), launched->len);
  return build_closer(rewriter_store(rewriter), end, body, loops);
}
