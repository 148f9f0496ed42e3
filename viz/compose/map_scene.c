/* A model has hundreds of calls, and a layout by their wires alone would be a tangle many screens
 * wide. So boxes fill ranks in the order that they run, like words in lines, and a box starts a new
 * rank if the last is full or has one of its sources. Each box lists its buffers. One that an
 * earlier box wrote is also drawn as a wire, unless that box is far above; then the row names it.
 * Inputs and results are rows only, since a model has far more weights than kernels.
 *
 * A wire that leaves a hidden turn of a repeat leaves the first turn instead. One that enters a
 * hidden turn is left out, as the first turn has its like. */
#include "viz/compose/map_scene.h"

#include "core/trace/walk.h"
#include "viz/compose/label.h"
#include "viz/layout/layout.h"
#include "viz/scene/units.h"

enum { MAX_MAP_BOXES = 20000, MAX_RANK_BOXES = 3, MAX_WIRE_RANKS = 4 };
enum { FORMULA_LINES = 3, MAX_BUFFER_ROWS = 6, ROW_COLUMNS = 38, KEY_COLUMNS = 8 };

/* A kernel that takes this share of the time stands out. */
#define HOT_SHARE 0.1

TraceId map_item_id(const KernelMap *map, MapItem item) {
  return item.index + (item.kind > ITEM_BOX ? map->boxes->len : 0) +
         (item.kind > ITEM_WIRE ? map->wires->len : 0);
}

MapItem map_item_of(const KernelMap *map, TraceId id) {
  const guint counts[] = {map->boxes->len, map->wires->len, map->repeats->len};
  MapItem item = {ITEM_BOX, id};
  while (item.kind < ITEM_NONE && item.index >= counts[item.kind])
    item.index -= counts[item.kind++];
  return item;
}

const KernelTotals *totals_of_kernel(const GArray *totals, guint32 kernel) {
  for (guint i = 0; i < totals->len && kernel != TRACE_NONE; i++) {
    const KernelTotals *found = &g_array_index(totals, KernelTotals, i);
    if (found->kernel == kernel)
      return found->nanoseconds > 0 ? found : NULL;
  }
  return NULL;
}

/* The box that stands for `box`. Outer repeats come first, and inner ones lie in their first turns.
 */
static guint32 shown_box(const KernelMap *map, const GArray *opened, guint32 box) {
  for (guint i = 0; i < map->repeats->len && map_repeat(map, i)->first <= box; i++) {
    const MapRepeat *repeat = map_repeat(map, i);
    if (box - repeat->first < repeat->length * repeat->count && !ids_contain(opened, i))
      box = repeat->first + (box - repeat->first) % repeat->length;
  }
  return box;
}

typedef struct {
  const KernelMap *map;
  const GArray *totals, *opened;
  gint64 total_time;
  Scene *scene;
  guint *drawn_as; /* for each box of the map, the scene's box that stands for it */
  int *ranks;      /* for each of the scene's boxes: 0, -1 and so on, downwards */
  GArray *rows, *ports;
} Drafter;

/* One box */

static void add_row(Drafter *drafter, RowKind kind, const char *key, const char *text,
                    TraceId item) {
  Row row = {kind, scene_keep_shortened(drafter->scene, key, KEY_COLUMNS),
             scene_keep_shortened(drafter->scene, text, ROW_COLUMNS), item};
  g_array_append_val(drafter->rows, row);
}

static void add_formula(Drafter *drafter, guint32 index) {
  const MapBox *box = map_box(drafter->map, index);
  g_autofree char *text = g_strconcat("= ", box->formula, NULL);
  g_auto(GStrv) lines = label_wrap(box->kind == CALL_KERNEL ? text : "", FORMULA_LINES);
  for (char **line = lines; *line != NULL; line++)
    add_row(drafter, ROW_NOTE, "", *line, index);
}

static const char *label_of_buffer(const MapBox *box, guint32 buffer) {
  for (guint i = 0; i < box->ports->len; i++)
    if (map_port(box, i)->buffer == buffer)
      return map_port(box, i)->label;
  return "";
}

static gboolean is_drawn(const Drafter *drafter, const MapWire *wire) {
  return wire->from != MAP_OUTSIDE && drafter->drawn_as[wire->from] < drafter->drawn_as[wire->to] &&
         drafter->ranks[drafter->drawn_as[wire->from]] -
                 drafter->ranks[drafter->drawn_as[wire->to]] <=
             MAX_WIRE_RANKS;
}

static char *describe_port(const Drafter *drafter, const MapPort *port, const MapWire *wire) {
  g_autofree char *type = map_buffer_type(map_buffer(drafter->map, port->buffer));
  const MapBox *writer =
      wire != NULL && !is_drawn(drafter, wire) ? map_box(drafter->map, wire->from) : NULL;
  if (writer != NULL && writer->kernel != TRACE_NONE)
    return g_strdup_printf("%s from #%u", type, writer->kernel);
  if (writer != NULL)
    return g_strconcat(type, " from a copy", NULL);
  return g_strconcat(type, port->writes && port->reads ? " in place" : "", NULL);
}

/* The wires into a box are those from `first` to `end`. */
static void add_ports(Drafter *drafter, guint32 index, guint first, guint end) {
  const KernelMap *map = drafter->map;
  for (guint i = first; i < end; i++) {
    const MapWire *wire = map_wire(map, i);
    if (!is_drawn(drafter, wire))
      continue;
    Port port = {drafter->drawn_as[wire->from],
                 scene_keep_shortened(drafter->scene,
                                      label_of_buffer(map_box(map, index), wire->buffer),
                                      KEY_COLUMNS),
                 map_item_id(map, (MapItem){ITEM_WIRE, i})};
    g_array_append_val(drafter->ports, port);
  }
}

static void add_buffers(Drafter *drafter, guint32 index, guint first, guint end) {
  const KernelMap *map = drafter->map;
  const MapBox *box = map_box(map, index);
  guint count = box->ports->len <= MAX_BUFFER_ROWS ? box->ports->len : MAX_BUFFER_ROWS - 1;
  for (guint i = 0; i < count; i++) {
    const MapPort *port = map_port(box, i);
    guint wire = first;
    while (wire < end && (map_wire(map, wire)->buffer != port->buffer ||
                          map_wire(map, wire)->from == MAP_OUTSIDE))
      wire++;
    g_autofree char *text = describe_port(drafter, port, wire < end ? map_wire(map, wire) : NULL);
    add_row(drafter, wire < end ? ROW_OPERAND : ROW_PLAIN, port->label, text,
            wire < end ? map_item_id(map, (MapItem){ITEM_WIRE, wire}) : index);
  }
  g_autofree char *more = g_strdup_printf("and %u more", box->ports->len - count);
  if (count < box->ports->len)
    add_row(drafter, ROW_PLAIN, "", more, index);
}

/* The last box of a folded repeat's first turn offers the others. */
static void add_stubs(Drafter *drafter, guint32 index) {
  for (guint i = drafter->map->repeats->len; i-- > 0;) {
    const MapRepeat *repeat = map_repeat(drafter->map, i);
    guint32 last = repeat->first + repeat->length - 1;
    if (ids_contain(drafter->opened, i) || drafter->drawn_as[last] != drafter->drawn_as[index])
      continue;
    g_autofree char *text = g_strdup_printf("%u more like %s", repeat->count - 1,
                                            repeat->length > 1 ? "this block" : "this");
    add_row(drafter, ROW_MORE_USERS, "", text,
            map_item_id(drafter->map, (MapItem){ITEM_REPEAT, i}));
  }
}

static void write_header(const Drafter *drafter, Box *box, const MapBox *call) {
  const KernelTotals *totals = totals_of_kernel(drafter->totals, call->kernel);
  g_autofree char *title = call->kernel != TRACE_NONE
                               ? g_strdup_printf("#%u %s", call->kernel, call->name)
                               : g_strdup(call->name);
  g_autofree char *time =
      totals != NULL ? format_milliseconds((gdouble)totals->nanoseconds / totals->calls / 1e6)
                     : g_strdup("");
  gboolean is_hot =
      totals != NULL && (gdouble)totals->nanoseconds >= HOT_SHARE * (gdouble)drafter->total_time;
  box->op = scene_keep_shortened(drafter->scene, title, ROW_COLUMNS);
  box->details = scene_keep_text(drafter->scene, time);
  box->family = call->kind != CALL_KERNEL ? FAMILY_BUFFER
                : is_hot                  ? FAMILY_REDUCTION
                                          : FAMILY_ARITHMETIC;
}

static void draft_box(Drafter *drafter, guint32 index, guint first_wire, guint end_wire) {
  const MapBox *call = map_box(drafter->map, index);
  Scene *scene = drafter->scene;
  g_array_set_size(drafter->rows, 0);
  g_array_set_size(drafter->ports, 0);
  add_formula(drafter, index);
  add_buffers(drafter, index, first_wire, end_wire);
  add_ports(drafter, index, first_wire, end_wire);
  g_autofree char *origin = call->origin != NULL ? g_path_get_basename(call->origin) : NULL;
  if (call->options != NULL && *call->options != '\0' && !g_str_equal(call->options, "none"))
    add_row(drafter, ROW_PLAIN, "opt", call->options, index);
  if (origin != NULL)
    add_row(drafter, ROW_PLAIN, "at", origin, index);
  add_stubs(drafter, index);
  Box *box = &scene->boxes[drafter->drawn_as[index]];
  *box = (Box){
      .node = index,
      .twin = index,
      .region = NO_INDEX,
      .n_rows = drafter->rows->len,
      .n_ports = drafter->ports->len,
      .rows = arena_copy(scene->arena, drafter->rows->data, drafter->rows->len * sizeof(Row)),
      .ports = arena_copy(scene->arena, drafter->ports->data, drafter->ports->len * sizeof(Port))};
  write_header(drafter, box, call);
  box_measure(box);
}

/* All of them */

/* Returns how many there would be without the limit. */
static guint number_boxes(Drafter *drafter) {
  guint count = 0;
  for (guint32 i = 0; i < drafter->map->boxes->len; i++) {
    guint32 shown = shown_box(drafter->map, drafter->opened, i);
    drafter->drawn_as[i] = shown == i ? count++ : drafter->drawn_as[shown];
  }
  return count;
}

static gboolean is_edge_of_repeat(const Drafter *drafter, guint32 index) {
  for (guint i = 0; i < drafter->map->repeats->len; i++) {
    const MapRepeat *repeat = map_repeat(drafter->map, i);
    if (index == repeat->first || index == repeat->first + repeat->length * repeat->count)
      return TRUE;
  }
  return FALSE;
}

static void rank_box(Drafter *drafter, guint32 index, guint first_wire, guint end_wire) {
  guint box = drafter->drawn_as[index];
  int rank = box > 0 ? drafter->ranks[box - 1] : 0;
  gboolean starts_rank = (box >= MAX_RANK_BOXES && drafter->ranks[box - MAX_RANK_BOXES] == rank) ||
                         is_edge_of_repeat(drafter, index);
  for (guint i = first_wire; i < end_wire; i++) {
    guint32 from = map_wire(drafter->map, i)->from;
    starts_rank |= from != MAP_OUTSIDE && drafter->ranks[drafter->drawn_as[from]] == rank;
  }
  drafter->ranks[box] = rank - (box > 0 && starts_rank);
}

static void draft_boxes(Drafter *drafter) {
  const KernelMap *map = drafter->map;
  guint end = 0;
  for (guint32 i = 0, next = 0; next < drafter->scene->n_boxes; i++) {
    guint first = end;
    while (end < map->wires->len && map_wire(map, end)->to == i)
      end++;
    if (drafter->drawn_as[i] == next) {
      rank_box(drafter, i, first, end);
      draft_box(drafter, i, first, end);
      next++;
    }
  }
}

static void frame_repeats(Drafter *drafter) {
  Scene *scene = drafter->scene;
  scene->regions = arena_array(scene->arena, Region, drafter->map->repeats->len);
  for (guint i = 0; i < drafter->map->repeats->len; i++) {
    const MapRepeat *repeat = map_repeat(drafter->map, i);
    guint first = drafter->drawn_as[repeat->first];
    if (ids_contain(drafter->opened, i) || first >= scene->n_boxes)
      continue;
    g_autofree char *title = g_strdup_printf("%u times", repeat->count);
    Region region = {.title = scene_keep_text(scene, title),
                     .colour = theme_get(FALSE)->accent,
                     .parent = scene->boxes[first].region};
    for (guint32 at = repeat->first;
         at < repeat->first + repeat->length && drafter->drawn_as[at] < scene->n_boxes; at++) {
      scene->boxes[drafter->drawn_as[at]].stacked = TRUE;
      scene->boxes[drafter->drawn_as[at]].region = scene->n_regions;
    }
    scene->regions[scene->n_regions++] = region;
  }
}

Scene *scene_of_map(const KernelMap *map, const GArray *totals, const GArray *opened) {
  g_autoptr(Scene) scene = scene_new();
  g_autofree guint *drawn_as = g_new(guint, map->boxes->len);
  g_autoptr(GArray) rows = g_array_sized_new(FALSE, FALSE, sizeof(Row), 8);
  g_autoptr(GArray) ports = g_array_sized_new(FALSE, FALSE, sizeof(Port), 4);
  g_autofree int *ranks = g_new0(int, map->boxes->len);
  Drafter drafter = {map, totals, opened, 0, scene, drawn_as, ranks, rows, ports};
  for (guint i = 0; i < totals->len; i++)
    drafter.total_time += g_array_index(totals, KernelTotals, i).nanoseconds;
  scene->n_nodes = number_boxes(&drafter);
  scene->n_boxes = MIN(scene->n_nodes, MAX_MAP_BOXES);
  if (scene->n_boxes == 0)
    return g_steal_pointer(&scene);
  scene->boxes = arena_array(scene->arena, Box, scene->n_boxes);
  scene->focus = 0;
  scene->is_overview = TRUE;
  draft_boxes(&drafter);
  frame_repeats(&drafter);
  layout_scene_in_ranks(scene, ranks);
  g_autofree char *notice =
      g_strdup_printf("Showing the first %u calls of %u. The list has every kernel", scene->n_boxes,
                      scene->n_nodes);
  scene->notice = scene->n_boxes < scene->n_nodes ? scene_keep_text(scene, notice) : NULL;
  return g_steal_pointer(&scene);
}
