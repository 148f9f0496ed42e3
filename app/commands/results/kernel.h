/* What the commands find that give a kernel back, or compile one again. */
#pragma once

#include "app/document/record.h"

typedef struct {
  const char *text;
} UopsResult;
RECORD(UopsResult, FIELD(text))

typedef struct {
  const char *kernel;
  guint32 operations;
} SimplifyResult;
RECORD(SimplifyResult, FIELD(kernel), FIELD(operations))

typedef struct {
  gboolean compiles; /* to its end */
  guint32 parts_at;  /* the first step that differs, if the report has `found` one */
} CompareResult;
RECORD(CompareResult, FIELD(compiles), FIELD(parts_at))

typedef struct {
  const char *failure, *kernel;
  guint32 nodes_before, nodes_after, attempts;
  gboolean complete;
} ReduceResult;
RECORD(ReduceResult, FIELD(failure), FIELD(nodes_before), FIELD(nodes_after), FIELD(attempts),
       FIELD(complete), FIELD(kernel))
