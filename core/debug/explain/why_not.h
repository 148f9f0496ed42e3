/* Why a rule did not fire. Nothing about a failed match is recorded, so this compiles again and
 * watches the one rule, whose helpers then answer in their true surroundings. */
#pragma once

#include "core/compiler/pipeline/compile.h"

typedef enum {
  OUTCOME_MISSED, /* the pattern, the guard or a helper said no */
  OUTCOME_NEVER_TRIED,
  OUTCOME_NOT_IN_PASS,
  OUTCOME_SWITCHED_OFF,
  OUTCOME_OUTRANKED,
  OUTCOME_FIRED,
} RuleOutcome;

typedef struct {
  RuleOutcome outcome;
  guint closeness;    /* of a miss: greater is nearer to firing */
  gboolean was_tried; /* by the compilation itself, with its helpers */
  guint repeats;      /* how many that tell more missed at the same place */
  guint64 hash;       /* of the node */
  char *node;         /* described */
  char *pass;         /* NULL if no pass met the node */
  guint32 step;       /* the last one before the attempt */
  char *reason;
  Span span; /* in the rule's text */
} Encounter;

typedef struct {
  char *rule, *where, *text;
  guint firings;
  GPtrArray *encounters; /* Encounter, the most telling first */
} WhyNot;

/* About `node`, which may be of any store; or, if that is NULL, the nearest misses: in the kernel
 * of this number, or anywhere for TRACE_NONE. */
WhyNot *why_not(const Recipe *recipe, const char *rule, Node *node, guint32 kernel, GError **error);
void why_not_free(WhyNot *answer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhyNot, why_not_free)
