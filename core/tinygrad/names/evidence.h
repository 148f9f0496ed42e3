/* What a trace shows of each op that it knows only by number: how its nodes look, and how they were
 * rewritten. That rules names out; it seldom leaves only one. */
#pragma once

#include "core/tinygrad/pickle/uop.h"

/* Higher numbers get no name. */
enum { MAX_OP_NUMBER = 255 };

typedef struct Evidence Evidence;

/* `rewrites` is the pickle's list of lists of passes. */
Evidence *evidence_gather(const UopTable *table, PyValue rewrites);
void evidence_free(Evidence *evidence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evidence, evidence_free)

/* 0 if ops are stored by name. */
guint evidence_highest_number(const Evidence *evidence);
/* True of any name for a number that was never seen, and of any number for an unknown name. */
gboolean evidence_allows(Evidence *evidence, guint number, const char *name);
/* The op whose nodes look like no other's, if `number` alone looks like it; else NULL. */
const char *evidence_unmistakable_name(Evidence *evidence, guint number);
