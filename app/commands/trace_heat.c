#include "app/commands/trace_heat.h"

#include "core/base/id_map.h"

Heat *trace_heat(Trace *trace, guint32 kernel) {
  g_autofree char *key = g_strdup_printf(TRACE_HEAT "%u", kernel);
  g_autoptr(GBytes) bytes = trace_get_attachment(trace, key);
  return heat_decode(bytes);
}

static TraceId last_graph(const Trace *trace, guint32 kernel) {
  for (guint32 i = trace_n_groups(trace); i-- > 0;) {
    const TraceGroup *group = trace_group(trace, i);
    for (guint32 pass = group->n_passes; group->kernel == kernel && pass-- > 0;)
      if (trace_pass(trace, group->first_pass + pass)->depth == 0)
        return trace_pass(trace, group->first_pass + pass)->output;
  }
  return TRACE_NONE;
}

TraceId trace_instruction(const Trace *trace, guint32 kernel, gint64 position) {
  TraceId root = last_graph(trace, kernel);
  const TraceNode *linear = root != TRACE_NONE ? trace_node(trace, root) : NULL;
  return linear != NULL && (guint64)position < linear->n_src ? linear->src[position] : TRACE_NONE;
}

static GArray *marks_new(guint count) {
  return g_array_set_size(g_array_new(FALSE, TRUE, sizeof(LineHeat)), count);
}

static void add_to_mark(GArray *marks, guint index, const HeatLine *line, guint64 total) {
  LineHeat *mark = &g_array_index(marks, LineHeat, index);
  mark->share += (gdouble)line->samples / (gdouble)MAX(total, 1);
  mark->spills += line->spill == SPILL_STORE;
  mark->reloads += line->spill == SPILL_RELOAD;
}

GArray *heat_of_assembly(const Heat *heat) {
  GArray *marks = marks_new(heat->lines->len);
  guint64 total = heat_total(heat);
  for (guint i = 0; i < heat->lines->len; i++)
    add_to_mark(marks, i, heat_line(heat, i), total);
  return marks;
}

/* As loop_nest_find() would answer, for every node at once. */
static IdMap *lines_by_node(const LoopNest *nest) {
  IdMap *lines = id_map_new();
  for (guint i = 0; i < nest->lines->len; i++)
    if (nest_line(nest, i)->node != TRACE_NONE)
      id_map_add(lines, nest_line(nest, i)->node, i);
  for (guint i = 0; i < nest->lines->len; i++) {
    const GArray *nodes = nest_line(nest, i)->nodes;
    for (guint j = 0; nodes != NULL && j < nodes->len; j++)
      id_map_add(lines, g_array_index(nodes, TraceId, j), i);
  }
  return lines;
}

/* An END counts and jumps, which is its loop's work. */
static guint32 line_of(const Trace *trace, const IdMap *lines, TraceId id) {
  const TraceNode *node = trace_node(trace, id);
  gboolean is_end = g_str_equal(node->op, "END") && node->n_src > 0;
  return id_map_get(lines, is_end ? node->src[node->n_src - 1] : id);
}

/* An instruction that LLVM made up, as it does a spill, or that the nest does not show, goes with
 * the one before it. */
GArray *heat_of_nest(Trace *trace, guint32 kernel, TraceId root, const LoopNest *nest) {
  gboolean is_last = root != TRACE_NONE && root == last_graph(trace, kernel);
  g_autoptr(Heat) heat = is_last && nest->lines->len > 0 ? trace_heat(trace, kernel) : NULL;
  if (heat == NULL)
    return NULL;
  g_autoptr(IdMap) lines = lines_by_node(nest);
  const TraceNode *linear = trace_node(trace, root);
  GArray *marks = marks_new(nest->lines->len);
  guint64 total = heat_total(heat);
  for (guint32 i = 0, latest = 0; i < heat->lines->len; i++) {
    guint origin = (guint)heat_line(heat, i)->origin;
    guint32 line = origin < linear->n_src ? line_of(trace, lines, linear->src[origin]) : ID_NONE;
    latest = line != ID_NONE ? line : latest;
    add_to_mark(marks, latest, heat_line(heat, i), total);
  }
  return marks;
}
