/* Plants faults in the built-in rules and their helpers, and counts how often bisect names the
 * rule. With UOPVIZ_TEST_SCALE=200 it tries them all. */
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backends/registry.h"
#include "core/debug/bisect/bisect.h"
#include "core/debug/bisect/final.h"
#include "tests/eval/mutants.h"
#include "tests/support/kernel.h"
#include "tests/support/test.h"

enum { MUTANT_CPU_SECONDS = 60 };

/* Tried after the rule's own examples, which its guard lets through anyway. */
static const Example kernels[] = {
    {"",
     "x = Tensor.empty(1, 2, 5, 9); out = x.conv2d(Tensor.empty(2, 2, 3, 3), padding=1).relu()"},
    {"--scalarize --decompose", "out = Tensor.empty(3, 10).softmax(1)"},
    {"", "a = Tensor.empty(4, 6, dtype=dtypes.int32); b = a.T.reshape(3, 8).pad(((1, 0), (2, 1)));"
         "out = (b.flip(1).reshape(4, 11)[:, 1:9:2] // 3 % -5).cumsum(0)"},
    {"", "x = Variable('x', -9, 14); y = Variable('y', -3, 4);"
         "out = where((x * 6 + y) // 4 < 3, (x // 2 // -3) % 4, cdiv(x * 4 + 7, 8) + cmod(x, 4))"},
    {"--target opencl --opt group:0:4", "out = Tensor.empty(6, 32).max(1)"},
    {"--target opencl-image", "x = Tensor.empty(1, 4, 4, 8); out = x.pad((4, 4, 1, 1)) * 2"},
    {"--target metal --opt tc", "out = Tensor.empty(8, 16) @ Tensor.empty(16, 8)"},
    {"--fast-math", "a = Tensor.empty(6, 5); out = ((a * 3) * 2 + a / 4 + 0).sum(1)"},
};

/* Too large to compare at every element. */
static const Example large_kernel = {
    "", "a = Tensor.empty(301, 403); out = (a.pad((1, 2))[:, 2:] * 2 + 1).cat(a.flip(0), dim=1)"};

/* Exit statuses. */
typedef enum { NAMED = 10, MISSED, HARMLESS, STOPPED, N_FATES } Fate;

static gboolean changes_result(const Compilation *compilation) {
  gboolean is_large = g_str_equal(compilation->recipe->source->text, large_kernel.kernel);
  Errors allowed = compilation->recipe->fast_math
                       ? (Errors){TRUE, TRUE, .ulps = 4, .least_size = 1, .assumes_no_nan = TRUE}
                       : ERRORS_ALLOWED;
  FinalFault fault = FINAL_RIGHT;
  g_autoptr(Counterexample) counterexample = NULL;
  return !final_check(compilation->program, compilation->recipe,
                      backend_find(is_large ? "llvm" : "interp", NULL),
                      &(BuildOptions){.threads = 1}, allowed, &fault, &counterexample, NULL) ||
         fault > FINAL_UNTOLD;
}

static Fate try_example(const Mutant *mutant, const Example *example) {
  g_autoptr(Compilation) compilation = mutant_compile(mutant, example);
  if (compilation == NULL || !compilation_is_runnable(compilation, NULL))
    return STOPPED;
  if (!changes_result(compilation))
    return HARMLESS;
  Trace *trace = compilation->trace;
  g_autoptr(Bisection) bisection = bisect_trace(trace, &(BisectOptions){compilation->program});
  const Finding *finding = bisection_first(bisection);
  guint32 step = finding != NULL ? finding->step : 0;
  const char *blamed = step > 0 ? trace_rule(trace, trace_firing(trace, step)->rule)->name : "none";
  const Rule *culprit = rule_book_find(compilation->book, blamed, NULL);
  if (culprit != NULL && culprit->index == mutant->rule->index)
    return NAMED;
  g_test_message("fault %d/%u in %s %s: blamed %s%s on %s %s", mutant->fault, mutant->position,
                 mutant->text != NULL ? "rule" : "the helper of", mutant->rule->name, blamed,
                 step > 0 && finding->alone == NULL ? ", by its pass" : "", example->options,
                 example->kernel);
  return MISSED;
}

/* A fault in a result cannot show where the rule does not fire. */
static gboolean may_show(const Mutant *mutant, const Compilation *sound) {
  return (mutant->text != NULL && mutant->fault == FAULT_DROPPED_GUARD) ||
         test_count_firings(sound->trace, mutant->rule->name) > 0;
}

/* Without `sound`, only the large kernel is tried. */
static Fate try_examples(const Mutant *mutant, const GPtrArray *sound) {
  if (sound == NULL)
    return try_example(mutant, &large_kernel);
  Fate fate = HARMLESS;
  for (guint i = 0; i < mutant->rule->n_examples && fate == HARMLESS; i++)
    fate = try_example(mutant, &mutant->rule->examples[i]);
  for (guint i = 0; i < sound->len && fate == HARMLESS; i++)
    if (may_show(mutant, sound->pdata[i]))
      fate = try_example(mutant, &kernels[i]);
  return fate;
}

/* In a process of its own, since a fault may hang or crash the compiler. */
static Fate try_mutant(const Mutant *mutant, const GPtrArray *sound) {
  fflush(stdout);
  pid_t child = fork();
  g_assert_cmpint(child, >=, 0);
  if (child == 0) {
    setrlimit(RLIMIT_CPU, &(struct rlimit){MUTANT_CPU_SECONDS, MUTANT_CPU_SECONDS});
    Fate fate = try_examples(mutant, sound);
    fflush(stdout);
    _exit((int)fate);
  }
  int status = 0;
  g_assert_cmpint(waitpid(child, &status, 0), ==, child);
  if (WIFEXITED(status) && WEXITSTATUS(status) >= NAMED && WEXITSTATUS(status) < N_FATES)
    return (Fate)WEXITSTATUS(status);
  g_test_message("fault %d/%u in %s: the process died", mutant->fault, mutant->position,
                 mutant->rule->name);
  return MISSED;
}

TEST("/bisect/clears the kernels that faults are planted in") {
  for (guint i = 0; i < G_N_ELEMENTS(kernels); i++) {
    g_autoptr(Compilation) compilation = test_compile(kernels[i].kernel, kernels[i].options);
    g_autoptr(Bisection) bisection = bisect_trace(compilation->trace, NULL);
    g_assert_null(bisection_first(bisection));
    g_assert_cmpuint(bisection->gaps->len, ==, 0);
    g_assert_cmpuint(bisection->unchecked, ==, 0);
    g_assert_false(changes_result(compilation));
  }
}

typedef gboolean (*MutantFilter)(const Mutant *mutant, const Compilation *large);

/* Tries mutants until `wanted` of them have changed a result, and every one of those must be named.
 * Where a scale asks for many, one in twenty may be missed. */
static void assert_named(MutantFilter is_chosen, gboolean on_large_kernel, guint wanted) {
  g_autoptr(RuleBook) book = recipe_load_rules(NULL, NULL);
  g_autoptr(GArray) mutants = mutants_of(book);
  g_autoptr(Compilation) large = test_compile(large_kernel.kernel, large_kernel.options);
  g_autoptr(GPtrArray) sound = g_ptr_array_new_with_free_func((GDestroyNotify)compilation_free);
  for (guint i = 0; i < G_N_ELEMENTS(kernels); i++)
    g_ptr_array_add(sound, test_compile(kernels[i].kernel, kernels[i].options));
  g_autoptr(GRand) random = test_random();
  guint counts[N_FATES] = {0};
  while (counts[NAMED] + counts[MISSED] < test_rounds(wanted) && mutants->len > 0) {
    guint chosen = (guint)g_rand_int_range(random, 0, (gint32)mutants->len);
    const Mutant *mutant = &g_array_index(mutants, Mutant, chosen);
    if (is_chosen == NULL || is_chosen(mutant, large))
      counts[try_mutant(mutant, on_large_kernel ? NULL : sound)]++;
    g_array_remove_index_fast(mutants, chosen);
  }
  guint effective = counts[NAMED] + counts[MISSED];
  g_test_message(
      "%u faults changed a result, of which %u were named; %u changed none; %u did not compile",
      effective, counts[NAMED], counts[HARMLESS], counts[STOPPED]);
  g_assert_cmpuint(effective, >=, wanted);
  g_assert_cmpuint(counts[MISSED] * 20, <=, effective);
}

static gboolean is_marked(const Mutant *mutant, const Compilation *large) {
  return mutant->rule->promise != PROMISE_EXACT;
}

static gboolean is_late(const Mutant *mutant, const Compilation *large) {
  return strstr(mutant->rule->source->name, "lower/") != NULL ||
         strstr(mutant->rule->source->name, "decompose/") != NULL;
}

static gboolean fires_in_large(const Mutant *mutant, const Compilation *large) {
  return test_count_firings(large->trace, mutant->rule->name) > 0;
}

TEST("/bisect/names planted faults/in any rule") {
  assert_named(NULL, FALSE, 8);
}

TEST("/bisect/names planted faults/in marked rules") {
  assert_named(is_marked, FALSE, 4);
}

TEST("/bisect/names planted faults/in late rule sets") {
  assert_named(is_late, FALSE, 4);
}

TEST("/bisect/names planted faults/in a large tensor") {
  assert_named(fires_in_large, TRUE, 3);
}
