/* Everything here compares resolvers. Two that stop at different steps of a pass start from the
 * same input, so they meet the same nodes, and a node's two results are the same thing at those two
 * steps. That is how a change finds what it renamed, and how a selection follows its node, pass by
 * pass. */
#include "core/trace/replay.h"

#include "core/trace/resolver.h"

TraceId replay_pass(Trace *trace, guint32 pass, guint32 step) {
  const TracePass *info = trace_pass(trace, pass);
  if (info->n_firings == 0 || step < info->first_step)
    return info->input;
  g_autoptr(Resolver) resolver = resolver_new(trace, pass, step);
  return resolver_root(resolver);
}

guint32 replay_pass_of_step(const Trace *trace, guint32 step) {
  if (trace_n_passes(trace) == 0)
    return TRACE_NONE;
  step = MIN(step, trace_n_steps(trace));
  return step == 0 ? 0 : trace_firing(trace, step)->pass;
}

TraceId replay_step(Trace *trace, guint32 step) {
  guint32 pass = replay_pass_of_step(trace, step);
  return pass == TRACE_NONE ? TRACE_NONE : replay_pass(trace, pass, step);
}

/* One firing */

static void note_renaming(Change *change, TraceId from, TraceId to) {
  if (from != to)
    id_map_add(change->renamed, from, to);
}

static void note_rebuilds(Trace *trace, Change *change, const Resolver *old, const Resolver *new) {
  g_autoptr(IdMap) old_graph = id_map_of_graph(trace, change->old_root);
  guint count;
  const Resolution *was = resolver_resolutions(old, &count);
  for (guint i = 0; i < count; i++) {
    const Resolution *is = resolver_find(new, was[i].node);
    if (is != NULL && id_map_has(old_graph, was[i].result))
      note_renaming(change, was[i].result, is->result);
  }
}

Change *replay_change(Trace *trace, guint32 step) {
  g_return_val_if_fail(step >= 1 && step <= trace_n_steps(trace), NULL);
  const TraceFiring *firing = trace_firing(trace, step);
  PassOrder order = trace_pass(trace, firing->pass)->order;
  g_autoptr(Resolver) old = resolver_new(trace, firing->pass, step - 1);
  g_autoptr(Resolver) new = resolver_new(trace, firing->pass, step);

  Change *change = g_new(Change, 1);
  *change =
      (Change){resolver_root(old), resolver_root(new), firing->before, firing->after, id_map_new()};
  if (order != ORDER_POST_ONCE) {
    change->old_node = resolver_resolve(old, firing->before);
    change->new_node = resolver_resolve(new, firing->before);
  }
  note_renaming(change, change->old_node, change->new_node);
  note_rebuilds(trace, change, old, new);
  return change;
}

void change_free(Change *change) {
  id_map_free(change->renamed);
  g_free(change);
}

/* Following a node */

/* Two moments of a pass meet the same nodes and resolve them differently, which pairs up their
 * graphs in either direction. A node with no counterpart comes back as it is. */
static TraceId follow_in_pass(Trace *trace, guint32 pass, TraceId node, guint32 from, guint32 to) {
  if (trace_pass(trace, pass)->n_firings == 0)
    return node;
  g_autoptr(Resolver) here = resolver_new(trace, pass, from);
  g_autoptr(Resolver) there = resolver_new(trace, pass, to);
  g_autoptr(IdMap) graph = id_map_of_graph(trace, resolver_root(there));
  const Resolution *own = resolver_find(there, node);
  if (own != NULL && own->result == node && id_map_has(graph, node))
    return node;

  guint count;
  const Resolution *met = resolver_resolutions(here, &count);
  for (guint i = 0; i < count; i++) {
    const Resolution *other = met[i].result == node ? resolver_find(there, met[i].node) : NULL;
    if (other != NULL && id_map_has(graph, other->result))
      return other->result;
  }
  /* It may have come in from a nested pass. */
  return own != NULL && from < to ? own->result : node;
}

/* The pass and those around it, innermost first. */
static GArray *enclosing_passes(const Trace *trace, guint32 pass) {
  GArray *chain = ids_new();
  for (; pass != TRACE_NONE; pass = trace_pass(trace, pass)->parent)
    ids_add(chain, pass);
  return chain;
}

/* Adds the outermost passes strictly between two, but for those of other groups. */
static void add_passes_between(const Trace *trace, GArray *route, guint32 first, guint32 last) {
  guint32 first_group = trace_pass(trace, first)->group,
          last_group = trace_pass(trace, last)->group;
  gint direction = first < last ? 1 : -1;
  for (guint32 i = first + direction; i != last; i += direction) {
    const TracePass *pass = trace_pass(trace, i);
    if (pass->depth == 0 && (pass->group == first_group || pass->group == last_group))
      ids_add(route, i);
  }
}

/* The passes that a node goes through: out of `first`, along, and into `last`. */
static GArray *route_between(const Trace *trace, guint32 first, guint32 last) {
  GArray *route = enclosing_passes(trace, first);
  g_autoptr(GArray) inward = enclosing_passes(trace, last);
  guint32 common = TRACE_NONE;
  while (route->len > 0 && inward->len > 0 &&
         ids_at(route, route->len - 1) == ids_at(inward, inward->len - 1)) {
    common = ids_pop(route);
    ids_pop(inward);
  }
  if (common != TRACE_NONE)
    ids_add(route, common);
  else
    add_passes_between(trace, route, ids_at(route, route->len - 1),
                       ids_at(inward, inward->len - 1));
  while (inward->len > 0)
    ids_add(route, ids_pop(inward));
  return route;
}

TraceId replay_follow(Trace *trace, TraceId node, guint32 from, guint32 to) {
  if (node == TRACE_NONE || trace_n_passes(trace) == 0)
    return TRACE_NONE;
  g_autoptr(GArray) route =
      route_between(trace, replay_pass_of_step(trace, from), replay_pass_of_step(trace, to));
  for (guint i = 0; i < route->len; i++)
    node = follow_in_pass(trace, ids_at(route, i), node, from, to);
  g_autoptr(IdMap) graph = id_map_of_graph(trace, replay_step(trace, to));
  return id_map_has(graph, node) ? node : TRACE_NONE;
}
