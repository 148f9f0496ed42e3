/* Any sum of products is taken as a batch of products of matrices. The output axes that only one
 * factor has are merged into its rows, those of the other into its columns, and the reduce axes
 * into one; `stage` then pays for the divisions and the gates once for each element of a tile. A
 * work-group gets the largest tile that still leaves enough groups to fill a card. */
#include "core/compiler/lower/opt/auto_stage.h"

#include <math.h>

enum {
  VECTOR = 4,
  ENOUGH_GROUPS = 128, /* about one for each multiprocessor of a large card */
  FEWEST_GROUPS = 16,
  SHORTEST_SUM = 24,
};

/* In the order that their loops are put in. */
typedef enum { BATCH, ROWS, COLUMNS, DEPTH, N_ROLES } Role;

typedef struct {
  gint64 threads[N_ROLES]; /* along the rows and the columns */
  gint64 vectors;          /* that a thread has each way */
  gint64 step;
} TileShape;

static const TileShape shapes[] = {
    {{[ROWS] = 16, [COLUMNS] = 16}, 2, 8},  /* 128×128 */
    {{[ROWS] = 16, [COLUMNS] = 16}, 1, 16}, /* 64×64 */
    {{[ROWS] = 8, [COLUMNS] = 16}, 1, 16},  /* 32×64 */
    {{[ROWS] = 16, [COLUMNS] = 8}, 1, 16},  /* 64×32 */
    {{[ROWS] = 8, [COLUMNS] = 8}, 1, 16},   /* 32×32 */
};

/* The columns belong to the factor that moves with the innermost output axis. */
static Role role_of(const Nest *nest, guint axis) {
  Node *factors[2];
  reduce_factors(nodes_last(nest->reduces), factors);
  Node *range = nest_axis(nest, axis);
  if (axis >= nest->n_outputs)
    return DEPTH;
  if (node_is_inside(factors[0], range) == node_is_inside(factors[1], range))
    return BATCH;
  Node *innermost = nest_axis(nest, nest->n_outputs - 1);
  return node_is_inside(factors[1], range) == node_is_inside(factors[1], innermost) ? COLUMNS
                                                                                    : ROWS;
}

/* A symbolic size counts at its largest. */
static void measure_roles(const Nest *nest, gdouble sizes[N_ROLES]) {
  for (Role role = 0; role < N_ROLES; role++)
    sizes[role] = 1;
  for (guint i = 0; i < nest->axes->len; i++)
    sizes[role_of(nest, i)] *= (gdouble)nest_axis(nest, i)->bounds.max + 1;
}

static gint64 tile_side(const TileShape *shape, Role role) {
  return shape->threads[role] * shape->vectors * VECTOR;
}

/* 0 if padding to whole tiles would add over half to the work. */
static gdouble count_groups(const TileShape *shape, const gdouble sizes[N_ROLES]) {
  gdouble groups = sizes[BATCH], work = 1;
  for (Role role = ROWS; role <= COLUMNS; role++) {
    gdouble tiles = ceil(sizes[role] / (gdouble)tile_side(shape, role));
    groups *= tiles;
    work *= tiles * (gdouble)tile_side(shape, role) / sizes[role];
  }
  return work <= 1.5 ? groups : 0;
}

static const TileShape *choose_shape(const Nest *nest) {
  gdouble sizes[N_ROLES];
  measure_roles(nest, sizes);
  for (guint i = 0; sizes[DEPTH] >= SHORTEST_SUM && i < G_N_ELEMENTS(shapes); i++) {
    const TileShape *shape = &shapes[i];
    gdouble needed = i + 1 < G_N_ELEMENTS(shapes) ? ENOUGH_GROUPS : FEWEST_GROUPS;
    if (shape->threads[ROWS] * shape->threads[COLUMNS] <= nest->target->max_local_size &&
        count_groups(shape, sizes) >= needed)
      return shape;
  }
  return NULL;
}

/* Leaves the batch's axes, and then one for each other role. */
static gboolean merge_roles(Plan *plan) {
  const Nest *nest = plan->nest;
  for (guint i = 1; i < nest->n_outputs; i++)
    for (guint k = i; k > 0 && role_of(nest, k - 1) > role_of(nest, k); k--)
      if (!plan_add(plan, (Option){OPTION_SWAP, k - 1, k}, NULL))
        return FALSE;
  for (guint i = nest->axes->len; i-- > 1 && role_of(nest, i) != BATCH;)
    if (role_of(nest, i - 1) == role_of(nest, i) &&
        !plan_add(plan, (Option){OPTION_MERGE, i - 1}, NULL))
      return FALSE;
  return TRUE;
}

/* The columns go first each time, so that they vary fastest. A thread's second vector lies past
 * the first ones of all threads, so that neighbours always write neighbouring vectors. */
static gboolean tile_matrices(Plan *plan, const TileShape *shape) {
  gint64 ids[N_ROLES];
  for (Role role = ROWS; role <= DEPTH; role++)
    ids[role] = range_id(nest_axis(plan->nest, plan->nest->axes->len - N_ROLES + role));
  gboolean fits = plan_try(plan, OPTION_PADTO, ids[DEPTH], shape->step);
  for (Role role = COLUMNS; fits && role >= ROWS; role--)
    fits = plan_try(plan, OPTION_PADTO, ids[role], tile_side(shape, role)) &&
           plan_try(plan, OPTION_UPCAST, ids[role], VECTOR) &&
           plan_try(plan, OPTION_LOCAL, ids[role], shape->threads[role]) &&
           (shape->vectors == 1 || plan_try(plan, OPTION_UPCAST, ids[role], shape->vectors));
  return fits && plan_try(plan, OPTION_STAGE, ids[DEPTH], shape->step);
}

gboolean stage_product(Plan *plan) {
  const Nest *nest = plan->nest;
  Node *factors[2];
  if (nest->reduces->len != 1 || !reduce_factors(nodes_last(nest->reduces), factors))
    return FALSE;
  const TileShape *shape = choose_shape(nest);
  if (shape == NULL)
    return FALSE;
  g_autoptr(Plan) trial = plan_start(nest->store, nest->target, nest->root);
  if (!merge_roles(trial) || !tile_matrices(trial, shape) ||
      plan->options->len + trial->options->len > MAX_OPTIONS)
    return FALSE;
  for (guint i = 0; i < trial->options->len; i++)
    plan_add(plan, g_array_index(trial->options, Option, i), NULL);
  return TRUE;
}
