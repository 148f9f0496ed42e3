#include "tests/fuzz/readers.h"

#include "core/compiler/frontend/frontend.h"
#include "core/compiler/pipeline/compile.h"
#include "core/compiler/pipeline/options.h"
#include "core/compiler/pipeline/program_text.h"
#include "core/debug/dialects.h"
#include "core/debug/history/diff.h"
#include "core/debug/history/history.h"
#include "core/debug/history/stats.h"
#include "core/program/array.h"
#include "core/tinygrad/import/tinygrad.h"
#include "core/trace/file.h"
#include "core/trace/json.h"
#include "core/trace/profile.h"
#include "core/trace/replay.h"

/* Only small graphs go on to be compiled, since a large one rightly takes its time. */
enum { MOST_NODES_TO_COMPILE = 300, STEPS_TO_VISIT = 8 };

static Program *parse_program(const char *text) {
  g_autoptr(Source) source = source_new("fuzz", text);
  g_autoptr(GPtrArray) resume = g_ptr_array_new_with_free_func(g_free);
  return program_text_recognize(text) ? program_text_parse(source, resume, NULL)
                                      : frontend_parse(source, NULL);
}

static void compile_if_small(const Recipe *recipe) {
  g_autoptr(Program) program = parse_program(recipe->source->text);
  if (program == NULL || store_size(program->store) > MOST_NODES_TO_COMPILE)
    return;
  g_autoptr(Compilation) compilation = compile(recipe, NULL, NULL);
  /* What the front end accepts, this release's rules must compile. */
  if (compilation != NULL && !recipe_has_foreign_rules(recipe))
    g_assert_no_error(compilation->failure);
}

/* A kernel or IR text. Only their seeds and dictionaries differ. */
static void read_program(GBytes *bytes) {
  g_autoptr(Source) source = source_decode("fuzz", bytes, NULL);
  if (source == NULL)
    return;
  g_autoptr(Recipe) recipe = recipe_new();
  recipe_set_source(recipe, "fuzz", source->text);
  if (recipe_take_commented_options(recipe, NULL))
    compile_if_small(recipe);
}

/* The rules get to work on the example of the first. */
static void read_rules(GBytes *bytes) {
  static const Example usual = {
      "", "n = Variable('n', 1, 4); a = Tensor.empty(4, 4)\n"
          "out = (a[:n].pad(((1, 0), (0, 0))) * 2 + n // 2).sum(0).maximum(0)"};
  g_autoptr(Source) source = source_decode("fuzz", bytes, NULL);
  g_autoptr(RuleBook) book = compiler_rule_book_new();
  if (source == NULL || !rule_book_load(book, "fuzz", source->text, TRUE, NULL) ||
      rule_book_size(book) == 0)
    return;
  const Rule *first = rule_book_rule(book, 0);
  const Example *example = first->n_examples > 0 ? first->examples : &usual;
  g_autoptr(Recipe) recipe = recipe_new();
  recipe_set_source(recipe, "fuzz", example->kernel);
  g_ptr_array_add(recipe->user_rules, text_file_new("fuzz", source->text));
  if (recipe_parse_options(recipe, example->options, NULL))
    compile_if_small(recipe);
}

static void translate_chains(Trace *trace) {
  const Dialect *dialect = dialect_of(trace);
  g_autoptr(ChainList) list = dialect->find_chains(trace);
  g_autoptr(GArray) claims = g_array_new(FALSE, FALSE, sizeof(Claim));
  for (guint i = 0; i < list->chains->len; i++) {
    const Chain *chain = list->chains->pdata[i];
    g_autoptr(Translator) translator = translator_new(dialect, trace, chain);
    for (guint j = 0; j < chain->passes->len; j++) {
      const TracePass *pass = trace_pass(trace, chain_pass(chain, j));
      g_autoptr(Meaning) meaning =
          chain->kind == CHAIN_EXPRESSION ? NULL : dialect->graph(translator, pass->output, NULL);
      if (pass->end_step > pass->first_step)
        dialect->claims(translator, trace_firing(trace, pass->first_step)->before,
                        trace_firing(trace, pass->first_step)->after, claims, NULL);
    }
  }
}

static void look_through_profile(Trace *trace) {
  g_autoptr(Profile) profile = profile_of(trace);
  g_array_unref(profile_kernel_totals(profile, profile->duration / 3, PROFILE_NEVER));
  g_array_unref(profile_memory_curve(profile, NULL, NULL));
}

static void look_through(Trace *trace) {
  g_autoptr(Translator) ir = translator_for(trace);
  guint32 steps = trace_n_steps(trace);
  for (guint32 step = 1; step <= steps; step += 1 + steps / STEPS_TO_VISIT) {
    g_autoptr(Change) change = replay_change(trace, step);
    g_free(trace_firing_diff(trace, step));
    g_free(trace_infix(trace, change->new_node, 80));
    translate_node(ir, change->new_node, NULL);
    g_autoptr(History) history = history_of(trace, change->new_node, step, NULL);
    history_follow(trace, change->new_node, step, step % 2 == 0 ? 0 : steps);
  }
  g_free(trace_graph_text(trace, replay_step(trace, steps), NULL));
  translate_chains(trace);
  look_through_profile(trace);
  TracePart part;
  if (trace_kernel_part(trace, "0", &part, NULL))
    trace_unref(trace_cut(trace, &part));
  stats_free(stats_new(trace));
  trace_diff_free(trace_diff_new(trace, trace));
  g_autoptr(GBytes) recipe_bytes = trace_get_attachment(trace, "recipe");
  g_autoptr(Recipe) recipe = recipe_bytes != NULL ? recipe_decode(recipe_bytes, NULL) : NULL;
}

static void read_trace(GBytes *bytes) {
  g_autofree char *warning = NULL;
  g_autoptr(Trace) trace = trace_file_decode("fuzz", bytes, &warning, NULL);
  if (trace != NULL)
    look_through(trace);
}

static void read_pickle(GBytes *bytes) {
  g_autofree char *warning = NULL;
  g_autoptr(Trace) trace = tinygrad_read("fuzz", bytes, NULL, &warning, NULL);
  if (trace != NULL)
    look_through(trace);
}

static void read_json(GBytes *bytes) {
  g_autoptr(Trace) trace = trace_json_decode("fuzz", bytes, NULL);
  if (trace != NULL)
    look_through(trace);
}

/* tinygrad's, for a trace of one kernel called "k" with one pass called "p". */
static void read_profile(GBytes *bytes) {
  g_autoptr(Trace) trace = trace_new(TINYGRAD_PRODUCER);
  trace_begin_group(trace, "k", 0);
  trace_begin_pass(trace, "p", "", ORDER_POST, trace_add_node(trace, &(TraceNode){"SINK", "void"}));
  trace_finish(trace);
  g_autofree char *warning = NULL;
  if (tinygrad_add_profile(trace, "fuzz", bytes, &warning, NULL))
    look_through_profile(trace);
}

static void read_npy(GBytes *bytes) {
  g_autoptr(Array) array = npy_decode("fuzz", bytes, NULL);
  if (array != NULL)
    g_bytes_unref(npy_encode(array));
}

const FuzzedReader fuzzed_readers[] = {
    {"kernel", read_program},  {"rules", read_rules},   {"ir", read_program},
    {"trace", read_trace},     {"pickle", read_pickle}, {"json", read_json},
    {"profile", read_profile}, {"npy", read_npy},       {NULL},
};
