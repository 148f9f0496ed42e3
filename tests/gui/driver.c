#include "tests/gui/driver.h"

#include <gdk/x11/gdkx.h>
#include <signal.h>
#include <sys/prctl.h>

#include "tests/gui/screen.h"

enum { PATIENCE_SECONDS = 90, TURN_MS = 10 };

/* The window starts this very program as its workers. */
__attribute__((constructor)) static void become_worker(int argc, char **argv) {
  if (argc == 2 && g_str_has_prefix(argv[1], "--worker="))
    execv(UOPVIZ_PROGRAM, argv);
}

/* Waiting */

static gboolean print_text(GtkWidget *widget, gconstpointer unused) {
  g_autofree char *text = screen_text_of(widget);
  if (text != NULL && *text != '\0')
    g_printerr("[%.300s] ", text);
  return FALSE;
}

static gboolean keep_ticking(gpointer unused) {
  return G_SOURCE_CONTINUE;
}

/* The default suits a slow machine. UOPVIZ_TEST_PATIENCE makes a failure come sooner. */
static gint64 patience_in_seconds(void) {
  const char *chosen = g_getenv("UOPVIZ_TEST_PATIENCE");
  return chosen != NULL ? g_ascii_strtoll(chosen, NULL, 10) : PATIENCE_SECONDS;
}

void driver_turn(gint64 since, const char *awaited) {
  if (g_get_monotonic_time() - since > patience_in_seconds() * G_USEC_PER_SEC) {
    screen_find(print_text, NULL);
    g_error("waited in vain at %s", awaited);
  }
  guint timer = g_timeout_add(TURN_MS, keep_ticking, NULL);
  g_main_context_iteration(NULL, TRUE);
  g_source_remove(timer);
}

static void count_frame(guint *frames) {
  (*frames)++;
}

void driver_settle(void) {
  gdk_display_sync(gdk_display_get_default());
  AWAIT(!g_main_context_pending(NULL));
  g_autoptr(GtkWidget) window = NULL;
  g_set_object(&window, GTK_WIDGET(screen_newest_window()));
  if (window == NULL)
    return;
  g_autoptr(GdkFrameClock) clock = g_object_ref(gtk_widget_get_frame_clock(window));
  guint frames = 0;
  g_signal_connect_swapped(clock, "after-paint", G_CALLBACK(count_frame), &frames);
  gdk_frame_clock_request_phase(clock, GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
  AWAIT(frames > 0 || !gtk_widget_get_mapped(window));
  g_signal_handlers_disconnect_by_data(clock, &frames);
}

/* Starting */

static void die_with_parent(gpointer unused) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static void start_server(void) {
  const char *command[] = {"Xvfb",         "-displayfd", "1",   "-screen", "0",
                           "1600x1000x24", "-nolisten",  "tcp", NULL};
  int output = -1;
  g_autoptr(GError) error = NULL;
  g_spawn_async_with_pipes(NULL, (char **)command, NULL,
                           G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                               G_SPAWN_STDERR_TO_DEV_NULL,
                           die_with_parent, NULL, NULL, NULL, &output, NULL, &error);
  g_assert_no_error(error);
  char display[16] = ":";
  for (gsize i = 1; i < sizeof display - 1 && display[i - 1] != '\n'; i++)
    g_assert_cmpint(read(output, &display[i], 1), ==, 1);
  g_setenv("DISPLAY", g_strchomp(display), TRUE);
}

/* Nothing of the user's own desktop is read or written. */
static void isolate(void) {
  static const char *const settings[][2] = {
      {"GDK_BACKEND", "x11"},
      {"GSK_RENDERER", "cairo"},
      {"GDK_DEBUG", "gl-disable"},
      {"GTK_A11Y", "test"},
      {"GTK_IM_MODULE", "simple"},
      {"GSETTINGS_BACKEND", "memory"},
      {"GSETTINGS_SCHEMA_DIR", SCHEMA_FOLDER},
      {"GIO_USE_VFS", "local"},
      {"DBUS_SESSION_BUS_ADDRESS", "disabled:"},
      {"ADW_DISABLE_PORTAL", "1"},
      {"XDG_CACHE_HOME", SCRATCH_FOLDER},
      {"XDG_CONFIG_HOME", SCRATCH_FOLDER},
      {"XDG_DATA_HOME", SCRATCH_FOLDER},
  };
  for (guint i = 0; i < G_N_ELEMENTS(settings); i++)
    g_setenv(settings[i][0], settings[i][1], TRUE);
}

gboolean driver_start(void) {
  if (g_application_get_default() != NULL)
    return TRUE;
  g_autofree char *server = g_find_program_in_path("Xvfb");
  g_autofree char *xdotool = g_find_program_in_path("xdotool");
  if (server == NULL || xdotool == NULL)
    return FALSE;
  isolate();
  start_server();
  g_log_set_always_fatal(G_LOG_LEVEL_ERROR | G_LOG_LEVEL_CRITICAL);
  gtk_init();
  g_assert_true(g_application_register(G_APPLICATION(uopviz_application_new()), NULL, NULL));
  return TRUE;
}

static void reset_settings(GSettings *settings) {
  g_autoptr(GSettingsSchema) schema = NULL;
  g_object_get(settings, "settings-schema", &schema, NULL);
  g_auto(GStrv) keys = g_settings_schema_list_keys(schema);
  for (char **key = keys; *key != NULL; key++)
    if (!g_str_equal(*key, "recent"))
      g_settings_reset(settings, *key);
  g_settings_set_int(settings, "width", 1280);
  g_settings_set_int(settings, "height", 800);
}

UopvizWindow *driver_open(const GuiLaunch *launch) {
  UopvizApplication *application = UOPVIZ_APPLICATION(g_application_get_default());
  reset_settings(uopviz_application_settings(application));
  return uopviz_application_open(application, launch);
}

void driver_close(UopvizWindow *window) {
  gpointer remains = window;
  g_object_add_weak_pointer(remains, &remains);
  gtk_window_destroy(GTK_WINDOW(window));
  AWAIT(remains == NULL);
  driver_settle();
}

/* Input */

static void note_exit(GObject *process, GAsyncResult *result, gpointer exited) {
  g_assert_true(g_subprocess_wait_check_finish(G_SUBPROCESS(process), result, NULL));
  *(gboolean *)exited = TRUE;
}

/* With these flags GLib does not fork, which would slow the window that is being timed. */
static void run(const char *const *command) {
  g_autoptr(GSubprocess) process = g_subprocess_newv(command, G_SUBPROCESS_FLAGS_INHERIT_FDS, NULL);
  gboolean exited = FALSE;
  g_subprocess_wait_check_async(process, NULL, note_exit, &exited);
  AWAIT(exited);
  driver_settle();
}

/* With the main loop stopped, so that the event meets the window as it is now. */
static void run_at_once(const char *const *command) {
  g_autoptr(GSubprocess) process = g_subprocess_newv(command, G_SUBPROCESS_FLAGS_INHERIT_FDS, NULL);
  g_assert_true(g_subprocess_wait_check(process, NULL, NULL));
  driver_settle();
}

void driver_xdotool(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *words = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *line = g_strconcat("xdotool ", words, NULL);
  g_auto(GStrv) command = g_strsplit(line, " ", -1);
  run((const char *const *)command);
}

static unsigned long xid_of(gpointer widget) {
  return gdk_x11_surface_get_xid(gtk_native_get_surface(gtk_widget_get_native(widget)));
}

/* There is no window manager to do it. */
static void focus_newest_window(void) {
  driver_settle();
  if (!gtk_window_is_active(screen_newest_window()))
    driver_xdotool("windowfocus %lu", xid_of(screen_newest_window()));
}

void driver_press(const char *keys) {
  focus_newest_window();
  driver_xdotool("key --delay 1 %s", keys);
}

void driver_type(const char *text) {
  focus_newest_window();
  run((const char *const[]){"xdotool", "type", "--delay", "1", "--", text, NULL});
}

static void point_within(GtkWidget *widget, gdouble x, gdouble y) {
  GtkNative *native = gtk_widget_get_native(widget);
  gdouble left = 0;
  gdouble top = 0;
  gtk_native_get_surface_transform(native, &left, &top);
  gtk_widget_translate_coordinates(widget, GTK_WIDGET(native), x, y, &x, &y);
  driver_xdotool("mousemove --window %lu %d %d", xid_of(widget), (int)(left + x), (int)(top + y));
}

void driver_point_at(GtkWidget *widget, gdouble x, gdouble y) {
  point_within(widget, x * gtk_widget_get_width(widget), y * gtk_widget_get_height(widget));
}

/* By default xdotool waits for a tenth of a second after each. */
void driver_press_button(int button) {
  const char number[] = {(char)('0' + button), '\0'};
  run_at_once((const char *const[]){"xdotool", "click", "--delay", "1", number, NULL});
}

static gboolean is_ready(GtkWidget *widget) {
  return widget != NULL && gtk_widget_is_sensitive(widget) && gtk_widget_get_width(widget) > 0;
}

static gboolean find_place(GtkWidget *widget, graphene_rect_t *place) {
  return is_ready(widget) &&
         gtk_widget_compute_bounds(widget, GTK_WIDGET(gtk_widget_get_native(widget)), place);
}

/* FALSE if it is not there yet, or if an answer that arrived meanwhile has moved it. */
static gboolean point_at_found(WidgetTest *test, const char *text,
                               void (*point)(GtkWidget *, const char *)) {
  graphene_rect_t before;
  graphene_rect_t after;
  driver_settle();
  GtkWidget *widget = screen_find(test, text);
  if (!find_place(widget, &before))
    return FALSE;
  point(widget, text);
  return find_place(screen_find(test, text), &after) && graphene_rect_equal(&before, &after);
}

static void point_at_middle(GtkWidget *widget, const char *unused) {
  driver_point_at(widget, 0.5, 0.5);
}

void driver_click(const char *text) {
  AWAIT(point_at_found(screen_has_text, text, point_at_middle));
  driver_press_button(GDK_BUTTON_PRIMARY);
}

static void point_at_part(GtkTextView *view, const char *part) {
  GtkTextIter start;
  GtkTextIter match;
  gtk_text_buffer_get_start_iter(gtk_text_view_get_buffer(view), &start);
  g_assert_true(gtk_text_iter_forward_search(&start, part, 0, &match, NULL, NULL));
  GdkRectangle place;
  GdkRectangle visible;
  gtk_text_view_get_iter_location(view, &match, &place);
  gtk_text_view_get_visible_rect(view, &visible);
  g_assert_true(gdk_rectangle_intersect(&place, &visible, NULL));
  gtk_text_view_buffer_to_window_coords(view, GTK_TEXT_WINDOW_WIDGET, place.x, place.y, &place.x,
                                        &place.y);
  point_within(GTK_WIDGET(view), place.x + 2, place.y + place.height / 2.0);
}

static void point_near_start(GtkWidget *widget, const char *part) {
  if (GTK_IS_TEXT_VIEW(widget))
    point_at_part(GTK_TEXT_VIEW(widget), part);
  else
    driver_point_at(widget, 0.2, 0.5);
}

void driver_click_within(const char *part) {
  AWAIT(point_at_found(screen_has_part, part, point_near_start));
  driver_press_button(GDK_BUTTON_PRIMARY);
}

/* The window may be closing, and must not leave the key to another. */
static void press_return_in(GtkWindow *window) {
  focus_newest_window();
  if (screen_newest_window() == window)
    run_at_once((const char *const[]){"xdotool", "key", "Return", NULL});
}

/* The chooser resets itself while it reads its folders, so each move depends on what it shows. */
static gboolean advance_chooser(const char *path) {
  GtkWindow *window = screen_newest_window();
  if (!GTK_IS_FILE_CHOOSER(window))
    return TRUE;
  GtkWidget *focus = gtk_window_get_focus(window);
  if (!GTK_IS_EDITABLE(focus)) {
    driver_press("ctrl+l");
  } else if (!g_str_equal(gtk_editable_get_text(GTK_EDITABLE(focus)), path)) {
    driver_press("ctrl+a");
    driver_type(path);
  } else {
    press_return_in(window);
  }
  return FALSE;
}

void driver_choose_file(const char *path) {
  AWAIT(GTK_IS_FILE_CHOOSER(screen_newest_window()));
  AWAIT(advance_chooser(path));
}
