/* Traces made by hand, and scenes of them. */
#pragma once

#include "tests/support/test.h"
#include "viz/compose/compose.h"

#define SOURCES(...)                                                \
  sizeof((TraceId[]){__VA_ARGS__}) / sizeof(TraceId), (TraceId[]) { \
    __VA_ARGS__                                                     \
  }
#define NODE(trace, op, dtype, arg, ...) \
  trace_add_node(trace, &(TraceNode){op, dtype, arg, SOURCES(__VA_ARGS__)})

TraceId make_leaf_node(Trace *trace, const char *op, const char *dtype, const char *arg);
TraceId make_constant_node(Trace *trace, int value);
TraceId make_buffer_node(Trace *trace, guint number);
TraceId make_range_node(Trace *trace, guint id, int count);
/* A buffer with `length` SINs on it. */
TraceId make_chain(Trace *trace, guint number, guint length);

/* Finishes the trace with one pass over `root`. It has one firing, unless `before` is TRACE_NONE.
 */
void finish_with_firing(Trace *trace, TraceId root, TraceId before, TraceId after);
void finish_idle(Trace *trace, TraceId root);

/* data/examples/NAME.uop, compiled. */
Trace *example_trace(const char *name);

Worker *layout_worker(void);
SceneRequest request_for(guint32 step, gboolean whole);
Scene *scene_for(Trace *trace, Worker *worker, SceneRequest request);

/* The first box of that op, which must be there. */
const Box *box_with_op(const Scene *scene, const char *op);
guint count_boxes(const Scene *scene, const char *op);
/* Its rows, each as "key|text" on a line. Free it. */
char *box_text(const Box *box);

/* Nothing overlaps or sticks out, wires keep clear of boxes, and regions hold just their own. */
void assert_tidy(const Scene *scene);
