#include "tests/shape/model.h"

#include "core/ir/build.h"

static gint64 product(guint rank, const gint64 *sizes) {
  gint64 count = 1;
  for (guint axis = 0; axis < rank; axis++)
    count *= sizes[axis];
  return count;
}

gint64 model_count(const Model *model) {
  return product(model->rank, model->shape);
}

void model_start(Model *model, Store *store, guint rank, const gint64 *shape) {
  gint64 words[1 + MODEL_RANK] = {0};
  memcpy(words + 1, shape, rank * sizeof *shape);
  Node *base = store_intern(
      store, &(NodeSpec){OP_BUFFER, dtype_scalar(TYPE_INT32), 0, 1 + rank, NULL, words, "a"});
  *model = (Model){store, base, base, rank};
  memcpy(model->shape, shape, rank * sizeof *shape);
  for (gint64 i = 0; i < model_count(model); i++)
    model->places[i] = i;
}

static gint64 place_after(const Model *old, Op op, const gint64 *sizes, const gint64 *words,
                          gint64 position) {
  gint64 index[MODEL_RANK];
  for (guint axis = old->rank; axis-- > 0; position /= sizes[axis]) {
    gint64 i = position % sizes[axis];
    if (op == OP_PERMUTE)
      index[words[axis]] = i;
    else if (op == OP_FLIP)
      index[axis] = axis == words[0] ? sizes[axis] - 1 - i : i;
    else
      index[axis] = op == OP_EXPAND ? i % old->shape[axis]
                    : op == OP_PAD  ? i - words[axis]
                                    : i + words[axis];
  }
  for (guint axis = 0; axis < old->rank; axis++) {
    if (index[axis] < 0 || index[axis] >= old->shape[axis])
      return PADDING;
    position = position * old->shape[axis] + index[axis];
  }
  return old->places[position];
}

void model_apply(Model *model, Op op, guint rank, const gint64 *sizes, const gint64 *words) {
  const Model old = *model;
  model->rank = rank;
  memmove(model->shape, sizes, rank * sizeof *sizes);
  for (gint64 i = 0; op != OP_RESHAPE && i < model_count(model); i++)
    model->places[i] = place_after(&old, op, sizes, words, i);
  gint64 arg[2 * MODEL_RANK];
  gboolean has_offsets = op == OP_PAD || op == OP_SHRINK;
  guint length = op == OP_FLIP ? 1 : rank;
  memcpy(arg, op == OP_PERMUTE || op == OP_FLIP ? words : sizes, length * sizeof *arg);
  if (has_offsets)
    memcpy(arg + rank, words, rank * sizeof *arg);
  model->node =
      store_intern(model->store, &(NodeSpec){op, old.node->dtype, 1,
                                             has_offsets ? 2 * rank : length, &old.node, arg});
}

static gint64 draw(GRand *random, gint64 least, gint64 most) {
  return g_rand_int_range(random, (gint32)least, (gint32)most + 1);
}

static guint draw_factors(GRand *random, gint64 count, gint64 *sizes) {
  guint rank = (guint)draw(random, 1, MODEL_RANK);
  for (guint axis = 0; axis + 1 < rank; axis++) {
    sizes[axis] = draw(random, 1, 8);
    while (count % sizes[axis] != 0)
      sizes[axis]--;
    count /= sizes[axis];
  }
  sizes[rank - 1] = count;
  return rank;
}

static void draw_axis(GRand *random, Op op, guint axis, gint64 *sizes, gint64 *words) {
  gint64 size = sizes[axis];
  if (op == OP_PERMUTE) {
    gint64 other = draw(random, 0, axis);
    words[axis] = words[other];
    sizes[axis] = sizes[other];
    words[other] = axis;
    sizes[other] = size;
  } else if (op == OP_EXPAND && size == 1) {
    sizes[axis] = draw(random, 1, 3);
  } else if (op == OP_PAD && g_rand_boolean(random)) {
    words[axis] = draw(random, 0, 3);
    sizes[axis] = words[axis] + size + draw(random, 0, 3);
  } else if (op == OP_SHRINK && size > 0 && g_rand_boolean(random)) {
    sizes[axis] = draw(random, draw(random, 0, 30) > 0, size);
    words[axis] = draw(random, 0, size - sizes[axis]);
  }
}

void model_move(Model *model, GRand *random, OpSet ops) {
  Op op = (Op)draw(random, OP_RESHAPE, OP_FLIP);
  guint rank = model->rank;
  gint64 sizes[MODEL_RANK];
  gint64 words[MODEL_RANK] = {op == OP_FLIP ? draw(random, 0, rank - 1) : 0};
  memcpy(sizes, model->shape, sizeof sizes);
  if (op == OP_RESHAPE)
    rank = draw_factors(random, model_count(model), sizes);
  for (guint axis = 0; axis < rank; axis++)
    draw_axis(random, op, axis, sizes, words);
  if (op_in(op, ops) && product(rank, sizes) <= MODEL_ELEMENTS)
    model_apply(model, op, rank, sizes, words);
}

gint64 tracker_place(const ShapeTracker *tracker, gint64 position) {
  for (guint i = tracker->views->len; i-- > 0;) {
    const View *view = &g_array_index(tracker->views, View, i);
    gint64 rest = position;
    position = view->position.offset.value;
    for (guint axis = view->shape.rank; axis-- > 0; rest /= view->shape.dims[axis].value) {
      gint64 index = rest % view->shape.dims[axis].value;
      if (index < view->from[axis].value || index >= view->to[axis].value)
        return PADDING;
      position += index * view->position.strides[axis].value;
    }
    g_assert_cmpint(rest, ==, 0);
  }
  return position;
}
