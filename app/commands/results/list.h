/* What --list finds. */
#pragma once

#include "app/document/record.h"

typedef struct {
  const char *name, *description;
  const char *where, *set; /* of a rule, like fast_math */
  Answer fast_math;
  const char *rule_sets, *stage; /* of a pass */
  const char *backend, *target;  /* of a target, and of a back end */
} Listed;
RECORD(Listed, FIELD(name), FIELD(description), FIELD(where, OPTIONAL), FIELD(set, OPTIONAL),
       ANSWER(fast_math, OPTIONAL), FIELD(rule_sets, OPTIONAL), FIELD(stage, OPTIONAL),
       FIELD(backend, OPTIONAL), FIELD(target, OPTIONAL))

typedef struct {
  LIST_OF(Listed) rules, passes, targets, backends, examples; /* only the one that was asked for */
} ListResult;
RECORD(ListResult, LIST(rules, Listed, OPTIONAL), LIST(passes, Listed, OPTIONAL),
       LIST(targets, Listed, OPTIONAL), LIST(backends, Listed, OPTIONAL),
       LIST(examples, Listed, OPTIONAL))
