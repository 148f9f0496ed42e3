/* A file of cases, as tests/cases/README.md describes it. */
#pragma once

#include <glib.h>

/* A `---` line, what it is asked of, and the lines below it. */
typedef struct {
  guint line; /* its own, counting from 1 */
  char *input, *rules;
  GStrv words;   /* the name of the output, then its arguments */
  char *options; /* as on the command line */
  char *expected;
  guint n_expected_lines; /* as the file was read */
} Check;

typedef struct CaseFile CaseFile;

typedef struct {
  CaseFile *file;
  char *name;
  GPtrArray *checks; /* Check; never empty */
} Case;

struct CaseFile {
  char *path;
  GStrv lines;
  GPtrArray *cases; /* Case */
};

/* `path` is for messages. */
CaseFile *case_file_parse(const char *path, const char *text, GError **error);
void case_file_free(CaseFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CaseFile, case_file_free)

/* The text that was read, with what each check now expects. */
char *case_file_text(const CaseFile *file);
