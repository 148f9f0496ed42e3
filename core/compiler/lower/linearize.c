/* The linearizer. It sorts the nodes by priority as far as their sources allow, and then deals them
 * out, in that order, to the innermost block that each is inside. A block takes the place of the
 * node that closes it: all that it needs comes before that node, and all that needs it after. */
#include "core/base/id_map.h"
#include "core/compiler/lower/helpers.h"

enum { NO_BLOCK = -1 };

/* What the linearizer knows of a node. */
typedef struct {
  guint users; /* that have yet to be placed */
  guint depth; /* of a RANGE or an IF; 0 until its end is seen */
  gint first;  /* of a RANGE or an IF: the first node in its block */
  gint next;   /* in the same block */
} Entry;

typedef struct {
  GPtrArray *nodes;
  IdMap *positions;
  Entry *entries;
  gint first; /* node outside all blocks */
} Schedule;

/* Of the nodes that are ready, the greatest key first. It has room for every node. */
typedef struct {
  guint64 *keys;
  guint count;
} Heap;

/* Declarations go first, and loads before stores, which could otherwise hold them up. */
static guint64 priority_of(Node *node) {
  if (node_is(node, OPS_DEFINE))
    return (guint64)(node->op - OP_DEFINE_GLOBAL);
  if (node->op == OP_DEFINE_VAR)
    return 3;
  if (node_is(node, OPS_CONSTANT))
    return 4;
  if (node->op == OP_SPECIAL)
    return 5;
  if (node->op == OP_LOAD && node->src[0]->dtype.space != SPACE_REGISTER)
    return 6;
  return node_is(node, OPS(STORE) | OPS(GROUP) | OPS(END) | OPS(ENDIF)) ? 8 : 7;
}

static void heap_push(Heap *heap, guint64 key) {
  guint64 *keys = heap->keys;
  guint slot = heap->count++;
  for (; slot > 0 && keys[(slot - 1) / 2] < key; slot = (slot - 1) / 2)
    keys[slot] = keys[(slot - 1) / 2];
  keys[slot] = key;
}

static guint64 heap_pop(Heap *heap) {
  guint64 *keys = heap->keys;
  guint64 greatest = keys[0];
  guint count = --heap->count;
  guint slot = 0;
  for (guint child = 1; child < count; slot = child, child = 2 * child + 1) {
    child += child + 1 < count && keys[child + 1] > keys[child];
    if (keys[child] < keys[count])
      break;
    keys[slot] = keys[child];
  }
  keys[slot] = keys[count];
  return greatest;
}

static gint position_of(const Schedule *schedule, Node *node) {
  return (gint)id_map_get(schedule->positions, node->id);
}

static Entry *entry_of(const Schedule *schedule, Node *node) {
  return &schedule->entries[position_of(schedule, node)];
}

static gint innermost_block(const Schedule *schedule, Node *node) {
  gint block = NO_BLOCK;
  for (guint i = 0; i < node->open->count; i++) {
    gint scope = position_of(schedule, node->open->scopes[i]);
    if (block == NO_BLOCK || schedule->entries[scope].depth > schedule->entries[block].depth)
      block = scope;
  }
  return block;
}

static gboolean closes_block(Node *node) {
  return node_is(node, OPS(END) | OPS(ENDIF));
}

/* Puts a node at the front of its block. Fails if it closes anything but one block of its own. */
static gboolean place(Schedule *schedule, gint position) {
  Node *node = nodes_at(schedule->nodes, (guint)position);
  if (node_is(node, OPS(RANGE) | OPS(IF)))
    return schedule->entries[position].depth > 0;
  gint block = innermost_block(schedule, node);
  if (closes_block(node)) {
    Entry *closed = node->n_src == 2 ? entry_of(schedule, node->src[1]) : NULL;
    if (closed == NULL || closed->depth > 0 || !node_is(node->src[1], OPS(RANGE) | OPS(IF)))
      return FALSE;
    closed->depth = 1 + (block == NO_BLOCK ? 0 : schedule->entries[block].depth);
    closed->first = NO_BLOCK;
  }
  gint *first = block == NO_BLOCK ? &schedule->first : &schedule->entries[block].first;
  schedule->entries[position].next = *first;
  *first = position;
  return TRUE;
}

/* From the root back, so that a node is placed only once all its users are. */
static gboolean place_all(Schedule *schedule) {
  const GPtrArray *nodes = schedule->nodes;
  for (guint i = 0; i < nodes->len; i++)
    for (guint k = 0; k < nodes_at(nodes, i)->n_src; k++)
      entry_of(schedule, nodes_at(nodes, i)->src[k])->users++;
  g_autofree guint64 *keys = g_new(guint64, nodes->len);
  Heap ready = {keys};
  heap_push(&ready, nodes->len - 1);
  while (ready.count > 0) {
    guint position = (guint32)heap_pop(&ready);
    Node *node = nodes_at(nodes, position);
    if (position != nodes->len - 1 && !place(schedule, (gint)position))
      return FALSE;
    for (guint k = 0; k < node->n_src; k++) {
      gint source = position_of(schedule, node->src[k]);
      if (--schedule->entries[source].users == 0)
        heap_push(&ready, priority_of(node->src[k]) << 32 | (guint)source);
    }
  }
  return TRUE;
}

static GPtrArray *list_blocks(const Schedule *schedule) {
  GPtrArray *program = g_ptr_array_sized_new(schedule->nodes->len);
  g_autoptr(GPtrArray) ends = g_ptr_array_new();
  for (gint position = schedule->first; position != NO_BLOCK || ends->len > 0;) {
    Node *node = position != NO_BLOCK ? nodes_at(schedule->nodes, (guint)position)
                                      : g_ptr_array_steal_index(ends, ends->len - 1);
    gboolean enters = position != NO_BLOCK && closes_block(node);
    if (enters)
      nodes_add(ends, node);
    nodes_add(program, enters ? node->src[1] : node);
    position = enters ? entry_of(schedule, node->src[1])->first : entry_of(schedule, node)->next;
  }
  return program;
}

HELPER(linearize, OPS(SINK)) {
  g_autoptr(GPtrArray) nodes = graph_toposort(arguments[0]);
  g_autoptr(IdMap) positions = id_map_new();
  for (guint i = 0; i < nodes->len; i++)
    id_map_set(positions, nodes_at(nodes, i)->id, i);
  g_autofree Entry *entries = g_new0(Entry, nodes->len);
  Schedule schedule = {nodes, positions, entries, NO_BLOCK};
  if (!place_all(&schedule))
    return decline(rewriter, "its loops and IFs do not each have one end of their own");
  g_autoptr(GPtrArray) program = list_blocks(&schedule);
  return build_node(rewriter_store(rewriter), OP_LINEAR, dtype_scalar(TYPE_VOID),
                    nodes_data(program), program->len);
}
