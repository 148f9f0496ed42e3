/* Interning, and the analyses that are done as a node is made.
 *
 * A node is looked up by its structure, and made only if it is new. Its sources exist by then, so
 * its bounds, its shape and the loops that it is inside follow from theirs, with no walk. Ids count
 * up as nodes are made: a source's is below its user's. */
#include <string.h>

#include "core/base/arena.h"
#include "core/base/hash.h"
#include "core/ir/bounds.h"
#include "core/ir/graph.h"
#include "core/ir/shape.h"

/* With part of the hash at hand, a search reads no node but the one that it finds. */
typedef struct {
  guint32 hash;
  guint32 number; /* the node's id plus one; 0 if the slot is empty */
} Slot;

struct Store {
  Arena *arena;
  Node **nodes; /* by id; the table grows when this is full */
  guint32 size;
  Slot *table; /* open addressing, at most three quarters full */
  gsize capacity;
  GHashTable *scope_sets;
  GPtrArray *scratch;
};

static const ScopeSet no_scopes = {0};
static const Shape no_shape = {0};

static guint scope_set_hash(gconstpointer data) {
  const ScopeSet *set = data;
  guint64 hash = 0;
  for (guint i = 0; i < set->count; i++)
    hash = hash_add(hash, set->scopes[i]->hash);
  return (guint)hash;
}

static gboolean scope_set_equal(gconstpointer left, gconstpointer right) {
  const ScopeSet *a = left;
  const ScopeSet *b = right;
  return a->count == b->count && memcmp(a->scopes, b->scopes, a->count * sizeof(Node *)) == 0;
}

static gsize room_for_nodes(const Store *store) {
  return store->capacity / 4 * 3;
}

Store *store_new(void) {
  Store *store = g_new0(Store, 1);
  store->arena = arena_new();
  store->capacity = 1024;
  store->nodes = g_new(Node *, room_for_nodes(store));
  store->table = g_new0(Slot, store->capacity);
  store->scope_sets = g_hash_table_new_full(scope_set_hash, scope_set_equal, g_free, NULL);
  store->scratch = g_ptr_array_new();
  return store;
}

void store_free(Store *store) {
  arena_free(store->arena);
  g_free(store->nodes);
  g_free(store->table);
  g_hash_table_unref(store->scope_sets);
  g_ptr_array_unref(store->scratch);
  g_free(store);
}

guint32 store_size(const Store *store) {
  return store->size;
}

Node *store_node(const Store *store, guint32 id) {
  return store->nodes[id];
}

/* Open scopes */

static gboolean set_contains(const ScopeSet *set, Node *scope) {
  for (guint i = 0; i < set->count; i++)
    if (set->scopes[i] == scope)
      return TRUE;
  return FALSE;
}

gboolean node_is_inside(Node *node, Node *scope) {
  return set_contains(node->open, scope);
}

static gboolean is_subset(const ScopeSet *part, const ScopeSet *whole) {
  if (part == whole || part->count > whole->count)
    return part == whole;
  guint found = 0;
  for (guint i = 0; i < whole->count && found < part->count; i++)
    found += whole->scopes[i] == part->scopes[found];
  return found == part->count;
}

/* The usual case: one source is inside everything that the others are. Else NULL. */
static const ScopeSet *widest_of_sources(Node *node) {
  const ScopeSet *widest = &no_scopes;
  for (guint i = 0; i < node->n_src; i++) {
    const ScopeSet *open = node->src[i]->open;
    if (open == widest || open->count == 0)
      continue;
    if (is_subset(widest, open))
      widest = open;
    else if (!is_subset(open, widest))
      return NULL;
  }
  return widest;
}

static gint compare_scopes(gconstpointer a, gconstpointer b) {
  Node *left = *(Node *const *)a;
  Node *right = *(Node *const *)b;
  if (left->op == OP_RANGE && right->op == OP_RANGE && left->arg[0] != right->arg[0])
    return left->arg[0] < right->arg[0] ? -1 : 1;
  return left->op != right->op ? (gint)left->op - (gint)right->op : node_compare(left, right);
}

static const ScopeSet *intern_scopes(Store *store, GPtrArray *scopes) {
  if (scopes->len == 0)
    return &no_scopes;
  g_ptr_array_sort(scopes, compare_scopes);
  g_autofree ScopeSet *set = g_malloc(sizeof *set + scopes->len * sizeof(Node *));
  set->count = scopes->len;
  memcpy((gpointer)set->scopes, scopes->pdata, scopes->len * sizeof(Node *));
  ScopeSet *known = g_hash_table_lookup(store->scope_sets, set);
  if (known != NULL)
    return known;
  g_hash_table_add(store->scope_sets, set);
  return g_steal_pointer(&set);
}

/* Both are in order, and `scopes` stays so. */
static void add_scopes(GPtrArray *scopes, const ScopeSet *set) {
  for (guint i = 0, at = 0; i < set->count; i++, at++) {
    Node *scope = set->scopes[i];
    guint end = scopes->len;
    while (at < end && scopes->pdata[at] != scope) {
      guint middle = at + (end - at) / 2;
      if (compare_scopes(&scopes->pdata[middle], &scope) < 0)
        at = middle + 1;
      else
        end = middle;
    }
    if (at == scopes->len || scopes->pdata[at] != scope)
      g_ptr_array_insert(scopes, (gint)at, node_key(scope));
  }
}

static const ScopeSet *open_scopes(Store *store, Node *node) {
  gboolean opens = node_is(node, OPS(RANGE) | OPS(IF));
  gboolean closes = node_is(node, OPS(END) | OPS(ENDIF) | OPS(REDUCE));
  if (node->op == OP_LINEAR)
    return &no_scopes;
  const ScopeSet *widest = opens || closes ? NULL : widest_of_sources(node);
  if (widest != NULL)
    return widest;
  GPtrArray *scopes = store->scratch;
  g_ptr_array_set_size(scopes, 0);
  for (guint i = 0; i < node->n_src; i++)
    add_scopes(scopes, node->src[i]->open);
  if (opens)
    g_ptr_array_add(scopes, node_key(node));
  for (guint i = 1; closes && i < node->n_src; i++)
    g_ptr_array_remove_fast(scopes, node_key(node->src[i]));
  return intern_scopes(store, scopes);
}

/* Shapes */

static const Shape *shape_of(Store *store, Node *node) {
  if (!node_is(node, OPS_SHAPING)) {
    const Shape *inherited = shape_inherited(node);
    return inherited != NULL ? inherited : &no_shape;
  }
  Shape *shape = arena_array(store->arena, Shape, 1);
  shape_compute(node, shape);
  return shape;
}

/* Interning */

static guint64 hash_spec(const NodeSpec *spec) {
  DType dtype = spec->dtype;
  guint64 hash =
      hash_add(0, (guint64)spec->op << 48 | (guint64)dtype.scalar << 40 |
                      (guint64)dtype.space << 32 | (guint64)dtype.lanes << 16 | dtype.width);
  for (guint i = 0; i < spec->n_src; i++)
    hash = hash_add(hash, spec->src[i]->hash);
  for (guint i = 0; i < spec->n_arg; i++)
    hash = hash_add(hash, (guint64)spec->arg[i]);
  for (const char *letter = spec->name; letter != NULL && *letter != '\0'; letter++)
    hash = hash_add(hash, (guchar)*letter);
  return hash;
}

static gboolean matches_spec(Node *node, const NodeSpec *spec) {
  if (node->op != spec->op || !dtype_equal(node->dtype, spec->dtype) ||
      node->n_src != spec->n_src || node->n_arg != spec->n_arg)
    return FALSE;
  for (guint i = 0; i < spec->n_src; i++)
    if (node->src[i] != spec->src[i])
      return FALSE;
  for (guint i = 0; i < spec->n_arg; i++)
    if (node->arg[i] != spec->arg[i])
      return FALSE;
  return node->name == spec->name || g_strcmp0(node->name, spec->name) == 0;
}

static void grow(Store *store) {
  g_autofree Slot *old = store->table;
  gsize count = store->capacity;
  store->capacity *= 2;
  store->nodes = g_renew(Node *, store->nodes, room_for_nodes(store));
  store->table = g_new0(Slot, store->capacity);
  for (gsize i = 0; i < count; i++) {
    gsize at = old[i].hash & (store->capacity - 1);
    while (old[i].number != 0 && store->table[at].number != 0)
      at = (at + 1) & (store->capacity - 1);
    if (old[i].number != 0)
      store->table[at] = old[i];
  }
}

/* Its argument follows its sources in memory. */
static Node *make_node(Store *store, const NodeSpec *spec, guint64 hash) {
  struct Node *node = arena_alloc(store->arena, sizeof *node + spec->n_arg * sizeof(gint64) +
                                                    spec->n_src * sizeof(Node *));
  gpointer arg = node->src + spec->n_src;
  guint32 height = 0;
  for (guint i = 0; i < spec->n_src; i++) {
    node->src[i] = spec->src[i];
    height = MAX(height, spec->src[i]->height + 1);
  }
  node->op = spec->op;
  node->dtype = spec->dtype;
  node->n_src = spec->n_src;
  node->n_arg = spec->n_arg;
  node->arg = spec->n_arg > 0 ? memcpy(arg, spec->arg, spec->n_arg * sizeof(gint64)) : NULL;
  if (spec->name != NULL)
    node->name = arena_strndup(store->arena, spec->name, strlen(spec->name));
  node->id = store->size;
  node->height = height;
  node->hash = hash;
  node->shape = shape_of(store, node);
  node->open = open_scopes(store, node);
  node->bounds = bounds_of(node);
  return node;
}

Node *store_intern(Store *store, const NodeSpec *spec) {
  guint64 hash = hash_spec(spec);
  gsize at = hash & (store->capacity - 1);
  for (Slot slot; (slot = store->table[at]).number != 0; at = (at + 1) & (store->capacity - 1))
    if (slot.hash == (guint32)hash && matches_spec(store->nodes[slot.number - 1], spec))
      return store->nodes[slot.number - 1];
  Node *node = make_node(store, spec, hash);
  store->nodes[store->size++] = node;
  store->table[at] = (Slot){(guint32)hash, store->size};
  if (store->size == room_for_nodes(store))
    grow(store);
  return node;
}
