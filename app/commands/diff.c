/* diff: where the document's trace, A, parts from another, B.
 *
 * Arguments: other (ay), an encoded trace.
 * JSON: same, reason; unless they are the same, step, and a and b: {step, group_name, pass,
 * pass_name, rule, where, before_text, after_text, diff}, whose rule and where are null if that
 * side has no firing to show; passes: [{group, name, a_firings, b_firings, same_output}]. */
#include "core/debug/history/diff.h"
#include "app/commands/command.h"
#include "core/base/error.h"
#include "core/debug/dialects.h"
#include "core/trace/file.h"
#include "core/trace/replay.h"

enum { TEXT_LIMIT = 90, MAX_PASSES_LISTED = 40 };

static const char *const REASONS[] = {
    [PARTING_NONE] = "they have the same firings and the same graphs",
    [PARTING_INPUT] = "they start from different graphs",
    [PARTING_RULE] = "different rules fire on the same node",
    [PARTING_RESULT] = "one rule gives different results for the same node",
    [PARTING_NODE] = "they rewrite different nodes",
    [PARTING_END] = "one of them has no more firings",
    [PARTING_OUTPUT] = "they have the same firings, and yet end with different graphs",
};

static void add_firing(GString *out, JsonObject *json, const Trace *trace, guint32 step) {
  const TraceFiring *firing = trace_firing(trace, step);
  const TraceRule *rule = trace_rule(trace, firing->rule);
  g_autofree char *where = trace_rule_where(rule);
  g_autofree char *before = trace_infix(trace, firing->before, TEXT_LIMIT);
  g_autofree char *after = trace_infix(trace, firing->after, TEXT_LIMIT);
  g_autofree char *lines = trace_firing_diff(trace, step);
  json_object_set_string_member(json, "rule", rule->name);
  json_object_set_string_member(json, "where", where);
  json_object_set_string_member(json, "before_text", before);
  json_object_set_string_member(json, "after_text", after);
  json_object_set_string_member(json, "diff", lines);
  g_string_append_printf(out, "%s (%s), in %s\n     %s\n  => %s\n", rule->name, where,
                         trace_pass(trace, firing->pass)->name, before, after);
}

/* `node` is TRACE_NONE for a trace that has ended. */
static void add_node(GString *out, JsonObject *json, const Trace *trace, TraceId node) {
  g_autoptr(GString) line = g_string_new(NULL);
  if (node != TRACE_NONE)
    trace_append_node_line(line, trace, node);
  g_autofree char *text = node != TRACE_NONE ? trace_infix(trace, node, TEXT_LIMIT) : g_strdup("");
  json_object_set_null_member(json, "rule");
  json_object_set_null_member(json, "where");
  json_object_set_string_member(json, "before_text", text);
  json_object_set_string_member(json, "after_text", text);
  json_object_set_string_member(json, "diff", line->str);
  if (node != TRACE_NONE)
    g_string_append_printf(out, "%s\n     %s\n", text, line->str);
  else
    g_string_append_printf(out, "ends after step %u\n", trace_n_steps(trace));
}

static void add_side(Report *report, const TraceDiff *diff, const Trace *trace, guint which) {
  JsonObject *json = json_object_new();
  json_object_set_object_member(report->json, which == 0 ? "a" : "b", json);
  json_object_set_int_member(json, "step", MIN(diff->step, trace_n_steps(trace)));
  guint32 index = replay_pass_of_step(trace, diff->step);
  const TracePass *pass = index == TRACE_NONE ? NULL : trace_pass(trace, index);
  json_object_set_string_member(json, "group_name",
                                pass == NULL ? "" : trace_group(trace, pass->group)->name);
  json_object_set_int_member(json, "pass", pass == NULL ? 0 : index);
  json_object_set_string_member(json, "pass_name", pass == NULL ? "" : pass->name);

  g_string_append(report->text, which == 0 ? "\nA: " : "\nB: ");
  if (diff->nodes[which] == TRACE_NONE && diff->step <= trace_n_steps(trace))
    add_firing(report->text, json, trace, diff->step);
  else
    add_node(report->text, json, trace, diff->nodes[which]);
}

/* Those of nested passes count too. Returns the number as text. */
static char *add_firing_count(JsonObject *json, const char *key, const Trace *trace,
                              guint32 index) {
  if (index == TRACE_NONE) {
    json_object_set_null_member(json, key);
    return g_strdup("-");
  }
  guint32 count = trace_pass(trace, index)->end_step - trace_pass(trace, index)->first_step;
  json_object_set_int_member(json, key, count);
  return g_strdup_printf("%u", count);
}

static void add_passes(Report *report, const TraceDiff *diff, const Trace *const traces[2]) {
  JsonArray *list = json_object_add_new_array(report->json, "passes");
  guint n_differing = 0;
  for (guint i = 0; i < diff->passes->len; i++) {
    const PassPair *pair = &g_array_index(diff->passes, PassPair, i);
    guint which = pair->pass[0] == TRACE_NONE;
    const TracePass *pass = trace_pass(traces[which], pair->pass[which]);
    const char *group = trace_group(traces[which], pass->group)->name;
    JsonObject *json = json_array_add_new_object(list);
    json_object_set_string_member(json, "group", group);
    json_object_set_string_member(json, "name", pass->name);
    g_autofree char *a = add_firing_count(json, "a_firings", traces[0], pair->pass[0]);
    g_autofree char *b = add_firing_count(json, "b_firings", traces[1], pair->pass[1]);
    json_object_set_boolean_member(json, "same_output", pair->same_output);
    if (!report->found || (pair->same_output && g_str_equal(a, b)) ||
        ++n_differing > MAX_PASSES_LISTED)
      continue;
    if (n_differing == 1)
      g_string_append_printf(report->text, "\n%9s %9s  %-9s  pass\n", "A firings", "B firings",
                             "output");
    g_string_append_printf(report->text, "%9s %9s  %-9s  %s / %s\n", a, b,
                           pair->same_output ? "same" : "different", group, pass->name);
  }
  if (n_differing > MAX_PASSES_LISTED)
    g_string_append_printf(report->text, "… and %u more\n", n_differing - MAX_PASSES_LISTED);
}

static Trace *decode_other(const Request *request, GError **error) {
  g_autoptr(GVariant) other =
      g_variant_dict_lookup_value(request->arguments, "other", G_VARIANT_TYPE_BYTESTRING);
  if (other == NULL) {
    fail(error, ERROR_INPUT, "diff needs a second trace");
    return NULL;
  }
  g_autoptr(GBytes) bytes = g_variant_get_data_as_bytes(other);
  return trace_file_decode("the second trace", bytes, NULL, error);
}

gboolean command_diff(const Request *request, Report *report, GError **error) {
  g_autoptr(Trace) other = decode_other(request, error);
  if (other == NULL)
    return FALSE;
  const Trace *traces[2] = {request->trace, other};
  g_autoptr(TraceDiff) diff = trace_diff_new(traces[0], traces[1]);
  report->found = diff->kind != PARTING_NONE;
  json_object_set_boolean_member(report->json, "same", !report->found);
  json_object_set_string_member(report->json, "reason", REASONS[diff->kind]);
  if (report->found) {
    json_object_set_int_member(report->json, "step", diff->step);
    g_string_append_printf(report->text, "The traces part at step %u: %s.\n", diff->step,
                           REASONS[diff->kind]);
    add_side(report, diff, traces[0], 0);
    add_side(report, diff, traces[1], 1);
  } else {
    g_string_append_printf(report->text, "The traces are the same, in all %u steps.\n", diff->step);
  }
  add_passes(report, diff, traces);
  return TRUE;
}
