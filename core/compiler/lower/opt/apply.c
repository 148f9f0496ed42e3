/* Applying one option: which axis it names, what it needs of the target, and the limits that hold
 * afterwards. */
#include "core/compiler/lower/opt/transforms.h"

typedef enum { OF_OUTPUT, OF_REDUCE, OF_ALL, OF_NONE } AxisChoice;
typedef enum { ANYWHERE, IN_WORK_GROUPS, ON_THREADS } Requirement;

static const struct {
  Transform *transform;
  AxisChoice axes;
  Requirement requirement;
} kinds[N_OPTION_KINDS] = {
    [OPTION_UPCAST] = {transform_split, OF_OUTPUT},
    [OPTION_UNROLL] = {transform_split, OF_REDUCE},
    [OPTION_LOCAL] = {transform_split, OF_OUTPUT, IN_WORK_GROUPS},
    [OPTION_GROUP] = {transform_partial, OF_REDUCE, IN_WORK_GROUPS},
    [OPTION_THREAD] = {transform_thread, OF_OUTPUT, ON_THREADS},
    [OPTION_PADTO] = {transform_padto, OF_ALL},
    [OPTION_SWAP] = {transform_swap, OF_ALL},
    [OPTION_TC] = {transform_tc, OF_NONE},
    [OPTION_SPLIT] = {transform_split, OF_ALL},
    [OPTION_MERGE] = {transform_merge, OF_ALL},
    [OPTION_PARTIAL] = {transform_partial, OF_REDUCE},
    [OPTION_OVERLAP] = {transform_overlap, OF_OUTPUT, ON_THREADS},
    [OPTION_PEEL] = {transform_peel, OF_ALL},
    [OPTION_PACK] = {transform_pack, OF_ALL},
    [OPTION_STAGE] = {transform_stage, OF_REDUCE, IN_WORK_GROUPS},
    [OPTION_KEEP] = {transform_keep, OF_REDUCE, ON_THREADS},
};

static gboolean check_target(const Target *target, Requirement requirement, GError **error) {
  if (requirement == IN_WORK_GROUPS && !target->has_work_groups)
    return MISFIT(error, "%s has no work-groups", target->name);
  if (requirement == ON_THREADS && !target->has_threads)
    return MISFIT(error, "it is for CPU targets, and %s is not one", target->name);
  return TRUE;
}

static gboolean find_range(const Nest *nest, const Option *option, Node **range, GError **error) {
  AxisChoice choice = kinds[option->kind].axes;
  guint first = choice == OF_REDUCE ? nest->n_outputs : 0;
  guint count = (choice == OF_OUTPUT ? nest->n_outputs : nest->axes->len) - first;
  if (choice == OF_NONE)
    return TRUE;
  if (option->axis >= count)
    return MISFIT(error, "there is no %saxis %u; at this point the kernel has %u",
                  (const char *[]){"output ", "reduce ", ""}[choice], option->axis, count);
  *range = nest_axis(nest, first + option->axis);
  return TRUE;
}

/* At most: the staged tiles, and for each grouped reduction a value of each thread, in each of its
 * lanes. */
static gint64 local_bytes(const Nest *nest) {
  gint64 bytes = 0;
  for (guint i = 0; i < nest->nodes->len; i++) {
    Node *node = nodes_at(nest->nodes, i);
    if (node->op == OP_DEFINE_LOCAL)
      bytes += node->arg[ARG_SIZE] * scalar_size(node_scalar(node));
    if (node->op == OP_REDUCE && node->n_src == 2 && is_range_of(node->src[1], AXES(GROUP_REDUCE)))
      bytes += nest_group_size(nest) * nest_lanes_of(nest, node) * scalar_size(node_scalar(node));
  }
  return bytes;
}

static gboolean check_limits(const Nest *nest, GError **error) {
  const Target *target = nest->target;
  if (nest_tile_size(nest) > MAX_TILE)
    return MISFIT(error, "a value would have more than %d lanes", MAX_TILE);
  if (target->has_work_groups && nest_group_size(nest) > target->max_local_size)
    return MISFIT(error, "a work-group of %s has at most %u threads", target->name,
                  target->max_local_size);
  if (target->has_work_groups && local_bytes(nest) > target->max_local_bytes)
    return MISFIT(error, "%s has only %u bytes of local memory", target->name,
                  target->max_local_bytes);
  return TRUE;
}

gboolean nest_apply(Nest *nest, Option *option, GError **error) {
  Node *before = nest->root;
  Node *range = NULL;
  if (check_target(nest->target, kinds[option->kind].requirement, error) &&
      find_range(nest, option, &range, error) &&
      require_stage_unharmed(nest, range, option, error) &&
      kinds[option->kind].transform(nest, range, option, error) && check_limits(nest, error))
    return TRUE;
  if (nest->root != before)
    nest_set_root(nest, before);
  return FALSE;
}
