#include "app/gui/panes/versions_pane.h"

#include "app/gui/model/timing.h"
#include "app/gui/model/versions.h"
#include "app/gui/widgets/code_view.h"
#include "app/gui/widgets/heat_gutter.h"
#include "app/gui/widgets/label.h"
#include "app/gui/widgets/progress.h"

struct _UopvizVersionsPane {
  UopvizPane parent;
  GtkLabel *before_heading, *after_heading;
  UopvizCodeView *before_nest, *after_nest, *before_code, *after_code;
  UopvizJob *reader, *sampler;
  guint32 kernel;
  const char *language, *highlighting;
};

G_DEFINE_FINAL_TYPE(UopvizVersionsPane, uopviz_versions_pane, UOPVIZ_TYPE_PANE)

static void show_heading(GtkLabel *label, const char *when, const Version *version) {
  label_printf(label, "%s: %s", when,
               version->options != NULL ? version->options : "no such kernel");
  gtk_widget_set_tooltip_text(GTK_WIDGET(label), gtk_label_get_text(label));
}

static void show_text(UopvizCodeView *view, const VersionText *text, MarkKind kind) {
  uopviz_code_view_set_text(view, text->text->str);
  uopviz_code_view_mark_lines(view, kind, text->changed);
  heat_gutter_show(view, text->heat);
}

/* Marks the row of the new version's hottest line in both, which brings it into view. */
static void show_hottest_row(UopvizCodeView *before, UopvizCodeView *after, const GArray *heat) {
  g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(guint));
  gdouble greatest = 0;
  for (guint row = 0; heat != NULL && row < heat->len; row++) {
    if (g_array_index(heat, LineHeat, row).share > greatest) {
      greatest = g_array_index(heat, LineHeat, row).share;
      g_array_append_val(g_array_set_size(rows, 0), row);
    }
  }
  uopviz_code_view_mark_lines(before, MARK_LINKED, rows);
  uopviz_code_view_mark_lines(after, MARK_LINKED, rows);
}

static void on_read(gpointer owner, gpointer data, const GError *error) {
  UopvizVersionsPane *self = owner;
  const Version *before = &((Versions *)data)->sides[0];
  const Version *after = &((Versions *)data)->sides[1];
  show_heading(self->before_heading, "Before", before);
  show_heading(self->after_heading, "Now", after);
  uopviz_code_view_set_language(self->before_code, self->highlighting);
  uopviz_code_view_set_language(self->after_code, self->highlighting);
  show_text(self->before_nest, &before->nest, MARK_REMOVED);
  show_text(self->after_nest, &after->nest, MARK_ADDED);
  show_text(self->before_code, &before->code, MARK_REMOVED);
  show_text(self->after_code, &after->code, MARK_ADDED);
  show_hottest_row(self->before_code, self->after_code, after->code.heat);
}

static void read_texts(UopvizVersionsPane *self) {
  UopvizState *state = uopviz_pane_state(self);
  versions_start(self->reader, uopviz_state_baseline(state), uopviz_state_document(state),
                 self->kernel, self->language, on_read);
}

static void on_sampled(gpointer self, gpointer data, const GError *error) {
  read_texts(self);
}

void uopviz_versions_pane_show(UopvizVersionsPane *self, guint32 kernel, const char *language,
                               const char *highlighting) {
  UopvizState *state = uopviz_pane_state(self);
  self->kernel = kernel;
  self->language = language;
  self->highlighting = highlighting;
  read_texts(self);
  versions_sample(self->sampler, uopviz_state_baseline(state), uopviz_state_document(state),
                  timing_threads(state), on_sampled);
}

void uopviz_versions_pane_stop(UopvizVersionsPane *self) {
  uopviz_job_cancel(self->reader);
  uopviz_job_cancel(self->sampler);
}

static void attach(UopvizPane *pane, UopvizState *state) {
  UopvizVersionsPane *self = UOPVIZ_VERSIONS_PANE(pane);
  self->reader = uopviz_state_new_job(state, self, JOB_INTERRUPTS);
  self->sampler = uopviz_state_new_job(state, self, JOB_INTERRUPTS);
  widget_dim_while_slow(self, self->reader);
}

static void uopviz_versions_pane_class_init(UopvizVersionsPaneClass *class) {
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  TEMPLATE(class, UopvizVersionsPane, "versions-pane", CHILD(before_heading), CHILD(after_heading),
           CHILD(before_nest), CHILD(after_nest), CHILD(before_code), CHILD(after_code));
}

static gboolean is_in_use(GtkWidget *view, GtkStateFlags how) {
  return (gtk_widget_get_state_flags(gtk_widget_get_parent(view)) & how) != 0;
}

/* One leads, or each would cut the other's animation short: the one that the user is at, or else
 * the new version. */
static void keep_level(GtkWidget *before) {
  GtkWidget *after = g_object_get_data(G_OBJECT(before), "after");
  if (!gtk_widget_get_mapped(before))
    return;
  gboolean before_leads = is_in_use(before, GTK_STATE_FLAG_PRELIGHT) ||
                          (is_in_use(before, GTK_STATE_FLAG_FOCUS_WITHIN) &&
                           !is_in_use(after, GTK_STATE_FLAG_PRELIGHT));
  GtkAdjustment *leader =
      gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(before_leads ? before : after));
  gtk_adjustment_set_value(
      gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(before_leads ? after : before)),
      gtk_adjustment_get_value(leader));
}

static void scroll_together(gpointer before, gpointer after) {
  g_object_set_data(before, "after", after);
  g_signal_connect_object(gtk_scrollable_get_vadjustment(before), "value-changed",
                          G_CALLBACK(keep_level), before, G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  g_signal_connect_object(gtk_scrollable_get_vadjustment(after), "value-changed",
                          G_CALLBACK(keep_level), before, G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

static void uopviz_versions_pane_init(UopvizVersionsPane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  scroll_together(self->before_nest, self->after_nest);
  scroll_together(self->before_code, self->after_code);
}
