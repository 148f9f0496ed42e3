/* Where a trace's firings and time went, by rule and by pass. */
#pragma once

#include "core/trace/trace.h"

typedef struct {
  guint32 rule;
  guint32 firings, first_step;
  guint64 attempts, nanoseconds; /* 0 if unknown */
} RuleStats;

/* Of all the passes of one name. Their time includes that of the passes inside them. */
typedef struct {
  const char *name;
  guint32 runs, firings;
  guint64 nanoseconds;
} PassStats;

typedef struct {
  GArray *rules;  /* RuleStats the most firings first. Idle only if none at its place fired */
  GArray *passes; /* PassStats, in the order that they first ran */
  guint64 nanoseconds;
} Stats;

Stats *stats_new(Trace *trace);
void stats_free(Stats *stats);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stats, stats_free)
