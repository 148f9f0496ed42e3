/* One kernel on its way into our IR, for this folder alone. */
#pragma once

#include "core/tinygrad/ir/access.h"
#include "core/tinygrad/ir/gated.h"
#include "core/trace/id_map.h"

typedef struct {
  const Trace *trace;
  Store *store;
  IdMap *positions;    /* in `parts` */
  GArray *parts;       /* Gated; one with no value stands for nothing by itself */
  IdMap *reduced;      /* the RANGEs that a REDUCE closes */
  IdMap *loop_numbers; /* those that are taken */
} Extraction;

static inline Gated extracted(const Extraction *extraction, TraceId id) {
  return g_array_index(extraction->parts, Gated, id_map_get(extraction->positions, id));
}

/* NULL if the spec is not well formed or lacks a source. */
Node *extraction_build(Extraction *extraction, const NodeSpec *spec);
/* The type, slot and size of one of the kernel's buffers. */
gboolean extraction_buffer(const Extraction *extraction, const TraceNode *node, ScalarType *type,
                           gint64 *slot, gint64 *size);

/* Each converts a node, other than arithmetic, whose sources have been. NULL if it cannot. */
Node *extract_from_loops(Extraction *extraction, TraceId id);
Node *extract_from_views(Extraction *extraction, TraceId id);
