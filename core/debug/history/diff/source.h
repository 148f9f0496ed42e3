/* Generated source, compared as if its local names and the kernel's own did not matter. */
#pragma once

#include <glib.h>

typedef struct {
  const char *text;
  const char *function; /* the kernel's name in it, or NULL */
} SourceText;

/* Equal for two texts if renaming makes one the other. */
guint64 source_fingerprint(SourceText source);

/* A line of each text, side by side. */
typedef struct {
  const char *line[2]; /* NULL where only the other has one */
  guint32 number[2];   /* from 1 */
  gboolean differs;
} SourceRow;

typedef struct {
  GArray *rows; /* SourceRow */
  GStrv lines[2];
} SourceDiff;

SourceDiff *source_diff_new(SourceText a, SourceText b);
void source_diff_free(SourceDiff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceDiff, source_diff_free)

/* Whether that row differs, or one within `distance` of it. */
gboolean source_diff_is_near_difference(const SourceDiff *diff, guint row, guint distance);

static inline const SourceRow *source_diff_row(const SourceDiff *diff, guint row) {
  return &g_array_index(diff->rows, SourceRow, row);
}
