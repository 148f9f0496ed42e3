/* A trace of tinygrad's to open, and a checkout for it. */
#pragma once

#include "tests/gui/desk.h"

/* Writes `folder` as a checkout, whose rule on line 2 of symbolic.py is "(x + 0, lambda x: x),". */
void desk_write_checkout(const Desk *desk, const char *folder);

/* Writes and opens a trace that says it was recorded in the desk's "recorded". Step 1, of that
 * rule, is in the schedule. Step 2 is in kernel E_64, which negates a buffer, and changes a float.
 */
void desk_open_tinygrad_trace(Desk *desk);
