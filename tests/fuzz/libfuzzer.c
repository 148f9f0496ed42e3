/* The libFuzzer target for the reader named FUZZED_READER. */
#include <stdint.h>
#include <string.h>

#include "core/trace/file.h"
#include "core/trace/format/chunk.h"
#include "tests/fuzz/readers.h"

#ifndef FUZZED_READER
#define FUZZED_READER "kernel"
#endif

#define EXPORTED __attribute__((visibility("default")))

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
EXPORTED int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
EXPORTED size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const FuzzedReader *reader = fuzzed_readers;
  while (!g_str_equal(reader->name, FUZZED_READER))
    reader++;
  g_autoptr(GBytes) bytes = g_bytes_new(data, size);
  reader->read(bytes);
  return 0;
}

static void mutate_column(GString *column) {
  enum { ROOM = 16 };
  gsize size = column->len;
  g_string_set_size(column, size + ROOM);
  g_string_set_size(column, LLVMFuzzerMutate((uint8_t *)column->str, size, size + ROOM));
}

/* Changes to a trace's bytes would nearly all stop at a checksum, so change inside its chunks. */
static GBytes *mutate_trace(GBytes *file, GRand *random) {
  ChunkReader *reader = chunk_reader_new(file);
  ChunkWriter *writer = chunk_writer_new(TRACE_FORMAT_VERSION, 1);
  guint version = 0;
  Chunk chunk;
  ReadStatus status = chunk_reader_header(reader, &version);
  while (status == READ_OK && (status = chunk_reader_next(reader, &chunk)) == READ_OK) {
    for (guint i = 0; i < MAX_COLUMNS; i++) {
      const Cursor *old = &chunk.columns[i];
      GString *column = chunk_writer_column(writer, i);
      g_string_append_len(column, (const char *)old->at, old->end - old->at);
      if (column->len > 0 && g_rand_int_range(random, 0, 12) == 0)
        mutate_column(column);
    }
    chunk_writer_emit(writer, chunk.kind);
  }
  GBytes *mutated = chunk_writer_take(writer);
  chunk_writer_free(writer);
  chunk_reader_free(reader);
  return mutated;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
  if (!g_str_equal(FUZZED_READER, "trace") || seed % 8 == 0)
    return LLVMFuzzerMutate(data, size, max_size);
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);
  g_autoptr(GBytes) file = g_bytes_new(data, size);
  g_autoptr(GBytes) mutated = mutate_trace(file, random);
  size = MIN(g_bytes_get_size(mutated), max_size);
  memcpy(data, g_bytes_get_data(mutated, NULL), size);
  return size;
}
