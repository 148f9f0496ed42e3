/* What --stats finds. */
#pragma once

#include "app/document/record.h"

typedef struct {
  const char *name;
  guint32 runs, firings;
  guint64 nanoseconds;
} PassTotals;
RECORD(PassTotals, FIELD(name), FIELD(runs), FIELD(firings), FIELD(nanoseconds))

typedef struct {
  const char *name, *where;
  guint64 attempts, nanoseconds; /* null if the trace does not say */
  guint32 firings, first_step;
} FiredRule;
RECORD(FiredRule, FIELD(name), FIELD(where), FIELD(attempts), FIELD(firings), FIELD(nanoseconds),
       FIELD(first_step))

typedef struct {
  const char *name, *where;
  guint64 attempts;
} IdleRule;
RECORD(IdleRule, FIELD(name), FIELD(where), FIELD(attempts))

typedef struct {
  guint32 steps, nodes;
  guint64 nanoseconds;
  LIST_OF(PassTotals) passes;
  LIST_OF(FiredRule) rules; /* the most firings first */
  LIST_OF(IdleRule) never_fired;
} StatsResult;
RECORD(StatsResult, FIELD(steps), FIELD(nodes), FIELD(nanoseconds), LIST(passes, PassTotals),
       LIST(rules, FiredRule), LIST(never_fired, IdleRule))
