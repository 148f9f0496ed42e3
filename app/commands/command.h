/* The questions that can be asked of a document. The command line and the window ask the same ones,
 * by name, and get the same report. To add one, write its function in a file of its name, whose
 * first comment lists its arguments; its result in results/; and a row in table.c.
 *
 * The window reads a result's struct, and --json prints it with the same names as keys;
 * app/document/record.h says how. Users rely on those keys, so one may be added but not renamed,
 * unless it is INTERNAL. */
#pragma once

#include "app/document/document.h"
#include "app/document/search_result.h"
#include "core/base/cache.h"
#include "core/trace/cut.h"

typedef struct {
  const Recipe *recipe;    /* NULL for another compiler's trace, or if there is no document */
  Trace *trace;            /* NULL unless the command needs it */
  GVariantDict *arguments; /* never NULL */
  const Progress *progress;
  const Call *call; /* outside the worker: how to hand it part of the work */
  /* In the worker: what earlier requests have left, and the recipe's compilation if it was the last
   * to be traced. Else NULL. */
  Cache *kernels, *arrays;
  const struct Compilation *compilation;
} Request;

/* Fails unless the request's trace has this node. */
gboolean request_check_node(const Request *request, TraceId node, GError **error);

/* The kernel that its argument `kernel` (u) names. Without one, all of the trace, with TRACE_NONE
 * for a group. */
gboolean request_part(const Request *request, TracePart *part, GError **error);

typedef gboolean CommandFunction(const Request *request, Report *report, GError **error);

typedef enum {
  NEEDS_RECIPE = 1 << 0,
  NEEDS_TRACE = 1 << 1,
  NEEDS_WORKER = 1 << 2,   /* it compiles, runs code or calls a solver */
  NEEDS_PATIENCE = 1 << 3, /* it may rightly take many minutes */
} CommandNeeds;

typedef struct {
  const char *name;
  CommandFunction *function;
  RecordType *result;
  CommandNeeds needs;
  const char *for_written_rules; /* answers instead where a trace's rules are code; or NULL */
} Command;

const Command *command_find(const char *name);

/* In the worker if the command needs it, else here. `recipe` and `trace` may be NULL. */
Report *command_ask(const Command *command, const Recipe *recipe, Trace *trace, GVariant *arguments,
                    const Call *call, GError **error);

/* The same of a document, which may be NULL if the command needs none. `arguments` is an a{sv} or
 * NULL, and is sunk. A run's report is kept as the trace's attachment "run". */
Report *document_ask(Document *document, const char *command, GVariant *arguments, const Call *call,
                     GError **error);

/* What `uopviz --worker=compile` serves. */
GVariant *compile_worker_handle(GVariant *request, WorkerChannel *channel, GError **error);

CommandFunction command_run, command_emit, command_simplify, command_search, command_bisect,
    command_values, command_reduce, command_history, command_diff, command_stats, command_why_not,
    command_prove, command_bindings, command_facts, command_list, command_extract, command_uops,
    command_compare, command_find_steps, command_watch_rule, command_kernels, command_source,
    command_loops, command_why_not_written, command_prove_written, command_trace_rules,
    command_options;
