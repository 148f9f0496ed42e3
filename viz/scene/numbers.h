/* The numbers by which the window calls nodes.
 *
 * A firing rebuilds every node above it, and each of those gets a new id. If pictures showed ids,
 * half of the numbers would change at each step. So a node that was only rebuilt is shown by the id
 * that it first had in its group. That is itself an id of the trace, which --history accepts. */
#pragma once

#include "core/base/id_map.h"
#include "core/trace/trace.h"

/* What is known of the passes so far. It is safe from any thread. */
typedef struct Numbering Numbering;

/* The trace must outlive it. */
Numbering *numbering_new(Trace *trace);
void numbering_free(Numbering *numbering);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Numbering, numbering_free)

/* From id to number, for the graphs at `step` of `pass` and the passes around it, and for what
 * their firings have replaced and made by then. A node that it lacks goes by its id. */
IdMap *numbering_at(Numbering *numbering, guint32 pass, guint32 step);

/* In both, `numbers` may be NULL. */
static inline TraceId number_of(const IdMap *numbers, TraceId id) {
  return numbers != NULL && id_map_has(numbers, id) ? id_map_get(numbers, id) : id;
}
/* With each "%id" changed to its number. Free it. */
char *renumber_text(const IdMap *numbers, const char *text);
