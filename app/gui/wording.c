#include "app/gui/wording.h"

#include <string.h>

const char *wording_plural(guint count) {
  return count == 1 ? "" : "s";
}

char *wording_first_line(const char *text) {
  guint more = 0;
  for (const char *end = strchr(text, '\n'); end != NULL; end = strchr(end + 1, '\n'))
    more += end[1] != '\0';
  g_autofree char *first = g_strndup(text, strcspn(text, "\n"));
  return more > 0 ? g_strdup_printf("%s (and %u more)", first, more) : g_steal_pointer(&first);
}

char *wording_quote(const char *text) {
  g_autoptr(GRegex) quoted = g_regex_new("`([^`]*)`", 0, 0, NULL);
  return g_regex_replace(quoted, text, -1, 0, "“\\1”", 0, NULL);
}

const char *wording_language_of(const char *kernel) {
  return kernel[0] == '%' || strstr(kernel, "\n%") != NULL ? "uopviz-ir" : "uopviz-kernel";
}

char *format_number(gdouble number) {
  const char *digits = number < 1 ? "%.3f" : number < 10 ? "%.2f" : number < 100 ? "%.1f" : "%.0f";
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  return g_strdup(g_ascii_formatd(text, sizeof text, digits, number));
}

char *format_milliseconds(gdouble milliseconds) {
  static const char *const units[] = {"ns", "µs", "ms", "s"};
  gdouble value = milliseconds * 1e6;
  guint unit = 0;
  for (; value >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
    value /= 1000;
  g_autofree char *number = format_number(value);
  return g_strdup_printf("%s %s", number, units[unit]);
}
