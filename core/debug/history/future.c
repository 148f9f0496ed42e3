/* Following a node on to what it becomes.
 *
 * In each pass, the story gives its rebuilds and the firings on it. If the pass's output still
 * lacks it, a firing on a user dropped it. The walk then goes through the passes that ran inside
 * that firing, which is where a scheduler does its work; failing that, it goes on with the like
 * node that the firing added, if there is just one.
 *
 * Kernels share many nodes by chance, so the walk enters one only when the graph around the node is
 * that very kernel's body. Within a stage, events move forwards in steps. They go back only to a
 * schedule or a kernel that the compiler had kept from an earlier call. */
#include "core/debug/dialects.h"
#include "core/debug/history/walks.h"

typedef struct {
  Trace *trace;
  const Courses *courses;
  GArray *events;
  TraceId node;  /* TRACE_NONE once it has been removed */
  guint32 since; /* earlier events are its past */
  guint32 until;
  gboolean in_schedule;
  const Course *kernel; /* once it is known to be in the body of one; the schedule is then over */
} Walk;

static void through_pass(Walk *walk, guint32 index);

static gboolean goes_on(const Walk *walk) {
  return walk->node != TRACE_NONE && walk->kernel == NULL;
}

static void move_on(Walk *walk, How how, guint32 step, TraceId node) {
  if (step > walk->since) {
    add_event(walk->trace, walk->events, how, step, node);
    walk->since = step;
  }
  walk->node = node;
}

/* A walk as it was, to go back to after a pass whose result was thrown away. */
typedef struct {
  Walk walk;
  guint n_events;
} Checkpoint;

static Checkpoint checkpoint_of(const Walk *walk) {
  return (Checkpoint){*walk, walk->events->len};
}

static void go_back_to(Walk *walk, Checkpoint checkpoint) {
  *walk = checkpoint.walk;
  g_array_set_size(walk->events, checkpoint.n_events);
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

/* Nested passes */

static void note_body(Walk *walk, const TracePass *pass) {
  if (walk->in_schedule && goes_on(walk))
    walk->kernel = kernel_with_body(walk->trace, walk->courses, pass->output);
}

static gboolean is_used_from(const Walk *walk, const GArray *passes, guint position, TraceId goal,
                             TraceId node) {
  for (guint i = position; i < passes->len; i++)
    if (graph_has(walk->trace, trace_pass(walk->trace, ids_at(passes, i))->input, node))
      return TRUE;
  return graph_has(walk->trace, goal, node);
}

/* Goes through those that have the node, from `first` on, towards the graph `goal`. A pass after
 * which the old node is still in use, and the new one is not, was only a trial. */
static void through_nested(Walk *walk, const GArray *passes, guint32 first, TraceId goal) {
  for (guint i = 0; i < passes->len && goes_on(walk); i++) {
    const TracePass *pass = trace_pass(walk->trace, ids_at(passes, i));
    if (ids_at(passes, i) < first || !graph_has(walk->trace, pass->input, walk->node))
      continue;
    Checkpoint before = checkpoint_of(walk);
    through_pass(walk, ids_at(passes, i));
    note_body(walk, pass);
    if (walk->kernel == NULL && walk->node != before.walk.node &&
        (walk->node == TRACE_NONE || !is_used_from(walk, passes, i + 1, goal, walk->node)) &&
        is_used_from(walk, passes, i + 1, goal, before.walk.node))
      go_back_to(walk, before);
  }
}

/* A firing that only repeats an earlier one's result may have taken it from a cache. */
static guint32 first_alike(const Trace *trace, guint32 step) {
  const TraceFiring *firing = trace_firing(trace, step);
  guint32 count;
  const guint32 *steps = trace_steps_replacing(trace, firing->before, &count);
  for (guint32 i = 0; i < count && steps[i] < step; i++)
    if (trace_firing(trace, steps[i])->after == firing->after &&
        trace_firing(trace, steps[i])->rule == firing->rule)
      return steps[i];
  return step;
}

/* Returns whether the passes inside the firing tell what became of the node. */
static gboolean through_firing(Walk *walk, guint32 step) {
  Checkpoint before = checkpoint_of(walk);
  const TraceFiring *firing = trace_firing(walk->trace, step);
  g_autoptr(GArray) passes = passes_leading_to(walk->trace, firing->pass, step);
  guint32 earlier = passes->len == 0 && walk->in_schedule ? first_alike(walk->trace, step) : step;
  if (earlier != step) {
    g_array_unref(passes);
    passes = passes_leading_to(walk->trace, trace_firing(walk->trace, earlier)->pass, earlier);
    walk->since = 0;
  }
  through_nested(walk, passes, 0, firing->after);
  gboolean is_told =
      walk->node == TRACE_NONE
          ? walk->in_schedule
          : walk->kernel != NULL || graph_has(walk->trace, firing->after, walk->node);
  if (!is_told)
    go_back_to(walk, before);
  walk->since = MAX(walk->since, is_told ? step : 0);
  return is_told;
}

/* A tensor in memory, once a call has written it, is no node of that kernel but all of it. */
static gboolean enter_writer(Walk *walk) {
  TraceId memory = walk->node;
  while (trace_traits(walk->trace, memory)->family == FAMILY_SHAPE &&
         trace_node(walk->trace, memory)->n_src > 0)
    memory = trace_node(walk->trace, memory)->src[0];
  const TraceNode *after = trace_node(walk->trace, memory);
  if (!walk->in_schedule || trace_traits(walk->trace, memory)->role != ROLE_AFTER ||
      after->n_src < 2)
    return FALSE;
  const TraceNode *call = trace_node(walk->trace, after->src[after->n_src - 1]);
  walk->kernel =
      call->n_src > 0 ? kernel_with_body(walk->trace, walk->courses, call->src[0]) : NULL;
  if (walk->kernel != NULL)
    walk->node = course_first_graph(walk->trace, walk->kernel);
  return walk->kernel != NULL;
}

/* Passes */

/* Whether a firing gave one element or lane of the node. */
static gboolean picks_from(const Trace *trace, const TraceFiring *firing, TraceId node) {
  const TraceNode *before = trace_node(trace, firing->before);
  Role role = trace_traits(trace, firing->before)->role;
  return (role == ROLE_ELEMENT || role == ROLE_INDEX || role == ROLE_PICK) && before->n_src > 0 &&
         before->src[0] == node;
}

/* A view, or a vector of lanes, only arranges its sources. The first lane stands for them all. */
static TraceId arranged_by(const Trace *trace, TraceId id) {
  Family family = trace_traits(trace, id)->family;
  return (family == FAMILY_SHAPE || family == FAMILY_LANES) && trace_node(trace, id)->n_src > 0
             ? trace_node(trace, id)->src[0]
             : TRACE_NONE;
}

static void follow_dropping(Walk *walk, guint32 step, const Difference *difference) {
  const TraceFiring *firing = trace_firing(walk->trace, step);
  TraceId inner = arranged_by(walk->trace, walk->node);
  TraceId like = inner != TRACE_NONE && !ids_contain(difference->removed, inner)
                     ? TRACE_NONE
                     : counterpart_among(walk->trace, walk->node, difference->added);
  if (like == TRACE_NONE && inner == TRACE_NONE && picks_from(walk->trace, firing, walk->node))
    like = firing->after;
  /* What was just unwrapped, only to go in the same firing, says nothing. */
  if (walk->events->len > 0 &&
      g_array_index(walk->events, HistoryEvent, walk->events->len - 1).step == step &&
      g_array_index(walk->events, HistoryEvent, walk->events->len - 1).how == HOW_REPLACED)
    g_array_set_size(walk->events, walk->events->len - 1);
  gboolean unwraps = like == TRACE_NONE && inner != TRACE_NONE;
  like = unwraps ? inner : like;
  move_on(walk, like == TRACE_NONE ? HOW_REMOVED : HOW_REPLACED, step, like);
  walk->since -= unwraps;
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
    if (!ids_contain(difference.removed, walk->node))
      continue;
    if (!enter_writer(walk) && !through_firing(walk, step))
      follow_dropping(walk, step, &difference);
    return;
  }
  walk->node = TRACE_NONE;
}

static void through_pass(Walk *walk, guint32 index) {
  const TracePass *pass = trace_pass(walk->trace, index);
  if (pass->n_firings == 0)
    return;
  g_autoptr(Story) story = story_new(walk->trace, index, pass->end_step - 1);
  while (goes_on(walk)) {
    follow_firings(walk, story, pass->order);
    if (story_ends_with(story, walk->node)) {
      enter_writer(walk);
      return;
    }
    follow_removal(walk, index);
  }
}

/* From the end of a nested pass to that of its owner. */
static guint32 out_of_nested(Walk *walk, guint32 index) {
  const Trace *trace = walk->trace;
  guint32 owner = owner_of_pass(trace, index);
  guint32 step = firing_from(trace, owner, trace_pass(trace, index)->end_step);
  gboolean fires = step < trace_pass(trace, owner)->end_step;
  g_autoptr(GArray) passes = passes_leading_to(trace, owner, step);
  note_body(walk, trace_pass(trace, index));
  through_nested(walk, passes, index + 1, fires ? trace_firing(trace, step)->after : TRACE_NONE);
  through_pass(walk, owner);
  return owner;
}

/* Stages */

/* From the end of pass `earlier` through `later`, the next of `course`. */
static void along_course(Walk *walk, const Course *course, guint32 earlier, guint32 later) {
  const TracePass *last = trace_pass(walk->trace, earlier), *next = trace_pass(walk->trace, later);
  if (last->n_firings == 0 && last->output != next->input && last->end_step > walk->since + 1) {
    g_autoptr(GArray) passes = passes_leading_to(walk->trace, earlier, last->end_step);
    through_nested(walk, passes, 0, next->input);
  }
  if (goes_on(walk) && last->output != next->input) {
    TraceId like = counterpart_in_graph(walk->trace, walk->node, last->output, next->input);
    if (like != walk->node)
      add_arrival(walk->trace, walk->events, HOW_CARRIED, course, later, like);
    walk->node = like;
  }
  through_pass(walk, later);
}

/* From the end of one of its passes. Returns the last that it reaches. */
static guint32 through_course(Walk *walk, const Course *course, guint32 index) {
  for (guint i = 0; i + course->ends_by_substitution < course->passes->len && goes_on(walk); i++) {
    guint32 later = ids_at(course->passes, i);
    if (later > index && trace_pass(walk->trace, later)->first_step > walk->until)
      walk->node = TRACE_NONE;
    else if (later > index)
      along_course(walk, course, index, later);
    index = MAX(index, later);
  }
  return index;
}

/* An earlier schedule that began with what this pass has made, and so need not be made again. */
static const Course *schedule_from(const Walk *walk, guint32 index) {
  const TracePass *pass = trace_pass(walk->trace, index);
  for (guint i = 0; i < walk->courses->schedules->len && pass->input != pass->output; i++) {
    const Course *schedule = walk->courses->schedules->pdata[i];
    if (schedule->group < pass->group && course_first_graph(walk->trace, schedule) == pass->output)
      return schedule;
  }
  return NULL;
}

/* From the end of an outermost pass. Outside a course, it takes any pass that has the node. */
static guint32 through_stage(Walk *walk, guint32 index) {
  const Trace *trace = walk->trace;
  guint32 reached = index;
  for (guint32 i = index; goes_on(walk) && i < trace_n_passes(trace) &&
                          trace_pass(trace, i)->group == trace_pass(trace, reached)->group;
       i++) {
    if (i > index && (!walk->in_schedule || trace_pass(trace, i)->depth > 0 ||
                      !graph_has(trace, trace_pass(trace, i)->input, walk->node)))
      continue;
    if (i > index)
      through_pass(walk, i);
    const Course *course = courses_find(walk->courses, i);
    const Course *kept = schedule_from(walk, i);
    if (kept != NULL) {
      guint32 first = ids_at(kept->passes, 0);
      walk->since = trace_pass(trace, first)->first_step - 1;
      through_pass(walk, first);
      return through_course(walk, kept, first);
    }
    reached = i = course != NULL ? through_course(walk, course, i) : i;
  }
  return reached;
}

/* The first whose body is in the schedule's graph, and has the node. */
static const Course *kernel_around(const Walk *walk, TraceId schedule) {
  g_autoptr(IdMap) graph = id_map_of_graph(walk->trace, schedule);
  for (guint i = 0; i < walk->courses->kernels->len; i++) {
    const Course *kernel = walk->courses->kernels->pdata[i];
    TraceId root = course_first_graph(walk->trace, kernel);
    if (root != TRACE_NONE && trace_node(walk->trace, root)->n_src > 0 &&
        id_map_has(graph, trace_node(walk->trace, root)->src[0]) &&
        graph_has(walk->trace, root, walk->node))
      return kernel;
  }
  return NULL;
}

static void through_kernel(Walk *walk, const Course *kernel) {
  guint32 first = ids_at(kernel->passes, 0);
  walk->kernel = NULL;
  walk->in_schedule = FALSE;
  walk->since = trace_pass(walk->trace, first)->first_step - 1;
  add_arrival(walk->trace, walk->events, HOW_ENTERS, kernel, first, walk->node);
  through_pass(walk, first);
  through_course(walk, kernel, first);
}

/* A node of a graph in mid-pass may be a rebuild that the pass itself never made. */
static TraceId as_the_pass_met_it(Trace *trace, Sighting start) {
  g_autoptr(Story) story = story_new(trace, start.pass, start.step);
  const Resolution *fate = story_fate(story, start.node);
  return fate != NULL ? fate->node : start.node;
}

void history_walk_forward(Trace *trace, const Courses *courses, Sighting start, guint32 until,
                          GArray *events) {
  Walk walk = {trace, courses, events, as_the_pass_met_it(trace, start), start.step, until};
  guint32 index = start.pass;
  walk.in_schedule = trace_group(trace, trace_pass(trace, index)->group)->kernel == TRACE_NONE;
  through_pass(&walk, index);
  while (trace_pass(trace, index)->parent != TRACE_NONE)
    index = out_of_nested(&walk, index);
  index = through_stage(&walk, index);
  if (walk.in_schedule && goes_on(&walk))
    walk.kernel = kernel_around(&walk, trace_pass(trace, index)->output);
  if (walk.kernel != NULL)
    through_kernel(&walk, walk.kernel);
}
