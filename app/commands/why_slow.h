/* The part of "run" that says why each kernel takes its time. */
#pragma once

#include "app/document/report.h"
#include "core/base/progress.h"
#include "core/program/backend.h"

typedef struct {
  const Backend *backend;
  const Program *program;
  const Memory *inputs;
  const BuildOptions *options;
} TimedProgram;

/* `report` has a RunResult whose kernels are timed. Adds what this back end allows to be measured:
 * their rooflines, their samples, and the files "heat/N". */
gboolean why_slow_explain(Report *report, const TimedProgram *timed, const Progress *progress,
                          GError **error);
