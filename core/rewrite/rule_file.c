/* A file is entries: rules, transforms, definitions and edits of the passes. Each has a body, which
 * may go on over further lines, and then marks. The lines are first sorted into entries; the bodies
 * are parsed afterwards, definitions first, so that a rule may come before those that it uses. */
#include "core/rewrite/rule_file.h"

#include <math.h>
#include <string.h>

/* Each example holds a copy of the `@given` before it. */
enum { MAX_EXAMPLE_MIB = 64 };

/* The first six begin with their keyword. */
typedef enum {
  ENTRY_PASS,
  ENTRY_MOVE,
  ENTRY_DROP,
  ENTRY_DEF,
  ENTRY_TYPE,
  ENTRY_TRANSFORM,
  ENTRY_RULE
} EntryKind;

static const char *const KEYWORDS[ENTRY_RULE] = {"pass", "move", "drop",
                                                 "def",  "type", "transform"};

typedef struct {
  EntryKind kind;
  Span body;
  Rule *rule; /* of every kind: its name, place, description and marks */
} Entry;

typedef struct {
  const Source *source;
  Arena *arena;
  Vocabulary *vocabulary;
  RuleFile *file;
  GError **error;

  const char *set, *given;
  GString *comment; /* the comment lines just above */
  GArray *entries;
  Entry entry;        /* the one being read, if it has a rule */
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

static guint32 past_spaces(const FileReader *reader, guint32 at) {
  return at + (guint32)strspn(text_at(reader, at), " \t");
}

static gboolean is_word(const FileReader *reader, guint32 at, const char *word) {
  return g_str_has_prefix(text_at(reader, at), word) && name_end(reader, at) == at + strlen(word);
}

/* Entries */

static void finish_entry(FileReader *reader) {
  Rule *rule = reader->entry.rule;
  if (rule == NULL)
    return;
  rule->n_examples = reader->examples->len;
  rule->examples =
      arena_copy(reader->arena, reader->examples->data, rule->n_examples * sizeof(Example));
  g_array_set_size(reader->examples, 0);
  g_array_append_val(reader->entries, reader->entry);
  reader->entry.rule = NULL;
}

static void extend_body(FileReader *reader, Span line) {
  for (const char *at = text_at(reader, line.start); at < text_at(reader, line.end) && *at != '#';
       at++)
    reader->open_brackets += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
  reader->entry.body.end = reader->entry.rule->span.end = line.end;
}

static gboolean has_open_bracket(const FileReader *reader) {
  return reader->entry.rule != NULL && reader->open_brackets > 0;
}

/* Past the colon of `name:`, or 0. */
static guint32 past_label(const FileReader *reader, guint32 at) {
  guint32 end = name_end(reader, at), colon = past_spaces(reader, end);
  return end > at && *text_at(reader, colon) == ':' && *text_at(reader, colon + 1) != '='
             ? colon + 1
             : 0;
}

/* A keyword is one only before a name. No expression goes on like that, so patterns may use it. */
static EntryKind kind_of_line(const FileReader *reader, Span line) {
  static const char *const operators[] = {"if", "else", "and", "or", "not", "in", "for", "let"};
  guint32 next = past_spaces(reader, name_end(reader, line.start));
  EntryKind kind = ENTRY_PASS;
  while (kind < ENTRY_RULE && !is_word(reader, line.start, KEYWORDS[kind]))
    kind++;
  for (gsize i = 0; kind < ENTRY_RULE && i < G_N_ELEMENTS(operators); i++)
    kind = is_word(reader, next, operators[i]) ? ENTRY_RULE : kind;
  return name_end(reader, next) > next ? kind : ENTRY_RULE;
}

static void add_header(FileReader *reader, const char *const *names, Span span) {
  SetHeader header = {names[0], span, names + 1};
  g_ptr_array_add(reader->file->headers, arena_copy(reader->arena, &header, sizeof header));
  reader->set = names[0];
}

static gboolean begin_entry(FileReader *reader, Span line, EntryKind kind) {
  finish_entry(reader);
  guint32 name =
      kind == ENTRY_RULE ? line.start : past_spaces(reader, name_end(reader, line.start));
  guint32 body = kind >= ENTRY_TRANSFORM ? past_label(reader, name) : name;
  if (kind == ENTRY_TRANSFORM && body == 0)
    return source_fail(reader->source, line, reader->error, "expected `transform name: helper()`");
  Rule *rule = arena_array(reader->arena, Rule, 1);
  *rule = (Rule){
      .name = copy_span(reader, (Span){name, name_end(reader, name)}),
      .description = arena_strndup(reader->arena, reader->comment->str, reader->comment->len),
      .source = reader->source,
      .span = line,
      .line = source_line(reader->source, line.start),
      .definitions = "",
  };
  /* A pass that names nothing to run is the header of its own set. */
  if (kind == ENTRY_PASS && past_label(reader, name) == 0)
    add_header(reader,
               arena_copy(reader->arena, (const char *[]){rule->name, NULL}, 2 * sizeof(char *)),
               line);
  rule->set = kind == ENTRY_PASS ? rule->name : reader->set;
  reader->entry = (Entry){kind, {body, body}, rule};
  reader->open_brackets = 0;
  reader->marked = FALSE;
  extend_body(reader, (Span){body, line.end});
  return TRUE;
}

static gboolean continue_entry(FileReader *reader, Span line, gboolean indented) {
  if (reader->entry.rule == NULL || reader->marked || (!indented && !has_open_bracket(reader)))
    return source_fail(reader->source, line, reader->error,
                       "expected a rule, as in `name: pattern => result`");
  extend_body(reader, line);
  return TRUE;
}

static gboolean is_definition(const Entry *entry) {
  return entry->kind == ENTRY_DEF || entry->kind == ENTRY_TYPE;
}

static gboolean parse_body(FileReader *reader, const Entry *entry) {
  RuleParser parser = {reader->source, reader->arena, reader->vocabulary, entry->rule, 0,
                       reader->error};
  if (entry->kind == ENTRY_RULE)
    return parse_rule_body(&parser, entry->body, TRUE);
  if (entry->kind == ENTRY_TRANSFORM)
    return parse_transform_body(&parser, entry->body);
  if (is_definition(entry))
    return parse_definition(&parser, entry->body, entry->kind == ENTRY_TYPE);
  PassEdit *edit = arena_array(reader->arena, PassEdit, 1);
  edit->kind = entry->kind == ENTRY_PASS   ? EDIT_ADD
               : entry->kind == ENTRY_MOVE ? EDIT_MOVE
                                           : EDIT_DROP;
  edit->pass.description = entry->rule->description;
  g_ptr_array_add(reader->file->edits, edit);
  return parse_pass_edit(&parser, entry->body, edit);
}

static gboolean parse_entries(FileReader *reader, gboolean definitions) {
  for (guint i = 0; i < reader->entries->len; i++) {
    const Entry *entry = &g_array_index(reader->entries, Entry, i);
    Rule *rule = entry->rule;
    if (is_definition(entry) != definitions)
      continue;
    if (!parse_body(reader, entry))
      return FALSE;
    if (rule->result != NULL)
      g_ptr_array_add(reader->file->rules, rule);
    else if (rule->span.end > entry->body.end)
      return source_fail(reader->source, trimmed(reader, (Span){entry->body.end, rule->span.end}),
                         reader->error, "a mark belongs after its rule");
  }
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
  Rule *rule = reader->entry.rule;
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
    finish_entry(reader);
    return TRUE;
  }
  if (reader->entry.rule == NULL)
    return source_fail(reader->source, line, reader->error, "a mark belongs after its rule");
  reader->marked = TRUE;
  reader->entry.rule->span.end = line.end;
  return g_str_equal(name, "example") ? add_example(reader, line, rest)
                                      : set_promise(reader, line, name, rest);
}

/* Headers */

static gboolean read_header(FileReader *reader, Span line) {
  const char *close = memchr(text_at(reader, line.start), ']', line.end - line.start);
  guint32 end = close == NULL ? line.start + 1 : (guint32)(close - reader->source->text);
  g_auto(GStrv) words = g_strsplit_set(copy_span(reader, (Span){line.start + 1, end}), ":, \t", -1);
  finish_entry(reader);
  if (words[0] == NULL)
    return source_fail(reader->source, line, reader->error, "expected a header, as in [symbolic]");
  const char **names = arena_array(reader->arena, const char *, g_strv_length(words) + 2);
  for (guint i = 0, count = 0; words[i] != NULL; i++)
    if (i == 0 || words[i][0] != '\0')
      names[count++] = arena_strndup(reader->arena, words[i], strlen(words[i]));
  add_header(reader, names, line);
  return TRUE;
}

/* Lines */

static void add_comment(FileReader *reader, Span line) {
  Span words = trimmed(reader, (Span){line.start + 1, line.end});
  if (reader->comment->len > 0)
    g_string_append_c(reader->comment, ' ');
  g_string_append_len(reader->comment, text_at(reader, words.start), words.end - words.start);
}

/* Indentation decides only inside a bracket, so a pasted file loads however it was indented. */
static gboolean read_statement(FileReader *reader, Span line, gboolean indented) {
  if (*text_at(reader, line.start) == '@')
    return read_mark(reader, line);
  if (indented && has_open_bracket(reader))
    return continue_entry(reader, line, indented);
  if (*text_at(reader, line.start) == '[')
    return read_header(reader, line);
  EntryKind kind = kind_of_line(reader, line);
  return kind != ENTRY_RULE || past_label(reader, line.start) != 0
             ? begin_entry(reader, line, kind)
             : continue_entry(reader, line, indented);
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

gboolean read_rule_file(const Source *source, Arena *arena, Vocabulary *vocabulary, RuleFile *file,
                        GError **error) {
  g_autoptr(GString) comment = g_string_new(NULL);
  g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
  g_autoptr(GArray) examples = g_array_new(FALSE, FALSE, sizeof(Example));
  FileReader reader = {source, arena, vocabulary, file,    error,
                       "user", "",    comment,    entries, .examples = examples};
  for (guint32 start = 0; start < source->length;) {
    guint32 end = start + (guint32)strcspn(source->text + start, "\n");
    if (!read_line(&reader, (Span){start, end}))
      return FALSE;
    start = end + 1;
  }
  finish_entry(&reader);
  return parse_entries(&reader, TRUE) && parse_entries(&reader, FALSE);
}
