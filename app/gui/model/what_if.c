/* Both versions are run. If their results differ, the new one is checked against the evaluator,
 * which tells a wrong result from rounding and from another program. Then both are timed. */
#include "app/gui/model/what_if.h"

#include "app/gui/model/comparison.h"
#include "app/gui/model/timing.h"

/* A program that took longer than this runs again only in a pause as long, since the next edit
 * would have to wait for it. */
enum { SLOW_RUN_MS = 300 };

struct _UopvizWhatIf {
  GObject parent;
  UopvizState *state;
  UopvizJob *job;
  Contender baseline;
  char *change, *effect;
  char *verdict, *sizes; /* of the last comparison */
  gdouble slower_ms;     /* negative if there is nothing to time */
  gboolean is_slow;      /* the last version that ran */
  Recipe *reverted;      /* what Revert took away, until the next change */
  guint timer;
};

G_DEFINE_FINAL_TYPE(UopvizWhatIf, uopviz_what_if, G_TYPE_OBJECT)

/* Takes `text`. */
static void set_text(char **field, char *text) {
  g_free(*field);
  *field = text;
}

/* Comparing */

static void show_outcome(UopvizWhatIf *self, const char *time) {
  set_text(&self->effect, time != NULL ? g_strjoin(" · ", self->verdict, time, self->sizes, NULL)
                                       : g_strjoin(" · ", self->verdict, self->sizes, NULL));
  g_signal_emit_by_name(self, "changed");
}

static void on_timed(gpointer self, gpointer timing, const GError *error) {
  g_autofree char *time =
      error == NULL ? timing_describe(timing) : g_strconcat("not timed: ", error->message, NULL);
  show_outcome(self, time);
}

static void finish_with_timing(gpointer owner, gpointer unused, const GError *error) {
  UopvizWhatIf *self = owner;
  uopviz_state_notify(self->state, CHANGED_RUN);
  if (self->slower_ms >= 0)
    timing_start(self->job, self->state, self->slower_ms, on_timed);
}

static void on_compared(gpointer owner, gpointer data, const GError *error) {
  UopvizWhatIf *self = owner;
  const Comparison *comparison = data;
  const Contender *before = &comparison->before;
  const Contender *after = &comparison->after;
  contender_copy(&self->baseline, before);
  self->is_slow = after->run_ms > SLOW_RUN_MS;
  set_text(&self->verdict, error != NULL
                               ? g_strdup_printf("✗ does not run: %s", error->message)
                               : g_strdup_printf("%s %s", comparison->same_result ? "✓" : "≠",
                                                 comparison->verdict));
  set_text(&self->sizes, g_strdup_printf("nodes %u → %u · firings %u → %u", before->nodes,
                                         after->nodes, trace_n_steps(before->document->trace),
                                         trace_n_steps(after->document->trace)));
  gboolean needs_timing = error == NULL && before->result != NULL && !comparison->same_code;
  self->slower_ms = needs_timing ? MAX(before->run_ms, after->run_ms) : -1;
  show_outcome(self, needs_timing ? "timing…" : comparison->same_code ? "same code" : NULL);
  if (error == NULL && !comparison->same_result) {
    uopviz_state_notify(self->state, CHANGED_RUN);
    uopviz_job_ask(self->job, after->document, "run", g_variant_new_parsed("{'check': <true>}"),
                   finish_with_timing);
  } else {
    finish_with_timing(self, NULL, NULL);
  }
}

static gboolean compare(gpointer data) {
  UopvizWhatIf *self = data;
  self->timer = 0;
  comparison_start(self->job, uopviz_state_baseline(self->state),
                   uopviz_state_document(self->state), &self->baseline, on_compared);
  return G_SOURCE_REMOVE;
}

/* Keeping and reverting */

/* Takes `recipe`, which may be NULL. */
static void set_reverted(UopvizWhatIf *self, Recipe *recipe) {
  g_clear_pointer(&self->reverted, recipe_free);
  self->reverted = recipe;
  uopviz_state_enable_action(self->state, "undo-revert", recipe != NULL);
}

static void revert(GSimpleAction *action, GVariant *unused, gpointer data) {
  UopvizWhatIf *self = data;
  Draft *draft = uopviz_state_draft(self->state);
  Recipe *edited = draft_replace(draft, draft->original);
  uopviz_state_replace(self->state, uopviz_state_baseline(self->state));
  set_reverted(self, edited);
  uopviz_state_offer_undo(self->state, "Changes reverted", "tab.undo-revert");
}

static void undo_revert(GSimpleAction *action, GVariant *unused, gpointer data) {
  UopvizWhatIf *self = data;
  recipe_free(draft_replace(uopviz_state_draft(self->state), self->reverted));
  uopviz_state_notify(self->state, CHANGED_DRAFT | CHANGED_SAVED);
}

static void keep(GSimpleAction *action, GVariant *unused, gpointer data) {
  UopvizWhatIf *self = data;
  uopviz_state_set_baseline(self->state, uopviz_state_document(self->state));
}

/* The object */

void uopviz_what_if_update(UopvizWhatIf *self, Changes changes) {
  UopvizState *state = self->state;
  if (changes & CHANGED_DRAFT)
    set_reverted(self, NULL);
  if (!(changes & (CHANGED_BASELINE | CHANGED_DRAFT | CHANGED_PROBLEM)))
    return;
  uopviz_job_cancel(self->job);
  g_clear_handle_id(&self->timer, g_source_remove);
  Draft *draft = uopviz_state_document(state) != NULL ? uopviz_state_draft(state) : NULL;
  set_text(&self->change, draft != NULL ? draft_describe(draft) : NULL);
  gboolean is_compiling = self->change != NULL && uopviz_state_is_loading(state);
  gboolean has_compiled =
      self->change != NULL && !is_compiling && uopviz_state_problem(state) == NULL;
  set_text(&self->effect, g_strdup(has_compiled ? "running…" : is_compiling ? "compiling…" : NULL));
  uopviz_state_enable_action(state, "revert", self->change != NULL);
  uopviz_state_enable_action(state, "keep", has_compiled);
  if (has_compiled)
    self->timer = g_timeout_add(self->is_slow ? SLOW_RUN_MS : 0, compare, self);
}

const char *uopviz_what_if_change(UopvizWhatIf *self) {
  return self->change;
}

const char *uopviz_what_if_effect(UopvizWhatIf *self) {
  return self->effect;
}

UopvizWhatIf *uopviz_what_if_new(UopvizState *state) {
  static const GActionEntry actions[] = {
      {"keep", keep}, {"revert", revert}, {"undo-revert", undo_revert}};
  UopvizWhatIf *self = g_object_new(uopviz_what_if_get_type(), NULL);
  self->state = state;
  self->job = uopviz_state_new_job(state, self, JOB_INTERRUPTS);
  g_action_map_add_action_entries(uopviz_state_actions(state), actions, G_N_ELEMENTS(actions),
                                  self);
  for (gsize i = 0; i < G_N_ELEMENTS(actions); i++)
    uopviz_state_enable_action(state, actions[i].name, FALSE);
  return self;
}

static void finalize(GObject *object) {
  UopvizWhatIf *self = UOPVIZ_WHAT_IF(object);
  g_clear_handle_id(&self->timer, g_source_remove);
  contender_clear(&self->baseline);
  g_free(self->change);
  g_free(self->effect);
  g_free(self->verdict);
  g_free(self->sizes);
  g_clear_pointer(&self->reverted, recipe_free);
  G_OBJECT_CLASS(uopviz_what_if_parent_class)->finalize(object);
}

static void uopviz_what_if_class_init(UopvizWhatIfClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  g_signal_new("changed", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 0);
}

static void uopviz_what_if_init(UopvizWhatIf *self) {
}
