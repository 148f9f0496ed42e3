/* A profile as a timeline: a ruler with the markers, and under it a *band* for each device, for the
 * memory curve and for each track of the host. Time runs across, and the bands scroll under the
 * ruler. A chart never changes; where one looks at it is a ChartView. */
#pragma once

#include "core/trace/profile.h"
#include "viz/paint/pen.h"

enum { RULER_HEIGHT = 40, BAND_TITLE_HEIGHT = 22, SPAN_ROW_HEIGHT = 19, MEMORY_HEIGHT = 64 };

typedef struct {
  const ProfileTrack *track; /* NULL for the memory curve */
  gdouble top, height;       /* with its title */
} Band;

typedef struct {
  Profile *profile;
  GArray *bands;  /* Band */
  GArray *memory; /* MemoryPoint */
  guint64 peak;
  gdouble height; /* of all the bands */
} Chart;

Chart *chart_new(Profile *profile);
void chart_free(Chart *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chart, chart_free)

typedef struct {
  gdouble width, height;
  gdouble start;      /* the time at the left edge */
  gdouble pixel_time; /* nanoseconds to a pixel */
  gdouble scroll;     /* how much of the bands has gone under the ruler */
} ChartView;

static inline gdouble chart_time_at(const ChartView *view, gdouble x) {
  return view->start + x * view->pixel_time;
}

static inline gdouble chart_x_of(const ChartView *view, gint64 time) {
  return ((gdouble)time - view->start) / view->pixel_time;
}

/* The same size, showing `from` to `to`. */
ChartView chart_view_of(ChartView view, gint64 from, gint64 to);
/* Of everything or, if compiling dwarfs it, of the time in which the devices worked. */
ChartView chart_view_opening(const Chart *chart, ChartView view);
/* The nearest view that keeps the chart in sight. */
ChartView chart_view_clamped(const Chart *chart, ChartView view);

/* What lies under a point. */
typedef struct {
  const ProfileSpan *span;
  const ProfileMarker *marker;
  gboolean is_memory;
  gint64 time;
} ChartHit;

ChartHit chart_hit(const Chart *chart, const ChartView *view, Point point);

/* The position in `memory` of the point that holds at `time`, or 0 before the first. */
guint chart_memory_point(const Chart *chart, gint64 time);
guint64 chart_memory_at(const Chart *chart, gint64 time);

/* What the user has chosen. */
typedef struct {
  gint64 from, to;             /* an interval, if `from` is less */
  gint64 moment;               /* on the memory curve; negative for none */
  const ProfileBuffer *buffer; /* its lifetime and its users are marked; or NULL */
} ChartChoice;

/* All of the view, background included. */
void paint_chart(const Pen *pen, const Chart *chart, const ChartView *view,
                 const ChartChoice *choice);
