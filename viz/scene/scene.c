#include "viz/scene/scene.h"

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
