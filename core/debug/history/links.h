/* What ties a node of one graph to a node of another, where no firing does. */
#pragma once

#include "core/debug/history/courses.h"

gboolean graph_has(const Trace *trace, TraceId root, TraceId node);

/* The one node of `others` with the op and argument of `node` or, of several, the one whose sources
 * are most like its own. TRACE_NONE if there is no telling. */
TraceId counterpart_among(const Trace *trace, TraceId node, const GArray *others);

/* What a node of the graph `from` is in `to`, which the compiler made from it, or it from, without
 * recording how. TRACE_NONE if there is no telling. */
TraceId counterpart_in_graph(const Trace *trace, TraceId node, TraceId from, TraceId to);

/* A pass with no firing of its own only groups those that it runs. So the *owner* of a nested pass
 * is the nearest around it that has firings, or else the outermost. */
guint32 owner_of_pass(const Trace *trace, guint32 pass);
/* The owner's own firing from `step` on, or else its end. */
guint32 firing_from(const Trace *trace, guint32 owner, guint32 step);
/* Those of the owner's passes that fired since its own last firing, and before `step`; in order. */
GArray *passes_leading_to(const Trace *trace, guint32 owner, guint32 step);

/* Whether `node` is a kernel's first graph, or all of that but the root that wraps it. */
gboolean is_body_of(const Trace *trace, const Course *kernel, TraceId node);
/* The first kernel with that body, or NULL. */
const Course *kernel_with_body(const Trace *trace, const Courses *courses, TraceId body);
