/* The parts of the window that need no display. */
#include <math.h>

#include "app/commands/command.h"
#include "app/commands/results/run.h"
#include "app/gui/model/markdown.h"
#include "app/gui/model/marks.h"
#include "app/gui/model/outline.h"
#include "app/gui/model/stepping.h"
#include "app/gui/model/worker_pool.h"
#include "app/gui/wording.h"
#include "tests/support/test.h"

/* A digit fires that rule, and brackets enclose a pass. */
static Trace *trace_of(const char *script) {
  Trace *trace = trace_new("test");
  TraceId node = trace_add_node(trace, &(TraceNode){"CONST", "int32", "0"});
  for (guint i = 0; i < 3; i++)
    trace_add_rule(trace, &(TraceRule){(const char *[]){"r0", "r1", "r`2"}[i], "f", 1, "```", ""});
  trace_begin_group(trace, "group", 0);
  for (const char *c = script; *c != '\0'; c++) {
    if (*c == '(')
      trace_begin_pass(trace, "pass", "", ORDER_POST_ONCE, node);
    else if (*c == ')')
      trace_end_pass(trace, node, 0);
    else
      trace_add_firing(trace, (guint32)(*c - '0'), node, node);
  }
  trace_finish(trace);
  return trace;
}

TEST("/gui/model/nested-steps") {
  g_autoptr(Trace) trace = trace_of("(0(1(2)1)(1)0)()(00)");
  g_assert_cmpuint(stepping_over(trace, 1), ==, 6);
  g_assert_cmpuint(stepping_over(trace, 2), ==, 4);
  g_assert_cmpuint(stepping_back_over(trace, 6), ==, 1);
  g_assert_cmpuint(stepping_out(trace, 3), ==, 4);
  g_assert_cmpuint(stepping_out(trace, 2), ==, 6);
  g_assert_cmpuint(stepping_out(trace, 1), ==, 7);
  /* The outermost passes are 0, 4 (which is idle) and 5. */
  g_assert_cmpuint(stepping_next_pass(trace, (Place){0, TRACE_NONE}), ==, 0);
  g_assert_cmpuint(stepping_next_pass(trace, (Place){3, TRACE_NONE}), ==, 5);
  g_assert_cmpuint(stepping_next_pass(trace, place_of_pass(trace, 4)), ==, 5);
  g_assert_cmpuint(stepping_next_pass(trace, place_of_pass(trace, 5)), ==, TRACE_NONE);
  g_assert_cmpuint(stepping_previous_pass(trace, (Place){8, TRACE_NONE}), ==, 5);
  g_assert_cmpuint(stepping_previous_pass(trace, place_of_pass(trace, 5)), ==, 0);
  g_assert_cmpuint(stepping_previous_pass(trace, place_of_pass(trace, 2)), ==, 0);
  g_assert_cmpuint(stepping_previous_pass(trace, place_of_pass(trace, 0)), ==, TRACE_NONE);
}

TEST("/gui/model/carry") {
  g_autoptr(Trace) before = trace_of("(00)(0120)");
  g_autoptr(Trace) after = trace_of("(0)(22010)");
  g_autoptr(Trace) without = trace_of("(00)(00)");
  g_assert_cmpuint(stepping_carry(before, 4, after), ==, 5);
  g_assert_cmpuint(stepping_carry(before, 2, after), ==, 1);
  g_assert_cmpuint(stepping_carry(before, 5, without), ==, 4);
}

TEST("/gui/model/bookmarks-that-meet-become-one") {
  g_autoptr(Trace) before = trace_of("(0120)");
  g_autoptr(Trace) after = trace_of("(0)");
  g_autoptr(Marks) marks = marks_new();
  const char *notes[] = {"input", "one", "", "three"};
  for (guint32 step = 0; step < G_N_ELEMENTS(notes); step++) {
    marks_toggle_bookmark(marks, step);
    g_free(marks_find_bookmark(marks, step)->note);
    marks_find_bookmark(marks, step)->note = g_strdup(notes[step]);
  }
  marks_write(marks, 0, after);
  marks_carry(marks, before, after);
  guint32 step = 0;
  g_autoptr(Marks) read = marks_read(after, &step);
  for (guint i = 0; i < 2; i++) {
    const Marks *merged = i == 0 ? marks : read;
    g_assert_cmpuint(merged->bookmarks->len, ==, 2);
    g_assert_cmpstr(marks_find_bookmark(merged, 0)->note, ==, "input");
    g_assert_cmpstr(marks_find_bookmark(merged, 1)->note, ==, "one; three");
  }
}

static char *random_script(GRand *random) {
  GString *script = g_string_new(NULL);
  for (int i = 0, depth = 0; i < 200 || depth > 0; i++) {
    char next = depth == 0 ? '(' : i >= 200 ? ')' : "(())00012"[g_rand_int_range(random, 0, 9)];
    depth += (next == '(') - (next == ')');
    g_string_append_c(script, next);
  }
  return g_string_free(script, FALSE);
}

TEST("/gui/model/outline-reveals-any-step") {
  g_autoptr(GRand) random = test_random();
  g_autoptr(Outline) outline = outline_new();
  for (guint round = 0; round < test_rounds(40); round++) {
    g_autofree char *script = random_script(random);
    g_autoptr(Trace) trace = trace_of(script);
    outline_configure(outline, trace, round % 2, round / 2 % 2);
    for (guint i = 0; i < 50; i++) {
      guint rows = outline_length(outline);
      outline_toggle(outline, (guint)g_rand_int_range(random, 0, (int)rows));
      guint32 step = (guint32)g_rand_int_range(random, 1, (int)trace_n_steps(trace) + 1);
      const OutlineRow *row = outline_row(outline, outline_reveal(outline, step));
      g_assert_true(row->kind == ROW_FIRING || row->kind == ROW_RUN);
      g_assert_true(row->first_step <= step && step < row->end_step);
      g_assert_cmpuint(row->index, ==, trace_firing(trace, step)->rule);
    }
  }
}

TEST("/gui/model/strangers-attachments") {
  g_autoptr(Trace) trace = trace_of("(00)");
  g_autofree char *deep = g_strnfill(500000, '[');
  const char *texts[] = {"", "{", "[1]", "{\"run_ms\": [], \"check\": 3}", deep};
  for (guint i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_autoptr(GBytes) bytes = g_bytes_new(texts[i], strlen(texts[i]));
    trace_set_attachment(trace, "view", bytes);
    trace_set_attachment(trace, "run", bytes);
    guint32 step = 9;
    g_autoptr(Marks) marks = marks_read(trace, &step);
    g_autoptr(Report) report = report_attached(RunResult_type, trace, "run");
    g_assert_cmpuint(step + marks->bookmarks->len, ==, 0);
    const RunResult *run = report != NULL ? report->result : NULL;
    g_assert_true(run == NULL || (isnan(run->run_ms) && run->check == NULL));
  }
}

TEST("/gui/model/markdown-keeps-text-as-text") {
  g_autoptr(Trace) trace = trace_of("(2)");
  g_autofree char *text = markdown_of_step(trace, 1, "a\n# b");
  assert_contains(text, "in `a # b`");
  assert_contains(text, "Rule `` r`2 ``");
  assert_contains(text, "\n````\n```\n````\n");
}

TEST("/gui/model/wording") {
  g_autofree char *one = wording_first_line("a\n");
  g_autofree char *three = wording_first_line("a\nb\nc\n");
  g_autofree char *quoted = wording_quote("`a \\1` and `b`, but not `c");
  g_assert_cmpstr(one, ==, "a");
  g_assert_cmpstr(three, ==, "a (and 2 more)");
  g_assert_cmpstr(quoted, ==, "“a \\1” and “b”, but not `c");
  g_assert_cmpstr(wording_language_of("# IR\n%0 = CONST : int32 1"), ==, "uopviz-ir");
  g_assert_cmpstr(wording_language_of("out = a % 2"), ==, "uopviz-kernel");
}

TEST("/gui/model/edits-go-to-one-worker") {
  WorkerPool *pool = worker_pool_new();
  g_autoptr(GCancellable) first = g_cancellable_new();
  g_autoptr(GCancellable) second = g_cancellable_new();
  Call edit = worker_pool_borrow(pool, first, TRUE);
  Call other_tab = worker_pool_borrow(pool, second, TRUE);
  g_assert_true(other_tab.worker != edit.worker);
  worker_pool_return(pool, &other_tab);
  g_cancellable_cancel(first);
  Call next_edit = worker_pool_borrow(pool, second, TRUE);
  g_assert_true(next_edit.worker == edit.worker);
  worker_pool_return(pool, &edit);
  worker_pool_return(pool, &next_edit);
  Call tool = worker_pool_borrow(pool, second, FALSE);
  g_assert_true(tool.worker != edit.worker && tool.grace_ms == 0);
  worker_pool_return(pool, &tool);
  worker_pool_unref(pool);
}
