/* Replay says what each node became, and a story adds when. A walk over the pass's input and its
 * firings, in order, dates each node by the first graph to have it. A walk over the resolutions,
 * sources first, then dates each rebuild by the last firing to change one of its sources. */
#include "core/debug/history/story.h"

#include "core/trace/walk.h"

/* In `known`, for a node that no firing brought in. Steps count from 1. */
#define FROM_INPUT 0
#define FROM_ELSEWHERE (TRACE_NONE - 1)

struct Story {
  Trace *trace;
  Resolver *resolver;
  IdMap *known;        /* to the step that brought it in */
  IdMap *rebuilt_from; /* to the first node that was rebuilt into it */
  IdMap *last_change;  /* of a node that was met, to the last step that changed what it becomes */
  IdMap *final_graph;
};

static void note_graph(Story *story, TraceId root, guint32 step) {
  g_autoptr(GArray) nodes = trace_toposort_beyond(story->trace, root, story->known);
  for (guint i = 0; i < nodes->len; i++)
    id_map_set(story->known, ids_at(nodes, i), step);
}

static void note_firings(Story *story, guint32 index, guint32 last) {
  const TracePass *pass = trace_pass(story->trace, index);
  note_graph(story, pass->input, FROM_INPUT);
  for (guint32 step = pass->first_step; step < pass->end_step && step <= last; step++) {
    const TraceFiring *firing = trace_firing(story->trace, step);
    if (firing->pass == index) {
      note_graph(story, firing->before, FROM_ELSEWHERE);
      note_graph(story, firing->after, step);
    }
  }
}

static guint32 last_change(const Story *story, TraceId node) {
  return id_map_has(story->last_change, node) ? id_map_get(story->last_change, node) : 0;
}

guint32 story_rebuild_step(const Story *story, const Resolution *resolution) {
  const TraceNode *node = trace_node(story->trace, resolution->node);
  guint32 step = 0, arrival = id_map_get(story->known, resolution->node);
  for (guint32 i = 0; i < node->n_src; i++)
    step = MAX(step, last_change(story, node->src[i]));
  /* A result may be built on a node that was replaced earlier. */
  return arrival < FROM_ELSEWHERE ? MAX(step, arrival) : step;
}

static void note_resolution(Story *story, const Resolution *resolution) {
  guint32 step = 0;
  if (resolution->rebuilt != resolution->node) {
    step = story_rebuild_step(story, resolution);
    id_map_add(story->rebuilt_from, resolution->rebuilt, resolution->node);
  }
  if (resolution->step != TRACE_NONE)
    step = MAX(MAX(step, resolution->step),
               last_change(story, trace_firing(story->trace, resolution->step)->after));
  id_map_set(story->last_change, resolution->node, step);
}

Story *story_new(Trace *trace, guint32 pass, guint32 step) {
  Story *story = g_new(Story, 1);
  *story =
      (Story){trace, resolver_new(trace, pass, step), id_map_new(), id_map_new(), id_map_new()};
  story->final_graph = id_map_of_graph(trace, resolver_root(story->resolver));
  note_firings(story, pass, step);
  guint count;
  const Resolution *resolutions = resolver_resolutions(story->resolver, &count);
  for (guint i = 0; i < count; i++)
    note_resolution(story, &resolutions[i]);
  return story;
}

void story_free(Story *story) {
  resolver_free(story->resolver);
  id_map_free(story->known);
  id_map_free(story->rebuilt_from);
  id_map_free(story->last_change);
  id_map_free(story->final_graph);
  g_free(story);
}

Birth story_birth(const Story *story, TraceId node) {
  guint32 step = id_map_get(story->known, node);
  TraceId from = id_map_get(story->rebuilt_from, node);
  if (step == FROM_INPUT)
    return (Birth){BIRTH_INPUT};
  guint32 rebuild_step = from == TRACE_NONE
                             ? TRACE_NONE
                             : story_rebuild_step(story, resolver_find(story->resolver, from));
  if (step < FROM_ELSEWHERE && step <= rebuild_step)
    return (Birth){BIRTH_FIRING, step};
  return from == TRACE_NONE ? (Birth){BIRTH_UNKNOWN} : (Birth){BIRTH_REBUILD, rebuild_step, from};
}

const Resolution *story_fate(const Story *story, TraceId node) {
  const Resolution *own = resolver_find(story->resolver, node);
  return own != NULL ? own : resolver_find(story->resolver, id_map_get(story->rebuilt_from, node));
}

gboolean story_ends_with(const Story *story, TraceId node) {
  return id_map_has(story->final_graph, node);
}
