#include "core/dialect/sizes.h"

const TraceShape scalar_shape = {0};

Shapes *shapes_new(const Dialect *dialect, Trace *trace) {
  Shapes *shapes = g_new(Shapes, 1);
  *shapes = (Shapes){dialect,
                     trace_ref(trace),
                     .arena = arena_new(),
                     .positions = id_map_new(),
                     .known = g_ptr_array_new(),
                     .integers = g_hash_table_new(NULL, NULL)};
  g_mutex_init(&shapes->lock);
  return shapes;
}

void shapes_free(Shapes *shapes) {
  g_mutex_clear(&shapes->lock);
  g_hash_table_unref(shapes->integers);
  g_ptr_array_unref(shapes->known);
  id_map_free(shapes->positions);
  arena_free(shapes->arena);
  trace_unref(shapes->trace);
  g_free(shapes);
}

const TraceShape *shapes_known(const Shapes *shapes, TraceId id) {
  return shapes->known->pdata[id_map_get(shapes->positions, id)];
}

static void learn(Shapes *shapes, TraceId id) {
  const TraceShape *shape = shapes->dialect->shapes->shape(shapes, trace_node(shapes->trace, id));
  id_map_set(shapes->positions, id, shapes->known->len);
  g_ptr_array_add(shapes->known, (gpointer)shape);
}

static gboolean knows_sources(const Shapes *shapes, const TraceNode *node) {
  for (guint32 i = 0; i < node->n_src; i++)
    if (!id_map_has(shapes->positions, node->src[i]))
      return FALSE;
  return TRUE;
}

const TraceShape *shapes_of(Shapes *shapes, TraceId id) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shapes->lock);
  if (id_map_has(shapes->positions, id))
    return shapes_known(shapes, id);
  if (shapes->known->len == 0 && shapes->dialect->shapes->version != NULL)
    shapes->version = shapes->dialect->shapes->version(shapes->trace);
  /* An export asks in order of id, and then needs no walk. */
  if (knows_sources(shapes, trace_node(shapes->trace, id))) {
    learn(shapes, id);
  } else {
    g_autoptr(GArray) order = trace_toposort_beyond(shapes->trace, id, shapes->positions);
    for (guint i = 0; i < order->len; i++)
      learn(shapes, ids_at(order, i));
  }
  return shapes_known(shapes, id);
}

void trace_size_append(GString *out, TraceSize size) {
  if (size.text != NULL)
    g_string_append(out, size.text);
  else
    wide_append(out, size.number);
}

char *trace_shape_text(const TraceShape *shape) {
  GString *out = g_string_new("(");
  for (guint axis = 0; axis < shape->rank; axis++)
    trace_size_append(g_string_append(out, axis > 0 ? ", " : ""), shape->sizes[axis]);
  return g_string_free(g_string_append_c(out, ')'), FALSE);
}

void draft_add(ShapeDraft *draft, TraceSize size) {
  if (draft->rank < MAX_RANK)
    draft->sizes[draft->rank++] = size;
  else
    draft->is_wrong = TRUE;
}

void draft_add_shape(ShapeDraft *draft, const TraceShape *shape, guint first) {
  draft->is_wrong |= shape == NULL;
  for (guint axis = first; shape != NULL && axis < shape->rank; axis++)
    draft_add(draft, shape->sizes[axis]);
}

const TraceShape *draft_finish(Shapes *shapes, const ShapeDraft *draft) {
  if (draft->is_wrong || draft->rank == 0)
    return draft->is_wrong ? NULL : &scalar_shape;
  TraceShape shape = {draft->rank,
                      arena_copy(shapes->arena, draft->sizes, draft->rank * sizeof(TraceSize))};
  return arena_copy(shapes->arena, &shape, sizeof shape);
}
