/* Trace nodes as formulas. Their ops' traits say how each is written. */
#pragma once

#include "core/dialect/traits.h"
#include "core/trace/text.h"

/* `(L0 * 16 + R1) // 4`, `x[L0 + 1]`: one line of at most about `limit` characters, in which what
 * lies too deep is `%id`. Free it. */
char *infix_text(OpTable *ops, const Trace *trace, TraceId node, guint limit);

/* What infix text calls a constant, a variable, a loop or a buffer: `4`, `x`, `R1`, `data0`. NULL
 * for any other node. Free it. */
char *infix_name(OpTable *ops, const TraceNode *node);

/* A rewrite in a few words. A long part that both sides share is a Greek letter on both:
 * `α * 4 + α` and `α * 5`. */
typedef struct {
  char *before, *after;
  GArray *elided; /* the TraceId of α, β and so on */
} InfixChange;

InfixChange infix_change(OpTable *ops, const Trace *trace, TraceId before, TraceId after,
                         guint limit);
void infix_change_clear(InfixChange *change);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(InfixChange, infix_change_clear)
