/* The colours of pictures, light and dark, and the families of ops that they stand for. */
#pragma once

#include "viz/scene/subject.h"

/* 0xRRGGBB */
typedef guint32 Colour;

typedef struct {
  Colour background, card, border, wire, ink, muted, accent, added, removed;
  Colour families[N_FAMILIES];
} Theme;

const Theme *theme_get(gboolean dark);

const char *family_name(Family family);

/* The plain border's colour for MARK_NONE. */
Colour theme_mark_colour(const Theme *theme, Mark mark);
const char *mark_name(Mark mark);

/* `a`, moved the fraction `amount` of the way to `b`. */
Colour colour_mix(Colour a, Colour b, gdouble amount);
