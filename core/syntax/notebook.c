/* Jupyter's notebooks. */
#include <json-glib/json-glib.h>

#include "core/syntax/paste.h"

enum { MAX_JSON_DEPTH = 256 };

/* json-glib recurses without a limit. It also takes comments and single quotes, which JSON lacks,
 * and which could hide a string's quote from this count. */
static gboolean is_safe_to_parse(const char *text) {
  gint depth = 0;
  gboolean in_string = FALSE;
  for (const char *at = text; *at != '\0' && depth >= 0 && depth <= MAX_JSON_DEPTH; at++) {
    if (*at == '"')
      in_string = !in_string;
    else if (in_string)
      at += at[0] == '\\' && at[1] != '\0';
    else if (*at == '\'' || *at == '/' || *at == '#')
      return FALSE;
    else
      depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
  }
  return depth == 0;
}

static JsonNode *member_of(JsonNode *node, const char *name) {
  return JSON_NODE_HOLDS_OBJECT(node) ? json_object_get_member(json_node_get_object(node), name)
                                      : NULL;
}

static const char *text_of(JsonNode *node) {
  return node != NULL && json_node_get_value_type(node) == G_TYPE_STRING
             ? json_node_get_string(node)
             : "";
}

/* A cell's source is a string, or a list of its lines. */
static void append_cell(GString *code, JsonNode *source) {
  JsonArray *lines =
      source != NULL && JSON_NODE_HOLDS_ARRAY(source) ? json_node_get_array(source) : NULL;
  g_string_append(code, text_of(source));
  for (guint i = 0; lines != NULL && i < json_array_get_length(lines); i++)
    g_string_append(code, text_of(json_array_get_element(lines, i)));
  g_string_append_c(code, '\n');
}

char *notebook_code(const char *text) {
  if (text[strspn(text, " \t\n")] != '{' || strstr(text, "\"cells\"") == NULL ||
      !is_safe_to_parse(text))
    return NULL;
  g_autoptr(JsonNode) root = json_from_string(text, NULL);
  JsonNode *cells = root != NULL ? member_of(root, "cells") : NULL;
  if (cells == NULL || !JSON_NODE_HOLDS_ARRAY(cells))
    return NULL;
  g_autoptr(GString) code = g_string_new(NULL);
  for (guint i = 0; i < json_array_get_length(json_node_get_array(cells)); i++) {
    JsonNode *cell = json_array_get_element(json_node_get_array(cells), i);
    if (g_str_equal(text_of(member_of(cell, "cell_type")), "code"))
      append_cell(code, member_of(cell, "source"));
  }
  return g_utf8_make_valid(code->str, -1);
}
