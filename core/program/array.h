/* Dense row-major arrays, and NumPy's .npy files. */
#pragma once

#include "core/ir/node.h"

#define MAX_ARRAY_BYTES (G_GUINT64_CONSTANT(4) << 30)

typedef struct {
  ScalarType type;
  guint rank;
  gint64 shape[MAX_RANK];
  gsize count;
  gpointer data; /* aligned for any vector, and never NULL */
} Array;

/* Zeroed. Fails if it is too large, or memory is short. */
Array *array_new(ScalarType type, guint rank, const gint64 *shape, GError **error);
Array *array_copy(const Array *array);
void array_free(Array *array);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Array, array_free)

/* Either order and endianness. `name` is for messages. */
Array *npy_decode(const char *name, GBytes *bytes, GError **error);
/* Version 1, C order. Types that NumPy lacks are widened to float32. */
GBytes *npy_encode(const Array *array);
