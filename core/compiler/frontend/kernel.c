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

typedef struct Candidates {
  Candidate named;  /* `out` */
  Candidate tensor; /* the last one */
  Candidate plain;  /* the last number or NumPy array, for a kernel without tensors */
  GError *unread;   /* set if a later tensor could not be computed */
} Candidates;

void consider_result(Context *context, Object *value, Span span) {
  Candidates *candidates = context->candidates;
  Object *shown = find_shown(context, value);
  if (shown != NULL)
    candidates->tensor = (Candidate){shown, span};
  else if (object_is_number(value) || value->kind == OBJECT_TENSOR)
    candidates->plain = (Candidate){value, span};
  if (shown != NULL || context->unread != NULL) {
    g_clear_error(&candidates->unread);
    candidates->unread = g_steal_pointer(&context->unread);
  }
  Object *out = g_hash_table_lookup(context->module->values, RESULT_NAME);
  if (out != candidates->named.value)
    candidates->named = (Candidate){out, span};
}

/* A report often shows a test, and leaves it to a runner to call. */
static gboolean reject_empty(Context *context, const Statement *script) {
  const Statement *last = NULL;
  for (const Statement *at = script; at != NULL; at = at->next)
    last = at->kind == STATEMENT_DEF ? at : last;
  if (last == NULL)
    return fail(&context->error, ERROR_INPUT, "%s:1:1: the kernel is empty: it computes no tensor",
                context->source->name);
  set_site(context, last->focus);
  return reject(context, "the kernel is empty: it computes no tensor; add a call of %s",
                describe_name(context, last->name)) != NULL;
}

static gboolean choose_result(Context *context, const Statement *script, Candidate *result) {
  Candidates *candidates = context->candidates;
  *result = (Candidate){g_hash_table_lookup(context->module->values, RESULT_NAME),
                        candidates->named.span};
  /* A script may use the name for something else, such as a list of parts that it then joins. */
  gboolean has_other =
      candidates->tensor.value != NULL && candidates->tensor.span.start != result->span.start;
  if (result->value != NULL &&
      (result->value->kind == OBJECT_TENSOR || object_is_number(result->value) || !has_other))
    return TRUE;
  if (candidates->unread != NULL) {
    context->error = g_steal_pointer(&candidates->unread);
    return FALSE;
  }
  *result = candidates->tensor.value != NULL ? candidates->tensor : candidates->plain;
  return result->value != NULL || reject_empty(context, script);
}

static gboolean run_script(Context *context, const Statement *script) {
  for (const Statement *at = script; at != NULL; at = at->next) {
    budget_extend(context, at);
    if (!check_end(context, execute_statement(context, at), FALSE))
      return context->raised != NULL && g_str_equal(context->raised->text, "SystemExit") &&
             drop_error(context);
  }
  return TRUE;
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

static void context_start(Context *context) {
  context->store = context->program->store;
  context->arena = arena_new();
  context->globals = g_hash_table_new(g_str_hash, g_str_equal);
  context->declared = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
  context->entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  context->kept = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
  context->sizes = g_hash_table_new(NULL, NULL);
  context->traits = g_byte_array_new();
  context->buffer_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  context->last_assigns = g_ptr_array_new();
  context->candidates = arena_array(context->arena, Candidates, 1);
  context->none = object_new(context, (Object){OBJECT_NONE});
  for (guint truth = FALSE; truth <= TRUE; truth++)
    context->bools[truth] = object_new(context, (Object){OBJECT_BOOL, .integer = truth});
  context->scope = context->module = scope_new(context, NULL, NULL);
  scope_keep(context, context->module);
  set_variable(context->module, "__name__", object_string(context, "__main__"));
  budget_start(context);
}

static void context_clear(Context *context) {
  g_clear_error(&context->unread);
  g_clear_error(&context->candidates->unread);
  g_hash_table_unref(context->globals);
  g_hash_table_unref(context->declared);
  g_hash_table_unref(context->entries);
  g_ptr_array_unref(context->kept);
  g_hash_table_unref(context->sizes);
  g_byte_array_unref(context->traits);
  g_hash_table_unref(context->buffer_names);
  g_ptr_array_unref(context->last_assigns);
  arena_free(context->arena);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Context, context_clear)

Program *frontend_parse(const Source *source, GError **error) {
  g_autoptr(Program) program = program_new();
  g_auto(Context) context = {.source = source, .program = program};
  context_start(&context);
  const Statement *script = NULL;
  Candidate result = {0};
  if (parse_statements(source, (Span){0, source->length}, context.arena, &script, &context.error) &&
      run_script(&context, script) && choose_result(&context, script, &result) &&
      finish_program(&context, result))
    return g_steal_pointer(&program);
  g_propagate_error(error, context.error);
  return NULL;
}
