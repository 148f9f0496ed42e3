/* NumPy's .npy format: a magic string, a Python dict that gives the type, order and shape, and then
 * the elements. */
#include "core/base/error.h"
#include "core/program/array.h"

#define MAGIC "\x93NUMPY"
enum { MAGIC_BYTES = sizeof MAGIC - 1, VERSION_BYTES = 2, DATA_ALIGNMENT = 64 };
#define NATIVE_ORDER (G_BYTE_ORDER == G_LITTLE_ENDIAN ? '<' : '>')

static const char *const type_codes[N_SCALAR_TYPES] = {
    [TYPE_BOOL] = "b1",   [TYPE_INT8] = "i1",    [TYPE_INT16] = "i2",   [TYPE_INT32] = "i4",
    [TYPE_INT64] = "i8",  [TYPE_UINT8] = "u1",   [TYPE_UINT16] = "u2",  [TYPE_UINT32] = "u4",
    [TYPE_UINT64] = "u8", [TYPE_FLOAT16] = "f2", [TYPE_FLOAT32] = "f4", [TYPE_FLOAT64] = "f8",
};

typedef struct {
  ScalarType type;
  gboolean swapped, fortran_order;
  guint rank;
  gint64 shape[MAX_RANK];
  gsize data_offset;
} Header;

/* Reading the header */

static gboolean accept(const char **cursor, const char *token) {
  while (g_ascii_isspace(**cursor))
    (*cursor)++;
  if (strncmp(*cursor, token, strlen(token)) != 0)
    return FALSE;
  *cursor += strlen(token);
  return TRUE;
}

/* Where the value of `key` starts in the dict; the end of the text if it has none. */
static const char *value_of(const char *dict, const char *key) {
  const char *cursor = strstr(dict, key);
  if (cursor != NULL) {
    cursor += strlen(key);
    if ((accept(&cursor, "'") || accept(&cursor, "\"")) && accept(&cursor, ":"))
      return cursor;
  }
  return dict + strlen(dict);
}

static gboolean fail_on_key(const char *key, GError **error) {
  return fail(error, ERROR_INPUT, "the .npy header is damaged: it has no valid '%s'", key);
}

static gboolean parse_type(const char *cursor, Header *header, GError **error) {
  if (accept(&cursor, "["))
    return fail(error, ERROR_INPUT, "it holds records, not plain numbers; save one field of them");
  if (!accept(&cursor, "'") && !accept(&cursor, "\""))
    return fail_on_key("descr", error);
  header->swapped = (*cursor == '<' || *cursor == '>') && *cursor != NATIVE_ORDER;
  cursor += MIN(strspn(cursor, "<>|="), 1);
  g_autofree char *code = g_strndup(cursor, MIN(strcspn(cursor, "'\""), 16));
  for (header->type = 0; header->type < N_SCALAR_TYPES; header->type++)
    if (g_strcmp0(code, type_codes[header->type]) == 0)
      return TRUE;
  g_autofree char *shown = g_strescape(code, NULL);
  return fail(error, ERROR_INPUT,
              "its type '%s' is not a bool, an integer or a float of up to 64 bits; convert it "
              "with astype()",
              shown);
}

static gboolean parse_order(const char *cursor, Header *header, GError **error) {
  header->fortran_order = accept(&cursor, "True");
  return header->fortran_order || accept(&cursor, "False") || fail_on_key("fortran_order", error);
}

static gboolean parse_shape(const char *cursor, Header *header, GError **error) {
  if (!accept(&cursor, "("))
    return fail_on_key("shape", error);
  while (!accept(&cursor, ")")) {
    if (!g_ascii_isdigit(*cursor))
      return fail_on_key("shape", error);
    if (header->rank == MAX_RANK)
      return fail(error, ERROR_INPUT, "it has more axes than the limit of %d", MAX_RANK);
    char *end = NULL;
    header->shape[header->rank++] = g_ascii_strtoll(cursor, &end, 10);
    cursor = end;
    accept(&cursor, "L"); /* Python 2 marked long integers */
    accept(&cursor, ",");
  }
  return TRUE;
}

static gboolean check_magic(const guint8 *data, gsize size, GError **error) {
  if (size == 0)
    return fail(error, ERROR_INPUT, "the file is empty");
  if (size >= 2 && memcmp(data, "PK", 2) == 0)
    return fail(error, ERROR_INPUT, "it is an archive, such as .npz; save one array with np.save");
  if (size < MAGIC_BYTES + VERSION_BYTES || memcmp(data, MAGIC, MAGIC_BYTES) != 0)
    return fail(error, ERROR_INPUT, "it is not a .npy file");
  if (data[MAGIC_BYTES] < 1 || data[MAGIC_BYTES] > 3)
    return fail(error, ERROR_INPUT, "it is version %u of the .npy format; 1 to 3 can be read",
                data[MAGIC_BYTES]);
  return TRUE;
}

static gboolean parse_header(const guint8 *data, gsize size, Header *header, GError **error) {
  if (!check_magic(data, size, error))
    return FALSE;
  gsize start = MAGIC_BYTES + VERSION_BYTES + (data[MAGIC_BYTES] == 1 ? 2 : 4);
  gsize length = 0;
  for (gsize at = MIN(start, size); at > MAGIC_BYTES + VERSION_BYTES; at--)
    length = length << 8 | data[at - 1];
  header->data_offset = start + length;
  if (header->data_offset > size)
    return fail(error, ERROR_INPUT, "it is truncated within its .npy header");
  g_autofree char *dict = g_strndup((const char *)data + start, length);
  return parse_type(value_of(dict, "descr"), header, error) &&
         parse_order(value_of(dict, "fortran_order"), header, error) &&
         parse_shape(value_of(dict, "shape"), header, error);
}

/* Reading the elements */

static void copy_from_fortran_order(Array *array, const guint8 *data) {
  gsize size = scalar_size(array->type);
  for (gsize to = 0; to < array->count; to++) {
    gsize from = 0;
    gsize rest = to;
    for (guint axis = array->rank; axis-- > 0;) {
      gsize length = (gsize)array->shape[axis];
      from = from * length + rest % length;
      rest /= length;
    }
    memcpy((guint8 *)array->data + to * size, data + from * size, size);
  }
}

static void swap_bytes(Array *array) {
  gsize size = scalar_size(array->type);
  for (gsize i = 0; i < array->count; i++) {
    guint8 *low = (guint8 *)array->data + i * size;
    for (guint8 *high = low + size - 1; low < high; low++, high--) {
      guint8 byte = *low;
      *low = *high;
      *high = byte;
    }
  }
}

static void read_elements(Array *array, const Header *header, const guint8 *data) {
  if (header->fortran_order)
    copy_from_fortran_order(array, data);
  else
    memcpy(array->data, data, array_bytes(array));
  if (header->swapped)
    swap_bytes(array);
  guint8 *truths = array->data;
  for (gsize i = 0; array->type == TYPE_BOOL && i < array->count; i++)
    truths[i] = truths[i] != 0;
}

static gboolean check_length(const Header *header, gsize present, GError **error) {
  gsize needed = 0;
  if (!array_measure(header->type, header->rank, header->shape, &needed, error))
    return FALSE;
  return present >= needed ||
         fail(error, ERROR_INPUT,
              "it is truncated: its shape needs %zu bytes of data, and it has %zu", needed,
              present);
}

Array *npy_decode(const char *name, GBytes *bytes, GError **error) {
  gsize size = 0;
  const guint8 *data = g_bytes_get_data(bytes, &size);
  Header header = {0};
  Array *array = NULL;
  if (parse_header(data, size, &header, error) &&
      check_length(&header, size - header.data_offset, error))
    array = array_new(header.type, header.rank, header.shape, error);
  if (array == NULL)
    g_prefix_error(error, "%s: ", name);
  else
    read_elements(array, &header, data + header.data_offset);
  return array;
}

/* Writing */

static ScalarType stored_type(ScalarType type) {
  if (type_codes[type] != NULL)
    return type;
  return type == TYPE_INDEX ? TYPE_INT64 : TYPE_FLOAT32;
}

static GString *encode_header(const Array *array, ScalarType type) {
  g_autofree char *shape = array_shape_text(array->rank, array->shape);
  GString *out = g_string_new_len(MAGIC "\1\0\0\0", MAGIC_BYTES + VERSION_BYTES + 2);
  gsize start = out->len;
  g_string_append_printf(out, "{'descr': '%c%s', 'fortran_order': False, 'shape': %s, }",
                         scalar_size(type) == 1 ? '|' : NATIVE_ORDER, type_codes[type], shape);
  while ((out->len + 1) % DATA_ALIGNMENT != 0)
    g_string_append_c(out, ' ');
  g_string_append_c(out, '\n');
  guint16 length = GUINT16_TO_LE(out->len - start);
  memcpy(out->str + start - sizeof length, &length, sizeof length);
  return out;
}

GBytes *npy_encode(const Array *array) {
  ScalarType type = stored_type(array->type);
  g_autoptr(GString) header = encode_header(array, type);
  gsize size = header->len + array->count * scalar_size(type);
  guint8 *file = memcpy(g_malloc(size), header->str, header->len);
  guint8 *data = file + header->len;
  if (type == array->type)
    memcpy(data, array->data, array_bytes(array));
  for (gsize i = 0; type != array->type && i < array->count; i++)
    value_store(type, data, i, value_load(array->type, array->data, i));
  return g_bytes_new_take(file, size);
}
