/* One more temporary renumbers all those after it, so a plain diff of generated code marks nearly
 * every line. Here a *local* is a word that the text assigns to somewhere, as in `alu3 = ` or
 * `%12 = `. Lines are aligned with their locals blanked out. Then, from the top, each pair of
 * aligned lines pairs up its locals, and a line that goes against an earlier pairing differs. */
#include "core/debug/history/diff/source.h"

#include <string.h>

#include "core/base/hash.h"
#include "core/debug/history/diff/align.h"
#include "core/debug/history/diff/fingerprint.h"

typedef struct {
  GHashTable *locals; /* a word's hash, to a number that follows the first assignments */
  guint64 function;
} Names;

static gboolean is_in_word(char character) {
  return g_ascii_isalnum(character) || character == '_';
}

/* Hashes a word, or else one character, and moves past it. */
static guint64 next_token(const char **text) {
  const char *at = *text;
  gboolean is_word = is_in_word(*at) || (*at == '%' && g_ascii_isdigit(at[1]));
  guint64 hash = hash_add(1, (guchar)*at++);
  while (is_word && is_in_word(*at))
    hash = hash_add(hash, (guchar)*at++);
  *text = at;
  return hash_scramble(hash, 0);
}

/* What follows a `.` or a `*` is a field or a pointer, which the assignment does not define. */
static Names names_of(SourceText source) {
  Names names = {fingerprint_map_new(), fingerprint_text(source.function)};
  for (const char *at = source.text; *at != '\0';) {
    const char *start = at;
    guint64 token = next_token(&at);
    gboolean is_name =
        g_ascii_isalpha(*start) || *start == '_' || (*start == '%' && at > start + 1);
    if (is_name && strncmp(at, " = ", 3) == 0 &&
        (start == source.text || strchr(".*>", start[-1]) == NULL))
      fingerprint_map_add(names.locals, token, g_hash_table_size(names.locals));
  }
  return names;
}

/* The hash of `text` without its locals, whose numbers go to `used`. */
static guint64 hash_blanked(const Names *names, const char *text, GArray *used) {
  guint64 hash = 0;
  while (*text != '\0') {
    guint64 token = next_token(&text);
    guint32 local = fingerprint_map_get(names->locals, token);
    if (local != TRACE_NONE && used != NULL)
      ids_add(used, local);
    hash = hash_add(hash, local != TRACE_NONE ? 1 : token == names->function ? 2 : token);
  }
  return hash;
}

guint64 source_fingerprint(SourceText source) {
  Names names = names_of(source);
  g_autoptr(GArray) used = ids_new();
  guint64 hash = hash_blanked(&names, source.text, used);
  for (guint i = 0; i < used->len; i++)
    hash = hash_scramble(hash, ids_at(used, i));
  g_hash_table_unref(names.locals);
  return hash;
}

/* Side by side */

typedef struct {
  SourceDiff *diff;
  Names names[2];
  IdMap *partners[2]; /* a local of that side to one of the other */
} Pairing;

static gboolean locals_agree(Pairing *pairing, const AlignedRow *row) {
  g_autoptr(GArray) a = ids_new();
  g_autoptr(GArray) b = ids_new();
  hash_blanked(&pairing->names[0], pairing->diff->lines[0][row->at[0]], a);
  hash_blanked(&pairing->names[1], pairing->diff->lines[1][row->at[1]], b);
  gboolean agree = a->len == b->len;
  for (guint i = 0; i < MIN(a->len, b->len); i++) {
    if (!id_map_has(pairing->partners[1], ids_at(b, i)) &&
        id_map_add(pairing->partners[0], ids_at(a, i), ids_at(b, i)))
      id_map_set(pairing->partners[1], ids_at(b, i), ids_at(a, i));
    agree &= id_map_get(pairing->partners[0], ids_at(a, i)) == ids_at(b, i);
  }
  return agree;
}

static void put_line(SourceDiff *diff, guint row, guint side, guint32 line) {
  if (row == diff->rows->len)
    g_array_append_vals(diff->rows, &(SourceRow){.differs = TRUE}, 1);
  g_array_index(diff->rows, SourceRow, row).line[side] = diff->lines[side][line];
  g_array_index(diff->rows, SourceRow, row).number[side] = line + 1;
}

/* The lines that each side has between two pairs share their rows. */
static void add_rows(Pairing *pairing, const GArray *aligned) {
  SourceDiff *diff = pairing->diff;
  guint next[2] = {0, 0};
  for (guint i = 0; i < aligned->len; i++) {
    const AlignedRow *row = &g_array_index(aligned, AlignedRow, i);
    if (aligned_row_is_pair(row))
      next[0] = next[1] = diff->rows->len;
    for (guint side = 0; side < 2; side++)
      if (row->at[side] != ALIGN_GAP)
        put_line(diff, next[side]++, side, row->at[side]);
    if (aligned_row_is_pair(row))
      g_array_index(diff->rows, SourceRow, next[0] - 1).differs = !locals_agree(pairing, row);
  }
}

static GStrv split_lines(const char *text) {
  text += strspn(text, "\n");
  g_autofree char *trimmed = g_strchomp(g_strdup(text));
  return g_strsplit(trimmed, "\n", -1);
}

static GArray *keys_of(const Names *names, GStrv lines) {
  GArray *keys = g_array_new(FALSE, FALSE, sizeof(guint64));
  for (; *lines != NULL; lines++)
    g_array_append_vals(keys, &(guint64){hash_blanked(names, *lines, NULL)}, 1);
  return keys;
}

SourceDiff *source_diff_new(SourceText a, SourceText b) {
  SourceDiff *diff = g_new(SourceDiff, 1);
  *diff = (SourceDiff){g_array_new(FALSE, FALSE, sizeof(SourceRow)),
                       {split_lines(a.text), split_lines(b.text)}};
  Pairing pairing = {diff, {names_of(a), names_of(b)}, {id_map_new(), id_map_new()}};
  g_autoptr(GArray) first = keys_of(&pairing.names[0], diff->lines[0]);
  g_autoptr(GArray) second = keys_of(&pairing.names[1], diff->lines[1]);
  g_autoptr(GArray) aligned = align_sequences(first, second);
  add_rows(&pairing, aligned);
  for (guint side = 0; side < 2; side++) {
    g_hash_table_unref(pairing.names[side].locals);
    id_map_free(pairing.partners[side]);
  }
  return diff;
}

gboolean source_diff_is_near_difference(const SourceDiff *diff, guint row, guint distance) {
  for (guint i = MAX(row, distance) - distance; i < MIN(row + distance + 1, diff->rows->len); i++)
    if (source_diff_row(diff, i)->differs)
      return TRUE;
  return FALSE;
}

void source_diff_free(SourceDiff *diff) {
  g_array_unref(diff->rows);
  g_strfreev(diff->lines[0]);
  g_strfreev(diff->lines[1]);
  g_free(diff);
}
