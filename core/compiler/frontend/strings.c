/* The few operations that the library's methods of strings are built on. */
#include "core/compiler/frontend/interpreter.h"

Object *join_strings(Context *context, const char *separator, Object *const *strings, guint count) {
  g_autoptr(GString) text = g_string_new(NULL);
  Object *shown = NULL;
  gboolean is_approximate = FALSE;
  for (guint i = 0; i < count; i++) {
    if (strings[i]->kind != OBJECT_STRING)
      return reject_kind(context, "a string", strings[i]);
    gsize before = text->len;
    g_string_append(g_string_append(text, i > 0 ? separator : ""), strings[i]->text);
    if (!spend_items(context, text->len - before))
      return NULL;
    shown = strings[i]->receiver != NULL ? strings[i]->receiver : shown;
    is_approximate |= strings[i]->is_approximate;
  }
  return object_new(context, (Object){OBJECT_STRING,
                                      .text = arena_strndup(context->arena, text->str, text->len),
                                      .receiver = shown, .is_approximate = is_approximate});
}

/* _joined_text(separator, a list of strings) */
static Object *join(Context *context, Object **arguments) {
  const char *separator = expect_text(context, arguments[0]);
  return separator != NULL
             ? join_strings(context, separator, arguments[1]->items, arguments[1]->count)
             : NULL;
}

/* _split(text, separator) */
static Object *split(Context *context, Object **arguments) {
  const char *text = expect_text(context, arguments[0]);
  const char *separator = text != NULL ? expect_text(context, arguments[1]) : NULL;
  if (separator == NULL || *separator == '\0')
    return reject(context, "the separator is empty");
  Object *parts = object_list(context, NULL, 0);
  while (parts != NULL && text != NULL) {
    const char *end = strstr(text, separator);
    Object *part = object_text(context, text, end != NULL ? (gsize)(end - text) : strlen(text));
    if (part == NULL || !spend_steps(context, 1) ||
        !list_splice(context, parts, parts->count, 0, &part, 1))
      return NULL;
    text = end != NULL ? end + strlen(separator) : NULL;
  }
  return parts;
}

static Object *code_of(Context *context, Object **arguments) {
  const char *text = expect_text(context, arguments[0]);
  if (text == NULL || g_utf8_strlen(text, -1) != 1)
    return reject_kind(context, "one character", arguments[0]);
  return object_int(context, g_utf8_get_char(text));
}

static Object *character(Context *context, Object **arguments) {
  gint64 code = 0;
  if (!expect_integer(context, arguments[0], &code) || code < 1 || code > G_MAXINT32 ||
      !g_unichar_validate((gunichar)code))
    return reject_kind(context, "the code of a character", arguments[0]);
  char bytes[6];
  return object_text(context, bytes, (gsize)g_unichar_to_utf8((gunichar)code, bytes));
}

/* _approximate(text, the tensor that it shows or None) */
static Object *approximate(Context *context, Object **arguments) {
  return object_new(context, (Object){OBJECT_STRING, .text = arguments[0]->text,
                                      .receiver = find_shown(context, arguments[1]),
                                      .is_approximate = TRUE});
}

const Primitive string_primitives[] = {
    {"_joined_text", 2, join},
    {"_split", 2, split},
    {"_code", 1, code_of},
    {"_character", 1, character},
    {"_approximate", 2, approximate},
    {NULL},
};
