/* Helpers, nested passes, endless rules, and that a trace replays. */
#include "core/base/error.h"
#include "core/ir/build.h"
#include "core/ir/text.h"
#include "core/rewrite/recorder.h"
#include "core/rewrite/rewriter.h"
#include "core/trace/replay.h"
#include "tests/support/test.h"

HELPER(run_inner, OPS_ANY) {
  return rewrite_nested(rewriter, "inner", "inner", ORDER_POST, arguments[0]);
}

HELPER(run_itself, OPS_ANY) {
  return rewrite_nested(rewriter, "again", "outer", ORDER_POST, arguments[0]);
}

HELPER(refuse, OPS(CONST)) {
  return decline(rewriter, "not today");
}

static const Helper *const helpers[] = {&run_inner_helper, &run_itself_helper, &refuse_helper,
                                        NULL};

typedef struct {
  char *output; /* NULL if the pass failed */
  GError *error;
  Trace *trace;
} Outcome;

static void outcome_clear(Outcome *outcome) {
  g_free(outcome->output);
  g_clear_error(&outcome->error);
  trace_unref(outcome->trace);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, outcome_clear)

/* Runs the set "outer" on (x * 2) * 3. */
static Outcome rewrite(const char *rules) {
  Outcome outcome = {.trace = trace_new("uopviz")};
  g_autoptr(RuleBook) book = rule_book_new(helpers);
  g_autofree char *text = g_strconcat("[outer]\n", rules, NULL);
  rule_book_load(book, "rules", text, TRUE, &outcome.error);
  g_assert_no_error(outcome.error);
  g_autoptr(Store) store = store_new();
  Node *x = build_variable(store, "x", TYPE_INDEX, 0, 9);
  Node *root = build_binary_int(store, OP_MUL, build_binary_int(store, OP_MUL, x, 2), 3);
  g_autoptr(Rewriter) rewriter = rewriter_new(store, book, NULL);
  Node *output = rewriter_run(rewriter, "outer", "outer", ORDER_POST, root, &outcome.error);
  outcome.output = output != NULL ? node_describe(output) : NULL;
  g_autoptr(Recorder) recorder = recorder_new(outcome.trace, store, book);
  trace_begin_group(outcome.trace, "test", 0);
  recorder_drain(recorder, rewriter_journal(rewriter));
  trace_finish(outcome.trace);
  for (guint32 pass = 0; output != NULL && pass < trace_n_passes(outcome.trace); pass++)
    g_assert_cmpuint(replay_pass(outcome.trace, pass, trace_n_steps(outcome.trace)), ==,
                     trace_pass(outcome.trace, pass)->output);
  return outcome;
}

static void assert_gives(const char *rules, const char *expected) {
  g_auto(Outcome) outcome = rewrite(rules);
  g_assert_no_error(outcome.error);
  g_assert_cmpstr(outcome.output, ==, expected);
}

TEST("/rewrite/driver/a-helper-starts-a-nested-pass") {
  g_auto(Outcome) outcome = rewrite("call: a * 3 => run_inner(a)\n[inner]\ntwice: a * 2 => a + a");
  g_assert_cmpstr(outcome.output, ==, "x + x");
  g_assert_cmpuint(trace_n_passes(outcome.trace), ==, 2);
  g_assert_cmpuint(trace_pass(outcome.trace, 1)->parent, ==, 0);
  g_assert_cmpuint(trace_firing(outcome.trace, 1)->pass, ==, 1);
  g_assert_cmpuint(trace_firing(outcome.trace, 2)->pass, ==, 0);
}

TEST("/rewrite/driver/a-declining-helper-lets-the-next-rule-try") {
  assert_gives("no: a * C => refuse(C)\nyes: a * 3 => a", "x * 2");
  assert_gives("guarded: a * C => a if not refuse(C)", "x");
}

TEST("/rewrite/driver/a-helpers-signature-is-checked-at-load") {
  g_autoptr(RuleBook) book = rule_book_new(helpers);
  g_autoptr(GError) error = NULL;
  g_assert_false(rule_book_load(book, "rules", "r: a * b => refuse(b)", FALSE, &error));
  assert_contains(error->message, "rules:1:20: refuse takes CONST here");
}

TEST("/rewrite/driver/endless-rules-are-named-and-their-trace-kept") {
  const char *const cases[][3] = {
      {"there: a * 2 => a * 5\nback: a * 5 => a * 2", "there (rules:2)", "back (rules:3)"},
      {"nest: a * 2 => a * 2 + 0", "nest", "come back"},
      {"count: a * C => a * (C + 1)", "count", "their own result"},
      {"first: a * 2 => a + a\ndive: a * 3 => run_itself(root)", "dive", "limit"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_auto(Outcome) outcome = rewrite(cases[i][0]);
    g_assert_error(outcome.error, UOPVIZ_ERROR, ERROR_COMPILE);
    assert_contains(outcome.error->message, cases[i][1]);
    assert_contains(outcome.error->message, cases[i][2]);
    g_assert_cmpuint(trace_n_steps(outcome.trace), >, 0);
  }
}
