/* find: the steps that a search or a breakpoint stops at.
 *
 * Arguments: what (s), a query as core/debug/explain/pattern_search.h describes; kernel (u),
 * to look in that one alone. */
#include "app/commands/results/find.h"
#include "app/commands/command.h"
#include "core/debug/dialects.h"
#include "core/debug/explain/pattern_search.h"
#include "core/debug/history/first_made.h"

enum { TEXT_LIMIT = 50 };

static void add_step(Report *report, FindResult *result, const Trace *trace, guint32 step) {
  const TraceFiring *firing = trace_firing(trace, step);
  const char *pass = trace_pass(trace, firing->pass)->name;
  const char *rule = trace_rule(trace, firing->rule)->name;
  REPORT_ADD(report, result->steps, FoundStep, step, firing->before, firing->after, pass, rule);
  g_autofree char *before = trace_infix(trace, firing->before, TEXT_LIMIT);
  g_autofree char *after = trace_infix(trace, firing->after, TEXT_LIMIT);
  g_string_append_printf(report->text, "%6u  %s  %s: %s → %s\n", step, pass, rule, before, after);
}

static void add_first_made(Report *report, FindResult *result, const Trace *trace,
                           const FirstMade *made) {
  result->first_made =
      REPORT_NEW(report, FoundFirst, made->node, made->step > 0 ? made->step : TRACE_NONE,
                 trace_pass(trace, made->pass)->name);
  g_autofree char *description = first_made_describe(trace, made);
  g_string_append_printf(report->text, "%s.\n", description);
}

gboolean command_find_steps(const Request *request, Report *report, GError **error) {
  const char *text = "";
  g_variant_dict_lookup(request->arguments, "what", "&s", &text);
  g_autoptr(StepQuery) query = step_query_new(request->trace, text, error);
  TracePart part;
  if (query == NULL || !request_part(request, &part, error))
    return FALSE;
  FindResult *result = REPORT_SET(report, FindResult, 0);
  FirstMade made;
  if (first_made_find(request->trace, text, &part, &made))
    add_first_made(report, result, request->trace, &made);
  for (guint32 step = part.first_step - 1;
       (step = step_query_next(query, step, TRUE)) < part.end_step;)
    add_step(report, result, request->trace, step);
  if (result->steps.len == 0 && result->first_made == NULL)
    g_string_append(report->warnings, "no step matches\n");
  return TRUE;
}
