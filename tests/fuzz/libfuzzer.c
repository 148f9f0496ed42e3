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
EXPORTED size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size,
                                          const uint8_t *second, size_t second_size, uint8_t *out,
                                          size_t max_size, unsigned seed);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const FuzzedReader *reader = fuzzed_readers;
  while (!g_str_equal(reader->name, FUZZED_READER))
    reader++;
  g_autoptr(GBytes) bytes = g_bytes_new(data, size);
  reader->read(bytes);
  return 0;
}

/* Traces */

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

/* Text. Changes to its bytes would nearly all stop at the parser, so exchange whole words too. */

typedef enum { WORD_NONE, WORD_NUMBER, WORD_OP, WORD_NAME, WORD_METHOD, N_WORD_KINDS } WordKind;

typedef struct {
  const char *start;
  gsize length;
} Word;

static gboolean is_in_word(char letter) {
  return g_ascii_isalnum(letter) || letter == '_';
}

static WordKind kind_at(const GString *text, gsize at) {
  char first = text->str[at], before = at > 0 ? text->str[at - 1] : ' ';
  if (!is_in_word(first) || is_in_word(before))
    return WORD_NONE;
  if (g_ascii_isdigit(first))
    return WORD_NUMBER;
  return g_ascii_isupper(first) ? WORD_OP : before == '.' ? WORD_METHOD : WORD_NAME;
}

/* Empty if the text has none of that kind. */
static Word pick_word(const GString *text, WordKind kind, GRand *random) {
  Word word = {text->str, 0};
  for (gsize at = 0, seen = 0; at < text->len; at++)
    if (kind_at(text, at) == kind && g_rand_int_range(random, 0, (gint32)++seen) == 0)
      word = (Word){text->str + at, 1};
  while (word.length > 0 && is_in_word(word.start[word.length]))
    word.length++;
  return word;
}

static Word pick_extreme_number(GRand *random) {
  static const char *const numbers[] = {"0",
                                        "1",
                                        "-1",
                                        "33",
                                        "16384",
                                        "2147483647",
                                        "4294967296",
                                        "4611686018427387904",
                                        "9223372036854775807",
                                        "-9223372036854775808",
                                        "18446744073709551615",
                                        "1e308"};
  const char *number = numbers[g_rand_int_range(random, 0, G_N_ELEMENTS(numbers))];
  return (Word){number, strlen(number)};
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t max_size, unsigned seed) {
  if (!g_strv_contains((const char *[]){"kernel", "rules", "ir", NULL}, FUZZED_READER))
    return 0;
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);
  g_autoptr(GString) text = g_string_new_len((const char *)first, (gssize)first_size);
  g_autoptr(GString) other = g_string_new_len((const char *)second, (gssize)second_size);
  WordKind kind = g_rand_int_range(random, WORD_NUMBER, N_WORD_KINDS);
  Word old = pick_word(text, kind, random);
  Word new = kind == WORD_NUMBER &&g_rand_int_range(random, 0, 3) == 0
                 ? pick_extreme_number(random)
                 : pick_word(g_rand_boolean(random) ? text : other, kind, random);
  if (old.length == 0 || new.length == 0 || text->len - old.length + new.length > max_size)
    return 0;
  gsize before = (gsize)(old.start - text->str), after = text->len - before - old.length;
  uint8_t *end = mempcpy(mempcpy(out, first, before), new.start, new.length);
  memcpy(end, old.start + old.length, after);
  return before + new.length + after;
}
