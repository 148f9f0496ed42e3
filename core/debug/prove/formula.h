/* Graphs and guards as Z3 terms: `index` as an integer, sized types as bit-vectors, floats as IEEE
 * floats. What Z3 has no theory for is an unknown function. That can hide a proof but never fake
 * one, and a model that leans on it fails to be confirmed. */
#pragma once

#include <z3.h>

#include "core/rewrite/rule.h"

/* A division of integers. */
typedef struct {
  Z3_ast divisor, quotient, rest;
} QuotientTerms;

typedef struct {
  Z3_context z3;
  GHashTable *values;  /* a node's term */
  GPtrArray *facts;    /* what holds of the unknowns, such as their bounds */
  GHashTable *defined; /* a node's formula_is_defined() */
  GArray *quotients;   /* QuotientTerms */
  gboolean has_integers;

  /* For guards. */
  Node *const *bindings;
  GHashTable *constants;   /* the leaves that stand for constants */
  GHashTable *bounds[2];   /* a node's vmin and vmax, in its own sort, once they were asked for */
  Z3_ast lanes;            /* once they were asked for; an integer or a bit-vector */
  gboolean counts_in_bits; /* whole numbers are bit-vectors that are wide enough, not integers */
  gboolean unsupported;
} Formula;

void formula_init(Formula *formula, Z3_context z3, Node *const *bindings, GHashTable *constants);
void formula_clear(Formula *formula);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Formula, formula_clear)

/* One lane of an arithmetic graph. */
Z3_ast formula_of_node(Formula *formula, Node *node);
/* That no integer is divided by zero, except in a branch of a WHERE that is not taken. */
Z3_ast formula_is_defined(Formula *formula, Node *node);
Z3_ast formula_less(Formula *formula, ScalarType type, Z3_ast a, Z3_ast b);
/* Of an integer or a signed bit-vector. */
Z3_ast formula_divide(Formula *formula, Op op, Z3_ast a, Z3_ast b);
Z3_ast formula_float_op(Formula *formula, Op op, const Z3_ast *x);
Z3_ast formula_unknown_function(Formula *formula, const char *name, Z3_sort result,
                                const Z3_ast *operands, guint count);
Z3_ast formula_whole(Formula *formula, Wide number, Z3_sort sort);
/* What the model makes of a term of `type`; FALSE if the type cannot hold that. */
gboolean formula_read(Formula *formula, Z3_model model, Z3_ast term, ScalarType type, Value *value);

/* True statements about the signs of products, with which linear reasoning settles most identities
 * of division. `others` are integers that a quotient may be compared with. */
Z3_ast formula_product_lemmas(const Formula *formula, const GPtrArray *others);

/* That the clauses of the guard which call no helper hold. `guard` may be NULL. */
Z3_ast formula_of_guard(Formula *formula, const Term *guard);
/* A number in a result, as an integer. That it can be computed becomes a fact. */
Z3_ast formula_of_number(Formula *formula, const Term *term);

/* `number`, rounded to a sort of floats. */
Z3_ast z3_real(Z3_context z3, gdouble number, Z3_sort sort);

static inline Z3_ast z3_and(Z3_context z3, Z3_ast a, Z3_ast b) {
  return Z3_mk_and(z3, 2, (Z3_ast[]){a, b});
}

static inline Z3_ast z3_or(Z3_context z3, Z3_ast a, Z3_ast b) {
  return Z3_mk_or(z3, 2, (Z3_ast[]){a, b});
}
