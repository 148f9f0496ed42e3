#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>

#include "core/base/error.h"
#include "viz/compose/compose.h"
#include "viz/export/formats.h"
#include "viz/paint/paint.h"

enum { LAYOUT_DEADLINE_MS = 10000 };
enum { MARGIN = 16, LINE_HEIGHT = 20, MIN_WIDTH = 640, MAX_LEGEND_WIDTH = 900 };
/* Cairo's limit on an image, the limit of most PDF readers, and 160 MB of pixels. */
enum { MAX_IMAGE_SIDE = 32000, MAX_PAGE_SIDE = 14400, MAX_IMAGE_PIXELS = 40 * 1000 * 1000 };

/* An image at less than this scale cannot be read. */
#define MIN_IMAGE_SCALE 0.75

/* From the top: the caption, any notice, the scene and the legend. */
typedef struct {
  const Scene *scene;
  const char *caption;
  gdouble width, height;
  gdouble scene_top, legend_width;
} Sheet;

static Sheet plan_sheet(const Scene *scene, const char *caption) {
  gdouble text = MAX(text_width(TEXT_BOLD, caption),
                     scene->notice != NULL ? text_width(TEXT_PLAIN, scene->notice) : 0);
  gdouble width = MAX(MIN_WIDTH, MAX(scene->width, text));
  Sheet sheet = {.scene = scene,
                 .caption = caption,
                 .width = width + 2 * MARGIN,
                 .scene_top = MARGIN + LINE_HEIGHT * (scene->notice != NULL ? 2 : 1),
                 .legend_width = MIN(width, MAX_LEGEND_WIDTH)};
  sheet.height =
      sheet.scene_top + scene->height + paint_legend(&(Pen){0}, sheet.legend_width).y + 2 * MARGIN;
  return sheet;
}

static gdouble scale_for(const Sheet *sheet, ExportFormat format) {
  gdouble side = MAX(sheet->width, sheet->height);
  if (format == EXPORT_SVG)
    return 1;
  if (format == EXPORT_PDF)
    return MIN(0.75, MAX_PAGE_SIDE / side);
  gdouble most = MIN(MAX_IMAGE_SIDE / side, sqrt(MAX_IMAGE_PIXELS / sheet->width / sheet->height));
  return most >= 4 ? 2 : MIN(most, 1);
}

static void paint_sheet(cairo_t *cr, const Sheet *sheet, const Theme *theme, GString *svg_text) {
  g_autoptr(Typeface) typeface = typeface_new();
  const Scene *scene = sheet->scene;
  Pen pen = {cr, typeface, theme, 1, svg_text};
  pen_colour(&pen, theme->background);
  cairo_paint(cr);
  pen_text(&pen, (Point){MARGIN, MARGIN + 4}, TEXT_BOLD, theme->ink, sheet->caption);
  if (scene->notice != NULL)
    pen_text(&pen, (Point){MARGIN, MARGIN + 4 + LINE_HEIGHT}, TEXT_PLAIN, theme->muted,
             scene->notice);
  PaintOptions options = {.camera = {(sheet->width - scene->width) / 2, sheet->scene_top, 1},
                          .viewport = {0, 0, sheet->width, sheet->height},
                          .selection = TRACE_NONE};
  paint_scene(&pen, scene, &options);
  cairo_translate(cr, MARGIN, sheet->scene_top + scene->height + MARGIN);
  paint_legend(&pen, sheet->legend_width);
}

static cairo_status_t append_bytes(void *out, const unsigned char *data, unsigned length) {
  g_string_append_len(out, (const char *)data, length);
  return CAIRO_STATUS_SUCCESS;
}

static cairo_surface_t *create_surface(GString *out, ExportFormat format, Point size) {
  if (format == EXPORT_PNG)
    return cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)ceil(size.x), (int)ceil(size.y));
  if (format == EXPORT_PDF)
    return cairo_pdf_surface_create_for_stream(append_bytes, out, size.x, size.y);
  cairo_surface_t *surface = cairo_svg_surface_create_for_stream(append_bytes, out, size.x, size.y);
  cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PX);
  return surface;
}

/* Over all that Cairo has drawn, at the end of its document. */
static void insert_svg_text(GString *out, GString *text) {
  g_string_prepend(text,
                   "<g font-family=\"'DejaVu Sans Mono', Menlo, 'Liberation Mono', monospace\">\n");
  g_string_append(text, "</g>\n");
  g_string_insert(out, g_strrstr(out->str, "</svg>") - out->str, text->str);
}

static gboolean write_sheet(GString *out, const Sheet *sheet, const ExportOptions *options,
                            GError **error) {
  gdouble scale = scale_for(sheet, options->format);
  cairo_surface_t *surface =
      create_surface(out, options->format, (Point){sheet->width * scale, sheet->height * scale});
  cairo_t *cr = cairo_create(surface);
  cairo_scale(cr, scale, scale);
  g_autoptr(GString) svg_text = options->format == EXPORT_SVG ? g_string_new(NULL) : NULL;
  paint_sheet(cr, sheet, theme_get(options->dark), svg_text);
  cairo_status_t status = cairo_status(cr);
  cairo_destroy(cr);
  if (status == CAIRO_STATUS_SUCCESS && options->format == EXPORT_PNG)
    status = cairo_surface_write_to_png_stream(surface, append_bytes, out);
  cairo_surface_finish(surface);
  if (status == CAIRO_STATUS_SUCCESS)
    status = cairo_surface_status(surface);
  cairo_surface_destroy(surface);
  if (status == CAIRO_STATUS_SUCCESS && svg_text != NULL)
    insert_svg_text(out, svg_text);
  return status == CAIRO_STATUS_SUCCESS ||
         fail(error, ERROR_RUN, "cannot draw the picture: %s", cairo_status_to_string(status));
}

static Scene *compose(Trace *trace, const ExportOptions *options, gboolean whole) {
  SceneRequest request = {.step = options->step,
                          .whole = whole,
                          .selection = TRACE_NONE,
                          .deadline_ms = LAYOUT_DEADLINE_MS};
  return scene_compose(trace, &request, options->layout, NULL);
}

gboolean export_picture(GString *out, Trace *trace, const ExportOptions *options, char **warning,
                        GError **error) {
  g_autofree char *caption = export_caption(trace, options);
  g_autoptr(Scene) scene = compose(trace, options, !options->focus);
  Sheet sheet = plan_sheet(scene, caption);
  if (options->format == EXPORT_PNG && scale_for(&sheet, EXPORT_PNG) < MIN_IMAGE_SCALE) {
    scene_unref(scene);
    scene = compose(trace, options, FALSE);
    scene->notice = "Showing only the change: the graph is too large for a PNG; try SVG";
    sheet = plan_sheet(scene, caption);
  }
  if (warning != NULL && scene->notice != NULL)
    *warning = g_strdup(scene->notice);
  return write_sheet(out, &sheet, options, error);
}
