/* What --values finds. */
#pragma once

#include "app/document/record.h"

typedef struct {
  const char *name;
  gint64 node, min, max, value; /* the node is -1 if the trace has none */
} FreeValue;
RECORD(FreeValue, FIELD(name), FIELD(node), FIELD(min), FIELD(max), FIELD(value))

typedef struct {
  guint32 node;
  const char *text;
} NodeValue;
RECORD(NodeValue, FIELD(node), FIELD(text))

typedef struct {
  LIST_OF(FreeValue) free;
  LIST_OF(NodeValue) values;
  const char *problem; /* if values are missing */
  const char *data;    /* "inputs" if the buffers hold the run's inputs, else "sample" */
} ValuesResult;
RECORD(ValuesResult, LIST(free, FreeValue), LIST(values, NodeValue), FIELD(problem, OPTIONAL),
       FIELD(data))
