/* A rule as loaded: one form for the matcher, the prover and the explanation of a miss. Spans point
 * into the rule's file. All of it belongs to the rule book. */
#pragma once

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

static inline gboolean type_set_contains(TypeSet set, DType dtype) {
  TypeForm form = dtype_is_pointer(dtype) ? FORM_POINTER
                  : dtype.lanes == 1      ? FORM_SCALAR
                                          : FORM_VECTOR;
  return (set.scalars >> dtype.scalar & 1) != 0 && (set.forms & form) != 0;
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
  TERM_BINDING,
  TERM_OP, /* `op` of the operands; also a comparison, and `max`, `cdiv` and the like */
  TERM_NEGATE,
  TERM_INVERT,
  TERM_LESS_EQUAL,
  TERM_CAST,   /* `op` is CAST or BITCAST: operands[0] to `type`, or to that of operands[1] */
  TERM_HELPER, /* a node in a result, a truth in a guard */
  /* The rest are always numbers. */
  TERM_VMIN, /* these five are of `binding` */
  TERM_VMAX,
  TERM_LANES,
  TERM_BITS,
  TERM_DTYPE,
  TERM_SAME_NODE, /* of two TERM_BINDINGs */
  TERM_GCD,
  TERM_ABS,
  TERM_AND,
  TERM_OR,
  TERM_NOT,
} TermKind;

typedef struct Term {
  TermKind kind;
  /* It is computed as a Number, in which a binding stands for its constant's value. So is all of a
   * guard but the arguments of helpers; in a result, only what involves no node. */
  gboolean numeric;
  Op op;
  ScalarType type; /* TYPE_VOID in a cast to whatever type is wanted */
  gint binding;
  Number number;
  const Helper *helper;
  guint n_operands;
  const struct Term **operands;
  Span span;
} Term;

/* Whether some part of it is of a kind from `first` to `last`. `term` may be NULL. */
gboolean term_has_kind(const Term *term, TermKind first, TermKind last);

/* Rules */

typedef struct {
  const char *name;
  OpSet ops; /* what it can be bound to */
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

  const Pattern *pattern;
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
