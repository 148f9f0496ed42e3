/* tinygrad's nodes and types as they lie in a pickle. */
#pragma once

#include "core/tinygrad/pickle/pickle.h"

typedef struct {
  PyValue op, dtype, src, arg, tag;
  gconstpointer identity;
  /* A node enters `uop_fields` when a rewrite first meets it, so its place there tells the time. */
  guint32 time;
} Uop;

typedef struct UopTable UopTable;

UopTable *uop_table_new(PyValue uop_fields);
void uop_table_free(UopTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UopTable, uop_table_free)

guint32 uop_table_size(const UopTable *table);
/* Both fail on what is not a node. A `reference` is a key of `uop_fields`, or a UOp object. */
gboolean uop_table_at(const UopTable *table, guint32 position, Uop *uop);
gboolean uop_table_find(const UopTable *table, PyValue reference, Uop *uop);

/* A DType, a PtrDType or an ImageDType. */
typedef struct {
  const char *scalar; /* in our spelling if we have the type; "?" if this is no type */
  gint64 count;       /* its lanes, or for a pointer those of what it points to */
  gboolean is_pointer, is_image;
  PyValue space, image_shape;
  gint64 n_pointers, size;
} UopType;

UopType uop_type(PyValue dtype);
gboolean uop_is_type(PyValue value);
