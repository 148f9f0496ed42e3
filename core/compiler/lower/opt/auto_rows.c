/* What `auto` picks on a CPU for reductions of a row that are followed by its outputs, as in a
 * softmax or a norm. Each of those loops gets lanes of its own, and the threads share out whole
 * rows. */
#include "core/compiler/lower/opt/auto_cpu.h"

enum { ROWS_AT_ONCE = 4 };

static gboolean has_row_statistics(const Nest *nest) {
  Node *columns = nest->n_outputs > 1 ? nest_axis(nest, nest->n_outputs - 1) : NULL;
  for (guint i = 0; columns != NULL && i < nest->reduces->len; i++) {
    Node *reduce = nodes_at(nest->reduces, i);
    if (node_is_inside(reduce, columns) || reduce->n_src != 2 ||
        range_turns(reduce->src[1]) != range_turns(columns))
      return FALSE;
  }
  return columns != NULL && nest->reduces->len > 0 && range_turns(columns) != 0;
}

static gboolean has_costly_terms(const Nest *nest) {
  g_autoptr(GPtrArray) nodes = graph_toposort(nodes_last(nest->reduces));
  for (guint i = 0; i < nodes->len; i++)
    if (node_is(nodes_at(nodes, i), OPS_TRANSCENDENTAL))
      return TRUE;
  return FALSE;
}

gboolean tile_rows(Plan *plan) {
  const Nest *nest = plan->nest;
  if (!has_row_statistics(nest))
    return FALSE;
  g_autoptr(GPtrArray) axes = g_ptr_array_copy(nest->axes, NULL, NULL);
  Node *columns = nodes_at(axes, nest->n_outputs - 1), *rows = nodes_at(axes, nest->n_outputs - 2);
  gint64 lanes = register_lanes(nest);
  gboolean is_costly = has_costly_terms(nest);
  gdouble n_rows = 1;
  for (guint i = 0; i + 1 < nest->n_outputs; i++)
    n_rows *= (gdouble)(nodes_at(axes, i)->bounds.max + 1);
  gdouble work = n_rows * (gdouble)range_turns(columns) * (nest_reduce_count(nest) + 1);
  for (guint i = nest->n_outputs; i < axes->len; i++) {
    if (is_costly && i + 1 == axes->len)
      plan_try(plan, OPTION_KEEP, range_id(nodes_at(axes, i)), 0);
    take_partials(plan, range_id(nodes_at(axes, i)), lanes, is_costly ? 4 : 2);
  }
  upcast_ragged(plan, range_id(columns), choose_lanes(range_turns(columns), lanes, 2));
  /* Memory delivers several rows at once faster than one. */
  if (!is_costly && n_rows >= ROWS_AT_ONCE * FEW_SHARES)
    plan_try(plan, OPTION_UPCAST, range_id(rows), largest_divisor(range_turns(rows), ROWS_AT_ONCE));
  use_threads(plan, work, range_id(columns), G_MAXINT64);
  return TRUE;
}
