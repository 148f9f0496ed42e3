/* What the debugger and the pictures may know of an op.
 *
 * They never compare an op's name. They ask the trace's dialect for its *traits*: the family that
 * gives it a colour, the role that it plays in a graph, and how it is written. An op that the
 * dialect does not list has no family and no role, and is drawn as a plain box, so every trace
 * opens. A role promises nothing about the number of sources, which come from a file. */
#pragma once

#include "core/ir/op.h"

typedef enum {
  FAMILY_OTHER, /* ops that we do not know */
  FAMILY_ARITHMETIC,
  FAMILY_INDEX, /* constants, counters and arithmetic on them */
  FAMILY_BUFFER,
  FAMILY_ACCESS,
  FAMILY_SHAPE,
  FAMILY_LANES,
  FAMILY_REDUCTION,
  FAMILY_CONTROL,
  N_FAMILIES,
} Family;

typedef enum {
  ROLE_NONE,
  ROLE_CONSTANT,
  ROLE_LABEL,       /* only says something of its user, such as its device */
  ROLE_DEFINITION,  /* declares a variable, or memory for a kernel */
  ROLE_PARAMETER,   /* is given by a caller; its sources only describe it */
  ROLE_BUFFER,      /* a tensor in memory; its sources only describe it */
  ROLE_LAUNCH_AXIS, /* a position in the launch */
  ROLE_LOOP,        /* opens a loop, and its first source is the count */
  ROLE_IF,          /* opens a block, and its first source is the condition */
  ROLE_INDEX,       /* a place in its first source, which is memory or a tensor */
  ROLE_ELEMENT,     /* a place in its first source, which is a tensor */
  ROLE_LOAD,
  ROLE_AFTER, /* its first source, once the others have happened */
  ROLE_CAST,
  ROLE_BITCAST,
  ROLE_PICK,    /* its argument lists lanes of its source */
  ROLE_VIEW,    /* its argument has a size and a stride for each axis */
  ROLE_SINK,    /* its sources are a graph's results */
  ROLE_LISTING, /* its sources are all of a program's instructions, in order */
} Role;

typedef struct {
  const char *names; /* the ops that have these traits, with spaces between them */
  Family family;
  Role role;
  gboolean gathers;      /* its sources are lanes or effects, side by side */
  gboolean closes_loops; /* those of its sources that open one, from `first_closed` on */
  guint first_closed;
  Op own;                 /* found for it: the op of our IR that has its name, or N_OPS */
  Operator symbol;        /* found for it, if there is such an op */
  const char *stem, *key; /* without a name, it is called `stem` and the field `key`: data0 */
} OpTraits;

typedef struct OpTable {
  const OpTraits *rows;       /* up to one without names */
  const struct OpTable *base; /* for the ops that `rows` leaves out, or NULL */
  GHashTable *by_name;        /* made when first asked */
} OpTable;

/* Those of our IR. */
extern OpTable own_ops;

/* Never NULL. Safe from any thread, and costs one look in a hash table. */
const OpTraits *op_traits(OpTable *table, const char *op);
