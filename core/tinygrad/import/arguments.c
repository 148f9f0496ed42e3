/* The arguments of tinygrad's ops in our spelling. Each function declines, having written nothing,
 * an argument of a form that it does not know; that is then shown as it is. */
#include "core/tinygrad/import/import.h"

enum { MAX_AXES_SPELLED = 64 };

typedef gboolean Spelling(Import *import, GString *out, const Uop *uop);

static GString *begin_field(GString *out, const char *key) {
  g_string_append_printf(out, "%s%s=", out->len > 0 ? " " : "", key);
  return out;
}

static void append_field(Import *import, GString *out, const char *key, PyValue value) {
  if (value.kind != PY_NONE)
    import_append_value(import, begin_field(out, key), value);
}

static gboolean append_tuple_as(Import *import, GString *out, PyValue tuple,
                                const char *const *keys) {
  if (tuple.kind != PY_TUPLE || tuple.length != g_strv_length((GStrv)keys))
    return FALSE;
  for (guint32 i = 0; i < tuple.length; i++)
    append_field(import, out, keys[i], tuple.items[i]);
  return TRUE;
}

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

static gboolean spell_variable(Import *import, GString *out, const Uop *uop) {
  return append_tuple_as(import, out, uop->arg, KEYS("name", "min", "max"));
}

static gboolean spell_special(Import *import, GString *out, const Uop *uop) {
  if (uop->arg.kind != PY_STR)
    return append_tuple_as(import, out, uop->arg, KEYS("name", "size"));
  append_field(import, out, "name", uop->arg);
  return TRUE;
}

/* A range that was split has several numbers. */
static gboolean spell_range(Import *import, GString *out, const Uop *uop) {
  guint32 count = py_count(uop->arg);
  if (uop->arg.kind == PY_INT) {
    append_field(import, out, "id", uop->arg);
    return TRUE;
  }
  if (count < 2 || count > MAX_AXES_SPELLED || !py_is_a(py_item(uop->arg, count - 1), "AxisType"))
    return FALSE;
  append_field(import, out, "id", py_item(uop->arg, 0));
  for (guint32 i = 1; i + 1 < count; i++)
    import_append_value(import, g_string_append_c(out, '_'), py_item(uop->arg, i));
  append_field(import, out, "axis", py_item(uop->arg, count - 1));
  return TRUE;
}

static void append_pointer_size(Import *import, GString *out, const Uop *uop) {
  UopType type = uop_type(uop->dtype);
  if (type.is_pointer && type.size >= 0)
    g_string_append_printf(begin_field(out, "size"), "%" G_GINT64_FORMAT, type.size);
  if (type.is_image)
    append_field(import, out, "shape", type.image_shape);
}

static void append_parameter_field(Import *import, GString *out, const char *key, PyValue value) {
  if (g_str_equal(key, "dtype") || (value.kind == PY_BOOL && !py_is_true(value)))
    return;
  if (!g_str_equal(key, "vmin_vmax") || !append_tuple_as(import, out, value, KEYS("min", "max")))
    append_field(import, out, g_str_equal(key, "addrspace") ? "space" : key, value);
}

static gboolean spell_parameter(Import *import, GString *out, const Uop *uop) {
  if (uop->arg.kind != PY_INT && !py_is_a(uop->arg, "ParamArg"))
    return FALSE;
  if (uop->arg.kind == PY_INT)
    append_field(import, out, "slot", uop->arg);
  PyValue fields = py_fields(uop->arg);
  for (guint32 i = 0; i < MIN(py_count(fields), 2 * MAX_AXES_SPELLED); i += 2) {
    g_autofree char *key = import_plain_text(import, py_item(fields, i));
    append_parameter_field(import, out, key, py_item(fields, i + 1));
  }
  append_pointer_size(import, out, uop);
  return TRUE;
}

static gboolean spell_buffer(Import *import, GString *out, const Uop *uop) {
  if (uop->arg.kind != PY_INT)
    return spell_parameter(import, out, uop);
  append_field(import, out, "size", uop->arg);
  return TRUE;
}

static gboolean spell_scratch(Import *import, GString *out, const Uop *uop) {
  append_field(import, out, "id", py_count(uop->arg) == 1 ? py_item(uop->arg, 0) : uop->arg);
  append_pointer_size(import, out, uop);
  return TRUE;
}

static gboolean spell_reduction(Import *import, GString *out, const Uop *uop) {
  if (append_tuple_as(import, out, uop->arg, KEYS("op", "axes", "fuse")))
    return TRUE;
  gboolean counts = py_item(uop->arg, 1).kind == PY_INT;
  return append_tuple_as(import, out, uop->arg,
                         counts ? KEYS("op", "leading") : KEYS("op", "axes"));
}

static gboolean is_list_of_pairs(PyValue list) {
  if (list.kind != PY_TUPLE || list.length > MAX_AXES_SPELLED)
    return FALSE;
  for (guint32 i = 0; i < list.length; i++)
    if (py_count(list.items[i]) != 2)
      return FALSE;
  return TRUE;
}

/* A list of pairs as two lists. */
static gboolean append_unzipped(Import *import, GString *out, PyValue pairs,
                                const char *const *keys) {
  if (!is_list_of_pairs(pairs))
    return FALSE;
  for (guint side = 0; side < 2; side++) {
    PyValue halves[MAX_AXES_SPELLED];
    for (guint32 i = 0; i < pairs.length; i++)
      halves[i] = py_item(pairs.items[i], side);
    append_field(import, out, keys[side], (PyValue){PY_TUPLE, pairs.length, .items = halves});
  }
  return TRUE;
}

static gboolean spell_unrolled(Import *import, GString *out, const Uop *uop) {
  return append_unzipped(import, out, uop->arg, KEYS("axes", "sizes"));
}

/* A stack of views is written one after another, that next to the buffer first. */
static gboolean spell_views(Import *import, GString *out, const Uop *uop) {
  PyValue views = py_field(uop->arg, "views");
  for (guint32 i = 0; i < MIN(py_count(views), MAX_AXES_SPELLED); i++) {
    PyValue view = py_item(views, i);
    g_string_append(out, i > 0 ? " then" : "");
    append_field(import, out, "offset", py_field(view, "offset"));
    append_field(import, out, "shape", py_field(view, "shape"));
    append_field(import, out, "strides", py_field(view, "strides"));
    append_unzipped(import, out, py_field(view, "mask"), KEYS("from", "to"));
  }
  return py_count(views) > 0;
}

/* Newer casts repeat their type. */
static gboolean spell_cast(Import *import, GString *out, const Uop *uop) {
  return py_identity(uop->arg) == py_identity(uop->dtype);
}

static const struct {
  const char *op;
  Spelling *spell;
} SPELLINGS[] = {
    {"RANGE", spell_range},
    {"CAST", spell_cast},
    {"BITCAST", spell_cast},
    {"DEFINE_VAR", spell_variable},
    {"SPECIAL", spell_special},
    {"PARAM", spell_parameter},
    {"DEFINE_GLOBAL", spell_parameter},
    {"BUFFER", spell_buffer},
    {"DEFINE_LOCAL", spell_scratch},
    {"DEFINE_REG", spell_scratch},
    {"REDUCE", spell_reduction},
    {"REDUCE_AXIS", spell_reduction},
    {"UNROLL", spell_unrolled},
    {"CONTRACT", spell_unrolled},
    {"VIEW", spell_views},
};

static gboolean spell(Import *import, GString *out, const char *op, const Uop *uop) {
  for (guint i = 0; i < G_N_ELEMENTS(SPELLINGS); i++)
    if (g_str_equal(op, SPELLINGS[i].op))
      return SPELLINGS[i].spell(import, out, uop);
  return FALSE;
}

void import_append_argument(Import *import, GString *out, const char *op, const Uop *uop) {
  if (uop->arg.kind != PY_NONE && !spell(import, out, op, uop))
    import_append_value(import, out, uop->arg);
  append_field(import, out, "tag", uop->tag);
  import_spend(import, out->len);
}
