/* The work behind the kernel map, as jobs: drawing it, and explaining one of its wires. */
#pragma once

#include "app/gui/model/job.h"
#include "viz/compose/map_scene.h"
#include "viz/compose/trace_cache.h"

typedef struct {
  TraceCache *cache;
  GArray *opened;
  GArray *totals; /* the answers */
  Scene *scene;
} Mapping;

/* `opened` lists the repeats to unfold, and is copied. `done` receives a Mapping. */
void mapping_start(UopvizJob *job, TraceCache *cache, GArray *opened, JobDone *done);

typedef struct {
  TraceCache *cache;
  guint32 wire;
  BufferCause cause; /* the answer */
} Explaining;

/* `done` receives an Explaining. */
void explaining_start(UopvizJob *job, TraceCache *cache, guint32 wire, JobDone *done);
