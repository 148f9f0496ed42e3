/* From a vector of addresses to runs of adjacent elements.
 *
 * Each lane's offset is worked out as a scalar plus a constant. The lanes of a row share the
 * scalar, so a tile costs one address computation for each row, and none for each lane.
 * Lanes that read every second, third or fourth element take a run with the gaps in it, since wide
 * loads and a shuffle cost less than a load for each lane. */
#include <stdlib.h>

#include "core/compiler/lower/access.h"
#include "core/compiler/lower/helpers.h"
#include "core/ir/lanes.h"

/* The lanes of the vector arithmetic under some node. */
typedef struct {
  Store *store;
  GHashTable *known; /* a node, to an Offset for each lane */
} LaneTable;

static gboolean is_index_arithmetic(Node *node, gpointer data) {
  return node->dtype.lanes > 1 && node_is(node, OPS_ELEMENTWISE | OPS(GEP)) &&
         !scalar_is_float(node_scalar(node));
}

static Offset lane_of(const LaneTable *table, Node *node, const Offset *known, guint lane) {
  if (known != NULL)
    return known[lane];
  if (node_is(node, OPS_CONSTANT) && node_scalar(node) == TYPE_INDEX &&
      wide_abs(node_lane_value(node, lane).i) <= MAX_DIM)
    return (Offset){NULL, node_lane_value(node, lane).i};
  return offset_parse(node->op == OP_VECTORIZE ? node->src[lane]
                                               : lanes_at(table->store, node, lane));
}

static Node *fold_scalar(Store *store, Node *node) {
  if (node->bounds.min == node->bounds.max && wide_fits_int64(node->bounds.min))
    return build_int(store, node->dtype, node->bounds.min);
  for (guint i = 0; node->op == OP_AND && node_scalar(node) == TYPE_BOOL && i < 2; i++)
    if (node->src[i]->bounds.min == 1)
      return node->src[1 - i];
  return node;
}

/* Keeps the constant apart through a sum, or a product with a constant. */
static gboolean combine_linearly(Store *store, Node *node, const Offset *in, Offset *out) {
  if (node_scalar(node) != TYPE_INDEX || !(node->op == OP_ADD || node->op == OP_MUL))
    return FALSE;
  Offset a = in[in[0].root == NULL];
  Offset b = in[in[0].root != NULL];
  Wide constant =
      node->op == OP_ADD ? (Wide)a.constant + b.constant : (Wide)a.constant * b.constant;
  if (wide_abs(constant) > MAX_DIM || (node->op == OP_MUL && b.root != NULL))
    return FALSE;
  *out = (Offset){a.root, (gint64)constant};
  if (node->op == OP_ADD && b.root != NULL)
    out->root = build_binary(store, OP_ADD, a.root, b.root);
  else if (node->op == OP_MUL && a.root != NULL && b.constant != 1)
    out->root = b.constant == 0 ? NULL : build_binary_int(store, OP_MUL, a.root, b.constant);
  return TRUE;
}

static Offset combine(Store *store, Node *node, const Offset *operands) {
  Offset result;
  if (combine_linearly(store, node, operands, &result))
    return result;
  Node *src[3];
  for (guint i = 0; i < node->n_src; i++)
    src[i] = offset_build(store, operands[i]);
  Node *scalar = build_retyped(store, node, dtype_with_lanes(node->dtype, 1), src, node->n_src);
  return offset_parse(fold_scalar(store, scalar));
}

static Offset *compute_lanes(const LaneTable *table, Node *node) {
  const Offset *known[3];
  for (guint i = 0; i < node->n_src; i++)
    known[i] = g_hash_table_lookup(table->known, node->src[i]);
  Offset *lanes = g_new(Offset, node->dtype.lanes);
  for (guint lane = 0; lane < node->dtype.lanes; lane++) {
    Offset operands[3] = {0};
    guint from = node->op == OP_GEP ? (guint)node->arg[lane] : lane;
    for (guint i = 0; i < node->n_src; i++)
      operands[i] = lane_of(table, node->src[i], known[i], from);
    lanes[lane] = node->op == OP_GEP ? operands[0] : combine(table->store, node, operands);
  }
  return lanes;
}

static Offset *lanes_of(Store *store, Node *vector) {
  g_autoptr(GHashTable) known = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  LaneTable table = {store, known};
  g_autoptr(GPtrArray) nodes = graph_toposort_where(vector, is_index_arithmetic, NULL);
  for (guint i = 0; i < nodes->len; i++)
    g_hash_table_insert(known, node_key(nodes_at(nodes, i)),
                        compute_lanes(&table, nodes_at(nodes, i)));
  const Offset *computed = g_hash_table_lookup(known, vector);
  Offset *lanes = g_new(Offset, vector->dtype.lanes);
  for (guint lane = 0; lane < vector->dtype.lanes; lane++)
    lanes[lane] = lane_of(&table, vector, computed, lane);
  return lanes;
}

typedef struct {
  guint number;
  guint family; /* the first lane with the same root and gate */
  Offset offset;
  Node *gate; /* NULL if it always holds */
} Lane;

static Lane *read_lanes(Store *store, Node *index) {
  g_autofree Offset *offsets = lanes_of(store, index->src[1]);
  g_autofree Offset *gates = index->n_src > 2 ? lanes_of(store, index->src[2]) : NULL;
  Lane *lanes = g_new(Lane, index->dtype.lanes);
  for (guint i = 0; i < index->dtype.lanes; i++) {
    gboolean gated = gates != NULL && gates[i].root->bounds.min != 1;
    lanes[i] = (Lane){i, 0, offsets[i], gated ? gates[i].root : NULL};
  }
  return lanes;
}

static guint hash_family(gconstpointer data) {
  const Lane *lane = data;
  return g_direct_hash(lane->offset.root) * 31 + g_direct_hash(lane->gate);
}

static gboolean same_family(gconstpointer left, gconstpointer right) {
  const Lane *a = left;
  const Lane *b = right;
  return a->offset.root == b->offset.root && a->gate == b->gate;
}

static int compare_lanes(const void *left, const void *right) {
  const Lane *a = left;
  const Lane *b = right;
  if (a->family != b->family)
    return a->family < b->family ? -1 : 1;
  if (a->offset.constant != b->offset.constant)
    return a->offset.constant < b->offset.constant ? -1 : 1;
  return (a->number > b->number) - (a->number < b->number);
}

static void sort_by_address(Lane *lanes, guint count) {
  g_autoptr(GHashTable) firsts = g_hash_table_new(hash_family, same_family);
  for (guint i = 0; i < count; i++) {
    const Lane *first = g_hash_table_lookup(firsts, &lanes[i]);
    lanes[i].family = first != NULL ? first->number : i;
    if (first == NULL)
      g_hash_table_add(firsts, &lanes[i]);
  }
  qsort(lanes, count, sizeof *lanes, compare_lanes);
}

/* What may share a run. */
typedef struct {
  gint stride;     /* from one lane's element to the next */
  gboolean masked; /* the lanes' gates may differ */
} Spacing;

/* How many elements on from `lane` the next one is: 0, the stride, or -1 for anything else. */
static gint step_to_next(const Lane *lane, Spacing spacing) {
  Wide step = (Wide)lane[1].offset.constant - lane->offset.constant;
  gboolean fits = step == spacing.stride ? spacing.masked || lane[1].gate == lane->gate
                                         : step == 0 && lane[1].gate == lane->gate;
  return lane[1].offset.root == lane->offset.root && fits ? (gint)step : -1;
}

/* The run that starts at `lanes`. Sets how many lanes it serves, and each one's element in it. An
 * element in a gap is read only if those on both sides are, so it is inside the buffer. */
static Node *take_run(Store *store, Node *index, const Lane *lanes, guint limit, Spacing spacing,
                      gint64 *elements, guint *taken) {
  g_autofree gint64 *lane_before = g_new(gint64, (gsize)limit * (gsize)spacing.stride);
  g_autofree gint64 *lane_after = g_new(gint64, (gsize)limit * (gsize)spacing.stride);
  Access access = {index->src[0], lanes->offset, lanes->gate, 0};
  gboolean uniform = TRUE;
  gint step = 1;
  for (*taken = 0; step >= 0; ++*taken) {
    const Lane *lane = &lanes[*taken];
    for (; step > 0; step--, access.width++) {
      lane_before[access.width] = step > 1 ? lane[-1].number : lane->number;
      lane_after[access.width] = lane->number;
    }
    elements[lane->number] = access.width - 1;
    uniform &= lane->gate == lanes->gate;
    step = *taken + 1 < limit ? step_to_next(lane, spacing) : -1;
  }
  if (!uniform)
    access.gate = build_both(
        store, lanes_pick(store, index->src[2], lane_before, access.width),
        spacing.stride > 1 ? lanes_pick(store, index->src[2], lane_after, access.width) : NULL);
  return access_build(store, access);
}

static Node *join_runs(Store *store, Node *index, const Lane *lanes, Spacing spacing) {
  guint count = index->dtype.lanes;
  g_autofree gint64 *elements = g_new(gint64, count);
  g_autoptr(GPtrArray) runs = g_ptr_array_new();
  g_autoptr(GHashTable) starts = g_hash_table_new(NULL, NULL);
  guint total = 0;
  for (guint first = 0, taken = 0; first < count; first += taken) {
    Node *run = take_run(store, index, lanes + first, count - first, spacing, elements, &taken);
    if (!g_hash_table_contains(starts, run)) {
      g_hash_table_insert(starts, node_key(run), GUINT_TO_POINTER(total));
      nodes_add(runs, run);
      total += run->dtype.width;
    }
    guint start = GPOINTER_TO_UINT(g_hash_table_lookup(starts, run));
    for (guint i = first; i < first + taken; i++)
      elements[lanes[i].number] += start;
  }
  DType pointers = dtype_with_lanes(index->dtype, total);
  Node *joined = build_node(store, OP_PTRCAT, pointers, nodes_data(runs), runs->len);
  return build_gep(store, joined, elements, count);
}

static guint count_runs(const Lane *lanes, guint count, Spacing spacing) {
  guint runs = 1;
  for (guint i = 0; i + 1 < count; i++)
    runs += step_to_next(&lanes[i], spacing) < 0;
  return runs;
}

static gpointer find_written_slots(Rewriter *rewriter, Node *input) {
  GHashTable *slots = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) nodes = graph_toposort(input);
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    Node *buffer = node->op == OP_STORE ? graph_buffer_of(node->src[0]) : NULL;
    if (buffer != NULL && buffer->op == OP_DEFINE_GLOBAL)
      g_hash_table_add(slots, GSIZE_TO_POINTER(buffer->arg[ARG_SLOT]));
  }
  return slots;
}

/* Only then is it certain that no other thread writes to the gaps. */
static gboolean is_read_only(Rewriter *rewriter, Node *buffer) {
  static const PassStateKind written = {find_written_slots, (GDestroyNotify)g_hash_table_unref};
  return buffer->op == OP_DEFINE_GLOBAL &&
         !g_hash_table_contains(rewriter_pass_state(rewriter, &written),
                                GSIZE_TO_POINTER(buffer->arg[ARG_SLOT]));
}

/* The distance between the first two lanes, if a run can span it; else 0. */
static gint first_stride(const Lane *lanes) {
  for (gint stride = 1; stride <= MAX_RUN_STRIDE; stride++)
    if (step_to_next(lanes, (Spacing){stride, TRUE}) == stride)
      return stride;
  return 0;
}

HELPER(group_addresses, OPS(INDEX)) {
  Store *store = rewriter_store(rewriter);
  Node *index = arguments[0];
  if (index->dtype.lanes == 1 || index->dtype.width != 1)
    return decline(rewriter, "it is not a vector of pointers to single elements");
  g_autofree Lane *lanes = read_lanes(store, index);
  guint count = index->dtype.lanes;
  Spacing by_rows = {keeps_vectors(lowering_of(rewriter)) ? first_stride(lanes) : 0,
                     target_of(rewriter)->masked_access};
  /* Where vectors stay whole, reading overlapping rows again is cheaper than shuffling. */
  if (by_rows.stride == 1)
    return join_runs(store, index, lanes, by_rows);
  g_autofree Lane *sorted = g_memdup2(lanes, count * sizeof *lanes);
  sort_by_address(sorted, count);
  Spacing adjacent = {1, FALSE};
  if (by_rows.stride > 1 && count * (guint)by_rows.stride <= MAX_LANES &&
      count_runs(lanes, count, by_rows) * (guint)by_rows.stride <
          count_runs(sorted, count, adjacent) &&
      is_read_only(rewriter, index->src[0]))
    return join_runs(store, index, lanes, by_rows);
  return join_runs(store, index, sorted, adjacent);
}
