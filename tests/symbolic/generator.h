/* Random integer expressions over a few variables, with shared parts, negative ranges and values at
 * the edge of wrapping. */
#pragma once

#include "tests/symbolic/harness.h"

enum { N_VARIABLES = 3, N_REMEMBERED = 6 };

typedef struct {
  Store *store;
  GRand *random;
  ScalarType type;
  Assignment point; /* its leaves are the variables, and any that a test adds */
  guint n_made;
  Node *recent[N_REMEMBERED];
} Generator;

/* Draws new variables of `type`. */
void generator_init(Generator *generator, Store *store, GRand *random, ScalarType type);
void generator_add_leaf(Generator *generator, Node *leaf);
guint generator_below(Generator *generator, guint count);

Node *random_number(Generator *generator, guint depth);
Node *random_condition(Generator *generator, guint depth);
/* A sum of scaled terms, as an offset is. */
Node *random_sum(Generator *generator, guint depth);
/* Gives each leaf a new value within its bounds. */
void random_point(Generator *generator);

/* Whether every `index` in the graph surely fits in 64 bits, where the evaluator is exact. */
gboolean stays_in_int64(Node *root);
