/* Trace nodes as lines of IR text. */
#include "core/trace/difference.h"
#include "core/trace/text.h"
#include "core/trace/walk.h"

static void append_on_one_line(GString *out, const char *text) {
  for (; *text != '\0'; text++)
    g_string_append_c(out, g_ascii_iscntrl(*text) ? ' ' : *text);
}

void trace_append_node_line(GString *out, const Trace *trace, TraceId id) {
  const TraceNode *node = trace_node(trace, id);
  g_string_append_printf(out, "%%%u = ", id);
  append_on_one_line(out, node->op);
  for (guint32 i = 0; i < node->n_src; i++)
    g_string_append_printf(out, "%s%%%u", i == 0 ? "(" : ", ", node->src[i]);
  g_string_append(out, node->n_src > 0 ? ") : " : " : ");
  append_on_one_line(out, node->dtype);
  if (node->arg != NULL && *node->arg != '\0') {
    g_string_append_c(out, ' ');
    append_on_one_line(out, node->arg);
  }
}

char *trace_graph_text(const Trace *trace, TraceId root, GArray *lines) {
  g_autoptr(GArray) order = trace_toposort(trace, root);
  GString *out = g_string_new(NULL);
  for (guint i = 0; i < order->len; i++) {
    trace_append_node_line(out, trace, ids_at(order, i));
    g_string_append_c(out, '\n');
  }
  if (lines != NULL)
    g_array_append_vals(lines, order->data, order->len);
  return g_string_free(out, FALSE);
}

static void append_lines(GString *out, const Trace *trace, const GArray *ids, const char *sign) {
  for (guint i = 0; i < ids->len; i++) {
    g_string_append(out, sign);
    trace_append_node_line(out, trace, ids_at(ids, i));
    g_string_append_c(out, '\n');
  }
}

char *trace_firing_diff(const Trace *trace, guint32 step) {
  const TraceFiring *firing = trace_firing(trace, step);
  g_auto(Difference) difference = difference_between(trace, firing->before, firing->after);
  GString *out = g_string_new(NULL);
  append_lines(out, trace, difference.removed, "- ");
  append_lines(out, trace, difference.added, "+ ");
  return g_string_free(out, FALSE);
}
