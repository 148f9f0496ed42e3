/* What a kernel, or the whole program, must compute: its graph as it entered the first pass. Any
 * later graph is held against it, in full if it is small, else at sampled elements of the output.
 */
#pragma once

#include "core/debug/bisect/judge.h"

typedef struct Reference Reference;

/* `program` names the buffers, and may be NULL. */
Reference *reference_new(Node *root, gboolean is_kernel, const Program *program);
void reference_free(Reference *reference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reference, reference_free)

/* For JUDGED_WRONG, sets `counterexample` unless that is NULL. */
Judgement reference_judge(Reference *reference, Node *graph, Counterexample **counterexample);
