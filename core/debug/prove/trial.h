/* Runs a rule on one instance, with the real matcher, and evaluates both sides at given points.
 * Nothing else may refute a rule that is not about structure. */
#pragma once

#include "core/debug/prove/prove.h"
#include "core/rewrite/rewriter.h"

enum { MAX_POINT_VALUES = 64, MAX_LARGE_NODES = 16 };

/* Values for the lanes of leaves. */
typedef struct {
  guint count;
  struct {
    Node *leaf;
    guint lane;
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
  guint n_large;
  Node *large[MAX_LARGE_NODES]; /* the indices whose bounds pass int64 */
} Trial;

/* FALSE if the rule does not fire, or if a side is more than arithmetic on variables. */
gboolean trial_begin(Trial *trial, Rewriter *rewriter, const Rule *rule, Node *instance);

typedef enum { TRIAL_AGREES, TRIAL_OWES_NOTHING, TRIAL_DIFFERS } TrialOutcome;

/* Sets the proof's verdict and counterexample if the sides differ. */
TrialOutcome trial_judge(const Trial *trial, Point *point, Proof *proof);
