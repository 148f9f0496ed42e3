/* `tc`: a sum of products over a tile of three loops becomes a WMMA.
 *
 * A layout only moves bits about, so a thread's element lies at the sum of two positions in the
 * tile: one that the thread's number gives, and one that the element's does. Each operand gets the
 * counters of its own layout, and the rest of the kernel those of the result's. */
#include "core/compiler/lower/expand.h"
#include "core/compiler/lower/opt/transforms.h"

typedef enum { TILE_M, TILE_N, TILE_K, N_TILE_AXES } TileAxis;

typedef struct {
  const TensorCore *core;
  Node *reduce;
  Node *operands[2];
  Node *ranges[N_TILE_AXES];
  Node *outer[N_TILE_AXES]; /* the loops over tiles; NULL where there is one tile */
  Node *warp;               /* NULL for a core of one thread */
} Tiling;

static guint tile_size(const TensorCore *core, TileAxis axis) {
  return (const guint[]){core->m, core->n, core->k}[axis];
}

static guint coordinate(const Tiling *tiling, WmmaOperand operand, guint thread, guint element,
                        TileAxis axis) {
  TilePosition position = tensor_core_position(tiling->core, operand, thread, element);
  return (const guint[]){position.m, position.n, position.k}[axis];
}

/* Adds a term for each run of the thread's bits that stay together. */
static Node *add_thread_position(Store *store, Node *sum, const Tiling *tiling, WmmaOperand operand,
                                 TileAxis axis) {
  for (guint bit = 1, run = 1; bit < tiling->core->threads; bit *= run) {
    guint weight = coordinate(tiling, operand, bit, 0, axis);
    run = 2;
    while (bit * run < tiling->core->threads &&
           coordinate(tiling, operand, bit * run, 0, axis) == weight * run)
      run *= 2;
    if (weight == 0)
      continue;
    Node *digit = build_binary_int(store, OP_FLOORDIV, tiling->warp, bit);
    digit = build_binary_int(store, OP_FLOORMOD, digit, run);
    sum = build_chain(store, OP_ADD, sum, build_binary_int(store, OP_MUL, digit, weight));
  }
  return sum;
}

/* The counter of one of the three loops, as an operand whose elements lie along `lanes_id` sees it.
 */
static Node *counter_for(Store *store, const Tiling *tiling, WmmaOperand operand, TileAxis axis,
                         gint64 lanes_id) {
  guint elements = tensor_core_elements(tiling->core, operand);
  g_autofree Value *positions = g_new(Value, elements);
  for (guint element = 0; element < elements; element++)
    positions[element].i = coordinate(tiling, operand, 0, element, axis);
  Node *own = build_vconst(store, dtype_vector(TYPE_INDEX, elements), positions);
  own = own->op == OP_CONST ? build_size(store, 0)
                            : build_along_axis(store, OP_UNROLL, own, lanes_id, elements);
  return build_tiled(store, tiling->outer[axis], tile_size(tiling->core, axis),
                     add_thread_position(store, own, tiling, operand, axis));
}

static Node *build_operand(Nest *nest, const Tiling *tiling, WmmaOperand operand) {
  gint64 id = nest->next_id++;
  TileAxis across = operand == OPERAND_A ? TILE_M : TILE_N;
  Node *from[] = {tiling->ranges[across], tiling->ranges[TILE_K]};
  Node *to[] = {counter_for(nest->store, tiling, operand, across, id),
                counter_for(nest->store, tiling, operand, TILE_K, id)};
  Node *value = nest_substitute(nest, tiling->operands[operand], from, to, 2);
  return build_along_axis(nest->store, OP_CONTRACT, value, id,
                          tensor_core_elements(tiling->core, operand));
}

/* The REDUCE over the tiles of k, of the WMMA's elements. */
static Node *build_tile_sum(Nest *nest, const Tiling *tiling, gint64 result_id) {
  Store *store = nest->store;
  const TensorCore *core = tiling->core;
  DType result = dtype_vector(core->output, tensor_core_elements(core, OPERAND_C));
  Node *a = build_operand(nest, tiling, OPERAND_A);
  Node *src[] = {a, build_operand(nest, tiling, OPERAND_B), build_int(store, result, 0)};
  Node *wmma = store_intern(store, &(NodeSpec){OP_WMMA, result, 3, .src = src, .name = core->name});
  Node *elements = build_along_axis(store, OP_UNROLL, wmma, result_id, result.lanes);
  Node *k = tiling->ranges[TILE_K];
  return nest_replaced_in(nest, build_with_source(store, tiling->reduce, 0, elements), k,
                          (Replacement){k, {tiling->outer[TILE_K]}});
}

static void apply_tiling(Nest *nest, Tiling *tiling) {
  Store *store = nest->store;
  /* The result's axis is made first, so that each product's elements stay side by side. */
  gint64 result_id = nest->next_id++;
  if (tiling->core->threads > 1)
    tiling->warp = nest_new_range(nest, tiling->core->threads, AXIS_WARP);
  Node *from[] = {tiling->reduce, tiling->ranges[TILE_M], tiling->ranges[TILE_N]};
  Node *to[] = {build_tile_sum(nest, tiling, result_id),
                counter_for(store, tiling, OPERAND_C, TILE_M, result_id),
                counter_for(store, tiling, OPERAND_C, TILE_N, result_id)};
  Node *end = nest->root->src[0];
  g_autoptr(GPtrArray) loops = g_ptr_array_new();
  for (guint i = 1; i < end->n_src; i++) {
    Node *loop = end->src[i];
    loop = loop == from[1] ? tiling->outer[TILE_M] : loop == from[2] ? tiling->outer[TILE_N] : loop;
    if (loop != NULL)
      nodes_add(loops, loop);
  }
  if (tiling->warp != NULL)
    nodes_add(loops, tiling->warp);
  Node *body = nest_substitute(nest, end->src[0], from, to, G_N_ELEMENTS(from));
  nest_set_root(nest,
                build_with_source(store, nest->root, 0, build_closer(store, end, body, loops)));
}

/* The factor as a value of the core's input type, or NULL. */
static Node *as_input(Node *factor, const TensorCore *core) {
  if (factor->op == OP_CAST && node_scalar(factor) == core->output &&
      node_scalar(factor->src[0]) == core->input)
    return factor->src[0];
  return node_scalar(factor) == core->input ? factor : NULL;
}

static gboolean take_operands(Tiling *tiling, Node *const *factors, gboolean swapped) {
  for (guint i = 0; i < 2; i++)
    tiling->operands[i] = as_input(factors[i ^ (guint)swapped], tiling->core);
  return tiling->operands[0] != NULL && tiling->operands[1] != NULL &&
         node_scalar(tiling->reduce) == tiling->core->output;
}

static gboolean can_be(const Tiling *tiling, Node *range, TileAxis axis) {
  if (axis == TILE_K)
    return closes_range(tiling->reduce, range);
  return range_axis(range) != AXIS_REDUCE && node_is_inside(tiling->operands[axis], range) &&
         !node_is_inside(tiling->operands[1 - axis], range);
}

/* Takes the digit of `choice` for this axis, counting inner loops first. */
static gboolean choose_axis(Nest *nest, Tiling *tiling, TileAxis axis, guint *choice) {
  g_autoptr(GPtrArray) fitting = g_ptr_array_new();
  gint64 size = tile_size(tiling->core, axis);
  for (guint i = nest->axes->len; i-- > 0;)
    if (can_be(tiling, nest_axis(nest, i), axis) &&
        divide_loop(nest, nest_axis(nest, i), &size, &tiling->outer[axis], NULL))
      nodes_add(fitting, nest_axis(nest, i));
  if (fitting->len == 0)
    return FALSE;
  tiling->ranges[axis] = nodes_at(fitting, *choice % fitting->len);
  *choice /= fitting->len;
  return divide_loop(nest, tiling->ranges[axis], &size, &tiling->outer[axis], NULL);
}

static gboolean choose_axes(Nest *nest, Tiling *tiling, guint choice) {
  for (TileAxis axis = 0; axis < N_TILE_AXES; axis++)
    if (!choose_axis(nest, tiling, axis, &choice))
      return FALSE;
  return choice == 0;
}

/* Whether the first factor changes with the innermost output loop, and so is better taken for B. */
static gboolean factors_look_swapped(const Nest *nest, Node *const *factors) {
  return nest->n_outputs > 0 && node_is_inside(factors[0], nest_axis(nest, nest->n_outputs - 1));
}

static gboolean is_offered(const TensorCore *core, const Nest *nest, const Option *option) {
  return g_strcmp0(core->family, nest->target->tensor_cores) == 0 &&
         (option->core != NULL ? option->core == core : !core->rounds_inputs);
}

/* A core that would fit, if it were named. */
static const TensorCore *core_by_name_only(const Nest *nest, Tiling tiling, Node *const *factors) {
  guint count = 0;
  const TensorCore *cores = tensor_cores(&count);
  for (tiling.core = cores; tiling.core < cores + count; tiling.core++)
    if (tiling.core->rounds_inputs &&
        g_strcmp0(tiling.core->family, nest->target->tensor_cores) == 0 &&
        take_operands(&tiling, factors, FALSE))
      return tiling.core;
  return NULL;
}

static gboolean choose_core(Nest *nest, const Option *option, Tiling *tiling, GError **error) {
  Node *factors[2];
  if (nest->reduces->len != 1 || !reduce_factors(nodes_at(nest->reduces, 0), factors))
    return MISFIT(error, "the kernel's one reduction must be a sum of products");
  tiling->reduce = nodes_at(nest->reduces, 0);
  guint count = 0;
  const TensorCore *cores = tensor_cores(&count);
  const TensorCore *typed = NULL;
  for (guint i = 0; i < 2 * count; i++) {
    tiling->core = &cores[i / 2];
    if (!is_offered(tiling->core, nest, option) ||
        !take_operands(tiling, factors, factors_look_swapped(nest, factors) != (gboolean)(i % 2)))
      continue;
    typed = tiling->core;
    if (choose_axes(nest, tiling, option->axis))
      return TRUE;
  }
  if (typed != NULL)
    return MISFIT(error,
                  "it needs an axis of each operand alone and a reduce axis that are multiples of "
                  "%u, %u and %u; `padto` can make them so",
                  typed->m, typed->n, typed->k);
  Node *input = factors[0]->op == OP_CAST ? factors[0]->src[0] : factors[0];
  const TensorCore *rounding = core_by_name_only(nest, *tiling, factors);
  if (rounding != NULL)
    return MISFIT(error,
                  "%s sums products of %s only with its TF32 core, which drops low bits of the "
                  "inputs; to allow that, name it: tc:%s",
                  nest->target->name, scalar_name(node_scalar(input)), rounding->name);
  return MISFIT(error, "%s has no %stensor core that sums products of %s in %s", nest->target->name,
                option->core != NULL ? "such " : "", scalar_name(node_scalar(input)),
                scalar_name(node_scalar(tiling->reduce)));
}

gboolean transform_tc(Nest *nest, Node *range, Option *option, GError **error) {
  if (nest->target->tensor_cores == NULL)
    return MISFIT(error, "%s has no tensor cores", nest->target->name);
  if (!nest_is_untiled(nest))
    return MISFIT(error, "only padto, swap, split and merge may come before it");
  Tiling tiling = {NULL};
  if (!choose_core(nest, option, &tiling, error))
    return FALSE;
  option->core = tiling.core;
  apply_tiling(nest, &tiling);
  return TRUE;
}
