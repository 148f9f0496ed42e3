#include "backends/runtime/listing.h"

Listing *listing_new(void) {
  Listing *listing = g_new(Listing, 1);
  *listing = (Listing){g_string_new(NULL), g_array_new(FALSE, FALSE, sizeof(gint))};
  return listing;
}

void listing_free(Listing *listing) {
  if (listing == NULL)
    return;
  g_string_free(listing->text, TRUE);
  g_array_unref(listing->origins);
  g_free(listing);
}

void listing_add(Listing *listing, gint origin, const char *format, ...) {
  gsize start = listing->text->len;
  va_list arguments;
  va_start(arguments, format);
  g_string_append_vprintf(listing->text, format, arguments);
  va_end(arguments);
  g_string_append_c(listing->text, '\n');
  for (gsize at = start; at < listing->text->len; at++)
    if (listing->text->str[at] == '\n')
      g_array_append_val(listing->origins, origin);
}
