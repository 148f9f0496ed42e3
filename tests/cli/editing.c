/* Lowering on other threads, and all that a worker keeps between edits, must not show: the oracle
 * is a compilation in order, or a new process. */
#include <stdlib.h>
#include <unistd.h>

#include "app/commands/command.h"
#include "app/commands/results/run.h"
#include "backends/registry.h"
#include "core/compiler/pipeline/passes.h"
#include "core/ir/graph.h"
#include "tests/support/kernel.h"
#include "tests/support/test.h"
#include "viz/export/export.h"

/* One kernel in the middle has the constant 77, and its later layers repeat. */
#define MODEL                                            \
  "n = Variable('n', 1, 8).bind(5)\n"                    \
  "x = Tensor.empty(8, 16, dtype=dtypes.float32)\n"      \
  "x = (x.abs() + 1).contiguous()\n"                     \
  "x = (x[:n].sum(0) + x).contiguous()\n"                \
  "x = (x * 77).contiguous()\n"                          \
  "a = Tensor.empty(16, 16)\nb = Tensor.empty(16, 16)\n" \
  "c = Tensor.empty(16, 16)\n"                           \
  "x = (x @ a * 0.5).relu()\n"                           \
  "x = (x @ b * 0.5).relu()\n"                           \
  "out = (x @ c * 0.5).relu().contiguous() - x\n"

static char *exported(Trace *trace) {
  g_autoptr(GBytes) json =
      export_trace(trace, &(ExportOptions){EXPORT_JSON, "t", .kernel = TRACE_NONE}, NULL, NULL);
  return g_strndup(g_bytes_get_data(json, NULL), g_bytes_get_size(json));
}

static void assert_same_trace(Trace *trace, Trace *expected) {
  g_autofree char *text = exported(trace);
  g_autofree char *expected_text = exported(expected);
  g_assert_cmpstr(trace_failure(trace), ==, trace_failure(expected));
  g_assert_cmpuint(trace_n_nodes(trace), ==, trace_n_nodes(expected));
  g_assert_true(g_str_equal(text, expected_text));
}

static Recipe *recipe_with(const char *kernel, const char *options, const char *rules) {
  Recipe *recipe = test_recipe(kernel, options);
  if (rules != NULL)
    g_ptr_array_add(recipe->user_rules, text_file_new("mine.rules", rules));
  return recipe;
}

static void assert_same_kernels(const Compilation *compilation, const Compilation *expected) {
  g_assert_cmpuint(compilation->n_firings, ==, expected->n_firings);
  for (guint number = 0; number < expected->program->kernels->len; number++) {
    const Kernel *kernel = program_kernel(compilation->program, number);
    g_assert_cmpuint(kernel->graph->hash, ==,
                     program_kernel(expected->program, number)->graph->hash);
    g_assert_cmpstr(kernel->options, ==, program_kernel(expected->program, number)->options);
  }
}

TEST("/cli/editing/threads-leave-the-trace-as-it-is") {
  static const struct {
    const char *kernel, *options, *rules, *failure;
  } cases[] = {
      {MODEL, ""},
      {MODEL, "--target opencl --opt 4=none"},
      {MODEL, "--stop-after unroll"},
      {MODEL, "--scalarize --opt none", "pass mine after symbolic\nr: x * 77.0 => x + x * 76.0\n"},
      {MODEL, "",
       "pass mine after optimise\nup: x * 77.0 => x * 78.0\ndown: x * 78.0 => x * 77.0\n",
       "rewrite loop in pass mine"},
      {MODEL, "", "drop launch\n"},
      {"x = Tensor.empty(1, 4, 8, 8)\ny = Tensor.empty(1, 4, 8, 8)\nw = Tensor.empty(4, 4, 3, 3)\n"
       "for i in range(3):\n"
       "  x, y = (y + x.conv2d(w, padding=1)).softmax(1).contiguous(), x\n"
       "out = x - y\n",
       ""},
  };
  g_autoptr(Cache) cache = cache_new();
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Recipe) recipe = recipe_with(cases[i].kernel, cases[i].options, cases[i].rules);
    g_autoptr(GError) error = NULL;
    g_autoptr(Compilation) expected =
        compile(recipe, &(CompileHooks){.keep_trace = TRUE, .in_order = TRUE}, &error);
    g_assert_no_error(error);
    if (cases[i].failure != NULL)
      assert_contains(trace_failure(expected->trace), cases[i].failure);
    const CompileHooks ways[] = {{.keep_trace = TRUE, .threads = 1},
                                 {.keep_trace = TRUE, .threads = 3, .cache = cache},
                                 {.keep_trace = TRUE, .cache = cache},
                                 {.cache = cache}};
    for (guint way = 0; way < G_N_ELEMENTS(ways); way++) {
      g_autoptr(Compilation) compilation = compile(recipe, &ways[way], NULL);
      assert_same_kernels(compilation, expected);
      if (ways[way].keep_trace)
        assert_same_trace(compilation->trace, expected->trace);
      if (way == 2 && cases[i].rules == NULL)
        g_assert_cmpuint(compilation->n_reused, ==, compilation->program->kernels->len);
    }
  }
}

TEST("/cli/editing/a-misfit-names-its-kernel") {
  g_autoptr(Recipe) recipe = test_recipe(MODEL, "--opt 4=upcast:9:4");
  g_autoptr(GError) error = NULL;
  g_assert_null(compile(recipe, NULL, &error));
  assert_contains(error->message, "kernel 4 ");
}

/* Through a worker */

static Worker *start_worker(void) {
  return worker_new((const char *const[]){test_program(), "--worker=compile", NULL});
}

typedef struct {
  Document *document;
  Report *report;
} Answers;

static void answers_clear(Answers *answers) {
  document_unref(answers->document);
  report_free(answers->report);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Answers, answers_clear)

static Answers trace_and_run(const Recipe *recipe, Worker *worker) {
  g_autoptr(GError) error = NULL;
  Answers answers = {document_compile(recipe, &(Call){worker}, &error)};
  g_assert_no_error(error);
  answers.report = document_ask(answers.document, "run", g_variant_new_parsed("{'repeat': <@u 1>}"),
                                &(Call){worker}, &error);
  g_assert_no_error(error);
  return answers;
}

static GBytes *result_of(const Answers *answers) {
  return g_hash_table_lookup(answers->report->files, "result");
}

static GBytes *npy_of(gfloat value) {
  g_autoptr(Array) array = array_new(TYPE_FLOAT32, 2, (gint64[]){16, 16}, NULL);
  for (gsize i = 0; i < array->count; i++)
    ((gfloat *)array->data)[i] = value;
  return npy_encode(array);
}

TEST("/cli/editing/an-edit-gives-what-a-new-process-does") {
  enum { ANY = -1 };
  static const struct {
    const char *from, *to, *options, *rules;
    gint n_compiled;
    gfloat input; /* fills the file of `b`, unless it is 0 */
  } edits[] = {
      {"", "", "", NULL, ANY},
      {"* 77", "* 78", "", NULL, 1},
      {"a * 0.5).relu()", "a * 0.5).tanh()", "", NULL, 1},
      {"x = (x * 77)", "x = (x.sqrt().contiguous() * 77)", "", NULL, 1},
      {"b = Tensor.empty(16, 16)", "d = Tensor.empty(16, 16); b = d", "", NULL, 0},
      {"contiguous() - x", "contiguous() * -1 + x", "", NULL, ANY},
      {"dtypes.float32", "dtypes.float16", "", NULL, ANY},
      {"(8, 16,", "(9, 16,", "", NULL, ANY},
      {"bind(5)", "bind(3)", "", NULL, 0},
      {"x = (x @ b", "a.assign(a * 2)\nx = (x @ a @ b", "", NULL, ANY},
      {"", "", "--set n=2", NULL, 0},
      {"", "", "--seed 7", NULL, 0},
      {"", "", "", NULL, 0, 1},
      {"", "", "", NULL, 0, 2},
      {"", "", "--opt 3=none", NULL, ANY},
      {"", "", "--target cpu-sse", NULL, ANY},
      {"", "", "--opt none", "r: x * 77.0 => x * 3.0\n", ANY},
      {"", "", "--opt none", "r: x * 77.0 => x * 4.0\n", 1},
      {"", "", "", NULL, 0},
  };
  g_autoptr(Worker) worker = start_worker();
  for (guint i = 0; i < G_N_ELEMENTS(edits); i++) {
    g_autoptr(GString) text = g_string_new(MODEL);
    g_assert_true(*edits[i].from == '\0' || g_string_replace(text, edits[i].from, edits[i].to, 1));
    g_autoptr(Recipe) recipe = recipe_with(text->str, edits[i].options, edits[i].rules);
    g_autoptr(GBytes) npy = npy_of(edits[i].input);
    if (edits[i].input != 0)
      recipe_set_input(recipe, "b", "b.npy", npy);
    g_autoptr(Worker) new_worker = start_worker();
    g_auto(Answers) expected = trace_and_run(recipe, new_worker);
    g_auto(Answers) answers = trace_and_run(recipe, worker);
    g_assert_true(g_bytes_equal(result_of(&answers), result_of(&expected)));
    assert_same_trace(answers.document->trace, expected.document->trace);
    const RunResult *run = answers.report->result;
    if (edits[i].n_compiled != ANY)
      g_assert_cmpuint(run->kernels.len - run->reused_code, ==, edits[i].n_compiled);
  }
}

TEST("/cli/editing/shared-code-has-its-own-names-and-buffers") {
  const char *const options[] = {"", "--target cuda"};
  g_autoptr(Worker) worker = start_worker();
  for (guint i = 0; i < G_N_ELEMENTS(options); i++) {
    g_autoptr(Compilation) compilation = test_compile(MODEL, options[i]);
    g_autoptr(Document) document = document_compile(compilation->recipe, &(Call){worker}, NULL);
    for (guint number = 0; number < compilation->program->kernels->len; number++) {
      g_autoptr(Listing) listing =
          language_render(language_find("llvm", NULL), compilation->program, number, NULL);
      g_autofree char *key = g_strdup_printf("code/%u", number);
      g_autoptr(GBytes) code = trace_get_attachment(document->trace, key);
      if (listing != NULL)
        g_assert_cmpmem(g_bytes_get_data(code, NULL), g_bytes_get_size(code), listing->text->str,
                        listing->text->len);
    }
  }
  g_autoptr(Recipe) recipe = test_recipe(MODEL, "");
  g_autoptr(Report) report = command_ask(
      command_find("run"), recipe, NULL,
      g_variant_new_parsed("{'check': <true>, 'repeat': <@u 1>}"), &(Call){worker}, NULL);
  const RunResult *run = report->result;
  g_assert_cmpint(run->check->agrees, ==, ANSWER_YES);
  g_assert_cmpuint(run->reused_code, >, 0);
  assert_contains(report->text->str, "(reused for ");
}

/* The test program is also a worker, in which a late pass of the kernel with 77 crashes or hangs.
 */

static const char *fault;

static gboolean has_77(Node *graph) {
  g_autoptr(GPtrArray) nodes = graph_toposort(graph);
  for (guint i = 0; i < nodes->len; i++)
    if (node_is_number(nodes_at(nodes, i), 77))
      return TRUE;
  return FALSE;
}

/* The linker sends these calls through here (--wrap). */
__typeof__(pass_run) real_pass_run __asm__("__real_pass_run");
__typeof__(pass_run) wrapped_pass_run __asm__("__wrap_pass_run");
int real_main(int argc, char **argv) __asm__("__real_main");
int wrapped_main(int argc, char **argv) __asm__("__wrap_main");

Node *wrapped_pass_run(Rewriter *rewriter, const Pass *pass, Node *graph, GError **error) {
  if (fault != NULL && g_str_equal(pass->name, "render") && has_77(graph)) {
    while (g_str_equal(fault, "--worker=hang"))
      pause();
    _exit(EXIT_FAILURE);
  }
  return real_pass_run(rewriter, pass, graph, error);
}

int wrapped_main(int argc, char **argv) {
  if (argc != 2 || !g_str_has_prefix(argv[1], "--worker="))
    return real_main(argc, argv);
  fault = argv[1];
  return worker_serve(compile_worker_handle);
}

TEST("/cli/editing/a-crash-or-a-hang-keeps-every-pass-before-it") {
  g_autoptr(Recipe) recipe = test_recipe(MODEL, "");
  g_autoptr(Compilation) whole = test_compile_recipe(recipe);
  const char *const roles[] = {"crash", "hang"};
  for (guint i = 0; i < G_N_ELEMENTS(roles); i++) {
    g_autoptr(Worker) worker = worker_new_for_role(roles[i]);
    g_autoptr(Trace) trace =
        job_compile(recipe, &(Call){worker, .timeout_seconds = i == 0 ? 0 : 2}, NULL);
    assert_contains(trace_failure(trace), i == 0 ? "ended its process" : "did not finish");
    const TracePass *next = trace_pass(whole->trace, trace_n_passes(trace));
    g_assert_cmpstr(next->name, ==, "render");
    g_assert_true(has_77(
        program_kernel(whole->program, trace_group(whole->trace, next->group)->kernel)->graph));
  }
}
