#include "app/gui/graph/graph_view.h"
#include "app/gui/panes/panes.h"
#include "tests/gui/desk.h"
#include "tests/gui/screen.h"

static const char *rule_at(const Desk *desk, guint32 step) {
  return trace_rule(desk_trace(desk), trace_firing(desk_trace(desk), step)->rule)->name;
}

static void press_to_see_pass(const Desk *desk, const char *keys, const char *name) {
  if (keys != NULL)
    driver_press(keys);
  UopvizState *state = desk_state(desk);
  AWAIT(uopviz_state_shows_pass(state) &&
        g_str_equal(trace_pass(desk_trace(desk), uopviz_state_pass(state))->name, name));
}

static void step_by_keys(const Desk *desk) {
  guint32 last = trace_n_steps(desk_trace(desk));
  g_assert_cmpuint(desk_step(desk), ==, 0);
  desk_press_to_reach(desk, "Left Right Right", 2);
  AWAIT(driver_find_text(rule_at(desk, 2)) != NULL && driver_shows("+ %"));
  desk_press_to_reach(desk, "Left", 1);
  press_to_see_pass(desk, "Down", "buffers");
  press_to_see_pass(desk, "Up", "views");
  desk_press_to_reach(desk, "Right", 1);
  desk_press_to_reach(desk, "End Right", last);
  desk_press_to_reach(desk, "alt+Left", 1);
  desk_press_to_reach(desk, "alt+Right", last);
  desk_press_to_reach(desk, "Home", 0);
}

static void go_to_step(const Desk *desk) {
  driver_press("ctrl+g");
  AWAIT(driver_shows("Go to step"));
  /* Inside the entry, Home moves its cursor. */
  driver_type("7");
  driver_press("Home");
  driver_type("1");
  desk_press_to_reach(desk, "Return", 17);
  desk_press_to_reach(desk, "Right", 18);
}

static void scrub_and_play(const Desk *desk) {
  GtkWidget *timeline = driver_find_type(uopviz_timeline_get_type());
  guint32 last = trace_n_steps(desk_trace(desk));
  driver_point_at(timeline, 0.5, 0.5);
  driver_xdotool("mousedown 1");
  AWAIT(ABS((int)desk_step(desk) - (int)last / 2) <= 1 + (int)last / 100);
  driver_point_at(timeline, 0.999, 0.5);
  driver_xdotool("mouseup 1");
  AWAIT(desk_step(desk) == last);
  desk_press_to_reach(desk, "Left Left", last - 2);
  desk_press_to_reach(desk, "p", last);
}

static void click_to_reach(const Desk *desk, const char *button, guint32 step) {
  driver_click(button);
  AWAIT(desk_step(desk) == step);
}

static gboolean is_playing(void) {
  return g_str_equal(gtk_button_get_icon_name(GTK_BUTTON(driver_find_text("Play or Pause"))),
                     "media-playback-pause-symbolic");
}

static void step_by_buttons(const Desk *desk) {
  guint32 last = trace_n_steps(desk_trace(desk));
  click_to_reach(desk, "Previous Firing", last - 1);
  click_to_reach(desk, "The Input", 0);
  click_to_reach(desk, "Next Firing", 1);
  click_to_reach(desk, "Last Firing", last);
  click_to_reach(desk, "Back", 1);
  driver_click("Play or Pause");
  AWAIT(desk_step(desk) > 2 && is_playing());
  driver_press("p");
  AWAIT(!is_playing());
  g_assert_cmpuint(desk_step(desk), <, last);
}

static guint32 depth_at(const Desk *desk, guint32 step) {
  return trace_pass(desk_trace(desk), trace_firing(desk_trace(desk), step)->pass)->depth;
}

static void step_over_and_out(const Desk *desk) {
  guint32 inside = 1;
  while (depth_at(desk, inside) == 0)
    inside++;
  guint32 after = inside;
  while (depth_at(desk, after) > 0)
    after++;
  desk_go_to(desk, inside - 1);
  desk_press_to_reach(desk, "n", after);
  desk_press_to_reach(desk, "shift+n", inside - 1);
  desk_press_to_reach(desk, "Right", inside);
  desk_press_to_reach(desk, "o", after);
}

TEST("/gui/navigation/steps") {
  g_autoptr(Desk) desk = desk_with_kernel(NULL, NULL);
  if (desk == NULL)
    return;
  step_by_keys(desk);
  go_to_step(desk);
  scrub_and_play(desk);
  step_by_buttons(desk);
  step_over_and_out(desk);
}

static gboolean counts_a_run(GtkWidget *widget, gconstpointer unused) {
  g_autofree char *text = screen_text_of(widget);
  return text != NULL && g_str_has_prefix(text, "×");
}

TEST("/gui/navigation/outline") {
  g_autoptr(Desk) desk = desk_with_kernel(NULL, NULL);
  if (desk == NULL)
    return;
  driver_click("expander");
  press_to_see_pass(desk, NULL, "expander");
  /* The list has the focus now, and must not take the arrows for itself. */
  press_to_see_pass(desk, "Down", "reductions");
  press_to_see_pass(desk, "Up", "expander");
  desk_press_to_reach(desk, "Right", desk_pass(desk, "expander")->first_step);

  AWAIT(screen_find(counts_a_run, NULL) != NULL);
  driver_click("Group runs");
  AWAIT(screen_find(counts_a_run, NULL) == NULL);

  desk_press_to_reach(desk, "Home", 0);
  g_assert_cmpuint(desk_pass(desk, "split")->n_firings, ==, 0);
  AWAIT(driver_find_text("split") != NULL);
  driver_click("Hide idle");
  AWAIT(driver_find_text("split") == NULL);
}

TEST("/gui/navigation/outline-by-keys-and-arrows") {
  g_autoptr(Desk) desk = desk_with_kernel(NULL, NULL);
  if (desk == NULL)
    return;
  driver_click("expander");
  press_to_see_pass(desk, NULL, "expander");
  driver_press("Return");
  desk_press_to_reach(desk, "ctrl+Down", desk_pass(desk, "expander")->first_step);
  press_to_see_pass(desk, "ctrl+Up", "expander");
  press_to_see_pass(desk, "Return ctrl+Down", "reductions");
  press_to_see_pass(desk, "Page_Up Page_Up", "views");
  desk_press_to_reach(desk, "Right", 1);

  driver_point_at(gtk_widget_get_prev_sibling(driver_find_text("schedule")), 0.5, 0.5);
  driver_press_button(GDK_BUTTON_PRIMARY);
  AWAIT(driver_find_text("views") == NULL);
  g_assert_cmpuint(desk_step(desk), ==, 1);
}

static void search(const char *query) {
  driver_press("ctrl+f");
  driver_type(query);
  driver_press("Return");
}

TEST("/gui/navigation/search") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL "out = out * 2\n", WRONG_RULE);
  if (desk == NULL)
    return;
  guint32 first = desk_step_of_rule(desk, "twice_is_plus_two", 0);
  guint32 second = desk_step_of_rule(desk, "twice_is_plus_two", first);
  search("rule:twice_is_plus_two");
  AWAIT(desk_step(desk) == first);
  desk_press_to_reach(desk, "F3", second);
  desk_press_to_reach(desk, "shift+F3", first);
  search("op:NO_SUCH_OP");
  AWAIT(driver_shows("No firing matches"));
  search("pattern:x + (");
  AWAIT(driver_shows("^"));
  search("pattern:(x:int32) * 2");
  AWAIT(desk_step(desk) == second);
  search("pass:buffers");
  AWAIT(desk_step(desk) == desk_pass(desk, "buffers")->first_step);
  search("op:MUL type:int32 twice_is");
  AWAIT(desk_step(desk) == first && driver_shows("Continued from the other end"));
  driver_click("Next Match");
  AWAIT(desk_step(desk) == second);
  g_autofree char *node = g_strdup_printf("node:%u", trace_firing(desk_trace(desk), first)->before);
  search(node);
  AWAIT(desk_step(desk) == first);
  driver_click("Break on This");
  desk_press_to_reach(desk, "Escape Home", 0);
  desk_press_to_reach(desk, "F5", first);
}

TEST("/gui/navigation/breakpoints") {
  g_autoptr(Desk) desk = desk_with_kernel(NULL, NULL);
  if (desk == NULL)
    return;
  guint32 expander = desk_pass(desk, "expander")->first_step;
  driver_press("F5");
  driver_click("Add a breakpoint");
  driver_type("pattern:x + (");
  driver_press("Return");
  AWAIT(driver_shows("is never closed") && driver_find_text("Remove Breakpoint") == NULL);
  driver_press("ctrl+a");
  driver_type("enter:expander");
  driver_press("Return");
  desk_press_to_reach(desk, "F5", expander);
  driver_press("F5");
  AWAIT(driver_shows("No breakpoint after"));

  desk_press_to_reach(desk, "Escape Home Right", 1);
  desk_press_to_reach(desk, "b End", trace_n_steps(desk_trace(desk)));
  desk_press_to_reach(desk, "shift+F5", expander);
  driver_click("Remove Breakpoint");
  AWAIT(driver_find_text("enter:expander") == NULL);
  desk_press_to_reach(desk, "Home F5", 1);

  driver_click("Enabled");
  desk_press_to_reach(desk, "End", trace_n_steps(desk_trace(desk)));
  desk_choose_rule_action("Break on This Pass");
  driver_press("Home");
  driver_click("Continue");
  AWAIT(desk_step(desk) == desk_pass(desk, "linearize")->first_step);
}

static void note_painted(gboolean *painted) {
  *painted = TRUE;
}

static void press_and_await_graph(const char *keys) {
  gboolean painted = FALSE;
  GtkWidget *view = driver_find_type(UOPVIZ_TYPE_GRAPH_VIEW);
  gulong handler = g_signal_connect_swapped(view, "painted", G_CALLBACK(note_painted), &painted);
  driver_press(keys);
  AWAIT(painted);
  g_signal_handler_disconnect(view, handler);
}

TEST("/gui/navigation/graph-and-copies") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, WRONG_RULE);
  if (desk == NULL)
    return;
  press_and_await_graph("Right");
  press_and_await_graph("w");
  driver_press("l space ctrl+shift+p");
  g_auto(GValue) picture = G_VALUE_INIT;
  g_assert_true(driver_read_clipboard(g_value_init(&picture, GDK_TYPE_TEXTURE)));
  g_assert_cmpint(gdk_texture_get_width(g_value_get_object(&picture)), >, 100);

  driver_press("ctrl+shift+c");
  g_auto(GValue) text = G_VALUE_INIT;
  g_assert_true(driver_read_clipboard(g_value_init(&text, G_TYPE_STRING)));
  assert_contains(g_value_get_string(&text), "Rule `twice_is_plus_two`");
  assert_contains(g_value_get_string(&text), "```diff\n- %");

  driver_click("Before/After");
  AWAIT(driver_find_text("Before") != NULL && driver_find_text("After") != NULL);
  press_and_await_graph("End");
  driver_click("Whole Pass");
  AWAIT(g_settings_get_boolean(uopviz_state_settings(desk_state(desk)), "whole-pass"));
}

TEST("/gui/navigation/linked-panes") {
  g_autoptr(Desk) desk = desk_with_kernel("a = Tensor.empty(1)\nout = a * 3\n", NULL);
  if (desk == NULL)
    return;
  driver_press("End ctrl+backslash ctrl+4");
  driver_click_within("fmul");
  AWAIT(g_str_equal(desk_selected_op(desk), "MUL"));
  AWAIT(UOPVIZ_SCENE_VIEW(driver_find_type(UOPVIZ_TYPE_GRAPH_VIEW))->selection ==
        uopviz_state_node(desk_state(desk)));
  driver_press("ctrl+3");
  AWAIT(driver_shows_marked("linked", "MUL("));
  driver_press("ctrl+5");
  AWAIT(driver_shows_marked("linked", "*"));

  /* From the kernel's text to its code, through firings that replace the nodes around it. */
  desk_press_to_reach(desk, "Escape Home", 0);
  driver_click_within("empty(1)");
  AWAIT(g_str_equal(desk_selected_op(desk), "BUFFER"));
  driver_click_within("* 3");
  AWAIT(g_str_equal(desk_selected_op(desk), "MUL"));
  driver_press("ctrl+4");
  AWAIT(driver_shows_marked("linked", "fmul"));

  driver_click("LLVM IR");
  driver_click("Assembly");
  AWAIT(driver_shows_marked("linked", "mul") && !driver_shows("define void"));
  driver_click("Assembly");
  driver_click("Linear Program");
  AWAIT(driver_shows_marked("linked", "MUL"));
  driver_click("Linear Program");
  g_assert_null(driver_find_text("As Recorded"));
  driver_click("PTX");
  AWAIT(driver_shows(".entry") && driver_shows("Lowered anew"));
  g_assert_false(driver_shows_marked("linked", ""));
}
