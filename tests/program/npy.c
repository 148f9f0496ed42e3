#include "core/base/error.h"
#include "core/program/array.h"
#include "tests/support/test.h"

static GBytes *npy_file(guint version, const char *dict, const char *data, gsize size) {
  GString *file = g_string_new("\x93NUMPY");
  guint32 length = GUINT32_TO_LE(strlen(dict));
  g_string_append_c(g_string_append_c(file, (char)version), 0);
  g_string_append_len(file, (const char *)&length, version == 1 ? 2 : 4);
  g_string_append_len(g_string_append(file, dict), data, (gssize)size);
  return g_string_free_to_bytes(file);
}

static Array *decode(guint version, const char *dict, const char *data, gsize size) {
  g_autoptr(GBytes) file = npy_file(version, dict, data, size);
  g_autoptr(GError) error = NULL;
  Array *array = npy_decode("a.npy", file, &error);
  g_assert_no_error(error);
  return array;
}

static void assert_refused(GBytes *file, const char *cause) {
  g_autoptr(GError) error = NULL;
  g_assert_null(npy_decode("a.npy", file, &error));
  g_assert_error(error, UOPVIZ_ERROR, ERROR_INPUT);
  assert_contains(error->message, "a.npy: ");
  assert_contains(error->message, cause);
}

TEST("/program/npy/writes-what-numpy-writes") {
  g_autoptr(Array) array = array_new(TYPE_UINT8, 1, (gint64[]){3}, NULL);
  memcpy(array->data, "abc", 3);
  g_autoptr(GBytes) file = npy_encode(array);
  g_autofree char *dict =
      g_strdup_printf("%-117s\n", "{'descr': '|u1', 'fortran_order': False, 'shape': (3,), }");
  g_autoptr(GBytes) expected = npy_file(1, dict, "abc", 3);
  g_assert_true(g_bytes_equal(file, expected));
}

TEST("/program/npy/every-type-survives") {
  for (ScalarType type = TYPE_BOOL; type < N_SCALAR_TYPES; type++) {
    g_autoptr(Array) array = array_new(type, 2, (gint64[]){2, 3}, NULL);
    for (gsize i = 0; i < array->count; i++)
      value_store(type, array->data, i, value_from_wide(type, (Wide)i - 2));
    g_autoptr(GBytes) file = npy_encode(array);
    g_autoptr(Array) read = npy_decode("a.npy", file, NULL);
    g_assert_cmpmem(read->shape, read->rank * sizeof(gint64), array->shape, 2 * sizeof(gint64));
    for (gsize i = 0; i < array->count; i++)
      g_assert_cmpuint(value_load(read->type, read->data, i).u, ==,
                       value_load(type, array->data, i).u);
  }
}

TEST("/program/npy/fortran-order") {
  g_autoptr(Array) array = decode(
      1, "{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3, 2), }", "agciekbhdjfl", 12);
  g_assert_cmpmem(array->data, array->count, "abcdefghijkl", 12);
}

TEST("/program/npy/headers-vary") {
  g_autoptr(Array) big = decode(2, "{\"shape\":(2L,1L),\"fortran_order\":False,\"descr\":\">i2\"}",
                                "\x01\x02\xff\xfe", 4);
  g_assert_cmpint(((gint16 *)big->data)[0], ==, 0x0102);
  g_assert_cmpint(((gint16 *)big->data)[1], ==, -2);
  g_autoptr(Array) truth =
      decode(3, "{'descr': '|b1', 'fortran_order': False, 'shape': ()}", "\7", 1);
  g_assert_cmpuint(truth->rank, ==, 0);
  g_assert_cmpuint(*(guint8 *)truth->data, ==, 1);
  g_autoptr(Array) empty =
      decode(1, "{'descr': '<f4', 'fortran_order': True, 'shape': (0, 5)}", "", 0);
  g_assert_cmpuint(empty->count, ==, 0);
}

TEST("/program/npy/refusals-name-the-cause") {
  static const char *const cases[][2] = {
      {"{'descr': '<c8', 'fortran_order': False, 'shape': (1,)}", "'c8'"},
      {"{'descr': '|O', 'fortran_order': False, 'shape': (1,)}", "astype"},
      {"{'descr': [('x', '<f4')], 'fortran_order': False, 'shape': (1,)}", "records"},
      {"{'descr': '<f4', 'fortran_order': False, 'shape': (3,)}", "truncated"},
      {"{'descr': '<f4', 'fortran_order': False, 'shape': (-1,)}", "'shape'"},
      {"{'descr': '<f4', 'fortran_order': False, 'shape': (1", "'shape'"},
      {"{'descr': '<f4', 'shape': (1,)}", "'fortran_order'"},
      {"{'descr': '<f4', 'fortran_order': False, 'shape': (99999999999999999999, 4294967296)}",
       "too large"},
  };
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GBytes) file = npy_file(1, cases[i][0], "12345678", 8);
    assert_refused(file, cases[i][1]);
  }
  g_autoptr(GBytes) archive = g_bytes_new_static("PK\3\4", 4);
  assert_refused(archive, ".npz");
  g_autoptr(GBytes) newer = npy_file(9, "", "", 0);
  assert_refused(newer, "version 9");
}

TEST("/program/npy/every-cut-is-refused") {
  g_autoptr(Array) array = array_new(TYPE_FLOAT32, 1, (gint64[]){4}, NULL);
  g_autoptr(GBytes) file = npy_encode(array);
  for (gsize size = 0; size < g_bytes_get_size(file); size++) {
    g_autoptr(GBytes) cut = g_bytes_new(g_bytes_get_data(file, NULL), size);
    assert_refused(cut, size == 0 ? "empty" : size < 8 ? "not a .npy" : "truncated");
  }
}
