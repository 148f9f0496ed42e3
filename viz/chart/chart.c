#include "viz/chart/chart.h"

#include <math.h>

enum { BAND_GAP = 6, SIDE_MARGIN = 12, REACH = 3 };

/* In less than one part in so many of the width, kernels cannot be told apart. */
enum { SLIVER = 20 };

/* A span of a nanosecond is then wide enough for its name. */
#define LEAST_PIXEL_TIME 0.01

static void add_band(Chart *chart, const ProfileTrack *track) {
  gdouble body = track != NULL ? track->n_rows * SPAN_ROW_HEIGHT : MEMORY_HEIGHT;
  Band band = {track, chart->height, BAND_TITLE_HEIGHT + body};
  g_array_append_val(chart->bands, band);
  chart->height += band.height + BAND_GAP;
}

static void add_tracks(Chart *chart, gboolean of_host) {
  for (guint32 i = 0; i < chart->profile->n_tracks; i++)
    if (!chart->profile->tracks[i].is_host == !of_host)
      add_band(chart, &chart->profile->tracks[i]);
}

Chart *chart_new(Profile *profile) {
  Chart *chart = g_new0(Chart, 1);
  chart->profile = profile_ref(profile);
  chart->bands = g_array_new(FALSE, FALSE, sizeof(Band));
  chart->memory = profile_memory_curve(profile, NULL, &chart->peak);
  add_tracks(chart, FALSE);
  if (chart->peak > 0)
    add_band(chart, NULL);
  add_tracks(chart, TRUE);
  return chart;
}

void chart_free(Chart *chart) {
  profile_unref(chart->profile);
  g_array_unref(chart->bands);
  g_array_unref(chart->memory);
  g_free(chart);
}

/* Views */

ChartView chart_view_of(ChartView view, gint64 from, gint64 to) {
  gdouble room = MAX(view.width - 2 * SIDE_MARGIN, 1);
  view.pixel_time = MAX((gdouble)(to - from) / room, LEAST_PIXEL_TIME);
  view.start = (gdouble)from - SIDE_MARGIN * view.pixel_time;
  return view;
}

ChartView chart_view_opening(const Chart *chart, ChartView view) {
  const Profile *profile = chart->profile;
  gint64 from = profile->duration, to = 0;
  for (const ProfileTrack *track = profile->tracks; track < profile->tracks + profile->n_tracks;
       track++) {
    if (track->is_host)
      continue;
    from = MIN(from, track->rows[0].spans[0].start);
    to = MAX(to, track->rows[0].spans[track->rows[0].n_spans - 1].end);
  }
  gboolean is_sliver = from < to && to - from < profile->duration / SLIVER;
  return is_sliver ? chart_view_of(view, from, to) : chart_view_of(view, 0, profile->duration);
}

ChartView chart_view_clamped(const Chart *chart, ChartView view) {
  ChartView whole = chart_view_of(view, 0, chart->profile->duration);
  view.pixel_time = CLAMP(view.pixel_time, LEAST_PIXEL_TIME, whole.pixel_time);
  gdouble last = (gdouble)chart->profile->duration - (view.width - SIDE_MARGIN) * view.pixel_time;
  view.start = fmax(fmin(view.start, last), -SIDE_MARGIN * view.pixel_time);
  view.scroll = fmax(fmin(view.scroll, chart->height - (view.height - RULER_HEIGHT)), 0);
  return view;
}

/* What is where */

guint chart_memory_point(const Chart *chart, gint64 time) {
  guint low = 0, high = chart->memory->len;
  while (high - low > 1) {
    guint middle = low + (high - low) / 2;
    *(g_array_index(chart->memory, MemoryPoint, middle).time <= time ? &low : &high) = middle;
  }
  return low;
}

guint64 chart_memory_at(const Chart *chart, gint64 time) {
  if (chart->memory->len == 0)
    return 0;
  MemoryPoint point = g_array_index(chart->memory, MemoryPoint, chart_memory_point(chart, time));
  return point.time <= time ? point.bytes : 0;
}

/* The span at that time or, since most are thinner than a pixel, the nearest within `reach`. */
static const ProfileSpan *span_near(const ProfileRow *row, gint64 time, gint64 reach) {
  guint32 next = profile_row_find(row, time);
  gint64 ahead = next < row->n_spans ? row->spans[next].start - time : G_MAXINT64;
  gint64 behind = next > 0 ? time - row->spans[next - 1].end : G_MAXINT64;
  return MIN(ahead, behind) > reach ? NULL : &row->spans[ahead <= behind ? next : next - 1];
}

static const ProfileMarker *marker_near(const Profile *profile, gint64 time, gint64 reach) {
  const ProfileMarker *nearest = NULL;
  for (guint32 i = 0; i < profile->n_markers; i++) {
    gint64 distance = ABS(profile->markers[i].time - time);
    nearest = distance <= reach ? &profile->markers[i] : nearest;
    reach = MIN(reach, distance);
  }
  return nearest;
}

ChartHit chart_hit(const Chart *chart, const ChartView *view, Point point) {
  ChartHit hit = {
      .time = (gint64)CLAMP(chart_time_at(view, point.x), 0, (gdouble)chart->profile->duration)};
  gint64 reach = (gint64)(REACH * view->pixel_time);
  if (point.y < RULER_HEIGHT) {
    hit.marker = marker_near(chart->profile, hit.time, 2 * reach);
    return hit;
  }
  for (guint i = 0; i < chart->bands->len; i++) {
    const Band *band = &g_array_index(chart->bands, Band, i);
    gdouble y = point.y - RULER_HEIGHT + view->scroll - band->top;
    if (y < BAND_TITLE_HEIGHT || y >= band->height)
      continue;
    hit.is_memory = band->track == NULL;
    if (band->track != NULL)
      hit.span = span_near(&band->track->rows[(guint)((y - BAND_TITLE_HEIGHT) / SPAN_ROW_HEIGHT)],
                           hit.time, reach);
  }
  return hit;
}
