/* What `auto` picks on a CPU for a product of matrices, which a convolution is too. The
 * accumulators of a tile of rows and columns fill the registers, and the operand that the rows
 * share is packed into a panel that stays in the cache while every row uses it. */
#include "core/compiler/lower/opt/auto_cpu.h"

enum {
  MAX_ROW_REGISTERS = 4,
  MAX_BAND_LOOPS = 2,
  MAX_ROWS = 8,            /* more can fall in one set of an eight-way cache */
  PIPELINE_DEPTH = 8,      /* multiply-adds that must be under way to hide their latency */
  PANEL_BYTES = 512 << 10, /* half of a common second-level cache */
  PACK_REUSE = 4,          /* reads of a panel that repay copying it */
  SCATTERED_REUSE = 2,     /* the same, if its elements lie apart */
  TILES_PER_PACK = 24,     /* a thread's share should be at least this many */
  TILES_PER_BLOCK = 24,
  PANELS_PER_BLOCK = 8, /* in a thread's share, to repay packing the block */
  LONG_REDUCTION = 256, /* turns, each on a cache line of its own, that crowd the first level */
};

typedef struct {
  Node *reduce;
  Node *wide, *narrow; /* the factor that changes along the columns, and the one that does not */
  guint wide_number;
  Node *columns, *rows;
  /* Further loops of the wide factor alone, from the inside out, which can add to short columns:
   * an image's rows, and then the images of a batch. */
  Node *bands[MAX_BAND_LOOPS];
  guint n_bands;
} Product;

static gboolean is_wide_only(const Product *product, Node *range) {
  return node_is_inside(product->wide, range) && !node_is_inside(product->narrow, range);
}

static gboolean find_product(const Nest *nest, Product *product) {
  Node *factors[2];
  if (nest->reduces->len != 1 || nest->n_outputs < 2 ||
      !reduce_factors(nodes_at(nest->reduces, 0), factors))
    return FALSE;
  Node *columns = nest_axis(nest, nest->n_outputs - 1);
  guint wide = node_is_inside(factors[1], columns);
  *product = (Product){nodes_at(nest->reduces, 0), factors[wide], factors[1 - wide], wide, columns};
  product->rows = loop_that_reuses(nest, product->wide, product->narrow);
  for (guint i = nest->n_outputs - 1; i-- > 0 && product->n_bands < MAX_BAND_LOOPS;)
    if (is_wide_only(product, nest_axis(nest, i)) && range_turns(nest_axis(nest, i)) != 0)
      product->bands[product->n_bands++] = nest_axis(nest, i);
  return product->rows != NULL && is_wide_only(product, columns);
}

typedef struct {
  gint64 columns, bands, rows;
  gint64 turns_of_bands[MAX_BAND_LOOPS]; /* their product is `bands` */
} Tile;

/* The tile whose rows have `registers` registers each, if the columns' loop has `turns`. */
static Tile tile_of(const Product *product, gint64 turns, gint64 lanes, gint64 registers,
                    gint64 rows) {
  gint64 room = registers * lanes;
  Tile tile = {turns, 1, rows};
  for (guint i = 0; i < product->n_bands; i++) {
    gint64 fitting = turns != 0 ? room / (turns * tile.bands) : 1;
    tile.turns_of_bands[i] = CLAMP(fitting, 1, range_turns(product->bands[i]));
    tile.bands *= tile.turns_of_bands[i];
  }
  /* Half a register less is enough if it takes no more tiles. */
  gint64 less = room - lanes / 2;
  if (tile.bands == 1 && (turns == 0 || turns > lanes))
    tile.columns = turns != 0 && ceil_div(turns, less) == ceil_div(turns, room) ? less : room;
  return tile;
}

/* Useful multiply-adds for each cycle, roughly. A step's loads compete with its arithmetic, and
 * more so for a panel that has left the cache. */
static gdouble tile_speed(const Product *product, Tile tile, gint64 lanes, gint64 registers) {
  gdouble panel = (gdouble)(tile.columns * tile.bands * scalar_size(node_scalar(product->wide)));
  for (guint i = 1; i < product->reduce->n_src; i++)
    panel *= (gdouble)range_turns(product->reduce->src[i]);
  gdouble loads = (gdouble)(registers * (panel > PANEL_BYTES ? 6 : 2) + tile.rows);
  gdouble cycles =
      (gdouble)MAX(MAX(registers * tile.rows, registers + tile.rows), PIPELINE_DEPTH) + 0.3 * loads;
  gdouble useful = (gdouble)(tile.columns * tile.bands * tile.rows) *
                   tile_fullness(range_turns(product->columns), tile.columns) *
                   tile_fullness(range_turns(product->rows), tile.rows);
  for (guint i = 0; i < product->n_bands; i++)
    useful *= tile_fullness(range_turns(product->bands[i]), tile.turns_of_bands[i]);
  /* Rows that end within a register share it with the next. At its middle that costs about what
   * padding would; elsewhere it takes many shuffles in every step. */
  return useful / cycles * (2 * tile.columns * tile.bands % lanes == 0 ? 1 : 0.5);
}

/* The columns with idle ones added, so that a few of their runs fill whole registers. */
static gint64 padded_columns(const Nest *nest, const Product *product) {
  gint64 turns = range_turns(product->columns), half = register_lanes(nest) / 2;
  if (!nest->target->masked_access || turns == 0)
    return turns;
  return turns < half ? 1 << g_bit_storage((gulong)turns - 1)
                      : (gint64)ceil_div(turns, half) * half;
}

static Tile choose_tile(const Nest *nest, const Product *product) {
  gint64 lanes = register_lanes(nest);
  const gint64 widths[] = {range_turns(product->columns), padded_columns(nest, product)};
  gboolean may_overlap = !nest_is_in_place(nest);
  Tile best = tile_of(product, widths[0], lanes, 1, 1);
  gdouble fastest = 0;
  for (gint64 registers = 1; registers <= MAX_ROW_REGISTERS; registers++) {
    /* Besides the accumulators, a step holds one row of the panel and a broadcast value or two. */
    gint64 most_rows = MIN((nest->target->vector_registers - registers - 2) / registers, MAX_ROWS);
    for (gint64 rows = 1; rows <= MIN(most_rows, range_turns(product->rows)); rows++) {
      for (guint i = 0; i < G_N_ELEMENTS(widths); i++) {
        Tile tile = tile_of(product, widths[i], lanes, registers, rows);
        gdouble speed = tile_speed(product, tile, lanes, registers);
        if (speed > fastest && (may_overlap || range_turns(product->rows) % rows == 0)) {
          fastest = speed;
          best = tile;
        }
      }
    }
  }
  return best;
}

/* Whether a factor is better computed in vectors once than a lane at a time in every step. */
static gboolean is_costly(Node *factor) {
  g_autoptr(GPtrArray) nodes = graph_toposort(factor);
  for (guint i = 0; i < nodes->len; i++)
    if (node_is(nodes_at(nodes, i), OPS_UNARY | OPS(FDIV) | OPS(POW)))
      return TRUE;
  return factor->op == OP_CAST && scalar_is_float(node_scalar(factor));
}

/* Where the operand is a dense panel already, a copy would change nothing. */
static gboolean gains_by_packing(const Product *product, Tile tile, LoadPattern along) {
  gboolean dense = product->wide->op == OP_LOAD && product->wide->src[0]->n_src == 2 &&
                   along.adjacent == 1 && tile.bands == 1 &&
                   range_turns(product->columns) == tile.columns;
  gint64 reuse = along.scattered > 0 ? SCATTERED_REUSE : PACK_REUSE;
  return !dense && range_turns(product->rows) >= reuse * tile.rows;
}

/* How many tiles of rows make a block, or 0 if blocks gain nothing. Where the narrow factor is
 * transposed, each step reads another cache line of it, and every panel would read them all again.
 */
static gint64 tiles_per_block(const Nest *nest, const Product *product, Tile tile) {
  Node *last = nodes_last(nest->axes);
  gint64 bytes = range_turns(last) * scalar_size(node_scalar(product->narrow));
  gint64 tiles = (gint64)ceil_div(range_turns(product->rows), tile.rows);
  if (product->reduce->n_src != 2 || loads_along(product->narrow, last).scattered == 0 ||
      range_turns(last) < LONG_REDUCTION || tiles < TILES_PER_BLOCK ||
      range_turns(product->columns) < PACK_REUSE * tile.columns ||
      bytes > nest->target->max_private_bytes / (2 * TILES_PER_BLOCK * MAX_ROWS))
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

gboolean tile_product(Plan *plan, gdouble work) {
  const Nest *nest = plan->nest;
  Product product;
  if (!find_product(nest, &product))
    return FALSE;
  Tile tile = choose_tile(nest, &product);
  LoadPattern along = loads_along(product.wide, product.columns);
  gboolean packs = gains_by_packing(&product, tile, along);
  if (along.scattered > along.strided && !packs &&
      loads_along(nest->result, nodes_last(nest->axes)).scattered == 0)
    return FALSE;
  gint64 rows = range_id(product.rows);
  gint64 block = packs && tile.bands == 1 ? tiles_per_block(nest, &product, tile) : 0;
  upcast_ragged(plan, range_id(product.columns), tile.columns);
  for (guint i = 0; i < product.n_bands; i++)
    upcast_ragged(plan, range_id(product.bands[i]), tile.turns_of_bands[i]);
  upcast_ragged(plan, rows, tile.rows);
  if (pack_blocks(plan, &product, block)) {
    use_threads(plan, work, range_id(product.columns), PANELS_PER_BLOCK);
    return TRUE;
  }
  move_innermost(plan, rows);
  if (packs)
    plan_try(plan, OPTION_PACK, rows, product.wide_number);
  if (is_costly(product.narrow))
    plan_add(plan, (Option){OPTION_PACK, nest->n_outputs, 1 - product.wide_number}, NULL);
  if (packs)
    plan_merge_loops(plan);
  use_threads(plan, work, rows, packs ? TILES_PER_PACK : 1);
  return TRUE;
}
