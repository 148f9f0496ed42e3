#include "viz/paint/box.h"
#include "viz/paint/paint.h"

enum { LINE_HEIGHT = 19, SAMPLE_WIDTH = 20, ENTRY_GAP = 14 };

/* Entries flow like words. */
typedef struct {
  const Pen *pen;
  gdouble width;
  Point next, size;
  Rect sample; /* where the latest entry's sample goes */
} Flow;

static void end_line(Flow *flow) {
  flow->next = (Point){0, flow->next.y + LINE_HEIGHT};
}

/* Returns whether there is a sample to draw. */
static gboolean add_entry(Flow *flow, const char *text) {
  gdouble width = SAMPLE_WIDTH + text_width(TEXT_SMALL, text);
  if (flow->next.x > 0 && flow->next.x + width > flow->width)
    end_line(flow);
  Point at = flow->next;
  flow->sample = (Rect){at.x, at.y + 3, 14, 12};
  flow->size = (Point){MAX(flow->size.x, at.x + width), at.y + LINE_HEIGHT};
  flow->next.x += width + ENTRY_GAP;
  if (flow->pen->cr != NULL)
    pen_text(flow->pen, (Point){at.x + SAMPLE_WIDTH, at.y + 9}, TEXT_SMALL, flow->pen->theme->muted,
             text);
  return flow->pen->cr != NULL;
}

static void paint_swatch(const Pen *pen, Rect rect, Colour colour) {
  pen_fill(pen, rect, 2, colour);
  pen_outline(pen, rect, 2, pen->theme->border, 1, FALSE);
}

static void add_signs(Flow *flow) {
  const Pen *pen = flow->pen;
  const Theme *theme = pen->theme;
  const Rect *sample = &flow->sample;
  if (add_entry(flow, "operand"))
    pen_text(pen, (Point){sample->x, sample->y + 6}, TEXT_SMALL, theme->ink, "↓0");
  if (add_entry(flow, "more"))
    paint_opener(pen, (Point){sample->x + 2, sample->y + 6}, theme->accent);
  if (add_entry(flow, "alike")) {
    paint_swatch(pen, (Rect){sample->x + 3, sample->y + 3, 11, 9}, theme->card);
    paint_swatch(pen, (Rect){sample->x, sample->y, 11, 9}, theme->card);
  }
  if (add_entry(flow, "loop")) {
    pen_outline(pen, *sample, 0, theme->wire, 1, FALSE);
    pen_fill(pen, (Rect){sample->x, sample->y - 1, 8, 4}, 0, theme->wire);
  }
}

Point paint_legend(const Pen *pen, gdouble width) {
  static const Mark MARKS[] = {MARK_RESULT, MARK_ADDED, MARK_MATCHED, MARK_REMOVED};
  Flow flow = {pen, width};
  for (guint i = 0; i < G_N_ELEMENTS(MARKS); i++)
    if (add_entry(&flow, mark_name(MARKS[i])))
      paint_badge(pen, rect_centre(flow.sample), MARKS[i]);
  add_signs(&flow);
  end_line(&flow);
  for (Family family = FAMILY_OTHER + 1; family < N_FAMILIES; family++)
    if (add_entry(&flow, family_name(family)))
      paint_swatch(pen, flow.sample, pen->theme->families[family]);
  return flow.size;
}
