/* From the bytes of a file, as editors and pastes leave them, to clean text on the same lines.
 *
 * This is the one place where a kernel, a rule file or IR text is made valid UTF-8. Then the code
 * is taken out of whatever surrounds it. */
#include "core/base/error.h"
#include "core/syntax/paste.h"
#include "core/syntax/source.h"

static gboolean is_binary(const char *data, gsize size) {
  for (gsize i = 0; i < size; i++)
    if ((guchar)data[i] < ' ' && (data[i] == '\0' || strchr("\t\n\r\f\v\033", data[i]) == NULL))
      return TRUE;
  return FALSE;
}

/* Drops byte-order marks, and makes every line end "\n". */
static void drop_marks_and_returns(char *text) {
  char *kept = text;
  for (const char *at = text; *at != '\0'; at++) {
    if (strncmp(at, "\ufeff", 3) == 0)
      at += 2;
    else if (at[0] != '\r' || at[1] != '\n')
      *kept++ = (char)(*at == '\r' ? '\n' : *at);
  }
  *kept = '\0';
}

Source *source_decode(const char *name, GBytes *bytes, GError **error) {
  gsize size = 0;
  const char *data = g_bytes_get_data(bytes, &size);
  if (size > MAX_SOURCE_BYTES) {
    fail(error, ERROR_INPUT, "%s: too large for a text file: the limit is %d MiB", name,
         MAX_SOURCE_BYTES >> 20);
    return NULL;
  }
  size -= size > 0 && data[size - 1] == '\032'; /* how DOS ends a file */
  if (is_binary(data, size)) {
    fail(error, ERROR_INPUT,
         "%s: not a text file in UTF-8. If it is UTF-16, convert it with "
         "`iconv -f UTF-16 -t UTF-8 OLD > NEW`",
         name);
    return NULL;
  }
  g_autofree char *text = g_utf8_make_valid(size > 0 ? data : "", (gssize)size);
  drop_marks_and_returns(text);
  g_autofree char *cells = notebook_code(text);
  if (cells != NULL) {
    drop_marks_and_returns(cells);
    return source_new(name, cells);
  }
  strip_surroundings(text);
  return source_new(name, text);
}
