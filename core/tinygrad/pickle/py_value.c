/* Looking into the values of a pickle. */
#include "core/tinygrad/pickle/pickle.h"

/* An object with more fields is not searched to its end, which keeps every look-up cheap. */
enum { MAX_FIELDS = 64 };

PyValue py_arg(PyValue object, guint32 position) {
  return object.kind == PY_OBJECT ? py_item(object.object->args, position) : (PyValue){PY_NONE};
}

PyValue py_fields(PyValue object) {
  gboolean has_fields = object.kind == PY_OBJECT && object.object->state.kind == PY_DICT;
  return has_fields ? object.object->state : (PyValue){PY_NONE};
}

PyValue py_entry(PyValue dict, const char *key) {
  for (guint32 i = 0; dict.kind == PY_DICT && i < MIN(py_count(dict), 2 * MAX_FIELDS); i += 2)
    if (g_strcmp0(py_string(py_item(dict, i)), key) == 0)
      return py_item(dict, i + 1);
  return (PyValue){PY_NONE};
}

PyValue py_field(PyValue object, const char *name) {
  return py_entry(py_fields(object), name);
}

const char *py_string(PyValue value) {
  return value.kind == PY_STR ? value.text : NULL;
}

gconstpointer py_identity(PyValue value) {
  if (value.kind == PY_OBJECT)
    return value.object;
  if (value.kind == PY_TUPLE)
    return value.items;
  if (py_has_list(value))
    return value.list;
  return value.kind == PY_STR || value.kind == PY_BYTES ? value.text : NULL;
}

gboolean py_is_a(PyValue value, const char *class_name) {
  return value.kind == PY_OBJECT && g_str_equal(value.object->class_name, class_name);
}
