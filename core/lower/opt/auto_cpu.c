/* What `auto` picks for a CPU. One loop becomes the lanes of the vectors: an output loop, unless
 * only a reduction walks memory in order. A product of matrices also gets rows, to fill the
 * registers. */
#include "core/lower/opt/plan.h"

enum {
  PARALLEL_WORK = 1 << 17, /* turns of the innermost loop that repay waking the threads */
  FEW_SHARES = 16,
  MANY_SHARES = 256,
  PACK_REUSE = 4,      /* reads of a packed operand that repay copying it */
  TILES_PER_PACK = 24, /* a thread's share should be at least this many */
  PEEL_WORK = 1 << 14,
  SHORT_LOOP = 3,
  MAX_ROWS = 12,
  CACHE_LINE = 64,
};

/* The lanes of a register, for the widest numbers that the kernel moves. */
static gint64 register_lanes(const Nest *nest) {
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

/* Takes `amount` turns of an output loop at a time, whether or not that divides it. */
static gboolean upcast_ragged(Plan *plan, gint64 id, gint64 amount) {
  gint64 turns = plan_turns(plan, id);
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
static gdouble fullness(gint64 turns, gint64 tile) {
  return turns == 0 ? 1 : (gdouble)turns / (gdouble)(ceil_div(turns, tile) * tile);
}

/* Up to `registers` registers' worth, unless fewer waste less. */
static gint64 choose_lanes(gint64 turns, gint64 lanes, gint64 registers) {
  if (turns != 0 && turns <= lanes)
    return turns;
  while (registers > 1 && (fullness(turns, registers * lanes) < 0.9 * fullness(turns, lanes) ||
                           (turns != 0 && turns < registers * lanes)))
    registers /= 2;
  return registers * lanes;
}

/* Shares out the output loops from the outermost on. A share keeps at least `min_kept` turns of the
 * loop `kept_id`. */
static void use_threads(Plan *plan, gdouble work, gint64 kept_id, gint64 min_kept) {
  const Nest *nest = plan->nest;
  gint64 shares = 1;
  while (work >= PARALLEL_WORK && shares < FEW_SHARES && nest->n_outputs > 0) {
    gint64 id = range_id(nest_axis(nest, 0));
    gint64 turns = plan_turns(plan, id);
    gint64 limit =
        id == kept_id ? MAX(turns / min_kept, shares == 1 ? 2 : 1) : MANY_SHARES / shares;
    gint64 taken = largest_divisor(turns, limit);
    /* Many small shares are better than too few. */
    if (taken * shares < FEW_SHARES && (id != kept_id || taken * shares == 1))
      taken = turns;
    if (!plan_try(plan, OPTION_THREAD, id, taken) || taken != turns || turns == 0)
      return;
    shares *= taken;
  }
}

/* Products of matrices */

typedef struct {
  Node *reduce;
  Node *factors[2];
  guint wide;           /* the factor that changes along the lanes */
  Node *columns, *rows; /* the loops that become lanes, and copies of the lanes */
} Product;

static gboolean find_product(const Nest *nest, Product *product) {
  if (nest->reduces->len != 1 || nest->n_outputs < 2)
    return FALSE;
  product->reduce = nodes_at(nest->reduces, 0);
  product->columns = nest_axis(nest, nest->n_outputs - 1);
  if (!reduce_factors(product->reduce, product->factors))
    return FALSE;
  product->wide = node_is_inside(product->factors[1], product->columns);
  Node *wide = product->factors[product->wide];
  Node *narrow = product->factors[1 - product->wide];
  product->rows = loop_that_reuses(nest, wide, narrow);
  return product->rows != NULL && node_is_inside(wide, product->columns) &&
         !node_is_inside(narrow, product->columns);
}

typedef struct {
  gint64 lanes, rows;
} Tile;

/* A step loads `registers + rows` values for `registers * rows` multiply-adds, of which eight must
 * be under way to hide their latency. */
static gdouble tile_speed(const Product *product, gint64 lanes, gint64 registers, gint64 rows) {
  gdouble steps = (gdouble)MAX(MAX(registers * rows, registers + rows), 8) +
                  0.3 * (gdouble)(2 * registers + rows);
  return (gdouble)(registers * rows) / steps * fullness(range_turns(product->rows), rows) *
         fullness(range_turns(product->columns), registers * lanes);
}

static Tile choose_tile(const Nest *nest, const Product *product) {
  gint64 lanes = register_lanes(nest);
  gint64 columns = range_turns(product->columns);
  gboolean ragged_rows = !nest_is_in_place(nest);
  Tile best = {lanes, 1};
  gdouble fastest = 0;
  for (gint64 registers = 1; registers <= 4; registers++) {
    gint64 most_rows = (nest->target->vector_registers - registers - 2) / registers;
    for (gint64 rows = 1; rows <= MIN(MIN(most_rows, MAX_ROWS), range_turns(product->rows));
         rows++) {
      gdouble speed = tile_speed(product, lanes, registers, rows);
      if (speed > fastest && (ragged_rows || range_turns(product->rows) % rows == 0)) {
        fastest = speed;
        best = (Tile){registers * lanes, rows};
      }
    }
  }
  if (columns != 0 && columns <= lanes)
    best.lanes = columns;
  return best;
}

static gboolean is_plain_load(Node *factor) {
  return factor->op == OP_LOAD && factor->src[0]->n_src == 2;
}

static gboolean is_costly(Node *factor) {
  g_autoptr(GPtrArray) nodes = graph_toposort(factor);
  for (guint i = 0; i < nodes->len; i++)
    if (node_is(nodes_at(nodes, i), OPS_UNARY | OPS(FDIV) | OPS(POW)))
      return TRUE;
  return FALSE;
}

/* Moves an output loop inside all the others. */
static void move_innermost(Plan *plan, gint64 id) {
  for (gint axis = nest_find_axis(plan->nest, id);
       axis >= 0 && axis + 1 < (gint)plan->nest->n_outputs; axis++)
    plan_add(plan, (Option){OPTION_SWAP, (guint)axis, axis + 1}, NULL);
}

/* Where the operand is already a small dense panel, a copy would change nothing. */
static gboolean gains_by_packing(const Nest *nest, const Product *product, Tile tile) {
  Node *wide = product->factors[product->wide];
  gboolean dense = is_plain_load(wide) && loads_along(wide, product->columns).adjacent == 1 &&
                   range_turns(product->columns) == tile.lanes;
  return !dense && range_turns(product->rows) >= PACK_REUSE * tile.rows;
}

static gboolean tile_product(Plan *plan, gdouble work) {
  const Nest *nest = plan->nest;
  Product product;
  if (!find_product(nest, &product))
    return FALSE;
  Tile tile = choose_tile(nest, &product);
  gboolean packs = gains_by_packing(nest, &product, tile);
  gboolean scattered = loads_along(product.factors[product.wide], product.columns).scattered > 0;
  if (scattered && !packs && loads_along(nest->result, nodes_last(nest->axes)).scattered == 0)
    return FALSE;
  gint64 rows = range_id(product.rows);
  upcast_ragged(plan, range_id(product.columns), tile.lanes);
  upcast_ragged(plan, rows, tile.rows);
  move_innermost(plan, rows);
  if (packs)
    plan_try(plan, OPTION_PACK, rows, product.wide);
  if (is_costly(product.factors[1 - product.wide]))
    plan_add(plan, (Option){OPTION_PACK, nest->n_outputs, 1 - product.wide}, NULL);
  if (packs)
    plan_merge_loops(plan);
  use_threads(plan, work, rows, packs ? TILES_PER_PACK : 1);
  return TRUE;
}

/* Other kernels */

/* Lanes along the last reduce loop, if that walks memory in order and the output loop does not. */
static gboolean vectorize_reduction(Plan *plan) {
  const Nest *nest = plan->nest;
  gint64 lanes = register_lanes(nest);
  Node *last = nest_reduce_count(nest) > 0 ? nodes_last(nest->axes) : NULL;
  if (last == NULL || last->bounds.max + 1 < MIN(lanes, 8))
    return FALSE;
  LoadPattern along = loads_along(nest->result, last);
  if (nest->n_outputs > 0 && nest_axis(nest, nest->n_outputs - 1)->bounds.max + 1 >= lanes &&
      loads_along(nest->result, nest_axis(nest, nest->n_outputs - 1)).scattered <= along.scattered)
    return FALSE;
  gint64 id = range_id(last);
  gint64 turns = range_turns(last);
  gint64 amount = turns < 2 * lanes    ? choose_lanes(turns, lanes, 1)
                  : turns < 16 * lanes ? lanes
                                       : 4 * lanes;
  if (turns == 0 || turns % amount != 0)
    plan_try(plan, nest->target->masked_access ? OPTION_PADTO : OPTION_PEEL, id, amount);
  return plan_try(plan, OPTION_PARTIAL, id, amount);
}

/* An output loop along which the loads that `last` scatters are adjacent, as in a transpose. */
static Node *find_crossing_loop(const Nest *nest, Node *last) {
  LoadPattern along = loads_along(nest->result, last);
  for (guint i = nest->n_outputs - 1; along.scattered > 0 && i-- > 0;)
    if (loads_along(nest->result, nest_axis(nest, i)).adjacent > along.adjacent)
      return nest_axis(nest, i);
  return NULL;
}

static void vectorize_output(Plan *plan, gdouble work) {
  const Nest *nest = plan->nest;
  gint64 lanes = register_lanes(nest);
  Node *last = nest_axis(nest, nest->n_outputs - 1);
  LoadPattern along = loads_along(nest->result, last);
  Node *crossing = work >= PEEL_WORK ? find_crossing_loop(nest, last) : NULL;
  gint64 registers = along.scattered > 0 || along.gated ? 1 : nest_reduce_count(nest) > 0 ? 4 : 2;
  upcast_ragged(plan, range_id(last), choose_lanes(range_turns(last), lanes, registers));
  if (crossing != NULL)
    upcast_ragged(plan, range_id(crossing), choose_lanes(range_turns(crossing), CACHE_LINE / 4, 1));
  for (guint i = 0; i < 2 && nest_reduce_count(nest) > 0; i++)
    if (range_turns(nodes_last(nest->axes)) <= SHORT_LOOP)
      plan_try(plan, OPTION_UNROLL, range_id(nodes_last(nest->axes)), 0);
}

void plan_for_cpu(Plan *plan) {
  const Nest *nest = plan->nest;
  gdouble work = count_work(nest);
  if (plan_add(plan, (Option){OPTION_TC}, NULL)) {
    use_threads(plan, work, -1, 1);
    return;
  }
  if (tile_product(plan, work))
    return;
  if (!vectorize_reduction(plan) && nest->n_outputs > 0)
    vectorize_output(plan, work);
  use_threads(plan, work, -1, 1);
  /* Without its borders, the innermost output loop needs no gates along it. */
  Node *last = nest->n_outputs > 0 ? nest_axis(nest, nest->n_outputs - 1) : NULL;
  if (last != NULL && work >= PEEL_WORK && range_turns(last) > 2 &&
      loads_along(nest->result, last).gated)
    plan_try(plan, OPTION_PEEL, range_id(last), 0);
}
