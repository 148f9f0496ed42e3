#include "viz/scene/escape.h"

#include "core/trace/trace.h"

static gboolean is_plain_json(guchar c) {
  return c >= ' ' && c != '"' && c != '\\';
}

void append_json_string(GString *out, const char *text) {
  if (text == NULL) {
    g_string_append(out, "null");
    return;
  }
  g_string_append_c(out, '"');
  for (const char *at = text; *at != '\0'; at++) {
    if (is_plain_json((guchar)*at))
      g_string_append_c(out, *at);
    else if (*at == '\n')
      g_string_append(out, "\\n");
    else
      g_string_append_printf(out, (guchar)*at < ' ' ? "\\u%04x" : "\\%c", *at);
  }
  g_string_append_c(out, '"');
}

static gboolean is_printable(gunichar c) {
  GUnicodeType type = g_unichar_type(c);
  return g_unichar_isprint(c) && type != G_UNICODE_LINE_SEPARATOR &&
         type != G_UNICODE_PARAGRAPH_SEPARATOR;
}

void append_printable(GString *out, const char *text) {
  for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at)) {
    if (g_ascii_isprint(*at))
      g_string_append_c(out, *at);
    else if (g_ascii_isspace(*at))
      g_string_append_c(out, ' ');
    else
      g_string_append_unichar(out, is_printable(g_utf8_get_char(at)) ? g_utf8_get_char(at) : '?');
  }
}

void append_json_number(GString *out, guint32 number) {
  if (number == TRACE_NONE) {
    g_string_append(out, "null");
    return;
  }
  char digits[10];
  gsize start = sizeof digits;
  do {
    digits[--start] = (char)('0' + number % 10);
    number /= 10;
  } while (number > 0);
  g_string_append_len(out, digits + start, (gssize)(sizeof digits - start));
}
