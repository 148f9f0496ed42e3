/* What the tools' results lead to, and stopping them. */
#include <fcntl.h>
#include <sys/stat.h>

#include "tests/gui/desk.h"
#include "tests/gui/screen.h"

#define SUM_KERNEL "a = Tensor.empty(16, 16)\nout = a.sum(0)\n"

static gboolean shows_pass(const Desk *desk, const char *name) {
  UopvizState *state = desk_state(desk);
  return uopviz_state_shows_pass(state) &&
         g_str_equal(trace_pass(desk_trace(desk), uopviz_state_pass(state))->name, name);
}

TEST("/gui/tools/stats") {
  g_autoptr(Desk) desk = desk_with_kernel(
      SMALL_KERNEL, "a_" WRONG_RULE "a_large_term: (x:int32) + C => x if C > 100\n");
  if (desk == NULL)
    return;
  /* The list of passes has the same names. */
  driver_press("F9 End");
  desk_use_tool("Stats", NULL);
  g_autofree char *summary = g_strdup_printf("%u firings of", trace_n_steps(desk_trace(desk)));
  AWAIT(driver_shows(summary));
  driver_click("Rule");
  driver_click("test.rules:1");
  AWAIT(desk_step(desk) == 1);

  driver_click("By Pass");
  driver_click("buffers");
  AWAIT(shows_pass(desk, "buffers"));
  driver_click("split");
  AWAIT(shows_pass(desk, "split") && driver_shows("No rule fired"));

  driver_click("Never Fired");
  driver_click("Rule");
  driver_click("test.rules:2");
  AWAIT(driver_shows_marked("fault", "C > 100") && driver_shows("fired 0 times"));
}

TEST("/gui/tools/prove") {
  g_autoptr(Desk) desk =
      desk_with_kernel(SMALL_KERNEL, "nothing_less: (x:int32) - 0 => x\n" WRONG_RULE);
  if (desk == NULL)
    return;
  desk_use_tool("Prove", "Prove or Refute");
  AWAIT(driver_shows("Nothing has fired at the input"));
  driver_click("This step’s rule");
  driver_click("All my rules");
  driver_click("Prove or Refute");
  AWAIT(driver_shows("Of 2 rules: 1 refuted, 1 proved") && driver_shows("after   x + 2  is"));
  driver_click("Find Firings");
  AWAIT(desk_step(desk) == 1 && driver_shows("rule:twice_is_plus_two"));

  driver_click("✓ proved");
  AWAIT(driver_shows("test.rules:1)\nZ3 has shown"));
  driver_click("Edit");
  driver_type("do_");
  AWAIT(driver_shows("do_nothing_less: (x"));
}

TEST("/gui/tools/prove-vacuous") {
  g_autoptr(Desk) desk =
      desk_with_kernel(SMALL_KERNEL, "too_large: (x:int8) * C => x if C > 200\n");
  if (desk == NULL)
    return;
  desk_use_tool("Prove", "This step’s rule");
  driver_click("All my rules");
  driver_click("Prove or Refute");
  AWAIT(driver_shows("? too_large was vacuous") && driver_shows("It never fires"));
}

/* An animation that was left running, even a hidden one, would never let this come true. */
static gboolean has_stopped_drawing(const Desk *desk) {
  enum { QUIET_US = 300 * 1000 };
  GdkFrameTimings *latest =
      gdk_frame_clock_get_current_timings(gtk_widget_get_frame_clock(GTK_WIDGET(desk->window)));
  return g_get_monotonic_time() - gdk_frame_timings_get_frame_time(latest) > QUIET_US &&
         !g_main_context_pending(NULL);
}

TEST("/gui/tools/cancel") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, NULL);
  if (desk == NULL)
    return;
  desk_use_tool("Prove", "This step’s rule");
  driver_click("All built-in rules");
  driver_click("Prove or Refute");
  AWAIT(driver_find_text("Cancel") != NULL);
  desk_press_to_reach(desk, "Right", 1);
  driver_click("Cancel");
  AWAIT(driver_shows("Cancelled.") && driver_find_text("Cancel") == NULL);
  AWAIT(has_stopped_drawing(desk));
  driver_press("ctrl+b");
  AWAIT(driver_shows("✓ No firing was found to change a value, and the result is right"));
}

TEST("/gui/tools/cancel-loading") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, NULL);
  if (desk == NULL)
    return;
  g_autofree char *pipe = sandbox_path(desk->sandbox, "endless.uop");
  g_assert_no_errno(mkfifo(pipe, 0600));
  int writer = open(pipe, O_RDWR | O_CLOEXEC);
  uopviz_window_open(desk->window, &(GuiLaunch){.source.path = pipe, .step = -1});
  driver_click("Cancel");
  AWAIT(driver_shows("Loading was cancelled"));
  close(writer);
}

/* With a search's result in it, since how many candidates a real one tries depends on the machine.
 */
static void reopen_with_candidates(Desk *desk) {
  static const char search[] =
      "{\"kernels\": [{\"kernel\": 0, \"best\": \"upcast:0:4\", \"candidates\": ["
      "{\"options\": \"none\", \"run_ms\": 3, \"correct\": true},"
      "{\"options\": \"upcast:0:2\", \"run_ms\": 1, \"correct\": false},"
      "{\"options\": \"upcast:0:4\", \"run_ms\": 2, \"correct\": true}]}]}";
  g_autoptr(GBytes) bytes = g_bytes_new_static(search, strlen(search));
  trace_set_attachment(desk_trace(desk), "search", bytes);
  g_autofree char *path = sandbox_path(desk->sandbox, "tuned.uoptrace");
  g_assert_true(document_save(uopviz_state_document(desk_state(desk)), path, TRUE, NULL));
  desk_open(desk, "tuned.uoptrace", NULL);
}

static gboolean has_options(Document *document, const char *options) {
  return g_strcmp0(g_hash_table_lookup(document->recipe->kernel_options, "0"), options) == 0;
}

static gboolean compares(const Desk *desk, const char *before, const char *after) {
  return has_options(uopviz_state_baseline(desk_state(desk)), before) &&
         has_options(uopviz_state_document(desk_state(desk)), after);
}

TEST("/gui/tools/compare-candidates") {
  g_autoptr(Desk) desk = desk_with_kernel(SUM_KERNEL, NULL);
  if (desk == NULL)
    return;
  reopen_with_candidates(desk);
  desk_use_tool("Tune", NULL);
  AWAIT(driver_shows("3 candidates") && driver_shows("✗ wrong"));
  desk_assert_fits_small_screen(desk);
  driver_click("✓ chosen");
  driver_click("none");
  AWAIT(driver_shows("to time them in turn"));
  driver_click("Compare the Two");
  AWAIT(compares(desk, "upcast:0:4", "none") && driver_shows("✓ same result"));
  AWAIT(driver_shows("Before: upcast:0:4") && driver_shows("Now: none"));

  /* No real key can be sure to fall between the click and the end of its compilation. */
  driver_press("Right ctrl+5");
  driver_click("upcast:0:2");
  GtkWidget *editor = screen_find(screen_has_part, SUM_KERNEL);
  GtkWidget *button = gtk_widget_get_parent(driver_find_text("Compare the Two"));
  g_signal_emit_by_name(button, "clicked");
  g_signal_emit_by_name(editor, "insert-at-cursor", "# typed meanwhile\n");
  AWAIT(compares(desk, "none", "upcast:0:2"));
  assert_contains(desk_recipe(desk)->source->text, "# typed meanwhile");
  driver_press("ctrl+5");
  AWAIT(driver_shows("# typed meanwhile") && desk_is_unsaved(desk));
}

/* A run must not drop what Tune has set, and emptying the box must. */
TEST("/gui/tools/the-box-shows-what-tune-chose") {
  g_autoptr(Desk) desk = desk_with_kernel(SUM_KERNEL, NULL);
  if (desk == NULL)
    return;
  reopen_with_candidates(desk);
  desk_use_tool("Tune", "Use the Best");
  AWAIT(has_options(uopviz_state_document(desk_state(desk)), "upcast:0:4"));
  driver_press("ctrl+r");
  AWAIT(driver_find_text("0=upcast:0:4") != NULL && driver_shows("agrees with"));
  g_assert_true(has_options(uopviz_state_document(desk_state(desk)), "upcast:0:4"));

  driver_click("0=upcast:0:4");
  driver_press("ctrl+a");
  driver_type("none  0=upcast:0:2, unroll:0:2");
  driver_press("Return");
  AWAIT(has_options(uopviz_state_document(desk_state(desk)), "upcast:0:2, unroll:0:2"));
  g_assert_cmpstr(desk_recipe(desk)->options, ==, "none");
  driver_press("ctrl+a BackSpace Return");
  AWAIT(has_options(uopviz_state_document(desk_state(desk)), NULL));
  g_assert_null(desk_recipe(desk)->options);
}
