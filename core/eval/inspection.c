#include "core/eval/inspection.h"

#include "core/ir/arg.h"
#include "core/ir/graph.h"

enum { INSPECTION_WORK = 1500 * 1000 };

typedef struct {
  const Viewpoint *viewpoint;
  Inspection *result;
  GHashTable *coordinate_names;
  CellMap turns;        /* what each loop task is set to */
  GHashTable *gathered; /* the nodes that need every turn of some loop */
  gboolean has_shortened_loops;
  World earlier; /* in which earlier kernels' results are computed */
  Tensors *earlier_tensors;
  GHashTable *assigns; /* a slot to the ASSIGN that fills it */
} Inspector;

static gint64 setting(const Inspector *inspector, const char *name, gint64 min, gint64 max) {
  const gint64 *value = g_hash_table_lookup(inspector->viewpoint->settings, name);
  return value != NULL ? CLAMP(*value, min, MAX(min, max)) : min;
}

static void add_coordinate(Inspector *inspector, char *name, Node *node, gint64 min, gint64 max) {
  Coordinate coordinate = {name, node, min, max, setting(inspector, name, min, max)};
  if (g_hash_table_contains(inspector->coordinate_names, name)) {
    g_free(name);
    return;
  }
  g_hash_table_add(inspector->coordinate_names, name);
  g_array_append_val(inspector->result->coordinates, coordinate);
}

static gboolean read_earlier(Inspector *inspector, const Unknown *unknown, Cell *cell) {
  Node *assign = g_hash_table_lookup(inspector->assigns, GSIZE_TO_POINTER(unknown->place.key));
  if (assign == NULL)
    return FALSE;
  *cell = tensors_element(inspector->earlier_tensors, assign, unknown->place.position);
  return TRUE;
}

static Cell choose_setting(const Unknown *unknown, gpointer data) {
  const Inspector *inspector = data;
  const World *given = inspector->viewpoint->world;
  if (!unknown->bounded)
    return given->choose(unknown, given->chooser_data);
  g_autofree char *name = unknown_name(unknown, NULL);
  return cell_exact(TYPE_INDEX, (Value){.i = setting(inspector, name, unknown->min, unknown->max)});
}

static Cell choose(const Unknown *unknown, gpointer data) {
  Cell cell;
  if (unknown->kind == UNKNOWN_MEMORY && read_earlier(data, unknown, &cell))
    return cell;
  return choose_setting(unknown, data);
}

static gint64 chosen_turn(Inspector *inspector, const Task *loop) {
  Place place = {loop->cell, 0};
  if (cell_map_find(&inspector->turns, place) == NULL) {
    g_autofree char *name = loop->node == NULL           ? unrolled_name(loop->axis)
                            : loop->node->op == OP_RANGE ? turn_name(loop->node)
                                                         : g_strdup("");
    Value turn = {.i = setting(inspector, name, 0, G_MAXINT64)};
    cell_map_set(&inspector->turns, place, cell_exact(TYPE_INDEX, turn));
  }
  return cell_map_find(&inspector->turns, place)->value.i;
}

static gboolean is_at_chosen_turns(Inspector *inspector, const Thread *thread, const Task *task) {
  for (const Task *loop = task->kind == TASK_LOOP ? task : task->loop; loop->loop != NULL;
       loop = loop->loop) {
    const Cell *state = thread_cells(thread, loop);
    if (state[0].value.i != MIN(chosen_turn(inspector, loop), state[1].value.i - 1))
      return FALSE;
  }
  return TRUE;
}

static void keep(Inspector *inspector, Node *node, const Cell *cells, guint count) {
  GArray *kept = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Cell)), cells, count);
  g_hash_table_insert(inspector->result->values, node_key(node), kept);
}

static void observe(const Thread *thread, const Task *task, gpointer data) {
  Inspector *inspector = data;
  Node *node = task->node;
  if (node == NULL || node_scalar(node) == TYPE_VOID || task->kind == TASK_TENSOR ||
      inspector->earlier.outcome != OUTCOME_DONE || !is_at_chosen_turns(inspector, thread, task))
    return;
  if (!inspector->has_shortened_loops || !g_hash_table_contains(inspector->gathered, node))
    keep(inspector, node, thread_cells(thread, task), task->lanes);
}

static void find_gathered(Inspector *inspector, const GPtrArray *nodes) {
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    AddressSpace space = node->op == OP_LOAD ? node->src[0]->dtype.space : SPACE_NONE;
    gboolean gathers = node_is(node, OPS(REDUCE) | OPS(REDUCE_AXIS)) || space == SPACE_LOCAL ||
                       space == SPACE_REGISTER;
    for (guint j = 0; j < (node->op == OP_AFTER ? 1 : node->n_src); j++)
      gathers |= g_hash_table_contains(inspector->gathered, node->src[j]);
    if (gathers)
      g_hash_table_add(inspector->gathered, node_key(node));
  }
}

static void find_assigns(Inspector *inspector, Node *schedule) {
  g_autoptr(GPtrArray) nodes = graph_toposort(schedule);
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if (node->op == OP_ASSIGN && node != schedule->src[0])
      g_hash_table_insert(inspector->assigns, GSIZE_TO_POINTER(buffer_key(node->src[0], 0)),
                          node_key(node));
  }
}

static World world_for(Inspector *inspector, Chooser chooser, Extent extent) {
  const World *given = inspector->viewpoint->world;
  return (World){given->program, given->memory, chooser,
                 inspector,      extent,        .budget = INSPECTION_WORK};
}

static void note_outcome(Inspector *inspector, const World *world) {
  if (world->outcome == OUTCOME_DONE || inspector->result->problem != NULL)
    return;
  const char *problem = world->outcome == OUTCOME_VACUOUS ? "a loop has no turns here"
                                                          : "the rest would take too long";
  inspector->result->problem = g_strdup(world->problem != NULL ? world->problem : problem);
}

/* First with shortened loops, which is quick and right for most nodes; then in full. */
static void inspect_scalars(Inspector *inspector, Node *root) {
  g_autoptr(Evaluator) evaluator = evaluator_new(root, NULL);
  evaluator_observe(evaluator, observe, inspector);
  g_auto(World) outline = world_for(inspector, choose, EXTENT_FEW_TURNS);
  inspector->has_shortened_loops = TRUE;
  evaluator_run(evaluator, &outline);
  if (g_hash_table_size(inspector->gathered) == 0) {
    note_outcome(inspector, &outline);
    return;
  }
  g_auto(World) full = world_for(inspector, choose, EXTENT_SOME_OUTPUTS);
  inspector->has_shortened_loops = FALSE;
  evaluator_run(evaluator, &full);
  note_outcome(inspector, &full);
}

/* Returns its number of elements. */
static gint64 inspect_tensor(Inspector *inspector, Tensors *tensors, World *world, Node *tensor) {
  Sizes sizes;
  tensors_sizes(tensors, tensor, &sizes);
  gint64 first = setting(inspector, ELEMENT_COORDINATE, 0, sizes.count - 1);
  guint count = (guint)MIN(sizes.count - first, SHOWN_ELEMENTS);
  Cell cells[SHOWN_ELEMENTS];
  for (guint i = 0; i < count; i++)
    cells[i] = tensors_element(tensors, tensor, first + i);
  if (world->outcome == OUTCOME_DONE)
    keep(inspector, tensor, cells, count);
  return sizes.count;
}

static void inspect_tensors(Inspector *inspector, const GPtrArray *nodes) {
  g_auto(World) world = world_for(inspector, choose_setting, EXTENT_WHOLE);
  g_autoptr(Tensors) tensors = tensors_new(NULL);
  tensors_begin(tensors, &world);
  Node *largest = NULL;
  gint64 most = 1;
  for (guint i = 0; i < nodes->len && world.outcome == OUTCOME_DONE; i++) {
    Node *node = nodes_at(nodes, i);
    gboolean is_unseen = !g_hash_table_contains(inspector->result->values, node) &&
                         node->open->count == 0 && node_is(node, OPS_BETWEEN(CONST, BIND));
    if (!node_is_tensor(node) && !(is_unseen && node->dtype.lanes == 1))
      continue;
    gint64 count = inspect_tensor(inspector, tensors, &world, node);
    largest = count > most ? node : largest;
    most = MAX(most, count);
  }
  if (largest != NULL)
    add_coordinate(inspector, g_strdup(ELEMENT_COORDINATE), largest, 0, most - 1);
  note_outcome(inspector, &world);
}

static gint64 last_turn(const Inspector *inspector, Node *count) {
  const GArray *known = g_hash_table_lookup(inspector->result->values, count);
  Wide turns = known != NULL ? g_array_index(known, Cell, 0).value.i : count->bounds.max;
  return (gint64)CLAMP(turns, 1, G_MAXINT64) - 1;
}

static void add_coordinates(Inspector *inspector, Node *node) {
  if (node->op == OP_DEFINE_VAR && !scalar_is_float(node_scalar(node)))
    add_coordinate(inspector, g_strdup(node->name), node, node->arg[ARG_MIN],
                   node->arg[ARG_MAX_VALUE]);
  if (node_is(node, OPS(RANGE) | OPS(SPECIAL)))
    add_coordinate(inspector, turn_name(node), node, 0, last_turn(inspector, node->src[0]));
  for (guint i = 0; node->op == OP_UNROLL && i < arg_list_length(node->op, node->n_arg); i++)
    add_coordinate(inspector, unrolled_name(arg_list(node, LIST_AXES)[i]), node, 0,
                   arg_list(node, LIST_SIZES)[i] - 1);
}

static void coordinate_clear(gpointer coordinate) {
  g_free(((Coordinate *)coordinate)->name);
}

Inspection *inspection_new(Node *root, const Viewpoint *viewpoint) {
  Inspection *result = g_new0(Inspection, 1);
  result->coordinates = g_array_new(FALSE, FALSE, sizeof(Coordinate));
  g_array_set_clear_func(result->coordinates, coordinate_clear);
  result->values = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  g_autoptr(GHashTable) coordinate_names = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) gathered = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) assigns = g_hash_table_new(NULL, NULL);
  g_autoptr(Tensors) earlier = tensors_new(NULL);
  Inspector inspector = {
      viewpoint,         result, coordinate_names, .gathered = gathered, .earlier_tensors = earlier,
      .assigns = assigns};
  inspector.earlier = world_for(&inspector, choose_setting, EXTENT_WHOLE);
  tensors_begin(earlier, &inspector.earlier);
  if (viewpoint->schedule != NULL && viewpoint->schedule->n_src > 0)
    find_assigns(&inspector, viewpoint->schedule);

  g_autoptr(GPtrArray) nodes = graph_toposort(root);
  find_gathered(&inspector, nodes);
  inspect_scalars(&inspector, root);
  note_outcome(&inspector, &inspector.earlier);
  inspect_tensors(&inspector, nodes);
  for (guint i = 0; i < nodes->len; i++)
    add_coordinates(&inspector, nodes_at(nodes, i));
  cell_map_clear(&inspector.turns);
  world_clear(&inspector.earlier);
  return result;
}

void inspection_free(Inspection *inspection) {
  g_array_unref(inspection->coordinates);
  g_hash_table_unref(inspection->values);
  g_free(inspection->problem);
  g_free(inspection);
}
