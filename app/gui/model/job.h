/* A slot for background work. It answers on the main thread, and never after its owner is gone.
 *
 * Signals:
 *   "progress"  it has run long enough to mention, has got further, or has ended */
#pragma once

#include "app/commands/command.h"
#include "app/gui/model/worker_pool.h"

#define UOPVIZ_TYPE_JOB (uopviz_job_get_type())
G_DECLARE_FINAL_TYPE(UopvizJob, uopviz_job, UOPVIZ, JOB, GObject)

/* The first two answer only the latest request. */
typedef enum {
  JOB_INTERRUPTS, /* a request kills the one before it: for work that may be long */
  JOB_WAITS,      /* it lets that one end, which keeps its worker warm: for work on every step */
  JOB_QUEUES,     /* each is done and answered in turn, and outlasts the owner: as saves must */
} JobPolicy;

/* A kind of work. `data` carries its input and receives its output. */
typedef struct {
  gboolean (*work)(gpointer data, const Call *call, GError **error); /* on another thread */
  GDestroyNotify free;
  gboolean times_kernels; /* so it waits for any other work that does */
  gboolean follows_edit;  /* so it goes to the worker that has compiled the earlier versions */
} JobKind;

/* `error` is NULL on success. */
typedef void JobDone(gpointer owner, gpointer data, const GError *error);

/* The job belongs to `owner`, a GObject, and is freed with it. */
UopvizJob *uopviz_job_new(gpointer owner, WorkerPool *workers, JobPolicy policy);

/* Takes `data`. */
void uopviz_job_start(UopvizJob *self, const JobKind *kind, gpointer data, JobDone *done);
/* Nothing is answered. */
void uopviz_job_cancel(UopvizJob *self);

gboolean uopviz_job_is_running(UopvizJob *self);
/* Running for long enough that a person notices. */
gboolean uopviz_job_is_slow(UopvizJob *self);
/* Negative if unknown. */
gdouble uopviz_job_get_fraction(UopvizJob *self);
/* Empty if unknown. */
const char *uopviz_job_get_activity(UopvizJob *self);

/* The commonest work: document_ask(). `done` receives a Question. */
typedef struct {
  Document *document; /* or NULL */
  const char *command;
  GVariant *arguments; /* or NULL */
  Report *report;
} Question;

void question_free(gpointer data);
/* The result of its command, as in app/commands/results/; NULL if that failed. */
gconstpointer question_result(const Question *question);

/* Sinks `arguments`. `command` is static. */
void uopviz_job_ask(UopvizJob *self, Document *document, const char *command, GVariant *arguments,
                    JobDone *done);
