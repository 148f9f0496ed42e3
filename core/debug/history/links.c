#include "core/debug/history/links.h"

#include "core/trace/difference.h"

gboolean graph_has(const Trace *trace, TraceId root, TraceId node) {
  if (root == TRACE_NONE || root <= node)
    return root == node;
  g_autoptr(IdMap) graph = id_map_of_graph(trace, root);
  return id_map_has(graph, node);
}

/* The same op and argument and, to that depth, the same type and sources that are alike. */
static gboolean are_alike(const Trace *trace, TraceId one, TraceId other, guint depth) {
  enum { SOURCES_COMPARED = 3 };
  const TraceNode *a = trace_node(trace, one), *b = trace_node(trace, other);
  gboolean alike = a->op == b->op && a->arg == b->arg &&
                   (depth == 0 || (a->dtype == b->dtype && a->n_src == b->n_src));
  for (guint32 i = 0; alike && depth > 0 && i < MIN(a->n_src, SOURCES_COMPARED); i++)
    alike = are_alike(trace, a->src[i], b->src[i], depth - 1);
  return alike;
}

TraceId counterpart_among(const Trace *trace, TraceId node, const GArray *others) {
  enum { DEEPEST_LIKENESS = 3 };
  for (guint depth = 0; depth <= DEEPEST_LIKENESS; depth++) {
    TraceId found = TRACE_NONE;
    guint count = 0;
    for (guint i = 0; i < others->len && count < 2; i++) {
      if (are_alike(trace, node, ids_at(others, i), depth)) {
        found = ids_at(others, i);
        count++;
      }
    }
    if (count < 2)
      return found;
  }
  return TRACE_NONE;
}

/* Goes down both graphs at once, for as long as their nodes have the same ops. */
static TraceId in_same_place(const Trace *trace, TraceId node, TraceId from, TraceId to) {
  g_autoptr(IdMap) places = id_map_new();
  g_autoptr(GArray) waiting = ids_new();
  id_map_set(places, from, to);
  ids_add(waiting, from);
  while (waiting->len > 0) {
    TraceId id = ids_pop(waiting);
    const TraceNode *a = trace_node(trace, id), *b = trace_node(trace, id_map_get(places, id));
    if (a->op != b->op)
      continue;
    if (id == node)
      return id_map_get(places, id);
    for (guint32 i = 0; a->n_src == b->n_src && i < a->n_src; i++)
      if (id_map_add(places, a->src[i], b->src[i]))
        ids_add(waiting, a->src[i]);
  }
  return TRACE_NONE;
}

TraceId counterpart_in_graph(const Trace *trace, TraceId node, TraceId from, TraceId to) {
  if (graph_has(trace, to, node))
    return node;
  if (!graph_has(trace, from, node))
    return TRACE_NONE;
  /* One root may wrap the other. */
  const TraceNode *a = trace_node(trace, from), *b = trace_node(trace, to);
  if (a->op != b->op && a->n_src > 0 && trace_node(trace, a->src[0])->op == b->op && node != from)
    from = a->src[0];
  else if (a->op != b->op && b->n_src > 0 && trace_node(trace, b->src[0])->op == a->op)
    to = b->src[0];
  TraceId found = in_same_place(trace, node, from, to);
  if (found != TRACE_NONE)
    return found;
  g_auto(Difference) difference = difference_between(trace, from, to);
  return counterpart_among(trace, node, difference.added);
}

/* Nested passes */

guint32 owner_of_pass(const Trace *trace, guint32 pass) {
  do
    pass = trace_pass(trace, pass)->parent;
  while (trace_pass(trace, pass)->n_firings == 0 && trace_pass(trace, pass)->parent != TRACE_NONE);
  return pass;
}

guint32 firing_from(const Trace *trace, guint32 owner, guint32 step) {
  while (step < trace_pass(trace, owner)->end_step && trace_firing(trace, step)->pass != owner)
    step++;
  return step;
}

GArray *passes_leading_to(const Trace *trace, guint32 owner, guint32 step) {
  GArray *passes = ids_new();
  while (step > trace_pass(trace, owner)->first_step) {
    guint32 pass = trace_firing(trace, step - 1)->pass;
    if (pass == owner)
      break;
    while (owner_of_pass(trace, pass) != owner)
      pass = owner_of_pass(trace, pass);
    ids_add(passes, pass);
    step = trace_pass(trace, pass)->first_step;
  }
  for (guint i = 0; i < passes->len / 2; i++) {
    guint32 *low = &g_array_index(passes, guint32, i), kept = *low;
    *low = ids_at(passes, passes->len - 1 - i);
    g_array_index(passes, guint32, passes->len - 1 - i) = kept;
  }
  return passes;
}

/* Kernels */

gboolean is_body_of(const Trace *trace, const Course *kernel, TraceId node) {
  TraceId root = course_first_graph(trace, kernel);
  return root != TRACE_NONE && (root == node || (trace_node(trace, root)->n_src == 1 &&
                                                 trace_node(trace, root)->src[0] == node));
}

const Course *kernel_with_body(const Trace *trace, const Courses *courses, TraceId body) {
  for (guint i = 0; i < courses->kernels->len; i++)
    if (is_body_of(trace, courses->kernels->pdata[i], body))
      return courses->kernels->pdata[i];
  return NULL;
}
