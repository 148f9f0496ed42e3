/* Lists that grow, and dictionaries.
 *
 * A dictionary is a list of pairs in the order of their insertion, which alone decides any order.
 * To find a pair, its key is spelled out as text, such that equal keys read the same, and is looked
 * up in one table that serves every dictionary of the kernel. A set's values are all None. */
#include <math.h>

#include "core/compiler/frontend/interpreter.h"

enum { MAX_KEY_DEPTH = 32 };

gboolean list_splice(Context *context, Object *list, guint first, guint count, Object *const *items,
                     guint n_items) {
  guint rest = list->count - first - count;
  guint total = first + n_items + rest;
  Object **old = list->items;
  if (!spend_steps(context, ((count != n_items ? (gint64)rest : 0) + n_items) / 16))
    return FALSE;
  if (total > list->capacity || items == old) {
    if (!spend_items(context, (Wide)total + total / 2))
      return FALSE;
    list->capacity = total + total / 2;
    list->items = arena_array(context->arena, Object *, list->capacity + 1);
    memcpy(list->items, old, first * sizeof *old);
  }
  if (list->items != old || count != n_items)
    memmove(list->items + first + n_items, old + first + count, rest * sizeof *old);
  memcpy(list->items + first, items, n_items * sizeof *items);
  list->count = total;
  list->items[total] = NULL;
  return TRUE;
}

/* Keys */

static gboolean spell_key(Context *context, GString *out, const Object *key, guint depth) {
  gboolean is_whole =
      key->kind == OBJECT_FLOAT && fabs(key->number) < 0x1p127 && key->number == trunc(key->number);
  if (!spend_steps(context, 1))
    return FALSE;
  if (object_is_unknown(key) || key->kind == OBJECT_DICT || key->kind == OBJECT_SET ||
      (key->kind == OBJECT_SEQUENCE && (key->is_list || depth == MAX_KEY_DEPTH)))
    return reject_kind(context, "a value that can be a key", key) != NULL;
  g_string_append_c(out, ',');
  if (key->kind == OBJECT_BOOL || key->kind == OBJECT_INT || is_whole) {
    wide_append(out, is_whole ? (Wide)key->number : key->integer);
  } else if (key->kind == OBJECT_FLOAT) {
    g_string_append_printf(out, "%a", key->number);
  } else if (key->kind == OBJECT_STRING) {
    g_string_append_printf(out, "s%zu:%s", strlen(key->text), key->text);
    return spend_items(context, strlen(key->text));
  } else if (key->kind == OBJECT_SEQUENCE) {
    g_string_append_printf(out, "t%u", key->count);
    for (guint i = 0; i < key->count; i++)
      if (!spell_key(context, out, key->items[i], depth + 1))
        return FALSE;
  } else if (key->kind == OBJECT_DTYPE || key->kind <= OBJECT_ELLIPSIS) {
    g_string_append_printf(out, "n%s", describe_object(context, key));
  } else {
    gboolean is_variable = object_is_size(key);
    g_string_append_printf(out, "@%p", is_variable ? (gconstpointer)key->tensor.node : key);
  }
  return TRUE;
}

/* Free it. */
static char *entry_name(Context *context, const Object *dictionary, const Object *key) {
  GString *name = g_string_new(NULL);
  g_string_printf(name, "%p", (gpointer)dictionary->pairs);
  return g_string_free(name, !spell_key(context, name, key, 0));
}

/* Dictionaries */

Object *dictionary_new(Context *context, ObjectKind kind) {
  Object *pairs = object_list(context, NULL, 0);
  return pairs != NULL ? object_new(context, (Object){kind, .pairs = pairs}) : NULL;
}

Object *dictionary_find(Context *context, const Object *dictionary, const Object *key) {
  g_autofree char *name = entry_name(context, dictionary, key);
  const Object *pair = name != NULL ? g_hash_table_lookup(context->entries, name) : NULL;
  return pair != NULL ? pair->items[1] : NULL;
}

Object *dictionary_read(Context *context, const Object *dictionary, const Object *key) {
  Object *value = dictionary_find(context, dictionary, key);
  if (value != NULL || context->error != NULL)
    return value;
  reject(context, "there is no key %s", describe_object(context, key));
  return as_exception(context, "KeyError");
}

gboolean dictionary_put(Context *context, Object *dictionary, Object *key, Object *value) {
  g_autofree char *name = entry_name(context, dictionary, key);
  if (name == NULL)
    return FALSE;
  Object *pair = g_hash_table_lookup(context->entries, name);
  if (pair != NULL) {
    pair->items[1] = value;
    return TRUE;
  }
  pair = object_sequence(context, (Object *[]){key, value}, 2);
  if (pair == NULL ||
      !list_splice(context, dictionary->pairs, dictionary->pairs->count, 0, &pair, 1))
    return FALSE;
  g_hash_table_insert(context->entries, g_steal_pointer(&name), pair);
  return TRUE;
}

gboolean dictionary_remove(Context *context, Object *dictionary, const Object *key) {
  g_autofree char *name = dictionary_read(context, dictionary, key) != NULL
                              ? entry_name(context, dictionary, key)
                              : NULL;
  if (name == NULL)
    return FALSE;
  Object *pair = g_hash_table_lookup(context->entries, name);
  guint position = 0;
  while (dictionary->pairs->items[position] != pair)
    position++;
  if (!spend_steps(context, position / 16) ||
      !list_splice(context, dictionary->pairs, position, 1, &pair, 0))
    return FALSE;
  return g_hash_table_remove(context->entries, name);
}

Object *dictionary_keys(Context *context, const Object *dictionary) {
  Object *keys = object_list(context, NULL, dictionary->pairs->count);
  for (guint i = 0; keys != NULL && i < keys->count; i++)
    keys->items[i] = dictionary->pairs->items[i]->items[0];
  return keys;
}

/* Primitives */

static gboolean expect_entries(Context *context, const Object *object) {
  return object->kind == OBJECT_DICT || object->kind == OBJECT_SET ||
         reject_kind(context, "a dictionary or a set", object);
}

/* In the order of their insertion, also of a set. */
static Object *keys(Context *context, Object **arguments) {
  return expect_entries(context, arguments[0]) ? dictionary_keys(context, arguments[0]) : NULL;
}

/* _include(set, item, whether it is to be in the set) */
static Object *include(Context *context, Object **arguments) {
  if (arguments[0]->kind != OBJECT_SET)
    return reject_kind(context, "a set", arguments[0]);
  gboolean is_done = arguments[2]->integer
                         ? dictionary_put(context, arguments[0], arguments[1], context->none)
                         : dictionary_remove(context, arguments[0], arguments[1]);
  return is_done ? context->none : NULL;
}

/* _record(what it is, a dictionary of its attributes, which it takes) */
static Object *record(Context *context, Object **arguments) {
  return object_new(
      context, (Object){OBJECT_RECORD, .text = arguments[0]->text, .pairs = arguments[1]->pairs});
}

const Primitive dictionary_primitives[] = {
    {"_keys", 1, keys},
    {"_include", 3, include},
    {"_record", 2, record},
    {NULL},
};
