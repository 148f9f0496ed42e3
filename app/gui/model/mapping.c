#include "app/gui/model/mapping.h"

static gboolean draw_map(gpointer data, const Call *call, GError **error) {
  Mapping *mapping = data;
  g_autoptr(Profile) profile = profile_of(mapping->cache->trace);
  mapping->totals = profile_kernel_totals(profile, 0, PROFILE_NEVER);
  mapping->scene = scene_of_map(trace_cache_map(mapping->cache), mapping->totals, mapping->opened);
  return TRUE;
}

static void mapping_free(gpointer data) {
  Mapping *mapping = data;
  trace_cache_unref(mapping->cache);
  g_array_unref(mapping->opened);
  g_clear_pointer(&mapping->totals, g_array_unref);
  g_clear_pointer(&mapping->scene, scene_unref);
  g_free(mapping);
}

void mapping_start(UopvizJob *job, TraceCache *cache, GArray *opened, JobDone *done) {
  static const JobKind kind = {draw_map, mapping_free};
  Mapping mapping = {trace_cache_ref(cache), g_array_copy(opened)};
  uopviz_job_start(job, &kind, g_memdup2(&mapping, sizeof mapping), done);
}

static gboolean explain_wire(gpointer data, const Call *call, GError **error) {
  Explaining *explaining = data;
  explaining->cause = kernel_map_explain(trace_cache_map(explaining->cache), explaining->wire);
  return TRUE;
}

static void explaining_free(gpointer data) {
  Explaining *explaining = data;
  trace_cache_unref(explaining->cache);
  buffer_cause_clear(&explaining->cause);
  g_free(explaining);
}

void explaining_start(UopvizJob *job, TraceCache *cache, guint32 wire, JobDone *done) {
  static const JobKind kind = {explain_wire, explaining_free};
  Explaining explaining = {trace_cache_ref(cache), wire};
  uopviz_job_start(job, &kind, g_memdup2(&explaining, sizeof explaining), done);
}
