/* tinygrad's estimates of each kernel's arithmetic and memory traffic.
 *
 * They are in the trace's pickle, but may depend on variables whose values are only in the profile,
 * which can come later. So the trace keeps them as an attachment, with a line for each kernel: its
 * number, then its flops and its bytes, each a number or `%` and the id of a node. */
#pragma once

#include "core/tinygrad/pickle/pickle.h"
#include "core/trace/profile.h"

#define TINYGRAD_ESTIMATES "tinygrad/estimates"

typedef struct Estimates Estimates;

Estimates *estimates_of(Trace *trace);
void estimates_free(Estimates *estimates);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Estimates, estimates_free)

/* Sets the flops and bytes of a kernel's span, where they are known. `variables` is a dict of names
 * and values. Returns how many nodes that took. */
guint estimates_apply(Estimates *estimates, ProfileSpan *span, PyValue variables);
