/* "What if" by editing: what is compared with what, and that no edit is lost unawares. */
#include "tests/gui/desk.h"
#include "tests/gui/screen.h"

static void append_to_kernel(const char *text) {
  driver_press("ctrl+5");
  driver_click_within("b + 7");
  driver_press("ctrl+End");
  driver_type(text);
}

static gboolean has_compiled(const Desk *desk, const char *part) {
  return strstr(desk_recipe(desk)->source->text, part) != NULL;
}

TEST("/gui/editing/keep-and-revert") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, NULL);
  if (desk == NULL)
    return;
  append_to_kernel("#");
  AWAIT(desk_is_unsaved(desk));
  driver_press("ctrl+z");
  AWAIT(!desk_is_unsaved(desk) && !driver_shows("What if"));

  driver_type("out = -out");
  AWAIT(has_compiled(desk, "= -out") && driver_shows("values differ"));
  driver_click("Keep");
  AWAIT(!driver_shows("What if"));
  driver_type(" # why");
  AWAIT(has_compiled(desk, "# why") && driver_shows("✓ same result"));
  driver_click("Revert");
  AWAIT(!driver_shows("# why") && driver_shows("out = -out"));
  g_assert_true(desk_is_unsaved(desk));
  g_assert_false(desk_file_contains(desk, "kernel.uop", "-out"));

  driver_press("ctrl+q");
  driver_click("Cancel");
  driver_click("Save Text");
  AWAIT(desk_file_contains(desk, "kernel.uop", "out = -out") && !desk_is_unsaved(desk));
}

TEST("/gui/editing/a-built-in-rule") {
  g_autoptr(Desk) desk = desk_with_kernel("x = Variable('x', 0, 9).bind(4)\nout = x * 1\n", NULL);
  if (desk == NULL)
    return;
  desk_go_to(desk, desk_step_of_rule(desk, "mul_one", 0));
  desk_choose_rule_action("Edit This Rule");
  AWAIT(GTK_IS_TEXT_VIEW(gtk_window_get_focus(GTK_WINDOW(desk->window))));
  driver_press("shift+End");
  driver_type("mul_one: x * 1 => x + 1");
  AWAIT(driver_shows(".rules edited") && driver_shows("values differ"));
  driver_press("Escape ctrl+b");
  AWAIT(driver_shows("mul_one changed a value"));
  desk_choose_rule_action("Prove This Rule");
  AWAIT(driver_shows("mul_one was refuted"));
}

static gboolean shows_cursor(GtkTextView *view) {
  GdkRectangle cursor;
  GdkRectangle visible;
  gtk_text_view_get_cursor_locations(view, NULL, &cursor, NULL);
  gtk_text_view_get_visible_rect(view, &visible);
  return cursor.y >= visible.y && cursor.y + cursor.height <= visible.y + visible.height;
}

TEST("/gui/editing/bars-leave-room") {
  g_autofree char *blank_lines = g_strnfill(80, '\n');
  g_autofree char *kernel = g_strconcat(SMALL_KERNEL, blank_lines, NULL);
  g_autoptr(Desk) desk = desk_with_kernel(kernel, NULL);
  if (desk == NULL)
    return;
  driver_press("ctrl+t ctrl+Page_Up Right ctrl+j ctrl+backslash");
  append_to_kernel("(");
  AWAIT(driver_shows("from before this error") && driver_shows("It does not compile"));
  driver_settle();
  AWAIT(shows_cursor(GTK_TEXT_VIEW(gtk_window_get_focus(GTK_WINDOW(desk->window)))));
  g_assert_nonnull(driver_find_text("Deselect"));
  g_assert_false(gtk_widget_is_sensitive(driver_find_text("Keep")));
  desk_assert_fits_small_screen(desk);
}
