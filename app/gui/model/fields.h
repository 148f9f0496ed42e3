/* Reads the JSON of reports. A saved trace brings some of it, so a field may be missing or of any
 * type, and `object` may be NULL. */
#pragma once

#include <json-glib/json-glib.h>

#include "core/trace/trace.h"

gboolean field_exists(JsonObject *object, const char *key);
/* Empty unless it is a string. */
const char *field_text(JsonObject *object, const char *key);
/* 0 unless it is a number. */
gdouble field_number(JsonObject *object, const char *key);
/* A step, a node or an offset; TRACE_NONE unless it is one. */
guint32 field_index(JsonObject *object, const char *key);
gboolean field_is_true(JsonObject *object, const char *key);
JsonObject *field_object(JsonObject *object, const char *key);

/* Of an array; 0 for anything else. */
guint field_length(JsonObject *object, const char *key);
/* An element below that length, or NULL unless it is an object. */
JsonObject *field_item(JsonObject *object, const char *key, guint index);
/* An element below that length, or TRACE_NONE unless it is an index. */
guint32 field_item_index(JsonObject *object, const char *key, guint index);

/* A report's file or a trace's attachment as valid text; NULL if it is NULL or empty. Free it. */
char *bytes_to_text(GBytes *bytes);

/* A report that the trace keeps as an attachment, or NULL. Unref it. */
JsonObject *fields_attached(Trace *trace, const char *key);
