/* Bisect on rules whose faults are known. */
#include "core/debug/bisect/bisect.h"
#include "core/debug/bisect/final.h"
#include "tests/eval/graphs.h"
#include "tests/support/kernel.h"
#include "tests/support/reference.h"

typedef struct {
  Compilation *compilation;
  Bisection *bisection;
} Case;

static void case_clear(Case *tried) {
  bisection_free(tried->bisection);
  compilation_free(tried->compilation);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Case, case_clear)

/* The rule, which must fire, is called `mine`. */
static Case try_rule(const char *rule, const char *kernel, const char *options) {
  g_autoptr(Recipe) recipe = test_recipe(kernel, options);
  g_ptr_array_add(recipe->user_rules, text_file_new("mine.rules", rule));
  Compilation *compilation = test_compile_recipe(recipe);
  g_assert_cmpuint(test_count_firings(compilation->trace, "mine"), >, 0);
  return (Case){compilation,
                bisect_trace(compilation->trace, &(BisectOptions){compilation->program})};
}

/* `inputs` is part of the counterexample. */
static void assert_blamed(const char *rule, const char *kernel, const char *inputs) {
  g_auto(Case) tried = try_rule(rule, kernel, "");
  const Finding *wrong = bisection_first(tried.bisection);
  g_assert_nonnull(wrong);
  const Counterexample *counterexample = finding_counterexample(wrong);
  Trace *trace = tried.compilation->trace;
  g_assert_cmpuint(wrong->step, >, 0);
  g_assert_cmpstr(trace_rule(trace, trace_firing(trace, wrong->step)->rule)->name, ==, "mine");
  g_assert_cmpstr(counterexample->before, !=, counterexample->after);
  g_autofree char *text = counterexample_inputs(counterexample);
  assert_contains(text, inputs);
}

static void assert_cleared(const char *rule, const char *kernel) {
  g_auto(Case) tried = try_rule(rule, kernel, "");
  g_assert_null(bisection_first(tried.bisection));
  g_assert_cmpuint(tried.bisection->gaps->len, ==, 0);
  g_assert_cmpuint(tried.bisection->unchecked, ==, 0);
}

TEST("/bisect/tries every value of a small domain") {
  assert_blamed("mine: (x:index) * x % 701 != 2 * 2 => x != 2",
                "x = Variable('x', 0, 700); out = x * x % 701 != 4", "x = 699");
  assert_blamed("mine: (x:uint8) * 37 != 5 => True",
                "out = Tensor.empty(8, dtype=dtypes.uint8) * 37 != 5", "] = 97");
}

TEST("/bisect/asks the solver where samples would miss") {
  assert_blamed(
      "mine: (x:index) * 79 + y * 1009 != 777777 => True",
      "x = Variable('x', 0, 1008); y = Variable('y', 0, 9999); out = x * 79 + y * 1009 != 777777",
      "x = ");
  assert_blamed("mine: ((x:uint32) ^ (x >> 7)) != 305419896 => True",
                "x = Tensor.empty(4, dtype=dtypes.uint32); out = (x ^ (x >> 7)) != 305419896",
                "x[");
}

TEST("/bisect/tries special floats and the neighbours of constants") {
  assert_blamed("mine: (x:floating) + 0 => x", "out = Tensor.empty(4) + 0.0", "= -0.0");
  assert_blamed("mine: (x:floating) != x => False", "a = Tensor.empty(4); out = a != a", "= nan");
  assert_blamed("mine: (x:floating) == C => False", "out = Tensor.empty(4) == 12.345", "= 12.345");
}

TEST("/bisect/takes a long sum to be any float") {
  assert_blamed("mine: (x:floating) / x => 1", "s = Tensor.empty(4000, 4000).sum(); out = s / s",
                "REDUCE_AXIS");
}

TEST("/bisect/blames a fault that a later rule hides") {
  assert_blamed("mine: (x:index) // 4 => x * 4", "x = Variable('x', 0, 9); out = x // 4 * 0",
                "x = ");
}

TEST("/bisect/owes nothing to a division by zero, and allows no new one") {
  assert_cleared("mine: (x:index) // x => 1", "x = Variable('x', -3, 3); out = x // x");
  assert_blamed("mine: (x:index) // 1 => x + x % x", "x = Variable('x', -3, 3); out = x // 1",
                "x = 0");
}

TEST("/bisect/judges an inexact rule by its own bound") {
  const char *third = "out = Tensor.empty(4) / 3.0";
  assert_blamed("mine: (x:floating) / 3 => x * 0.33333334", third, "");
  assert_cleared("mine: (x:floating) / 3 => x * 0.33333334\n  @approximate 2", third);
  assert_blamed("mine: (x:floating) / 3 => x * 0.3333\n  @approximate 2", third, "");
  assert_cleared("mine: (x:floating) / 3 => x * 0.3333\n  @approximate 4000", third);

  const char *sum = "a = Tensor.empty(4); b = Tensor.empty(4); out = (a + 1.5) + b";
  assert_blamed("mine: ((x:floating) + 1.5) + (y := BUFFER) => (x + y) + 1.5", sum, "");
  assert_cleared("mine: ((x:floating) + 1.5) + (y := BUFFER) => (x + y) + 1.5\n  @reordered", sum);
  assert_blamed("mine: ((x:floating) + 1.5) + (y := BUFFER) => (x + y) + 1.501\n  @reordered", sum,
                "");
}

static void assert_blamed_with(const char *options, const char *rules, const char *kernel) {
  g_auto(Case) tried = try_rule(rules, kernel, options);
  g_assert_cmpuint(tried.bisection->findings->len, ==, 1);
  Trace *trace = tried.compilation->trace;
  guint32 step = bisection_first(tried.bisection)->step;
  g_assert_cmpstr(trace_rule(trace, trace_firing(trace, step)->rule)->name, ==, "mine");
}

TEST("/bisect/judges fast math at ordinary values") {
  const char *kernel = "out = Tensor.empty(16).sqrt() * 0";
  g_auto(Case) tried =
      try_rule("mine: (x:floating).sqrt() * 0 => 0\n  @fast_math", kernel, "--fast-math");
  g_assert_null(bisection_first(tried.bisection));
  g_assert_cmpuint(tried.bisection->gaps->len + tried.bisection->unchecked, ==, 0);
  g_assert_true(tried.bisection->allowance.allowed);
  assert_blamed_with("--fast-math", "mine: (x:floating).sqrt() * 0 => x\n  @fast_math", kernel);
}

TEST("/bisect/lets no mark excuse a wrong result") {
  const char *product = "out = Tensor.empty(2, 3) @ Tensor.empty(3, 2)";
  assert_blamed_with("", "[multiply_add]\nmine: (a:float32) * b + c => a * b\n  @reordered",
                     product);
  assert_blamed_with("", "[multiply_add]\nmine: (a:float32) * b + c => a * b\n  @approximate 9",
                     product);
  assert_blamed_with("", "mine: (x:float32).trunc() => x\n  @reordered",
                     "out = Tensor.empty(9).trunc()");
  const char *beside = "third: (x:float32) / 7.0 => x * 0.14285714\n  @approximate 2\n"
                       "[render]\nmine: (i:int32) < 700003 => i < 700002\n  @contextual";
  assert_blamed_with("", beside, "out = (Tensor.empty(700003) / 7).pad((0, 997))");
}

TEST("/bisect/finds one wrong element among millions") {
  const char *kernel = "out = Tensor.empty(2000003).cat(Tensor.empty(1000003))";
  assert_blamed_with("", "[late_arithmetic]\nmine: (i:int32) < 2000003 => i < 2000002", kernel);
  assert_blamed_with(
      "", "[late_arithmetic]\nmine: (i:int32) < 2000003 => i < 2000002\n  @contextual", kernel);
}

TEST("/bisect/follows a contextual rule to the inputs that show it") {
  assert_blamed_with("", "mine: cmod((i:index), 16) => i & 15\n  @contextual",
                     "n = Variable('n', -3, 900000).bind(5); out = cmod(n, 16)");
  const char *ints = "a = Tensor.empty(64, dtype=dtypes.int32); out = a[:32] | a[32:]";
  const char *rare =
      "[render]\nmine: (x:int32) | y => where((x + y == 98764) & (x - y == 12), 0, (x ^ y) + (x & y))";
  g_autofree char *marked = g_strconcat(rare, "\n  @contextual", NULL);
  assert_blamed_with("", rare, ints);
  assert_blamed_with("", marked, ints);
}

TEST("/bisect/lists every faulty rule once") {
  g_auto(Case) tried =
      try_rule("mine: (x:int32) * 7 => x * 8\nother: (x:int32) ^ 5 => x | 5",
               "a = Tensor.empty(4, dtype=dtypes.int32); out = a * 7 + (a ^ 5) * 7", "");
  g_assert_cmpuint(tried.bisection->findings->len, ==, 2);
  const Finding *first = tried.bisection->findings->pdata[0],
                *second = tried.bisection->findings->pdata[1];
  g_assert_cmpuint(first->count + second->count, ==, 3);
}

TEST("/bisect/does not clear what it could not compare") {
  g_autoptr(Compilation) compilation =
      test_compile("out = (Tensor.empty(8).abs() * -1 - 1).sqrt()", "");
  g_autoptr(Bisection) bisection = bisect_trace(compilation->trace, NULL);
  g_assert_null(bisection_first(bisection));
  g_assert_cmpuint(bisection->gaps->len, >, 0);
  assert_contains(((const Gap *)bisection->gaps->pdata[0])->reason, "NaN");
}

TEST("/bisect/compares a deep program layer by layer") {
  const char *model =
      "x = Tensor.empty(96, 384).pad((1, 1))[:, 1:385]\n"
      "x = (x @ Tensor.empty(384, 384)).relu()\nx = (x @ Tensor.empty(384, 384)).relu()\n"
      "out = (x @ Tensor.empty(384, 384)).relu().sum()";
  g_autoptr(Compilation) compilation = test_compile(model, "--stop-after buffers");
  g_autoptr(Bisection) bisection = bisect_trace(compilation->trace, NULL);
  g_assert_cmpuint(bisection->findings->len + bisection->gaps->len, ==, 0);
  g_assert_cmpuint(bisection->schedules.layers, >=, 3);
}

TEST("/bisect/finds the layers of a recurrent network, which all have one size") {
  const char *model = "h = Tensor.empty(8, 256)\nw = Tensor.empty(256, 256)\n"
                      "for step in range(16): h = (h @ w * 0.1).tanh()\nout = h";
  g_autoptr(Compilation) compilation = test_compile(model, "--stop-after buffers");
  g_autoptr(Bisection) bisection = bisect_trace(compilation->trace, NULL);
  g_assert_cmpuint(bisection->findings->len + bisection->gaps->len, ==, 0);
  g_assert_cmpuint(bisection->schedules.layers, ==, 16);
}

TEST("/bisect/owes a value to the branch that is taken") {
  assert_blamed("mine: where((y:int32) != 0, x // y, 5) => x // y",
                "x = Tensor.empty(8, dtype=dtypes.int32); y = Tensor.empty(8, dtype=dtypes.int32);"
                "out = (y != 0).where(x // y, 5)",
                "] = 0");
}

TEST("/bisect/judges a contextual rule by its pass, on a large kernel too") {
  const char *rule =
      "[symbolic]\nmine: LOAD(INDEX(b, i + (r := RANGE))) * y => LOAD(INDEX(b, i)) * y\n  @contextual";
  assert_blamed(rule, "out = Tensor.empty(4, 4) @ Tensor.empty(4, 4)", "");
  assert_blamed(rule, "out = Tensor.empty(300, 200) @ Tensor.empty(200, 300)", "");
}

static Judgement judge_texts(const char *before, const char *after) {
  g_autoptr(Store) store = store_new();
  Judge judge = {store, .in_kernel = TRUE, .work = 10000};
  return judge_firing(&judge, parse_graph(store, before), parse_graph(store, after), NULL);
}

/* %3 counts to 8, %5 says that it is below 4, and %6 is its remainder by 4. */
#define GATED                                                                               \
  "%1 = DEFINE_GLOBAL : global<int32> slot=0 size=8 columns=0; %2 = CONST : index 8;"       \
  "%3 = RANGE(%2) : index id=0 axis=loop; %4 = CONST : index 4; %5 = CMPLT(%3, %4) : bool;" \
  "%6 = FLOORMOD(%3, %4) : index; %7 = CONST : int32 1;"

TEST("/bisect/judges an address under its gate") {
  const char *before = GATED "%8 = INDEX(%1, %6, %5) : global<int32>";
  g_assert_cmpint(judge_texts(before, GATED "%8 = INDEX(%1, %3, %5) : global<int32>"), ==,
                  JUDGED_RIGHT);
  g_assert_cmpint(judge_texts(before, GATED "%8 = INDEX(%1, %6) : global<int32>"), ==,
                  JUDGED_WRONG);
}

TEST("/bisect/judges an effect by its writes") {
#define STORING(address) \
  GATED "%8 = " address " : global<int32>; %9 = STORE(%8, %7) : void; %10 = END(%9, %3) : void"
  g_assert_cmpint(judge_texts(STORING("INDEX(%1, %6)"), STORING("INDEX(%1, %3, %5)")), ==,
                  JUDGED_RIGHT);
  g_assert_cmpint(judge_texts(STORING("INDEX(%1, %6)"), STORING("INDEX(%1, %3)")), ==,
                  JUDGED_WRONG);
}

TEST("/bisect/owes nothing inside a loop of no turns") {
  g_assert_cmpint(judge_texts("%1 = CONST : index 0; %2 = RANGE(%1) : index id=0 axis=loop",
                              "%1 = CONST : index 7"),
                  ==, JUDGED_RIGHT);
}

/* A back end that runs the kernels by the evaluator, and then spoils the result. */

static gboolean take_any(const Target *target, GError **error) {
  return TRUE;
}

static gpointer build_nothing(const Program *program, const BuildOptions *options, GError **error) {
  return (gpointer)program;
}

static void free_nothing(gpointer executable) {
}

static gboolean run_faithfully(gpointer executable, Memory *memory, gdouble *milliseconds,
                               GError **error) {
  const Program *program = executable;
  return eval_run(program, program_kernel(program, 0)->graph, memory, error);
}

static gboolean run_wrongly(gpointer executable, Memory *memory, gdouble *milliseconds,
                            GError **error) {
  gboolean has_run = run_faithfully(executable, memory, milliseconds, error);
  ((gfloat *)memory_array(memory, ((const Program *)executable)->output)->data)[2] += 0.001F;
  return has_run;
}

static FinalFault fault_of(const Compilation *compilation, gboolean faithfully) {
  Backend backend = {.check = take_any,
                     .build = build_nothing,
                     .run = faithfully ? run_faithfully : run_wrongly,
                     .free = free_nothing};
  FinalFault fault = FINAL_RIGHT;
  g_autoptr(Counterexample) counterexample = NULL;
  g_assert_true(final_check(compilation->program, compilation->recipe, &backend, &(BuildOptions){0},
                            ERRORS_ALLOWED, &fault, &counterexample, NULL));
  return fault;
}

TEST("/bisect/tells a wrong back end from wrong kernels") {
  const char *kernel = "out = (Tensor.empty(4, 8) * 2).sum(1)";
  g_autoptr(Compilation) sound = test_compile(kernel, "");
  g_assert_cmpint(fault_of(sound, TRUE), ==, FINAL_RIGHT);
  g_assert_cmpint(fault_of(sound, FALSE), ==, FINAL_BACKEND);
  g_auto(Case) broken = try_rule("mine: (x:floating) * 2 => x * 3", kernel, "");
  g_assert_cmpint(fault_of(broken.compilation, TRUE), ==, FINAL_KERNELS);
}
