/* From a kernel's text to its program. */
#include "core/base/error.h"
#include "core/compiler/frontend/frontend.h"
#include "core/compiler/frontend/interpreter.h"
#include "core/compiler/frontend/tensor.h"
#include "core/ir/arg.h"
#include "core/ir/build.h"
#include "core/ir/graph.h"

static const char RESULT_NAME[] = "out";

/* A value, and the statement that gave it. */
typedef struct {
  Object *value;
  Span span;
} Candidate;

typedef struct {
  Candidate named;  /* `out` */
  Candidate tensor; /* the last one */
  Candidate plain;  /* the last number or NumPy array, for a kernel without tensors */
  GError *unread;   /* set if a later tensor could not be computed */
} Candidates;

static void candidates_clear(Candidates *candidates) {
  g_clear_error(&candidates->unread);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Candidates, candidates_clear)

static void consider(Context *context, Candidates *candidates, Object *value, Span span) {
  Object *shown = find_shown(value);
  if (shown != NULL)
    candidates->tensor = (Candidate){shown, span};
  else if (object_is_number(value) || value->kind == OBJECT_TENSOR)
    candidates->plain = (Candidate){value, span};
  if (shown != NULL || context->unread != NULL) {
    g_clear_error(&candidates->unread);
    candidates->unread = g_steal_pointer(&context->unread);
  }
  Object *out = g_hash_table_lookup(context->variables, RESULT_NAME);
  if (out != candidates->named.value)
    candidates->named = (Candidate){out, span};
}

static gboolean choose_result(Context *context, Candidates *candidates, Candidate *result) {
  *result = candidates->named;
  if (result->value != NULL)
    return TRUE;
  if (candidates->unread != NULL) {
    context->error = g_steal_pointer(&candidates->unread);
    return FALSE;
  }
  *result = candidates->tensor.value != NULL ? candidates->tensor : candidates->plain;
  return result->value != NULL ||
         fail(&context->error, ERROR_INPUT, "%s:1:1: the kernel is empty: it computes no tensor",
              context->source->name);
}

static gboolean run_statements(Context *context, Candidate *result) {
  const Source *source = context->source;
  g_autoptr(Parser) parser =
      parser_new(source, (Span){0, source->length}, GRAMMAR_KERNEL, context->arena);
  Reader reader = {context, source, parser, FALSE};
  g_auto(Candidates) candidates = {0};
  while (reader_has_more(&reader)) {
    const Statement *statement = read_statement(&reader);
    Object *value = statement != NULL ? execute_statement(context, statement) : NULL;
    if (value == NULL)
      return FALSE;
    consider(context, &candidates, value, statement->span);
  }
  return choose_result(context, &candidates, result);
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
  g_clear_error(&context.unread);
  g_propagate_error(error, context.error);
  return NULL;
}
