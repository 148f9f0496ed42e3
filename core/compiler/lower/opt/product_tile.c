/* A tile keeps a few registers of totals for each of its rows. One step of the sum loads that many
 * registers of the panel and one broadcast value for each row, and does a multiply-add for each
 * total. Every shape that fits the registers is costed: its steps, reading the panel, and writing
 * the results, times the tiles that it takes to cover the product, so that idle lanes and overlaps
 * count against it. */
#include "core/compiler/lower/opt/product_tile.h"

#include <math.h>

#include "core/base/wide.h"

enum {
  MAX_ROW_REGISTERS = 4,
  MAX_ROWS = 8,            /* more can fall in one set of an eight-way cache */
  PIPELINE_DEPTH = 8,      /* multiply-adds that must be under way to hide their latency */
  PANEL_BYTES = 512 << 10, /* half of a common second-level cache */
  SYMBOLIC_COLUMNS = 1024,
  REPAYING_FACTOR = 20,
};

/* In multiply-adds. */
#define LOAD_COST 0.3
#define FAR_LOAD_COST 1.8 /* from a panel that has left the cache */
#define NEAR_LOAD_COST 0.6
#define COPY_COST 3.0
#define SLOW_ROW_COST 7.0
#define FAR_ROWS_COST 12.0
#define FETCH_COST \
  4.0 /* of an element of many rows: broadcasts draw less from memory than a copy */
static const gdouble store_costs[] = {
    [STORED_BY_COLUMNS] = 4, [STORED_BY_ROWS] = 24, [STORED_APART] = 64};

static gint64 tiles_along(gint64 turns, gint64 tile) {
  return (gint64)ceil_div(turns != 0 ? turns : SYMBOLIC_COLUMNS, tile);
}

/* What one row of a tile costs in memory that is not packed, in accesses. Each run is one more for
 * the cache line that it shares with its neighbour. */
static gdouble count_accesses(const TileProblem *problem, Tile tile) {
  return ((gdouble)tiles_along(tile.columns, problem->lanes) + 0.5) *
         (gdouble)(tile.bands[0] * tile.bands[1]);
}

static gdouble step_cost(const TileProblem *problem, Tile tile) {
  gint64 registers = tiles_along(tile_width(tile), problem->lanes);
  gboolean is_near = problem->terms <= PANEL_BYTES / (registers * problem->register_bytes);
  gdouble cost = (gdouble)MAX(MAX(registers * tile.rows, registers + tile.rows), PIPELINE_DEPTH) +
                 (gdouble)registers * (is_near ? NEAR_LOAD_COST : FAR_LOAD_COST) +
                 (gdouble)tile.rows * (problem->has_slow_rows ? SLOW_ROW_COST : LOAD_COST) +
                 (problem->has_far_rows ? FAR_ROWS_COST : 0);
  /* A row that ends within a register shares it with the next, by shuffles in every step. */
  return tile_width(tile) % problem->lanes == 0 || tile.rows == 1 ? cost : 2 * cost;
}

static gdouble store_cost(const TileProblem *problem, gint64 rows) {
  gboolean transposes_well = rows >= 4 && (rows & (rows - 1)) == 0;
  return store_costs[problem->storage == STORED_BY_ROWS && !transposes_well ? STORED_APART
                                                                            : problem->storage];
}

static TileChoice cost_tile(const TileProblem *problem, Tile tile) {
  Tile whole = problem->whole;
  gdouble accesses = count_accesses(problem, tile);
  gdouble step = step_cost(problem, tile);
  gdouble copy = accesses * problem->read_cost * COPY_COST;
  gdouble stores = accesses * (gdouble)tile.rows * store_cost(problem, tile.rows);
  gdouble reads = problem->sweeps * (gdouble)tiles_along(whole.rows, tile.rows);
  gdouble panels = problem->products * (gdouble)tiles_along(whole.columns, tile.columns) *
                   (gdouble)tiles_along(whole.bands[0], tile.bands[0]) *
                   (gdouble)tiles_along(whole.bands[1], tile.bands[1]);
  gdouble terms = (gdouble)problem->terms;
  gdouble elements = (gdouble)whole.rows * terms;
  gdouble fetch = elements >= CACHED_ELEMENTS && panels > 1 ? elements * FETCH_COST : 0;
  return (TileChoice){tile, fetch + panels * (terms * copy + reads * (terms * step + stores)),
                      reads, (gint64)ceil(REPAYING_FACTOR * copy / step)};
}

static gboolean can_cut(const TileProblem *problem, gint64 turns, gint64 tile) {
  return turns != 0 && turns < tile ? problem->may_pad
                                    : turns % tile == 0 || problem->may_overlap || problem->may_pad;
}

static void try_rows(const TileProblem *problem, Tile tile, TileChoice *best) {
  gint64 registers = tiles_along(tile_width(tile), problem->lanes);
  /* Besides the totals, a step holds one row of the panel and a broadcast value or two. */
  gint64 most = MIN((problem->registers - registers - 2) / registers, MAX_ROWS);
  for (tile.rows = 1; tile.rows <= MIN(most, problem->whole.rows); tile.rows++) {
    TileChoice choice = cost_tile(problem, tile);
    if (choice.cost < best->cost && (problem->may_overlap || problem->whole.rows % tile.rows == 0))
      *best = choice;
  }
}

static void try_bands(const TileProblem *problem, gint64 columns, TileChoice *best) {
  const gint64 *turns = problem->whole.bands;
  gint64 room = MAX_ROW_REGISTERS * problem->lanes / columns;
  if (!can_cut(problem, problem->whole.columns, columns))
    return;
  for (gint64 inner = MIN(room, turns[0]); inner > 0; inner--)
    for (gint64 outer = 1; outer <= MIN(room / inner, turns[1]); outer++)
      if ((inner * outer == 1 || columns * inner * outer % problem->lanes == 0) &&
          can_cut(problem, turns[0], inner) && can_cut(problem, turns[1], outer))
        try_rows(problem, (Tile){columns, {inner, outer}}, best);
}

TileChoice choose_tile(const TileProblem *problem) {
  gint64 turns = problem->whole.columns, half = problem->lanes / 2;
  TileChoice best = {.cost = INFINITY};
  if (turns != 0 && turns <= MAX_ROW_REGISTERS * problem->lanes)
    try_bands(problem, turns, &best);
  for (gint64 columns = MAX_ROW_REGISTERS * problem->lanes; columns > 0;
       columns -= columns > half ? half : (columns + 1) / 2)
    try_bands(problem, columns, &best);
  return best;
}
