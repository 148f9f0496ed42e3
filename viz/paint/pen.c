#include "viz/paint/pen.h"

#include <pango/pangocairo.h>

#include "viz/scene/escape.h"

/* Fonts are measured at this size, where rounding does not show. */
enum { PROBE_SIZE = 100 };
/* From the middle of a line of text down to its baseline. */
enum { BASELINE = 4 };
/* The width of a letter in most monospace fonts, as a fraction of the font's size. */
#define USUAL_ADVANCE 0.6

/* What labels use beyond ASCII. */
#define SIGNS "×…"

typedef struct {
  PangoFontDescription *description;
  cairo_font_face_t *face; /* NULL if the system has no font at all */
  gdouble size;
  gboolean has_signs;
} Font;

struct Typeface {
  Font fonts[N_TEXT_STYLES];
  cairo_font_options_t *options;
  PangoLayout *layout;
};

static gdouble cell_width(TextStyle style) {
  return style == TEXT_SMALL ? SMALL_CELL_WIDTH : CELL_WIDTH;
}

gdouble text_width(TextStyle style, const char *text) {
  return cell_width(style) * text_columns(text);
}

static gboolean has_signs(PangoFont *font) {
  const char *sign = SIGNS;
  while (*sign != '\0' && pango_font_has_char(font, g_utf8_get_char(sign)))
    sign = g_utf8_next_char(sign);
  return *sign == '\0';
}

static Font load_font(PangoContext *context, TextStyle style) {
  Font font = {
      pango_font_description_from_string(style == TEXT_BOLD ? "Monospace Bold" : "Monospace"), NULL,
      cell_width(style) / USUAL_ADVANCE};
  pango_font_description_set_absolute_size(font.description, PROBE_SIZE * PANGO_SCALE);
  g_autoptr(PangoFont) probe = pango_context_load_font(context, font.description);
  cairo_scaled_font_t *scaled =
      probe == NULL ? NULL : pango_cairo_font_get_scaled_font(PANGO_CAIRO_FONT(probe));
  if (scaled != NULL) {
    cairo_text_extents_t extents;
    cairo_scaled_font_text_extents(scaled, "M", &extents);
    font.face = cairo_font_face_reference(cairo_scaled_font_get_font_face(scaled));
    font.has_signs = has_signs(probe);
    font.size = cell_width(style) * PROBE_SIZE / MAX(extents.x_advance, 0.5 * PROBE_SIZE);
  }
  pango_font_description_set_absolute_size(font.description, font.size * PANGO_SCALE);
  return font;
}

Typeface *typeface_new(void) {
  Typeface *typeface = g_new(Typeface, 1);
  typeface->options = cairo_font_options_create();
  cairo_font_options_set_hint_metrics(typeface->options, CAIRO_HINT_METRICS_OFF);
  cairo_font_options_set_hint_style(typeface->options, CAIRO_HINT_STYLE_SLIGHT);
  cairo_font_options_set_antialias(typeface->options, CAIRO_ANTIALIAS_GRAY);
  PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
  pango_cairo_context_set_font_options(context, typeface->options);
  pango_context_set_round_glyph_positions(context, FALSE);
  for (TextStyle style = 0; style < N_TEXT_STYLES; style++)
    typeface->fonts[style] = load_font(context, style);
  typeface->layout = pango_layout_new(context);
  pango_layout_set_auto_dir(typeface->layout, FALSE);
  g_object_unref(context);
  return typeface;
}

void typeface_free(Typeface *typeface) {
  for (TextStyle style = 0; style < N_TEXT_STYLES; style++) {
    pango_font_description_free(typeface->fonts[style].description);
    cairo_font_face_destroy(typeface->fonts[style].face);
  }
  cairo_font_options_destroy(typeface->options);
  g_object_unref(typeface->layout);
  g_free(typeface);
}

void pen_colour(const Pen *pen, Colour colour) {
  cairo_set_source_rgba(pen->cr, (colour >> 16) / 255.0, (colour >> 8 & 0xff) / 255.0,
                        (colour & 0xff) / 255.0, pen->opacity);
}

static void add_rounded_path(const Pen *pen, Rect rect, gdouble radius) {
  cairo_t *cr = pen->cr;
  gdouble left = rect.x + radius, right = rect.x + rect.width - radius;
  gdouble top = rect.y + radius, bottom = rect.y + rect.height - radius;
  if (radius <= 0) {
    cairo_rectangle(cr, rect.x, rect.y, rect.width, rect.height);
    return;
  }
  cairo_new_sub_path(cr);
  cairo_arc(cr, right, top, radius, -G_PI_2, 0);
  cairo_arc(cr, right, bottom, radius, 0, G_PI_2);
  cairo_arc(cr, left, bottom, radius, G_PI_2, G_PI);
  cairo_arc(cr, left, top, radius, G_PI, G_PI + G_PI_2);
  cairo_close_path(cr);
}

void pen_fill(const Pen *pen, Rect rect, gdouble radius, Colour colour) {
  pen_colour(pen, colour);
  add_rounded_path(pen, rect, radius);
  cairo_fill(pen->cr);
}

void pen_outline(const Pen *pen, Rect rect, gdouble radius, Colour colour, gdouble width,
                 gboolean dashed) {
  pen_colour(pen, colour);
  add_rounded_path(pen, rect_grown(rect, -width / 2), radius - width / 2);
  cairo_set_line_width(pen->cr, width);
  cairo_set_dash(pen->cr, (const gdouble[]){6, 3}, dashed ? 2 : 0, 0);
  cairo_stroke(pen->cr);
  cairo_set_dash(pen->cr, NULL, 0, 0);
}

/* Pango finds fonts for other scripts. Those need not keep to the grid, so squeeze what is wider.
 */
static void show_shaped(const Pen *pen, TextStyle style, const char *text) {
  PangoLayout *layout = pen->typeface->layout;
  pango_layout_set_font_description(layout, pen->typeface->fonts[style].description);
  pango_layout_set_text(layout, text, -1);
  int width = 0;
  pango_layout_get_size(layout, &width, NULL);
  gdouble room = MAX(text_width(style, text), 1) * PANGO_SCALE;
  cairo_save(pen->cr);
  if (width > room * 1.01)
    cairo_scale(pen->cr, room / width, 1);
  pango_cairo_show_layout_line(pen->cr, pango_layout_get_line_readonly(layout, 0));
  cairo_restore(pen->cr);
}

/* Shaping costs ten times as much as drawing. */
static gboolean needs_shaping(const Font *font, const char *text) {
  for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at))
    if ((guchar)*at >= 0x80 &&
        (!font->has_signs || g_utf8_strchr(SIGNS, -1, g_utf8_get_char(at)) == NULL))
      return TRUE;
  return FALSE;
}

static void append_length(GString *out, const char *attribute, gdouble length) {
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  g_string_append_printf(out, " %s=\"%s\"", attribute,
                         g_ascii_formatd(number, sizeof number, "%.2f", length));
}

/* `textLength` keeps it to the grid in whatever font the reader has. */
static void add_svg_text(const Pen *pen, Point at, TextStyle style, Colour colour,
                         const char *text) {
  GString *out = pen->svg_text;
  Point start = {at.x, at.y + BASELINE}, scale = {1, 0};
  cairo_user_to_device(pen->cr, &start.x, &start.y);
  cairo_user_to_device_distance(pen->cr, &scale.x, &scale.y);
  g_autoptr(GString) printable = g_string_new(NULL);
  append_printable(printable, text);
  g_autofree char *escaped = g_markup_escape_text(printable->str, -1);
  g_string_append(out, "<text");
  append_length(out, "x", start.x);
  append_length(out, "y", start.y);
  append_length(out, "font-size", scale.x * cell_width(style) / USUAL_ADVANCE);
  append_length(out, "textLength", scale.x * text_width(style, text));
  g_string_append_printf(
      out, " lengthAdjust=\"spacingAndGlyphs\" fill=\"#%06x\"%s xml:space=\"preserve\">%s</text>\n",
      colour, style == TEXT_BOLD ? " font-weight=\"bold\"" : "", escaped);
}

static void draw_text(const Pen *pen, Point at, TextStyle style, Colour colour, const char *text) {
  const Font *font = &pen->typeface->fonts[style];
  if (font->face == NULL)
    return;
  pen_colour(pen, colour);
  cairo_move_to(pen->cr, at.x, at.y + BASELINE);
  if (!needs_shaping(font, text)) {
    cairo_set_font_options(pen->cr, pen->typeface->options);
    cairo_set_font_face(pen->cr, font->face);
    cairo_set_font_size(pen->cr, font->size);
    cairo_show_text(pen->cr, text);
  } else {
    show_shaped(pen, style, text);
  }
  cairo_new_path(pen->cr);
}

void pen_text(const Pen *pen, Point at, TextStyle style, Colour colour, const char *text) {
  if (*text != '\0')
    (pen->svg_text != NULL ? add_svg_text : draw_text)(pen, at, style, colour, text);
}
