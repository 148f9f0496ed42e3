/* A rule about loops, memory or tensors has a meaning only in a whole program. So its examples are
 * compiled, and bisect judges each firing. */
#include <string.h>

#include "core/compiler/pipeline/compile.h"
#include "core/compiler/pipeline/options.h"
#include "core/debug/bisect/bisect.h"
#include "core/debug/dialects.h"
#include "core/debug/prove/methods.h"
#include "core/ir/text.h"

/* A user's own examples show what the user thought of, so their rules are tried on these too. */
static const Example stock_examples[] = {
    {"", "Tensor.empty(1, 2, 5, 5).conv2d(Tensor.empty(4, 2, 3, 3), padding=1).relu()"},
    {"", "(Tensor.empty(4, 8) @ Tensor.empty(8, 8)).softmax(-1)"},
    {"", "a = Tensor.empty(6, 4, dtype=dtypes.int32); a.T.reshape(3, 8).flip(0).cumsum(1) % 5"},
    {"", "a = Tensor.empty(5, 7); (a.pad((1, 2), value=3.0) * 2).max(1) + a.min() + a.prod(1)"},
    {"--target cuda", "(Tensor.empty(16, 64) * Tensor.empty(64)).sum(1)"},
};

/* What one example showed. Rules are known by their place, `file:line`. */
typedef struct {
  GHashTable *right; /* a place to its number of firings that were judged right */
  char *failure;     /* why it did not compile, or NULL */
  char *wrong;       /* a place, or NULL */
  RuleCounterexample *counterexample;
} ExampleResult;

static void example_result_free(gpointer data) {
  ExampleResult *result = data;
  g_hash_table_unref(result->right);
  g_free(result->failure);
  g_free(result->wrong);
  rule_counterexample_free(result->counterexample);
  g_free(result);
}

GHashTable *example_results_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, example_result_free);
}

static char *place_of_step(const Trace *trace, guint32 step) {
  const TraceRule *rule = trace_rule(trace, trace_firing(trace, step)->rule);
  return g_strdup_printf("%s:%u", rule->file, rule->line);
}

static RuleCounterexample *describe_finding(Trace *trace, const Finding *finding,
                                            const Example *example) {
  g_autoptr(Translator) translator = translator_for(trace);
  const Counterexample *counterexample = finding_counterexample(finding);
  g_autofree char *inputs = counterexample_inputs(counterexample);
  Node *before = translate_node(translator, trace_firing(trace, finding->step)->before, NULL);
  Node *after = translate_node(translator, trace_firing(trace, finding->step)->after, NULL);
  RuleCounterexample *found = g_new(RuleCounterexample, 1);
  *found = (RuleCounterexample){
      before != NULL ? node_describe(before) : g_strdup("a node"),
      after != NULL ? node_describe(after) : g_strdup("a malformed node"),
      g_strdup_printf("%s%s%s at step %u of `%s`", inputs, inputs[0] != '\0' ? ", for " : "",
                      counterexample->subject, finding->step, example->kernel),
      g_strdup(counterexample->before), g_strdup(counterexample->after)};
  return found;
}

static void record_bisection(ExampleResult *result, const Compilation *compilation,
                             const Example *example) {
  Trace *trace = compilation->trace;
  g_autoptr(Bisection) bisection = bisect_trace(trace, &(BisectOptions){compilation->program});
  for (guint32 step = 1; step <= trace_n_steps(trace); step++) {
    if (bisection->judgements[step] != JUDGED_RIGHT)
      continue;
    char *place = place_of_step(trace, step);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(result->right, place));
    g_hash_table_insert(result->right, place, GUINT_TO_POINTER(count + 1));
  }
  const Finding *finding = bisection_first(bisection);
  if (finding != NULL && finding->step > 0) {
    result->wrong = place_of_step(trace, finding->step);
    result->counterexample = describe_finding(trace, finding, example);
  }
}

/* Each of a user's rules is run without the others, so that one wrong rule hides no other. */
Recipe *example_recipe_for(const Prover *prover, const Rule *rule, const Example *example,
                           GError **error) {
  g_autoptr(Recipe) recipe = recipe_copy(prover->recipe);
  recipe_set_source(recipe, "example", example->kernel);
  recipe->fast_math = rule->promise == PROMISE_FAST_MATH;
  if (rule->builtin)
    g_ptr_array_set_size(recipe->user_rules, 0);
  for (guint i = 0; i < rule_book_size(prover->book) && !rule->builtin; i++) {
    const Rule *other = rule_book_rule(prover->book, i);
    if (!other->builtin && other != rule)
      g_ptr_array_add(recipe->disabled, g_strdup(other->name));
  }
  return recipe_parse_options(recipe, example->options, error) ? g_steal_pointer(&recipe) : NULL;
}

static const ExampleResult *run_example(const Prover *prover, const Rule *rule,
                                        const Example *example) {
  gboolean is_shared = rule->builtin && rule->promise != PROMISE_FAST_MATH;
  g_autofree char *key =
      g_strjoin("\n", is_shared ? "" : rule->name, example->options, example->kernel, NULL);
  ExampleResult *result = g_hash_table_lookup(prover->example_results, key);
  if (result != NULL)
    return result;
  result = g_new0(ExampleResult, 1);
  result->right = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_hash_table_insert(prover->example_results, g_steal_pointer(&key), result);
  g_autoptr(GError) error = NULL;
  g_autoptr(Recipe) recipe = example_recipe_for(prover, rule, example, &error);
  g_autoptr(Compilation) compilation =
      recipe == NULL ? NULL : compile(recipe, &(CompileHooks){.keep_trace = TRUE}, &error);
  const GError *failure = compilation != NULL ? compilation->failure : error;
  if (failure != NULL)
    result->failure = g_strndup(failure->message, strcspn(failure->message, "\n"));
  if (compilation != NULL)
    record_bisection(result, compilation, example);
  return result;
}

static RuleCounterexample *copy_counterexample(const RuleCounterexample *found) {
  RuleCounterexample *copy = g_new(RuleCounterexample, 1);
  *copy =
      (RuleCounterexample){g_strdup(found->before), g_strdup(found->after), g_strdup(found->inputs),
                           g_strdup(found->expected), g_strdup(found->got)};
  return copy;
}

const char *judge_example(const Prover *prover, const Rule *rule, const Example *example,
                          Proof *proof) {
  g_autofree char *place = g_strdup_printf("%s:%u", rule->source->name, rule->line);
  const ExampleResult *result = run_example(prover, rule, example);
  proof->instances += GPOINTER_TO_UINT(g_hash_table_lookup(result->right, place));
  if (g_strcmp0(result->wrong, place) == 0) {
    proof->verdict = PROOF_REFUTED;
    proof->counterexample = copy_counterexample(result->counterexample);
  }
  return result->failure;
}

const Example *example_of(const Rule *rule, guint position) {
  if (position < rule->n_examples)
    return &rule->examples[position];
  guint n_stock = rule->builtin && rule->n_examples > 0 ? 0 : G_N_ELEMENTS(stock_examples);
  return position - rule->n_examples < n_stock ? &stock_examples[position - rule->n_examples]
                                               : NULL;
}

char *judge_examples(const Prover *prover, const Rule *rule, Proof *proof) {
  const char *failure = NULL;
  for (guint i = 0; example_of(rule, i) != NULL && proof->verdict != PROOF_REFUTED; i++) {
    const char *of_this = judge_example(prover, rule, example_of(rule, i), proof);
    failure = failure == NULL && i < rule->n_examples ? of_this : failure;
  }
  return failure != NULL ? g_strconcat("its @example does not compile: ", failure, NULL) : NULL;
}
