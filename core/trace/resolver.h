/* One pass frozen at one step: what each node that the pass meets has become by then, and how. */
#pragma once

#include "core/trace/trace.h"

typedef struct Resolver Resolver;

/* Resolves the pass's input under its own firings up to and including `step`. */
Resolver *resolver_new(Trace *trace, guint32 pass, guint32 step);
void resolver_free(Resolver *resolver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Resolver, resolver_free)

TraceId resolver_root(const Resolver *resolver);
/* Works for any node. One that is met again while it is being resolved, as in a rewrite loop,
 * stands for itself. */
TraceId resolver_resolve(Resolver *resolver, TraceId node);

/* What happened to one node. */
typedef struct {
  TraceId node;
  TraceId rebuilt; /* `node` over its resolved sources; `node` itself if it fired as it was */
  guint32 step;    /* the firing that replaced `rebuilt`, or TRACE_NONE */
  TraceId result;
} Resolution;

/* Of every node met so far, each after those that it depends on. Resolving more moves them. */
const Resolution *resolver_resolutions(const Resolver *resolver, guint *count);
/* NULL if the node has not been met. */
const Resolution *resolver_find(const Resolver *resolver, TraceId node);
