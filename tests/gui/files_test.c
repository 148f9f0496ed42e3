#include "core/trace/file.h"
#include "tests/gui/desk.h"
#include "tests/gui/screen.h"

TEST("/gui/files/typo") {
  g_autoptr(Desk) desk = desk_with_kernel("a = Tensor.empty(4)\nout = a.rel()", NULL);
  if (desk == NULL)
    return;
  AWAIT(driver_shows("kernel.uop:2:") && driver_shows_marked("fault", "a.rel()"));
  GdkRectangle visible;
  driver_settle();
  gtk_text_view_get_visible_rect(GTK_TEXT_VIEW(screen_find(screen_has_part, "empty(4)")), &visible);
  g_assert_cmpint(visible.y, <=, 0);
  driver_press("End Left Left u");
  AWAIT(desk_step(desk) == 0 && !driver_shows("kernel.uop:2:"));

  driver_press("ctrl+w");
  AWAIT(driver_shows("Not yet saved: edits to kernel.uop."));
  driver_click("Save Text");
  AWAIT(desk_file_contains(desk, "kernel.uop", "a.relu()") && driver_shows("Examples"));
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
  driver_press("Right ctrl+5");
  sandbox_write(desk->sandbox, "kernel.uop", SMALL_KERNEL "out = out * 2 # again\n");
  AWAIT(desk_step_of_rule(desk, "mended", 1) == 2 && driver_shows("# again"));

  driver_click_within("# again");
  driver_type("# mine ");
  replace_file(desk, "kernel.uop", SMALL_KERNEL);
  AWAIT(driver_shows("your edits here are kept") && driver_shows("# mine # again"));
}

TEST("/gui/files/faults") {
  g_autoptr(Desk) desk =
      desk_with_kernel(SMALL_KERNEL, "ping: x * 2 => x * 3\npong: x * 3 => x * 2\n");
  if (desk == NULL)
    return;
  AWAIT(driver_shows("The compilation failed") && driver_shows("ping"));
  driver_click("Go to the End");
  AWAIT(desk_step(desk) > 0);
  driver_click("Shrink the kernel to a small one that fails in the same way");
  AWAIT(driver_shows("with the same failure"));

  g_autoptr(GBytes) whole = trace_file_encode(desk_trace(desk));
  g_autoptr(GBytes) cut = g_bytes_new_from_bytes(whole, 0, g_bytes_get_size(whole) - 5);
  sandbox_write_bytes(desk->sandbox, "cut.uoptrace", cut);
  desk_open(desk, "cut.uoptrace", NULL);
  AWAIT(driver_shows("cut.uoptrace: "));
  driver_press("Right");
  AWAIT(desk_step(desk) == 1);

  desk_open(desk, "absent.uop", NULL);
  AWAIT(driver_shows("absent.uop: cannot read"));
  driver_press("Right ctrl+r ctrl+s ctrl+d ctrl+f b F5 v ctrl+shift+c");
  g_assert_true(driver_shows("Cannot Open This File"));
  driver_press("ctrl+t");
  driver_click("attention");
  AWAIT(desk_step(desk) == 0);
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
         !gtk_test_accessible_has_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL);
}

TEST("/gui/files/desktop-habits") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, NULL);
  if (desk == NULL)
    return;
  driver_press("Right Right ctrl+j");
  GtkWidget *unnamed = screen_find(is_unnamed_icon_button, NULL);
  g_assert_cmpstr(unnamed != NULL ? gtk_button_get_icon_name(GTK_BUTTON(unnamed)) : NULL, ==, NULL);
  desk_assert_fits_small_screen(desk);

  sandbox_write(desk->sandbox, "dropped.uop", SMALL_KERNEL);
  drag_file_in(desk, "dropped.uop");
  AWAIT(desk_step(desk) == 0);
  driver_press("ctrl+Page_Up");
  AWAIT(desk_step(desk) == 2);

  driver_click("Main Menu");
  driver_click("Style");
  driver_click("Dark Style");
  AWAIT(adw_style_manager_get_dark(adw_style_manager_get_default()));
  driver_press("F9");
  AWAIT(driver_find_text("Passes") == NULL);
  g_settings_apply(uopviz_state_settings(desk_state(desk)));
  g_autoptr(GSettings) remembered = settings_new();
  g_assert_false(g_settings_get_boolean(remembered, "show-sidebar"));

  driver_press("ctrl+question");
  AWAIT(driver_shows("Next firing"));
  driver_press("Escape");
  AWAIT(!driver_shows("Next firing"));
}

TEST("/gui/files/examples-and-about") {
  g_autoptr(Desk) desk = desk_with_kernel(NULL, NULL);
  if (desk == NULL)
    return;
  driver_click("Examples");
  driver_click("bools");
  AWAIT(driver_shows("bools.uop") && desk_step(desk) == 0);

  /* By the keyboard alone. */
  driver_press("ctrl+t");
  GtkWidget *card = gtk_widget_get_ancestor(driver_find_text("attention"), GTK_TYPE_BUTTON);
  for (guint presses = 0; !gtk_widget_is_focus(card); presses++) {
    g_assert_cmpuint(presses, <, 30);
    driver_press("Tab");
  }
  driver_press("Return");
  AWAIT(driver_shows("attention.uop"));

  driver_press("F10");
  driver_click("About uopviz");
  AWAIT(ADW_IS_ABOUT_WINDOW(screen_newest_window()) && driver_shows(UOPVIZ_VERSION));
  driver_press("Escape");
  AWAIT(screen_newest_window() == GTK_WINDOW(desk->window));
}
