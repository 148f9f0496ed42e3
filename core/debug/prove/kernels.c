/* Instances for a rule about lanes, loops or memory. Its pattern alone does not say what surrounds
 * such a node, so the instances are its firings in generated kernels.
 *
 * The kernels are variants of those examples on which the rule fires.
 * Each is compiled as far as the rule's pass, and each new firing is judged by itself. One that
 * looks wrong is left to bisect, on that whole kernel, since only that can weigh its context. A
 * kernel makes many rules fire, so what it shows of the built-in ones is kept for their own turn.
 */
#include <string.h>

#include "core/compiler/pipeline/compile.h"
#include "core/debug/judge/firing.h"
#include "core/debug/prove/methods.h"
#include "core/debug/prove/variants.h"
#include "core/rewrite/instance.h"

enum {
  KERNELS_PER_INSTANCE = 4,
  MAX_BARREN_KERNELS = 50, /* in a row, that show nothing new */
  WORK_PER_FIRING = 200,   /* lanes to compute, after which no further sample is begun */
  MAX_DOUBTS = 2,
};

typedef struct {
  GHashTable *met; /* the hashes of the nodes that it has fired on */
  guint right;
  GPtrArray *doubts; /* kernels, as from text_of(), in which a firing looked wrong */
} Harvest;

static void harvest_free(gpointer data) {
  Harvest *harvest = data;
  g_hash_table_unref(harvest->met);
  g_ptr_array_unref(harvest->doubts);
  g_free(harvest);
}

GPtrArray *harvests_new(guint n_rules) {
  GPtrArray *harvests = g_ptr_array_new_with_free_func(harvest_free);
  for (guint i = 0; i < n_rules; i++) {
    Harvest harvest = {g_hash_table_new(NULL, NULL), 0, g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(harvests, g_memdup2(&harvest, sizeof harvest));
  }
  return harvests;
}

/* The options and the kernel, on a line each. */
static char *text_of(const Example *example) {
  return g_strconcat(example->options, "\n", example->kernel, NULL);
}

/* Cuts `text` in two. */
static Example example_in(char *text) {
  char *end = strchr(text, '\n');
  *end = '\0';
  return (Example){text, end + 1};
}

/* One kernel */

typedef struct {
  const Prover *prover;
  const Rule *rule;
  const char *text;
  gboolean has_fired; /* in the pass that is running */
  char *last_pass;    /* in which it fired */
} Trial;

static Judgement judge_alone(const Program *program, const Kernel *kernel, const Rule *rule,
                             Node *before, Node *after) {
  Promise promise = rule->promise == PROMISE_CONTEXTUAL ? PROMISE_EXACT : rule->promise;
  Judge judge = {.store = program->store,
                 .tolerance = {promise, rule->ulps},
                 .errors = promise_is_of_reals(promise) ? ERRORS_ROUNDED : ERRORS_NONE,
                 .in_kernel = kernel != NULL,
                 .work = WORK_PER_FIRING,
                 .program = program};
  judge.errors.assumes_no_nan = promise == PROMISE_FAST_MATH;
  return judge_firing(&judge, before, after, NULL);
}

static gboolean is_wanted(const Trial *trial, const Rule *rule, const Harvest *harvest) {
  if (harvest->right >= trial->prover->effort->kernel_instances)
    return FALSE;
  return rule->index == trial->rule->index ||
         (trial->prover->effort->shares_kernels && rule->index > trial->rule->index &&
          !rule->is_transform && !pattern_is_arithmetic(rule->pattern));
}

static void on_firing(const Program *program, const Kernel *kernel, const Rule *rule, Node *before,
                      Node *after, gpointer data) {
  Trial *trial = data;
  Harvest *harvest = trial->prover->harvests->pdata[rule->index];
  trial->has_fired |= rule->index == trial->rule->index;
  if (!is_wanted(trial, rule, harvest) ||
      !g_hash_table_add(harvest->met, GSIZE_TO_POINTER(before->hash)))
    return;
  Judgement judgement = judge_alone(program, kernel, rule, before, after);
  harvest->right += judgement == JUDGED_RIGHT;
  if (judgement == JUDGED_WRONG && harvest->doubts->len < MAX_DOUBTS)
    g_ptr_array_add(harvest->doubts, g_strdup(trial->text));
}

static void on_pass(const Program *program, const Kernel *kernel, const char *pass, Node *graph,
                    gpointer data) {
  Trial *trial = data;
  if (trial->has_fired) {
    g_free(trial->last_pass);
    trial->last_pass = g_strdup(pass);
  }
  trial->has_fired = FALSE;
}

/* Gives the last pass in which the rule fired, or NULL. */
static char *try_kernel(const Prover *prover, const Rule *rule, const char *text,
                        const char *stop_after) {
  g_autofree char *copy = g_strdup(text);
  Example example = example_in(copy);
  g_autoptr(Recipe) recipe = example_recipe_for(prover, rule, &example, NULL);
  if (recipe == NULL)
    return NULL;
  if (recipe->stop_after == NULL)
    recipe->stop_after = g_strdup(stop_after);
  Trial trial = {prover, rule, text};
  g_autoptr(Compilation) compilation = compile(
      recipe, &(CompileHooks){.on_pass = on_pass, .on_firing = on_firing, .data = &trial}, NULL);
  return trial.last_pass;
}

/* Many kernels */

typedef struct {
  char *text, *last_pass;
} Seed;

static void seed_clear(gpointer seed) {
  g_free(((Seed *)seed)->text);
  g_free(((Seed *)seed)->last_pass);
}

static GArray *seeds_of(const Prover *prover, const Rule *rule) {
  GArray *seeds = g_array_new(FALSE, FALSE, sizeof(Seed));
  g_array_set_clear_func(seeds, seed_clear);
  for (guint i = 0; example_of(rule, i) != NULL; i++) {
    g_autofree char *text = text_of(example_of(rule, i));
    char *last_pass = try_kernel(prover, rule, text, NULL);
    if (last_pass != NULL)
      g_array_append_vals(seeds, &(Seed){g_steal_pointer(&text), last_pass}, 1);
  }
  return seeds;
}

/* Gives how many of the harvest's instances bisect has counted already, as those of examples. */
static guint generate(const Prover *prover, const Rule *rule, const Harvest *harvest,
                      guint wanted) {
  guint earlier = harvest->right;
  g_autoptr(GArray) seeds = seeds_of(prover, rule);
  guint of_examples = harvest->right - earlier;
  g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(rule->name));
  g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0, barren = 0;
       seeds->len > 0 && i < wanted * KERNELS_PER_INSTANCE && barren < MAX_BARREN_KERNELS; i++) {
    if (harvest->right - of_examples >= wanted || harvest->doubts->len == MAX_DOUBTS)
      break;
    const Seed *seed = &g_array_index(seeds, Seed, g_rand_int_range(random, 0, (gint32)seeds->len));
    char *text = vary_text(seed->text, random);
    guint right = harvest->right;
    if (g_hash_table_add(tried, text))
      g_free(try_kernel(prover, rule, text, seed->last_pass));
    barren = harvest->right > right ? 0 : barren + 1;
  }
  return of_examples;
}

void judge_generated_kernels(const Prover *prover, const Rule *rule, Proof *proof) {
  Harvest *harvest = prover->harvests->pdata[rule->index];
  guint enough = prover->effort->kernel_instances, counted = 0;
  if (proof->instances + harvest->right < enough)
    counted = generate(prover, rule, harvest, enough - proof->instances);
  guint instances = proof->instances + harvest->right - counted;
  for (guint i = 0; i < harvest->doubts->len && proof->verdict != PROOF_REFUTED; i++) {
    g_autofree char *text = g_strdup(harvest->doubts->pdata[i]);
    Example example = example_in(text);
    judge_example(prover, rule, &example, proof);
  }
  proof->instances = instances;
}
