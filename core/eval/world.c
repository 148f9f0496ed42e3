#include "core/eval/world.h"

#include "core/base/error.h"
#include "core/base/hash.h"
#include "core/ir/arg.h"
#include "core/ir/text.h"

enum { THREAD_SHIFT = 36, REGION_SHIFT = 60 };
#define LOW_BITS(count) ((G_GUINT64_CONSTANT(1) << (count)) - 1)

void world_reset(World *world) {
  cell_map_empty(&world->writes);
  cell_map_empty(&world->scratch);
  cell_map_empty(&world->users);
  world->outcome = OUTCOME_DONE;
  g_clear_pointer(&world->problem, g_free);
}

void world_clear(World *world) {
  cell_map_clear(&world->writes);
  cell_map_clear(&world->scratch);
  cell_map_clear(&world->users);
  g_clear_pointer(&world->problem, g_free);
}

gboolean world_stop(World *world, Outcome outcome) {
  if (world->outcome == OUTCOME_DONE)
    world->outcome = outcome;
  return FALSE;
}

gboolean world_fail(World *world, Outcome outcome, const char *format, ...) {
  if (world->outcome == OUTCOME_DONE) {
    va_list arguments;
    va_start(arguments, format);
    world->problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);
  }
  return world_stop(world, outcome);
}

gboolean world_is_done(const World *world, GError **error) {
  if (world->outcome == OUTCOME_DONE)
    return TRUE;
  return fail(error, ERROR_RUN, "the reference evaluator stopped: %s",
              world->problem != NULL ? world->problem : "the graph is too much work for it");
}

guint64 region_key(Region region, gint64 id, guint thread) {
  guint64 owner = region == REGION_REGISTER ? thread : 0;
  return (guint64)region << REGION_SHIFT | owner << THREAD_SHIFT |
         ((guint64)id & LOW_BITS(THREAD_SHIFT));
}

guint64 buffer_key(Node *buffer, guint thread) {
  if (buffer->op == OP_DEFINE_LOCAL)
    return region_key(REGION_LOCAL, buffer->arg[ARG_ID], thread);
  if (buffer->op == OP_DEFINE_REG)
    return region_key(REGION_REGISTER, buffer->arg[ARG_ID], thread);
  return region_key(REGION_GLOBAL, buffer->arg[ARG_SLOT], thread);
}

Region key_region(guint64 key) {
  return (Region)(key >> REGION_SHIFT);
}

gint64 key_id(guint64 key) {
  return (gint64)(key & LOW_BITS(THREAD_SHIFT));
}

guint key_thread(guint64 key) {
  return (guint)((key & LOW_BITS(REGION_SHIFT)) >> THREAD_SHIFT);
}

char *buffer_name(guint64 key, const Program *program) {
  static const char *const prefixes[] = {"data", "local", "reg", "result", "effect"};
  gint64 id = key_id(key);
  if (key_region(key) == REGION_GLOBAL && program != NULL && id < program->buffers->len)
    return g_strdup(program_buffer(program, (guint)id)->name);
  if (key_region(key) == REGION_SINK && id == 0)
    return g_strdup(prefixes[REGION_SINK]);
  return g_strdup_printf("%s%" G_GINT64_FORMAT, prefixes[key_region(key)], id);
}

char *turn_name(Node *range_or_special) {
  const gint64 *arg = range_or_special->arg;
  if (range_or_special->op == OP_RANGE)
    return node_describe(range_or_special);
  return g_strdup_printf("%cidx%d", axis_info(arg[ARG_SPECIAL_AXIS])->letter,
                         (gint)arg[ARG_SPECIAL_DIM]);
}

char *unrolled_name(gint64 axis) {
  return g_strdup_printf("unrolled axis %" G_GINT64_FORMAT, axis);
}

char *place_name(Place place, const Program *program) {
  g_autofree char *name = buffer_name(place.key, program);
  return g_strdup_printf("%s[%" G_GINT64_FORMAT "]", name, place.position);
}

char *unknown_name(const Unknown *unknown, const Program *program) {
  switch (unknown->kind) {
  case UNKNOWN_TURN:
    return turn_name(unknown->node);
  case UNKNOWN_UNROLLED:
    return unrolled_name(unknown->place.position);
  case UNKNOWN_COORDINATE:
    return g_strdup_printf("axis %" G_GINT64_FORMAT, unknown->place.position);
  case UNKNOWN_MEMORY:
    if (unknown->node->op == OP_BUFFER)
      return g_strdup_printf("%s[%" G_GINT64_FORMAT "]", unknown->node->name,
                             unknown->place.position);
    return place_name(unknown->place, program);
  default:
    return node_describe(unknown->node);
  }
}

static Cell ask(World *world, const Unknown *unknown) {
  if (world->choose != NULL)
    return cell_reinterpret(world->choose(unknown, world->chooser_data), unknown->type);
  g_autofree char *name = unknown_name(unknown, world->program);
  world_fail(world, OUTCOME_MEANINGLESS, "nothing gives %s a value", name);
  return cell_zero(unknown->type);
}

/* The count is part of the unknown, so that a loop whose count changes is another loop. */
static gint64 ask_position(World *world, UnknownKind kind, Node *node, guint64 key, gint64 position,
                           gint64 count) {
  if (count <= 0)
    return world_stop(world, OUTCOME_VACUOUS);
  Place place = {hash_scramble(hash_scramble(kind, key), (guint64)count), position};
  return ask(world, &(Unknown){kind, place, node, TYPE_INDEX, TRUE, 0, count - 1}).value.i;
}

gint64 world_turn(World *world, Node *range_or_special, gint64 count) {
  const gint64 *arg = range_or_special->arg;
  if (range_or_special->op == OP_RANGE)
    return ask_position(world, UNKNOWN_TURN, range_or_special, N_AXIS_TYPES, arg[ARG_ID], count);
  return ask_position(world, UNKNOWN_TURN, range_or_special, (guint64)arg[ARG_SPECIAL_AXIS],
                      arg[ARG_SPECIAL_DIM], count);
}

gint64 world_unrolled(World *world, gint64 axis, gint64 count) {
  return ask_position(world, UNKNOWN_UNROLLED, NULL, 0, axis, count);
}

gint64 world_coordinate(World *world, Node *tensor, guint axis, gint64 count) {
  return ask_position(world, UNKNOWN_COORDINATE, tensor, 0, axis, count);
}

Cell world_variable(World *world, Node *variable) {
  ScalarType type = node_scalar(variable);
  gint known = world->memory != NULL ? program_find_variable(world->program, variable->name) : -1;
  if (known >= 0)
    return cell_exact(type, value_from_wide(type, world->memory->variables[known]));

  Unknown unknown = {UNKNOWN_VARIABLE, {UNKNOWN_VARIABLE, 0}, variable, type};
  for (const char *letter = variable->name; *letter != '\0'; letter++)
    unknown.place.key = hash_scramble(unknown.place.key, (guchar)*letter);
  unknown.min = variable->arg[ARG_MIN];
  unknown.max = variable->arg[ARG_MAX_VALUE];
  gboolean is_all_of_uint64 = type == TYPE_UINT64 && unknown.max == G_MAXINT64;
  unknown.bounded = !scalar_is_float(type) && !is_all_of_uint64 && unknown.min <= unknown.max;
  /* A variable is the same number whatever integer type it has been given. */
  unknown.type = unknown.bounded ? TYPE_INDEX : type;
  Cell cell = ask(world, &unknown);
  if (!unknown.bounded)
    return cell;
  if (cell.value.i < unknown.min || cell.value.i > unknown.max)
    world_stop(world, OUTCOME_VACUOUS);
  return cell_exact(type, value_from_wide(type, cell.value.i));
}

Cell world_opaque(World *world, Node *node, guint64 context) {
  Place place = {hash_scramble(UNKNOWN_OPAQUE, node->hash), (gint64)context};
  return ask(world, &(Unknown){UNKNOWN_OPAQUE, place, node, node_scalar(node)});
}

static const Array *array_of(const World *world, Node *buffer) {
  if (world->memory == NULL || node_is(buffer, OPS(DEFINE_LOCAL) | OPS(DEFINE_REG)))
    return NULL;
  guint64 slot = (guint64)buffer->arg[ARG_SLOT];
  return slot < world->memory->arrays->len ? memory_array(world->memory, (guint)slot) : NULL;
}

static gboolean is_inside(const World *world, Node *buffer, gint64 position) {
  const Array *array = array_of(world, buffer);
  if (array != NULL && ((gsize)position >= array->count ||
                        (array->type != node_scalar(buffer) &&
                         scalar_size(array->type) != scalar_size(node_scalar(buffer)))))
    return FALSE;
  gdouble size = buffer->op == OP_BUFFER ? 1 : (gdouble)buffer->arg[ARG_SIZE] * buffer->dtype.width;
  for (guint axis = 0; axis < buffer->shape->rank; axis++)
    size *= (gdouble)buffer->shape->dims[axis].value;
  return position >= 0 && (gdouble)position < size;
}

static gboolean fail_access(World *world, const char *verb, Node *buffer, gint64 position,
                            const char *why) {
  g_autofree char *name = place_name((Place){buffer_key(buffer, 0), position}, world->program);
  return world_fail(world, OUTCOME_BAD_ACCESS, "it %s %s, which %s", verb, name, why);
}

static gboolean check_bounds(World *world, const char *verb, Node *buffer, gint64 position) {
  return is_inside(world, buffer, position) ||
         fail_access(world, verb, buffer, position, "is out of bounds");
}

Cell world_initial(World *world, Node *buffer, gint64 position) {
  ScalarType type = node_scalar(buffer);
  if (!check_bounds(world, "reads", buffer, position))
    return cell_zero(type);
  const Array *array = array_of(world, buffer);
  if (array != NULL) {
    Value value = value_load(array->type, array->data, (gsize)position);
    return cell_reinterpret(cell_exact(array->type, value), type);
  }
  Place place = {buffer_key(buffer, 0), position};
  gboolean runs_from_start = world->extent == EXTENT_WHOLE || world->extent == EXTENT_SOME_OUTPUTS;
  if (key_region(place.key) == REGION_GLOBAL || !runs_from_start)
    return ask(world, &(Unknown){UNKNOWN_MEMORY, place, buffer, type});
  fail_access(world, "reads", buffer, position, "was never written");
  return cell_zero(type);
}

static CellMap *overlay_of(World *world, guint64 key) {
  return key_region(key) == REGION_GLOBAL ? &world->writes : &world->scratch;
}

Cell world_load(World *world, Node *buffer, guint thread, gint64 position, ScalarType type) {
  Place place = {buffer_key(buffer, thread), position};
  const Cell *written = cell_map_find(overlay_of(world, place.key), place);
  return cell_reinterpret(written != NULL ? *written : world_initial(world, buffer, position),
                          type);
}

/* An element has an entry for its readers and one for its writers: the one worker, or SEVERAL. */
void world_note_use(World *world, Node *buffer, gint64 position, gboolean writes) {
  enum { SEVERAL = -1 };
  Place own = {buffer_key(buffer, 0) << 1 | (guint)writes, position},
        other = {own.key ^ 1, position};
  const Cell *rival = cell_map_find(&world->users, other),
             *fellow = cell_map_find(&world->users, own);
  if (rival != NULL && rival->value.i != world->worker)
    fail_access(world, writes ? "writes" : "reads", buffer, position,
                writes ? "another thread reads, in no order"
                       : "another thread writes, in no order");
  gint64 user = fellow != NULL && fellow->value.i != world->worker ? SEVERAL : world->worker;
  cell_map_set(&world->users, own, cell_exact(TYPE_INDEX, (Value){.i = user}));
}

void world_store(World *world, Node *buffer, guint thread, gint64 position, Cell cell) {
  Place place = {buffer_key(buffer, thread), position};
  if (check_bounds(world, "writes", buffer, position))
    cell_map_set(overlay_of(world, place.key), place, cell);
}
