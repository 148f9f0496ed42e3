/* "What if" by editing: what is compared with what, and that no edit is lost unawares. */
#include "app/gui/model/timing.h"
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
  AWAIT(driver_shows("✓ correct"));
  driver_click("Keep");
  AWAIT(!driver_shows("What if"));
  driver_type(" # why");
  AWAIT(has_compiled(desk, "# why") && driver_shows("✓ same result · same code"));
  driver_click("Revert");
  AWAIT(!driver_shows("# why") && driver_shows("out = -out"));
  g_assert_true(desk_is_unsaved(desk));
  g_assert_false(desk_file_contains(desk, "kernel.uop", "-out"));

  driver_press("ctrl+q");
  driver_click("Cancel");
  driver_press("ctrl+1 ctrl+s");
  AWAIT(desk_file_contains(desk, "kernel.uop", "out = -out") && !desk_is_unsaved(desk));
}

static void append_to_rules(const char *text) {
  driver_press("ctrl+6");
  driver_click_within("# Rules written here");
  driver_press("ctrl+End");
  driver_type(text);
}

static gboolean has_rule(const Desk *desk, const char *rule) {
  return desk_step_of_rule(desk, rule, 0) != TRACE_NONE;
}

TEST("/gui/editing/revert-can-be-undone") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, NULL);
  if (desk == NULL)
    return;
  append_to_rules("twice: (x:int32) * 2 => x + 2");
  AWAIT(has_rule(desk, "twice") && driver_shows("values differ"));
  AWAIT(driver_shows("no clear change") || driver_shows("faster: ") || driver_shows("slower: "));
  driver_click("Revert");
  AWAIT(!has_rule(desk, "twice") && !driver_shows("=> x + 2"));
  driver_click("Undo");
  AWAIT(has_rule(desk, "twice") && driver_shows("=> x + 2") && desk_is_unsaved(desk));

  driver_click("Revert");
  AWAIT(!has_rule(desk, "twice") && !driver_shows("=> x + 2"));
  driver_click_within("# Rules written here");
  driver_press("ctrl+z");
  AWAIT(has_rule(desk, "twice") && driver_shows("=> x + 2") && desk_is_unsaved(desk));
}

static void edit_rule_file(const Desk *desk, const char *name) {
  gtk_widget_activate_action(GTK_WIDGET(desk->window), "tab.edit-rules", "(suu)", name, 1, 1);
}

TEST("/gui/editing/each-rule-file-keeps-its-undo") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, NULL);
  if (desk == NULL)
    return;
  g_autofree char *other =
      g_strdup(((const TextFile *)desk_recipe(desk)->builtin_rules->pdata[0])->name);
  append_to_rules("#mine");
  AWAIT(driver_shows("#mine"));
  edit_rule_file(desk, other);
  AWAIT(!driver_shows("#mine"));
  driver_type("#theirs");
  AWAIT(driver_shows("#theirs"));
  edit_rule_file(desk, "my.rules");
  AWAIT(driver_shows("#mine"));
  driver_press("ctrl+z");
  AWAIT(!driver_shows("#mine") && driver_shows("# Rules written here"));
  edit_rule_file(desk, other);
  AWAIT(driver_shows("#theirs"));
  driver_press("ctrl+z");
  AWAIT(!driver_shows("#theirs"));
}

TEST("/gui/editing/only-a-difference-beyond-the-spread-is-claimed") {
  static const struct {
    Timing timing;
    const char *words;
  } cases[] = {
      {{{NULL, {10, 11, 10, 9, 10}}, {NULL, {5, 5, 6, 5, 4}}}, "faster: 10.0 ms → 5.00 ms"},
      {{{NULL, {5, 5, 6, 5, 4}}, {NULL, {10, 11, 10, 9, 10}}}, "slower: 5.00 ms → 10.0 ms"},
      {{{NULL, {10, 11, 10, 9, 10}}, {NULL, {7, 7, 8, 7, 6}}}, "no clear change"},
      {{{NULL, {10, 10, 4, 10, 10}}, {NULL, {5, 5, 5, 5, 5}}}, "no clear change"},
      {{{NULL, {3e-5, 3e-5, 3e-5, 3e-5, 3e-5}}, {NULL, {4e-5, 4e-5, 4e-5, 4e-5, 4e-5}}},
       "no clear change"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *words = timing_describe(&cases[i].timing);
    assert_contains(words, cases[i].words);
  }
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

static void assert_has_not_moved(GtkWidget *widget, const graphene_rect_t *place) {
  graphene_rect_t now;
  driver_settle();
  g_assert_true(gtk_widget_compute_bounds(widget, GTK_WIDGET(gtk_widget_get_root(widget)), &now));
  g_assert_true(graphene_rect_equal(place, &now));
}

TEST("/gui/editing/the-status-strip-moves-nothing") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, NULL);
  if (desk == NULL)
    return;
  driver_press("ctrl+t ctrl+Page_Up Right ctrl+j ctrl+backslash ctrl+6");
  GtkWidget *editor = screen_find(screen_has_part, "# Rules written here");
  graphene_rect_t place;
  g_assert_true(gtk_widget_compute_bounds(editor, GTK_WIDGET(desk->window), &place));
  append_to_rules("twice: (x:int32) * 2 => x +");
  AWAIT(driver_shows("my.rules:4:") && driver_shows("from before this error"));
  assert_has_not_moved(editor, &place);
  g_assert_null(driver_find_text("Keep"));

  driver_type(" 2");
  AWAIT(driver_shows("The result is wrong · What if: my.rules edited · ≠"));
  assert_has_not_moved(editor, &place);
  desk_assert_fits_small_screen(desk);
  driver_click("Find the firing that made the result wrong");
  AWAIT(driver_shows("twice changed a value"));
}
