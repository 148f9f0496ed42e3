/* Looks up names and attributes, and suggests one for a misspelling. */
#include "core/base/spelling.h"
#include "core/compiler/frontend/interpreter.h"

Object *find_global(Context *context, const char *name) {
  return *name == '_' && context->call_depth == 0 ? NULL
                                                  : g_hash_table_lookup(context->globals, name);
}

static gint compare_names(gconstpointer a, gconstpointer b) {
  return strcmp(a, b);
}

/* Offers the names in `table` that come directly after `prefix`. */
static void offer_names(Spelling *spelling, GHashTable *table, const char *prefix) {
  g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(table), compare_names);
  for (const GList *link = names; link != NULL; link = link->next) {
    const char *rest =
        g_str_has_prefix(link->data, prefix) ? (char *)link->data + strlen(prefix) : "_";
    if (*rest != '_' && strchr(rest, '.') == NULL)
      spelling_offer(spelling, rest);
  }
}

Object *find_name(Context *context, const char *name) {
  Object *found = g_hash_table_lookup(context->variables, name);
  if (found != NULL || (found = find_global(context, name)) != NULL)
    return found;
  Spelling spelling = {.typed = name};
  offer_names(&spelling, context->variables, "");
  offer_names(&spelling, context->globals, "");
  g_autofree char *hint = spelling_hint(&spelling);
  return reject(context, "the name %s is not defined%s", describe_name(context, name), hint);
}

/* What its attributes are listed under; NULL if it has none. To the library, which implements the
 * methods of every form, all are tensors. */
static const char *namespace_of(const Context *context, const Object *owner) {
  if (owner->kind == OBJECT_MODULE || owner->kind == OBJECT_FUNCTION)
    return owner->text;
  if (object_has_form(owner, FORM_TENSOR) ||
      (owner->kind == OBJECT_TENSOR && context->call_depth > 0))
    return "Tensor";
  return object_has_form(owner, FORM_ARRAY) ? "numpy.ndarray"
         : owner->kind == OBJECT_DTYPE      ? "DType"
                                            : NULL;
}

static gboolean holds_types(const char *prefix) {
  return g_str_equal(prefix, "dtypes.") || g_str_equal(prefix, "numpy.");
}

static Object *reject_attribute(Context *context, const Object *owner, const char *prefix,
                                const char *name) {
  Spelling spelling = {.typed = name};
  offer_names(&spelling, context->globals, prefix);
  for (ScalarType type = TYPE_BOOL; holds_types(prefix) && type < N_SCALAR_TYPES; type++)
    spelling_offer(&spelling, scalar_name(type));
  g_autofree char *hint = spelling_hint(&spelling);
  const char *space = namespace_of(context, owner);
  return reject(context, "%s has no attribute %s%s",
                space != NULL ? space : describe_object(context, owner),
                describe_name(context, name), hint);
}

static gboolean is_method(const Object *member) {
  const Expr *header = member->kind == OBJECT_FUNCTION && member->definition != NULL
                           ? member->definition->header
                           : NULL;
  return header != NULL && header->n_items > 1 && g_strcmp0(header->items[1]->text, "self") == 0;
}

Object *find_attribute(Context *context, Object *owner, const char *name) {
  const char *space = namespace_of(context, owner);
  g_autofree char *prefix = g_strconcat(space != NULL ? space : "", ".", NULL);
  g_autofree char *full_name = g_strconcat(prefix, name, NULL);
  Object *member = find_global(context, full_name);
  ScalarType type = TYPE_VOID;
  if (member == NULL && holds_types(prefix) && scalar_from_name(name, &type) && type != TYPE_VOID)
    return object_dtype(context, type);
  if (member == NULL)
    return reject_attribute(context, owner, prefix, name);
  if (owner->kind >= OBJECT_MODULE || !is_method(member))
    return member;
  Object *bound = object_new(context, *member);
  bound->receiver = owner;
  return bound->definition->is_property ? call_function(context, bound, NULL, 0) : bound;
}
