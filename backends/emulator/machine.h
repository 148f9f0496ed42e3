/* Private to this folder: the state of one work-group of an emulated kernel.
 *
 * Its threads move through the instructions together. Where they disagree on a loop's count or an
 * IF, those that are left out wait, masked off, at the end of the block. */
#pragma once

#include "backends/codegen/launch.h"
#include "backends/emulator/emulator.h"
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

typedef struct Operation Operation;

/* A pointer's parts. The last two are NULL if it has none. */
typedef struct {
  Region *region;
  const Operation *index; /* the INDEX */
  const Operation *gate;
} Address;

struct Operation {
  Node *node;
  guint position;
  const Operation **sources;
  Value *values;   /* each thread's lanes in turn; NULL for an effect or a pointer */
  Address address; /* of a pointer */
  guint end;       /* of a RANGE or an IF: the position of what closes it */
  guint *active;   /* of a RANGE or an IF: the threads that are in its block */
  guint n_active;
  const Operation *outer; /* the RANGE or IF around it, or the machine's root */
};

typedef struct {
  const Program *program;
  guint kernel;
  Memory *memory;
  guint8 **written; /* by slot, as in a Region */
  GString *log;     /* NULL if values are not listed */
  GlobalReads *reads;
  Grid grid;
  gint64 group[LAUNCH_DIMS];
  guint threads;
  Operation root; /* stands for the block of the whole kernel */
  Operation *operations;
  guint n_operations;
  GPtrArray *private_regions;
  guint64 phase; /* counts barriers and work-groups */
  Arena *arena;
  gsize allocated;
  GError **error;
} Machine;

static inline Value *operation_values(const Operation *operation, guint thread) {
  return operation->values + (gsize)thread * operation->node->dtype.lanes;
}

static inline Wide operation_integer(const Operation *operation, guint thread, guint lane) {
  return value_to_wide(node_scalar(operation->node), operation_values(operation, thread)[lane]);
}

/* load.c: fills in the operations. */
gboolean machine_load(Machine *machine, Node *linear);

/* report.c */

/* Fails with ERROR_RUN, naming the instruction and where `thread` has got to. */
gboolean machine_fault(const Machine *machine, const Operation *operation, guint thread,
                       const char *format, ...) G_GNUC_PRINTF(4, 5);
void machine_log(Machine *machine, const Operation *operation);
/* "the buffer 'x'", "local memory 0". Free it. */
char *region_describe(const Machine *machine, const Region *region);

/* access.c: a LOAD or a STORE by one thread. */
gboolean machine_access(Machine *machine, const Operation *operation, guint thread);

/* warp.c: a WMMA by every warp. */
gboolean machine_multiply(Machine *machine, const Operation *operation);
