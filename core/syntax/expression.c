/* Reads expressions, by precedence climbing over the table in operator.h. */
#include "core/syntax/cursor.h"

static const Expr *wrap(Parser *parser, Expr head, guint32 start, const Expr *item,
                        GError **error) {
  return expr_new(parser, head, start, &item, 1, error);
}

static gboolean add_item(GPtrArray *items, const Expr *item) {
  g_ptr_array_add(items, (gpointer)item);
  return item != NULL;
}

static const Expr *parse_nested(Parser *parser, ItemParser parse, GError **error) {
  if (parser->nesting >= MAX_NESTING)
    return parser_refuse_depth(parser, parser->token.span, MAX_NESTING, error);
  parser->nesting++;
  const Expr *value = parse(parser, error);
  parser->nesting--;
  return value;
}

/* Items */

static const Expr *parse_target(Parser *parser, GError **error) {
  guint32 start = parser->token.span.start;
  gboolean is_starred = parser_accept(parser, "*");
  const Expr *target = parse_level(parser, LEVEL_BIT_OR, error);
  return is_starred ? wrap(parser, (Expr){EXPR_STARRED}, start, target, error) : target;
}

const Expr *parse_alias(Parser *parser, const Expr *value, GError **error) {
  Expr head = {EXPR_AS, .focus = parser->token.span};
  if (value == NULL || !parser_accept(parser, "as"))
    return value;
  return expr_pair(parser, head, value, parse_target(parser, error), error);
}

static const Expr *parse_typed(Parser *parser, GError **error) {
  const Expr *value = parse_expression(parser, error);
  if (parser->allows_as)
    return parse_alias(parser, value, error);
  Expr head = {EXPR_TYPED, .focus = parser->token.span};
  if (value == NULL || parser->grammar != GRAMMAR_RULE || !parser_accept(parser, ":"))
    return value;
  return expr_pair(parser, head, value, parse_expression(parser, error), error);
}

const Expr *parse_element(Parser *parser, GError **error) {
  guint32 start = parser->token.span.start;
  Expr head = {EXPR_STARRED};
  if (at_name_before(parser, ":=")) {
    head = take_name(parser, EXPR_NAMED);
    parser_next(parser);
  } else if (!parser_accept(parser, "*")) {
    return parse_typed(parser, error);
  }
  return wrap(parser, head, start, parse_typed(parser, error), error);
}

static const Expr *parse_merged(Parser *parser, GError **error) {
  guint32 start = parser_next(parser).span.start;
  return wrap(parser, (Expr){EXPR_MERGED}, start, parse_expression(parser, error), error);
}

static const Expr *parse_argument(Parser *parser, GError **error) {
  if (parser_at(parser, "**"))
    return parse_merged(parser, error);
  if (!at_name_before(parser, "="))
    return parse_element(parser, error);
  Expr head = take_name(parser, EXPR_KEYWORD);
  parser_next(parser);
  const Expr *value = (parser->allows_as ? parse_typed : parse_expression)(parser, error);
  return wrap(parser, head, head.focus.start, value, error);
}

/* Of a dictionary or a set. */
static const Expr *parse_entry(Parser *parser, GError **error) {
  if (parser_at(parser, "**"))
    return parse_merged(parser, error);
  const Expr *key =
      (parser->grammar == GRAMMAR_RULE ? parse_expression : parse_element)(parser, error);
  if (key == NULL || !parser_accept(parser, ":"))
    return key;
  return expr_pair(parser, (Expr){EXPR_PAIR}, key, parse_typed(parser, error), error);
}

static const Expr *parse_slice_part(Parser *parser, GError **error) {
  if (parser_at(parser, ":") || parser_at(parser, ",") || parser_at(parser, "]"))
    return expr_leaf(parser, (Expr){EXPR_NONE}, parser->token.span.start);
  return parse_expression(parser, error);
}

static const Expr *parse_index(Parser *parser, GError **error) {
  guint32 start = parser->token.span.start;
  const Expr *first =
      parser_at(parser, ":") ? parse_slice_part(parser, error) : parse_element(parser, error);
  if (first == NULL || !parser_accept(parser, ":"))
    return first;
  const Expr *stop = parse_slice_part(parser, error);
  if (stop == NULL)
    return NULL;
  const Expr *step = parser_accept(parser, ":")
                         ? parse_slice_part(parser, error)
                         : expr_leaf(parser, (Expr){EXPR_NONE}, parser->previous_end);
  return expr_new(parser, (Expr){EXPR_SLICE}, start, (const Expr *[]){first, stop, step}, 3, error);
}

/* Comprehensions */

static gboolean at_for(const Parser *parser) {
  return parser_at(parser, "for") || parser_at(parser, "async");
}

static const Expr *parse_clause(Parser *parser, GError **error) {
  Token keyword = parser->token;
  if (parser_accept(parser, "if"))
    return wrap(parser, (Expr){EXPR_IF}, keyword.span.start, parse_level(parser, LEVEL_OR, error),
                error);
  gboolean is_async = parser_accept(parser, "async");
  const Expr *target = parser_expect(parser, "for", error) ? parse_targets(parser, error) : NULL;
  if (target == NULL || !parser_expect(parser, "in", error))
    return NULL;
  const Expr *values = parse_level(parser, LEVEL_OR, error);
  if (is_async)
    values = wrap(parser, (Expr){EXPR_AWAIT}, keyword.span.start, values, error);
  return expr_new(parser, (Expr){EXPR_FOR, .focus = keyword.span}, keyword.span.start,
                  (const Expr *[]){target, values}, 2, error);
}

/* As a generator. The brackets around it may make it another kind. */
static const Expr *parse_comprehension(Parser *parser, const Expr *element, GError **error) {
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  Expr head = {EXPR_GENERATOR, .focus = parser->token.span};
  add_item(items, element);
  while (at_for(parser) || parser_at(parser, "if"))
    if (!add_item(items, parse_clause(parser, error)))
      return NULL;
  return expr_from(parser, head, element->span.start, items, error);
}

/* Brackets */

typedef enum { HOLDS_NO_COMMA, HOLDS_COMMA, HOLDS_COMPREHENSION } Contents;

static gboolean close_bracket(Parser *parser, Token opener, const char *closer, GError **error) {
  if (parser_accept(parser, closer))
    return TRUE;
  gboolean on_later_line = source_line(parser->source, parser->token.span.start) >
                           source_line(parser->source, parser->previous_end);
  if (parser->token.kind == TOKEN_END || (on_later_line && at_name_before(parser, "=")))
    return source_fail(parser->source, opener.span, error, "this '%c' is never closed",
                       *token_start(parser, opener));
  g_autofree char *wanted = g_strdup_printf("',' or '%s'", closer);
  return parser_fail(parser, wanted, error);
}

static gboolean parse_contents(Parser *parser, ItemParser parse_item, const char *closer,
                               GPtrArray *items, Contents *contents, GError **error) {
  *contents = HOLDS_NO_COMMA;
  while (!parser_at(parser, closer) && parser->token.kind != TOKEN_END) {
    const Expr *item = parse_item(parser, error);
    if (item != NULL && *contents == HOLDS_NO_COMMA && at_for(parser)) {
      *contents = HOLDS_COMPREHENSION;
      return add_item(items, parse_comprehension(parser, item, error));
    }
    if (!add_item(items, item))
      return FALSE;
    if (!parser_accept(parser, ","))
      break;
    *contents = HOLDS_COMMA;
  }
  return TRUE;
}

/* Reads from an opening bracket to `closer`. */
static gboolean parse_bracketed(Parser *parser, ItemParser parse_item, const char *closer,
                                GPtrArray *items, Contents *contents, GError **error) {
  if (parser->nesting >= MAX_NESTING)
    return parser_refuse_depth(parser, parser->token.span, MAX_NESTING, error) != NULL;
  Token opener = parser_next(parser);
  parser->nesting++;
  parser->brackets++;
  gboolean is_read = parse_contents(parser, parse_item, closer, items, contents, error);
  parser->brackets--;
  parser->nesting--;
  return is_read && close_bracket(parser, opener, closer, error);
}

static gboolean is_entry(const Expr *item) {
  return item->kind == EXPR_PAIR || item->kind == EXPR_MERGED;
}

static const Expr *make_braced(Parser *parser, guint32 start, const GPtrArray *items,
                               GError **error) {
  gboolean is_dict = items->len == 0 || is_entry(items->pdata[0]);
  for (guint i = 0; i < items->len; i++)
    if (is_entry(items->pdata[i]) != is_dict)
      return parser_refuse(parser, ((const Expr *)items->pdata[i])->span,
                           "either every item between braces has a key, or none has", error);
  return expr_from(parser, (Expr){is_dict ? EXPR_DICT : EXPR_SET}, start, items, error);
}

/* A tuple, a list or, for EXPR_SET, whatever is in braces. Without a comma, brackets of `kind`
 * EXPR_TUPLE only group. */
static const Expr *parse_display(Parser *parser, ExprKind kind, ItemParser parse_item,
                                 const char *closer, GError **error) {
  guint32 start = parser->token.span.start;
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  Contents contents;
  if (!parse_bracketed(parser, parse_item, closer, items, &contents, error))
    return NULL;
  Expr *only = items->len == 1 && contents != HOLDS_COMMA ? items->pdata[0] : NULL;
  if (contents == HOLDS_COMPREHENSION && kind != EXPR_TUPLE)
    only->kind = kind == EXPR_LIST                   ? EXPR_LIST_COMPREHENSION
                 : only->items[0]->kind == EXPR_PAIR ? EXPR_DICT_COMPREHENSION
                                                     : EXPR_SET_COMPREHENSION;
  else if (kind == EXPR_SET)
    return make_braced(parser, start, items, error);
  else if (kind == EXPR_LIST || only == NULL || (only->kind == EXPR_STARRED && *closer == ']'))
    return expr_from(parser, (Expr){kind}, start, items, error);
  if (kind != EXPR_TUPLE || *closer == ')')
    only->span = (Span){start, parser->previous_end};
  return only;
}

gboolean parse_arguments(Parser *parser, GPtrArray *items, GError **error) {
  Contents contents;
  return parse_bracketed(parser, parse_argument, ")", items, &contents, error);
}

/* Parameters */

static const Expr *parse_parameter(Parser *parser, ParameterKind kind, gboolean may_have_type,
                                   GError **error) {
  if (!at_identifier(parser))
    return parser_wants(parser, "a parameter's name", error);
  Expr head = take_name(parser, EXPR_PARAMETER);
  head.integer = kind;
  if (may_have_type && parser_accept(parser, ":") && parse_element(parser, error) == NULL)
    return NULL;
  if (kind == PARAMETER_REST || kind == PARAMETER_KEYWORDS || !parser_accept(parser, "="))
    return expr_leaf(parser, head, head.focus.start);
  return wrap(parser, head, head.focus.start, parse_nested(parser, parse_expression, error), error);
}

gboolean parse_parameters(Parser *parser, const char *closer, GPtrArray *parameters,
                          GError **error) {
  ParameterKind next = PARAMETER_ORDINARY;
  gboolean has_slash = FALSE;
  while (!parser_at(parser, closer) && next != PARAMETER_KEYWORDS) {
    ParameterKind kind = next;
    if (next == PARAMETER_ORDINARY && !has_slash && parser_accept(parser, "/")) {
      has_slash = TRUE;
      for (guint i = 0; i < parameters->len; i++)
        ((Expr *)parameters->pdata[i])->integer = PARAMETER_POSITIONAL;
    } else {
      if (parser_accept(parser, "**")) {
        kind = next = PARAMETER_KEYWORDS;
      } else if (next == PARAMETER_ORDINARY && parser_accept(parser, "*")) {
        kind = PARAMETER_REST;
        next = PARAMETER_KEYWORD;
      }
      if ((kind != PARAMETER_REST || !parser_at(parser, ",")) &&
          !add_item(parameters, parse_parameter(parser, kind, *closer == ')', error)))
        return FALSE;
    }
    if (!parser_accept(parser, ","))
      break;
  }
  return parser_expect(parser, closer, error);
}

/* Atoms */

static const Expr *parse_number(Parser *parser, GError **error) {
  Token token = parser_next(parser);
  Expr head = {token.kind == TOKEN_INTEGER ? EXPR_INTEGER : EXPR_FLOAT};
  const char *text = token_start(parser, token);
  gsize length = token_length(token);
  gboolean is_python = parser->grammar == GRAMMAR_KERNEL;
  if (is_python && g_ascii_tolower(text[length - 1]) == 'j' &&
      literal_float(text, length - 1, &head.number) == NULL)
    return expr_leaf(parser, (Expr){EXPR_OPAQUE, .text = "a complex number"}, token.span.start);
  const char *fault = head.kind == EXPR_INTEGER ? literal_integer(text, length, &head.integer)
                                                : literal_float(text, length, &head.number);
  if (is_python && fault == INTEGER_TOO_LARGE)
    head = (Expr){EXPR_OPAQUE, .text = "an integer of over 128 bits"};
  else if (fault != NULL)
    return parser_refuse(parser, token.span, fault, error);
  return expr_leaf(parser, head, token.span.start);
}

static const Expr *parse_atom(Parser *parser, GError **error) {
  guint32 start = parser->token.span.start;
  if (parser->token.kind == TOKEN_INTEGER || parser->token.kind == TOKEN_FLOAT)
    return parse_number(parser, error);
  if (parser->token.kind == TOKEN_STRING)
    return parse_nested(parser, parse_strings, error);
  if (parser_at(parser, "("))
    return parse_display(parser, EXPR_TUPLE, parse_element, ")", error);
  if (parser_at(parser, "["))
    return parse_display(parser, EXPR_LIST, parse_element, "]", error);
  if (parser_at(parser, "{"))
    return parse_display(parser, EXPR_SET, parse_entry, "}", error);
  if (parser_accept(parser, "..."))
    return expr_leaf(parser, (Expr){EXPR_ELLIPSIS}, start);
  if (parser_accept(parser, "None"))
    return expr_leaf(parser, (Expr){EXPR_NONE}, start);
  gboolean truth = parser_accept(parser, "True");
  if (truth || parser_accept(parser, "False"))
    return expr_leaf(parser, (Expr){EXPR_BOOL, .integer = truth}, start);
  if (at_identifier(parser))
    return expr_leaf(parser, take_name(parser, EXPR_NAME), start);
  return parser_wants(parser, "a value", error);
}

/* Calls, attributes and subscripts */

static const Expr *parse_call(Parser *parser, const Expr *callee, GError **error) {
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  add_item(items, callee);
  if (!parse_arguments(parser, items, error))
    return NULL;
  return expr_from(parser, (Expr){EXPR_CALL, .focus = callee->focus}, callee->span.start, items,
                   error);
}

static const Expr *parse_attribute(Parser *parser, const Expr *owner, GError **error) {
  if (parser->token.kind != TOKEN_NAME)
    return parser_wants(parser, "a name after the dot", error);
  return wrap(parser, take_name(parser, EXPR_ATTRIBUTE), owner->span.start, owner, error);
}

static const Expr *parse_subscript(Parser *parser, const Expr *owner, GError **error) {
  guint32 start = parser->token.span.start;
  const Expr *index = parse_display(parser, EXPR_TUPLE, parse_index, "]", error);
  Expr head = {EXPR_SUBSCRIPT, .focus = {start, parser->previous_end}};
  return expr_pair(parser, head, owner, index, error);
}

static const Expr *parse_primary(Parser *parser, GError **error) {
  Span first = parser->token.span;
  gboolean is_awaited = parser_accept(parser, "await");
  const Expr *value = parse_atom(parser, error);
  while (value != NULL) {
    if (parser_at(parser, "("))
      value = parse_call(parser, value, error);
    else if (parser_at(parser, "["))
      value = parse_subscript(parser, value, error);
    else if (parser_accept(parser, "."))
      value = parse_attribute(parser, value, error);
    else
      break;
  }
  return is_awaited ? wrap(parser, (Expr){EXPR_AWAIT, .focus = first}, first.start, value, error)
                    : value;
}

/* Operators */

static gboolean binds_within(Operator op, Level loosest) {
  return op != NO_OPERATOR && OPERATORS[op].level >= loosest;
}

static gboolean at_comparison(const Parser *parser) {
  if (parser->token.kind != TOKEN_NAME)
    return parser->infix != NO_OPERATOR && OPERATORS[parser->infix].level == LEVEL_COMPARISON;
  return parser_at(parser, "in") || parser_at(parser, "is") ||
         (parser->prefix == OPERATOR_NOT && at_name_before(parser, "in"));
}

/* An operand that must bind more tightly is no deeper to a reader, and levels soon run out. So only
 * the levels that can repeat count as nesting. */
static const Expr *parse_repeatable(Parser *parser, Level level, GError **error) {
  if (parser->nesting >= MAX_NESTING)
    return parser_refuse_depth(parser, parser->token.span, MAX_NESTING, error);
  parser->nesting++;
  const Expr *value = parse_level(parser, level, error);
  parser->nesting--;
  return value;
}

static const Expr *parse_prefixed(Parser *parser, Level loosest, GError **error) {
  if (!binds_within(parser->prefix, loosest))
    return parse_primary(parser, error);
  Expr head = {EXPR_UNARY, parser->prefix};
  head.focus = parser_next(parser).span;
  return wrap(parser, head, head.focus.start,
              parse_repeatable(parser, OPERATORS[head.op].level, error), error);
}

static const Expr *parse_right_side(Parser *parser, const Expr *left, GError **error) {
  Operator op = parser->infix;
  Expr head = {EXPR_BINARY, op, .focus = parser_next(parser).span};
  const Expr *right = op == OPERATOR_POWER ? parse_repeatable(parser, LEVEL_SIGN, error)
                                           : parse_level(parser, OPERATORS[op].level + 1, error);
  return expr_pair(parser, head, left, right, error);
}

static const Expr *parse_comparison(Parser *parser, const Expr *left, GError **error) {
  if (parser->token.kind != TOKEN_NAME)
    return parse_right_side(parser, left, error);
  Expr head = {parser_at(parser, "is") ? EXPR_IS : EXPR_IN, .focus = parser->token.span};
  gboolean is_negated = parser_accept(parser, "not");
  parser_next(parser);
  if (is_negated || (head.kind == EXPR_IS && parser_accept(parser, "not")))
    head.op = OPERATOR_NOT;
  return expr_pair(parser, head, left, parse_level(parser, LEVEL_COMPARISON + 1, error), error);
}

static const Expr *parse_comparisons(Parser *parser, const Expr *left, GError **error) {
  guint chains = parser->chains;
  const Expr *link = parse_comparison(parser, left, error);
  const Expr *all = link;
  while (all != NULL && at_comparison(parser)) {
    /* The middle operand appears twice, so chains within chains would double at every level. */
    if (parser->chains != chains)
      return parser_refuse(parser, parser->token.span, "chained comparisons are nested too deeply",
                           error);
    chains = ++parser->chains;
    Expr head = {EXPR_BINARY, OPERATOR_AND, .focus = parser->token.span, .integer = 1};
    link = parse_comparison(parser, link->items[1], error);
    all = expr_pair(parser, head, all, link, error);
  }
  return all;
}

const Expr *parse_level(Parser *parser, Level loosest, GError **error) {
  const Expr *value = parse_prefixed(parser, loosest, error);
  while (value != NULL) {
    if (loosest <= LEVEL_COMPARISON && at_comparison(parser))
      value = parse_comparisons(parser, value, error);
    else if (binds_within(parser->infix, loosest))
      value = parse_right_side(parser, value, error);
    else
      break;
  }
  return value;
}

/* Whole expressions */

static gboolean at_list_end(const Parser *parser) {
  static const char *const ENDS[] = {";", "=", ":", "in", "if", ")", "]", "}"};
  for (gsize i = 0; i < G_N_ELEMENTS(ENDS); i++)
    if (parser_at(parser, ENDS[i]))
      return TRUE;
  return parser->token.kind <= TOKEN_NEWLINE;
}

static const Expr *parse_lambda(Parser *parser, GError **error) {
  Expr head = {EXPR_LAMBDA, .focus = parser_next(parser).span};
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  if (!parse_parameters(parser, ":", items, error))
    return NULL;
  add_item(items, parse_expression(parser, error));
  return expr_from(parser, head, head.focus.start, items, error);
}

static const Expr *parse_yield(Parser *parser, GError **error) {
  Expr head = {EXPR_YIELD, .focus = parser_next(parser).span};
  head.integer = parser_accept(parser, "from");
  const Expr *value = at_list_end(parser)
                          ? expr_leaf(parser, (Expr){EXPR_NONE}, parser->previous_end)
                          : parse_expression_list(parser, error);
  return wrap(parser, head, head.focus.start, value, error);
}

const Expr *parse_expression(Parser *parser, GError **error) {
  if (parser_at(parser, "lambda"))
    return parse_nested(parser, parse_lambda, error);
  if (parser_at(parser, "yield"))
    return parse_nested(parser, parse_yield, error);
  const Expr *value = parse_level(parser, LEVEL_OR, error);
  Expr head = {EXPR_CONDITIONAL, .focus = parser->token.span};
  gboolean may_be_guard = parser->grammar == GRAMMAR_RULE && parser->brackets == 0;
  if (value == NULL || may_be_guard || !parser_accept(parser, "if"))
    return value;
  const Expr *condition = parse_level(parser, LEVEL_OR, error);
  if (condition == NULL || !parser_expect(parser, "else", error))
    return NULL;
  const Expr *other = parse_nested(parser, parse_expression, error);
  return expr_new(parser, head, value->span.start, (const Expr *[]){value, condition, other}, 3,
                  error);
}

const Expr *parse_commas(Parser *parser, ItemParser parse_item, GError **error) {
  guint32 start = parser->token.span.start;
  const Expr *item = parse_item(parser, error);
  if (item == NULL || !parser_at(parser, ","))
    return item;
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  while (add_item(items, item) && parser_accept(parser, ",") && !at_list_end(parser))
    item = parse_item(parser, error);
  return expr_from(parser, (Expr){EXPR_TUPLE}, start, items, error);
}

const Expr *parse_expression_list(Parser *parser, GError **error) {
  return parse_commas(parser, parse_element, error);
}

const Expr *parse_targets(Parser *parser, GError **error) {
  return parse_commas(parser, parse_target, error);
}
