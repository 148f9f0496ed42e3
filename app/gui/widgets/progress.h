/* What a job is doing and how far it has got, with a button that cancels it. It shows only once the
 * job is slow.
 *
 * Signals:
 *   "cancelled" */
#pragma once

#include <adwaita.h>

#include "app/gui/model/job.h"

#define UOPVIZ_TYPE_PROGRESS (uopviz_progress_get_type())
G_DECLARE_FINAL_TYPE(UopvizProgress, uopviz_progress, UOPVIZ, PROGRESS, AdwBin)

/* `activity` is static, and is shown until the job names its own. */
void uopviz_progress_watch(UopvizProgress *self, UopvizJob *job, const char *activity);

/* So that what `job` is about to replace is not taken for current. */
void widget_dim_while_slow(gpointer widget, UopvizJob *job);
