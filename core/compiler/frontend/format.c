/* Values as text: f-strings, and through them str() and its kin.
 *
 * Text may go on to be a key, a formula or a Variable's name, so it must be Python's to the letter.
 * Where it cannot be, as for a tensor, the string is marked as approximate. Such a string can be
 * printed and joined to others, but nothing can depend on it. */
#include <math.h>

#include "core/compiler/frontend/interpreter.h"

enum { MAX_SPELLED_BYTES = 4096, MAX_WIDTH = 99 };

/* With the fewest digits that read back as the same number. */
static void append_float(GString *out, gdouble number) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  char format[16];
  int decimals = -1;
  do {
    g_snprintf(format, sizeof format, "%%.%de", ++decimals);
    g_ascii_formatd(text, sizeof text, format, number);
  } while (isfinite(number) && g_ascii_strtod(text, NULL) != number);
  int exponent =
      isfinite(number) ? (int)g_ascii_strtoll(strchr(text, 'e') + 1, NULL, 10) : G_MAXINT;
  if (exponent >= -4 && exponent < 16) {
    g_snprintf(format, sizeof format, "%%.%df", MAX(decimals - exponent, 1));
    g_ascii_formatd(text, sizeof text, format, number);
  }
  g_string_append(out, isnan(number) ? "nan" : text);
}

/* Each of these returns whether the text is exact. */

static gboolean append_repr(Context *context, GString *out, const Object *value);

static gboolean append_items(Context *context, GString *out, const Object *sequence) {
  gboolean is_exact = TRUE;
  g_string_append_c(out, sequence->is_list ? '[' : '(');
  for (guint i = 0; i < sequence->count; i++) {
    if (out->len > MAX_SPELLED_BYTES / 8)
      return FALSE;
    is_exact &= append_repr(context, g_string_append(out, i > 0 ? ", " : ""), sequence->items[i]);
  }
  g_string_append(out, sequence->is_list ? "]" : sequence->count == 1 ? ",)" : ")");
  return is_exact;
}

static gboolean append_quoted(GString *out, const Object *string) {
  gsize length = 0;
  for (const char *at = string->text; g_ascii_isprint(*at) && *at != '\'' && *at != '\\'; at++)
    if (++length == MAX_SPELLED_BYTES)
      break;
  gboolean is_whole = string->text[length] == '\0';
  g_string_append_printf(out, "'%.*s%s'", (int)length, string->text, is_whole ? "" : "...");
  return is_whole && !string->is_approximate;
}

static gboolean append_repr(Context *context, GString *out, const Object *value) {
  if (value->kind == OBJECT_SEQUENCE)
    return append_items(context, out, value);
  if (value->kind == OBJECT_STRING)
    return append_quoted(out, value);
  if (value->kind == OBJECT_FLOAT)
    append_float(out, value->number);
  else
    g_string_append(out, describe_object(context, value));
  return value->kind == OBJECT_NONE || object_is_number(value);
}

static gboolean append_str(Context *context, GString *out, const Object *value) {
  if (value->kind == OBJECT_EXCEPTION && value->receiver != NULL)
    value = value->receiver;
  if (value->kind != OBJECT_STRING)
    return append_repr(context, out, value);
  g_string_append(out, value->text);
  return !value->is_approximate;
}

static guint read_count(const char **at) {
  guint count = 0;
  for (; g_ascii_isdigit(**at) && count <= MAX_WIDTH; ++*at)
    count = count * 10 + (guint)(**at - '0');
  return count;
}

/* Of Python's formats, those for numbers that read [0][width][.precision][d|e|f|g]. */
static gboolean append_formatted(Context *context, GString *out, const Object *value,
                                 const char *format) {
  char fill = *format == '0' ? '0' : ' ';
  guint width = read_count(&format);
  gboolean has_precision = *format == '.';
  format += has_precision;
  guint precision = has_precision ? read_count(&format) : 6;
  gboolean is_known = width <= MAX_WIDTH && precision <= MAX_WIDTH && strlen(format) <= 1;
  if (is_known && *format != '\0' && strchr("efg", *format) != NULL && object_is_number(value)) {
    char text[512];
    g_autofree char *style = g_strdup_printf("%%.%u%c", precision, *format);
    gdouble number = object_as_double(value);
    g_string_append(out, isnan(number) ? "nan" : g_ascii_formatd(text, sizeof text, style, number));
  } else if (!append_str(context, out, value) || !is_known || has_precision ||
             value->kind != OBJECT_INT || (*format != '\0' && *format != 'd')) {
    return FALSE;
  }
  while (out->len < width)
    g_string_insert_c(out, fill == '0' && out->str[0] == '-', fill);
  return TRUE;
}

/* `conversion` is 0, or the letter after `!`. */
static Object *format_value(Context *context, Object *value, char conversion,
                            const Object *format) {
  g_autoptr(GString) out = g_string_new(NULL);
  gboolean is_exact = conversion == 'r' || conversion == 'a'
                          ? append_repr(context, out, value) && *format->text == '\0'
                      : conversion != 0 || *format->text == '\0'
                          ? append_str(context, out, value) && *format->text == '\0'
                          : append_formatted(context, out, value, format->text);
  Object *string = spend_steps(context, 10) ? object_text(context, out->str, out->len) : NULL;
  if (string == NULL)
    return NULL;
  string->is_approximate = !is_exact || format->is_approximate;
  Object *shown = find_shown(context, value);
  /* An index in a string is most likely the size of an axis. */
  string->receiver =
      shown != NULL && !(object_is_size(shown) && object_has_form(shown, FORM_TENSOR)) ? shown
                                                                                       : NULL;
  return string;
}

Object *object_as_string(Context *context, Object *value) {
  return format_value(context, value, 's', object_string(context, ""));
}

static Object *format_field(Context *context, const Expr *field) {
  Object *value = evaluate_field(context, field->items[0]);
  Object *format = value != NULL ? evaluate(context, field->items[1]) : NULL;
  return format != NULL ? format_value(context, value, (char)field->integer, format) : NULL;
}

Object *evaluate_format(Context *context, const Expr *expr) {
  Object *parts = object_sequence(context, NULL, expr->n_items);
  if (parts == NULL || !descend(context, 2))
    return NULL;
  for (guint i = 0; context->error == NULL && i < parts->count; i++)
    parts->items[i] =
        (expr->items[i]->kind == EXPR_FIELD ? format_field : evaluate)(context, expr->items[i]);
  context->budget.depth -= 2;
  return context->error == NULL ? join_strings(context, "", parts->items, parts->count) : NULL;
}
