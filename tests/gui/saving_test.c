/* Saving and exporting. */
#include "tests/gui/screen.h"
#include "tests/gui/tinygrad.h"

static void annotate(void) {
  driver_press("Right Right ctrl+d Right");
  driver_click("Notes");
  driver_click("What happens here?");
  driver_type("<b>odd</b>");
  driver_click("Notes on this trace");
  driver_type("Seen on Tuesday");
  driver_press("Escape b");
}

TEST("/gui/saving/save-and-reopen") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, NULL);
  if (desk == NULL)
    return;
  driver_press("ctrl+r");
  AWAIT(driver_shows("✓ correct"));
  annotate();
  driver_press("ctrl+s");
  desk_choose_file(desk, "report.uoptrace");
  AWAIT(driver_shows("Saved report.uoptrace"));

  driver_press("ctrl+w");
  AWAIT(driver_shows("Examples") && driver_find_text("report.uoptrace") != NULL);
  driver_press("ctrl+o");
  desk_choose_file(desk, "report.uoptrace");
  AWAIT(desk_step(desk) == 3 && driver_shows("✓ correct"));
  driver_click("Notes");
  AWAIT(driver_shows("Seen on Tuesday") && driver_shows("<b>odd</b>"));
  driver_click_within("#2 ");
  AWAIT(desk_step(desk) == 2);
  desk_press_to_reach(desk, "F5", 3);
  driver_click("Remove Bookmark");
  AWAIT(!driver_shows("<b>odd</b>") && desk_is_unsaved(desk));

  driver_press("ctrl+w");
  driver_click("Save Trace");
  driver_click("report.uoptrace");
  AWAIT(desk_step(desk) == 3);
  g_assert_cmpuint(uopviz_state_marks(desk_state(desk))->bookmarks->len, ==, 0);
}

TEST("/gui/saving/edits") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, NULL);
  if (desk == NULL)
    return;
  driver_press("ctrl+6");
  driver_click_within("# Rules written here");
  driver_press("ctrl+End");
  driver_type("twice_is_plus_two: (x:int32) * 2 => x + 2");
  AWAIT(!uopviz_state_is_loading(desk_state(desk)) && driver_shows("values differ"));
  driver_press("ctrl+shift+s");
  desk_choose_file(desk, "edited.uoptrace");
  AWAIT(driver_find_text("Saved edited.uoptrace") != NULL && !desk_is_unsaved(desk));
  driver_click("Save Text");
  desk_choose_file(desk, "mine.rules");
  AWAIT(!gtk_widget_is_sensitive(driver_find_text("Save Text")));
  g_assert_true(desk_file_contains(desk, "mine.rules", "=> x + 2"));
}

/* Unlike a key, this gives the save no chance to end before the test goes on. */
static void begin_to_save(const Desk *desk) {
  gtk_widget_activate_action(GTK_WIDGET(desk->window), "tab.save", NULL);
}

static guint count_dialogs(void) {
  guint count = 0;
  GListModel *windows = gtk_window_get_toplevels();
  for (guint i = 0; i < g_list_model_get_n_items(windows); i++) {
    g_autoptr(GtkWidget) window = g_list_model_get_item(windows, i);
    count += ADW_IS_MESSAGE_DIALOG(window) && gtk_widget_get_mapped(window);
  }
  return count;
}

TEST("/gui/saving/while-a-save-runs") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, NULL);
  if (desk == NULL)
    return;
  sandbox_run(desk->sandbox, 0, "mkdir disk && uopviz --trace kernel.uop -o disk/t.uoptrace");
  desk_open(desk, "disk/t.uoptrace", NULL);
  driver_click("Notes");
  begin_to_save(desk);
  g_signal_emit_by_name(driver_find_text("Notes on this trace"), "insert-at-cursor", "late");
  AWAIT(driver_shows("Saved t.uoptrace, without the latest edits"));
  g_assert_true(desk_is_unsaved(desk));

  sandbox_run(desk->sandbox, 0, "rm -r disk");
  begin_to_save(desk);
  begin_to_save(desk);
  AWAIT(count_dialogs() == 2 && driver_shows("The Trace Was Not Saved"));
  for (guint left = 2; left-- > 0;) {
    driver_press("Escape");
    AWAIT(count_dialogs() == left);
  }
  g_assert_true(desk_is_unsaved(desk));
}

static void assert_refused(Desk *desk, const char *name, const char *reason) {
  desk_choose_file(desk, name);
  AWAIT(count_dialogs() == 1 && driver_shows(reason));
  driver_click("Close");
  AWAIT(count_dialogs() == 0);
  sandbox_run(desk->sandbox, 1, "test -e %s", name);
}

TEST("/gui/saving/a-name-that-says-something-else") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, NULL);
  if (desk == NULL)
    return;
  driver_press("ctrl+shift+s");
  assert_refused(desk, "bug.svg", "bug.svg: the name says an SVG picture");
  driver_press("ctrl+6");
  driver_click_within("# Rules written here");
  driver_type("#");
  driver_click("Save Text");
  assert_refused(desk, "mine.uoptrace", "but this is rules");
}

TEST("/gui/saving/never-over-an-input") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, WRONG_RULE);
  if (desk == NULL)
    return;
  sandbox_run(desk->sandbox, 0, "ln -s kernel.uop kernel.uoptrace && ln test.rules rules.uoptrace");
  const char *const names[] = {"kernel.uoptrace", "rules.uoptrace"};
  for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
    driver_press("ctrl+shift+s");
    desk_choose_file(desk, names[i]);
    driver_click("Replace");
    AWAIT(count_dialogs() == 1 && driver_shows("would overwrite the input"));
    driver_click("Close");
    AWAIT(count_dialogs() == 0);
  }
  g_assert_true(desk_file_contains(desk, "kernel.uop", SMALL_KERNEL));
  g_assert_true(desk_file_contains(desk, "rules.uoptrace", WRONG_RULE));
}

TEST("/gui/saving/a-new-kernel") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, NULL);
  if (desk == NULL)
    return;
  driver_press("ctrl+n");
  driver_type("# mine");
  driver_press("ctrl+s");
  desk_choose_file(desk, "new.uop");
  AWAIT(driver_find_text("new.uop") != NULL && !desk_is_unsaved(desk));
  g_assert_true(desk_file_contains(desk, "new.uop", "# mine"));
  sandbox_write(desk->sandbox, "new.uop", "out = nowhere\n");
  AWAIT(uopviz_state_problem(desk_state(desk)) != NULL);
  g_assert_true(g_str_has_prefix(uopviz_state_problem(desk_state(desk)), "new.uop:1:"));
  sandbox_write(desk->sandbox, "new.uop", SMALL_KERNEL);
  AWAIT(driver_shows("b + 7"));
}

TEST("/gui/saving/a-report-is-not-replaced-by-its-code") {
  g_autoptr(Desk) desk = desk_with_kernel("It is wrong:\n```\n" SMALL_KERNEL "```\n", NULL);
  if (desk == NULL)
    return;
  driver_press("ctrl+5");
  driver_click_within("b + 7");
  driver_press("ctrl+End");
  driver_type("# mine");
  driver_press("ctrl+s");
  desk_choose_file(desk, "code.uop");
  AWAIT(!desk_is_unsaved(desk));
  g_assert_true(desk_file_contains(desk, "code.uop", "# mine"));
  g_assert_true(desk_file_contains(desk, "kernel.uop", "It is wrong"));
}

static void ask_to_export(const Desk *desk, const char *word) {
  gtk_widget_activate_action(GTK_WIDGET(desk->window), "tab.export", "s", word);
}

TEST("/gui/saving/exports") {
  static const char *const cases[][3] = {
      {"html", "t.html", "<html"},    {"json", "t.json", "\"firings\""},
      {"txt", "t.txt", "firings in"}, {"chrome", "c.json", "traceEvents"},
      {"dot", "t.dot", "digraph"},    {"png", "t.png", "\x89PNG"},
      {"pdf", "t.pdf", "%PDF"}};
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, NULL);
  if (desk == NULL)
    return;
  driver_press("Right F10");
  driver_click("Export");
  driver_click("SVG…");
  desk_choose_file(desk, "t.svg");
  AWAIT(driver_shows("Exported t.svg") && desk_file_contains(desk, "t.svg", "<svg"));
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *news = g_strconcat("Exported ", cases[i][1], NULL);
    ask_to_export(desk, cases[i][0]);
    desk_choose_file(desk, cases[i][1]);
    AWAIT(driver_shows(news));
    g_assert_true(desk_file_contains(desk, cases[i][1], cases[i][2]));
  }
  ask_to_export(desk, "png");
  assert_refused(desk, "wrong.svg", "but this is a PNG picture");
}

TEST("/gui/saving/another-checkout") {
  g_autoptr(Desk) desk = desk_new();
  if (desk == NULL)
    return;
  desk_open_tinygrad_trace(desk);
  desk_write_checkout(desk, "moved");
  driver_press("Right");
  driver_click("Read the Rule’s Source…");
  driver_click("Choose Another…");
  desk_choose_file(desk, "moved");
  AWAIT(driver_shows("(x + 0, lambda x: x),"));
}
