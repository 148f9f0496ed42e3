#include "viz/compose/argument_text.h"

#include <string.h>

#include "viz/scene/scene.h"

enum { SHAPE, STRIDES, MASK, N_LINES };

static const char *const KEYS[N_LINES] = {"shape", "strides", "mask"};

/* Where the value at `text` ends: at a separator or a closing bracket that is not nested in it. */
static const char *value_end(const char *text, const char *separators) {
  for (guint depth = 0;; text++) {
    gboolean closes = *text == ')' || *text == ']';
    if (*text == '\0' || (depth == 0 && (closes || strchr(separators, *text) != NULL)))
      return text;
    depth += (*text == '(' || *text == '[') - closes;
  }
}

/* The elements of the tuple at `text`; none if there is no tuple. */
static GStrv read_tuple(const char *text) {
  g_autoptr(GStrvBuilder) elements = g_strv_builder_new();
  for (const char *at = text; at != NULL && (*at == '(' || *at == '[' || *at == ',');) {
    const char *end = value_end(++at, ",");
    g_autofree char *element = g_strstrip(g_strndup(at, (gsize)(end - at)));
    if (*element != '\0')
      g_strv_builder_add(elements, element);
    at = *end == ',' ? end : NULL;
  }
  return g_strv_builder_end(elements);
}

static const char *find_field(const char *view, const char *name) {
  const char *at = strstr(view, name);
  return at == NULL ? NULL : at + strlen(name);
}

/* A slice for each axis, as Python writes it; none if nothing is masked. */
static GStrv read_mask(const char *view, GStrv shape) {
  g_auto(GStrv) pairs = read_tuple(find_field(view, "mask="));
  g_auto(GStrv) from = read_tuple(find_field(view, "from="));
  g_auto(GStrv) to = read_tuple(find_field(view, "to="));
  guint rank = g_strv_length(shape), masked = 0;
  gboolean is_paired = g_strv_length(pairs) == rank;
  g_auto(GStrv) slices = g_new0(char *, rank + 1);
  for (guint i = 0; i < rank; i++) {
    g_auto(GStrv) pair = read_tuple(is_paired ? pairs[i] : NULL);
    if (is_paired ? g_strv_length(pair) != 2 : g_strv_length(from) <= i || g_strv_length(to) <= i)
      return g_new0(char *, 1);
    const char *start = is_paired ? pair[0] : from[i], *end = is_paired ? pair[1] : to[i];
    gboolean is_full = g_str_equal(start, "0") && g_str_equal(end, shape[i]);
    slices[i] = is_full ? g_strdup(":") : g_strjoin(":", start, end, NULL);
    masked += !is_full;
  }
  return masked > 0 ? g_steal_pointer(&slices) : g_new0(char *, 1);
}

static void add_line(GStrvBuilder *table, GStrv lines[N_LINES], guint line) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint axis = 0; lines[line][axis] != NULL; axis++) {
    guint width = 0;
    for (guint i = 0; i < N_LINES; i++)
      if (lines[i][0] != NULL)
        width = MAX(width, text_columns(lines[i][axis]));
    int gap = (int)(width - text_columns(lines[line][axis])) + (axis > 0);
    g_string_append_printf(text, "%*s%s", gap, "", lines[line][axis]);
  }
  g_strv_builder_add_many(table, KEYS[line], text->str, NULL);
}

static void add_view(GStrvBuilder *table, const char *view) {
  g_auto(GStrv) shape = read_tuple(find_field(view, "shape="));
  g_auto(GStrv) strides = read_tuple(find_field(view, "strides="));
  if (shape[0] == NULL || g_strv_length(shape) != g_strv_length(strides))
    return;
  g_auto(GStrv) mask = read_mask(view, shape);
  GStrv lines[N_LINES] = {shape, strides, mask};
  for (guint line = 0; line < N_LINES; line++)
    if (lines[line][0] != NULL)
      add_line(table, lines, line);
  const char *at = find_field(view, "offset=");
  g_autofree char *offset = at == NULL ? NULL : g_strndup(at, (gsize)(value_end(at, ", ") - at));
  if (offset != NULL && !g_str_equal(offset, "0"))
    g_strv_builder_add_many(table, "offset", offset, NULL);
}

GStrv view_table(const char *arg) {
  g_autoptr(GStrvBuilder) table = g_strv_builder_new();
  /* One argument may list all the views of a ShapeTracker. */
  g_auto(GStrv) views = g_strsplit(arg, "View(", -1);
  for (guint i = 0; views[i] != NULL; i++)
    add_view(table, views[i]);
  return g_strv_builder_end(table);
}
