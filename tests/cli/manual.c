/* Runs every `console` block of the README and the manual, in one folder for each page.
 *
 *   $ cat FILE              the lines below become the file, unless it exists
 *   $ command               must exit with 0, or with N if it ends in "# exit status N"
 *   a line of output        must start a line that it printed, after the line shown before it;
 *                           only spacing and times may differ, and "…" stands for any text */
#include "core/base/file.h"
#include "tests/support/sandbox.h"
#include "tests/support/test.h"

#define STATUS_MARK "# exit status "

static char *replace_all(const char *text, const char *pattern, const char *replacement) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
  return g_regex_replace_literal(regex, text, -1, 0, replacement, 0, NULL);
}

static char *loosened(const char *text) {
  g_autofree char *timeless = replace_all(text, "\\b\\d[\\d.]* (ns|µs|ms|s)\\b", "TIME");
  g_autofree char *trimmed = replace_all(timeless, "(?m)^[ \\t]+|[ \\t]+$", "");
  return replace_all(trimmed, "[ \\t]+", " ");
}

/* A line may stop short of the printed one, but not inside a word or a number. */
static char *pattern_of(const char *line) {
  g_autofree char *escaped = g_regex_escape_string(line, -1);
  g_autofree char *elided = replace_all(escaped, " ?… ?", "(?<!\\w(?=\\w)).*(?<!\\w(?=\\w))");
  return g_strconcat("(?m)^", elided, "(?!\\w|\\.\\d)", NULL);
}

/* The first line of `shown` that was not printed, or NULL. */
static char *find_missing(const char *shown, const char *printed) {
  g_autofree char *loose_printed = loosened(printed);
  g_autofree char *loose_shown = loosened(shown);
  g_auto(GStrv) lines = g_strsplit(loose_shown, "\n", -1);
  gint at = 0;
  for (GStrv line = lines; *line != NULL; line++) {
    if (**line == '\0')
      continue;
    g_autofree char *pattern = pattern_of(*line);
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match_full(regex, loose_printed, -1, at, 0, &match, NULL))
      return g_strdup(*line);
    g_match_info_fetch_pos(match, 0, NULL, &at);
  }
  return NULL;
}

static void check_output(const Sandbox *sandbox, const char *shown) {
  g_autofree char *printed = g_strconcat(sandbox->err, sandbox->out, NULL);
  g_autofree char *missing = find_missing(shown, printed);
  if (missing != NULL)
    g_error("the page shows\n%s\nbut the command printed\n%s", missing, printed);
}

/* `example` is a command, then the lines that it prints. */
static void run_example(Sandbox *sandbox, const char *example) {
  g_autofree char *command = g_strndup(example, strcspn(example, "\n"));
  const char *shown = example + strlen(command) + (example[strlen(command)] != '\0');
  g_autofree char *path = sandbox_path(sandbox, command + MIN(strlen(command), strlen("cat ")));
  if (g_str_has_prefix(command, "cat ") && !g_file_test(path, G_FILE_TEST_EXISTS)) {
    sandbox_write(sandbox, command + strlen("cat "), shown);
    return;
  }
  const char *mark = strstr(command, STATUS_MARK);
  g_autofree char *installed = replace_all(command, "^\\./dev run", "uopviz");
  sandbox_run(sandbox, mark != NULL ? mark[strlen(STATUS_MARK)] - '0' : 0, "%s", installed);
  check_output(sandbox, shown);
}

static guint run_page(const char *path) {
  g_autoptr(GBytes) page = file_read(path, NULL);
  g_auto(GStrv) blocks = g_strsplit(g_bytes_get_data(page, NULL), "```console\n", -1);
  g_autoptr(Sandbox) sandbox = sandbox_new();
  g_autofree char *data = test_source_path("data");
  g_autofree char *quoted = g_shell_quote(data);
  sandbox_run(sandbox, 0, "ln -s %s data", quoted);
  guint count = 0;
  for (GStrv block = blocks + 1; *block != NULL; block++) {
    *strstr(*block, "```") = '\0';
    g_auto(GStrv) examples = g_regex_split_simple("^\\$ ", *block, G_REGEX_MULTILINE, 0);
    for (GStrv example = examples + 1; *example != NULL; example++, count++)
      run_example(sandbox, *example);
  }
  return count;
}

TEST("/cli/manual/only-times-and-elisions-may-differ") {
  const char *printed = "result   [1.5, -3]\nrun      41.2 µs\nFirings: 40   Passes: 7\n";
  g_assert_null(find_missing("result [1.5, -3]\nrun 3 ms\nFirings: … Passes: 7", printed));
  const char *const wrong[] = {"result [1.5, 3]", "result [1",  "result [2.5, -3]", "Firings: 4",
                               "Firings: 4 …",    "… 0 Passes", "Passes: 7",        "run\nresult"};
  for (gsize i = 0; i < G_N_ELEMENTS(wrong); i++) {
    g_autofree char *missing = find_missing(wrong[i], printed);
    g_assert_nonnull(missing);
  }
}

TEST("/cli/manual/readme") {
  g_autofree char *path = test_source_path("README.md");
  g_assert_cmpuint(run_page(path), >, 0);
}

TEST("/cli/manual/docs") {
  g_autofree char *docs = test_source_path("docs");
  g_autoptr(GDir) folder = g_dir_open(docs, 0, NULL);
  guint count = 0;
  for (const char *name; (name = g_dir_read_name(folder)) != NULL;) {
    g_autofree char *path = g_build_filename(docs, name, NULL);
    count += g_str_has_suffix(name, ".md") ? run_page(path) : 0;
  }
  g_assert_cmpuint(count, >, 0);
}
