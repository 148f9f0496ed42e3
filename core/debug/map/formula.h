/* What a kernel computes, in one short line: `relu(sum(a * b) + c)`. */
#pragma once

#include "core/dialect/schedule.h"

/* `labels` has a name for each of the scan's accesses. Free the result. */
char *kernel_formula(const Schedules *schedules, const KernelScan *scan, const char *const *labels);
