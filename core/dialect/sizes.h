/* What a dialect needs to give its nodes their shapes. Those who only ask want shapes.h.
 *
 * A symbolic size is a sum of terms, each a factor times something that is known only by its text.
 * That is enough for the window from `n` to `n + 1` to be 1 wide. */
#pragma once

#include "core/base/arena.h"
#include "core/dialect/shapes.h"
#include "core/trace/walk.h"

typedef struct SizeTerm {
  const char *text;
  Level level;
  gint64 factor;
} SizeTerm;

struct Shapes {
  const Dialect *dialect;
  Trace *trace;
  guint32 version;
  GMutex lock;
  Arena *arena;
  IdMap *positions; /* in `known` */
  GPtrArray *known;
  GHashTable *integers; /* a node's id to what sizes.c knows of its value */
};

struct ShapeRules {
  guint32 (*version)(const Trace *trace); /* may be NULL */
  /* Its sources have been asked already. */
  const TraceShape *(*shape)(Shapes *shapes, const TraceNode *node);
};

extern const ShapeRules own_shape_rules;
extern const TraceShape scalar_shape;

/* Of a node that has been asked. */
const TraceShape *shapes_known(const Shapes *shapes, TraceId id);

/* A shape in the making. */
typedef struct {
  guint rank;
  gboolean is_wrong;
  TraceSize sizes[MAX_RANK];
} ShapeDraft;

void draft_add(ShapeDraft *draft, TraceSize size);
/* The axes of `shape` from `first` on. A NULL shape makes the draft wrong. */
void draft_add_shape(ShapeDraft *draft, const TraceShape *shape, guint first);
/* NULL if it is wrong. */
const TraceShape *draft_finish(Shapes *shapes, const ShapeDraft *draft);

static inline TraceSize size_number(gint64 number) {
  return (TraceSize){number};
}

static inline gboolean size_is(TraceSize size, gint64 number) {
  return size.text == NULL && size.number == number;
}

gboolean size_equal(TraceSize a, TraceSize b);
/* The value of an integer node. */
TraceSize size_of_node(Shapes *shapes, TraceId id);
/* One more than the greatest value of an integer node: the count of a loop. */
TraceSize size_spanned_by(Shapes *shapes, TraceId id);
/* a + b * factor */
TraceSize size_add(Shapes *shapes, TraceSize a, TraceSize b, gint64 factor);
TraceSize size_multiply(Shapes *shapes, TraceSize a, TraceSize b);
TraceSize size_divide(Shapes *shapes, TraceSize a, TraceSize b);
