/* The names of a trace's enum members. Where a pickle has only their numbers, the evidence is
 * aligned with each known numbering, and a number gets a name only if the best alignments agree. */
#pragma once

#include "core/tinygrad/names/evidence.h"
#include "core/tinygrad/names/history.h"

typedef struct EnumNames EnumNames;

/* `known` is enum_history(ENUM_OPS), or part of it. */
EnumNames *enum_names_infer(Evidence *evidence, const GArray *known);
/* From the members' names in a source tree, by EnumKind. NULL if the evidence contradicts them. */
EnumNames *enum_names_adopt(Evidence *evidence, GPtrArray *const *members);
void enum_names_free(EnumNames *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EnumNames, enum_names_free)

/* Of a member of one of the three enums, stored either way. NULL if it is in doubt, or not one. */
const char *enum_name(EnumNames *names, PyValue member);
/* The same for an op, but "OP_57" if it is in doubt. */
const char *enum_op_name(EnumNames *names, PyValue member);

/* Which ops were shown by number, and what they may be. NULL if none was. */
char *enum_names_doubts(const EnumNames *names);
