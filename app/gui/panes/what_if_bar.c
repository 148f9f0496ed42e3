/* While the recipe differs from the one that was opened: how, and what that did to the firings, the
 * kernels' size, the time and the result. */
#include "app/gui/model/comparison.h"
#include "app/gui/panes/panes.h"
#include "app/gui/widgets/chores.h"

/* Typing recompiles at once, but runs only in a pause. */
enum { RUN_DELAY_MS = 300 };

struct _UopvizWhatIfBar {
  UopvizPane parent;
  GtkWidget *box, *keep_button;
  GtkLabel *change, *effect;
  UopvizJob *job;
  Contender baseline;
  guint timer;
};

G_DEFINE_FINAL_TYPE(UopvizWhatIfBar, uopviz_what_if_bar, UOPVIZ_TYPE_PANE)

static void show_effect(UopvizWhatIfBar *self, const char *more) {
  UopvizState *state = uopviz_pane_state(self);
  label_printf(self->effect, "Firings %u → %u · %s",
               trace_n_steps(document_trace(uopviz_state_baseline(state))),
               uopviz_state_last_step(state), more);
}

static void on_compared(gpointer owner, gpointer data, const GError *error) {
  UopvizWhatIfBar *self = owner;
  const Comparison *comparison = data;
  contender_copy(&self->baseline, &comparison->before);
  g_autofree char *before = comparison->before.result != NULL
                                ? format_milliseconds(comparison->before.run_ms)
                                : g_strdup("none");
  g_autofree char *after = format_milliseconds(comparison->after.run_ms);
  g_autofree char *effect =
      error != NULL
          ? g_strdup_printf("✗ does not run: %s", error->message)
          : g_strdup_printf("nodes %u → %u · time %s → %s · %s %s", comparison->before.nodes,
                            comparison->after.nodes, before, after,
                            comparison->same_result ? "✓" : "≠", comparison->verdict);
  show_effect(self, effect);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->effect), gtk_label_get_text(self->effect));
  uopviz_state_notify(uopviz_pane_state(self), CHANGED_RUN);
}

static gboolean compare(gpointer data) {
  UopvizWhatIfBar *self = data;
  UopvizState *state = uopviz_pane_state(self);
  self->timer = 0;
  comparison_start(self->job, uopviz_state_baseline(state), uopviz_state_document(state),
                   &self->baseline, on_compared);
  return G_SOURCE_REMOVE;
}

static void on_revert(UopvizWhatIfBar *self) {
  UopvizState *state = uopviz_pane_state(self);
  draft_revert(uopviz_state_draft(state));
  uopviz_state_replace(state, uopviz_state_baseline(state));
}

static void on_keep(UopvizWhatIfBar *self) {
  UopvizState *state = uopviz_pane_state(self);
  uopviz_state_set_baseline(state, uopviz_state_document(state));
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  UopvizWhatIfBar *self = UOPVIZ_WHAT_IF_BAR(pane);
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
  UOPVIZ_WHAT_IF_BAR(pane)->job = uopviz_state_new_job(state, pane, JOB_INTERRUPTS);
}

static void dispose(GObject *object) {
  UopvizWhatIfBar *self = UOPVIZ_WHAT_IF_BAR(object);
  g_clear_handle_id(&self->timer, g_source_remove);
  contender_clear(&self->baseline);
  G_OBJECT_CLASS(uopviz_what_if_bar_parent_class)->dispose(object);
}

static void uopviz_what_if_bar_class_init(UopvizWhatIfBarClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  UOPVIZ_PANE_CLASS(class)->update = update;
  uopviz_pane_class_set_template(class, "what-if-bar");
  gtk_widget_class_bind_template_child(widget, UopvizWhatIfBar, box);
  gtk_widget_class_bind_template_child(widget, UopvizWhatIfBar, keep_button);
  gtk_widget_class_bind_template_child(widget, UopvizWhatIfBar, change);
  gtk_widget_class_bind_template_child(widget, UopvizWhatIfBar, effect);
  gtk_widget_class_bind_template_callback(widget, on_revert);
  gtk_widget_class_bind_template_callback(widget, on_keep);
}

static void uopviz_what_if_bar_init(UopvizWhatIfBar *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
