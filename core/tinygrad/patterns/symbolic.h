/* A rule's function, applied to whatever its pattern matches.
 *
 * The nodes that the pattern names are objects whose text is in our rule language, and what the
 * function builds of them is more such text. Where the rule branches, on an op of a set, a type or
 * a condition, the restater chooses one way. It is then run again until each way has been taken,
 * and each run gives one rule of ours.
 *
 * Our language converts an operand or a result of another type, and does not fire where a number
 * does not fit. Either could hide a fault, so the types of nodes are followed here: what may not
 * agree is not read, and what may not fit is a gap in the proof. */
#pragma once

#include "core/tinygrad/patterns/evaluator.h"

enum { MAX_CHOICES_MADE = 32 };

#define TYPE_BIT(name) (1U << TYPE_##name)
#define SIZED_TYPES (2 * TYPE_BIT(UINT64) - TYPE_BIT(INT8))
#define INTEGER_TYPES (SIZED_TYPES | TYPE_BIT(INDEX))
#define FLOAT_TYPES (2 * TYPE_BIT(FLOAT64) - TYPE_BIT(FLOAT16))
#define JUDGED_TYPES (TYPE_BIT(BOOL) | INTEGER_TYPES | FLOAT_TYPES)

/* Nodes that have one type, which is any of `types`. */
struct TypeClass {
  guint32 types;
  TypeClass *merged;   /* into this one, or NULL */
  const char *witness; /* the name of such a node, or NULL */
};

struct Restater {
  guint n_made, n_choices;
  guint choices[MAX_CHOICES_MADE], limits[MAX_CHOICES_MADE];
  gboolean is_cut_short;

  /* Of the present case. */
  GString *guard, *fits; /* conditions, each followed by " and " */
  const char *gap;
  gboolean needs_bits; /* the width of an integer matters to it even where nothing overflows */
};

/* A number below `count`. */
guint restater_choose(Restater *restater, guint count);

TypeClass *type_class_new(Evaluator *evaluator, guint32 types);
TypeClass *type_class_root(TypeClass *types);
void type_class_merge(TypeClass *a, TypeClass *b);
/* Those of a tuple of dtypes that are judged. */
guint32 types_of_dtypes(const Object *dtypes);

/* An op that the restater knows. */
typedef struct {
  Op op; /* ADD for SUB, and MUL for NEG */
  guint n_sources;
  guint32 types;        /* of its operands */
  const char *spelling; /* NULL if it is an op of ours */
} Signature;

gboolean signature_of(const char *op, Signature *signature);
/* In a pattern or a result. */
const char *signature_text(Evaluator *evaluator, const Signature *signature,
                           const char *const *sources);
const char *number_text(Evaluator *evaluator, const Object *number);

/* Each of these gives NULL for what it does not know. */
const Object *symbolic_alu(Evaluator *evaluator, const char *op, const Object *const *operands,
                           guint count);
const Object *symbolic_cast_to_bool(Evaluator *evaluator, const Object *node);
/* The same, as a node of those types. */
const Object *symbolic_settle(Evaluator *evaluator, const Object *operand, TypeClass *types,
                              Fit fit);
const Object *symbolic_property(Evaluator *evaluator, const Object *owner, const char *name);
/* `self` is the first of the arguments. */
const Object *symbolic_method(Evaluator *evaluator, const char *name, const Arguments *arguments);
const Object *symbolic_call(Evaluator *evaluator, const char *name, const Arguments *arguments);
/* Of formulas and numbers. `b` is NULL for a unary one. */
const Object *symbolic_operator(Evaluator *evaluator, Operator op, const Object *a,
                                const Object *b);
const Object *symbolic_identity(Evaluator *evaluator, const Object *a, const Object *b);
const Object *symbolic_type_in(Evaluator *evaluator, const Object *type_of, const Object *dtypes);

gboolean symbolic_is_bool(const Object *node);
/* Whether a formula is true in the present case, whose guard then says so. */
gboolean symbolic_decide(Evaluator *evaluator, const Object *formula);

static inline gboolean symbolic_is_invalid(const Object *node) {
  return g_strcmp0(node->op, "CONST") == 0 && node->constancy == CONSTANT_NOT;
}
