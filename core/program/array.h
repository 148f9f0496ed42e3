/* Dense row-major arrays, and NumPy's .npy files. */
#pragma once

#include "core/ir/node.h"

#define MAX_ARRAY_BYTES (G_GUINT64_CONSTANT(4) << 30)

enum { ARRAY_ALIGNMENT = 64 };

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
/* The same array, with one more owner to free it. None of them may then change it. */
Array *array_share(Array *array);
void array_free(Array *array);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Array, array_free)

static inline gsize array_bytes(const Array *array) {
  return array->count * scalar_size(array->type);
}

/* The size that such an array would have. Fails if it is too large. */
gboolean array_measure(ScalarType type, guint rank, const gint64 *shape, gsize *bytes,
                       GError **error);
/* As Python writes it: "(2, 3)", "(5,)". */
char *array_shape_text(guint rank, const gint64 *shape);

/* Zeroed bytes, aligned like an array's, for free(). NULL if memory is short. */
gpointer vector_memory_new(gsize bytes);

/* Either order and endianness. `name` is for messages. */
Array *npy_decode(const char *name, GBytes *bytes, GError **error);
/* Version 1, C order. Types that NumPy lacks are widened to float32. */
GBytes *npy_encode(const Array *array);
