/* The two traces of a diff, and the searches over them. For this folder and diff.c alone. */
#pragma once

#include "core/debug/history/courses.h"
#include "core/debug/history/diff.h"
#include "core/debug/history/diff/fingerprint.h"

typedef struct {
  Trace *trace;
  Fingerprints *prints;
  Courses *courses;
} Side;

static inline guint64 side_hash(const Side *side, TraceId node) {
  return fingerprint_node(side->prints, node);
}

/* A position in each side's list of kernels, or TRACE_NONE. */
typedef struct {
  guint32 at[2];
  gboolean is_same;
} KernelMatch;

/* A KernelMatch for each of B's kernels in order, and then for those that only A has. `kernels`
 * hold a KernelSide for each. */
GArray *match_kernels(const Side sides[2], GArray *const kernels[2]);

/* Where two courses part for good. PARTING_NONE if they end with the same graph, and PARTING_INPUT
 * if they never have the same. */
Parting part_courses(const Side sides[2], const Course *a, const Course *b);
/* Of two passes with the same input and different outputs. Either may be TRACE_NONE, for a side
 * that leaves the graph as it is. */
Parting part_passes(const Side sides[2], const guint32 passes[2]);
/* Among the passes inside those two. PARTING_NONE if all that are alike end alike. */
Parting part_nested(const Side sides[2], const guint32 passes[2], const Parting *firing);
/* Shows the innermost nodes by which two graphs differ. They are the passes' outputs, or else their
 * inputs. */
Parting part_at_graphs(const Side sides[2], PartingKind kind, const guint32 passes[2],
                       gboolean outputs);
/* The first step at which the traces do not do the same, whatever comes of it. */
Parting part_routes(const Side sides[2]);

/* wiring.c. Of two traces whose schedules are the same one by one. */
Parting part_wiring(const Side sides[2]);
