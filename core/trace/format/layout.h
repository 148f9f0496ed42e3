/* What the writer and the reader of .uoptrace files agree on. Saved files depend on every number
 * here: add to the ends of the lists, and change nothing. docs/trace-format.md explains them. */
#pragma once

#include "core/trace/format/chunk.h"
#include "core/trace/trace.h"

#define CHUNK_HEAD "HEAD"
#define CHUNK_STEPS "STEP"
#define CHUNK_ATTACHMENT "DATA"
#define CHUNK_REMOVAL "DROP"
#define CHUNK_FAILURE "FAIL"
#define CHUNK_DONE "DONE"

/* The columns of a STEP chunk. The other kinds have text first, and an attachment its data next. */
typedef enum {
  COLUMN_TEXT,
  COLUMN_RULES,
  COLUMN_OPS,
  COLUMN_DTYPES,
  COLUMN_ARGS,
  COLUMN_SOURCE_COUNTS,
  COLUMN_SOURCES,
  COLUMN_ORIGINS,
  COLUMN_EVENTS,
  COLUMN_TIMES,
  COLUMN_FIRED_RULES,
  COLUMN_BEFORES,
  COLUMN_AFTERS,
} Column;
enum { COLUMN_DATA = 1 };

typedef enum { EVENT_GROUP, EVENT_BEGIN_PASS, EVENT_END_PASS, EVENT_FIRINGS } Event;

/* A reference to a string: none, the chunk's next new one, or the file's nth plus STRING_FIRST. */
enum { STRING_NONE, STRING_NEXT, STRING_FIRST };

/* A source at most NEAR_SOURCE below its user is written as that distance. One further away is
 * written as its difference from the last far source of the same op in the same position, which
 * repeats from lane to lane of unrolled code. */
enum { NEAR_SOURCE = 8, FAR_OPS = 1024, FAR_POSITIONS = 4 };

typedef struct {
  TraceId last[FAR_OPS][FAR_POSITIONS];
} FarSources;

/* `op` is the number of the op's string in the file. */
static inline TraceId *last_far_source(FarSources *sources, guint op, guint32 position) {
  return &sources->last[op % FAR_OPS][MIN(position, FAR_POSITIONS - 1)];
}
