/* That the runner neither accepts a wrong result nor harms a file. */
#include "tests/cases/runner/outputs.h"
#include "tests/support/test.h"

static Check *check_at(const CaseFile *file, guint position) {
  const Case *test = file->cases->pdata[0];
  return test->checks->pdata[position];
}

static void assert_unacceptable(const char *paragraph, const char *reason) {
  g_autofree char *text = g_strconcat("=== case\n", paragraph, NULL);
  g_autoptr(CaseFile) file = case_file_parse("file", text, NULL);
  g_autoptr(GError) error = NULL;
  g_assert_null(check_run(check_at(file, 0), &error));
  assert_contains(error->message, reason);
}

#define WRONG_RULE "--- rules\nwrong: a // 7 => a // 8\n"

TEST("/runner/a wrong result is never an output") {
  assert_unacceptable("Variable('x', 0, 7) // 7\n" WRONG_RULE "--- simplify", "wrong at x=7");
  assert_unacceptable("Tensor([7]) // 7\n" WRONG_RULE "--- values", "is 0, not 1");
  assert_unacceptable("Tensor([7]) // 7\n" WRONG_RULE "--- loops large --stop-after symbolic",
                      "is 0, not 1");
  assert_unacceptable("%0 = DEFINE_GLOBAL : global<int32> slot=0 size=1; %1 = CONST : int32 7;"
                      "%2 = FLOORDIV(%1, %1) : int32; %3 = STORE(%0, %2) : void\n" WRONG_RULE
                      "--- ir",
                      "not the bits");
}

TEST("/runner/a slip in a case is never an output") {
  assert_unacceptable("Tensor([1])\n--- valeus", "no such output");
  assert_unacceptable("Tensor([1])\n--- count LAOD", "does not take 'LAOD'");
  assert_unacceptable("Tensor([1])\n--- count", "shows nothing");
  g_autoptr(GError) error = NULL;
  g_assert_null(case_file_parse("file", "=== case\nTensor([1])\n\n--- values\n", &error));
  assert_contains(error->message, "file:3: expected a check");
}

TEST("/runner/accepting changes only the output") {
  g_autoptr(CaseFile) file = case_file_parse(
      "file", "# Why.\n=== case\n1\n--- a\nold\nlines\n--- b\nkept\n\n# End.\n", NULL);
  g_free(check_at(file, 0)->expected);
  check_at(file, 0)->expected = g_strdup("new\n");
  g_autofree char *text = case_file_text(file);
  g_assert_cmpstr(text, ==, "# Why.\n=== case\n1\n--- a\nnew\n--- b\nkept\n\n# End.\n");
}
