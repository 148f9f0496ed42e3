#include "app/gui/panes/speed_pane.h"

#include "app/gui/widgets/label.h"
#include "app/gui/widgets/roofline_chart.h"
#include "app/gui/widgets/table.h"
#include "app/gui/wording.h"

struct _UopvizSpeedPane {
  UopvizPane parent;
  UopvizTable *times, *counts;
  GtkLabel *limit, *hottest;
  GtkDrawingArea *chart;
  Report *report;
  GPtrArray *kernels; /* the report's RunKernel of each row */
  const RunKernel *chosen;
};

G_DEFINE_FINAL_TYPE(UopvizSpeedPane, uopviz_speed_pane, UOPVIZ_TYPE_PANE)

static void draw(GtkDrawingArea *chart, cairo_t *cairo, int width, int height, gpointer data) {
  const UopvizSpeedPane *self = data;
  if (self->chosen != NULL && self->chosen->roofline != NULL)
    roofline_chart_draw(GTK_WIDGET(chart), cairo, self->report->result, self->chosen);
}

static char *describe_samples(const KernelSamples *samples) {
  GString *text = g_string_new(NULL);
  const HotLine *line = samples->hottest.items;
  if (samples->count < FEW_SAMPLES)
    g_string_printf(text, "Only %u sample%s: too few to name its hottest line", samples->count,
                    wording_plural(samples->count));
  else
    g_string_printf(text, "Hottest line (%.0f%%): %s", 100.0 * line->samples / samples->count,
                    line->text);
  return g_string_free(text, FALSE);
}

static void show_in_full_on_hover(GtkLabel *label, const char *text) {
  label_show(label, text);
  gtk_widget_set_tooltip_text(GTK_WIDGET(label), text);
}

static void choose(UopvizSpeedPane *self, guint row) {
  const RunResult *run = self->report->result;
  const RunKernel *kernel = self->chosen =
      row < self->kernels->len ? self->kernels->pdata[row] : NULL;
  const KernelRoofline *roofline = kernel != NULL ? kernel->roofline : NULL;
  g_autofree char *limit =
      roofline != NULL ? g_strdup_printf("#%u is %s", kernel->kernel, roofline->summary) : NULL;
  g_autofree char *hottest =
      kernel != NULL && kernel->samples != NULL ? describe_samples(kernel->samples) : NULL;
  show_in_full_on_hover(self->limit, limit);
  show_in_full_on_hover(self->hottest, hottest != NULL ? hottest : run->unmeasured);
  uopviz_table_choose(run->emulated ? self->counts : self->times, row, NO_ROW);
  gtk_widget_set_visible(GTK_WIDGET(self->chart), roofline != NULL);
  gtk_widget_queue_draw(GTK_WIDGET(self->chart));
}

static void on_activated(UopvizSpeedPane *self, guint row) {
  choose(self, row);
  gtk_widget_activate_action(GTK_WIDGET(self), "tab.show-hottest", "u", self->chosen->kernel);
}

/* Without a roofline, its rate is all that is known. */
static char *describe_speed(const RunKernel *kernel) {
  if (kernel->roofline != NULL)
    return g_strdup_printf("%.0f%% %s", kernel->roofline->fraction * 100, kernel->roofline->limit);
  g_autofree char *rate = format_number(kernel->flops > 0 ? kernel->gflops : kernel->gbps);
  return g_strconcat(rate, kernel->flops > 0 ? " GFLOP/s" : " GB/s", NULL);
}

static void add_row(UopvizSpeedPane *self, const RunKernel *kernel, gboolean emulated) {
  g_autofree char *name = g_strdup_printf("#%u %s", kernel->kernel, kernel->name);
  uopviz_table_add_text(emulated ? self->counts : self->times, name);
  if (emulated) {
    uopviz_table_add_count(self->counts, (gdouble)kernel->flops);
    uopviz_table_add_size(self->counts, (guint64)kernel->traffic);
    uopviz_table_add_size(self->counts, (guint64)kernel->bytes);
    return;
  }
  guint spills = kernel->samples != NULL ? kernel->samples->spills : 0;
  g_autofree char *speed = describe_speed(kernel);
  g_autofree char *with_spills =
      g_strdup_printf("%s, %u spill%s", speed, spills, wording_plural(spills));
  uopviz_table_add_time(self->times, kernel->run_ms);
  uopviz_table_add_text(self->times, spills > 0 ? with_spills : speed);
}

static void forget(UopvizSpeedPane *self) {
  g_clear_pointer(&self->kernels, g_ptr_array_unref);
  g_clear_pointer(&self->report, report_free);
}

void uopviz_speed_pane_show(UopvizSpeedPane *self, const Report *report) {
  forget(self);
  self->report = report_new(report->type);
  const RunResult *run = self->report->result = report_copy_result(self->report, report);
  self->kernels = run_slowest_first(run);
  uopviz_table_clear(self->times);
  uopviz_table_clear(self->counts);
  for (guint i = 0; i < self->kernels->len; i++)
    add_row(self, self->kernels->pdata[i], run->emulated);
  gtk_widget_set_visible(GTK_WIDGET(self->times), !run->emulated);
  gtk_widget_set_visible(GTK_WIDGET(self->counts), run->emulated);
  choose(self, 0);
}

static void finalize(GObject *object) {
  forget(UOPVIZ_SPEED_PANE(object));
  G_OBJECT_CLASS(uopviz_speed_pane_parent_class)->finalize(object);
}

static void uopviz_speed_pane_class_init(UopvizSpeedPaneClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  TEMPLATE(class, UopvizSpeedPane, "speed-pane", CHILD(times), CHILD(counts), CHILD(limit),
           CHILD(hottest), CHILD(chart), HANDLER(on_activated));
}

static void uopviz_speed_pane_init(UopvizSpeedPane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_drawing_area_set_draw_func(self->chart, draw, self, NULL);
}
