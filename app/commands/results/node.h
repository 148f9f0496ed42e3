/* What is found about a firing's names, and about one node. */
#pragma once

#include "app/document/record.h"

typedef struct {
  const char *name, *text;
  guint32 node;
} BoundName;
RECORD(BoundName, FIELD(name), FIELD(node), FIELD(text))

typedef struct {
  LIST_OF(BoundName) bindings; /* empty if the rule is not in our language */
} BindingsResult;
RECORD(BindingsResult, LIST(bindings, BoundName))

typedef struct {
  const char *summary, *shape, *min, *max; /* each is null unless it is known */
} FactsResult;
RECORD(FactsResult, FIELD(summary), FIELD(shape), FIELD(min), FIELD(max))
