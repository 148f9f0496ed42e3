/* Fills in the template in viz/export/page. */
#include "viz/export/formats.h"
#include "viz/export/page-resource.h"
#include "viz/scene/theme.h"

static GBytes *read_part(const char *name) {
  g_autofree char *path = g_strconcat("/org/uopviz/page/", name, NULL);
  return g_resource_lookup_data(page_get_resource(), path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
}

static void put_colours(GString *out, const Theme *theme) {
  g_string_append_printf(out,
                         ":root { --background: #%06x; --card: #%06x; --border: #%06x; "
                         "--wire: #%06x; --ink: #%06x; --muted: #%06x; --accent: #%06x; "
                         "--added: #%06x; --removed: #%06x;",
                         theme->background, theme->card, theme->border, theme->wire, theme->ink,
                         theme->muted, theme->accent, theme->added, theme->removed);
  for (Family family = 0; family < N_FAMILIES; family++)
    g_string_append_printf(out, " --family-%u: #%06x;", family, theme->families[family]);
  g_string_append(out, " }\n");
}

static void put_theme(GString *out) {
  put_colours(out, theme_get(FALSE));
  g_string_append(out, "@media (prefers-color-scheme: dark) {\n");
  put_colours(out, theme_get(TRUE));
  g_string_append(out, "}\n");
}

/* In JSON a `<` is always inside a string. Without it, nothing can end the script element. */
static void put_trace(GString *out, Trace *trace, const ExportOptions *options) {
  g_autoptr(GString) json = g_string_new(NULL);
  export_page_data(json, trace, options);
  for (const char *at = json->str; *at != '\0'; at++) {
    if (*at == '<')
      g_string_append(out, "\\u003c");
    else
      g_string_append_c(out, *at);
  }
}

static void put_part(GString *out, const char *name, Trace *trace, const ExportOptions *options) {
  if (g_str_equal(name, "theme")) {
    put_theme(out);
  } else if (g_str_equal(name, "trace")) {
    put_trace(out, trace, options);
  } else {
    g_autoptr(GBytes) file = read_part(name);
    g_string_append(out, g_bytes_get_data(file, NULL));
  }
}

void export_html(GString *out, Trace *trace, const ExportOptions *options) {
  g_autoptr(GBytes) template = read_part("page.html");
  /* Text, and the names between {{ and }}, by turns. */
  g_auto(GStrv) pieces = g_regex_split_simple("{{(.+?)}}", g_bytes_get_data(template, NULL), 0, 0);
  for (guint i = 0; pieces[i] != NULL; i++) {
    if (i % 2 == 0)
      g_string_append(out, pieces[i]);
    else
      put_part(out, pieces[i], trace, options);
  }
}
