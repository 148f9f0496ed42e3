/* A kernel that tinygrad has put in order, as a linear program of ours.
 *
 * Each instruction is translated where it stands, and the nodes that this makes are listed there.
 * Two instructions may share a node that tinygrad has twice, so what was listed inside a block is
 * forgotten when the block ends, and listed again if it is needed. */
#include "core/base/error.h"
#include "core/ir/arg.h"
#include "core/ir/graph.h"
#include "core/tinygrad/dialect/converter.h"

enum { MAX_LANES_LISTED = 4096 };

typedef struct {
  Store *store;
  GPtrArray *program;
  GHashTable *listed;
  GPtrArray *visible; /* the same nodes, in order */
  GArray *blocks;     /* for each open block, the position in `visible` of its RANGE or IF */
} Listing;

static gboolean is_unlisted(Node *node, gpointer data) {
  return !g_hash_table_contains(((Listing *)data)->listed, node);
}

static void list(Listing *listing, Node *root) {
  g_autoptr(GPtrArray) nodes = graph_toposort_where(root, is_unlisted, listing);
  for (guint i = 0; i < nodes->len; i++) {
    Node *node = nodes_at(nodes, i);
    if (node_is(node, OPS(RANGE) | OPS(IF)))
      ids_add(listing->blocks, listing->visible->len);
    g_ptr_array_add(listing->program, node_key(node));
    /* An effect happens each time that it is listed. */
    if (node_is(node, OPS(STORE) | OPS(GROUP)))
      continue;
    g_hash_table_add(listing->listed, node_key(node));
    g_ptr_array_add(listing->visible, node_key(node));
  }
}

/* `opener` is NULL to close the innermost IF. */
static gboolean close_block(Listing *listing, Node *opener) {
  guint start = listing->blocks->len > 0 ? ids_at(listing->blocks, listing->blocks->len - 1) : 0;
  Node *innermost = listing->blocks->len > 0 ? nodes_at(listing->visible, start) : NULL;
  if (innermost == NULL || (opener != NULL ? innermost != opener : innermost->op != OP_IF))
    return FALSE;
  Node *nothing = build_node(listing->store, OP_NOOP, dtype_scalar(TYPE_VOID), NULL, 0);
  list(listing, nothing);
  g_ptr_array_add(listing->program,
                  node_key(BUILD(listing->store, opener != NULL ? OP_END : OP_ENDIF,
                                 dtype_scalar(TYPE_VOID), nothing, innermost)));
  while (listing->visible->len > start)
    g_hash_table_remove(listing->listed,
                        g_ptr_array_steal_index(listing->visible, listing->visible->len - 1));
  ids_pop(listing->blocks);
  return TRUE;
}

/* An ENDRANGE has the loop as its first source, and an END the effect inside. */
static gboolean list_end(Listing *listing, Ref ref) {
  const TraceNode *node = ref_node(ref);
  guint32 first = !g_str_equal(node->op, "ENDRANGE");
  if (node->n_src > first && facts_of(ref_source(ref, first))->type == TYPE_VOID) {
    list(listing, unknown_at(ref, TYPE_VOID, "it is a loop without a count"));
    return TRUE;
  }
  g_autoptr(GArray) loops = ids_new();
  for (guint32 i = first; i < node->n_src; i++)
    find_loops(ref_source(ref, i), loops);
  gboolean nests = TRUE;
  for (guint i = loops->len; i-- > 0 && nests;)
    nests = facts_of(ref_to(ref, ids_at(loops, i)))->form == FORM_RANGE &&
            close_block(listing, loop_of(ref_to(ref, ids_at(loops, i))));
  return nests;
}

static void list_value(Listing *listing, Ref ref, const Facts *facts) {
  if (facts->form == FORM_RANGE && facts->axis != AXIS_OF_DEVICE) {
    list(listing, loop_of(ref));
    return;
  }
  gboolean is_timed = facts->form == FORM_LOAD || facts->form == FORM_WMMA ||
                      facts->form == FORM_ALU || facts->form == FORM_SPECIAL ||
                      facts->form == FORM_UNKNOWN;
  for (gint64 i = 0; is_timed && i < MIN(dims_count(facts->dims), MAX_LANES_LISTED); i++)
    list(listing, element_at(ref, i).value);
}

/* Returns FALSE if it ends a block that is not the innermost. */
static gboolean list_instruction(Listing *listing, Ref ref) {
  Store *store = listing->store;
  const Facts *facts = facts_of(ref);
  DType effect = dtype_scalar(TYPE_VOID);
  Node *mark = build_size(store, ref.id);
  if (facts->form == FORM_END)
    return list_end(listing, ref);
  if (facts->form == FORM_ENDIF)
    return close_block(listing, NULL);
  if (facts->form == FORM_IF)
    list(listing,
         BUILD(store, OP_IF, effect,
               fold_cast(store, element_at(ref_source(ref, 0), 0).value, TYPE_BOOL), mark));
  else if (facts->form == FORM_BARRIER)
    list(listing, BUILD(store, OP_BARRIER, effect, mark));
  else if (facts->form == FORM_STORE)
    list(listing, effect_of(ref));
  else if (facts->form == FORM_CALL || (facts->form == FORM_UNKNOWN && facts->type == TYPE_VOID))
    list(listing, unknown_at(ref, TYPE_VOID, NULL));
  else if (facts->type != TYPE_VOID)
    list_value(listing, ref, facts);
  return TRUE;
}

/* The first source that must come before the instruction and has not, or TRACE_NONE. */
static TraceId find_late_source(Ref ref, const IdMap *positions, guint position) {
  const TraceNode *node = ref_node(ref);
  for (guint32 i = 0; i < node->n_src; i++) {
    guint32 listed_at = id_map_get(positions, node->src[i]);
    if (listed_at != TRACE_NONE && listed_at > position &&
        facts_of(ref_source(ref, i))->type != TYPE_VOID)
      return node->src[i];
  }
  return TRACE_NONE;
}

/* The renderers declare a kernel's buffers in the order of the list, and its caller passes them in
 * the order of their slots. */
static gboolean check_signature(Ref root, const GArray *instructions, GError **error) {
  gint64 latest = -1;
  for (guint i = 0; i < instructions->len; i++) {
    Ref ref = ref_to(root, ids_at(instructions, i));
    Node *pointer = facts_of(ref)->form == FORM_PARAM ? pointer_of(ref) : NULL;
    if (pointer == NULL || pointer->op != OP_DEFINE_GLOBAL)
      continue;
    if (pointer->arg[ARG_SLOT] < latest)
      return fail(error, ERROR_COMPILE,
                  "data%u is declared after data%u, so each is given the other's buffer",
                  (guint)pointer->arg[ARG_SLOT], (guint)latest);
    latest = pointer->arg[ARG_SLOT];
  }
  return TRUE;
}

Node *linear_of(Ref root, const GArray *instructions, GError **error) {
  g_autoptr(GPtrArray) program = g_ptr_array_new();
  g_autoptr(GPtrArray) visible = g_ptr_array_new();
  g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
  g_autoptr(GArray) blocks = ids_new();
  g_autoptr(IdMap) positions = id_map_new();
  Listing listing = {ref_store(root), program, listed, visible, blocks};
  if (!check_signature(root, instructions, error))
    return NULL;
  for (guint i = instructions->len; i-- > 0;)
    id_map_set(positions, ids_at(instructions, i), i);
  for (guint i = 0; i < instructions->len; i++) {
    Ref ref = ref_to(root, ids_at(instructions, i));
    TraceId late = find_late_source(ref, positions, i);
    if (late != TRACE_NONE) {
      fail(error, ERROR_COMPILE, "%%%u comes before its source %%%u", ref.id, late);
      return NULL;
    }
    if (!list_instruction(&listing, ref)) {
      fail(error, ERROR_COMPILE, "%%%u ends a block that is not the innermost", ref.id);
      return NULL;
    }
  }
  return build_node(listing.store, OP_LINEAR, dtype_scalar(TYPE_VOID), nodes_data(program),
                    program->len);
}
