#include "core/dialect/runs.h"

enum { MIN_RUN = 4 };

/* NULL unless the text is a tuple of integers and nothing more. */
static GArray *read_integers(const char *text) {
  if (text == NULL || (*text != '(' && *text != '['))
    return NULL;
  g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(gint64));
  do {
    char *end = NULL;
    gint64 number = g_ascii_strtoll(++text, &end, 10);
    if (end == text)
      break;
    if (number < G_MININT32 || number > G_MAXINT32)
      return NULL;
    g_array_append_val(numbers, number);
    text = end;
  } while (*text == ',');
  gboolean is_whole = g_str_equal(text, ")") || g_str_equal(text, "]");
  return is_whole && numbers->len > 0 ? g_steal_pointer(&numbers) : NULL;
}

/* Returns how many numbers it took. */
static guint append_run(GString *out, const gint64 *numbers, guint count) {
  gint64 step = count > 1 && numbers[1] == numbers[0] + 1;
  guint length = 1;
  while (length < count && numbers[length] == numbers[length - 1] + step)
    length++;
  g_string_append_printf(out, "%" G_GINT64_FORMAT, numbers[0]);
  if (length < MIN_RUN)
    return 1;
  g_string_append_printf(out, "%s%" G_GINT64_FORMAT, step == 1 ? ".." : "×",
                         step == 1 ? numbers[length - 1] : (gint64)length);
  return length;
}

char *shorten_runs(const char *arg) {
  g_autoptr(GArray) numbers = read_integers(arg);
  if (numbers == NULL)
    return g_strdup(arg);
  GString *out = g_string_new(NULL);
  for (guint i = 0; i < numbers->len;) {
    g_string_append_c(out, i == 0 ? '(' : ',');
    i += append_run(out, &g_array_index(numbers, gint64, i), numbers->len - i);
  }
  return g_string_free(g_string_append_c(out, ')'), FALSE);
}
