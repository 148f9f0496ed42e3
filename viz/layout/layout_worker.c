#include "viz/layout/layout_worker.h"

#include <gvc.h>

#include "core/base/error.h"

/* Up to this size it is cheap to straighten the links as well as can be. */
enum { MAX_POLISHED_SLOTS = 400 };

typedef struct {
  const guint32 *parents;
  const LayoutSlot *slots;
  const LayoutLink *links;
  gsize n_clusters, n_slots, n_links;
} Request;

static gconstpointer read_array(GVariant *request, gsize position, gsize element, gsize *length) {
  g_autoptr(GVariant) array = g_variant_get_child_value(request, position);
  return g_variant_get_fixed_array(array, length, element);
}

static Agsym_t *declare(Agraph_t *graph, int kind, const char *name, const char *value) {
  return agattr(graph, kind, (char *)name, (char *)value);
}

static char *inches(char text[G_ASCII_DTOSTR_BUF_SIZE], guint points) {
  return g_ascii_formatd(text, G_ASCII_DTOSTR_BUF_SIZE, "%.3f", (gdouble)points / POINTS_PER_INCH);
}

/* One sweep of crossing reduction keeps the order near that of the operands, which is what makes
 * one step's layout like the next. We route the links ourselves. */
static void configure(Agraph_t *graph, const Request *request) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  declare(graph, AGRAPH, "newrank", "true");
  declare(graph, AGRAPH, "mclimit", "0.01");
  declare(graph, AGRAPH, "splines", "none");
  declare(graph, AGRAPH, "nodesep", inches(text, SLOT_GAP));
  g_snprintf(text, sizeof text, "%d", CLUSTER_MARGIN);
  declare(graph, AGRAPH, "margin", text);
  if (request->n_slots > MAX_POLISHED_SLOTS)
    declare(graph, AGRAPH, "nslimit", "1");
  declare(graph, AGNODE, "shape", "box");
  declare(graph, AGNODE, "label", "");
  declare(graph, AGNODE, "fixedsize", "true");
}

static Agraph_t **add_clusters(Agraph_t *graph, const Request *request) {
  Agraph_t **clusters = g_new(Agraph_t *, request->n_clusters);
  for (gsize i = 0; i < request->n_clusters; i++) {
    char name[32];
    g_snprintf(name, sizeof name, "cluster%08zu", i);
    clusters[i] = agsubg(request->parents[i] < i ? clusters[request->parents[i]] : graph, name, 1);
  }
  return clusters;
}

static Agnode_t **add_slots(Agraph_t *graph, const Request *request) {
  g_autofree Agraph_t **clusters = add_clusters(graph, request);
  Agsym_t *width = declare(graph, AGNODE, "width", "1");
  Agnode_t **nodes = g_new(Agnode_t *, request->n_slots);
  for (gsize i = 0; i < request->n_slots; i++) {
    const LayoutSlot *slot = &request->slots[i];
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    nodes[i] =
        agnode(slot->cluster < request->n_clusters ? clusters[slot->cluster] : graph, NULL, 1);
    agxset(nodes[i], width, inches(text, slot->width));
  }
  return nodes;
}

static void add_links(Agraph_t *graph, const Request *request, Agnode_t **nodes) {
  Agsym_t *weight = declare(graph, AGEDGE, "weight", "1");
  for (gsize i = 0; i < request->n_links; i++) {
    const LayoutLink *link = &request->links[i];
    char text[16];
    g_snprintf(text, sizeof text, "%u", link->weight);
    agxset(agedge(graph, nodes[link->lower], nodes[link->upper], NULL, 1), weight, text);
  }
}

static GVariant *read_centres(Agnode_t **nodes, gsize count) {
  g_autofree gdouble *centres = g_new(gdouble, count);
  for (gsize i = 0; i < count; i++)
    centres[i] = ND_coord(nodes[i]).x;
  return g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, centres, count, sizeof *centres);
}

GVariant *layout_worker_handle(GVariant *request, WorkerChannel *channel, GError **error) {
  /* Graphviz keeps its plug-ins in globals of its own, so a process has one context for life. */
  static GVC_t *context;
  if (context == NULL)
    context = gvContext();
  agseterr(AGMAX);
  Request ranks;
  ranks.parents = read_array(request, 0, sizeof(guint32), &ranks.n_clusters);
  ranks.slots = read_array(request, 1, sizeof(LayoutSlot), &ranks.n_slots);
  ranks.links = read_array(request, 2, sizeof(LayoutLink), &ranks.n_links);
  Agraph_t *graph = agopen((char *)"uops", Agdirected, NULL);
  configure(graph, &ranks);
  g_autofree Agnode_t **nodes = add_slots(graph, &ranks);
  add_links(graph, &ranks, nodes);
  GVariant *centres = NULL;
  if (gvLayout(context, graph, "dot") == 0)
    centres = read_centres(nodes, ranks.n_slots);
  else
    fail(error, ERROR_UNAVAILABLE, "Graphviz's dot layout is not installed");
  gvFreeLayout(context, graph);
  agclose(graph);
  return centres;
}
