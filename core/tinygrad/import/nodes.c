/* tinygrad's nodes as a trace's. Equal ones that it numbered twice become one. */
#include "core/tinygrad/import/import.h"
#include "core/trace/walk.h"

enum { COST_OF_NODE = 32, COST_OF_SOURCE = 4 };
#define IN_PROGRESS TRACE_NONE

typedef struct {
  Uop uop;
  guint32 next_source;
} Frame;

/* The ids of finished nodes wait in `ids` for their user. */
typedef struct {
  GArray *frames, *ids;
} Walk;

/* The node's TraceId plus 1, or 0. Nearly all are in the table, and an array serves those. */
static guint32 recall(const Import *import, const Uop *uop) {
  return uop->time > 0 ? import->listed_nodes[uop->time - 1]
                       : GPOINTER_TO_UINT(g_hash_table_lookup(import->other_nodes, uop->identity));
}

static void remember(Import *import, const Uop *uop, guint32 value) {
  if (uop->time > 0)
    import->listed_nodes[uop->time - 1] = value;
  else
    g_hash_table_insert(import->other_nodes, (gpointer)uop->identity, GUINT_TO_POINTER(value));
}

static void enter(Import *import, Walk *walk, PyValue reference) {
  Frame frame = {0};
  if (!import_expect(import, uop_table_find(import->table, reference, &frame.uop),
                     "the trace refers to a node that it does not hold"))
    return;
  guint32 known = recall(import, &frame.uop);
  if (!import_expect(import, known != IN_PROGRESS, "the trace is cyclic: a node is its own source"))
    return;
  if (known != 0) {
    ids_add(walk->ids, known - 1);
  } else if (import_spend(import, COST_OF_NODE + (gsize)COST_OF_SOURCE * frame.uop.src.length)) {
    remember(import, &frame.uop, IN_PROGRESS);
    g_array_append_val(walk->frames, frame);
  }
}

static void leave(Import *import, Walk *walk, const Uop *uop) {
  guint first_source = walk->ids->len - uop->src.length;
  TraceNode node = {.op = enum_op_name(import->names, uop->op),
                    .dtype = import_type_text(import, uop->dtype),
                    .n_src = uop->src.length,
                    .src = uop->src.length == 0 ? NULL
                                                : &g_array_index(walk->ids, TraceId, first_source)};
  g_autoptr(GString) arg = NULL;
  if (uop->arg.kind != PY_NONE || uop->tag.kind != PY_NONE) {
    arg = g_string_new(NULL);
    import_append_argument(import, arg, node.op, uop);
    node.arg = arg->len > 0 ? arg->str : NULL;
  }
  TraceId id = trace_intern_node(import->trace, &node);
  import_expect(import, id < MAX_TRACE_NODES, "the trace has more nodes than the limit");
  remember(import, uop, id + 1);
  g_array_set_size(walk->ids, first_source);
  ids_add(walk->ids, id);
}

TraceId import_node(Import *import, PyValue reference) {
  Uop uop;
  guint32 known = uop_table_find(import->table, reference, &uop) ? recall(import, &uop) : 0;
  if (known != 0 && known != IN_PROGRESS)
    return known - 1;
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
  g_autoptr(GArray) ids = ids_new();
  Walk walk = {frames, ids};
  enter(import, &walk, reference);
  while (frames->len > 0 && import->error == NULL) {
    Frame *frame = &g_array_index(frames, Frame, frames->len - 1);
    if (frame->next_source < frame->uop.src.length) {
      enter(import, &walk, frame->uop.src.items[frame->next_source++]);
    } else {
      leave(import, &walk, &frame->uop);
      g_array_set_size(frames, frames->len - 1);
    }
  }
  return import->error == NULL ? ids_at(ids, 0) : TRACE_NONE;
}
