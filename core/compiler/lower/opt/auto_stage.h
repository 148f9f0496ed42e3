/* What `auto` picks on a GPU for a large product or convolution. */
#pragma once

#include "core/compiler/lower/opt/plan.h"

/* FALSE, with the plan as it was, for any other kernel. */
gboolean stage_product(Plan *plan);
