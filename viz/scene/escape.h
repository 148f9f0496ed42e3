/* Makes a user's text safe for the place where it is going. */
#pragma once

#include <glib.h>

/* A quoted JSON string, or `null`. */
void append_json_string(GString *out, const char *text);

/* On one line, with no character that a terminal or a text renderer would act on. */
void append_printable(GString *out, const char *text);

/* `null` for TRACE_NONE. Far quicker than printf. */
void append_json_number(GString *out, guint32 number);
