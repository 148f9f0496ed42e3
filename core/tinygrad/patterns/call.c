/* Calls: of the source's own short functions, and of the few that Python and tinygrad supply. */
#include <math.h>
#include <string.h>

#include "core/tinygrad/patterns/symbolic.h"

enum { MAX_CALL_DEPTH = 6 };

guint count_positional(const Arguments *arguments) {
  guint count = 0;
  while (count < arguments->count && arguments->names[count] == NULL)
    count++;
  return count;
}

static const Object *given(const Arguments *arguments, guint position, const char *name) {
  for (guint i = 0; i < arguments->count; i++)
    if (arguments->names[i] == NULL ? i == position : g_strcmp0(arguments->names[i], name) == 0)
      return arguments->values[i];
  return NULL;
}

const Object *argument_at(const Arguments *arguments, guint position, const char *name) {
  const Object *value = given(arguments, position, name);
  return value != NULL && value->kind != OBJECT_NONE ? value : NULL;
}

/* A call leaves room for `first`. */
Arguments arguments_after(const Object *first, const Arguments *rest) {
  Arguments all = {rest->count + 1, {first}};
  memcpy(all.values + 1, rest->values, rest->count * sizeof *all.values);
  memcpy(all.names + 1, rest->names, rest->count * sizeof *all.names);
  return all;
}

/* The source's functions */

typedef enum { BLOCK_FAILS, BLOCK_ENDS, BLOCK_RETURNS } BlockEnd;

static BlockEnd follow_block(Evaluator *evaluator, const Statement *statement, const Scope **scope,
                             const Object **result);

static BlockEnd follow_match(Evaluator *evaluator, const Statement *statement, const Scope **scope,
                             const Object **result) {
  const Object *subject = work_out(evaluator, statement->value, *scope);
  for (const Statement *branch = statement->body; branch != NULL; branch = branch->next) {
    gboolean fits = FALSE;
    if (subject == NULL || !work_out_case(evaluator, subject, branch->value, *scope, &fits) ||
        (fits && branch->detail != NULL &&
         !work_out_truth(evaluator, branch->detail, *scope, &fits)))
      return BLOCK_FAILS;
    if (fits)
      return follow_block(evaluator, branch->body, scope, result);
  }
  return BLOCK_ENDS;
}

static BlockEnd follow(Evaluator *evaluator, const Statement *statement, const Scope **scope,
                       const Object **result) {
  gboolean truth = FALSE;
  if (statement->kind == STATEMENT_PASS ||
      (statement->kind == STATEMENT_EXPRESSION && statement->value->kind == EXPR_STRING))
    return BLOCK_ENDS;
  if (statement->kind == STATEMENT_RETURN) {
    *result = statement->value != NULL ? work_out(evaluator, statement->value, *scope)
                                       : new_object(evaluator, OBJECT_NONE, NULL);
    return *result != NULL ? BLOCK_RETURNS : BLOCK_FAILS;
  }
  if (statement->kind == STATEMENT_MATCH)
    return follow_match(evaluator, statement, scope, result);
  if (statement->kind == STATEMENT_IF)
    return work_out_truth(evaluator, statement->value, *scope, &truth)
               ? follow_block(evaluator, truth ? statement->body : statement->otherwise, scope,
                              result)
               : BLOCK_FAILS;
  if (statement->kind != STATEMENT_ASSIGN || statement->items.count != 1)
    return BLOCK_FAILS;
  const Object *value = work_out(evaluator, statement->value, *scope);
  const Scope *after = value != NULL
                           ? scope_assign(evaluator->package, *scope, statement->items.at[0], value)
                           : NULL;
  *scope = after != NULL ? after : *scope;
  return after != NULL ? BLOCK_ENDS : BLOCK_FAILS;
}

static BlockEnd follow_block(Evaluator *evaluator, const Statement *statement, const Scope **scope,
                             const Object **result) {
  BlockEnd end = BLOCK_ENDS;
  for (; statement != NULL && end == BLOCK_ENDS; statement = statement->next) {
    end = --evaluator->budget < 0 ? BLOCK_FAILS : follow(evaluator, statement, scope, result);
    if (end == BLOCK_FAILS && evaluator->failure == NULL)
      evaluator->failure =
          evaluator_printf(evaluator, "the statement at %s:%u is more than arithmetic",
                           (*scope)->module->source->name,
                           source_line((*scope)->module->source, statement->focus.start));
  }
  return end;
}

/* A parameter that is not given and has no default, as `ctx` is not, stays unknown. */
static const Scope *bind_parameters(Evaluator *evaluator, Exprs parameters, const Scope *outer,
                                    const Arguments *arguments) {
  const Scope *scope = scope_bind(evaluator->package, outer, NULL, NULL);
  for (guint i = 0; i < parameters.count; i++) {
    const Expr *parameter = parameters.at[i];
    gboolean is_single =
        parameter->integer != PARAMETER_REST && parameter->integer != PARAMETER_KEYWORDS;
    const Object *value =
        is_single
            ? given(arguments, parameter->integer < PARAMETER_REST ? i : G_MAXUINT, parameter->text)
            : NULL;
    if (value == NULL && parameter->n_items > 0 &&
        (value = work_out(evaluator, parameter->items[0], outer)) == NULL)
      return NULL;
    scope = scope_bind(evaluator->package, scope, parameter->text, value);
  }
  return scope;
}

/* A cache changes nothing that a function gives. Any other decorator may. */
static gboolean is_plain(const Statement *definition) {
  for (guint i = 0; i < definition->decorators.count; i++)
    if (g_strcmp0(definition->decorators.at[i]->text, "cache") != 0)
      return FALSE;
  return TRUE;
}

static const Object *call_function(Evaluator *evaluator, const Object *function,
                                   const Arguments *arguments) {
  const Expr *lambda = function->lambda;
  if (evaluator->calls == MAX_CALL_DEPTH || (lambda == NULL && !is_plain(function->definition)))
    return NULL;
  Exprs parameters =
      lambda != NULL ? (Exprs){lambda->n_items - 1, lambda->items} : function->definition->items;
  const Scope *scope = bind_parameters(evaluator, parameters, function->scope, arguments);
  if (scope == NULL)
    return NULL;
  const Object *result = NULL;
  evaluator->calls++;
  if (lambda != NULL)
    result = work_out(evaluator, lambda->items[lambda->n_items - 1], scope);
  else if (follow_block(evaluator, function->definition->body, &scope, &result) == BLOCK_ENDS)
    result = new_object(evaluator, OBJECT_NONE, NULL);
  evaluator->calls--;
  return result;
}

/* Built-in names */

const Object *builtin_named(Evaluator *evaluator, const char *name) {
  static const char *const names[] = {"UPat", "UOp",   "Ops",   "GroupOp", "dtypes", "math",
                                      "set",  "tuple", "list",  "len",     "float",  "abs",
                                      "min",  "max",   "range", NULL};
  if (g_str_equal(name, "Invalid"))
    return new_object(evaluator, OBJECT_INVALID, NULL);
  return g_strv_contains(names, name) ? new_object(evaluator, OBJECT_BUILTIN, name) : NULL;
}

static const Object *class_member(Evaluator *evaluator, const Scope *body, const char *name) {
  const Scope *member = body != NULL ? scope_find(evaluator, body, name) : NULL;
  const Object *value =
      member != NULL && member->expr != NULL ? scope_value(evaluator, member) : NULL;
  if (value == NULL || value->kind != OBJECT_SET)
    return value;
  Object *labelled = arena_copy(evaluator->package->arena, value, sizeof *value);
  labelled->label = name;
  return labelled;
}

static const Object *dtypes_member(Evaluator *evaluator, const char *name) {
  if (canonical_dtype(name) != NULL)
    return new_object(evaluator, OBJECT_DTYPE, canonical_dtype(name));
  const Scope *body = package_class(evaluator, DTYPES_FILE, "DTypes");
  return class_member(evaluator,
                      body != NULL ? body : package_class(evaluator, DTYPES_FILE, "dtypes"), name);
}

const Object *builtin_attribute(Evaluator *evaluator, const Object *builtin, const char *name) {
  if (g_str_equal(builtin->text, "Ops"))
    return new_object(evaluator, OBJECT_OP, name);
  if (g_str_equal(builtin->text, "GroupOp"))
    return class_member(evaluator, package_class(evaluator, OPS_FILE, "GroupOp"), name);
  if (g_str_equal(builtin->text, "dtypes") && !g_str_has_prefix(name, "is_"))
    return dtypes_member(evaluator, name);
  if (g_str_equal(builtin->text, "math") && (g_str_equal(name, "inf") || g_str_equal(name, "nan")))
    return new_number_object(evaluator, number_from_real(name[0] == 'i' ? INFINITY : NAN));
  return new_object(evaluator, OBJECT_BUILTIN,
                    evaluator_printf(evaluator, "%s.%s", builtin->text, name));
}

static const Object *every_op(Evaluator *evaluator, ObjectKind kind) {
  g_autoptr(GPtrArray) ops = g_ptr_array_new();
  g_autoptr(GList) names =
      g_list_sort(g_hash_table_get_keys(evaluator->package->ops), (GCompareFunc)strcmp);
  for (const GList *name = names; name != NULL; name = name->next)
    g_ptr_array_add(ops, new_object(evaluator, OBJECT_OP, name->data));
  return new_sequence_object(evaluator, kind, (const Object **)ops->pdata, ops->len);
}

static const Object *convert(Evaluator *evaluator, ObjectKind kind, const Object *from) {
  if (from->kind == OBJECT_BUILTIN && g_str_equal(from->text, "Ops"))
    return every_op(evaluator, kind);
  return object_is_sequence(from) ? new_sequence_object(evaluator, kind, from->items, from->count)
                                  : NULL;
}

static const Object *unite(Evaluator *evaluator, const Arguments *arguments) {
  const Object *all = new_sequence_object(evaluator, OBJECT_SET, NULL, 0);
  for (guint i = 0; i < arguments->count && all != NULL; i++) {
    const Object *part = convert(evaluator, OBJECT_SET, arguments->values[i]);
    all = part != NULL ? object_apply(evaluator, OPERATOR_BIT_OR, all, part) : NULL;
  }
  return all;
}

static const Object *range_to(Evaluator *evaluator, const Object *end) {
  const Object *items[MAX_ARGUMENTS];
  if (end->kind != OBJECT_NUMBER || end->number.is_float || end->number.integer > MAX_ARGUMENTS)
    return NULL;
  guint count = 0;
  for (; count < end->number.integer; count++)
    items[count] = new_number_object(evaluator, number_from_integer(count));
  return new_sequence_object(evaluator, OBJECT_LIST, items, count);
}

static const Object *call_of_one(Evaluator *evaluator, const char *name, const Object *value) {
  static const char *const sequences[] = {"tuple", "list", "set"};
  for (guint i = 0; i < G_N_ELEMENTS(sequences); i++)
    if (g_str_equal(name, sequences[i]))
      return convert(evaluator, OBJECT_TUPLE + i, value);
  if (g_str_equal(name, "len") && object_is_sequence(value))
    return new_number_object(evaluator, number_from_integer(value->count));
  if (g_str_equal(name, "float") && value->kind == OBJECT_STRING)
    return new_number_object(evaluator, number_from_real(g_ascii_strtod(value->text, NULL)));
  return g_str_equal(name, "range") ? range_to(evaluator, value) : NULL;
}

static const Object *call_builtin(Evaluator *evaluator, const char *name,
                                  const Arguments *arguments) {
  if (g_str_has_prefix(name, "UPat"))
    return upat_call(evaluator, name + strlen(name[strlen("UPat")] == '.' ? "UPat." : "UPat"),
                     arguments);
  if (g_str_equal(name, "set.union"))
    return unite(evaluator, arguments);
  const Object *result =
      arguments->count == 1 ? call_of_one(evaluator, name, arguments->values[0]) : NULL;
  return result == NULL && evaluator->restater != NULL ? symbolic_call(evaluator, name, arguments)
                                                       : result;
}

const Object *call_object(Evaluator *evaluator, const Object *callee, const Arguments *arguments) {
  if (callee->kind == OBJECT_FUNCTION)
    return call_function(evaluator, callee, arguments);
  if (callee->kind == OBJECT_BUILTIN)
    return call_builtin(evaluator, callee->text, arguments);
  if (callee->kind != OBJECT_MEMBER)
    return NULL;
  Arguments all = arguments_after(callee->self, arguments);
  if (callee->self->kind == OBJECT_PATTERN)
    return upat_call(evaluator, callee->text, &all);
  if (callee->self->kind == OBJECT_SET)
    return g_str_equal(callee->text, "union") ? unite(evaluator, &all) : NULL;
  return evaluator->restater != NULL ? symbolic_method(evaluator, callee->text, &all) : NULL;
}
