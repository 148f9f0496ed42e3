/* What --list options finds. */
#pragma once

#include "app/document/record.h"

typedef struct {
  guint32 axis;
  guint32 reduce_axis; /* its number among the reduce axes; null for an output axis */
  const char *size;    /* a number, or an expression of variables */
} KernelAxis;
RECORD(KernelAxis, FIELD(axis), FIELD(reduce_axis), FIELD(size))

/* The axes as the next option would number them. */
typedef struct {
  const char *option; /* that was just applied; null before the first */
  LIST_OF(KernelAxis) axes;
  const char *summary;
} OptionStep;
RECORD(OptionStep, FIELD(option), LIST(axes, KernelAxis), FIELD(summary))

typedef struct {
  guint32 kernel;
  const char *name;
  const char *asked;   /* "auto", "none" or a list */
  const char *options; /* what that came to; null if the kernel did not get that far */
  LIST_OF(OptionStep) steps;
} KernelOptions;
RECORD(KernelOptions, FIELD(kernel), FIELD(name), FIELD(asked), FIELD(options),
       LIST(steps, OptionStep))

typedef struct {
  const char *name;
  gint64 min, max;
  const char *value; /* null if it needs one */
} ProgramVariable;
RECORD(ProgramVariable, FIELD(name), FIELD(min), FIELD(max), FIELD(value))

typedef struct {
  const char *name, *type, *shape;
  const char *file; /* null for seeded numbers */
} ProgramInput;
RECORD(ProgramInput, FIELD(name), FIELD(type), FIELD(shape), FIELD(file))

typedef struct {
  LIST_OF(KernelOptions) kernels;
  LIST_OF(ProgramVariable) variables;
  LIST_OF(ProgramInput) inputs;
} OptionsResult;
RECORD(OptionsResult, LIST(kernels, KernelOptions), LIST(variables, ProgramVariable),
       LIST(inputs, ProgramInput))
