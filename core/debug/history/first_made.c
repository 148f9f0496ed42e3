/* Graphs are searched in the order that they arose: each outermost pass's input, and then what its
 * firings put in. A node is visited once, so the whole search costs as much as the trace's nodes.
 */
#include "core/debug/history/first_made.h"

#include <string.h>

typedef struct {
  const Trace *trace;
  const char *op;
  gboolean ignores_case;
  guint8 *visited; /* by node */
  GArray *stack;
} Search;

static TraceId find_under(Search *search, TraceId root) {
  g_array_set_size(search->stack, 0);
  g_array_append_val(search->stack, root);
  while (search->stack->len > 0) {
    TraceId id = g_array_index(search->stack, TraceId, search->stack->len - 1);
    g_array_set_size(search->stack, search->stack->len - 1);
    if (id >= trace_n_nodes(search->trace) || search->visited[id])
      continue;
    search->visited[id] = TRUE;
    const TraceNode *node = trace_node(search->trace, id);
    if ((search->ignores_case ? g_ascii_strcasecmp : strcmp)(node->op, search->op) == 0)
      return id;
    g_array_append_vals(search->stack, node->src, node->n_src);
  }
  return TRACE_NONE;
}

/* A nested pass may start from nodes that a firing still to come is making. */
static gboolean find_in_pass(Search *search, guint32 index, FirstMade *found) {
  const TracePass *pass = trace_pass(search->trace, index);
  *found = (FirstMade){find_under(search, pass->input), index};
  for (guint32 step = pass->first_step; step < pass->end_step && found->node == TRACE_NONE;
       step++) {
    const TraceFiring *firing = trace_firing(search->trace, step);
    *found = (FirstMade){find_under(search, firing->after), firing->pass, step};
  }
  return found->node != TRACE_NONE;
}

gboolean first_made_find(const Trace *trace, const char *query, const TracePart *part,
                         FirstMade *found) {
  g_autofree char *term = g_strstrip(g_strdup(query));
  gboolean is_named = g_str_has_prefix(term, "op:");
  const char *op = term + (is_named ? strlen("op:") : 0);
  if (strpbrk(op, " :*?") != NULL)
    return FALSE;
  g_autofree guint8 *visited = g_new0(guint8, trace_n_nodes(trace) + 1);
  g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(TraceId));
  Search search = {trace, op, is_named, visited, stack};
  for (guint32 i = part->first_pass; i < part->end_pass; i++)
    if (trace_pass(trace, i)->depth == 0 && find_in_pass(&search, i, found))
      return TRUE;
  return FALSE;
}

char *first_made_describe(const Trace *trace, const FirstMade *made) {
  const char *op = trace_node(trace, made->node)->op;
  if (made->step > 0)
    return g_strdup_printf("The first %s is made at step %u, by %s", op, made->step,
                           trace_rule(trace, trace_firing(trace, made->step)->rule)->name);
  if (made->pass == 0)
    return g_strdup_printf("The first %s is in the input", op);
  return g_strdup_printf("The first %s comes with the input of pass %s", op,
                         trace_pass(trace, made->pass)->name);
}
