/* Two sequences side by side, with as many equal items as possible in the same rows. */
#pragma once

#include <glib.h>

#define ALIGN_GAP G_MAXUINT32

/* A position in each sequence. One of them is ALIGN_GAP unless the two items are equal. */
typedef struct {
  guint32 at[2];
} AlignedRow;

/* Both hold guint64. Returns an AlignedRow for each item or pair, in order; between two pairs,
 * the first sequence's items come first. */
GArray *align_sequences(const GArray *first, const GArray *second);

static inline gboolean aligned_row_is_pair(const AlignedRow *row) {
  return row->at[0] != ALIGN_GAP && row->at[1] != ALIGN_GAP;
}
