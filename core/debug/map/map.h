/* The kernel map: a program as its calls, wired by the buffers between them. It draws nothing.
 *
 * A *box* is one call: of a kernel, which may be called many times, or a copy. Boxes are in order
 * of execution, across all of a trace's schedules; after them comes one for each kernel that no
 * recorded schedule calls. A JIT's calls are there once, where they were captured. A *wire* takes a
 * buffer from the box that last wrote it to a box that reads it, so wires only go forward. A
 * *repeat* is a run of boxes that do the same thing several times over.
 *
 *   g_autoptr(KernelMap) map = kernel_map_new(trace);
 *   map_box(map, 0)->formula                       "relu(sum(a * b) + c)"
 *   g_auto(BufferCause) why = kernel_map_explain(map, 0);
 *
 * It does not change once made, and any thread may use it. Its `schedules` also serves for the
 * titles and shapes of nodes, and for loop nests, so one map for each trace is enough. */
#pragma once

#include "core/dialect/schedule.h"

/* In place of a box, at the end of a wire: the program's inputs, or its results. */
#define MAP_OUTSIDE TRACE_NONE

/* A buffer as one box uses it. */
typedef struct {
  guint32 buffer;    /* see map_buffer() */
  const char *label; /* what the formula calls it */
  gboolean reads, writes;
} MapPort;

typedef struct {
  CallKind kind;
  guint32 kernel, group; /* its number and its group; TRACE_NONE unless it was compiled here */
  guint32 call;          /* in `schedules`; TRACE_NONE for a kernel that nothing calls */
  guint32 schedule;      /* likewise */
  guint n_devices;       /* it runs once on each */
  const char *name;      /* "r_32_4", "copy to CPU" */
  const char *formula;
  const char *options; /* or NULL */
  const char *origin;  /* "file:line" of the user's program, or NULL */
  GArray *ports;       /* MapPort */
} MapBox;

typedef struct {
  guint32 buffer;
  guint32 from, to; /* boxes, or MAP_OUTSIDE. A result is what nothing reads again */
} MapWire;

/* The boxes from `first` on are `count` turns of `length` boxes each. */
typedef struct {
  guint32 first, length, count;
  guint depth; /* 0, or how many repeats it lies in, always in their first turn */
} MapRepeat;

typedef struct {
  Schedules *schedules;
  GArray *boxes;   /* MapBox */
  GArray *wires;   /* MapWire, in order of `to` */
  GArray *repeats; /* MapRepeat, in order of `first`, outer ones first. They nest or lie apart */
  GStringChunk *texts;
} KernelMap;

KernelMap *kernel_map_new(Trace *trace);
void kernel_map_free(KernelMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KernelMap, kernel_map_free)

/* Why the two ends of a wire did not fuse. It replays some passes, so run it as a job. */
BufferCause kernel_map_explain(const KernelMap *map, guint32 wire_index);

static inline const MapBox *map_box(const KernelMap *map, guint32 index) {
  return &g_array_index(map->boxes, MapBox, index);
}

static inline const MapPort *map_port(const MapBox *box, guint index) {
  return &g_array_index(box->ports, MapPort, index);
}

static inline const MapWire *map_wire(const KernelMap *map, guint32 index) {
  return &g_array_index(map->wires, MapWire, index);
}

static inline const MapRepeat *map_repeat(const KernelMap *map, guint index) {
  return &g_array_index(map->repeats, MapRepeat, index);
}

static inline const ScheduleBuffer *map_buffer(const KernelMap *map, guint32 index) {
  return schedule_buffer(map->schedules, index);
}

/* "float32 (32, 64)", and " ×2" if it is on two devices. Free it. */
char *map_buffer_type(const ScheduleBuffer *buffer);
