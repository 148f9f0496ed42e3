#include "app/gui/widgets/highlight.h"

#include <adwaita.h>

void highlight_set_language(GtkSourceBuffer *buffer, const char *id) {
  GtkSourceLanguageManager *languages = gtk_source_language_manager_get_default();
  gtk_source_buffer_set_language(
      buffer, id != NULL ? gtk_source_language_manager_get_language(languages, id) : NULL);
}

const char *highlight_guess_language(const char *code) {
  if (strstr(code, ".entry") != NULL)
    return "uopviz-ptx";
  if (strstr(code, "define ") != NULL && strchr(code, '@') != NULL)
    return "llvm";
  return strchr(code, '{') != NULL ? "c" : "uopviz-ir";
}

static void apply_style(GtkSourceBuffer *buffer) {
  gboolean dark = adw_style_manager_get_dark(adw_style_manager_get_default());
  gtk_source_buffer_set_style_scheme(buffer, gtk_source_style_scheme_manager_get_scheme(
                                                 gtk_source_style_scheme_manager_get_default(),
                                                 dark ? "Adwaita-dark" : "Adwaita"));
}

void highlight_follow_style(GtkSourceBuffer *buffer) {
  gtk_source_buffer_set_highlight_matching_brackets(buffer, FALSE);
  apply_style(buffer);
  g_signal_connect_object(adw_style_manager_get_default(), "notify::dark", G_CALLBACK(apply_style),
                          buffer, G_CONNECT_SWAPPED);
}

static void add_attribute(PangoAttrList *list, PangoAttribute *attribute, const GtkTextIter *start,
                          const GtkTextIter *end) {
  attribute->start_index = (guint)gtk_text_iter_get_line_index(start);
  attribute->end_index = (guint)gtk_text_iter_get_line_index(end);
  pango_attr_list_insert(list, attribute);
}

static guint16 to_channel(float fraction) {
  return (guint16)(fraction * G_MAXUINT16);
}

static void add_tag(PangoAttrList *list, GtkTextTag *tag, const GtkTextIter *start,
                    const GtkTextIter *end) {
  g_autoptr(GdkRGBA) colour = NULL;
  int weight = PANGO_WEIGHT_NORMAL;
  g_object_get(tag, "foreground-rgba", &colour, "weight", &weight, NULL);
  if (colour != NULL)
    add_attribute(list,
                  pango_attr_foreground_new(to_channel(colour->red), to_channel(colour->green),
                                            to_channel(colour->blue)),
                  start, end);
  if (weight != PANGO_WEIGHT_NORMAL)
    add_attribute(list, pango_attr_weight_new((PangoWeight)weight), start, end);
}

PangoAttrList *highlight_line(GtkSourceBuffer *buffer, const char *line) {
  GtkTextIter start;
  GtkTextIter end;
  gtk_text_buffer_set_text(GTK_TEXT_BUFFER(buffer), line, -1);
  gtk_text_buffer_get_bounds(GTK_TEXT_BUFFER(buffer), &start, &end);
  gtk_source_buffer_ensure_highlight(buffer, &start, &end);
  PangoAttrList *list = pango_attr_list_new();
  for (end = start; !gtk_text_iter_is_end(&start); start = end) {
    gtk_text_iter_forward_to_tag_toggle(&end, NULL);
    g_autoptr(GSList) tags = gtk_text_iter_get_tags(&start);
    for (const GSList *tag = tags; tag != NULL; tag = tag->next)
      add_tag(list, tag->data, &start, &end);
  }
  return list;
}
