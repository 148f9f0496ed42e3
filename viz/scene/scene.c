#include "viz/scene/scene.h"

#include <math.h>

#include "viz/scene/escape.h"

Scene *scene_new(void) {
  Scene *scene = g_atomic_rc_box_new0(Scene);
  scene->focus = NO_INDEX;
  scene->arena = arena_new();
  return scene;
}

Scene *scene_ref(Scene *scene) {
  return g_atomic_rc_box_acquire(scene);
}

static void clear_scene(gpointer scene) {
  arena_free(((Scene *)scene)->arena);
}

void scene_unref(Scene *scene) {
  g_atomic_rc_box_release_full(scene, clear_scene);
}

const char *scene_keep_text(Scene *scene, const char *text) {
  g_autoptr(GString) printable = g_string_new(NULL);
  append_printable(printable, text);
  return arena_strndup(scene->arena, printable->str, printable->len);
}

guint scene_find_box(const Scene *scene, TraceId node) {
  for (guint i = 0; i < scene->n_boxes; i++)
    if (scene->boxes[i].node == node)
      return i;
  return NO_INDEX;
}

guint scene_box_at(const Scene *scene, Point point) {
  for (guint i = 0; i < scene->n_boxes; i++)
    if (rect_holds(scene->boxes[i].rect, point))
      return i;
  return NO_INDEX;
}

Rect box_row_rect(const Box *box, guint row) {
  return (Rect){box->rect.x, box->rect.y + HEADER_HEIGHT + 2 + row * ROW_HEIGHT, box->rect.width,
                ROW_HEIGHT};
}

const Row *box_row_at(const Box *box, Point point) {
  for (guint i = 0; i < box->n_rows; i++)
    if (rect_holds(box_row_rect(box, i), point))
      return &box->rows[i];
  return NULL;
}

guint character_columns(gunichar character) {
  if (character < 0x80)
    return 1;
  return g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
}

guint text_columns(const char *text) {
  guint columns = 0;
  for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at))
    columns += character_columns(g_utf8_get_char(at));
  return columns;
}

static gdouble header_width(const Box *box) {
  return (box->mark != MARK_NONE ? BADGE_WIDTH : 0) + CELL_WIDTH * (text_columns(box->op) + 1) +
         SMALL_CELL_WIDTH * text_columns(box->details);
}

void box_measure(Box *box) {
  guint columns = 0;
  gdouble ports = 0;
  for (guint i = 0; i < box->n_rows; i++) {
    const Row *row = &box->rows[i];
    columns = MAX(columns, text_columns(row->text) + (row_is_stub(row) ? 2 : 0));
    if (*row->key != '\0')
      box->key_columns = MAX(box->key_columns, text_columns(row->key) + 1);
  }
  for (guint i = 0; i < box->n_ports; i++)
    ports += port_width(&box->ports[i]);
  gdouble rows = SMALL_CELL_WIDTH * box->key_columns + CELL_WIDTH * columns;
  box->rect.width = 2 * BOX_PADDING + MAX(header_width(box), MAX(rows, ports));
  box->rect.height = HEADER_HEIGHT + (box->n_rows > 0 ? 5 + box->n_rows * ROW_HEIGHT : 0);
}

static gdouble distance_to_segment(Point point, Point from, Point to) {
  Point way = {to.x - from.x, to.y - from.y}, offset = {point.x - from.x, point.y - from.y};
  gdouble along = (offset.x * way.x + offset.y * way.y) / MAX(way.x * way.x + way.y * way.y, 1);
  return hypot(offset.x - CLAMP(along, 0, 1) * way.x, offset.y - CLAMP(along, 0, 1) * way.y);
}

/* Its curve is taken for straight. */
static gdouble distance_to_wire(Point point, const Wire *wire) {
  Point top = {wire->from.x, wire->bend_top}, bottom = {wire->to.x, wire->bend_bottom};
  return fmin(distance_to_segment(point, top, bottom),
              fmin(distance_to_segment(point, wire->from, top),
                   distance_to_segment(point, bottom, wire->to)));
}

TraceId scene_wire_at(const Scene *scene, Point point, gdouble reach) {
  TraceId nearest = TRACE_NONE;
  for (guint end = 0; end < scene->n_wires; end++) {
    TraceId node = scene->wires[end].node;
    for (guint at = end; at != NO_INDEX && node != TRACE_NONE; at = scene->wires[at].previous) {
      gdouble distance = distance_to_wire(point, &scene->wires[at]);
      nearest = distance < reach ? node : nearest;
      reach = MIN(reach, distance);
    }
  }
  return nearest;
}

const char *text_fitting_end(const char *text, guint columns) {
  for (guint used = 0; *text != '\0'; text = g_utf8_next_char(text)) {
    used += MAX(1, character_columns(g_utf8_get_char(text)));
    if (used > columns)
      break;
  }
  return text;
}

char *text_shortened(const char *text, guint columns) {
  if (*text_fitting_end(text, columns) == '\0')
    return g_strdup(text);
  g_autofree char *start =
      g_strndup(text, (gsize)(text_fitting_end(text, MAX(columns, 1) - 1) - text));
  return g_strconcat(start, "…", NULL);
}

const char *scene_keep_shortened(Scene *scene, const char *text, guint columns) {
  g_autofree char *shortened = text_shortened(text, columns);
  return scene_keep_text(scene, shortened);
}
