/* While the recipe differs from the one that was opened: how, and what that did to the firings, the
 * kernels' size, the time and the result. */
#include "app/gui/model/comparison.h"
#include "app/gui/model/timing.h"
#include "app/gui/panes/panes.h"
#include "app/gui/widgets/label.h"

/* Typing recompiles at once, but runs only in a pause. */
enum { RUN_DELAY_MS = 300 };

struct _UopvizWhatIfBar {
  UopvizPane parent;
  GtkWidget *box, *keep_button;
  GtkLabel *change, *effect;
  UopvizJob *job;
  Contender baseline;
  char *outcome;    /* of the last comparison, but for the time */
  Recipe *reverted; /* what Revert took away, until the next change */
  guint timer;
};

G_DEFINE_FINAL_TYPE(UopvizWhatIfBar, uopviz_what_if_bar, UOPVIZ_TYPE_PANE)

static void show_effect(UopvizWhatIfBar *self, const char *more) {
  UopvizState *state = uopviz_pane_state(self);
  label_printf(self->effect, "Firings %u → %u · %s",
               trace_n_steps(uopviz_state_baseline(state)->trace), uopviz_state_last_step(state),
               more);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->effect), gtk_label_get_text(self->effect));
}

static void show_outcome(UopvizWhatIfBar *self, const char *time) {
  g_autofree char *effect = g_strjoin(" · ", self->outcome, time, NULL);
  show_effect(self, effect);
}

static void on_timed(gpointer self, gpointer timing, const GError *error) {
  g_autofree char *time =
      error == NULL ? timing_describe(timing) : g_strconcat("not timed: ", error->message, NULL);
  show_outcome(self, time);
}

static void on_compared(gpointer owner, gpointer data, const GError *error) {
  UopvizWhatIfBar *self = owner;
  const Comparison *comparison = data;
  const Contender *before = &comparison->before;
  const Contender *after = &comparison->after;
  contender_copy(&self->baseline, before);
  g_free(self->outcome);
  self->outcome = error != NULL
                      ? g_strdup_printf("✗ does not run: %s", error->message)
                      : g_strdup_printf("nodes %u → %u · %s %s", before->nodes, after->nodes,
                                        comparison->same_result ? "✓" : "≠", comparison->verdict);
  gboolean needs_timing = error == NULL && before->result != NULL && !comparison->same_code;
  show_outcome(self, needs_timing ? "timing…" : comparison->same_code ? "same code" : NULL);
  uopviz_state_notify(uopviz_pane_state(self), CHANGED_RUN);
  if (needs_timing)
    timing_start(self->job, before->document, after->document, MAX(before->run_ms, after->run_ms),
                 on_timed);
}

static gboolean compare(gpointer data) {
  UopvizWhatIfBar *self = data;
  UopvizState *state = uopviz_pane_state(self);
  self->timer = 0;
  comparison_start(self->job, uopviz_state_baseline(state), uopviz_state_document(state),
                   &self->baseline, on_compared);
  return G_SOURCE_REMOVE;
}

/* Takes `recipe`, which may be NULL. */
static void set_reverted(UopvizWhatIfBar *self, Recipe *recipe) {
  g_clear_pointer(&self->reverted, recipe_free);
  self->reverted = recipe;
  uopviz_state_enable_action(uopviz_pane_state(self), "undo-revert", recipe != NULL);
}

static void on_revert(UopvizWhatIfBar *self) {
  UopvizState *state = uopviz_pane_state(self);
  Draft *draft = uopviz_state_draft(state);
  Recipe *edited = draft_replace(draft, draft->original);
  uopviz_state_replace(state, uopviz_state_baseline(state));
  set_reverted(self, edited);
  uopviz_state_offer_undo(state, "Changes reverted", "tab.undo-revert");
}

static void undo_revert(GSimpleAction *action, GVariant *unused, gpointer data) {
  UopvizWhatIfBar *self = data;
  UopvizState *state = uopviz_pane_state(self);
  recipe_free(draft_replace(uopviz_state_draft(state), self->reverted));
  uopviz_state_notify(state, CHANGED_DRAFT | CHANGED_SAVED);
}

static void on_keep(UopvizWhatIfBar *self) {
  UopvizState *state = uopviz_pane_state(self);
  uopviz_state_set_baseline(state, uopviz_state_document(state));
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  UopvizWhatIfBar *self = UOPVIZ_WHAT_IF_BAR(pane);
  if (changes & CHANGED_DRAFT)
    set_reverted(self, NULL);
  if (!(changes & (CHANGED_BASELINE | CHANGED_DRAFT | CHANGED_PROBLEM)))
    return;
  uopviz_job_cancel(self->job);
  g_clear_handle_id(&self->timer, g_source_remove);
  Draft *draft = uopviz_state_document(state) != NULL ? uopviz_state_draft(state) : NULL;
  g_autofree char *change = draft != NULL ? draft_describe(draft) : NULL;
  gtk_widget_set_visible(self->box, change != NULL);
  if (change == NULL)
    return;
  label_printf(self->change, "What if: %s", change);
  gtk_widget_set_sensitive(self->keep_button,
                           !uopviz_state_is_loading(state) && uopviz_state_problem(state) == NULL);
  if (uopviz_state_is_loading(state)) {
    label_show(self->effect, "Compiling…");
  } else if (uopviz_state_problem(state) != NULL) {
    label_show(self->effect, "It does not compile");
  } else {
    show_effect(self, "running…");
    self->timer = g_timeout_add(RUN_DELAY_MS, compare, self);
  }
}

static void attach(UopvizPane *pane, UopvizState *state) {
  uopviz_pane_add_actions(pane, &(GActionEntry){"undo-revert", undo_revert}, 1);
  set_reverted(UOPVIZ_WHAT_IF_BAR(pane), NULL);
  UOPVIZ_WHAT_IF_BAR(pane)->job = uopviz_state_new_job(state, pane, JOB_INTERRUPTS);
}

static void dispose(GObject *object) {
  UopvizWhatIfBar *self = UOPVIZ_WHAT_IF_BAR(object);
  g_clear_handle_id(&self->timer, g_source_remove);
  contender_clear(&self->baseline);
  g_clear_pointer(&self->outcome, g_free);
  g_clear_pointer(&self->reverted, recipe_free);
  G_OBJECT_CLASS(uopviz_what_if_bar_parent_class)->dispose(object);
}

static void uopviz_what_if_bar_class_init(UopvizWhatIfBarClass *class) {
  G_OBJECT_CLASS(class)->dispose = dispose;
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  UOPVIZ_PANE_CLASS(class)->update = update;
  TEMPLATE(class, UopvizWhatIfBar, "what-if-bar", CHILD(box), CHILD(keep_button), CHILD(change),
           CHILD(effect), HANDLER(on_revert), HANDLER(on_keep));
}

static void uopviz_what_if_bar_init(UopvizWhatIfBar *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
