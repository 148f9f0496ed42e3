#include "core/tinygrad/pickle/uop.h"

/* How far keys may run ahead of their count, as when a program clears the table midway. */
enum { SPARE_KEYS = 16 << 20 };

/* Positions among the arguments of a DType, and then of a PtrDType. */
enum {
  TYPE_NAME = 2,
  TYPE_COUNT = 4,
  TYPE_SCALAR,
  TYPE_BASE,
  TYPE_SPACE,
  TYPE_POINTERS,
  TYPE_SIZE,
  TYPE_IMAGE_SHAPE,
};

struct UopTable {
  PyValue fields;
  guint32 *positions; /* by key, plus 1 */
  gsize n_keys;
};

static gboolean is_key(const UopTable *table, PyValue value) {
  return value.kind == PY_INT && (guint64)value.integer < table->n_keys;
}

/* tinygrad counts its keys from 0. */
UopTable *uop_table_new(PyValue uop_fields) {
  gsize n_keys = (gsize)py_count(uop_fields) + SPARE_KEYS;
  UopTable *table = g_new(UopTable, 1);
  *table = (UopTable){uop_fields, g_new0(guint32, n_keys), n_keys};
  for (guint32 i = 0; i < uop_table_size(table); i++)
    if (is_key(table, py_item(uop_fields, 2 * i)))
      table->positions[py_item(uop_fields, 2 * i).integer] = i + 1;
  return table;
}

void uop_table_free(UopTable *table) {
  g_free(table->positions);
  g_free(table);
}

guint32 uop_table_size(const UopTable *table) {
  return py_count(table->fields) / 2;
}

static gboolean read_fields(PyValue fields, guint32 time, Uop *uop) {
  if (fields.kind != PY_TUPLE || fields.length < 3 || fields.items[2].kind != PY_TUPLE)
    return FALSE;
  *uop = (Uop){fields.items[0],
               fields.items[1],
               fields.items[2],
               py_item(fields, 3),
               py_item(fields, 4),
               fields.items,
               time};
  return TRUE;
}

gboolean uop_table_at(const UopTable *table, guint32 position, Uop *uop) {
  return position < uop_table_size(table) &&
         read_fields(py_item(table->fields, 2 * position + 1), position + 1, uop);
}

gboolean uop_table_find(const UopTable *table, PyValue reference, Uop *uop) {
  if (is_key(table, reference))
    return uop_table_at(table, table->positions[reference.integer] - 1, uop);
  return py_is_a(reference, "UOp") && read_fields(reference.object->args, 0, uop);
}

static const char *our_spelling(const char *name) {
  static const char *const SPELLINGS[][2] = {
      {"float", "float32"},
      {"int", "int32"},
      {"signed char", "int8"},
      {"char", "int8"},
      {"unsigned char", "uint8"},
      {"short", "int16"},
      {"unsigned short", "uint16"},
      {"unsigned int", "uint32"},
      {"long", "int64"},
      {"unsigned long", "uint64"},
      {"half", "float16"},
      {"__bf16", "bfloat16"},
      {"double", "float64"},
      {"float8_e4m3", "fp8e4m3"},
      {"float8_e5m2", "fp8e5m2"},
  };
  for (guint i = 0; i < G_N_ELEMENTS(SPELLINGS); i++)
    if (g_str_equal(name, SPELLINGS[i][0]))
      return SPELLINGS[i][1];
  return name;
}

static gint64 integer_or(PyValue value, gint64 otherwise) {
  return value.kind == PY_INT ? value.integer : otherwise;
}

gboolean uop_is_type(PyValue value) {
  return value.kind == PY_OBJECT && g_str_has_suffix(value.object->class_name, "DType");
}

UopType uop_type(PyValue dtype) {
  UopType type = {.is_pointer = uop_is_type(py_arg(dtype, TYPE_BASE)),
                  .is_image = py_is_a(dtype, "ImageDType"),
                  .space = py_arg(dtype, TYPE_SPACE),
                  .image_shape = py_arg(dtype, TYPE_IMAGE_SHAPE),
                  .n_pointers = integer_or(py_arg(dtype, TYPE_POINTERS), 1),
                  .size = integer_or(py_arg(dtype, TYPE_SIZE), -1)};
  PyValue value = type.is_pointer ? py_arg(dtype, TYPE_BASE) : dtype;
  PyValue scalar = uop_is_type(py_arg(value, TYPE_SCALAR)) ? py_arg(value, TYPE_SCALAR) : value;
  PyValue name = py_arg(scalar, TYPE_NAME);
  type.scalar = name.kind == PY_STR && name.length < 64 ? our_spelling(name.text) : "?";
  type.count = integer_or(py_arg(value, TYPE_COUNT), 1);
  return type;
}
