/* What `auto` picks for a CPU. One loop becomes the lanes of the vectors: an output loop, unless
 * only a reduction walks memory in order. A product of matrices also gets rows, to fill the
 * registers. */
#include "core/compiler/lower/opt/auto_cpu.h"

#include "core/compiler/lower/opt/choices.h"

enum {
  PARALLEL_WORK = 1 << 17, /* turns of the innermost loop that repay waking the threads */
  MANY_SHARES = 256,
  SHORTEST_SHARE = 8, /* vectors of a row */
  PEEL_WORK = 1 << 14,
  SHORT_LOOP = 3,
  CROSSING_ROWS = 4,
  CACHE_LINE_BYTES = 64,
  DOT_TILE = 4,
  SEPARATE_TOTALS = 4,
  LIGHT_NODES = 40, /* of a kernel whose time is that of its loads */
  WINDOW_ROWS = 8,
  LONGEST_WINDOW = 11,
};

gint64 register_lanes(const Nest *nest) {
  guint widest = 4;
  for (guint i = 0; i < nest->nodes->len; i++)
    if (node_is(nodes_at(nest->nodes, i), OPS(DEFINE_GLOBAL) | OPS(REDUCE)))
      widest = MAX(widest, scalar_size(node_scalar(nodes_at(nest->nodes, i))));
  return nest->target->vector_bytes / widest;
}

static gdouble count_work(const Nest *nest) {
  gdouble work = 1;
  for (guint i = 0; i < nest->axes->len; i++)
    work *= (gdouble)(nest_axis(nest, i)->bounds.max + 1);
  return work;
}

gboolean upcast_ragged(Plan *plan, gint64 id, gint64 amount) {
  gint64 turns = plan_turns(plan, id);
  if (amount < 2)
    return FALSE;
  if (turns != 0 && turns % amount == 0)
    return plan_try(plan, OPTION_UPCAST, id, amount);
  if (turns > amount && plan_try(plan, OPTION_OVERLAP, id, amount))
    return plan_add(plan, (Option){OPTION_UPCAST, (guint)nest_find_axis(plan->nest, id) + 1}, NULL);
  if (turns != 0 && turns < amount && !plan->nest->target->masked_access)
    return plan_try(plan, OPTION_UPCAST, id, 0);
  return plan->nest->target->masked_access && plan_try(plan, OPTION_PADTO, id, amount) &&
         plan_try(plan, OPTION_UPCAST, id, amount);
}

/* The share of the lanes that do useful work when `turns` are taken `tile` at a time. */
static gdouble tile_fullness(gint64 turns, gint64 tile) {
  return turns == 0 ? 1 : (gdouble)turns / (gdouble)(ceil_div(turns, tile) * tile);
}

gint64 choose_lanes(gint64 turns, gint64 lanes, gint64 registers) {
  if (turns != 0 && turns <= lanes)
    return turns;
  while (registers > 1 &&
         (tile_fullness(turns, registers * lanes) < 0.9 * tile_fullness(turns, lanes) ||
          (turns != 0 && turns < registers * lanes)))
    registers /= 2;
  return registers * lanes;
}

void use_threads(Plan *plan, gdouble work, gint64 kept_id, gint64 min_kept) {
  const Nest *nest = plan->nest;
  gint64 shares = 1;
  guint axis = 0;
  while (work >= PARALLEL_WORK && shares < FEW_SHARES && axis < nest->n_outputs) {
    /* A loop over the parts of a `cat` stays a loop, to be cut at their ends. */
    if (axis + 1 < nest->n_outputs && chooses_among_many(nest->nodes, nest_axis(nest, axis))) {
      kept_id = range_id(nest_axis(nest, ++axis));
      min_kept = SHORTEST_SHARE;
    }
    gint64 id = range_id(nest_axis(nest, axis));
    gint64 turns = plan_turns(plan, id);
    gint64 limit =
        id == kept_id ? MAX(turns / min_kept, shares == 1 ? 2 : 1) : MANY_SHARES / shares;
    gint64 taken = largest_divisor(turns, MIN(limit, MANY_SHARES));
    /* Many small shares are better than too few. */
    if (taken * shares < FEW_SHARES && (id != kept_id || taken * shares == 1))
      taken = turns;
    if (!plan_try(plan, OPTION_THREAD, id, taken) || taken != turns || turns == 0)
      return;
    shares *= taken;
  }
}

void move_innermost(Plan *plan, gint64 id) {
  for (gint axis = nest_find_axis(plan->nest, id);
       axis >= 0 && axis + 1 < (gint)plan->nest->n_outputs; axis++)
    plan_add(plan, (Option){OPTION_SWAP, (guint)axis, axis + 1}, NULL);
}

/* The output loops in which one factor of a sum of products stays the same. */
static guint find_reusing_loops(const Nest *nest, gint64 ids[2]) {
  Node *factors[2];
  guint count = 0;
  for (guint i = 0; i < 2 && reduce_factors(nodes_last(nest->reduces), factors); i++) {
    Node *loop = loop_that_reuses(nest, factors[i], factors[1 - i]);
    if (loop != NULL && largest_divisor(range_turns(loop), DOT_TILE) > 1)
      ids[count++] = range_id(loop);
  }
  return count;
}

/* Whether the last reduce loop walks memory in order, and the last output loop does not. */
static gboolean reduction_suits_lanes(const Nest *nest, gint64 lanes) {
  Node *last = nest_reduce_count(nest) > 0 ? nodes_last(nest->axes) : NULL;
  Node *output = nest->n_outputs > 0 ? nest_axis(nest, nest->n_outputs - 1) : NULL;
  if (last == NULL || last->bounds.max + 1 < MIN(lanes, 8))
    return FALSE;
  return output == NULL || output->bounds.max + 1 < lanes ||
         loads_along(nest->result, output).scattered > loads_along(nest->result, last).scattered;
}

static gboolean is_bound_by_memory(const Nest *nest, gdouble work) {
  return work >= PARALLEL_WORK && nest->nodes->len <= LIGHT_NODES;
}

void take_partials(Plan *plan, gint64 id, gint64 lanes, gint64 registers) {
  gint64 turns = plan_turns(plan, id);
  gint64 amount = turns < 16 * lanes ? choose_lanes(turns, lanes, 1) : lanes * registers;
  if (turns == 0 || turns % amount != 0)
    plan_try(plan, plan->nest->target->masked_access ? OPTION_PADTO : OPTION_PEEL, id, amount);
  plan_try(plan, OPTION_PARTIAL, id, amount);
}

/* Several registers of partial sums, or else several outputs that share loads, hide the latency. */
static void vectorize_reduction(Plan *plan, gint64 lanes, gdouble work) {
  const Nest *nest = plan->nest;
  gint64 reusing[2];
  guint n_reusing = find_reusing_loops(nest, reusing);
  gint64 id = range_id(nodes_last(nest->axes));
  gint64 turns = plan_turns(plan, id);
  /* Memory delivers several rows at once faster than one. */
  if (n_reusing == 0 && nest->n_outputs > 0 && turns >= 16 * lanes &&
      is_bound_by_memory(nest, work) &&
      range_turns(nest_axis(nest, nest->n_outputs - 1)) >= DOT_TILE * FEW_SHARES)
    reusing[n_reusing++] = range_id(nest_axis(nest, nest->n_outputs - 1));
  take_partials(plan, id, lanes, 4 >> n_reusing);
  for (guint i = 0; i < n_reusing; i++)
    plan_try(plan, OPTION_UPCAST, reusing[i],
             largest_divisor(plan_turns(plan, reusing[i]), DOT_TILE));
  /* The shorter loop goes inside, so that the larger operand is read once. */
  if (n_reusing == 2)
    move_innermost(plan, reusing[plan_turns(plan, reusing[1]) < plan_turns(plan, reusing[0])]);
}

/* An output loop along which the loads that `last` scatters are adjacent, as in a transpose. */
static Node *find_crossing_loop(const Nest *nest, Node *last) {
  LoadPattern along = loads_along(nest->result, last);
  for (guint i = nest->n_outputs - 1; along.scattered > 0 && i-- > 0;)
    if (loads_along(nest->result, nest_axis(nest, i)).adjacent > along.adjacent)
      return nest_axis(nest, i);
  return NULL;
}

/* One register of totals would wait for each addition. Outputs that share its gates join it. */
static void add_separate_totals(Plan *plan) {
  const Nest *nest = plan->nest;
  for (guint i = nest->n_outputs; i-- > 0;) {
    Node *loop = nest_axis(nest, i);
    gint64 amount = largest_divisor(range_turns(loop), SEPARATE_TOTALS);
    if (amount > 1 && !loads_along(nest->result, loop).gated &&
        plan_try(plan, OPTION_UPCAST, range_id(loop), amount))
      return;
  }
}

/* The most rows, up to `limit`, that cover the loop in as few tiles as the limit would. */
static gint64 even_share(gint64 turns, gint64 limit) {
  return (gint64)ceil_div(turns, ceil_div(turns, limit));
}

/* The last output loop whose turns share a factor that `last` gathers, as the pixels of a depthwise
 * convolution share its filters when the channels come last. */
static Node *find_sharing_loop(const Nest *nest, Node *last) {
  Node *factors[2];
  if (nest->reduces->len != 1 || !reduce_factors(nodes_at(nest->reduces, 0), factors))
    return NULL;
  guint gathered = loads_along(factors[1], last).scattered > 0;
  if (loads_along(factors[gathered], last).scattered == 0 ||
      loads_along(factors[1 - gathered], last).scattered > 0)
    return NULL;
  for (guint i = nest->n_outputs; i-- > 0;)
    if (!node_is_inside(factors[gathered], nest_axis(nest, i)) &&
        range_turns(nest_axis(nest, i)) != 0)
      return nest_axis(nest, i);
  return NULL;
}

static void vectorize_output(Plan *plan, gdouble work) {
  const Nest *nest = plan->nest;
  gint64 lanes = register_lanes(nest);
  Node *last = nest_axis(nest, nest->n_outputs - 1);
  LoadPattern along = loads_along(nest->result, last);
  Node *crossing = work >= PEEL_WORK ? find_crossing_loop(nest, last) : NULL;
  Node *sharing = work >= PEEL_WORK && crossing == NULL ? find_sharing_loop(nest, last) : NULL;
  gint64 registers = along.scattered > 0 || along.gated ? 1 : nest_reduce_count(nest) > 0 ? 4 : 2;
  /* A sum down the columns reads a new row in every step, and the more of it the better. */
  gint64 most = nest->target->vector_registers / 2;
  if (registers > 2 && is_bound_by_memory(nest, work) && range_turns(last) >= 4 * most * lanes)
    registers = most;
  /* A transpose writes whole cache lines, since it will not be back for the rest of one soon. */
  if (crossing != NULL)
    registers = MAX(CACHE_LINE_BYTES / nest->target->vector_bytes, 1);
  upcast_ragged(plan, range_id(last), choose_lanes(range_turns(last), lanes, registers));
  if (crossing != NULL) {
    upcast_ragged(plan, range_id(crossing), MIN(range_turns(crossing), CROSSING_ROWS));
    move_innermost(plan, range_id(crossing));
  }
  if (sharing != NULL)
    upcast_ragged(plan, range_id(sharing), even_share(range_turns(sharing), WINDOW_ROWS));
  for (guint i = 0; i < 2 && nest_reduce_count(nest) > 0; i++)
    if (range_turns(nodes_last(nest->axes)) <= SHORT_LOOP)
      plan_try(plan, OPTION_UNROLL, range_id(nodes_last(nest->axes)), 0);
  if (work >= PEEL_WORK && nest_reduce_count(nest) > 0 &&
      nest_lanes_of(nest, nest->result) <= lanes)
    add_separate_totals(plan);
}

/* How many turns of the reduce loop `window` a turn of the output loop `rows` moves the first load
 * that they share; 0 unless that is a whole number, and neighbouring windows overlap. */
static gint64 window_step(const Nest *nest, Node *rows, Node *window) {
  for (guint i = 0; i < nest->nodes->len; i++) {
    Node *node = nodes_at(nest->nodes, i);
    if (node->op != OP_INDEX || !node_is_inside(node->src[1], rows) ||
        !node_is_inside(node->src[1], window))
      continue;
    gint64 slow = stride_along(node->src[1], rows), fast = stride_along(node->src[1], window);
    return slow > 0 && fast > 0 && slow % fast == 0 && slow / fast < range_turns(window)
               ? slow / fast
               : 0;
  }
  return 0;
}

/* A window that slides over an image, as in pooling or a depthwise convolution. With the window's
 * rows unrolled, a tile of the image's rows loads each line once for all the outputs that use it.
 */
static gboolean tile_windows(Plan *plan) {
  const Nest *nest = plan->nest;
  if (nest->reduces->len != 1 || nest->n_outputs < 2 || nest_reduce_count(nest) < 2)
    return FALSE;
  Node *columns = nest_axis(nest, nest->n_outputs - 1),
       *rows = nest_axis(nest, nest->n_outputs - 2);
  Node *window = nest_axis(nest, nest->axes->len - 2);
  LoadPattern along = loads_along(nest->result, columns);
  gint64 step = window_step(nest, rows, window), lanes = register_lanes(nest);
  if (step == 0 || range_turns(window) > LONGEST_WINDOW || along.scattered > along.strided ||
      range_turns(columns) == 0 || range_turns(rows) == 0)
    return FALSE;
  /* Besides the totals, a step holds a column of the window and a line or two. */
  gint64 room = (nest->target->vector_registers - range_turns(window) - 2) / step;
  if (room < 2)
    return FALSE;
  upcast_ragged(plan, range_id(columns), lanes);
  upcast_ragged(plan, range_id(rows), even_share(range_turns(rows), MIN(room, WINDOW_ROWS)));
  plan_try(plan, OPTION_UNROLL, range_id(window), 0);
  return TRUE;
}

/* The greatest constant by which the kernel divides a loop's counter, and its turns too; else 0. */
static gint64 dividing_amount(const Nest *nest, Node *range) {
  gint64 amount = 0;
  for (guint i = 0; i < nest->nodes->len; i++) {
    Node *node = nodes_at(nest->nodes, i);
    if (node->op == OP_FLOORDIV && node->src[0] == range && node->src[1]->op == OP_CONST &&
        node_integer(node->src[1]) > amount && range_turns(range) % node_integer(node->src[1]) == 0)
      amount = (gint64)node_integer(node->src[1]);
  }
  return amount;
}

/* A loop that stands for two, as the filters of a grouped convolution do for the groups and those
 * in each, is taken apart, unless that leaves too few turns for the lanes. */
static void split_divided_loops(Plan *plan) {
  const Nest *nest = plan->nest;
  for (guint i = nest->axes->len; i-- > 0;) {
    gint64 amount = dividing_amount(nest, nest_axis(nest, i));
    gboolean is_last = i + 1 == nest->n_outputs || i + 1 == nest->axes->len;
    if (amount >= (is_last ? register_lanes(nest) : 2))
      plan_add(plan, (Option){OPTION_SPLIT, i, amount}, NULL);
  }
}

void plan_for_cpu(Plan *plan) {
  const Nest *nest = plan->nest;
  gdouble work = count_work(nest);
  if (plan_add(plan, (Option){OPTION_TC}, NULL)) {
    use_threads(plan, work, -1, 1);
    return;
  }
  if (tile_rows(plan))
    return;
  split_divided_loops(plan);
  if (tile_product(plan, work))
    return;
  if (work >= PEEL_WORK && tile_windows(plan)) {
    use_threads(plan, work, -1, 1);
    return;
  }
  if (reduction_suits_lanes(nest, register_lanes(nest)))
    vectorize_reduction(plan, register_lanes(nest), work);
  else if (nest->n_outputs > 0)
    vectorize_output(plan, work);
  use_threads(plan, work, -1, 1);
  /* Without its borders, the innermost output loop needs no gates along it. */
  Node *last = nest->n_outputs > 0 ? nest_axis(nest, nest->n_outputs - 1) : NULL;
  if (last != NULL && work >= PEEL_WORK && range_turns(last) > 2 &&
      !chooses_among_many(nest->nodes, last) && loads_along(nest->result, last).gated)
    plan_try(plan, OPTION_PEEL, range_id(last), 0);
}
