/* What the symbolic tests share: the built-in rules on a store of their own, and the evaluator. */
#pragma once

#include "core/compiler/pipeline/compile.h"
#include "core/ir/build.h"
#include "tests/support/test.h"

typedef struct {
  Store *store;
  RuleBook *book;
  Rewriter *rewriter;
} Bench;

Bench *bench_new(void);
void bench_free(Bench *bench);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bench, bench_free)

/* Starts again on an empty store, so that a long run stays small. */
void bench_reset(Bench *bench);
Node *bench_rewrite(Bench *bench, const char *rule_sets, Node *root);

enum { MAX_ASSIGNED = 8 };

typedef struct {
  guint count;
  Node *leaves[MAX_ASSIGNED];
  Value values[MAX_ASSIGNED];
} Assignment;

/* `undefined` may be NULL. */
Value value_of(Node *node, guint lane, const Assignment *assignment, gboolean *undefined);
void fail_on_difference(Node *before, Node *after, const Assignment *assignment) G_GNUC_NORETURN;

guint count_op(Node *root, Op op);

/* A kernel's result after some rule sets; after none, it is the graph as written. */
typedef struct {
  Compilation *compilation;
  Node *result;
} Simplified;

Simplified simplify_kernel(const char *kernel, const char *options, const char *rule_sets);
void simplified_clear(Simplified *simplified);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Simplified, simplified_clear)
