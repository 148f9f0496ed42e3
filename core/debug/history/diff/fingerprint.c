/* A node's hash is that of its label and its sources' hashes, found in one sweep over the ids. It
 * leaves out *serials*, the numbers that only tell one buffer from another, so `a - b` and `b - a`
 * may get the same. A graph's hash puts them back: it walks the graph in order, numbers each serial
 * as it first appears, and hashes each node over those numbers. */
#include "core/debug/history/diff/fingerprint.h"

#include <string.h>

#include "core/base/hash.h"
#include "core/debug/dialects.h"
#include "core/dialect/likeness.h"
#include "core/trace/text.h"

typedef struct {
  guint64 hash;
  guint64 serial; /* 0 if it has none */
  /* Of a definition that may be a buffer's: its slot as a serial, and its hash without that. */
  guint64 slot, hash_without_slot;
  Role role;
  GArray *named; /* the TraceId of each node that the argument names, or NULL */
} Label;

typedef struct {
  guint64 hash;
  guint32 size;
} Graph;

struct Fingerprints {
  Trace *trace;
  Strictness strictness;
  GHashTable *labels;    /* a TraceNode, by the addresses of its strings, to its Label */
  GPtrArray *node_label; /* by id */
  GArray *node_hash;     /* guint64, by id */
  GHashTable *graphs;    /* a root to its Graph */
};

guint64 fingerprint_text(const char *text) {
  guint64 hash = 1;
  for (; text != NULL && *text != '\0'; text++)
    hash = hash_add(hash, (guchar)*text);
  return hash_scramble(hash, 0);
}

GHashTable *fingerprint_map_new(void) {
  return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

void fingerprint_map_add(GHashTable *map, guint64 key, guint32 value) {
  if (!g_hash_table_contains(map, &key))
    g_hash_table_insert(map, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(value));
}

guint32 fingerprint_map_get(GHashTable *map, guint64 key) {
  gpointer value;
  return g_hash_table_lookup_extended(map, &key, NULL, &value) ? GPOINTER_TO_UINT(value)
                                                               : TRACE_NONE;
}

/* Labels */

static guint hash_strings(gconstpointer key) {
  const TraceNode *node = key;
  return (guint)hash_add(hash_add(hash_add(0, (guintptr)node->op), (guintptr)node->dtype),
                         (guintptr)node->arg);
}

static gboolean have_same_strings(gconstpointer one, gconstpointer other) {
  const TraceNode *a = one, *b = other;
  return a->op == b->op && a->dtype == b->dtype && a->arg == b->arg;
}

static void label_free(gpointer data) {
  g_clear_pointer(&((Label *)data)->named, g_array_unref);
  g_free(data);
}

/* Takes the ids out of `text`. Such nodes come before `user`, and count like its sources. */
static GArray *take_named_nodes(GString *text, TraceId user) {
  GArray *named = NULL;
  gboolean quoted = FALSE;
  gsize kept = 0;
  for (char *at = text->str; *at != '\0';) {
    char *end = at + 1;
    guint64 id = !quoted && *at == '%' && g_ascii_isdigit(at[1])
                     ? g_ascii_strtoull(at + 1, &end, 10)
                     : G_MAXUINT64;
    quoted ^= *at == '"';
    if (id < user)
      ids_add(named = named != NULL ? named : ids_new(), (TraceId)id);
    text->str[kept++] = *at;
    at = id < user ? end : at + 1;
  }
  g_string_truncate(text, kept);
  return named;
}

static guint64 hash_word(const Fingerprints *prints, const char *word) {
  const char *const(*renamed)[2] = dialect_of(prints->trace)->likeness->renamed;
  for (; prints->strictness == LOOSE && renamed != NULL && (*renamed)[0] != NULL; renamed++)
    if (g_str_equal(word, (*renamed)[0]))
      return fingerprint_text((*renamed)[1]);
  return fingerprint_text(word);
}

static guint64 hash_argument(const Fingerprints *prints, const char *text) {
  g_auto(GStrv) words = g_strsplit_set(text, " =", -1);
  guint64 hash = 0;
  for (char **word = words; *word != NULL; word++)
    hash = hash_add(hash, hash_word(prints, *word));
  return hash;
}

static Label *label_new(const Fingerprints *prints, TraceId id) {
  const Trace *trace = prints->trace;
  Role role = trace_traits(trace, id)->role;
  const TraceNode *node = trace_node(trace, id);
  g_autoptr(GString) essence = g_string_new(NULL);
  g_autoptr(GString) serial = g_string_new(NULL);
  if (node->arg != NULL)
    dialect_of(trace)->likeness->split_argument(node, essence, serial);
  Label *label = g_new0(Label, 1);
  guint64 kind = hash_word(prints, node->op);
  if (prints->strictness == STRICT || role != ROLE_CONSTANT)
    kind = hash_add(kind, hash_word(prints, node->dtype));
  label->role = role;
  label->named = take_named_nodes(essence, id);
  label->hash = hash_add(kind, hash_argument(prints, essence->str));
  label->serial = serial->len > 0 ? fingerprint_text(serial->str) : 0;

  g_autofree char *slot = role == ROLE_DEFINITION ? trace_arg_field(essence->str, "slot") : NULL;
  if (slot != NULL) {
    g_string_printf(serial, "slot=%s", slot);
    g_string_replace(essence, serial->str, "", 1);
    label->slot = fingerprint_text(serial->str);
    label->hash_without_slot = hash_add(kind, hash_argument(prints, essence->str));
  }
  return label;
}

/* Nodes */

static guint64 hash_at(const Fingerprints *prints, TraceId id) {
  return g_array_index(prints->node_hash, guint64, id);
}

static gboolean counts_as_constant(const Fingerprints *prints, const TraceNode *node,
                                   const Label *label) {
  return prints->strictness == LOOSE && label->role == ROLE_CAST && node->n_src == 1 &&
         ((const Label *)prints->node_label->pdata[node->src[0]])->role == ROLE_CONSTANT;
}

/* Replay adds nodes as the comparison goes on. */
static void sweep_to(Fingerprints *prints, TraceId last) {
  for (TraceId id = prints->node_hash->len; id <= last; id++) {
    const TraceNode *node = trace_node(prints->trace, id);
    Label *label = g_hash_table_lookup(prints->labels, node);
    if (label == NULL) {
      label = label_new(prints, id);
      g_hash_table_insert(prints->labels, g_memdup2(node, sizeof *node), label);
    }
    guint64 hash = label->hash;
    for (guint32 i = 0; i < node->n_src; i++)
      hash = hash_add(hash, hash_at(prints, node->src[i]));
    for (guint i = 0; label->named != NULL && i < label->named->len; i++)
      hash = hash_add(hash, hash_at(prints, ids_at(label->named, i)));
    hash = counts_as_constant(prints, node, label) ? hash_at(prints, node->src[0])
                                                   : hash_scramble(hash, node->n_src);
    g_ptr_array_add(prints->node_label, label);
    g_array_append_val(prints->node_hash, hash);
  }
}

static const Label *label_of(Fingerprints *prints, TraceId node) {
  sweep_to(prints, node);
  return prints->node_label->pdata[node];
}

guint64 fingerprint_label(Fingerprints *prints, TraceId node) {
  return label_of(prints, node)->hash;
}

guint64 fingerprint_node(Fingerprints *prints, TraceId node) {
  sweep_to(prints, node);
  return hash_at(prints, node);
}

/* Graphs */

typedef struct {
  Fingerprints *prints;
  GHashTable *serials; /* to the order in which they were met */
  const IdMap *stand_ins;
  GHashTable *buffers; /* the serials that a definition's slot may be, or NULL */
} Walk;

static guint64 hash_numbered_label(Walk *walk, const Label *label) {
  gboolean defines_buffer = label->slot != 0 && walk->buffers != NULL &&
                            fingerprint_map_get(walk->buffers, label->slot) != TRACE_NONE;
  guint64 serial = defines_buffer ? label->slot : label->serial;
  if (serial == 0)
    return label->hash;
  fingerprint_map_add(walk->serials, serial, g_hash_table_size(walk->serials));
  return hash_add(defines_buffer ? label->hash_without_slot : label->hash,
                  fingerprint_map_get(walk->serials, serial));
}

/* Of a node that the walk does not enter. */
static guint64 hash_outside(const Walk *walk, TraceId node) {
  guint32 stand_in = walk->stand_ins != NULL ? id_map_get(walk->stand_ins, node) : ID_NONE;
  return stand_in != ID_NONE ? hash_scramble(1, stand_in) : hash_at(walk->prints, node);
}

static Graph walk_graph(Walk *walk, TraceId root) {
  const Trace *trace = walk->prints->trace;
  g_autoptr(GArray) order = trace_toposort_beyond(trace, root, walk->stand_ins);
  g_autoptr(IdMap) positions = id_map_new();
  g_autofree guint64 *hashes = g_new(guint64, order->len);
  for (guint i = 0; i < order->len; i++) {
    const TraceNode *node = trace_node(trace, ids_at(order, i));
    const Label *label = label_of(walk->prints, ids_at(order, i));
    guint64 hash = hash_numbered_label(walk, label);
    for (guint32 s = 0; s < node->n_src; s++) {
      guint32 position = id_map_get(positions, node->src[s]);
      hash =
          hash_add(hash, position != ID_NONE ? hashes[position] : hash_outside(walk, node->src[s]));
    }
    for (guint n = 0; label->named != NULL && n < label->named->len; n++)
      hash = hash_add(hash, hash_outside(walk, ids_at(label->named, n)));
    hashes[i] = counts_as_constant(walk->prints, node, label) ? hash_at(walk->prints, node->src[0])
                                                              : hash_scramble(hash, node->n_src);
    id_map_set(positions, ids_at(order, i), i);
  }
  return (Graph){order->len > 0       ? hashes[order->len - 1]
                 : root == TRACE_NONE ? 0
                                      : hash_outside(walk, root),
                 order->len};
}

static const Graph *graph_of(Fingerprints *prints, TraceId root) {
  Graph *graph = g_hash_table_lookup(prints->graphs, GUINT_TO_POINTER(root));
  if (graph == NULL) {
    g_autoptr(GHashTable) serials = fingerprint_map_new();
    Graph found = walk_graph(&(Walk){prints, serials}, root);
    graph = g_memdup2(&found, sizeof found);
    g_hash_table_insert(prints->graphs, GUINT_TO_POINTER(root), graph);
  }
  return graph;
}

guint64 fingerprint_graph(Fingerprints *prints, TraceId root) {
  return graph_of(prints, root)->hash;
}

guint32 fingerprint_graph_size(Fingerprints *prints, TraceId root) {
  return graph_of(prints, root)->size;
}

guint64 fingerprint_derived(Fingerprints *prints, TraceId origin, TraceId root) {
  g_autoptr(GHashTable) serials = fingerprint_map_new();
  walk_graph(&(Walk){prints, serials}, origin);
  return walk_graph(&(Walk){prints, serials, .buffers = serials}, root).hash;
}

guint64 fingerprint_apart(Fingerprints *prints, TraceId origin, TraceId root) {
  g_autoptr(GHashTable) buffers = fingerprint_map_new();
  g_autoptr(GHashTable) serials = fingerprint_map_new();
  walk_graph(&(Walk){prints, buffers}, origin);
  return walk_graph(&(Walk){prints, serials, .buffers = buffers}, root).hash;
}

guint64 fingerprint_outline(Fingerprints *prints, TraceId root, const IdMap *stand_ins) {
  g_autoptr(GHashTable) serials = fingerprint_map_new();
  return walk_graph(&(Walk){prints, serials, stand_ins}, root).hash;
}

Fingerprints *fingerprints_new(Trace *trace, Strictness strictness) {
  Fingerprints *prints = g_new(Fingerprints, 1);
  *prints =
      (Fingerprints){trace,
                     strictness,
                     g_hash_table_new_full(hash_strings, have_same_strings, g_free, label_free),
                     g_ptr_array_new(),
                     g_array_new(FALSE, FALSE, sizeof(guint64)),
                     g_hash_table_new_full(NULL, NULL, NULL, g_free)};
  return prints;
}

void fingerprints_free(Fingerprints *prints) {
  g_hash_table_unref(prints->labels);
  g_ptr_array_unref(prints->node_label);
  g_array_unref(prints->node_hash);
  g_hash_table_unref(prints->graphs);
  g_free(prints);
}
