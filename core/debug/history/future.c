/* Following a node on to what it becomes.
 *
 * In each pass, the story gives its rebuilds and the firings on it. If the pass's output still
 * lacks it, a firing on a user dropped it, and the walk goes on with the like node that this firing
 * added, if there is just one. Events only ever move forwards in steps. */
#include "core/debug/history/walks.h"

typedef struct {
  Trace *trace;
  GArray *events;
  TraceId node;  /* TRACE_NONE once it has been removed */
  guint32 since; /* earlier events are its past */
} Walk;

static void move_on(Walk *walk, How how, guint32 step, TraceId node) {
  if (step > walk->since) {
    add_event(walk->events, how, step, node);
    walk->since = step;
  }
  walk->node = node;
}

static void follow_firings(Walk *walk, const Story *story, PassOrder order) {
  g_autoptr(IdMap) visited = id_map_new();
  for (const Resolution *fate;
       (fate = story_fate(story, walk->node)) != NULL && id_map_add(visited, fate->node, TRUE);) {
    if (fate->rebuilt != walk->node)
      move_on(walk, HOW_REBUILT, story_rebuild_step(story, fate), fate->rebuilt);
    if (fate->step == TRACE_NONE)
      return;
    move_on(walk, HOW_REPLACED, fate->step, trace_firing(walk->trace, fate->step)->after);
    if (order == ORDER_POST_ONCE || order == ORDER_PRE_ONCE)
      return;
  }
}

/* The node is not in the pass's output, so the last firing to drop it took it away, though perhaps
 * to build its like. */
static void follow_removal(Walk *walk, guint32 index) {
  const TracePass *pass = trace_pass(walk->trace, index);
  for (guint32 step = pass->end_step - 1; step >= pass->first_step && step > walk->since; step--) {
    const TraceFiring *firing = trace_firing(walk->trace, step);
    if (firing->pass != index || firing->before < walk->node)
      continue;
    g_auto(Difference) difference = difference_between(walk->trace, firing->before, firing->after);
    if (ids_contain(difference.removed, walk->node)) {
      TraceId like = counterpart_among(walk->trace, walk->node, difference.added);
      move_on(walk, like == TRACE_NONE ? HOW_REMOVED : HOW_REPLACED, step, like);
      return;
    }
  }
  walk->node = TRACE_NONE;
}

static void through_pass(Walk *walk, guint32 index) {
  const TracePass *pass = trace_pass(walk->trace, index);
  if (pass->n_firings == 0)
    return;
  g_autoptr(Story) story = story_new(walk->trace, index, pass->end_step - 1);
  while (walk->node != TRACE_NONE) {
    follow_firings(walk, story, pass->order);
    if (story_ends_with(story, walk->node))
      return;
    follow_removal(walk, index);
  }
}

/* A node of a graph in mid-pass may be a rebuild that the pass itself never made. */
static TraceId as_the_pass_met_it(Trace *trace, Sighting start) {
  g_autoptr(Story) story = story_new(trace, start.pass, start.step);
  const Resolution *fate = story_fate(story, start.node);
  return fate != NULL ? fate->node : start.node;
}

void history_walk_forward(Trace *trace, Sighting start, GArray *events) {
  Walk walk = {trace, events, as_the_pass_met_it(trace, start), start.step};
  guint32 index = start.pass;
  through_pass(&walk, index);
  while (trace_pass(trace, index)->parent != TRACE_NONE) {
    index = trace_pass(trace, index)->parent;
    through_pass(&walk, index);
  }
  /* From the schedule, it goes on in the first kernel that has it. */
  for (guint32 group = trace_pass(trace, index)->group;
       ++index < trace_n_passes(trace) && walk.node != TRACE_NONE;) {
    const TracePass *pass = trace_pass(trace, index);
    if (pass->group != group && trace_group(trace, group)->kernel != TRACE_NONE)
      break;
    if (pass->depth == 0 && graph_has(trace, pass->input, walk.node)) {
      group = pass->group;
      through_pass(&walk, index);
    }
  }
}
