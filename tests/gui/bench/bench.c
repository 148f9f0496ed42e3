/* Times the real window under Xvfb with the Cairo renderer.
 *
 *   bench-window [map] [million] [steps] [loops] [strain] [pan] [timeline] [memory]
 *
 * All of them run by default. */
#include <glib/gstdio.h>
#include <malloc.h>
#include <sys/wait.h>

#include "app/gui/graph/graph_view.h"
#include "app/gui/graph/map_view.h"
#include "app/gui/profile/profile_view.h"
#include "core/base/file.h"
#include "core/trace/file.h"
#include "tests/gui/bench/traces.h"
#include "tests/gui/driver.h"

/* After the longer pause a step is animated, and after the shorter it is not. */
enum { N_STEPS = 150, N_JUMPS = 30, READING_PAUSE_MS = 250, HURRIED_PAUSE_MS = 60 };

typedef struct {
  UopvizWindow *window;
  UopvizState *state;
  UopvizGraphView *view;
  gint64 pressed, painted; /* when the latest key was pressed, and its step was on the screen */
} Stepper;

/* A poll function takes no data. */
static gint64 woken, longest_stall;

static int timed_poll(GPollFD *descriptors, guint count, int timeout) {
  if (woken != 0)
    longest_stall = MAX(longest_stall, g_get_monotonic_time() - woken);
  int result = g_poll(descriptors, count, timeout);
  woken = g_get_monotonic_time();
  return result;
}

static gdouble megabytes(const char *field) {
  g_autofree char *status = NULL;
  g_assert_true(g_file_get_contents("/proc/self/status", &status, NULL, NULL));
  return g_ascii_strtod(strstr(status, field) + strlen(field), NULL) / 1024;
}

static int compare_doubles(const void *a, const void *b) {
  return (*(const gdouble *)a > *(const gdouble *)b) - (*(const gdouble *)a < *(const gdouble *)b);
}

static gdouble percentile(GArray *samples, guint percent) {
  g_array_sort(samples, compare_doubles);
  return g_array_index(samples, gdouble, (samples->len - 1) * percent / 100);
}

static void report(const char *stepper, const char *figure, gdouble value, const char *unit) {
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  g_print("%-16s %-48s %8s %s\n", stepper, figure,
          g_ascii_formatd(number, sizeof number, "%.2f", value), unit);
}

static void rest(guint milliseconds) {
  gint64 end = g_get_monotonic_time() + (gint64)milliseconds * 1000;
  AWAIT(g_get_monotonic_time() >= end);
}

/* The window */

/* By the server's stamp, which counts the time that the event waited for a busy window. It is on
 * the same clock, rounded down to milliseconds. */
static gboolean note_key(Stepper *stepper, guint key, guint code, GdkModifierType modifiers,
                         GtkEventController *keys) {
  gint64 now_ms = g_get_monotonic_time() / 1000;
  guint32 age_ms = (guint32)now_ms - gtk_event_controller_get_current_event_time(keys);
  stepper->pressed = (now_ms - age_ms) * 1000;
  stepper->painted = 0;
  return GDK_EVENT_PROPAGATE;
}

static void note_painted(Stepper *stepper) {
  if (stepper->painted == 0)
    stepper->painted = g_get_monotonic_time();
}

/* Returns the milliseconds to the first picture. */
static gdouble open_stepper(Stepper *stepper, const char *path) {
  gint64 start = g_get_monotonic_time();
  *stepper = (Stepper){driver_open(&(GuiLaunch){.source.path = path, .step = 1})};
  stepper->state = uopviz_pane_state(uopviz_window_tab(stepper->window));
  AWAIT((stepper->view = UOPVIZ_GRAPH_VIEW(driver_find_type(UOPVIZ_TYPE_GRAPH_VIEW))) != NULL);
  g_signal_connect_swapped(stepper->view, "painted", G_CALLBACK(note_painted), stepper);
  GtkEventController *keys = gtk_event_controller_key_new();
  gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(note_key), stepper);
  gtk_widget_add_controller(GTK_WIDGET(stepper->window), keys);
  AWAIT(stepper->painted != 0);
  gint64 first_picture = stepper->painted;
  driver_press("shift");
  rest(READING_PAUSE_MS);
  longest_stall = 0;
  return (gdouble)(first_picture - start) / 1000;
}

static void close_stepper(Stepper *stepper, const char *name) {
  report(name, "longest stall of the main loop", (gdouble)longest_stall / 1000, "ms");
  driver_close(stepper->window);
}

static gdouble await_picture(Stepper *stepper) {
  AWAIT(stepper->painted != 0);
  return (gdouble)(stepper->painted - stepper->pressed) / 1000;
}

/* Not by driver_press(), whose own frames would hold up the step's. */
static gdouble press(Stepper *stepper, const char *key) {
  driver_xdotool("key --delay 1 %s", key);
  return await_picture(stepper);
}

static gdouble jump(Stepper *stepper, guint32 step) {
  stepper->pressed = g_get_monotonic_time();
  stepper->painted = 0;
  uopviz_state_jump(stepper->state, step);
  return await_picture(stepper);
}

/* Written by a child, so that making the trace does not count as the window's memory. */
static char *write_trace(Trace *(*make)(void)) {
  char *path = NULL;
  g_close(g_file_open_tmp("uopviz-bench-XXXXXX", &path, NULL), NULL);
  pid_t child = fork();
  if (child == 0)
    _exit(!file_write(path, trace_file_encode(make()), NULL));
  int status = 0;
  g_assert_true(waitpid(child, &status, 0) == child && status == 0);
  return path;
}

/* The measurements */

static void time_steps_at_pace(Stepper *stepper, const char *name, const char *pace, guint pause,
                               GArray *moves) {
  g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(gdouble));
  for (guint i = 1; i < MIN(N_STEPS, uopviz_state_last_step(stepper->state)); i++) {
    rest(pause);
    g_array_append_vals(times, &(gdouble){press(stepper, "Right")}, 1);
    gdouble move = stepper->view->base.median_move;
    g_array_append_vals(moves, &move, move >= 0 ? 1 : 0);
  }
  g_autofree char *median = g_strdup_printf("key to painted step, %s, median", pace);
  g_autofree char *tail = g_strdup_printf("key to painted step, %s, 95th percentile", pace);
  report(name, median, percentile(times, 50), "ms");
  report(name, tail, percentile(times, 95), "ms");
}

static void time_steps(Stepper *stepper, const char *name) {
  g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(gdouble));
  time_steps_at_pace(stepper, name, "hurried", HURRIED_PAUSE_MS, moves);
  jump(stepper, 1);
  time_steps_at_pace(stepper, name, "reading", READING_PAUSE_MS, moves);
  report(name, "move of the surviving nodes, median", percentile(moves, 50), "node widths");
}

static void time_jumps(Stepper *stepper, const char *name) {
  g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(gdouble));
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  while (times->len < N_JUMPS) {
    guint32 step = g_rand_int(random) % uopviz_state_last_step(stepper->state) + 1;
    rest(HURRIED_PAUSE_MS);
    if (step != uopviz_state_step(stepper->state))
      g_array_append_vals(times, &(gdouble){jump(stepper, step)}, 1);
  }
  report(name, "jump to painted step, median", percentile(times, 50), "ms");
  report(name, "jump to painted step, worst", percentile(times, 100), "ms");
}

/* With the graph beside it. A step within a pass makes its nest before the frame that is timed. */
static void measure_loops(const char *unused) {
  const char *const examples[] = {"example:conv", "example:attention"};
  for (guint i = 0; i < G_N_ELEMENTS(examples); i++) {
    g_autofree char *name = g_strconcat(strchr(examples[i], ':') + 1, ", loops", NULL);
    Stepper stepper;
    open_stepper(&stepper, examples[i]);
    driver_press("ctrl+backslash");
    driver_click("Loops");
    GtkWidget *beside = NULL;
    AWAIT((beside = driver_find_type(UOPVIZ_TYPE_GRAPH_VIEW)) != NULL &&
          beside != GTK_WIDGET(stepper.view));
    g_signal_handlers_disconnect_by_data(stepper.view, &stepper);
    stepper.view = UOPVIZ_GRAPH_VIEW(beside);
    g_signal_connect_swapped(beside, "painted", G_CALLBACK(note_painted), &stepper);
    rest(1000);
    time_steps(&stepper, name);
    close_stepper(&stepper, name);
  }
}

static void measure_steps(const char *unused) {
  const char *const examples[] = {"example:conv", "example:attention"};
  for (guint i = 0; i < G_N_ELEMENTS(examples); i++) {
    const char *name = strchr(examples[i], ':') + 1;
    Stepper stepper;
    open_stepper(&stepper, examples[i]);
    time_steps(&stepper, name);
    time_jumps(&stepper, name);
    close_stepper(&stepper, name);
  }
}

static void measure_million(const char *path) {
  const char *name = "million firings";
  Stepper stepper;
  report(name, "open to first picture", open_stepper(&stepper, path), "ms");
  time_steps(&stepper, name);
  time_jumps(&stepper, name);
  report(name, "peak memory of the window", megabytes("VmHWM:"), "MB");
  close_stepper(&stepper, name);
}

static void strain(const char *path, const char *name) {
  Stepper stepper;
  open_stepper(&stepper, path);
  const char *const keys[] = {"Right", "Right", "w", "Right", "End", "Home"};
  for (guint i = 0; i < G_N_ELEMENTS(keys); i++)
    press(&stepper, keys[i]);
  driver_press("space ctrl+3");
  rest(1000);
  close_stepper(&stepper, name);
}

static void measure_large_graph(const char *path) {
  strain(path, "10,000 nodes");
}

static void measure_shared_operand(const char *path) {
  strain(path, "300 shared adds");
}

typedef struct {
  gint64 start;
  GArray *times;
} Frames;

static void begin_frame(Frames *frames) {
  frames->start = g_get_monotonic_time();
}

static void end_frame(Frames *frames) {
  g_array_append_vals(frames->times,
                      &(gdouble){(gdouble)(g_get_monotonic_time() - frames->start) / 1000}, 1);
}

/* Drags from where the pointer is. */
static void time_drag(gpointer view, const char *name) {
  g_autoptr(GString) drag = g_string_new("mousedown 1");
  for (guint i = 0; i < 120; i++)
    g_string_append(drag, " mousemove_relative 5 1 sleep 0.016");
  g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(gdouble));
  Frames frames = {0, times};
  GdkFrameClock *clock = gtk_widget_get_frame_clock(view);
  g_signal_connect_swapped(clock, "before-paint", G_CALLBACK(begin_frame), &frames);
  g_signal_connect_swapped(clock, "after-paint", G_CALLBACK(end_frame), &frames);
  driver_xdotool("%s mouseup 1", drag->str);
  g_signal_handlers_disconnect_by_data(clock, &frames);
  report(name, "frame while panning, median (60 a second: 16.7)", percentile(times, 50), "ms");
  report(name, "frame while panning, 95th percentile", percentile(times, 95), "ms");
}

static void measure_panning(const char *path) {
  Stepper stepper;
  open_stepper(&stepper, path);
  press(&stepper, "w");
  driver_point_at(GTK_WIDGET(stepper.view), 0.1, 0.3);
  driver_xdotool("click 1 key 0");
  rest(1000);
  time_drag(stepper.view, "3,000 nodes");
  close_stepper(&stepper, "3,000 nodes");
}

/* With half of the spans on view, and then with few enough to have names. */
static void measure_timeline(const char *path) {
  Stepper stepper;
  open_stepper(&stepper, path);
  driver_press("ctrl+p");
  AWAIT(driver_shows("Kernels took"));
  GtkWidget *view = driver_find_type(UOPVIZ_TYPE_PROFILE_VIEW);
  driver_press("plus");
  driver_point_at(view, 0.1, 0.3);
  time_drag(view, "million spans");
  driver_press("plus plus plus plus plus plus plus plus plus plus plus plus plus");
  driver_point_at(view, 0.1, 0.3);
  time_drag(view, "the same, near");
  close_stepper(&stepper, "million spans");
}

static void recompile(Stepper *stepper, guint round) {
  g_autofree char *rule = g_strdup_printf("unused_%u: x * 12345 => x\n", round);
  draft_set_text(uopviz_state_draft(stepper->state), "bench.rules", rule);
  uopviz_state_notify(stepper->state, CHANGED_DRAFT);
  AWAIT(!uopviz_state_is_loading(stepper->state));
}

/* Resident memory wanders by a few megabytes with the heap's holes. A leak shows in what is in use.
 */
static void report_memory(guint steps, guint recompiles) {
  g_autofree char *when = g_strdup_printf("after %u steps and %u recompiles", steps, recompiles);
  struct mallinfo2 heap = mallinfo2();
  report("resident", when, megabytes("VmRSS:"), "MB");
  report("heap in use", when, (gdouble)(heap.uordblks + heap.hblkhd) / (1 << 20), "MB");
}

static void measure_memory(const char *unused) {
  enum { ROUNDS = 100, STEPS_A_ROUND = 100, ROUNDS_A_REPORT = 20 };
  Stepper stepper;
  open_stepper(&stepper, "example:conv");
  for (guint round = 1; round <= ROUNDS; round++) {
    recompile(&stepper, round);
    for (guint i = 0; i < STEPS_A_ROUND; i++)
      jump(&stepper, uopviz_state_step(stepper.state) % uopviz_state_last_step(stepper.state) + 1);
    if (round % ROUNDS_A_REPORT == 0)
      report_memory(round * STEPS_A_ROUND, round);
  }
  driver_close(stepper.window);
}

static Trace *million_spans(void) {
  return trace_of_profile(1000 * 1000);
}

static Trace *million_firings(void) {
  return trace_of_sums(2000, 500);
}

static Trace *ten_thousand_nodes(void) {
  return trace_of_sums(1, 3334);
}

static Trace *three_thousand_nodes(void) {
  return trace_of_sums(1, 1000);
}

static Trace *shared_adds(void) {
  return trace_of_shared_operand(300);
}

/* Of the files in RUN=TRACE:PROFILE, from asking for the window. */
static void measure_map(const char *unused) {
  g_auto(GStrv) files = g_strsplit(g_getenv("RUN") != NULL ? g_getenv("RUN") : "", ":", 2);
  if (files[0] == NULL)
    return;
  gint64 start = g_get_monotonic_time();
  UopvizWindow *window =
      driver_open(&(GuiLaunch){.source = {files[0], .profile = files[1]}, .step = -1});
  GtkWidget *view = NULL;
  AWAIT((view = driver_find_type(UOPVIZ_TYPE_MAP_VIEW)) != NULL &&
        scene_view_is_current(UOPVIZ_SCENE_VIEW(view)));
  driver_settle();
  report("RUN", "opening to painted kernel map", (gdouble)(g_get_monotonic_time() - start) / 1e3,
         "ms");
  report("RUN", "peak memory", megabytes("VmHWM:"), "MB");
  driver_close(window);
}

/* A peak of memory is the whole process's, so the parts that report one come first, the smaller
 * before the larger. */
static const struct {
  const char *name;
  void (*measure)(const char *path);
  Trace *(*make)(void);
} parts[] = {
    {"map", measure_map},
    {"million", measure_million, million_firings},
    {"steps", measure_steps},
    {"loops", measure_loops},
    {"strain", measure_large_graph, ten_thousand_nodes},
    {"strain", measure_shared_operand, shared_adds},
    {"pan", measure_panning, three_thousand_nodes},
    {"timeline", measure_timeline, million_spans},
    {"memory", measure_memory},
};

static gboolean is_wanted(guint part, char **argv) {
  return argv[1] == NULL || g_strv_contains((const char *const *)argv + 1, parts[part].name);
}

int main(int argc, char **argv) {
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < G_N_ELEMENTS(parts); i++)
    g_ptr_array_add(paths, is_wanted(i, argv) && parts[i].make != NULL ? write_trace(parts[i].make)
                                                                       : NULL);
  gboolean started = driver_start();
  g_main_context_set_poll_func(NULL, timed_poll);
  for (guint i = 0; i < G_N_ELEMENTS(parts); i++) {
    if (started && is_wanted(i, argv))
      parts[i].measure(paths->pdata[i]);
    if (paths->pdata[i] != NULL)
      g_unlink(paths->pdata[i]);
  }
  if (!started)
    g_printerr("bench-window: Xvfb and xdotool are needed\n");
  return !started;
}
