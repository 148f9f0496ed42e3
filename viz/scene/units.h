/* Measurements and types as text for people. */
#pragma once

#include <glib.h>

/* Both give about three significant digits, in any locale: "0.412", "41.2 µs". Free them. */
char *format_number(gdouble number);
char *format_milliseconds(gdouble milliseconds);

/* A type with its lanes set off, as in "index×8". Free it. */
char *format_type(const char *type);
