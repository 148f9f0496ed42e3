/* The container of a .uoptrace file: a header, then chunks. A chunk is one checksummed zstd frame
 * that holds its number, its kind and some columns of bytes. */
#pragma once

#include <glib.h>

enum { CHUNK_KIND_LENGTH = 4, MAX_COLUMNS = 16 };

/* What all the chunks of one file may unpack to. */
#define MAX_UNPACKED_BYTES (G_GUINT64_CONSTANT(2) << 30)

typedef enum { READ_OK, READ_TRUNCATED, READ_DAMAGED, READ_TOO_LARGE } ReadStatus;

/* Bytes being read. Reading past the end gives zeros and sets `broken`. */
typedef struct {
  const guint8 *at, *end;
  gboolean broken;
} Cursor;

static inline gboolean cursor_has_more(const Cursor *cursor) {
  return cursor->at != cursor->end;
}

guint64 cursor_number(Cursor *cursor);
/* Text that ends in a zero byte. */
const char *cursor_text(Cursor *cursor);

/* Small numbers of either sign as small unsigned ones. */
static inline guint64 zigzag(gint64 number) {
  return number < 0 ? ~((guint64)number << 1) : (guint64)number << 1;
}

static inline gint64 unzigzag(guint64 code) {
  return (gint64)(code & 1 ? ~(code >> 1) : code >> 1);
}

/* Writing */

void column_add_number(GString *column, guint64 number);
void column_add_text(GString *column, const char *text);

typedef struct ChunkWriter ChunkWriter;

/* `level` is zstd's. Starts with the file's header. */
ChunkWriter *chunk_writer_new(guint version, gint level);
void chunk_writer_free(ChunkWriter *writer);

GString *chunk_writer_column(ChunkWriter *writer, guint column);
/* Packs the columns as a chunk, and empties them. */
void chunk_writer_emit(ChunkWriter *writer, const char *kind);
/* What was written since the last call. */
GBytes *chunk_writer_take(ChunkWriter *writer);

/* Reading */

typedef struct {
  char kind[CHUNK_KIND_LENGTH + 1];
  Cursor columns[MAX_COLUMNS]; /* one that the chunk lacks is empty */
} Chunk;

typedef struct ChunkReader ChunkReader;

/* Also of a file that was cut off inside its first bytes. */
gboolean chunk_file_recognize(GBytes *bytes);

ChunkReader *chunk_reader_new(GBytes *bytes);
void chunk_reader_free(ChunkReader *reader);

ReadStatus chunk_reader_header(ChunkReader *reader, guint *version);
/* `chunk` is valid until the next call. */
ReadStatus chunk_reader_next(ChunkReader *reader, Chunk *chunk);
gboolean chunk_reader_at_end(const ChunkReader *reader);
