/* A node is a Header, its argument, the positions of its sources and its name, each padded with
 * zeros to whole words. */
#include "core/program/packing.h"

#include "core/base/id_map.h"
#include "core/ir/arg.h"
#include "core/ir/graph.h"

/* It has no padding, whose bytes would be arbitrary. */
typedef struct {
  guint16 op;
  DType dtype;
  guint32 n_src, n_arg;
  guint64 name_size; /* with its NUL; 0 for no name */
} Header;
G_STATIC_ASSERT(sizeof(Header) == 3 * sizeof(gint64) && sizeof(DType) == 6);

struct Packer {
  const GArray *slots;
  GArray *words;
  IdMap *positions; /* by a node's id */
  guint32 count;
  GPtrArray *pending;
};

static guint words_for(gsize bytes) {
  return (guint)((bytes + sizeof(gint64) - 1) / sizeof(gint64));
}

/* Where each part of a node starts, in words from its header. */
typedef struct {
  guint arg, src, name, end;
} Layout;

static Layout layout_of(const Header *header) {
  Layout layout = {words_for(sizeof *header)};
  layout.src = layout.arg + header->n_arg;
  layout.name = layout.src + words_for(header->n_src * sizeof(guint32));
  layout.end = layout.name + words_for(header->name_size);
  return layout;
}

Packer *packer_new(const GArray *slots) {
  Packer *packer = g_new(Packer, 1);
  *packer =
      (Packer){slots, g_array_new(FALSE, TRUE, sizeof(gint64)), id_map_new(), 0, g_ptr_array_new()};
  return packer;
}

void packer_free(Packer *packer) {
  g_array_unref(packer->words);
  id_map_free(packer->positions);
  g_ptr_array_unref(packer->pending);
  g_free(packer);
}

static guint position_of_slot(const GArray *slots, guint slot) {
  guint position = 0;
  while (g_array_index(slots, guint, position) != slot)
    position++;
  return position;
}

static void pack_node(Packer *packer, Node *node) {
  Header header = {(guint16)node->op, node->dtype, node->n_src, node->n_arg,
                   node->name != NULL ? strlen(node->name) + 1 : 0};
  Layout layout = layout_of(&header);
  guint start = packer->words->len;
  gint64 *words =
      &g_array_index(g_array_set_size(packer->words, start + layout.end), gint64, start);
  memcpy(words, &header, sizeof header);
  for (guint i = 0; i < node->n_arg; i++)
    words[layout.arg + i] = node->arg[i];
  if (node->op == OP_DEFINE_GLOBAL && packer->slots != NULL)
    words[layout.arg + ARG_SLOT] = position_of_slot(packer->slots, (guint)node->arg[ARG_SLOT]);
  for (guint i = 0; i < node->n_src; i++)
    ((guint32 *)(words + layout.src))[i] = id_map_get(packer->positions, node->src[i]->id);
  if (node->name != NULL)
    memcpy(words + layout.name, node->name, header.name_size);
  id_map_set(packer->positions, node->id, packer->count++);
}

guint32 packer_add(Packer *packer, Node *node) {
  GPtrArray *pending = packer->pending;
  g_ptr_array_add(pending, node_key(node));
  while (pending->len > 0) {
    guint height = pending->len;
    Node *top = nodes_at(pending, height - 1);
    gboolean missing = !id_map_has(packer->positions, top->id);
    for (guint i = top->n_src; missing && i-- > 0;)
      if (!id_map_has(packer->positions, top->src[i]->id))
        g_ptr_array_add(pending, node_key(top->src[i]));
    if (pending->len > height)
      continue;
    if (missing)
      pack_node(packer, top);
    g_ptr_array_remove_index_fast(pending, height - 1);
  }
  return id_map_get(packer->positions, node->id);
}

GBytes *packer_take(Packer *packer) {
  GBytes *packed = g_bytes_new(packer->words->data, packer->words->len * sizeof(gint64));
  g_array_set_size(packer->words, 0);
  return packed;
}

void unpack_nodes(GBytes *packed, Store *store, const GArray *slots, GPtrArray *nodes) {
  gsize size = 0;
  const gint64 *all = g_bytes_get_data(packed, &size);
  g_autoptr(GPtrArray) sources = g_ptr_array_new();
  for (gsize at = 0; at < size / sizeof *all;) {
    const gint64 *words = all + at;
    Header header;
    memcpy(&header, words, sizeof header);
    Layout layout = layout_of(&header);
    if (sources->len < header.n_src)
      g_ptr_array_set_size(sources, (gint)header.n_src);
    for (guint i = 0; i < header.n_src; i++)
      sources->pdata[i] = nodes->pdata[((const guint32 *)(words + layout.src))[i]];
    NodeSpec spec = {(Op)header.op,
                     header.dtype,
                     header.n_src,
                     header.n_arg,
                     nodes_data(sources),
                     words + layout.arg,
                     header.name_size > 0 ? (const char *)(words + layout.name) : NULL};
    gint64 global[ARG_COLUMNS + 1];
    if (spec.op == OP_DEFINE_GLOBAL && slots != NULL) {
      g_assert(spec.n_arg <= G_N_ELEMENTS(global));
      spec.arg = memcpy(global, spec.arg, spec.n_arg * sizeof *global);
      global[ARG_SLOT] = g_array_index(slots, guint, global[ARG_SLOT]);
    }
    g_ptr_array_add(nodes, node_key(store_intern(store, &spec)));
    at += layout.end;
  }
}
