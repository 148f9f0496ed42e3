/* The outputs of rules on the graph as written, printed as a kernel again. */
#include <math.h>
#include <string.h>

#include "core/compiler/frontend/frontend.h"
#include "core/compiler/symbolic/print.h"
#include "core/eval/eval.h"
#include "core/ir/text.h"
#include "core/rewrite/recorder.h"
#include "core/trace/replay.h"
#include "tests/cases/runner/outputs.h"
#include "tests/support/oracle.h"

enum { MAX_POINTS = 2000 };
#define FAST_MATH_TOLERANCE 1e-4

static Program *parse(const Recipe *recipe, GError **error) {
  g_autoptr(Source) source = source_new(recipe->source->name, recipe->source->text);
  return frontend_parse(source, error);
}

/* Without the lines that declare its Variables. A graph of tensors is shown as IR text. */
static void show_expression(const Program *program, Node *root, GString *out) {
  PrintedKernel printed = {NULL};
  if (!print_scalar_kernel(program, root, &printed, NULL)) {
    ir_text_append(out, root);
    return;
  }
  g_autoptr(GString) text = printed.text;
  g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
  for (GStrv line = lines; *line != NULL; line++)
    if (**line != '\0' && strstr(*line, " = Variable(") == NULL)
      g_string_append_printf(out, "%s\n", *line);
}

/* rewrite */

static gboolean find_order(const char *name, PassOrder *order, GError **error) {
  static const char *const NAMES[] = {[ORDER_POST] = "post",
                                      [ORDER_PRE] = "pre",
                                      [ORDER_POST_ONCE] = "post-once",
                                      [ORDER_PRE_ONCE] = "pre-once"};
  for (guint i = 0; i < G_N_ELEMENTS(NAMES); i++)
    if (g_strcmp0(NAMES[i], name) == 0) {
      *order = (PassOrder)i;
      return TRUE;
    }
  return case_fail(error, "'%s' is no order", name);
}

static gboolean check_replay(Store *store, RuleBook *book, Rewriter *rewriter, GError **error) {
  g_autoptr(Trace) trace = trace_new("uopviz");
  g_autoptr(Recorder) recorder = recorder_new(trace, store, book);
  trace_begin_group(trace, "case", 0);
  recorder_drain(recorder, rewriter_journal(rewriter));
  trace_finish(trace);
  return replay_pass(trace, 0, trace_n_steps(trace)) == trace_pass(trace, 0)->output ||
         case_fail(error, "the trace replays to another graph");
}

/* These cases are about matching, so their rules need not keep the value. */
gboolean output_rewrite(const Check *check, const Recipe *recipe, GString *out, GError **error) {
  PassOrder order = ORDER_POST;
  if (check->words[1] != NULL && !find_order(check->words[1], &order, error))
    return FALSE;
  if (check->rules == NULL)
    return case_fail(error, "rewrite needs `--- rules`");
  g_autoptr(RuleBook) book = rule_book_new(NULL);
  g_autoptr(Program) program = NULL;
  if (!rule_book_load(book, "rules", check->rules, FALSE, error) ||
      (program = parse(recipe, error)) == NULL)
    return FALSE;
  g_autoptr(Rewriter) rewriter = rewriter_new(program->store, book, NULL);
  rewriter_skip_step(rewriter, recipe->skipped_step);
  Node *output = rewriter_run(rewriter, "user", "user", order, program->graph, error);
  if (output == NULL || !check_replay(program->store, book, rewriter, error))
    return FALSE;
  if (output == program->graph)
    g_string_append(out, "unchanged\n");
  else
    show_expression(program, output->src[0], out);
  return TRUE;
}

/* simplify */

typedef struct {
  const Program *program;
  const gint64 *values;
} Point;

static Value variable_at(Node *leaf, guint lane, gpointer data) {
  const Point *point = data;
  g_assert_cmpint(leaf->op, ==, OP_DEFINE_VAR);
  return (Value){.i = point->values[program_find_variable(point->program, leaf->name)]};
}

static gboolean is_same(ScalarType type, Value expected, Value got, gboolean fast_math) {
  if (!scalar_is_float(type))
    return expected.i == got.i;
  if (fast_math)
    return !isfinite(expected.f) ||
           fabs(got.f - expected.f) <= FAST_MATH_TOLERANCE * fabs(expected.f);
  return isnan(expected.f) ? isnan(got.f) : expected.i == got.i;
}

static gboolean check_point(Node *before, Node *after, Point *point, gboolean fast_math,
                            GError **error) {
  gboolean was_undefined = FALSE, is_undefined = FALSE;
  Value expected = eval_expression(before, 0, variable_at, point, &was_undefined);
  Value got = eval_expression(after, 0, variable_at, point, &is_undefined);
  if (was_undefined || (!is_undefined && is_same(node_scalar(before), expected, got, fast_math)))
    return TRUE;
  g_autofree char *where = point_describe(point->program, point->values);
  return case_fail(error, "wrong%s: the value is %g, not %g", where,
                   value_to_double(node_scalar(after), got),
                   value_to_double(node_scalar(before), expected));
}

gboolean output_simplify(const Check *check, const Recipe *recipe, GString *out, GError **error) {
  g_autoptr(Program) written = parse(recipe, error);
  g_autoptr(Compilation) compilation = NULL;
  if (written == NULL ||
      (compilation = compile_with_rule_sets(recipe, "full", NULL, error)) == NULL)
    return FALSE;
  if (compilation->failure != NULL)
    return case_fail(error, "%s", compilation->failure->message);
  const Program *program = compilation->program;
  Node *simplified = program->graph->src[0];
  Node *arranged = arrange_for_printing(program->store, simplified, TRUE);
  g_autoptr(GPtrArray) points = variable_points(program, recipe, MAX_POINTS);
  for (guint i = 0; i < points->len; i++) {
    Point point = {program, points->pdata[i]};
    if (!check_point(written->graph->src[0], simplified, &point, recipe->fast_math, error) ||
        !check_point(written->graph->src[0], arranged, &point, recipe->fast_math, error))
      return FALSE;
  }
  if (g_hash_table_size(recipe->settings) > 0) {
    Point point = {program, points->pdata[0]};
    value_append(out, node_scalar(simplified),
                 eval_expression(simplified, 0, variable_at, &point, NULL));
    g_string_append_c(out, '\n');
  } else if (compilation->n_firings == 0) {
    g_string_append(out, "unchanged\n");
  } else {
    show_expression(program, arranged, out);
  }
  return TRUE;
}
