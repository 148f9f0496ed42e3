/* A profile: when things ran and what memory they held, as plain data.
 *
 * A *span* is a stretch of time in which one thing ran, such as a kernel or a pass. It lies on a
 * *track*: a device, or the compiler. Spans that overlap on a track are stacked in *rows*, each in
 * the first row that is free, so one that runs inside another lies one row deeper. Within a row,
 * spans are sorted and do not overlap. That is what lets a painter find those on view by binary
 * search, with profile_row_find(), and skip to the next pixel the same way, however many there are.
 *
 * A *buffer* has a lifetime and the spans that use it, and the memory curve follows from those. A
 * *marker* is a moment that the program named.
 *
 * Times are nanoseconds from the profile's start. A profile never changes, so any thread may read
 * it. profile_of() gives that of any trace; profile_builder.h is for those who make one. */
#pragma once

#include "core/trace/trace.h"

/* The attachment that holds it. docs/trace-format.md defines its bytes. */
#define TRACE_PROFILE "profile"

enum {
  MAX_PROFILE_SPANS = 16 << 20, /* and as many buffers, uses and markers */
  MAX_PROFILE_TRACKS = 4096,
  MAX_PROFILE_ROWS = 256, /* of a track. The last takes all that are left, and they may overlap */
};

/* Saved files hold these numbers. */
typedef enum {
  SPAN_OTHER,
  SPAN_KERNEL, /* its `subject` is the kernel's number */
  SPAN_COPY,
  SPAN_BATCH,   /* calls that a JIT launched together; theirs are the spans under it */
  SPAN_GROUP,   /* making a kernel or a schedule; its `subject` is the group's index */
  SPAN_PASS,    /* its `subject` is the pass's index */
  SPAN_UNTIMED, /* a call of which only the start is known; its `subject` is as for a kernel */
  N_SPAN_KINDS,
} SpanKind;

typedef struct {
  gint64 start, end;
  guint64 flops, bytes; /* 0 if unknown */
  const char *name;     /* equal names of one profile are the same pointer */
  guint32 subject;      /* see SpanKind; TRACE_NONE if it is nothing that the trace holds */
  guint16 track;
  guint8 depth; /* its row */
  guint8 kind;  /* SpanKind */
} ProfileSpan;

typedef struct {
  const ProfileSpan *spans;
  guint32 n_spans;
} ProfileRow;

typedef struct {
  const char *name;
  gboolean is_host; /* the compiler or the user's program, and not a device */
  const ProfileRow *rows;
  guint32 n_rows;
} ProfileTrack;

typedef struct {
  gint64 time;
  const char *name;
} ProfileMarker;

typedef enum { USE_READS = 1 << 0, USE_WRITES = 1 << 1 } UseFlags;

typedef struct {
  guint32 span;  /* a position in the profile's `spans` */
  guint32 flags; /* UseFlags */
} ProfileUse;

#define PROFILE_NEVER G_MAXINT64

typedef struct {
  const char *name, *device, *type; /* the name may be empty */
  guint64 bytes;
  gint64 allocated, freed; /* the second may be PROFILE_NEVER */
  const ProfileUse *uses;  /* earliest first */
  guint32 n_uses;
} ProfileBuffer;

typedef struct {
  gint64 duration;
  gboolean is_measured;   /* else it only has passes, laid end to end from their recorded times */
  ProfileTrack *tracks;   /* none is empty */
  ProfileSpan *spans;     /* by track, then row, then start */
  ProfileMarker *markers; /* earliest first */
  ProfileBuffer *buffers; /* in the order that they were allocated */
  guint32 n_tracks, n_spans, n_markers, n_buffers;

  /* What the above point into. */
  ProfileRow *rows;
  ProfileUse *uses;
  GStringChunk *strings;
} Profile;

/* What the trace keeps of a run. If that says nothing of the passes, they come first, from their
 * recorded times. Never NULL. It takes a fraction of a second for a million spans, so keep it. */
Profile *profile_of(Trace *trace);

Profile *profile_ref(Profile *profile);
void profile_unref(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_unref)

/* "kernel", "copy" and so on. */
const char *span_kind_name(SpanKind kind);

/* The position of the row's first span that ends at or after `time`, or `n_spans`. */
guint32 profile_row_find(const ProfileRow *row, gint64 time);

/* One kernel's calls within an interval. A call that lies partly outside counts as a call, with the
 * share of its time and work that lies inside. */
typedef struct {
  guint32 kernel; /* TRACE_NONE for one that the trace does not hold; those go by name */
  const char *name;
  guint32 calls;
  guint32 first_span; /* the earliest, as a position in the profile's `spans` */
  gint64 nanoseconds;
  gdouble flops, bytes;
  gdouble gflops, gbps; /* in billions a second; 0 if unknown */
} KernelTotals;

/* KernelTotals, the longest time first. All of the profile is 0 to PROFILE_NEVER. */
GArray *profile_kernel_totals(const Profile *profile, gint64 from, gint64 to);

/* So many bytes are allocated from `time` until the next point. */
typedef struct {
  gint64 time;
  guint64 bytes;
} MemoryPoint;

/* MemoryPoint, earliest first, of one device or, with NULL, of all. Sets `peak` if not NULL. */
GArray *profile_memory_curve(const Profile *profile, const char *device, guint64 *peak);
