/* Draws one box. */
#pragma once

#include "viz/paint/pen.h"

typedef enum {
  DETAIL_SHAPES, /* coloured rectangles */
  DETAIL_OPS,    /* each with its op, as large as fits */
  DETAIL_FULL,
} Detail;

typedef struct {
  Detail detail;
  gdouble scale;
  TraceId selection;
  const Row *hovered_row;
} BoxStyle;

/* `rect` is where the box is just now. */
void paint_box(const Pen *pen, const Box *box, Rect rect, const BoxStyle *style);

/* The families' own tints are too pale to see in a few pixels. */
Colour box_colour_from_afar(const Theme *theme, const Box *box);

/* A sign for each mark, so that colour is never the only one. */
void paint_badge(const Pen *pen, Point centre, Mark mark);

/* A plus in a frame: there is more to open here. */
void paint_opener(const Pen *pen, Point at, Colour colour);
