#include "app/gui/model/nest.h"

#include "app/commands/trace_heat.h"
#include "core/debug/history/diff/align.h"
#include "core/trace/replay.h"

/* A line that has moved into or out of a loop has changed. */
static GArray *keys_of(const LoopNest *nest) {
  GArray *keys = g_array_sized_new(FALSE, FALSE, sizeof(guint64), nest->lines->len);
  for (guint i = 0; i < nest->lines->len; i++) {
    guint64 key = (guint64)nest_line(nest, i)->key << 32 | nest_line(nest, i)->depth;
    g_array_append_val(keys, key);
  }
  return keys;
}

static void append_heat(GString *text, const LineHeat *heat) {
  guint percent = (guint)(100 * heat->share + 0.5), spills = heat->spills + heat->reloads;
  if (percent > 0)
    g_string_append_printf(text, "  # %u%% of the time", percent);
  if (spills > 0)
    g_string_append_printf(text, "%s %u spilled", percent > 0 ? "," : "  #", spills);
}

/* `heat` has a LineHeat for each line of the later nest, or is NULL. */
static void write_diff(NestDiff *diff, const LoopNest *earlier, const GArray *heat) {
  g_autoptr(GArray) old_keys = keys_of(earlier), new_keys = keys_of(diff->nest);
  g_autoptr(GArray) rows = align_sequences(old_keys, new_keys);
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < rows->len; i++) {
    const AlignedRow *row = &g_array_index(rows, AlignedRow, i);
    gboolean is_removed = row->at[1] == ALIGN_GAP;
    const NestLine *line =
        is_removed ? nest_line(earlier, row->at[0]) : nest_line(diff->nest, row->at[1]);
    const char *sign = aligned_row_is_pair(row) ? " " : is_removed ? "-" : "+";
    g_string_append_printf(text, "%s %*s%s", sign, 2 * (int)line->depth, "", line->text);
    if (heat != NULL && !is_removed)
      append_heat(text, &g_array_index(heat, LineHeat, row->at[1]));
    g_string_append_c(text, '\n');
    ids_add(diff->rows, is_removed ? TRACE_NONE : row->at[1]);
    if (!aligned_row_is_pair(row))
      diff->first_change = MIN(diff->first_change, i);
  }
  diff->text = g_string_free(text, FALSE);
}

static void find_roots(Trace *trace, Place place, TraceId *before, TraceId *after) {
  if (place.pass != TRACE_NONE) {
    *before = trace_pass(trace, place.pass)->input;
    *after = trace_pass(trace, place.pass)->output;
    return;
  }
  *after = replay_step(trace, place.step);
  *before = place.step > 0 ? replay_pass(trace, stepping_pass(trace, place.step), place.step - 1)
                           : *after;
}

NestDiff *nest_diff_new(TraceCache *cache, Place place) {
  const Schedules *schedules = trace_cache_map(cache)->schedules;
  gint64 start = g_get_monotonic_time();
  guint32 pass = place_pass(cache->trace, place);
  TraceId before, after;
  find_roots(cache->trace, place, &before, &after);
  NestDiff *diff = g_new(NestDiff, 1);
  *diff = (NestDiff){NULL, loop_nest_new(schedules, pass, after), ids_new(), TRACE_NONE, place};
  g_autoptr(LoopNest) earlier = before != after ? loop_nest_new(schedules, pass, before) : NULL;
  guint32 kernel = pass != TRACE_NONE
                       ? trace_group(cache->trace, trace_pass(cache->trace, pass)->group)->kernel
                       : TRACE_NONE;
  g_autoptr(GArray) heat =
      kernel != TRACE_NONE ? heat_of_nest(cache->trace, kernel, after, diff->nest) : NULL;
  write_diff(diff, earlier != NULL ? earlier : diff->nest, heat);
  diff->microseconds = g_get_monotonic_time() - start;
  return diff;
}

void nest_diff_free(NestDiff *diff) {
  g_free(diff->text);
  loop_nest_free(diff->nest);
  g_array_unref(diff->rows);
  g_free(diff);
}

static gboolean make_nest(gpointer data, const Call *call, GError **error) {
  Nesting *nesting = data;
  nesting->diff = nest_diff_new(nesting->cache, nesting->place);
  return TRUE;
}

static void nesting_free(gpointer data) {
  Nesting *nesting = data;
  trace_cache_unref(nesting->cache);
  g_clear_pointer(&nesting->diff, nest_diff_free);
  g_free(nesting);
}

void nesting_start(UopvizJob *job, TraceCache *cache, Place place, JobDone *done) {
  static const JobKind kind = {make_nest, nesting_free};
  Nesting nesting = {trace_cache_ref(cache), place};
  uopviz_job_start(job, &kind, g_memdup2(&nesting, sizeof nesting), done);
}
