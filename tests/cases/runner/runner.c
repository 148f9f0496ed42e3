/* Makes a test of each case under tests/cases, named for its file and itself. With
 * UOPVIZ_TEST_ACCEPT set, an output that differs is written to the file instead of failing. */
#include <string.h>

#include "core/base/error.h"
#include "core/compiler/pipeline/options.h"
#include "tests/cases/runner/outputs.h"
#include "tests/support/sandbox.h"
#include "tests/support/test.h"

#define SUFFIX ".test"

static Output *find_output(const char *name) {
  if (g_strcmp0(name, "rewrite") == 0)
    return output_rewrite;
  return g_strcmp0(name, "simplify") == 0 ? output_simplify : output_passes;
}

char *check_run(const Check *check, GError **error) {
  g_autoptr(Recipe) recipe = recipe_new();
  recipe_set_source(recipe, "input", check->input);
  if (check->rules != NULL)
    g_ptr_array_add(recipe->user_rules, text_file_new("rules", check->rules));
  if (!recipe_parse_options(recipe, check->options, error))
    return NULL;
  g_autoptr(GString) out = g_string_new(NULL);
  g_autoptr(GError) cause = NULL;
  if (find_output(check->words[0])(check, recipe, out, &cause))
    return g_strdup(out->str);
  if ((g_error_matches(cause, UOPVIZ_ERROR, ERROR_INPUT) ||
       g_error_matches(cause, UOPVIZ_ERROR, ERROR_NEEDS_PYTHON)))
    return g_strdup_printf("error: %.*s\n", (int)strcspn(cause->message, "\n"), cause->message);
  g_propagate_error(error, g_steal_pointer(&cause));
  return NULL;
}

static void show_difference(const CaseFile *file, const Check *check, const char *actual) {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "expected", check->expected);
  sandbox_write(sandbox, "actual", actual);
  sandbox_run(sandbox, 1, "diff -u --label expected --label actual expected actual");
  g_printerr("%s:%u: the output differs. If it is right, run ./dev accept\n%s%s\n%s", file->path,
             check->line, check->input, file->lines[check->line - 1], sandbox->out);
}

static void accept_output(const CaseFile *file, Check *check, const char *actual) {
  g_free(check->expected);
  check->expected = g_strdup(actual);
  g_autofree char *text = case_file_text(file);
  g_autoptr(GError) error = NULL;
  g_file_set_contents_full(file->path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, &error);
  g_assert_no_error(error);
  g_test_message("accepted %s:%u", file->path, check->line);
}

static void run_case(gconstpointer data) {
  const Case *test = data;
  for (guint i = 0; i < test->checks->len; i++) {
    Check *check = test->checks->pdata[i];
    g_autoptr(GError) error = NULL;
    g_autofree char *actual = check_run(check, &error);
    if (actual == NULL) {
      g_printerr("%s:%u: %s\n", test->file->path, check->line, error->message);
      g_test_fail();
    } else if (g_str_equal(actual, check->expected)) {
      continue;
    } else if (g_getenv("UOPVIZ_TEST_ACCEPT") != NULL) {
      accept_output(test->file, check, actual);
    } else {
      show_difference(test->file, check, actual);
      g_test_fail();
    }
  }
}

static void enlist_file(const char *path, const char *name) {
  g_autoptr(GError) error = NULL;
  g_autofree char *text = NULL;
  CaseFile *file = NULL; /* lasts as long as the process */
  if (!g_file_get_contents(path, &text, NULL, &error) ||
      (file = case_file_parse(path, text, &error)) == NULL)
    g_error("%s", error->message);
  for (guint i = 0; i < file->cases->len; i++) {
    const Case *test = file->cases->pdata[i];
    int length = (int)(strlen(name) - strlen(SUFFIX));
    test_enlist_with_data(g_strdup_printf("%.*s/%s", length, name, test->name), run_case, test);
  }
}

/* `name` is its path from tests/. */
static void enlist_folder(const char *path, const char *name) {
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  for (const char *entry; (entry = g_dir_read_name(folder)) != NULL;) {
    g_autofree char *inner_path = g_build_filename(path, entry, NULL);
    g_autofree char *inner_name = g_strconcat(name, "/", entry, NULL);
    if (g_file_test(inner_path, G_FILE_TEST_IS_DIR))
      enlist_folder(inner_path, inner_name);
    else if (g_str_has_suffix(entry, SUFFIX))
      enlist_file(inner_path, inner_name);
  }
}

__attribute__((constructor)) static void enlist_cases(void) {
  g_autofree char *path = test_source_path("tests/cases");
  enlist_folder(path, "/cases");
}
