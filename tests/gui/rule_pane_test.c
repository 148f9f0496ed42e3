/* The rule and its change, beside the graph. */
#include "app/gui/widgets/snippet.h"
#include "core/trace/text.h"
#include "tests/gui/desk.h"
#include "tests/gui/screen.h"
#include "viz/scene/numbers.h"

static gboolean is_snippet_with(GtkWidget *widget, gconstpointer part) {
  return UOPVIZ_IS_SNIPPET(widget) && screen_has_part(widget, part);
}

static GtkWidget *await_snippet(const char *part) {
  AWAIT(screen_find(is_snippet_with, part) != NULL);
  driver_settle();
  return screen_find(is_snippet_with, part);
}

static char *copy_by_key(void) {
  driver_press("ctrl+c");
  g_auto(GValue) text = G_VALUE_INIT;
  g_assert_true(driver_read_clipboard(g_value_init(&text, G_TYPE_STRING)));
  return g_value_dup_string(&text);
}

static void drag(GtkWidget *widget, gdouble from_x, gdouble from_y, gdouble to_x, gdouble to_y) {
  driver_point_at(widget, from_x, from_y);
  driver_xdotool("mousedown 1");
  driver_point_at(widget, to_x, to_y);
  driver_xdotool("mouseup 1");
}

TEST("/gui/rule-pane/text-is-selected-and-copied") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, WRONG_RULE);
  if (desk == NULL)
    return;
  desk_go_to(desk, desk_step_of_rule(desk, "twice_is_plus_two", 0));
  GtkWidget *rule = await_snippet("twice_is_plus_two:");
  gdouble first_line = 12.0 / gtk_widget_get_height(rule);
  drag(rule, 0.3, first_line, 0.01, first_line);
  g_autofree char *start = copy_by_key();
  assert_contains(start, "twice");
  assert_contains("twice_is_plus_two:", start);

  driver_press("ctrl+a");
  g_autofree char *all = copy_by_key();
  g_autofree char *line = g_strconcat(all, "\n", NULL);
  g_assert_cmpstr(line, ==, WRONG_RULE);
}

static char *diff_as_shown(const Desk *desk, guint32 step) {
  g_autoptr(Numbering) numbering = numbering_new(desk_trace(desk));
  g_autoptr(IdMap) numbers =
      numbering_at(numbering, trace_firing(desk_trace(desk), step)->pass, step);
  g_autofree char *diff = trace_firing_diff(desk_trace(desk), step);
  return renumber_text(numbers, diff);
}

static guint32 step_with_longest_diff(Trace *trace) {
  guint32 longest = 1;
  for (gsize step = 1, most = 0; step <= trace_n_steps(trace); step++) {
    g_autofree char *diff = trace_firing_diff(trace, step);
    longest = strlen(diff) > most ? step : longest;
    most = MAX(most, strlen(diff));
  }
  return longest;
}

TEST("/gui/rule-pane/a-long-change-scrolls-to-its-end") {
  g_autoptr(Desk) desk = desk_with_kernel(NULL, NULL);
  if (desk == NULL)
    return;
  guint32 step = step_with_longest_diff(desk_trace(desk));
  g_autofree char *diff = diff_as_shown(desk, step);
  desk_go_to(desk, step);
  GtkWidget *change = await_snippet(diff);
  driver_point_at(change, 0.5, 0.5);
  gdouble offset = -1;
  while (uopviz_scroller_offset(change) > offset) {
    offset = uopviz_scroller_offset(change);
    driver_xdotool("click --repeat 40 --delay 1 5");
  }
  g_assert_cmpfloat(offset, >, 0);

  drag(change, 0.2, 0.8, 0.9, 0.995);
  g_autofree char *end = copy_by_key();
  g_assert_cmpuint(strlen(end), >, 0);
  g_assert_cmpuint(strlen(end), <, strlen(diff) / 2);
  g_assert_true(g_str_has_suffix(g_strchomp(diff), end));
}

TEST("/gui/rule-pane/the-change-follows-the-step-both-ways") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, WRONG_RULE);
  if (desk == NULL)
    return;
  const guint32 steps[] = {1, 2, 3, 2, 1, 2};
  for (guint i = 0; i < G_N_ELEMENTS(steps); i++) {
    desk_press_to_reach(desk, steps[i] > desk_step(desk) ? "Right" : "Left", steps[i]);
    g_autofree char *diff = diff_as_shown(desk, steps[i]);
    g_assert_cmpstr(uopviz_snippet_get_text(UOPVIZ_SNIPPET(await_snippet(diff))), ==, diff);
  }
}

TEST("/gui/rule-pane/a-helper-is-shown-with-its-source") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, NULL);
  if (desk == NULL)
    return;
  desk_go_to(desk, desk_step_of_rule(desk, "linearize", 0));
  const char *text = uopviz_snippet_get_text(UOPVIZ_SNIPPET(await_snippet("pass linearize:")));
  assert_contains(text, "/* core/compiler/lower/linearize.c:");
  assert_contains(text, "HELPER(linearize, OPS(SINK)) {");
}
