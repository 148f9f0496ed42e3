#include "app/gui/model/comparison.h"

#include <math.h>

#include "app/commands/results/run.h"
#include "app/gui/model/stepping.h"
#include "backends/registry.h"
#include "core/ir/value.h"
#include "core/program/array.h"
#include "core/trace/profile.h"

void contender_clear(Contender *contender) {
  g_clear_pointer(&contender->document, document_unref);
  g_clear_pointer(&contender->result, g_bytes_unref);
  *contender = (Contender){0};
}

void contender_copy(Contender *to, const Contender *from) {
  contender_clear(to);
  *to = *from;
  document_ref(to->document);
  if (to->result != NULL)
    g_bytes_ref(to->result);
}

static guint count_final_nodes(const Trace *trace) {
  guint count = 0;
  for (guint32 i = 0; i < trace_n_groups(trace); i++) {
    const TracePass *last = stepping_last_pass(trace, trace_group(trace, i));
    if (last == NULL || trace_group(trace, i)->kernel == TRACE_NONE)
      continue;
    g_autoptr(GArray) nodes = trace_toposort(trace, last->output);
    count += nodes->len;
  }
  return count;
}

static GBytes *code_of(const Document *document, guint kernel) {
  g_autofree char *key = g_strdup_printf("code/%u", kernel);
  return trace_get_attachment(document->trace, key);
}

static gboolean run_alike(const Recipe *a, const Recipe *b) {
  const Target *target = target_find(a->target, NULL);
  return target != NULL && g_strcmp0(a->target, b->target) == 0 &&
         backend_for(a, target, NULL) == backend_for(b, target, NULL);
}

gboolean comparison_same_kernel(const Document *a, const Document *b, guint kernel) {
  g_autoptr(GBytes) first = code_of(a, kernel);
  g_autoptr(GBytes) second = code_of(b, kernel);
  return first != NULL && second != NULL && g_bytes_equal(first, second);
}

static gboolean have_same_code(const Document *a, const Document *b) {
  guint count = 0;
  while (comparison_same_kernel(a, b, count))
    count++;
  g_autoptr(GBytes) first = code_of(a, count);
  g_autoptr(GBytes) second = code_of(b, count);
  return count > 0 && first == NULL && second == NULL && run_alike(a->recipe, b->recipe);
}

Report *comparison_run(Document *document, GVariant *arguments, const Call *call, GError **error) {
  Trace *trace = document->trace;
  g_autoptr(GBytes) users_run = trace_get_attachment(trace, "run");
  g_autoptr(GBytes) its_profile = trace_get_attachment(trace, TRACE_PROFILE);
  Report *report = document_ask(document, "run", arguments, call, error);
  /* A run that the user asked for says more, such as whether it was right. */
  if (users_run != NULL) {
    trace_set_attachment(trace, "run", users_run);
    trace_set_attachment(trace, TRACE_PROFILE, its_profile);
  }
  return report;
}

static gboolean run(Contender *contender, const Call *call, GError **error) {
  if (contender->result != NULL)
    return TRUE;
  contender->nodes = count_final_nodes(contender->document->trace);
  g_autoptr(Report) report = comparison_run(
      contender->document, g_variant_new_parsed("{'budget-ms': <%u>}", QUICK_RUN_MS), call, error);
  if (report == NULL)
    return FALSE;
  contender->run_ms = ((RunResult *)report->result)->run_ms;
  contender->result = g_bytes_ref(g_hash_table_lookup(report->files, "result"));
  return TRUE;
}

static char *describe_difference(const Array *before, const Array *after, gboolean *same) {
  if (before->type != after->type || before->rank != after->rank ||
      memcmp(before->shape, after->shape, before->rank * sizeof *before->shape) != 0)
    return g_strdup("the result has another shape or type");
  gsize differing = 0;
  gdouble largest = 0;
  for (gsize i = 0; i < before->count; i++) {
    Value old = value_load(before->type, before->data, i);
    Value new = value_load(before->type, after->data, i);
    if (value_same(before->type, old, new))
      continue;
    differing++;
    gdouble gap = fabs(value_to_double(before->type, old) - value_to_double(before->type, new));
    largest = isnan(gap) ? INFINITY : MAX(largest, gap);
  }
  *same = differing == 0;
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  return *same ? g_strdup("same result")
               : g_strdup_printf("%zu of %zu values differ, by up to %s", differing, before->count,
                                 g_ascii_formatd(number, sizeof number, "%.3g", largest));
}

static gboolean compare(gpointer data, const Call *call, GError **error) {
  Comparison *comparison = data;
  gboolean ran_before = run(&comparison->before, call, NULL);
  if (!run(&comparison->after, call, error))
    return FALSE;
  g_autoptr(Array) before =
      ran_before ? npy_decode("result", comparison->before.result, NULL) : NULL;
  g_autoptr(Array) after = npy_decode("result", comparison->after.result, NULL);
  comparison->same_code = have_same_code(comparison->before.document, comparison->after.document);
  comparison->verdict = before != NULL && after != NULL
                            ? describe_difference(before, after, &comparison->same_result)
                            : g_strdup("it runs, which it did not before");
  return TRUE;
}

static void comparison_free(gpointer data) {
  Comparison *comparison = data;
  contender_clear(&comparison->before);
  contender_clear(&comparison->after);
  g_free(comparison->verdict);
  g_free(comparison);
}

void comparison_start(UopvizJob *job, Document *before, Document *after, const Contender *earlier,
                      JobDone *done) {
  static const JobKind kind = {compare, comparison_free, .times_kernels = TRUE,
                               .follows_edit = TRUE};
  Comparison *comparison = g_new0(Comparison, 1);
  contender_copy(&comparison->before, earlier->document == before ? earlier : &(Contender){before});
  contender_copy(&comparison->after, &(Contender){after});
  uopviz_job_start(job, &kind, comparison, done);
}

static gboolean prepare(gpointer document, const Call *call, GError **error) {
  return job_prepare(((Document *)document)->recipe, call, error);
}

void comparison_prepare(UopvizJob *job, Document *before) {
  static const JobKind kind = {prepare, (GDestroyNotify)document_unref, .follows_edit = TRUE};
  uopviz_job_start(job, &kind, document_ref(before), NULL);
}
