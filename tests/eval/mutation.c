/* Plants faults in the built-in rules and their helpers, and counts how often bisect names the
 * rule. With UOPVIZ_TEST_SCALE=100 it tries them all. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backends/registry.h"
#include "core/debug/bisect/bisect.h"
#include "core/debug/bisect/final.h"
#include "tests/eval/mutants.h"
#include "tests/support/kernel.h"
#include "tests/support/test.h"

enum { USUAL_MUTANTS = 48, MUTANT_CPU_SECONDS = 60 };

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
};

/* Exit statuses. */
typedef enum { NAMED = 10, MISSED, HARMLESS, STOPPED, N_FATES } Fate;

static gboolean changes_result(const Compilation *compilation) {
  FinalFault fault = FINAL_RIGHT;
  g_autoptr(Counterexample) counterexample = NULL;
  return !final_check(compilation->program, compilation->recipe, backend_find("interp", NULL),
                      &(BuildOptions){.threads = 1}, &fault, &counterexample, NULL) ||
         fault != FINAL_RIGHT;
}

static Fate try_example(const Mutant *mutant, const Example *example) {
  g_autoptr(Compilation) compilation = mutant_compile(mutant, example);
  if (compilation == NULL || !compilation_is_runnable(compilation, NULL))
    return STOPPED;
  if (!changes_result(compilation))
    return HARMLESS;
  Trace *trace = compilation->trace;
  g_autoptr(Bisection) bisection = bisect_trace(trace, compilation->program, NULL);
  guint32 step = bisection->wrong.step;
  const char *blamed = step > 0 ? trace_rule(trace, trace_firing(trace, step)->rule)->name : "none";
  if (g_str_equal(blamed, mutant->rule->name))
    return NAMED;
  g_test_message("fault %d/%u in %s %s: blamed %s%s on %s %s", mutant->fault, mutant->position,
                 mutant->text != NULL ? "rule" : "the helper of", mutant->rule->name, blamed,
                 bisection->by_its_pass ? ", by its pass" : "", example->options, example->kernel);
  return MISSED;
}

/* A fault in a result cannot show where the rule does not fire. */
static gboolean may_show(const Mutant *mutant, const Compilation *sound) {
  return (mutant->text != NULL && mutant->fault == FAULT_DROPPED_GUARD) ||
         test_count_firings(sound->trace, mutant->rule->name) > 0;
}

static Fate try_examples(const Mutant *mutant, const GPtrArray *sound) {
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
    g_autoptr(Bisection) bisection = bisect_trace(compilation->trace, NULL, NULL);
    g_assert_cmpuint(bisection->wrong.step, ==, 0);
    g_assert_cmpuint(bisection->unchecked, ==, 0);
    g_assert_false(changes_result(compilation));
  }
}

TEST("/bisect/names planted faults") {
  g_autoptr(RuleBook) book = recipe_load_rules(NULL, NULL);
  g_autoptr(GArray) mutants = mutants_of(book);
  g_autoptr(GPtrArray) sound = g_ptr_array_new_with_free_func((GDestroyNotify)compilation_free);
  for (guint i = 0; i < G_N_ELEMENTS(kernels); i++)
    g_ptr_array_add(sound, test_compile(kernels[i].kernel, kernels[i].options));
  g_autoptr(GRand) random = test_random();
  guint counts[N_FATES] = {0}, total = mutants->len;
  for (guint i = 0; i < test_rounds(USUAL_MUTANTS) && mutants->len > 0; i++) {
    guint chosen = (guint)g_rand_int_range(random, 0, (gint32)mutants->len);
    counts[try_mutant(&g_array_index(mutants, Mutant, chosen), sound)]++;
    g_array_remove_index_fast(mutants, chosen);
  }
  guint effective = counts[NAMED] + counts[MISSED];
  g_test_message("%u of %u faults tried: %u changed a result, of which %u were named; %u changed "
                 "none; %u did not compile",
                 total - mutants->len, total, effective, counts[NAMED], counts[HARMLESS],
                 counts[STOPPED]);
  g_assert_cmpuint(effective, >=, USUAL_MUTANTS / 12);
  g_assert_cmpuint(counts[NAMED], >=, effective * 95 / 100);
}
