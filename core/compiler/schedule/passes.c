/* The schedule: the passes from the graph as written to one ASSIGN for each kernel. */
#include "core/compiler/schedule/helpers.h"
#include "core/program/pass.h"

static gboolean has_user_rules(const Lowering *lowering) {
  return lowering->recipe->user_rules->len > 0;
}

static gboolean has_variables(const Lowering *lowering) {
  return lowering->program->variables->len > 0;
}

static gboolean writes_in_place(const Lowering *lowering) {
  Node *sink = lowering->program->graph;
  return sink->n_src > 1 || (sink->n_src == 1 && sink->src[0]->op == OP_ASSIGN);
}

const Pass schedule_passes[] = {
    {"user", "user", ORDER_POST, STAGE_TENSOR, has_user_rules,
     "Your rules alone, on the graph as written"},
    {"unbind", "unbind", ORDER_POST, STAGE_TENSOR, has_variables,
     "Leaves the values of Variables to the run"},
    {"views", "views", ORDER_POST, STAGE_TENSOR, NULL,
     "Turns movement ops into views, and merges them"},
    {"split", "split", ORDER_PRE, STAGE_TENSOR, NULL,
     "Chooses the tensors that get a kernel of their own"},
    {"buffers", "buffers", ORDER_PRE, STAGE_TENSOR, NULL, "Gives each kernel a buffer to write"},
    {"hazards", "hazards", ORDER_PRE, STAGE_TENSOR, writes_in_place,
     "Copies what an assignment would overwrite too early"},
    {NULL},
};

const Helper front_helpers[] = {
    {"as_view", as_view, {OPS_MOVEMENT}},
    {"merge_views", merge_views, {OPS(VIEW)}},
    {"without_identity_view", without_identity_view, {OPS(VIEW)}},
    {"blank_as_zeros", blank_as_zeros, {OPS(VIEW)}},
    {"empty_reduction_as_identity", empty_reduction_as_identity, {OPS(REDUCE_AXIS)}},
    {"reduce_in_two_stages", reduce_in_two_stages, {OPS(REDUCE_AXIS)}},

    {"split_repeated_reductions", split_repeated_reductions, {OPS_ANY}},
    {"split_shared_reductions", split_shared_reductions, {OPS_ANY}},
    {"split_nested_reductions", split_nested_reductions, {OPS_ANY}},
    {"split_product_operands", split_product_operands, {OPS_ANY}},
    {"split_much_used_values", split_much_used_values, {OPS_ANY}},

    {"store_result", store_result, {OPS(SINK)}},
    {"store_in_new_buffer", store_in_new_buffer, {OPS(CONTIGUOUS)}},
    {"read_from_copies", read_from_copies, {OPS_ANY}},

    {"assign_as_loops", assign_as_loops, {OPS(SINK)}},
    {"element_of_memory", element_of_memory, {OPS(ELEMENT)}},
    {"element_of_view", element_of_view, {OPS(ELEMENT)}},
    {"element_of_elementwise", element_of_elementwise, {OPS(ELEMENT)}},
    {"element_of_reduction", element_of_reduction, {OPS(ELEMENT)}},
    {NULL},
};
