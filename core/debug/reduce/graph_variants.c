#include "core/compiler/pipeline/program_text.h"
#include "core/debug/reduce/variants.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"
#include "core/ir/verify.h"

typedef struct {
  Program *program;
  Store *store;
  GPtrArray *resume; /* ResumePoint, for each graph */
  GPtrArray *from, *to;
} Draft;

Node *program_graph_at(const Program *program, guint number) {
  if (program->graph != NULL)
    return number == 0 ? program->graph : NULL;
  return number < program->kernels->len ? program_kernel(program, number)->graph : NULL;
}

static void offer(Draft *draft, Node *from, Node *to) {
  g_ptr_array_add(draft->from, node_key(from));
  g_ptr_array_add(draft->to, node_key(to));
}

static void offer_without_source(Draft *draft, Node *node, guint position) {
  g_autofree Node **sources = g_new(Node *, node->n_src);
  NodeSpec spec = node_spec(node);
  spec.src = sources;
  spec.n_src = 0;
  for (guint i = 0; i < node->n_src; i++)
    if (i != position)
      sources[spec.n_src++] = node->src[i];
  if (verify_spec(&spec) == NULL)
    offer(draft, node, store_intern(draft->store, &spec));
}

/* A stand-in has the node's type and shape, so every user stays well formed. */
static void offer_stand_ins(Draft *draft, Node *node) {
  gboolean is_value = node_scalar(node) != TYPE_VOID && !dtype_is_pointer(node->dtype);
  if (is_value && node->n_src > 0 && node->shape->rank == 0)
    offer(draft, node, build_int(draft->store, node->dtype, node->op != OP_RANGE));
  if (node->op == OP_CONST && scalar_is_integer(node_scalar(node)) && node_integer(node) > 2)
    offer(draft, node, build_int(draft->store, node->dtype, node_integer(node) / 2));
  for (guint i = 0; i < node->n_src; i++) {
    Node *source = node->src[i];
    if (!node_is(node, OPS(SINK) | OPS(LINEAR)) && dtype_equal(source->dtype, node->dtype) &&
        shape_equal(source->shape, node->shape))
      offer(draft, node, source);
    if (node_is(node, OPS(SINK) | OPS(GROUP) | OPS(AFTER) | OPS(INDEX) | OPS(LOAD)))
      offer_without_source(draft, node, i);
  }
}

static char *make(gpointer state, guint number) {
  const Draft *draft = state;
  const Program *program = draft->program;
  GString *text = g_string_new(NULL);
  program_text_append_header(text, program, TRUE);
  for (guint i = 0; i < draft->resume->len; i++) {
    const ResumePoint *resume = draft->resume->pdata[i];
    Node *graph =
        graph_substitute(draft->store, program_graph_at(program, i),
                         &nodes_data(draft->from)[number], &nodes_data(draft->to)[number], 1);
    program_text_append_graph(text,
                              program->graph == NULL ? program_kernel(program, i)->name : NULL,
                              *resume->pass != '\0' ? resume->pass : NULL, resume->after, graph);
  }
  return g_string_free(text, FALSE);
}

static void draft_free(gpointer state) {
  Draft *draft = state;
  g_ptr_array_unref(draft->from);
  g_ptr_array_unref(draft->to);
  g_ptr_array_unref(draft->resume);
  program_free(draft->program);
  g_free(draft);
}

Variants graph_variants(const Source *source) {
  GPtrArray *resume = g_ptr_array_new_with_free_func(g_free);
  Program *program = program_text_parse(source, resume, NULL);
  Draft *draft = g_new(Draft, 1);
  *draft = (Draft){program, program->store, resume, g_ptr_array_new(), g_ptr_array_new()};
  for (guint graph = 0; graph < resume->len; graph++) {
    g_autoptr(GPtrArray) nodes = graph_toposort(program_graph_at(program, graph));
    for (guint i = nodes->len; i-- > 0;)
      offer_stand_ins(draft, nodes_at(nodes, i));
  }
  return (Variants){draft->from->len, make, draft, draft_free};
}
