/* What a program keeps outside its graph: buffers, variables and the random seed. */
#include "core/compiler/frontend/interpreter.h"
#include "core/compiler/frontend/tensor.h"
#include "core/compiler/schedule/buffer.h"
#include "core/compiler/symbolic/linear.h"
#include "core/ir/build.h"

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

static Object *object_buffer(Context *context, Node *buffer) {
  Tensor owner = {buffer, .buffer = buffer, .is_stored = TRUE};
  return object_new(context, (Object){OBJECT_TENSOR, .tensor = owner});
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
  Object *whole = object_buffer(context, add_buffer(context, BUFFER_INPUT, type, &shape, NULL));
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

/* One of `types`, which are those for bools, integers and floats. The last is
 * also for no numbers at all. Integers get a wider type if they need one. */
static ScalarType infer_type(const GPtrArray *numbers, Object *const *types) {
  ObjectKind widest = numbers->len == 0 ? OBJECT_FLOAT : OBJECT_BOOL;
  Bounds range = {0, 0};
  for (guint i = 0; i < numbers->len; i++) {
    const Object *number = numbers->pdata[i];
    widest = MAX(widest, number->kind);
    if (number->kind == OBJECT_INT)
      range = (Bounds){MIN(range.min, number->integer), MAX(range.max, number->integer)};
  }
  ScalarType usual = types[widest - OBJECT_BOOL]->type;
  if (widest != OBJECT_INT || bounds_fit_type(range, usual))
    return usual;
  return range.min < 0 || bounds_fit_type(range, TYPE_INT64) ? TYPE_INT64 : TYPE_UINT64;
}

/* `wanted` is a type, or the three to infer one from. */
static gboolean choose_type(Context *context, const GPtrArray *numbers, const Object *wanted,
                            ScalarType *type) {
  if (wanted->kind == OBJECT_SEQUENCE)
    *type = infer_type(numbers, wanted->items);
  else if (!expect_stored_type(context, wanted, type))
    return FALSE;
  for (guint i = 0; i < numbers->len; i++)
    if (!check_fits(context, numbers->pdata[i], *type))
      return FALSE;
  return TRUE;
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

/* _literal(nested lists, a type or three) */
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
      !choose_type(context, numbers, arguments[1], &type))
    return NULL;
  return object_buffer(
      context, add_buffer(context, BUFFER_LITERAL, type, &shape, encode_numbers(numbers, type)));
}

/* Variables */

static VariableInfo *find_info(const Context *context, const char *name) {
  gint position = program_find_variable(context->program, name);
  return position < 0 ? NULL : g_ptr_array_index(context->program->variables, position);
}

static VariableInfo *add_variable(Context *context, const char *name, gint64 min, gint64 max) {
  return context->program->variables->len < MAX_VARIABLES
             ? program_add_variable(context->program, name, min, max)
             : reject(context, "too many Variables: the limit is %d", MAX_VARIABLES);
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
  const char *name = expect_text(context, arguments[0]);
  if (name == NULL)
    return NULL;
  VariableInfo *info = find_info(context, name);
  if (info != NULL && (info->min != min || info->max != max))
    return reject(context, "%s already has another range", describe_name(context, name));
  if (info == NULL && add_variable(context, name, min, max) == NULL)
    return NULL;
  return object_tensor(context, build_variable(context->store, name, TYPE_INDEX, min, max));
}

/* A Variable has one value in a run, so each further value gets one of its own: `n_2`, `n_3`, … */
static VariableInfo *variable_for(Context *context, VariableInfo *first, gint64 value) {
  if (!first->bound || first->value == value)
    return first;
  for (guint suffix = 2; spend_steps(context, 1 + context->program->variables->len / 8); suffix++) {
    g_autofree char *name = g_strdup_printf("%s_%u", first->name, suffix);
    VariableInfo *info = find_info(context, name);
    if (info == NULL)
      return add_variable(context, name, first->min, first->max);
    if (info->bound && info->value == value && info->min == first->min && info->max == first->max)
      return info;
  }
  return NULL;
}

static Object *bind(Context *context, Object **arguments) {
  Node *node = expect_tensor(context, arguments[0]);
  gint64 value = 0;
  if (node == NULL || !expect_integer(context, arguments[1], &value))
    return NULL;
  ScalarType type = node_scalar(node);
  node = node->op == OP_CAST ? node->src[0] : node;
  if (node->op != OP_DEFINE_VAR)
    return reject_kind(context, "a Variable that is not bound", arguments[0]);
  VariableInfo *info = find_info(context, node->name);
  if (value < info->min || value > info->max)
    return reject(context,
                  "%" G_GINT64_FORMAT " is outside the range %" G_GINT64_FORMAT
                  " to %" G_GINT64_FORMAT,
                  value, info->min, info->max);
  if ((info = variable_for(context, info, value)) == NULL)
    return NULL;
  info->bound = TRUE;
  info->value = value;
  node = build_variable(context->store, info->name, TYPE_INDEX, info->min, info->max);
  Node *bound =
      BUILD(context->store, OP_BIND, node->dtype, node, build_size(context->store, value));
  return object_tensor(context, build_cast(context->store, bound, type));
}

/* Random numbers */

/* The run's seed. */
static Object *seed(Context *context, Object **arguments) {
  if (context->seed == NULL)
    context->seed = add_buffer(context, BUFFER_SEED, TYPE_UINT64, &(Shape){0}, NULL);
  return object_tensor(context, context->seed);
}

const Primitive storage_primitives[] = {
    {"_input", 2, input}, {"_literal", 2, literal}, {"_variable", 3, variable},
    {"_bind", 2, bind},   {"_seed", 0, seed},       {NULL},
};
