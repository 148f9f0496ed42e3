/* A rule in a few words: its pattern as a formula, and what its function says. */
#include "core/tinygrad/patterns/library.h"

enum { PATTERN_CHARACTERS = 48, FUNCTION_CHARACTERS = 36 };

static void append_sources(InfixPrinter *printer, const UPat *pattern, guint first) {
  g_string_append(printer->out, pattern->kind == SOURCES_REPEATED ? "(*" : "(");
  for (guint i = first; i < pattern->n_sources; i++) {
    g_string_append(printer->out, i > first ? ", " : "");
    infix_append_operand(printer, pattern->sources[i], LEVEL_OR);
  }
  g_string_append(printer->out, pattern->allows_more ? ", …)" : ")");
}

static Level append_pattern(InfixPrinter *printer, gconstpointer operand) {
  const UPat *pattern = operand;
  GString *out = printer->out;
  if (pattern->kind == SOURCES_ALTERNATIVES && pattern->n_sources > 0)
    return append_pattern(printer, pattern->sources[0]);
  gboolean is_constant =
      pattern->ops != NULL && pattern->ops->count <= 2 && object_has_text(pattern->ops, "CONST");
  if (is_constant && pattern->arg != NULL && object_append_literal(out, pattern->arg))
    return LEVEL_ATOM;
  if (pattern->ops == NULL || (is_constant && pattern->name != NULL)) {
    g_string_append(out, pattern->name != NULL ? pattern->name : "_");
    return LEVEL_ATOM;
  }
  Op op = pattern->ops->count == 1 ? our_op(pattern->ops->items[0]->text) : N_OPS;
  if (op != N_OPS && op_operator(op) != NO_OPERATOR && pattern->n_sources == 2)
    return infix_append(printer, op_operator(op), pattern->sources[0], pattern->sources[1]);
  gboolean chooses = op == OP_WHERE && pattern->n_sources == 3;
  if (chooses) {
    infix_append_operand(printer, pattern->sources[0], LEVEL_ATOM);
    g_string_append(out, ".where");
  } else {
    object_append_choices(out, pattern->ops);
  }
  if (pattern->n_sources > 0)
    append_sources(printer, pattern, chooses ? 1 : 0);
  return LEVEL_ATOM;
}

static char *pattern_text(const SourceRule *rule) {
  if (rule->forms->len == 0)
    return source_excerpt(rule->module->source, rule->pair->items[0]->span, PATTERN_CHARACTERS);
  g_autoptr(GString) text = g_string_new(NULL);
  append_pattern(&(InfixPrinter){text, append_pattern}, rule_form(rule, 0)->pattern);
  g_autoptr(Source) whole = source_new("", text->str);
  return source_excerpt(whole, (Span){0, whole->length}, PATTERN_CHARACTERS);
}

char *rule_short_name(const SourceRule *rule) {
  const Expr *function = rule->pair->items[1];
  if (function->kind == EXPR_LAMBDA)
    function = function->items[function->n_items - 1];
  while (function->kind == EXPR_CONDITIONAL &&
         (function->items[0]->kind == EXPR_NONE || function->items[2]->kind == EXPR_NONE))
    function = function->items[function->items[0]->kind == EXPR_NONE ? 2 : 0];
  g_autofree char *pattern = pattern_text(rule);
  g_autofree char *result =
      source_excerpt(rule->module->source, function->span, FUNCTION_CHARACTERS);
  return g_strdup_printf("%s => %s", pattern, result);
}
