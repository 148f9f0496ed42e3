/* Every numbering that tinygrad's enums have had from release 0.11 to August 2026. */
#pragma once

#include <glib.h>

typedef enum { ENUM_OPS, ENUM_AXIS_TYPE, ENUM_ADDRESS_SPACE, N_ENUM_KINDS } EnumKind;

typedef struct {
  GPtrArray *names;            /* of the values from 1 up */
  guint32 first_day, last_day; /* Julian */
} Numbering;

/* Numbering, oldest first. */
GArray *enum_history(EnumKind kind);
const char *enum_class_name(EnumKind kind);
