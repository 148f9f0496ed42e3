/* What --find finds. */
#pragma once

#include "app/document/record.h"

typedef struct {
  guint32 step, before, after;
  const char *pass, *rule;
} FoundStep;
RECORD(FoundStep, FIELD(step), FIELD(pass), FIELD(rule), FIELD(before), FIELD(after))

typedef struct {
  LIST_OF(FoundStep) steps;
} FindResult;
RECORD(FindResult, LIST(steps, FoundStep))
