#include "backends/runtime/heat.h"

#include <string.h>

Spill spill_of_line(const char *line) {
  const char *size = strstr(line, "-byte ");
  if (size == NULL)
    return SPILL_NONE;
  if (g_str_has_suffix(size, " Spill"))
    return SPILL_STORE;
  return g_str_has_suffix(size, " Reload") ? SPILL_RELOAD : SPILL_NONE;
}

static void clear_line(gpointer line) {
  g_free(((HeatLine *)line)->text);
}

static Heat *heat_new_empty(void) {
  Heat *heat = g_new(Heat, 1);
  heat->lines = g_array_new(FALSE, FALSE, sizeof(HeatLine));
  g_array_set_clear_func(heat->lines, clear_line);
  return heat;
}

static void add_line(Heat *heat, const char *text, gint origin, guint32 samples) {
  HeatLine line = {g_strdup(text), origin, samples, spill_of_line(text)};
  g_array_append_val(heat->lines, line);
}

Heat *heat_new(const Listing *assembly) {
  Heat *heat = heat_new_empty();
  g_autofree char *text = g_strdup(assembly->text->str);
  char *rest = text;
  for (guint i = 0; i < assembly->origins->len; i++)
    add_line(heat, strsep(&rest, "\n"), g_array_index(assembly->origins, gint, i), 0);
  return heat;
}

void heat_free(Heat *heat) {
  if (heat == NULL)
    return;
  g_array_unref(heat->lines);
  g_free(heat);
}

guint64 heat_total(const Heat *heat) {
  guint64 total = 0;
  for (guint i = 0; i < heat->lines->len; i++)
    total += heat_line(heat, i)->samples;
  return total;
}

static gint hotter_first(gconstpointer a, gconstpointer b, gpointer heat) {
  guint32 left = heat_line(heat, *(const guint *)a)->samples;
  guint32 right = heat_line(heat, *(const guint *)b)->samples;
  return (left < right) - (left > right);
}

GArray *heat_ranking(const Heat *heat) {
  GArray *ranking = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint i = 0; i < heat->lines->len; i++)
    if (heat_line(heat, i)->samples > 0)
      g_array_append_val(ranking, i);
  g_array_sort_with_data(ranking, hotter_first, (gpointer)heat);
  return ranking;
}

char *heat_text(const Heat *heat) {
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < heat->lines->len; i++)
    g_string_append_c(g_string_append(text, heat_line(heat, i)->text), '\n');
  return g_string_free(text, FALSE);
}

GBytes *heat_encode(const Heat *heat) {
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < heat->lines->len; i++) {
    const HeatLine *line = heat_line(heat, i);
    g_string_append_printf(text, "%u %d %s\n", line->samples, line->origin, line->text);
  }
  return g_string_free_to_bytes(text);
}

static gboolean decode_line(Heat *heat, char *line) {
  const char *first = strsep(&line, " ");
  const char *second = strsep(&line, " ");
  guint64 samples = 0;
  gint64 origin = 0;
  if (line == NULL || !g_ascii_string_to_unsigned(first, 10, 0, G_MAXUINT32, &samples, NULL) ||
      !g_ascii_string_to_signed(second, 10, NO_ORIGIN, G_MAXINT, &origin, NULL))
    return FALSE;
  add_line(heat, line, (gint)origin, (guint32)samples);
  return TRUE;
}

Heat *heat_decode(GBytes *bytes) {
  gsize size = 0;
  const char *data = bytes != NULL ? g_bytes_get_data(bytes, &size) : NULL;
  if (size == 0)
    return NULL;
  g_autofree char *text = g_utf8_make_valid(data, (gssize)size);
  g_autoptr(Heat) heat = heat_new_empty();
  for (char *rest = text; rest != NULL && *rest != '\0';)
    if (!decode_line(heat, strsep(&rest, "\n")))
      return NULL;
  return g_steal_pointer(&heat);
}
