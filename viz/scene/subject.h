/* What a picture is of: the graph at one moment of a trace, with its change marked. */
#pragma once

#include "core/base/arena.h"
#include "core/base/id_map.h"
#include "core/dialect/traits.h"
#include "core/trace/trace.h"

/* No vertex, box, loop or other position in an array. */
#define NO_INDEX ID_NONE

/* A moment goes with a number: that of its step, or the index of its pass. */
typedef enum {
  MOMENT_AFTER_STEP,
  MOMENT_BEFORE_STEP,
  MOMENT_AFTER_PASS,
  MOMENT_BEFORE_PASS,
} Moment;

typedef enum {
  MARK_NONE,
  MARK_ADDED,
  MARK_REMOVED,
  MARK_RESULT,  /* the firing's replacement, new or not */
  MARK_MATCHED, /* the node that the firing replaces */
} Mark;

/* A node of the graph. Vertices are numbered sources first, so the root is the last. */
typedef struct {
  const TraceNode *node;
  const OpTraits *traits;
  TraceId id;
  TraceId twin; /* what it is on the other side of the change; TRACE_NONE if nothing */
  guint *src;   /* node->n_src of them */
  guint *users; /* each once; a LINEAR counts only if there is no other */
  guint n_users;
  Mark mark;
  gboolean changed; /* absent from the other side, if only because a source of it is */
} Vertex;

typedef struct {
  Trace *trace;
  OpTable *ops;
  Moment moment;
  Vertex *vertices;
  guint n_vertices;
  guint focus;      /* where the change is; the root if there is none */
  IdMap *positions; /* of the vertices, by TraceId */
  Arena *arena;
} Subject;

/* Has no vertices if the trace has no pass. */
Subject *subject_new(Trace *trace, guint32 number, Moment moment);
void subject_free(Subject *subject);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Subject, subject_free)

/* NO_INDEX if the node is not in the graph. */
guint subject_find(const Subject *subject, TraceId id);

/* The step whose graph a moment shows, as replay_follow() counts. */
guint32 moment_step(const Trace *trace, guint32 number, Moment moment);

static inline gboolean moment_is_before(Moment moment) {
  return moment == MOMENT_BEFORE_STEP || moment == MOMENT_BEFORE_PASS;
}

static inline gboolean moment_is_pass(Moment moment) {
  return moment == MOMENT_AFTER_PASS || moment == MOMENT_BEFORE_PASS;
}

static inline gboolean vertex_is(const Vertex *vertex, Role role) {
  return vertex->traits->role == role;
}
