/* Where a device's arithmetic may fall short of what docs/ir.md defines. All zeros is nowhere. */
#pragma once

#include "core/ir/node.h"

typedef struct {
  /* How many ulps from the real value each op may be, in float32 and in float64. Narrower types are
   * computed in float32. */
  gfloat single_ulps[N_OPS], double_ulps[N_OPS];
  gboolean flushes_denormals; /* float32 arithmetic may read or give one as zero */
} Accuracy;
