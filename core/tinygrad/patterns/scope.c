/* Which name means what, at each place in a module. A name is bound to its expression, which is
 * evaluated only if a rule needs it. One that is assigned in a branch or a loop is unknown after
 * it, and so are a function's parameters until it is called. */
#include <string.h>

#include "core/tinygrad/patterns/evaluator.h"

enum { MAX_IMPORT_LINKS = 16, NAMES_PER_STEP = 32 };

Scope *scope_bind(Package *package, const Scope *outer, const char *name, const Object *value) {
  Scope *scope = arena_array(package->arena, Scope, 1);
  *scope = (Scope){name, outer, outer->module, .value = value, .top = outer->top};
  return scope;
}

const Scope *scope_assign(Package *package, const Scope *scope, const Expr *target,
                          const Object *value) {
  if (target->kind == EXPR_NAME)
    return scope_bind(package, scope, target->text, value);
  gboolean unpacks = target->kind == EXPR_TUPLE || target->kind == EXPR_LIST;
  if (value != NULL && (!unpacks || !object_is_sequence(value) || value->count != target->n_items))
    return NULL;
  for (guint i = 0; (unpacks || target->kind == EXPR_STARRED) && i < target->n_items; i++)
    if ((scope = scope_assign(package, scope, target->items[i],
                              value != NULL ? value->items[i] : NULL)) == NULL)
      return NULL;
  return scope;
}

/* Binding */

typedef struct {
  Package *package;
  const Statement *top;
  gboolean is_global, adds_roots;
  const Statement *loop; /* the innermost `for` of this function, or NULL */
} Binder;

static Scope *bind(const Binder *binder, const Scope *outer, const char *name) {
  Scope *scope = scope_bind(binder->package, outer, name, NULL);
  scope->is_global = binder->is_global;
  scope->top = binder->top;
  return scope;
}

/* Makes unknown each name that `inner` has bound since `scope`. */
static const Scope *forget(const Binder *binder, const Scope *scope, const Scope *inner) {
  const Scope *after = scope;
  for (; inner != scope; inner = inner->outer)
    after = bind(binder, after, inner->name);
  return after;
}

static const Scope *forget_target(const Binder *binder, const Scope *scope, const Expr *target) {
  return forget(binder, scope, scope_assign(binder->package, scope, target, NULL));
}

static const Scope *bind_block(const Binder *binder, const Scope *scope, const Statement *first);

static const Scope *bind_definition(const Binder *binder, const Scope *scope,
                                    const Statement *statement) {
  Scope *defined = bind(binder, scope, statement->name);
  defined->definition = statement;
  Binder inner = *binder;
  inner.is_global = FALSE;
  inner.loop = NULL;
  const Scope *body = defined;
  for (guint i = 0; statement->kind == STATEMENT_DEF && i < statement->items.count; i++)
    body = bind(&inner, body, statement->items.at[i]->text);
  if (binder->adds_roots)
    bind_block(&inner, body, statement->body);
  return defined;
}

static const Scope *bind_import(const Binder *binder, const Scope *scope,
                                const Statement *statement) {
  for (guint i = 0; statement->name != NULL && i < statement->items.count; i++) {
    const Expr *item = statement->items.at[i];
    gboolean renames = item->kind == EXPR_AS;
    Scope *name = bind(binder, scope, (renames ? item->items[1] : item)->text);
    name->definition = statement;
    name->imported = (renames ? item->items[0] : item)->text;
    scope = name;
  }
  return scope;
}

static gboolean is_plain_tuple(const Expr *expr) {
  for (guint i = 0; i < expr->n_items; i++)
    if (expr->items[i]->kind == EXPR_STARRED)
      return FALSE;
  return expr->kind == EXPR_TUPLE;
}

/* In `a, b = b, a`, both values are those of `before`. */
static const Scope *bind_parts(const Binder *binder, const Scope *before, const Scope *scope,
                               const Expr *target, const Expr *value) {
  if (target->kind == EXPR_NAME) {
    Scope *name = bind(binder, scope, target->text);
    name->expr = value;
    name->before = before;
    return name;
  }
  if (!is_plain_tuple(target) || !is_plain_tuple(value) || target->n_items != value->n_items)
    return forget_target(binder, scope, target);
  for (guint i = 0; i < target->n_items; i++)
    scope = bind_parts(binder, before, scope, target->items[i], value->items[i]);
  return scope;
}

static const Scope *bind_assignment(const Binder *binder, const Scope *scope,
                                    const Statement *statement) {
  const Scope *before = scope;
  for (guint i = 0; i < statement->items.count; i++) {
    const Expr *target = statement->items.at[i];
    scope = statement->kind == STATEMENT_ASSIGN
                ? bind_parts(binder, before, scope, target, statement->value)
                : forget_target(binder, scope, target);
  }
  return scope;
}

static void add_root(const Binder *binder, const Scope *scope, const Statement *statement) {
  if (statement->value == NULL || !binder->adds_roots)
    return;
  gboolean names = statement->kind == STATEMENT_ASSIGN && statement->items.at[0]->kind == EXPR_NAME;
  Scope *root =
      bind(binder, bind(binder, scope, NULL), names ? statement->items.at[0]->text : NULL);
  root->expr = statement->value;
  root->definition = binder->loop;
  g_ptr_array_add(binder->package->roots, root);
}

static const Scope *bind_statement(const Binder *binder, const Scope *scope,
                                   const Statement *statement) {
  Binder inner = *binder;
  add_root(binder, scope, statement);
  switch (statement->kind) {
  case STATEMENT_DEF:
  case STATEMENT_CLASS:
    return bind_definition(binder, scope, statement);
  case STATEMENT_IMPORT:
    return bind_import(binder, scope, statement);
  case STATEMENT_ASSIGN:
  case STATEMENT_UPDATE:
    return bind_assignment(binder, scope, statement);
  case STATEMENT_FOR:
    inner.loop = statement;
    scope = forget_target(binder, scope, statement->items.at[0]);
    break;
  default:
    break;
  }
  const Statement *blocks[] = {statement->body, statement->handlers, statement->otherwise,
                               statement->cleanup};
  for (guint i = 0; i < G_N_ELEMENTS(blocks); i++)
    scope = forget(binder, scope, bind_block(&inner, scope, blocks[i]));
  return scope;
}

static const Scope *bind_block(const Binder *binder, const Scope *scope, const Statement *first) {
  for (const Statement *statement = first; statement != NULL; statement = statement->next)
    scope = bind_statement(binder, scope, statement);
  return scope;
}

void module_bind(Package *package, Module *module) {
  Scope *empty = arena_array(package->arena, Scope, 1);
  *empty = (Scope){.module = module, .is_global = TRUE};
  module->globals = empty;
  for (const Statement *top = module->statements; top != NULL; top = top->next)
    module->globals = bind_statement(&(Binder){package, top, TRUE, TRUE}, module->globals, top);
}

/* Finding */

Module *package_module(const Package *package, const char *path) {
  for (guint i = 0; i < package->modules->len; i++)
    if (g_str_equal(((Module *)package->modules->pdata[i])->source->name, path))
      return package->modules->pdata[i];
  return NULL;
}

static Module *imported_module(const Package *package, const char *dotted) {
  g_autofree char *stem = g_strdelimit(g_strdup(dotted), ".", '/');
  g_autofree char *file = g_strconcat(stem, ".py", NULL);
  g_autofree char *folder = g_strconcat(stem, "/__init__.py", NULL);
  Module *module = package_module(package, file);
  return module != NULL ? module : package_module(package, folder);
}

/* A function that is being called sees the module's names as they are at its end. */
static const Scope *find_in_module(Evaluator *evaluator, const Scope *scope, const char *name) {
  gboolean sees_end = evaluator->calls > 0;
  for (guint steps = 1; scope != NULL; scope = scope->outer, steps++) {
    if (sees_end && scope->is_global) {
      scope = scope->module->globals;
      sees_end = FALSE;
    }
    if (scope->name != NULL && g_str_equal(scope->name, name))
      return scope;
    evaluator->budget -= steps % NAMES_PER_STEP == 0;
  }
  return NULL;
}

const Scope *scope_find(Evaluator *evaluator, const Scope *scope, const char *name) {
  for (guint link = 0; link < MAX_IMPORT_LINKS; link++) {
    const Scope *found = find_in_module(evaluator, scope, name);
    if (found != NULL && found->top != NULL)
      g_hash_table_add(found->module->needed, (gpointer)found->top);
    if (found == NULL || found->imported == NULL)
      return found;
    const Module *module = imported_module(evaluator->package, found->definition->name);
    if (module == NULL)
      return NULL;
    scope = module->globals;
    name = found->imported;
  }
  return NULL;
}

const Object *scope_value(Evaluator *evaluator, const Scope *binding) {
  if (binding->value == NULL && binding->expr != NULL) {
    guint calls = evaluator->calls;
    evaluator->calls = 0;
    ((Scope *)binding)->value = work_out(evaluator, binding->expr, binding->before);
    evaluator->calls = calls;
  }
  if (binding->definition == NULL || binding->definition->kind != STATEMENT_DEF)
    return binding->value;
  Object *function = new_object(evaluator, OBJECT_FUNCTION, binding->name);
  function->definition = binding->definition;
  function->scope = binding;
  return function;
}

const Scope *package_class(Evaluator *evaluator, const char *path, const char *name) {
  const Module *module = package_module(evaluator->package, path);
  const Scope *found = module != NULL ? scope_find(evaluator, module->globals, name) : NULL;
  if (found == NULL || found->definition == NULL || found->definition->kind != STATEMENT_CLASS)
    return NULL;
  if (found->value == NULL) {
    Object *body = new_object(evaluator, OBJECT_BUILTIN, name);
    body->scope =
        bind_block(&(Binder){evaluator->package, found->top}, found, found->definition->body);
    ((Scope *)found)->value = body;
  }
  return found->value->scope;
}
