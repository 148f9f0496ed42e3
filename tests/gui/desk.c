#include "tests/gui/desk.h"

#include "core/compile/options.h"

Desk *desk_new(void) {
  if (!driver_start()) {
    g_test_skip("Xvfb and xdotool are needed");
    return NULL;
  }
  /* A widget that slides is not yet where a click expects it. */
  g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, "gtk-cursor-blink",
               FALSE, NULL);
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
  desk->window = driver_open(&(GuiLaunch){path, options, (char *[]){rule_path, NULL}, NULL, -1});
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

UopvizState *desk_state(const Desk *desk) {
  return uopviz_pane_state(uopviz_window_tab(desk->window));
}

Trace *desk_trace(const Desk *desk) {
  return uopviz_state_trace(desk_state(desk));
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
