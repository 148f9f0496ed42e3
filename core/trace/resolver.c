/* Replay is one walk down from the pass's input. To resolve a node, resolve its sources, rebuild it
 * on them, and look for a firing on it up to the chosen step; if there is one, resolve its result
 * in turn. The pass's order says whether to look before the sources as well, and whether a result
 * is final.
 *
 * Each node is resolved once, so a step costs the size of its graph and not the number of firings
 * before it. The walk has its own stack, since graphs are deep, and it always ends: a node that is
 * met while it is on the stack stands for itself. */
#include "core/trace/resolver.h"

#include "core/trace/private.h"

/* In `met`, a node that is still on the stack. */
#define IN_PROGRESS (TRACE_NONE - 1)

typedef struct {
  Resolution resolution;
  guint32 next_source;
} Frame;

struct Resolver {
  Trace *trace;
  const TracePass *pass;
  guint32 pass_index, step;
  TraceId root;
  IdMap *met;          /* to a position in `resolutions` */
  GArray *resolutions; /* Resolution */
  GArray *stack;       /* Frame */
  GArray *sources;     /* scratch for a rebuild */
};

/* The pass's latest firing on `node`, or TRACE_NONE. */
static guint32 firing_on(const Resolver *resolver, TraceId node) {
  guint32 low = 0, high;
  const guint32 *steps = trace_steps_replacing(resolver->trace, node, &high);
  while (low < high) {
    guint32 middle = low + (high - low) / 2;
    if (steps[middle] <= resolver->step)
      low = middle + 1;
    else
      high = middle;
  }
  for (; low > 0 && steps[low - 1] >= resolver->pass->first_step; low--) {
    const TraceFiring *firing = trace_firing(resolver->trace, steps[low - 1]);
    if (firing->pass == resolver->pass_index && firing->after != node)
      return steps[low - 1];
  }
  return TRACE_NONE;
}

/* How many of a node's first sources the pass does not look into. The file format names these two
 * ops, so that a trace replays the same whether or not its producer has a dialect here. */
static guint32 opaque_sources(const Resolver *resolver, const TraceNode *node) {
  if ((resolver->pass->flags & PASS_SKIPS_CALLS) == 0 || node->n_src == 0)
    return 0;
  /* A call of an address has no argument, and no body. */
  return g_str_equal(node->op, "FUNCTION") ||
         (g_str_equal(node->op, "CALL") &&
          (node->arg != NULL ||
           g_str_equal(trace_node(resolver->trace, node->src[0])->dtype, "void")));
}

const Resolution *resolver_find(const Resolver *resolver, TraceId node) {
  guint32 at = id_map_get(resolver->met, node);
  return at >= IN_PROGRESS ? NULL : &g_array_index(resolver->resolutions, Resolution, at);
}

static TraceId result_of(const Resolver *resolver, TraceId node) {
  const Resolution *resolution = resolver_find(resolver, node);
  return resolution == NULL ? node : resolution->result;
}

/* Returns whether `node` is new, and so must be resolved before its user goes on. */
static gboolean enter(Resolver *resolver, TraceId node) {
  if (id_map_has(resolver->met, node))
    return FALSE;
  Frame frame = {{node, TRACE_NONE, TRACE_NONE, TRACE_NONE},
                 opaque_sources(resolver, trace_node(resolver->trace, node))};
  if (resolver->pass->order != ORDER_POST_ONCE)
    frame.resolution.step = firing_on(resolver, node);
  if (frame.resolution.step != TRACE_NONE)
    frame.resolution.rebuilt = node;
  id_map_set(resolver->met, node, IN_PROGRESS);
  g_array_append_val(resolver->stack, frame);
  return TRUE;
}

static void leave(Resolver *resolver, Resolution resolution, TraceId result) {
  resolution.result = result;
  id_map_set(resolver->met, resolution.node, resolver->resolutions->len);
  g_array_append_val(resolver->resolutions, resolution);
  resolver->stack->len--;
}

static gboolean changes_a_type(const Trace *trace, const TraceNode *node, const TraceId *sources) {
  for (guint32 i = 0; i < node->n_src; i++)
    if (trace_node(trace, sources[i])->dtype != trace_node(trace, node->src[i])->dtype)
      return TRUE;
  return FALSE;
}

static TraceId rebuild(Resolver *resolver, TraceId id) {
  const TraceNode *node = trace_node(resolver->trace, id);
  if (node->n_src > resolver->sources->len)
    g_array_set_size(resolver->sources, node->n_src);
  TraceId *sources = (TraceId *)resolver->sources->data;
  guint32 n_opaque = opaque_sources(resolver, node);
  gboolean changed = FALSE;
  for (guint32 i = 0; i < node->n_src; i++) {
    sources[i] = i < n_opaque ? node->src[i] : result_of(resolver, node->src[i]);
    changed |= sources[i] != node->src[i];
  }
  if (!changed)
    return id;
  gboolean retyped =
      (resolver->pass->flags & PASS_RETYPES) != 0 && changes_a_type(resolver->trace, node, sources);
  return trace_rebuild_node(resolver->trace, id, sources, retyped);
}

/* Takes the top frame as far as it can go before another node is needed. */
static void advance(Resolver *resolver) {
  Frame *frame = &g_array_index(resolver->stack, Frame, resolver->stack->len - 1);
  Resolution *current = &frame->resolution;
  PassOrder order = resolver->pass->order;
  if (current->rebuilt == TRACE_NONE) {
    const TraceNode *node = trace_node(resolver->trace, current->node);
    while (frame->next_source < node->n_src)
      if (enter(resolver, node->src[frame->next_source++]))
        return;
    current->rebuilt = rebuild(resolver, current->node);
    if (order != ORDER_PRE_ONCE)
      current->step = firing_on(resolver, current->rebuilt);
  }
  if (current->step == TRACE_NONE) {
    leave(resolver, *current, current->rebuilt);
    return;
  }
  TraceId after = trace_firing(resolver->trace, current->step)->after;
  if (order == ORDER_POST_ONCE || order == ORDER_PRE_ONCE)
    leave(resolver, *current, after);
  else if (!enter(resolver, after))
    leave(resolver, *current, result_of(resolver, after));
}

TraceId resolver_resolve(Resolver *resolver, TraceId node) {
  enter(resolver, node);
  while (resolver->stack->len > 0)
    advance(resolver);
  return result_of(resolver, node);
}

Resolver *resolver_new(Trace *trace, guint32 pass, guint32 step) {
  Resolver *resolver = g_new0(Resolver, 1);
  resolver->trace = trace;
  resolver->pass = trace_pass(trace, pass);
  resolver->pass_index = pass;
  resolver->step = MIN(step, resolver->pass->end_step - 1);
  resolver->met = id_map_new();
  resolver->resolutions = g_array_new(FALSE, FALSE, sizeof(Resolution));
  resolver->stack = g_array_new(FALSE, FALSE, sizeof(Frame));
  resolver->sources = ids_new();
  resolver->root = resolver_resolve(resolver, resolver->pass->input);
  return resolver;
}

void resolver_free(Resolver *resolver) {
  id_map_free(resolver->met);
  g_array_unref(resolver->resolutions);
  g_array_unref(resolver->stack);
  g_array_unref(resolver->sources);
  g_free(resolver);
}

TraceId resolver_root(const Resolver *resolver) {
  return resolver->root;
}

const Resolution *resolver_resolutions(const Resolver *resolver, guint *count) {
  *count = resolver->resolutions->len;
  return (const Resolution *)resolver->resolutions->data;
}
