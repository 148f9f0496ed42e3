#include "tests/viz/fixtures.h"

#include "core/base/file.h"
#include "tests/support/kernel.h"

TraceId make_leaf_node(Trace *trace, const char *op, const char *dtype, const char *arg) {
  return trace_add_node(trace, &(TraceNode){op, dtype, arg});
}

TraceId make_constant_node(Trace *trace, int value) {
  g_autofree char *arg = g_strdup_printf("%d", value);
  return make_leaf_node(trace, "CONST", "index", arg);
}

TraceId make_buffer_node(Trace *trace, guint number) {
  g_autofree char *arg = g_strdup_printf("name=\"t%u\" slot=%u shape=(4)", number, number);
  return make_leaf_node(trace, "BUFFER", "float32", arg);
}

TraceId make_range_node(Trace *trace, guint id, int count) {
  g_autofree char *arg = g_strdup_printf("id=%u axis=loop", id);
  return NODE(trace, "RANGE", "index", arg, make_constant_node(trace, count));
}

TraceId make_chain(Trace *trace, guint number, guint length) {
  TraceId last = make_buffer_node(trace, number);
  for (guint i = 0; i < length; i++)
    last = NODE(trace, "SIN", "float32", NULL, last);
  return last;
}

void finish_with_firing(Trace *trace, TraceId root, TraceId before, TraceId after) {
  guint32 rule = trace_add_rule(trace, &(TraceRule){"the_rule", "some.rules", 7, "", ""});
  trace_begin_group(trace, "kernel", 0);
  trace_begin_pass(trace, "the_pass", "", ORDER_POST, root);
  if (before != TRACE_NONE)
    trace_add_firing(trace, rule, before, after);
  trace_finish(trace);
}

void finish_idle(Trace *trace, TraceId root) {
  finish_with_firing(trace, root, TRACE_NONE, TRACE_NONE);
}

Trace *example_trace(const char *name) {
  g_autofree char *path = g_strdup_printf("examples/%s.uop", name);
  g_autoptr(GBytes) kernel = data_file_read(path);
  g_autoptr(Compilation) compilation = test_compile(g_bytes_get_data(kernel, NULL), "--opt auto");
  return trace_ref(compilation->trace);
}

Worker *layout_worker(void) {
  return worker_new((const char *const[]){test_program(), "--worker=layout", NULL});
}

SceneRequest request_for(guint32 step, gboolean whole) {
  return (SceneRequest){.step = step, .whole = whole, .selection = TRACE_NONE};
}

Scene *scene_for(Trace *trace, Worker *worker, SceneRequest request) {
  Scene *scene = scene_compose(trace, &request, worker, NULL);
  g_assert_cmpstr(scene->notice, ==, NULL);
  assert_tidy(scene);
  return scene;
}

const Box *box_with_op(const Scene *scene, const char *op) {
  for (guint i = 0; i < scene->n_boxes; i++)
    if (g_str_equal(scene->boxes[i].op, op))
      return &scene->boxes[i];
  g_error("no box is a %s", op);
}

guint count_boxes(const Scene *scene, const char *op) {
  guint count = 0;
  for (guint i = 0; i < scene->n_boxes; i++)
    count += g_str_equal(scene->boxes[i].op, op);
  return count;
}

char *box_text(const Box *box) {
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < box->n_rows; i++)
    g_string_append_printf(text, "%s|%s\n", box->rows[i].key, box->rows[i].text);
  return g_string_free(text, FALSE);
}

/* Tidiness */

static gboolean encloses(Rect outer, Rect inner) {
  Rect both = rect_union(outer, inner);
  return both.width <= outer.width + 1 && both.height <= outer.height + 1;
}

static gboolean is_within(const Scene *scene, guint inner, guint outer) {
  while (inner != NO_INDEX && inner != outer)
    inner = scene->regions[inner].parent;
  return inner == outer;
}

static void assert_box_tidy(const Scene *scene, guint index) {
  const Box *box = &scene->boxes[index];
  g_assert_true(encloses((Rect){0, 0, scene->width, scene->height}, box->rect));
  for (guint i = 0; i < index; i++)
    g_assert_false(rects_overlap(rect_grown(box->rect, 4), scene->boxes[i].rect));
  for (guint i = 0; i < box->n_rows; i++) {
    g_assert_true(encloses(box->rect, box_row_rect(box, i)));
    g_assert_cmpfloat(box->key_columns * SMALL_CELL_WIDTH +
                          text_columns(box->rows[i].text) * CELL_WIDTH,
                      <, box->rect.width);
  }
  for (guint i = 0; i < scene->n_regions; i++) {
    if (is_within(scene, box->region, i))
      g_assert_true(encloses(scene->regions[i].rect, box->rect));
    else
      g_assert_false(rects_overlap(scene->regions[i].rect, box->rect));
  }
}

static void assert_wire_tidy(const Scene *scene, const Wire *wire) {
  g_assert_true(wire->from.y <= wire->bend_top && wire->bend_top < wire->bend_bottom &&
                wire->bend_bottom < wire->to.y);
  Rect parts[] = {
      {wire->from.x, wire->from.y, 1, wire->bend_top - wire->from.y},
      rect_union((Rect){wire->from.x, wire->bend_top}, (Rect){wire->to.x, wire->bend_bottom, 1}),
      {wire->to.x, wire->bend_bottom, 1, wire->to.y - wire->bend_bottom}};
  for (guint i = 0; i < scene->n_boxes; i++)
    for (guint j = 0; j < G_N_ELEMENTS(parts); j++)
      g_assert_false(rects_overlap(parts[j], scene->boxes[i].rect));
  if (wire->user != NO_INDEX)
    g_assert_true(rect_holds(scene->boxes[wire->user].rect, wire->to));
  if (wire->previous != NO_INDEX)
    g_assert_cmpmem(&wire->from, sizeof(Point), &scene->wires[wire->previous].to, sizeof(Point));
  else
    g_assert_true(
        rect_holds(scene->boxes[wire->source].rect, (Point){wire->from.x, wire->from.y - 1}));
}

static void assert_region_tidy(const Scene *scene, guint index) {
  const Region *region = &scene->regions[index];
  g_assert_cmpfloat(region_title_width(region), <=, region->rect.width);
  for (guint i = 0; i < index; i++) {
    if (is_within(scene, index, i))
      g_assert_true(encloses(scene->regions[i].rect, rect_grown(region->rect, 4)));
    else
      g_assert_false(rects_overlap(scene->regions[i].rect, region->rect));
  }
}

void assert_tidy(const Scene *scene) {
  for (guint i = 0; i < scene->n_boxes; i++)
    assert_box_tidy(scene, i);
  for (guint i = 0; i < scene->n_wires; i++)
    assert_wire_tidy(scene, &scene->wires[i]);
  for (guint i = 0; i < scene->n_regions; i++)
    assert_region_tidy(scene, i);
}
