/* Judging what a back end computed by the reference evaluator. A program may be too deep for that:
 * an element takes too long, or its error has no bound. It is then checked in two halves: each
 * kernel against the schedule, and the schedule against what was written. */
#pragma once

#include "core/eval/eval.h"
#include "core/program/backend.h"

typedef struct {
  Agreement agreement;
  Array *errors;            /* as eval_check_within() gives them */
  const char *other_inputs; /* in words, if the verdict rests on others than those given */
} Check;

void check_clear(Check *check);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Check, check_clear)

/* `outputs` are what `backend` made of `inputs`, which come from `recipe`. It is allowed the errors
 * that the back end states. If that shows nothing, as when the logarithm of a seeded input makes
 * every element NaN, the program runs again on inputs inside the domains of more functions. */
gboolean check_result(Check *check, const Backend *backend, const Program *program,
                      const Recipe *recipe, const BuildOptions *options, const Memory *inputs,
                      const Memory *outputs, GError **error);
