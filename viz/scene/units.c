#include "viz/scene/units.h"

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

char *format_type(const char *type) {
  GString *text = g_string_new(NULL);
  for (const char *at = type; *at != '\0'; at++) {
    if (*at == 'x' && at > type && g_ascii_isdigit(at[1]))
      g_string_append(text, "×");
    else
      g_string_append_c(text, *at);
  }
  return g_string_free(text, FALSE);
}
