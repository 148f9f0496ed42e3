/* Following a node back to where it came from.
 *
 * The walk asks a pass's story how the node was born. If it was rebuilt, it goes on from the node
 * that was rebuilt. If a firing made it, it goes through any passes inside that firing, and on from
 * what the firing replaced. Once the node is part of the pass's input, it moves to the pass before.
 * Events come out newest first. */
#include "core/debug/dialects.h"
#include "core/debug/history/walks.h"

typedef struct {
  Trace *trace;
  GArray *events;
  TraceId node;
} Walk;

static void back_through_pass(Walk *walk, guint32 pass, guint32 step);

/* The pass's own firing before `step`, or else the last step before the pass. */
static guint32 previous_firing(const Trace *trace, guint32 pass, guint32 step) {
  guint32 first = trace_pass(trace, pass)->first_step;
  while (--step >= first && trace_firing(trace, step)->pass != pass)
    continue;
  return step;
}

static guint32 next_firing(const Trace *trace, guint32 pass, guint32 step) {
  for (; step < trace_pass(trace, pass)->end_step; step++)
    if (trace_firing(trace, step)->pass == pass)
      return step;
  return TRACE_NONE;
}

static guint32 child_containing(const Trace *trace, guint32 parent, guint32 step) {
  guint32 pass = trace_firing(trace, step)->pass;
  while (trace_pass(trace, pass)->parent != parent)
    pass = trace_pass(trace, pass)->parent;
  return pass;
}

/* Goes through the passes that ran inside `pass` between its last firing and `step`. */
static void back_through_nested(Walk *walk, guint32 pass, guint32 step) {
  guint32 floor = previous_firing(walk->trace, pass, step);
  while (step - 1 > floor) {
    guint32 index = child_containing(walk->trace, pass, step - 1);
    const TracePass *child = trace_pass(walk->trace, index);
    if (graph_has(walk->trace, child->output, walk->node))
      back_through_pass(walk, index, child->end_step - 1);
    step = child->first_step;
  }
}

static gboolean was_there_before(const Story *story, TraceId node, guint32 step) {
  Birth birth = story_birth(story, node);
  return birth.kind == BIRTH_INPUT || (birth.kind != BIRTH_UNKNOWN && birth.step < step);
}

/* A part of a result stands for the like part of what was replaced, or else for all of it. */
static void back_into_replaced(Walk *walk, guint32 step) {
  const TraceFiring *firing = trace_firing(walk->trace, step);
  g_auto(Difference) difference = difference_between(walk->trace, firing->before, firing->after);
  TraceId like = walk->node == firing->after
                     ? TRACE_NONE
                     : counterpart_among(walk->trace, walk->node, difference.removed);
  walk->node = like != TRACE_NONE ? like : firing->before;
}

/* One element of a tensor owes more to that tensor than to the element that asked for it. */
static TraceId subscripted_tensor(const Trace *trace, TraceId id) {
  const TraceNode *node = trace_node(trace, id);
  Role role = trace_traits(trace, id)->role;
  if ((role != ROLE_ELEMENT && role != ROLE_INDEX) || node->n_src == 0)
    return TRACE_NONE;
  g_autofree char *name = infix_name(dialect_of(trace)->ops, trace_node(trace, node->src[0]));
  gboolean is_memory = name != NULL || trace_traits(trace, node->src[0])->role == ROLE_AFTER;
  return role == ROLE_INDEX && is_memory ? TRACE_NONE : node->src[0];
}

/* A firing that only hands on what its nested pass made, under the same rule, says nothing new. */
static void drop_if_echo(Walk *walk, guint position) {
  const HistoryEvent *outer = &g_array_index(walk->events, HistoryEvent, position),
                     *inner = outer + 1;
  if (position + 1 < walk->events->len && outer->how == HOW_INNER &&
      trace_firing(walk->trace, outer->step)->rule == trace_firing(walk->trace, inner->step)->rule)
    g_array_remove_index(walk->events, position);
}

static void back_through_firing(Walk *walk, const Story *story, guint32 step) {
  const TraceFiring *firing = trace_firing(walk->trace, step);
  guint position = walk->events->len;
  add_event(walk->events, walk->node == firing->after ? HOW_RESULT : HOW_INNER, step, walk->node);
  back_through_nested(walk, firing->pass, step);
  drop_if_echo(walk, position);
  if (was_there_before(story, walk->node, step))
    return;
  TraceId tensor = subscripted_tensor(walk->trace, walk->node);
  if (tensor != TRACE_NONE && was_there_before(story, tensor, step))
    walk->node = tensor;
  else
    back_into_replaced(walk, step);
}

/* Only a rewrite loop can lead back to a node. */
static void back_through_story(Walk *walk, const Story *story) {
  g_autoptr(IdMap) visited = id_map_new();
  while (id_map_add(visited, walk->node, TRUE)) {
    Birth birth = story_birth(story, walk->node);
    if (birth.kind == BIRTH_FIRING) {
      back_through_firing(walk, story, birth.step);
    } else if (birth.kind == BIRTH_REBUILD) {
      add_event(walk->events, HOW_REBUILT, birth.step, walk->node);
      walk->node = birth.from;
    }
  }
}

static void back_through_pass(Walk *walk, guint32 pass, guint32 step) {
  if (trace_pass(walk->trace, pass)->n_firings == 0)
    return;
  g_autoptr(Story) story = story_new(walk->trace, pass, step);
  back_through_story(walk, story);
}

/* From the input of a nested pass, which its parent had or the helper that ran it built. */
static void back_out_of_nested(Walk *walk, guint32 index) {
  const TracePass *child = trace_pass(walk->trace, index);
  guint32 step = next_firing(walk->trace, child->parent, child->end_step);
  back_through_nested(walk, child->parent, child->first_step);
  g_autoptr(Story) story = story_new(walk->trace, child->parent, child->first_step - 1);
  if (story_birth(story, walk->node).kind == BIRTH_UNKNOWN && step != TRACE_NONE)
    back_into_replaced(walk, step);
  back_through_story(walk, story);
}

/* Other kernels share constants and loops with this one by chance alone. */
static gboolean may_lead_to(const Trace *trace, const TracePass *earlier, guint32 group) {
  return earlier->depth == 0 &&
         (earlier->group == group || trace_group(trace, earlier->group)->kernel == TRACE_NONE);
}

/* A kernel's input may be a part of the schedule's output, wrapped in a root of its own. */
static void unwrap_kernel(Walk *walk, TraceId kernel, TraceId schedule) {
  const TraceNode *root = trace_node(walk->trace, kernel);
  if (walk->node == kernel && root->n_src > 0 && !graph_has(walk->trace, schedule, kernel) &&
      graph_has(walk->trace, schedule, root->src[0]))
    walk->node = root->src[0];
}

TraceId history_walk_back(Trace *trace, Sighting start, GArray *events) {
  Walk walk = {trace, events, start.node};
  guint32 index = start.pass;
  back_through_pass(&walk, index, start.step);
  for (; trace_pass(trace, index)->parent != TRACE_NONE; index = trace_pass(trace, index)->parent)
    back_out_of_nested(&walk, index);

  guint32 group = trace_pass(trace, index)->group;
  TraceId kernel = trace_pass(trace, trace_group(trace, group)->first_pass)->input;
  while (index-- > 0) {
    const TracePass *pass = trace_pass(trace, index);
    if (!may_lead_to(trace, pass, group))
      continue;
    unwrap_kernel(&walk, kernel, pass->output);
    if (pass->n_firings > 0 && graph_has(trace, pass->output, walk.node))
      back_through_pass(&walk, index, pass->end_step - 1);
  }
  return walk.node;
}
