/* What merging must find, beyond being right. */
#include "core/ir/build.h"
#include "core/ir/graph.h"
#include "tests/shape/model.h"
#include "tests/support/test.h"

#define SIZES(...) ((const gint64[]){__VA_ARGS__})

static guint count_views(const Model *model) {
  g_autoptr(ShapeTracker) tracker = tracker_of(model->store, model->node, NULL);
  return tracker->views->len;
}

TEST("/shape/views/reshape") {
  g_autoptr(Store) store = store_new();
  Model model;
  model_start(&model, store, 3, SIZES(2, 3, 4));
  model_apply(&model, OP_PERMUTE, 3, SIZES(4, 2, 3), SIZES(2, 0, 1));
  model_apply(&model, OP_RESHAPE, 3, SIZES(2, 2, 6), NULL);
  g_assert_cmpuint(count_views(&model), ==, 1);
  model_apply(&model, OP_RESHAPE, 1, SIZES(24), NULL);
  g_assert_cmpuint(count_views(&model), ==, 2);
  model_apply(&model, OP_RESHAPE, 2, SIZES(4, 6), NULL);
  g_assert_cmpuint(count_views(&model), ==, 1);
}

TEST("/shape/views/reshape_masks") {
  g_autoptr(Store) store = store_new();
  Model model;
  model_start(&model, store, 1, SIZES(6));
  model_apply(&model, OP_PAD, 1, SIZES(12), SIZES(3));
  model_apply(&model, OP_RESHAPE, 2, SIZES(4, 3), NULL);
  g_assert_cmpuint(count_views(&model), ==, 1);
  model_apply(&model, OP_RESHAPE, 2, SIZES(3, 4), NULL);
  g_assert_cmpuint(count_views(&model), ==, 2);

  model_start(&model, store, 2, SIZES(1, 2));
  model_apply(&model, OP_PAD, 2, SIZES(3, 4), SIZES(1, 1));
  model_apply(&model, OP_RESHAPE, 1, SIZES(12), NULL);
  g_assert_cmpuint(count_views(&model), ==, 1);
}

TEST("/shape/views/strides_through_two_views") {
  g_autoptr(Store) store = store_new();
  Model model;
  model_start(&model, store, 3, SIZES(2, 3, 4));
  model_apply(&model, OP_PERMUTE, 3, SIZES(3, 2, 4), SIZES(1, 0, 2));
  model_apply(&model, OP_RESHAPE, 2, SIZES(6, 4), NULL);
  model_apply(&model, OP_PAD, 2, SIZES(7, 4), SIZES(1, 0));
  g_autoptr(ShapeTracker) tracker = tracker_of(store, model.node, NULL);
  AxisStride steps[MAX_RANK];
  tracker_real_strides(tracker, steps);
  g_assert_true(!steps[0].is_regular && steps[0].is_masked && !steps[1].is_masked);
  g_assert_true(steps[1].is_regular && dim_is(steps[1].stride, 1));
}

TEST("/shape/views/real_size") {
  g_autoptr(Store) store = store_new();
  Model model;
  model_start(&model, store, 2, SIZES(4, 5));
  model_apply(&model, OP_SHRINK, 2, SIZES(2, 3), SIZES(0, 1));
  model_apply(&model, OP_PAD, 2, SIZES(9, 9), SIZES(1, 1));
  g_autoptr(ShapeTracker) tracker = tracker_of(store, model.node, NULL);
  g_assert_cmpint((gint64)tracker_real_size(tracker), ==, 9);
}

TEST("/shape/views/broadcast_has_no_inverse") {
  g_autoptr(Store) store = store_new();
  Model model;
  model_start(&model, store, 2, SIZES(1, 5));
  model_apply(&model, OP_EXPAND, 2, SIZES(2, 5), NULL);
  g_assert_null(tracker_inverse_of(store, model.node, NULL));
}

/* `a[:, :n].T.reshape(n, 2, 2)` is one view for every n, and substitution fixes n in it. */
TEST("/shape/views/symbolic") {
  g_autoptr(Store) store = store_new();
  Model model;
  model_start(&model, store, 2, SIZES(4, 6));
  Dim n = {0, build_variable(store, "n", TYPE_INDEX, 0, 6)};
  Node *node = build_with_dims(store, OP_SHRINK, model.base, (Dim[]){{4}, n, {0}, {0}}, 4);
  node = store_intern(store, &(NodeSpec){OP_PERMUTE, node->dtype, 1, 2, &node, SIZES(1, 0)});
  node = build_with_dims(store, OP_RESHAPE, node, (Dim[]){n, {2}, {2}}, 3);
  g_autoptr(ShapeTracker) tracker = tracker_of(store, node, NULL);
  g_assert_cmpuint(tracker->views->len, ==, 1);

  Node *three = build_size(store, 3);
  View fixed = view_of(
      store, graph_substitute(store, tracker_apply(tracker, model.base), &n.node, &three, 1));
  g_assert_true(dim_same(store, fixed.shape.dims[0], dim_number(3)));
  g_assert_true(dim_is(fixed.position.strides[0], 1) && dim_is(fixed.position.strides[1], 12) &&
                dim_is(fixed.position.strides[2], 6));
  g_assert_false(view_axis_is_masked(store, &fixed, 0));
}
