/* A trace as JSON: our export, or what another rewrite engine wrote. docs/trace-format.md defines
 * it, and viz/export/json.c writes it. */
#pragma once

#include "core/trace/trace.h"

enum { TRACE_JSON_VERSION = 1 };

/* The words for each PassOrder and each Promise, then NULL. */
extern const char *const PASS_ORDER_NAMES[], *const PROMISE_NAMES[];

gboolean trace_json_recognize(GBytes *bytes);
/* An error starts with the name, the line and the column. The trace comes back finished. */
Trace *trace_json_decode(const char *name, GBytes *bytes, GError **error);
