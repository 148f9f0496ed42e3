/* Evaluates expressions, and records where each node was written. */
#include "core/compiler/frontend/interpreter.h"

/* Origins */

void set_site(Context *context, Span span) {
  if (context->call_depth == 0)
    context->site = span;
}

/* Moves along a line from the last position, so that one very long line costs no more than many. */
static Position position_of(Context *context, guint32 offset) {
  const char *text = context->source->text;
  if (source_line(context->source, offset) == context->at_cursor.line)
    context->at_cursor.column +=
        (guint)g_utf8_pointer_to_offset(text + context->cursor, text + offset);
  else
    context->at_cursor = source_position(context->source, offset);
  context->cursor = offset;
  return context->at_cursor;
}

gboolean place_new_nodes(Context *context) {
  guint32 n_nodes = store_size(context->store);
  if (n_nodes > MAX_GRAPH_NODES)
    return reject(context, "the graph is too large: the limit is %d nodes", MAX_GRAPH_NODES) !=
           NULL;
  if (context->call_depth > 0 || context->n_placed == n_nodes)
    return context->error == NULL;
  Span site = context->site;
  Position start = position_of(context, site.start);
  const char *text = context->source->text + site.start;
  const char *line_end = memchr(text, '\n', site.end - site.start);
  glong length = g_utf8_strlen(text, line_end != NULL ? line_end - text : site.end - site.start);
  for (; context->n_placed < n_nodes; context->n_placed++) {
    NodeOrigin origin = {store_node(context->store, context->n_placed),
                         {start.line, start.column, (guint32)length}};
    g_array_append_val(context->program->origins, origin);
  }
  return context->error == NULL;
}

/* Expressions */

gboolean decide(Context *context, const Object *condition, gboolean *holds) {
  Bounds truth;
  if (!object_truth(context, condition, &truth))
    return FALSE;
  *holds = truth.min != 0;
  if (truth.min == truth.max)
    return TRUE;
  return reject(context, context->call_depth > 0
                             ? "this needs a number where it was given a Variable"
                             : "this depends on a Variable; use &, |, ~ or where") != NULL;
}

gboolean evaluate_into(Context *context, const Expr *expr, GPtrArray *items) {
  Object *value = evaluate(context, expr->kind == EXPR_STARRED ? expr->items[0] : expr);
  if (value == NULL)
    return FALSE;
  if (expr->kind != EXPR_STARRED) {
    g_ptr_array_add(items, value);
    return TRUE;
  }
  value = expect_items(context, value);
  if (value == NULL || !spend_items(context, value->count))
    return FALSE;
  for (guint i = 0; i < value->count; i++)
    g_ptr_array_add(items, value->items[i]);
  return TRUE;
}

static Object *evaluate_items(Context *context, const Expr *expr) {
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  for (guint i = 0; i < expr->n_items; i++)
    if (!evaluate_into(context, expr->items[i], items))
      return NULL;
  Object *sequence = object_sequence(context, (Object **)items->pdata, items->len);
  if (sequence != NULL) {
    sequence->kind = expr->kind == EXPR_SLICE ? OBJECT_SLICE : OBJECT_SEQUENCE;
    sequence->is_list = expr->kind == EXPR_LIST;
  }
  return sequence;
}

static Object *evaluate_operation(Context *context, const Expr *expr) {
  Object *first = evaluate(context, expr->items[0]);
  if (first == NULL)
    return NULL;
  set_site(context, expr->focus);
  if (expr->kind == EXPR_UNARY)
    return apply_unary(context, expr->op, first);
  if (expr->kind == EXPR_ATTRIBUTE)
    return find_attribute(context, first, expr->text);
  if (expr->kind == EXPR_BINARY && (expr->op == OPERATOR_AND || expr->op == OPERATOR_OR)) {
    gboolean holds = FALSE;
    if (!decide(context, first, &holds))
      return NULL;
    return holds == (expr->op == OPERATOR_OR) ? first : evaluate(context, expr->items[1]);
  }
  Object *second = evaluate(context, expr->items[1]);
  if (second == NULL)
    return NULL;
  set_site(context, expr->focus);
  return expr->kind == EXPR_SUBSCRIPT ? apply_subscript(context, first, second)
                                      : apply_binary(context, expr->op, first, second);
}

static Object *evaluate_by_kind(Context *context, const Expr *expr) {
  switch (expr->kind) {
  case EXPR_INTEGER:
    return object_int(context, expr->integer);
  case EXPR_FLOAT:
    return object_float(context, expr->number);
  case EXPR_BOOL:
    return object_bool(context, expr->integer != 0);
  case EXPR_STRING:
    return object_string(context, expr->text);
  case EXPR_FORMAT:
    return evaluate_format(context, expr);
  case EXPR_NONE:
  case EXPR_ELLIPSIS:
    return object_new(context, (Object){expr->kind == EXPR_NONE ? OBJECT_NONE : OBJECT_ELLIPSIS});
  case EXPR_NAME:
    return find_name(context, expr->text);
  case EXPR_TUPLE:
  case EXPR_LIST:
  case EXPR_SLICE:
    return evaluate_items(context, expr);
  case EXPR_CALL:
    return evaluate_call(context, expr);
  case EXPR_UNARY:
  case EXPR_BINARY:
  case EXPR_ATTRIBUTE:
  case EXPR_SUBSCRIPT:
    return evaluate_operation(context, expr);
  default:
    return reject(context, "this expression is not supported");
  }
}

Object *evaluate(Context *context, const Expr *expr) {
  set_site(context, expr->focus);
  Object *value = evaluate_by_kind(context, expr);
  return value != NULL && place_new_nodes(context) ? value : NULL;
}
