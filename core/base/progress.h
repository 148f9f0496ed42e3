/* How long work says where it is. Such work runs in a worker process, which is killed to cancel
 * it, so there is nothing to poll. */
#pragma once

#include <glib.h>

typedef struct {
  void (*report)(gpointer data, gdouble fraction, const char *activity);
  gpointer data;
} Progress;

/* `progress` may be NULL. Cheap to call often: the receiver limits the rate. */
static inline void progress_report(const Progress *progress, gdouble fraction,
                                   const char *activity) {
  if (progress != NULL)
    progress->report(progress->data, fraction, activity);
}
