#include "core/compiler/symbolic/helpers.h"

#include "core/program/pass.h"

/* clang-format off */
#define HELPER(function, ops) {G_STRINGIFY(function), function, {ops}}
/* clang-format on */

#define OPS_LOOP_END (OPS(END) | OPS(REDUCE))
#define OPS_EFFECT_LIST (OPS(SINK) | OPS(GROUP) | OPS(BARRIER) | OPS(AFTER))

const Helper symbolic_helpers[] = {
    HELPER(fold_constants, OPS_ELEMENTWISE),
    HELPER(fold_by_bounds, OPS_ANY),
    HELPER(order_operands, OPS_COMMUTATIVE),
    HELPER(fold_constant_chain, OPS_ASSOCIATIVE),
    HELPER(multiply_out_power, OPS(POW)),
    HELPER(power_as_exponential, OPS(POW)),
    HELPER(undo_cast, OPS(CAST)),
    HELPER(skip_inner_cast, OPS(CAST)),
    HELPER(apply_to_branches, OPS_ELEMENTWISE),
    HELPER(merge_selections, OPS_BINARY),

    HELPER(sort_sum, OPS(ADD)),
    HELPER(distribute_factor, OPS(MUL)),
    HELPER(recombine_division, OPS(ADD)),
    HELPER(restore_remainder, OPS(ADD)),
    HELPER(sum_unrolled_divisions, OPS(ADD)),

    HELPER(sort_product, OPS(MUL)),
    HELPER(fold_single_quotient, OPS_DIVISION),
    HELPER(extract_divisor_multiples, OPS_DIVISION),
    HELPER(cancel_common_factor, OPS_DIVISION),

    HELPER(fold_by_congruence, OPS_DIVISION),
    HELPER(drop_inner_remainder, OPS_DIVISION),
    HELPER(extract_multiples, OPS_DIVISION),
    HELPER(divide_in_stages, OPS_DIVISION),
    HELPER(flip_division_signs, OPS_DIVISION),

    HELPER(balance_comparison, OPS_COMPARISON),
    HELPER(drop_small_terms, OPS(CMPLT)),
    HELPER(simplify_simplex, OPS(CMPLT)),
    HELPER(compare_as_index, OPS_COMPARISON),

    HELPER(simplify_clauses, OPS(AND) | OPS(OR)),
    HELPER(simplify_branches, OPS(WHERE)),
    HELPER(simplify_gated_offset, OPS(INDEX)),
    HELPER(select_gated_load, OPS(WHERE)),

    HELPER(prune_loops, OPS_LOOP_END),
    HELPER(reduce_unused_loop, OPS(REDUCE)),
    HELPER(hoist_factor, OPS(REDUCE)),
    HELPER(count_turns, OPS(REDUCE)),
    HELPER(select_one_turn, OPS(REDUCE)),

    HELPER(fold_closed_load, OPS(LOAD)),
    HELPER(drop_idle_store, OPS(STORE)),
    HELPER(gate_store, OPS(STORE)),
    HELPER(flatten_effects, OPS_EFFECT_LIST),

    HELPER(pick_lanes, OPS(GEP)),
    HELPER(pick_from_operands, OPS(GEP)),
    HELPER(pick_from_sum, OPS(GEP)),
    HELPER(join_constants, OPS(VECTORIZE)),
    HELPER(join_lanes, OPS(VECTORIZE)),
    HELPER(join_vectors, OPS(CAT)),
    HELPER(apply_before_broadcast, OPS_ELEMENTWISE),
    {NULL},
};
