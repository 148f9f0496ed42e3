/* Kernels run in the order of a toposort, so an intermediate is dead after the last kernel that
 * reads it. A later one of the same type and shape then takes over its memory, which is likely to
 * be in the cache still: its ASSIGN gets the dead BUFFER as a further source. Each keeps its own
 * slot, so a debugger can still hold every value at once. */
#include "core/compiler/schedule/reuse.h"

#include "core/compiler/schedule/helpers.h"
#include "core/ir/arg.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"

/* Smaller buffers stay in the cache anyway. */
enum { LARGE_BYTES = 64 << 10 };

#define UNWRITTEN 0
#define KEPT G_MAXUINT

typedef struct {
  const Program *program;
  GPtrArray *assigns; /* in the order that they run */
  guint *ends;        /* by slot: how many kernels have run when it is dead, or one of the above */
} Lifetimes;

static gboolean is_large_intermediate(const Program *program, guint slot) {
  const BufferInfo *buffer = program_buffer(program, slot);
  return buffer->role == BUFFER_RESULT && buffer->data == NULL && slot != program->output &&
         buffer_count(buffer) >= LARGE_BYTES / scalar_size(buffer->type);
}

gboolean may_reuse_memory(const Program *program) {
  guint count = 0;
  for (guint slot = 0; slot < program->buffers->len; slot++)
    count += (guint)is_large_intermediate(program, slot);
  return count > 2;
}

/* That of a BUFFER or of an ASSIGN's, or NULL for any other node. */
static guint *end_of(const Lifetimes *lifetimes, Node *node) {
  Node *buffer = node->op == OP_ASSIGN ? node->src[0] : node;
  if (buffer->op != OP_BUFFER || (guint64)buffer->arg[ARG_SLOT] >= lifetimes->program->buffers->len)
    return NULL;
  return &lifetimes->ends[buffer->arg[ARG_SLOT]];
}

static void add_kernel(Lifetimes *lifetimes, Node *assign) {
  g_ptr_array_add(lifetimes->assigns, node_key(assign));
  guint now = lifetimes->assigns->len;
  g_autoptr(GPtrArray) nodes = kernel_nodes(assign);
  g_ptr_array_add(nodes, node_key(assign));
  for (guint n = 0; n < nodes->len; n++) {
    Node *node = nodes_at(nodes, n);
    for (guint i = 0; i < node->n_src; i++) {
      guint *end = reads_tensor_at(node, i) ? end_of(lifetimes, node->src[i]) : NULL;
      if (end != NULL)
        *end = node->src[i]->op == OP_BUFFER ? KEPT : MAX(*end, now);
    }
  }
  guint *end = end_of(lifetimes, assign);
  if (end != NULL)
    *end = *end == UNWRITTEN &&
                   is_large_intermediate(lifetimes->program, (guint)(end - lifetimes->ends))
               ? now
               : KEPT;
}

static Lifetimes lifetimes_of(const Program *program, Node *root) {
  Lifetimes lifetimes = {program, g_ptr_array_new(), g_new0(guint, program->buffers->len + 1)};
  g_autoptr(GPtrArray) nodes = graph_toposort(root);
  for (guint i = 0; i < nodes->len; i++)
    if (nodes_at(nodes, i)->op == OP_ASSIGN)
      add_kernel(&lifetimes, nodes_at(nodes, i));
  for (guint i = 0; i < root->n_src; i++)
    if (end_of(&lifetimes, root->src[i]) != NULL)
      *end_of(&lifetimes, root->src[i]) = KEPT;
  return lifetimes;
}

static void lifetimes_clear(Lifetimes *lifetimes) {
  g_ptr_array_unref(lifetimes->assigns);
  g_free(lifetimes->ends);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lifetimes, lifetimes_clear)

static gboolean is_temporary(const Lifetimes *lifetimes, Node *node) {
  const guint *end = end_of(lifetimes, node);
  return end != NULL && *end != UNWRITTEN && *end != KEPT;
}

static gboolean can_take_over(const Lifetimes *lifetimes, guint kernel, Node *buffer) {
  Node *own = nodes_at(lifetimes->assigns, kernel)->src[0];
  return is_temporary(lifetimes, own) && is_temporary(lifetimes, buffer) &&
         *end_of(lifetimes, buffer) <= kernel && dtype_equal(own->dtype, buffer->dtype) &&
         shape_equal(own->shape, buffer->shape);
}

/* The dead BUFFER that an ASSIGN names, or NULL. */
static Node *taken_over_by(Node *assign) {
  Node *last = assign->src[assign->n_src - 1];
  return assign->n_src > 2 && last->op == OP_BUFFER ? last : NULL;
}

/* Each ASSIGN that can have one, to the BUFFER that has died last among those that fit. */
static gpointer choose_buffers(Rewriter *rewriter, Node *input) {
  GHashTable *chosen = g_hash_table_new(NULL, NULL);
  const Lowering *lowering = lowering_of(rewriter);
  if (lowering == NULL || lowering->kernel != NULL)
    return chosen;
  g_auto(Lifetimes) lifetimes = lifetimes_of(lowering->program, input);
  g_autoptr(GPtrArray) untaken = g_ptr_array_new();
  for (guint kernel = 0; kernel < lifetimes.assigns->len; kernel++) {
    Node *assign = nodes_at(lifetimes.assigns, kernel), *best = NULL;
    for (guint i = 0; i < untaken->len && taken_over_by(assign) == NULL; i++) {
      Node *buffer = nodes_at(untaken, i);
      if (can_take_over(&lifetimes, kernel, buffer) &&
          (best == NULL || *end_of(&lifetimes, buffer) > *end_of(&lifetimes, best)))
        best = buffer;
    }
    if (best != NULL)
      g_hash_table_insert(chosen, node_key(assign), node_key(best));
    g_ptr_array_remove(untaken, node_key(best != NULL ? best : taken_over_by(assign)));
    if (is_temporary(&lifetimes, assign))
      g_ptr_array_add(untaken, node_key(assign->src[0]));
  }
  return chosen;
}

HELPER(reuse_memory, OPS(ASSIGN)) {
  static const PassStateKind chosen = {choose_buffers, (GDestroyNotify)g_hash_table_unref};
  Node *assign = arguments[0];
  Node *buffer = g_hash_table_lookup(rewriter_pass_state(rewriter, &chosen), assign);
  if (buffer == NULL)
    return decline(rewriter,
                   "it is not a large intermediate, or none of its shape is dead by then");
  g_autofree Node **src = g_new(Node *, assign->n_src + 1);
  memcpy(src, assign->src, assign->n_src * sizeof(Node *));
  src[assign->n_src] = buffer;
  return build_with_sources(rewriter_store(rewriter), assign, src, assign->n_src + 1);
}

void schedule_share_memory(Program *program, Node *scheduled) {
  if (!may_reuse_memory(program))
    return;
  g_auto(Lifetimes) lifetimes = lifetimes_of(program, scheduled);
  g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
  for (guint kernel = 0; kernel < lifetimes.assigns->len; kernel++) {
    Node *assign = nodes_at(lifetimes.assigns, kernel), *dead = taken_over_by(assign);
    if (dead == NULL || !can_take_over(&lifetimes, kernel, dead) ||
        !g_hash_table_add(taken, end_of(&lifetimes, dead)))
      continue;
    BufferInfo *guest = program_buffer(program, (guint)assign->src[0]->arg[ARG_SLOT]);
    guest->is_guest = TRUE;
    guest->host = program_home(program, (guint)dead->arg[ARG_SLOT]);
  }
}
