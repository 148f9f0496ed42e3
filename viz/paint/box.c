#include "viz/paint/box.h"

#include <math.h>

enum { RADIUS = 5, BADGE_RADIUS = 6, STACK_OFFSET = 3 };

void paint_badge(const Pen *pen, Point centre, Mark mark) {
  cairo_t *cr = pen->cr;
  pen_colour(pen, theme_mark_colour(pen->theme, mark));
  cairo_new_sub_path(cr);
  cairo_arc(cr, centre.x, centre.y, BADGE_RADIUS + 0.5, 0, 2 * G_PI);
  cairo_fill(cr);
  pen_colour(pen, pen->theme->card);
  if (mark == MARK_RESULT) {
    cairo_move_to(cr, centre.x - 2.5, centre.y - 4);
    cairo_rel_line_to(cr, 7, 4);
    cairo_rel_line_to(cr, -7, 4);
  } else if (mark == MARK_MATCHED) {
    cairo_rectangle(cr, centre.x - 3, centre.y - 3, 6, 6);
  } else {
    cairo_rectangle(cr, centre.x - 4, centre.y - 1, 8, 2);
  }
  if (mark == MARK_ADDED)
    cairo_rectangle(cr, centre.x - 1, centre.y - 4, 2, 8);
  cairo_fill(cr);
}

static void paint_header(const Pen *pen, const Box *box, Rect rect) {
  Point at = {rect.x + BOX_PADDING, rect.y + HEADER_HEIGHT / 2.0};
  if (box->mark != MARK_NONE) {
    paint_badge(pen, (Point){at.x + BADGE_RADIUS, at.y}, box->mark);
    at.x += BADGE_WIDTH;
  }
  pen_text(pen, at, TEXT_BOLD, pen->theme->ink, box->op);
  at.x = rect.x + rect.width - BOX_PADDING - text_width(TEXT_SMALL, box->details);
  pen_text(pen, at, TEXT_SMALL, pen->theme->muted, box->details);
}

static Colour row_colour(const Theme *theme, const Box *box, const Row *row) {
  if (row->mark != MARK_NONE)
    return theme_mark_colour(theme, row->mark);
  if (row->kind == ROW_CHANGE)
    return box->mark == MARK_RESULT ? theme->removed : theme->added;
  return row_is_stub(row) ? theme->accent : theme->ink;
}

void paint_opener(const Pen *pen, Point at, Colour colour) {
  pen_outline(pen, (Rect){at.x, at.y - 5, 11, 11}, 0, colour, 1, FALSE);
  cairo_rectangle(pen->cr, at.x + 3, at.y, 5, 1);
  cairo_rectangle(pen->cr, at.x + 5, at.y - 2, 1, 5);
  cairo_fill(pen->cr);
}

static void paint_row(const Pen *pen, const Box *box, const Row *row, Rect rect,
                      const BoxStyle *style) {
  const Theme *theme = pen->theme;
  gboolean is_selected = row->node == style->selection && row->node != box->node;
  Rect lit = {rect.x + 3, rect.y, rect.width - 6, rect.height};
  if (is_selected || row == style->hovered_row)
    pen_fill(pen, lit, 0, colour_mix(theme->card, theme->accent, 0.16));
  else if (row->kind == ROW_NOTE)
    pen_fill(pen, lit, 0, colour_mix(theme->card, theme->ink, 0.08));
  Point at = {rect.x + BOX_PADDING, rect.y + ROW_HEIGHT / 2.0};
  Colour colour = row_colour(theme, box, row);
  pen_text(pen, at, TEXT_SMALL, theme->muted, row->key);
  at.x += SMALL_CELL_WIDTH * box->key_columns;
  if (row_is_stub(row)) {
    paint_opener(pen, at, colour);
    at.x += 2 * CELL_WIDTH;
  }
  pen_text(pen, at, row->mark != MARK_NONE ? TEXT_BOLD : TEXT_PLAIN, colour, row->text);
}

static void paint_text(const Pen *pen, const Box *box, Rect rect, const BoxStyle *style) {
  paint_header(pen, box, rect);
  for (guint i = 0; i < box->n_rows; i++) {
    Rect line = box_row_rect(box, i);
    line.x = rect.x;
    line.y += rect.y - box->rect.y;
    paint_row(pen, box, &box->rows[i], line, style);
  }
}

/* Enlarged in few steps, because every size of a font is rasterised anew. */
static void paint_large_op(const Pen *pen, const Box *box, Rect rect, gdouble scale) {
  const char *text = box->name != NULL ? box->name : box->op;
  gdouble width = text_width(TEXT_BOLD, text), factor = floor(2 / scale) / 2;
  while (factor > 1 && (width * factor > rect.width - 6 || 10 * factor > rect.height))
    factor -= 0.5;
  cairo_save(pen->cr);
  cairo_translate(pen->cr, rect_centre(rect).x, rect_centre(rect).y);
  cairo_scale(pen->cr, factor, factor);
  pen_text(pen, (Point){-width / 2, 0}, TEXT_BOLD, pen->theme->ink, text);
  cairo_restore(pen->cr);
}

static void paint_stack(const Pen *pen, const Box *box, Rect rect, gdouble radius) {
  for (guint i = 2; i > 0; i--) {
    Rect card = {rect.x + i * STACK_OFFSET, rect.y + i * STACK_OFFSET, rect.width, rect.height};
    pen_fill(pen, card, radius, pen->theme->families[box->family]);
    pen_outline(pen, card, radius, pen->theme->border, 1, FALSE);
  }
}

static void paint_card(const Pen *pen, const Box *box, Rect rect, const BoxStyle *style) {
  const Theme *theme = pen->theme;
  gdouble radius = style->detail == DETAIL_FULL ? RADIUS : 0;
  if (box->stacked)
    paint_stack(pen, box, rect, radius);
  pen_fill(pen, rect, radius, theme->families[box->family]);
  if (style->detail == DETAIL_FULL && box->n_rows > 0) {
    Rect body = {rect.x + 1, rect.y + HEADER_HEIGHT, rect.width - 2, rect.height - HEADER_HEIGHT};
    pen_fill(pen, (Rect){body.x, body.y, body.width, body.height - RADIUS}, 0, theme->card);
    pen_fill(pen, (Rect){body.x, rect.y + rect.height - 2 * RADIUS, body.width, 2 * RADIUS}, RADIUS,
             theme->card);
  }
  gboolean is_leaving = box->mark == MARK_REMOVED || box->mark == MARK_MATCHED;
  gdouble width = (box->mark != MARK_NONE ? 2 : 1) / MIN(style->scale, 1);
  /* Outside the card, whose enlarged op may fill it. */
  if (style->detail == DETAIL_OPS && box->mark != MARK_NONE)
    rect = rect_grown(rect, width);
  pen_outline(pen, rect, radius, theme_mark_colour(theme, box->mark), width, is_leaving);
}

Colour box_colour_from_afar(const Theme *theme, const Box *box) {
  if (box->mark != MARK_NONE)
    return theme_mark_colour(theme, box->mark);
  return colour_mix(theme->families[box->family], theme->wire, 0.3);
}

void paint_box(const Pen *pen, const Box *box, Rect rect, const BoxStyle *style) {
  gdouble pixel = 1 / MIN(style->scale, 1);
  if (box->mark >= MARK_RESULT) {
    Pen halo = *pen;
    halo.opacity *= 0.25;
    pen_fill(&halo, rect_grown(rect, 4 * pixel), RADIUS + 4,
             theme_mark_colour(pen->theme, box->mark));
  }
  if (style->detail == DETAIL_SHAPES)
    pen_fill(pen, rect, 0, box_colour_from_afar(pen->theme, box));
  else
    paint_card(pen, box, rect, style);
  if (style->detail == DETAIL_OPS)
    paint_large_op(pen, box, rect, style->scale);
  if (style->detail == DETAIL_FULL)
    paint_text(pen, box, rect, style);
  if (box->node == style->selection)
    pen_outline(pen, rect_grown(rect, 4 * pixel), RADIUS + 4, pen->theme->accent, 3 * pixel, FALSE);
}
