/* why-not: why a rule did not fire.
 *
 * Arguments: rule (s); node (u), or none for the nearest misses, which kernel (u) narrows.
 *
 * Only this process knows the nodes that replay has made, so it sends the node as IR text to
 * watch-rule, in the worker, and looks up the nodes of the answer by their hashes.
 *
 * why-not-written is the same of another compiler's trace, whose rule may be given as `file:line`.
 */
#include "core/debug/explain/why_not.h"
#include "app/commands/command.h"
#include "app/commands/results/why_not.h"
#include "core/base/error.h"
#include "core/debug/dialects.h"
#include "core/debug/rule_readers.h"
#include "core/ir/text.h"
#include "core/trace/replay.h"

enum { DESCRIPTION_CHARACTERS = 80 };

/* In the worker */

static void add_encounter(Report *report, WhyNotResult *result, const Encounter *encounter) {
  static const char *const outcomes[] = {"missed",       "never_tried", "not_in_pass",
                                         "switched_off", "outranked",   "fired"};
  REPORT_ADD(report, result->misses, RuleMiss, outcomes[encounter->outcome], encounter->node,
             encounter->reason, encounter->pass, encounter->step, TRACE_NONE, encounter->span.start,
             encounter->span.end, (gint64)(encounter->hash >> 1));
}

gboolean command_watch_rule(const Request *request, Report *report, GError **error) {
  const char *rule = "";
  const char *text = NULL;
  g_variant_dict_lookup(request->arguments, "rule", "&s", &rule);
  g_autoptr(Store) store = store_new();
  Node *node = NULL;
  if (g_variant_dict_lookup(request->arguments, "node", "&s", &text)) {
    g_autoptr(Source) source = source_new("node", text);
    if ((node = ir_text_parse(store, source, (Span){0, source->length}, error)) == NULL)
      return FALSE;
  }
  guint32 kernel = TRACE_NONE;
  g_variant_dict_lookup(request->arguments, "kernel", "u", &kernel);
  g_autoptr(WhyNot) answer = why_not(request->recipe, rule, node, kernel, error);
  if (answer == NULL)
    return FALSE;
  WhyNotResult *result =
      REPORT_SET(report, WhyNotResult, answer->rule, answer->where, answer->text, answer->firings);
  for (guint i = 0; i < answer->encounters->len; i++)
    add_encounter(report, result, g_ptr_array_index(answer->encounters, i));
  return TRUE;
}

/* In the caller */

static TraceId find_in_graph(Trace *trace, Translator *ir, TraceId root, gint64 hash) {
  g_autoptr(GArray) nodes = trace_toposort(trace, root);
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = translate_node(ir, g_array_index(nodes, TraceId, i), NULL);
    if (node != NULL && (gint64)(node->hash >> 1) == hash)
      return g_array_index(nodes, TraceId, i);
  }
  return TRACE_NONE;
}

/* An attempt comes between two steps, which may belong to other passes than its own. */
static TraceId find_near_step(Trace *trace, Translator *ir, guint32 step, gint64 hash) {
  TraceId found = TRACE_NONE;
  for (guint32 near = step; near <= MIN(step + 1, trace_n_steps(trace)); near++) {
    guint32 pass = near == 0 ? 0 : trace_firing(trace, near)->pass;
    for (; pass != TRACE_NONE && found == TRACE_NONE; pass = trace_pass(trace, pass)->parent)
      found = find_in_graph(trace, ir, replay_pass(trace, pass, step), hash);
  }
  return found;
}

static void append_marked_line(GString *out, const char *text, gint64 start, gint64 end) {
  const char *line = text + start;
  while (line > text && line[-1] != '\n')
    line--;
  gint length = (gint)strcspn(line, "\n");
  glong indent = g_utf8_strlen(line, text + start - line);
  glong width = g_utf8_strlen(text + start, MIN(text + end, line + length) - (text + start));
  g_autofree char *carets = g_strnfill((gsize)MAX(width, 1), '^');
  g_string_append_printf(out, "    %.*s\n    %*s%s\n", length, line, (gint)indent, "", carets);
}

static void append_miss(GString *out, const RuleMiss *miss, const char *rule_text) {
  g_string_append_c(out, '\n');
  if (miss->node != TRACE_NONE)
    g_string_append_printf(out, "%%%u = ", miss->node);
  g_string_append(out, miss->description);
  if (miss->pass != NULL)
    g_string_append_printf(out, ", in pass %s at step %u", miss->pass, miss->step);
  g_string_append_printf(out, "\n  %s\n", miss->reason);
  append_marked_line(out, rule_text, miss->start, miss->end);
}

static void present(TraceId asked, Report *report) {
  const WhyNotResult *result = report->result;
  g_string_append_printf(report->text, "%s (%s) fired %u time%s.%s\n", result->rule, result->where,
                         result->firings, result->firings == 1 ? "" : "s",
                         result->misses.len == 0 ? " It met no other node of its op."
                         : asked == TRACE_NONE   ? " Its nearest misses:"
                                                 : "");
  for (guint i = 0; i < result->misses.len; i++)
    append_miss(report->text, &result->misses.items[i], result->text);
}

gboolean command_why_not(const Request *request, Report *report, GError **error) {
  g_autoptr(Translator) ir = translator_for(request->trace);
  TraceId asked = TRACE_NONE;
  if (g_variant_dict_lookup(request->arguments, "node", "u", &asked)) {
    Node *node =
        request_check_node(request, asked, error) ? translate_node(ir, asked, error) : NULL;
    if (node == NULL)
      return FALSE;
    g_variant_dict_insert_value(request->arguments, "node",
                                g_variant_new_take_string(ir_text(node)));
  }
  g_autoptr(GVariant) arguments = g_variant_ref_sink(g_variant_dict_end(request->arguments));
  g_autoptr(Report) watched = command_ask(command_find("watch-rule"), request->recipe, NULL,
                                          arguments, request->call, error);
  if (watched == NULL)
    return FALSE;
  WhyNotResult *result = report->result = report_copy_result(report, watched);
  for (guint i = 0; i < result->misses.len; i++) {
    RuleMiss *miss = &result->misses.items[i];
    miss->node =
        asked != TRACE_NONE ? asked : find_near_step(request->trace, ir, miss->step, miss->hash);
  }
  present(asked, report);
  return TRUE;
}

/* Another compiler's rule */

static gboolean explain_written(const Request *request, const RuleReader *reader,
                                WrittenRules *rules, Report *report, GError **error) {
  Trace *trace = request->trace;
  const char *name = "";
  TraceId asked = TRACE_NONE;
  TracePart part;
  g_variant_dict_lookup(request->arguments, "rule", "&s", &name);
  if ((g_variant_dict_lookup(request->arguments, "node", "u", &asked) &&
       !request_check_node(request, asked, error)) ||
      !request_part(request, &part, error))
    return FALSE;
  g_autoptr(GPtrArray) found = reader->find(rules, name, error);
  if (found == NULL)
    return FALSE;
  const WrittenRule *rule = found->pdata[0];
  if (found->len > 1)
    return fail(error, ERROR_INPUT, "%u rules fit '%.200s'; name one, such as %s:%u", found->len,
                name, rule->file, rule->line);
  guint firings = 0;
  g_autoptr(GArray) outcomes = reader->why_not(rules, rule, trace, &part, asked, &firings, error);
  if (outcomes == NULL)
    return FALSE;
  g_autofree char *where = g_strdup_printf("%s:%u", rule->file, rule->line);
  WhyNotResult *result = REPORT_SET(report, WhyNotResult, rule->name, where, rule->text, firings);
  for (guint i = 0; i < outcomes->len; i++) {
    const NodeOutcome *outcome = &g_array_index(outcomes, NodeOutcome, i);
    g_autofree char *description = trace_infix(trace, outcome->node, DESCRIPTION_CHARACTERS);
    REPORT_ADD(report, result->misses, RuleMiss, outcome->outcome, description, outcome->reason,
               outcome->pass != TRACE_NONE ? trace_pass(trace, outcome->pass)->name : NULL,
               outcome->step, outcome->node, outcome->span.start, outcome->span.end);
  }
  present(asked, report);
  return TRUE;
}

gboolean command_why_not_written(const Request *request, Report *report, GError **error) {
  const RuleReader *reader = rule_reader_of(request->trace);
  WrittenRules *rules = reader->open_trace(request->trace, error);
  gboolean explained = rules != NULL && explain_written(request, reader, rules, report, error);
  g_clear_pointer(&rules, reader->close);
  return explained;
}
