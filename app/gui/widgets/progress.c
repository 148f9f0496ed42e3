#include "app/gui/widgets/progress.h"

#include "app/gui/widgets/label.h"
#include "app/gui/widgets/template.h"

struct _UopvizProgress {
  AdwBin parent;
  GtkLabel *label;
  GtkProgressBar *bar;
  UopvizJob *job;
  const char *activity;
};

G_DEFINE_FINAL_TYPE(UopvizProgress, uopviz_progress, ADW_TYPE_BIN)

static void on_progress(UopvizProgress *self) {
  const char *activity = uopviz_job_get_activity(self->job);
  gdouble fraction = uopviz_job_get_fraction(self->job);
  gtk_widget_set_visible(GTK_WIDGET(self), uopviz_job_is_slow(self->job));
  label_show(self->label, *activity != '\0' ? activity : self->activity);
  /* A bar that has pulsed goes on asking for frames, even while hidden, until it has a fraction. */
  if (!uopviz_job_is_slow(self->job))
    gtk_progress_bar_set_fraction(self->bar, 0);
  else if (fraction > 0)
    gtk_progress_bar_set_fraction(self->bar, MIN(fraction, 1));
  else
    gtk_progress_bar_pulse(self->bar);
}

static void on_cancel(UopvizProgress *self) {
  uopviz_job_cancel(self->job);
  g_signal_emit_by_name(self, "cancelled");
}

void uopviz_progress_watch(UopvizProgress *self, UopvizJob *job, const char *activity) {
  self->job = job;
  self->activity = activity;
  g_signal_connect_object(job, "progress", G_CALLBACK(on_progress), self, G_CONNECT_SWAPPED);
}

static void dim_if_slow(UopvizJob *job, GtkWidget *widget) {
  gtk_widget_set_opacity(widget, uopviz_job_is_slow(job) ? 0.3 : 1);
}

void widget_dim_while_slow(gpointer widget, UopvizJob *job) {
  g_signal_connect_object(job, "progress", G_CALLBACK(dim_if_slow), widget, 0);
}

static void uopviz_progress_class_init(UopvizProgressClass *class) {
  TEMPLATE(class, UopvizProgress, "progress", CHILD(label), CHILD(bar), HANDLER(on_cancel));
  g_signal_new("cancelled", UOPVIZ_TYPE_PROGRESS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 0);
}

static void uopviz_progress_init(UopvizProgress *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
