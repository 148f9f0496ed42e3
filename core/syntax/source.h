/* A named text that errors can point into. Tokens and expressions hold only spans of bytes; a line
 * and a column are worked out when a message needs them, from a table of where the lines start. */
#pragma once

#include <glib.h>

enum { MAX_SOURCE_BYTES = 256 << 20 };

/* Byte offsets; `end` is past the last byte. */
typedef struct {
  guint32 start, end;
} Span;

/* Both count from 1; a column counts characters. */
typedef struct {
  guint line, column;
} Position;

typedef struct {
  char *name;
  char *text; /* valid UTF-8 with "\n" line ends and no NUL */
  guint32 length;
  GArray *line_starts; /* guint32 */
} Source;

/* Reads UTF-8 as people save it (a byte-order mark, any line ends, Markdown around it, prompts, a
 * shell's command), keeping its line numbers; or the cells of a notebook. A stray byte becomes
 * U+FFFD. Refuses binary data. */
Source *source_decode(const char *name, GBytes *bytes, GError **error);
/* For text that is already clean. */
Source *source_new(const char *name, const char *text);
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

Position source_position(const Source *source, guint32 offset);
/* The line alone, which is quick however long the line is. */
guint source_line(const Source *source, guint32 offset);

/* Sets an ERROR_INPUT that reads "name:line:column: message", then the line (clipped if it is long)
 * and a caret under `span`. Returns FALSE. */
gboolean source_fail(const Source *source, Span span, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
