/* Following a node back to where it came from.
 *
 * The walk asks a pass's story how the node was born. If it was rebuilt, it goes on from the node
 * that was rebuilt. If a firing made it, it goes through any passes inside that firing, and on from
 * what the firing replaced. Once the node is part of the pass's input, it moves to the pass before.
 * From a kernel's first graph it moves to the pass of a schedule that made that very graph, since
 * other kernels and schedules share nodes with it by chance alone. Events come out newest first. */
#include "core/debug/dialects.h"
#include "core/debug/history/walks.h"

typedef struct {
  Trace *trace;
  const Courses *courses;
  GArray *events;
  TraceId node;
} Walk;

static void back_through_pass(Walk *walk, guint32 pass, guint32 step);

/* Goes through the passes that ran inside `pass` between its last firing and `step`. */
static void back_through_nested(Walk *walk, guint32 pass, guint32 step) {
  g_autoptr(GArray) passes = passes_leading_to(walk->trace, pass, step);
  for (guint i = passes->len; i-- > 0;) {
    const TracePass *child = trace_pass(walk->trace, ids_at(passes, i));
    if (graph_has(walk->trace, child->output, walk->node))
      back_through_pass(walk, ids_at(passes, i), child->end_step - 1);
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
  if ((role != ROLE_ELEMENT && role != ROLE_INDEX && role != ROLE_PICK) || node->n_src == 0)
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
  add_event(walk->trace, walk->events, walk->node == firing->after ? HOW_RESULT : HOW_INNER, step,
            walk->node);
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
      add_event(walk->trace, walk->events, HOW_REBUILT, birth.step, walk->node);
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

/* From the input of a nested pass, which its owner had or the helper that ran it built. */
static guint32 back_out_of_nested(Walk *walk, guint32 index) {
  const TracePass *child = trace_pass(walk->trace, index);
  guint32 owner = owner_of_pass(walk->trace, index);
  guint32 step = firing_from(walk->trace, owner, child->end_step);
  back_through_nested(walk, owner, child->first_step);
  g_autoptr(Story) story = story_new(walk->trace, owner, child->first_step - 1);
  if (story_birth(story, walk->node).kind == BIRTH_UNKNOWN &&
      step < trace_pass(walk->trace, owner)->end_step)
    back_into_replaced(walk, step);
  back_through_story(walk, story);
  return owner;
}

/* From the input of pass `later` through `earlier`, the one before it in `course`. */
static gboolean back_along_course(Walk *walk, const Course *course, guint32 earlier,
                                  guint32 later) {
  const TracePass *pass = trace_pass(walk->trace, earlier);
  TraceId input = trace_pass(walk->trace, later)->input, arrived = walk->node;
  if (pass->n_firings == 0 && !graph_has(walk->trace, pass->output, walk->node))
    back_through_nested(walk, earlier, pass->end_step);
  if (input != pass->output && walk->node == arrived) {
    TraceId like = counterpart_in_graph(walk->trace, walk->node, input, pass->output);
    if (like == TRACE_NONE)
      return FALSE;
    if (like != walk->node)
      add_arrival(walk->trace, walk->events, HOW_CARRIED, course, later, walk->node);
    walk->node = like;
  }
  back_through_pass(walk, earlier, pass->end_step - 1);
  return TRUE;
}

/* From the input of an outermost pass. Returns the earliest that it reaches. */
static guint32 back_through_stage(Walk *walk, guint32 index) {
  const Course *course = courses_find(walk->courses, index);
  gboolean is_last = course != NULL && index == ids_at(course->passes, course->passes->len - 1);
  if (is_last && course->ends_by_substitution &&
      graph_has(walk->trace, course_first_graph(walk->trace, course), walk->node))
    index = ids_at(course->passes, 0);
  for (guint i = course != NULL ? course->passes->len : 0; i-- > 0;) {
    guint32 earlier = ids_at(course->passes, i);
    if (earlier < index && !back_along_course(walk, course, earlier, index))
      return index;
    index = MIN(index, earlier);
  }
  const TraceGroup *group = trace_group(walk->trace, trace_pass(walk->trace, index)->group);
  for (guint32 i = index; i-- > group->first_pass && group->kernel == TRACE_NONE;) {
    const TracePass *pass = trace_pass(walk->trace, i);
    if (pass->depth == 0 && pass->n_firings > 0 && graph_has(walk->trace, pass->output, walk->node))
      back_through_pass(walk, index = i, pass->end_step - 1);
  }
  return index;
}

static guint32 back_from(Walk *walk, guint32 index, guint32 step) {
  back_through_pass(walk, index, step);
  while (trace_pass(walk->trace, index)->parent != TRACE_NONE)
    index = back_out_of_nested(walk, index);
  return back_through_stage(walk, index);
}

/* The first pass of a schedule to end with the kernel's body; or else the last one of the latest
 * schedule to have that body in its graph. TRACE_NONE if there is neither. */
static guint32 pass_that_made(const Walk *walk, const Course *kernel) {
  const Trace *trace = walk->trace;
  guint32 first = ids_at(kernel->passes, 0);
  for (guint32 i = 0; i < first; i++) {
    const TracePass *pass = trace_pass(trace, i);
    if (pass->depth > 0 && trace_group(trace, pass->group)->kernel == TRACE_NONE &&
        is_body_of(trace, kernel, pass->output))
      return i;
  }
  const TraceNode *root = trace_node(trace, course_first_graph(trace, kernel));
  for (guint i = walk->courses->schedules->len; i-- > 0 && root->n_src > 0;) {
    const Course *schedule = walk->courses->schedules->pdata[i];
    guint32 last = ids_at(schedule->passes, schedule->passes->len - 1);
    if (last < first && graph_has(trace, trace_pass(trace, last)->output, root->src[0]))
      return last;
  }
  return TRACE_NONE;
}

Sighting history_walk_back(Trace *trace, const Courses *courses, Sighting start, GArray *events) {
  Walk walk = {trace, courses, events, start.node};
  guint32 index = back_from(&walk, start.pass, start.step);
  const Course *course = courses_find(courses, index);
  gboolean begins_kernel = course != NULL && ids_at(course->passes, 0) == index &&
                           g_ptr_array_find(courses->kernels, course, NULL);
  guint32 maker = begins_kernel ? pass_that_made(&walk, course) : TRACE_NONE;
  if (maker != TRACE_NONE) {
    const TracePass *pass = trace_pass(trace, maker);
    TraceId root = course_first_graph(trace, course);
    add_arrival(trace, events, HOW_ENTERS, course, index, walk.node);
    if (walk.node == root && !graph_has(trace, pass->output, root))
      walk.node = trace_node(trace, root)->src[0];
    index = back_from(&walk, maker, pass->end_step - 1);
  }
  return (Sighting){walk.node, index, trace_pass(trace, index)->first_step - 1};
}
