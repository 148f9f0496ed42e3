/* What --emit finds. */
#pragma once

#include "app/document/record.h"

typedef struct {
  guint32 kernel;
  const char *name, *text;
  LIST_OF(gint64) lines; /* each one's instruction among the LINEAR's sources, or -1 */
} EmittedKernel;
RECORD(EmittedKernel, FIELD(kernel), FIELD(name), FIELD(text), VALUES(lines, gint64))

typedef struct {
  LIST_OF(EmittedKernel) kernels;
  const char *target;
} EmitResult;
RECORD(EmitResult, LIST(kernels, EmittedKernel), FIELD(target))
