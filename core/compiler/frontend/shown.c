/* The tensors that a script only looks at: in `print`, an f-string or an `assert`.
 *
 * Such a tensor is often the result, but the code around it may be any Python at all. So where that
 * code cannot be run, only its *readings* are: calls such as `x.numpy()`. If one of those fails
 * too, the error waits in the context, and counts only if no other result turns up. */
#include "core/compiler/frontend/interpreter.h"

enum { MAX_SHOWN_DEPTH = 8, MAX_SHOWN_ITEMS = 1 << 16, ITEMS_PER_ERROR = 4096 };

static const char *const READINGS[] = {"numpy",   "tolist", "item", "data",
                                       "realize", "assign", NULL};

/* Among other things, an index is most likely the size of an axis. */
static gboolean is_size(const Object *tensor) {
  return tensor->tensor.form == FORM_TENSOR && node_scalar(tensor->tensor.node) == TYPE_INDEX;
}

static Object *find_shown_within(Object *value, guint depth, guint *budget) {
  if (value->kind == OBJECT_STRING)
    return value->receiver;
  if (value->kind == OBJECT_TENSOR)
    return value->tensor.is_literal || (depth > 0 && is_size(value)) ? NULL : value;
  if (value->kind != OBJECT_SEQUENCE || depth == MAX_SHOWN_DEPTH)
    return NULL;
  Object *shown = NULL;
  for (guint i = value->count; shown == NULL && i-- > 0 && *budget > 0;) {
    --*budget;
    shown = find_shown_within(value->items[i], depth + 1, budget);
  }
  return shown;
}

Object *find_shown(Object *value) {
  guint budget = MAX_SHOWN_ITEMS;
  return find_shown_within(value, 0, &budget);
}

/* Readings */

static gboolean is_reading(const Expr *expr) {
  return expr->kind == EXPR_CALL && expr->items[0]->kind == EXPR_ATTRIBUTE &&
         g_strv_contains(READINGS, expr->items[0]->text);
}

/* By its tokens, since it need not parse. */
static gboolean calls_any(Context *context, Span span, const char *const *methods) {
  g_autoptr(Parser) parser = parser_new(context->source, span, GRAMMAR_KERNEL, context->arena);
  while (parser_peek(parser).kind != TOKEN_END) {
    if (!parser_accept(parser, "."))
      parser_next(parser);
    else
      for (const char *const *method = methods; *method != NULL; method++)
        if (parser_accept(parser, *method) && parser_at(parser, "("))
          return TRUE;
  }
  return FALSE;
}

static gboolean writes(Context *context, Span span) {
  return calls_any(context, span, (const char *[]){"assign", NULL});
}

/* Up to the comma before an assertion's message, if `may_go_on`. */
static const Expr *parse_span(Context *context, Span span, gboolean may_go_on) {
  g_autoptr(Parser) parser = parser_new(context->source, span, GRAMMAR_KERNEL, context->arena);
  const Expr *expr =
      (may_go_on ? parse_expression : parse_expression_list)(parser, &context->error);
  gboolean is_whole =
      expr == NULL || parser_peek(parser).kind == TOKEN_END || parser_at(parser, ",");
  return is_whole || parser_fail(parser, "the end of the expression", &context->error) ? expr
                                                                                       : NULL;
}

/* What is tested comes before what it is compared with, but of several tests the last counts. */
static gboolean run_readings(Context *context, const Expr *expr, Object **shown) {
  if (is_reading(expr)) {
    Object *value = evaluate(context, expr);
    *shown = value != NULL ? find_shown(value) : NULL;
    return value != NULL;
  }
  gboolean takes_last = expr->kind == EXPR_BINARY && expr->op == OPERATOR_AND;
  *shown = NULL;
  for (guint i = 0; i < expr->n_items; i++) {
    Object *found = NULL;
    if (!run_readings(context, expr->items[i], &found))
      return FALSE;
    *shown = found != NULL && (*shown == NULL || takes_last) ? found : *shown;
  }
  return TRUE;
}

/* Wording an error is slow, so each that does not end the kernel counts towards its limits. */
static gboolean drop_error(Context *context) {
  gboolean has_failed = context->error != NULL;
  g_clear_error(&context->error);
  return !has_failed || spend_items(context, ITEMS_PER_ERROR);
}

/* A write that fails changes what follows, so its error cannot wait. */
static gboolean put_error_off(Context *context, Span span) {
  if (writes(context, span))
    return FALSE;
  g_clear_error(&context->unread);
  context->unread = g_error_copy(context->error);
  return drop_error(context);
}

static Object *read_span(Context *context, Span span, gboolean may_go_on) {
  Object *shown = NULL;
  if (calls_any(context, span, READINGS)) {
    const Expr *expr = parse_span(context, span, may_go_on);
    if ((expr == NULL || !run_readings(context, expr, &shown)) && !put_error_off(context, span))
      return NULL;
  }
  return shown != NULL ? shown : object_new(context, (Object){OBJECT_NONE});
}

Object *evaluate_readings(Context *context, Span span) {
  context->target_name = NULL;
  if (calls_any(context, span, READINGS))
    return read_span(context, span, TRUE);
  /* Without any, it may still be a test on tensors, such as `(a == b).all()`. */
  const Expr *expr = parse_span(context, span, TRUE);
  Object *value = expr != NULL ? evaluate(context, expr) : NULL;
  if (!drop_error(context))
    return NULL;
  return value != NULL && value->kind == OBJECT_TENSOR && !object_is_symbolic(value)
             ? value
             : object_new(context, (Object){OBJECT_NONE});
}

/* f-strings */

/* Strings and integers may go on to name a Variable or a type, so they are spelled out. */
static gboolean append_field(Context *context, const Expr *field, GString *text, Object **shown) {
  field = field->items[0];
  const Expr *expr = parse_span(context, field->span, FALSE);
  Object *value = expr != NULL ? evaluate(context, expr) : NULL;
  if (value == NULL && writes(context, field->span))
    return FALSE;
  if (value != NULL) {
    if (value->kind == OBJECT_STRING && !spend_items(context, strlen(value->text)))
      return FALSE;
    g_string_append(text,
                    value->kind == OBJECT_STRING ? value->text : describe_object(context, value));
  } else {
    g_string_append_len(text, context->source->text + field->span.start,
                        field->span.end - field->span.start);
    if (!drop_error(context) || (value = read_span(context, field->span, FALSE)) == NULL)
      return FALSE;
  }
  Object *found = find_shown(value);
  *shown = found != NULL && !is_size(found) ? found : *shown;
  return TRUE;
}

Object *evaluate_format(Context *context, const Expr *expr) {
  g_autoptr(GString) text = g_string_new(NULL);
  Object *shown = NULL;
  for (guint i = 0; i < expr->n_items; i++) {
    if (expr->items[i]->kind == EXPR_STRING)
      g_string_append(text, expr->items[i]->text);
    else if (!append_field(context, expr->items[i], text, &shown))
      return NULL;
  }
  const char *kept = arena_strndup(context->arena, text->str, text->len);
  return object_new(context, (Object){OBJECT_STRING, .text = kept, .receiver = shown});
}

/* Primitives */

/* _shown(values) gives what find_shown() does, or else the last Variable or array, or the only
 * value. */
static Object *shown(Context *context, Object **arguments) {
  Object *values = arguments[0];
  Object *found = find_shown(values);
  for (guint i = values->count; found == NULL && i-- > 0;)
    if (values->items[i]->kind == OBJECT_TENSOR || values->count == 1)
      found = values->items[i];
  return found != NULL ? found : object_new(context, (Object){OBJECT_NONE});
}

const Primitive shown_primitives[] = {{"_shown", 1, shown}, {NULL}};
