/* From a recipe to lowered kernels and their trace.
 *
 * The front end makes a graph of tensors. The rule book lists the passes (data/rules/passes). Those
 * that give tensors cut that graph into kernels, and the others take each kernel to a LINEAR. The
 * output of each is verified. One that fails ends the compilation but keeps the trace so far, to
 * debug. */
#pragma once

#include "core/base/cache.h"
#include "core/program/program.h"
#include "core/program/recipe.h"
#include "core/rewrite/rewriter.h"

typedef struct Compilation {
  Program *program;
  RuleBook *book;
  Recipe *recipe;  /* with the target, each kernel's options and the built-in rules filled in */
  Trace *trace;    /* NULL unless it was asked for */
  GError *failure; /* why the passes stopped early, or NULL */
  gdouble rewrite_ms;
  guint32 n_firings;
  guint n_reused; /* kernels whose lowering was that of an equal one, here or in the cache */
} Compilation;

typedef struct {
  gboolean keep_trace;
  gboolean benchmark_without_recording;
  /* The trace has grown; it is not finished. */
  void (*on_trace)(Trace *trace, gpointer data);
  /* A pass has ended and verified. `kernel` is NULL for one of the schedule. */
  void (*on_pass)(const Program *program, const Kernel *kernel, const char *pass, Node *graph,
                  gpointer data);
  /* A rule has fired in a pass that has now ended, and not inside a helper. */
  void (*on_firing)(const Program *program, const Kernel *kernel, const Rule *rule, Node *before,
                    Node *after, gpointer data);
  gpointer data;
  /* Watches the rule of this name; the compilation fills in `watch.rule`. */
  const char *watched_rule;
  Watch watch;
  gboolean watches_one_kernel;
  guint watched_kernel;

  /* The kernels of a large program are lowered on other threads, and the hooks are called in order
   * on this one. The trace is the same but for its times. */
  gboolean in_order; /* never do that, so that `on_trace` has had every pass before a crash */
  guint threads;     /* 0 for one on each processor */
  Cache *cache;      /* keeps those lowerings for later compilations; or NULL */
} CompileHooks;

/* Returns NULL only if the recipe's texts or names are bad. `hooks` may be NULL. */
Compilation *compile(const Recipe *recipe, const CompileHooks *hooks, GError **error);
void compilation_free(Compilation *compilation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Compilation, compilation_free)

/* Whether every kernel is a LINEAR. If not, says why: the failure, or `--stop-after`. */
gboolean compilation_is_runnable(const Compilation *compilation, GError **error);

/* Parses the recipe's kernel and rewrites it, as written, with the user's rules and then with
 * `rule_sets`. The program's graph is the result. */
Compilation *compile_with_rule_sets(const Recipe *recipe, const char *rule_sets,
                                    const CompileHooks *hooks, GError **error);

/* Whether anything but this release's front end and whole set of rules shapes the program: other
 * rules, rules or firings left out, or IR text. Its accesses cannot then be taken on trust. */
gboolean recipe_has_foreign_rules(const Recipe *recipe);

/* An empty book that knows all the compiler's helpers and facts. */
RuleBook *compiler_rule_book_new(void);
/* The recipe's rules, built-in and the user's, with its switches applied. A NULL recipe gives this
 * release's built-in rules. */
RuleBook *recipe_load_rules(const Recipe *recipe, GError **error);
/* Appends this release's rule files, as TextFile. */
void builtin_rule_files(GPtrArray *files);
/* For the recipe of a saved trace. If this release cannot load its built-in rules, it gets this
 * release's, and loses what referred to the old ones. Returns what to tell the user then, or NULL.
 */
char *recipe_renew_rules(Recipe *recipe);

/* The name of each pass of one of our traces, nested ones too, to a sentence on what it is for. */
GHashTable *trace_pass_descriptions(Trace *trace);
