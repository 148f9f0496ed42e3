/* Views and writes.
 *
 * The graph is immutable, so a write gives the *owner* of the elements a new node. A *view* holds
 * no elements. It remembers its base, and the movement ops or the bitcast that lead from the base
 * to it. Reading a view replays those on what the base is now; writing to one undoes them, and
 * merges the result into the base. So every view of an owner sees every write to it, while a tensor
 * that was computed earlier keeps the node, and thus the values, that it was computed from.
 *
 * This is what tinygrad does once its tensors are realized, and what NumPy does. */
#include "core/compiler/frontend/interpreter.h"
#include "core/compiler/frontend/tensor.h"
#include "core/compiler/shape/tracker.h"
#include "core/ir/arg.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"

typedef struct Alias {
  Object *owner;
  Object *base; /* the owner, or a view with a bitcast between the two */
  gboolean is_bitcast;
  /* The base and the view as of `n_writes`. Unless it is a bitcast, the first sources lead from
   * `node` down to `base_node`, through movement ops and CONTIGUOUS alone. */
  Node *base_node, *node;
  guint n_writes;
} Alias;

static Object *owner_of(Object *tensor) {
  return tensor->tensor.alias != NULL ? tensor->tensor.alias->owner : tensor;
}

/* Reading */

static Node *reinterpret(Context *context, Node *node, ScalarType type) {
  Object *bits = call_library(context, "_reinterpreted", object_tensor(context, node),
                              object_dtype(context, type));
  return bits != NULL ? bits->tensor.node : NULL;
}

/* The alias's ops, but for those in `left_out`, on `base`. */
static Node *replay(Store *store, const Alias *alias, Node *base, OpSet left_out) {
  g_autoptr(GPtrArray) chain = g_ptr_array_new();
  for (Node *node = alias->node; node != alias->base_node; node = node->src[0])
    if (!node_is(node, left_out))
      g_ptr_array_add(chain, node_key(node));
  for (guint i = chain->len; i-- > 0;)
    base = build_with_source(store, nodes_at(chain, i), 0, base);
  return base;
}

static Node *movement_of(Store *store, const Alias *alias) {
  return replay(store, alias, alias->base_node, OPS(CONTIGUOUS));
}

static Node *last_value(const Object *tensor) {
  return tensor->tensor.alias != NULL ? tensor->tensor.alias->node : tensor->tensor.node;
}

/* A loop can make a chain of views ever longer. */
static gboolean spend_on_chain(Context *context, const Alias *alias) {
  enum { STEPS_PER_LINK = 8 };
  return spend_steps(context,
                     STEPS_PER_LINK * ABS((gint64)alias->node->height - alias->base_node->height));
}

static void refresh(Context *context, Alias *alias) {
  Node *base = last_value(alias->base);
  alias->n_writes = context->n_writes;
  if (base == alias->base_node || !spend_on_chain(context, alias))
    return;
  Node *node = alias->is_bitcast ? reinterpret(context, base, node_scalar(alias->node))
                                 : replay(context->store, alias, base, 0);
  if (node == NULL)
    return; /* past a limit, whose error ends the kernel */
  alias->base_node = base;
  alias->node = node;
}

Node *tensor_value(Context *context, const Object *tensor) {
  if (tensor->tensor.alias == NULL)
    return tensor->tensor.node;
  g_autoptr(GPtrArray) stale = g_ptr_array_new();
  for (Alias *alias = tensor->tensor.alias; alias != NULL && alias->n_writes != context->n_writes;
       alias = alias->base->tensor.alias)
    g_ptr_array_add(stale, alias);
  spend_steps(context, stale->len);
  for (guint i = stale->len; i-- > 0;)
    refresh(context, stale->pdata[i]);
  return last_value(tensor);
}

/* Making views and copies */

static Object *new_view(Context *context, Object *of, Node *node, gboolean is_bitcast) {
  Object *view = object_tensor(context, node);
  if (view == NULL || node_scalar(of->tensor.node) == TYPE_INDEX)
    return view;
  Alias alias = {owner_of(of), of, is_bitcast, tensor_value(context, of), node, context->n_writes};
  const Alias *inner = of->tensor.alias;
  if (!is_bitcast && inner != NULL && !inner->is_bitcast) {
    alias.base = inner->base;
    alias.base_node = inner->base_node;
  }
  view->tensor.alias = arena_copy(context->arena, &alias, sizeof alias);
  view->tensor.is_weak = of->tensor.is_weak && !is_bitcast;
  return view;
}

Object *object_view(Context *context, Object *of, Node *node) {
  return new_view(context, of, node, FALSE);
}

Object *object_copy(Context *context, const Object *tensor) {
  Object *copy = object_new(context, *tensor);
  copy->tensor.node = tensor_value(context, tensor);
  copy->tensor.alias = NULL;
  copy->tensor.buffer = NULL;
  copy->tensor.is_stored = tensor->tensor.alias == NULL && tensor->tensor.is_stored;
  return copy;
}

Object *object_for_tensor(Context *context, Object *object) {
  if (!object_has_form(object, FORM_ARRAY) || object->tensor.node->shape->rank > 0 ||
      node_scalar(object->tensor.node) != TYPE_FLOAT64)
    return object;
  Object *number = object_copy(context, object);
  number->tensor.form = FORM_NUMBER;
  return number;
}

Object *object_unshared(Context *context, Object *object, guint first_new_slot) {
  if (object->kind != OBJECT_TENSOR)
    return object;
  Node *buffer = owner_of(object)->tensor.buffer;
  return buffer != NULL && buffer->arg[ARG_SLOT] >= first_new_slot ? object
                                                                   : object_copy(context, object);
}

/* Writing */

static void write_owner(Context *context, Tensor *owner, Node *value) {
  context->n_writes++;
  owner->node = value;
  if (owner->buffer == NULL)
    return;
  gpointer *last = &context->last_assigns->pdata[owner->buffer->arg[ARG_SLOT]];
  owner->node = build_node(context->store, OP_ASSIGN, owner->buffer->dtype,
                           (Node *[]){owner->buffer, value, *last}, *last != NULL ? 3 : 2);
  *last = node_key(owner->node);
}

/* What a bitcast holds need not be a number, and arithmetic on floats may change a NaN's bits. */
static Node *as_bits(Store *store, Node *node) {
  ScalarType bits = TYPE_UINT8;
  while (scalar_size(bits) < scalar_size(node_scalar(node)))
    bits++;
  return scalar_is_float(node_scalar(node)) ? build_bitcast(store, node, bits) : node;
}

static gboolean covers_base(Store *store, const Alias *alias) {
  for (Node *node = alias->node; node != alias->base_node; node = node->src[0])
    if (node->op == OP_PAD)
      return FALSE;
  return dim_same(store, shape_count(store, alias->node->shape),
                  shape_count(store, alias->base_node->shape));
}

/* The base, with `value` in the places that the view reads. */
static Node *undo_movement(Context *context, const Alias *alias, Node *value) {
  Store *store = context->store;
  Node *old = alias->base_node;
  g_autoptr(ShapeTracker) inverse = tracker_inverse_of(store, movement_of(store, alias), old);
  if (inverse == NULL)
    return reject(
        context,
        "cannot write to this view, whose elements may share their place, as those of expand do; clone it first");
  if (covers_base(store, alias))
    return tracker_apply(inverse, value);
  if (alias->base->tensor.alias != NULL) {
    value = as_bits(store, value);
    old = as_bits(store, old);
  }
  Node *placed = tracker_apply(inverse, value);
  Node *everywhere = tensor_broadcast(context, build_bool(store, TRUE), value->shape);
  Node *merged = build_where(store, tracker_apply(inverse, everywhere), placed, old);
  return build_bitcast(store, merged, node_scalar(alias->base_node));
}

static Node *undo_bitcast(Context *context, const Alias *alias, Node *value) {
  if (node_scalar(alias->node) == TYPE_BOOL)
    return reject(context, "cannot write through a bitcast to bool; use uint8");
  return reinterpret(context, value, node_scalar(alias->base_node));
}

Object *tensor_assign(Context *context, Object *target, Object *value) {
  Node *old = expect_tensor(context, target);
  if (old == NULL)
    return NULL;
  ScalarType type = node_scalar(old);
  if (type == TYPE_INDEX)
    return reject(context, "a Variable cannot be assigned to; use bind");
  if (!check_fits(context, value, type))
    return NULL;
  Node *node = tensor_broadcast(context, convert_operand(context, value, type), old->shape);
  for (const Alias *alias = target->tensor.alias; node != NULL && alias != NULL;
       alias = alias->base->tensor.alias)
    node = spend_on_chain(context, alias)
               ? (alias->is_bitcast ? undo_bitcast : undo_movement)(context, alias, node)
               : NULL;
  if (node == NULL)
    return NULL;
  write_owner(context, &owner_of(target)->tensor, node);
  return target;
}

/* Primitives */

static Object *assign(Context *context, Object **arguments) {
  return tensor_assign(context, arguments[0], arguments[1]);
}

/* _bitcast_view(tensor, its bits as another type) */
static Object *bitcast_view(Context *context, Object **arguments) {
  Node *bits = expect_tensor(context, arguments[1]);
  if (bits == NULL || expect_tensor(context, arguments[0]) == NULL)
    return NULL;
  return arguments[0] == arguments[1] ? arguments[0] : new_view(context, arguments[0], bits, TRUE);
}

/* Whether the view reads one run of its base, in order. */
static gboolean is_one_run(Store *store, const Alias *alias) {
  g_autoptr(ShapeTracker) tracker = tracker_of(store, movement_of(store, alias), alias->base_node);
  View view = g_array_index(tracker->views, View, 0);
  view.position.offset = dim_number(0);
  return tracker->views->len == 1 && view_is_contiguous(store, &view);
}

static gboolean lies_in_memory(Context *context, Object *tensor) {
  for (; tensor->tensor.alias != NULL; tensor = tensor->tensor.alias->base)
    if (!spend_on_chain(context, tensor->tensor.alias) ||
        (!tensor->tensor.alias->is_bitcast && !is_one_run(context->store, tensor->tensor.alias)))
      return FALSE;
  return tensor->tensor.is_stored;
}

/* A copy, unless the elements lie in memory in that order already. */
static Object *contiguous(Context *context, Object **arguments) {
  Node *node = expect_sized_tensor(context, arguments[0]);
  if (node == NULL)
    return NULL;
  if (!node_is(node, OPS(BUFFER) | OPS(ASSIGN) | OPS(CONTIGUOUS)))
    node = BUILD(context->store, OP_CONTIGUOUS, node->dtype, node);
  Object *result = lies_in_memory(context, arguments[0]) ? object_view(context, arguments[0], node)
                                                         : object_tensor(context, node);
  result->tensor.is_stored = TRUE;
  result->tensor.is_weak = FALSE;
  return result;
}

/* Changes no node: the schedule alone chooses what is stored. */
static Object *realize(Context *context, Object **arguments) {
  if (expect_tensor(context, arguments[0]) == NULL)
    return NULL;
  owner_of(arguments[0])->tensor.is_stored = TRUE;
  return arguments[0];
}

static Object *clone_tensor(Context *context, Object **arguments) {
  Object *copy = object_tensor(context, expect_tensor(context, arguments[0]));
  return copy != NULL ? realize(context, &copy) : NULL;
}

static const char *const FORM_NAMES[] = {[FORM_TENSOR] = "tensor",
                                         [FORM_ARRAY] = "array",
                                         [FORM_LIST] = "list",
                                         [FORM_NUMBER] = "number"};

/* None for an object of another kind. */
static Object *form_of(Context *context, Object **arguments) {
  return arguments[0]->kind == OBJECT_TENSOR
             ? object_string(context, FORM_NAMES[arguments[0]->tensor.form])
             : context->none;
}

/* _as(tensor, form, what it was made from) gives a view of all of it. */
static Object *in_form(Context *context, Object **arguments) {
  const Object *origin = arguments[2];
  Object *view = object_view(context, arguments[0], expect_tensor(context, arguments[0]));
  if (view == NULL || g_str_equal(arguments[1]->text, FORM_NAMES[FORM_TENSOR]))
    return view;
  while (!g_str_equal(FORM_NAMES[view->tensor.form], arguments[1]->text))
    view->tensor.form++;
  view->tensor.is_weak = FALSE;
  view->tensor.is_literal = origin->kind != OBJECT_TENSOR || origin->tensor.is_literal;
  return view;
}

const Primitive aliasing_primitives[] = {
    {"_assign", 2, assign},
    {"_bitcast_view", 2, bitcast_view},
    {"_contiguous", 1, contiguous},
    {"_realize", 1, realize},
    {"_clone", 1, clone_tensor},
    {"_form", 1, form_of},
    {"_as", 3, in_form},
    {NULL},
};
