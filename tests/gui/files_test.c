#include "core/trace/file.h"
#include "tests/gui/desk.h"
#include "tests/gui/screen.h"

static gboolean file_contains(const Desk *desk, const char *name, const char *part) {
  g_autoptr(GBytes) bytes = sandbox_read(desk->sandbox, name);
  return strstr(g_bytes_get_data(bytes, NULL), part) != NULL;
}

TEST("/gui/files/typo") {
  g_autoptr(Desk) desk = desk_with_kernel("a = Tensor.empty(4)\nout = a.rel()", NULL);
  if (desk == NULL)
    return;
  AWAIT(driver_shows("kernel.uop:2:") && driver_shows_marked("fault", "a.rel()"));
  driver_press("End Left Left u");
  AWAIT(desk_step(desk) == 0 && !driver_shows("kernel.uop:2:"));

  driver_press("ctrl+w");
  driver_click("Cancel");
  driver_click("Save Text");
  AWAIT(file_contains(desk, "kernel.uop", "a.relu()"));
  driver_press("ctrl+w");
  AWAIT(driver_shows("Examples"));
}

TEST("/gui/files/live-rules") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, NULL);
  if (desk == NULL)
    return;
  driver_press("End ctrl+6");
  driver_click_within("# Rules written here");
  driver_press("ctrl+End");
  driver_type("tripling: (x:int32) * 2 => x *");
  AWAIT(driver_shows("my.rules:4:") && driver_shows("from before this error"));
  driver_type(" 3");
  AWAIT(driver_shows("values differ") && desk_step_of_rule(desk, "tripling", 0) == 1);
  g_assert_cmpuint(desk_step(desk), ==, trace_n_steps(desk_trace(desk)));

  driver_press("ctrl+w");
  driver_click("Discard");
  AWAIT(driver_shows("Examples"));
}

/* By renaming, as many editors save; sandbox_write() writes in place. */
static void replace_file(const Desk *desk, const char *name, const char *text) {
  g_autofree char *path = sandbox_path(desk->sandbox, name);
  g_assert_true(g_file_set_contents(path, text, -1, NULL));
}

TEST("/gui/files/reload") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, WRONG_RULE);
  if (desk == NULL)
    return;
  replace_file(desk, "test.rules", "mended: (x:int32) * 2 => x * 5\n");
  AWAIT(desk_step_of_rule(desk, "mended", 0) == 1 && driver_shows("values differ"));
  driver_press("ctrl+5");
  sandbox_write(desk->sandbox, "kernel.uop", SMALL_KERNEL "out = out * 2 # again\n");
  AWAIT(desk_step_of_rule(desk, "mended", 1) == 2 && driver_shows("# again"));
}

TEST("/gui/files/faults") {
  g_autoptr(Desk) desk =
      desk_with_kernel(SMALL_KERNEL, "ping: x * 2 => x * 3\npong: x * 3 => x * 2\n");
  if (desk == NULL)
    return;
  AWAIT(driver_shows("The compilation failed") && driver_shows("ping"));
  driver_click("Go to the End");
  AWAIT(desk_step(desk) > 0);

  g_autoptr(GBytes) whole = trace_file_encode(desk_trace(desk));
  g_autoptr(GBytes) cut = g_bytes_new_from_bytes(whole, 0, g_bytes_get_size(whole) - 5);
  sandbox_write_bytes(desk->sandbox, "cut.uoptrace", cut);
  desk_open(desk, "cut.uoptrace", NULL);
  AWAIT(driver_shows("cut.uoptrace: "));
  driver_press("Right");
  AWAIT(desk_step(desk) == 1);

  desk_open(desk, "absent.uop", NULL);
  AWAIT(driver_shows("absent.uop: cannot read"));
  driver_press("Right ctrl+r ctrl+s ctrl+d ctrl+f b F5 v ctrl+shift+c ctrl+t");
  driver_click("attention");
  AWAIT(desk_step(desk) == 0);
}

/* As tinygrad's are: with no recipe, and no text to its rules. */
static void write_foreign_trace(const Desk *desk) {
  g_autoptr(Trace) trace = trace_new("tinygrad");
  TraceId one = trace_add_node(trace, &(TraceNode){"CONST", "int32", "1"});
  TraceId sum = trace_add_node(trace, &(TraceNode){"ADD", "int32", NULL, 2, (TraceId[]){one, one}});
  TraceId two = trace_add_node(trace, &(TraceNode){"CONST", "int32", "2"});
  trace_begin_group(trace, "E_1", 0);
  trace_begin_pass(trace, "symbolic", "", ORDER_POST, sum);
  trace_add_firing(trace, trace_add_rule(trace, &(TraceRule){"fold", "symbolic.py", 7, "", ""}),
                   sum, two);
  trace_end_pass(trace, two, 0);
  trace_finish(trace);
  g_autoptr(GBytes) folder = g_bytes_new_static("/home/someone/tinygrad", 22);
  g_autoptr(GBytes) code = g_bytes_new_static("void E_1() {}", 13);
  trace_set_attachment(trace, "tinygrad/folder", folder);
  trace_set_attachment(trace, "code/0", code);
  g_autoptr(GBytes) file = trace_file_encode(trace);
  sandbox_write_bytes(desk->sandbox, "foreign", file);
}

TEST("/gui/files/foreign-trace") {
  g_autoptr(Desk) desk = desk_new();
  if (desk == NULL)
    return;
  write_foreign_trace(desk);
  desk_open(desk, "foreign", NULL);
  driver_press("Right ctrl+4 ctrl+r");
  AWAIT(driver_shows("void E_1()") && driver_shows("tinygrad recorded this trace"));
  g_assert_false(gtk_widget_is_sensitive(driver_find_text("Run and Time")));
  driver_click("Read the Rule’s Source…");
  AWAIT(driver_shows("/home/someone/tinygrad"));
  driver_click("Cancel");
}

static void drag_file_in(const Desk *desk, const char *name) {
  g_autofree char *path = sandbox_path(desk->sandbox, name);
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autoptr(GdkContentProvider) content =
      gdk_content_provider_new_typed(GDK_TYPE_FILE_LIST, &(GSList){file});
  GtkWidget *other = g_object_new(GTK_TYPE_WINDOW, "child", gtk_label_new("A file"), NULL);
  gtk_widget_add_controller(other, g_object_new(GTK_TYPE_DRAG_SOURCE, "content", content, NULL));
  gtk_window_present(GTK_WINDOW(other));
  AWAIT(driver_find_text("A file") != NULL);
  driver_settle();
  driver_point_at(driver_find_text("A file"), 0.5, 0.5);
  driver_xdotool("mousedown 1");
  /* A drag begins only after a while, and must then be seen to enter. */
  for (guint i = 0;
       !(gtk_widget_get_state_flags(GTK_WIDGET(desk->window)) & GTK_STATE_FLAG_DROP_ACTIVE); i++) {
    g_assert_cmpuint(i, <, 200);
    driver_point_at(GTK_WIDGET(desk->window), 0.5 + 0.01 * (i % 2), 0.5);
  }
  driver_point_at(GTK_WIDGET(desk->window), 0.55, 0.5);
  driver_xdotool("mouseup 1");
  AWAIT(strstr(gtk_window_get_title(GTK_WINDOW(desk->window)), name) != NULL);
  gtk_window_destroy(GTK_WINDOW(other));
}

static gboolean is_unnamed_icon_button(GtkWidget *widget, gconstpointer unused) {
  return GTK_IS_BUTTON(widget) && gtk_button_get_icon_name(GTK_BUTTON(widget)) != NULL &&
         gtk_widget_get_ancestor(widget, uopviz_tab_get_type()) != NULL &&
         !gtk_test_accessible_has_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL) &&
         gtk_widget_get_tooltip_text(widget) == NULL;
}

TEST("/gui/files/desktop-habits") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, NULL);
  if (desk == NULL)
    return;
  driver_press("Right Right ctrl+j");
  g_assert_null(screen_find(is_unnamed_icon_button, NULL));
  int width = 0;
  int height = 0;
  gtk_widget_measure(GTK_WIDGET(desk->window), GTK_ORIENTATION_HORIZONTAL, -1, &width, NULL, NULL,
                     NULL);
  gtk_widget_measure(GTK_WIDGET(desk->window), GTK_ORIENTATION_VERTICAL, 1024, &height, NULL, NULL,
                     NULL);
  g_assert_cmpint(width, <=, 1024);
  g_assert_cmpint(height, <=, 700);

  sandbox_write(desk->sandbox, "dropped.uop", SMALL_KERNEL);
  drag_file_in(desk, "dropped.uop");
  AWAIT(desk_step(desk) == 0);
  driver_press("ctrl+Page_Up");
  AWAIT(desk_step(desk) == 2);

  driver_click("Main Menu");
  driver_click("Dark Style");
  AWAIT(adw_style_manager_get_dark(adw_style_manager_get_default()));
  driver_press("F9");
  AWAIT(driver_find_text("Passes") == NULL);
  uopviz_settings_save(uopviz_state_settings(desk_state(desk)));
  g_autoptr(UopvizSettings) remembered = uopviz_settings_load();
  g_assert_false(uopviz_settings_get(remembered, "show-sidebar"));

  driver_press("ctrl+question");
  AWAIT(driver_shows("Next firing"));
  driver_press("Escape");
  AWAIT(!driver_shows("Next firing"));
}
