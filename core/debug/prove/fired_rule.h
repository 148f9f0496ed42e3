/* Runs a rule on one instance, with the real matcher, and evaluates both sides at given points.
 * Nothing else may refute a rule that is not about structure. */
#pragma once

#include "core/debug/prove/prove.h"
#include "core/rewrite/rewriter.h"

#define EVERY_LANE G_MAXUINT
/* Fast math may be wrong at values that are larger than this, or smaller than its reciprocal. */
#define ORDINARY_LIMIT 0x1p32

enum { MAX_POINT_VALUES = 256, MAX_LARGE_NODES = 16 };

/* Values for the lanes of leaves. Those of a buffer are its elements. */
typedef struct {
  guint count;
  struct {
    Node *leaf;
    guint lane; /* or EVERY_LANE */
    Value value;
  } values[MAX_POINT_VALUES];
  /* For a leaf that has none yet; may be NULL, for the least that its bounds allow. */
  Value (*draw)(gpointer data, ScalarType type, Bounds bounds);
  gpointer data;
} Point;

void point_set(Point *point, Node *leaf, guint lane, Value value);

typedef struct {
  const Rule *rule;
  Rewriter *rewriter;
  Node *before, *after;
  Node *unfolded; /* `after` with its arithmetic on constants still to be done */
  Node *bindings[MAX_BINDINGS];
  Promise promise;     /* what the rule owes on this instance */
  ScalarType coarsest; /* the least precise float type in `before`, or void */
  guint n_large;
  Node *large[MAX_LARGE_NODES]; /* the indices whose bounds pass int64 */
} FiredRule;

/* FALSE if the rule does not fire, or if a side is more than arithmetic on variables and loads. */
gboolean fired_rule_init(FiredRule *fired, Rewriter *rewriter, const Rule *rule, Node *instance);

typedef enum { POINT_AGREES, POINT_EXCUSED, POINT_DIFFERS } PointOutcome;

/* Whether the two sides need only be equal in real arithmetic. */
static inline gboolean promise_is_of_reals(Promise promise) {
  return promise == PROMISE_REORDERED || promise == PROMISE_FAST_MATH;
}

/* Whether a rule that makes this promise answers for an operand of this value. */
gboolean promise_covers(Promise promise, gdouble operand);

/* Sets the proof's verdict and counterexample if the sides differ. */
PointOutcome fired_rule_judge(const FiredRule *fired, Point *point, Proof *proof);
