#include "viz/scene/theme.h"

#include <string.h>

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

/* Each op has a space on both sides. */
static const struct {
  const char *name, *ops;
} FAMILIES[N_FAMILIES] = {
    [FAMILY_OTHER] = {"other", ""},
    [FAMILY_ARITHMETIC] = {"arithmetic",
                           " ADD MUL WHERE CAST CMPLT CMPNE CMPEQ AND OR XOR MAX MIN FLOORDIV "
                           "FLOORMOD CDIV CMOD IDIV MOD FDIV SHL SHR SUB NEG POW MULACC EXP2 LOG2 "
                           "SIN SQRT RECIPROCAL RECIP TRUNC THREEFRY BITCAST "},
    [FAMILY_INDEX] = {"index", " CONST VCONST RANGE SPECIAL DEFINE_VAR BIND "},
    [FAMILY_BUFFER] = {"buffer", " INDEX BUFFER DEFINE_GLOBAL DEFINE_LOCAL DEFINE_REG DEFINE_ACC "
                                 "PARAM AFTER PTRCAT BUFFER_VIEW GETADDR "},
    [FAMILY_ACCESS] = {"load, store",
                       " LOAD STORE ASSIGN ELEMENT CONTIGUOUS COPY BUFFERIZE STAGE "},
    [FAMILY_SHAPE] = {"shape", " VIEW RESHAPE EXPAND PAD SHRINK PERMUTE FLIP VALID "},
    [FAMILY_LANES] = {"lanes", " GEP VECTORIZE STACK CAT VCAT UNROLL CONTRACT "},
    [FAMILY_REDUCTION] = {"reduction", " REDUCE REDUCE_AXIS WMMA ALLREDUCE "},
    [FAMILY_CONTROL] = {"control", " END SINK GROUP IF ENDIF BARRIER NOOP LINEAR ENDRANGE KERNEL "
                                   "CALL FUNCTION PROGRAM BLOCK BLOCKSTART BLOCKEND BLOCKFINAL "},
};

const Theme *theme_get(gboolean dark) {
  return dark ? &DARK : &LIGHT;
}

Family family_of_op(const char *op) {
  char word[24] = " ";
  gsize length = strlen(op);
  if (length + 3 > sizeof word)
    return FAMILY_OTHER;
  memcpy(word + 1, op, length);
  word[length + 1] = ' ';
  for (Family family = 0; family < N_FAMILIES; family++)
    if (strstr(FAMILIES[family].ops, word) != NULL)
      return family;
  return FAMILY_OTHER;
}

const char *family_name(Family family) {
  return FAMILIES[family].name;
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
