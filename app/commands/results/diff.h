/* What --diff finds. */
#pragma once

#include "app/document/record.h"

typedef struct {
  guint32 step, pass;
  const char *group_name, *pass_name;
  const char *rule, *where; /* null if this side has no firing to show */
  const char *before_text, *after_text, *diff;
} DiffSide;
RECORD(DiffSide, FIELD(step), FIELD(group_name), FIELD(pass), FIELD(pass_name), FIELD(rule),
       FIELD(where), FIELD(before_text), FIELD(after_text), FIELD(diff))

typedef struct {
  const char *group, *name;
  guint32 a_firings, b_firings; /* null if that trace lacks the pass */
  gboolean same_output;
} DiffPass;
RECORD(DiffPass, FIELD(group), FIELD(name), FIELD(a_firings), FIELD(b_firings), FIELD(same_output))

typedef struct {
  gboolean same;
  const char *reason;
  guint32 step; /* null, like the sides, if they are the same */
  const DiffSide *a, *b;
  LIST_OF(DiffPass) passes;
} DiffResult;
RECORD(DiffResult, FIELD(same), FIELD(reason), FIELD(step, OPTIONAL), OBJECT(a, DiffSide, OPTIONAL),
       OBJECT(b, DiffSide, OPTIONAL), LIST(passes, DiffPass))
