/* What --list finds. */
#pragma once

#include "app/document/record.h"

typedef struct {
  const char *name, *description;
  const char *where, *set; /* of a rule, like fast_math */
  Answer fast_math;
  const char *rule_sets, *stage; /* of a pass */
  const char *backend, *target;  /* of a target, and of a back end */
  Answer fired;                  /* of a trace's rule */
} Listed;
RECORD(Listed, FIELD(name), FIELD(description), FIELD(where, OPTIONAL), FIELD(set, OPTIONAL),
       ANSWER(fast_math, OPTIONAL), FIELD(rule_sets, OPTIONAL), FIELD(stage, OPTIONAL),
       FIELD(backend, OPTIONAL), FIELD(target, OPTIONAL), ANSWER(fired, OPTIONAL))

typedef struct {
  LIST_OF(Listed) rules, passes, targets, backends, examples; /* only the one that was asked for */
} ListResult;
RECORD(ListResult, LIST(rules, Listed, OPTIONAL), LIST(passes, Listed, OPTIONAL),
       LIST(targets, Listed, OPTIONAL), LIST(backends, Listed, OPTIONAL),
       LIST(examples, Listed, OPTIONAL))

typedef struct {
  guint32 number;
  const char *name;
  const char *where; /* the line of the user's code that made it, or null */
  guint32 calls;     /* this and the rest are null if it was not timed */
  gdouble total_us, gflops, gbps;
} ListedKernel;
RECORD(ListedKernel, FIELD(number), FIELD(name), FIELD(where), FIELD(calls), FIELD(total_us),
       FIELD(gflops), FIELD(gbps))

typedef struct {
  LIST_OF(ListedKernel) kernels;
} KernelsResult;
RECORD(KernelsResult, LIST(kernels, ListedKernel))
