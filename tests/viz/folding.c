#include "core/dialect/runs.h"
#include "tests/viz/fixtures.h"
#include "viz/compose/argument_text.h"
#include "viz/compose/focus.h"

#define assert_rows(box, expected)         \
  G_STMT_START {                           \
    g_autofree char *rows = box_text(box); \
    g_assert_cmpstr(rows, ==, expected);   \
  }                                        \
  G_STMT_END

/* for L0 < 8: for L1 < 4: data0[L0 * 4 + L1 * 1] = 1.5 */
typedef struct {
  TraceId root, offset, times_one, inner;
} Fill;

static Fill add_fill(Trace *trace) {
  TraceId outer = make_range_node(trace, 0, 8), inner = make_range_node(trace, 1, 4);
  TraceId times_one = NODE(trace, "MUL", "index", NULL, inner, make_constant_node(trace, 1));
  TraceId row = NODE(trace, "MUL", "index", NULL, outer, make_constant_node(trace, 4));
  TraceId offset = NODE(trace, "ADD", "index", NULL, row, times_one);
  TraceId buffer = make_leaf_node(trace, "DEFINE_GLOBAL", "global<float32>", "slot=0 size=32");
  TraceId address = NODE(trace, "INDEX", "global<float32>", NULL, buffer, offset);
  TraceId value = make_leaf_node(trace, "CONST", "float32", "1.5");
  TraceId store = NODE(trace, "STORE", "void", NULL, address, value);
  TraceId end = NODE(trace, "END", "void", NULL, store, outer, inner);
  return (Fill){NODE(trace, "SINK", "void", NULL, end), offset, times_one, inner};
}

TEST("/viz/folding/constants-and-indices-become-text") {
  g_autoptr(Trace) trace = trace_new("uopviz");
  g_autoptr(Worker) worker = layout_worker();
  finish_idle(trace, add_fill(trace).root);
  g_autoptr(Scene) scene = scene_for(trace, worker, request_for(0, TRUE));
  g_assert_cmpuint(scene->n_boxes, ==, 4);
  assert_rows(box_with_op(scene, "INDEX"), "0|data0\n1|L0 * 4 + L1 * 1\n");
  assert_rows(box_with_op(scene, "STORE"), "1|1.5\n");
  g_assert_cmpstr(box_with_op(scene, "STORE")->ports[0].key, ==, "0");
  g_assert_cmpuint(scene->n_regions, ==, 1);
  g_assert_cmpstr(scene->regions[0].title, ==, "L0<8 L1<4");
  g_assert_cmpuint(box_with_op(scene, "STORE")->region, ==, 0);
  g_assert_cmpuint(box_with_op(scene, "END")->region, ==, NO_INDEX);
}

TEST("/viz/folding/an-unknown-producer-is-drawn") {
  g_autoptr(Trace) trace = trace_new("another");
  g_autoptr(Worker) worker = layout_worker();
  finish_idle(trace, NODE(trace, "MODULE", "void", NULL, add_fill(trace).root));
  g_autoptr(Scene) scene = scene_for(trace, worker, request_for(0, TRUE));
  g_assert_cmpint(box_with_op(scene, "MODULE")->family, ==, FAMILY_OTHER);
  g_assert_cmpstr(scene->regions[0].title, ==, "L0<8 L1<4");
  assert_tidy(scene);
}

TEST("/viz/folding/a-change-in-an-index-is-unfolded-and-marked") {
  g_autoptr(Trace) trace = trace_new("uopviz");
  g_autoptr(Worker) worker = layout_worker();
  Fill fill = add_fill(trace);
  finish_with_firing(trace, fill.root, fill.times_one, fill.inner);
  SceneRequest request = request_for(1, FALSE);
  g_autoptr(Scene) after = scene_for(trace, worker, request);
  g_assert_cmpuint(after->boxes[after->focus].node, ==, fill.inner);
  g_assert_cmpint(after->boxes[after->focus].mark, ==, MARK_RESULT);
  assert_rows(&after->boxes[after->focus], "|id=1 axis=loop\n=|L1\n|4\nwas|L1 * 1\n");
  assert_rows(box_with_op(after, "ADD"), "0|L0 * 4\n=|L0 * 4 + L1\n");
  g_assert_cmpint(box_with_op(after, "ADD")->mark, ==, MARK_NONE);
  g_assert_cmpuint(box_with_op(after, "ADD")->twin, ==, fill.offset);

  request.moment = MOMENT_BEFORE_STEP;
  g_autoptr(Scene) before = scene_for(trace, worker, request);
  g_assert_cmpint(before->boxes[before->focus].mark, ==, MARK_MATCHED);
  assert_rows(&before->boxes[before->focus], "0|L1\n1|1\n=|L1 * 1\nto|L1\n");
  g_assert_cmpint(before->boxes[before->focus].rows[1].mark, ==, MARK_REMOVED);
}

TEST("/viz/folding/a-pass-marks-what-it-replaced-but-not-what-it-rebuilt") {
  g_autoptr(Trace) trace = trace_new("uopviz");
  g_autoptr(Worker) worker = layout_worker();
  TraceId x = make_buffer_node(trace, 0), old = NODE(trace, "SIN", "float32", NULL, x);
  TraceId root = NODE(trace, "SINK", "void", NULL, NODE(trace, "SQRT", "float32", NULL, old));
  finish_with_firing(trace, root, old, NODE(trace, "EXP2", "float32", NULL, x));
  SceneRequest request = request_for(0, TRUE);
  request.moment = MOMENT_AFTER_PASS;
  g_autoptr(Scene) after = scene_for(trace, worker, request);
  request.moment = MOMENT_BEFORE_PASS;
  g_autoptr(Scene) before = scene_for(trace, worker, request);
  g_assert_cmpint(box_with_op(after, "EXP2")->mark, ==, MARK_ADDED);
  g_assert_cmpint(box_with_op(after, "SQRT")->mark, ==, MARK_NONE);
  g_assert_cmpint(box_with_op(before, "SIN")->mark, ==, MARK_REMOVED);
  g_assert_cmpint(box_with_op(before, "BUFFER")->mark, ==, MARK_NONE);
}

static TraceId add_lanes(Trace *trace, TraceId lanes[8]) {
  TraceId vector = make_chain(trace, 0, 1);
  for (guint i = 0; i < 8; i++) {
    g_autofree char *lane = g_strdup_printf("(%u)", i);
    lanes[i] = NODE(trace, "SQRT", "float32", NULL, NODE(trace, "GEP", "float32", lane, vector));
  }
  return trace_add_node(trace, &(TraceNode){"VECTORIZE", "float32x8", NULL, 8, lanes});
}

TEST("/viz/folding/lanes-that-are-alike-are-drawn-once-until-opened") {
  g_autoptr(Trace) trace = trace_new("uopviz");
  g_autoptr(Worker) worker = layout_worker();
  TraceId lanes[8];
  finish_idle(trace, add_lanes(trace, lanes));
  SceneRequest request = request_for(0, TRUE);
  request.selection = lanes[5];
  g_autoptr(Scene) folded = scene_for(trace, worker, request);
  const Box *vector = box_with_op(folded, "VECTORIZE");
  g_assert_cmpuint(count_boxes(folded, "SQRT"), ==, 1);
  g_assert_cmpuint(box_with_op(folded, "SQRT")->node, ==, lanes[5]);
  g_assert_true(box_with_op(folded, "SQRT")->stacked);
  g_assert_cmpstr(vector->ports[0].key, ==, "0-7");
  assert_rows(vector, "|7 more alike\n");

  Opening opening = opening_of_row(&vector->rows[0]);
  request.openings = &opening;
  request.n_openings = 1;
  g_autoptr(Scene) opened = scene_for(trace, worker, request);
  g_assert_cmpuint(count_boxes(opened, "SQRT"), ==, 8);
}

TEST("/viz/folding/a-linear-root-has-one-wire") {
  g_autoptr(Trace) trace = trace_new("uopviz");
  g_autoptr(Worker) worker = layout_worker();
  g_autoptr(GArray) order = trace_toposort(trace, add_fill(trace).root);
  TraceNode linear = {"LINEAR", "void", NULL, order->len, &g_array_index(order, TraceId, 0)};
  finish_idle(trace, trace_add_node(trace, &linear));
  g_autoptr(Scene) scene = scene_for(trace, worker, request_for(0, TRUE));
  g_assert_cmpuint(box_with_op(scene, "LINEAR")->n_ports, ==, 1);
  g_assert_cmpuint(box_with_op(scene, "LINEAR")->region, ==, NO_INDEX);
  g_assert_cmpuint(scene->n_boxes, ==, 5);
}

TEST("/viz/folding/a-view-is-a-table") {
  g_autoptr(Trace) trace = trace_new("uopviz");
  g_autoptr(Worker) worker = layout_worker();
  TraceId x = make_buffer_node(trace, 0);
  finish_idle(trace,
              NODE(trace, "VIEW", "float32",
                   "offset=-33 shape=(3,34,34) strides=(1024,32,1) from=(0,1,1) to=(3,33,33)", x));
  g_autoptr(Scene) scene = scene_for(trace, worker, request_for(0, TRUE));
  assert_rows(box_with_op(scene, "VIEW"), "shape|   3   34   34\n"
                                          "strides|1024   32    1\n"
                                          "mask|   : 1:33 1:33\n"
                                          "offset|-33\n");
}

TEST("/viz/folding/runs-of-lanes-are-shortened") {
  static const char *const CASES[][2] = {{"(0,1,2,3,4,7,7,7,7,2,3)", "(0..4,7×4,2,3)"},
                                         {"(-2,-1,0,1)", "(-2..1)"},
                                         {"(1.5,1.5,1.5,1.5)", "(1.5,1.5,1.5,1.5)"},
                                         {"(0,1,2,3) tag=1", "(0,1,2,3) tag=1"},
                                         {"()", "()"}};
  for (guint i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_autofree char *text = shorten_runs(CASES[i][0]);
    g_assert_cmpstr(text, ==, CASES[i][1]);
  }
}

TEST("/viz/folding/unknown-ops-and-odd-text-are-drawn-as-they-are") {
  g_autoptr(Trace) trace = trace_new("tinygrad");
  g_autoptr(Worker) worker = layout_worker();
  g_autofree char *endless = g_strnfill(100000, 'x');
  TraceId view = make_leaf_node(trace, "VIEW", "?", "shape=((( strides=");
  TraceId wide = NODE(trace, "RANGE", "", endless, make_leaf_node(trace, "END", endless, NULL));
  finish_idle(trace, NODE(trace, "FROBNICATE", "thing", "two\nlines \033[31m 变量", view, wide));
  g_autoptr(Scene) scene = scene_for(trace, worker, request_for(0, TRUE));
  assert_rows(box_with_op(scene, "FROBNICATE"), "|two lines ?[31m 变量\n");
  g_assert_cmpfloat(scene->width, <, 1000);
}

TEST("/viz/folding/notes-go-under-their-nodes") {
  g_autoptr(Trace) trace = trace_new("uopviz");
  g_autoptr(Worker) worker = layout_worker();
  TraceId root = make_chain(trace, 0, 1);
  finish_idle(trace, root);
  g_autoptr(GHashTable) notes = g_hash_table_new(NULL, NULL);
  g_hash_table_insert(notes, GUINT_TO_POINTER(root), "0.84");
  SceneRequest request = request_for(0, FALSE);
  request.notes = notes;
  g_autoptr(Scene) scene = scene_for(trace, worker, request);
  assert_rows(box_with_op(scene, "SIN"), "|0.84\n");
}

/* Stores the first element of its second buffer, negated, in that of its first. */
static TraceId add_negating_call(Trace *trace, TraceId to, TraceId from) {
  TraceId elements[2], zero = make_constant_node(trace, 0);
  for (guint slot = 0; slot < 2; slot++) {
    g_autofree char *arg = g_strdup_printf("slot=%u space=global", slot);
    elements[slot] = NODE(trace, "INDEX", "float32", NULL,
                          NODE(trace, "PARAM", "float32", arg, make_constant_node(trace, 1)), zero);
  }
  TraceId value = NODE(trace, "NEG", "float32", NULL, elements[1]);
  TraceId body = NODE(trace, "SINK", "void", "KernelInfo(name=\"test\")",
                      NODE(trace, "STORE", "void", NULL, elements[0], value));
  return NODE(trace, "AFTER", "float32", NULL, to,
              NODE(trace, "CALL", "void", "CallInfo(None)", body, to, from));
}

TEST("/viz/folding/each-of-several-calls-says-what-it-computes") {
  g_autoptr(Trace) trace = trace_new("tinygrad");
  g_autoptr(Worker) worker = layout_worker();
  TraceId value = make_buffer_node(trace, 0);
  for (guint i = 1; i <= 2; i++)
    value = add_negating_call(trace, make_buffer_node(trace, i), value);
  finish_idle(trace, NODE(trace, "SINK", "void", NULL, value));
  g_autoptr(Scene) scene = scene_for(trace, worker, request_for(0, TRUE));
  g_assert_cmpuint(count_boxes(scene, "STORE"), ==, 0);
  assert_rows(box_with_op(scene, "CALL"), "|kernel\n0|neg(in2)\n");
  g_assert_cmpstr(box_with_op(scene, "CALL")->name, ==, "kernel");
}

/* The neighbourhood */

static const Row *first_stub(const Scene *scene) {
  for (guint i = 0; i < scene->n_boxes; i++)
    for (guint j = 0; j < scene->boxes[i].n_rows; j++)
      if (row_is_stub(&scene->boxes[i].rows[j]))
        return &scene->boxes[i].rows[j];
  return NULL;
}

TEST("/viz/focus/every-stub-opens-until-the-whole-graph-is-there") {
  g_autoptr(Trace) trace = trace_new("uopviz");
  g_autoptr(Worker) worker = layout_worker();
  TraceId chains[12], middle = make_chain(trace, 0, 20);
  for (guint i = 0; i < G_N_ELEMENTS(chains); i++)
    chains[i] = NODE(trace, "ADD", "float32", NULL, middle, make_chain(trace, i + 1, i % 3));
  TraceId root = trace_add_node(trace, &(TraceNode){"SINK", "void", NULL, 12, chains});
  finish_with_firing(trace, root, middle, NODE(trace, "SQRT", "float32", NULL, middle - 1));
  g_autoptr(GArray) openings = g_array_new(FALSE, FALSE, sizeof(Opening));
  SceneRequest request = request_for(1, FALSE);
  g_autoptr(Scene) scene = scene_for(trace, worker, request);
  g_assert_cmpuint(scene->n_boxes, <=, FOCUS_BOXES);
  for (const Row *stub; (stub = first_stub(scene)) != NULL;) {
    Opening opening = opening_of_row(stub);
    g_array_append_val(openings, opening);
    request.openings = &g_array_index(openings, Opening, 0);
    request.n_openings = openings->len;
    g_autoptr(Scene) earlier = scene;
    scene = scene_for(trace, worker, request);
    g_assert_cmpuint(scene->n_boxes, >, earlier->n_boxes);
    for (guint i = 0; i < earlier->n_boxes; i++)
      g_assert_cmpuint(scene_find_box(scene, earlier->boxes[i].node), !=, NO_INDEX);
  }
  g_assert_cmpuint(scene->n_boxes, ==, scene->n_nodes);
}

TEST("/viz/focus/unfolding-text-pushes-nothing-out") {
  g_autoptr(Trace) trace = trace_new("uopviz");
  g_autoptr(Worker) worker = layout_worker();
  TraceId three = make_constant_node(trace, 3);
  finish_idle(trace, NODE(trace, "MUL", "float32", NULL, make_chain(trace, 0, 50), three));
  SceneRequest request = request_for(0, FALSE);
  request.openings = &(Opening){three, OPEN_NODE};
  request.n_openings = 1;
  g_autoptr(Scene) scene = scene_for(trace, worker, request);
  g_assert_cmpuint(scene_find_box(scene, three), !=, NO_INDEX);
  g_assert_cmpuint(scene->n_boxes, ==, FOCUS_BOXES + 1);
}

TEST("/viz/focus/a-distant-selection-is-shown-beside-the-change") {
  g_autoptr(Trace) trace = trace_new("uopviz");
  g_autoptr(Worker) worker = layout_worker();
  finish_idle(trace, make_chain(trace, 0, 50000));
  SceneRequest request = request_for(0, FALSE);
  request.selection = 100;
  g_autoptr(Scene) scene = scene_for(trace, worker, request);
  g_assert_cmpuint(scene_find_box(scene, 100), !=, NO_INDEX);
  g_assert_cmpuint(scene->boxes[scene->focus].node, ==, 50000);
  g_assert_cmpuint(scene->n_boxes, <, 2 * FOCUS_BOXES);
}
