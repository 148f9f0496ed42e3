#include "app/gui/model/rule_text.h"

#include <string.h>

char *rule_text_name(const char *line) {
  if (g_str_has_prefix(line, "step "))
    line += strlen("step ");
  const char *end = line;
  while (g_ascii_isalnum(*end) || *end == '_' || (guchar)*end >= 0x80)
    end++;
  const char *colon = end + strspn(end, " \t");
  return end > line && colon[0] == ':' && colon[1] != '=' ? g_strndup(line, (gsize)(end - line))
                                                          : NULL;
}

static gboolean is_continuation(const char *line) {
  return *line != '\0' && strchr(" \t)]", *line) != NULL;
}

char *rule_text_name_at(const char *text, guint number) {
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  guint count = g_strv_length(lines);
  while (number < count && lines[number][0] == '#')
    number++;
  if (number >= count)
    return NULL;
  while (number > 0 && is_continuation(lines[number]))
    number--;
  return rule_text_name(lines[number]);
}

gboolean rule_text_recognize(const char *text) {
  return g_regex_match_simple("^\\w++ *+:[^#\"'\\n]*=>", text, G_REGEX_MULTILINE, 0);
}
