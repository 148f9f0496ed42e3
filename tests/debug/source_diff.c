/* Aligning sequences, and generated source side by side. */
#include "core/debug/history/diff/align.h"
#include "core/debug/history/diff/source.h"
#include "tests/support/test.h"

static GArray *random_keys(GRand *random, guint count, gint kinds) {
  GArray *keys = g_array_new(FALSE, FALSE, sizeof(guint64));
  for (guint i = 0; i < count; i++)
    g_array_append_vals(keys, &(guint64){(guint64)g_rand_int_range(random, 0, kinds)}, 1);
  return keys;
}

/* Tries every subsequence of `a`. */
static guint longest_common(const GArray *a, const GArray *b) {
  guint longest = 0;
  for (guint chosen = 0; chosen < 1u << a->len; chosen++) {
    guint at = 0, length = 0;
    for (guint i = 0; i < a->len && at <= b->len; i++) {
      if ((chosen >> i & 1) == 0)
        continue;
      while (at < b->len && g_array_index(b, guint64, at) != g_array_index(a, guint64, i))
        at++;
      at++;
      length++;
    }
    longest = at <= b->len ? MAX(longest, length) : longest;
  }
  return longest;
}

/* Returns the number of pairs. */
static guint check_alignment(const GArray *a, const GArray *b) {
  g_autoptr(GArray) rows = align_sequences(a, b);
  guint next[2] = {0, 0}, pairs = 0;
  for (guint i = 0; i < rows->len; i++) {
    const AlignedRow *row = &g_array_index(rows, AlignedRow, i);
    for (guint side = 0; side < 2; side++)
      g_assert_true(row->at[side] == ALIGN_GAP || row->at[side] == next[side]++);
    if (aligned_row_is_pair(row))
      g_assert_cmpuint(g_array_index(a, guint64, row->at[0]), ==,
                       g_array_index(b, guint64, row->at[1]));
    pairs += aligned_row_is_pair(row);
  }
  g_assert_true(next[0] == a->len && next[1] == b->len);
  return pairs;
}

TEST("/debug/diff/alignment-is-a-longest-common-subsequence") {
  g_autoptr(GRand) random = test_random();
  for (guint round = 0; round < test_rounds(300); round++) {
    g_autoptr(GArray) a = random_keys(random, (guint)g_rand_int_range(random, 0, 9), 3);
    g_autoptr(GArray) b = random_keys(random, (guint)g_rand_int_range(random, 0, 9), 3);
    g_assert_cmpuint(check_alignment(a, b), ==, longest_common(a, b));
  }
  g_autoptr(GArray) a = random_keys(random, 2500, 2);
  g_autoptr(GArray) b = random_keys(random, 2000, 2);
  g_assert_cmpuint(check_alignment(a, b), >, 1500);
}

#define BEFORE                         \
  "void E_4n1(float* data0) {\n"       \
  "  float val0 = data0[0];\n"         \
  "  float val1 = data0[1];\n"         \
  "  float2 alu0 = exp2(val0-val1);\n" \
  "  data0[2] = alu0;\n}\n"

/* A character for each row: "=" if it is the same, "<" or ">" if only one side has it, or "!". */
static void assert_rows(const char *from, const char *to, const char *expected) {
  g_autoptr(GString) edited = g_string_new(BEFORE);
  g_string_replace(edited, "E_4n1", "E_4", 0);
  g_assert_cmpuint(g_string_replace(edited, from, to, 0), >, 0);
  SourceText a = {BEFORE, "E_4n1"}, b = {edited->str, "E_4"};
  g_autoptr(SourceDiff) diff = source_diff_new(a, b);
  g_autoptr(GString) rows = g_string_new(NULL);
  for (guint i = 0; i < diff->rows->len; i++) {
    const SourceRow *row = source_diff_row(diff, i);
    g_string_append_c(rows, !row->differs          ? '='
                            : row->line[0] == NULL ? '>'
                            : row->line[1] == NULL ? '<'
                                                   : '!');
  }
  g_assert_cmpstr(rows->str, ==, expected);
  g_assert_cmpint(source_fingerprint(a) == source_fingerprint(b), ==,
                  expected[strspn(expected, "=")] == '\0');
}

TEST("/debug/diff/only-names-of-temporaries-may-differ") {
  assert_rows("val", "tmp", "======");
  assert_rows("alu0", "alu7", "======");
  assert_rows("val0-val1", "val1-val0", "===!==");
  assert_rows("float2", "float4", "===!==");
  assert_rows("exp2", "exp10", "===!==");
  assert_rows("data0[2]", "data1[2]", "====!=");
  assert_rows("  float2", "  int alu1 = 3;\n  float2", "===>===");
  assert_rows("  data0[2] = alu0;\n", "", "====<=");
}
