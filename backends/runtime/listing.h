/* Generated text whose lines know the instruction that they came from. */
#pragma once

#include <glib.h>

enum { NO_ORIGIN = -1 };

typedef struct {
  GString *text;   /* each line ends in a newline */
  GArray *origins; /* gint for each line: a position in the LINEAR's sources, or NO_ORIGIN */
} Listing;

Listing *listing_new(void);
void listing_free(Listing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_free)

/* Adds a line, or several if the text has newlines in it. */
void listing_add(Listing *listing, gint origin, const char *format, ...) G_GNUC_PRINTF(3, 4);
