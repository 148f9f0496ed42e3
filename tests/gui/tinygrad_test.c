#include "tests/gui/tinygrad.h"

TEST("/gui/tinygrad/source") {
  g_autoptr(Desk) desk = desk_new();
  if (desk == NULL)
    return;
  desk_open_tinygrad_trace(desk);
  desk_press_to_reach(desk, "Right", 1);
  driver_click("Read the Rule’s Source…");
  AWAIT(driver_shows(desk->sandbox->folder));
  driver_click("Read");
  AWAIT(driver_shows("source was not read") && driver_shows("not a tinygrad source tree"));

  desk_write_checkout(desk, "recorded");
  driver_click("Read the Rule’s Source…");
  driver_click("Cancel");
  g_assert_false(driver_shows("lambda x: x"));
  driver_click("Read the Rule’s Source…");
  driver_click("Read");
  AWAIT(driver_shows("(x + 0, lambda x: x),") && driver_shows("Adding nothing."));
  g_assert_cmpuint(desk_step(desk), ==, 1);
}

/* The trace's schedule is of no form that tinygrad has had. */
TEST("/gui/tinygrad/partial-verdict") {
  g_autoptr(Desk) desk = desk_new();
  if (desk == NULL)
    return;
  desk_open_tinygrad_trace(desk);
  desk_press_to_reach(desk, "End", 2);
  driver_press("ctrl+b");
  AWAIT(driver_shows("? Nothing was found to be wrong, but not everything could be judged") &&
        driver_shows("unjudged: Schedule, at pass schedule"));
  g_assert_cmpuint(desk_step(desk), ==, 2);
  driver_click("? not judged");
  AWAIT(desk_step(desk) == 1 && driver_shows("Schedule was not judged, at pass schedule"));
}

TEST("/gui/tinygrad/extract") {
  g_autoptr(Desk) desk = desk_new();
  if (desk == NULL)
    return;
  desk_open_tinygrad_trace(desk);
  UopvizTab *origin = uopviz_window_tab(desk->window);
  driver_press("ctrl+4 ctrl+r");
  AWAIT(driver_shows("void E_64()") && driver_shows("tinygrad recorded this trace"));
  g_assert_false(gtk_widget_is_sensitive(driver_find_text("Run and Time")));
  driver_click("Compile Its Kernel in a New Tab");
  AWAIT(driver_shows("kernel-0.uop") && desk_step(desk) == 0);
  driver_press("ctrl+r");
  driver_click("Results");
  AWAIT(driver_shows("✓ uopviz's code is correct") && driver_shows("64 of 64") &&
        driver_shows("All 0"));
  driver_press("ctrl+5");
  AWAIT(driver_shows("# Kernel 0 of a tinygrad trace"));
  g_assert_true(gtk_widget_is_sensitive(driver_find_text("Save Text")));

  /* As when the user turns to a tab with options of its own before the kernel arrives. */
  driver_click("Options: auto");
  driver_type("upcast:0:2");
  driver_press("Return");
  AWAIT(g_strcmp0(desk_recipe(desk)->options, "upcast:0:2") == 0);
  UopvizTab *other = uopviz_window_tab(desk->window);
  gtk_widget_activate_action(GTK_WIDGET(origin), "tab.extract", NULL);
  AWAIT(uopviz_window_tab(desk->window) != other && desk_step(desk) == 0);
  g_assert_cmpstr(desk_recipe(desk)->options, !=, "upcast:0:2");
}
