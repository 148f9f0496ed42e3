/* What --prove finds. */
#pragma once

#include "app/document/record.h"

typedef struct {
  const char *before, *after, *inputs, *expected, *got;
} Refutation;
RECORD(Refutation, FIELD(before), FIELD(after), FIELD(inputs), FIELD(expected), FIELD(got))

typedef struct {
  const char *name, *where, *verdict;
  guint32 instances; /* how many firings were evaluated */
  const char *note;  /* why it is neither proved nor refuted */
  const Refutation *counterexample;
} JudgedRule;
RECORD(JudgedRule, FIELD(name), FIELD(where), FIELD(verdict), FIELD(instances), FIELD(note),
       OBJECT(counterexample, Refutation))

typedef struct {
  LIST_OF(JudgedRule) rules;
  guint32 proved, tested, skipped, vacuous, refuted;
  guint32 unread; /* those of the skipped that are another compiler's, and could not be read */
} ProveResult;
RECORD(ProveResult, LIST(rules, JudgedRule), FIELD(proved), FIELD(tested), FIELD(skipped),
       FIELD(vacuous), FIELD(refuted), FIELD(unread))
