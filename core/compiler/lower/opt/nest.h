/* A kernel seen as a nest of loops: what the options read, and how they edit it.
 *
 * The graph is the only state. An option replaces a RANGE by others, with the old counter written
 * in terms of the new, and the lists here are then read again from the new root. It mostly just
 * marks a loop as upcast, local and so on: later passes make the vectors and the threads. */
#pragma once

#include "core/compiler/lower/helpers.h"
#include "core/compiler/lower/opt/option.h"

/* How many values of a node one thread may hold. */
enum { MAX_TILE = 4096 };

typedef struct {
  Store *store;
  const Target *target;
  Rewriter *recorder; /* NULL while options are only being tried */

  Node *root;
  GPtrArray *nodes;   /* sorted */
  Node *result;       /* the STORE; after `peel`, that of the interior. NULL if there is none */
  GPtrArray *loops;   /* the RANGEs around it, of any axis, outermost first */
  GPtrArray *reduces; /* the REDUCEs that it needs, inner ones first */
  GPtrArray *axes;    /* what options number: the output loops, then the reduce loops */
  guint n_outputs;
  gint64 next_id;
} Nest;

Nest *nest_new(Store *store, const Target *target, Node *root);
void nest_free(Nest *nest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Nest, nest_free)
void nest_set_root(Nest *nest, Node *root);

/* Whether it is one store of a scalar, in output and reduce loops only. */
gboolean nest_is_untiled(const Nest *nest);
/* Whether it is that, and no two turns write one element: a kernel that options can start from. */
gboolean nest_is_plain(const Nest *nest);
/* Whether it reads the buffer that it writes. */
gboolean nest_is_in_place(const Nest *nest);

static inline Node *nest_axis(const Nest *nest, guint number) {
  return nodes_at(nest->axes, number);
}

static inline guint nest_reduce_count(const Nest *nest) {
  return nest->axes->len - nest->n_outputs;
}

/* The number of the axis with that id, or -1. What is left of a split axis keeps its id. */
gint nest_find_axis(const Nest *nest, gint64 id);
/* The most lanes that `node`, or any node, will have once it is expanded. */
gint64 nest_lanes_of(const Nest *nest, Node *node);
gint64 nest_tile_size(const Nest *nest);
/* The threads of a work-group. */
gint64 nest_group_size(const Nest *nest);

/* The factors of a REDUCE that sums a product, which may have been cast; else FALSE. */
gboolean reduce_factors(Node *reduce, Node *factors[2]);
/* `reduce` of the product of these instead. */
Node *reduce_with_factors(Store *store, Node *reduce, Node *a, Node *b);

#define STRIDE_VARIES G_MININT64
/* How far an index moves for each turn of `range`, or STRIDE_VARIES. */
gint64 stride_along(Node *index, Node *range);
/* Whether everything that uses the two loops uses only `outer * turns(inner) + inner`. */
gboolean nest_is_contiguous(const Nest *nest, Node *outer, Node *inner);

/* Editing */

Node *nest_new_range(Nest *nest, gint64 turns, AxisType axis);
/* With the id and the axis of `range`. */
Node *nest_resized_range(Nest *nest, Node *range, Node *count);
Node *nest_substitute(Nest *nest, Node *root, Node *const *from, Node *const *to, guint count);

/* What takes a loop's place: up to two loops, and its counter in terms of theirs. */
typedef struct {
  Node *counter;
  Node *loops[2]; /* outermost first; either may be NULL */
} Replacement;

/* The END or REDUCE `closer`, with `range` replaced. */
Node *nest_replaced_in(Nest *nest, Node *closer, Node *range, Replacement replacement);

typedef Node *(*CloserEdit)(Nest *nest, Node *closer, Node *range, gconstpointer data);
/* Replaces each END and REDUCE of `range` by what `edit` makes of it. */
void nest_edit_closers(Nest *nest, Node *range, CloserEdit edit, gconstpointer data);
void nest_replace_loop(Nest *nest, Node *range, Replacement replacement);

/* Fails with ERROR_INPUT, saying why, and leaves the nest as it was. Fills in a `tc`'s core. */
gboolean nest_apply(Nest *nest, Option *option, GError **error);
