/* What --find finds. */
#pragma once

#include "app/document/record.h"

typedef struct {
  guint32 step, before, after;
  const char *pass, *rule;
} FoundStep;
RECORD(FoundStep, FIELD(step), FIELD(pass), FIELD(rule), FIELD(before), FIELD(after))

typedef struct {
  guint32 node;
  guint32 step; /* null if it came with the input of that pass */
  const char *pass;
} FoundFirst;
RECORD(FoundFirst, FIELD(node), FIELD(step), FIELD(pass))

typedef struct {
  LIST_OF(FoundStep) steps;
  const FoundFirst *first_made; /* if the query is just an op */
} FindResult;
RECORD(FindResult, LIST(steps, FoundStep), OBJECT(first_made, FoundFirst, OPTIONAL))
