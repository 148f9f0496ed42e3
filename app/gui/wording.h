/* Fits text that was written for a terminal to the window. */
#pragma once

#include "core/trace/trace.h"
#include "viz/scene/units.h"

/* A kernel's name comes after its number. Free it. */
char *wording_group(const TraceGroup *group);

/* "s", unless `count` is 1. */
const char *wording_plural(guint count);

/* The first line, and how many more there are. Free it. */
char *wording_first_line(const char *text);

/* With each pair of backticks turned into quotation marks. Free it. */
char *wording_quote(const char *text);

/* The GtkSourceView language of a kernel's text, which may be IR. */
const char *wording_language_of(const char *kernel);
