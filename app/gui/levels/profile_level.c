/* The profiler: the timeline, the kernels ranked by their time in the chosen interval, and the
 * buffers that were alive at the chosen moment. */
#include "app/gui/levels/levels.h"
#include "app/gui/profile/profile_view.h"
#include "app/gui/widgets/label.h"
#include "app/gui/widgets/table.h"
#include "app/gui/wording.h"

enum { MAX_LISTED_BUFFERS = 2000, MAX_NAMED_USERS = 8 };

struct _UopvizProfileLevel {
  UopvizPane parent;
  UopvizProfileView *view;
  GtkLabel *kernels_heading, *buffers_heading;
  UopvizTable *kernels, *buffers;
  UopvizJob *job;
  GArray *totals;   /* KernelTotals, one for each row */
  GPtrArray *alive; /* ProfileBuffer, likewise */
};

G_DEFINE_FINAL_TYPE(UopvizProfileLevel, uopviz_profile_level, UOPVIZ_TYPE_PANE)

/* Kernels */

static void head_kernels(UopvizProfileLevel *self, gint64 total) {
  const ChartChoice *choice = &self->view->choice;
  g_autofree char *time = format_milliseconds((gdouble)total / 1e6);
  g_autofree char *interval = format_milliseconds((gdouble)(choice->to - choice->from) / 1e6);
  if (choice->from < choice->to)
    label_printf(self->kernels_heading, "Kernels took %s of the chosen %s", time, interval);
  else if (total > 0)
    label_printf(self->kernels_heading,
                 "Kernels took %s in all. Drag on the ruler to choose a part", time);
  else if (uopviz_state_why_no_recipe(uopviz_pane_state(self)) == NULL)
    label_show(self->kernels_heading, "Run the program to time its kernels");
  else
    label_show(self->kernels_heading,
               "This trace has no kernel times. Use --record, or add them with --profile");
}

static void rank_kernels(UopvizProfileLevel *self) {
  const ChartChoice *choice = &self->view->choice;
  g_clear_pointer(&self->totals, g_array_unref);
  self->totals = profile_kernel_totals(self->view->chart->profile, choice->from,
                                       choice->from < choice->to ? choice->to : PROFILE_NEVER);
  gint64 total = 0;
  for (guint i = 0; i < self->totals->len; i++)
    total += g_array_index(self->totals, KernelTotals, i).nanoseconds;
  head_kernels(self, total);
  uopviz_table_clear(self->kernels);
  for (guint i = 0; i < self->totals->len; i++) {
    const KernelTotals *kernel = &g_array_index(self->totals, KernelTotals, i);
    g_autofree char *name = wording_group(&(TraceGroup){kernel->name, kernel->kernel});
    uopviz_table_add_text(self->kernels, name);
    uopviz_table_add_count(self->kernels, kernel->calls);
    uopviz_table_add_time(self->kernels, (gdouble)kernel->nanoseconds / 1e6);
    uopviz_table_add_number(self->kernels,
                            100 * (gdouble)kernel->nanoseconds / (gdouble)MAX(total, 1));
    uopviz_table_add_number(self->kernels, kernel->gflops);
    uopviz_table_add_number(self->kernels, kernel->gbps);
  }
}

static void go_to_span(UopvizProfileLevel *self, const ProfileSpan *span) {
  UopvizState *state = uopviz_pane_state(self);
  const Trace *trace = uopviz_state_trace(state);
  if (span->kind == SPAN_PASS && span->subject < trace_n_passes(trace))
    uopviz_state_jump_to_pass(state, span->subject);
  else if (span->kind == SPAN_GROUP && span->subject < trace_n_groups(trace))
    uopviz_state_jump_to_group(state, span->subject);
  else if (span->kind == SPAN_KERNEL || span->kind == SPAN_UNTIMED)
    uopviz_state_jump_to_kernel(state, span->subject);
  else
    uopviz_profile_view_look(self->view, chart_view_of(self->view->view, span->start, span->end));
}

static void on_kernel_activated(UopvizProfileLevel *self, guint row) {
  uopviz_table_choose(self->kernels, row, NO_ROW);
  uopviz_state_jump_to_kernel(uopviz_pane_state(self),
                              g_array_index(self->totals, KernelTotals, row).kernel);
}

/* Buffers */

static void add_users(UopvizProfileLevel *self, const ProfileBuffer *buffer, UseFlags use) {
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(MAX_NAMED_USERS, NULL, TRUE);
  for (guint32 i = 0; i < buffer->n_uses && names->len <= MAX_NAMED_USERS; i++) {
    const char *name = self->view->chart->profile->spans[buffer->uses[i].span].name;
    if ((buffer->uses[i].flags & use) && !g_ptr_array_find(names, name, NULL))
      g_ptr_array_add(names, (gpointer)(names->len < MAX_NAMED_USERS ? name : "…"));
  }
  g_autofree char *text = g_strjoinv(", ", (GStrv)names->pdata);
  uopviz_table_add_text(self->buffers, text);
}

static int compare_sizes(gconstpointer first, gconstpointer second) {
  const ProfileBuffer *a = *(ProfileBuffer *const *)first, *b = *(ProfileBuffer *const *)second;
  return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

static void list_buffers(UopvizProfileLevel *self) {
  const Chart *chart = self->view->chart;
  gint64 moment = self->view->choice.moment;
  g_ptr_array_set_size(self->alive, 0);
  for (guint32 i = 0; i < chart->profile->n_buffers; i++)
    if (chart->profile->buffers[i].allocated <= moment && moment < chart->profile->buffers[i].freed)
      g_ptr_array_add(self->alive, &chart->profile->buffers[i]);
  g_ptr_array_sort(self->alive, compare_sizes);
  g_autofree char *size = g_format_size(chart_memory_at(chart, moment));
  g_autofree char *time = format_milliseconds((gdouble)moment / 1e6);
  label_printf(self->buffers_heading, "%u buffer%s, %s, at %s", self->alive->len,
               wording_plural(self->alive->len), size, time);
  uopviz_profile_view_choose_buffer(self->view, NULL);
  uopviz_table_clear(self->buffers);
  for (guint i = 0; i < MIN(self->alive->len, MAX_LISTED_BUFFERS); i++) {
    const ProfileBuffer *buffer = self->alive->pdata[i];
    g_autofree char *name = g_strjoin(" ", buffer->name, buffer->type, "on", buffer->device, NULL);
    uopviz_table_add_text(self->buffers, g_strchug(name));
    uopviz_table_add_size(self->buffers, buffer->bytes);
    add_users(self, buffer, USE_WRITES);
    add_users(self, buffer, USE_READS);
  }
}

static void on_buffer_activated(UopvizProfileLevel *self, guint row) {
  uopviz_table_choose(self->buffers, row, NO_ROW);
  uopviz_profile_view_choose_buffer(self->view, self->alive->pdata[row]);
}

/* The chart */

typedef struct {
  Trace *trace;
  Chart *chart;
} Charting;

static gboolean make_chart(gpointer data, const Call *call, GError **error) {
  Charting *charting = data;
  g_autoptr(Profile) profile = profile_of(charting->trace);
  charting->chart = chart_new(profile);
  return TRUE;
}

static void charting_free(gpointer data) {
  Charting *charting = data;
  trace_unref(charting->trace);
  g_clear_pointer(&charting->chart, chart_free);
  g_free(charting);
}

static gint64 moment_of_peak(const Chart *chart) {
  for (guint i = 0; i < chart->memory->len; i++)
    if (g_array_index(chart->memory, MemoryPoint, i).bytes == chart->peak)
      return g_array_index(chart->memory, MemoryPoint, i).time;
  return -1;
}

static void on_charted(gpointer owner, gpointer data, const GError *error) {
  UopvizProfileLevel *self = owner;
  uopviz_profile_view_set_chart(self->view, g_steal_pointer(&((Charting *)data)->chart));
  self->view->choice.moment = moment_of_peak(self->view->chart);
  rank_kernels(self);
  list_buffers(self);
  gtk_widget_set_visible(gtk_widget_get_parent(GTK_WIDGET(self->buffers)),
                         self->view->chart->peak > 0);
}

static void on_interval_chosen(UopvizProfileLevel *self) {
  if (self->view->chart != NULL)
    rank_kernels(self);
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  static const JobKind kind = {make_chart, charting_free};
  UopvizProfileLevel *self = UOPVIZ_PROFILE_LEVEL(pane);
  if (!(changes & CHANGED_RUN) || uopviz_state_trace(state) == NULL)
    return;
  uopviz_table_clear(self->kernels);
  uopviz_table_clear(self->buffers);
  uopviz_profile_view_set_chart(self->view, NULL);
  Charting charting = {trace_ref(uopviz_state_trace(state))};
  uopviz_job_start(self->job, &kind, g_memdup2(&charting, sizeof charting), on_charted);
}

/* The pane */

static void fit(UopvizPane *pane) {
  uopviz_profile_view_fit(UOPVIZ_PROFILE_LEVEL(pane)->view);
}

static void zoom(UopvizPane *pane, int steps) {
  uopviz_profile_view_zoom(UOPVIZ_PROFILE_LEVEL(pane)->view, steps > 0 ? 2 : 0.5);
}

static gboolean grab_focus(GtkWidget *widget) {
  return gtk_widget_grab_focus(GTK_WIDGET(UOPVIZ_PROFILE_LEVEL(widget)->view));
}

static void attach(UopvizPane *pane, UopvizState *state) {
  UOPVIZ_PROFILE_LEVEL(pane)->job = uopviz_state_new_job(state, pane, JOB_WAITS);
}

static void finalize(GObject *object) {
  UopvizProfileLevel *self = UOPVIZ_PROFILE_LEVEL(object);
  g_clear_pointer(&self->totals, g_array_unref);
  g_ptr_array_unref(self->alive);
  G_OBJECT_CLASS(uopviz_profile_level_parent_class)->finalize(object);
}

static void uopviz_profile_level_class_init(UopvizProfileLevelClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  GTK_WIDGET_CLASS(class)->grab_focus = grab_focus;
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  UOPVIZ_PANE_CLASS(class)->update = update;
  UOPVIZ_PANE_CLASS(class)->fit = fit;
  UOPVIZ_PANE_CLASS(class)->zoom = zoom;
  g_type_ensure(UOPVIZ_TYPE_PROFILE_VIEW);
  TEMPLATE(class, UopvizProfileLevel, "profile-level", CHILD(view), CHILD(kernels_heading),
           CHILD(buffers_heading), CHILD(kernels), CHILD(buffers), HANDLER(go_to_span),
           HANDLER(on_interval_chosen), HANDLER(list_buffers), HANDLER(on_kernel_activated),
           HANDLER(on_buffer_activated));
}

static void uopviz_profile_level_init(UopvizProfileLevel *self) {
  self->alive = g_ptr_array_new();
  gtk_widget_init_template(GTK_WIDGET(self));
}
