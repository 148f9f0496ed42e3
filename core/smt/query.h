/* Asking Z3 within limits. Its own timers can deadlock (in 4.8.12, when one runs inside another),
 * so these use no `timeout` parameter and none of the tactics that set one. */
#pragma once

#include <glib.h>
#include <z3.h>

typedef enum {
  QUERY_ANY,
  QUERY_BITS,   /* best without integers: the SAT solver takes it */
  QUERY_LINEAR, /* takes each product of unknowns as one more unknown, so it finds no model */
} QueryKind;

/* Release it with Z3_solver_dec_ref(). `steps` is Z3's measure of work, the same on every machine.
 */
Z3_solver query_new(Z3_context z3, QueryKind kind, guint steps);
/* Gives up after `milliseconds`, if the steps have not run out by then. */
Z3_lbool query_check(Z3_context z3, Z3_solver query, guint milliseconds);
