#include "viz/compose/loader.h"

#include "core/debug/history/history.h"
#include "core/trace/replay.h"

enum { FOCUS_DEADLINE_MS = 2000, WHOLE_DEADLINE_MS = 5000 };
/* How long a whole graph that is no longer wanted may hold up one that is. Stopping it costs a new
 * worker process. */
enum { PATIENCE_MS = 80 };
enum { MAX_KEPT_SHOTS = 64, MAX_KEPT_BOXES = 16000 };
/* Following a node costs about as much as the rest of a step, so only this many openings are
 * followed, and only this many steps. */
enum { MAX_FOLLOWED_OPENINGS = 12, MAX_FOLLOWED_STEPS = 8 };

typedef struct {
  Loader *loader;
  Shot *shot;
  GHashTable *notes;
  GCancellable *cancellable;
  guint generation;
} Job;

/* Reference counted: its owner has one reference, and a running job another. */
struct Loader {
  TraceCache *cache;
  Worker *worker;
  ShotReady ready;
  gpointer data;
  GQueue shots; /* the latest first */
  guint generation;
  ShotKey wanted;
  int direction; /* that the user is stepping in */
  Interest interest;
  GHashTable *notes;
  gboolean is_waiting, may_look_ahead;
  Job *job;
  guint patience, look_ahead;
};

void interest_assign(Interest *to, const Interest *from) {
  GArray *openings = g_array_copy(from->openings);
  g_clear_pointer(&to->openings, g_array_unref);
  *to = (Interest){from->step, from->selection, openings};
}

static void free_shot(gpointer data) {
  Shot *shot = data;
  g_clear_pointer(&shot->scene, scene_unref);
  g_array_unref(shot->interest.openings);
  g_free(shot);
}

static GHashTable *ref_notes(GHashTable *notes) {
  return notes != NULL ? g_hash_table_ref(notes) : NULL;
}

/* On the other thread */

static void follow_interest(Trace *trace, Interest *interest, guint32 step) {
  guint32 from = interest->step;
  if (from == step)
    return;
  TraceId selection = history_follow(trace, interest->selection, from, step);
  if (selection == TRACE_NONE && interest->selection != TRACE_NONE &&
      history_may_return(trace, from, step))
    return;
  interest->step = step;
  interest->selection = selection;
  GArray *openings = interest->openings;
  guint kept = MAX(from, step) - MIN(from, step) <= MAX_FOLLOWED_STEPS ? MAX_FOLLOWED_OPENINGS : 0;
  if (openings->len > kept)
    g_array_remove_range(openings, 0, openings->len - kept);
  for (guint i = openings->len; i-- > 0;) {
    Opening *opening = &g_array_index(openings, Opening, i);
    opening->node = replay_follow(trace, opening->node, from, step);
    if (opening->node == TRACE_NONE)
      g_array_remove_index(openings, i);
  }
}

static void run_job(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  Job *job = data;
  Trace *trace = job->loader->cache->trace;
  ShotKey key = job->shot->key;
  Interest *interest = &job->shot->interest;
  follow_interest(trace, interest, moment_step(trace, key.step, key.moment));
  SceneRequest request = {.step = key.step,
                          .moment = key.moment,
                          .whole = key.whole,
                          .selection = interest->selection,
                          .openings = (const Opening *)(gpointer)interest->openings->data,
                          .n_openings = interest->openings->len,
                          .notes = job->notes,
                          .cache = job->loader->cache,
                          .deadline_ms = key.whole ? WHOLE_DEADLINE_MS : FOCUS_DEADLINE_MS};
  job->shot->scene = scene_compose(trace, &request, job->loader->worker, job->cancellable);
  g_task_return_boolean(task, TRUE);
}

/* The shots that are kept */

static GList *find_shot(Loader *loader, ShotKey key) {
  GList *link = loader->shots.head;
  while (link != NULL && !shot_keys_equal(((Shot *)link->data)->key, key))
    link = link->next;
  return link;
}

/* The latest four always stay, so that looking ahead cannot push out what it has just made. */
static void keep_shot(Loader *loader, Shot *shot) {
  g_queue_push_head(&loader->shots, shot);
  guint count = 0, boxes = 0;
  for (GList *link = loader->shots.head; link != NULL; link = link->next) {
    boxes += ((Shot *)link->data)->scene->n_boxes;
    count += count < 4 || (count < MAX_KEPT_SHOTS && boxes <= MAX_KEPT_BOXES);
  }
  while (loader->shots.length > count)
    free_shot(g_queue_pop_tail(&loader->shots));
}

static void deliver_if_ready(Loader *loader) {
  GList *link = loader->is_waiting ? find_shot(loader, loader->wanted) : NULL;
  if (link == NULL)
    return;
  const Shot *shot = link->data;
  g_queue_unlink(&loader->shots, link);
  g_queue_push_head_link(&loader->shots, link);
  interest_assign(&loader->interest, &shot->interest);
  loader->is_waiting = FALSE;
  /* Where Graphviz has just missed its deadline, the next step would miss it too. */
  loader->may_look_ahead = shot->scene->notice == NULL;
  loader->ready(shot, loader->data);
}

/* Jobs */

static gboolean choose_next(Loader *loader, ShotKey *key) {
  static const int AHEAD[] = {1, -1, 2, 3, 4};
  *key = loader->wanted;
  if (loader->is_waiting)
    return TRUE;
  guint count = !loader->may_look_ahead ? 0 : key->whole ? 2 : G_N_ELEMENTS(AHEAD);
  gint64 end = moment_is_pass(key->moment) ? trace_n_passes(loader->cache->trace)
                                           : (gint64)trace_n_steps(loader->cache->trace) + 1;
  for (guint i = 0; i < count; i++) {
    gint64 step = (gint64)loader->wanted.step + (gint64)AHEAD[i] * loader->direction;
    key->step = (guint32)step;
    if (step >= 0 && step < end && find_shot(loader, *key) == NULL)
      return TRUE;
  }
  return FALSE;
}

static void on_job_done(GObject *source, GAsyncResult *result, gpointer data);

static void start_job(Loader *loader) {
  ShotKey key;
  if (loader->job != NULL || !choose_next(loader, &key))
    return;
  Job *job = loader->job = g_new(Job, 1);
  *job = (Job){g_rc_box_acquire(loader), g_new0(Shot, 1), ref_notes(loader->notes),
               g_cancellable_new(), loader->generation};
  job->shot->key = key;
  interest_assign(&job->shot->interest, &loader->interest);
  g_autoptr(GTask) task = g_task_new(NULL, NULL, on_job_done, job);
  g_task_set_task_data(task, job, NULL);
  g_task_run_in_thread(task, run_job);
}

static gboolean look_ahead(gpointer data) {
  Loader *loader = data;
  loader->look_ahead = 0;
  start_job(loader);
  return G_SOURCE_REMOVE;
}

/* What nobody waits for starts only once the step on view has been drawn, which it would slow. */
static void start_next_job(Loader *loader) {
  if (loader->is_waiting)
    start_job(loader);
  else if (loader->look_ahead == 0 && loader->may_look_ahead)
    loader->look_ahead = g_idle_add(look_ahead, loader);
}

static void free_worker(GTask *task, gpointer source, gpointer worker, GCancellable *cancellable) {
  worker_free(worker);
  g_task_return_boolean(task, TRUE);
}

static void clear_loader(gpointer data) {
  Loader *loader = data;
  /* Waiting for the process to end is no work for the main thread. */
  g_autoptr(GTask) task = g_task_new(NULL, NULL, NULL, NULL);
  g_task_set_task_data(task, loader->worker, NULL);
  g_task_run_in_thread(task, free_worker);
  g_clear_pointer(&loader->interest.openings, g_array_unref);
  g_clear_pointer(&loader->notes, g_hash_table_unref);
  trace_cache_unref(loader->cache);
}

static void free_job(Job *job) {
  g_clear_pointer(&job->shot, free_shot);
  g_clear_pointer(&job->notes, g_hash_table_unref);
  g_object_unref(job->cancellable);
  g_rc_box_release_full(job->loader, clear_loader);
  g_free(job);
}

static void on_job_done(GObject *source, GAsyncResult *result, gpointer data) {
  Job *job = data;
  Loader *loader = job->loader;
  loader->job = NULL;
  g_clear_handle_id(&loader->patience, g_source_remove);
  if (job->generation == loader->generation && job->shot->scene != NULL)
    keep_shot(loader, g_steal_pointer(&job->shot));
  deliver_if_ready(loader);
  start_next_job(loader);
  free_job(job);
}

static gboolean is_job_in_the_way(const Loader *loader) {
  const Job *job = loader->job;
  return loader->is_waiting && job != NULL && job->shot->key.whole &&
         (job->generation != loader->generation ||
          !shot_keys_equal(job->shot->key, loader->wanted));
}

static gboolean lose_patience(gpointer data) {
  Loader *loader = data;
  loader->patience = 0;
  if (is_job_in_the_way(loader))
    g_cancellable_cancel(loader->job->cancellable);
  return G_SOURCE_REMOVE;
}

Loader *loader_new(TraceCache *cache, Worker *layout, ShotReady ready, gpointer data) {
  Loader *loader = g_rc_box_new0(Loader);
  loader->cache = trace_cache_ref(cache);
  loader->worker = layout;
  loader->ready = ready;
  loader->data = data;
  loader->direction = 1;
  return loader;
}

void loader_request(Loader *loader, ShotKey key, const Interest *interest, GHashTable *notes) {
  if (key.step != loader->wanted.step)
    loader->direction = key.step > loader->wanted.step ? 1 : -1;
  loader->wanted = key;
  loader->is_waiting = TRUE;
  interest_assign(&loader->interest, interest);
  g_clear_pointer(&loader->notes, g_hash_table_unref);
  loader->notes = ref_notes(notes);
  deliver_if_ready(loader);
  start_next_job(loader);
  if (loader->patience == 0 && is_job_in_the_way(loader))
    loader->patience = g_timeout_add(PATIENCE_MS, lose_patience, loader);
}

void loader_forget(Loader *loader) {
  g_queue_clear_full(&loader->shots, free_shot);
  loader->generation++;
  loader->is_waiting = loader->may_look_ahead = FALSE;
}

void loader_revise(Loader *loader, const Interest *interest, Scene *scene) {
  Shot *shot = g_new(Shot, 1);
  *shot = (Shot){loader->wanted, scene_ref(scene)};
  interest_assign(&shot->interest, interest);
  interest_assign(&loader->interest, interest);
  loader_forget(loader);
  keep_shot(loader, shot);
  loader->may_look_ahead = scene->notice == NULL;
  start_next_job(loader);
}

gboolean loader_is_idle(const Loader *loader) {
  return loader->job == NULL && loader->look_ahead == 0;
}

void loader_close(Loader *loader) {
  loader_forget(loader);
  g_clear_handle_id(&loader->look_ahead, g_source_remove);
  g_clear_handle_id(&loader->patience, g_source_remove);
  if (loader->job != NULL)
    g_cancellable_cancel(loader->job->cancellable);
  g_rc_box_release_full(loader, clear_loader);
}
