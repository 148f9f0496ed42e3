#include "core/base/tasks.h"

#include <sched.h>
#include <stdatomic.h>

struct Tasks {
  const GPtrArray *items;
  GFunc task;
  gpointer data;
  atomic_uint next;
  GSList *threads;
};

guint processor_count(void) {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (guint)CPU_COUNT(&allowed)
                                                             : g_get_num_processors();
}

static gpointer work(gpointer data) {
  Tasks *tasks = data;
  for (guint at = tasks->next++; at < tasks->items->len; at = tasks->next++)
    tasks->task(tasks->items->pdata[at], tasks->data);
  return NULL;
}

Tasks *tasks_start(const GPtrArray *items, GFunc task, gpointer data, guint threads) {
  Tasks *tasks = g_new(Tasks, 1);
  *tasks = (Tasks){items, task, data};
  for (guint i = 0; i < MIN(threads, items->len); i++) {
    GThread *thread = g_thread_try_new("task", work, tasks, NULL);
    if (thread != NULL)
      tasks->threads = g_slist_prepend(tasks->threads, thread);
  }
  if (tasks->threads == NULL)
    g_clear_pointer(&tasks, g_free);
  return tasks;
}

static void join(gpointer thread) {
  g_thread_join(thread);
}

void tasks_finish(Tasks *tasks) {
  work(tasks);
  g_slist_free_full(tasks->threads, join);
  g_free(tasks);
}

void tasks_run(const GPtrArray *items, GFunc task, gpointer data) {
  guint helpers = items->len > 1 ? MIN(items->len, processor_count()) - 1 : 0;
  Tasks *tasks = tasks_start(items, task, data, helpers);
  if (tasks != NULL)
    tasks_finish(tasks);
  else
    work(&(Tasks){items, task, data});
}
