/* The base of a widget that scrolls its own content, up and down, inside a GtkScrolledWindow. The
 * subclass says how tall its content is and draws it from the offset. A GtkViewport would instead
 * ask for a new size whenever the content changed, which is at every step. */
#pragma once

#include <gtk/gtk.h>

#define UOPVIZ_TYPE_SCROLLER (uopviz_scroller_get_type())
G_DECLARE_DERIVABLE_TYPE(UopvizScroller, uopviz_scroller, UOPVIZ, SCROLLER, GtkWidget)

struct _UopvizScrollerClass {
  GtkWidgetClass parent;
  /* The user has changed the offset. */
  void (*scrolled)(UopvizScroller *self);
};

/* Both take any scroller, and count in pixels. */

gdouble uopviz_scroller_offset(gpointer self);
/* Keeps `offset` within the content. Returns whether anything changed; if not, it costs nothing. */
gboolean uopviz_scroller_configure(gpointer self, gdouble offset, gdouble content_height,
                                   int view_height);
