/* What the helpers behind data/rules/lower share. The rule that calls one says what it does. */
#pragma once

#include "core/base/error.h"
#include "core/ir/arg.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"
#include "core/program/lowering.h"

/* The target of the compilation; outside one, the plainest CPU. */
const Target *target_of(const Rewriter *rewriter);
/* Whether arithmetic stays on whole vectors to the end. */
gboolean keeps_vectors(const Lowering *lowering);

/* Above the id of every RANGE, unrolled axis and scratch buffer in `nodes`. */
gint64 free_id_among(const GPtrArray *nodes);
/* An id that nothing in the current pass has. */
gint64 fresh_id(Rewriter *rewriter);

#define AXES(name) (1U << AXIS_##name)
#define AXES_OF_LANES (AXES(UPCAST) | AXES(UNROLL))
#define AXES_IN_GROUP (AXES(LOCAL) | AXES(WARP) | AXES(GROUP_REDUCE))

static inline gboolean is_range_of(Node *node, guint axes) {
  return node->op == OP_RANGE && (axes >> range_axis(node) & 1) != 0;
}

static inline gint64 range_id(Node *range) {
  return range->arg[ARG_ID];
}

/* The number of turns, or 0 if that is not a positive constant. */
gint64 range_turns(Node *range);

/* The ranges of those axes that an END or a REDUCE closes, or that a node is inside. */
GPtrArray *closed_ranges(Node *closer, guint axes);
GPtrArray *open_ranges(Node *node, guint axes);
/* Whether `node` is an END or a REDUCE of `range`. */
gboolean closes_range(Node *node, Node *range);
/* An END or a REDUCE like `closer`. An END of no ranges is its body. */
Node *build_closer(Store *store, Node *closer, Node *body, const GPtrArray *ranges);
/* Whether the first STORE of an effect writes to a DEFINE_REG. */
gboolean writes_register(Node *effect);

Node *build_group(Store *store, const GPtrArray *effects);
/* `a & b`, where NULL is true. */
Node *build_both(Store *store, Node *a, Node *b);
/* The position of `ranges` in a row-major array of their counts. */
Node *build_flat_position(Store *store, const GPtrArray *ranges);

static inline void nodes_add(GPtrArray *nodes, Node *node) {
  g_ptr_array_add(nodes, node_key(node));
}

static inline Node *nodes_last(const GPtrArray *nodes) {
  return nodes->len == 0 ? NULL : nodes_at(nodes, nodes->len - 1);
}

gboolean has_source_in(Node *node, GHashTable *set);
