/* Where each way of moving through a trace leads. Step 0 is the input, and step N is the graph
 * after the Nth firing. A pass is a range of steps, and a pass begun inside another is to it what a
 * call is to a debugger's "over" and "out". */
#pragma once

#include "core/trace/trace.h"

/* Where the window is: at a step, or at a pass as a whole, which need have no firing. */
typedef struct {
  guint32 step; /* at a pass, the last one before its end */
  guint32 pass; /* TRACE_NONE at a step */
} Place;

Place place_of_pass(const Trace *trace, guint32 pass);
/* Its own, or that of its step. */
guint32 place_pass(const Trace *trace, Place place);

/* The pass that fired `step`, the first pass for step 0, or TRACE_NONE if there is none. */
guint32 stepping_pass(const Trace *trace, guint32 step);
/* The group of that pass, or NULL. */
const TraceGroup *stepping_group(const Trace *trace, guint32 step);
/* The last pass of the group that is inside no other, or NULL. */
const TracePass *stepping_last_pass(const Trace *trace, const TraceGroup *group);

/* The next outermost pass that has a firing, or TRACE_NONE. */
guint32 stepping_next_pass(const Trace *trace, Place place);
/* The outermost pass around the place or, from that pass itself, the last before it that has a
 * firing. TRACE_NONE if there is none. */
guint32 stepping_previous_pass(const Trace *trace, Place place);

/* The next firing that is not in a pass nested inside this one. */
guint32 stepping_over(const Trace *trace, guint32 step);
guint32 stepping_back_over(const Trace *trace, guint32 step);
/* The first firing after this pass has ended. */
guint32 stepping_out(const Trace *trace, guint32 step);

/* The same place in a recompiled trace: the same firing of the same rule in the same pass, or else
 * as far into that pass. */
guint32 stepping_carry(const Trace *from, guint32 step, const Trace *to);
Place stepping_carry_place(const Trace *from, Place place, const Trace *to);
