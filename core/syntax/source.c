#include "core/syntax/source.h"

#include "core/base/error.h"

/* Characters of a long line that a message shows on each side of the caret. */
enum { CONTEXT_CHARACTERS = 60 };

static const char ELISION[] = "...";

Source *source_new(const char *name, const char *text) {
  Source *source = g_new(Source, 1);
  source->name = g_strdup(name);
  source->text = g_strdup(text);
  source->length = (guint32)strlen(text);
  source->line_starts = g_array_new(FALSE, FALSE, sizeof(guint32));
  for (const char *line = text; line != NULL;) {
    guint32 offset = (guint32)(line - text);
    g_array_append_val(source->line_starts, offset);
    const char *end = strchr(line, '\n');
    line = end != NULL ? end + 1 : NULL;
  }
  return source;
}

void source_free(Source *source) {
  if (source == NULL)
    return;
  g_free(source->name);
  g_free(source->text);
  g_array_unref(source->line_starts);
  g_free(source);
}

guint source_line(const Source *source, guint32 offset) {
  guint low = 0;
  guint high = source->line_starts->len;
  while (high - low > 1) {
    guint middle = low + (high - low) / 2;
    if (g_array_index(source->line_starts, guint32, middle) <= offset)
      low = middle;
    else
      high = middle;
  }
  return low + 1;
}

static const char *line_text(const Source *source, guint line) {
  return source->text + g_array_index(source->line_starts, guint32, line - 1);
}

Position source_position(const Source *source, guint32 offset) {
  offset = MIN(offset, source->length);
  guint line = source_line(source, offset);
  const char *start = line_text(source, line);
  return (Position){line, 1 + (guint)g_utf8_strlen(start, source->text + offset - start)};
}

static gboolean ends_line(const char *at) {
  return *at == '\n' || *at == '\0';
}

/* Shows one character, and puts `mark` under each cell that it fills in a terminal. */
static void quote_character(GString *line, GString *marks, gunichar character, char mark) {
  if (g_unichar_iscntrl(character))
    character = ' ';
  g_string_append_unichar(line, character);
  guint cells = g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
  for (guint cell = 0; cell < cells && mark != '\0'; cell++)
    g_string_append_c(marks, mark);
}

static char *quote_line(const Source *source, Span span, Position position) {
  g_autoptr(GString) line = g_string_new("  ");
  g_autoptr(GString) marks = g_string_new("  ");
  const char *caret = source->text + MIN(span.start, source->length);
  const char *at = line_text(source, position.line);
  if (position.column > CONTEXT_CHARACTERS) {
    at = g_utf8_offset_to_pointer(caret, -CONTEXT_CHARACTERS);
    for (const char *dot = ELISION; *dot != '\0'; dot++)
      quote_character(line, marks, (gunichar)*dot, ' ');
  }
  for (; at < caret; at = g_utf8_next_char(at))
    quote_character(line, marks, g_utf8_get_char(at), ' ');
  gsize first_mark = marks->len;
  for (guint shown = 0; !ends_line(at) && shown < CONTEXT_CHARACTERS; shown++) {
    quote_character(line, marks, g_utf8_get_char(at), at < source->text + span.end ? '~' : '\0');
    at = g_utf8_next_char(at);
  }
  g_string_overwrite(marks, first_mark, "^");
  return g_strconcat(line->str, ends_line(at) ? "" : ELISION, "\n", marks->str, NULL);
}

gboolean source_fail(const Source *source, Span span, GError **error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  Position position = source_position(source, span.start);
  g_autofree char *quoted = quote_line(source, span, position);
  return fail(error, ERROR_INPUT, "%s:%u:%u: %s\n%s", source->name, position.line, position.column,
              message, quoted);
}
