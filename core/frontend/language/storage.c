/* What a program keeps outside its graph: buffers, the order of writes to them, and variables. */
#include "core/frontend/buffer.h"
#include "core/frontend/language/interpreter.h"
#include "core/frontend/language/tensor.h"
#include "core/ir/arg.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"
#include "core/shape/tracker.h"

/* Buffers */

/* `wanted`, or else with the first free suffix of `_2`, `_3` and so on. */
static const char *claim_name(Context *context, const char *wanted) {
  guint suffix = GPOINTER_TO_UINT(g_hash_table_lookup(context->buffer_names, wanted));
  char *name = g_strdup(wanted);
  while (g_hash_table_contains(context->buffer_names, name)) {
    g_free(name);
    name = g_strdup_printf("%s_%u", wanted, ++suffix);
    g_hash_table_insert(context->buffer_names, g_strdup(wanted), GUINT_TO_POINTER(suffix));
  }
  g_hash_table_insert(context->buffer_names, name, GUINT_TO_POINTER(1));
  return name;
}

Node *add_buffer(Context *context, BufferRole role, ScalarType type, const Shape *shape,
                 GBytes *data) {
  const char *unnamed = role == BUFFER_INPUT ? "input" : "literal";
  const char *wanted = role == BUFFER_SEED ? "seed" : context->target_name;
  gint64 sizes[MAX_RANK];
  shape_largest(shape, sizes);
  guint slot =
      program_add_buffer(context->program, claim_name(context, wanted != NULL ? wanted : unnamed),
                         role, type, shape->rank, sizes, data);
  g_ptr_array_add(context->last_assigns, NULL);
  return buffer_node(context->program, slot);
}

static gboolean expect_stored_type(Context *context, const Object *object, ScalarType *type) {
  if (!expect_dtype(context, object, type))
    return FALSE;
  *type = *type == TYPE_INDEX ? TYPE_INT32 : *type;
  return TRUE;
}

/* _input(shape, dtype) */
static Object *input(Context *context, Object **arguments) {
  const Dim origin[MAX_RANK] = {0};
  Shape shape;
  ScalarType type = TYPE_VOID;
  if (!expect_shape(context, arguments[0], &shape) || !check_sizes(context, &shape, NULL) ||
      !expect_stored_type(context, arguments[1], &type))
    return NULL;
  Object *whole = object_tensor(context, add_buffer(context, BUFFER_INPUT, type, &shape, NULL));
  Node *part = tensor_window(context, OP_SHRINK, whole->tensor.node, &shape, origin);
  return part == whole->tensor.node ? whole : object_view(context, whole, part);
}

/* Literals */

static gboolean flatten(Context *context, Object *data, const Shape *shape, guint axis,
                        GPtrArray *numbers) {
  gboolean is_row = data->kind == OBJECT_SEQUENCE;
  if (!is_row && !object_is_number(data))
    return reject_kind(context, "a number", data) != NULL;
  if (is_row != (axis < shape->rank) || (is_row && data->count != shape->dims[axis].value))
    return reject(context, "the rows of this list differ in length") != NULL;
  if (!is_row)
    g_ptr_array_add(numbers, data);
  for (guint i = 0; is_row && i < data->count; i++)
    if (!spend_items(context, 1) || !flatten(context, data->items[i], shape, axis + 1, numbers))
      return FALSE;
  return TRUE;
}

/* `types` are those for bools, integers and floats; the last also for no numbers at all. */
static gboolean infer_type(Context *context, const GPtrArray *numbers, const Object *types,
                           ScalarType *type) {
  ObjectKind widest = numbers->len == 0 ? OBJECT_FLOAT : OBJECT_BOOL;
  for (guint i = 0; i < numbers->len; i++)
    widest = MAX(widest, ((Object *)numbers->pdata[i])->kind);
  return expect_stored_type(context, types->items[widest - OBJECT_BOOL], type);
}

static GBytes *encode_numbers(const GPtrArray *numbers, ScalarType type) {
  gsize size = (gsize)numbers->len * scalar_size(type);
  gpointer data = g_malloc(size);
  for (guint i = 0; i < numbers->len; i++) {
    const Object *number = numbers->pdata[i];
    gboolean by_value = number->kind == OBJECT_FLOAT || type == TYPE_BOOL;
    value_store(type, data, i,
                by_value ? value_from_double(type, object_as_double(number))
                         : value_from_wide(type, number->integer));
  }
  return g_bytes_new_take(data, size);
}

/* _literal(nested lists, types) */
static Object *literal(Context *context, Object **arguments) {
  Shape shape = {0};
  for (const Object *row = arguments[0]; row != NULL && row->kind == OBJECT_SEQUENCE;
       row = row->items[0]) {
    if (shape.rank == MAX_RANK)
      return reject(context, "too many axes: the limit is %d", MAX_RANK);
    shape.dims[shape.rank++] = dim_number(row->count);
  }
  g_autoptr(GPtrArray) numbers = g_ptr_array_new();
  ScalarType type = TYPE_VOID;
  if (!flatten(context, arguments[0], &shape, 0, numbers) ||
      !infer_type(context, numbers, arguments[1], &type))
    return NULL;
  return object_tensor(
      context, add_buffer(context, BUFFER_LITERAL, type, &shape, encode_numbers(numbers, type)));
}

/* Assignment */

/* A tensor that is not in memory just takes the new value. */
static void assign_whole(Context *context, Tensor *target, Node *value) {
  Node *buffer = target->node->op == OP_ASSIGN ? target->node->src[0] : target->node;
  target->node = value;
  if (buffer->op != OP_BUFFER)
    return;
  gpointer *last = &context->last_assigns->pdata[buffer->arg[ARG_SLOT]];
  target->node = build_node(context->store, OP_ASSIGN, buffer->dtype,
                            (Node *[]){buffer, value, *last}, *last != NULL ? 3 : 2);
  *last = node_key(target->node);
}

/* Moves the view's chain of movement ops onto what its owner is now. */
static void refresh_view(Context *context, Tensor *view) {
  g_autoptr(GPtrArray) chain = g_ptr_array_new();
  for (Node *node = view->node; node != view->owner_node; node = node->src[0])
    g_ptr_array_add(chain, node_key(node));
  view->node = view->owner_node = view->owner->tensor.node;
  for (guint i = chain->len; i-- > 0;)
    view->node = build_with_source(context->store, nodes_at(chain, i), 0, view->node);
}

/* The owner gets `value` moved back into place, and keeps the elements that the view leaves out. */
static gboolean assign_through_view(Context *context, Tensor *view, Node *value) {
  Store *store = context->store;
  g_autoptr(ShapeTracker) inverse = tracker_inverse_of(store, view->node, view->owner_node);
  if (inverse == NULL)
    return reject(context, "cannot assign through this view of a tensor") != NULL;
  Tensor *owner = &view->owner->tensor;
  Node *placed = tracker_apply(inverse, value);
  if (!dim_same(store, shape_count(store, value->shape), shape_count(store, placed->shape))) {
    Node *everywhere = tensor_broadcast(context, build_bool(store, TRUE), value->shape);
    placed = build_where(store, tracker_apply(inverse, everywhere), placed, owner->node);
  }
  assign_whole(context, owner, placed);
  refresh_view(context, view);
  return TRUE;
}

Object *tensor_assign(Context *context, Object *target, Object *value) {
  Node *old = expect_tensor(context, target);
  if (old == NULL)
    return NULL;
  if (node_scalar(old) == TYPE_INDEX)
    return reject(context, "a Variable cannot be assigned to; use bind");
  Node *node =
      tensor_broadcast(context, convert_operand(context, value, node_scalar(old)), old->shape);
  if (node == NULL)
    return NULL;
  if (target->tensor.owner != NULL)
    return assign_through_view(context, &target->tensor, node) ? target : NULL;
  assign_whole(context, &target->tensor, node);
  return target;
}

static Object *assign(Context *context, Object **arguments) {
  return tensor_assign(context, arguments[0], arguments[1]);
}

static Object *contiguous(Context *context, Object **arguments) {
  Node *tensor = expect_sized_tensor(context, arguments[0]);
  if (tensor != NULL && node_is(tensor, OPS(BUFFER) | OPS(ASSIGN) | OPS(CONTIGUOUS)))
    return arguments[0];
  return tensor == NULL
             ? NULL
             : object_tensor(context, BUILD(context->store, OP_CONTIGUOUS, tensor->dtype, tensor));
}

/* The same value, which assignments to the original leave alone, and the other way round. */
static Object *copy(Context *context, Object **arguments) {
  Node *tensor = expect_tensor(context, arguments[0]);
  if (tensor != NULL && node_is(tensor, OPS(BUFFER) | OPS(ASSIGN)))
    tensor = BUILD(context->store, OP_CONTIGUOUS, tensor->dtype, tensor);
  return object_tensor(context, tensor);
}

/* Variables */

static VariableInfo *find_variable(const Context *context, const char *name) {
  gint position = program_find_variable(context->program, name);
  return position < 0 ? NULL : g_ptr_array_index(context->program->variables, position);
}

/* _variable(name, least, greatest) */
static Object *variable(Context *context, Object **arguments) {
  gint64 min = 0;
  gint64 max = 0;
  if (arguments[0]->kind != OBJECT_STRING || *arguments[0]->text == '\0')
    return reject_kind(context, "a name in quotes", arguments[0]);
  if (!expect_integer(context, arguments[1], &min) || !expect_integer(context, arguments[2], &max))
    return NULL;
  if (min > max)
    return reject(context, "its least value is above its greatest");
  const char *name = arguments[0]->text;
  VariableInfo *info = find_variable(context, name);
  if (info != NULL && (info->min != min || info->max != max))
    return reject(context, "%s already has another range", describe_name(context, name));
  if (info == NULL && context->program->variables->len == MAX_VARIABLES)
    return reject(context, "too many Variables: the limit is %d", MAX_VARIABLES);
  if (info == NULL)
    program_add_variable(context->program, name, min, max);
  return object_tensor(context, build_variable(context->store, name, TYPE_INDEX, min, max));
}

static Object *bind(Context *context, Object **arguments) {
  Node *node = expect_tensor(context, arguments[0]);
  gint64 value = 0;
  if (node == NULL || !expect_integer(context, arguments[1], &value))
    return NULL;
  if (node->op != OP_DEFINE_VAR)
    return reject_kind(context, "a Variable that is not bound", arguments[0]);
  VariableInfo *info = find_variable(context, node->name);
  if (value < info->min || value > info->max)
    return reject(context,
                  "%" G_GINT64_FORMAT " is outside the range %" G_GINT64_FORMAT
                  " to %" G_GINT64_FORMAT,
                  value, info->min, info->max);
  if (info->bound && info->value != value)
    return reject(context, "%s is already bound to %" G_GINT64_FORMAT,
                  describe_name(context, info->name), info->value);
  info->bound = TRUE;
  info->value = value;
  return object_tensor(context, BUILD(context->store, OP_BIND, node->dtype, node,
                                      build_size(context->store, value)));
}

/* Random numbers */

/* The run's seed, the kernel's own, and a number that no other random tensor under them has. */
static Object *next_stream(Context *context, Object **arguments) {
  if (context->seed == NULL)
    context->seed = add_buffer(context, BUFFER_SEED, TYPE_UINT64, &(Shape){0}, NULL);
  Object *parts[] = {object_tensor(context, context->seed),
                     object_int(context, context->manual_seed),
                     object_int(context, context->n_random_tensors++)};
  return object_sequence(context, parts, G_N_ELEMENTS(parts));
}

static Object *reseed(Context *context, Object **arguments) {
  if (arguments[0]->kind != OBJECT_INT)
    return reject_kind(context, "an integer", arguments[0]);
  context->manual_seed = arguments[0]->integer;
  context->n_random_tensors = 0;
  return object_new(context, (Object){OBJECT_NONE});
}

const Primitive storage_primitives[] = {
    {"_input", 2, input},   {"_literal", 2, literal},
    {"_assign", 2, assign}, {"_contiguous", 1, contiguous},
    {"_copy", 1, copy},     {"_variable", 3, variable},
    {"_bind", 2, bind},     {"_next_stream", 0, next_stream},
    {"_reseed", 1, reseed}, {NULL},
};
