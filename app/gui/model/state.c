#include "app/gui/model/state.h"

#include "app/gui/model/follow.h"
#include "core/debug/dialects.h"
#include "core/debug/history/history.h"
#include "viz/compose/trace_cache.h"

enum { MAX_TRAIL = 200 };

struct _UopvizState {
  GObject parent;
  WorkerPool *workers;
  GSettings *settings;
  GSimpleActionGroup *actions;

  Document *document, *baseline;
  TraceCache *cache;
  Draft *draft;
  Marks *marks;
  char *problem;
  gboolean loading, opens_on_kernels;

  Place place;
  GArray *trails[2]; /* Place, by TrailDirection */

  TraceId node;
  guint32 node_step; /* whose graph `node` is in; it lags while the follower works */
  UopvizJob *follower;
  GHashTable *values;
};

G_DEFINE_FINAL_TYPE(UopvizState, uopviz_state, G_TYPE_OBJECT)

void uopviz_state_notify(UopvizState *self, Changes changes) {
  if (changes & (CHANGED_DRAFT | CHANGED_PROBLEM))
    self->loading = (changes & CHANGED_DRAFT) != 0;
  g_signal_emit_by_name(self, "changed", (guint)changes);
}

void uopviz_state_toast(UopvizState *self, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_signal_emit_by_name(self, "toast", text, NULL);
}

void uopviz_state_offer_undo(UopvizState *self, const char *text, const char *action) {
  g_signal_emit_by_name(self, "toast", text, action);
}

GSettings *uopviz_state_settings(UopvizState *self) {
  return self->settings;
}

GActionMap *uopviz_state_actions(UopvizState *self) {
  return G_ACTION_MAP(self->actions);
}

void uopviz_state_enable_action(UopvizState *self, const char *name, gboolean enabled) {
  GAction *action = g_action_map_lookup_action(G_ACTION_MAP(self->actions), name);
  g_simple_action_set_enabled(G_SIMPLE_ACTION(action), enabled);
}

UopvizJob *uopviz_state_new_job(UopvizState *self, gpointer owner, JobPolicy policy) {
  return uopviz_job_new(owner, self->workers, policy);
}

/* The document */

Document *uopviz_state_document(UopvizState *self) {
  return self->document;
}

Trace *uopviz_state_trace(UopvizState *self) {
  return self->document != NULL ? self->document->trace : NULL;
}

TraceCache *uopviz_state_cache(UopvizState *self) {
  return self->cache;
}

Document *uopviz_state_baseline(UopvizState *self) {
  return self->baseline;
}

Draft *uopviz_state_draft(UopvizState *self) {
  return self->draft;
}

Marks *uopviz_state_marks(UopvizState *self) {
  return self->marks;
}

static void set_document(Document **field, Document *document) {
  g_autoptr(Document) previous = *field;
  *field = document != NULL ? document_ref(document) : NULL;
}

/* Steps and nodes mean nothing in another trace. */
static void show_document(UopvizState *self, Document *document, Place place) {
  set_document(&self->document, document);
  g_clear_pointer(&self->cache, trace_cache_unref);
  self->cache = document != NULL ? trace_cache_new(document->trace) : NULL;
  self->place = (Place){MIN(place.step, uopviz_state_last_step(self)), place.pass};
  self->node = TRACE_NONE;
  uopviz_job_cancel(self->follower);
  g_array_set_size(self->trails[TRAIL_BACK], 0);
  g_array_set_size(self->trails[TRAIL_FORWARD], 0);
  g_clear_pointer(&self->values, g_hash_table_unref);
  g_clear_pointer(&self->problem, g_free);
  uopviz_state_notify(self, CHANGED_ALL & ~CHANGED_DRAFT);
}

static gboolean has_several_kernels(const Trace *trace) {
  guint count = 0;
  for (guint32 i = 0; i < trace_n_groups(trace); i++)
    count += trace_group(trace, i)->kernel != TRACE_NONE;
  return count > 1;
}

gboolean uopviz_state_opens_on_kernels(UopvizState *self) {
  return self->opens_on_kernels;
}

void uopviz_state_open(UopvizState *self, Document *document, Draft *draft, gint64 step) {
  guint32 saved_step = 0;
  g_clear_pointer(&self->draft, draft_free);
  self->draft = draft;
  marks_free(self->marks);
  self->marks = document != NULL ? marks_read(document->trace, &saved_step) : marks_new();
  self->opens_on_kernels =
      document != NULL && step < 0 && saved_step == 0 && has_several_kernels(document->trace);
  set_document(&self->baseline, document);
  show_document(self, document,
                (Place){step >= 0 ? (guint32)MIN(step, G_MAXUINT32) : saved_step, TRACE_NONE});
}

void uopviz_state_replace(UopvizState *self, Document *document) {
  Place place = {0, TRACE_NONE};
  if (self->document != NULL) {
    place = stepping_carry_place(uopviz_state_trace(self), self->place, document->trace);
    marks_carry(self->marks, uopviz_state_trace(self), document->trace);
  }
  if (self->draft == NULL)
    set_document(&self->baseline, document);
  show_document(self, document, place);
}

void uopviz_state_set_baseline(UopvizState *self, Document *document) {
  set_document(&self->baseline, document);
  draft_adopt(self->draft, document->recipe);
  uopviz_state_notify(self, CHANGED_BASELINE);
}

const char *uopviz_state_problem(UopvizState *self) {
  return self->problem;
}

void uopviz_state_set_problem(UopvizState *self, const char *problem) {
  g_free(self->problem);
  self->problem = g_utf8_make_valid(problem, -1);
  uopviz_state_notify(self, CHANGED_PROBLEM);
}

gboolean uopviz_state_is_loading(UopvizState *self) {
  return self->loading;
}

const char *uopviz_state_why_no_recipe(UopvizState *self) {
  if (self->document == NULL)
    return "Nothing has been compiled yet.";
  if (self->document->recipe != NULL)
    return NULL;
  const Dialect *dialect = dialect_of(uopviz_state_trace(self));
  if (dialect == &own_dialect)
    return "This trace has lost the kernel and options that made it.";
  g_autofree char *reason = g_strconcat(
      dialect->producer, " recorded this trace, and uopviz cannot run its rules.", NULL);
  return g_intern_string(reason);
}

gboolean uopviz_state_is_unsaved(UopvizState *self) {
  return self->marks->unsaved ||
         (self->draft != NULL && g_hash_table_size(self->draft->unsaved) > 0);
}

/* The selection */

TraceId uopviz_state_node(UopvizState *self) {
  return self->node;
}

static void select_node(UopvizState *self, TraceId node, Changes changes) {
  self->node_step = self->place.step;
  if (node == self->node)
    return;
  self->node = node;
  uopviz_state_notify(self, changes);
}

void uopviz_state_pick(UopvizState *self, TraceId node) {
  uopviz_job_cancel(self->follower);
  select_node(self, node, CHANGED_NODE | CHANGED_PICK);
}

static void on_renamed(gpointer self, gpointer data, const GError *error) {
  const Follow *follow = data;
  if (follow->counterpart != TRACE_NONE ||
      !history_may_return(follow->trace, follow->from, follow->to))
    select_node(self, follow->counterpart, CHANGED_NODE);
}

static void pick_counterpart(gpointer self, gpointer data, const GError *error) {
  const Follow *follow = data;
  uopviz_state_pick(self, follow->counterpart != TRACE_NONE ? follow->counterpart : follow->node);
}

static void pick_counterpart_or_jump(gpointer self, gpointer data, const GError *error) {
  const Follow *follow = data;
  if (follow->counterpart == TRACE_NONE)
    uopviz_state_jump(self, follow->from);
  pick_counterpart(self, data, error);
}

void uopviz_state_pick_from(UopvizState *self, TraceId node, guint32 step, IfGone if_gone) {
  follow_start(self->follower, uopviz_state_trace(self), node, step, self->place.step,
               if_gone == JUMP_IF_GONE ? pick_counterpart_or_jump : pick_counterpart);
}

GHashTable *uopviz_state_values(UopvizState *self) {
  return self->values;
}

void uopviz_state_set_values(UopvizState *self, GHashTable *values) {
  g_clear_pointer(&self->values, g_hash_table_unref);
  self->values = values != NULL ? g_hash_table_ref(values) : NULL;
  uopviz_state_notify(self, CHANGED_VALUES);
}

/* The place */

guint32 uopviz_state_step(UopvizState *self) {
  return self->place.step;
}

Place uopviz_state_place(UopvizState *self) {
  return self->place;
}

gboolean uopviz_state_shows_pass(UopvizState *self) {
  return self->place.pass != TRACE_NONE;
}

guint32 uopviz_state_pass(UopvizState *self) {
  return self->document != NULL ? place_pass(self->document->trace, self->place) : TRACE_NONE;
}

const TraceGroup *uopviz_state_group(UopvizState *self) {
  const Trace *trace = uopviz_state_trace(self);
  guint32 pass = uopviz_state_pass(self);
  return pass != TRACE_NONE ? trace_group(trace, trace_pass(trace, pass)->group) : NULL;
}

guint32 uopviz_state_last_step(UopvizState *self) {
  return self->document != NULL ? trace_n_steps(uopviz_state_trace(self)) : 0;
}

const TraceRule *uopviz_state_rule(UopvizState *self) {
  Trace *trace = uopviz_state_trace(self);
  guint32 step = uopviz_state_shows_pass(self) ? 0 : self->place.step;
  return step > 0 ? trace_rule(trace, trace_firing(trace, step)->rule) : NULL;
}

static gboolean is_at(UopvizState *self, Place place) {
  return place.step == self->place.step && place.pass == self->place.pass;
}

static void move_to(UopvizState *self, Place place) {
  if (!is_at(self, place)) {
    self->place = place;
    if (self->node != TRACE_NONE)
      follow_start(self->follower, uopviz_state_trace(self), self->node, self->node_step,
                   place.step, on_renamed);
    else
      uopviz_job_cancel(self->follower);
    uopviz_state_notify(self, CHANGED_STEP);
  }
  g_signal_emit_by_name(self, "visited");
}

static void leave_trail(UopvizState *self, TrailDirection direction) {
  GArray *trail = self->trails[direction];
  if (trail->len == MAX_TRAIL)
    g_array_remove_index(trail, 0);
  g_array_append_val(trail, self->place);
}

static void jump_to(UopvizState *self, Place place) {
  if (!is_at(self, place)) {
    leave_trail(self, TRAIL_BACK);
    g_array_set_size(self->trails[TRAIL_FORWARD], 0);
  }
  move_to(self, place);
}

static Place place_of_step(UopvizState *self, gint64 step) {
  return (Place){(guint32)CLAMP(step, 0, (gint64)uopviz_state_last_step(self)), TRACE_NONE};
}

void uopviz_state_move(UopvizState *self, gint64 step) {
  move_to(self, place_of_step(self, step));
}

void uopviz_state_jump(UopvizState *self, gint64 step) {
  jump_to(self, place_of_step(self, step));
}

void uopviz_state_jump_to_pass(UopvizState *self, guint32 pass) {
  jump_to(self, place_of_pass(uopviz_state_trace(self), pass));
}

void uopviz_state_jump_to_group(UopvizState *self, guint32 group) {
  const Trace *trace = uopviz_state_trace(self);
  if (group < trace_n_groups(trace) && trace_group(trace, group)->n_passes > 0)
    uopviz_state_jump_to_pass(self, trace_group(trace, group)->first_pass);
  else
    uopviz_state_toast(self, "The trace does not hold the passes that made this");
}

void uopviz_state_jump_to_kernel(UopvizState *self, guint32 kernel) {
  const Trace *trace = uopviz_state_trace(self);
  guint32 group = kernel != TRACE_NONE ? 0 : TRACE_NONE;
  while (group < trace_n_groups(trace) && trace_group(trace, group)->kernel != kernel)
    group++;
  uopviz_state_jump_to_group(self, group);
}

gboolean uopviz_state_can_retrace(UopvizState *self, TrailDirection direction) {
  return self->trails[direction]->len > 0;
}

void uopviz_state_retrace(UopvizState *self, TrailDirection direction) {
  GArray *trail = self->trails[direction];
  if (trail->len == 0)
    return;
  Place place = g_array_index(trail, Place, trail->len - 1);
  g_array_set_size(trail, trail->len - 1);
  leave_trail(self, direction == TRAIL_BACK ? TRAIL_FORWARD : TRAIL_BACK);
  move_to(self, place);
}

/* The object */

static void on_settings_changed(UopvizState *self) {
  uopviz_state_notify(self, CHANGED_SETTINGS);
}

UopvizState *uopviz_state_new(WorkerPool *workers, GSettings *settings) {
  UopvizState *self = g_object_new(UOPVIZ_TYPE_STATE, NULL);
  self->workers = worker_pool_ref(workers);
  self->settings = g_object_ref(settings);
  self->follower = uopviz_job_new(self, workers, JOB_WAITS);
  g_signal_connect_object(settings, "changed", G_CALLBACK(on_settings_changed), self,
                          G_CONNECT_SWAPPED);
  return self;
}

static void finalize(GObject *object) {
  UopvizState *self = UOPVIZ_STATE(object);
  worker_pool_unref(self->workers);
  g_object_unref(self->settings);
  g_object_unref(self->actions);
  g_clear_pointer(&self->document, document_unref);
  g_clear_pointer(&self->baseline, document_unref);
  g_clear_pointer(&self->cache, trace_cache_unref);
  g_clear_pointer(&self->draft, draft_free);
  g_clear_pointer(&self->values, g_hash_table_unref);
  marks_free(self->marks);
  g_free(self->problem);
  g_array_unref(self->trails[TRAIL_BACK]);
  g_array_unref(self->trails[TRAIL_FORWARD]);
  G_OBJECT_CLASS(uopviz_state_parent_class)->finalize(object);
}

static void uopviz_state_class_init(UopvizStateClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  g_signal_new("changed", UOPVIZ_TYPE_STATE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
               G_TYPE_UINT);
  g_signal_new("visited", UOPVIZ_TYPE_STATE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
               0);
  g_signal_new("toast", UOPVIZ_TYPE_STATE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
               G_TYPE_STRING, G_TYPE_STRING);
}

static void uopviz_state_init(UopvizState *self) {
  self->actions = g_simple_action_group_new();
  self->marks = marks_new();
  self->loading = TRUE;
  self->place.pass = self->node = TRACE_NONE;
  self->trails[TRAIL_BACK] = g_array_new(FALSE, FALSE, sizeof(Place));
  self->trails[TRAIL_FORWARD] = g_array_new(FALSE, FALSE, sizeof(Place));
}
