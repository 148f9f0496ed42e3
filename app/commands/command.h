/* The questions that can be asked of a document. The command line and the window ask the same ones
 * and get the same report. Each lives in the file of its name, whose first comment lists its
 * arguments and the keys of its JSON. */
#pragma once

#include <json-glib/json-glib.h>

#include "core/base/progress.h"
#include "core/base/worker.h"
#include "core/program/recipe.h"
#include "core/trace/trace.h"

typedef struct {
  Worker *worker; /* from worker_new_for_role("compile") */
  GCancellable *cancellable;
  const Progress *progress; /* called on the calling thread */
  guint timeout_seconds;    /* 0 for the default */
  guint search_seconds;     /* the budget of --opt search; 0 for the default */
  guint search_threads;     /* what it times candidates on; likewise */
} Call;

typedef struct {
  const Recipe *recipe;    /* NULL for another compiler's trace, or if there is no document */
  Trace *trace;            /* NULL unless the command needs it */
  GVariantDict *arguments; /* never NULL */
  const Progress *progress;
  const Call *call; /* outside the worker: how to hand it part of the work */
} Request;

/* Fails unless the request's trace has this node. */
gboolean request_check_node(const Request *request, TraceId node, GError **error);

typedef struct {
  JsonObject *json;  /* for --json and the window */
  GString *text;     /* for people */
  GString *warnings; /* lines for standard error */
  gboolean found;    /* a wrong value, a refuted rule or a difference: exit status 1 */
  gboolean unjudged; /* something could not be judged: exit status 4, unless `found` */
  GHashTable *files; /* a name to GBytes, such as "result" for the output as .npy */
} Report;

Report *report_new(void);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

/* Takes `contents`. */
void report_add_file(Report *report, const char *name, GBytes *contents);
char *report_json_text(const Report *report, gboolean pretty);
GVariant *report_to_variant(const Report *report);
Report *report_from_variant(GVariant *variant, GError **error);

/* Both give what they added, which its container owns. */
JsonObject *json_array_add_new_object(JsonArray *array);
JsonArray *json_object_add_new_array(JsonObject *object, const char *key);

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
  CommandNeeds needs;
} Command;

const Command *command_find(const char *name);

CommandFunction command_run, command_emit, command_simplify, command_search, command_bisect,
    command_values, command_reduce, command_history, command_diff, command_stats, command_why_not,
    command_prove, command_bindings, command_list, command_extract, command_uops, command_compare,
    command_find_steps, command_watch_rule;
