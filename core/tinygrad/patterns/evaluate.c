/* Expressions. */
#include <string.h>

#include "core/tinygrad/patterns/symbolic.h"

enum { BUDGET = 40000, MAX_DEPTH = 120, QUOTED_CHARACTERS = 48 };

Evaluator evaluator_for(Package *package) {
  return (Evaluator){package, .budget = BUDGET};
}

char *source_excerpt(const Source *source, Span span, guint limit) {
  GString *out = g_string_new(NULL);
  guint count = 0;
  const char *at = source->text + span.start, *end = source->text + span.end;
  for (; at < end && count < limit; at = g_utf8_next_char(at)) {
    gboolean is_blank = g_ascii_isspace(*at) || (*at == '\\' && at[1] == '\n');
    if (is_blank && g_str_has_suffix(out->str, " "))
      continue;
    g_string_append_unichar(out, is_blank ? ' ' : g_utf8_get_char(at));
    count++;
  }
  return g_string_free(g_string_append(out, at < end ? "…" : ""), FALSE);
}

static const Object *name_value(Evaluator *evaluator, const char *name, const Scope *scope) {
  const Scope *binding = scope_find(evaluator, scope, name);
  const Object *builtin =
      binding == NULL || binding->is_global ? builtin_named(evaluator, name) : NULL;
  /* tinygrad defines its own classes, but only a name that nobody binds is one of Python's. */
  gboolean is_class = g_ascii_isupper(name[0]) || g_str_equal(name, "dtypes");
  if (binding == NULL || (builtin != NULL && is_class))
    return builtin;
  const char *dtype = g_str_equal(binding->module->source->name, DTYPES_FILE) && !binding->is_global
                          ? canonical_dtype(name)
                          : NULL;
  return dtype != NULL ? new_object(evaluator, OBJECT_DTYPE, dtype)
                       : scope_value(evaluator, binding);
}

static const Object *attribute(Evaluator *evaluator, const Object *owner, const char *name) {
  if (owner->kind == OBJECT_BUILTIN)
    return builtin_attribute(evaluator, owner, name);
  const Object *property =
      evaluator->restater != NULL ? symbolic_property(evaluator, owner, name) : NULL;
  if (property != NULL)
    return property;
  Object *member = new_object(evaluator, OBJECT_MEMBER, name);
  member->self = owner;
  return member;
}

/* Sequences */

static gboolean add_items(Evaluator *evaluator, const Expr *expr, const Scope *scope,
                          GPtrArray *items) {
  gboolean spreads = expr->kind == EXPR_STARRED;
  const Object *item = work_out(evaluator, spreads ? expr->items[0] : expr, scope);
  if (item == NULL || (spreads && !object_is_sequence(item)))
    return FALSE;
  for (guint i = 0; i < (spreads ? item->count : 1); i++)
    g_ptr_array_add(items, (gpointer)(spreads ? item->items[i] : item));
  return items->len <= MAX_ITEMS;
}

static const Object *display(Evaluator *evaluator, ObjectKind kind, const Expr *expr,
                             const Scope *scope) {
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  for (guint i = 0; i < expr->n_items; i++)
    if (!add_items(evaluator, expr->items[i], scope, items))
      return NULL;
  return new_sequence_object(evaluator, kind, (const Object **)items->pdata, items->len);
}

static gboolean add_turns(Evaluator *evaluator, const Expr *expr, guint clause, const Scope *scope,
                          GPtrArray *turns) {
  if (scope == NULL || turns->len == MAX_ITEMS || clause > MAX_ARGUMENTS)
    return FALSE;
  if (clause == expr->n_items) {
    g_ptr_array_add(turns, (gpointer)scope);
    return TRUE;
  }
  const Expr *part = expr->items[clause];
  gboolean holds = FALSE;
  if (part->kind == EXPR_IF)
    return work_out_truth(evaluator, part->items[0], scope, &holds) &&
           (!holds || add_turns(evaluator, expr, clause + 1, scope, turns));
  const Object *sequence = work_out(evaluator, part->items[1], scope);
  if (sequence == NULL || !object_is_sequence(sequence))
    return FALSE;
  for (guint i = 0; i < sequence->count; i++)
    if (!add_turns(evaluator, expr, clause + 1,
                   scope_assign(evaluator->package, scope, part->items[0], sequence->items[i]),
                   turns))
      return FALSE;
  return TRUE;
}

gboolean work_out_turns(Evaluator *evaluator, const Expr *comprehension, const Scope *scope,
                        GPtrArray *turns) {
  return add_turns(evaluator, comprehension, 1, scope, turns);
}

static const Object *comprehension(Evaluator *evaluator, const Expr *expr, const Scope *scope) {
  g_autoptr(GPtrArray) turns = g_ptr_array_new();
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  if (!work_out_turns(evaluator, expr, scope, turns))
    return NULL;
  for (guint i = 0; i < turns->len; i++)
    if (!add_items(evaluator, expr->items[0], turns->pdata[i], items))
      return NULL;
  return new_sequence_object(evaluator,
                             expr->kind == EXPR_SET_COMPREHENSION ? OBJECT_SET : OBJECT_LIST,
                             (const Object **)items->pdata, items->len);
}

static gboolean place_in(const Object *sequence, const Object *index, Wide absent, Wide *place) {
  *place = index->kind == OBJECT_NONE ? absent : index->number.integer;
  *place += *place < 0 ? sequence->count : 0;
  return index->kind == OBJECT_NONE || (index->kind == OBJECT_NUMBER && !index->number.is_float);
}

static const Object *subscript(Evaluator *evaluator, const Expr *expr, const Scope *scope) {
  const Object *sequence = work_out(evaluator, expr->items[0], scope);
  gboolean slices = expr->items[1]->kind == EXPR_SLICE;
  if (sequence == NULL || (sequence->kind != OBJECT_TUPLE && sequence->kind != OBJECT_LIST))
    return NULL;
  const Object *index = slices ? display(evaluator, OBJECT_TUPLE, expr->items[1], scope)
                               : work_out(evaluator, expr->items[1], scope);
  Wide first = 0, end = 0;
  if (index == NULL || !place_in(sequence, slices ? index->items[0] : index, 0, &first))
    return NULL;
  if (!slices)
    return first >= 0 && first < sequence->count ? sequence->items[first] : NULL;
  if (index->items[2]->kind != OBJECT_NONE ||
      !place_in(sequence, index->items[1], sequence->count, &end))
    return NULL;
  first = CLAMP(first, 0, sequence->count);
  end = CLAMP(end, first, sequence->count);
  return new_sequence_object(evaluator, sequence->kind, sequence->items + first,
                             (guint)(end - first));
}

/* Truths */

static gboolean is_plain_truth(const Object *object, gboolean *truth) {
  *truth = object->kind == OBJECT_NUMBER   ? number_is_true(object->number)
           : object->kind == OBJECT_STRING ? *object->text != '\0'
           : object_is_sequence(object)    ? object->count > 0
                                           : object->kind != OBJECT_NONE;
  return object->kind <= OBJECT_SET;
}

gboolean work_out_truth(Evaluator *evaluator, const Expr *expr, const Scope *scope,
                        gboolean *truth) {
  const Object *object = work_out(evaluator, expr, scope);
  if (object == NULL || object->kind != OBJECT_FORMULA)
    return object != NULL && is_plain_truth(object, truth);
  *truth = symbolic_decide(evaluator, object);
  return TRUE;
}

static const Object *negation(Evaluator *evaluator, const Object *object) {
  gboolean truth = FALSE;
  if (object != NULL && object->kind == OBJECT_FORMULA)
    return symbolic_operator(evaluator, OPERATOR_NOT, object, NULL);
  return object != NULL && is_plain_truth(object, &truth) ? new_bool_object(evaluator, !truth)
                                                          : NULL;
}

static const Object *junction(Evaluator *evaluator, const Expr *expr, const Scope *scope) {
  gboolean stops_at = expr->op == OPERATOR_OR, truth = FALSE;
  const Object *a = work_out(evaluator, expr->items[0], scope);
  if (a == NULL || (a->kind != OBJECT_FORMULA && !is_plain_truth(a, &truth)))
    return NULL;
  if (a->kind == OBJECT_FORMULA && !a->is_bool)
    truth = symbolic_decide(evaluator, a);
  gboolean is_open = a->kind == OBJECT_FORMULA && a->is_bool;
  if (!is_open && truth == stops_at)
    return a;
  const Object *b = work_out(evaluator, expr->items[1], scope);
  if (b == NULL || !is_open)
    return b;
  if (b->kind == OBJECT_NUMBER && b->is_bool)
    return number_is_true(b->number) == stops_at ? b : a;
  if (b->kind == OBJECT_FORMULA && b->is_bool)
    return symbolic_operator(evaluator, expr->op, a, b);
  return symbolic_decide(evaluator, a) == stops_at ? new_bool_object(evaluator, stops_at) : b;
}

static const Object *identity(Evaluator *evaluator, const Object *a, const Object *b) {
  if (a->kind >= OBJECT_MEMBER || b->kind >= OBJECT_MEMBER)
    return evaluator->restater != NULL ? symbolic_identity(evaluator, a, b) : NULL;
  if (a->kind == OBJECT_NONE || b->kind == OBJECT_NONE)
    return new_bool_object(evaluator, a->kind == b->kind);
  return a->kind == OBJECT_NUMBER || object_is_sequence(a)
             ? NULL
             : object_apply(evaluator, OPERATOR_EQUAL, a, b);
}

static const Object *membership(Evaluator *evaluator, const Object *item, const Object *among) {
  if (!object_is_sequence(among) || !object_is_known(among))
    return NULL;
  if (!object_is_known(item))
    return item->kind == OBJECT_TYPE_OF ? symbolic_type_in(evaluator, item, among) : NULL;
  gboolean found = FALSE;
  for (guint i = 0; i < among->count; i++)
    found |= objects_are_equal(item, among->items[i]);
  return new_bool_object(evaluator, found);
}

/* Operators and calls */

static gboolean builds(const Object *object) {
  return object != NULL && (object->kind == OBJECT_PATTERN || object->kind == OBJECT_NODE);
}

static const Object *apply(Evaluator *evaluator, Operator op, const Object *a, const Object *b) {
  gboolean is_equality = op == OPERATOR_EQUAL || op == OPERATOR_NOT_EQUAL;
  if ((builds(a) || builds(b)) && op != OPERATOR_EQUAL)
    return arithmetic_operator(evaluator, op, a, b);
  if (a->kind == OBJECT_FORMULA || (b != NULL && b->kind == OBJECT_FORMULA))
    return symbolic_operator(evaluator, op, a, b);
  if (is_equality && (a->kind >= OBJECT_MEMBER || b->kind >= OBJECT_MEMBER))
    return op == OPERATOR_EQUAL ? identity(evaluator, a, b)
                                : negation(evaluator, identity(evaluator, a, b));
  if (b != NULL)
    return object_apply(evaluator, op, a, b);
  if (a->kind != OBJECT_NUMBER)
    return NULL;
  return object_apply(
      evaluator, op == OPERATOR_INVERT ? OPERATOR_BIT_XOR : OPERATOR_MULTIPLY, a,
      new_number_object(evaluator, number_from_integer(op == OPERATOR_PLUS ? 1 : -1)));
}

gboolean work_out_case(Evaluator *evaluator, const Object *subject, const Expr *pattern,
                       const Scope *scope, gboolean *fits) {
  if (pattern->kind == EXPR_BINARY && pattern->op == OPERATOR_BIT_OR)
    return work_out_case(evaluator, subject, pattern->items[0], scope, fits) &&
           (*fits || work_out_case(evaluator, subject, pattern->items[1], scope, fits));
  if (pattern->kind == EXPR_NAME)
    return *fits = g_str_equal(pattern->text, "_");
  const Object *value =
      pattern->kind == EXPR_ATTRIBUTE ? work_out(evaluator, pattern, scope) : NULL;
  const Object *same = value != NULL ? identity(evaluator, subject, value) : NULL;
  return same != NULL && is_plain_truth(same, fits);
}

static void move_to(Evaluator *evaluator, const Expr *expr, const Scope *scope) {
  evaluator->module = scope->module;
  evaluator->site = expr;
}

static const Object *operation(Evaluator *evaluator, const Expr *expr, const Scope *scope) {
  if (expr->op == OPERATOR_AND || expr->op == OPERATOR_OR)
    return junction(evaluator, expr, scope);
  const Object *a = work_out(evaluator, expr->items[0], scope);
  const Object *b =
      a != NULL && expr->n_items > 1 ? work_out(evaluator, expr->items[1], scope) : NULL;
  if (a == NULL || (b == NULL && expr->n_items > 1))
    return NULL;
  move_to(evaluator, expr, scope);
  if (b != NULL && expr->kind != EXPR_BINARY)
    a = (expr->kind == EXPR_IN ? membership : identity)(evaluator, a, b);
  if (expr->op == OPERATOR_NOT)
    return negation(evaluator, a);
  return expr->kind == EXPR_IN || expr->kind == EXPR_IS ? a : apply(evaluator, expr->op, a, b);
}

static const Object *call(Evaluator *evaluator, const Expr *expr, const Scope *scope) {
  const Object *callee = work_out(evaluator, expr->items[0], scope);
  g_autoptr(GPtrArray) values = g_ptr_array_new();
  Arguments arguments = {0};
  for (guint i = 1; callee != NULL && i < expr->n_items; i++) {
    gboolean is_named = expr->items[i]->kind == EXPR_KEYWORD;
    if (!add_items(evaluator, is_named ? expr->items[i]->items[0] : expr->items[i], scope,
                   values) ||
        values->len >= MAX_ARGUMENTS)
      return NULL;
    for (; arguments.count < values->len; arguments.count++) {
      arguments.values[arguments.count] = values->pdata[arguments.count];
      arguments.names[arguments.count] = is_named ? expr->items[i]->text : NULL;
    }
  }
  move_to(evaluator, expr, scope);
  return callee != NULL ? call_object(evaluator, callee, &arguments) : NULL;
}

static const Object *lambda(Evaluator *evaluator, const Expr *expr, const Scope *scope) {
  Object *function = new_object(evaluator, OBJECT_FUNCTION, NULL);
  function->lambda = expr;
  function->scope = scope;
  return function;
}

/* `:=` binds in the innermost call, whose scope starts with a place for that. */
static const Object *named(Evaluator *evaluator, const Expr *expr, const Scope *scope) {
  const Object *value = evaluator->calls > 0 ? work_out(evaluator, expr->items[0], scope) : NULL;
  for (const Scope *local = scope; value != NULL && local->name != NULL; local = local->outer) {
    if (g_str_equal(local->name, expr->text))
      return NULL;
    if (local->outer->name == NULL)
      scope = local->outer;
  }
  if (value == NULL || scope->is_global)
    return NULL;
  ((Scope *)scope)->outer = scope_bind(evaluator->package, scope->outer, expr->text, value);
  return value;
}

static const Object *value_of(Evaluator *evaluator, const Expr *expr, const Scope *scope) {
  const Object *owner = NULL;
  gboolean truth = FALSE;
  switch (expr->kind) {
  case EXPR_INTEGER:
    return new_number_object(evaluator, number_from_integer(expr->integer));
  case EXPR_FLOAT:
    return new_number_object(evaluator, number_from_real(expr->number));
  case EXPR_BOOL:
    return new_bool_object(evaluator, expr->integer != 0);
  case EXPR_STRING:
    return new_object(evaluator, OBJECT_STRING, expr->text);
  case EXPR_NONE:
    return new_object(evaluator, OBJECT_NONE, NULL);
  case EXPR_NAME:
    return name_value(evaluator, expr->text, scope);
  case EXPR_ATTRIBUTE:
    owner = work_out(evaluator, expr->items[0], scope);
    return owner != NULL ? attribute(evaluator, owner, expr->text) : NULL;
  case EXPR_UNARY:
  case EXPR_BINARY:
  case EXPR_IN:
  case EXPR_IS:
    return operation(evaluator, expr, scope);
  case EXPR_CONDITIONAL:
    return work_out_truth(evaluator, expr->items[1], scope, &truth)
               ? work_out(evaluator, expr->items[truth ? 0 : 2], scope)
               : NULL;
  case EXPR_CALL:
    return call(evaluator, expr, scope);
  case EXPR_SUBSCRIPT:
    return subscript(evaluator, expr, scope);
  case EXPR_TUPLE:
    return display(evaluator, OBJECT_TUPLE, expr, scope);
  case EXPR_LIST:
    return display(evaluator, OBJECT_LIST, expr, scope);
  case EXPR_SET:
    return display(evaluator, OBJECT_SET, expr, scope);
  case EXPR_GENERATOR:
  case EXPR_LIST_COMPREHENSION:
  case EXPR_SET_COMPREHENSION:
    return comprehension(evaluator, expr, scope);
  case EXPR_LAMBDA:
    return lambda(evaluator, expr, scope);
  case EXPR_NAMED:
    return named(evaluator, expr, scope);
  default:
    return NULL;
  }
}

/* So that a miss can be marked in a rule that only names the part. */
static const Object *placed(Evaluator *evaluator, const Object *object, const Expr *expr,
                            const Module *module) {
  const UPat *pattern = object->pattern;
  if (object->kind != OBJECT_NUMBER && (pattern == NULL || (pattern->span_module == module &&
                                                            span_holds(expr->span, pattern->span))))
    return object;
  Object *copy = arena_copy(evaluator->package->arena, object, sizeof *object);
  copy->span = expr->span;
  if (pattern != NULL) {
    UPat *moved = arena_copy(evaluator->package->arena, pattern, sizeof *pattern);
    moved->span_module = module;
    moved->span = expr->span;
    copy->pattern = moved;
  }
  return copy;
}

const Object *work_out(Evaluator *evaluator, const Expr *expr, const Scope *scope) {
  if (--evaluator->budget < 0 || evaluator->depth == MAX_DEPTH) {
    evaluator->failure = "it takes too long to work out";
    return NULL;
  }
  evaluator->depth++;
  const Object *object = value_of(evaluator, expr, scope);
  evaluator->depth--;
  if (object == NULL && evaluator->failure == NULL) {
    g_autofree char *text = source_excerpt(scope->module->source, expr->span, QUOTED_CHARACTERS);
    evaluator->failure = evaluator_printf(evaluator, "it uses `%s`", text);
  }
  return object != NULL ? placed(evaluator, object, expr, scope->module) : NULL;
}
