/* The shape of the tile of a product of matrices on a CPU, chosen by a model of its cost. */
#pragma once

#include <glib.h>

enum { MAX_BANDS = 2, CACHED_ELEMENTS = 1 << 18 /* of a factor that is cheap to read again */ };

/* The turns of the loops that a tile is cut from. The *panel* is the factor that changes along the
 * columns. *Bands* are its further loops, from the inside out, which can add to short columns: an
 * image's rows, and then the images of a batch. */
typedef struct {
  gint64 columns, bands[MAX_BANDS], rows;
} Tile;

static inline gint64 tile_width(Tile tile) {
  return tile.columns * tile.bands[0] * tile.bands[1];
}

/* Which of a tile's axes lies along the output's memory. */
typedef enum { STORED_BY_COLUMNS, STORED_BY_ROWS, STORED_APART } TileStorage;

typedef struct {
  Tile whole;   /* `columns` is 0 if symbolic; a band that is not there has 1 turn */
  gint64 terms; /* of one sum */
  gint64 lanes; /* of a register */
  gint64 registers, register_bytes;
  gdouble read_cost; /* of a register of the panel where it lies, in plain loads */
  TileStorage storage;
  gboolean has_slow_rows; /* the broadcast factor has gates, or must be computed */
  gboolean has_far_rows;  /* each step reads it from another line, which has left the cache */
  gboolean may_pad;       /* with idle lanes */
  gboolean may_overlap;   /* one tile with the next */
  /* The turns of the other output loops: those that read the same panels again, and the rest. */
  gdouble sweeps, products;
} TileProblem;

typedef struct {
  Tile tile;
  gdouble cost;    /* of the whole product, in multiply-adds of a register */
  gdouble reads;   /* the tiles that share one panel */
  gint64 repaying; /* how many of those make packing it a small part of their time */
} TileChoice;

TileChoice choose_tile(const TileProblem *problem);
