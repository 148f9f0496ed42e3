#include "core/trace/format/json_text.h"

#include <string.h>

enum { MAX_NESTING = 100, REPLACEMENT_CHARACTER = 0xfffd };

static gboolean is_space(char c) {
  return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}

/* Checking */

typedef struct {
  const char *at, *end;
  const char *fault;
} Checker;

static gboolean expect(Checker *checker, gboolean holds, const char *fault) {
  if (!holds && checker->fault == NULL)
    checker->fault = checker->at == checker->end ? "the JSON ends too soon" : fault;
  return checker->fault == NULL;
}

static char peek(const Checker *checker) {
  return checker->at < checker->end ? *checker->at : '\0';
}

static gboolean take(Checker *checker, char wanted) {
  gboolean is_there = peek(checker) == wanted;
  checker->at += is_there;
  return is_there;
}

static void take_space(Checker *checker) {
  while (is_space(peek(checker)))
    checker->at++;
}

static gboolean take_token(Checker *checker, char wanted) {
  take_space(checker);
  return take(checker, wanted);
}

static void check_escape(Checker *checker) {
  if (!take(checker, 'u')) {
    checker->at += expect(checker, peek(checker) != '\0' && strchr("\"\\/bfnrt", peek(checker)),
                          "JSON has no such escape");
    return;
  }
  for (guint i = 0; i < 4; i++)
    checker->at += expect(checker, g_ascii_isxdigit(peek(checker)), "\\u takes four hex digits");
}

/* From just after its opening quote. */
static void check_string(Checker *checker) {
  while (!take(checker, '"') &&
         expect(checker, (guchar)peek(checker) >= ' ', "a string is not closed on its line"))
    if (*checker->at++ == '\\')
      check_escape(checker);
}

static void check_digits(Checker *checker, const char *fault) {
  expect(checker, g_ascii_isdigit(peek(checker)), fault);
  while (g_ascii_isdigit(peek(checker)))
    checker->at++;
}

static void check_number(Checker *checker) {
  take(checker, '-');
  check_digits(checker, "expected a JSON value");
  if (checker->fault == NULL && take(checker, '.'))
    check_digits(checker, "expected a digit");
  if (checker->fault == NULL && (take(checker, 'e') || take(checker, 'E'))) {
    if (!take(checker, '-'))
      take(checker, '+');
    check_digits(checker, "expected a digit");
  }
}

static gboolean take_word(Checker *checker, const char *word) {
  gsize length = strlen(word);
  gboolean is_there =
      (gsize)(checker->end - checker->at) >= length && memcmp(checker->at, word, length) == 0;
  checker->at += is_there ? length : 0;
  return is_there;
}

static gboolean check_key(Checker *checker) {
  if (expect(checker, take_token(checker, '"'), "expected a key in quotes"))
    check_string(checker);
  return checker->fault == NULL && expect(checker, take_token(checker, ':'), "expected ':'");
}

static void check_value(Checker *checker, guint nesting);

static void check_container(Checker *checker, char closer, guint nesting) {
  if (!expect(checker, nesting < MAX_NESTING, "the JSON is nested too deeply") ||
      take_token(checker, closer))
    return;
  do {
    if (closer == ']' || check_key(checker))
      check_value(checker, nesting + 1);
  } while (checker->fault == NULL && take_token(checker, ','));
  if (checker->fault == NULL)
    expect(checker, take(checker, closer),
           closer == ']' ? "expected ',' or ']'" : "expected ',' or '}'");
}

static void check_value(Checker *checker, guint nesting) {
  if (take_token(checker, '"'))
    check_string(checker);
  else if (take(checker, '['))
    check_container(checker, ']', nesting);
  else if (take(checker, '{'))
    check_container(checker, '}', nesting);
  else if (g_ascii_isdigit(peek(checker)) ||
           !(take_word(checker, "null") || take_word(checker, "true") ||
             take_word(checker, "false")))
    check_number(checker);
}

JsonValue json_text_check(const char *text, gsize size, const char **place, const char **fault) {
  Checker checker = {text, text + size};
  take_space(&checker);
  JsonValue value = checker.at;
  check_value(&checker, 0);
  if (checker.fault == NULL)
    take_space(&checker);
  expect(&checker, checker.at == checker.end, "there is more after the JSON");
  *place = checker.at;
  *fault = checker.fault;
  return checker.fault == NULL ? value : NULL;
}

/* Reading. Every value here lies inside a container, whose end stops any search. */

static const char *past_space(const char *at) {
  while (is_space(*at))
    at++;
  return at;
}

static const char *past_string(const char *at) {
  for (at++; *at != '"'; at++)
    at += *at == '\\';
  return at + 1;
}

/* To the comma or the bracket that follows. */
static const char *past_value(const char *at) {
  for (guint nesting = 0; nesting > 0 || (*at != ',' && *at != ']' && *at != '}');) {
    nesting += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
    at = *at == '"' ? past_string(at) : at + 1;
  }
  return at;
}

JsonValue json_text_first(JsonValue array) {
  const char *at = past_space(array + 1);
  return *at == ']' || *at == '}' ? NULL : at;
}

JsonValue json_text_next(JsonValue element) {
  const char *at = past_value(element);
  return *at == ',' ? past_space(at + 1) : NULL;
}

void json_text_members(JsonValue object, const char *const *keys, JsonValue *values) {
  for (guint i = 0; keys[i] != NULL; i++)
    values[i] = NULL;
  for (const char *key = json_text_first(object); key != NULL;) {
    const char *end = past_string(key);
    gsize length = (gsize)(end - key) - 2;
    JsonValue value = past_space(past_space(end) + 1);
    for (guint i = 0; keys[i] != NULL; i++)
      if (strncmp(keys[i], key + 1, length) == 0 && keys[i][length] == '\0')
        values[i] = *value != 'n' ? value : NULL;
    key = json_text_next(value);
  }
}

static gunichar hex_at(const char *at) {
  gunichar code = 0;
  for (guint i = 0; i < 4; i++)
    code = code << 4 | (gunichar)g_ascii_xdigit_value(at[i]);
  return code;
}

/* From its backslash. Returns what follows it. */
static const char *append_escape(GString *out, const char *at) {
  static const char LETTERS[] = "\"\\/bfnrt", MEANINGS[] = "\"\\/\b\f\n\r\t";
  if (at[1] != 'u') {
    g_string_append_c(out, MEANINGS[strchr(LETTERS, at[1]) - LETTERS]);
    return at + 2;
  }
  gunichar code = hex_at(at + 2);
  at += 6;
  if (code >> 10 == 0xd800 >> 10 && at[0] == '\\' && at[1] == 'u' &&
      hex_at(at + 2) >> 10 == 0xdc00 >> 10) {
    code = 0x10000 + ((code & 0x3ff) << 10 | (hex_at(at + 2) & 0x3ff));
    at += 6;
  }
  g_string_append_unichar(out,
                          code != 0 && g_unichar_validate(code) ? code : REPLACEMENT_CHARACTER);
  return at;
}

void json_text_string(JsonValue string, GString *out) {
  for (const char *at = string + 1; *at != '"';) {
    if (*at == '\\')
      at = append_escape(out, at);
    else
      g_string_append_c(out, *at++);
  }
}

gboolean json_text_count(JsonValue value, guint64 *count) {
  const char *at = value;
  for (*count = 0; g_ascii_isdigit(*at); at++)
    if (!g_uint64_checked_mul(count, *count, 10) ||
        !g_uint64_checked_add(count, *count, (guint64)(*at - '0')))
      return FALSE;
  return at > value && *at != '.' && *at != 'e' && *at != 'E';
}
