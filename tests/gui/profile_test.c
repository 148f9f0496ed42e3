/* The profiler, on a run whose times are known. */
#include "app/gui/profile/profile_view.h"
#include "core/base/file.h"
#include "core/trace/file.h"
#include "core/trace/profile_builder.h"
#include "tests/gui/desk.h"

#define MS G_GINT64_CONSTANT(1000000)

static void add_kernel(Trace *trace, const char *name, guint32 number) {
  TraceId node = trace_intern_node(trace, &(TraceNode){"CONST", "int32", number == 0 ? "0" : "1"});
  trace_begin_group(trace, name, number);
  trace_begin_pass(trace, "lowering", "", ORDER_POST, node);
  trace_end_pass(trace, node, 0);
}

/* "slow" runs from 0 to 60 ms, and writes a buffer that "quick" reads from 70 to 80 and from 90 to
 * 100. A larger one lives until 30. */
static Profile *make_profile(void) {
  g_autoptr(ProfileBuilder) builder = profile_builder_new();
  guint32 device = profile_add_track(builder, "GPU", FALSE);
  guint32 passed = profile_add_buffer(
      builder, &(ProfileBuffer){"passed", "GPU", "int32", 4000, 0, PROFILE_NEVER});
  profile_add_buffer(builder, &(ProfileBuffer){"early", "GPU", "int32", 9000, 0, 30 * MS});
  ProfileSpan slow = {0, 60 * MS, 720 * MS, .name = "slow", .subject = 0, .kind = SPAN_KERNEL};
  profile_add_use(builder, passed, profile_add_span(builder, device, &slow), USE_WRITES);
  for (gint64 start = 70 * MS; start < 100 * MS; start += 20 * MS) {
    ProfileSpan quick = {start, start + 10 * MS, .name = "quick", .subject = 1,
                         .kind = SPAN_KERNEL};
    profile_add_use(builder, passed, profile_add_span(builder, device, &quick), USE_READS);
  }
  profile_add_span(
      builder, profile_add_track(builder, "Compiler", TRUE),
      &(ProfileSpan){62 * MS, 68 * MS, .name = "lowering", .subject = 1, .kind = SPAN_PASS});
  return profile_builder_finish(builder);
}

static UopvizProfileView *open_profile(Desk *desk) {
  g_autoptr(Trace) trace = trace_new("uopviz");
  add_kernel(trace, "slow", 0);
  add_kernel(trace, "quick", 1);
  trace_finish(trace);
  g_autoptr(Profile) profile = make_profile();
  profile_attach(profile, trace);
  g_autoptr(GBytes) bytes = trace_file_encode(trace);
  g_autofree char *path = sandbox_path(desk->sandbox, "run.uoptrace");
  g_assert_true(file_write(path, bytes, NULL));
  desk_open(desk, "run.uoptrace", NULL);
  driver_click("Profile");
  AWAIT(driver_shows("Kernels took 80.0 ms in all"));
  return UOPVIZ_PROFILE_VIEW(driver_find_type(UOPVIZ_TYPE_PROFILE_VIEW));
}

/* At the first row of that band or, for -1, at the ruler. */
static void point_at(UopvizProfileView *view, gint64 time, int band) {
  gdouble y = band < 0 ? 10
                       : RULER_HEIGHT + g_array_index(view->chart->bands, Band, band).top +
                             BAND_TITLE_HEIGHT + 8;
  driver_point_at(GTK_WIDGET(view), chart_x_of(&view->view, time) / view->view.width,
                  y / view->view.height);
}

TEST("/gui/profile/a-click-goes-to-the-kernel-or-the-pass") {
  g_autoptr(Desk) desk = desk_new();
  if (desk == NULL)
    return;
  UopvizProfileView *view = open_profile(desk);
  AWAIT(driver_find_text("12.0") != NULL && driver_find_text("75.0") != NULL);
  point_at(view, 65 * MS, 2);
  driver_press_button(1);
  AWAIT(driver_shows("#1 quick · lowering") && driver_shows("No rule fired"));
  driver_press("ctrl+p");
  point_at(view, 30 * MS, 0);
  driver_press_button(1);
  AWAIT(driver_shows("#0 slow · lowering") && driver_shows("No rule fired"));
}

TEST("/gui/profile/kernels-are-ranked-over-the-chosen-interval") {
  g_autoptr(Desk) desk = desk_new();
  if (desk == NULL)
    return;
  UopvizProfileView *view = open_profile(desk);
  point_at(view, 65 * MS, -1);
  driver_xdotool("mousedown 1");
  point_at(view, 85 * MS, -1);
  driver_xdotool("mouseup 1");
  AWAIT(driver_shows("Kernels took 10.0 ms of the chosen") && driver_find_text("#1 quick") != NULL);
  g_assert_null(driver_find_text("#0 slow"));
  driver_press("space");
  AWAIT(view->view.start > 60 * MS);
  g_assert_cmpfloat(chart_time_at(&view->view, view->view.width), <, 90 * MS);
  driver_press("shift+Left");
  AWAIT(view->view.start < 64 * MS);
  driver_press_button(1);
  AWAIT(driver_shows("Kernels took 80.0 ms in all"));
}

TEST("/gui/profile/the-memory-curve-lists-buffers-and-their-users") {
  g_autoptr(Desk) desk = desk_new();
  if (desk == NULL)
    return;
  UopvizProfileView *view = open_profile(desk);
  AWAIT(driver_shows("2 buffers, 13.0") && driver_shows("early int32"));
  point_at(view, 50 * MS, 1);
  driver_press_button(1);
  AWAIT(driver_shows("1 buffer, 4.0") && !driver_shows("early int32"));
  AWAIT(driver_find_text("slow") != NULL && driver_find_text("quick") != NULL);
  driver_click_within("passed int32");
  AWAIT(view->choice.buffer != NULL);
  g_assert_cmpuint(view->choice.buffer->n_uses, ==, 3);
}

TEST("/gui/profile/a-run-that-its-compilation-dwarfs-fills-the-view") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, NULL);
  if (desk == NULL)
    return;
  driver_press("ctrl+r");
  AWAIT(driver_shows("✓ correct"));
  driver_press("ctrl+p");
  AWAIT(driver_shows("Kernels took"));
  UopvizProfileView *view = UOPVIZ_PROFILE_VIEW(driver_find_type(UOPVIZ_TYPE_PROFILE_VIEW));
  const ProfileSpan *span = g_array_index(view->chart->bands, Band, 0).track->rows[0].spans;
  g_assert_cmpfloat(chart_x_of(&view->view, span->end) - chart_x_of(&view->view, span->start), >,
                    view->view.width / 25);
  driver_press("space");
  AWAIT(view->view.start <= 0);
}
