/* What each of tinygrad's passes is for. Its traces give only their names, which change between
 * versions and may end in numbers, so a pass goes by the first of these that its name starts with.
 */
#include "core/tinygrad/dialect/converter.h"

static const struct {
  const char *start, *purpose;
} purposes[] = {
    {"View ", "Changes nothing: it shows the graph as it stands here."},
    {"early transform tensor graph", "Decides which tensors are outputs, and gives them buffers."},
    {"finalize call", "Wraps the program in a call, whose arguments are its buffers."},
    {"replace bufs", "Turns buffers into parameters, so that the schedule can be cached."},
    {"rewrite for sched cache",
     "Takes out what differs between runs, so that the schedule can be cached."},
    {"multi_pm", "Turns operations on sharded tensors into work for each device, and copies."},
    {"earliest rewrites", "Tidies the tensor graph before loops are assigned."},
    {"apply rangeify",
     "Gives each tensor its loops, and turns movement into arithmetic on indices."},
    {"symbolic+reduce_collapse+debuf",
     "Simplifies, and removes the buffers that fusing makes needless."},
    {"reduce_collapse", "Works out a sum in closed form, without its loop."},
    {"bufferize to store", "Makes each remaining intermediate a store into a new buffer."},
    {"stage to store", "Makes each remaining intermediate a store into a new buffer."},
    {"split kernels", "Cuts the graph into kernels, one for each store."},
    {"kernel split", "Gives one kernel its own parameters and loop numbers."},
    {"schedule to linear", "Puts the kernels in an order that they can run in."},
    {"resolve linear call", "Puts a cached schedule's buffers in place of its parameters."},
    {"params to buffers", "Puts a cached schedule's buffers in place of its parameters."},
    {"memory plan", "Lets buffers whose lifetimes do not overlap share memory."},
    {"precompile kernels", "Puts each kernel's compiled program in its call."},
    {"early movement ops", "Turns the movement that is left into arithmetic on indices."},
    {"load collapse", "Turns a sum that picks out one element into a load of that element."},
    {"split ranges", "Splits a loop whose counter is only used divided and modulo a constant."},
    {"simplify ranges", "Merges neighbouring loops where that makes the indices no harder."},
    {"check_merge", "Tries merging two loops, to see whether the indices get simpler."},
    {"flatten range", "Lists the loops that each reduction and each end closes."},
    {"shift ", "Applies one option, by splitting a loop and giving one part a new role."},
    {"initial symbolic", "Simplifies arithmetic before the options are chosen."},
    {"postopt symbolic", "Simplifies the indices that the options have made."},
    {"post index symbolic", "Simplifies arithmetic now that indices have types."},
    {"early symbolic", "Simplifies arithmetic."},
    {"final symbolic", "Simplifies arithmetic once more."},
    {"expander", "Turns unrolled and upcast loops into operations on vectors."},
    {"add local buffers", "Gives a work-group's shared intermediates their local memory."},
    {"remove reduce", "Turns each reduction into an accumulator and a loop."},
    {"remove_reduce", "Turns each reduction into an accumulator and a loop."},
    {"add gpudims", "Replaces loops by the ids of work-groups and threads."},
    {"** add loads", "Makes each read of memory an explicit load."},
    {"*** expand broadcast", "Makes broadcasts and reads of memory explicit."},
    {"devectorize", "Cuts vectors down to what the device can do at once."},
    {"memory coalescing", "Joins accesses of neighbouring elements into wide ones."},
    {"add images", "Reads and writes suitable buffers as images."},
    {"lower all index dtypes", "Gives each index the narrowest integer type that holds it."},
    {"decomp dtypes", "Emulates the types that the device lacks."},
    {"transcendental",
     "Replaces exp2, log2 and sin by plain arithmetic where the device lacks them."},
    {"early decompositions", "Replaces ops that the device lacks, or that have a cheaper form."},
    {"late decompositions", "Replaces ops that the device lacks, or that have a cheaper form."},
    {"decompositions", "Replaces ops that the device lacks, or that have a cheaper form."},
    {"move gates from index", "Moves each condition from an address onto its load or store."},
    {"final rewrite", "Applies the renderer's own last rules."},
    {"add control flow", "Orders the loops that lie side by side."},
    {"linearize", "Lists the nodes in an order that they can run in, and renders them as code."},
};

static const char *purpose_of(const char *name) {
  for (gsize i = 0; i < G_N_ELEMENTS(purposes); i++)
    if (g_str_has_prefix(name, purposes[i].start))
      return purposes[i].purpose;
  return NULL;
}

GHashTable *tinygrad_describe_passes(Trace *trace) {
  GHashTable *descriptions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint32 i = 0; i < trace_n_passes(trace); i++) {
    const char *name = trace_pass(trace, i)->name;
    if (!g_hash_table_contains(descriptions, name))
      g_hash_table_insert(descriptions, g_strdup(name), (gpointer)purpose_of(name));
  }
  return descriptions;
}
