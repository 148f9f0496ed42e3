/* Tells a difference that rounding explains from one that is there in real arithmetic too. */
#pragma once

#include "core/debug/prove/fired_rule.h"
#include "core/eval/eval.h"

/* Compares one lane of the two sides. Nothing is owed where the pattern leaves the finite numbers,
 * where the result overflows, or where rounding could have decided a comparison or a truncation. */
PointOutcome compare_as_reals(const FiredRule *fired, guint lane, LeafValue leaf, gpointer data);
