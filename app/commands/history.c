/* history: the firings that made a node, and what it becomes.
 *
 * Arguments: node (u); step (u), one whose graph shows the node. */
#include <string.h>

#include "app/commands/command.h"
#include "app/commands/results/history.h"
#include "core/base/error.h"
#include "core/debug/dialects.h"
#include "core/debug/history/history.h"

/* Only a runaway rule makes a longer list. Its first and last events are shown. */
enum { MAX_EVENTS = 1000, TEXT_LIMIT = 70 };

static void add_event(Report *report, NodeEvents *list, const Trace *trace,
                      const HistoryEvent *event) {
  const TraceRule *rule =
      how_has_firing(event->how) ? trace_rule(trace, trace_firing(trace, event->step)->rule) : NULL;
  const TracePass *pass = trace_pass(trace, event->pass);
  const TraceGroup *group = trace_group(trace, pass->group);
  g_autofree char *where = rule != NULL ? trace_rule_where(rule) : g_strdup("");
  g_autofree char *text =
      event->node == TRACE_NONE ? NULL : trace_infix(trace, event->node, TEXT_LIMIT);

  REPORT_ADD(report, *list, NodeEvent, event->step, event->pass, event->node, pass->name,
             rule != NULL ? rule->name : "", where, how_name(event->how), text != NULL ? text : "",
             group->name);
  g_string_append_printf(report->text, "  step %-6u %-8s ", event->step, how_name(event->how));
  if (rule != NULL)
    g_string_append_printf(report->text, "%s, in %s\n", rule->name, pass->name);
  else if (event->how == HOW_ENTERS)
    g_string_append_printf(report->text, "kernel %u, %s\n", group->kernel, group->name);
  else
    g_string_append_printf(report->text, "with no firing, %s %s\n",
                           text != NULL ? "into" : "and lost before", pass->name);
  if (text != NULL)
    g_string_append_printf(report->text, "%23s%%%u = %s\n", "", event->node, text);
}

/* Returns how many were left out. */
static guint add_events(Report *report, const Trace *trace, NodeEvents *list,
                        const GArray *events) {
  guint omitted = MAX(events->len, MAX_EVENTS) - MAX_EVENTS;
  for (guint i = 0; i < events->len; i++) {
    if (i == MAX_EVENTS / 2 && omitted > 0) {
      g_string_append_printf(report->text, "  … and %u more\n", omitted);
      i += omitted;
    }
    add_event(report, list, trace, &g_array_index(events, HistoryEvent, i));
  }
  return omitted;
}

static void append_source_line(GString *out, const char *source, guint32 line) {
  for (; source != NULL && line > 1; line--)
    source = strchr(source, '\n') == NULL ? NULL : strchr(source, '\n') + 1;
  if (source != NULL)
    g_string_append_printf(out, "  %.*s\n", (int)strcspn(source, "\n"), source);
}

static void add_origin(Report *report, const Request *request, const History *history) {
  HistoryResult *result = report->result;
  if (history->written != TRACE_NONE) {
    const TraceOrigin *origin = trace_origin(request->trace, history->written);
    REPORT_ADD(report, result->origins, WrittenAt, history->written, origin->line, origin->column,
               origin->length);
    g_string_append_printf(report->text, "\nWritten at line %u, column %u:\n", origin->line,
                           origin->column);
    if (request->recipe != NULL && request->recipe->source != NULL)
      append_source_line(report->text, request->recipe->source->text, origin->line);
  }
  g_autofree char *where = trace_group_origin(request->trace, history->first_group);
  if (where != NULL) {
    result->where = report_keep(report, where);
    g_string_append_printf(report->text, "\nComputed for the call at %s.\n", where);
  }
  g_autofree char *text = trace_infix(request->trace, history->ancestor, TEXT_LIMIT);
  if (history->made->len > 0)
    g_string_append_printf(report->text, "\nMade from %%%u = %s by:\n", history->ancestor, text);
  else
    g_string_append(report->text, "\nNo firing made it: it came in with a pass's input.\n");
}

gboolean command_history(const Request *request, Report *report, GError **error) {
  guint32 node, step = TRACE_NONE;
  if (!g_variant_dict_lookup(request->arguments, "node", "u", &node))
    return fail(error, ERROR_INPUT, "history needs a node");
  g_variant_dict_lookup(request->arguments, "step", "u", &step);
  g_autoptr(History) history = history_of(request->trace, node, step, error);
  if (history == NULL)
    return FALSE;

  g_autofree char *text = trace_infix(request->trace, node, TEXT_LIMIT);
  HistoryResult *result = REPORT_SET(report, HistoryResult, node, text);
  g_string_append_printf(report->text, "%%%u = %s : %s\n", node, text,
                         trace_node(request->trace, node)->dtype);
  add_origin(report, request, history);
  result->omitted = add_events(report, request->trace, &result->made, history->made);
  g_string_append(report->text,
                  history->becomes->len > 0 ? "\nLater:\n" : "\nNo later firing changes it.\n");
  result->omitted += add_events(report, request->trace, &result->becomes, history->becomes);
  return TRUE;
}
