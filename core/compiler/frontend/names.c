/* Looks up names and attributes. For one that is missing it suggests a spelling or, if Python or
 * tinygrad may well have it, says how to run the script with those.
 *
 * A script sees none of the library's names that start with an underscore. */
#include "core/base/spelling.h"
#include "core/compiler/frontend/interpreter.h"

/* Python's, and those that a report often uses without its imports. */
static const char *const FOREIGN_NAMES[] = {"torch",
                                            "jax",
                                            "nn",
                                            "optim",
                                            "unittest",
                                            "pytest",
                                            "Ops",
                                            "UPat",
                                            "PatternMatcher",
                                            "graph_rewrite",
                                            "Kernel",
                                            "Opt",
                                            "OptOps",
                                            "ShapeTracker",
                                            "Buffer",
                                            "fetch",
                                            "bin",
                                            "breakpoint",
                                            "bytearray",
                                            "bytes",
                                            "classmethod",
                                            "compile",
                                            "complex",
                                            "delattr",
                                            "dir",
                                            "eval",
                                            "exec",
                                            "frozenset",
                                            "globals",
                                            "hash",
                                            "hex",
                                            "id",
                                            "input",
                                            "issubclass",
                                            "locals",
                                            "memoryview",
                                            "object",
                                            "oct",
                                            "open",
                                            "property",
                                            "setattr",
                                            "staticmethod",
                                            "super",
                                            "vars",
                                            "__file__",
                                            "__import__",
                                            NULL};

/* tinygrad's, where they are close enough to one of ours to pass for a misspelling. */
static const char *const FOREIGN_ATTRIBUTES[] = {
    "backward", "grad",      "gradient", "requires_grad", "uop",         "lazydata",
    "schedule", "kernelize", "shard",    "shard_",        "shard_like",  "fuse",
    "data",     "call",      "hash",     "keccak",        "svd",         "qr",
    "alu",      "replace",   "usum",     "uprod",         "floats",      "int8s",
    "int16s",   "int32s",    "int64s",   "fp8e4m3fnuz",   "fp8e5m2fnuz", NULL};

static gboolean is_hidden(const Context *context, const char *name) {
  return *name == '_' && !in_library(context);
}

static void offer_globals(Spelling *spelling, const char *prefix) {
  g_autoptr(GPtrArray) names = global_names(prefix);
  for (guint i = 0; i < names->len; i++)
    spelling_offer(spelling, names->pdata[i]);
}

/* Names */

static gint compare_names(gconstpointer a, gconstpointer b) {
  return strcmp(a, b);
}

static Object *reject_name(Context *context, const char *name) {
  if (g_strv_contains(FOREIGN_NAMES, name))
    return reject_beyond(context, "%s is not in the kernel language", describe_name(context, name));
  Spelling spelling = {.typed = name};
  for (const Scope *scope = context->scope; scope != NULL; scope = scope->outer) {
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(scope->values), compare_names);
    for (const GList *link = names; link != NULL; link = link->next)
      spelling_offer(&spelling, link->data);
  }
  offer_globals(&spelling, "");
  g_autofree char *hint = spelling_hint(&spelling);
  return reject(context, "the name %s is not defined%s", describe_name(context, name), hint);
}

Object *find_name(Context *context, const char *name) {
  gboolean is_local = FALSE;
  Object *found = find_variable(context, name, &is_local);
  if (is_local)
    return reject(context, "the local variable %s has no value yet", describe_name(context, name));
  if (found == NULL && g_str_equal(name, "_"))
    found = context->last_answer;
  if (found == NULL && !is_hidden(context, name))
    found = find_global(context, name);
  if (found == NULL)
    found = exception_class(context, name);
  if (found != NULL && found->kind == OBJECT_FOREIGN)
    return reject_beyond(context, "%s is not in the kernel language",
                         describe_name(context, found->text));
  return found != NULL ? found : reject_name(context, name);
}

/* Attributes */

/* What its attributes are listed under in the library; NULL if it has none there. */
static const char *namespace_of(const Context *context, const Object *owner) {
  static const char *const NAMES[OBJECT_FUNCTION + 1] = {[OBJECT_INT] = "int",
                                                         [OBJECT_STRING] = "str",
                                                         [OBJECT_DTYPE] = "DType",
                                                         [OBJECT_DICT] = "dict",
                                                         [OBJECT_SET] = "set"};
  if (owner->kind == OBJECT_MODULE || (owner->kind == OBJECT_FUNCTION && owner->closure != NULL &&
                                       owner->closure->scope->code != CODE_SCRIPT))
    return owner->text;
  if (owner->kind == OBJECT_SEQUENCE)
    return owner->is_list ? "list" : "tuple";
  if (object_has_form(owner, FORM_TENSOR) ||
      (owner->kind == OBJECT_TENSOR && in_tensor_library(context)))
    return "Tensor";
  return object_has_form(owner, FORM_ARRAY) ? "numpy.ndarray" : NAMES[owner->kind];
}

static gboolean holds_types(const char *space) {
  return g_str_equal(space, "dtypes") || g_str_equal(space, "numpy");
}

static gboolean is_method(const Object *member) {
  const Closure *closure = member->kind == OBJECT_FUNCTION ? member->closure : NULL;
  return closure != NULL && closure->parameters.count > 0 &&
         g_str_equal(closure->parameters.at[0]->text, "self");
}

Object *find_member(Context *context, Object *owner, const char *name) {
  if (owner->kind == OBJECT_RECORD)
    return dictionary_find(context, owner, object_string(context, name));
  const char *space = namespace_of(context, owner);
  if (space == NULL)
    return NULL;
  g_autofree char *full_name = g_strconcat(space, ".", name, NULL);
  Object *member = find_global(context, full_name);
  ScalarType type = TYPE_VOID;
  if (member == NULL && holds_types(space) && scalar_from_name(name, &type) && type != TYPE_VOID)
    return object_dtype(context, type);
  if (member == NULL || owner->kind >= OBJECT_MODULE || !is_method(member))
    return member;
  Object *bound = object_new(context, *member);
  bound->receiver = owner;
  return bound->closure->is_property ? call_function(context, bound, NULL, 0) : bound;
}

static Object *reject_attribute(Context *context, const Object *owner, const char *name) {
  const char *space = namespace_of(context, owner);
  Spelling spelling = {.typed = name};
  if (space != NULL && *name != '_' && !g_strv_contains(FOREIGN_ATTRIBUTES, name)) {
    g_autofree char *prefix = g_strconcat(space, ".", NULL);
    offer_globals(&spelling, prefix);
    for (ScalarType type = TYPE_BOOL; holds_types(space) && type < N_SCALAR_TYPES; type++)
      spelling_offer(&spelling, scalar_name(type));
  }
  const char *subject = space != NULL ? space : describe_object(context, owner);
  /* The library has nearly all of a tensor's attributes, and only some of any other's. */
  if (spelling.best != NULL && (g_str_equal(space, "Tensor") || g_str_equal(space, "dtypes"))) {
    g_autofree char *hint = spelling_hint(&spelling);
    return reject(context, "%s has no attribute %s%s", subject, describe_name(context, name), hint);
  }
  if (owner->kind == OBJECT_NONE || (in_library(context) && context->callee != NULL &&
                                     g_strcmp0(context->callee, "getattr") != 0))
    return reject(context, "%s has no attribute %s", describe_object(context, owner),
                  describe_name(context, name));
  return reject_beyond(context, "%s has no attribute %s here", subject,
                       describe_name(context, name));
}

Object *find_attribute(Context *context, Object *owner, const char *name) {
  gboolean is_visible = !is_hidden(context, name) || owner->kind == OBJECT_RECORD;
  Object *member = is_visible ? find_member(context, owner, name) : NULL;
  if (member == NULL && g_str_equal(name, "__name__") &&
      (owner->kind == OBJECT_EXCEPTION || owner->kind == OBJECT_FUNCTION)) {
    const char *dot = strrchr(owner->text, '.');
    return object_string(context, dot != NULL ? dot + 1 : owner->text);
  }
  return member != NULL || context->error != NULL ? member : reject_attribute(context, owner, name);
}

gboolean store_attribute(Context *context, Object *owner, const char *name, Object *value) {
  Object *key = object_string(context, name);
  if (owner->kind == OBJECT_RECORD)
    return dictionary_put(context, owner, key, value);
  return call_function(context, find_global(context, "_set_attribute"),
                       (Object *[]){owner, key, value}, 3) != NULL;
}

/* Primitives */

/* _attribute(owner, name), as a script sees it. */
static Object *attribute(Context *context, Object **arguments) {
  const char *name = expect_text(context, arguments[1]);
  if (name == NULL)
    return NULL;
  return *name == '_' || strchr(name, '.') != NULL ? reject_attribute(context, arguments[0], name)
                                                   : find_attribute(context, arguments[0], name);
}

/* _define(full name, value) changes the library, for this kernel. */
static Object *define(Context *context, Object **arguments) {
  g_hash_table_insert(context->globals, (gpointer)arguments[0]->text, arguments[1]);
  return context->none;
}

const Primitive name_primitives[] = {{"_attribute", 2, attribute}, {"_define", 2, define}, {NULL}};
