#include <adwaita.h>
#include <math.h>

#include "app/gui/graph/private.h"

enum {
  LEGEND_PADDING = 6,
  MINIMAP_SIDE = 170,
  SMALL_MINIMAP_SIDE = 100,
  MIN_MINIMAP_SIDE = 48,
  MINIMAP_MARGIN = 12
};

static Rect widget_rect(UopvizGraphView *self) {
  return (Rect){0, 0, gtk_widget_get_width(GTK_WIDGET(self)),
                gtk_widget_get_height(GTK_WIDGET(self))};
}

/* The legend */

gdouble graph_view_legend_height(UopvizGraphView *self, int width) {
  if (!self->shows_legend)
    return 0;
  return paint_legend(&(Pen){0}, width - 4 * LEGEND_PADDING).y + 2 * LEGEND_PADDING;
}

static void draw_legend(UopvizGraphView *self, const Pen *pen) {
  Rect all = widget_rect(self);
  pen_fill(pen, (Rect){0, 0, all.width, self->viewport.y}, 0, pen->theme->background);
  pen_fill(pen, (Rect){0, self->viewport.y - 1, all.width, 1}, 0,
           colour_mix(pen->theme->background, pen->theme->border, 0.5));
  cairo_save(pen->cr);
  cairo_translate(pen->cr, 2 * LEGEND_PADDING, LEGEND_PADDING);
  paint_legend(pen, all.width - 4 * LEGEND_PADDING);
  cairo_restore(pen->cr);
}

/* The minimap */

/* A graph may be a hundred times as tall as it is wide, so the map need not keep its shape. */
gboolean graph_view_minimap_rect(UopvizGraphView *self, Rect *rect) {
  const Scene *scene = self->scene;
  if (scene == NULL || !self->shown.whole ||
      (scene->width * self->camera.scale <= self->viewport.width &&
       scene->height * self->camera.scale <= self->viewport.height))
    return FALSE;
  gdouble side = self->viewport.width < 4 * MINIMAP_SIDE ? SMALL_MINIMAP_SIDE : MINIMAP_SIDE;
  gdouble scale = side / MAX(scene->width, scene->height);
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

static cairo_surface_t *make_minimap(UopvizGraphView *self, const Theme *theme, Rect map) {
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

static void draw_minimap(UopvizGraphView *self, const Pen *pen, Rect map) {
  if (self->minimap == NULL)
    self->minimap = make_minimap(self, pen->theme, map);
  pen_fill(pen, rect_grown(map, 5), 5, pen->theme->card);
  pen_outline(pen, rect_grown(map, 5), 5, pen->theme->border, 1, FALSE);
  cairo_set_source_surface(pen->cr, self->minimap, map.x, map.y);
  cairo_paint(pen->cr);
  Rect seen = on_map(self->scene, map, camera_to_scene_rect(self->camera, self->viewport), 6);
  if (rects_overlap(seen, map))
    pen_outline(pen, rect_common(seen, rect_grown(map, 2)), 0, pen->theme->accent, 1.5, FALSE);
}

/* All of it */

static void draw_overlays(UopvizGraphView *self, const Pen *pen) {
  Rect map;
  if (graph_view_minimap_rect(self, &map))
    draw_minimap(self, pen, map);
  Pen faint = *pen;
  faint.opacity = 0.85;
  if (self->is_late && !graph_view_is_current(self))
    pen_fill(&faint, widget_rect(self), 0, pen->theme->background);
  if (self->shows_legend && self->trace != NULL)
    draw_legend(self, pen);
  faint.opacity = 0.5;
  if (gtk_widget_has_visible_focus(GTK_WIDGET(self)))
    pen_outline(&faint, widget_rect(self), 0, pen->theme->accent, 2, FALSE);
}

void graph_view_render(UopvizGraphView *self, cairo_t *cr, gboolean with_overlays) {
  gboolean is_dark = adw_style_manager_get_dark(adw_style_manager_get_default());
  Pen pen = {cr, self->typeface, theme_get(is_dark), 1};
  pen_fill(&pen, widget_rect(self), 0, pen.theme->background);
  PaintOptions options = {.camera = self->camera,
                          .viewport = widget_rect(self),
                          .selection = self->interest.selection,
                          .hovered_row = with_overlays ? self->hovered_row : NULL,
                          .transition = with_overlays ? self->transition : NULL,
                          .progress = self->progress};
  if (self->scene != NULL)
    paint_scene(&pen, self->scene, &options);
  if (with_overlays)
    draw_overlays(self, &pen);
}

GdkTexture *uopviz_graph_view_picture(UopvizGraphView *self) {
  GtkWidget *widget = GTK_WIDGET(self);
  int scale = MAX(2, gtk_widget_get_scale_factor(widget));
  int width = scale * gtk_widget_get_width(widget), height = scale * gtk_widget_get_height(widget);
  if (!graph_view_is_current(self) || width == 0 || height == 0)
    return NULL;
  int stride = cairo_format_stride_for_width(CAIRO_FORMAT_ARGB32, width);
  guchar *pixels = g_malloc0_n((gsize)height, (gsize)stride);
  g_autoptr(GBytes) bytes = g_bytes_new_take(pixels, (gsize)height * (gsize)stride);
  cairo_surface_t *surface =
      cairo_image_surface_create_for_data(pixels, CAIRO_FORMAT_ARGB32, width, height, stride);
  cairo_t *cr = cairo_create(surface);
  cairo_scale(cr, scale, scale);
  graph_view_render(self, cr, FALSE);
  cairo_destroy(cr);
  cairo_surface_destroy(surface);
  return gdk_memory_texture_new(width, height, GDK_MEMORY_DEFAULT, bytes, (gsize)stride);
}
