#include "app/document/record.h"

#include <math.h>
#include <string.h>

typedef LIST_OF(char) List;
typedef LIST_OF(NamedText) Map;

static gsize size_of(RecordType *type) {
  const Field *field = type();
  while (field->key != NULL)
    field++;
  return field->size;
}

static const char *copy_text(Arena *arena, const char *text) {
  return text != NULL ? arena_strndup(arena, text, strlen(text)) : NULL;
}

static gpointer copy_to(Arena *arena, RecordType *type, gpointer to, gconstpointer from) {
  memcpy(to, from, size_of(type));
  for (const Field *field = type(); field->key != NULL; field++) {
    const char **text = G_STRUCT_MEMBER_P(to, field->offset);
    if (field->kind == FIELD_TEXT && field->size == 0)
      *text = copy_text(arena, *text);
  }
  return to;
}

gpointer record_copy(Arena *arena, RecordType *type, gconstpointer record) {
  return copy_to(arena, type, arena_alloc(arena, size_of(type)), record);
}

/* A list has room up to the next power of two. */
gpointer record_append(Arena *arena, gpointer list, RecordType *type, gconstpointer record) {
  List grown;
  memcpy(&grown, list, sizeof grown);
  gsize size = size_of(type);
  if (grown.len == 0)
    grown.items = arena_alloc(arena, size);
  else if ((grown.len & (grown.len - 1)) == 0)
    grown.items = memcpy(arena_alloc(arena, size * grown.len * 2), grown.items, size * grown.len);
  char *item = grown.items + size * grown.len++;
  memcpy(list, &grown, sizeof grown);
  return copy_to(arena, type, item, record);
}

/* Writing */

static JsonNode *object_node(JsonObject *object) {
  g_autoptr(JsonObject) owned = object;
  return json_node_init_object(json_node_alloc(), owned);
}

static JsonNode *int_node(gint64 value) {
  return json_node_init_int(json_node_alloc(), value);
}

static JsonNode *write_map(const Map *map) {
  JsonObject *json = json_object_new();
  for (guint i = 0; i < map->len; i++)
    json_object_set_string_member(json, map->items[i].name, map->items[i].value);
  return object_node(json);
}

/* NULL for null. */
static JsonNode *write_value(const Field *field, gconstpointer at, gboolean internal) {
  const void *const *pointer = at;
  const gdouble *real = at;
  const Answer *answer = at;
  switch (field->kind) {
  case FIELD_TEXT:
    return *pointer != NULL ? json_node_init_string(json_node_alloc(), *pointer) : NULL;
  case FIELD_BOOLEAN:
    return json_node_init_boolean(json_node_alloc(), *(const gboolean *)at);
  case FIELD_ANSWER:
    return *answer != ANSWER_NONE ? json_node_init_boolean(json_node_alloc(), *answer == ANSWER_YES)
                                  : NULL;
  case FIELD_UINT32:
    return *(const guint32 *)at != G_MAXUINT32 ? int_node(*(const guint32 *)at) : NULL;
  case FIELD_UINT64:
    return *(const guint64 *)at != G_MAXUINT64 ? int_node(*(const gint64 *)at) : NULL;
  case FIELD_INT64:
    return int_node(*(const gint64 *)at);
  case FIELD_DOUBLE:
    return isfinite(*real) ? json_node_init_double(json_node_alloc(), *real) : NULL;
  case FIELD_RECORD:
    return object_node(record_to_json(field->type, at, internal));
  case FIELD_MAP:
    return write_map(at);
  default:
    return *pointer != NULL ? object_node(record_to_json(field->type, *pointer, internal)) : NULL;
  }
}

static JsonNode *write_list(const Field *field, gconstpointer at, gboolean internal) {
  List list;
  memcpy(&list, at, sizeof list);
  if (list.items == NULL && (field->flags & OPTIONAL))
    return NULL;
  g_autoptr(JsonArray) array = json_array_new();
  for (guint i = 0; i < list.len; i++)
    json_array_add_element(array, write_value(field, list.items + i * field->size, internal));
  return json_node_init_array(json_node_alloc(), array);
}

static void write_fields(JsonObject *json, RecordType *type, gconstpointer record,
                         gboolean internal) {
  for (const Field *field = type(); record != NULL && field->key != NULL; field++) {
    gconstpointer at = G_STRUCT_MEMBER_P(record, field->offset);
    if (field->kind == FIELD_INLINE) {
      write_fields(json, field->type, *(const gconstpointer *)at, internal);
    } else if (internal || !(field->flags & INTERNAL)) {
      JsonNode *node = (field->size > 0 ? write_list : write_value)(field, at, internal);
      if (node != NULL)
        json_object_set_member(json, field->key, node);
      else if (!(field->flags & OPTIONAL))
        json_object_set_null_member(json, field->key);
    }
  }
}

JsonObject *record_to_json(RecordType *type, gconstpointer record, gboolean with_internal) {
  JsonObject *json = json_object_new();
  write_fields(json, type, record, with_internal);
  return json;
}

/* Reading */

static void read_fields(Arena *arena, RecordType *type, gpointer record, JsonObject *json);

static gboolean holds(JsonNode *node, GType type) {
  return node != NULL && json_node_get_value_type(node) == type;
}

static const char *read_text(Arena *arena, JsonNode *node) {
  return holds(node, G_TYPE_STRING) ? copy_text(arena, json_node_get_string(node)) : NULL;
}

static Map read_map(Arena *arena, JsonObject *json) {
  g_autoptr(GList) names = json != NULL ? json_object_get_members(json) : NULL;
  Map map = {arena_array(arena, NamedText, g_list_length(names))};
  for (const GList *name = names; name != NULL; name = name->next)
    map.items[map.len++] = (NamedText){copy_text(arena, name->data),
                                       read_text(arena, json_object_get_member(json, name->data))};
  return map;
}

static void read_value(Arena *arena, const Field *field, gpointer at, JsonNode *node) {
  JsonObject *object = holds(node, JSON_TYPE_OBJECT) ? json_node_get_object(node) : NULL;
  gboolean is_integer = holds(node, G_TYPE_INT64);
  gint64 integer = is_integer ? json_node_get_int(node) : -1;
  gboolean is_true = holds(node, G_TYPE_BOOLEAN) && json_node_get_boolean(node);
  if (field->kind == FIELD_TEXT)
    *(const char **)at = read_text(arena, node);
  else if (field->kind == FIELD_BOOLEAN)
    *(gboolean *)at = is_true;
  else if (field->kind == FIELD_ANSWER)
    *(Answer *)at = is_true ? ANSWER_YES : holds(node, G_TYPE_BOOLEAN) ? ANSWER_NO : ANSWER_NONE;
  else if (field->kind == FIELD_UINT32)
    *(guint32 *)at = (guint32)MIN((guint64)integer, G_MAXUINT32);
  else if (field->kind == FIELD_UINT64 || field->kind == FIELD_INT64)
    *(gint64 *)at = integer;
  else if (field->kind == FIELD_DOUBLE)
    *(gdouble *)at = is_integer || holds(node, G_TYPE_DOUBLE) ? json_node_get_double(node) : NAN;
  else if (field->kind == FIELD_RECORD)
    read_fields(arena, field->type, at, object);
  else if (field->kind == FIELD_MAP)
    *(Map *)at = read_map(arena, object);
  else if (object != NULL)
    *(gpointer *)at = record_from_json(arena, field->type, object);
}

static void read_list(Arena *arena, const Field *field, gpointer at, JsonNode *node) {
  if (!holds(node, JSON_TYPE_ARRAY))
    return;
  JsonArray *array = json_node_get_array(node);
  List list = {.len = json_array_get_length(array)};
  list.items = arena_alloc(arena, MAX(list.len, 1) * field->size);
  for (guint i = 0; i < list.len; i++)
    read_value(arena, field, list.items + i * field->size, json_array_get_element(array, i));
  memcpy(at, &list, sizeof list);
}

static void read_fields(Arena *arena, RecordType *type, gpointer record, JsonObject *json) {
  for (const Field *field = type(); field->key != NULL; field++) {
    gpointer at = G_STRUCT_MEMBER_P(record, field->offset);
    const char *key = field->kind == FIELD_INLINE ? field->type()->key : field->key;
    JsonNode *node = json != NULL ? json_object_get_member(json, key) : NULL;
    if (field->kind != FIELD_INLINE)
      (field->size > 0 ? read_list : read_value)(arena, field, at, node);
    else if (node != NULL)
      *(gpointer *)at = record_from_json(arena, field->type, json);
  }
}

gpointer record_from_json(Arena *arena, RecordType *type, JsonObject *json) {
  gpointer record = arena_alloc(arena, size_of(type));
  read_fields(arena, type, record, json);
  return record;
}
