/* The widget that draws a profile's timeline. A drag pans and Ctrl with the wheel zooms; a drag on
 * the ruler, or with Shift, chooses an interval.
 *
 * Signals:
 *   "span-activated" (const ProfileSpan *span)
 *   "interval-chosen"  or cleared, by a click on the ruler
 *   "moment-chosen"    by a click on the memory curve */
#pragma once

#include <gtk/gtk.h>

#include "viz/chart/chart.h"

#define UOPVIZ_TYPE_PROFILE_VIEW (uopviz_profile_view_get_type())
G_DECLARE_FINAL_TYPE(UopvizProfileView, uopviz_profile_view, UOPVIZ, PROFILE_VIEW, GtkWidget)

struct _UopvizProfileView {
  GtkWidget parent;
  Chart *chart; /* or NULL */
  ChartView view;
  ChartChoice choice;
  Typeface *typeface;
  Point pointer;
  ChartView gesture_start;
  gboolean has_dragged, drags_interval;
};

/* Takes `chart`, which may be NULL, and shows all of it. */
void uopviz_profile_view_set_chart(UopvizProfileView *self, Chart *chart);
/* Marks its lifetime and its users. It may be NULL. */
void uopviz_profile_view_choose_buffer(UopvizProfileView *self, const ProfileBuffer *buffer);
void uopviz_profile_view_look(UopvizProfileView *self, ChartView view);
/* Shows the chosen interval or, if it already does or there is none, everything. */
void uopviz_profile_view_fit(UopvizProfileView *self);
void uopviz_profile_view_zoom(UopvizProfileView *self, gdouble factor);
