/* One attempt of one rule on one node. It allocates little but the nodes of the result. */
#pragma once

#include "core/rewrite/rule.h"

/* In the order of how far an attempt got. */
typedef enum {
  MISS_NONE,
  MISS_OP,
  MISS_TYPE,
  MISS_SOURCES, /* too few or too many */
  MISS_LITERAL,
  MISS_REPEAT, /* a name that repeats met another node, or another op */
  MISS_GUARD,
  MISS_DECLINED,  /* a helper declined, or the result could not be built */
  MISS_UNCHANGED, /* the result is the node itself */
} MissKind;

/* The deepest failure of an attempt, over every way round that it was tried. */
typedef struct {
  MissKind kind;
  guint matched; /* parts of the pattern that had matched */
  Span span;
  const Pattern *pattern; /* for a miss in the pattern, with the node that it met */
  Node *node;
  const Term *term; /* for a guard: its first false clause */
  const char *reason;
  Rewriter *rewriter; /* of the attempt, so a miss is explained while its pass is where it was */
  Node *bindings[MAX_BINDINGS];
} Miss;

typedef struct Attempt {
  const Rule *rule;
  Store *store;
  /* Without one, the attempt stops at the pattern and those clauses of the guard that need no
   * running pass, and a match gives back the node itself. */
  Rewriter *rewriter;
  Miss *miss;             /* if not NULL, receives the explanation */
  Node **bindings;        /* MAX_BINDINGS of room; after a match, what each name was */
  const char *complaint;  /* why the last term could not be computed */
  gboolean ignores_types; /* of the pattern, to tell whether they are all that is in the way */
  gboolean unfolded;      /* arithmetic on constants is built as written, and not done at once */
  /* Set where the bindings stand for any node. It then supplies each number in the result that
   * depends on which, such as `x.vmin`. `wanted` has no lanes if any type will do. */
  Node *(*unknown_number)(struct Attempt *attempt, const Term *term, DType wanted, Fit fit);
  guint open_choices;    /* around the present term, that `unknown_number` has left undecided */
  gboolean is_ambiguous; /* the two sides of such a choice differ in type, so no one node is the
                            result */

  const struct Frame *frame; /* the variables of comprehensions, the innermost first */
  guint n_items;             /* of lists, so far */
} Attempt;

/* The replacement for `node`, or NULL. */
Node *attempt_rule(Attempt *attempt, Node *node);

/* Terms, with the attempt's bindings. Both fail with a complaint. */
gboolean term_number(Attempt *attempt, const Term *term, Number *number);
Node *term_result(Attempt *attempt);
