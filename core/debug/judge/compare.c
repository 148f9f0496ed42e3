#include "core/debug/judge/compare.h"

#include "core/ir/graph.h"

typedef struct {
  const Side *before, *after;
  Tolerance tolerance;
  const Program *program;
  Tally *tally;
} Pair;

void side_init(Side *side, Node *root, GHashTable *opaque, const World *world) {
  *side = (Side){evaluator_new(root, opaque), *world};
}

void side_clear(Side *side) {
  g_clear_pointer(&side->evaluator, evaluator_free);
  world_clear(&side->world);
}

gint64 side_run(Side *side, Extent extent, gint64 budget) {
  world_reset(&side->world);
  side->world.extent = extent;
  side->world.budget = budget;
  side->lanes = evaluator_run(side->evaluator, &side->world);
  return budget - side->world.budget;
}

static Node *root_of(const Side *side) {
  return evaluator_plan(side->evaluator)->root;
}

static gboolean is_whole_number(ScalarType type) {
  return !scalar_is_float(type) && type != TYPE_VOID;
}

gboolean nodes_are_comparable(Node *before, Node *after) {
  DType a = before->dtype, b = after->dtype;
  if (dtype_pointee(a).lanes != dtype_pointee(b).lanes ||
      dtype_is_pointer(a) != dtype_is_pointer(b))
    return FALSE;
  return a.scalar == b.scalar || dtype_is_pointer(a) ||
         (is_whole_number(a.scalar) && is_whole_number(b.scalar));
}

static Counterexample *differ(const Pair *pair, char *subject, char *before, char *after) {
  return counterexample_new(pair->before->world.chooser_data, pair->program, subject, before,
                            after);
}

static gboolean addresses_agree(const Cell *before, const Cell *after) {
  if ((before->flags & CELL_UNDEFINED) || (after->flags & CELL_UNKNOWN))
    return TRUE;
  if (before->flags != 0 || after->flags != 0)
    return before->flags != 0 && after->flags != 0 && !(after->flags & CELL_DIVIDED);
  return before->value.i == after->value.i &&
         buffer_key(before->buffer, 0) == buffer_key(after->buffer, 0);
}

static char *lane_subject(const char *whole, guint lane, guint lanes) {
  return lanes == 1 ? g_strdup(whole) : g_strdup_printf("lane %u of %s", lane, whole);
}

static Counterexample *compare_lanes(const Pair *pair) {
  DType dtype = root_of(pair->before)->dtype;
  guint lanes = dtype.scalar == TYPE_VOID ? 0 : dtype_pointee(dtype).lanes;
  for (guint lane = 0; lane < lanes; lane++) {
    const Cell *before = &pair->before->lanes[lane], *after = &pair->after->lanes[lane];
    if (dtype_is_pointer(dtype) && !addresses_agree(before, after))
      return differ(pair, lane_subject("the address", lane, lanes),
                    address_text(before, pair->program), address_text(after, pair->program));
    if (!dtype_is_pointer(dtype) && !cells_agree(before, after, pair->tolerance, pair->tally))
      return differ(pair, lane_subject("the value", lane, lanes), cell_text(before),
                    cell_text(after));
  }
  return NULL;
}

static char *shape_text(const Side *side) {
  Sizes sizes;
  tensors_sizes(evaluator_tensors(side->evaluator), root_of(side), &sizes);
  return array_shape_text(sizes.rank, sizes.sizes);
}

static Counterexample *compare_shapes(const Pair *pair) {
  if (shape_equal(root_of(pair->before)->shape, root_of(pair->after)->shape))
    return NULL;
  g_autofree char *before = shape_text(pair->before);
  g_autofree char *after = shape_text(pair->after);
  if (g_str_equal(before, after))
    return NULL;
  return differ(pair, g_strdup("the shape"), g_steal_pointer(&before), g_steal_pointer(&after));
}

static Node *find_buffer(const Side *side, guint64 key) {
  const GPtrArray *buffers = evaluator_plan(side->evaluator)->buffers;
  for (guint i = 0; i < buffers->len; i++)
    if (buffer_key(nodes_at(buffers, i), 0) == key)
      return nodes_at(buffers, i);
  return NULL;
}

static gboolean gives_result(const Side *side, guint64 key) {
  return cell_map_find(&side->world.writes, (Place){key, 0}) != NULL;
}

/* Whether what follows the node could see this write. A rewrite may bring buffers of its own. */
static gboolean is_visible(const Pair *pair, guint64 key) {
  Node *root = root_of(pair->before);
  switch (key_region(key)) {
  case REGION_OPAQUE:
    return TRUE;
  case REGION_SINK:
    return (key_id(key) == 0 && gives_result(pair->before, key)) ||
           (gives_result(pair->before, key) && gives_result(pair->after, key));
  case REGION_GLOBAL:
    return find_buffer(pair->before, key) != NULL;
  default:
    return !node_is(root, OPS(SINK) | OPS(LINEAR)) && key_thread(key) == 0 &&
           (node_scalar(root) == TYPE_VOID || dtype_is_pointer(root->dtype)) &&
           find_buffer(pair->before, key) != NULL;
  }
}

gboolean initial_contents(Sampler *sampler, Node *buffer, gint64 position, Cell *cell) {
  g_auto(World) untouched = {
      .choose = sampler_choose, .chooser_data = sampler, .extent = EXTENT_ONE_THREAD};
  *cell = world_initial(&untouched, buffer, position);
  return untouched.outcome == OUTCOME_DONE;
}

/* To write what a place holds already is the same as to leave it alone. */
static gboolean contents_agree(const Pair *pair, Place place, const Cell *before, const Cell *after,
                               Tolerance tolerance) {
  if (before != NULL && after != NULL)
    return cells_agree(before, after, tolerance, pair->tally);
  Node *buffer = find_buffer(pair->before, place.key);
  Cell initial;
  return buffer != NULL &&
         initial_contents(pair->before->world.chooser_data, buffer, place.position, &initial) &&
         cells_agree(before != NULL ? before : &initial, after != NULL ? after : &initial,
                     tolerance, pair->tally);
}

static gdouble typical_size_in(const CellMap *writes, guint64 key) {
  Sizing sizing = {0};
  for (gsize i = 0; i < writes->count; i++)
    if (writes->entries[i].place.key == key)
      sizing_add(&sizing, &writes->entries[i].cell);
  return sizing_typical(&sizing);
}

/* Each write of `before`; or, with `of_after`, those that only `after` makes. */
static Counterexample *compare_writes(const Pair *pair, const CellMap *before, const CellMap *after,
                                      gboolean of_after) {
  const CellMap *listed = of_after ? after : before;
  g_auto(CellMap) sizes = {0};
  Tolerance tolerance = pair->tolerance;
  gboolean visible = FALSE;
  for (gsize i = 0; i < listed->count; i++) {
    Place place = listed->entries[i].place, whole = {place.key};
    if (i == 0 || place.key != listed->entries[i - 1].place.key) {
      visible = is_visible(pair, place.key);
      if (tolerance.promise == PROMISE_FAST_MATH && cell_map_find(&sizes, whole) == NULL)
        cell_map_set(&sizes, whole, (Cell){.value.f = typical_size_in(before, place.key)});
      tolerance.typical_size = sizes.count > 0 ? cell_map_find(&sizes, whole)->value.f : 0;
    }
    const Cell *wanted = cell_map_find(before, place), *got = cell_map_find(after, place);
    if (!visible || (of_after && wanted != NULL) ||
        contents_agree(pair, place, wanted, got, tolerance))
      continue;
    Counterexample *found =
        differ(pair, place_name(place, pair->program), cell_text(wanted), cell_text(got));
    found->has_place = TRUE;
    found->place = place;
    return found;
  }
  return NULL;
}

static Counterexample *compare_memory(const Pair *pair, const CellMap *before,
                                      const CellMap *after) {
  Counterexample *found = compare_writes(pair, before, after, FALSE);
  return found != NULL ? found : compare_writes(pair, before, after, TRUE);
}

Counterexample *sides_compare(const Side *before, const Side *after, Tolerance tolerance,
                              Tally *tally) {
  Pair pair = {before, after, tolerance, before->world.program, tally};
  if (after->world.outcome != OUTCOME_DONE)
    return counterexample_of_failure(after->world.chooser_data, pair.program, after->world.problem);
  Counterexample *found = compare_shapes(&pair);
  if (found == NULL)
    found = compare_lanes(&pair);
  if (found == NULL)
    found = compare_memory(&pair, &before->world.writes, &after->world.writes);
  if (found == NULL)
    found = compare_memory(&pair, &before->world.scratch, &after->world.scratch);
  return found;
}
