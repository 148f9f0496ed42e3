#include <adwaita.h>
#include <math.h>

#include "app/gui/graph/scene_view.h"

enum {
  LEGEND_PADDING = 6,
  MINIMAP_SIDE = 170,
  SMALL_MINIMAP_SIDE = 100,
  MIN_MINIMAP_SIDE = 48,
  MINIMAP_MARGIN = 12,
  MINIMAP_FRAME = 5,
};

static Rect widget_rect(UopvizSceneView *self) {
  return (Rect){0, 0, gtk_widget_get_width(GTK_WIDGET(self)),
                gtk_widget_get_height(GTK_WIDGET(self))};
}

static const Theme *current_theme(void) {
  return theme_get(adw_style_manager_get_dark(adw_style_manager_get_default()));
}

static graphene_rect_t to_graphene(Rect rect) {
  return GRAPHENE_RECT_INIT((float)rect.x, (float)rect.y, (float)rect.width, (float)rect.height);
}

static GdkRGBA to_rgba(Colour colour, float alpha) {
  return (GdkRGBA){(float)(colour >> 16) / 255, (float)(colour >> 8 & 0xff) / 255,
                   (float)(colour & 0xff) / 255, alpha};
}

/* GTK clears, draws and copies the whole of `bounds` in software, so each part asks for no more
 * than it needs. Destroy the pen's `cr` when done. */
static Pen pen_over(UopvizSceneView *self, GtkSnapshot *snapshot, Rect bounds) {
  graphene_rect_t area = to_graphene(bounds);
  return (Pen){gtk_snapshot_append_cairo(snapshot, &area), self->typeface, current_theme(), 1};
}

/* The legend */

gdouble scene_view_legend_height(UopvizSceneView *self, int width) {
  if (!self->shows_legend)
    return 0;
  return paint_legend(&(Pen){0}, width - 4 * LEGEND_PADDING).y + 2 * LEGEND_PADDING;
}

static void snapshot_legend(UopvizSceneView *self, GtkSnapshot *snapshot) {
  Rect band = {0, 0, widget_rect(self).width, self->viewport.y};
  Pen pen = pen_over(self, snapshot, band);
  pen_fill(&pen, band, 0, pen.theme->background);
  pen_fill(&pen, (Rect){0, band.height - 1, band.width, 1}, 0,
           colour_mix(pen.theme->background, pen.theme->border, 0.5));
  cairo_translate(pen.cr, 2 * LEGEND_PADDING, LEGEND_PADDING);
  paint_legend(&pen, band.width - 4 * LEGEND_PADDING);
  cairo_destroy(pen.cr);
}

/* The minimap */

static int minimap_side(gdouble width) {
  return width < 4 * MINIMAP_SIDE ? SMALL_MINIMAP_SIDE : MINIMAP_SIDE;
}

int scene_view_minimap_room(int width) {
  return minimap_side(width) + MINIMAP_MARGIN + MINIMAP_FRAME;
}

/* A graph may be a hundred times as tall as it is wide, so the map need not keep its shape. */
gboolean scene_view_minimap_rect(UopvizSceneView *self, Rect *rect) {
  const Scene *scene = self->scene;
  if (scene == NULL || !self->has_minimap ||
      (scene->width * self->camera.scale <= self->viewport.width &&
       scene->height * self->camera.scale <= self->viewport.height))
    return FALSE;
  gdouble scale = minimap_side(self->viewport.width) / MAX(scene->width, scene->height);
  gdouble width = MAX(MIN_MINIMAP_SIDE, round(scene->width * scale));
  gdouble height = MAX(MIN_MINIMAP_SIDE, round(scene->height * scale));
  *rect = (Rect){self->viewport.width - MINIMAP_MARGIN - width, self->viewport.y + MINIMAP_MARGIN,
                 width, height};
  return TRUE;
}

static Rect on_map(const Scene *scene, Rect map, Rect rect, gdouble least) {
  gdouble across = map.width / scene->width, down = map.height / scene->height;
  gdouble width = MAX(rect.width * across, least), height = MAX(rect.height * down, least);
  return (Rect){map.x + rect_centre(rect).x * across - width / 2,
                map.y + rect_centre(rect).y * down - height / 2, width, height};
}

static cairo_surface_t *make_minimap(UopvizSceneView *self, const Theme *theme, Rect map) {
  int factor = gtk_widget_get_scale_factor(GTK_WIDGET(self));
  cairo_surface_t *surface = cairo_image_surface_create(
      CAIRO_FORMAT_ARGB32, (int)map.width * factor, (int)map.height * factor);
  cairo_surface_set_device_scale(surface, factor, factor);
  Pen pen = {cairo_create(surface), NULL, theme, 1};
  const Scene *scene = self->scene;
  map.x = map.y = 0;
  for (const Box *box = scene->boxes; box < scene->boxes + scene->n_boxes; box++)
    pen_fill(&pen, on_map(scene, map, box->rect, 1), 0, theme->border);
  for (const Box *box = scene->boxes; box < scene->boxes + scene->n_boxes; box++)
    if (box->mark != MARK_NONE)
      pen_fill(&pen, on_map(scene, map, box->rect, box->mark >= MARK_RESULT ? 5 : 2), 0,
               theme_mark_colour(theme, box->mark));
  cairo_destroy(pen.cr);
  return surface;
}

static void snapshot_minimap(UopvizSceneView *self, GtkSnapshot *snapshot, Rect map) {
  Rect frame = rect_grown(map, MINIMAP_FRAME);
  Pen pen = pen_over(self, snapshot, frame);
  if (self->minimap == NULL)
    self->minimap = make_minimap(self, pen.theme, map);
  pen_fill(&pen, frame, MINIMAP_FRAME, pen.theme->card);
  pen_outline(&pen, frame, MINIMAP_FRAME, pen.theme->border, 1, FALSE);
  cairo_set_source_surface(pen.cr, self->minimap, map.x, map.y);
  cairo_paint(pen.cr);
  Rect seen = on_map(self->scene, map, camera_to_scene_rect(self->camera, self->viewport), 6);
  if (rects_overlap(seen, map))
    pen_outline(&pen, rect_common(seen, rect_grown(map, 2)), 0, pen.theme->accent, 1.5, FALSE);
  cairo_destroy(pen.cr);
}

/* All of it */

static PaintOptions still_options(UopvizSceneView *self) {
  return (PaintOptions){self->camera, widget_rect(self), self->selection};
}

static void snapshot_scene(UopvizSceneView *self, GtkSnapshot *snapshot) {
  PaintOptions options = still_options(self);
  options.hovered_row = self->hovered_row;
  options.transition = self->transition;
  options.progress = self->progress;
  Pen pen = pen_over(self, snapshot, paint_bounds(self->scene, &options));
  paint_scene(&pen, self->scene, &options);
  cairo_destroy(pen.cr);
}

static void snapshot_wash(UopvizSceneView *self, GtkSnapshot *snapshot, float opacity) {
  GdkRGBA colour = to_rgba(current_theme()->background, opacity);
  graphene_rect_t all = to_graphene(widget_rect(self));
  gtk_snapshot_append_color(snapshot, &colour, &all);
}

static void snapshot_focus_ring(UopvizSceneView *self, GtkSnapshot *snapshot) {
  GdkRGBA colour = to_rgba(current_theme()->accent, 0.5f);
  gtk_snapshot_append_border(snapshot, &(GskRoundedRect){to_graphene(widget_rect(self))},
                             (const float[]){2, 2, 2, 2},
                             (const GdkRGBA[]){colour, colour, colour, colour});
}

void scene_view_snapshot(UopvizSceneView *self, GtkSnapshot *snapshot) {
  snapshot_wash(self, snapshot, 1);
  if (self->scene != NULL)
    snapshot_scene(self, snapshot);
  Rect map;
  if (scene_view_minimap_rect(self, &map))
    snapshot_minimap(self, snapshot, map);
  if (self->is_veiled)
    snapshot_wash(self, snapshot, 0.85f);
  if (self->shows_legend && self->scene != NULL)
    snapshot_legend(self, snapshot);
  if (gtk_widget_has_visible_focus(GTK_WIDGET(self)))
    snapshot_focus_ring(self, snapshot);
}

GdkTexture *scene_view_picture(UopvizSceneView *self) {
  GtkWidget *widget = GTK_WIDGET(self);
  int scale = MAX(2, gtk_widget_get_scale_factor(widget));
  int width = scale * gtk_widget_get_width(widget), height = scale * gtk_widget_get_height(widget);
  if (!scene_view_is_current(self) || width == 0 || height == 0)
    return NULL;
  int stride = cairo_format_stride_for_width(CAIRO_FORMAT_ARGB32, width);
  guchar *pixels = g_malloc0_n((gsize)height, (gsize)stride);
  g_autoptr(GBytes) bytes = g_bytes_new_take(pixels, (gsize)height * (gsize)stride);
  cairo_surface_t *surface =
      cairo_image_surface_create_for_data(pixels, CAIRO_FORMAT_ARGB32, width, height, stride);
  Pen pen = {cairo_create(surface), self->typeface, current_theme(), 1};
  PaintOptions options = still_options(self);
  cairo_scale(pen.cr, scale, scale);
  pen_fill(&pen, options.viewport, 0, pen.theme->background);
  paint_scene(&pen, self->scene, &options);
  cairo_destroy(pen.cr);
  cairo_surface_destroy(surface);
  return gdk_memory_texture_new(width, height, GDK_MEMORY_DEFAULT, bytes, (gsize)stride);
}
