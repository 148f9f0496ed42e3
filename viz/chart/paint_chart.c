/* A frame costs the same with a million spans as with a thousand. Each row of a track is worked out
 * as one line of pixels, which is then stretched to the row's height. Once a span has coloured its
 * pixels, a binary search skips all the others that lie within them. */
#include <math.h>

#include "viz/chart/chart.h"
#include "viz/scene/units.h"

enum { TICK_SPACING = 110, TICKS_HEIGHT = 22, TEXT_INSET = 4, LEAST_NAMED_WIDTH = 26 };

typedef struct {
  const Pen *pen;
  const Chart *chart;
  const ChartView *view;
  const ChartChoice *choice;
  int width;
} Painter;

/* Far off the view, a coordinate would overflow. */
static int pixel_of(const Painter *painter, gint64 time) {
  return (int)CLAMP(floor(chart_x_of(painter->view, time)), -1, painter->width + 1);
}

/* The first time that lies at or beyond that pixel. */
static gint64 time_of(const Painter *painter, int pixel) {
  return (gint64)ceil(chart_time_at(painter->view, pixel));
}

static Colour faint(const Theme *theme, gdouble strength) {
  return colour_mix(theme->background, theme->wire, strength);
}

static void paint_text_within(const Painter *painter, Point at, gdouble room, Colour colour,
                              const char *text) {
  g_autofree char *fitting = text_shortened(text, (guint)(room / SMALL_CELL_WIDTH));
  pen_text(painter->pen, at, TEXT_SMALL, colour, fitting);
}

/* Spans */

/* The same name has the same colour, so that repeats show as a pattern. */
static Colour span_colour(const Theme *theme, const ProfileSpan *span, gboolean is_thin) {
  Family family = span->kind == SPAN_BATCH || span->kind == SPAN_OTHER
                      ? FAMILY_OTHER
                      : (Family)(1 + g_str_hash(span->name) % (N_FAMILIES - 1));
  return colour_mix(theme->families[family], theme->wire, is_thin ? 0.5 : 0.16);
}

/* Appends to `named` the spans that are wide enough for a name. */
static void colour_line(const Painter *painter, const ProfileRow *row, guint32 *line,
                        GPtrArray *named) {
  guint32 at = profile_row_find(row, time_of(painter, 0));
  while (at < row->n_spans && pixel_of(painter, row->spans[at].start) < painter->width) {
    const ProfileSpan *span = &row->spans[at];
    int left = MAX(pixel_of(painter, span->start), 0);
    int right = CLAMP(pixel_of(painter, span->end), left + 1, painter->width);
    gboolean is_thin = right - left < 4;
    guint32 colour = 0xff000000 | span_colour(painter->pen->theme, span, is_thin);
    for (int x = left; x < right - !is_thin; x++)
      line[x] = colour;
    if (right - left >= LEAST_NAMED_WIDTH)
      g_ptr_array_add(named, (gpointer)span);
    at = MAX(at + 1, profile_row_find(row, time_of(painter, right)));
  }
}

static void paint_row(const Painter *painter, const ProfileRow *row, gdouble top) {
  cairo_t *cr = painter->pen->cr;
  cairo_surface_t *line = cairo_image_surface_create(CAIRO_FORMAT_RGB24, painter->width, 1);
  guint32 *pixels = (guint32 *)(gpointer)cairo_image_surface_get_data(line);
  g_autoptr(GPtrArray) named = g_ptr_array_new();
  for (int x = 0; x < painter->width; x++)
    pixels[x] = 0xff000000 | painter->pen->theme->background;
  colour_line(painter, row, pixels, named);
  cairo_surface_mark_dirty(line);
  cairo_set_source_surface(cr, line, 0, top);
  cairo_pattern_set_extend(cairo_get_source(cr), CAIRO_EXTEND_REPEAT);
  cairo_pattern_set_filter(cairo_get_source(cr), CAIRO_FILTER_NEAREST);
  cairo_rectangle(cr, 0, top, painter->width, SPAN_ROW_HEIGHT - 1);
  cairo_fill(cr);
  cairo_surface_destroy(line);
  for (guint i = 0; i < named->len; i++) {
    const ProfileSpan *span = named->pdata[i];
    int left = MAX(pixel_of(painter, span->start), 0) + TEXT_INSET;
    paint_text_within(painter, (Point){left, top + (SPAN_ROW_HEIGHT - 1) / 2.0},
                      pixel_of(painter, span->end) - left - 2, painter->pen->theme->ink,
                      span->name);
  }
}

static Rect stretch_rect(const Painter *painter, gint64 from, gint64 to, gdouble top,
                         gdouble height) {
  int left = pixel_of(painter, from);
  return (Rect){left, top, MAX(pixel_of(painter, to) - left, 1), height};
}

static void mark_users(const Painter *painter, const ProfileTrack *track, gdouble top) {
  const Profile *profile = painter->chart->profile;
  const ProfileBuffer *buffer = painter->choice->buffer;
  const Theme *theme = painter->pen->theme;
  int last = -2;
  for (guint32 i = 0; buffer != NULL && i < buffer->n_uses; i++) {
    const ProfileSpan *span = &profile->spans[buffer->uses[i].span];
    Rect rect = stretch_rect(painter, span->start, span->end, top + span->depth * SPAN_ROW_HEIGHT,
                             SPAN_ROW_HEIGHT - 1);
    if (&profile->tracks[span->track] != track || (int)(rect.x + rect.width) == last)
      continue;
    last = (int)(rect.x + rect.width);
    pen_outline(painter->pen, rect_grown(rect, 1), 0,
                buffer->uses[i].flags & USE_WRITES ? theme->added : theme->accent, 2, FALSE);
  }
}

static void paint_track(const Painter *painter, const ProfileTrack *track, gdouble top) {
  for (guint32 i = 0; i < track->n_rows; i++) {
    gdouble y = top + i * SPAN_ROW_HEIGHT;
    if (y + SPAN_ROW_HEIGHT > RULER_HEIGHT && y < painter->view->height)
      paint_row(painter, &track->rows[i], y);
  }
  mark_users(painter, track, top);
}

/* Memory */

/* Each column is as high as the most that was held within it, so that no peak is lost. */
static void paint_memory_curve(const Painter *painter, gdouble bottom) {
  const Chart *chart = painter->chart;
  const MemoryPoint *points = (const MemoryPoint *)(gpointer)chart->memory->data;
  cairo_t *cr = painter->pen->cr;
  int first = MAX(pixel_of(painter, 0), 0),
      end = MIN(pixel_of(painter, chart->profile->duration) + 1, painter->width);
  guint next = chart_memory_point(chart, time_of(painter, first));
  guint64 held = 0;
  gdouble level = bottom;
  cairo_move_to(cr, first, bottom);
  for (int x = first; x < end; x++) {
    guint64 most = held;
    for (gint64 limit = time_of(painter, x + 1);
         next < chart->memory->len && points[next].time < limit; next++) {
      held = points[next].bytes;
      most = MAX(most, held);
    }
    gdouble y = bottom - ceil((gdouble)most / (gdouble)chart->peak * MEMORY_HEIGHT);
    if (y != level) {
      cairo_line_to(cr, x, level);
      cairo_line_to(cr, x, level = y);
    }
  }
  cairo_line_to(cr, end, level);
  cairo_line_to(cr, end, bottom);
  pen_colour(painter->pen, colour_mix(painter->pen->theme->families[FAMILY_BUFFER],
                                      painter->pen->theme->accent, 0.15));
  cairo_fill(cr);
}

static void paint_memory(const Painter *painter, gdouble top) {
  const ChartChoice *choice = painter->choice;
  const Pen *pen = painter->pen;
  paint_memory_curve(painter, top + MEMORY_HEIGHT);
  if (choice->buffer != NULL) {
    gdouble height = MAX(
        3, round((gdouble)choice->buffer->bytes / (gdouble)painter->chart->peak * MEMORY_HEIGHT));
    gint64 freed = MIN(choice->buffer->freed, painter->chart->profile->duration);
    pen_fill(pen,
             stretch_rect(painter, choice->buffer->allocated, freed, top + MEMORY_HEIGHT - height,
                          height),
             0, pen->theme->accent);
  }
  if (choice->moment >= 0)
    pen_fill(pen, (Rect){pixel_of(painter, choice->moment), top, 1, MEMORY_HEIGHT}, 0,
             pen->theme->ink);
}

/* Bands */

static void paint_band(const Painter *painter, const Band *band) {
  const Pen *pen = painter->pen;
  gdouble top = RULER_HEIGHT + band->top - round(painter->view->scroll);
  if (top + band->height < RULER_HEIGHT || top > painter->view->height)
    return;
  g_autofree char *peak = g_format_size(painter->chart->peak);
  g_autofree char *title = band->track != NULL ? text_shortened(band->track->name, 80)
                                               : g_strconcat("Memory, at most ", peak, NULL);
  pen_fill(pen, (Rect){0, top, painter->width, BAND_TITLE_HEIGHT - 3}, 0, faint(pen->theme, 0.08));
  pen_text(pen, (Point){2 * TEXT_INSET, top + (BAND_TITLE_HEIGHT - 3) / 2.0}, TEXT_BOLD,
           pen->theme->ink, title);
  if (band->track != NULL)
    paint_track(painter, band->track, top + BAND_TITLE_HEIGHT);
  else
    paint_memory(painter, top + BAND_TITLE_HEIGHT);
}

/* The ruler */

/* 1, 2 or 5 times a power of ten. */
static gint64 tick_interval(const ChartView *view) {
  gdouble least = MAX(TICK_SPACING * view->pixel_time, 1), power = pow(10, floor(log10(least)));
  return (gint64)(power * (least <= power       ? 1
                           : least <= 2 * power ? 2
                           : least <= 5 * power ? 5
                                                : 10));
}

/* In the unit that suits the right edge, with the digits that tell one tick from the next. */
static void paint_ticks(const Painter *painter) {
  static const char *const units[] = {"ns", "µs", "ms", "s"};
  const Pen *pen = painter->pen;
  gint64 interval = tick_interval(painter->view), end = time_of(painter, painter->width);
  int unit = (int)CLAMP(log10((gdouble)MAX(end, 1)) / 3, 0, 3);
  int decimals = MAX(0, 3 * unit - (int)floor(log10((gdouble)interval)));
  for (gint64 time = MAX(time_of(painter, 0) / interval, 0) * interval; time < end;
       time += interval) {
    gdouble x = floor(chart_x_of(painter->view, time));
    g_autofree char *label =
        g_strdup_printf("%.*f %s", decimals, (gdouble)time / pow(1000, unit), units[unit]);
    pen_fill(pen, (Rect){x, 4, 1, TICKS_HEIGHT - 4}, 0, pen->theme->border);
    if (x >= 0 && x + TEXT_INSET + text_width(TEXT_SMALL, label) <= painter->width)
      pen_text(pen, (Point){x + TEXT_INSET, TICKS_HEIGHT / 2.0 + 1}, TEXT_SMALL, pen->theme->muted,
               label);
  }
}

/* From the right, so that each name knows how much room the next has left it. */
static void paint_markers(const Painter *painter) {
  const Profile *profile = painter->chart->profile;
  Pen line = *painter->pen;
  line.opacity *= 0.35;
  int limit = painter->width;
  for (guint32 i = profile->n_markers; i-- > 0 && limit >= 0;) {
    int x = pixel_of(painter, profile->markers[i].time);
    if (x > limit - 3 || x < 0)
      continue;
    pen_fill(&line, (Rect){x, TICKS_HEIGHT, 1, painter->view->height}, 0, line.theme->accent);
    if (limit - x >= LEAST_NAMED_WIDTH)
      paint_text_within(painter, (Point){x + TEXT_INSET, (TICKS_HEIGHT + RULER_HEIGHT) / 2.0},
                        limit - x - 2 * TEXT_INSET, line.theme->accent, profile->markers[i].name);
    limit = x;
  }
}

static void paint_interval(const Painter *painter) {
  Pen wash = *painter->pen;
  wash.opacity *= 0.14;
  Rect rect =
      stretch_rect(painter, painter->choice->from, painter->choice->to, 0, painter->view->height);
  pen_fill(&wash, rect, 0, wash.theme->accent);
  rect.height = 3;
  pen_fill(painter->pen, rect, 0, wash.theme->accent);
}

void paint_chart(const Pen *pen, const Chart *chart, const ChartView *view,
                 const ChartChoice *choice) {
  Painter painter = {pen, chart, view, choice, (int)view->width};
  if (painter.width <= 0)
    return;
  pen_fill(pen, (Rect){0, 0, view->width, view->height}, 0, pen->theme->background);
  for (guint i = 0; i < chart->bands->len; i++)
    paint_band(&painter, &g_array_index(chart->bands, Band, i));
  pen_fill(pen, (Rect){0, 0, view->width, RULER_HEIGHT}, 0, pen->theme->card);
  pen_fill(pen, (Rect){0, RULER_HEIGHT - 1, view->width, 1}, 0, faint(pen->theme, 0.3));
  paint_ticks(&painter);
  paint_markers(&painter);
  if (choice->from < choice->to)
    paint_interval(&painter);
}
