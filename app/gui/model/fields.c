#include "app/gui/model/fields.h"

static JsonNode *member(JsonObject *object, const char *key) {
  return object != NULL ? json_object_get_member(object, key) : NULL;
}

static gboolean holds(JsonNode *node, GType type) {
  return node != NULL && json_node_get_value_type(node) == type;
}

static guint32 index_of(JsonNode *node) {
  gint64 value = holds(node, G_TYPE_INT64) ? json_node_get_int(node) : -1;
  return value >= 0 && value < TRACE_NONE ? (guint32)value : TRACE_NONE;
}

static JsonObject *object_of(JsonNode *node) {
  return holds(node, JSON_TYPE_OBJECT) ? json_node_get_object(node) : NULL;
}

gboolean field_exists(JsonObject *object, const char *key) {
  JsonNode *node = member(object, key);
  return node != NULL && !json_node_is_null(node);
}

const char *field_text(JsonObject *object, const char *key) {
  JsonNode *node = member(object, key);
  return holds(node, G_TYPE_STRING) ? json_node_get_string(node) : "";
}

gdouble field_number(JsonObject *object, const char *key) {
  JsonNode *node = member(object, key);
  return holds(node, G_TYPE_DOUBLE) || holds(node, G_TYPE_INT64) ? json_node_get_double(node) : 0;
}

guint32 field_index(JsonObject *object, const char *key) {
  return index_of(member(object, key));
}

gboolean field_is_true(JsonObject *object, const char *key) {
  JsonNode *node = member(object, key);
  return holds(node, G_TYPE_BOOLEAN) && json_node_get_boolean(node);
}

JsonObject *field_object(JsonObject *object, const char *key) {
  return object_of(member(object, key));
}

guint field_length(JsonObject *object, const char *key) {
  JsonNode *node = member(object, key);
  return holds(node, JSON_TYPE_ARRAY) ? json_array_get_length(json_node_get_array(node)) : 0;
}

static JsonNode *element(JsonObject *object, const char *key, guint index) {
  return json_array_get_element(json_object_get_array_member(object, key), index);
}

JsonObject *field_item(JsonObject *object, const char *key, guint index) {
  return object_of(element(object, key, index));
}

guint32 field_item_index(JsonObject *object, const char *key, guint index) {
  return index_of(element(object, key, index));
}

char *bytes_to_text(GBytes *bytes) {
  gsize size = 0;
  const char *text = bytes != NULL ? g_bytes_get_data(bytes, &size) : NULL;
  return size > 0 ? g_utf8_make_valid(text, (gssize)size) : NULL;
}

/* The parser recurses without a limit of its own. */
static gboolean nests_too_deeply(const char *text, gsize size) {
  enum { MAX_DEPTH = 32 };
  int depth = 0;
  gboolean quoted = FALSE;
  for (gsize i = 0; i < size && depth >= 0 && depth <= MAX_DEPTH; i++) {
    if (quoted && text[i] == '\\')
      i++;
    else if (text[i] == '"')
      quoted = !quoted;
    else if (!quoted && (text[i] == '\'' || text[i] == '/' || text[i] == '#'))
      return TRUE; /* it would take these for a string or a comment, which hide brackets */
    else if (!quoted)
      depth += (text[i] == '[' || text[i] == '{') - (text[i] == ']' || text[i] == '}');
  }
  return depth != 0;
}

JsonObject *fields_attached(Trace *trace, const char *key) {
  enum { MAX_REPORT_BYTES = 1 << 20 };
  g_autoptr(GBytes) bytes = trace != NULL ? trace_get_attachment(trace, key) : NULL;
  gsize size = 0;
  const char *text = bytes != NULL ? g_bytes_get_data(bytes, &size) : NULL;
  g_autoptr(JsonParser) parser = json_parser_new();
  if (size == 0 || size > MAX_REPORT_BYTES || nests_too_deeply(text, size) ||
      !json_parser_load_from_data(parser, text, (gssize)size, NULL))
    return NULL;
  JsonObject *report = object_of(json_parser_get_root(parser));
  return report != NULL ? json_object_ref(report) : NULL;
}
