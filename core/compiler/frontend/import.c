/* `import` never fails. What the library lacks is bound to a foreign object, and is refused only
 * where the script uses it. */
#include "core/compiler/frontend/interpreter.h"

static const char *keep(Context *context, char *text) {
  g_autofree char *owned = text;
  return spend_items(context, strlen(owned)) ? arena_strndup(context->arena, owned, strlen(owned))
                                             : "";
}

static Object *foreign(Context *context, const char *name) {
  return object_new(context, (Object){OBJECT_FOREIGN, .text = name});
}

static Object *find_module(Context *context, const char *name) {
  Object *module = *name != '_' ? find_global(context, name) : NULL;
  return module != NULL && module->kind == OBJECT_MODULE ? module : NULL;
}

static Object *find_in(Context *context, const char *module_name, const char *name) {
  Object *module = *name != '_' ? find_module(context, module_name) : NULL;
  return module != NULL ? find_member(context, module, name) : NULL;
}

/* In a package that has moved its names between modules, any of those modules will do. */
static Object *find_moved(Context *context, const char *module, const char *name) {
  const Object *package = find_global(context, "_REARRANGED_PACKAGE");
  g_autofree char *root = g_strndup(module, strcspn(module, "."));
  if (package == NULL || !g_str_equal(root, package->text))
    return NULL;
  g_autofree char *helpers = g_strconcat(root, ".helpers", NULL);
  Object *found = find_in(context, root, name);
  return found != NULL ? found : find_in(context, helpers, name);
}

static Object *import_from(Context *context, const char *module, const char *name) {
  Object *found = find_in(context, module, name);
  found = found != NULL ? found : find_moved(context, module, name);
  return found != NULL ? found
                       : foreign(context, keep(context, g_strconcat(module, ".", name, NULL)));
}

static void import_all(Context *context, const char *module) {
  g_autofree char *prefix = g_strconcat(module, ".", NULL);
  g_autoptr(GPtrArray) names = global_names(prefix);
  for (guint i = 0; i < names->len && spend_steps(context, 100); i++)
    set_variable(context->scope, names->pdata[i], import_from(context, module, names->pdata[i]));
}

static void import_item(Context *context, const char *from, const Expr *item) {
  const char *name = (item->kind == EXPR_AS ? item->items[0] : item)->text;
  if (from != NULL && g_str_equal(name, "*")) {
    import_all(context, from);
    return;
  }
  /* `import a.b` binds `a`. */
  if (from == NULL && item->kind != EXPR_AS)
    name = keep(context, g_strndup(name, strcspn(name, ".")));
  Object *value = from != NULL ? import_from(context, from, name) : find_module(context, name);
  set_variable(context->scope, item->kind == EXPR_AS ? item->items[1]->text : name,
               value != NULL ? value : foreign(context, name));
}

gboolean execute_import(Context *context, const Statement *statement) {
  for (guint i = 0; i < statement->items.count && spend_steps(context, 10); i++)
    import_item(context, statement->name, statement->items.at[i]);
  return context->error == NULL;
}
