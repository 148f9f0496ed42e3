/* Another compiler's whole program, as kernels for ours.
 *
 * The program is every call of every schedule, in order, each on each of its devices. Its inputs
 * are the buffers that it reads before it writes them, and its result is the last that it computes.
 * A variable that is bound to another value later on is another variable from there: `n`, `n_2`. */
#pragma once

#include "core/dialect/schedule.h"

/* The dialect must have `kernel_to_compile`, and there must be a call. Fails, naming the call, if
 * one has no counterpart. */
Program *whole_program(const Schedules *schedules, GError **error);
