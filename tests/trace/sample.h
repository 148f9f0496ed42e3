/* Small traces made by hand, and those of the built-in examples. */
#pragma once

#include "core/trace/trace.h"

/* A trace with the rules "first" and "second". */
Trace *sample_new(void);
TraceId sample_variable(Trace *trace, const char *name);
TraceId sample_number(Trace *trace, int number);
TraceId sample_binary(Trace *trace, const char *op, TraceId a, TraceId b);

/* Two groups, a nested pass, origins, attachments, and `n_firings` folds of `x + n`. */
Trace *sample_varied(guint n_firings);

/* Calls `check` on the trace of each example. */
void sample_each_example(void (*check)(Trace *trace));

#define assert_infix(trace, node, expected)                  \
  G_STMT_START {                                             \
    g_autofree char *actual = trace_infix(trace, node, 200); \
    g_assert_cmpstr(actual, ==, expected);                   \
  }                                                          \
  G_STMT_END
