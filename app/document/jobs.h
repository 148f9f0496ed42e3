/* Rules, LLVM, Z3 and generated code can hang or crash, so they run in another process: the compile
 * worker. These calls send it a job and block until it answers. app/commands/worker.c is its side.
 */
#pragma once

#include "app/document/report.h"
#include "core/base/progress.h"
#include "core/base/worker.h"
#include "core/program/recipe.h"

/* How to reach the worker, and how long to wait for it. */
typedef struct {
  Worker *worker; /* from worker_new_for_role("compile") */
  GCancellable *cancellable;
  const Progress *progress; /* called on the calling thread */
  guint timeout_seconds;    /* 0 for the default */
  guint search_seconds;     /* the budget of --opt search; 0 for the default */
  guint search_threads;     /* what it times candidates on; likewise */
  guint grace_ms;           /* as in a WorkerCall */
} Call;

enum { DEFAULT_TIMEOUT_SECONDS = 120, PATIENT_TIMEOUT_SECONDS = 1800 };

/* If the worker crashes or runs out of time, the trace holds what came before, and the failure. */
Trace *job_compile(const Recipe *recipe, const Call *call, GError **error);

/* Has the worker make and keep what a run of the recipe would need, and run nothing. */
gboolean job_prepare(const Recipe *recipe, const Call *call, GError **error);

/* Has the worker run the command `name`. `recipe` and `trace` may be NULL. */
Report *job_ask(const char *name, RecordType *type, gboolean patient, const Recipe *recipe,
                Trace *trace, GVariant *arguments, const Call *call, GError **error);

/* A request is (command, recipe, trace, arguments), with empty bytes for what it lacks. A notice is
 * either bytes of the trace, or progress. */
#define JOB_REQUEST "(s@ay@ay@a{sv})"
#define JOB_PROGRESS "(ds)"
#define JOB_COMPILE "compile"
#define JOB_IN_ORDER "in-order" /* its argument (b): lower no kernel on another thread */
#define JOB_PREPARE "prepare"
