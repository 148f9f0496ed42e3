/* A longest common subsequence, by the usual table, of what is left once the equal ends are cut
 * off. Where that table would be too large, both sequences are halved first, which may miss some
 * pairs near the cut but never pairs unequal items. */
#include "core/debug/history/diff/align.h"

enum { MAX_CELLS = 4 << 20 };

typedef struct {
  const guint64 *keys;
  guint32 start, end;
} Slice;

static guint32 length_of(Slice slice) {
  return slice.end - slice.start;
}

static void add_row(GArray *rows, guint32 first, guint32 second) {
  g_array_append_vals(rows, &(AlignedRow){{first, second}}, 1);
}

static void align_by_table(GArray *rows, Slice a, Slice b) {
  guint32 n = length_of(a), m = length_of(b);
  gsize stride = (gsize)m + 1;
  /* The length of the longest common subsequence from (i, j) on. */
  g_autofree guint16 *common = g_new0(guint16, ((gsize)n + 1) * stride);
  for (guint32 i = n; i-- > 0;)
    for (guint32 j = m; j-- > 0;)
      common[i * stride + j] = a.keys[a.start + i] == b.keys[b.start + j]
                                   ? common[(i + 1) * stride + j + 1] + 1
                                   : MAX(common[(i + 1) * stride + j], common[i * stride + j + 1]);
  for (guint32 i = 0, j = 0; i < n || j < m;) {
    if (i < n && j < m && a.keys[a.start + i] == b.keys[b.start + j])
      add_row(rows, a.start + i++, b.start + j++);
    else if (j == m || (i < n && common[(i + 1) * stride + j] >= common[i * stride + j + 1]))
      add_row(rows, a.start + i++, ALIGN_GAP);
    else
      add_row(rows, ALIGN_GAP, b.start + j++);
  }
}

static void align_slices(GArray *rows, Slice a, Slice b) {
  guint32 tail = 0;
  while (a.start < a.end && b.start < b.end && a.keys[a.start] == b.keys[b.start])
    add_row(rows, a.start++, b.start++);
  for (; a.start < a.end && b.start < b.end && a.keys[a.end - 1] == b.keys[b.end - 1]; tail++) {
    a.end--;
    b.end--;
  }
  if ((guint64)length_of(a) * length_of(b) <= MAX_CELLS) {
    align_by_table(rows, a, b);
  } else {
    guint32 a_middle = a.start + length_of(a) / 2, b_middle = b.start + length_of(b) / 2;
    align_slices(rows, (Slice){a.keys, a.start, a_middle}, (Slice){b.keys, b.start, b_middle});
    align_slices(rows, (Slice){a.keys, a_middle, a.end}, (Slice){b.keys, b_middle, b.end});
  }
  for (guint32 i = 0; i < tail; i++)
    add_row(rows, a.end + i, b.end + i);
}

GArray *align_sequences(const GArray *first, const GArray *second) {
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(AlignedRow));
  align_slices(rows, (Slice){(const guint64 *)first->data, 0, first->len},
               (Slice){(const guint64 *)second->data, 0, second->len});
  return rows;
}
