/* What `auto` picks on a CPU for a product of matrices, which a convolution is too. The totals of a
 * tile of rows and columns fill the registers, and the factor that the rows share is packed into a
 * panel that stays in the cache while every row uses it.
 *
 * Either factor may be the one that changes along the columns, and the columns may take in the loop
 * before them where the two walk memory as one, though a gate tells them apart. Of these ways to
 * read the kernel, the one with the cheapest tile is taken. */
#include <math.h>

#include "core/compiler/lower/opt/auto_cpu.h"
#include "core/compiler/lower/opt/product_tile.h"

enum {
  PACK_REUSE = 4,      /* reads of a panel that repay copying it */
  SCATTERED_REUSE = 2, /* the same, if its elements lie apart or have gates */
  TILES_PER_BLOCK = 24,
  ROWS_PER_TILE = 8,    /* at most */
  PANELS_PER_BLOCK = 8, /* in a thread's share, to repay packing the block */
  LONG_REDUCTION = 256, /* turns, each on a cache line of its own, that crowd the first level */
  GROUP_BYTES = 2 << 20,
  GROUP_SHARES = 8, /* that grouping must leave for the threads */
  FEW_READS = 32,
  LONG_RUN_BYTES = 256,
  GATED_REUSE = 3, /* steps with one gate that repay a change in the order of the loads */
};

/* In plain loads, for a register's worth. */
#define GATED_READ_COST 1.5
#define TRANSPOSED_READ_COST 4.0

typedef struct {
  Node *reduce;
  Node *wide, *narrow; /* the factor that changes along the columns, and the one that does not */
  guint wide_number;
  Node *columns, *rows;
  Node *bands[MAX_BANDS]; /* NULL where there is none */
  Node *joined;           /* NULL, or the loop that is to be merged with the columns */
  TileChoice choice;
} Product;

static gboolean is_wide_only(const Product *product, Node *range) {
  return node_is_inside(product->wide, range) && !node_is_inside(product->narrow, range);
}

/* As the options so far have left it. */
static Node *factor_now(const Nest *nest, guint number) {
  Node *factors[2];
  reduce_factors(nodes_at(nest->reduces, 0), factors);
  return factors[number];
}

static gdouble read_cost(const Nest *nest, const Product *product) {
  LoadPattern along = loads_along(product->wide, product->columns);
  gdouble cost = along.adjacent + along.fixed + 2.0 * along.strided;
  if (along.scattered > along.strided) {
    gboolean in_squares = FALSE;
    for (guint i = nest->n_outputs; i < nest->axes->len; i++)
      in_squares |= loads_along(product->wide, nest_axis(nest, i)).adjacent > along.adjacent;
    cost += (along.scattered - along.strided) *
            (in_squares ? TRANSPOSED_READ_COST : (gdouble)register_lanes(nest));
  }
  return MAX(cost, 1) * (along.gated ? GATED_READ_COST : 1);
}

static gint64 count_terms(Node *reduce) {
  Wide terms = 1;
  for (guint i = 1; i < reduce->n_src; i++)
    terms = MIN(terms * MIN(reduce->src[i]->bounds.max + 1, G_MAXINT32), G_MAXINT32);
  return (gint64)terms;
}

/* Whether a factor is better computed in vectors once than a lane at a time in every step. */
static gboolean is_costly(Node *factor) {
  g_autoptr(GPtrArray) nodes = graph_toposort(factor);
  for (guint i = 0; i < nodes->len; i++)
    if (node_is(nodes_at(nodes, i), OPS_UNARY | OPS(FDIV) | OPS(POW)))
      return TRUE;
  return factor->op == OP_CAST && scalar_is_float(node_scalar(factor));
}

static gboolean walks_across_memory(const Nest *nest, Node *factor) {
  Node *last = nodes_last(nest->axes);
  LoadPattern along = loads_along(factor, last);
  return along.scattered > along.strided && range_turns(last) >= LONG_REDUCTION;
}

/* Finds the bands and the tile, once the rest is filled in. */
static Product with_tile(const Nest *nest, Product product) {
  Node *last = nest_axis(nest, nest->n_outputs - 1);
  TileProblem problem = {
      {range_turns(product.columns), {1, 1}, range_turns(product.rows)},
      count_terms(product.reduce),
      register_lanes(nest),
      nest->target->vector_registers,
      nest->target->vector_bytes,
      read_cost(nest, &product),
      product.columns == last ? STORED_BY_COLUMNS
      : product.rows == last  ? STORED_BY_ROWS
                              : STORED_APART,
      .has_slow_rows = is_costly(product.narrow) || loads_along(product.narrow, product.rows).gated,
      .has_far_rows = walks_across_memory(nest, product.narrow),
      .may_pad = nest->target->masked_access,
      .may_overlap = !nest_is_in_place(nest),
      .sweeps = 1,
      .products = 1,
  };
  problem.whole.columns *= product.joined != NULL ? range_turns(product.joined) : 1;
  for (guint i = nest->n_outputs, count = 0; i-- > 0;) {
    Node *loop = nest_axis(nest, i);
    if (loop == product.columns || loop == product.joined || loop == product.rows)
      continue;
    if (count < MAX_BANDS && is_wide_only(&product, loop) && range_turns(loop) != 0) {
      product.bands[count] = loop;
      problem.whole.bands[count++] = range_turns(loop);
    } else {
      *(node_is_inside(product.wide, loop) ? &problem.products : &problem.sweeps) *=
          (gdouble)(loop->bounds.max + 1);
    }
  }
  product.choice = choose_tile(&problem);
  return product;
}

static void keep_cheaper(Product *best, Product other) {
  if (other.choice.cost < best->choice.cost)
    *best = other;
}

static void try_as_wide(const Nest *nest, Node *const factors[2], guint wide, Product *best) {
  Product product = {nodes_at(nest->reduces, 0), factors[wide], factors[1 - wide], wide};
  Node *last = nest_axis(nest, nest->n_outputs - 1);
  gboolean last_is_narrow = node_is_inside(product.narrow, last) &&
                            !node_is_inside(product.wide, last) && range_turns(last) != 0;
  product.rows = last_is_narrow ? last : loop_that_reuses(nest, product.wide, product.narrow);
  guint axis = nest->n_outputs;
  while (axis > 0 && !is_wide_only(&product, nest_axis(nest, axis - 1)))
    axis--;
  if (axis == 0 || product.rows == NULL)
    return;
  product.columns = nest_axis(nest, axis - 1);
  keep_cheaper(best, with_tile(nest, product));
  product.joined = axis > 1 ? nest_axis(nest, axis - 2) : NULL;
  if (product.joined != NULL && is_wide_only(&product, product.joined) &&
      nest->target->masked_access &&
      addresses_are_contiguous(nest, product.joined, product.columns))
    keep_cheaper(best, with_tile(nest, product));
}

static gboolean find_product(const Nest *nest, Product *best) {
  Node *factors[2];
  if (nest->reduces->len != 1 || nest->n_outputs < 2 ||
      !reduce_factors(nodes_at(nest->reduces, 0), factors))
    return FALSE;
  /* Where the last loop counts whole products, and they lie side by side, they are the lanes. */
  Node *last = nest_axis(nest, nest->n_outputs - 1);
  if (node_is_inside(factors[0], last) && node_is_inside(factors[1], last) &&
      loads_along(nodes_at(nest->reduces, 0), last).adjacent > 0)
    return FALSE;
  *best = (Product){.choice.cost = INFINITY};
  for (guint wide = 0; wide < 2; wide++)
    try_as_wide(nest, factors, wide, best);
  return isfinite(best->choice.cost);
}

/* Where the operand is a dense panel already, a copy would change nothing. */
static gboolean gains_by_packing(const Product *product, LoadPattern along) {
  Tile tile = product->choice.tile;
  gboolean has_bands = tile.bands[0] * tile.bands[1] > 1;
  gboolean dense = product->wide->op == OP_LOAD && product->wide->src[0]->n_src == 2 &&
                   along.adjacent == 1 && !has_bands &&
                   range_turns(product->columns) == tile.columns;
  gboolean is_awkward = along.scattered > 0 || along.gated || has_bands;
  return !dense && product->choice.reads >= (is_awkward ? SCATTERED_REUSE : PACK_REUSE);
}

/* How many tiles of rows make a block, or 0 if blocks gain nothing. Where the narrow factor is
 * transposed, each step reads another cache line of it, and every panel would read them all again.
 */
static gint64 tiles_per_block(const Nest *nest, const Product *product) {
  Node *last = nodes_last(nest->axes);
  Tile tile = product->choice.tile;
  gint64 bytes = range_turns(last) * scalar_size(node_scalar(product->narrow));
  gint64 tiles = (gint64)ceil_div(range_turns(product->rows), tile.rows);
  if (product->reduce->n_src != 2 || !walks_across_memory(nest, product->narrow) ||
      tiles < TILES_PER_BLOCK || tile.bands[0] * tile.bands[1] > 1 ||
      range_turns(product->columns) < PACK_REUSE * tile.columns ||
      bytes > nest->target->max_private_bytes / (2 * TILES_PER_BLOCK * ROWS_PER_TILE))
    return 0;
  return (gint64)ceil_div(tiles, ceil_div(tiles, TILES_PER_BLOCK));
}

/* Both factors are packed: a block of rows once, and each panel once for every block. */
static gboolean pack_blocks(Plan *plan, const Product *product, gint64 tiles) {
  const Nest *nest = plan->nest;
  gint64 rows = range_id(product->rows), columns = range_id(product->columns);
  if (tiles == 0 || nest_find_axis(nest, rows) + 1 != nest_find_axis(nest, columns) ||
      !plan_try(plan, plan_turns(plan, rows) % tiles == 0 ? OPTION_SPLIT : OPTION_OVERLAP, rows,
                tiles))
    return FALSE;
  gint64 within_block = range_id(nest_axis(nest, nest->n_outputs - 2));
  move_innermost(plan, within_block);
  plan_try(plan, OPTION_PACK, within_block, product->wide_number);
  plan_try(plan, OPTION_PACK, columns, 1 - product->wide_number);
  return TRUE;
}

/* How many neighbouring panels should be packed together, for each tile of rows to take in turn.
 * With few rows, copying the panels takes much of the time, and memory delivers longer runs faster.
 */
static gint64 panels_per_group(const Nest *nest, const Product *product, gint64 panels) {
  gint64 width = tile_width(product->choice.tile), terms = count_terms(product->reduce);
  gint64 bytes = width * scalar_size(node_scalar(product->wide));
  if (product->choice.reads > FEW_READS || panels < CACHED_ELEMENTS / terms / width ||
      !walks_across_memory(nest, factor_now(nest, product->wide_number)))
    return 1;
  gint64 most = MIN(LONG_RUN_BYTES, GROUP_BYTES / terms) / bytes;
  return largest_divisor(panels, MIN(most, panels / GROUP_SHARES));
}

/* Splits the last loop of the panels, and returns the id of the one within a group; else -1. */
static gint64 group_panels(Plan *plan, const Product *product, gint64 reusing) {
  const Nest *nest = plan->nest;
  gint axis = nest_find_axis(nest, reusing) - 1;
  if (axis < 0 ||
      node_is_inside(factor_now(nest, 1 - product->wide_number), nest_axis(nest, (guint)axis)))
    return -1;
  Node *loop = nest_axis(nest, (guint)axis);
  gint64 amount = panels_per_group(nest, product, range_turns(loop));
  return amount > 1 && plan_try(plan, OPTION_SPLIT, range_id(loop), amount)
             ? range_id(nest_axis(nest, (guint)axis + 1))
             : -1;
}

static void cut_tile(Plan *plan, const Product *product) {
  Tile tile = product->choice.tile;
  gint64 columns = range_id(product->columns);
  gint axis = nest_find_axis(plan->nest, columns);
  if (product->joined != NULL && plan_try(plan, OPTION_MERGE, range_id(product->joined), 0))
    columns = range_id(nest_axis(plan->nest, (guint)axis - 1));
  upcast_ragged(plan, columns, tile.columns);
  for (guint i = 0; i < MAX_BANDS && product->bands[i] != NULL; i++)
    upcast_ragged(plan, range_id(product->bands[i]), tile.bands[i]);
  upcast_ragged(plan, range_id(product->rows), tile.rows);
}

/* Moves the output loops in which the panel stays the same inside the others, and returns the id of
 * the first; -1 if there is none. */
static gint64 move_reusing_loops_inside(Plan *plan, guint wide_number) {
  const Nest *nest = plan->nest;
  Node *wide = factor_now(nest, wide_number);
  g_autoptr(GPtrArray) reusing = g_ptr_array_new();
  for (guint i = 0; i < nest->n_outputs; i++)
    if (!node_is_inside(wide, nest_axis(nest, i)))
      nodes_add(reusing, nest_axis(nest, i));
  for (guint i = 0; i < reusing->len; i++)
    move_innermost(plan, range_id(nodes_at(reusing, i)));
  return reusing->len > 0 ? range_id(nodes_at(reusing, 0)) : -1;
}

/* A gate is then worked out once for all the channels. */
static void move_gated_loops_outside(Plan *plan) {
  const Nest *nest = plan->nest;
  guint first = nest->n_outputs, last = nest->axes->len - 1;
  if (first < last && loads_along(nest->result, nest_axis(nest, last)).gated &&
      !loads_along(nest->result, nest_axis(nest, first)).gated &&
      range_turns(nest_axis(nest, first)) >= GATED_REUSE)
    plan_add(plan, (Option){OPTION_SWAP, first, last}, NULL);
}

/* The turns of the loop `id` that a thread's share keeps, to repay the panel that it packs. */
static gint64 turns_to_keep(const Plan *plan, gint64 id, gint64 tiles) {
  const Nest *nest = plan->nest;
  for (guint i = (guint)nest_find_axis(nest, id) + 1; id >= 0 && i < nest->n_outputs; i++)
    tiles = (gint64)ceil_div(tiles, MAX(range_turns(nest_axis(nest, i)), 1));
  return tiles;
}

gboolean tile_product(Plan *plan, gdouble work) {
  const Nest *nest = plan->nest;
  Product product;
  if (!find_product(nest, &product))
    return FALSE;
  LoadPattern along = loads_along(product.wide, product.columns);
  gboolean packs = gains_by_packing(&product, along);
  if (along.scattered > along.strided && !packs &&
      loads_along(nest->result, nodes_last(nest->axes)).scattered == 0)
    return FALSE;
  gint64 block = packs ? tiles_per_block(nest, &product) : 0;
  cut_tile(plan, &product);
  if (pack_blocks(plan, &product, block)) {
    use_threads(plan, work, range_id(product.columns), PANELS_PER_BLOCK);
    return TRUE;
  }
  gint64 reusing = move_reusing_loops_inside(plan, product.wide_number);
  gint64 kept = turns_to_keep(plan, reusing, product.choice.repaying);
  if (packs && !is_costly(product.narrow))
    move_innermost(plan, group_panels(plan, &product, reusing));
  packs = packs && plan_try(plan, OPTION_PACK, reusing, product.wide_number);
  if (is_costly(product.narrow))
    plan_add(plan, (Option){OPTION_PACK, nest->n_outputs, 1 - product.wide_number}, NULL);
  if (packs)
    plan_merge_reductions(plan);
  else
    move_gated_loops_outside(plan);
  use_threads(plan, work, reusing, packs ? kept : 1);
  return TRUE;
}
