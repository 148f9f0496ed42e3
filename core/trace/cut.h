/* One kernel of a trace, as a trace of its own. */
#pragma once

#include "core/trace/trace.h"

/* A kernel's group, and those of its passes that are about the kernel. */
typedef struct {
  guint32 group;
  guint32 first_pass, end_pass;
  guint32 first_step, end_step;
} TracePart;

/* The first `n_passes` of a group, which must not end inside one another. */
TracePart trace_part(const Trace *trace, guint32 group, guint32 n_passes);

/* The group of the kernel with this number or, if `word` is no number, this name. Fails with
 * TRACE_NONE, saying what there is to choose from. */
guint32 trace_find_kernel(const Trace *trace, const char *word, GError **error);

/* Holds that part and nothing of the rest: its nodes, the rules that fired in it, its code and
 * origin, its bookmarks, what a verdict says of it, and its spans and buffers in the profile. The
 * kernel keeps its number; steps and nodes are numbered afresh. The recipe is left out, since it
 * has every kernel's source. Comes back finished. */
Trace *trace_cut(Trace *trace, const TracePart *part);
