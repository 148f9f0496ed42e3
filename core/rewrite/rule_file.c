#include "core/rewrite/rule_file.h"

#include <math.h>
#include <string.h>

#include "core/rewrite/rule_parser.h"

/* Each example holds a copy of the `@given` before it. */
enum { MAX_EXAMPLE_MIB = 64 };

typedef struct {
  const Source *source;
  Arena *arena;
  GHashTable *helpers;
  GPtrArray *rules, *headers;
  GError **error;

  const char *set, *given;
  GString *comment; /* the comment lines just above */
  Rule *rule;       /* the one being read, or NULL */
  Span body;
  gint open_brackets; /* in its body so far */
  gboolean marked;    /* its body has ended */
  GArray *examples;
  gsize example_bytes; /* of the whole file */
} FileReader;

static const char *text_at(const FileReader *reader, guint32 offset) {
  return reader->source->text + offset;
}

static Span trimmed(const FileReader *reader, Span span) {
  while (span.start < span.end && g_ascii_isspace(*text_at(reader, span.start)))
    span.start++;
  while (span.end > span.start && g_ascii_isspace(*text_at(reader, span.end - 1)))
    span.end--;
  return span;
}

static char *copy_span(FileReader *reader, Span span) {
  span = trimmed(reader, span);
  return arena_strndup(reader->arena, text_at(reader, span.start), span.end - span.start);
}

static guint32 name_end(const FileReader *reader, guint32 at) {
  for (;; at++) {
    guchar letter = (guchar)*text_at(reader, at);
    if (!g_ascii_isalnum(letter) && letter != '_' && letter < 0x80)
      return at;
  }
}

/* Rules */

static gboolean finish_rule(FileReader *reader) {
  Rule *rule = g_steal_pointer(&reader->rule);
  if (rule == NULL)
    return TRUE;
  rule->n_examples = reader->examples->len;
  rule->examples =
      arena_copy(reader->arena, reader->examples->data, rule->n_examples * sizeof(Example));
  g_array_set_size(reader->examples, 0);
  RuleParser parser = {reader->source, reader->arena, reader->helpers, rule, 0, reader->error};
  if (!parse_rule_body(&parser, reader->body, TRUE))
    return FALSE;
  g_ptr_array_add(reader->rules, rule);
  return TRUE;
}

static void extend_body(FileReader *reader, Span line) {
  for (guint32 at = line.start; at < line.end && *text_at(reader, at) != '#'; at++)
    reader->open_brackets += (*text_at(reader, at) == '(') - (*text_at(reader, at) == ')');
  reader->body.end = reader->rule->span.end = line.end;
}

static gboolean has_open_bracket(const FileReader *reader) {
  return reader->rule != NULL && reader->open_brackets > 0;
}

/* Where the body starts if the line reads `name: …`, else 0. Indentation decides only inside a
 * bracket, so a pasted file loads however it was indented. */
static guint32 body_start(const FileReader *reader, Span line, gboolean indented) {
  guint32 end = name_end(reader, line.start);
  guint32 colon = end + (guint32)strspn(text_at(reader, end), " \t");
  if (end == line.start || *text_at(reader, colon) != ':' || *text_at(reader, colon + 1) == '=')
    return 0;
  return indented && has_open_bracket(reader) ? 0 : colon + 1;
}

static gboolean begin_rule(FileReader *reader, Span line, guint32 body) {
  if (!finish_rule(reader))
    return FALSE;
  reader->rule = arena_array(reader->arena, Rule, 1);
  *reader->rule = (Rule){
      .name = copy_span(reader, (Span){line.start, body - 1}),
      .description = arena_strndup(reader->arena, reader->comment->str, reader->comment->len),
      .set = reader->set,
      .source = reader->source,
      .span = line,
      .line = source_position(reader->source, line.start).line,
  };
  reader->body.start = body;
  reader->open_brackets = 0;
  reader->marked = FALSE;
  extend_body(reader, (Span){body, line.end});
  return TRUE;
}

static gboolean continue_rule(FileReader *reader, Span line, gboolean indented) {
  if (reader->rule == NULL || reader->marked || (!indented && !has_open_bracket(reader)))
    return source_fail(reader->source, line, reader->error,
                       "expected a rule, as in `name: pattern => result`");
  extend_body(reader, line);
  return TRUE;
}

/* Marks */

static gboolean add_example(FileReader *reader, Span line, const char *text) {
  const char *colon = g_str_has_prefix(text, "--") ? strstr(text, ": ") : NULL;
  const char *kernel = colon != NULL ? colon + 2 : text;
  gboolean prefixed = reader->given[0] != '\0' && (reader->given[0] == '%') == (kernel[0] == '%');
  g_autofree char *whole =
      g_strconcat(prefixed ? reader->given : "", prefixed ? "; " : "", kernel, NULL);
  Example example = {arena_strndup(reader->arena, text, colon != NULL ? (gsize)(colon - text) : 0),
                     arena_strndup(reader->arena, whole, strlen(whole))};
  g_array_append_val(reader->examples, example);
  reader->example_bytes += strlen(whole);
  return reader->example_bytes <= (gsize)MAX_EXAMPLE_MIB << 20 ||
         source_fail(reader->source, line, reader->error,
                     "the examples, each with its @given, are too large; the limit is %d MiB",
                     MAX_EXAMPLE_MIB);
}

static gboolean set_promise(FileReader *reader, Span line, const char *name, const char *rest) {
  static const char *const names[] = {
      [PROMISE_APPROXIMATE] = "approximate",
      [PROMISE_REORDERED] = "reordered",
      [PROMISE_FAST_MATH] = "fast_math",
      [PROMISE_CONTEXTUAL] = "contextual",
  };
  Rule *rule = reader->rule;
  if (rule->promise != PROMISE_EXACT)
    return source_fail(reader->source, line, reader->error, "a rule makes one promise");
  for (Promise promise = PROMISE_APPROXIMATE; promise <= PROMISE_CONTEXTUAL; promise++)
    if (g_str_equal(name, names[promise]))
      rule->promise = promise;
  if (rule->promise == PROMISE_EXACT)
    return source_fail(reader->source, line, reader->error,
                       "expected @approximate, @reordered, @fast_math, @contextual or @example");
  rule->ulps = g_ascii_strtod(rest, NULL);
  if (rule->promise == PROMISE_APPROXIMATE && !(rule->ulps > 0 && isfinite(rule->ulps)))
    return source_fail(reader->source, line, reader->error,
                       "@approximate needs its bound, in units in the last place");
  return TRUE;
}

static gboolean read_mark(FileReader *reader, Span line) {
  guint32 end = name_end(reader, line.start + 1);
  const char *name = copy_span(reader, (Span){line.start + 1, end});
  const char *rest = copy_span(reader, (Span){end, line.end});
  if (g_str_equal(name, "given")) {
    reader->given = rest;
    return finish_rule(reader);
  }
  if (reader->rule == NULL)
    return source_fail(reader->source, line, reader->error, "a mark belongs after its rule");
  reader->marked = TRUE;
  reader->rule->span.end = line.end;
  return g_str_equal(name, "example") ? add_example(reader, line, rest)
                                      : set_promise(reader, line, name, rest);
}

/* Headers */

static gboolean read_header(FileReader *reader, Span line) {
  const char *close = memchr(text_at(reader, line.start), ']', line.end - line.start);
  guint32 end = close == NULL ? line.start + 1 : (guint32)(close - reader->source->text);
  g_auto(GStrv) words = g_strsplit_set(copy_span(reader, (Span){line.start + 1, end}), ":, \t", -1);
  if (!finish_rule(reader))
    return FALSE;
  if (words[0] == NULL)
    return source_fail(reader->source, line, reader->error, "expected a header, as in [symbolic]");
  const char **names = arena_array(reader->arena, const char *, g_strv_length(words) + 2);
  for (guint i = 0, count = 0; words[i] != NULL; i++)
    if (i == 0 || words[i][0] != '\0')
      names[count++] = arena_strndup(reader->arena, words[i], strlen(words[i]));
  SetHeader header = {names[0], line, names + 1};
  g_ptr_array_add(reader->headers, arena_copy(reader->arena, &header, sizeof header));
  reader->set = names[0];
  return TRUE;
}

/* Lines */

static void add_comment(FileReader *reader, Span line) {
  Span words = trimmed(reader, (Span){line.start + 1, line.end});
  if (reader->comment->len > 0)
    g_string_append_c(reader->comment, ' ');
  g_string_append_len(reader->comment, text_at(reader, words.start), words.end - words.start);
}

static gboolean read_statement(FileReader *reader, Span line, gboolean indented) {
  if (*text_at(reader, line.start) == '@')
    return read_mark(reader, line);
  if (*text_at(reader, line.start) == '[')
    return read_header(reader, line);
  guint32 body = body_start(reader, line, indented);
  return body != 0 ? begin_rule(reader, line, body) : continue_rule(reader, line, indented);
}

static gboolean read_line(FileReader *reader, Span whole) {
  Span line = trimmed(reader, whole);
  gboolean blank = line.start == line.end;
  if (!blank && *text_at(reader, line.start) == '#') {
    add_comment(reader, line);
    return TRUE;
  }
  gboolean valid = blank || read_statement(reader, line, line.start > whole.start);
  g_string_truncate(reader->comment, 0);
  return valid;
}

gboolean read_rule_file(const Source *source, Arena *arena, GHashTable *helpers, GPtrArray *rules,
                        GPtrArray *headers, GError **error) {
  g_autoptr(GString) comment = g_string_new(NULL);
  g_autoptr(GArray) examples = g_array_new(FALSE, FALSE, sizeof(Example));
  FileReader reader = {source, arena,  helpers, rules,   headers,
                       error,  "user", "",      comment, .examples = examples};
  for (guint32 start = 0; start < source->length;) {
    guint32 end = start + (guint32)strcspn(source->text + start, "\n");
    if (!read_line(&reader, (Span){start, end}))
      return FALSE;
    start = end + 1;
  }
  return finish_rule(&reader);
}
