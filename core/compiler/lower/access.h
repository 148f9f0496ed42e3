/* One access to adjacent elements of a buffer, whichever way the graph spells its address. */
#pragma once

#include "core/ir/node.h"

/* Lanes that are at most this many elements apart can load one run, with the gaps in it. */
enum { MAX_RUN_STRIDE = 4 };

/* `root + constant`. */
typedef struct {
  Node *root; /* NULL for 0 */
  gint64 constant;
} Offset;

Offset offset_parse(Node *scalar);
Node *offset_build(Store *store, Offset offset);
/* Whether it is provably a multiple of `divisor`. */
gboolean offset_is_multiple(Offset offset, guint divisor);

typedef struct {
  Node *buffer;
  Offset offset;
  Node *gate; /* NULL, one bool, or one for each element */
  guint width;
} Access;

/* Reads a scalar INDEX, a masked one, or a wide CAST of a scalar one. */
gboolean access_read(Node *address, Access *access);
Node *access_build(Store *store, Access access);
/* `width` of its elements, from `first` on. */
Access access_slice(Store *store, Access access, guint first, guint width);
