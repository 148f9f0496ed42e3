#include "app/gui/model/finder.h"

#include "core/debug/explain/pattern_search.h"

static GPtrArray *parse_queries(Trace *trace, GStrv texts, GError **error) {
  g_autoptr(GPtrArray) queries = g_ptr_array_new_with_free_func((GDestroyNotify)step_query_free);
  for (char **text = texts; *text != NULL; text++) {
    StepQuery *query = step_query_new(trace, *text, error);
    if (query == NULL)
      return NULL;
    g_ptr_array_add(queries, query);
  }
  return g_steal_pointer(&queries);
}

static void try_step(Finding *finding, const GPtrArray *queries, guint32 step) {
  for (guint i = 0; i < queries->len && finding->found == TRACE_NONE; i++) {
    if (step_query_matches(queries->pdata[i], step)) {
      finding->found = step;
      finding->query = finding->queries[i];
    }
  }
}

/* One step at a time through all the queries, so that the nearest match ends the work. */
static gboolean find_work(gpointer data, const Call *call, GError **error) {
  enum { STEPS_BETWEEN_REPORTS = 1024 };
  Finding *finding = data;
  Trace *trace = finding->document->trace;
  guint32 last = trace_n_steps(trace);
  TracePart whole = {TRACE_NONE, 0, trace_n_passes(trace), 1, last + 1};
  if (finding->seeks_first_made &&
      first_made_find(trace, finding->queries[0], &whole, &finding->first_made))
    return TRUE;
  g_autoptr(GPtrArray) queries = parse_queries(trace, finding->queries, error);
  guint32 ahead = finding->backwards ? MAX(finding->from, 1) - 1 : last - finding->from;
  guint32 count = finding->wraps ? last : ahead;
  guint32 step = finding->from;
  for (guint32 i = 0; queries != NULL && i < count && finding->found == TRACE_NONE; i++) {
    if (finding->backwards)
      step = step > 1 ? step - 1 : last;
    else
      step = step < last ? step + 1 : 1;
    try_step(finding, queries, step);
    if (i % STEPS_BETWEEN_REPORTS != 0)
      continue;
    progress_report(call->progress, (gdouble)i / count, NULL);
    if (g_cancellable_set_error_if_cancelled(call->cancellable, error))
      return FALSE;
  }
  return queries != NULL;
}

static void finding_free(gpointer data) {
  Finding *finding = data;
  document_unref(finding->document);
  g_strfreev(finding->queries);
  g_free(finding);
}

void finder_start(UopvizJob *job, const Finding *wanted, JobDone *done) {
  static const JobKind kind = {find_work, finding_free};
  Finding *finding = g_memdup2(wanted, sizeof *wanted);
  finding->document = document_ref(wanted->document);
  finding->queries = g_strdupv(wanted->queries);
  finding->found = finding->first_made.node = TRACE_NONE;
  uopviz_job_start(job, &kind, finding, done);
}
