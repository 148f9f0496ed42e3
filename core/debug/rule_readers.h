/* The part of the table of dialects that reads other compilers' rules. */
#pragma once

#include "core/dialect/written_rules.h"

/* NULL for a trace whose rules are ours. Without a trace, that of the compiler whose checkout a
 * user is taken to name. */
const RuleReader *rule_reader_of(const Trace *trace);
