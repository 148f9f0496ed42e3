#include "viz/paint/overview.h"

#include <math.h>

#include "viz/paint/box.h"

/* Of 255. Where wires cross they get no darker, or a dense graph would be a blot. */
enum { WIRE_ALPHA = 150 };

typedef struct {
  guint32 *pixels; /* premultiplied ARGB */
  int width, height;
  guint32 wire_shades[WIRE_ALPHA + 1];
} Raster;

static void plot(Raster *raster, int x, int y, gdouble coverage) {
  if (x < 0 || y < 0 || x >= raster->width || y >= raster->height)
    return;
  guint32 *pixel = &raster->pixels[y * raster->width + x];
  *pixel = MAX(*pixel, raster->wire_shades[(int)(coverage * WIRE_ALPHA)]);
}

/* Wu's line: along the longer axis, shared between the two nearest pixels across it. */
static void plot_line(Raster *raster, Point a, Point b) {
  gboolean is_steep = fabs(b.y - a.y) > fabs(b.x - a.x);
  Point from = is_steep ? (Point){a.y, a.x} : a, to = is_steep ? (Point){b.y, b.x} : b;
  if (from.x == to.x)
    return;
  gdouble slope = (to.y - from.y) / (to.x - from.x);
  int first = (int)MAX(MIN(from.x, to.x), 0);
  int last = (int)MIN(MAX(from.x, to.x), is_steep ? raster->height : raster->width);
  for (int along = first; along < last; along++) {
    /* From one pixel out, so that truncating rounds down. */
    gdouble exact = from.y + slope * (along - from.x) + 1;
    int across = (int)exact;
    if (exact < 0)
      continue;
    plot(raster, is_steep ? across - 1 : along, is_steep ? along : across - 1,
         1 - (exact - across));
    plot(raster, is_steep ? across : along, is_steep ? along : across, exact - across);
  }
}

static void plot_rect(Raster *raster, Rect rect, Colour colour) {
  int left = (int)MAX(rect.x, 0), top = (int)MAX(rect.y, 0);
  int right = (int)MIN(rect.x + MAX(rect.width, 1), raster->width);
  int bottom = (int)MIN(rect.y + MAX(rect.height, 2), raster->height);
  for (int y = top; y < bottom; y++)
    for (int x = left; x < right; x++)
      raster->pixels[y * raster->width + x] = 0xff000000 | colour;
}

static void plot_scene(Raster *raster, const Scene *scene, Camera camera, const Theme *theme) {
  Rect visible = camera_to_scene_rect(camera, (Rect){0, 0, raster->width, raster->height});
  for (const Wire *wire = scene->wires; wire < scene->wires + scene->n_wires; wire++)
    if (rects_overlap(wire_bounds(wire), visible))
      plot_line(raster, camera_to_viewport(camera, wire->from),
                camera_to_viewport(camera, wire->to));
  for (const Box *box = scene->boxes; box < scene->boxes + scene->n_boxes; box++)
    if (rects_overlap(box->rect, visible))
      plot_rect(raster, camera_to_viewport_rect(camera, box->rect),
                box_colour_from_afar(theme, box));
}

void paint_overview(const Pen *pen, const Scene *scene, Camera camera, Rect viewport) {
  cairo_surface_t *image =
      cairo_image_surface_create(CAIRO_FORMAT_ARGB32, (int)viewport.width, (int)viewport.height);
  Raster raster = {(guint32 *)(gpointer)cairo_image_surface_get_data(image),
                   cairo_image_surface_get_width(image), cairo_image_surface_get_height(image)};
  for (guint32 alpha = 0; alpha <= WIRE_ALPHA; alpha++)
    raster.wire_shades[alpha] = alpha << 24 | colour_mix(0, pen->theme->wire, alpha / 255.0);
  plot_scene(&raster, scene,
             (Camera){round(camera.x) - viewport.x, round(camera.y) - viewport.y, camera.scale},
             pen->theme);
  cairo_surface_mark_dirty(image);
  cairo_set_source_surface(pen->cr, image, viewport.x, viewport.y);
  cairo_paint(pen->cr);
  cairo_surface_destroy(image);
}
