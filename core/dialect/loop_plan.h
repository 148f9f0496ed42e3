/* How each node of one graph is to be written in a loop nest. For loops.c and its two helpers. */
#pragma once

#include "core/base/arena.h"
#include "core/dialect/schedule.h"

typedef enum {
  EDGE_NONE,  /* it only describes its user, or is the body of a call */
  EDGE_VALUE, /* it is written in its user's text */
  EDGE_ORDER, /* it happens first */
  EDGE_LOOP,  /* its user closes it */
} Edge;

typedef enum {
  WRITE_INLINE,  /* within its users' lines; an effect that only gathers others has none */
  WRITE_VALUE,   /* t0 = ... */
  WRITE_STORE,   /* a[i] = ... */
  WRITE_REDUCE,  /* sum0 = 0, and sum0 += ... in its loops */
  WRITE_STAGE,   /* stage0[i] = ... in its loops */
  WRITE_EFFECT,  /* barrier() */
  WRITE_SCRATCH, /* acc0 = empty(4) */
} Writing;

/* Loops, by the position of their RANGE or IF. */
typedef struct {
  guint count;
  const guint32 *at;
} Loops;

typedef struct {
  TraceId id;
  const TraceNode *node; /* for a function of the library, one that has its name for an op */
  const OpTraits *traits;
  gboolean is_void, is_call;
  CallForm call;
  Writing writing;
  const char *name; /* of a leaf or a loop; of any other once it has its line */
  guint32 loop;     /* of a loop: the first that has its name, since a pass may hold two */
  Loops open;       /* that it is inside, sorted */
  Loops closed;     /* outermost first */

  guint uses, width; /* how often it is written, and in about how many characters */
  gboolean is_place; /* it is an address, or is stored to */
  gboolean is_index; /* it is made of constants, variables and loops alone */
} Planned;

typedef struct {
  const Schedules *schedules;
  guint32 group; /* that the graph is of, or TRACE_NONE */
  Arena *arena;
  GArray *nodes; /* Planned, sources first and the root last */
  IdMap *positions;
} LoopPlan;

/* loop_plan.c */

LoopPlan *loop_plan_new(const Schedules *schedules, guint32 group, TraceId root);
void loop_plan_free(LoopPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LoopPlan, loop_plan_free)

static inline Planned *planned_at(const LoopPlan *plan, guint32 position) {
  return &g_array_index(plan->nodes, Planned, position);
}

/* NULL for a node that the nest does not show. */
static inline Planned *planned_of(const LoopPlan *plan, TraceId id) {
  guint32 position = id_map_get(plan->positions, id);
  return position != ID_NONE ? planned_at(plan, position) : NULL;
}

Edge plan_edge(const LoopPlan *plan, const Planned *user, guint32 position);
gboolean loops_contain(Loops loops, guint32 loop);
/* A SHRINK of one axis whose offset is an expression. */
gboolean is_moving_window(const LoopPlan *plan, const Planned *node);

/* loop_text.c */

/* Each node that has a name by now is written as that, unless it is `id` and `in_full` is set. */
void plan_append(GString *out, const LoopPlan *plan, TraceId id, gboolean in_full);
/* Of a REDUCE, without its loops: `x`, or `x.sum(axis=0)`. */
void plan_append_reduced(GString *out, const LoopPlan *plan, const Planned *reduce);
