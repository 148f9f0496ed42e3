#include "core/ir/lanes.h"

#include "core/ir/build.h"
#include "core/ir/graph.h"

static Node *pick_constants(Store *store, Node *constant, const gint64 *lanes, guint count) {
  g_autofree Value *values = g_new(Value, count);
  for (guint i = 0; i < count; i++)
    values[i] = node_lane_value(constant, (guint)lanes[i]);
  return build_vconst(store, dtype_with_lanes(constant->dtype, count), values);
}

static Node *pick_scalars(Store *store, Node *const *scalars, const gint64 *lanes, guint count) {
  g_autofree Node **picked = g_new(Node *, count);
  for (guint i = 0; i < count; i++)
    picked[i] = scalars[lanes[i]];
  return build_vectorize(store, picked, count);
}

/* The part of a CAT that has all of `lanes`, which then count from its start; else NULL. */
static Node *part_with(Node *cat, gint64 *lanes, guint count) {
  gint64 start = 0;
  Node *const *part = cat->src;
  for (; start + (*part)->dtype.lanes <= lanes[0]; part++)
    start += (*part)->dtype.lanes;
  for (guint i = 0; i < count; i++)
    if (lanes[i] < start || lanes[i] >= start + (*part)->dtype.lanes)
      return NULL;
  for (guint i = 0; i < count; i++)
    lanes[i] -= start;
  return *part;
}

/* The node that `lanes` come from, to which they then refer. */
static Node *trace_lanes(Node *vector, gint64 *lanes, guint count) {
  for (;;) {
    Node *source = vector->op == OP_CAT ? part_with(vector, lanes, count) : NULL;
    if (vector->op == OP_GEP) {
      for (guint i = 0; i < count; i++)
        lanes[i] = vector->arg[lanes[i]];
      source = vector->src[0];
    }
    if (source == NULL)
      return vector;
    vector = source;
  }
}

Node *lanes_pick(Store *store, Node *vector, const gint64 *lanes, guint count) {
  g_autofree gint64 *traced = g_memdup2(lanes, count * sizeof *lanes);
  Node *source = trace_lanes(vector, traced, count);
  if (node_is(source, OPS_CONSTANT))
    return pick_constants(store, source, traced, count);
  if (source->op == OP_VECTORIZE)
    return pick_scalars(store, source->src, traced, count);
  if (source->dtype.lanes == 1)
    return build_broadcast(store, source, count);
  return build_gep(store, source, traced, count);
}

Node *lanes_stride(Store *store, Node *vector, guint first, guint step, guint count) {
  g_autofree gint64 *lanes = g_new(gint64, count);
  for (guint i = 0; i < count; i++)
    lanes[i] = first + (gint64)i * step;
  return lanes_pick(store, vector, lanes, count);
}

Node *lanes_join(Store *store, const GPtrArray *parts) {
  Node *first = nodes_at(parts, 0);
  guint lanes = 0;
  for (guint i = 0; i < parts->len; i++)
    lanes += nodes_at(parts, i)->dtype.lanes;
  if (parts->len == 1)
    return first;
  return build_node(store, lanes == parts->len ? OP_VECTORIZE : OP_CAT,
                    dtype_with_lanes(first->dtype, lanes), nodes_data(parts), parts->len);
}
