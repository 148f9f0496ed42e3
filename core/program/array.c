#include "core/program/array.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "core/base/error.h"

enum { HUGE_PAGE_BYTES = 2 << 20 };

static gpointer allocate(gsize bytes) {
  gboolean huge = bytes >= HUGE_PAGE_BYTES;
  gpointer data = NULL;
  if (posix_memalign(&data, huge ? HUGE_PAGE_BYTES : ARRAY_ALIGNMENT, MAX(bytes, 1)) != 0)
    return NULL;
  /* A strided walk over small pages would time the TLB rather than the kernel. */
  if (huge)
    madvise(data, bytes, MADV_HUGEPAGE);
  return data;
}

gpointer vector_memory_new(gsize bytes) {
  gpointer data = allocate(bytes);
  return data != NULL ? memset(data, 0, bytes) : NULL;
}

char *array_shape_text(guint rank, const gint64 *shape) {
  GString *text = g_string_new("(");
  for (guint axis = 0; axis < rank; axis++)
    g_string_append_printf(text, "%s%" G_GINT64_FORMAT, axis > 0 ? ", " : "", shape[axis]);
  return g_string_free(g_string_append(text, rank == 1 ? ",)" : ")"), FALSE);
}

gboolean array_measure(ScalarType type, guint rank, const gint64 *shape, gsize *bytes,
                       GError **error) {
  Wide total = scalar_size(type);
  for (guint axis = 0; axis < rank; axis++)
    total = MIN(total * (guint64)shape[axis], (Wide)MAX_ARRAY_BYTES + 1);
  *bytes = (gsize)total;
  if (total <= (Wide)MAX_ARRAY_BYTES)
    return TRUE;
  g_autofree char *text = array_shape_text(rank, shape);
  return fail(error, ERROR_INPUT, "a %s array of shape %s is too large: the limit is %u GiB",
              scalar_name(type), text, (guint)(MAX_ARRAY_BYTES >> 30));
}

static Array *array_unfilled(ScalarType type, guint rank, const gint64 *shape, GError **error) {
  gsize bytes = 0;
  if (!array_measure(type, rank, shape, &bytes, error))
    return NULL;
  gpointer data = allocate(bytes);
  if (data == NULL) {
    g_autofree char *size = g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS);
    fail(error, ERROR_INPUT, "there is not enough memory for an array of %s", size);
    return NULL;
  }
  Array *array = g_atomic_rc_box_new(Array);
  *array = (Array){.type = type, .rank = rank, .data = data};
  array->count = bytes / MAX(scalar_size(type), 1);
  for (guint axis = 0; axis < rank; axis++)
    array->shape[axis] = shape[axis];
  return array;
}

Array *array_new(ScalarType type, guint rank, const gint64 *shape, GError **error) {
  Array *array = array_unfilled(type, rank, shape, error);
  if (array != NULL)
    memset(array->data, 0, array_bytes(array));
  return array;
}

Array *array_copy(const Array *array) {
  g_autoptr(GError) error = NULL;
  Array *copy = array_unfilled(array->type, array->rank, array->shape, &error);
  if (copy == NULL)
    g_error("%s", error->message);
  memcpy(copy->data, array->data, array_bytes(array));
  return copy;
}

Array *array_share(Array *array) {
  return g_atomic_rc_box_acquire(array);
}

static void array_clear(gpointer array) {
  free(((Array *)array)->data);
}

void array_free(Array *array) {
  if (array != NULL)
    g_atomic_rc_box_release_full(array, array_clear);
}
