#include "app/gui/model/follow.h"

#include "core/debug/history/history.h"

static gboolean follow_work(gpointer data, const Call *call, GError **error) {
  Follow *follow = data;
  follow->counterpart = history_follow(follow->trace, follow->node, follow->from, follow->to);
  return TRUE;
}

static void follow_free(gpointer data) {
  Follow *follow = data;
  trace_unref(follow->trace);
  g_free(follow);
}

void follow_start(UopvizJob *job, Trace *trace, TraceId node, guint32 from, guint32 to,
                  JobDone *done) {
  static const JobKind kind = {follow_work, follow_free};
  Follow follow = {trace_ref(trace), node, from, to, TRACE_NONE};
  uopviz_job_start(job, &kind, g_memdup2(&follow, sizeof follow), done);
}
