/* The inside of a trace, for this folder alone. */
#pragma once

#include "core/trace/node_table.h"
#include "core/trace/walk.h"

typedef enum { MARK_GROUP, MARK_BEGIN_PASS, MARK_END_PASS } MarkKind;

/* A change of structure between two firings. In order, marks let a writer retell the trace. */
typedef struct {
  MarkKind kind;
  guint32 index;   /* of the group or the pass */
  guint32 n_steps; /* how many had happened */
} Mark;

typedef struct {
  TraceId node;
  TraceOrigin origin;
} PlacedNode;

struct Trace {
  const char *producer, *failure;
  NodeTable *nodes;
  GArray *rules, *groups, *passes, *firings, *marks;
  GArray *origins;       /* PlacedNode */
  IdMap *origin_of_node; /* to a position in `origins` */
  guint32 open_pass;

  gboolean finished;
  guint32 n_recorded;
  /* The steps that replaced node n are replacing[replacing_start[n]] up to those of n + 1. */
  guint32 *replacing_start, *replacing;
  guint32 n_replaceable;

  GMutex lock; /* over additions to `nodes` once finished, and over `attachments` */
  GHashTable *attachments;
};

/* As trace_begin_group() and trace_begin_pass(), for strings that are the trace's already. */
void trace_open_group(Trace *trace, const char *name, guint32 kernel);
void trace_open_pass(Trace *trace, const char *name, const char *rule_sets, PassOrder order,
                     TraceId input);

/* The node like `id` but with these sources. With `any_type`, a recorded one of another type will
 * do if there is none of the same. */
TraceId trace_rebuild_node(Trace *trace, TraceId id, const TraceId *src, gboolean any_type);
