/* The samples that a run with "why-slow" leaves in its trace, as the attachments "heat/N". */
#pragma once

#include "backends/runtime/heat.h"
#include "core/dialect/loops.h"

#define TRACE_HEAT "heat/"

/* NULL if that kernel has not been sampled. */
Heat *trace_heat(Trace *trace, guint32 kernel);

/* The node at a position of the kernel's linear program, such as the origin of a line of its code.
 * TRACE_NONE if there is none. */
TraceId trace_instruction(const Trace *trace, guint32 kernel, gint64 position);

/* What a line of text is marked with. */
typedef struct {
  gdouble share; /* of the kernel's samples, from 0 to 1 */
  guint spills, reloads;
} LineHeat;

/* A LineHeat for each line of the assembly. */
GArray *heat_of_assembly(const Heat *heat);
/* A LineHeat for each line of `nest`, in which each instruction counts once. NULL unless the kernel
 * has been sampled and `root`, which the nest shows, is its last graph. */
GArray *heat_of_nest(Trace *trace, guint32 kernel, TraceId root, const LoopNest *nest);
