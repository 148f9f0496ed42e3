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

/* Release it with Z3_del_context(), which frees every term that was made in it. */
Z3_context query_context_new(void);

/* The microseconds that this thread has computed for. Limits are on this, so that a busy machine
 * gives the same answers. */
gint64 query_time(void);

/* Whether `claim` can be true. It gives up after `steps`, which are Z3's measure of work and the
 * same on every machine, or else after `milliseconds`. If it can, `model` (which may be NULL) gets
 * values that make it so, to be released with Z3_model_dec_ref(). */
Z3_lbool query_ask(Z3_context z3, QueryKind kind, Z3_ast claim, guint steps, guint milliseconds,
                   Z3_model *model);
