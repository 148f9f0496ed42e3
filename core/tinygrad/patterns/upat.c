/* UPat's constructor and methods, as releases from 0.12 on have them. */
#include "core/tinygrad/patterns/evaluator.h"

enum { MAX_PATTERN_SIZE = 400, NO_POSITION = MAX_ARGUMENTS };

/* Python gives a method's call the line of its name, and anything else its first. */
static guint line_of_site(const Evaluator *evaluator) {
  const Expr *site = evaluator->site;
  gboolean is_method = site->kind == EXPR_CALL && site->items[0]->kind == EXPR_ATTRIBUTE;
  return source_line(evaluator->module->source,
                     is_method ? site->items[0]->focus.start : site->span.start);
}

static const Object *finish(Evaluator *evaluator, UPat pattern) {
  pattern.size = 1;
  for (guint i = 0; i < pattern.n_sources; i++)
    pattern.size += pattern.sources[i]->size;
  if (pattern.size > MAX_PATTERN_SIZE)
    return NULL;
  pattern.module = pattern.span_module = evaluator->module;
  pattern.line = line_of_site(evaluator);
  pattern.span = evaluator->site->span;
  Object *object = new_object(evaluator, OBJECT_PATTERN, NULL);
  object->pattern = arena_copy(evaluator->package->arena, &pattern, sizeof pattern);
  return object;
}

static const Object *single(Evaluator *evaluator, ObjectKind kind, const char *text) {
  const Object *item = new_object(evaluator, kind, text);
  return new_sequence_object(evaluator, OBJECT_TUPLE, &item, 1);
}

/* Leaves `*choices` alone if `given` is NULL. */
static gboolean take_choices(Evaluator *evaluator, const Object *given, ObjectKind kind,
                             const Object **choices) {
  if (given == NULL)
    return TRUE;
  *choices = given->kind == kind ? single(evaluator, kind, given->text) : given;
  for (guint i = 0; i < (*choices)->count; i++)
    if ((*choices)->items[i]->kind != kind)
      return FALSE;
  return object_is_sequence(*choices);
}

/* None is left out. */
static gboolean take_sources(Evaluator *evaluator, UPat *pattern, SourcesKind kind,
                             const Object *const *items, guint count) {
  const UPat **sources = arena_array(evaluator->package->arena, const UPat *, count + 1);
  pattern->kind = kind;
  pattern->sources = sources;
  for (guint i = 0; i < count; i++) {
    if (items[i] == NULL || (items[i]->kind != OBJECT_NONE && items[i]->kind != OBJECT_PATTERN))
      return FALSE;
    if (items[i]->kind == OBJECT_PATTERN)
      sources[pattern->n_sources++] = items[i]->pattern;
  }
  return TRUE;
}

static gboolean take_name(UPat *pattern, const Object *name) {
  pattern->name = name != NULL ? name->text : NULL;
  return name == NULL || name->kind == OBJECT_STRING;
}

/* What every form takes by keyword. Only the constructor takes them by position too. */
static const Object *complete(Evaluator *evaluator, UPat pattern, const Arguments *arguments,
                              gboolean by_position) {
  static const char *const keywords[] = {"op",   "dtype",
                                         "src",  "arg",
                                         "name", "allow_any_len",
                                         "tag",  "vec",
                                         "b",    "custom_early_reject",
                                         NULL};
  for (guint i = count_positional(arguments); i < arguments->count; i++)
    if (arguments->names[i] == NULL || !g_strv_contains(keywords, arguments->names[i]))
      return NULL;
  guint first = by_position ? 0 : NO_POSITION;
  const Object *arg = argument_at(arguments, first + 3, "arg");
  const Object *name = argument_at(arguments, first + 4, "name");
  const Object *more = argument_at(arguments, first + 5, "allow_any_len");
  pattern.arg = arg != NULL ? arg : pattern.arg;
  pattern.allows_more |= more != NULL && number_is_true(more->number);
  return (more == NULL || more->kind == OBJECT_NUMBER) &&
                 (name == NULL || take_name(&pattern, name)) &&
                 take_choices(evaluator, argument_at(arguments, first + 1, "dtype"), OBJECT_DTYPE,
                              &pattern.dtypes) &&
                 take_choices(evaluator, argument_at(arguments, NO_POSITION, "tag"), OBJECT_STRING,
                              &pattern.tags)
             ? finish(evaluator, pattern)
             : NULL;
}

static const Object *construct(Evaluator *evaluator, const Arguments *arguments) {
  UPat pattern = {0};
  const Object *src = argument_at(arguments, 2, "src");
  gboolean has_sources =
      src == NULL ||
      (object_is_sequence(src)
           ? take_sources(evaluator, &pattern,
                          src->kind == OBJECT_LIST ? SOURCES_PERMUTED : SOURCES_ORDERED, src->items,
                          src->count)
           : take_sources(evaluator, &pattern, SOURCES_REPEATED, &src, 1));
  return has_sources &&
                 take_choices(evaluator, argument_at(arguments, 0, "op"), OBJECT_OP, &pattern.ops)
             ? complete(evaluator, pattern, arguments, TRUE)
             : NULL;
}

/* Leaves */

static const Object *constant_ops(Evaluator *evaluator, gboolean takes_vectors) {
  const Object *ops[] = {new_object(evaluator, OBJECT_OP, "CONST"),
                         new_object(evaluator, OBJECT_OP, "VCONST")};
  return new_sequence_object(evaluator, OBJECT_TUPLE, ops,
                             takes_vectors && package_has_op(evaluator->package, "VCONST") ? 2 : 1);
}

static const Object *variable(Evaluator *evaluator, const Arguments *arguments,
                              gboolean is_constant) {
  const Object *vec = argument_at(arguments, 2, "vec");
  UPat pattern = {is_constant ? constant_ops(evaluator, vec == NULL || number_is_true(vec->number))
                              : NULL};
  return count_positional(arguments) <= 2 &&
                 take_name(&pattern, argument_at(arguments, 0, "name")) &&
                 take_choices(evaluator, argument_at(arguments, 1, "dtype"), OBJECT_DTYPE,
                              &pattern.dtypes)
             ? complete(evaluator, pattern, arguments, FALSE)
             : NULL;
}

/* The type came before the value until the middle of 2026. */
static const Object *constant(Evaluator *evaluator, const Arguments *arguments) {
  const Object *first = argument_at(arguments, 0, NULL);
  guint value =
      first != NULL && (first->kind == OBJECT_NUMBER || first->kind == OBJECT_INVALID) ? 0 : 1;
  UPat pattern = {constant_ops(evaluator, FALSE), .arg = argument_at(arguments, value, "b")};
  return take_choices(evaluator, argument_at(arguments, 1 - value, "dtype"), OBJECT_DTYPE,
                      &pattern.dtypes)
             ? complete(evaluator, pattern, arguments, FALSE)
             : NULL;
}

static const Object *as_pattern(Evaluator *evaluator, const Object *operand) {
  if (operand->kind != OBJECT_NUMBER && operand->kind != OBJECT_INVALID)
    return operand->kind == OBJECT_PATTERN ? operand : NULL;
  const Object *literal = finish(evaluator, (UPat){constant_ops(evaluator, FALSE), .arg = operand});
  if (operand->span.end > 0 && span_holds(literal->pattern->span, operand->span))
    ((UPat *)literal->pattern)->span = operand->span;
  return literal;
}

/* Methods */

const Object *upat_alu(Evaluator *evaluator, const char *op, const Object *const *operands,
                       guint count) {
  const Object *sources[3];
  UPat pattern = {single(evaluator, OBJECT_OP, op)};
  for (guint i = 0; i < count; i++)
    if ((sources[i] = as_pattern(evaluator, operands[i])) == NULL)
      return NULL;
  take_sources(evaluator, &pattern, op_is_commutative(op) ? SOURCES_PERMUTED : SOURCES_ORDERED,
               sources, count);
  gboolean compares = g_str_equal(op, "CMPLT") || g_str_equal(op, "CMPNE");
  pattern.dtypes =
      compares ? single(evaluator, OBJECT_DTYPE, "bool") : pattern.sources[count - 1]->dtypes;
  /* Before 0.13 a number took the type of its partner. */
  if (pattern.dtypes == NULL && count == 2 && operands[1] != sources[1] &&
      !package_floors(evaluator->package))
    pattern.dtypes = pattern.sources[0]->dtypes;
  return finish(evaluator, pattern);
}

static const Object *cast(Evaluator *evaluator, const char *op, const Arguments *arguments) {
  const Object *self = arguments->values[0], *own = self->pattern->dtypes;
  const Object *dtype = argument_at(arguments, 1, "dtype");
  if (g_str_equal(op, "CAST") && package_floors(evaluator->package) && dtype != NULL &&
      own != NULL && own->count == 1 && objects_are_equal(own->items[0], dtype))
    return self;
  UPat pattern = {single(evaluator, OBJECT_OP, op)};
  take_sources(evaluator, &pattern, SOURCES_ORDERED, &self, 1);
  return take_choices(evaluator, dtype, OBJECT_DTYPE, &pattern.dtypes)
             ? complete(evaluator, pattern, arguments, FALSE)
             : NULL;
}

const Object *upat_cast_to_bool(Evaluator *evaluator, const Object *pattern) {
  return cast(evaluator, "CAST",
              &(Arguments){2, {pattern, new_object(evaluator, OBJECT_DTYPE, "bool")}});
}

static const Object *renamed(Evaluator *evaluator, const Object *self, const Object *name) {
  UPat pattern = *self->pattern;
  /* tinygrad forgets here that they were alternatives. */
  pattern.kind = pattern.kind == SOURCES_ALTERNATIVES ? SOURCES_ORDERED : pattern.kind;
  return take_name(&pattern, name) ? finish(evaluator, pattern) : NULL;
}

static const Object *any_of(Evaluator *evaluator, const Object *const *items, guint count) {
  UPat pattern = {0};
  return take_sources(evaluator, &pattern, SOURCES_ALTERNATIVES, items, count)
             ? finish(evaluator, pattern)
             : NULL;
}

static const Object *or_under(Evaluator *evaluator, const char *op, const Arguments *arguments) {
  const Object *self = arguments->values[0], *name = argument_at(arguments, 1, "name");
  UPat outer = {single(evaluator, OBJECT_OP, op), .allows_more = g_str_equal(op, "AFTER")};
  take_sources(evaluator, &outer, SOURCES_ORDERED, &self, 1);
  if (!take_name(&outer, name))
    return NULL;
  const Object *both[] = {name != NULL ? renamed(evaluator, self, name) : self,
                          finish(evaluator, outer)};
  return any_of(evaluator, both, 2);
}

/* `self.f(op)` and `self.gep(lane)`. */
static const Object *user_of(Evaluator *evaluator, const Object *ops, const Object *lane,
                             const Arguments *arguments) {
  UPat pattern = {.arg =
                      lane != NULL ? new_sequence_object(evaluator, OBJECT_TUPLE, &lane, 1) : NULL};
  take_sources(evaluator, &pattern, SOURCES_ORDERED, arguments->values, 1);
  return take_choices(evaluator, ops, OBJECT_OP, &pattern.ops)
             ? complete(evaluator, pattern, arguments, FALSE)
             : NULL;
}

/* Their sources are `self` and the other positional arguments. */
static const Object *structure(Evaluator *evaluator, const char *name, const Arguments *arguments) {
  static const char *const plain[] = {"sink", "index", "load", "store", "end", NULL};
  static const char *const typed[] = {"reduce", "after", "contiguous", "assign", "broadcast", NULL};
  if (!g_strv_contains(plain, name) && !g_strv_contains(typed, name))
    return NULL;
  gboolean repeats = g_str_equal(name, "broadcast");
  g_autofree char *upper = g_ascii_strup(name, -1);
  const char *op = !repeats ? evaluator_printf(evaluator, "%s", upper)
                   : package_has_op(evaluator->package, "VECTORIZE") ? "VECTORIZE"
                                                                     : "STACK";
  UPat pattern = {single(evaluator, OBJECT_OP, op),
                  g_strv_contains(typed, name) ? arguments->values[0]->pattern->dtypes : NULL};
  return take_sources(evaluator, &pattern, repeats ? SOURCES_REPEATED : SOURCES_ORDERED,
                      arguments->values, count_positional(arguments))
             ? complete(evaluator, pattern, arguments, FALSE)
             : NULL;
}

static const Object *method(Evaluator *evaluator, const char *name, const Arguments *arguments) {
  if (g_str_equal(name, "named"))
    return renamed(evaluator, arguments->values[0], argument_at(arguments, 1, "name"));
  if (g_str_equal(name, "cast") || g_str_equal(name, "bitcast"))
    return cast(evaluator, name[0] == 'c' ? "CAST" : "BITCAST", arguments);
  if (g_str_equal(name, "or_casted") || g_str_equal(name, "or_after"))
    return or_under(evaluator, g_str_equal(name, "or_after") ? "AFTER" : "CAST", arguments);
  if (g_str_equal(name, "f"))
    return user_of(evaluator, argument_at(arguments, 1, "op"), NULL, arguments);
  if (g_str_equal(name, "gep"))
    return user_of(evaluator, new_object(evaluator, OBJECT_OP, "GEP"),
                   argument_at(arguments, 1, NULL), arguments);
  const Object *built = structure(evaluator, name, arguments);
  return built != NULL ? built : arithmetic_method(evaluator, name, arguments);
}

const Object *upat_call(Evaluator *evaluator, const char *name, const Arguments *arguments) {
  if (*name == '\0')
    return construct(evaluator, arguments);
  if (g_str_equal(name, "var") || g_str_equal(name, "cvar"))
    return variable(evaluator, arguments, name[0] == 'c');
  if (g_str_equal(name, "const"))
    return constant(evaluator, arguments);
  if (g_str_equal(name, "any"))
    return any_of(evaluator, arguments->values, arguments->count);
  return count_positional(arguments) > 0 && arguments->values[0]->kind == OBJECT_PATTERN
             ? method(evaluator, name, arguments)
             : NULL;
}
