/* Everything outside a graph that its evaluation depends on or changes: variables, memory, the
 * turns of loops that it does not close, and how much work it may do.
 *
 * What a world is not told, it asks of its chooser. Writes go to an overlay, never to the arrays.
 */
#pragma once

#include "core/eval/cell_map.h"
#include "core/program/memory.h"

typedef enum {
  UNKNOWN_VARIABLE,   /* of a DEFINE_VAR */
  UNKNOWN_TURN,       /* of a RANGE or a SPECIAL */
  UNKNOWN_UNROLLED,   /* the position along the unrolled axis `place.position` */
  UNKNOWN_COORDINATE, /* of the chosen element of a tensor, along the axis `place.position` */
  UNKNOWN_MEMORY,     /* the element `place.position` of a buffer */
  UNKNOWN_OPAQUE,     /* the value of a node that is not looked into */
} UnknownKind;

typedef struct {
  UnknownKind kind;
  Place place; /* the same for the same unknown in any graph */
  Node *node;  /* NULL for an unrolled axis */
  ScalarType type;
  gboolean bounded;
  gint64 min, max;
} Unknown;

/* Gives the same value whenever it is asked about one place, in whatever type it first chose. */
typedef Cell (*Chooser)(const Unknown *unknown, gpointer data);

typedef enum {
  EXTENT_WHOLE,        /* every thread, every turn and every element */
  EXTENT_ONE_THREAD,   /* every turn, in a chosen thread or its work-group */
  EXTENT_SOME_OUTPUTS, /* the same, but a chosen turn of each loop that spreads over an output */
  EXTENT_FEW_TURNS,    /* a turn or two of every loop: comparable, but not the true value */
} Extent;

typedef enum {
  OUTCOME_DONE,
  OUTCOME_VACUOUS,     /* a loop or an IF that the root is inside does not run */
  OUTCOME_EXHAUSTED,   /* the budget ran out */
  OUTCOME_BAD_ACCESS,  /* out of bounds, to memory that was never written, or in a race */
  OUTCOME_MEANINGLESS, /* the graph breaks a rule of the IR */
  OUTCOME_UNKNOWN,     /* what it does depends on an UNKNOWN */
} Outcome;

/* What the key of a written place stands for. */
typedef enum {
  REGION_GLOBAL,
  REGION_LOCAL,
  REGION_REGISTER,
  REGION_SINK,   /* the value of a SINK's source */
  REGION_OPAQUE, /* that an effect which is not looked into has happened */
} Region;

typedef struct {
  const Program *program; /* with `memory`; both may be NULL */
  const Memory *memory;
  Chooser choose; /* may be NULL */
  gpointer chooser_data;

  Extent extent;
  gboolean whole_group; /* run a chosen thread's whole work-group, even if it needs no other */
  gboolean in_kernel;   /* an ASSIGN that a tensor reads is an earlier kernel, and is in memory */
  Errors errors;
  gint64 budget; /* lanes of nodes still to compute */

  CellMap writes;  /* what outlives a work-group */
  CellMap scratch; /* local memory and registers, as the last work-group left them */
  /* In a whole run, who is running, and who has used each element of a buffer that is both read and
   * written. */
  gint64 worker;
  CellMap users;
  Outcome outcome;
  char *problem; /* what went wrong, for the last three outcomes */
} World;

/* Forgets the writes and the outcome. */
void world_reset(World *world);
void world_clear(World *world);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(World, world_clear)

/* Both keep the first outcome, and return FALSE. */
gboolean world_stop(World *world, Outcome outcome);
gboolean world_fail(World *world, Outcome outcome, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Turns an outcome other than OUTCOME_DONE into ERROR_RUN. */
gboolean world_is_done(const World *world, GError **error);

static inline gboolean world_spend(World *world, gint64 work) {
  world->budget -= work;
  return world->budget >= 0 ? world->outcome == OUTCOME_DONE : world_stop(world, OUTCOME_EXHAUSTED);
}

Cell world_variable(World *world, Node *variable);
/* From 0 to `count - 1`. With no turns to choose from, the outcome is OUTCOME_VACUOUS. */
gint64 world_turn(World *world, Node *range_or_special, gint64 count);
gint64 world_unrolled(World *world, gint64 axis, gint64 count);
gint64 world_coordinate(World *world, Node *tensor, guint axis, gint64 count);
/* `context` tells one lane, element or turn of `node` from another. */
Cell world_opaque(World *world, Node *node, guint64 context);

/* `thread` matters to registers only, and is 0 for the chosen one. */
guint64 region_key(Region region, gint64 id, guint thread);
/* Of a DEFINE or a BUFFER. */
guint64 buffer_key(Node *buffer, guint thread);
Region key_region(guint64 key);
gint64 key_id(guint64 key);
guint key_thread(guint64 key);

/* Names for people, such as "x[3]", "L2" and "gidx0". Free them. `program` may be NULL. */
char *buffer_name(guint64 key, const Program *program);
char *place_name(Place place, const Program *program);
char *turn_name(Node *range_or_special);
char *unrolled_name(gint64 axis);
char *unknown_name(const Unknown *unknown, const Program *program);

/* An element as it was before anything was written. */
Cell world_initial(World *world, Node *buffer, gint64 position);
Cell world_load(World *world, Node *buffer, guint thread, gint64 position, ScalarType type);
/* Fails if another worker has used the element, and either of the two writes. Nothing orders them.
 */
void world_note_use(World *world, Node *buffer, gint64 position, gboolean writes);
void world_store(World *world, Node *buffer, guint thread, gint64 position, Cell cell);
