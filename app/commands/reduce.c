/* Shrinks a kernel that is wrong, loops or crashes to a small one that fails the same way. Every
 * candidate is tried in a worker process.
 *
 * No arguments. File: kernel. */
#include <string.h>

#include "app/commands/command.h"
#include "app/commands/results/bisect.h"
#include "app/commands/results/kernel.h"
#include "core/base/error.h"
#include "core/debug/dialects.h"
#include "core/debug/reduce/shrink.h"
#include "core/debug/reduce/variants.h"

enum { CANDIDATE_SECONDS = 15 };

/* How a kernel fails, in words that do not change as it shrinks. */
typedef struct {
  char *words;        /* NULL if it does not fail */
  gboolean needs_run; /* it shows only once the kernel is run */
  char *hint;         /* the failing firing as a kernel of its own, or NULL */
} Failure;

static void failure_clear(Failure *failure) {
  g_clear_pointer(&failure->words, g_free);
  g_clear_pointer(&failure->hint, g_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Failure, failure_clear)

static gint compare_lines(gconstpointer a, gconstpointer b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The engine lists the rules of a loop, one to a line, starting anywhere in the cycle. */
static char *loop_words(const char *message) {
  g_auto(GStrv) lines = g_strsplit(message, "\n  ", -1);
  guint count = g_strv_length(lines) - 1;
  qsort(lines + 1, count, sizeof *lines, compare_lines);
  g_autofree char *rules = g_strjoinv(", ", lines + 1);
  return g_strconcat("a rewrite loop of ", rules, NULL);
}

/* The first line, without its numbers and what it has in brackets. */
static char *message_words(const char *message) {
  GString *words = g_string_new(NULL);
  gint depth = 0;
  for (const char *letter = message; *letter != '\0' && *letter != '\n'; letter++) {
    depth += strchr("([", *letter) != NULL;
    if (depth == 0 && !g_ascii_isdigit(*letter))
      g_string_append_c(words, *letter);
    depth -= depth > 0 && strchr(")]", *letter) != NULL;
  }
  return g_string_free(words, FALSE);
}

static char *firing_as_kernel(Trace *trace, guint32 step) {
  g_autoptr(Translator) ir = translator_for(trace);
  Node *before = step > 0 ? translate_node(ir, trace_firing(trace, step)->before, NULL) : NULL;
  return before != NULL ? scalar_kernel(before) : NULL;
}

static Failure failure_in_report(Trace *trace, const Report *report) {
  const BisectResult *result = report->result;
  const BisectFinding *first = result->first;
  if (!report->found)
    return (Failure){0};
  if (first == NULL)
    return (Failure){g_strdup_printf("a wrong result (%s)", result->verdict), TRUE};
  if (first->rule == NULL)
    return (Failure){g_strconcat("a wrong graph on the way into pass ", first->pass, NULL)};
  return (Failure){g_strconcat("a wrong firing of ", first->rule, NULL), FALSE,
                   firing_as_kernel(trace, first->step)};
}

/* Sets `error` if the recipe is bad input, which is no failure of the compiler. */
static Failure find_failure(const Recipe *recipe, const Call *call, gboolean runs, GError **error) {
  g_autoptr(Document) document = document_compile(recipe, call, error);
  if (document == NULL)
    return (Failure){0};
  Trace *trace = document->trace;
  const char *stopped = trace_failure(trace);
  if (stopped != NULL && strstr(stopped, "rewrite loop") != NULL)
    return (Failure){loop_words(stopped), FALSE, firing_as_kernel(trace, trace_n_steps(trace))};

  g_autoptr(GError) problem = NULL;
  GVariant *arguments = g_variant_new_parsed("{'firings_only': <%b>}", !runs);
  g_autoptr(Report) report = document_ask(document, "bisect", arguments, call, &problem);
  if (report != NULL)
    return failure_in_report(trace, report);
  if (stopped != NULL || problem->code != ERROR_INPUT)
    return (Failure){message_words(stopped != NULL ? stopped : problem->message), stopped == NULL};
  g_propagate_error(error, g_steal_pointer(&problem));
  return (Failure){0};
}

typedef struct {
  Recipe *recipe;
  const Call *call;
  const Failure *failure;
} Attempt;

static gboolean fails_alike(const Attempt *attempt, const Recipe *recipe) {
  g_auto(Failure) found = find_failure(recipe, attempt->call, attempt->failure->needs_run, NULL);
  return g_strcmp0(found.words, attempt->failure->words) == 0;
}

static gboolean still_fails(const char *text, gpointer data) {
  const Attempt *attempt = data;
  g_autofree char *name = g_strdup(attempt->recipe->source->name);
  recipe_set_source(attempt->recipe, name, text);
  return fails_alike(attempt, attempt->recipe);
}

/* Inputs and settings fit one kernel only, so they go if the failure allows. */
static Recipe *portable_recipe(const Attempt *attempt, const Recipe *recipe) {
  g_autoptr(Recipe) plain = recipe_copy(recipe);
  g_hash_table_remove_all(plain->inputs);
  g_hash_table_remove_all(plain->settings);
  return fails_alike(attempt, plain) ? g_steal_pointer(&plain) : recipe_copy(recipe);
}

static void report_shrunk(Report *report, const Failure *failure, const Shrunk *shrunk) {
  REPORT_SET(report, ReduceResult, failure->words, shrunk->text, shrunk->nodes_before,
             shrunk->nodes_after, shrunk->attempts, !shrunk->ran_out_of_time);
  g_string_append_printf(report->text,
                         "Reduced from %u nodes to %u in %u attempts. With the same rules and "
                         "options, it still ends in: %s\n",
                         shrunk->nodes_before, shrunk->nodes_after, shrunk->attempts,
                         failure->words);
  if (shrunk->ran_out_of_time)
    g_string_append_printf(report->warnings,
                           "stopped after %d seconds; reduce the result again to go on\n",
                           MAX_SHRINK_SECONDS);
  report_add_file(report, "kernel", g_bytes_new(shrunk->text, strlen(shrunk->text)));
}

gboolean command_reduce(const Request *request, Report *report, GError **error) {
  g_autoptr(Worker) worker = worker_new_for_role("compile");
  GCancellable *cancellable = request->call != NULL ? request->call->cancellable : NULL;
  Call call = {worker, cancellable, .timeout_seconds = CANDIDATE_SECONDS};
  g_autoptr(GError) problem = NULL;
  g_auto(Failure) failure = find_failure(request->recipe, &call, TRUE, &problem);
  if (problem != NULL) {
    g_propagate_error(error, g_steal_pointer(&problem));
    return FALSE;
  }
  if (failure.words == NULL)
    return fail(error, ERROR_INPUT,
                "%s compiles and nothing was found to be wrong, so there is no failure to keep",
                request->recipe->source->name);

  Attempt attempt = {NULL, &call, &failure};
  g_autoptr(Recipe) recipe = attempt.recipe = portable_recipe(&attempt, request->recipe);
  ShrinkTest test = {still_fails, &attempt, request->progress};
  Shrunk shrunk = shrink(request->recipe->source->text, failure.hint, &test);
  report_shrunk(report, &failure, &shrunk);
  g_free(shrunk.text);
  return !g_cancellable_is_cancelled(cancellable) ||
         fail(error, ERROR_CANCELLED, "the reduction was cancelled");
}
