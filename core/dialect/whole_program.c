/* Each kernel is translated once, with slots of its own, and then copied for each call with the
 * program's slots in their place. One device's part of a buffer is a slot. A copy whose source is
 * never used again only hands that slot on, so an upload costs no kernel; any other becomes one. */
#include "core/dialect/whole_program.h"

#include "core/base/error.h"
#include "core/dialect/sizes.h"
#include "core/ir/arg.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"

enum { MAX_CALLS = 1 << 16, BITS_PER_BYTE = 8 };

typedef struct {
  guint slot;
  gint64 offset; /* in bytes */
} Place;

typedef struct {
  const Schedules *schedules;
  Program *program;
  Chain chain;
  GPtrArray *translators; /* by kernel, or NULL */
  Node **graphs;          /* likewise */
  guint32 *last_calls;    /* by buffer */
  GHashTable *places;     /* the name of a buffer's part to its Place */
  GHashTable *variables;  /* a name, its bounds and its value, to its VariableInfo */
  GError **error;
} Builder;

/* Buffers */

static char *name_of_part(const Builder *builder, const ScheduleOperand *operand, guint device) {
  const ScheduleBuffer *buffer = schedule_buffer(builder->schedules, operand->buffer);
  guint part = operand->part != TRACE_NONE ? operand->part : device;
  return buffer->n_parts > 1 ? g_strdup_printf("%s_%u", buffer->name, part)
                             : g_strdup(buffer->name);
}

static gboolean type_of(const Builder *builder, const char *dtype, ScalarType *type) {
  return (scalar_from_name(dtype, type) && *type != TYPE_VOID && *type != TYPE_INDEX) ||
         fail(builder->error, ERROR_INPUT, "we have no buffers of type %s", dtype);
}

static void set_place(Builder *builder, const ScheduleOperand *operand, guint device, Place place) {
  g_hash_table_insert(builder->places, name_of_part(builder, operand, device),
                      g_memdup2(&place, sizeof place));
}

static gboolean find_place(Builder *builder, const ScheduleOperand *operand, guint device,
                           Place *place) {
  const ScheduleBuffer *buffer = schedule_buffer(builder->schedules, operand->buffer);
  g_autofree char *name = name_of_part(builder, operand, device);
  ScalarType type;
  if (operand->offset < 0)
    return fail(builder->error, ERROR_INPUT, "it takes a view of %s that we cannot place", name);
  if (!g_hash_table_contains(builder->places, name)) {
    if (!type_of(builder, buffer->dtype, &type))
      return FALSE;
    BufferRole role = operand->reads || operand->is_partial ? BUFFER_INPUT : BUFFER_RESULT;
    set_place(builder, operand, device,
              (Place){program_add_buffer(builder->program, name, role, type, buffer->rank,
                                         buffer->shape, NULL)});
  }
  *place = *(const Place *)g_hash_table_lookup(builder->places, name);
  place->offset = MIN(place->offset + (Wide)operand->offset, G_MAXINT64);
  return TRUE;
}

static const ScheduleOperand *operand_at(const ScheduleCall *call, guint32 slot, guint device) {
  for (guint i = 0; i < call->operands->len; i++) {
    const ScheduleOperand *operand = call_operand(call, i);
    if (operand->slot == slot && (operand->device == TRACE_NONE || operand->device == device))
      return operand;
  }
  return NULL;
}

static gint64 element_size(const Builder *builder, Place place) {
  return scalar_size(program_buffer(builder->program, place.slot)->type);
}

/* How many bytes there are from a place on; negative if it is not at an element of its slot. */
static Wide room_at(const Builder *builder, Place place) {
  gint64 size = element_size(builder, place);
  return place.offset % size != 0
             ? -1
             : (Wide)buffer_count(program_buffer(builder->program, place.slot)) * size -
                   place.offset;
}

static Node *pointer_to(const Builder *builder, Place place, ScalarType type) {
  return build_global(builder->program->store, type, place.slot,
                      buffer_count(program_buffer(builder->program, place.slot)));
}

static Node *moved_on(const Builder *builder, Node *index, Place place) {
  return place.offset == 0 ? index
                           : build_binary_int(builder->program->store, OP_ADD, index,
                                              place.offset / element_size(builder, place));
}

/* Copies */

static ScalarType unsigned_of(gint64 size) {
  return size == 1 ? TYPE_UINT8 : size == 2 ? TYPE_UINT16 : size == 4 ? TYPE_UINT32 : TYPE_UINT64;
}

static Node *address_at(const Builder *builder, Place place, Node *index, gboolean as_bits) {
  ScalarType type = as_bits ? unsigned_of(element_size(builder, place))
                            : program_buffer(builder->program, place.slot)->type;
  return build_index(builder->program->store, pointer_to(builder, place, type),
                     moved_on(builder, index, place), NULL);
}

/* The bits of element `index` of `from`, if its elements were of `size` bytes, low ones first. */
static Node *bits_at(const Builder *builder, Place from, Node *index, gint64 size) {
  Store *store = builder->program->store;
  gint64 own = element_size(builder, from);
  if (own > size) {
    Node *whole = build_load(
        store,
        address_at(builder, from, build_binary_int(store, OP_FLOORDIV, index, own / size), TRUE));
    Node *shift =
        build_binary_int(store, OP_MUL, build_binary_int(store, OP_FLOORMOD, index, own / size),
                         size * BITS_PER_BYTE);
    return build_cast(
        store, build_binary(store, OP_SHR, whole, build_cast(store, shift, node_scalar(whole))),
        unsigned_of(size));
  }
  Node *bits = NULL;
  for (gint64 i = 0; i < size / own; i++) {
    Node *at =
        build_binary_int(store, OP_ADD, build_binary_int(store, OP_MUL, index, size / own), i);
    Node *part = build_cast(store, build_load(store, address_at(builder, from, at, TRUE)),
                            unsigned_of(size));
    bits = build_chain(store, OP_OR, bits,
                       build_binary_int(store, OP_SHL, part, i * own * BITS_PER_BYTE));
  }
  return bits;
}

static gboolean add_copy_kernel(Builder *builder, Place to, Place from, Wide most) {
  Store *store = builder->program->store;
  Wide bytes = MIN(MIN(room_at(builder, to), room_at(builder, from)), most);
  if (bytes < 0 || bytes > MAX_DIM)
    return fail(builder->error, ERROR_INPUT,
                "it copies from or to the middle of an element, or too much");
  gint64 count = (gint64)bytes / element_size(builder, to);
  gboolean as_bits = program_buffer(builder->program, to.slot)->type !=
                     program_buffer(builder->program, from.slot)->type;
  Node *loop = build_range(store, build_size(store, count), 0, AXIS_LOOP);
  Node *value = as_bits ? bits_at(builder, from, loop, element_size(builder, to))
                        : build_load(store, address_at(builder, from, loop, FALSE));
  Node *end =
      build_end(store, build_store(store, address_at(builder, to, loop, as_bits), value), &loop, 1);
  g_autofree char *name = g_strdup_printf("copy_%" G_GINT64_FORMAT, count);
  program_add_kernel(builder->program, name, build_sink(store, &end, 1));
  return TRUE;
}

/* Of the view that a call is given, which may be less than its buffer. */
static Wide bytes_of(const Builder *builder, const ScheduleOperand *operand) {
  ScheduleBuffer view = {0};
  ScalarType type;
  return scalar_from_name(trace_node(builder->schedules->trace, operand->node)->dtype, &type) &&
                 schedule_buffer_set_shape(&view,
                                           shapes_of(builder->schedules->shapes, operand->node))
             ? (Wide)schedule_buffer_count(&view) * scalar_size(type)
             : MAX_DIM;
}

static gboolean can_hand_on(const Builder *builder, guint32 index, const ScheduleOperand *to,
                            const ScheduleOperand *from, Place source) {
  const ScheduleBuffer *target = schedule_buffer(builder->schedules, to->buffer);
  const BufferInfo *slot = program_buffer(builder->program, source.slot);
  return builder->last_calls[from->buffer] == index && source.offset == 0 && to->offset == 0 &&
         target->n_parts == 1 && schedule_call(builder->schedules, index)->n_devices == 1 &&
         !g_hash_table_contains(builder->places, target->name) &&
         g_str_equal(target->dtype, scalar_name(slot->type)) &&
         schedule_buffer_count(target) == buffer_count(slot) &&
         bytes_of(builder, from) >= room_at(builder, source);
}

static gboolean add_copy(Builder *builder, guint32 index, guint device) {
  const ScheduleCall *call = schedule_call(builder->schedules, index);
  const ScheduleOperand *to = operand_at(call, 0, device), *from = operand_at(call, 1, device);
  Place source, target;
  if (to == NULL || from == NULL)
    return fail(builder->error, ERROR_INPUT, "it does not go from one buffer to another");
  if (!find_place(builder, from, device, &source))
    return FALSE;
  if (call->kind == CALL_VIEW || can_hand_on(builder, index, to, from, source)) {
    set_place(builder, to, device, source);
    return TRUE;
  }
  return find_place(builder, to, device, &target) &&
         add_copy_kernel(builder, target, source,
                         MIN(bytes_of(builder, to), bytes_of(builder, from)));
}

/* Kernels */

static Node *graph_of(Builder *builder, guint32 kernel) {
  if (builder->graphs[kernel] != NULL)
    return builder->graphs[kernel];
  const Dialect *dialect = builder->schedules->dialect;
  Translator *translator = translator_new(dialect, builder->schedules->trace, &builder->chain);
  g_ptr_array_add(builder->translators, translator);
  translator->reference = schedule_kernel(builder->schedules, kernel)->scan->root;
  return builder->graphs[kernel] = dialect->kernel_to_compile(translator, builder->error);
}

/* A kernel that reads a buffer as elements of another size is given a copy in that type. */
static gboolean place_global(Builder *builder, const ScheduleCall *call, guint device, Node *global,
                             Place *place) {
  const ScheduleOperand *operand = operand_at(call, (guint32)global->arg[ARG_SLOT], device);
  ScalarType type = node_scalar(global);
  if (operand == NULL)
    return fail(builder->error, ERROR_INPUT, "it is given no buffer for slot %u",
                (guint)global->arg[ARG_SLOT]);
  if (!find_place(builder, operand, device, place))
    return FALSE;
  const char *name = program_buffer(builder->program, place->slot)->name;
  if (room_at(builder, *place) < (Wide)global->arg[ARG_SIZE] * scalar_size(type))
    return fail(builder->error, ERROR_INPUT, "it reaches beyond the elements of %s", name);
  if (element_size(builder, *place) == scalar_size(type))
    return TRUE;
  if (operand->writes)
    return fail(builder->error, ERROR_INPUT, "it writes to %s as elements of another size", name);
  g_autofree char *retyped = g_strdup_printf("%s_as%u", name, builder->program->buffers->len);
  Place source = *place;
  *place = (Place){program_add_buffer(builder->program, retyped, BUFFER_RESULT, type, 1,
                                      &global->arg[ARG_SIZE], NULL)};
  return add_copy_kernel(builder, *place, source, MAX_DIM);
}

static Node *variable_for(Builder *builder, const ScheduleCall *call, guint device, Node *own) {
  Program *program = builder->program;
  if (g_strcmp0(own->name, builder->schedules->dialect->schedules->device_variable) == 0)
    return build_int(program->store, own->dtype, device);
  gint64 min = own->arg[ARG_MIN], max = own->arg[ARG_MAX_VALUE];
  const char *value =
      g_hash_table_lookup(schedule_at(builder->schedules, call->schedule)->values, own->name);
  g_autofree char *key = g_strdup_printf("%s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %s",
                                         own->name, min, max, value != NULL ? value : "");
  VariableInfo *variable = g_hash_table_lookup(builder->variables, key);
  if (variable == NULL) {
    g_autofree char *name = g_strdup(own->name);
    for (guint number = 2; program_find_variable(program, name) >= 0; number++) {
      g_free(name);
      name = g_strdup_printf("%s_%u", own->name, number);
    }
    variable = program_add_variable(program, name, min, max);
    variable->bound = value != NULL && min <= max &&
                      g_ascii_string_to_signed(value, 10, min, max, &variable->value, NULL);
    g_hash_table_insert(builder->variables, g_steal_pointer(&key), variable);
  }
  return build_variable(program->store, variable->name, node_scalar(own), min, max);
}

/* `copies` and `places` are by the ids of the kernel's own store. */
static Node *copy_node(const Builder *builder, Node *node, Node *const *copies,
                       const Place *places) {
  g_autofree Node **sources = g_new(Node *, node->n_src);
  for (guint i = 0; i < node->n_src; i++)
    sources[i] = copies[node->src[i]->id];
  Node *buffer = node->op == OP_INDEX ? graph_buffer_of(node->src[0]) : NULL;
  if (buffer != NULL && buffer->op == OP_DEFINE_GLOBAL)
    sources[1] = moved_on(builder, sources[1], places[buffer->id]);
  NodeSpec spec = node_spec(node);
  spec.src = sources;
  return store_intern(builder->program->store, &spec);
}

static gboolean add_kernel(Builder *builder, const ScheduleCall *call, guint device) {
  Node *graph = graph_of(builder, call->kernel);
  if (graph == NULL)
    return FALSE;
  g_autoptr(GPtrArray) nodes = graph_toposort(graph);
  g_autofree Node **copies = g_new(Node *, graph->id + 1);
  g_autofree Place *places = g_new(Place, graph->id + 1);
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if (node->op == OP_DEFINE_GLOBAL &&
        !place_global(builder, call, device, node, &places[node->id]))
      return FALSE;
    copies[node->id] = node->op == OP_DEFINE_GLOBAL
                           ? pointer_to(builder, places[node->id], node_scalar(node))
                       : node->op == OP_DEFINE_VAR ? variable_for(builder, call, device, node)
                                                   : copy_node(builder, node, copies, places);
  }
  guint32 group = schedule_kernel(builder->schedules, call->kernel)->group;
  program_add_kernel(builder->program,
                     group != TRACE_NONE ? trace_group(builder->schedules->trace, group)->name
                                         : "kernel",
                     copies[graph->id]);
  return TRUE;
}

static gboolean add_call(Builder *builder, guint32 index) {
  const ScheduleCall *call = schedule_call(builder->schedules, index);
  gboolean is_added = call->kind != CALL_OTHER ||
                      fail(builder->error, ERROR_INPUT, "it is neither a kernel nor a copy");
  for (guint device = 0; device < call->n_devices && is_added; device++)
    is_added = call->kind == CALL_KERNEL ? add_kernel(builder, call, device)
                                         : add_copy(builder, index, device);
  if (is_added && builder->program->kernels->len > MAX_CALLS)
    is_added = fail(builder->error, ERROR_INPUT, "there are more than %d calls", MAX_CALLS);
  if (!is_added) {
    g_autofree char *title = schedules_title(builder->schedules, call->node);
    g_prefix_error(builder->error, "call %u, %s: ", index, title);
  }
  return is_added;
}

/* What the last kernel writes, or a later copy of something computed. If there is no kernel, what
 * the last copy writes. */
static const ScheduleOperand *find_result(const Schedules *schedules) {
  g_autofree gboolean *is_computed = g_new0(gboolean, schedules->buffers->len);
  const ScheduleOperand *result = NULL;
  for (guint32 i = 0; i < schedules->calls->len; i++) {
    const ScheduleCall *call = schedule_call(schedules, i);
    gboolean computes = call->kind == CALL_KERNEL;
    for (guint j = 0; j < call->operands->len; j++)
      computes |= call_operand(call, j)->reads && is_computed[call_operand(call, j)->buffer];
    for (guint j = call->operands->len; j-- > 0;) {
      const ScheduleOperand *operand = call_operand(call, j);
      if (operand->writes && (computes || result == NULL || !is_computed[result->buffer]))
        result = operand;
      is_computed[operand->buffer] |= operand->writes && computes;
    }
  }
  return result;
}

/* A result that is only part of its slot, or is seen as another type, is copied out. */
static gboolean choose_result(Builder *builder) {
  const ScheduleOperand *written = find_result(builder->schedules);
  if (written == NULL)
    return fail(builder->error, ERROR_INPUT, "the program writes no buffer");
  const ScheduleBuffer *buffer = schedule_buffer(builder->schedules, written->buffer);
  g_autofree char *name = name_of_part(builder, written, 0);
  Program *program = builder->program;
  Place place;
  ScalarType type;
  ScheduleOperand whole = *written;
  whole.offset = 0;
  if (!find_place(builder, &whole, 0, &place) || !type_of(builder, buffer->dtype, &type))
    return FALSE;
  program->output = place.slot;
  program->output_shape.rank = buffer->rank;
  for (guint axis = 0; axis < buffer->rank; axis++)
    program->output_shape.dims[axis] = (Dim){buffer->shape[axis]};
  if (place.offset == 0 && type == program_buffer(program, place.slot)->type)
    return TRUE;
  program->output =
      program_add_buffer(program, name, BUFFER_RESULT, type, buffer->rank, buffer->shape, NULL);
  return add_copy_kernel(builder, (Place){program->output}, place, MAX_DIM);
}

/* A view keeps what it is a view of in use. */
static guint32 *find_last_calls(const Schedules *schedules) {
  guint32 *last = g_new0(guint32, schedules->buffers->len);
  for (guint32 i = 0; i < schedules->calls->len; i++) {
    const ScheduleCall *call = schedule_call(schedules, i);
    for (guint j = 0; j < call->operands->len; j++) {
      guint32 *of_buffer = &last[call_operand(call, j)->buffer];
      *of_buffer = MAX(*of_buffer, call->kind == CALL_VIEW ? TRACE_NONE : i);
    }
  }
  return last;
}

Program *whole_program(const Schedules *schedules, GError **error) {
  g_autoptr(Program) program = program_new();
  g_autoptr(GArray) passes = g_array_append_val(ids_new(), schedule_at(schedules, 0)->pass);
  g_autoptr(GPtrArray) translators =
      g_ptr_array_new_with_free_func((GDestroyNotify)translator_free);
  g_autofree Node **graphs = g_new0(Node *, schedules->kernels->len);
  g_autofree guint32 *last_calls = find_last_calls(schedules);
  g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr(GHashTable) variables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  const ShapeRules *rules = schedules->dialect->shapes;
  Chain chain = {CHAIN_KERNEL, passes,
                 rules->version != NULL ? rules->version(schedules->trace) : 0};
  Builder builder = {schedules,  program, chain,     translators, graphs,
                     last_calls, places,  variables, error};
  for (guint32 i = 0; i < schedules->calls->len; i++)
    if (!add_call(&builder, i))
      return NULL;
  return choose_result(&builder) ? g_steal_pointer(&program) : NULL;
}
