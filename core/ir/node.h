/* Nodes, and the store that owns them.
 *
 * A node is immutable and interned: two nodes are equal exactly when they are the same pointer. It
 * lives, at one address, as long as its store. Its analyses are computed once, when it is made. */
#pragma once

#include "core/ir/op.h"
#include "core/ir/value.h"

typedef const struct Node Node;
typedef struct Store Store;

/* Inclusive, over all lanes. Meaningful for bool and integers only. */
typedef struct {
  Wide min, max;
} Bounds;

/* An `index` whose bounds pass this gets exactly these, and nothing is derived from them. */
#define UNBOUNDED ((Wide)1 << 100)

/* A size, a stride or an offset: `node` if it is symbolic, else `value`. */
typedef struct {
  gint64 value;
  Node *node;
} Dim;

enum { MAX_RANK = 32 };

typedef struct {
  guint rank;
  Dim dims[MAX_RANK];
} Shape;

/* RANGEs and IFs, in structural order. Interned: equal sets are the same pointer. */
typedef struct {
  guint count;
  Node *scopes[];
} ScopeSet;

/* Everything that makes a node what it is. */
typedef struct {
  Op op;
  DType dtype;
  guint n_src, n_arg;
  Node *const *src;
  const gint64 *arg; /* laid out as core/ir/arg.h says */
  const char *name;  /* of a variable, a buffer or a tensor core; else NULL */
} NodeSpec;

/* A first lowering spends a tenth of its time in the page faults for nodes, so they are packed. */
struct Node {
  Op op : 8;
  DType dtype;
  guint n_src, n_arg;
  guint32 id;     /* dense, from 0; a source's is below its user's. Never order by it */
  guint32 height; /* the longest path to a leaf */
  const gint64 *arg;
  const char *name;

  guint64 hash;         /* of the structure, so the same in every store */
  const Shape *shape;   /* of rank 0 unless this is a tensor */
  const ScopeSet *open; /* the loops and IFs that this node is inside */
  Bounds bounds;

  Node *src[];
};

Store *store_new(void);
void store_free(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_free)

/* Copies what `spec` points to. A spec from outside the program must pass verify_spec() first. */
Node *store_intern(Store *store, const NodeSpec *spec);
guint32 store_size(const Store *store);
Node *store_node(const Store *store, guint32 id);

static inline NodeSpec node_spec(Node *node) {
  return (NodeSpec){node->op,  node->dtype, node->n_src, node->n_arg,
                    node->src, node->arg,   node->name};
}

static inline gboolean node_is(Node *node, OpSet ops) {
  return op_in(node->op, ops);
}

static inline ScalarType node_scalar(Node *node) {
  return (ScalarType)node->dtype.scalar;
}

/* Of a CONST. */
static inline Value node_value(Node *node) {
  return (Value){.i = node->arg[0]};
}

/* Of a CONST or a VCONST. */
static inline Value node_lane_value(Node *node, guint lane) {
  return (Value){.i = node->arg[node->op == OP_CONST ? 0 : lane]};
}

/* Of a CONST of bool or integer type. */
static inline Wide node_integer(Node *node) {
  return value_to_wide(node_scalar(node), node_value(node));
}

/* Whether `node` is a CONST equal to `number`, in any type. -0.0 is not 0. */
gboolean node_is_number(Node *node, gint64 number);

/* A total order that depends on structure alone. Constants come last. */
gint node_compare(Node *a, Node *b);

/* Whether `node` changes with the RANGE, or sits under the IF, `scope`. */
gboolean node_is_inside(Node *node, Node *scope);

static inline gboolean dim_equal(Dim a, Dim b) {
  return a.node == b.node && (a.node != NULL || a.value == b.value);
}

gboolean shape_equal(const Shape *a, const Shape *b);
