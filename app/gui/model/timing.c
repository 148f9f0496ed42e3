/* A machine's speed drifts, and each build lands differently in memory, so two times measured one
 * after the other differ even for the same code. The versions are therefore built and timed in
 * turn, several times. A version's spread is the range of its rounds' medians, and a difference
 * counts only if it exceeds both spreads together. */
#include "app/gui/model/timing.h"

#include <math.h>
#include <stdlib.h>

#include "app/commands/results/run.h"
#include "app/gui/model/comparison.h"
#include "app/gui/wording.h"

enum { ROUND_MS = 30, MAX_REPEATS_IN_ROUND = 1000 };

/* A run of a few ticks of the clock can show no spread at all. */
#define CLOCK_TICK_MS 5e-5

guint timing_threads(UopvizState *state) {
  return GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(state), "threads"));
}

void timing_set_threads(UopvizState *state, guint threads) {
  g_object_set_data(G_OBJECT(state), "threads", GUINT_TO_POINTER(threads));
}

static gboolean time_round(const Timing *timing, Timed *timed, guint round, const Call *call,
                           GError **error) {
  g_autoptr(Report) report = comparison_run(
      timed->document,
      g_variant_new_parsed("{'repeat': <%u>, 'threads': <%u>}", timing->repeats, timing->threads),
      call, error);
  if (report == NULL)
    return FALSE;
  const RunResult *run = report->result;
  timed->ms[round] = run->run_ms;
  timed->emulated = run->emulated;
  timed->flops = run->flops;
  timed->traffic = run->traffic;
  return TRUE;
}

static gboolean is_emulated(const Timing *timing) {
  return timing->before.emulated || timing->after.emulated;
}

static gboolean alternate(gpointer data, const Call *call, GError **error) {
  Timing *timing = data;
  for (guint round = 0; round < TIMING_ROUNDS && !is_emulated(timing); round++)
    if (!time_round(timing, &timing->before, round, call, error) ||
        !time_round(timing, &timing->after, round, call, error))
      return FALSE;
  return TRUE;
}

static void timing_free(gpointer data) {
  Timing *timing = data;
  document_unref(timing->before.document);
  document_unref(timing->after.document);
  g_free(timing);
}

void timing_start(UopvizJob *job, UopvizState *state, gdouble run_ms, JobDone *done) {
  static const JobKind kind = {alternate, timing_free, .times_kernels = TRUE, .follows_edit = TRUE};
  Timing timing = {{document_ref(uopviz_state_baseline(state))},
                   {document_ref(uopviz_state_document(state))},
                   (guint)CLAMP(ROUND_MS / MAX(run_ms, 1e-6), 1, MAX_REPEATS_IN_ROUND),
                   timing_threads(state)};
  uopviz_job_start(job, &kind, g_memdup2(&timing, sizeof timing), done);
}

static int compare_times(const void *a, const void *b) {
  gdouble difference = *(const gdouble *)a - *(const gdouble *)b;
  return (difference > 0) - (difference < 0);
}

static gdouble median_of(Timed timed, gdouble *spread) {
  qsort(timed.ms, TIMING_ROUNDS, sizeof *timed.ms, compare_times);
  *spread += timed.ms[TIMING_ROUNDS - 1] - timed.ms[0];
  return timed.ms[TIMING_ROUNDS / 2];
}

static char *describe_counts(const Timing *timing) {
  g_autofree char *before = g_format_size((guint64)timing->before.traffic);
  g_autofree char *after = g_format_size((guint64)timing->after.traffic);
  return g_strdup_printf("emulated: flops %" G_GINT64_FORMAT " → %" G_GINT64_FORMAT
                         ", traffic %s → %s",
                         timing->before.flops, timing->after.flops, before, after);
}

char *timing_describe(const Timing *timing) {
  if (is_emulated(timing))
    return describe_counts(timing);
  gdouble spread = 0;
  gdouble before = median_of(timing->before, &spread);
  gdouble after = median_of(timing->after, &spread);
  g_autofree char *before_text = format_milliseconds(before);
  g_autofree char *after_text = format_milliseconds(after);
  g_autofree char *spread_text = format_milliseconds(spread);
  if (fabs(after - before) <= MAX(spread, CLOCK_TICK_MS))
    return g_strdup_printf("no clear change in time (%s, spread %s)", before_text, spread_text);
  return g_strdup_printf("%s: %s → %s", after < before ? "faster" : "slower", before_text,
                         after_text);
}
