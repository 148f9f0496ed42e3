/* The values of Python's number and string literals. */
#include "core/syntax/lexer.h"

static const char MALFORMED_NUMBER[] = "this is not a valid number";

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
      return "this integer is too large";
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
static const char *read_escape(const char *at, const char *end, GString *value) {
  static const char LETTERS[] = "abfnrtv\\'\"";
  static const char MEANINGS[] = "\a\b\f\n\r\t\v\\'\"";
  const char *letter = strchr(LETTERS, *at);
  if (letter != NULL)
    g_string_append_c(value, MEANINGS[letter - LETTERS]);
  if (letter != NULL || *at == '\n')
    return at + 1;
  gunichar code = 0;
  gsize hex = *at == 'x' ? 2 : *at == 'u' ? 4 : *at == 'U' ? 8 : 0;
  gsize count = hex > 0 ? read_code(at + 1, end, 16, hex, &code) : read_code(at, end, 8, 3, &code);
  if (hex == 0 && count == 0) {
    g_string_append_c(value, '\\');
    return at;
  }
  if (count < hex || code == 0 || !g_unichar_validate(code))
    return NULL;
  g_string_append_unichar(value, code);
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
  return (StringBody){prefix + quotes, length - quotes, has_prefix_letter(text, 'r'),
                      has_prefix_letter(text, 'f')};
}

const char *literal_text(const char *text, StringBody *body, GString *value) {
  const char *at = text + body->at;
  const char *end = text + body->end;
  while (at < end) {
    gboolean is_brace = body->is_format && (*at == '{' || *at == '}');
    if (is_brace && at[1] == *at)
      at++;
    else if (is_brace && *at == '{')
      break;
    if (*at != '\\' || body->is_raw)
      g_string_append_c(value, *at++);
    else if ((at = read_escape(at + 1, end, value)) == NULL)
      return "this string has a backslash escape that is not a character";
  }
  body->at = (gsize)(at - text);
  return NULL;
}

/* Whether the token, outside any bracket, comes after a field's expression. */
static gboolean ends_expression(const char *text, Token token) {
  char first = text[token.span.start];
  return first == '}' || first == ':' ||
         (token.span.end == token.span.start + 1 && (first == '=' || first == '!'));
}

const char *literal_field(const char *text, StringBody *body, Span *expression) {
  static const char UNCLOSED[] = "a '{' in this f-string is never closed";
  Lexer lexer = {text, (guint32)body->at + 1, (guint32)body->end, .joins_lines = TRUE};
  *expression = (Span){lexer.at, lexer.at};
  Token token;
  for (gboolean is_outside = TRUE;; is_outside = lexer.open_brackets == 0) {
    token = lexer_next(&lexer);
    if (token.kind == TOKEN_END)
      return UNCLOSED;
    if (is_outside && ends_expression(text, token))
      break;
    expression->end = token.span.end;
  }
  guint open = 1;
  for (body->at = token.span.start; open > 0 && body->at < body->end; body->at++)
    open += (guint)((text[body->at] == '{') - (text[body->at] == '}'));
  return open > 0 ? UNCLOSED : NULL;
}
