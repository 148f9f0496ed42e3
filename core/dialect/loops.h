/* Any graph as a loop nest: indented pseudo-code that reads like Python.
 *
 *   for L0 in range(4):
 *     sum0 = 0
 *     for R1 in range(6):
 *       sum0 += a[L0 * 6 + R1] * w[R1]
 *     out[L0] = max(sum0, 0.0)
 *
 * Indices are written in place, and a value that is used twice is named once, in the outermost loop
 * that it can be in. A graph of tensors is an assignment for each result or buffer, and the bodies
 * of its calls follow it. `x[i +: 4]` is four elements from `i` on, and `x[i if c]` has a gate.
 *
 * Every graph prints, however unfinished, and what lies beyond MAX_NEST_LINES is a last "…". The
 * text holds no node's id, so a line stays the same when its nodes are only rebuilt. */
#pragma once

#include "core/dialect/schedule.h"

enum { MAX_NEST_LINES = 5000 };

typedef struct {
  char *text; /* without its indentation */
  guint depth;
  TraceId node;  /* the store, the loop or the value that it is about; or TRACE_NONE */
  GArray *nodes; /* the TraceId of all that it shows, `node` among them */
  /* A hash of its text without the numbers of named values, which shift when one comes or goes. To
   * diff two nests, compare these. */
  guint key;
} NestLine;

typedef struct {
  GArray *lines; /* NestLine */
} LoopNest;

/* `root` is a graph of `pass`. If that is a kernel's, what other kernels compute is only a buffer.
 * Either may be TRACE_NONE, and no root gives no lines. Safe from any thread. */
LoopNest *loop_nest_new(const Schedules *schedules, guint32 pass, TraceId root);
void loop_nest_free(LoopNest *nest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LoopNest, loop_nest_free)

static inline const NestLine *nest_line(const LoopNest *nest, guint index) {
  return &g_array_index(nest->lines, NestLine, index);
}

/* The line that is about `node`, or else the first that shows it, or else TRACE_NONE. */
guint32 loop_nest_find(const LoopNest *nest, TraceId node);
/* Each line indented by two spaces a level, and ended. Free it. */
char *loop_nest_text(const LoopNest *nest);
