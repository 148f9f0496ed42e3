/* A rule as loaded: one form for the matcher, the prover and the explanation of a miss. Spans point
 * into the rule's file. All of it belongs to the rule book. */
#pragma once

#include "core/rewrite/filter.h"
#include "core/rewrite/helper.h"
#include "core/rewrite/number.h"
#include "core/syntax/source.h"

enum { MAX_BINDINGS = 32, MAX_PATTERN_SOURCES = 16, MAX_RULE_PARTS = 1000 };

/* Types */

typedef enum { FORM_SCALAR = 1, FORM_VECTOR = 2, FORM_POINTER = 4 } TypeForm;

typedef struct {
  guint32 scalars; /* a bit for each ScalarType */
  guint32 forms;
} TypeSet;

#define ALL_TYPES ((TypeSet){(1U << N_SCALAR_TYPES) - 1, FORM_SCALAR | FORM_VECTOR | FORM_POINTER})

static inline TypeForm type_form(DType dtype) {
  return dtype_is_pointer(dtype) ? FORM_POINTER : dtype.lanes == 1 ? FORM_SCALAR : FORM_VECTOR;
}

static inline gboolean type_set_contains(TypeSet set, DType dtype) {
  return (set.scalars >> dtype.scalar & 1) != 0 && (set.forms & type_form(dtype)) != 0;
}

/* Patterns */

typedef enum {
  PATTERN_NODE,    /* one of `ops`, whose sources match `sources` */
  PATTERN_LITERAL, /* a CONST equal to `literal` */
  PATTERN_EITHER,  /* the same node matches sources[0] or sources[1] */
  PATTERN_NAMED,   /* the same node matches sources[0], and is `binding` */
} PatternKind;

typedef enum {
  ARITY_EXACT,
  ARITY_AT_LEAST,    /* further sources are ignored; a bare name is this with none */
  ARITY_REPEAT_LAST, /* the last of `sources` stands for all that remain: one or more */
} Arity;

enum { NO_BINDING = -1, ROOT_BINDING = 0 };

/* Operators without an op of their own are spelt out, so a sub-pattern may appear twice. */
typedef struct Pattern {
  PatternKind kind;
  OpSet ops; /* for every kind, the ops that it can match */
  TypeSet types;
  gint binding;
  gboolean binds_op; /* where the name repeats, another node of the same op will do */
  Arity arity;
  guint n_sources;
  const struct Pattern **sources;
  Number literal;
  gboolean wraps; /* the literal also matches what it wraps to, as the -1 of `-x` does */
  Span span;
} Pattern;

/* Whether a CONST of `type` can match the literal, and with which value. */
gboolean pattern_literal_value(const Pattern *pattern, ScalarType type, Value *value);

/* Results and guards */

typedef enum {
  TERM_NUMBER,
  TERM_OP, /* `op` of the operands; also a comparison, and `max`, `cdiv` and the like */
  TERM_NEGATE,
  TERM_INVERT,
  TERM_LESS_EQUAL,
  TERM_CAST,   /* `op` is CAST or BITCAST: operands[0] to `type`, or to that of operands[1] */
  TERM_CHOICE, /* operands[1] if operands[0] else operands[2], decided when the rule fires */
  TERM_LIKE,   /* the op and argument of operands[0], on the sources in the list operands[1] */
  TERM_BUILD,  /* `op` on the list operands[0]; the other operands make up its argument */

  /* Nodes that are there already. A list of numbers makes the last two numbers. */
  TERM_BINDING,
  TERM_VARIABLE, /* the present item of the TERM_EACH whose `position` it has */
  TERM_ITEM,     /* of the list operands[0], at operands[1] */

  /* Only a running pass can compute these three. */
  TERM_HELPER, /* a node in a result, a truth in a guard */
  TERM_FACT,
  TERM_USES,

  /* Numbers about the node operands[0], as TERM_USES is. */
  TERM_VMIN,
  TERM_VMAX,
  TERM_LANES,
  TERM_BITS,
  TERM_DTYPE,
  TERM_OP_OF,
  TERM_WIDTH,
  TERM_RANK,
  TERM_ELEMENTS,
  TERM_AXIS,
  TERM_REDUCTION,
  TERM_SAME_NODE, /* as operands[1] */
  TERM_DEPENDS,   /* on the loop operands[1] */
  TERM_KEEPS,     /* its every value, when it is cast to the type operands[1] */

  /* Other numbers. */
  TERM_GCD,
  TERM_ABS,
  TERM_BIT_LENGTH,
  TERM_FITS,   /* operands[0] is a value of the type operands[1] */
  TERM_IN_SET, /* operands[0], an op or a type, has its bit in `set` */
  TERM_AND,
  TERM_OR,
  TERM_NOT,
  TERM_IN_LIST, /* operands[0] is in the list operands[1] */
  TERM_LENGTH,  /* these three are of the list operands[0] */
  TERM_ALL,
  TERM_ANY,

  /* Lists. The first four are of the node operands[0]. */
  TERM_SOURCES, /* from `position` on */
  TERM_SHAPE,
  TERM_AXES,
  TERM_PICKS,
  TERM_RANGE,
  TERM_EACH, /* for each item of the list operands[0] where operands[1] holds, operands[2] */
  TERM_LIST, /* its operands. Here and in TERM_EACH, a list stands for its items */
} TermKind;

/* How arithmetic on a result's constants alone is done. */
typedef enum {
  FOLDING_NONE,    /* it is no such arithmetic */
  FOLDING_IN_TYPE, /* only ops that never look past the low bits: as they would run */
  FOLDING_EXACT,   /* for integers, on Numbers */
} Folding;

typedef struct Term {
  TermKind kind;
  /* It is computed as a Number, in which a binding stands for its constant's value. So is all of a
   * guard but the arguments of helpers; in a result, only what involves no node. Of a list: that
   * its items are numbers. */
  gboolean numeric;
  Folding folding;
  Op op;
  ScalarType type; /* TYPE_VOID in a cast to whatever type is wanted */
  gint binding;
  guint position;
  Number number;
  OpSet set;
  const Helper *helper;
  const Fact *fact;
  guint n_operands;
  const struct Term **operands;
  const char *name; /* under which an explanation shows its value, or NULL */
  Span span;
} Term;

static inline gboolean term_is_list(const Term *term) {
  return term->kind >= TERM_SOURCES;
}

/* Whether some part of it is of a kind from `first` to `last`. `term` may be NULL. */
gboolean term_has_kind(const Term *term, TermKind first, TermKind last);

/* Rules */

typedef enum {
  BOUND_NODE,
  BOUND_OP,   /* the first node that had the op */
  BOUND_REST, /* the node whose sources, from `first` on, the name stands for */
} BindingKind;

typedef struct {
  const char *name;
  OpSet ops; /* what it can be bound to */
  BindingKind kind;
  guint first;
} Binding;

typedef struct {
  const char *options; /* command-line options; may be empty */
  const char *kernel;  /* with what `@given` put in front */
} Example;

typedef struct {
  const char *name, *description;
  const char *set;
  const Source *source;
  Span span; /* from its name to its last mark */
  guint line;
  guint index; /* in its book */
  gboolean builtin;
  /* It is no rule, but a transform of the pass that its set is named after: a helper that takes the
   * whole graph. Its pattern and result say that, so the tools treat the two alike. */
  gboolean is_transform;
  const char *definitions; /* the text of those that it uses, each after a line break */

  const Pattern *pattern;
  Filter filter; /* of the pattern, once the rule is in a book */
  const Term *result;
  const Term *guard; /* NULL if it has none */
  guint n_bindings;
  Binding *bindings; /* the first is `root` */
  gboolean calls_helper;

  Promise promise;
  gdouble ulps;
  guint n_examples;
  Example *examples;
} Rule;
