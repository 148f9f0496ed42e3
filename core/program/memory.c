#include "core/program/memory.h"

#include <math.h>
#include <unistd.h>

#include "core/base/error.h"
#include "core/base/spelling.h"
#include "core/base/tasks.h"
#include "core/ir/arg.h"
#include "core/ir/arith.h"
#include "core/ir/graph.h"

/* Seeded inputs */

/* SplitMix64's output function. */
static guint64 scramble(guint64 bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

/* Floats are uniform in [-1, 1). Integers span a byte's values, whatever their size. */
static Value random_value(ScalarType type, guint64 bits) {
  if (scalar_is_float(type))
    return value_from_double(type, (gdouble)((gint64)bits >> 11) * 0x1p-52);
  if (scalar_is_signed(type))
    return (Value){.i = (gint64)bits >> 56};
  return (Value){.u = bits >> (type == TYPE_BOOL ? 63 : 56)};
}

/* The stream depends on the name and not the slot, so editing a kernel keeps its other inputs. */
static void fill_random(Array *array, guint64 seed, const char *name) {
  guint64 state = scramble(seed + 1);
  for (const char *letter = name; *letter != '\0'; letter++)
    state = scramble(state + (guchar)*letter);
  for (gsize i = 0; i < array->count; i++) {
    guint64 bits = scramble(state += 0x9e3779b97f4a7c15);
    if (array->type == TYPE_FLOAT32)
      ((float *)array->data)[i] = (float)((gint64)bits >> 40) * 0x1p-23F;
    else
      value_store(array->type, array->data, i, random_value(array->type, bits));
  }
}

typedef struct {
  Array *array;
  const char *name;
} Unfilled;

static void fill_unfilled(gpointer item, gpointer seed) {
  const Unfilled *input = item;
  fill_random(input->array, *(const guint64 *)seed, input->name);
}

static void fill_all_random(GPtrArray *unfilled, guint64 seed) {
  enum { ELEMENTS_WORTH_THREADS = 1 << 20 };
  gsize elements = 0;
  for (guint i = 0; i < unfilled->len; i++)
    elements += ((const Unfilled *)unfilled->pdata[i])->array->count;
  if (elements >= ELEMENTS_WORTH_THREADS)
    tasks_run(unfilled, fill_unfilled, &seed);
  else
    g_ptr_array_foreach(unfilled, fill_unfilled, &seed);
}

static gboolean is_seeded(const BufferInfo *buffer, const Recipe *recipe) {
  return buffer->role == BUFFER_INPUT && !g_hash_table_contains(recipe->inputs, buffer->name);
}

static void make_positive(Array *array, gdouble least) {
  ScalarType type = array->type;
  for (gsize i = 0; i < array->count; i++) {
    Value value = value_load(type, array->data, i);
    value_store(type, array->data, i,
                scalar_is_float(type) ? value_from_double(type, least + fabs(value.f))
                                      : (Value){.u = MAX(value.u & G_MAXINT8, 1)});
  }
}

gboolean memory_make_positive(Memory *memory, const Program *program, const Recipe *recipe,
                              gdouble least) {
  gboolean changed = FALSE;
  for (guint slot = 0; slot < program->buffers->len; slot++) {
    const BufferInfo *buffer = program_buffer(program, slot);
    if (!is_seeded(buffer, recipe) || buffer->type == TYPE_BOOL)
      continue;
    make_positive(memory_array(memory, slot), least);
    changed = TRUE;
  }
  return changed;
}

/* Inputs from files */

/* Axes of size 1 do not change the order of the elements, so they may come and go. */
static gboolean same_layout(const Array *a, const Array *b) {
  for (guint i = 0, j = 0;; i++, j++) {
    while (i < a->rank && a->shape[i] == 1)
      i++;
    while (j < b->rank && b->shape[j] == 1)
      j++;
    if (i == a->rank || j == b->rank)
      return i == a->rank && j == b->rank;
    if (a->shape[i] != b->shape[j])
      return FALSE;
  }
}

static gboolean is_variable_size(const Program *program, const Memory *memory, gint64 size,
                                 gint64 largest) {
  for (guint i = 0; i < memory->n_variables; i++)
    if (memory->variables[i] == size &&
        ((VariableInfo *)program->variables->pdata[i])->max == largest)
      return TRUE;
  return FALSE;
}

/* A buffer has room for its variables at their largest, and a file may have just what is in use. */
static gboolean fits_corner(const Array *given, const Array *array, const Program *program,
                            const Memory *memory) {
  for (guint axis = 0; given->rank == array->rank && axis < array->rank; axis++)
    if (given->shape[axis] != array->shape[axis] &&
        !is_variable_size(program, memory, given->shape[axis], array->shape[axis]))
      return FALSE;
  return given->rank == array->rank;
}

static gsize corner_position(const Array *whole, const Array *corner, gsize element) {
  gsize position = 0;
  gsize stride = 1;
  for (guint axis = corner->rank; axis-- > 0; stride *= (gsize)whole->shape[axis]) {
    position += element % (gsize)corner->shape[axis] * stride;
    element /= (gsize)corner->shape[axis];
  }
  return position;
}

/* A float type takes any number, rounded. The others take only what they hold exactly. */
static gboolean is_convertible(ScalarType to, ScalarType from, Value value) {
  if (scalar_is_float(to))
    return TRUE;
  if (scalar_is_float(from) && !(fabs(value.f) <= 0x1p64 && trunc(value.f) == value.f))
    return FALSE;
  Wide number = scalar_is_float(from) ? (Wide)value.f : value_to_wide(from, value);
  return number >= scalar_min(to) && number <= scalar_max(to);
}

static gboolean convert(Array *to, const Array *from, GError **error) {
  gboolean whole = to->count == from->count;
  if (whole && to->type == from->type) {
    memcpy(to->data, from->data, array_bytes(to));
    return TRUE;
  }
  for (gsize i = 0; i < from->count; i++) {
    Value value = value_load(from->type, from->data, i);
    if (!is_convertible(to->type, from->type, value)) {
      g_autoptr(GString) text = g_string_new(NULL);
      value_append(text, from->type, value);
      return fail(error, ERROR_INPUT, "element %zu is %s, which %s cannot hold", i, text->str,
                  scalar_name(to->type));
    }
    value_store(to->type, to->data, whole ? i : corner_position(to, from, i),
                value_cast(to->type, from->type, value));
  }
  return TRUE;
}

static gboolean fill_from_file(Array *array, const char *name, const InputFile *file,
                               const Program *program, const Memory *memory, GError **error) {
  if (file->npy == NULL)
    return fail(error, ERROR_INPUT,
                "the input '%s' was left out of the trace; give it with --input %s=%s", name, name,
                file->path);
  g_autoptr(Array) given = npy_decode(file->path, file->npy, error);
  if (given == NULL)
    return FALSE;
  if (!same_layout(given, array) && !fits_corner(given, array, program, memory)) {
    g_autofree char *has = array_shape_text(given->rank, given->shape);
    g_autofree char *needs = array_shape_text(array->rank, array->shape);
    return fail(error, ERROR_INPUT, "%s: its shape is %s, but the input '%s' has the shape %s",
                file->path, has, name, needs);
  }
  if (convert(array, given, error))
    return TRUE;
  g_prefix_error(error, "%s: as the input '%s', ", file->path, name);
  return FALSE;
}

/* Buffers */

/* Of a buffer that is not seeded. */
static gboolean fill(Memory *memory, guint slot, const Program *program, const Recipe *recipe,
                     GError **error) {
  const BufferInfo *buffer = program_buffer(program, slot);
  Array *array = memory_array(memory, slot);
  if (buffer->role == BUFFER_INPUT)
    return fill_from_file(array, buffer->name, g_hash_table_lookup(recipe->inputs, buffer->name),
                          program, memory, error);
  if (buffer->role == BUFFER_SEED) {
    memcpy(array->data, &recipe->seed, MIN(sizeof recipe->seed, array_bytes(array)));
  } else if (buffer->data != NULL && g_bytes_get_size(buffer->data) > 0) {
    memcpy(array->data, g_bytes_get_data(buffer->data, NULL),
           MIN(g_bytes_get_size(buffer->data), array_bytes(array)));
  }
  return TRUE;
}

/* Refuses before anything is allocated, since running out would end the process. */
static gboolean check_total_size(const Program *program, GError **error) {
  guint64 total = 0;
  for (guint slot = 0; slot < program->buffers->len; slot++) {
    const BufferInfo *buffer = program_buffer(program, slot);
    gsize bytes = 0;
    if (!array_measure(buffer->type, buffer->rank, buffer->shape, &bytes, error)) {
      g_prefix_error(error, "the buffer '%s': ", buffer->name);
      return FALSE;
    }
    total += bytes;
  }
  guint64 installed = (guint64)sysconf(_SC_PHYS_PAGES) * (guint64)sysconf(_SC_PAGESIZE);
  guint64 limit = MIN(MAX_MEMORY_BYTES, installed / 2);
  return total <= limit ||
         fail(error, ERROR_INPUT,
              "the buffers are too large: they need %u MiB of memory, and the limit here is %u MiB",
              (guint)(total >> 20), (guint)(limit >> 20));
}

/* NULL if the contents are neither seeded nor all zeros. */
static GBytes *key_of(const BufferInfo *buffer, const Recipe *recipe) {
  gboolean is_empty = buffer->role == BUFFER_RESULT && buffer->data == NULL;
  if (!is_empty && !is_seeded(buffer, recipe))
    return NULL;
  g_autofree char *shape = array_shape_text(buffer->rank, buffer->shape);
  char *key = is_empty
                  ? g_strdup_printf("zeros %s %s", scalar_name(buffer->type), shape)
                  : g_strdup_printf("seeded %s %s %" G_GUINT64_FORMAT " %s",
                                    scalar_name(buffer->type), shape, recipe->seed, buffer->name);
  return g_bytes_new_take(key, strlen(key));
}

/* A seeded one is left in `unfilled`. */
static gboolean add_array(Memory *memory, const Program *program, const Recipe *recipe,
                          Cache *cache, GPtrArray *unfilled, GError **error) {
  guint slot = memory->arrays->len;
  const BufferInfo *buffer = program_buffer(program, slot);
  g_autoptr(GBytes) key = cache != NULL ? key_of(buffer, recipe) : NULL;
  Array *array = key != NULL ? cache_find(cache, key) : NULL;
  if (array != NULL) {
    g_ptr_array_add(memory->arrays, array_share(array));
    return TRUE;
  }
  if ((array = array_new(buffer->type, buffer->rank, buffer->shape, error)) == NULL)
    return FALSE;
  g_ptr_array_add(memory->arrays, array);
  if (key != NULL)
    cache_add(cache, key, array_share(array), (GDestroyNotify)array_free, array_bytes(array));
  if (!is_seeded(buffer, recipe))
    return fill(memory, slot, program, recipe, error);
  g_ptr_array_add(unfilled, g_memdup2(&(Unfilled){array, buffer->name}, sizeof(Unfilled)));
  return TRUE;
}

static gboolean add_arrays(Memory *memory, const Program *program, const Recipe *recipe,
                           Cache *cache, GError **error) {
  g_autoptr(GPtrArray) unfilled = g_ptr_array_new_with_free_func(g_free);
  gboolean is_whole = TRUE;
  while (is_whole && memory->arrays->len < program->buffers->len)
    is_whole = add_array(memory, program, recipe, cache, unfilled, error);
  /* Even after a failure, since the cache has them. */
  fill_all_random(unfilled, recipe->seed);
  return is_whole;
}

/* Names and variables */

static gboolean check_names(GHashTable *given, const GPtrArray *known, const char *kind,
                            GError **error) {
  g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(given), (GCompareFunc)strcmp);
  for (GList *name = names; name != NULL; name = name->next) {
    if (g_ptr_array_find_with_equal_func((GPtrArray *)known, name->data, g_str_equal, NULL))
      continue;
    Spelling spelling = {.typed = name->data};
    for (guint i = 0; i < known->len; i++)
      spelling_offer(&spelling, known->pdata[i]);
    g_autofree char *hint = spelling_hint(&spelling);
    return fail(error, ERROR_INPUT, "the kernel has no %s named '%s'%s", kind, spelling.typed,
                hint);
  }
  return TRUE;
}

static gboolean check_recipe_names(const Program *program, const Recipe *recipe, GError **error) {
  g_autoptr(GPtrArray) inputs = g_ptr_array_new();
  for (guint slot = 0; slot < program->buffers->len; slot++)
    if (program_buffer(program, slot)->role == BUFFER_INPUT)
      g_ptr_array_add(inputs, program_buffer(program, slot)->name);
  g_autoptr(GPtrArray) variables = g_ptr_array_new();
  for (guint i = 0; i < program->variables->len; i++)
    g_ptr_array_add(variables, ((VariableInfo *)program->variables->pdata[i])->name);
  return check_names(recipe->inputs, inputs, "input", error) &&
         check_names(recipe->settings, variables, "variable", error);
}

static gboolean choose_value(const VariableInfo *variable, const Recipe *recipe, gint64 *value,
                             GError **error) {
  const char *setting = g_hash_table_lookup(recipe->settings, variable->name);
  *value = variable->bound ? variable->value : variable->min;
  if (setting == NULL && !variable->bound && variable->min != variable->max)
    return fail(error, ERROR_INPUT,
                "the variable '%s' has no value; give it one from %" G_GINT64_FORMAT
                " to %" G_GINT64_FORMAT " with --set %s=N, or with .bind(N)",
                variable->name, variable->min, variable->max, variable->name);
  if ((setting == NULL ||
       g_ascii_string_to_signed(setting, 10, G_MININT64, G_MAXINT64, value, NULL)) &&
      *value >= variable->min && *value <= variable->max)
    return TRUE;
  return fail(error, ERROR_INPUT,
              "the variable '%s' takes an integer from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT
              ", not %s",
              variable->name, variable->min, variable->max,
              setting != NULL ? setting : "the one that it is bound to");
}

/* Memory */

static Memory *memory_allocate(guint n_variables) {
  Memory *memory = g_new(Memory, 1);
  *memory = (Memory){g_ptr_array_new_with_free_func((GDestroyNotify)array_free),
                     g_new0(gint64, n_variables + 1), n_variables};
  return memory;
}

Memory *memory_new_shared(const Program *program, const Recipe *recipe, Cache *cache,
                          GError **error) {
  if (!check_recipe_names(program, recipe, error) || !check_total_size(program, error))
    return NULL;
  g_autoptr(Memory) memory = memory_allocate(program->variables->len);
  for (guint i = 0; i < memory->n_variables; i++)
    if (!choose_value(program->variables->pdata[i], recipe, &memory->variables[i], error))
      return NULL;
  return add_arrays(memory, program, recipe, cache, error) ? g_steal_pointer(&memory) : NULL;
}

Memory *memory_new(const Program *program, const Recipe *recipe, GError **error) {
  return memory_new_shared(program, recipe, NULL, error);
}

/* `is_written` goes by slot, or is NULL for all. */
static Memory *copy_some(const Memory *memory, const gboolean *is_written) {
  Memory *copy = memory_allocate(memory->n_variables);
  for (guint i = 0; i < memory->n_variables; i++)
    copy->variables[i] = memory->variables[i];
  for (guint slot = 0; slot < memory->arrays->len; slot++) {
    Array *array = memory_array(memory, slot);
    g_ptr_array_add(copy->arrays, is_written == NULL || is_written[slot] ? array_copy(array)
                                                                         : array_share(array));
  }
  return copy;
}

Memory *memory_copy(const Memory *memory) {
  return copy_some(memory, NULL);
}

/* FALSE if it cannot tell where a store goes. */
static gboolean mark_written(Node *linear, gboolean *is_written, guint n_slots) {
  for (guint i = 0; i < linear->n_src; i++) {
    if (linear->src[i]->op != OP_STORE)
      continue;
    Node *buffer = graph_buffer_of(linear->src[i]->src[0]);
    gboolean is_global = buffer != NULL && buffer->op == OP_DEFINE_GLOBAL;
    if (buffer == NULL || (is_global && (guint64)buffer->arg[ARG_SLOT] >= n_slots))
      return FALSE;
    if (is_global)
      is_written[buffer->arg[ARG_SLOT]] = TRUE;
  }
  return linear->op == OP_LINEAR;
}

Memory *memory_copy_written(const Memory *memory, const Program *program) {
  g_autofree gboolean *is_written = g_new0(gboolean, memory->arrays->len + 1);
  for (guint number = 0; number < program->kernels->len; number++)
    if (!mark_written(program_kernel(program, number)->graph, is_written, memory->arrays->len))
      return memory_copy(memory);
  for (guint slot = 0; slot < memory->arrays->len; slot++)
    is_written[program_home(program, slot)] |= is_written[slot];
  for (guint slot = 0; slot < memory->arrays->len; slot++)
    is_written[slot] &= !program_buffer(program, slot)->is_guest;
  Memory *copy = copy_some(memory, is_written);
  for (guint slot = 0; slot < memory->arrays->len; slot++) {
    Array *home = array_share(memory_array(copy, program_home(program, slot)));
    array_free(memory_array(copy, slot));
    copy->arrays->pdata[slot] = home;
  }
  return copy;
}

void memory_free(Memory *memory) {
  if (memory == NULL)
    return;
  g_ptr_array_unref(memory->arrays);
  g_free(memory->variables);
  g_free(memory);
}

/* Sizes and the result */

static gboolean size_step(Node *node, const Value *operands, const Program *program,
                          const gint64 *variables, Value *value) {
  gint variable = node->op == OP_DEFINE_VAR ? program_find_variable(program, node->name) : -1;
  if (variable >= 0)
    value->i = variables[variable];
  else if (node->op == OP_CONST)
    *value = node_value(node);
  else if (node->op == OP_BIND)
    *value = operands[0];
  else if (node->op == OP_CAST)
    *value = value_cast(node_scalar(node), node_scalar(node->src[0]), operands[0]);
  else if (node_is(node, OPS_ALU))
    return arith_apply(node->op, node_scalar(node->src[node->n_src - 1]), operands, value) !=
           ARITH_OVERFLOW;
  else
    return FALSE;
  return TRUE;
}

gboolean size_evaluate(Node *size, const Program *program, const gint64 *variables, gint64 *value,
                       GError **error) {
  g_autoptr(GPtrArray) nodes = graph_toposort(size);
  g_autofree Value *values = g_new0(Value, nodes->len);
  g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    Value operands[3] = {0};
    for (guint s = 0; s < MIN(node->n_src, G_N_ELEMENTS(operands)); s++)
      operands[s] = *(Value *)g_hash_table_lookup(known, node->src[s]);
    if (!size_step(node, operands, program, variables, &values[i]))
      return fail(error, ERROR_COMPILE,
                  "a size depends on a %s that is not known before the kernels run",
                  op_name(node->op));
    g_hash_table_insert(known, node_key(node), &values[i]);
  }
  *value = values[nodes->len - 1].i;
  return TRUE;
}

static gboolean result_shape(const Memory *memory, const Program *program, gint64 *shape,
                             GError **error) {
  for (guint axis = 0; axis < program->output_shape.rank; axis++) {
    Dim dim = program->output_shape.dims[axis];
    shape[axis] = dim.value;
    if (dim.node != NULL &&
        !size_evaluate(dim.node, program, memory->variables, &shape[axis], error))
      return FALSE;
    if (shape[axis] < 0)
      return fail(error, ERROR_INPUT, "axis %u of the result has a negative size", axis);
  }
  return TRUE;
}

Array *memory_result(const Memory *memory, const Program *program, GError **error) {
  gint64 shape[MAX_RANK];
  if (program->output >= memory->arrays->len) {
    fail(error, ERROR_INPUT, "the program has no buffer for a result");
    return NULL;
  }
  if (!result_shape(memory, program, shape, error))
    return NULL;
  const Array *output = memory_array(memory, program->output);
  g_autoptr(Array) result = array_new(output->type, program->output_shape.rank, shape, error);
  if (result == NULL)
    return NULL;
  if (result->count > output->count) {
    fail(error, ERROR_RUN, "the result's shape is larger than its buffer");
    return NULL;
  }
  memcpy(result->data, output->data, array_bytes(result));
  return g_steal_pointer(&result);
}
