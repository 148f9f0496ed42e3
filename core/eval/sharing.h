/* What a thread does for the rest of its work-group. */
#pragma once

#include "core/eval/plan.h"

/* If local memory only ever gets what is computed from inputs, as staged tiles do, a thread affects
 * the others by nothing but those stores and its barriers. Sets `only_copies` then, and marks the
 * tasks that these need with `serves_group`. */
void plan_find_sharing(EvalPlan *plan);
