/* Variables, in Python's scopes.
 *
 * A name that a function binds anywhere is local to all of it, unless it is declared `global` or
 * `nonlocal`. Any other is sought in the scopes around the function's `def`, as they are when it
 * runs. A scope's table is freed when its call ends, unless something made in it can still run. */
#include "core/compiler/frontend/interpreter.h"

typedef enum { UNDECLARED, DECLARED_LOCAL, DECLARED_GLOBAL, DECLARED_NONLOCAL } Declared;

Scope *scope_new(Context *context, Scope *outer, GHashTable *declared) {
  Scope scope = {g_hash_table_new(g_str_hash, g_str_equal), declared, outer,
                 outer != NULL ? outer->code : CODE_SCRIPT};
  return arena_copy(context->arena, &scope, sizeof scope);
}

void scope_keep(Context *context, Scope *scope) {
  for (; scope != NULL && !scope->is_kept; scope = scope->outer) {
    scope->is_kept = TRUE;
    g_ptr_array_add(context->kept, scope->values);
  }
}

void scope_end(Scope *scope) {
  if (!scope->is_kept)
    g_hash_table_unref(scope->values);
}

Frame scope_enter(Context *context, Scope *scope) {
  Frame frame = {context->scope, context->site, context->callee};
  context->scope = scope;
  if (scope->code == CODE_SCRIPT)
    context->callee = NULL;
  return frame;
}

void scope_leave(Context *context, Frame frame) {
  context->scope = frame.scope;
  context->site = frame.site;
  context->callee = frame.callee;
}

/* Which names a function binds */

static void declare(GHashTable *names, const char *name, Declared how) {
  if (how != DECLARED_LOCAL || !g_hash_table_contains(names, name))
    g_hash_table_insert(names, (gpointer)name, GUINT_TO_POINTER(how));
}

static void declare_target(GHashTable *names, const Expr *target, Declared how) {
  if (target->kind == EXPR_NAME || target->kind == EXPR_PARAMETER)
    declare(names, target->text, how);
  if (target->kind == EXPR_TUPLE || target->kind == EXPR_LIST || target->kind == EXPR_STARRED)
    for (guint i = 0; i < target->n_items; i++)
      declare_target(names, target->items[i], how);
}

/* Those that `:=` and `as` bind. */
static void declare_within(GHashTable *names, const Expr *expr) {
  if (expr == NULL || expr->kind == EXPR_LAMBDA)
    return;
  if (expr->kind == EXPR_NAMED)
    declare(names, expr->text, DECLARED_LOCAL);
  if (expr->kind == EXPR_AS)
    declare_target(names, expr->items[1], DECLARED_LOCAL);
  for (guint i = 0; i < expr->n_items; i++)
    declare_within(names, expr->items[i]);
}

/* What a statement does to the names among its items. */
static Declared declaration_by(StatementKind kind) {
  if (kind == STATEMENT_GLOBAL || kind == STATEMENT_NONLOCAL)
    return kind == STATEMENT_GLOBAL ? DECLARED_GLOBAL : DECLARED_NONLOCAL;
  return kind == STATEMENT_ASSIGN || kind == STATEMENT_UPDATE || kind == STATEMENT_FOR ||
                 kind == STATEMENT_IMPORT
             ? DECLARED_LOCAL
             : UNDECLARED;
}

static void declare_block(GHashTable *names, const Statement *first) {
  for (const Statement *at = first; at != NULL; at = at->next) {
    if (at->kind == STATEMENT_DEF || at->kind == STATEMENT_CLASS) {
      declare(names, at->name, DECLARED_LOCAL);
      continue;
    }
    for (guint i = 0; i < at->items.count; i++) {
      if (declaration_by(at->kind) != UNDECLARED)
        declare_target(names, at->items.at[i], declaration_by(at->kind));
      declare_within(names, at->items.at[i]);
    }
    if (at->kind == STATEMENT_DELETE)
      declare_target(names, at->value, DECLARED_LOCAL);
    declare_within(names, at->value);
    declare_block(names, at->body);
    declare_block(names, at->handlers);
    declare_block(names, at->otherwise);
    declare_block(names, at->cleanup);
  }
}

GHashTable *declared_names(Context *context, const Closure *closure) {
  gpointer syntax = closure->result != NULL ? (gpointer)closure->result : (gpointer)closure->body;
  GHashTable *names = g_hash_table_lookup(context->declared, syntax);
  if (names != NULL)
    return names;
  names = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < closure->parameters.count; i++)
    declare_target(names, closure->parameters.at[i], DECLARED_LOCAL);
  declare_within(names, closure->result);
  declare_block(names, closure->body);
  g_hash_table_insert(context->declared, syntax, names);
  return names;
}

/* Reading and writing */

static Declared declared_in(const Scope *scope, const char *name) {
  return scope->declared != NULL ? GPOINTER_TO_UINT(g_hash_table_lookup(scope->declared, name))
                                 : UNDECLARED;
}

static Scope *outermost(Scope *scope) {
  while (scope->outer != NULL)
    scope = scope->outer;
  return scope;
}

Object *find_variable(Context *context, const char *name, gboolean *is_local) {
  *is_local = FALSE;
  for (Scope *scope = context->scope; scope != NULL;) {
    Object *value = g_hash_table_lookup(scope->values, name);
    if (value != NULL)
      return value;
    Declared how = declared_in(scope, name);
    if ((*is_local = how == DECLARED_LOCAL))
      return NULL;
    scope = how == DECLARED_GLOBAL ? outermost(scope) : scope->outer;
  }
  return NULL;
}

void set_variable(Scope *scope, const char *name, Object *value) {
  Declared how = declared_in(scope, name);
  if (how == DECLARED_GLOBAL)
    scope = outermost(scope);
  while (how == DECLARED_NONLOCAL && scope->outer != NULL &&
         declared_in(scope, name) != DECLARED_LOCAL)
    scope = scope->outer;
  if (value != NULL)
    g_hash_table_insert(scope->values, (gpointer)name, value);
  else
    g_hash_table_remove(scope->values, name);
}
