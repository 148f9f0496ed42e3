/* Points and rectangles. */
#pragma once

#include <glib.h>

typedef struct {
  gdouble x, y;
} Point;

typedef struct {
  gdouble x, y, width, height;
} Rect;

static inline Point rect_centre(Rect rect) {
  return (Point){rect.x + rect.width / 2, rect.y + rect.height / 2};
}

static inline Rect rect_grown(Rect rect, gdouble by) {
  return (Rect){rect.x - by, rect.y - by, rect.width + 2 * by, rect.height + 2 * by};
}

static inline Rect rect_union(Rect a, Rect b) {
  gdouble x = MIN(a.x, b.x), y = MIN(a.y, b.y);
  return (Rect){x, y, MAX(a.x + a.width, b.x + b.width) - x,
                MAX(a.y + a.height, b.y + b.height) - y};
}

static inline gboolean rects_overlap(Rect a, Rect b) {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

static inline gboolean rect_holds(Rect rect, Point point) {
  return rects_overlap(rect, (Rect){point.x, point.y, 0.001, 0.001});
}

static inline Rect rect_shifted(Rect rect, Point by) {
  return (Rect){rect.x + by.x, rect.y + by.y, rect.width, rect.height};
}

/* Of two that overlap. */
static inline Rect rect_common(Rect a, Rect b) {
  gdouble x = MAX(a.x, b.x), y = MAX(a.y, b.y);
  return (Rect){x, y, MIN(a.x + a.width, b.x + b.width) - x,
                MIN(a.y + a.height, b.y + b.height) - y};
}
