/* The inside of a Translation, for this folder alone. */
#pragma once

#include "core/base/arena.h"
#include "core/tinygrad/ir/translation.h"
#include "core/trace/id_map.h"

enum { MAX_TERM_LANES = 256 };

/* What one node of the trace became. */
typedef struct {
  guint n_lanes;   /* 0 if it has no translation */
  TraceId culprit; /* then the node to blame */
  Gated *lanes;
} Translated;

struct Translation {
  Trace *trace;
  Store *store;
  Arena *arena;
  IdMap *positions;        /* in `terms` */
  GArray *terms;           /* Translated */
  GHashTable *free_values; /* what is read, as text, to its Node */
  GHashTable *free_names;
};

Translated translation_term(Translation *translation, TraceId id);
/* The offset of an access, valid where its gates hold. */
Translated translation_address(Translation *translation, const TracedAccess *access);
gboolean translation_refuse(const Translation *translation, Translated term, GError **error);

/* A term of one lane has that in every lane. */
static inline Gated term_lane(Translated term, guint lane) {
  return term.lanes[term.n_lanes == 1 ? 0 : lane];
}

static inline gboolean term_fills(Translated term, guint n_lanes) {
  return term.n_lanes == 1 || (term.n_lanes == n_lanes && n_lanes > 0);
}
