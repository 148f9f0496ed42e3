/* The work that a document sends to the compile worker, and the worker's side of it. */
#pragma once

#include "app/document/document.h"

enum { DEFAULT_TIMEOUT_SECONDS = 120, PATIENT_TIMEOUT_SECONDS = 1800 };

/* If the worker crashes or runs out of time, the trace holds what came before, and the failure. */
Trace *job_compile(const Recipe *recipe, const Call *call, GError **error);

/* In the worker if the command needs it, else here. `recipe` and `trace` may be NULL. */
Report *job_ask(const Command *command, const Recipe *recipe, Trace *trace, GVariant *arguments,
                const Call *call, GError **error);

/* What `uopviz --worker=compile` serves. */
GVariant *compile_worker_handle(GVariant *request, WorkerChannel *channel, GError **error);

/* A request is (command, recipe, trace, arguments), with empty bytes for what it lacks. A notice is
 * either bytes of the trace, or progress. */
#define JOB_REQUEST "(s@ay@ay@a{sv})"
#define JOB_PROGRESS "(ds)"
#define JOB_COMPILE "compile"
