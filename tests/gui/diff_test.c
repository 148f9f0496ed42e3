/* The Diff tool: the list of kernels, their code, and the way to where they part. */
#include "tests/gui/desk.h"

#define TWO_KERNELS "a = Tensor.empty(8, 4, dtype=dtypes.int32)\nout = a.sum(1).contiguous() * 2\n"

static void compare_with_file(Desk *desk, const char *name) {
  desk_use_tool("Diff", "Compare With a File…");
  desk_choose_file(desk, name);
}

TEST("/gui/diff/a-changed-kernel") {
  g_autoptr(Desk) desk = desk_with_kernel(TWO_KERNELS, "thrice: (x:int32) * 2 => x * 37\n");
  if (desk == NULL)
    return;
  sandbox_run(desk->sandbox, 0, "uopviz --trace kernel.uop -o plain.uoptrace");
  driver_press("F9 End");
  compare_with_file(desk, "plain.uoptrace");
  AWAIT(driver_shows("parts from plain.uoptrace: 1 kernel changed, 1 the same"));
  AWAIT(desk_step(desk) == 1 && driver_shows("This: kernel 1, E_8\nOptions: "));
  AWAIT(driver_shows_marked("removed", "i32 37") && driver_shows_marked("added", "i32 2,"));
  g_assert_false(driver_shows_marked("removed", "ret void"));
  g_assert_true(driver_shows("lines the same"));
  desk_assert_fits_small_screen(desk);

  driver_click("Firing");
  AWAIT(driver_shows("This: step 1, user\nthrice") && driver_shows_marked("added", "37"));
  driver_click("Passes");
  driver_click("indices");
  AWAIT(desk_step(desk) > desk_pass(desk, "linearize")->first_step);
  driver_click("Go There");
  AWAIT(desk_step(desk) == 1);

  driver_click("same");
  AWAIT(driver_shows("Other: kernel 0, r_8_4") && driver_find_text("Firing") == NULL);
  driver_click("Go There");
  AWAIT(desk_step(desk) == desk_pass(desk, "indices")->first_step);
}

TEST("/gui/diff/kernels-of-one-side") {
  g_autoptr(Desk) desk = desk_with_kernel(TWO_KERNELS, NULL);
  if (desk == NULL)
    return;
  sandbox_write(desk->sandbox, "longer.uop",
                TWO_KERNELS "out = out.contiguous().float().sin().max()\n");
  compare_with_file(desk, "longer.uop");
  AWAIT(driver_shows("1 kernel added, 2 the same") && driver_shows("start from different graphs"));
  driver_click("only there");
  driver_click("Code");
  AWAIT(driver_shows("This: no such kernel") && driver_shows_marked("added", "define"));
  g_assert_false(gtk_widget_is_sensitive(driver_find_text("Go There")));

  driver_click("Compare With a File…");
  desk_choose_file(desk, "kernel.uop");
  AWAIT(driver_shows("✓ This trace is the same as kernel.uop") &&
        driver_find_text("Go There") == NULL);
}

TEST("/gui/diff/with-the-original") {
  g_autoptr(Desk) desk = desk_with_kernel(SMALL_KERNEL, WRONG_RULE);
  if (desk == NULL)
    return;
  driver_press("Right");
  desk_choose_rule_action("Disable This Rule");
  AWAIT(driver_shows("without twice_is_plus_two") && driver_shows("values differ"));
  driver_click("Go to where the two traces part");
  AWAIT(driver_shows("parts from the original"));
  driver_click("Firing");
  AWAIT(driver_shows("Other: step 1, user\ntwice_is_plus_two"));
}
