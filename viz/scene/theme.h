/* The colours of pictures, light and dark, and the families of ops that they stand for. */
#pragma once

#include "viz/scene/subject.h"

/* 0xRRGGBB */
typedef guint32 Colour;

typedef enum {
  FAMILY_OTHER, /* ops that we do not know */
  FAMILY_ARITHMETIC,
  FAMILY_INDEX, /* constants, counters and arithmetic on them */
  FAMILY_BUFFER,
  FAMILY_ACCESS,
  FAMILY_SHAPE,
  FAMILY_LANES,
  FAMILY_REDUCTION,
  FAMILY_CONTROL,
  N_FAMILIES,
} Family;

typedef struct {
  Colour background, card, border, wire, ink, muted, accent, added, removed;
  Colour families[N_FAMILIES];
} Theme;

const Theme *theme_get(gboolean dark);

/* Knows our ops and those of each tinygrad release. */
Family family_of_op(const char *op);
const char *family_name(Family family);

/* The plain border's colour for MARK_NONE. */
Colour theme_mark_colour(const Theme *theme, Mark mark);
const char *mark_name(Mark mark);

/* `a`, moved the fraction `amount` of the way to `b`. */
Colour colour_mix(Colour a, Colour b, gdouble amount);
