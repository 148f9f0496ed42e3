/* What the parts of `auto` for a CPU share. */
#pragma once

#include "core/compiler/lower/opt/plan.h"

/* Of a kernel's work, enough to keep the threads of most machines busy. */
enum { FEW_SHARES = 16 };

/* The lanes of a register, for the widest numbers that the kernel moves. */
gint64 register_lanes(const Nest *nest);

/* Up to `registers` registers' worth, unless fewer waste less. */
gint64 choose_lanes(gint64 turns, gint64 lanes, gint64 registers);
/* Keeps running totals of a reduce loop in lanes: `registers` of them if it is long, else one. */
void take_partials(Plan *plan, gint64 id, gint64 lanes, gint64 registers);
/* Takes `amount` turns of an output loop at a time, whether or not that divides it. */
gboolean upcast_ragged(Plan *plan, gint64 id, gint64 amount);
/* Moves an output loop inside all the others. */
void move_innermost(Plan *plan, gint64 id);
/* Shares out the output loops from the outermost on, if `work` repays it. A share keeps at least
 * `min_kept` turns of the loop `kept_id`. */
void use_threads(Plan *plan, gdouble work, gint64 kept_id, gint64 min_kept);

/* FALSE, with nothing added, unless the kernel is a product of matrices that gains by a tile. */
gboolean tile_product(Plan *plan, gdouble work);
/* The same, unless it reduces each row of its outputs before it computes them. */
gboolean tile_rows(Plan *plan);
