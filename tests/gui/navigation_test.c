#include "app/gui/graph/graph_view.h"
#include "app/gui/panes/panes.h"
#include "tests/gui/desk.h"

static void press_to_reach(const Desk *desk, const char *keys, guint32 step) {
  driver_press(keys);
  AWAIT(desk_step(desk) == step);
}

static const char *rule_at(const Desk *desk, guint32 step) {
  return trace_rule(desk_trace(desk), trace_firing(desk_trace(desk), step)->rule)->name;
}

static const TracePass *pass_named(const Desk *desk, const char *name) {
  guint32 i = 0;
  while (!g_str_equal(trace_pass(desk_trace(desk), i)->name, name))
    i++;
  return trace_pass(desk_trace(desk), i);
}

static void step_by_keys(const Desk *desk) {
  guint32 last = trace_n_steps(desk_trace(desk));
  g_assert_cmpuint(desk_step(desk), ==, 0);
  press_to_reach(desk, "Left Right Right", 2);
  AWAIT(driver_find_text(rule_at(desk, 2)) != NULL && driver_shows("+ %"));
  press_to_reach(desk, "Left", 1);
  press_to_reach(desk, "Down", trace_pass(desk_trace(desk), 0)->end_step);
  press_to_reach(desk, "Up", 1);
  press_to_reach(desk, "End Right", last);
  press_to_reach(desk, "alt+Left", 1);
  press_to_reach(desk, "alt+Right", last);
  press_to_reach(desk, "Home", 0);
}

static void go_to_step(const Desk *desk) {
  driver_press("ctrl+g");
  AWAIT(driver_shows("Go to step"));
  /* Inside the entry, Home moves its cursor. */
  driver_type("7");
  driver_press("Home");
  driver_type("1");
  press_to_reach(desk, "Return", 17);
  press_to_reach(desk, "Right", 18);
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
  press_to_reach(desk, "Left Left", last - 2);
  press_to_reach(desk, "p", last);
}

TEST("/gui/navigation/steps") {
  g_autoptr(Desk) desk = desk_with_kernel(NULL, NULL);
  if (desk == NULL)
    return;
  step_by_keys(desk);
  go_to_step(desk);
  scrub_and_play(desk);
}

TEST("/gui/navigation/outline") {
  g_autoptr(Desk) desk = desk_with_kernel(NULL, NULL);
  if (desk == NULL)
    return;
  driver_click("expander");
  AWAIT(desk_step(desk) == pass_named(desk, "expander")->first_step);
  /* The list has the focus now, and must not take the arrows for itself. */
  press_to_reach(desk, "Down", pass_named(desk, "expander")->end_step);
  press_to_reach(desk, "Up", pass_named(desk, "expander")->first_step);

  AWAIT(driver_shows("×"));
  driver_click("Group runs");
  AWAIT(!driver_shows("×"));

  press_to_reach(desk, "Home", 0);
  g_assert_cmpuint(pass_named(desk, "split")->n_firings, ==, 0);
  AWAIT(driver_find_text("split") != NULL);
  driver_click("Hide idle");
  AWAIT(driver_find_text("split") == NULL);
}

TEST("/gui/navigation/outline-by-keys-and-arrows") {
  g_autoptr(Desk) desk = desk_with_kernel(NULL, NULL);
  if (desk == NULL)
    return;
  guint32 first = pass_named(desk, "expander")->first_step;
  driver_click("expander");
  AWAIT(desk_step(desk) == first);
  g_assert_null(driver_find_text("expand_access"));
  driver_press("Return");
  AWAIT(driver_find_text("expand_access") != NULL);
  press_to_reach(desk, "Return ctrl+Down", pass_named(desk, "expander")->end_step);
  press_to_reach(desk, "ctrl+Up", first);
  press_to_reach(desk, "Page_Up Page_Up", 1);

  driver_point_at(gtk_widget_get_prev_sibling(driver_find_text("schedule")), 0.5, 0.5);
  driver_xdotool("click 1");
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
  press_to_reach(desk, "F3", second);
  press_to_reach(desk, "shift+F3", first);
  search("op:NO_SUCH_OP");
  AWAIT(driver_shows("No firing matches"));
  search("pattern:x + (");
  AWAIT(driver_shows("^"));
  search("pattern:(x:int32) * 2");
  AWAIT(desk_step(desk) == second);
  press_to_reach(desk, "Escape Home", 0);
}

TEST("/gui/navigation/breakpoints") {
  g_autoptr(Desk) desk = desk_with_kernel(NULL, NULL);
  if (desk == NULL)
    return;
  guint32 expander = pass_named(desk, "expander")->first_step;
  driver_press("F5");
  driver_click("Add a breakpoint");
  driver_type("enter:expander");
  driver_press("Return");
  press_to_reach(desk, "F5", expander);
  driver_press("F5");
  AWAIT(driver_shows("No breakpoint after"));

  press_to_reach(desk, "Escape Home Right", 1);
  press_to_reach(desk, "b End", trace_n_steps(desk_trace(desk)));
  press_to_reach(desk, "shift+F5", expander);
  driver_click("Remove Breakpoint");
  AWAIT(driver_find_text("enter:expander") == NULL);
  press_to_reach(desk, "Home F5", 1);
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

static gboolean clipboard_holds(const Desk *desk, GValue *value) {
  GdkContentProvider *content =
      gdk_clipboard_get_content(gtk_widget_get_clipboard(GTK_WIDGET(desk->window)));
  return content != NULL && gdk_content_provider_get_value(content, value, NULL);
}

TEST("/gui/navigation/graph-and-copies") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, WRONG_RULE);
  if (desk == NULL)
    return;
  press_and_await_graph("Right");
  press_and_await_graph("w");
  driver_press("l space ctrl+shift+p");
  g_auto(GValue) picture = G_VALUE_INIT;
  g_assert_true(clipboard_holds(desk, g_value_init(&picture, GDK_TYPE_TEXTURE)));
  g_assert_cmpint(gdk_texture_get_width(g_value_get_object(&picture)), >, 100);

  driver_press("ctrl+shift+c");
  g_auto(GValue) text = G_VALUE_INIT;
  g_assert_true(clipboard_holds(desk, g_value_init(&text, G_TYPE_STRING)));
  assert_contains(g_value_get_string(&text), "Rule `twice_is_plus_two`");
  assert_contains(g_value_get_string(&text), "```diff\n- %");

  driver_click("Before/After");
  AWAIT(driver_find_text("Before") != NULL && driver_find_text("After") != NULL);
  press_and_await_graph("End");
  driver_click("Whole Pass");
  AWAIT(uopviz_settings_get(uopviz_state_settings(desk_state(desk)), "whole-pass"));
}

static const char *selected_op(const Desk *desk) {
  TraceId node = uopviz_state_node(desk_state(desk));
  return node != TRACE_NONE ? trace_node(desk_trace(desk), node)->op : "";
}

TEST("/gui/navigation/linked-panes") {
  g_autoptr(Desk) desk = desk_with_kernel("a = Tensor.empty(1)\nout = a * 3\n", NULL);
  if (desk == NULL)
    return;
  driver_press("End ctrl+backslash ctrl+4");
  driver_click_within("fmul");
  AWAIT(g_str_equal(selected_op(desk), "MUL"));
  AWAIT(uopviz_graph_view_get_selection(UOPVIZ_GRAPH_VIEW(
            driver_find_type(UOPVIZ_TYPE_GRAPH_VIEW))) == uopviz_state_node(desk_state(desk)));
  driver_press("ctrl+3");
  AWAIT(driver_shows_marked("linked", "MUL("));
  driver_press("ctrl+5");
  AWAIT(driver_shows_marked("linked", "*"));

  driver_press("ctrl+4");
  driver_click("LLVM IR");
  driver_click("Assembly");
  AWAIT(driver_shows_marked("linked", "mul") && !driver_shows("define void"));

  driver_press("Home ctrl+5");
  AWAIT(desk_step(desk) == 0);
  driver_press("Escape");
  AWAIT(!driver_shows(" of the kernel"));
  driver_click_within("empty(1)");
  AWAIT(g_str_equal(selected_op(desk), "BUFFER"));
}
