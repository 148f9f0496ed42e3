#include "viz/paint/paint.h"

#include <math.h>

#include "viz/paint/box.h"
#include "viz/paint/overview.h"

/* Below this scale not even an enlarged op can be read. */
#define OPS_DETAIL_SCALE 0.3

enum { MAX_OPS_ON_VIEW = 300 };

enum { ARROW_LENGTH = 7, FAR_WIRE = 900, TURN_RADIUS = 12, TRACK_GAP = 5, CULLING_MARGIN = 40 };

/* How far a halo, the selection's ring or a stack of cards reaches beyond its box. */
enum { OVERHANG = 12 };

typedef struct {
  const Pen *pen;
  const Scene *scene;
  const PaintOptions *options;
  Rect visible; /* in the scene */
  BoxStyle style;
} Painter;

/* How far a box still is from where it is going. */
static Point offset_of(const Painter *painter, guint box) {
  const Transition *transition = painter->options->transition;
  gdouble left = 1 - painter->options->progress;
  if (transition == NULL)
    return (Point){0, 0};
  return (Point){round(transition->arrivals[box].offset.x * left),
                 round(transition->arrivals[box].offset.y * left)};
}

/* Regions */

/* Regions travel with the point of change. */
static Rect region_rect(const Painter *painter, const Region *region) {
  return rect_shifted(region->rect, offset_of(painter, painter->scene->focus));
}

/* Deeper is darker. Only the title has the axis's colour: a red area would read as a removal. */
static Colour region_fill(const Painter *painter, const Region *region) {
  guint depth = 1;
  for (guint at = region->parent; at != NO_INDEX; at = painter->scene->regions[at].parent)
    depth++;
  const Theme *theme = painter->pen->theme;
  return colour_mix(theme->background, theme->wire, 0.035 + 0.02 * MIN(depth, 4));
}

static void paint_region(const Painter *painter, const Region *region) {
  Rect rect = region_rect(painter, region);
  if (!rects_overlap(rect, painter->visible))
    return;
  /* Cairo's coordinates would overflow on a region that goes far off the surface. */
  rect = rect_common(rect, painter->visible);
  pen_fill(painter->pen, rect, 0, region_fill(painter, region));
  pen_outline(painter->pen, rect, 0,
              colour_mix(painter->pen->theme->background, painter->pen->theme->border, 0.7),
              1 / MIN(painter->style.scale, 1), FALSE);
}

static void paint_region_title(const Painter *painter, const Region *region) {
  const Pen *pen = painter->pen;
  Rect rect = region_rect(painter, region);
  Rect tab = {rect.x, rect.y - 8, region_title_width(region), 16};
  if (!rects_overlap(tab, painter->visible))
    return;
  pen_fill(pen, tab, 3, colour_mix(pen->theme->background, region->colour, 0.3));
  pen_text(pen, (Point){tab.x + 5, rect.y}, TEXT_SMALL, pen->theme->ink, region->title);
}

/* Wires */

/* The wire where it is just now, on the middle of its pixels. */
static Wire placed_wire(const Painter *painter, Wire wire) {
  Point start = offset_of(painter, wire.source);
  Point end = wire.user == NO_INDEX ? start : offset_of(painter, wire.user);
  wire.from = (Point){wire.from.x + start.x + 0.5, wire.from.y + start.y};
  wire.to = (Point){wire.to.x + end.x + 0.5, wire.to.y + end.y};
  wire.bend_top += start.y;
  wire.bend_bottom += end.y;
  return wire;
}

static void paint_wire_end(const Painter *painter, const Wire *wire, gboolean is_lit) {
  const Pen *pen = painter->pen;
  cairo_move_to(pen->cr, wire->to.x, wire->to.y);
  cairo_rel_line_to(pen->cr, -3.5, -ARROW_LENGTH);
  cairo_rel_line_to(pen->cr, 7, 0);
  cairo_fill(pen->cr);
  pen_text(pen, (Point){wire->to.x + 5.5, wire->to.y - 9}, TEXT_SMALL,
           is_lit ? pen->theme->accent : pen->theme->muted, wire->key);
}

/* A quarter turn between a vertical and a horizontal, which meet at `corner`. */
static void add_turn(cairo_t *cr, Point corner, Point end) {
  cairo_curve_to(cr, corner.x, corner.y, corner.x, corner.y, end.x, end.y);
}

/* A curve this flat could not be followed by eye, and hundreds of them are slow to draw. So the
 * wire runs level instead, along a track that it shares with the others from its source. */
static void trace_far_wire(const Painter *painter, const Wire *wire, gdouble width) {
  cairo_t *cr = painter->pen->cr;
  Rect visible = painter->visible;
  gdouble room = MAX(wire->bend_bottom - wire->bend_top - 2 * TURN_RADIUS, 1);
  gdouble y = wire->bend_top + TURN_RADIUS + floor(fmod(wire->source * TRACK_GAP, room)) + 0.5;
  gdouble turn = copysign(TURN_RADIUS, wire->to.x - wire->from.x);
  gdouble start = CLAMP(wire->from.x + turn, visible.x, visible.x + visible.width);
  gdouble end = CLAMP(wire->to.x - turn, visible.x, visible.x + visible.width);
  cairo_rectangle(cr, round(start), y - width / 2, round(end) - round(start), width);
  cairo_fill(cr);
  if (start == wire->from.x + turn) {
    cairo_move_to(cr, wire->from.x, wire->from.y);
    cairo_line_to(cr, wire->from.x, y - TURN_RADIUS);
    add_turn(cr, (Point){wire->from.x, y}, (Point){round(start), y});
    cairo_stroke(cr);
  }
  if (end == wire->to.x - turn) {
    cairo_move_to(cr, round(end), y);
    add_turn(cr, (Point){wire->to.x, y}, (Point){wire->to.x, y + TURN_RADIUS});
  }
}

static void trace_near_wire(const Painter *painter, const Wire *wire) {
  cairo_t *cr = painter->pen->cr;
  gdouble middle = (wire->bend_top + wire->bend_bottom) / 2;
  cairo_move_to(cr, wire->from.x, wire->from.y);
  if (wire->from.x != wire->to.x) {
    cairo_line_to(cr, wire->from.x, wire->bend_top);
    cairo_curve_to(cr, wire->from.x, middle + 6, wire->to.x, middle - 6, wire->to.x,
                   wire->bend_bottom + 4);
  }
}

static void paint_wire(const Painter *painter, guint index, gboolean is_lit) {
  Wire wire = placed_wire(painter, painter->scene->wires[index]);
  if (!rects_overlap(wire_bounds(&wire), painter->visible))
    return;
  const Pen *pen = painter->pen;
  gboolean has_end = wire.user != NO_INDEX && painter->style.detail == DETAIL_FULL;
  gdouble width = (is_lit ? 2 : 1) * MAX(1, 0.6 / painter->style.scale);
  pen_colour(pen, is_lit ? pen->theme->accent : pen->theme->wire);
  cairo_set_line_width(pen->cr, width);
  if (fabs(wire.to.x - wire.from.x) > FAR_WIRE)
    trace_far_wire(painter, &wire, width);
  else
    trace_near_wire(painter, &wire);
  if (!cairo_has_current_point(pen->cr))
    return;
  cairo_line_to(pen->cr, wire.to.x, wire.to.y - (has_end ? ARROW_LENGTH - 1 : 0));
  cairo_stroke(pen->cr);
  if (has_end)
    paint_wire_end(painter, &wire, is_lit);
}

/* Those to and from the selection are lit, and drawn last. */
static void paint_wires(const Painter *painter) {
  const Scene *scene = painter->scene;
  guint selected = scene_find_box(scene, painter->options->selection);
  g_autofree gboolean *is_lit = g_new0(gboolean, scene->n_wires);
  for (guint i = scene->n_wires; painter->options->selection != TRACE_NONE && i-- > 0;) {
    const Wire *wire = &scene->wires[i];
    is_lit[i] |= wire->node == painter->options->selection ||
                 (selected != NO_INDEX && (wire->source == selected || wire->user == selected));
    if (is_lit[i] && wire->previous != NO_INDEX)
      is_lit[wire->previous] = TRUE;
  }
  for (gboolean lit = FALSE; lit <= TRUE; lit++)
    for (guint i = 0; i < scene->n_wires; i++)
      if (is_lit[i] == lit)
        paint_wire(painter, i, lit);
}

/* Boxes */

static void paint_box_at(const Painter *painter, const Box *box, Point offset, gdouble opacity) {
  Rect rect = rect_shifted(box->rect, offset);
  Pen pen = *painter->pen;
  pen.opacity *= opacity;
  if (rects_overlap(rect, painter->visible))
    paint_box(&pen, box, rect, &painter->style);
}

/* Boxes that the step took away fade in the first half of the time, as blank cards. */
static void paint_departures(const Painter *painter) {
  const Transition *transition = painter->options->transition;
  gdouble progress = painter->options->progress;
  Pen pen = *painter->pen;
  pen.opacity *= 0.7 - 1.2 * progress;
  for (guint i = 0; transition != NULL && pen.opacity > 0 && i < transition->n_departures; i++) {
    const Departure *departure = &transition->departures[i];
    if (rects_overlap(departure->rect, painter->visible))
      pen_fill(&pen, departure->rect, 0, pen.theme->families[departure->family]);
  }
}

/* A new box is plain to see from the first frame, so that the step is never waited for. */
static void paint_boxes(const Painter *painter) {
  const Transition *transition = painter->options->transition;
  for (guint i = 0; i < painter->scene->n_boxes; i++) {
    gboolean is_new = transition != NULL && !transition->arrivals[i].survived;
    paint_box_at(painter, &painter->scene->boxes[i], offset_of(painter, i),
                 is_new ? 0.6 + 0.4 * painter->options->progress : 1);
  }
}

/* A crowd loses its detail sooner, so that a frame never takes long. */
static Detail choose_detail(const Painter *painter) {
  const Scene *scene = painter->scene;
  guint on_view = 0;
  for (guint i = 0; i < scene->n_boxes; i++)
    on_view += rects_overlap(scene->boxes[i].rect, painter->visible);
  if (painter->style.scale >= FULL_DETAIL_SCALE)
    return DETAIL_FULL;
  return painter->style.scale >= OPS_DETAIL_SCALE && on_view <= MAX_OPS_ON_VIEW ? DETAIL_OPS
                                                                                : DETAIL_SHAPES;
}

static void paint_from_afar(const Painter *painter, const cairo_matrix_t *viewport_space) {
  const PaintOptions *options = painter->options;
  const Scene *scene = painter->scene;
  cairo_save(painter->pen->cr);
  cairo_set_matrix(painter->pen->cr, viewport_space);
  paint_overview(painter->pen, scene, options->camera, options->viewport);
  cairo_restore(painter->pen->cr);
  for (const Box *box = scene->boxes; box < scene->boxes + scene->n_boxes; box++)
    if (box->mark >= MARK_RESULT || box->node == options->selection)
      paint_box_at(painter, box, (Point){0, 0}, 1);
}

static void paint_from_near(const Painter *painter) {
  paint_departures(painter);
  paint_wires(painter);
  for (guint i = 0; painter->style.detail == DETAIL_FULL && i < painter->scene->n_regions; i++)
    paint_region_title(painter, &painter->scene->regions[i]);
  paint_boxes(painter);
}

void paint_scene(const Pen *pen, const Scene *scene, const PaintOptions *options) {
  Camera camera = options->camera;
  Painter painter = {pen,
                     scene,
                     options,
                     rect_grown(camera_to_scene_rect(camera, options->viewport), CULLING_MARGIN),
                     {DETAIL_FULL, camera.scale, options->selection, options->hovered_row}};
  painter.style.detail = choose_detail(&painter);
  cairo_matrix_t viewport_space;
  cairo_get_matrix(pen->cr, &viewport_space);
  cairo_save(pen->cr);
  cairo_translate(pen->cr, round(camera.x), round(camera.y));
  cairo_scale(pen->cr, camera.scale, camera.scale);
  cairo_set_tolerance(pen->cr, 0.25);
  cairo_set_line_join(pen->cr, CAIRO_LINE_JOIN_BEVEL);
  for (guint i = 0; i < scene->n_regions; i++)
    paint_region(&painter, &scene->regions[i]);
  if (painter.style.detail == DETAIL_SHAPES)
    paint_from_afar(&painter, &viewport_space);
  else
    paint_from_near(&painter);
  cairo_restore(pen->cr);
}

Rect paint_bounds(const Scene *scene, const PaintOptions *options) {
  const Transition *transition = options->transition;
  Painter painter = {NULL, scene, options};
  Rect whole = {0, 0, scene->width, scene->height}, bounds = whole;
  for (guint i = 0; transition != NULL && i < scene->n_boxes; i++)
    bounds = rect_union(bounds, rect_shifted(whole, offset_of(&painter, i)));
  for (guint i = 0; transition != NULL && i < transition->n_departures; i++)
    bounds = rect_union(bounds, transition->departures[i].rect);
  bounds = rect_grown(camera_to_viewport_rect(options->camera, bounds),
                      OVERHANG * MAX(options->camera.scale, 1));
  if (!rects_overlap(bounds, options->viewport))
    return (Rect){0};
  return rect_common(
      (Rect){floor(bounds.x), floor(bounds.y), ceil(bounds.width), ceil(bounds.height)},
      options->viewport);
}
