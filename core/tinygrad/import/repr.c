/* Python values as text. */
#include <string.h>

#include "core/dialect/infix.h"
#include "core/ir/arg.h"
#include "core/tinygrad/import/import.h"
#include "core/tinygrad/import/tinygrad.h"

enum { MAX_VALUE_DEPTH = 40, MAX_VALUE_BYTES = 256 * 1024, MAX_NAME_BYTES = 1000 };
enum { MAX_STRING_SHOWN = 400, MAX_INFIX_SHOWN = 80, CHECKSUM_DIGITS = 8 };

char *text_without_colours(PyValue string) {
  const char *text = string.text;
  gsize length = MIN(string.length, MAX_NAME_BYTES);
  g_autoptr(GString) plain = g_string_new(NULL);
  for (gsize i = 0; i < length && text[i] != '\0'; i++) {
    if (text[i] != '\033')
      g_string_append_c(plain, text[i]);
    else if (text[i + 1] == '[')
      i += 2 + strspn(text + i + 2, "0123456789;");
  }
  return g_utf8_make_valid(plain->str, -1);
}

char *import_plain_text(Import *import, PyValue text) {
  if (text.kind != PY_STR || !import_spend(import, text.length))
    return g_strdup("");
  return text_without_colours(text);
}

/* Values that are shown in part must still tell their nodes apart. */
static void append_summary(GString *out, PyValue data) {
  g_autofree char *checksum =
      g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)data.text, data.length);
  g_string_append_printf(out, "<%u bytes, %.*s>", data.length, CHECKSUM_DIGITS, checksum);
}

static void append_string(Import *import, GString *out, PyValue string) {
  g_autofree char *plain = import_plain_text(import, string);
  gboolean whole = string.length <= MAX_NAME_BYTES && g_utf8_strlen(plain, -1) <= MAX_STRING_SHOWN;
  if (!whole && g_utf8_strlen(plain, -1) > MAX_INFIX_SHOWN)
    *g_utf8_offset_to_pointer(plain, MAX_INFIX_SHOWN) = '\0';
  g_autofree char *single_line = g_strdelimit(g_strdup(plain), "\n\t", ' ');
  arg_append_quoted(out, single_line);
  if (!whole)
    append_summary(g_string_append(out, "…"), string);
}

static void append_long(GString *out, PyValue number) {
  if (number.length > sizeof(Wide) - 1) {
    append_summary(out, number);
    return;
  }
  Wide value = (gint8)number.text[number.length - 1];
  for (guint32 i = number.length - 1; i-- > 0;)
    value = value * 256 + (guint8)number.text[i];
  wide_append(out, value);
}

static gboolean has_room(Import *import, GString *out) {
  if (out->len < MAX_VALUE_BYTES && import->nesting < MAX_VALUE_DEPTH)
    return import->error == NULL;
  import->cut_argument = TRUE;
  if (!g_str_has_suffix(out->str + out->len - MIN(out->len, 8), "…"))
    g_string_append(out, "…");
  return FALSE;
}

static void append_items(Import *import, GString *out, PyValue items) {
  for (guint32 i = 0; i < py_count(items) && has_room(import, out); i++) {
    if (i > 0)
      g_string_append_c(out, items.kind == PY_DICT && i % 2 == 1 ? ':' : ',');
    import_append_value(import, out, py_item(items, i));
  }
}

static void append_container(Import *import, GString *out, PyValue container) {
  const char *brackets = container.kind == PY_TUPLE  ? "()"
                         : container.kind == PY_LIST ? "[]"
                                                     : "{}";
  g_string_append_c(out, brackets[0]);
  append_items(import, out, container);
  g_string_append_c(out, brackets[1]);
}

/* A symbolic size reads best as a formula; anything else is a node of the trace, by its id. */
static void append_node(Import *import, GString *out, PyValue reference) {
  gboolean names_nodes = import->names_nodes;
  import->names_nodes = FALSE;
  TraceId id = import_node(import, reference);
  import->names_nodes = names_nodes;
  if (id == TRACE_NONE)
    return;
  const TraceNode *node = trace_node(import->trace, id);
  if (import->names_nodes ||
      (strstr(node->dtype, "int") == NULL && strstr(node->dtype, "index") == NULL)) {
    g_string_append_printf(out, "%%%u", id);
    return;
  }
  g_autofree char *formula = infix_text(&tinygrad_ops, import->trace, id, MAX_INFIX_SHOWN);
  g_string_append_printf(out, "(%s)", formula);
}

static gboolean says_nothing(PyValue value) {
  return value.kind == PY_NONE || (value.kind == PY_TUPLE && value.length == 0) ||
         (value.kind == PY_STR && value.length == 0);
}

static void append_fields(Import *import, GString *out, PyValue object) {
  PyValue fields = py_fields(object);
  for (guint32 i = 0; i < py_count(fields) && has_room(import, out); i += 2) {
    PyValue value = py_item(fields, i + 1);
    g_autofree char *key = import_plain_text(import, py_item(fields, i));
    if (!import_spend(import, 1) || says_nothing(value))
      continue;
    g_string_append_printf(out, "%s%s=", out->str[out->len - 1] == '(' ? "" : " ", key);
    gboolean is_ast = py_is_a(object, "Kernel") && g_str_equal(key, "ast"),
             named = import->names_nodes;
    import->names_nodes = is_ast || py_is_a(object, "BasicBlock");
    (is_ast ? append_node : import_append_value)(import, out, value);
    import->names_nodes = named;
  }
}

static void append_instance(Import *import, GString *out, PyValue object) {
  g_string_append_printf(out, "%s(", object.object->class_name);
  append_items(import, out, object.object->args);
  PyValue state = object.object->state;
  if (state.kind == PY_DICT)
    append_fields(import, out, object);
  else if (state.kind != PY_NONE)
    import_append_value(import, g_string_append(out, py_count(object.object->args) > 0 ? " " : ""),
                        state);
  g_string_append_c(out, ')');
}

/* Axis types and address spaces are in lower case, as ours are. */
static gboolean append_enum(Import *import, GString *out, PyValue member) {
  gboolean is_ours = py_is_a(member, "AxisType") || py_is_a(member, "AddrSpace");
  const char *name = is_ours ? enum_name(import->names, member) : NULL;
  g_autofree char *lower = name == NULL ? NULL : g_ascii_strdown(name, -1);
  if (lower != NULL)
    g_string_append(out, lower);
  return lower != NULL;
}

static void append_object(Import *import, GString *out, PyValue object) {
  if (py_is_a(object, "ConstFloat"))
    import_append_value(import, out, py_arg(object, 0));
  else if (py_is_a(object, "InvalidType"))
    g_string_append(out, "Invalid");
  else if (py_is_a(object, "Ops"))
    g_string_append(out, enum_op_name(import->names, object));
  else if (py_is_a(object, "UOp"))
    append_node(import, out, object);
  else if (uop_is_type(object))
    g_string_append(out, import_type_text(import, object));
  else if (!append_enum(import, out, object))
    append_instance(import, out, object);
}

static void append_plain_value(GString *out, PyValue value) {
  if (value.kind == PY_NONE)
    g_string_append(out, "None");
  else if (value.kind == PY_BOOL)
    g_string_append(out, value.integer != 0 ? "True" : "False");
  else if (value.kind == PY_INT)
    wide_append(out, value.integer);
  else if (value.kind == PY_FLOAT)
    value_append(out, TYPE_FLOAT64, (Value){.f = value.real});
  else if (value.kind == PY_LONG)
    append_long(out, value);
  else if (value.kind == PY_BYTES)
    append_summary(out, value);
  else
    g_string_append(out, value.text);
}

void import_append_value(Import *import, GString *out, PyValue value) {
  gboolean is_data = value.kind == PY_BYTES || value.kind == PY_LONG;
  if (!import_spend(import, 8 + (is_data ? value.length : 0)) || !has_room(import, out))
    return;
  import->nesting++;
  if (value.kind == PY_STR)
    append_string(import, out, value);
  else if (value.kind == PY_OBJECT)
    append_object(import, out, value);
  else if (value.kind >= PY_TUPLE && value.kind <= PY_DICT)
    append_container(import, out, value);
  else
    append_plain_value(out, value);
  import->nesting--;
}

static void append_lanes(GString *out, gint64 count) {
  if (count != 1)
    g_string_append_printf(out, "x%" G_GINT64_FORMAT, count);
}

static char *type_text(Import *import, PyValue dtype) {
  UopType type = uop_type(dtype);
  GString *out = g_string_new(NULL);
  if (type.is_pointer) {
    if (type.is_image || !append_enum(import, out, type.space))
      g_string_append(out, type.is_image ? "image" : "pointer");
    g_string_append_c(out, '<');
  }
  append_lanes(g_string_append(out, type.scalar), type.count);
  if (type.is_pointer)
    append_lanes(g_string_append_c(out, '>'), type.n_pointers);
  return g_string_free(out, FALSE);
}

const char *import_type_text(Import *import, PyValue dtype) {
  char *text = g_hash_table_lookup(import->type_texts, py_identity(dtype));
  if (text == NULL) {
    text = type_text(import, dtype);
    g_hash_table_insert(import->type_texts, (gpointer)py_identity(dtype), text);
  }
  return text;
}
