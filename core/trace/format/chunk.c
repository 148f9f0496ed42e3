#include "core/trace/format/chunk.h"

#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

/* As in PNG, the odd bytes show a transfer that took the file for text. */
static const char MAGIC[] = "\x89UOPTRACE\r\n\x1a";
enum { MAGIC_LENGTH = sizeof MAGIC - 1, MAGIC_NAME_LENGTH = 9, HEADER_LENGTH = MAGIC_LENGTH + 4 };
enum { LONG_COLUMN = 2048 };
/* Where a zstd frame says that it ends in a checksum. */
enum { FRAME_DESCRIPTOR = 4, FRAME_HAS_CHECKSUM = 1 << 2 };

guint64 cursor_number(Cursor *cursor) {
  guint64 number = 0;
  for (guint shift = 0; shift < 64 && cursor_has_more(cursor); shift += 7) {
    guint8 byte = *cursor->at++;
    number |= (guint64)(byte & 0x7f) << shift;
    if (byte < 0x80)
      return number;
  }
  cursor->broken = TRUE;
  return 0;
}

static Cursor cursor_take(Cursor *cursor, guint64 length) {
  if (length > (guint64)(cursor->end - cursor->at)) {
    cursor->broken = TRUE;
    length = 0;
  }
  cursor->at += length;
  return (Cursor){cursor->at - length, cursor->at, FALSE};
}

const char *cursor_text(Cursor *cursor) {
  const guint8 *zero =
      cursor_has_more(cursor) ? memchr(cursor->at, 0, (gsize)(cursor->end - cursor->at)) : NULL;
  if (zero != NULL)
    return (const char *)cursor_take(cursor, (guint64)(zero - cursor->at) + 1).at;
  cursor->broken = TRUE;
  return "";
}

/* Writing */

void column_add_number(GString *column, guint64 number) {
  for (; number >= 0x80; number >>= 7)
    g_string_append_c(column, (char)(number | 0x80));
  g_string_append_c(column, (char)number);
}

void column_add_text(GString *column, const char *text) {
  g_string_append_len(column, text, (gssize)strlen(text) + 1);
}

struct ChunkWriter {
  ZSTD_CCtx *zstd;
  GString *columns[MAX_COLUMNS];
  GString *out;
  guint64 n_chunks;
};

ChunkWriter *chunk_writer_new(guint version, gint level) {
  ChunkWriter *writer = g_new0(ChunkWriter, 1);
  writer->zstd = ZSTD_createCCtx();
  ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_checksumFlag, 1);
  for (guint i = 0; i < MAX_COLUMNS; i++)
    writer->columns[i] = g_string_new(NULL);

  guint16 versions[] = {GUINT16_TO_LE(version), GUINT16_TO_LE(~version)};
  writer->out = g_string_append_len(g_string_new(MAGIC), (const char *)versions, sizeof versions);
  return writer;
}

void chunk_writer_free(ChunkWriter *writer) {
  ZSTD_freeCCtx(writer->zstd);
  for (guint i = 0; i < MAX_COLUMNS; i++)
    g_string_free(writer->columns[i], TRUE);
  g_string_free(writer->out, TRUE);
  g_free(writer);
}

GString *chunk_writer_column(ChunkWriter *writer, guint column) {
  return writer->columns[column];
}

static void compress(ChunkWriter *writer, const char *data, gsize size, ZSTD_EndDirective then) {
  ZSTD_inBuffer in = {data, size, 0};
  for (gsize pending = 1; pending > 0;) {
    ZSTD_outBuffer out = {.size = writer->out->len + ZSTD_compressBound(size),
                          .pos = writer->out->len};
    out.dst = g_string_set_size(writer->out, out.size)->str;
    pending = ZSTD_compressStream2(writer->zstd, &out, &in, then);
    if (ZSTD_isError(pending))
      g_error("cannot compress a trace: %s", ZSTD_getErrorName(pending));
    g_string_truncate(writer->out, out.pos);
  }
}

/* A long column ends a zstd block, so that it is coded by its own statistics. */
static void append_frame(ChunkWriter *writer, const GString *content, const gsize *column_ends,
                         guint count) {
  ZSTD_CCtx_setPledgedSrcSize(writer->zstd, content->len);
  gsize done = 0;
  for (guint i = 0; i + 1 < count; i++) {
    if (column_ends[i] - done >= LONG_COLUMN) {
      compress(writer, content->str + done, column_ends[i] - done, ZSTD_e_flush);
      done = column_ends[i];
    }
  }
  compress(writer, content->str + done, content->len - done, ZSTD_e_end);
}

void chunk_writer_emit(ChunkWriter *writer, const char *kind) {
  guint n_columns = MAX_COLUMNS;
  while (n_columns > 0 && writer->columns[n_columns - 1]->len == 0)
    n_columns--;
  g_autoptr(GString) content = g_string_new_len(kind, CHUNK_KIND_LENGTH);
  column_add_number(content, writer->n_chunks++);
  gsize column_ends[MAX_COLUMNS];
  for (guint i = 0; i < n_columns; i++) {
    column_add_number(content, writer->columns[i]->len);
    g_string_append_len(content, writer->columns[i]->str, (gssize)writer->columns[i]->len);
    g_string_truncate(writer->columns[i], 0);
    column_ends[i] = content->len;
  }
  append_frame(writer, content, column_ends, n_columns);
}

GBytes *chunk_writer_take(ChunkWriter *writer) {
  GBytes *bytes = g_string_free_to_bytes(writer->out);
  writer->out = g_string_new(NULL);
  return bytes;
}

/* Reading */

struct ChunkReader {
  ZSTD_DCtx *zstd;
  Cursor file;
  guint8 *content;
  guint64 n_chunks, unpacked;
};

gboolean chunk_file_recognize(GBytes *bytes) {
  gsize size;
  const char *data = g_bytes_get_data(bytes, &size);
  return size >= 2 && memcmp(data, MAGIC, MIN(size, MAGIC_NAME_LENGTH)) == 0;
}

ChunkReader *chunk_reader_new(GBytes *bytes) {
  gsize size;
  const guint8 *data = g_bytes_get_data(bytes, &size);
  ChunkReader *reader = g_new0(ChunkReader, 1);
  reader->zstd = ZSTD_createDCtx();
  reader->file = (Cursor){data, data + size, FALSE};
  return reader;
}

void chunk_reader_free(ChunkReader *reader) {
  ZSTD_freeDCtx(reader->zstd);
  g_free(reader->content);
  g_free(reader);
}

ReadStatus chunk_reader_header(ChunkReader *reader, guint *version) {
  const guint8 *header = cursor_take(&reader->file, HEADER_LENGTH).at;
  if (reader->file.broken)
    return READ_TRUNCATED;
  guint16 versions[2];
  memcpy(versions, header + MAGIC_LENGTH, sizeof versions);
  *version = GUINT16_FROM_LE(versions[0]);
  gboolean intact =
      memcmp(header, MAGIC, MAGIC_LENGTH) == 0 && (versions[0] ^ versions[1]) == 0xffff;
  return intact && *version > 0 ? READ_OK : READ_DAMAGED;
}

gboolean chunk_reader_at_end(const ChunkReader *reader) {
  return !cursor_has_more(&reader->file);
}

static ReadStatus unpack_frame(ChunkReader *reader, Cursor *content) {
  gsize packed =
      ZSTD_findFrameCompressedSize(reader->file.at, (gsize)(reader->file.end - reader->file.at));
  if (ZSTD_isError(packed))
    return ZSTD_getErrorCode(packed) == ZSTD_error_srcSize_wrong ? READ_TRUNCATED : READ_DAMAGED;
  const guint8 *frame = cursor_take(&reader->file, packed).at;
  guint64 size = ZSTD_getFrameContentSize(frame, packed);
  if (size >= ZSTD_CONTENTSIZE_ERROR || size == 0 ||
      !(frame[FRAME_DESCRIPTOR] & FRAME_HAS_CHECKSUM))
    return READ_DAMAGED;
  if (size > MAX_UNPACKED_BYTES - reader->unpacked)
    return READ_TOO_LARGE;
  reader->unpacked += size;

  g_free(reader->content);
  reader->content = g_try_malloc(size);
  if (reader->content == NULL)
    return READ_TOO_LARGE;
  *content = (Cursor){reader->content, reader->content + size, FALSE};
  gsize written = ZSTD_decompressDCtx(reader->zstd, reader->content, size, frame, packed);
  return written == size ? READ_OK : READ_DAMAGED;
}

ReadStatus chunk_reader_next(ChunkReader *reader, Chunk *chunk) {
  Cursor content;
  ReadStatus status = unpack_frame(reader, &content);
  if (status != READ_OK)
    return status;
  const guint8 *kind = cursor_take(&content, CHUNK_KIND_LENGTH).at;
  if (cursor_number(&content) != reader->n_chunks++ || content.broken)
    return READ_DAMAGED;
  *chunk = (Chunk){0};
  memcpy(chunk->kind, kind, CHUNK_KIND_LENGTH);
  for (guint i = 0; i < MAX_COLUMNS && cursor_has_more(&content); i++)
    chunk->columns[i] = cursor_take(&content, cursor_number(&content));
  return content.broken ? READ_DAMAGED : READ_OK;
}
