/* Names that stand for expressions: a file's `def`s and `type`s, and those methods of the kernel
 * language that are built from simpler ones. A use is replaced by the body, with the arguments put
 * in, before it is read as a pattern or a term. So one definition serves in either, and the matcher
 * and the prover never meet one. */
#include "core/rewrite/rule_parser.h"

typedef struct {
  const char *name;
  guint n_arguments; /* called a, b and c; a is the receiver */
  const char *meaning;
} Method;

/* A test compares each with what the front end builds. One whose name starts with an underscore
 * only gives names to the parts of another. */
static const Method methods[] = {
    {"float", 1, "a.cast(dtypes.float32)"},
    {"half", 1, "a.cast(dtypes.float16)"},
    {"int", 1, "a.cast(dtypes.int32)"},
    {"div", 2, "a / b"},
    {"rsqrt", 1, "a.sqrt().reciprocal()"},
    {"relu", 1, "max(a, 0)"},
    {"abs", 1, "max(a, -a)"},
    {"clip", 3, "min(max(a, b), c)"},
    {"floor", 1, "where(a < a.trunc(), a.trunc() - 1, a.trunc())"},
    {"ceil", 1, "where(a > a.trunc(), a.trunc() + 1, a.trunc())"},
    {"log", 1, "a.log2() * 0.6931471805599453"},
    {"exp", 1, "_exponent(a).exp2() * _small_exp(_rest(a))"},
    {"_exponent", 1, "a * 1.4426950408889632"},
    {"_rest", 1,
     "MULACC(_exponent(a), 1.904654299957768e-09, MULACC(_exponent(a), -0.6931471824645996, a))"},
    {"_small_exp", 1, "where(a * a < 0.01, a + 1, 1)"},
    {"sigmoid", 1, "_scale(_exponent(-a)) / _one_plus(_exponent(-a), _rest(-a))"},
    {"silu", 1, "a * _scale(_exponent(-a)) / _one_plus(_exponent(-a), _rest(-a))"},
    {"_scale", 1, "where(a > 64, 5.421010862427522e-20, 1)"},
    {"_one_plus", 2,
     "MULACC((where(a > 4096, 4096, a) + where(a > 64, -64, 0)).exp2(), _small_exp(b), _scale(a))"},
    {"gelu", 1, "_gelu(a, MULACC(a * a, -0.1029432395800235, -2.3022081981443248))"},
    {"_gelu", 2,
     "a * _scale(a * b) / _one_plus(a * b,"
     " MULACC(a, _gelu_low(a, b), MULACC(a, b, -(a * b))) * 0.6931471805599453)"},
    {"_gelu_low", 2,
     "MULACC(MULACC(a, a, -(a * a)), -0.1029432395800235, MULACC(a * a, 1.8083013276258237e-07,"
     " MULACC(a * a, -0.10294342041015625, -2.30224609375 - b))) + 3.7895605675110864e-05"},
    {"cos", 1, "_cos(a.abs(), a.abs() * 2 < math.inf, a.abs() * 0.5 < 3e38).clip(-1, 1)"},
    {"_cos", 3,
     "_turned(a, where(b, a, a - where(c, 3.3896216459742717e+38, 1.241672507613542e+308)),"
     " where(b, 0, where(c, 1.3447872910866147e-05, 2.5862875052104478e-17)))"},
    {"_turned", 3, "MULACC(b.sin(), c, _doubled(b, (a > 1) & (b != 0)))"},
    {"_doubled", 2, "_doubled(a, b, (a * where(b, 2, 0.5)).sin())"},
    {"_doubled", 3, "where(b, c / (a.sin() * 2), 1 - c * c * 2)"},
    {"tanh", 1,
     "where(a * a < 0.36, a * _tanh(a * a, a * a + 63),"
     " 1 - 2 / ((a * 2.8853900817779268).exp2() + 1))"},
    {"_tanh", 2, "_tanh(a, b, b * 5 + a * 9)"},
    {"_tanh", 3, "(c * 3 + a * b) / ((c * 3 + a * b) * 1 + a * c)"},
};

/* Substitution */

typedef struct {
  RuleParser *parser;
  const Definition *definition;
  const CallExpr *call;
  Span span;
  GPtrArray *own_names; /* the variables of the body's comprehensions */
} Expansion;

static const Expr *argument_for(const Expansion *expansion, const char *name) {
  for (guint i = 0; i < expansion->definition->n_parameters; i++)
    if (g_str_equal(expansion->definition->parameters[i]->text, name))
      return expansion->call->arguments[i];
  return NULL;
}

static void find_own_names(GPtrArray *names, const Expr *expr) {
  if (expr->kind == EXPR_FOR && expr->items[0]->kind == EXPR_NAME)
    g_ptr_array_add(names, (gpointer)expr->items[0]->text);
  for (guint i = 0; i < expr->n_items; i++)
    find_own_names(names, expr->items[i]);
}

static const Expr *substitute(const Expansion *expansion, const Expr *expr) {
  Arena *arena = expansion->parser->arena;
  gboolean has_name = expr->kind == EXPR_NAME || expr->kind == EXPR_NAMED;
  const Expr *argument = has_name ? argument_for(expansion, expr->text) : NULL;
  if (argument != NULL && expr->kind == EXPR_NAME)
    return argument;
  Expr *copy = arena_copy(arena, expr, sizeof *expr);
  copy->span = copy->focus = expansion->span;
  if (argument != NULL && argument->kind == EXPR_NAME) {
    copy->text = argument->text;
  } else if (has_name && g_ptr_array_find_with_equal_func(expansion->own_names, expr->text,
                                                          g_str_equal, NULL)) {
    /* No argument can have this name, so none is captured. */
    g_autofree char *fresh = g_strdup_printf("%s'%u", expr->text, expansion->parser->parts);
    copy->text = arena_strndup(arena, fresh, strlen(fresh));
  }
  copy->items = arena_array(arena, const Expr *, expr->n_items);
  for (guint i = 0; i < expr->n_items; i++)
    copy->items[i] = substitute(expansion, expr->items[i]);
  return copy;
}

static const Expr *expand(RuleParser *parser, const Definition *definition, const CallExpr *call,
                          Span span) {
  g_autoptr(GPtrArray) own_names = g_ptr_array_new();
  find_own_names(own_names, definition->body);
  return substitute(&(Expansion){parser, definition, call, span, own_names}, definition->body);
}

/* Methods */

gboolean is_method(const char *name) {
  for (gsize i = 0; i < G_N_ELEMENTS(methods); i++)
    if (g_str_equal(name, methods[i].name))
      return TRUE;
  return FALSE;
}

const Expr *expand_method(RuleParser *parser, const CallExpr *call, Span span) {
  static const Expr a = {EXPR_NAME, .text = "a"}, b = {EXPR_NAME, .text = "b"},
                    c = {EXPR_NAME, .text = "c"};
  static const Expr *const parameters[] = {&a, &b, &c};
  for (gsize i = 0; call->name != NULL && i < G_N_ELEMENTS(methods); i++) {
    if (!g_str_equal(call->name, methods[i].name) || call->n_arguments != methods[i].n_arguments)
      continue;
    g_autoptr(Source) source = source_new(methods[i].name, methods[i].meaning);
    g_autoptr(Parser) tokens =
        parser_new(source, (Span){0, source->length}, GRAMMAR_RULE, parser->arena);
    Definition method = {.n_parameters = call->n_arguments,
                         .parameters = parameters,
                         .body = parse_expression(tokens, NULL)};
    return expand(parser, &method, call, span);
  }
  return NULL;
}

/* A file's own */

/* Whether it has at most `*room` parts, counting a shared one each time. */
static gboolean is_small(const Expr *expr, guint *room) {
  gboolean fits = (*room)-- > 0;
  for (guint i = 0; fits && i < expr->n_items; i++)
    fits = is_small(expr->items[i], room);
  return fits;
}

const Definition *find_definition(const RuleParser *parser, const char *name, gboolean is_type) {
  const Definition *definition = g_hash_table_lookup(parser->vocabulary->definitions, name);
  return definition != NULL && definition->is_type == is_type ? definition : NULL;
}

const Expr *expand_definition(RuleParser *parser, const Definition *definition,
                              const CallExpr *call, Span span) {
  if (call->n_arguments != definition->n_parameters)
    return rule_error(parser, call->name_span, "%s takes %u argument%s, not %u", definition->name,
                      definition->n_parameters, definition->n_parameters == 1 ? "" : "s",
                      call->n_arguments);
  guint at = 0;
  while (at < parser->n_used && parser->used[at] != definition)
    at++;
  if (at == MAX_DEFINITIONS_USED)
    return rule_error(parser, span, "a rule may use %d definitions at most", MAX_DEFINITIONS_USED);
  parser->used[at] = definition;
  parser->n_used = MAX(parser->n_used, at + 1);
  const Expr *meaning =
      rule_count_part(parser, span) ? expand(parser, definition, call, span) : NULL;
  guint room = 4 * MAX_RULE_PARTS;
  if (meaning == NULL || is_small(meaning, &room))
    return meaning;
  return rule_error(parser, span, "this rule is too large; the limit is %d parts", MAX_RULE_PARTS);
}

static gboolean check_head(RuleParser *parser, const Expr *head, gboolean is_type) {
  gboolean is_plain = head->kind == (is_type ? EXPR_NAME : EXPR_CALL);
  for (guint i = 0; is_plain && i < head->n_items; i++)
    is_plain = head->items[i]->kind == EXPR_NAME;
  if (!is_plain)
    return rule_error(parser, head->span, "expected %s",
                      is_type ? "`type name = types`" : "`def name(a, b) = expression`") != NULL;
  const char *name = parser->rule->name;
  const Definition *earlier = g_hash_table_lookup(parser->vocabulary->definitions, name);
  if (earlier != NULL && earlier->source == parser->source)
    return rule_error(parser, head->span, "this file defines '%s' twice", name) != NULL;
  if (is_type ? earlier == NULL && expr_names_types(parser, head) : is_reserved_function(name))
    return rule_error(parser, head->span, "the language has '%s' already", name) != NULL;
  return TRUE;
}

gboolean parse_definition(RuleParser *parser, Span span, gboolean is_type) {
  g_autoptr(Parser) tokens = parser_new(parser->source, span, GRAMMAR_RULE, parser->arena);
  const Expr *head = parse_expression(tokens, parser->error), *body = NULL;
  if (head == NULL || !check_head(parser, head, is_type) ||
      !parser_expect(tokens, "=", parser->error) ||
      (body = parse_expression(tokens, parser->error)) == NULL)
    return FALSE;
  if (parser_peek(tokens).kind != TOKEN_END)
    return parser_fail(tokens,
                       parser_at(tokens, "if") ? "brackets around this `if … else`"
                                               : "the end of the definition",
                       parser->error);
  Span whole = {parser->rule->span.start, span.end};
  Definition definition = {
      parser->rule->name,
      arena_strndup(parser->arena, parser->source->text + whole.start, whole.end - whole.start),
      parser->source,
      is_type,
      is_type ? 0 : head->n_items - 1,
      is_type ? NULL : head->items + 1,
      body};
  g_hash_table_insert(parser->vocabulary->definitions, (gpointer)definition.name,
                      arena_copy(parser->arena, &definition, sizeof definition));
  return TRUE;
}
