/* The kernel language's methods that are built from simpler ones, so that a rule may use them and
 * mean the same graph. A test compares each with what the front end builds. */
#include "core/rewrite/rule_parser.h"

typedef struct {
  const char *name;
  guint n_arguments; /* called a, b and c; a is the receiver */
  const char *meaning;
} Method;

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
