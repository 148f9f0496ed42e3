#include "tests/cases/runner/case_file.h"

#include <string.h>

#include "core/base/error.h"

#define CASE_MARK "=== "
#define SECTION_MARK "--- "

static void check_free(Check *check) {
  g_free(check->input);
  g_free(check->rules);
  g_strfreev(check->words);
  g_free(check->options);
  g_free(check->expected);
  g_free(check);
}

static void case_free(Case *test) {
  g_free(test->name);
  g_ptr_array_unref(test->checks);
  g_free(test);
}

void case_file_free(CaseFile *file) {
  g_free(file->path);
  g_strfreev(file->lines);
  g_ptr_array_unref(file->cases);
  g_free(file);
}

typedef struct {
  CaseFile *file;
  guint read; /* how many lines */
  GString *given;
  GError **error;
} Reader;

static gboolean next_starts_with(const Reader *reader, const char *prefix) {
  const char *line = reader->file->lines[reader->read];
  return line != NULL && g_str_has_prefix(line, prefix);
}

static gboolean next_is(const Reader *reader, const char *line) {
  return g_strcmp0(reader->file->lines[reader->read], line) == 0;
}

static gboolean complain(const Reader *reader, const char *expected) {
  return fail(reader->error, ERROR_INPUT, "%s:%u: expected %s", reader->file->path,
              reader->read + 1, expected);
}

/* The lines up to a blank one or a mark. */
static char *read_text(Reader *reader) {
  GString *text = g_string_new(NULL);
  while (!next_is(reader, NULL) && !next_is(reader, "") && !next_starts_with(reader, CASE_MARK) &&
         !next_starts_with(reader, SECTION_MARK))
    g_string_append_printf(text, "%s\n", reader->file->lines[reader->read++]);
  return g_string_free(text, FALSE);
}

static char *read_section(Reader *reader, const char *header) {
  if (!next_is(reader, header))
    return NULL;
  reader->read++;
  return read_text(reader);
}

static Check *read_check(Reader *reader, const char *input, const char *rules) {
  const char *header = reader->file->lines[reader->read++] + strlen(SECTION_MARK);
  const char *options = strstr(header, " --");
  g_autofree char *words =
      g_strndup(header, options != NULL ? (gsize)(options - header) : strlen(header));
  Check *check = g_new0(Check, 1);
  check->line = reader->read;
  check->input = g_strconcat(reader->given->str, input, NULL);
  check->rules = g_strdup(rules);
  check->words = g_strsplit(words, " ", -1);
  check->options = g_strdup(options != NULL ? options + 1 : "");
  check->expected = read_text(reader);
  check->n_expected_lines = reader->read - check->line;
  return check;
}

static gboolean read_paragraph(Reader *reader, Case *test) {
  g_autofree char *given = read_section(reader, SECTION_MARK "given");
  if (given != NULL) {
    g_string_assign(reader->given, given);
    return TRUE;
  }
  g_autofree char *input = read_text(reader);
  g_autofree char *rules = read_section(reader, SECTION_MARK "rules");
  if (!next_starts_with(reader, SECTION_MARK))
    return complain(reader, "a check of this input, such as `--- values`");
  while (next_starts_with(reader, SECTION_MARK))
    g_ptr_array_add(test->checks, read_check(reader, input, rules));
  return TRUE;
}

static void skip_blanks_and_comments(Reader *reader) {
  while (next_is(reader, "") || next_starts_with(reader, "#"))
    reader->read++;
}

static gboolean read_case(Reader *reader) {
  if (!next_starts_with(reader, CASE_MARK))
    return complain(reader, "a case, which starts with `=== its name`");
  Case *test = g_new0(Case, 1);
  *test = (Case){reader->file, g_strdup(reader->file->lines[reader->read++] + strlen(CASE_MARK)),
                 g_ptr_array_new_with_free_func((GDestroyNotify)check_free)};
  g_ptr_array_add(reader->file->cases, test);
  g_string_truncate(reader->given, 0);
  skip_blanks_and_comments(reader);
  while (test->checks->len == 0 ||
         !(next_is(reader, NULL) || next_starts_with(reader, CASE_MARK))) {
    if (!read_paragraph(reader, test))
      return FALSE;
    skip_blanks_and_comments(reader);
  }
  return TRUE;
}

CaseFile *case_file_parse(const char *path, const char *text, GError **error) {
  g_autoptr(CaseFile) file = g_new0(CaseFile, 1);
  *file = (CaseFile){g_strdup(path), g_strsplit(text, "\n", -1),
                     g_ptr_array_new_with_free_func((GDestroyNotify)case_free)};
  g_autoptr(GString) given = g_string_new(NULL);
  Reader reader = {file, .given = given, .error = error};
  skip_blanks_and_comments(&reader);
  do {
    if (!read_case(&reader))
      return NULL;
  } while (!next_is(&reader, NULL));
  return g_steal_pointer(&file);
}

char *case_file_text(const CaseFile *file) {
  GString *text = g_string_new(NULL);
  guint copied = 0;
  for (guint i = 0; i < file->cases->len; i++) {
    const Case *test = file->cases->pdata[i];
    for (guint k = 0; k < test->checks->len; k++) {
      const Check *check = test->checks->pdata[k];
      while (copied < check->line)
        g_string_append_printf(text, "%s\n", file->lines[copied++]);
      g_string_append(text, check->expected);
      copied += check->n_expected_lines;
    }
  }
  g_autofree char *rest = g_strjoinv("\n", file->lines + copied);
  return g_string_free(g_string_append(text, rest), FALSE);
}
