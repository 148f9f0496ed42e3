/* why-not: why a rule did not fire.
 *
 * Arguments: rule (s); node (u), or none for the nearest misses.
 * JSON: rule, where, text, firings; misses: [{outcome, node, description, pass, step, reason,
 * start, end}]. `start` and `end` are byte offsets into `text`. `node` is null if no step shows it,
 * and `pass` if no pass met it. `outcome` is missed, never_tried, not_in_pass, switched_off,
 * outranked or fired.
 *
 * Only this process knows the nodes that replay has made, so it sends the node as IR text to
 * watch-rule, in the worker, and looks up the nodes of the answer by their hashes. */
#include "core/debug/explain/why_not.h"
#include "app/commands/command.h"
#include "core/base/error.h"
#include "core/debug/dialects.h"
#include "core/ir/text.h"
#include "core/trace/replay.h"

/* In the worker */

static void add_encounter(JsonArray *misses, const Encounter *encounter) {
  static const char *const outcomes[] = {"missed",       "never_tried", "not_in_pass",
                                         "switched_off", "outranked",   "fired"};
  JsonObject *miss = json_array_add_new_object(misses);
  json_object_set_string_member(miss, "outcome", outcomes[encounter->outcome]);
  json_object_set_int_member(miss, "hash", (gint64)(encounter->hash >> 1));
  json_object_set_string_member(miss, "description", encounter->node);
  json_object_set_string_member(miss, "pass", encounter->pass);
  json_object_set_int_member(miss, "step", encounter->step);
  json_object_set_string_member(miss, "reason", encounter->reason);
  json_object_set_int_member(miss, "start", encounter->span.start);
  json_object_set_int_member(miss, "end", encounter->span.end);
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
  g_autoptr(WhyNot) answer = why_not(request->recipe, rule, node, error);
  if (answer == NULL)
    return FALSE;
  json_object_set_string_member(report->json, "rule", answer->rule);
  json_object_set_string_member(report->json, "where", answer->where);
  json_object_set_string_member(report->json, "text", answer->text);
  json_object_set_int_member(report->json, "firings", answer->firings);
  JsonArray *misses = json_object_add_new_array(report->json, "misses");
  for (guint i = 0; i < answer->encounters->len; i++)
    add_encounter(misses, g_ptr_array_index(answer->encounters, i));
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

static void append_miss(GString *out, JsonObject *miss, TraceId node, const char *rule_text) {
  const char *pass = json_object_get_string_member(miss, "pass");
  g_string_append_c(out, '\n');
  if (node != TRACE_NONE)
    g_string_append_printf(out, "%%%u = ", node);
  g_string_append(out, json_object_get_string_member(miss, "description"));
  if (pass != NULL)
    g_string_append_printf(out, ", in pass %s at step %u", pass,
                           (guint)json_object_get_int_member(miss, "step"));
  g_string_append_printf(out, "\n  %s\n", json_object_get_string_member(miss, "reason"));
  append_marked_line(out, rule_text, json_object_get_int_member(miss, "start"),
                     json_object_get_int_member(miss, "end"));
}

static void present(Trace *trace, Translator *ir, TraceId asked, Report *report) {
  JsonObject *json = report->json;
  JsonArray *misses = json_object_get_array_member(json, "misses");
  guint firings = (guint)json_object_get_int_member(json, "firings");
  g_string_append_printf(
      report->text, "%s (%s) fired %u time%s.%s\n", json_object_get_string_member(json, "rule"),
      json_object_get_string_member(json, "where"), firings, firings == 1 ? "" : "s",
      json_array_get_length(misses) == 0 ? " It met no other node of its op."
      : asked == TRACE_NONE              ? " Its nearest misses:"
                                         : "");
  for (guint i = 0; i < json_array_get_length(misses); i++) {
    JsonObject *miss = json_array_get_object_element(misses, i);
    TraceId node =
        asked != TRACE_NONE
            ? asked
            : find_near_step(trace, ir, (guint32)json_object_get_int_member(miss, "step"),
                             json_object_get_int_member(miss, "hash"));
    json_object_remove_member(miss, "hash");
    if (node != TRACE_NONE)
      json_object_set_int_member(miss, "node", node);
    else
      json_object_set_null_member(miss, "node");
    append_miss(report->text, miss, node, json_object_get_string_member(json, "text"));
  }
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
  json_object_unref(report->json);
  report->json = json_object_ref(watched->json);
  present(request->trace, ir, asked, report);
  return TRUE;
}
