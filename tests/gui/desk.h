/* What each test of the window starts from: a folder of files, and a window on one of them. */
#pragma once

#include "tests/gui/driver.h"
#include "tests/support/sandbox.h"
#include "tests/support/test.h"

#define SMALL_KERNEL "a = Tensor.empty(8, dtype=dtypes.int32)\nb = a * 2\nout = b + 7\n"
#define WRONG_RULE "twice_is_plus_two: (x:int32) * 2 => x + 2\n"

typedef struct {
  Sandbox *sandbox;
  UopvizWindow *window;
} Desk;

/* NULL, having skipped the test, if there is no X server to be had. */
Desk *desk_new(void);
void desk_free(Desk *desk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Desk, desk_free)

/* Opens a file of the folder, or the default example for NULL, and waits for it to load or fail.
 * `rules` is the text of test.rules, or NULL. */
void desk_open(Desk *desk, const char *name, const char *rules);
/* A new desk with `kernel` open as kernel.uop, or with the example for NULL. */
Desk *desk_with_kernel(const char *kernel, const char *rules);
void desk_choose_file(Desk *desk, const char *name);

/* Shows a page of the tools, and presses its button unless `verb` is NULL. */
void desk_use_tool(const char *page, const char *verb);
void desk_choose_rule_action(const char *item);
/* Presses the keys, and waits until the window is at that step. */
void desk_press_to_reach(const Desk *desk, const char *keys, guint32 step);
void desk_go_to(const Desk *desk, guint32 step);

UopvizState *desk_state(const Desk *desk);
Trace *desk_trace(const Desk *desk);
const Recipe *desk_recipe(const Desk *desk);
/* Whether the window's title marks it so. */
gboolean desk_is_unsaved(const Desk *desk);
gboolean desk_file_contains(const Desk *desk, const char *name, const char *part);
/* Of the selected node; empty if there is none. */
const char *desk_selected_op(const Desk *desk);
/* The first of that name, which must exist. */
const TracePass *desk_pass(const Desk *desk, const char *name);
/* As the window's title gives it; TRACE_NONE if it gives none. */
guint32 desk_step(const Desk *desk);
/* The first step after `from` at which `rule` fired, or TRACE_NONE. */
guint32 desk_step_of_rule(const Desk *desk, const char *rule, guint32 from);

/* With all that it shows just now, in 1024 by 700. */
void desk_assert_fits_small_screen(const Desk *desk);
