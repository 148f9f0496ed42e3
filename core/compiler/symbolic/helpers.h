/* The C helpers behind data/rules/symbolic, by the file that holds them. The rule that calls each
 * says what it does. */
#pragma once

#include "core/rewrite/helper.h"

typedef Node *SymbolicHelper(Rewriter *rewriter, Node *const *arguments);

/* For a helper whose result is NULL, or the node that it was given, when it has nothing to do. */
static inline Node *changed_or_decline(Rewriter *rewriter, Node *before, Node *after,
                                       const char *reason) {
  return after != NULL && after != before ? after : decline(rewriter, reason);
}

/* fold.c */
SymbolicHelper fold_constants, fold_by_bounds, order_operands, fold_constant_chain,
    multiply_out_power, power_as_exponential, undo_cast, skip_inner_cast, apply_to_branches,
    merge_selections;

/* sums.c */
SymbolicHelper sort_sum, distribute_factor, recombine_division, restore_remainder,
    sum_unrolled_divisions;

/* products.c */
SymbolicHelper sort_product, fold_single_quotient, extract_divisor_multiples, cancel_common_factor;

/* division.c */
SymbolicHelper fold_by_congruence, drop_inner_remainder, extract_multiples, divide_in_stages,
    flip_division_signs;

/* compare.c */
SymbolicHelper balance_comparison, drop_small_terms, simplify_simplex, compare_as_index;

/* gated.c */
SymbolicHelper simplify_clauses, simplify_branches, simplify_gated_offset, select_gated_load;

/* loops.c */
SymbolicHelper prune_loops, reduce_unused_loop, hoist_factor, count_turns, select_one_turn;

/* effects.c */
SymbolicHelper fold_closed_load, drop_idle_store, gate_store, flatten_effects;

/* vectors.c */
SymbolicHelper pick_lanes, pick_from_operands, pick_from_sum, join_constants, join_lanes,
    join_vectors, apply_before_broadcast;
