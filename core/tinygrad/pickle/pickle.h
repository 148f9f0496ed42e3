/* Python's pickle format, protocols 2 to 5, read as plain data. Where Python would import a class
 * and call it, this keeps the class's name and the arguments. Values may be shared and cyclic. */
#pragma once

#include <glib.h>

#define MAX_PICKLE_BYTES (G_GUINT64_CONSTANT(2) << 30)
/* Real traces pack to a quarter or so. */
enum { MAX_GZIP_RATIO = 100, MAX_PICKLE_DEPTH = 4 << 20 };

typedef enum {
  PY_NONE,
  PY_BOOL,
  PY_INT,
  PY_LONG, /* beyond 64 bits with a sign: `length` bytes of two's complement, lowest first */
  PY_FLOAT,
  PY_STR,
  PY_BYTES,
  PY_TUPLE,
  PY_LIST,
  PY_SET,
  PY_DICT, /* its items are a key, a value, a key… */
  PY_CLASS,
  PY_OBJECT,
} PyKind;

typedef struct PyList PyList;
typedef struct PyObject PyObject;

typedef struct PyValue {
  PyKind kind;
  guint32 length; /* of text, bytes or a tuple */
  union {
    gint64 integer;
    gdouble real;
    const char *text; /* ends in a zero, but for bytes. A class's name lacks its module */
    const struct PyValue *items;
    PyList *list;
    PyObject *object;
  };
} PyValue;

struct PyList {
  PyValue *items;
  guint32 length, capacity;
};

struct PyObject {
  const char *class_name;
  PyValue args;  /* what the class was called with. An enum member has its number or its name */
  PyValue state; /* usually a dict of fields */
};

typedef struct Pickle Pickle;

/* A pickle, or gzip, which may hold one. */
gboolean pickle_recognize(GBytes *bytes);

Pickle *pickle_read(GBytes *bytes, GError **error);
void pickle_free(Pickle *pickle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pickle, pickle_free)

PyValue pickle_root(const Pickle *pickle);
/* In bytes, unpacked. */
gsize pickle_size(const Pickle *pickle);

/* These take any value, and give 0, None or NULL where it has no such part. */

static inline gboolean py_has_list(PyValue value) {
  return value.kind == PY_LIST || value.kind == PY_SET || value.kind == PY_DICT;
}

static inline guint32 py_count(PyValue container) {
  return container.kind == PY_TUPLE ? container.length
         : py_has_list(container)   ? container.list->length
                                    : 0;
}

static inline PyValue py_item(PyValue container, guint32 position) {
  if (position >= py_count(container))
    return (PyValue){PY_NONE};
  return py_has_list(container) ? container.list->items[position] : container.items[position];
}

PyValue py_arg(PyValue object, guint32 position);
/* The dict of an object's fields. */
PyValue py_fields(PyValue object);
/* Of a dict whose keys are strings. */
PyValue py_entry(PyValue dict, const char *key);
PyValue py_field(PyValue object, const char *name);
const char *py_string(PyValue value);
/* What tells a container, an object or a string from an equal one. */
gconstpointer py_identity(PyValue value);

gboolean py_is_a(PyValue value, const char *class_name);

static inline gboolean py_is_sequence(PyValue value) {
  return value.kind == PY_TUPLE || value.kind == PY_LIST;
}

static inline gboolean py_is_true(PyValue value) {
  return value.kind == PY_BOOL && value.integer != 0;
}
