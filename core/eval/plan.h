/* A graph laid out as nested loops of tasks, each node in the innermost loop that it is inside.
 *
 * Unrolled axes are loops too: a CONTRACT or a STORE runs through them, and an UNROLL picks the
 * lanes of the current turn. A range that several nodes close is a loop for each of them. */
#pragma once

#include "core/base/arena.h"
#include "core/ir/arg.h"

typedef enum {
  TASK_COMPUTE,    /* a node, from its operands */
  TASK_LOOP,       /* over a RANGE, an IF, or an unrolled axis if `node` is NULL */
  TASK_FREE,       /* one of those that nothing closes; the world chooses the turn */
  TASK_LAUNCH,     /* a SPECIAL, or a RANGE whose turns are threads or work-groups */
  TASK_ACCUMULATE, /* adds a term to the REDUCE `target` */
  TASK_GATHER,     /* puts lanes into the CONTRACT `target` */
  TASK_TENSOR,     /* an element of a tensor */
  TASK_OPAQUE,     /* a node that is not looked into; the operands are the loops around it */
} TaskKind;

typedef struct Task {
  TaskKind kind;
  Node *node;
  struct Task **operands;
  guint n_operands;
  guint lanes;       /* a pointer has a cell for each element that it reaches */
  gsize cell;        /* where a thread keeps its lanes; a loop keeps its turn and its end */
  gsize accumulator; /* the same, for a REDUCE */
  struct Task *target;
  struct Task *loop, *next; /* the loop that holds it, and its successor there */
  struct Task *other;       /* the same node, in another loop */

  struct Task *first, *last; /* of a loop's body */
  gint64 axis, size;         /* of an unrolled axis; `axis` is also a TASK_LAUNCH's position */
  guint64 axis_bit;
  gboolean spreads_output; /* its turns write to different places of a global buffer */
  gboolean serves_group;   /* see sharing.h */
} Task;

enum { MAX_LAUNCH_AXES = 16 };

typedef struct {
  Arena *arena;
  Node *root;
  Task top; /* a loop of one turn around everything */
  Task *result;
  gsize n_cells, n_accumulators;
  Node *launch[MAX_LAUNCH_AXES];
  guint n_launch;
  gboolean is_collective;            /* it has a BARRIER or a WMMA */
  gboolean only_copies;              /* see sharing.h */
  GPtrArray *assigns;                /* the ASSIGNs under a SINK, sources first */
  GPtrArray *stores;                 /* every STORE to a global buffer */
  guint64 read_slots, written_slots; /* a bit for each global slot below 64 */
  GPtrArray *buffers;                /* every DEFINE, and the BUFFERs of those ASSIGNs */
  const char *problem;               /* why the graph has no meaning, or NULL */
} EvalPlan;

/* The nodes in `opaque`, which may be NULL, are leaves. */
EvalPlan *eval_plan_new(Node *root, GHashTable *opaque);
void eval_plan_free(EvalPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EvalPlan, eval_plan_free)

static inline guint64 slot_bit(Node *buffer) {
  gboolean has_bit = buffer != NULL && buffer->op == OP_DEFINE_GLOBAL && buffer->arg[ARG_SLOT] < 64;
  return has_bit ? G_GUINT64_CONSTANT(1) << buffer->arg[ARG_SLOT] : 0;
}

/* Whether the threads of one work-group differ along this launch axis. */
gboolean launch_axis_is_local(Node *axis);
