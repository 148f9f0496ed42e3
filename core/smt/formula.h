/* The one translation of graphs, and of rules' guards, to Z3's terms. The prover and bisect both
 * ask their questions through it.
 *
 * A node's term means what the evaluator computes for it. Bools are Z3's bools and floats its IEEE
 * floats; the Encoding says what integers are. An op that Z3 has no theory of is an unknown
 * function. That can hide a proof but never fake one, and a model that leans on it is not confirmed
 * when the caller evaluates it. Terms may bring in unknowns of their own, so every claim must be
 * asked together with formula_facts(), taken after the last term was made. */
#pragma once

#include "core/rewrite/rule.h"
#include "core/smt/query.h"

typedef enum {
  ENCODING_MIXED,    /* `index` is an integer, and a sized type a bit-vector: best for proofs */
  ENCODING_INTEGERS, /* all are integers, and wrap by a remainder: quick to divide, but no bit ops
                      */
  ENCODING_BITS,     /* all are bit-vectors. `index` has 64 bits, so this one is not for proofs */
  /* As MIXED, but a remainder of bit-vectors is what its quotient leaves: for the laws of a ring */
  ENCODING_RING,
} Encoding;

/* A division of integers. */
typedef struct {
  Z3_ast divisor, quotient, rest, dividend;
} QuotientTerms;

typedef struct {
  Z3_context z3;
  Encoding encoding;
  GHashTable *values;  /* a node's term */
  GPtrArray *facts;    /* what holds of the unknowns, such as their bounds */
  GHashTable *defined; /* a node's formula_is_defined() */
  GHashTable *bits;    /* a float's bits, once a BITCAST has asked for them */
  GArray *quotients;   /* QuotientTerms */
  gboolean has_integers;

  /* For guards. The caller sets the first two. */
  Node *const *bindings;
  GHashTable *constants;   /* the leaves that stand for constants */
  GHashTable *bounds[2];   /* a node's vmin and vmax, in its own sort, once they were asked for */
  Z3_ast modelled;         /* where the number being translated is what its term says */
  Z3_ast lanes;            /* once they were asked for; an integer or a bit-vector */
  gboolean counts_in_bits; /* whole numbers are bit-vectors that are wide enough, not integers */
  gboolean unsupported;
} Formula;

void formula_init(Formula *formula, Z3_context z3, Encoding encoding);
void formula_clear(Formula *formula);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Formula, formula_clear)

/* One lane of an arithmetic graph. Any other node is an unknown, unless it has been bound. */
Z3_ast formula_of_node(Formula *formula, Node *node);
/* Makes `node` a leaf that stands for `term`, and is defined wherever `source` is, if not NULL. */
void formula_bind(Formula *formula, Node *node, Z3_ast term, Node *source);
/* An integer or a bool within `bounds`. One name is one number, whatever its type. */
Z3_ast formula_named(Formula *formula, const char *name, ScalarType type, Bounds bounds);
Z3_ast formula_facts(const Formula *formula);
/* That no integer is divided by zero, except in a branch of a WHERE that is not taken. */
Z3_ast formula_is_defined(Formula *formula, Node *node);
/* That `after` is undefined, or has other bits than `before`. */
Z3_ast formula_differs(Formula *formula, Node *before, Node *after);
/* An op of two terms of `type`, not rounded or wrapped; or NULL if Z3 has no theory of it. Only the
 * kind of the type counts, so INT64 serves for a signed bit-vector of any width. */
Z3_ast formula_apply(Formula *formula, Op op, ScalarType type, Z3_ast a, Z3_ast b);
Z3_ast formula_cast(Formula *formula, ScalarType to, ScalarType from, Z3_ast a);
Z3_ast formula_unknown_function(Formula *formula, const char *name, Z3_sort result,
                                const Z3_ast *operands, guint count);
Z3_ast formula_whole(Formula *formula, Wide number, Z3_sort sort);
/* What the model makes of a term of `type`; FALSE if the type cannot hold that. */
gboolean formula_read(Formula *formula, Z3_model model, Z3_ast term, ScalarType type, Value *value);

/* True statements about the signs of products, with which linear reasoning settles most identities
 * of division. `others` are integers that a quotient may be compared with. */
Z3_ast formula_product_lemmas(const Formula *formula, const GPtrArray *others);

/* That those clauses of the guard hold which Z3 can be told of. `guard` may be NULL. */
Z3_ast formula_of_guard(Formula *formula, const Term *guard);
/* A number in a result, as a value of an integer type or as a truth. Sets `has_room` to the claim
 * that it can be computed and fits. */
Z3_ast formula_of_number(Formula *formula, const Term *term, ScalarType type, Fit fit,
                         Z3_ast *has_room);
/* That a term of `type`, which the encoding holds as an integer, is one of the type's values. */
void formula_confine(Formula *formula, ScalarType type, Z3_ast term);

/* `number`, rounded to a sort of floats. */
Z3_ast z3_real(Z3_context z3, gdouble number, Z3_sort sort);

static inline Z3_ast z3_and(Z3_context z3, Z3_ast a, Z3_ast b) {
  return Z3_mk_and(z3, 2, (Z3_ast[]){a, b});
}

static inline Z3_ast z3_or(Z3_context z3, Z3_ast a, Z3_ast b) {
  return Z3_mk_or(z3, 2, (Z3_ast[]){a, b});
}
