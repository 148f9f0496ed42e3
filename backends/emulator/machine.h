/* Private to this folder: the state of one work-group of an emulated kernel.
 *
 * Its threads move through the instructions together. Where they disagree on a loop's count or an
 * IF, those that are left out wait, masked off, at the end of the block. */
#pragma once

#include "backends/codegen/launch.h"
#include "core/base/arena.h"

/* Who last touched an element of local memory, and between which two barriers. */
typedef struct {
  guint64 write_phase, read_phase;
  guint writer, reader;
} Sharing;

/* The elements behind a DEFINE. Registers hold those of each thread in turn. */
typedef struct {
  Node *define;
  gint64 size;
  gpointer data;
  guint8 *written;  /* by element; NULL if they all start out with a value */
  Sharing *sharing; /* by element, of local memory */
} Region;

typedef struct Step Step;

/* A pointer's parts. The last two are NULL if it has none. */
typedef struct {
  Region *region;
  const Step *index; /* the INDEX */
  const Step *gate;
} Address;

struct Step {
  Node *node;
  guint position;
  const Step **sources;
  Value *values;   /* each thread's lanes in turn; NULL for an effect or a pointer */
  Address address; /* of a pointer */
  guint end;       /* of a RANGE or an IF: the position of what closes it */
  guint *active;   /* of a RANGE or an IF: the threads that are in its block */
  guint n_active;
  const Step *outer; /* the RANGE or IF around it, or the machine's root */
};

typedef struct {
  const Program *program;
  guint kernel;
  Memory *memory;
  guint8 **written; /* by slot, as in a Region */
  GString *log;     /* NULL if values are not listed */
  Grid grid;
  gint64 group[LAUNCH_DIMS];
  guint threads;
  Step root; /* stands for the block of the whole kernel */
  Step *steps;
  guint n_steps;
  GPtrArray *private_regions;
  guint64 phase; /* counts barriers and work-groups */
  Arena *arena;
  gsize allocated;
  GError **error;
} Machine;

static inline Value *step_values(const Step *step, guint thread) {
  return step->values + (gsize)thread * step->node->dtype.lanes;
}

static inline Wide step_integer(const Step *step, guint thread, guint lane) {
  return value_to_wide(node_scalar(step->node), step_values(step, thread)[lane]);
}

/* load.c: fills in the steps. */
gboolean machine_load(Machine *machine, Node *linear);

/* report.c */

/* Fails with ERROR_RUN, naming the instruction and where `thread` has got to. */
gboolean machine_fault(const Machine *machine, const Step *step, guint thread, const char *format,
                       ...) G_GNUC_PRINTF(4, 5);
void machine_log(Machine *machine, const Step *step);
/* "the buffer 'x'", "local memory 0". Free it. */
char *region_describe(const Machine *machine, const Region *region);

/* access.c: a LOAD or a STORE by one thread. */
gboolean machine_access(Machine *machine, const Step *step, guint thread);

/* warp.c: a WMMA by every warp. */
gboolean machine_multiply(Machine *machine, const Step *step);
