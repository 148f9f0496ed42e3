/* A colleague's report opens on its finding. */
#include "core/trace/verdict.h"
#include "tests/gui/desk.h"

/* The wrong firing is not the first, and the second kernel would have the window open on the map.
 */
#define KERNEL                                                                               \
  "x = Variable(\"x\", -8, 7)\na = (Tensor.empty(4, dtype=dtypes.int32) - 0).contiguous()\n" \
  "out = a + cmod(x, 8)\n"
#define RULES "nothing_less: (x:int32) - 0 => x\nmask: cmod((x:index), 8) => x & 7\n"
#define PARAGRAPH "It began on Tuesday, with the new rule for masks, and shows only below zero"

static gboolean draws_value(const Desk *desk, const char *part) {
  GHashTable *values = uopviz_state_values(desk_state(desk));
  g_autoptr(GList) texts = values != NULL ? g_hash_table_get_values(values) : NULL;
  for (const GList *text = texts; text != NULL; text = text->next)
    if (strstr(text->data, part) != NULL)
      return TRUE;
  return FALSE;
}

static void await_finding(const Desk *desk) {
  guint32 wrong = desk_step_of_rule(desk, "mask", 0);
  AWAIT(desk_step(desk) == wrong && driver_shows("mask changed a value") &&
        driver_shows("with    x = -") && draws_value(desk, ", not -"));
}

static Desk *desk_with_report(void) {
  Desk *desk = desk_new();
  if (desk == NULL)
    return NULL;
  sandbox_write(desk->sandbox, "kernel.uop", KERNEL);
  sandbox_write(desk->sandbox, "test.rules", RULES);
  return desk;
}

TEST("/gui/report/opens-on-its-finding-and-notes") {
  g_autoptr(Desk) desk = desk_with_report();
  if (desk == NULL)
    return;
  sandbox_run(desk->sandbox, 0,
              "uopviz --trace kernel.uop --rules test.rules --step 1 -o report.uoptrace");
  desk_open(desk, "report.uoptrace", NULL);
  driver_press("ctrl+b");
  await_finding(desk);
  driver_press("Right ctrl+d");
  AWAIT(!draws_value(desk, ""));
  driver_click("Notes");
  driver_click("What happens here?");
  driver_type("Already wrong");
  driver_click("Notes on this trace");
  driver_type(PARAGRAPH);
  driver_press("ctrl+s");
  AWAIT(driver_shows("Saved report.uoptrace"));

  desk_open(desk, "report.uoptrace", NULL);
  await_finding(desk);
  AWAIT(driver_shows("(as saved)") && driver_shows(PARAGRAPH) && driver_shows("Already wrong"));
  g_assert_false(desk_is_unsaved(desk));
  desk_assert_fits_small_screen(desk);
}

TEST("/gui/report/the-strip-leads-back-to-the-finding") {
  g_autoptr(Desk) desk = desk_with_kernel(KERNEL, RULES);
  if (desk == NULL)
    return;
  g_assert_false(driver_shows("A rewrite is wrong"));
  driver_press("ctrl+b");
  await_finding(desk);
  driver_press("ctrl+j Home ctrl+k");
  AWAIT(desk_step(desk) == 0 && driver_shows("A rewrite is wrong · mask changed a value"));
  driver_click("Show");
  await_finding(desk);
}

TEST("/gui/report/its-verdict-goes-when-it-is-compiled-again") {
  g_autoptr(Desk) desk = desk_with_report();
  if (desk == NULL)
    return;
  sandbox_run(desk->sandbox, 1, "uopviz --bisect kernel.uop --rules test.rules -o report.uoptrace");
  desk_open(desk, "report.uoptrace", NULL);
  await_finding(desk);
  desk_choose_rule_action("Disable This Rule");
  AWAIT(desk_step_of_rule(desk, "mask", 0) == TRACE_NONE && !driver_shows("changed a value at") &&
        driver_shows("Checks every firing") && !draws_value(desk, ""));
  g_assert_null(trace_verdict(desk_trace(desk)));
}
