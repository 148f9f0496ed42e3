/* Putting a user's text into a GVariant, whose strings must be valid UTF-8. */
#pragma once

#include <glib.h>

/* Floating. Bytes that are not UTF-8 become U+FFFD. */
static inline GVariant *text_variant(const char *text) {
  return g_variant_new_take_string(g_utf8_make_valid(text, -1));
}
