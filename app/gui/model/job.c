#include "app/gui/model/job.h"

enum { PROGRESS_INTERVAL_MS = 150 };

/* One request. Its thread writes the progress, and the main thread polls it. */
typedef struct {
  const JobKind *kind;
  gpointer data;
  JobDone *done; /* NULL once nobody wants the answer */
  WorkerPool *workers;
  GCancellable *cancellable;
  GMutex lock;
  gdouble fraction;
  char *activity;
} Order;

struct _UopvizJob {
  GObject parent;
  gpointer owner;
  WorkerPool *workers;
  JobPolicy policy;
  Order *running;
  GQueue waiting;
  guint timer;
  gboolean slow;
  gdouble fraction;
  char *activity;
};

G_DEFINE_FINAL_TYPE(UopvizJob, uopviz_job, G_TYPE_OBJECT)

static void order_free(gpointer data) {
  Order *order = data;
  order->kind->free(order->data);
  worker_pool_unref(order->workers);
  g_object_unref(order->cancellable);
  g_mutex_clear(&order->lock);
  g_free(order->activity);
  g_free(order);
}

static void note_progress(gpointer data, gdouble fraction, const char *activity) {
  Order *order = data;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&order->lock);
  order->fraction = fraction;
  g_free(order->activity);
  order->activity = g_strdup(activity);
}

static void work_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *unused) {
  Order *order = data;
  g_autoptr(GMutexLocker) turn =
      order->kind->times_kernels ? g_mutex_locker_new(worker_pool_stopwatch(order->workers)) : NULL;
  Progress progress = {note_progress, order};
  Call call = worker_pool_borrow(order->workers, order->cancellable, order->kind->follows_edit);
  call.progress = &progress;
  GError *error = NULL;
  gboolean succeeded = order->kind->work(order->data, &call, &error);
  worker_pool_return(order->workers, &call);
  g_clear_pointer(&turn, g_mutex_locker_free);
  if (succeeded)
    g_task_return_boolean(task, TRUE);
  else
    g_task_return_error(task, error);
}

static gboolean poll_progress(gpointer data) {
  UopvizJob *self = data;
  g_mutex_lock(&self->running->lock);
  self->fraction = self->running->fraction;
  g_free(self->activity);
  self->activity = g_strdup(self->running->activity);
  g_mutex_unlock(&self->running->lock);
  self->slow = TRUE;
  g_signal_emit_by_name(self, "progress");
  return G_SOURCE_CONTINUE;
}

static void fall_idle(UopvizJob *self) {
  gboolean was_slow = self->slow;
  self->running = NULL;
  self->slow = FALSE;
  g_clear_handle_id(&self->timer, g_source_remove);
  if (was_slow && self->owner != NULL)
    g_signal_emit_by_name(self, "progress");
}

static void launch(UopvizJob *self, Order *order);

static void on_finished(GObject *source, GAsyncResult *result, gpointer data) {
  UopvizJob *self = UOPVIZ_JOB(source);
  Order *order = data;
  g_autoptr(GError) error = NULL;
  g_task_propagate_boolean(G_TASK(result), &error);
  if (self->running == order && self->waiting.length > 0)
    launch(self, g_queue_pop_head(&self->waiting));
  else if (self->running == order)
    fall_idle(self);
  if (order->done != NULL && self->owner != NULL)
    order->done(self->owner, order->data, error);
  order_free(order);
  g_application_release(g_application_get_default());
}

static void launch(UopvizJob *self, Order *order) {
  self->running = order;
  if (self->timer == 0)
    self->timer = g_timeout_add(PROGRESS_INTERVAL_MS, poll_progress, self);
  /* Closing the last window must not cut a save short. */
  g_application_hold(g_application_get_default());
  g_autoptr(GTask) task = g_task_new(self, NULL, on_finished, order);
  g_task_set_task_data(task, order, NULL);
  g_task_run_in_thread(task, work_in_thread);
}

void uopviz_job_cancel(UopvizJob *self) {
  g_queue_clear_full(&self->waiting, order_free);
  if (self->running == NULL)
    return;
  self->running->done = NULL;
  g_cancellable_cancel(self->running->cancellable);
  fall_idle(self);
}

void uopviz_job_start(UopvizJob *self, const JobKind *kind, gpointer data, JobDone *done) {
  Order *order = g_new(Order, 1);
  *order = (Order){kind,          data, done, worker_pool_ref(self->workers), g_cancellable_new(),
                   .fraction = -1};
  g_mutex_init(&order->lock);
  if (self->running == NULL || self->policy == JOB_INTERRUPTS) {
    uopviz_job_cancel(self);
    launch(self, order);
    return;
  }
  if (self->policy == JOB_WAITS) {
    self->running->done = NULL;
    g_queue_clear_full(&self->waiting, order_free);
  }
  g_queue_push_tail(&self->waiting, order);
}

gboolean uopviz_job_is_running(UopvizJob *self) {
  return self->running != NULL;
}

gboolean uopviz_job_is_slow(UopvizJob *self) {
  return self->slow;
}

gdouble uopviz_job_get_fraction(UopvizJob *self) {
  return self->fraction;
}

const char *uopviz_job_get_activity(UopvizJob *self) {
  return self->activity != NULL ? self->activity : "";
}

static void on_owner_gone(gpointer data, GObject *owner) {
  UopvizJob *self = data;
  self->owner = NULL;
  if (self->policy != JOB_QUEUES)
    uopviz_job_cancel(self);
  g_object_unref(self);
}

UopvizJob *uopviz_job_new(gpointer owner, WorkerPool *workers, JobPolicy policy) {
  UopvizJob *self = g_object_new(UOPVIZ_TYPE_JOB, NULL);
  self->owner = owner;
  self->workers = worker_pool_ref(workers);
  self->policy = policy;
  g_object_weak_ref(owner, on_owner_gone, self);
  return self;
}

static void finalize(GObject *object) {
  UopvizJob *self = UOPVIZ_JOB(object);
  worker_pool_unref(self->workers);
  g_free(self->activity);
  G_OBJECT_CLASS(uopviz_job_parent_class)->finalize(object);
}

static void uopviz_job_class_init(UopvizJobClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  g_signal_new("progress", UOPVIZ_TYPE_JOB, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void uopviz_job_init(UopvizJob *self) {
}

/* Questions */

static gboolean question_work(gpointer data, const Call *call, GError **error) {
  Question *question = data;
  question->report =
      document_ask(question->document, question->command, question->arguments, call, error);
  return question->report != NULL;
}

void question_free(gpointer data) {
  Question *question = data;
  g_clear_pointer(&question->document, document_unref);
  g_clear_pointer(&question->arguments, g_variant_unref);
  g_clear_pointer(&question->report, report_free);
  g_free(question);
}

gconstpointer question_result(const Question *question) {
  return question->report != NULL ? question->report->result : NULL;
}

void uopviz_job_ask(UopvizJob *self, Document *document, const char *command, GVariant *arguments,
                    JobDone *done) {
  static const JobKind plain = {question_work, question_free};
  static const JobKind timed = {question_work, question_free, TRUE};
  gboolean is_timed = g_str_equal(command, "run") || g_str_equal(command, "search");
  Question *question = g_new0(Question, 1);
  question->document = document != NULL ? document_ref(document) : NULL;
  question->command = command;
  question->arguments = arguments != NULL ? g_variant_ref_sink(arguments) : NULL;
  uopviz_job_start(self, is_timed ? &timed : &plain, question, done);
}
