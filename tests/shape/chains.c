/* Random chains of movement ops, against brute force. */
#include "core/eval/eval.h"
#include "core/ir/build.h"
#include "tests/shape/model.h"
#include "tests/support/test.h"

static void draw_chain(Model *model, GRand *random, Store *store, OpSet ops) {
  gint64 shape[MODEL_RANK];
  guint rank = (guint)g_rand_int_range(random, 1, MODEL_RANK);
  for (guint axis = 0; axis < rank; axis++)
    shape[axis] = g_rand_int_range(random, 1, 7);
  model_start(model, store, rank, shape);
  for (gint moves = g_rand_int_range(random, 1, 10); moves > 0; moves--)
    model_move(model, random, ops);
}

static void for_random_chains(guint rounds, OpSet ops,
                              void (*check)(const Model *, const ShapeTracker *)) {
  g_autoptr(GRand) random = test_random();
  for (guint round = 0; round < test_rounds(rounds); round++) {
    g_autoptr(Store) store = store_new();
    Model model;
    draw_chain(&model, random, store, ops);
    g_autoptr(ShapeTracker) tracker = tracker_of(store, model.node, NULL);
    check(&model, tracker);
  }
}

static void check_places(const Model *model, const ShapeTracker *tracker) {
  g_autoptr(ShapeTracker) reread =
      tracker_of(model->store, tracker_apply(tracker, model->base), NULL);
  for (gint64 i = 0; i < model_count(model); i++) {
    g_assert_cmpint(tracker_place(tracker, i), ==, model->places[i]);
    g_assert_cmpint(tracker_place(reread, i), ==, model->places[i]);
    g_assert_true(model->places[i] < tracker_real_size(tracker));
  }
}

TEST("/shape/chains/merging") {
  for_random_chains(6000, OPS_MOVEMENT, check_places);
}

static void check_strides(const Model *model, const ShapeTracker *tracker) {
  AxisStride steps[MAX_RANK];
  tracker_real_strides(tracker, steps);
  gint64 distance = 1;
  for (guint axis = model->rank; axis-- > 0; distance *= model->shape[axis])
    for (gint64 i = 0; i < model_count(model); i++) {
      if (i / distance % model->shape[axis] == 0)
        continue;
      gint64 from = model->places[i - distance];
      gint64 to = model->places[i];
      g_assert_true(steps[axis].is_masked || (from == PADDING) == (to == PADDING));
      if (steps[axis].is_regular && from != PADDING && to != PADDING)
        g_assert_cmpint(to - from, ==, steps[axis].stride.value);
    }
}

TEST("/shape/chains/real_strides") {
  for_random_chains(5000, OPS_MOVEMENT, check_strides);
}

static void check_inverse(const Model *model, const ShapeTracker *tracker) {
  g_autoptr(ShapeTracker) inverse = tracker_inverse_of(model->store, model->node, NULL);
  g_assert_nonnull(inverse);
  gint64 n_read = 0;
  for (gint64 i = 0; i < model_count(model); i++)
    if (model->places[i] != PADDING) {
      g_assert_cmpint(tracker_place(inverse, model->places[i]), ==, i);
      n_read++;
    }
  for (gint64 i = 0; i < shape_count(model->store, model->base->shape).value; i++)
    n_read -= tracker_place(inverse, i) != PADDING;
  g_assert_cmpint(n_read, ==, 0);
}

TEST("/shape/chains/inversion") {
  for_random_chains(4000, OPS_MOVEMENT & ~OPS(EXPAND), check_inverse);
}

/* Index arithmetic, op by op, down to the base */

static Value index_value(Node *leaf, guint lane, gpointer indices) {
  return (Value){.i = ((gint64 *)indices)[leaf->arg[0]]};
}

static void check_indices(const Model *model, const ShapeTracker *tracker) {
  Store *store = model->store;
  Node *indices[MAX_RANK];
  for (guint axis = 0; axis < model->rank; axis++)
    indices[axis] = build_range(store, build_size(store, model->shape[axis]), axis, AXIS_LOOP);
  Node *gate = build_bool(store, TRUE);
  for (Node *node = model->node; node != model->base; node = node->src[0]) {
    View view = view_of(store, node);
    Node *mask = view_mask(store, &view, indices);
    Node *below[MAX_RANK];
    view_source_indices(store, &view, node->src[0]->shape, indices, below);
    gate = mask != NULL ? build_binary(store, OP_AND, gate, mask) : gate;
    memcpy(indices, below, node->src[0]->shape->rank * sizeof *below);
  }
  View whole = view_contiguous(store, model->base->shape);
  Node *place =
      build_where(store, gate, view_position(store, &whole, indices), build_size(store, PADDING));
  for (gint64 i = 0; i < model_count(model); i++) {
    gint64 at[MODEL_RANK];
    gint64 rest = i;
    for (guint axis = model->rank; axis-- > 0; rest /= model->shape[axis])
      at[axis] = rest % model->shape[axis];
    g_assert_cmpint(eval_expression(place, 0, index_value, at, NULL).i, ==, model->places[i]);
  }
}

TEST("/shape/chains/indices") {
  for_random_chains(1000, OPS_MOVEMENT, check_indices);
}
