/* The kernel language's methods that are built from simpler ones, so that a rule may use them and
 * mean the same graph. A test compares each with what the front end builds. */
#include "core/rewrite/rule_parser.h"

typedef struct {
  const char *name;
  guint n_arguments; /* called a, b and c; a is the receiver */
  const char *meaning;
} Method;

#define GELU_SCALE "-2.302208198144325"

/* One whose name starts with an underscore only gives names to the parts of another. */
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
    {"exp", 1, "(a * 1.4426950408889634).exp2()"},
    {"log", 1, "a.log2() * 0.6931471805599453"},
    {"sigmoid", 1, "((a * -1.4426950408889634).exp2() + 1).reciprocal()"},
    {"silu", 1, "a * a.sigmoid()"},
    {"gelu", 1, "a / ((a * (a * a * (0.044715 * " GELU_SCALE ") + " GELU_SCALE ")).exp2() + 1)"},
    {"cos", 1, "_cos(a, (a.abs() > 1) & ((a * 2).abs() < math.inf)).clip(-1, 1)"},
    {"_cos", 2, "_cos(a, b, (a * where(b, 2, 0.5)).sin())"},
    {"_cos", 3, "where(b, c / (a.sin() * 2), 1 - c * c * 2)"},
    {"tanh", 1,
     "where(a * a < 0.36, a * _tanh(a * a, a * a + 63),"
     " 1 - 2 / ((a * 2.8853900817779268).exp2() + 1))"},
    {"_tanh", 2, "_tanh(a, b, b * 5 + a * 9)"},
    {"_tanh", 3, "(c * 3 + a * b) / ((c * 3 + a * b) * 1 + a * c)"},
};

static const Expr *substitute(Arena *arena, const Expr *expr, const CallExpr *call, Span span) {
  if (expr->kind == EXPR_NAME && expr->text[1] == '\0')
    return call->arguments[expr->text[0] - 'a'];
  Expr *copy = arena_copy(arena, expr, sizeof *expr);
  copy->span = copy->focus = span;
  copy->items = arena_array(arena, const Expr *, expr->n_items);
  for (guint i = 0; i < expr->n_items; i++)
    copy->items[i] = substitute(arena, expr->items[i], call, span);
  return copy;
}

const Expr *expand_method(RuleParser *parser, const CallExpr *call, Span span) {
  for (gsize i = 0; call->name != NULL && i < G_N_ELEMENTS(methods); i++) {
    if (!g_str_equal(call->name, methods[i].name) || call->n_arguments != methods[i].n_arguments)
      continue;
    g_autoptr(Source) source = source_new(methods[i].name, methods[i].meaning);
    g_autoptr(Parser) tokens =
        parser_new(source, (Span){0, source->length}, GRAMMAR_RULE, parser->arena);
    return substitute(parser->arena, parse_expression(tokens, NULL), call, span);
  }
  return NULL;
}
