/* compare: whether compiling a saved trace's recipe again goes as the trace did. */
#include "app/commands/command.h"
#include "app/commands/results/kernel.h"
#include "core/compiler/pipeline/compile.h"

static gboolean same_node(const TraceNode *a, const TraceNode *b) {
  return g_str_equal(a->op, b->op) && g_str_equal(a->dtype, b->dtype) &&
         g_strcmp0(a->arg, b->arg) == 0 && a->n_src == b->n_src;
}

static gboolean same_step(const Trace *a, const Trace *b, guint32 step) {
  const TraceFiring *left = trace_firing(a, step);
  const TraceFiring *right = trace_firing(b, step);
  return g_str_equal(trace_rule(a, left->rule)->name, trace_rule(b, right->rule)->name) &&
         left->before == right->before && left->after == right->after &&
         same_node(trace_node(a, left->after), trace_node(b, right->after));
}

gboolean command_compare(const Request *request, Report *report, GError **error) {
  g_autoptr(Compilation) again =
      compile(request->recipe, &(CompileHooks){.keep_trace = TRUE}, NULL);
  CompareResult *result =
      REPORT_SET(report, CompareResult, again != NULL && again->failure == NULL);
  if (again == NULL)
    return TRUE;
  guint32 recorded = trace_n_steps(request->trace);
  guint32 step = 1;
  while (step <= MIN(recorded, again->n_firings) && same_step(request->trace, again->trace, step))
    step++;
  report->found = step <= MAX(recorded, again->n_firings);
  result->parts_at = step;
  return TRUE;
}
