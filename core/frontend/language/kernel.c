/* From a kernel's text to its program. */
#include "core/base/error.h"
#include "core/frontend/frontend.h"
#include "core/frontend/language/interpreter.h"
#include "core/frontend/language/tensor.h"
#include "core/ir/arg.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"

static const char RESULT_NAME[] = "out";

/* A value, and the statement that gave it. */
typedef struct {
  Object *value;
  Span span;
} Candidate;

/* A plain number is the result only of a kernel without tensors. */
static void consider(Candidate *latest, Object *value, Span span) {
  gboolean has_tensor = latest->value != NULL && latest->value->kind == OBJECT_TENSOR;
  if (value->kind == OBJECT_TENSOR || (object_is_number(value) && !has_tensor))
    *latest = (Candidate){value, span};
}

static gboolean run_statements(Context *context, Candidate *result) {
  const Source *source = context->source;
  g_autoptr(Parser) parser =
      parser_new(source, (Span){0, source->length}, DIALECT_KERNEL, context->arena);
  Reader reader = {context, source, parser, FALSE};
  Candidate named = {0};
  while (reader_has_more(&reader)) {
    const Statement *statement = read_statement(&reader);
    Object *value = statement != NULL ? execute_statement(context, statement) : NULL;
    if (value == NULL)
      return FALSE;
    if (statement->kind == STATEMENT_SKIPPED)
      continue;
    for (guint i = 0; value->kind == OBJECT_SEQUENCE && i < value->count; i++)
      if (value->items[i]->kind == OBJECT_TENSOR && !object_is_symbolic(value->items[i]))
        consider(result, value->items[i], statement->value->span);
    consider(result, value, statement->value->span);
    Object *out = g_hash_table_lookup(context->variables, RESULT_NAME);
    named = out != named.value ? (Candidate){out, statement->value->span} : named;
  }
  *result = named.value != NULL ? named : *result;
  return result->value != NULL ||
         fail(&context->error, ERROR_INPUT, "%s:1:1: the kernel is empty: it computes no tensor",
              source->name);
}

static gboolean is_last_assign(const Context *context, Node *node) {
  return node->op == OP_ASSIGN &&
         nodes_at(context->last_assigns, (guint)node->src[0]->arg[ARG_SLOT]) == node;
}

static gboolean finish_program(Context *context, Candidate candidate) {
  Program *program = context->program;
  set_site(context, candidate.span);
  Node *result = object_is_number(candidate.value) ? number_as_node(context, candidate.value)
                                                   : expect_tensor(context, candidate.value);
  if (result == NULL)
    return FALSE;
  context->target_name = RESULT_NAME;
  Node *output = is_last_assign(context, result)
                     ? result->src[0]
                     : add_buffer(context, BUFFER_RESULT, stored_type(result), result->shape, NULL);
  program->output = (guint)output->arg[ARG_SLOT];
  program->output_shape = *result->shape;
  g_autoptr(GPtrArray) roots = g_ptr_array_new();
  g_ptr_array_add(roots, node_key(result));
  for (guint slot = 0; slot < context->last_assigns->len; slot++)
    if (nodes_at(context->last_assigns, slot) != NULL &&
        nodes_at(context->last_assigns, slot) != result)
      g_ptr_array_add(roots, context->last_assigns->pdata[slot]);
  program->graph = build_sink(context->store, nodes_data(roots), roots->len);
  return place_new_nodes(context);
}

Program *frontend_parse(const Source *source, GError **error) {
  g_autoptr(Program) program = program_new();
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(GHashTable) globals = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) variables = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) buffer_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) sizes = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) last_assigns = g_ptr_array_new();
  Context context = {.source = source,
                     .program = program,
                     .store = program->store,
                     .arena = arena,
                     .globals = globals,
                     .variables = variables,
                     .sizes = sizes,
                     .buffer_names = buffer_names,
                     .last_assigns = last_assigns};
  Candidate result = {0};
  if (load_library(&context) && run_statements(&context, &result) &&
      finish_program(&context, result))
    return g_steal_pointer(&program);
  g_propagate_error(error, context.error);
  return NULL;
}
