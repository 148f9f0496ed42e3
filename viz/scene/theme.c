#include "viz/scene/theme.h"

/* Green and red are kept for the change, so no family has them. */
static const Theme LIGHT = {
    .background = 0xfafafa,
    .card = 0xffffff,
    .border = 0xa9adb5,
    .wire = 0x7b818c,
    .ink = 0x1d2026,
    .muted = 0x565c68,
    .accent = 0x1a64c8,
    .added = 0x15803d,
    .removed = 0xc01c28,
    .families = {0xe9e9ec, 0xfbf0bd, 0xe6ecf3, 0xcfe0fb, 0xbfe6f5, 0xd0f0e8, 0xe6dbfa, 0xffd9b8,
                 0xe4dcd3},
};

static const Theme DARK = {
    .background = 0x1e1e1e,
    .card = 0x2a2b2e,
    .border = 0x62666e,
    .wire = 0x8d939e,
    .ink = 0xf1f2f4,
    .muted = 0xb9bec8,
    .accent = 0x82b4f2,
    .added = 0x62d68b,
    .removed = 0xff7b72,
    .families = {0x3d3e42, 0x524a22, 0x39424e, 0x2b426b, 0x1f4d60, 0x214d45, 0x483969, 0x653f1e,
                 0x4a423a},
};

const Theme *theme_get(gboolean dark) {
  return dark ? &DARK : &LIGHT;
}

const char *family_name(Family family) {
  static const char *const NAMES[N_FAMILIES] = {"other",  "arithmetic",  "index",
                                                "buffer", "load, store", "shape",
                                                "lanes",  "reduction",   "control"};
  return NAMES[family];
}

Colour theme_mark_colour(const Theme *theme, Mark mark) {
  if (mark == MARK_NONE)
    return theme->border;
  return mark == MARK_ADDED || mark == MARK_RESULT ? theme->added : theme->removed;
}

const char *mark_name(Mark mark) {
  static const char *const NAMES[] = {"", "added", "removed", "result", "matched"};
  return NAMES[mark];
}

Colour colour_mix(Colour a, Colour b, gdouble amount) {
  Colour mixed = 0;
  for (guint shift = 0; shift < 24; shift += 8) {
    gdouble from = (a >> shift) & 0xff, to = (b >> shift) & 0xff;
    mixed |= (Colour)(from + (to - from) * amount) << shift;
  }
  return mixed;
}
