#include "tests/gui/desk.h"

#include "tests/support/leaks.h"

#include "core/compiler/pipeline/options.h"

Desk *desk_new(void) {
  leaks_make_room_for_quarks();
  if (!driver_start()) {
    g_test_skip("Xvfb and xdotool are needed");
    return NULL;
  }
  leaks_make_room_for_quarks();
  /* A widget that slides is not yet where a click expects it, and two quick clicks are not a double
   * one. */
  g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, "gtk-cursor-blink",
               FALSE, "gtk-double-click-time", 0, NULL);
  Desk *desk = g_new0(Desk, 1);
  desk->sandbox = sandbox_new();
  return desk;
}

void desk_free(Desk *desk) {
  g_clear_pointer(&desk->window, driver_close);
  sandbox_free(desk->sandbox);
  g_free(desk);
}

void desk_open(Desk *desk, const char *name, const char *rules) {
  g_clear_pointer(&desk->window, driver_close);
  g_autoptr(Recipe) options = recipe_new();
  g_autofree char *path = name != NULL ? sandbox_path(desk->sandbox, name) : NULL;
  g_autofree char *rule_path = sandbox_path(desk->sandbox, "test.rules");
  if (rules != NULL) {
    sandbox_write(desk->sandbox, "test.rules", rules);
    g_assert_true(recipe_add_rule_file(options, rule_path, NULL));
  }
  desk->window = driver_open(&(GuiLaunch){{path}, options, (char *[]){rule_path, NULL}, -1});
  AWAIT(!uopviz_state_is_loading(desk_state(desk)));
  driver_settle();
}

Desk *desk_with_kernel(const char *kernel, const char *rules) {
  Desk *desk = desk_new();
  if (desk != NULL && kernel != NULL)
    sandbox_write(desk->sandbox, "kernel.uop", kernel);
  if (desk != NULL)
    desk_open(desk, kernel != NULL ? "kernel.uop" : NULL, rules);
  return desk;
}

void desk_choose_file(Desk *desk, const char *name) {
  g_autofree char *path = sandbox_path(desk->sandbox, name);
  driver_choose_file(path);
}

void desk_use_tool(const char *page, const char *verb) {
  if (driver_find_text("Hide Tools") == NULL)
    driver_press("ctrl+j");
  driver_click(page);
  if (verb != NULL)
    driver_click(verb);
}

void desk_choose_rule_action(const char *item) {
  driver_click("Rule Actions");
  driver_click(item);
}

void desk_press_to_reach(const Desk *desk, const char *keys, guint32 step) {
  driver_press(keys);
  AWAIT(desk_step(desk) == step);
}

void desk_go_to(const Desk *desk, guint32 step) {
  g_autofree char *number = g_strdup_printf("%u", step);
  driver_press("ctrl+g");
  AWAIT(driver_shows("Go to step"));
  driver_type(number);
  desk_press_to_reach(desk, "Return", step);
}

UopvizState *desk_state(const Desk *desk) {
  return uopviz_pane_state(uopviz_window_tab(desk->window));
}

Trace *desk_trace(const Desk *desk) {
  return uopviz_state_trace(desk_state(desk));
}

const Recipe *desk_recipe(const Desk *desk) {
  return uopviz_state_document(desk_state(desk))->recipe;
}

gboolean desk_is_unsaved(const Desk *desk) {
  return g_str_has_prefix(gtk_window_get_title(GTK_WINDOW(desk->window)), "•");
}

gboolean desk_file_contains(const Desk *desk, const char *name, const char *part) {
  g_autoptr(GBytes) bytes = sandbox_read(desk->sandbox, name);
  return strstr(g_bytes_get_data(bytes, NULL), part) != NULL;
}

const char *desk_selected_op(const Desk *desk) {
  TraceId node = uopviz_state_node(desk_state(desk));
  return node != TRACE_NONE ? trace_node(desk_trace(desk), node)->op : "";
}

const TracePass *desk_pass(const Desk *desk, const char *name) {
  guint32 i = 0;
  while (!g_str_equal(trace_pass(desk_trace(desk), i)->name, name))
    i++;
  return trace_pass(desk_trace(desk), i);
}

guint32 desk_step(const Desk *desk) {
  const char *position = strstr(gtk_window_get_title(GTK_WINDOW(desk->window)), "step ");
  return position != NULL ? (guint32)g_ascii_strtoull(position + strlen("step "), NULL, 10)
                          : TRACE_NONE;
}

guint32 desk_step_of_rule(const Desk *desk, const char *rule, guint32 from) {
  const Trace *trace = desk_trace(desk);
  for (guint32 step = from + 1; step <= trace_n_steps(trace); step++)
    if (g_str_equal(trace_rule(trace, trace_firing(trace, step)->rule)->name, rule))
      return step;
  return TRACE_NONE;
}

void desk_assert_fits_small_screen(const Desk *desk) {
  GtkWidget *window = GTK_WIDGET(desk->window);
  int width = 0;
  int height = 0;
  gtk_widget_measure(window, GTK_ORIENTATION_HORIZONTAL, -1, &width, NULL, NULL, NULL);
  g_assert_cmpint(width, <=, 1024);
  gtk_widget_measure(window, GTK_ORIENTATION_VERTICAL, 1024, &height, NULL, NULL, NULL);
  g_assert_cmpint(height, <=, 700);
}
