/* A step, written up for a bug report. */
#pragma once

#include "core/trace/trace.h"

/* Its pass, its rule and what it changed. Free it. */
char *markdown_of_step(const Trace *trace, guint32 step, const char *title);
