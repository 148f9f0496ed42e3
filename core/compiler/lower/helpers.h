/* The C helpers behind data/rules/lower, by the file that defines them, and what they share. The
 * rule that calls a helper says what it does. */
#pragma once

#include "core/base/error.h"
#include "core/ir/arg.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"
#include "core/program/lowering.h"

typedef Node *HelperFunction(Rewriter *rewriter, Node *const *arguments);

/* opt/prepare.c */
HelperFunction share_reduce_loops, globalize_outputs;
/* opt/optimise.c */
HelperFunction apply_upcast, apply_unroll, apply_local, apply_group, apply_thread, apply_padto,
    apply_swap, apply_tc, apply_split, apply_merge, apply_partial, apply_overlap, apply_peel,
    apply_pack;
/* expand.c */
HelperFunction unroll_ranges, join_unrolls, contract_lanes, expand_operands;
/* reduce.c */
HelperFunction reduce_lanes, reduce_in_group, reduce_in_register;
/* long_sum.c */
HelperFunction sum_in_blocks;
/* launch.c */
HelperFunction elect_writer, launch_ranges;
/* address.c */
HelperFunction group_addresses;
/* memory.c */
HelperFunction narrow_buffer, cast_after_effects, scale_offset, gather_after_load,
    scatter_before_store, distribute_access, split_access, access_bytes, load_with_alternative,
    default_alternative;
/* image.c */
HelperFunction access_pixel, load_from_pixel, drop_border_gate;
/* devectorize.c */
HelperFunction simplify_gep, split_arithmetic, split_wmma, select_wmma, with_accumulator,
    spell_out_lanes;
/* control_flow.c */
HelperFunction split_end, guard_store, guard_runs, guard_after_barrier, merge_loops, separate_loop;
/* index_type.c */
HelperFunction size_counter, size_index;
/* linearize.c */
HelperFunction linearize;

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

/* Each node's position in `nodes`, for position_in(), which gives -1 for any other node. */
GHashTable *positions_of(const GPtrArray *nodes);

static inline gint position_in(GHashTable *positions, Node *node) {
  return GPOINTER_TO_INT(g_hash_table_lookup(positions, node)) - 1;
}
