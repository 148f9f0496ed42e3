/* How a kernel meets the world: the buffers and variables that it names, and the grid that it is
 * launched over. Every back end checks a kernel here first, whoever wrote its rules. */
#pragma once

#include "core/program/memory.h"

enum { LAUNCH_DIMS = 3, PIXEL_LANES = 4 };

/* The count of each SPECIAL, or NULL. The thread axis takes the place of a global one. */
typedef struct {
  Node *global[LAUNCH_DIMS], *local[LAUNCH_DIMS];
} Launch;

/* Those counts as numbers, none below 0. */
typedef struct {
  gint64 global[LAUNCH_DIMS], local[LAUNCH_DIMS];
} Grid;

/* Fails with ERROR_COMPILE if the kernel is not a LINEAR, if it claims more of a buffer than the
 * program has, or if it assumes a narrower range for a variable than the program allows. */
gboolean launch_prepare(Launch *launch, const Program *program, guint kernel, GError **error);

gboolean launch_grid(const Launch *launch, const Program *program, const Memory *memory, Grid *grid,
                     GError **error);

/* The size of a work-group, with any count that depends on variables at its largest. */
void launch_largest_work_group(const Launch *launch, gint64 sizes[LAUNCH_DIMS]);

/* The product of the sizes; G_MAXINT64 if that overflows. */
gint64 grid_volume(const gint64 sizes[LAUNCH_DIMS]);

static inline gboolean grid_is_empty(const Grid *grid) {
  return grid_volume(grid->global) == 0 || grid_volume(grid->local) == 0;
}
