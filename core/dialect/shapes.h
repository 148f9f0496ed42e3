/* The shape of any node of a trace, as its own compiler would give it.
 *
 *   g_autoptr(Shapes) shapes = shapes_new(dialect_of(trace), trace);
 *   const TraceShape *shape = shapes_of(shapes, id);     NULL if the node has none
 *   g_autofree char *text = trace_shape_text(shape);     "(32, n + 1)"
 *
 * A shape follows from those of the node's sources, so nothing is translated, and nodes that replay
 * has rebuilt have one too. Each is worked out once. The first question also reads the whole trace
 * for its version, so keep one Shapes for as long as the trace. It is safe from any thread. */
#pragma once

#include "core/dialect/dialect.h"

typedef struct Shapes Shapes;

typedef struct {
  gint64 number;    /* the size, unless it is symbolic */
  const char *text; /* NULL unless it is symbolic */
  guint n_terms;    /* a symbolic size is `number` plus these; see sizes.h */
  const struct SizeTerm *terms;
} TraceSize;

typedef struct {
  guint rank; /* 0 for a scalar */
  const TraceSize *sizes;
} TraceShape;

Shapes *shapes_new(const Dialect *dialect, Trace *trace);
void shapes_free(Shapes *shapes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shapes, shapes_free)

/* NULL for a node that has none, or whose sources do not fit it. It belongs to `shapes`. */
const TraceShape *shapes_of(Shapes *shapes, TraceId id);

/* "()", "(4)", "(32, n + 1)". Free it. */
char *trace_shape_text(const TraceShape *shape);
void trace_size_append(GString *out, TraceSize size);
