#include "core/debug/judge/cuts.h"

#include <math.h>

#include "core/base/hash.h"
#include "core/debug/judge/draws.h"
#include "core/ir/graph.h"

enum {
  MAX_DEPTH = 6, /* reductions between a tensor and the cuts before it */
  FEWEST_ELEMENTS = 6,
  MOST_ELEMENTS = 32,
  ELEMENTS_WORK = 60 * 1000, /* after which no more than the fewest are computed */
  LAYER_WORK = 20 * 1000 * 1000,
  MOST_FAILURES = 6,
};

typedef struct {
  gint64 count; /* of the whole tensor */
  guint n_elements;
  Cell elements[MOST_ELEMENTS];
  gdouble typical_size;
} Signature;

/* A fresh input. So that what follows stays defined, each element has the sign of one that was
 * seen, or if it is an integer, its value. */
typedef struct {
  guint number;
  Signature seen;
} Cut;

struct Cuts {
  Pairing *pairing;
  GHashTable *nodes; /* to its Cut */
  GPtrArray *owned;
  const char *first_miss;
};

/* A graph's nodes, sources first, and for each the most reductions on a path from the cuts. */
typedef struct {
  GPtrArray *nodes;
  guint8 *depths;     /* by id */
  guint8 *has_inputs; /* by id. A reduction of constants, as `arange` is, does not count */
  Tensors *tensors;
  World world;
} Layers;

static Cell choose(const Unknown *unknown, gpointer data) {
  const Cuts *cuts = data;
  const Cut *cut =
      unknown->kind == UNKNOWN_OPAQUE ? g_hash_table_lookup(cuts->nodes, unknown->node) : NULL;
  if (cut == NULL)
    return sampler_choose(unknown, cuts->pairing->sampler);
  guint64 bits = hash_scramble(cut->number, (guint64)unknown->place.position);
  ScalarType type = unknown->type;
  Value seen = cut->seen.elements[draw_below(&bits, cut->seen.n_elements)].value;
  if (!scalar_is_float(type))
    return cell_exact(type, seen);
  gdouble size = (gdouble)(1 + draw_below(&bits, 32)) / 16;
  return cell_exact(type, value_from_double(type, seen.f < 0 ? -size : size));
}

void cuts_apply(Cuts *cuts, World *world) {
  world->choose = choose;
  world->chooser_data = cuts;
}

static void measure_depths(const Cuts *cuts, Layers *layers) {
  for (guint i = 0; i < layers->nodes->len; i++) {
    Node *node = nodes_at(layers->nodes, i);
    guint depth = 0;
    for (guint j = node->op == OP_CALL; j < node->n_src; j++)
      depth = MAX(depth, layers->depths[node->src[j]->id]);
    if (layers->has_inputs[node->id])
      depth += node->op == OP_CALL ? layers->depths[node->src[0]->id]
                                   : node_is(node, OPS(REDUCE) | OPS(REDUCE_AXIS));
    gboolean is_cut = node_is_tensor(node) && g_hash_table_contains(cuts->nodes, node);
    layers->depths[node->id] = is_cut ? 0 : (guint8)MIN(depth, G_MAXUINT8);
  }
}

/* After each cut. */
static void layers_begin(Cuts *cuts, Layers *layers) {
  measure_depths(cuts, layers);
  g_clear_pointer(&layers->tensors, tensors_free);
  layers->tensors = tensors_new(cuts->nodes);
  world_reset(&layers->world);
  tensors_begin(layers->tensors, &layers->world);
}

static void layers_init(Cuts *cuts, Layers *layers, Node *root, gboolean of_reference) {
  *layers = (Layers){graph_toposort(root), g_malloc0(root->id + 1), g_malloc0(root->id + 1),
                     .world = pairing_world(cuts->pairing, of_reference)};
  for (guint i = 0; i < layers->nodes->len; i++) {
    Node *node = nodes_at(layers->nodes, i);
    layers->has_inputs[node->id] = node_is(node, OPS(BUFFER) | OPS(LOAD));
    for (guint j = 0; j < node->n_src; j++)
      layers->has_inputs[node->id] |= layers->has_inputs[node->src[j]->id];
  }
  layers->world.errors.allowed = TRUE;
  cuts_apply(cuts, &layers->world);
  layers_begin(cuts, layers);
}

static void layers_clear(Layers *layers) {
  g_ptr_array_unref(layers->nodes);
  g_free(layers->depths);
  g_free(layers->has_inputs);
  tensors_free(layers->tensors);
  world_clear(&layers->world);
}

static gboolean has_stopped(Layers *layers) {
  if (layers->world.outcome == OUTCOME_DONE)
    return FALSE;
  world_reset(&layers->world);
  tensors_begin(layers->tensors, &layers->world);
  return TRUE;
}

static gint64 count_of(Layers *layers, Node *tensor) {
  Sizes sizes;
  tensors_sizes(layers->tensors, tensor, &sizes);
  return sizes.count;
}

/* Returns the work that it took, or 0 if it could not be done. */
static gint64 take_signature(const Cuts *cuts, Layers *layers, Node *tensor, Signature *signature) {
  layers->world.budget = LAYER_WORK;
  *signature = (Signature){count_of(layers, tensor)};
  Sizing sizing = {0};
  for (guint i = 0; i < MIN(signature->count, MOST_ELEMENTS) &&
                    (i < FEWEST_ELEMENTS || LAYER_WORK - layers->world.budget < ELEMENTS_WORK);
       i++) {
    Cell element =
        tensors_element(layers->tensors, tensor, spread_position(i, signature->count, 1));
    element.error = 0;
    sizing_add(&sizing, &element);
    signature->elements[signature->n_elements++] = element;
  }
  signature->typical_size = sizing_typical(&sizing);
  cuts->pairing->work_left -= LAYER_WORK - layers->world.budget;
  return has_stopped(layers) ? 0 : LAYER_WORK - layers->world.budget;
}

/* How far the tensor is from the signature in all; infinite if it does not match. */
static gdouble distance_from(const Cuts *cuts, Layers *layers, Node *tensor,
                             const Signature *signature, gint64 budget) {
  Tolerance tolerance = cuts->pairing->judge->tolerance;
  tolerance.typical_size = signature->typical_size;
  layers->world.budget = budget;
  Tally tally = {0};
  gdouble distance = 0;
  for (guint i = 0; i < signature->n_elements; i++) {
    gint64 earlier = layers->world.budget;
    Cell expected =
        tensors_element(layers->tensors, tensor, spread_position(i, signature->count, 1));
    cuts->pairing->work_left -= earlier - layers->world.budget;
    gint64 agreed = tally.agreed;
    if (has_stopped(layers) || !cells_agree(&expected, &signature->elements[i], tolerance, &tally))
      return INFINITY;
    distance += tally.agreed > agreed ? cell_distance(&expected, &signature->elements[i]) : 0;
  }
  return tally.agreed > tally.untold ? distance : INFINITY;
}

static Cut *add_cut(Cuts *cuts, const Signature *signature) {
  Cut *cut = g_new(Cut, 1);
  *cut = (Cut){cuts->owned->len, *signature};
  g_ptr_array_add(cuts->owned, cut);
  return cut;
}

/* Adds the tensors of the reference, within `depths`, that are nearest to the signature. Several
 * may be equal. */
static void add_matches(Cuts *cuts, Layers *reference, Node *tensor, const Signature *signature,
                        Bounds depths, gint64 budget, GPtrArray *matches) {
  gdouble nearest = G_MAXDOUBLE;
  for (guint i = 0; i < reference->nodes->len; i++) {
    Node *node = nodes_at(reference->nodes, i);
    guint depth = reference->depths[node->id];
    if (cuts->pairing->work_left <= 0 || depth < depths.min || depth > depths.max ||
        !node_is_tensor(node) || node_scalar(node) != node_scalar(tensor) ||
        count_of(reference, node) != signature->count)
      continue;
    gdouble distance = node == tensor ? 0 : distance_from(cuts, reference, node, signature, budget);
    if (distance < nearest)
      g_ptr_array_set_size(matches, 0);
    if (distance <= nearest)
      g_ptr_array_add(matches, node_key(node));
    nearest = MIN(nearest, distance);
  }
}

/* A match is seldom deeper than the tensor, and deeper candidates cost far more. In a recurrent
 * network, whose tensors have one size, they would take all the work. */
static GPtrArray *find_matches(Cuts *cuts, Layers *reference, Node *tensor, guint depth,
                               const Signature *signature, gint64 budget) {
  GPtrArray *matches = g_ptr_array_new();
  add_matches(cuts, reference, tensor, signature, (Bounds){1, MIN(depth, MAX_DEPTH)}, budget,
              matches);
  if (matches->len == 0)
    add_matches(cuts, reference, tensor, signature, (Bounds){depth + 1, MAX_DEPTH}, budget,
                matches);
  return matches;
}

Cuts *cuts_find(Pairing *pairing) {
  Cuts *cuts = g_new(Cuts, 1);
  *cuts = (Cuts){pairing, g_hash_table_new(NULL, NULL), g_ptr_array_new_with_free_func(g_free)};
  Layers reference, graph;
  layers_init(cuts, &reference, pairing->reference->root, TRUE);
  layers_init(cuts, &graph, pairing->graph->root, FALSE);
  guint failures = 0;
  for (guint i = 0; i < graph.nodes->len && failures < MOST_FAILURES && pairing->work_left > 0;
       i++) {
    Node *node = nodes_at(graph.nodes, i);
    if (!node_is(node, OPS(REDUCE_AXIS) | OPS(ASSIGN) | OPS(CALL)) || graph.depths[node->id] == 0)
      continue;
    Signature signature;
    gint64 work = take_signature(cuts, &graph, node, &signature);
    failures += work == 0;
    g_autoptr(GPtrArray) matches =
        work == 0 ? g_ptr_array_new()
                  : find_matches(cuts, &reference, node, graph.depths[node->id], &signature,
                                 LAYER_WORK / 10 + 8 * work);
    if (matches->len == 0) {
      cuts->first_miss = cuts->first_miss != NULL ? cuts->first_miss : node->name;
      continue;
    }
    g_ptr_array_add(matches, node_key(node));
    Cut *cut = add_cut(cuts, &signature);
    for (guint j = 0; j < matches->len; j++)
      g_hash_table_insert(cuts->nodes, matches->pdata[j], cut);
    layers_begin(cuts, &reference);
    layers_begin(cuts, &graph);
  }
  layers_clear(&reference);
  layers_clear(&graph);
  return cuts;
}

void cuts_free(Cuts *cuts) {
  g_hash_table_unref(cuts->nodes);
  g_ptr_array_unref(cuts->owned);
  g_free(cuts);
}

guint cuts_count(const Cuts *cuts) {
  return cuts->owned->len;
}

GHashTable *cuts_nodes(const Cuts *cuts) {
  return cuts->nodes;
}

const char *cuts_first_miss(const Cuts *cuts) {
  return cuts->first_miss;
}
