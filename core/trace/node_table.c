/* Nodes lie in segments that double in size and are never reallocated, which is what lets a reader
 * do without a lock. Strings are interned, so nodes hash and compare by address. */
#include "core/trace/node_table.h"

#include <string.h>
#include <sys/mman.h>

#include "core/base/arena.h"
#include "core/base/hash.h"

/* Segment k holds 2^(FIRST_SEGMENT_BITS + k) nodes. */
enum { FIRST_SEGMENT_BITS = 10, N_SEGMENTS = 33 - FIRST_SEGMENT_BITS };
enum { SOURCES_PER_BLOCK = 8192, INDEX_BATCH = 32 };

/* The hash saves a look at the node, which is usually a cache miss. */
typedef struct {
  guint32 hash;
  guint32 count; /* the id plus 1; 0 if the slot is empty */
} Slot;

struct NodeTable {
  Arena *arena;
  GHashTable *strings;
  TraceNode *segments[N_SEGMENTS];
  guint32 size;

  /* Source lists are cut from blocks, since the arena's alignment would double their size. */
  TraceId *spare_sources;
  gsize n_spare_sources;

  /* Open addressing. Recording and loading never ask for it, so it catches up with the
   * nodes only when one is interned. */
  Slot *index;
  gsize index_capacity;
  guint32 n_indexed;
};

NodeTable *node_table_new(void) {
  NodeTable *table = g_new0(NodeTable, 1);
  table->arena = arena_new();
  table->strings = g_hash_table_new(g_str_hash, g_str_equal);
  return table;
}

void node_table_free(NodeTable *table) {
  for (guint i = 0; i < N_SEGMENTS; i++)
    g_free(table->segments[i]);
  g_free(table->index);
  g_hash_table_unref(table->strings);
  arena_free(table->arena);
  g_free(table);
}

const char *node_table_string(NodeTable *table, const char *text) {
  if (text == NULL)
    return NULL;
  char *copy = g_hash_table_lookup(table->strings, text);
  if (copy != NULL)
    return copy;
  if (!g_utf8_validate(text, -1, NULL)) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return node_table_string(table, valid);
  }
  copy = arena_strndup(table->arena, text, strlen(text));
  g_hash_table_add(table->strings, copy);
  return copy;
}

/* Faulting in small pages one by one would be a third of the time that a large trace takes to
 * open. */
static gpointer allocate_in_huge_pages(gsize count, gsize size) {
  enum { HUGE_PAGE = 2 << 20 };
  char *block = g_malloc_n(count, size);
  gsize to_boundary = -(guintptr)block % HUGE_PAGE;
  if (count * size >= to_boundary + HUGE_PAGE)
    madvise(block + to_boundary, (count * size - to_boundary) / HUGE_PAGE * HUGE_PAGE,
            MADV_HUGEPAGE);
  return block;
}

static gsize segment_length(guint segment) {
  return (gsize)1 << (FIRST_SEGMENT_BITS + segment);
}

static guint segment_of(TraceId id) {
  return g_bit_storage((id >> FIRST_SEGMENT_BITS) + 1) - 1;
}

static TraceNode *locate(const NodeTable *table, TraceId id) {
  guint segment = segment_of(id);
  return &table->segments[segment][id + segment_length(0) - segment_length(segment)];
}

const TraceNode *node_table_get(const NodeTable *table, TraceId id) {
  return locate(table, id);
}

guint32 node_table_size(const NodeTable *table) {
  return table->size;
}

static const TraceId *copy_sources(NodeTable *table, const TraceNode *node) {
  if (node->n_src == 0)
    return NULL;
  if (node->n_src > table->n_spare_sources) {
    table->n_spare_sources = MAX(node->n_src, SOURCES_PER_BLOCK);
    table->spare_sources = arena_array(table->arena, TraceId, table->n_spare_sources);
  }
  TraceId *copy = memcpy(table->spare_sources, node->src, node->n_src * sizeof(TraceId));
  table->spare_sources += node->n_src;
  table->n_spare_sources -= node->n_src;
  return copy;
}

TraceId node_table_append(NodeTable *table, const TraceNode *node) {
  guint segment = segment_of(table->size);
  if (table->segments[segment] == NULL)
    table->segments[segment] = allocate_in_huge_pages(segment_length(segment), sizeof(TraceNode));
  *locate(table, table->size) =
      (TraceNode){node->op, node->dtype, node->arg, node->n_src, copy_sources(table, node)};
  return table->size++;
}

/* The type is left out, so that nodes that differ only in it are found together. */
static guint32 hash_node(const TraceNode *node) {
  guint64 hash = hash_add(hash_add(0, (guintptr)node->op), (guintptr)node->arg);
  for (guint32 i = 0; i < node->n_src; i++)
    hash = hash_add(hash, node->src[i]);
  return (guint32)hash;
}

static gboolean equal_but_for_type(const TraceNode *a, const TraceNode *b) {
  return a->op == b->op && a->arg == b->arg && a->n_src == b->n_src &&
         (a->n_src == 0 || memcmp(a->src, b->src, a->n_src * sizeof(TraceId)) == 0);
}

static gboolean nodes_equal(const TraceNode *a, const TraceNode *b) {
  return a->dtype == b->dtype && equal_but_for_type(a, b);
}

static Slot *slot_at(const NodeTable *table, gsize position) {
  return &table->index[position & (table->index_capacity - 1)];
}

/* The slot of an equal node, or the empty one where `node` belongs. */
static Slot *probe(const NodeTable *table, const TraceNode *node, guint32 hash) {
  for (gsize at = hash;; at++) {
    Slot *slot = slot_at(table, at);
    if (slot->count == 0 ||
        (slot->hash == hash && nodes_equal(locate(table, slot->count - 1), node)))
      return slot;
  }
}

/* In batches, so that the cache misses of a large table overlap. */
static void index_batch(NodeTable *table) {
  guint32 hashes[INDEX_BATCH];
  guint count = MIN(INDEX_BATCH, table->size - table->n_indexed);
  for (guint i = 0; i < count; i++) {
    hashes[i] = hash_node(locate(table, table->n_indexed + i));
    __builtin_prefetch(slot_at(table, hashes[i]));
  }
  for (guint i = 0; i < count; i++, table->n_indexed++) {
    Slot *slot = probe(table, locate(table, table->n_indexed), hashes[i]);
    if (slot->count == 0)
      *slot = (Slot){hashes[i], table->n_indexed + 1};
  }
}

static void update_index(NodeTable *table) {
  if ((gsize)table->size * 4 >= table->index_capacity * 3) {
    g_free(table->index);
    table->index_capacity = (gsize)1 << g_bit_storage((gulong)table->size * 3 / 2 + 1024);
    table->index = allocate_in_huge_pages(table->index_capacity, sizeof(Slot));
    memset(table->index, 0, table->index_capacity * sizeof(Slot));
    table->n_indexed = 0;
  }
  while (table->n_indexed < table->size)
    index_batch(table);
}

TraceId node_table_intern(NodeTable *table, const TraceNode *node) {
  update_index(table);
  guint32 hash = hash_node(node);
  Slot *slot = probe(table, node, hash);
  if (slot->count == 0) {
    *slot = (Slot){hash, node_table_append(table, node) + 1};
    table->n_indexed++;
  }
  return slot->count - 1;
}

TraceId node_table_find_any_type(NodeTable *table, const TraceNode *node, TraceId end) {
  update_index(table);
  guint32 hash = hash_node(node);
  TraceId found = TRACE_NONE;
  for (gsize at = hash; slot_at(table, at)->count != 0; at++) {
    TraceId id = slot_at(table, at)->count - 1;
    if (slot_at(table, at)->hash != hash || id >= end ||
        !equal_but_for_type(locate(table, id), node))
      continue;
    if (locate(table, id)->dtype == node->dtype)
      return id;
    found = MIN(found, id);
  }
  return found;
}
