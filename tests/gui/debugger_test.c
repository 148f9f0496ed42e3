#include "app/gui/widgets/heat_map.h"
#include "tests/gui/desk.h"

TEST("/gui/debugger/run") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, NULL);
  if (desk == NULL)
    return;
  driver_press("ctrl+r");
  AWAIT(driver_shows("✓ correct") && driver_shows("GFLOP/s"));
  driver_click("Results");
  AWAIT(driver_shows("llvm, unchanged") && driver_find_type(uopviz_heat_map_get_type()) != NULL);

  driver_click("Options: auto");
  driver_type("upcast:0:2");
  driver_press("Return");
  AWAIT(driver_shows("llvm, options upcast:0:2") && driver_shows("llvm, unchanged"));
  driver_click("llvm");
  driver_click("interp");
  driver_click("Run and Time");
  AWAIT(driver_shows("✓ interp, "));

  driver_click("Check");
  driver_click(desk_recipe(desk)->target);
  driver_click("opencl");
  AWAIT(driver_shows("target opencl") && g_str_equal(desk_recipe(desk)->target, "opencl"));
  driver_click("Revert");
  driver_click("Run and Time");
  AWAIT(driver_find_text("llvm, unchanged") != NULL && driver_find_text("Error") == NULL);

  desk_use_tool("Back Ends", "Run on All");
  AWAIT(driver_shows("✓ agrees") && driver_shows("Every back end that ran agrees"));
}

TEST("/gui/debugger/nothing-to-compare") {
  g_autoptr(Desk) desk = desk_with_kernel("out = Tensor.empty(4) + float('nan')\n", NULL);
  if (desk == NULL)
    return;
  driver_press("ctrl+r");
  AWAIT(driver_shows("  ? not compared"));
  desk_use_tool("Back Ends", "Run on All");
  AWAIT(driver_shows("that ran, no element could be compared"));
  g_assert_false(driver_shows("✓") || driver_shows("✗"));
}

TEST("/gui/debugger/tune") {
  g_autoptr(Desk) desk = desk_with_kernel("a = Tensor.empty(16, 16)\nout = a.sum(0)\n", NULL);
  if (desk == NULL)
    return;
  driver_press("ctrl+j");
  driver_click("Tune");
  driver_click("10");
  driver_press("ctrl+a 2 Tab");
  driver_click("Search for Options");
  AWAIT(driver_shows("Click one to try it"));
  driver_click("✓ chosen");
  driver_click("Try It");
  AWAIT(driver_shows("What if: kernel 0 with") && driver_shows("nodes "));
}

TEST("/gui/debugger/wrong-rule") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, WRONG_RULE);
  if (desk == NULL)
    return;
  driver_press("End ctrl+r");
  AWAIT(driver_shows("✗ wrong"));
  driver_press("ctrl+b");
  AWAIT(driver_shows("twice_is_plus_two changed a value"));
  g_assert_cmpuint(desk_step(desk), ==, desk_step_of_rule(desk, "twice_is_plus_two", 0));
  AWAIT(driver_shows("  before  a * 2\n  after   a + 2\n  with "));
  driver_press("End");
  driver_click("Go to It");
  AWAIT(desk_step(desk) == 1 && driver_shows("x = a"));

  desk_choose_rule_action("Prove This Rule");
  AWAIT(driver_shows("twice_is_plus_two was refuted"));

  desk_use_tool("Bisect", "Reduce the Kernel");
  driver_click("Copy");
  g_auto(GValue) copy = G_VALUE_INIT;
  g_assert_true(driver_read_clipboard(g_value_init(&copy, G_TYPE_STRING)));
  assert_contains(g_value_get_string(&copy), "* 2");
  g_assert_null(strstr(g_value_get_string(&copy), "+ 7"));
  driver_click("Open in a New Tab");
  AWAIT(driver_shows("reduced.uop") && desk_step(desk) == 0);
  g_assert_cmpuint(desk_step_of_rule(desk, "twice_is_plus_two", 0), !=, TRACE_NONE);
}

TEST("/gui/debugger/what-if") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, WRONG_RULE);
  if (desk == NULL)
    return;
  driver_press("Right");
  desk_choose_rule_action("Disable This Rule");
  AWAIT(driver_shows("without twice_is_plus_two") && driver_shows("values differ"));
  g_assert_cmpuint(desk_step_of_rule(desk, "twice_is_plus_two", 0), ==, TRACE_NONE);
  driver_click("Revert");
  AWAIT(!driver_shows("What if") && desk_step_of_rule(desk, "twice_is_plus_two", 0) == 1);

  driver_press("Home Right");
  desk_choose_rule_action("Skip This Firing");
  AWAIT(driver_shows("without step 1") && driver_shows("nodes "));
  g_assert_cmpuint(desk_step_of_rule(desk, "twice_is_plus_two", 0), >, 1);
}

/* The link is dead while it may still be that of an earlier step. */
static gboolean follow_binding(const Desk *desk, const char *binding, const char *op) {
  GtkWidget *label = driver_find_text(binding);
  driver_point_at(label, 15.0 / MAX(gtk_widget_get_width(label), 1), 0.5);
  driver_press_button(GDK_BUTTON_PRIMARY);
  return g_str_equal(desk_selected_op(desk), op);
}

TEST("/gui/debugger/history") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, WRONG_RULE);
  if (desk == NULL)
    return;
  driver_press("Right ctrl+3");
  driver_click_within("(%0, %1) : int32\n%3");
  AWAIT(driver_shows("Made By"));
  driver_press("Down");
  AWAIT(uopviz_state_shows_pass(desk_state(desk)));
  driver_click_within("#1 twice_is_plus_two");
  AWAIT(desk_step(desk) == 1);
  driver_click("Line 2 of the kernel");
  AWAIT(driver_shows_marked("linked", "*"));

  desk_press_to_reach(desk, "Escape Home", 0);
  AWAIT(g_str_equal(desk_selected_op(desk), "MUL"));
  driver_click("#1 twice_is_plus_two · replaced");
  AWAIT(desk_step(desk) == 1 && g_str_equal(desk_selected_op(desk), "ADD"));
  driver_click("Deselect");
  AWAIT(driver_shows("x = a") && follow_binding(desk, "x = a", "BUFFER"));
  AWAIT(driver_shows("shape=(8)"));
}

TEST("/gui/debugger/why-not") {
  g_autoptr(Desk) desk =
      desk_with_kernel(SMALL_KERNEL, "large_factor: (x:int32) * C => x if C > 100\n");
  if (desk == NULL)
    return;
  driver_press("ctrl+e");
  driver_type("arge_fact");
  AWAIT(driver_find_type(GTK_TYPE_TREE_VIEW) != NULL);
  driver_press("Down Return");
  AWAIT(driver_shows_marked("fault", "C > 100") && driver_shows("is false, with C = 2"));
  driver_press("Escape End");
  driver_click("a * 2");
  AWAIT(desk_step(desk) == 0 && g_str_equal(desk_selected_op(desk), "MUL"));

  driver_press("ctrl+3");
  driver_click_within("= ADD(");
  driver_click("Why Not…");
  AWAIT(!driver_shows_marked("fault", "C > 100") && driver_shows_marked("fault", "*"));
}

static gboolean has_value(const Desk *desk, const char *text) {
  GHashTable *values = uopviz_state_values(desk_state(desk));
  g_autoptr(GList) texts = values != NULL ? g_hash_table_get_values(values) : NULL;
  return g_list_find_custom(texts, text, (GCompareFunc)g_strcmp0) != NULL;
}

TEST("/gui/debugger/values") {
  g_autoptr(Desk) desk = desk_with_kernel("x = Variable('x', 3, 9)\nout = x * 100 + 1\n", NULL);
  if (desk == NULL)
    return;
  driver_press("v");
  AWAIT(has_value(desk, "301"));
  driver_click("3");
  driver_press("Up");
  AWAIT(has_value(desk, "401"));
  g_assert_cmpuint(desk_step(desk), ==, 0);
}
