/* A trace as its *courses*: the outermost passes that take one program, a schedule or a kernel,
 * from its first graph to its last. They are the dialect's chains, joined where one goes on from
 * another, and with whatever the dialect could not make a chain of. */
#pragma once

#include "core/trace/walk.h"

typedef struct {
  guint32 group;  /* a kernel's own; else that of its last pass */
  GArray *passes; /* guint32, in order; empty for a kernel whose passes the trace lacks */
  gboolean ends_by_substitution; /* as a Chain may */
} Course;

typedef struct {
  GPtrArray *kernels;   /* Course: one for each kernel, in order */
  GPtrArray *schedules; /* Course: all the others, in the order that they began */
  GHashTable *by_pass;
} Courses;

Courses *courses_new(Trace *trace);
void courses_free(Courses *courses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Courses, courses_free)

/* That of an outermost pass, or NULL. */
const Course *courses_find(const Courses *courses, guint32 pass);

/* TRACE_NONE if it has no pass. */
TraceId course_first_graph(const Trace *trace, const Course *course);
TraceId course_last_graph(const Trace *trace, const Course *course);
