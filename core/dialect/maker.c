/* In each pass, going back, the node's earlier forms are those that resolve to it. If one of them
 * is in the pass's input, the search goes on from that. Otherwise a firing of this pass made one,
 * and that is the answer unless the firing only reshaped a node of the same op. */
#include "core/dialect/maker.h"

#include "core/trace/resolver.h"
#include "core/trace/walk.h"

enum { MAX_DEPTH_IN_RESULT = 4 };

static gboolean have_one_op(const Trace *trace, TraceId a, TraceId b) {
  return g_str_equal(trace_node(trace, a)->op, trace_node(trace, b)->op);
}

/* One of `forms` that is `root`, one of its sources, or under those by first sources. */
static TraceId find_near(const Trace *trace, TraceId root, const GArray *forms, TraceId unless_in) {
  const TraceNode *node = trace_node(trace, root);
  for (guint32 i = 0; i <= node->n_src; i++) {
    TraceId id = i == 0 ? root : node->src[i - 1];
    for (guint depth = 0; depth < (i == 0 ? 1 : MAX_DEPTH_IN_RESULT); depth++) {
      g_autoptr(GArray) one = ids_contain(forms, id) ? g_array_append_val(ids_new(), id) : NULL;
      if (one != NULL &&
          (unless_in == TRACE_NONE || find_near(trace, unless_in, one, TRACE_NONE) == TRACE_NONE))
        return id;
      if (trace_node(trace, id)->n_src == 0)
        break;
      id = trace_node(trace, id)->src[0];
    }
  }
  return TRACE_NONE;
}

static GArray *earlier_forms(const Trace *trace, const Resolver *resolver, TraceId node,
                             gboolean is_result) {
  GArray *forms = ids_new();
  guint count;
  const Resolution *met = resolver_resolutions(resolver, &count);
  for (guint i = 0; i < count; i++)
    if ((is_result ? met[i].result == node : met[i].rebuilt == node || met[i].node == node) &&
        have_one_op(trace, met[i].node, node))
      ids_add(forms, met[i].node);
  return forms;
}

static Maker first_firing_to_make(const Trace *trace, guint32 pass, const GArray *forms,
                                  guint32 end) {
  for (guint32 step = trace_pass(trace, pass)->first_step; step < end; step++) {
    const TraceFiring *firing = trace_firing(trace, step);
    TraceId made =
        firing->pass == pass ? find_near(trace, firing->after, forms, firing->before) : TRACE_NONE;
    if (made != TRACE_NONE)
      return (Maker){step, made};
  }
  return (Maker){TRACE_NONE, TRACE_NONE};
}

/* Gives a step if the pass made the node, and otherwise the node as it was before the pass. */
static Maker search_pass(Trace *trace, guint32 index, TraceId node, gboolean is_result) {
  const TracePass *pass = trace_pass(trace, index);
  g_autoptr(Resolver) resolver = resolver_new(trace, index, pass->end_step - 1);
  g_autoptr(IdMap) input = id_map_of_graph(trace, pass->input);
  for (guint32 end = pass->end_step;; is_result = FALSE) {
    g_autoptr(GArray) forms = earlier_forms(trace, resolver, node, is_result);
    for (guint i = 0; i < forms->len; i++)
      if (id_map_has(input, ids_at(forms, i)))
        return (Maker){TRACE_NONE, ids_at(forms, i)};
    Maker maker =
        forms->len > 0 ? first_firing_to_make(trace, index, forms, end) : (Maker){TRACE_NONE};
    if (maker.step == TRACE_NONE)
      return (Maker){TRACE_NONE, node};
    if (!have_one_op(trace, trace_firing(trace, maker.step)->before, node))
      return maker;
    node = trace_firing(trace, maker.step)->before;
    end = maker.step;
  }
}

static Maker search_back(Trace *trace, guint32 pass, TraceId node, gboolean is_result) {
  guint32 first = trace_group(trace, trace_pass(trace, pass)->group)->first_pass;
  Maker maker = {TRACE_NONE, node};
  for (guint32 index = pass + 1; index-- > first && maker.step == TRACE_NONE;) {
    const TracePass *earlier = trace_pass(trace, index);
    if (earlier->n_firings > 0 &&
        (index == pass || earlier->end_step <= trace_pass(trace, pass)->first_step))
      maker = search_pass(trace, index, maker.node, is_result || index != pass);
  }
  return maker;
}

Maker find_maker(Trace *trace, guint32 pass, TraceId node) {
  return search_back(trace, pass, node, FALSE);
}

Maker find_maker_of_output(Trace *trace, guint32 pass, TraceId node) {
  return search_back(trace, pass, node, TRUE);
}
