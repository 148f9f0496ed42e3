/* Builds graphs that a pattern matches. Whoever asks makes each choice of a type or an op, and
 * supplies the leaves: the search at random, the solver one combination after another. */
#pragma once

#include "core/rewrite/rule.h"

typedef struct Maker {
  Store *store;
  /* A number below `count`. */
  guint (*choose)(struct Maker *maker, guint count);
  /* A node for a name, a `_` or a constant. `name` is NULL if the pattern gives it none. */
  Node *(*leaf)(struct Maker *maker, const char *name, OpSet ops, DType dtype);

  /* Of the latest instance. */
  const Rule *rule;
  Node *bindings[MAX_BINDINGS];
} Maker;

/* NULL if the choices do not fit together. */
Node *make_instance(Maker *maker, const Rule *rule, guint lanes);

/* Whether it matches nothing but arithmetic on opaque leaves, which works lane by lane. */
gboolean pattern_is_arithmetic(const Pattern *pattern);
/* The fewest lanes that its instances need. */
guint pattern_least_lanes(const Pattern *pattern);

/* An unknown of any type. Bounds that no node can have become those of the type. */
Node *build_unknown(Store *store, const char *name, DType dtype, Bounds bounds);
