/* The nodes that a rule's function builds. */
#include "core/tinygrad/patterns/symbolic.h"

#include <math.h>
#include <string.h>

enum { MAX_TEXT = 4000 };

/* Types */

TypeClass *type_class_new(Evaluator *evaluator, guint32 types) {
  return arena_copy(evaluator->package->arena, &(TypeClass){types}, sizeof(TypeClass));
}

TypeClass *type_class_root(TypeClass *types) {
  while (types != NULL && types->merged != NULL)
    types = types->merged;
  return types;
}

void type_class_merge(TypeClass *a, TypeClass *b) {
  a = type_class_root(a);
  b = type_class_root(b);
  if (a == b)
    return;
  a->types &= b->types;
  a->witness = a->witness != NULL ? a->witness : b->witness;
  b->merged = a;
}

guint32 types_of_dtypes(const Object *dtypes) {
  guint32 types = 0;
  ScalarType type = TYPE_VOID;
  for (guint i = 0; i < dtypes->count; i++)
    if (dtypes->items[i]->kind == OBJECT_DTYPE && scalar_from_name(dtypes->items[i]->text, &type))
      types |= 1U << type;
  return types & JUDGED_TYPES;
}

static guint32 types_in(TypeClass *types) {
  return type_class_root(types)->types;
}

static gboolean is_one_type(TypeClass *a, TypeClass *b) {
  return type_class_root(a) == type_class_root(b) ||
         (types_in(a) == types_in(b) && __builtin_popcount(types_in(a)) == 1);
}

static const char *type_text(Evaluator *evaluator, TypeClass *types) {
  const char *witness = type_class_root(types)->witness;
  return witness != NULL
             ? evaluator_printf(evaluator, "%s.dtype", witness)
             : evaluator_printf(evaluator, "dtypes.%s",
                                scalar_name((ScalarType)g_bit_nth_lsf(types_in(types), -1)));
}

/* NULL unless it is a type that is judged. */
static TypeClass *class_of_dtype(Evaluator *evaluator, const Object *dtype) {
  if (dtype != NULL && dtype->kind == OBJECT_TYPE_OF)
    return dtype->self->types;
  guint32 types = dtype != NULL ? types_of_dtypes(&(Object){.count = 1, .items = &dtype}) : 0;
  return types != 0 ? type_class_new(evaluator, types) : NULL;
}

gboolean symbolic_is_bool(const Object *node) {
  return node->kind == OBJECT_NODE && node->types != NULL &&
         types_in(node->types) == TYPE_BIT(BOOL);
}

/* Our rule would not fire for the others. */
static void require(Evaluator *evaluator, TypeClass *types, guint32 allowed, const char *what) {
  guint32 others = types_in(types) & ~allowed;
  if (others != 0)
    evaluator->restater->gap = evaluator_printf(evaluator, "%s is not judged in %s", what,
                                                scalar_name((ScalarType)g_bit_nth_lsf(others, -1)));
}

/* Ops */

gboolean signature_of(const char *op, Signature *signature) {
  const guint32 numbers = INTEGER_TYPES | FLOAT_TYPES;
  Op ours = our_op(op);
  if (g_str_equal(op, "NEG") || g_str_equal(op, "SUB")) {
    *signature =
        op[0] == 'N' ? (Signature){OP_MUL, 1, numbers, "-"} : (Signature){OP_ADD, 2, numbers, "-"};
    return TRUE;
  }
  if (ours == N_OPS || !op_in(ours, OPS_ELEMENTWISE | OPS(RANGE)))
    return FALSE;
  guint32 types = JUDGED_TYPES;
  if (op_in(ours, (OPS_UNARY & ~OPS(TRUNC)) | OPS(FDIV)))
    types = FLOAT_TYPES;
  else if (op_in(ours, OPS_DIVISION | OPS(SHL) | OPS(SHR) | OPS(RANGE)))
    types = INTEGER_TYPES;
  else if (op_in(ours, OPS_BETWEEN(AND, XOR)))
    types = INTEGER_TYPES | TYPE_BIT(BOOL);
  else if (op_in(ours, OPS(POW) | OPS(MULACC)))
    types = numbers;
  else if (ours == OP_BITCAST)
    types = SIZED_TYPES | FLOAT_TYPES;
  else if (ours == OP_THREEFRY)
    types = TYPE_BIT(UINT64);
  *signature = (Signature){ours, op_info(ours)->min_sources, types};
  return TRUE;
}

const char *signature_text(Evaluator *evaluator, const Signature *signature,
                           const char *const *sources) {
  guint count = signature->n_sources;
  if (signature->spelling != NULL)
    return evaluator_printf(evaluator, "(%s%s%s)", count == 2 ? sources[0] : "",
                            signature->spelling, sources[count - 1]);
  return evaluator_printf(evaluator, "%s(%s%s%s%s%s)", op_name(signature->op), sources[0],
                          count > 1 ? ", " : "", count > 1 ? sources[1] : "", count > 2 ? ", " : "",
                          count > 2 ? sources[2] : "");
}

const char *number_text(Evaluator *evaluator, const Object *number) {
  g_autoptr(GString) text = g_string_new(NULL);
  object_append_literal(text, number);
  gboolean is_finite = !number->number.is_float || isfinite(number->number.real);
  return evaluator_printf(evaluator, is_finite ? "(%s)" : "float(\"%s\")", text->str);
}

static Object *new_node(Evaluator *evaluator, const char *text, TypeClass *types,
                        Constancy constancy) {
  Object *node = new_object(evaluator, OBJECT_NODE, text);
  node->types = types;
  node->constancy = constancy;
  return node;
}

/* Constants */

static const Object *settle_literal(Evaluator *evaluator, const Object *literal, TypeClass *types,
                                    Fit fit) {
  guint32 roomy = FLOAT_TYPES;
  for (ScalarType type = TYPE_BOOL; type <= TYPE_UINT64 && !literal->number.is_float; type++) {
    Bounds room = type_room(type, fit);
    if (literal->number.integer >= room.min && literal->number.integer <= room.max)
      roomy |= 1U << type;
  }
  const char *text = number_text(evaluator, literal);
  require(evaluator, types, roomy, evaluator_printf(evaluator, "the number %s", text));
  gboolean is_negative = !literal->number.is_float && literal->number.integer < 0;
  return new_node(evaluator, text, types, is_negative ? CONSTANT_WRAPS : CONSTANT_IN_TYPE);
}

/* tinygrad keeps such a constant's true value until it is rendered, so it may act as either. */
static void note_room(Evaluator *evaluator, const Object *constant, TypeClass *types,
                      gboolean wraps) {
  if ((types_in(types) & SIZED_TYPES) == 0)
    return;
  const char *type = type_text(evaluator, types);
  if (type_class_root(types)->witness != NULL)
    g_string_append_printf(evaluator->restater->fits, "(%s in floating or fits(%s, %s)) and ", type,
                           constant->text, type);
  else
    g_string_append_printf(evaluator->restater->fits, "fits(%s, %s) and ", constant->text, type);
  if (!wraps)
    evaluator->restater->gap = "it is not judged where a constant that it computes leaves its type";
}

static const Object *cast_to(Evaluator *evaluator, const char *how, const Object *node,
                             TypeClass *types) {
  if (node == NULL || types == NULL || node->kind != OBJECT_NODE)
    return NULL;
  if (node->types == NULL)
    return symbolic_settle(evaluator, node, types, FIT_VALUE);
  if (is_one_type(node->types, types))
    return node;
  evaluator->restater->needs_bits = TRUE;
  for (guint i = 0; i < 2 && how[0] == 'b'; i++)
    require(evaluator, i == 0 ? node->types : types, SIZED_TYPES | FLOAT_TYPES, "BITCAST");
  if (node->constancy != CONSTANT_NOT && how[0] == 'c')
    note_room(evaluator, node, types, FALSE);
  return new_node(
      evaluator,
      evaluator_printf(evaluator, "%s.%s(%s)", node->text, how, type_text(evaluator, types)), types,
      CONSTANT_NOT);
}

const Object *symbolic_cast_to_bool(Evaluator *evaluator, const Object *node) {
  return cast_to(evaluator, "cast", node, type_class_new(evaluator, TYPE_BIT(BOOL)));
}

/* A number or a node as an operand, whose constant is not yet held against its type. */
static const Object *as_operand(Evaluator *evaluator, const Object *operand, TypeClass *types,
                                Fit fit) {
  if (operand->kind == OBJECT_NODE && operand->self != NULL)
    operand = operand->self;
  if (operand->kind == OBJECT_NUMBER)
    return settle_literal(evaluator, operand, types, fit);
  /* As in tinygrad, a bool yields to the type of its partner. */
  if (operand->kind == OBJECT_NODE && symbolic_is_invalid(operand))
    return new_node(
        evaluator,
        evaluator_printf(evaluator, "%s.cast(%s)", operand->text, type_text(evaluator, types)),
        types, CONSTANT_NOT);
  if ((operand->kind != OBJECT_NODE && operand->kind != OBJECT_FORMULA) || operand->types == NULL)
    return NULL;
  if (is_one_type(operand->types, types))
    return operand->kind == OBJECT_NODE
               ? operand
               : new_node(evaluator, operand->text, types, operand->constancy);
  if (operand->kind == OBJECT_FORMULA && operand->is_named &&
      (types_in(operand->types) & ~INTEGER_TYPES) == 0)
    return cast_to(evaluator, "cast",
                   new_node(evaluator, operand->text, operand->types, operand->constancy), types);
  evaluator->failure = "it may put a value of one type where another belongs";
  return NULL;
}

const Object *symbolic_settle(Evaluator *evaluator, const Object *operand, TypeClass *types,
                              Fit fit) {
  const Object *node = as_operand(evaluator, operand, types, fit);
  gboolean is_literal =
      operand->kind == OBJECT_NUMBER || (operand->kind == OBJECT_NODE && operand->self != NULL);
  if (node != NULL && node->constancy > CONSTANT_IN_TYPE && !is_literal)
    note_room(evaluator, node, types, node->constancy == CONSTANT_WRAPS);
  return node;
}

static Constancy constancy_of(Op op, Constancy widest) {
  if (op_in(op, OPS(ADD) | OPS(MUL) | OPS_BETWEEN(AND, SHL)))
    return MAX(widest, CONSTANT_WRAPS);
  return op == OP_MAX && widest == CONSTANT_IN_TYPE ? widest : CONSTANT_EXACT;
}

/* That of the first node, or failing that of the first formula. */
static TypeClass *class_of_operands(const Object *const *operands, guint first, guint count) {
  for (ObjectKind kind = OBJECT_NODE; kind <= OBJECT_FORMULA; kind++)
    for (guint i = first; i < count; i++)
      if (operands[i]->kind == kind && operands[i]->types != NULL &&
          !symbolic_is_invalid(operands[i]))
        return operands[i]->types;
  return NULL;
}

const Object *symbolic_alu(Evaluator *evaluator, const char *op, const Object *const *operands,
                           guint count) {
  Signature signature;
  if (!signature_of(op, &signature) || !op_in(signature.op, OPS_ALU) ||
      signature.n_sources != count)
    return NULL;
  guint first = signature.op == OP_WHERE;
  TypeClass *types = class_of_operands(operands, first, count);
  if (types == NULL || (first == 1 && !symbolic_is_bool(operands[0])))
    return NULL;
  gboolean compares = op_in(signature.op, OPS_COMPARISON), folds = !compares && count < 3;
  for (guint i = 0; i < count; i++)
    folds &= operands[i]->kind == OBJECT_NUMBER || operands[i]->constancy != CONSTANT_NOT;
  Fit fit = op_in(signature.op, OPS(ADD) | OPS(MUL) | OPS_BETWEEN(AND, XOR) | OPS(WHERE))
                ? FIT_BITS
                : FIT_VALUE;
  const char *texts[3] = {operands[0]->text};
  Constancy widest = CONSTANT_IN_TYPE;
  for (guint i = first; i < count; i++) {
    const Object *operand =
        (folds ? as_operand : symbolic_settle)(evaluator, operands[i], types, fit);
    if (operand == NULL || strlen(operand->text) > MAX_TEXT)
      return NULL;
    texts[i] = operand->text;
    widest = MAX(widest, operand->constancy);
  }
  require(evaluator, types, signature.types, op);
  evaluator->restater->needs_bits |=
      op_in(signature.op, OPS_BETWEEN(AND, SHR)) && types_in(types) != TYPE_BIT(BOOL);
  return new_node(evaluator, signature_text(evaluator, &signature, texts),
                  compares ? type_class_new(evaluator, TYPE_BIT(BOOL)) : types,
                  folds ? constancy_of(signature.op, widest) : CONSTANT_NOT);
}

/* Formulas */

static Object *new_formula(Evaluator *evaluator, const char *text, TypeClass *types,
                           Constancy constancy) {
  Object *formula = new_node(evaluator, text, types, constancy);
  formula->kind = OBJECT_FORMULA;
  return formula;
}

static const Object *new_truth(Evaluator *evaluator, const char *text) {
  Object *truth = new_formula(evaluator, text, NULL, CONSTANT_EXACT);
  truth->is_bool = TRUE;
  return truth;
}

gboolean symbolic_decide(Evaluator *evaluator, const Object *formula) {
  gboolean truth = restater_choose(evaluator->restater, 2) == 0;
  g_string_append_printf(evaluator->restater->guard, truth ? "%s and " : "(not %s) and ",
                         formula->text);
  return truth;
}

/* `name` is a function's, or NULL for the operator. */
static const Object *combine(Evaluator *evaluator, const char *name, Operator op, const Object *a,
                             const Object *b) {
  const Object *operands[] = {a, b};
  const char *texts[2] = {"", ""};
  guint count = b != NULL ? 2 : 1;
  TypeClass *types = class_of_operands(operands, 0, count);
  Constancy widest = CONSTANT_IN_TYPE;
  for (guint i = 0; i < count; i++) {
    const Object *operand = operands[i];
    gboolean is_literal = operand->kind == OBJECT_NUMBER;
    if (!is_literal && (operand->kind != OBJECT_FORMULA || strlen(operand->text) > MAX_TEXT))
      return NULL;
    texts[i] = is_literal ? number_text(evaluator, operand) : operand->text;
    /* Without a type it serves in a guard, but not in a result. */
    if (is_literal
            ? operand->number.is_float && types != NULL && (types_in(types) & ~FLOAT_TYPES) != 0
            : types == NULL || operand->types == NULL || !is_one_type(types, operand->types))
      types = NULL;
    if (is_literal ? wide_abs(operand->number.integer) > G_MAXINT8
                   : operand->constancy == CONSTANT_EXACT || operand->op != NULL)
      widest = CONSTANT_EXACT;
  }
  for (guint i = 0; i < count && (op == OPERATOR_FLOOR_DIVIDE || op == OPERATOR_MODULO); i++)
    if (operands[i]->types != NULL)
      require(evaluator, operands[i]->types, ~FLOAT_TYPES, operator_text(op));
  if (name != NULL)
    return new_formula(
        evaluator,
        evaluator_printf(evaluator, "%s(%s%s%s)", name, texts[0], b != NULL ? ", " : "", texts[1]),
        types, CONSTANT_EXACT);
  const char *text = evaluator_printf(evaluator, "(%s %s %s)", b != NULL ? texts[0] : "",
                                      operator_text(op), texts[count - 1]);
  if (OPERATORS[op].level <= LEVEL_COMPARISON)
    return new_truth(evaluator, text);
  if (types != NULL && (op == OPERATOR_DIVIDE || op == OPERATOR_POWER) &&
      (types_in(types) & ~FLOAT_TYPES) != 0)
    types = NULL;
  Op ours = b == NULL || op == OPERATOR_SUBTRACT ? OP_ADD : op_of_operator(op);
  return ours != N_OPS ? new_formula(evaluator, text, types, constancy_of(ours, widest)) : NULL;
}

const Object *symbolic_operator(Evaluator *evaluator, Operator op, const Object *a,
                                const Object *b) {
  return combine(evaluator, NULL, op, a, b);
}

/* Tests */

const Object *symbolic_type_in(Evaluator *evaluator, const Object *type_of, const Object *dtypes) {
  TypeClass *types = type_class_root(type_of->self->types);
  guint32 within = types->types & types_of_dtypes(dtypes);
  gboolean holds =
      within != 0 && (within == types->types || restater_choose(evaluator->restater, 2) == 0);
  types->types = holds ? within : types->types & ~within;
  return new_bool_object(evaluator, holds);
}

static const Object *same_type(Evaluator *evaluator, TypeClass *a, TypeClass *b) {
  if (is_one_type(a, b) || (types_in(a) & types_in(b)) == 0)
    return new_bool_object(evaluator, is_one_type(a, b));
  evaluator->restater->needs_bits = TRUE;
  gboolean holds =
      symbolic_decide(evaluator, new_truth(evaluator, evaluator_printf(evaluator, "(%s == %s)",
                                                                       type_text(evaluator, a),
                                                                       type_text(evaluator, b))));
  if (holds)
    type_class_merge(a, b);
  return new_bool_object(evaluator, holds);
}

static const Object *is_constant(Evaluator *evaluator, const Object *op_of) {
  return new_truth(evaluator, evaluator_printf(evaluator, "(%s.op == CONST)", op_of->self->text));
}

const Object *symbolic_identity(Evaluator *evaluator, const Object *a, const Object *b) {
  if (a->kind < b->kind)
    return symbolic_identity(evaluator, b, a);
  if (a->kind == OBJECT_TYPE_OF && b->kind == OBJECT_DTYPE)
    return symbolic_type_in(evaluator, a, &(Object){.count = 1, .items = &b});
  if (a->kind == OBJECT_TYPE_OF && b->kind == OBJECT_TYPE_OF)
    return same_type(evaluator, a->self->types, b->self->types);
  if (a->kind == OBJECT_OP_OF && b->kind == OBJECT_OP && g_str_equal(b->text, "CONST"))
    return is_constant(evaluator, a);
  if (a->kind == OBJECT_OP_OF && b->kind == OBJECT_OP_OF)
    return new_truth(evaluator,
                     evaluator_printf(evaluator, "(%s.op == %s.op)", a->self->text, b->self->text));
  if (a->kind == OBJECT_NODE && b->kind == OBJECT_NODE && a->is_named && b->is_named)
    return new_truth(evaluator, evaluator_printf(evaluator, "(%s == %s)", a->text, b->text));
  gboolean is_argument =
      a->kind == OBJECT_MEMBER && a->self->is_named && g_str_equal(a->text, "arg");
  if (b->kind == OBJECT_INVALID && (is_argument || a->kind == OBJECT_FORMULA))
    return new_bool_object(evaluator, FALSE);
  return b->kind == OBJECT_NONE && a->kind != OBJECT_MEMBER ? new_bool_object(evaluator, FALSE)
                                                            : NULL;
}

/* Properties and methods */

static const Object *about(Evaluator *evaluator, ObjectKind kind, const Object *node) {
  Object *object = new_object(evaluator, kind, NULL);
  object->self = node;
  return object;
}

static const Object *matched_property(Evaluator *evaluator, const Object *node, const char *name) {
  gboolean is_bound = g_str_equal(name, "vmin") || g_str_equal(name, "vmax");
  gboolean is_value = g_str_equal(name, "val") || g_str_equal(name, "arg");
  if (g_str_equal(name, "op"))
    return node->op != NULL ? new_object(evaluator, OBJECT_OP, node->op)
                            : about(evaluator, OBJECT_OP_OF, node);
  if (g_str_equal(name, "src") && node->op != NULL)
    return new_sequence_object(evaluator, OBJECT_TUPLE, node->items, node->count);
  if (g_str_equal(name, "is_invalid"))
    return new_bool_object(evaluator, symbolic_is_invalid(node));
  if (symbolic_is_invalid(node))
    return is_value ? new_object(evaluator, OBJECT_INVALID, NULL) : NULL;
  if (node->constancy != CONSTANT_NOT && (is_bound || is_value)) {
    Object *value = new_formula(evaluator, node->text, node->types, CONSTANT_IN_TYPE);
    value->is_named = TRUE;
    return value;
  }
  if (!is_bound)
    return NULL;
  Object *bound = new_formula(evaluator, evaluator_printf(evaluator, "%s.%s", node->text, name),
                              node->types, CONSTANT_IN_TYPE);
  bound->op = name;
  /* Ours are infinite, where tinygrad's need not be. */
  require(evaluator, node->types, ~FLOAT_TYPES, "a bound");
  return bound;
}

const Object *symbolic_property(Evaluator *evaluator, const Object *owner, const char *name) {
  if ((owner->kind == OBJECT_TYPE_OF || owner->kind == OBJECT_DTYPE) && g_str_equal(name, "count"))
    return new_number_object(evaluator, number_from_integer(1));
  if (owner->kind != OBJECT_NODE || owner->types == NULL)
    return NULL;
  if (g_str_equal(name, "dtype"))
    return about(evaluator, OBJECT_TYPE_OF, owner);
  return owner->is_named ? matched_property(evaluator, owner, name) : NULL;
}

static const Object *replace_sources(Evaluator *evaluator, const Object *node,
                                     const Object *sources) {
  if (node->op == NULL || sources == NULL || sources->kind != OBJECT_TUPLE ||
      sources->count != node->count || sources->count == 0)
    return NULL;
  if (g_str_has_suffix(node->op, "CAST"))
    return cast_to(evaluator, node->op[0] == 'C' ? "cast" : "bitcast", sources->items[0],
                   node->types);
  return symbolic_alu(evaluator, node->op, sources->items, sources->count);
}

/* Without a type, it keeps the number as its `self` until it meets a partner. */
static const Object *constant_of(Evaluator *evaluator, const Object *value, const Object *dtype,
                                 TypeClass *otherwise) {
  TypeClass *types = dtype != NULL ? class_of_dtype(evaluator, dtype) : otherwise;
  if (value == NULL || (value->kind != OBJECT_NUMBER && value->kind != OBJECT_FORMULA))
    return NULL;
  if (types != NULL || dtype != NULL || value->kind != OBJECT_NUMBER)
    return types != NULL ? symbolic_settle(evaluator, value, types, FIT_BITS) : NULL;
  Object *weak = new_node(evaluator, number_text(evaluator, value), NULL, CONSTANT_IN_TYPE);
  weak->self = value;
  return weak;
}

const Object *symbolic_method(Evaluator *evaluator, const char *name, const Arguments *arguments) {
  const Object *self = argument_at(arguments, 0, NULL), *first = argument_at(arguments, 1, NULL);
  if (self != NULL && (self->kind == OBJECT_TYPE_OF || self->kind == OBJECT_DTYPE))
    return g_str_equal(name, "scalar") ||
                   (g_str_equal(name, "vec") && first != NULL && first->number.integer == 1)
               ? self
               : NULL;
  if (self == NULL || self->kind != OBJECT_NODE)
    return NULL;
  if (g_str_equal(name, "const_like"))
    return constant_of(evaluator, first, argument_at(arguments, 2, "dtype"), self->types);
  if (g_str_equal(name, "cast") || g_str_equal(name, "bitcast"))
    return cast_to(evaluator, name, self,
                   class_of_dtype(evaluator, argument_at(arguments, 1, "dtype")));
  if (g_str_equal(name, "replace") && arguments->count == 2)
    return replace_sources(evaluator, self, argument_at(arguments, MAX_ARGUMENTS, "src"));
  return arithmetic_method(evaluator, name, arguments);
}

static const Object *test_dtype(Evaluator *evaluator, const char *name, const Object *dtype) {
  guint32 types = g_str_equal(name, "is_float")      ? FLOAT_TYPES
                  : g_str_equal(name, "is_int")      ? INTEGER_TYPES
                  : g_str_equal(name, "is_unsigned") ? 2 * TYPE_BIT(UINT64) - TYPE_BIT(UINT8)
                                                     : 0;
  const Object *items[N_SCALAR_TYPES];
  guint count = 0;
  for (ScalarType type = 0; type < N_SCALAR_TYPES; type++)
    if ((types >> type & 1) != 0)
      items[count++] = new_object(evaluator, OBJECT_DTYPE, scalar_name(type));
  return count > 0 && dtype->kind == OBJECT_TYPE_OF
             ? symbolic_type_in(evaluator, dtype, &(Object){.count = count, .items = items})
             : NULL;
}

const Object *symbolic_call(Evaluator *evaluator, const char *name, const Arguments *arguments) {
  const Object *a = argument_at(arguments, 0, NULL), *b = argument_at(arguments, 1, NULL);
  if (a == NULL)
    return NULL;
  if (g_str_equal(name, "UOp.const") && arguments->count == count_positional(arguments) &&
      arguments->count <= 2)
    return a->kind == OBJECT_DTYPE || a->kind == OBJECT_TYPE_OF
               ? constant_of(evaluator, b, a, NULL)
               : constant_of(evaluator, a, b, NULL);
  if (g_str_has_prefix(name, "UOp."))
    return symbolic_method(evaluator, name + strlen("UOp."), arguments);
  if (g_str_has_prefix(name, "dtypes."))
    return test_dtype(evaluator, name + strlen("dtypes."), a);
  gboolean takes_two = g_str_equal(name, "min") || g_str_equal(name, "max");
  return (takes_two ? b != NULL && arguments->count == 2
                    : g_str_equal(name, "abs") && arguments->count == 1)
             ? combine(evaluator, name, NO_OPERATOR, a, b)
             : NULL;
}
