/* What a rewriter writes down as it goes: a few integers an event, so that recording costs almost
 * nothing. The recorder makes a trace of it between passes. */
#pragma once

#include "core/trace/trace.h"

typedef enum { EVENT_BEGIN_PASS, EVENT_FIRING, EVENT_END_PASS } EventKind;

typedef struct {
  EventKind kind;
  guint32 node; /* the id of a pass's input or output, or of a firing's `before` */
  union {
    struct {
      const char *name, *rule_sets;
      PassOrder order;
    } begin;
    struct {
      guint32 rule, after;
      const char *name; /* NULL for that of its rule */
    } firing;
    guint64 nanoseconds;
  };
} Event;

/* Time is measured on a sample of the attempts, and includes nested passes. */
typedef struct {
  guint64 attempts, nanoseconds;
} RuleCost;

typedef struct {
  GArray *events;  /* Event; whoever reads them may clear them between passes */
  RuleCost *costs; /* by rule */
} Journal;
