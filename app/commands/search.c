/* A beam search for each kernel's fastest options, starting from what `auto` picks. It takes the
 * kernels whose options are "search", or all if there are none.
 *
 * Arguments: `budget` (u, seconds for the whole search), `threads` (u). */
#include <math.h>
#include <string.h>

#include "app/commands/command.h"
#include "app/commands/kernel_graphs.h"
#include "backends/registry.h"
#include "backends/runtime/check.h"
#include "backends/runtime/measure.h"
#include "core/base/error.h"
#include "core/compiler/lower/opt/neighbours.h"

enum { DEFAULT_BUDGET_S = 10, BEAM_WIDTH = 3, STEPS_PER_ROUND = 6, MEASURE_MS = 30 };

/* A candidate must be this much faster to displace an earlier one, since timings are noisy. */
#define NOISE 0.97

typedef struct {
  char *options;
  gdouble run_ms;
  gboolean correct;
  char *failure;
  GPtrArray *neighbours; /* the lists yet to be tried from here; NULL until it joins the beam */
} Contender;

static void contender_free(gpointer data) {
  Contender *candidate = data;
  g_free(candidate->options);
  g_free(candidate->failure);
  g_clear_pointer(&candidate->neighbours, g_ptr_array_unref);
  g_free(candidate);
}

typedef struct {
  const Request *request;
  Recipe *recipe; /* with the winners so far */
  const Program *program;
  GPtrArray *graphs; /* each kernel as the optimiser gets it */
  const Backend *backend;
  const Memory *inputs;
  MeasureOptions measuring;
  Array *checked; /* the last result that agreed with the evaluator */
  guint kernels_left;
  gint64 start, end; /* monotonic times */
} Search;

static gboolean equal_arrays(const Array *a, const Array *b) {
  return a != NULL && a->count == b->count && memcmp(a->data, b->data, array_bytes(a)) == 0;
}

/* Fails, with `error`, if nothing could be compared. */
static gboolean is_correct(Search *search, const Program *program, Measurement *measurement,
                           GError **error) {
  if (equal_arrays(search->checked, measurement->result))
    return TRUE;
  g_auto(Check) check = {0};
  if (!check_result(&check, search->backend, program, search->recipe, &search->measuring.build,
                    search->inputs, measurement->buffers, error) ||
      !check.agreement.agrees)
    return FALSE;
  if (agreement_is_empty(&check.agreement))
    return fail(error, ERROR_UNAVAILABLE, "no element of the result could be compared");
  /* A result that said nothing by itself vouches for no other candidate. */
  if (check.other_inputs == NULL) {
    g_clear_pointer(&search->checked, array_free);
    search->checked = g_steal_pointer(&measurement->result);
  }
  return TRUE;
}

static Contender *try_options(Search *search, guint kernel, const char *options) {
  g_autofree char *activity = g_strdup_printf("kernel %u: %s", kernel, options);
  gdouble spent = (gdouble)(g_get_monotonic_time() - search->start);
  progress_report(search->request->progress, MIN(spent / (gdouble)(search->end - search->start), 1),
                  activity);

  Contender *candidate = g_new0(Contender, 1);
  candidate->options = g_strdup(options);
  recipe_set_options_for(search->recipe, kernel, options);
  g_autoptr(GError) error = NULL;
  g_autoptr(Compilation) compilation = compile(search->recipe, NULL, &error);
  g_autoptr(Measurement) measurement = NULL;
  if (compilation != NULL && compilation_is_runnable(compilation, &error))
    measurement =
        measure(search->backend, compilation->program, search->inputs, &search->measuring, &error);
  if (measurement != NULL) {
    candidate->run_ms = measurement->median_ms;
    candidate->correct = is_correct(search, compilation->program, measurement, &error);
  }
  candidate->failure = error != NULL ? g_strdup(error->message) : NULL;
  return candidate;
}

static gint faster_first(gconstpointer left, gconstpointer right) {
  const Contender *a = *(Contender *const *)left;
  const Contender *b = *(Contender *const *)right;
  return a->correct != b->correct ? b->correct - a->correct
                                  : (a->run_ms > b->run_ms) - (a->run_ms < b->run_ms);
}

/* Tries a few neighbours of each of the fastest candidates. FALSE if they had none left. */
static gboolean search_round(Search *search, guint kernel, GPtrArray *tried, GHashTable *seen,
                             gint64 deadline) {
  g_autoptr(GPtrArray) beam = g_ptr_array_new();
  g_ptr_array_extend(beam, tried, NULL, NULL);
  g_ptr_array_sort(beam, faster_first);
  guint before = tried->len;
  for (guint i = 0; i < MIN(beam->len, BEAM_WIDTH) && g_get_monotonic_time() < deadline; i++) {
    Contender *from = beam->pdata[i];
    if (from->neighbours == NULL)
      from->neighbours = options_neighbours(search->program->store, search->program->target,
                                            search->graphs->pdata[kernel], from->options, seen);
    for (guint step = 0;
         step < STEPS_PER_ROUND && from->neighbours->len > 0 && g_get_monotonic_time() < deadline;
         step++) {
      g_autofree char *options = g_ptr_array_steal_index(from->neighbours, 0);
      g_ptr_array_add(tried, try_options(search, kernel, options));
    }
  }
  return tried->len > before;
}

/* The first candidate if none is correct. */
static const Contender *find_winner(const GPtrArray *tried) {
  const Contender *best = tried->pdata[0];
  for (guint i = 1; i < tried->len; i++) {
    const Contender *candidate = tried->pdata[i];
    if (candidate->correct && (!best->correct || candidate->run_ms < NOISE * best->run_ms))
      best = candidate;
  }
  return best;
}

static void report_kernel(Report *report, guint kernel, const GPtrArray *tried,
                          const Contender *best) {
  SearchResult *result = report->result;
  SearchedKernel *searched =
      REPORT_ADD(report, result->kernels, SearchedKernel, kernel, best->options);
  for (guint i = 0; i < tried->len; i++) {
    const Contender *candidate = tried->pdata[i];
    REPORT_ADD(report, searched->candidates, SearchCandidate, candidate->options,
               candidate->failure == NULL ? candidate->run_ms : NAN, candidate->failure,
               candidate->correct);
    if (!candidate->correct)
      g_string_append_printf(report->warnings, "--opt %u=%s: %s\n", kernel, candidate->options,
                             candidate->failure != NULL ? candidate->failure
                                                        : "the result is wrong");
  }
  /* Of many noisy timings the least is lucky too, so this claims no gain over the first. */
  char time[G_ASCII_DTOSTR_BUF_SIZE];
  g_string_append_printf(report->text, "--opt %u=%s  (%s ms; %u tried)\n", kernel, best->options,
                         g_ascii_formatd(time, sizeof time, "%.3f", best->run_ms), tried->len);
}

static gboolean search_kernel(Search *search, guint kernel, Report *report, GError **error) {
  gint64 now = g_get_monotonic_time();
  gint64 deadline = now + (search->end - now) / search->kernels_left--;
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) tried = g_ptr_array_new_with_free_func(contender_free);
  Contender *first = try_options(search, kernel, program_kernel(search->program, kernel)->options);
  g_ptr_array_add(tried, first);
  if (first->failure != NULL && first->run_ms == 0)
    return fail(error, ERROR_RUN, "%s", first->failure);
  /* If its result cannot be judged, nor can a rival's, and the first stays. */
  while (first->failure == NULL && search_round(search, kernel, tried, seen, deadline))
    continue;
  const Contender *best = find_winner(tried);
  recipe_set_options_for(search->recipe, kernel, best->options);
  report_kernel(report, kernel, tried, best);
  return TRUE;
}

static gboolean asks_for_search(const Recipe *recipe, guint kernel) {
  g_autofree char *number = g_strdup_printf("%u", kernel);
  const char *own = g_hash_table_lookup(recipe->kernel_options, number);
  return g_strcmp0(own != NULL ? own : recipe->options, "search") == 0;
}

/* A kernel that was given as IR text past the optimiser has no options to search. */
static GArray *choose_kernels(const Search *search) {
  GArray *kernels = g_array_new(FALSE, FALSE, sizeof(guint));
  for (gboolean all = FALSE; all <= TRUE && kernels->len == 0; all++)
    for (guint kernel = 0; kernel < search->graphs->len; kernel++)
      if (search->graphs->pdata[kernel] != NULL &&
          program_kernel(search->program, kernel)->options != NULL &&
          (all || asks_for_search(search->request->recipe, kernel)))
        g_array_append_val(kernels, kernel);
  return kernels;
}

static gboolean search_program(Search *search, Report *report, GError **error) {
  guint budget = DEFAULT_BUDGET_S;
  g_variant_dict_lookup(search->request->arguments, "budget", "u", &budget);
  g_variant_dict_lookup(search->request->arguments, "threads", "u",
                        &search->measuring.build.threads);
  search->end = search->start + MAX((gint64)budget * G_USEC_PER_SEC, 1);
  REPORT_SET(report, SearchResult, 0);
  g_autoptr(GArray) kernels = choose_kernels(search);
  search->kernels_left = kernels->len;
  gboolean done = TRUE;
  for (guint i = 0; done && i < kernels->len; i++)
    done = search_kernel(search, g_array_index(kernels, guint, i), report, error);
  g_clear_pointer(&search->checked, array_free);
  return done;
}

gboolean command_search(const Request *request, Report *report, GError **error) {
  g_autoptr(GPtrArray) graphs = g_ptr_array_new();
  Search search = {request, .graphs = graphs, .start = g_get_monotonic_time()};
  g_autoptr(Compilation) start = compile_keeping_graphs(request->recipe, graphs, error);
  if (start == NULL || !compilation_is_runnable(start, error))
    return FALSE;
  search.recipe = start->recipe;
  search.program = start->program;
  search.backend = backend_for(request->recipe, start->program->target, error);
  g_autoptr(Memory) inputs =
      search.backend != NULL ? memory_new(start->program, request->recipe, error) : NULL;
  search.inputs = inputs;
  search.measuring = (MeasureOptions){{.trusted = !recipe_has_foreign_rules(request->recipe)},
                                      .budget_ms = MEASURE_MS,
                                      .keeps_buffers = TRUE};
  return inputs != NULL && search_program(&search, report, error);
}
