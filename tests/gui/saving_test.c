/* Saving and opening through GTK's file chooser. That leaks inside GTK and GIO, where a suppression
 * cannot tell it from us, so this file comes last and has the leaks checked before it. */
#include "tests/gui/desk.h"
#include "tests/gui/screen.h"
#include "tests/support/leaks.h"

static void annotate(void) {
  driver_press("Right Right ctrl+d Right");
  driver_click("Notes");
  driver_click("What happens here?");
  driver_type("<b>odd</b>");
  driver_click("Notes on this trace");
  driver_type("Seen on Tuesday");
  driver_press("Escape");
}

TEST("/gui/saving/save-and-reopen") {
  leaks_check_now();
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
}
