/* The pipeline of one kernel. */
#include "core/compiler/lower/helpers.h"
#include "core/program/pass.h"

static gboolean has_options(const Lowering *lowering) {
  return g_strcmp0(lowering->kernel->options, "none") != 0;
}

static gboolean uses_images(const Lowering *lowering) {
  return lowering->target->uses_images;
}

static gboolean is_scalar(const Lowering *lowering) {
  return !keeps_vectors(lowering);
}

/* clang-format off */
const Pass kernel_passes[] = {
  {"indices", "indices", ORDER_PRE, STAGE_KERNEL, NULL,
   "Turns tensors and views into loops, addresses and gates"},
  {"symbolic", "full", ORDER_POST, STAGE_KERNEL, NULL,
   "Simplifies the arithmetic, the gates and the loops"},
  {"loops", "loops", ORDER_POST_ONCE, STAGE_KERNEL, NULL,
   "Lets sibling reductions share their loops, and gives each output a work-group on a GPU"},
  {"optimise", "optimise", ORDER_PRE, STAGE_KERNEL, NULL,
   "Applies the options of --opt to the loops"},
  {"simplify_tiles", "full", ORDER_POST, STAGE_KERNEL, has_options,
   "Simplifies the arithmetic of the new loops"},
  {"unroll", "unroll", ORDER_POST_ONCE, STAGE_KERNEL, NULL,
   "Replaces upcast and unrolled loops by all their turns at once"},
  {"expander", "expander", ORDER_POST, STAGE_KERNEL, NULL,
   "Turns whatever varies along an unrolled axis into a vector"},
  {"reductions", "reductions", ORDER_POST, STAGE_KERNEL, NULL,
   "Reduces across lanes, through local memory and in registers"},
  {"launch", "launch", ORDER_POST_ONCE, STAGE_KERNEL, NULL,
   "Turns parallel loops into the dimensions of the launch"},
  {"accesses", "accesses", ORDER_PRE, STAGE_KERNEL, NULL,
   "Groups the lanes' addresses into the loads and stores that the target has"},
  {"images", "images", ORDER_POST, STAGE_KERNEL, uses_images,
   "Keeps float buffers in images, and drops the gates that their borders cover"},
  {"simplify_addresses", "vectors full", ORDER_POST, STAGE_KERNEL, NULL,
   "Simplifies the address and the gate of each access"},
  {"decompose", "threefry transcendentals small_floats bytes", ORDER_POST, STAGE_KERNEL, NULL,
   "Spells out the functions and the types that the target lacks"},
  {"devectorize", "devectorize lanes full", ORDER_POST, STAGE_KERNEL, is_scalar,
   "Computes each lane by itself"},
  {"control_flow", "control_flow", ORDER_PRE, STAGE_KERNEL, NULL,
   "Gives each loop one END, and each gated store a block"},
  {"index_types", "index_types", ORDER_POST, STAGE_KERNEL, NULL,
   "Computes indices in int32, or in int64 where their bounds require"},
  {"render", "late_arithmetic multiply_add render simple", ORDER_POST, STAGE_KERNEL, NULL,
   "Leaves only the operations that a back end takes"},
  {"linearize", "linearize", ORDER_PRE_ONCE, STAGE_PROGRAM, NULL,
   "Puts the nodes in the order that they run"},
  {NULL},
};
/* clang-format on */
