/* What --why-not finds. */
#pragma once

#include "app/document/record.h"

typedef struct {
  const char *outcome; /* missed, never_tried, not_in_pass, switched_off, outranked or fired */
  const char *description, *reason;
  const char *pass;   /* null if no pass met the node */
  guint32 step, node; /* the node is null if no step shows it */
  guint32 start, end; /* byte offsets into the rule's text */
  gint64 hash;
} RuleMiss;
RECORD(RuleMiss, FIELD(outcome), FIELD(description), FIELD(pass), FIELD(step), FIELD(reason),
       FIELD(start), FIELD(end), FIELD(node), FIELD(hash, INTERNAL))

typedef struct {
  const char *rule, *where, *text;
  guint32 firings;
  LIST_OF(RuleMiss) misses;
} WhyNotResult;
RECORD(WhyNotResult, FIELD(rule), FIELD(where), FIELD(text), FIELD(firings), LIST(misses, RuleMiss))
