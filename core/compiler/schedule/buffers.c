/* Gives each kernel a buffer, and keeps what an assignment overwrites while it is still needed. */
#include "core/compiler/schedule/buffer.h"
#include "core/compiler/schedule/helpers.h"
#include "core/compiler/shape/dim.h"
#include "core/ir/arg.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"

/* NULL unless a program is being scheduled. */
static Program *program_in_schedule(const Rewriter *rewriter) {
  const Lowering *lowering = lowering_of(rewriter);
  return lowering != NULL && lowering->kernel == NULL ? lowering->program : NULL;
}

static gint64 slot_of(Node *stored) {
  return (stored->op == OP_ASSIGN ? stored->src[0] : stored)->arg[ARG_SLOT];
}

static Node *assign_to_slot(Program *program, guint slot, Node *value) {
  Node *buffer = buffer_node(program, slot);
  Node *stored = build_cast(program->store, value, node_scalar(buffer));
  return BUILD(program->store, OP_ASSIGN, buffer->dtype, buffer, stored);
}

static Node *assign_to_new_slot(Program *program, Node *value) {
  gint64 sizes[MAX_RANK];
  shape_largest(value->shape, sizes);
  g_autofree char *name = g_strdup_printf("tmp%u", program->buffers->len);
  ScalarType type = node_scalar(value) == TYPE_INDEX ? TYPE_INT64 : node_scalar(value);
  guint slot =
      program_add_buffer(program, name, BUFFER_RESULT, type, value->shape->rank, sizes, NULL);
  return assign_to_slot(program, slot, value);
}

static gboolean is_tensor(Node *node) {
  return node->dtype.lanes == 1 && node_scalar(node) != TYPE_VOID && !dtype_is_pointer(node->dtype);
}

HELPER(store_result, OPS(SINK)) {
  Program *program = program_in_schedule(rewriter);
  Node *sink = arguments[0];
  if (program == NULL || sink->n_src == 0 || !is_tensor(sink->src[0]) ||
      program->output >= program->buffers->len)
    return decline(rewriter, "it is not the root of a program that is being scheduled");
  Node *result = sink->src[0];
  if (result->op == OP_ASSIGN && slot_of(result) == program->output)
    return decline(rewriter, "the result is stored already");
  Node *value = result->op == OP_CONTIGUOUS ? result->src[0] : result;
  return build_with_source(program->store, sink, 0,
                           assign_to_slot(program, program->output, value));
}

HELPER(store_in_new_buffer, OPS(CONTIGUOUS)) {
  Program *program = program_in_schedule(rewriter);
  if (program == NULL)
    return decline(rewriter, "no program is being scheduled");
  Node *value = arguments[0]->src[0];
  return build_cast(program->store, assign_to_new_slot(program, value), node_scalar(value));
}

/* Hazards. A *version* is a BUFFER, or an ASSIGN to it. Kernels run in the order of a toposort, so
 * a version is safe to read until the next ASSIGN to its slot, and by that kernel only in place. */

typedef struct {
  Program *program;
  GHashTable *latest;      /* a BUFFER to its latest ASSIGN so far */
  GHashTable *overwritten; /* a version to the ASSIGN that has replaced it */
  GHashTable *copies;      /* a version that is read too late to the ASSIGN that copies it */
  GHashTable *waits;       /* the ASSIGN that replaces such a version to the copy */
} Hazards;

static void keep_copy(Hazards *hazards, Node *version) {
  if (g_hash_table_contains(hazards->copies, version))
    return;
  gpointer copy = node_key(assign_to_new_slot(hazards->program, version));
  g_hash_table_insert(hazards->copies, node_key(version), copy);
  g_hash_table_insert(hazards->waits, g_hash_table_lookup(hazards->overwritten, version), copy);
}

static void check_reads(Hazards *hazards, Node *assign, Node *replaced) {
  g_autoptr(GPtrArray) nodes = kernel_nodes(assign);
  g_autoptr(GHashTable) readers = g_hash_table_new(NULL, NULL); /* of `replaced`, however deep */
  g_hash_table_add(readers, node_key(replaced));
  g_ptr_array_add(nodes, node_key(assign));
  for (guint n = 0; n < nodes->len; n++) {
    Node *node = nodes_at(nodes, n);
    for (guint i = 0; i < node->n_src; i++) {
      Node *source = node->src[i];
      if (!reads_tensor_at(node, i))
        continue;
      if (source != replaced && g_hash_table_contains(hazards->overwritten, source))
        keep_copy(hazards, source);
      if (!g_hash_table_contains(readers, source))
        continue;
      g_hash_table_add(readers, node_key(node));
      if (!node_is(node, OPS_ELEMENTWISE | OPS(ASSIGN)))
        keep_copy(hazards, replaced);
    }
  }
}

static gpointer hazards_new(Rewriter *rewriter, Node *input) {
  Hazards *hazards = g_new(Hazards, 1);
  *hazards = (Hazards){program_in_schedule(rewriter), g_hash_table_new(NULL, NULL),
                       g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                       g_hash_table_new(NULL, NULL)};
  g_autoptr(GPtrArray) nodes = graph_toposort(input);
  for (guint i = 0; i < nodes->len && hazards->program != NULL; i++) {
    Node *assign = nodes_at(nodes, i);
    if (assign->op != OP_ASSIGN)
      continue;
    Node *earlier = g_hash_table_lookup(hazards->latest, assign->src[0]);
    Node *replaced = earlier != NULL ? earlier : assign->src[0];
    g_hash_table_insert(hazards->latest, node_key(assign->src[0]), node_key(assign));
    g_hash_table_insert(hazards->overwritten, node_key(replaced), node_key(assign));
    check_reads(hazards, assign, replaced);
  }
  return hazards;
}

static void hazards_free(gpointer data) {
  Hazards *hazards = data;
  g_hash_table_unref(hazards->latest);
  g_hash_table_unref(hazards->overwritten);
  g_hash_table_unref(hazards->copies);
  g_hash_table_unref(hazards->waits);
  g_free(hazards);
}

static const PassStateKind HAZARDS = {hazards_new, hazards_free};

HELPER(read_from_copies, OPS_ANY) {
  const Hazards *hazards = rewriter_pass_state(rewriter, &HAZARDS);
  Node *node = arguments[0];
  g_autoptr(GPtrArray) sources = g_ptr_array_new();
  for (guint i = 0; i < node->n_src; i++) {
    Node *copy = g_hash_table_lookup(hazards->copies, node->src[i]);
    gboolean is_the_copy = copy != NULL && node->op == OP_ASSIGN && node->src[0] == copy->src[0];
    gboolean redirects =
        copy != NULL && !is_the_copy && node->op != OP_SINK && reads_tensor_at(node, i);
    g_ptr_array_add(sources, node_key(redirects ? copy : node->src[i]));
  }
  if (g_hash_table_contains(hazards->waits, node))
    g_ptr_array_add(sources, g_hash_table_lookup(hazards->waits, node));
  Node *result =
      build_with_sources(rewriter_store(rewriter), node, nodes_data(sources), sources->len);
  return result != node
             ? result
             : decline(rewriter, "nothing that it reads or writes is overwritten too early");
}
