/* What makes the editors comfortable: new and opened files, finding, completion, the gutter, help.
 */
#include "app/gui/manual/markdown_view.h"
#include "app/gui/model/marks_merge.h"
#include "app/gui/model/rule_text.h"
#include "app/gui/model/vocabulary.h"
#include "app/gui/panes/rule_gutter.h"
#include "core/compiler/pipeline/compile.h"
#include "tests/gui/desk.h"
#include "tests/gui/screen.h"

static GtkTextView *focused_view(const Desk *desk) {
  GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(desk->window));
  return GTK_IS_TEXT_VIEW(focus) ? GTK_TEXT_VIEW(focus) : NULL;
}

static gboolean has_compiled(const Desk *desk, const char *part) {
  return desk_trace(desk) != NULL && strstr(desk_recipe(desk)->source->text, part) != NULL;
}

TEST("/gui/editor/a-new-kernel-with-completion") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, NULL);
  if (desk == NULL)
    return;
  driver_press("ctrl+n");
  AWAIT(driver_shows("untitled.uop") && has_compiled(desk, "a @ b") && focused_view(desk) != NULL);
  driver_type("weights = out.softm");
  AWAIT(driver_find_text("softmax") != NULL && driver_shows("(axis="));
  driver_press("Tab");
  driver_type("()");
  driver_press("Return");
  driver_type("out = wei");
  AWAIT(driver_find_text("weights") != NULL);
  driver_press("Escape");
  AWAIT(driver_find_text("weights") == NULL);
  g_assert_nonnull(focused_view(desk));
  driver_press("ctrl+space");
  AWAIT(driver_find_text("weights") != NULL);
  driver_press("Down Return");
  AWAIT(has_compiled(desk, "weights = out.softmax()\nout = weights"));
}

/* The kind that it is offered as, or NULL. Takes `words`. */
static const char *kind_of(GPtrArray *words, const char *text) {
  g_autoptr(GPtrArray) owned = words;
  for (guint i = 0; i < words->len; i++)
    if (g_str_equal(((const Word *)words->pdata[i])->text, text))
      return ((const Word *)words->pdata[i])->kind;
  return NULL;
}

TEST("/gui/editor/vocabulary") {
  static const struct {
    gboolean for_rules;
    const char *before, *word, *kind;
  } cases[] = {
      {FALSE, "b = ", "mine", "name"},
      {FALSE, "b = ", "remark", NULL},
      {FALSE, "b = ", "lambda", "keyword"},
      {FALSE, "b = ", "conv2d", NULL},
      {FALSE, "b = (a + 1).", "conv2d", "function"},
      {FALSE, "b = Tensor.", "empty", "function"},
      {FALSE, "b = a.cast(dtypes.", "bfloat16", "dtype"},
      {FALSE, "b = 1.", "conv2d", NULL},
      {FALSE, "b = 1 # a.", "conv2d", NULL},
      {FALSE, "b = '#' + a.", "conv2d", "function"},
      {FALSE, "%3 = ", "LOAD", "op"},
      {TRUE, "r: ", "WHERE", "op"},
      {TRUE, "r: (x:", "floating", "types"},
      {TRUE, "r: x => ", "fold_by_congruence", "function"},
      {TRUE, "r: x => x ", "if", "keyword"},
      {TRUE, "r: x => x if x.", "vmin", "property"},
      {TRUE, "r: x => ", "Variable", NULL},
      {TRUE, "  @", "reordered", "mark"},
      {TRUE, "", "WHERE", NULL},
  };
  g_autoptr(Recipe) recipe = recipe_new();
  builtin_rule_files(recipe->builtin_rules);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    GPtrArray *words = cases[i].for_rules
                           ? vocabulary_for_rules(recipe, "", cases[i].before)
                           : vocabulary_for_kernel("mine = 1 # remark\n", cases[i].before);
    g_test_message("%s%s", cases[i].before, cases[i].word);
    g_assert_cmpstr(kind_of(words, cases[i].word), ==, cases[i].kind);
  }
}

TEST("/gui/editor/rules-are-found-by-their-layout") {
  static const char text[] =
      "[simple]\n\n# Says why.\nfirst: x => x\n  if C\n\nsecond : (y := x) => y";
  static const char *const names[] = {NULL, NULL, "first", "first", "first", NULL, "second", NULL};
  for (guint line = 0; line < G_N_ELEMENTS(names); line++) {
    g_autofree char *name = rule_text_name_at(text, line);
    g_assert_cmpstr(name, ==, names[line]);
  }
  g_assert_true(rule_text_recognize(text));
  g_assert_false(rule_text_recognize("x: int = 3 # a => b\nelse: print('=>')\n"));
}

TEST("/gui/editor/merged-marks-lose-no-word") {
  g_autoptr(Marks) own = marks_new();
  g_autoptr(Marks) filed = marks_new();
  marks_toggle_bookmark(filed, 4);
  g_free(filed->notes);
  filed->notes = g_strdup("theirs");
  marks_merge(own, filed);
  g_assert_cmpstr(own->notes, ==, "theirs");
  g_assert_nonnull(marks_find_bookmark(own, 4));
  g_assert_false(own->unsaved);

  g_free(own->notes);
  own->notes = g_strdup("mine");
  marks_merge(own, filed);
  g_assert_cmpstr(own->notes, ==, "mine\n\ntheirs");
  g_assert_true(own->unsaved);
}

static char *note_beside_first_line(void) {
  char *markup = NULL;
  driver_settle();
  g_object_get(driver_find_type(uopviz_rule_gutter_get_type()), "markup", &markup, NULL);
  return markup;
}

/* The gutter keeps what it drew last, so the text must be of one line. */
static gboolean gutter_says(const char *part) {
  g_autofree char *markup = note_beside_first_line();
  return markup != NULL && strstr(markup, part) != NULL;
}

static void click_gutter(void) {
  GtkWidget *gutter = driver_find_type(uopviz_rule_gutter_get_type());
  driver_point_at(gutter, 0.7, 14.0 / gtk_widget_get_height(gutter));
  driver_press_button(GDK_BUTTON_PRIMARY);
}

TEST("/gui/editor/a-rule-file-and-its-gutter") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, NULL);
  if (desk == NULL)
    return;
  sandbox_write(desk->sandbox, "saved", "twice: (x:int32) * 2 => x << 1");
  g_autofree char *path = sandbox_path(desk->sandbox, "saved");
  uopviz_window_open(desk->window, &(GuiLaunch){{path}, .step = -1});
  AWAIT(driver_shows("What if: saved added") && gutter_says("✓ fired 1×"));
  g_assert_true(has_compiled(desk, "b + 7"));

  driver_press("End BackSpace 2 ctrl+s");
  AWAIT(desk_file_contains(desk, "saved", "=> x << 2") && !desk_is_unsaved(desk));
  AWAIT(gutter_says("refuted"));
  click_gutter();
  AWAIT(driver_shows("twice was refuted"));

  sandbox_write(desk->sandbox, "saved", "never: (x:int32) * C => x + x if C == 3 - 1 - 2");
  AWAIT(gutter_says("not fired"));
  driver_click_within("x + x");
  driver_press("ctrl+e");
  AWAIT(driver_shows("is false, with C = 2") && focused_view(desk) != NULL);

  sandbox_write(desk->sandbox, "alone.rules", WRONG_RULE);
  desk_open(desk, "alone.rules", NULL);
  AWAIT(driver_shows("conv.uop") && driver_shows("alone.rules added") && driver_shows(WRONG_RULE));
  driver_click("File of Rules");
  driver_click("symbolic");
  driver_click("division.rules");
  AWAIT(driver_find_text("symbolic/division.rules") != NULL && driver_shows("div_div: "));
  AWAIT(focused_view(desk) != NULL);
}

TEST("/gui/editor/an-edited-built-in-file-replaces-its-original") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, NULL);
  if (desk == NULL)
    return;
  const TextFile *original =
      draft_find_text(uopviz_state_draft(desk_state(desk)), "data/rules/symbolic/division.rules");
  g_autofree char *edited = g_strconcat(original->text, "# Mine\n", NULL);
  sandbox_write(desk->sandbox, "division.rules", edited);
  g_autofree char *path = sandbox_path(desk->sandbox, "division.rules");
  uopviz_window_open(desk->window, &(GuiLaunch){{path}, .step = -1});
  AWAIT(driver_shows("division.rules edited · ✓ same result"));
  g_assert_cmpuint(desk_recipe(desk)->user_rules->len, ==, 0);
}

static gint selected_line(void) {
  GtkTextIter start;
  GtkTextView *view = GTK_TEXT_VIEW(driver_find_type(GTK_SOURCE_TYPE_VIEW));
  return gtk_text_buffer_get_selection_bounds(gtk_text_view_get_buffer(view), &start, NULL)
             ? gtk_text_iter_get_line(&start)
             : -1;
}

TEST("/gui/editor/finding") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, NULL);
  if (desk == NULL)
    return;
  driver_press("ctrl+5 ctrl+f");
  driver_type("B ");
  AWAIT(driver_shows("1 of 2") && selected_line() == 1);
  driver_press("Return");
  AWAIT(driver_shows("2 of 2") && selected_line() == 2);
  driver_press("F3 Escape");
  AWAIT(focused_view(desk) != NULL && selected_line() == 1);

  driver_press("Escape End ctrl+3");
  AWAIT(driver_shows("STORE"));
  driver_press("ctrl+f");
  driver_type("store");
  AWAIT(driver_shows("1 of ") && selected_line() > 0);
  driver_type("x");
  AWAIT(driver_shows("No match"));

  driver_press("ctrl+l ctrl+f");
  driver_type("out[");
  AWAIT(driver_shows("1 of "));

  driver_press("ctrl+shift+f");
  driver_type("RANGE");
  driver_press("Return");
  AWAIT(driver_shows("The first RANGE is made at step") &&
        g_str_equal(desk_selected_op(desk), "RANGE"));
  driver_press("ctrl+shift+f");
  driver_type("op:mul");
  driver_press("Return");
  AWAIT(driver_shows("The first MUL is in the input") && desk_step(desk) == 0);
}

TEST("/gui/editor/help") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, NULL);
  if (desk == NULL)
    return;
  driver_press("ctrl+6 F1");
  AWAIT(screen_newest_window() != GTK_WINDOW(desk->window) &&
        driver_shows("A rule is name: pattern"));
  driver_click("Getting started");
  AWAIT(!driver_shows("A rule is name: pattern"));
  driver_click("Back");
  AWAIT(driver_shows("A rule is name: pattern"));
  driver_press("Escape");
  AWAIT(screen_newest_window() == GTK_WINDOW(desk->window));
}

/* A label whose markup does not parse is left empty. */
static void assert_no_paragraph_is_lost(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autofree char *text = NULL;
  g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
  g_autoptr(GtkWidget) view = g_object_ref_sink(markdown_view_new(text, folder, NULL, NULL));
  for (GtkWidget *block = gtk_widget_get_first_child(view); block != NULL;
       block = gtk_widget_get_next_sibling(block))
    if (GTK_IS_LABEL(block))
      g_assert_cmpstr(gtk_label_get_text(GTK_LABEL(block)), !=, "");
}

TEST("/gui/editor/every-page-of-the-manual-is-shown") {
  g_autoptr(Desk) desk = desk_new();
  g_autofree char *folder = test_source_path("docs");
  g_autoptr(GDir) pages = g_dir_open(folder, 0, NULL);
  for (const char *name; desk != NULL && (name = g_dir_read_name(pages)) != NULL;)
    if (g_str_has_suffix(name, ".md"))
      assert_no_paragraph_is_lost(folder, name);
}
