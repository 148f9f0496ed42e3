/* JSON, read where it lies. A library would first build a tree many times the size of the trace.
 *
 * The text is checked once, whole. After that a value is only a pointer to its first character,
 * which also says where it is for a message, and nothing below needs to check syntax again. */
#pragma once

#include <glib.h>

/* NULL stands for one that is absent. */
typedef const char *JsonValue;

/* The value that is all of the text. If there is none, gives NULL, and sets `place` and `fault`. */
JsonValue json_text_check(const char *text, gsize size, const char **place, const char **fault);

/* An array's elements, then NULL. */
JsonValue json_text_first(JsonValue array);
JsonValue json_text_next(JsonValue element);

/* Sets `values` to an object's members of these `keys`, which end in NULL. Null counts as absent.
 */
void json_text_members(JsonValue object, const char *const *keys, JsonValue *values);

/* Appends a string's contents. A zero or half of a surrogate pair becomes U+FFFD. */
void json_text_string(JsonValue string, GString *out);
/* Fails unless it is a whole number from 0 up. */
gboolean json_text_count(JsonValue value, guint64 *count);
