/* Cairo, with the shapes and the fixed-grid text that pictures are made of. */
#pragma once

#include <cairo.h>

#include "viz/scene/scene.h"

typedef enum { TEXT_PLAIN, TEXT_BOLD, TEXT_SMALL, N_TEXT_STYLES } TextStyle;

/* The system's monospace font, sized to the grid. For use on the thread that made it. */
typedef struct Typeface Typeface;

Typeface *typeface_new(void);
void typeface_free(Typeface *typeface);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Typeface, typeface_free)

typedef struct {
  cairo_t *cr;
  Typeface *typeface;
  const Theme *theme;
  gdouble opacity;
  /* If set, text is not drawn but added to this as SVG elements, in the surface's coordinates.
   * Cairo's own SVG has only the outlines of letters. */
  GString *svg_text;
} Pen;

void pen_colour(const Pen *pen, Colour colour);
void pen_fill(const Pen *pen, Rect rect, gdouble radius, Colour colour);
/* The line lies just inside `rect`. */
void pen_outline(const Pen *pen, Rect rect, gdouble radius, Colour colour, gdouble width,
                 gboolean dashed);

/* `at` is the middle of the text's left edge. It takes exactly text_width(). */
void pen_text(const Pen *pen, Point at, TextStyle style, Colour colour, const char *text);
gdouble text_width(TextStyle style, const char *text);
