/* What a trace says of its whole program: which kernels are called, in which order, on which
 * buffers. A program may be scheduled in several parts, as tinygrad's is at each `realize()`.
 *
 * The dialect reads this out of the passes. Nothing is translated, so it takes milliseconds. Once
 * made it does not change, and any thread may use it. The kernel map, the loop nest and the program
 * that our compiler runs are all built on it. Indices are TRACE_NONE where there is none. */
#pragma once

#include "core/dialect/kernel_scan.h"

typedef struct {
  char *name; /* the user's, or else the producer's: "buffer12" */
  const char *dtype;
  guint rank;
  gint64 shape[MAX_RANK]; /* of one device's part; flat if the trace does not say more */
  guint n_parts;          /* how many devices it is on */
  TraceId node;
} ScheduleBuffer;

typedef struct {
  guint32 group; /* TRACE_NONE if it is called, but its compilation was not recorded */
  KernelScan *scan;
  char *options; /* "upcast:1:4,unroll:0:8", or NULL */
  char *origin;  /* "file:line" of the user's program, or NULL */
} ScheduleKernel;

/* A buffer as one call uses it. A slot has several of these if it differs between devices. */
typedef struct {
  guint32 buffer, slot;
  gboolean reads, writes;
  gboolean is_partial; /* it writes, and leaves some elements as they were */
  guint32 device;      /* on which alone the call uses it; TRACE_NONE for all */
  guint32 part;        /* of the buffer; TRACE_NONE for that of the device that runs */
  gint64 offset;       /* in bytes, or -1 if it is not known */
  TraceId node;        /* the call's argument */
} ScheduleOperand;

typedef enum {
  CALL_KERNEL,
  CALL_COPY,  /* from slot 1 to slot 0 */
  CALL_VIEW,  /* slot 0 becomes a name for slot 1 from its offset on */
  CALL_OTHER, /* it may read any operand, and write the first */
} CallKind;

typedef struct {
  CallKind kind;
  guint32 kernel;   /* in `kernels` */
  guint32 schedule; /* in `schedules` */
  guint n_devices;  /* it runs once on each */
  GArray *operands; /* ScheduleOperand */
  TraceId node;     /* in a graph of its schedule's pass */
} ScheduleCall;

typedef struct {
  guint32 pass; /* that lists its calls */
  char *origin;
  GHashTable *values; /* a variable's name to the text of what it is bound to */
} Schedule;

typedef struct Schedules {
  const Dialect *dialect;
  Trace *trace;
  Shapes *shapes;
  GArray *schedules;     /* Schedule */
  GArray *kernels;       /* ScheduleKernel: those of the trace in order, and then any others */
  GArray *calls;         /* ScheduleCall, in order of execution */
  GArray *buffers;       /* ScheduleBuffer */
  IdMap *kernel_of_body; /* by the reader's own key; in our dialect, by a kernel's ASSIGN */
  IdMap *buffer_of_slot; /* empty unless the slots of all kernels are the same */
} Schedules;

Schedules *schedules_read(const Dialect *dialect, Trace *trace);
void schedules_free(Schedules *schedules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Schedules, schedules_free)

/* What to call a node whose own text says little: "r_32_4 (kernel 3)" or "copy to CPU" for a call,
 * and the user's name for a kernel's buffer. NULL for any other. Free it. */
char *schedules_title(const Schedules *schedules, TraceId id);

/* Why a buffer stands between two calls. */
typedef struct {
  guint32 pass; /* where that was decided */
  guint32 step; /* the firing that put the buffer there, or TRACE_NONE if only the pass is known */
  TraceId node; /* what it made, in the graph just after that step; or TRACE_NONE */
  char *reason; /* a sentence */
} BufferCause;

void buffer_cause_clear(BufferCause *cause);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BufferCause, buffer_cause_clear)

/* What a call runs, and its arguments. */
typedef struct {
  TraceId body; /* TRACE_NONE if the trace does not say */
  const TraceId *arguments;
  guint n_arguments;
} CallForm;

struct ScheduleReader {
  /* `kernels` is filled already, but for their options and origins. */
  void (*read)(Schedules *schedules);
  char *(*title)(const Schedules *schedules, TraceId id);
  /* Of a buffer that the call `writer` writes. It may replay several passes. */
  BufferCause (*cause)(const Schedules *schedules, guint32 writer, guint32 buffer);
  /* FALSE unless the node is a call. NULL if no node is. */
  gboolean (*call)(const Trace *trace, TraceId id, CallForm *form);
  /* The name of the function that the node is of `argument`, or NULL. It may be NULL too. */
  const char *(*function)(const Trace *trace, TraceId id, TraceId *argument);
  const char *device_variable; /* which tells a kernel its device's number, or NULL */
};

extern const ScheduleReader own_schedule_reader;

static inline Schedule *schedule_at(const Schedules *schedules, guint32 index) {
  return &g_array_index(schedules->schedules, Schedule, index);
}

static inline ScheduleKernel *schedule_kernel(const Schedules *schedules, guint32 index) {
  return &g_array_index(schedules->kernels, ScheduleKernel, index);
}

static inline ScheduleCall *schedule_call(const Schedules *schedules, guint32 index) {
  return &g_array_index(schedules->calls, ScheduleCall, index);
}

static inline ScheduleBuffer *schedule_buffer(const Schedules *schedules, guint32 index) {
  return &g_array_index(schedules->buffers, ScheduleBuffer, index);
}

static inline ScheduleOperand *call_operand(const ScheduleCall *call, guint index) {
  return &g_array_index(call->operands, ScheduleOperand, index);
}

/* Of one part. G_MAXINT64 if that overflows. */
gint64 schedule_buffer_count(const ScheduleBuffer *buffer);

/* For readers. Each adds to the end, and gives the new index or the new call. */

guint32 schedules_add(Schedules *schedules, guint32 pass);
guint32 schedules_add_kernel(Schedules *schedules, guint32 group, TraceId body);
/* Takes `name`. Its type and shape are those of `node`. */
guint32 schedules_add_buffer(Schedules *schedules, char *name, TraceId node);
/* Of the last schedule. */
ScheduleCall *schedules_add_call(Schedules *schedules, CallKind kind, guint32 kernel, TraceId node);
/* Takes a shape that is all numbers, and says whether it was. */
gboolean schedule_buffer_set_shape(ScheduleBuffer *buffer, const TraceShape *shape);
