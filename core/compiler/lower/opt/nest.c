#include "core/compiler/lower/opt/nest.h"

#include "core/base/id_map.h"

Nest *nest_new(Store *store, const Target *target, Node *root) {
  Nest *nest = g_new(Nest, 1);
  *nest = (Nest){store,
                 target,
                 .nodes = g_ptr_array_new(),
                 .loops = g_ptr_array_new(),
                 .reduces = g_ptr_array_new(),
                 .axes = g_ptr_array_new()};
  nest_set_root(nest, root);
  return nest;
}

void nest_free(Nest *nest) {
  g_ptr_array_unref(nest->nodes);
  g_ptr_array_unref(nest->loops);
  g_ptr_array_unref(nest->reduces);
  g_ptr_array_unref(nest->axes);
  g_free(nest);
}

static void add_closed(GPtrArray *ranges, Node *closer, guint axes) {
  for (guint i = 1; i < closer->n_src; i++)
    if (is_range_of(closer->src[i], axes) && !g_ptr_array_find(ranges, closer->src[i], NULL))
      nodes_add(ranges, closer->src[i]);
}

/* Follows first sources down to the STORE. */
static void find_output_loops(Nest *nest) {
  Node *effect = nest->root;
  for (; node_is(effect, OPS(SINK) | OPS(END) | OPS(GROUP)) && effect->n_src > 0;
       effect = effect->src[0]) {
    if (effect->op == OP_END) {
      add_closed(nest->loops, effect, ~0U);
      add_closed(nest->axes, effect, AXES(LOOP) | AXES(GLOBAL));
    }
  }
  nest->result = effect->op == OP_STORE ? effect : NULL;
  nest->n_outputs = nest->axes->len;
}

static gboolean is_not_a_copy_loop(Node *node, gpointer data) {
  return node->op != OP_END;
}

/* The sorted nodes start with those under the result, since first sources lead to it. */
static gboolean has_copy_loop(const Nest *nest) {
  guint i = 0;
  while (nodes_at(nest->nodes, i) != nest->result && nodes_at(nest->nodes, i)->op != OP_END)
    i++;
  return nodes_at(nest->nodes, i) != nest->result;
}

static void find_reduce_loops(Nest *nest) {
  g_autoptr(GPtrArray) nodes = has_copy_loop(nest)
                                   ? graph_toposort_where(nest->result, is_not_a_copy_loop, NULL)
                                   : g_ptr_array_ref(nest->nodes);
  for (guint i = 0; nodes_at(nodes, i) != nest->result; i++) {
    Node *node = nodes_at(nodes, i);
    if (node->op == OP_REDUCE) {
      nodes_add(nest->reduces, node);
      add_closed(nest->axes, node, AXES(REDUCE));
    }
  }
}

void nest_set_root(Nest *nest, Node *root) {
  nest->root = root;
  g_ptr_array_unref(nest->nodes);
  nest->nodes = graph_toposort(root);
  nest->next_id = free_id_among(nest->nodes);
  g_ptr_array_set_size(nest->loops, 0);
  g_ptr_array_set_size(nest->reduces, 0);
  g_ptr_array_set_size(nest->axes, 0);
  find_output_loops(nest);
  if (nest->result != NULL)
    find_reduce_loops(nest);
}

static gboolean is_plain_node(const Nest *nest, Node *node) {
  Node *written = nest->result->src[0];
  switch (node->op) {
  case OP_RANGE:
    return is_range_of(node, AXES(LOOP) | AXES(GLOBAL) | AXES(REDUCE)) && node->n_src == 1 &&
           node->open->count == 1 && node_scalar(node) == TYPE_INDEX;
  case OP_END:
    return node == nest->root->src[0] && node->n_src == nest->n_outputs + 1;
  case OP_REDUCE:
    for (guint i = 1; i < node->n_src; i++)
      if (!is_range_of(node->src[i], AXES(REDUCE)))
        return FALSE;
    return node->src[0]->dtype.lanes == 1;
  case OP_INDEX:
    /* Reading the output anywhere but where it is written would tie the turns together. */
    return node->dtype.lanes * node->dtype.width == 1 && node->src[0]->op == OP_DEFINE_GLOBAL &&
           (node->src[0]->arg[ARG_SLOT] != written->src[0]->arg[ARG_SLOT] ||
            node->src[1] == written->src[1]);
  case OP_LOAD:
    return node->dtype.lanes == 1 && node->src[0]->op == OP_INDEX;
  default:
    return node == nest->result || node == nest->root ||
           (node->dtype.lanes * node->dtype.width == 1 &&
            node_is(node, OPS_ELEMENTWISE | OPS(CONST) | OPS(DEFINE_VAR) | OPS(DEFINE_GLOBAL)));
  }
}

/* Whether no two turns write one element: each constant stride passes all that smaller ones reach.
 * Strides that are symbolic come from a symbolic shape, and are taken to be row-major. */
static gboolean writes_each_once(const Nest *nest) {
  Node *offset = nest->result->src[0]->src[1];
  Wide reach = 0;
  for (guint i = nest->n_outputs; i-- > 0;) {
    Node *range = nest_axis(nest, i);
    gint64 stride = stride_along(offset, range);
    if (stride == STRIDE_VARIES)
      continue;
    if (wide_abs(stride) <= reach && range->bounds.max > 0)
      return FALSE;
    reach += wide_abs(stride) * MIN(range->bounds.max, G_MAXINT32);
  }
  return TRUE;
}

gboolean nest_is_untiled(const Nest *nest) {
  Node *written = nest->result != NULL ? nest->result->src[0] : NULL;
  if (written == NULL || nest->root->n_src != 1 || written->op != OP_INDEX ||
      written->src[0]->op != OP_DEFINE_GLOBAL)
    return FALSE;
  for (guint i = 0; i < nest->nodes->len; i++)
    if (!is_plain_node(nest, nodes_at(nest->nodes, i)))
      return FALSE;
  return TRUE;
}

gboolean nest_is_plain(const Nest *nest) {
  return nest_is_untiled(nest) && writes_each_once(nest);
}

gboolean nest_is_in_place(const Nest *nest) {
  Node *written = graph_buffer_of(nest->result->src[0]);
  for (guint i = 0; i < nest->nodes->len; i++) {
    Node *node = nodes_at(nest->nodes, i);
    Node *read = node->op == OP_LOAD ? graph_buffer_of(node->src[0]) : NULL;
    if (read != NULL && read->op == OP_DEFINE_GLOBAL &&
        read->arg[ARG_SLOT] == written->arg[ARG_SLOT])
      return TRUE;
  }
  return FALSE;
}

gint nest_find_axis(const Nest *nest, gint64 id) {
  for (guint i = 0; i < nest->axes->len; i++)
    if (range_id(nest_axis(nest, i)) == id)
      return (gint)i;
  return -1;
}

static gint64 times_turns(gint64 product, Node *const *nodes, guint count, guint axes) {
  for (guint i = 0; i < count; i++)
    if (is_range_of(nodes[i], axes))
      product = (gint64)MIN((Wide)product * range_turns(nodes[i]), G_MAXINT32);
  return product;
}

/* The most elements that a tensor core has one thread hold. */
static gint64 core_lanes(const Nest *nest) {
  gint64 lanes = 1;
  for (guint i = 0; i < nest->nodes->len; i++)
    lanes = MAX(lanes, nodes_at(nest->nodes, i)->dtype.lanes);
  return lanes;
}

static gint64 lanes_around(Node *node) {
  return times_turns(1, node->open->scopes, node->open->count, AXES_OF_LANES);
}

gint64 nest_lanes_of(const Nest *nest, Node *node) {
  return lanes_around(node) * core_lanes(nest);
}

gint64 nest_tile_size(const Nest *nest) {
  gint64 lanes = 1;
  for (guint i = 0; i < nest->nodes->len; i++) {
    Node *node = nodes_at(nest->nodes, i);
    if (node_is(node, OPS(END) | OPS(REDUCE)))
      lanes = MAX(lanes,
                  times_turns(lanes_around(node), node->src + 1, node->n_src - 1, AXES_OF_LANES));
  }
  return lanes * core_lanes(nest);
}

gint64 nest_group_size(const Nest *nest) {
  return times_turns(1, nodes_data(nest->nodes), nest->nodes->len, AXES_IN_GROUP);
}

static Node *product_under(Node *reduce) {
  Node *value = reduce->src[0];
  /* Only a wider float keeps the product's value, and a factor of 0 a sum's identity. */
  if (value->op == OP_CAST && scalar_is_float(node_scalar(value->src[0])) &&
      scalar_is_float(node_scalar(value)) &&
      scalar_size(node_scalar(value)) > scalar_size(node_scalar(value->src[0])))
    value = value->src[0];
  return reduce->arg[ARG_OP] == OP_ADD && value->op == OP_MUL ? value : NULL;
}

gboolean reduce_factors(Node *reduce, Node *factors[2]) {
  Node *product = product_under(reduce);
  for (guint i = 0; product != NULL && i < 2; i++)
    factors[i] = product->src[i];
  return product != NULL;
}

Node *reduce_with_factors(Store *store, Node *reduce, Node *a, Node *b) {
  Node *value = build_cast(store, build_binary(store, OP_MUL, a, b), node_scalar(reduce));
  return build_with_source(store, reduce, 0, value);
}

/* Strides */

static gboolean is_linear(Node *node) {
  return node_scalar(node) == TYPE_INDEX &&
         (node->op == OP_ADD || (node->op == OP_MUL && node->src[1]->op == OP_CONST));
}

/* The strides along one loop, of sorted nodes that include all the linear ones inside it. */
typedef struct {
  Node *range;
  const IdMap *positions;
  gint64 *strides; /* of those linear nodes, by position */
} Strides;

static gint64 stride_of(const Strides *along, Node *node) {
  if (node == along->range || !node_is_inside(node, along->range))
    return node == along->range;
  return is_linear(node) ? along->strides[id_map_get(along->positions, node->id)] : STRIDE_VARIES;
}

static gint64 combine_strides(const Strides *along, Node *linear) {
  Wide a = stride_of(along, linear->src[0]), b = stride_of(along, linear->src[1]);
  if (a == STRIDE_VARIES || b == STRIDE_VARIES)
    return STRIDE_VARIES;
  Wide stride = linear->op == OP_ADD ? a + b : a * node_integer(linear->src[1]);
  return wide_abs(stride) <= MAX_DIM ? (gint64)stride : STRIDE_VARIES;
}

static gboolean is_linear_inside(Node *node, gpointer range) {
  return is_linear(node) && node_is_inside(node, range);
}

static IdMap *positions_among(const GPtrArray *nodes) {
  IdMap *positions = id_map_new();
  for (guint i = 0; i < nodes->len; i++)
    if (is_linear(nodes_at(nodes, i)))
      id_map_set(positions, nodes_at(nodes, i)->id, i);
  return positions;
}

static Strides strides_along(const GPtrArray *nodes, const IdMap *positions, Node *range) {
  Strides along = {range, positions, g_new(gint64, nodes->len)};
  for (guint i = 0; i < nodes->len; i++)
    if (is_linear_inside(nodes_at(nodes, i), node_key(range)))
      along.strides[i] = combine_strides(&along, nodes_at(nodes, i));
  return along;
}

static void strides_clear(Strides *along) {
  g_free(along->strides);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Strides, strides_clear)

gint64 stride_along(Node *index, Node *range) {
  if (!node_is_inside(index, range))
    return 0;
  g_autoptr(GPtrArray) nodes = graph_toposort_where(index, is_linear_inside, node_key(range));
  g_autoptr(IdMap) positions = positions_among(nodes);
  g_auto(Strides) along = strides_along(nodes, positions, range);
  return stride_of(&along, index);
}

static gboolean is_regular(const Strides *slow, const Strides *fast, Node *node) {
  return stride_of(slow, node) != STRIDE_VARIES && stride_of(fast, node) != STRIDE_VARIES;
}

gboolean nest_is_contiguous(const Nest *nest, Node *outer, Node *inner) {
  g_autoptr(IdMap) positions = positions_among(nest->nodes);
  g_auto(Strides) slow = strides_along(nest->nodes, positions, outer);
  g_auto(Strides) fast = strides_along(nest->nodes, positions, inner);
  for (guint i = 0; i < nest->nodes->len; i++) {
    Node *user = nodes_at(nest->nodes, i);
    gboolean closes = node_is(user, OPS(END) | OPS(REDUCE));
    if (!closes && is_regular(&slow, &fast, user))
      continue;
    for (guint k = 0; k < (closes ? 1 : user->n_src); k++) {
      Node *source = user->src[k];
      if (is_regular(&slow, &fast, source) &&
          stride_of(&slow, source) != (Wide)stride_of(&fast, source) * range_turns(inner))
        return FALSE;
    }
  }
  return range_turns(inner) > 0;
}

/* Editing */

Node *nest_new_range(Nest *nest, gint64 turns, AxisType axis) {
  return build_range(nest->store, build_size(nest->store, turns), nest->next_id++, axis);
}

Node *nest_resized_range(Nest *nest, Node *range, Node *count) {
  return build_range(nest->store, count, range_id(range), range_axis(range));
}

Node *nest_substitute(Nest *nest, Node *root, Node *const *from, Node *const *to, guint count) {
  if (nest->recorder == NULL)
    return graph_substitute(nest->store, root, from, to, count);
  return rewrite_substitute(nest->recorder, NULL, root, from, to, count);
}

Node *nest_replaced_in(Nest *nest, Node *closer, Node *range, Replacement replacement) {
  g_autoptr(GPtrArray) loops = g_ptr_array_new();
  for (guint i = 1; i < closer->n_src; i++) {
    if (closer->src[i] != range)
      nodes_add(loops, closer->src[i]);
    for (guint k = 0; closer->src[i] == range && k < G_N_ELEMENTS(replacement.loops); k++)
      if (replacement.loops[k] != NULL)
        nodes_add(loops, replacement.loops[k]);
  }
  Node *body = closer->src[0];
  if (replacement.counter != range)
    body = nest_substitute(nest, body, &range, &replacement.counter, 1);
  return build_closer(nest->store, closer, body, loops);
}

/* The first closer of `range` that is not among `edited`. */
static Node *next_closer(const GPtrArray *nodes, Node *range, const IdMap *edited) {
  for (guint i = 0; i < nodes->len; i++)
    if (closes_range(nodes_at(nodes, i), range) && !id_map_has(edited, nodes_at(nodes, i)->id))
      return nodes_at(nodes, i);
  return NULL;
}

/* Inner closers go first, so that the counter of an outer one is no longer found inside them. */
void nest_edit_closers(Nest *nest, Node *range, CloserEdit edit, gconstpointer data) {
  g_autoptr(IdMap) edited = id_map_new();
  for (Node *closer; (closer = next_closer(nest->nodes, range, edited)) != NULL;) {
    Node *replacement = edit(nest, closer, range, data);
    id_map_set(edited, closer->id, TRUE);
    id_map_set(edited, replacement->id, TRUE);
    gint64 next_id = nest->next_id;
    nest_set_root(nest, closer == nest->root->src[0]
                            ? build_with_source(nest->store, nest->root, 0, replacement)
                            : nest_substitute(nest, nest->root, &closer, &replacement, 1));
    nest->next_id = MAX(nest->next_id, next_id);
  }
}

static Node *replace_in_closer(Nest *nest, Node *closer, Node *range, gconstpointer replacement) {
  return nest_replaced_in(nest, closer, range, *(const Replacement *)replacement);
}

void nest_replace_loop(Nest *nest, Node *range, Replacement replacement) {
  nest_edit_closers(nest, range, replace_in_closer, &replacement);
}
