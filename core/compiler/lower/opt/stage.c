/* `stage`: a work-group shares the factors of a sum of products through local memory.
 *
 * The reduction is cut into steps. A factor's *tile* is all that the group reads of it in one step,
 * so the tile's axes are the loops within the step, the lanes, and the threads that the factor
 * changes with. Each thread then runs
 *
 *   for each step:
 *     barrier                 nobody reads the last tiles any more
 *     copy a share of each tile
 *     barrier                 the tiles are whole
 *     multiply from the tiles
 *
 * A tile is walked in two orders. The copy follows global memory, so that neighbouring threads read
 * neighbouring addresses. Local memory follows the product: a row for each turn, in which
 * neighbouring threads find their vectors side by side, and so in different banks. */
#include "core/compiler/lower/launch.h"
#include "core/compiler/lower/opt/transforms.h"

enum {
  VECTOR = 4,
  MAX_UNROLLED_COPY = 16, /* elements that a thread fetches at once; more take a loop */
};

/* What the tiles of one reduction have in common. */
typedef struct {
  Nest *nest;
  GPtrArray *threads; /* the group's loops, the slowest first */
  GPtrArray *around;  /* the loops, but for lanes, whose turns each get new tiles */
  GPtrArray *within;  /* the reduction's loops inside a step, outermost first */
} Step;

typedef struct {
  Node *factor;
  GPtrArray *rows, *columns; /* its axes in local memory, the slowest first */
  GPtrArray *walk;           /* the same in global memory, the fastest first */
  gint64 pitch;              /* from one row to the next */
  gint64 vector;             /* elements that a thread copies side by side */
  Node *buffer;
} Tile;

static void tile_free(Tile *tile) {
  g_ptr_array_unref(tile->rows);
  g_ptr_array_unref(tile->columns);
  g_ptr_array_unref(tile->walk);
  g_free(tile);
}

static void add_used(GPtrArray *axes, const GPtrArray *loops, Node *value) {
  for (guint i = 0; i < loops->len; i++)
    if (node_is_inside(value, nodes_at(loops, i)))
      nodes_add(axes, nodes_at(loops, i));
}

/* Threads and lanes alike vary faster the earlier they were made. */
static GPtrArray *slowest_first(GPtrArray *loops) {
  g_ptr_array_sort(loops, compare_in_group);
  GPtrArray *reversed = g_ptr_array_new();
  for (guint i = loops->len; i-- > 0;)
    nodes_add(reversed, nodes_at(loops, i));
  g_ptr_array_unref(loops);
  return reversed;
}

/* The walk through global memory */

static guint count_used(const GPtrArray *loops, Node *value) {
  guint count = 0;
  for (guint i = 0; i < loops->len; i++)
    count += node_is_inside(value, nodes_at(loops, i));
  return count;
}

/* The offset of the load that changes with the most of `axes`; NULL if none changes with any. */
static Node *main_offset(Node *factor, const GPtrArray *axes) {
  g_autoptr(GPtrArray) nodes = graph_toposort(factor);
  Node *offset = NULL;
  guint most = 0;
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    guint used = node->op == OP_INDEX ? count_used(axes, node->src[1]) : 0;
    offset = used > most ? node->src[1] : offset;
    most = MAX(most, used);
  }
  return offset;
}

/* At that turn of `axis`, and the first of every other loop. */
static Wide offset_at(Store *store, Node *offset, Node *axis, gint64 turn) {
  const ScopeSet *loops = offset->open;
  g_autofree Node **turns = g_new(Node *, loops->count + 1);
  for (guint i = 0; i < loops->count; i++)
    turns[i] = build_size(store, loops->scopes[i] == axis ? turn : 0);
  return graph_substitute(store, offset, loops->scopes, turns, loops->count)->bounds.max;
}

/* The mean, since a merged axis has no one stride. One that cannot be seen counts as the longest.
 */
static gdouble mean_stride(Store *store, Node *offset, Node *axis) {
  gint64 last = range_turns(axis) - 1;
  Wide span = wide_abs(offset_at(store, offset, axis, last) - offset_at(store, offset, axis, 0));
  return span != 0 ? (gdouble)span / (gdouble)last : G_MAXDOUBLE;
}

static void sort_by_stride(Store *store, GPtrArray *axes, Node *offset) {
  g_autofree gdouble *strides = g_new(gdouble, axes->len);
  for (guint i = 0; i < axes->len; i++) {
    Node *axis = nodes_at(axes, i);
    gdouble stride = mean_stride(store, offset, axis);
    guint slot = i;
    for (; slot > 0 && strides[slot - 1] > stride; slot--) {
      strides[slot] = strides[slot - 1];
      axes->pdata[slot] = axes->pdata[slot - 1];
    }
    strides[slot] = stride;
    axes->pdata[slot] = node_key(axis);
  }
}

/* By the first two turns of each loop. A wrong guess only leaves the loads scalar. */
static gboolean looks_aligned(Store *store, Node *offset, Node *fastest, gint64 vector) {
  for (guint i = 0; i < offset->open->count; i++) {
    Node *loop = offset->open->scopes[i];
    if (offset_at(store, offset, loop, loop != fastest) % vector != 0)
      return FALSE;
  }
  return range_turns(fastest) % vector == 0;
}

/* The widest load along the walk that leaves some of the tile to every thread. */
static gint64 copy_vector(const Nest *nest, const GPtrArray *walk, Node *offset) {
  Node *fastest = nodes_at(walk, 0);
  gint64 vector = mean_stride(nest->store, offset, fastest) == 1 ? VECTOR : 1;
  while (vector > 1 && (count_elements(walk) < (Wide)vector * nest_group_size(nest) ||
                        !looks_aligned(nest->store, offset, fastest, vector)))
    vector /= 2;
  return vector;
}

/* The layout in local memory */

/* Returns the lanes that end a row, which a thread reads as one vector. */
static gint64 choose_axes(const Step *step, Tile *tile) {
  add_used(tile->rows, step->within, tile->factor);
  g_ptr_array_extend_and_steal(tile->rows, slowest_first(open_ranges(tile->factor, AXES(UNROLL))));
  g_ptr_array_extend_and_steal(tile->columns,
                               slowest_first(open_ranges(tile->factor, AXES(UPCAST))));
  Node *lanes = nodes_last(tile->columns);
  g_ptr_array_remove(tile->columns, node_key(lanes));
  add_used(tile->columns, step->threads, tile->factor);
  if (lanes != NULL)
    nodes_add(tile->columns, lanes);
  return lanes != NULL ? range_turns(lanes) : 1;
}

/* NULL if the factor is better left where it is, or must be. */
static Tile *plan_tile(const Step *step, Node *factor) {
  if (count_used(step->threads, factor) == step->threads->len ||
      count_used(step->within, factor) == 0 || !can_be_stored(factor, NULL))
    return NULL;
  Tile *tile = g_new(Tile, 1);
  *tile = (Tile){factor, g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()};
  gint64 lanes = choose_axes(step, tile);
  g_ptr_array_extend(tile->walk, tile->rows, NULL, NULL);
  g_ptr_array_extend(tile->walk, tile->columns, NULL, NULL);
  Node *offset = main_offset(factor, tile->walk);
  if (offset == NULL) {
    tile_free(tile);
    return NULL;
  }
  sort_by_stride(step->nest->store, tile->walk, offset);
  tile->vector = copy_vector(step->nest, tile->walk, offset);
  /* A copy that transposes writes down the columns, which a gap between rows spreads over banks. */
  gboolean transposes =
      tile->columns->len > 0 && g_ptr_array_find(tile->rows, nodes_at(tile->walk, 0), NULL);
  tile->pitch = (gint64)count_elements(tile->columns) + (transposes ? MIN(lanes, VECTOR) : 0);
  return tile;
}

static Node *build_position(Store *store, const Tile *tile) {
  return build_tiled(store, build_flat_position(store, tile->rows), tile->pitch,
                     build_flat_position(store, tile->columns));
}

static Node *build_address(Store *store, const Tile *tile, Node *barrier, Node *position) {
  return build_index(store, build_after(store, tile->buffer, &barrier, 1), position, NULL);
}

/* The copy */

/* The walk's counters at the vector with that number, and at `lane` of it, which may be NULL. */
static Node **walk_counters(Store *store, const Tile *tile, Node *number, Node *lane) {
  const GPtrArray *walk = tile->walk;
  Node **counters = g_new(Node *, walk->len);
  gint64 passed = 1;
  for (guint i = 0; i < walk->len; i++) {
    gint64 turns = range_turns(nodes_at(walk, i)) / (i == 0 ? tile->vector : 1);
    counters[i] = passed > 1 ? build_binary_int(store, OP_FLOORDIV, number, passed) : number;
    if (i + 1 < walk->len)
      counters[i] = build_binary_int(store, OP_FLOORMOD, counters[i], turns);
    if (i == 0 && lane != NULL)
      counters[i] = build_tiled(store, counters[i], tile->vector, lane);
    passed *= turns;
  }
  return counters;
}

/* NULL for a single turn. */
static Node *add_loop(Nest *nest, GPtrArray *loops, gint64 turns, AxisType axis) {
  if (turns > 1)
    nodes_add(loops, nest_new_range(nest, turns, axis));
  return turns > 1 ? nodes_last(loops) : NULL;
}

/* The threads take the tile's vectors in turn, and some may be idle in the last round. */
static Node *build_copy(const Step *step, const Tile *tile, Node *barrier) {
  Nest *nest = step->nest;
  Store *store = nest->store;
  gint64 vectors = (gint64)count_elements(tile->walk) / tile->vector;
  gint64 threads = (gint64)count_elements(step->threads);
  gint64 rounds = (gint64)ceil_div(vectors, threads);
  g_autoptr(GPtrArray) loops = g_ptr_array_new();
  Node *lane = add_loop(nest, loops, tile->vector, AXIS_UPCAST);
  Node *round = add_loop(nest, loops, rounds,
                         rounds * tile->vector <= MAX_UNROLLED_COPY ? AXIS_UPCAST : AXIS_LOOP);
  Node *number = nest_new_range(nest, vectors, AXIS_LOOP);
  Padding own = {build_tiled(store, round, threads, build_flat_position(store, step->threads))};
  if (vectors % threads != 0)
    own.valid = build_binary_int(store, OP_CMPLT, own.padded, vectors);

  Node *const *axes = nodes_data(tile->walk);
  g_autofree Node **counters = walk_counters(store, tile, number, lane);
  Node *position =
      graph_substitute(store, build_position(store, tile), axes, counters, tile->walk->len);
  Node *value = nest_substitute(nest, tile->factor, axes, counters, tile->walk->len);
  Node *copy = build_store(store, build_address(store, tile, barrier, position), value);
  return build_end(store, gate_addresses(nest, copy, number, &own), nodes_data(loops), loops->len);
}

static Node *build_barrier(Store *store, const GPtrArray *earlier) {
  return build_node(store, OP_BARRIER, dtype_scalar(TYPE_VOID), nodes_data(earlier), earlier->len);
}

/* Returns the barrier after which the tiles are whole. */
static Node *fill_tiles(const Step *step, const GPtrArray *tiles) {
  Store *store = step->nest->store;
  g_autoptr(GPtrArray) in_use = g_ptr_array_new();
  for (guint i = 0; i < tiles->len; i++) {
    const Tile *tile = tiles->pdata[i];
    nodes_add(in_use,
              build_after(store, tile->buffer, nodes_data(step->around), step->around->len));
  }
  Node *vacated = build_barrier(store, in_use);
  g_autoptr(GPtrArray) copies = g_ptr_array_new();
  for (guint i = 0; i < tiles->len; i++)
    nodes_add(copies, build_copy(step, tiles->pdata[i], vacated));
  return build_barrier(store, copies);
}

/* The reduction */

static gboolean allocate_tile(Nest *nest, Tile *tile, GError **error) {
  ScalarType type = node_scalar(tile->factor);
  Wide size = count_elements(tile->rows) * tile->pitch;
  if (size > nest->target->max_local_bytes / scalar_size(type))
    return MISFIT(error, "%s has only %u bytes of local memory", nest->target->name,
                  nest->target->max_local_bytes);
  tile->buffer = build_scratch(nest->store, dtype_pointer(type, SPACE_LOCAL, 1), nest->next_id++,
                               (gint64)size);
  return TRUE;
}

/* Gives `reduce` back if it has nothing to stage, and NULL on an error. */
static Node *stage_factors(const Step *step, Node *reduce, Node *factors[2], GError **error) {
  Store *store = step->nest->store;
  if (count_elements(step->within) == 0) {
    MISFIT(error, "a loop within the step has a symbolic size");
    return NULL;
  }
  g_autoptr(GPtrArray) tiles = g_ptr_array_new_with_free_func((GDestroyNotify)tile_free);
  Tile *of_factor[2];
  for (guint i = 0; i < 2; i++) {
    if ((of_factor[i] = plan_tile(step, factors[i])) == NULL)
      continue;
    g_ptr_array_add(tiles, of_factor[i]);
    if (!allocate_tile(step->nest, of_factor[i], error))
      return NULL;
  }
  if (tiles->len == 0)
    return reduce;
  Node *filled = fill_tiles(step, tiles);
  for (guint i = 0; i < 2; i++)
    if (of_factor[i] != NULL)
      factors[i] = build_load(
          store, build_address(store, of_factor[i], filled, build_position(store, of_factor[i])));
  return reduce_with_factors(store, reduce, factors[0], factors[1]);
}

static GPtrArray *ranges_of(const Nest *nest, guint axes) {
  GPtrArray *ranges = g_ptr_array_new();
  for (guint i = 0; i < nest->nodes->len; i++)
    if (is_range_of(nodes_at(nest->nodes, i), axes))
      nodes_add(ranges, nodes_at(nest->nodes, i));
  return ranges;
}

typedef struct {
  Replacement steps; /* the loop over them, and the one within each */
  GError **error;
} Staging;

/* Any reduction that shares the axis takes the same steps, whether or not it has tiles. */
static Node *stage_reduce(Nest *nest, Node *closer, Node *range, gconstpointer data) {
  const Staging *staging = data;
  Node *reduce = nest_replaced_in(nest, closer, range, staging->steps);
  Node *factors[2];
  if (*staging->error != NULL || !reduce_factors(reduce, factors))
    return reduce;
  g_autoptr(GPtrArray) threads = slowest_first(ranges_of(nest, AXES(LOCAL)));
  g_autoptr(GPtrArray) around = open_ranges(reduce, ~AXES_OF_LANES);
  g_autoptr(GPtrArray) within = g_ptr_array_new();
  g_autoptr(GPtrArray) loops = closed_ranges(reduce, ~AXES_OF_LANES);
  for (guint i = 0; i < loops->len; i++) {
    Node *loop = nodes_at(loops, i);
    nodes_add(within->len > 0 || loop == staging->steps.loops[1] ? within : around, loop);
  }
  Node *staged =
      stage_factors(&(Step){nest, threads, around, within}, reduce, factors, staging->error);
  return staged != NULL ? staged : reduce;
}

static gboolean has_node(const Nest *nest, Op op) {
  for (guint i = 0; i < nest->nodes->len; i++)
    if (nodes_at(nest->nodes, i)->op == op)
      return TRUE;
  return FALSE;
}

static gboolean check_work_group(const Nest *nest, GError **error) {
  if (has_node(nest, OP_WMMA))
    return MISFIT(error, "the operands of a tensor core cannot be staged");
  g_autoptr(GPtrArray) members = ranges_of(nest, AXES(GROUP_REDUCE));
  if (members->len > 0)
    return MISFIT(error, "the threads already share a reduction, by `group`");
  return nest_group_size(nest) > 1 ||
         MISFIT(error, "the work-group has one thread; give it more with `local` first");
}

gboolean transform_stage(Nest *nest, Node *range, Option *option, GError **error) {
  gint64 turns = option->amount;
  Node *steps = NULL;
  if (!check_work_group(nest, error) || !divide_loop(nest, range, &turns, &steps, error))
    return FALSE;
  Node *turn = nest_new_range(nest, turns, AXIS_REDUCE);
  GError *misfit = NULL;
  Staging staging = {{build_tiled(nest->store, steps, turns, turn), {steps, turn}}, &misfit};
  nest_edit_closers(nest, range, stage_reduce, &staging);
  if (misfit != NULL) {
    g_propagate_error(error, misfit);
    return FALSE;
  }
  return has_node(nest, OP_BARRIER) ||
         MISFIT(error,
                "it needs a sum of products along the axis, with a factor that reads memory, "
                "has no loops of its own, and is the same for several threads");
}

gboolean require_stage_unharmed(const Nest *nest, Node *range, const Option *option,
                                GError **error) {
  gboolean makes_lanes = option->kind == OPTION_UNROLL || option->kind == OPTION_PARTIAL;
  for (guint i = 0; i < nest->nodes->len; i++) {
    Node *node = nodes_at(nest->nodes, i);
    if (node->op == OP_BARRIER && (!makes_lanes || node_is_inside(node, range)))
      return MISFIT(error, "`stage` has fixed the tiles, so only `unroll` or `partial` of a loop "
                           "within its steps may follow it");
  }
  return TRUE;
}
