/* Builds graphs that a pattern matches. Whoever asks makes each choice of a type or an op, and
 * supplies the leaves: at random, or one combination after another. */
#pragma once

#include "core/rewrite/rule.h"

enum { MAX_INSTANCE_LANES = 64, MAX_CHOICES = 64, MAX_TYPINGS = 20000 };

typedef struct Maker {
  Store *store;
  /* A number below `count`. */
  guint (*choose)(struct Maker *maker, guint count);
  /* A node for a name, a `_` or a constant. `name` is NULL if the pattern gives it none. */
  Node *(*leaf)(struct Maker *maker, const char *name, OpSet ops, DType dtype);

  /* Of the latest instance. */
  const Rule *rule;
  Node *bindings[MAX_BINDINGS];
  Op ops[MAX_BINDINGS]; /* what each name for an op has become, once it is begun */
  Op user;              /* of the source that is being made */
  guint n_buffers, n_loops;
  guint32 begun; /* a bit for each name whose definition has been entered */
} Maker;

/* NULL if the choices do not fit together. */
Node *make_instance(Maker *maker, const Rule *rule, guint lanes);

/* Whether it matches nothing but arithmetic on opaque leaves and loops' counters, which works lane
 * by lane. */
gboolean pattern_is_arithmetic(const Pattern *pattern);
/* The same of a result: it calls no helper, and builds nothing of lanes, memory or tensors. */
gboolean result_is_arithmetic(const Rule *rule);
/* The fewest lanes that its instances need. */
guint pattern_least_lanes(const Pattern *pattern);
/* Whether an arithmetic pattern matches any vector. */
gboolean pattern_admits_vectors(const Pattern *pattern);

/* An unknown of any type. Bounds that no node can have become those of the type. */
Node *build_unknown(Store *store, const char *name, DType dtype, Bounds bounds);

/* Every way to choose the types and ops of a pattern, counted through like an odometer. */
typedef struct {
  Maker maker; /* whose `choose` is left to typings_instance() */
  guint n_choices, n_made, n_visited;
  guint choices[MAX_CHOICES], limits[MAX_CHOICES];
  gboolean incomplete; /* there are too many to visit them all */
} Typings;

/* An instance of the present typing, or NULL if its choices do not fit together. */
Node *typings_instance(Typings *typings, const Rule *rule, guint lanes);
/* FALSE after the last. */
gboolean typings_advance(Typings *typings);
