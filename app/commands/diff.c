/* diff: where the document's trace, A, parts from another, B.
 *
 * Arguments: other (ay), an encoded trace. */
#include "core/debug/history/diff.h"
#include "app/commands/command.h"
#include "app/commands/results/diff.h"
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

static DiffSide *describe_firing(Report *report, const Trace *trace, guint32 step) {
  const TraceFiring *firing = trace_firing(trace, step);
  const TraceRule *rule = trace_rule(trace, firing->rule);
  g_autofree char *where = trace_rule_where(rule);
  g_autofree char *before = trace_infix(trace, firing->before, TEXT_LIMIT);
  g_autofree char *after = trace_infix(trace, firing->after, TEXT_LIMIT);
  g_autofree char *lines = trace_firing_diff(trace, step);
  g_string_append_printf(report->text, "%s (%s), in %s\n     %s\n  => %s\n", rule->name, where,
                         trace_pass(trace, firing->pass)->name, before, after);
  return REPORT_NEW(report, DiffSide, .rule = rule->name, .where = where, .before_text = before,
                    .after_text = after, .diff = lines);
}

/* `node` is TRACE_NONE for a trace that has ended. */
static DiffSide *describe_node(Report *report, const Trace *trace, TraceId node) {
  g_autoptr(GString) line = g_string_new(NULL);
  g_autofree char *text = node != TRACE_NONE ? trace_infix(trace, node, TEXT_LIMIT) : g_strdup("");
  if (node != TRACE_NONE) {
    trace_append_node_line(line, trace, node);
    g_string_append_printf(report->text, "%s\n     %s\n", text, line->str);
  } else {
    g_string_append_printf(report->text, "ends after step %u\n", trace_n_steps(trace));
  }
  return REPORT_NEW(report, DiffSide, .before_text = text, .after_text = text, .diff = line->str);
}

static DiffSide *describe_side(Report *report, const TraceDiff *diff, const Trace *trace,
                               guint which) {
  g_string_append(report->text, which == 0 ? "\nA: " : "\nB: ");
  DiffSide *side = diff->nodes[which] == TRACE_NONE && diff->step <= trace_n_steps(trace)
                       ? describe_firing(report, trace, diff->step)
                       : describe_node(report, trace, diff->nodes[which]);
  guint32 index = replay_pass_of_step(trace, diff->step);
  const TracePass *pass = index == TRACE_NONE ? NULL : trace_pass(trace, index);
  side->step = MIN(diff->step, trace_n_steps(trace));
  side->pass = pass == NULL ? 0 : index;
  side->group_name = report_keep(report, pass == NULL ? "" : trace_group(trace, pass->group)->name);
  side->pass_name = report_keep(report, pass == NULL ? "" : pass->name);
  return side;
}

/* Those of nested passes count too. */
static guint32 count_firings(const Trace *trace, guint32 pass) {
  return pass == TRACE_NONE
             ? TRACE_NONE
             : trace_pass(trace, pass)->end_step - trace_pass(trace, pass)->first_step;
}

static char *count_text(guint32 count) {
  return count == TRACE_NONE ? g_strdup("-") : g_strdup_printf("%u", count);
}

static void add_passes(Report *report, const TraceDiff *diff, const Trace *const traces[2]) {
  DiffResult *result = report->result;
  guint n_differing = 0;
  for (guint i = 0; i < diff->passes->len; i++) {
    const PassPair *pair = &g_array_index(diff->passes, PassPair, i);
    guint which = pair->pass[0] == TRACE_NONE;
    const TracePass *pass = trace_pass(traces[which], pair->pass[which]);
    const char *group = trace_group(traces[which], pass->group)->name;
    const DiffPass *row = REPORT_ADD(report, result->passes, DiffPass, group, pass->name,
                                     count_firings(traces[0], pair->pass[0]),
                                     count_firings(traces[1], pair->pass[1]), pair->same_output);
    g_autofree char *a = count_text(row->a_firings);
    g_autofree char *b = count_text(row->b_firings);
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
  DiffResult *result = REPORT_SET(report, DiffResult, !report->found, REASONS[diff->kind],
                                  report->found ? diff->step : TRACE_NONE);
  if (report->found) {
    g_string_append_printf(report->text, "The traces part at step %u: %s.\n", diff->step,
                           REASONS[diff->kind]);
    result->a = describe_side(report, diff, traces[0], 0);
    result->b = describe_side(report, diff, traces[1], 1);
  } else {
    g_string_append_printf(report->text, "The traces are the same, in all %u steps.\n", diff->step);
  }
  add_passes(report, diff, traces);
  return TRUE;
}
