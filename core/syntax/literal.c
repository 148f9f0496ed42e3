/* The values of Python's number and string literals. */
#include "core/syntax/lexer.h"

static const char MALFORMED_NUMBER[] = "this is not a valid number";
const char INTEGER_TOO_LARGE[] = "this integer is too large";

static int radix_of(const char *text, gsize length) {
  if (length < 2 || text[0] != '0')
    return 10;
  char letter = g_ascii_tolower(text[1]);
  return letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
}

const char *literal_integer(const char *text, gsize length, Wide *value) {
  int radix = radix_of(text, length);
  gsize first = radix == 10 ? 0 : 2;
  *value = 0;
  for (gsize i = first; i < length; i++) {
    if (text[i] == '_' && i + 1 < length && text[i + 1] != '_')
      continue;
    int digit = g_ascii_xdigit_value(text[i]);
    if (digit < 0 || digit >= radix)
      return MALFORMED_NUMBER;
    if (__builtin_mul_overflow(*value, radix, value) ||
        __builtin_add_overflow(*value, digit, value))
      return INTEGER_TOO_LARGE;
  }
  if (radix == 10 && text[0] == '0' && *value != 0)
    return "a decimal integer cannot start with 0; an octal one starts with 0o";
  return first == length ? MALFORMED_NUMBER : NULL;
}

const char *literal_float(const char *text, gsize length, gdouble *value) {
  g_autoptr(GString) digits = g_string_new(NULL);
  for (gsize i = 0; i < length; i++) {
    gboolean between_digits =
        i > 0 && i + 1 < length && g_ascii_isdigit(text[i - 1]) && g_ascii_isdigit(text[i + 1]);
    if (text[i] != '_' || !between_digits)
      g_string_append_c(digits, text[i]);
  }
  char *end = NULL;
  *value = g_ascii_strtod(digits->str, &end);
  return *end == '\0' ? NULL : MALFORMED_NUMBER;
}

/* Reads up to `most` digits. Returns how many there were. */
static gsize read_code(const char *at, const char *end, int radix, gsize most, gunichar *code) {
  gsize count = 0;
  for (*code = 0; count < most && at + count < end; count++) {
    int digit = g_ascii_xdigit_value(at[count]);
    if (digit < 0 || digit >= radix)
      break;
    *code = *code * (gunichar)radix + (gunichar)digit;
  }
  return count;
}

/* `at` is just past a backslash. Returns where the escape ends, or NULL if it is malformed. */
static const char *read_escape(const char *at, const char *end, StringBody *body, GString *value) {
  static const char LETTERS[] = "abfnrtv\\'\"";
  static const char MEANINGS[] = "\a\b\f\n\r\t\v\\'\"";
  const char *letter = strchr(LETTERS, *at);
  if (letter != NULL)
    g_string_append_c(value, MEANINGS[letter - LETTERS]);
  if (letter != NULL || *at == '\n')
    return at + 1;
  if (at[0] == 'N' && at[1] == '{') {
    body->opaque = "a character given by its name";
    return at + 2;
  }
  gunichar code = 0;
  gsize hex = *at == 'x' ? 2 : *at == 'u' ? 4 : *at == 'U' ? 8 : 0;
  gsize count = hex > 0 ? read_code(at + 1, end, 16, hex, &code) : read_code(at, end, 8, 3, &code);
  if (hex == 0 && count == 0) {
    g_string_append_c(value, '\\');
    return at;
  }
  if (count < hex || code > 0x10ffff)
    return NULL;
  if (code != 0 && g_unichar_validate(code))
    g_string_append_unichar(value, code);
  else if (body->opaque == NULL)
    body->opaque = "a string with a NUL or a surrogate";
  return at + count + (hex > 0);
}

static gboolean has_prefix_letter(const char *text, char letter) {
  for (; *text != '\'' && *text != '"'; text++)
    if (g_ascii_tolower(*text) == letter)
      return TRUE;
  return FALSE;
}

StringBody string_body(const char *text, gsize length) {
  gsize prefix = strcspn(text, "'\"");
  gsize quotes = length - prefix >= 6 && text[prefix + 1] == text[prefix] ? 3 : 1;
  gboolean is_bytes = has_prefix_letter(text, 'b');
  return (StringBody){prefix + quotes, length - quotes, is_bytes || has_prefix_letter(text, 'r'),
                      has_prefix_letter(text, 'f'), is_bytes ? "a string of bytes" : NULL};
}

const char *literal_text(const char *text, StringBody *body, gboolean in_field, GString *value) {
  const char *at = text + body->at;
  const char *end = text + body->end;
  while (at < end) {
    gboolean is_brace = body->is_format && (*at == '{' || *at == '}');
    if (is_brace && !in_field && at[1] == *at)
      at++;
    else if (is_brace && (in_field || *at == '{'))
      break;
    if (*at != '\\' || body->is_raw)
      g_string_append_c(value, *at++);
    else if ((at = read_escape(at + 1, end, body, value)) == NULL)
      return "this string has a backslash escape that is not a character";
  }
  body->at = (gsize)(at - text);
  return NULL;
}
