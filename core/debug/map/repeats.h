/* Stretches of a sequence that repeat back to back. */
#pragma once

#include "core/debug/map/map.h"

/* A list of MapRepeat, as the map has it. */
GArray *find_repeats(const guint64 *symbols, guint32 count);
