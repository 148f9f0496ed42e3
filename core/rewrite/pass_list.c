/*   pass NAME [: SET, SET… | : HELPER()] [after|before PASS] [order ORDER] [gives STAGE] [if GUARD]
 *   move NAME after|before PASS
 *   drop NAME
 *
 * A dropped pass keeps its place, so that others can still be placed by it and a run stopped there.
 */
#include "core/rewrite/pass_list.h"

#include "core/base/error.h"
#include "core/base/spelling.h"

/* Parsing */

static const char *take_name(RuleParser *parser, Parser *tokens, const char *wanted, Span *span) {
  if (parser_peek(tokens).kind != TOKEN_NAME) {
    parser_fail(tokens, wanted, parser->error);
    return NULL;
  }
  *span = parser_next(tokens).span;
  return arena_strndup(parser->arena, parser->source->text + span->start, span->end - span->start);
}

/* The position of the next word among `words`, or -1. */
static gint take_choice(RuleParser *parser, Parser *tokens, const char *const *words,
                        const char *wanted) {
  for (gint i = 0; words[i] != NULL; i++)
    if (parser_accept(tokens, words[i]))
      return i;
  parser_fail(tokens, wanted, parser->error);
  return -1;
}

static gboolean parse_contents(RuleParser *parser, Parser *tokens, PassEdit *edit) {
  g_autoptr(GString) sets = g_string_new(NULL);
  edit->sets_span = parser_peek(tokens).span;
  do {
    Span span;
    const char *name = take_name(parser, tokens, "a rule set or a helper", &span);
    if (name == NULL)
      return FALSE;
    if (sets->len == 0 && parser_accept(tokens, "("))
      return parser_expect(tokens, ")", parser->error) && make_transform(parser, name, span);
    g_string_append_printf(sets, "%s%s", sets->len > 0 ? " " : "", name);
    edit->sets_span.end = span.end;
  } while (parser_accept(tokens, ","));
  edit->pass.rule_sets = arena_strndup(parser->arena, sets->str, sets->len);
  return TRUE;
}

static gboolean parse_condition(RuleParser *parser, Parser *tokens, Pass *pass) {
  Rule *condition = arena_array(parser->arena, Rule, 1);
  Binding root = {"root", OPS_ANY};
  *condition = (Rule){pass->name,
                      "",
                      "",
                      parser->source,
                      .n_bindings = 1,
                      .bindings = arena_copy(parser->arena, &root, sizeof root)};
  RuleParser own = {parser->source, parser->arena, parser->vocabulary, condition, 0, parser->error};
  const Expr *expr = parse_expression(tokens, parser->error);
  if (expr == NULL || (condition->guard = parse_truth(&own, expr)) == NULL)
    return FALSE;
  pass->condition = condition;
  return !condition->calls_helper ||
         rule_error(parser, expr->span, "the condition of a pass cannot call a helper") != NULL;
}

static gboolean parse_clause(RuleParser *parser, Parser *tokens, PassEdit *edit) {
  static const char *const orders[] = {"post", "pre", "post_once", "pre_once", NULL};
  static const char *const stages[] = {"tensors", "kernels", "programs", NULL};
  if (edit->kind != EDIT_DROP && edit->anchor == NULL &&
      ((edit->goes_after = parser_accept(tokens, "after")) || parser_accept(tokens, "before")))
    return (edit->anchor = take_name(parser, tokens, "a pass", &edit->anchor_span)) != NULL;
  if (edit->kind != EDIT_ADD)
    return parser_fail(tokens,
                       edit->kind == EDIT_MOVE && edit->anchor == NULL ? "'after' or 'before'"
                                                                       : "the end of the line",
                       parser->error);
  if (edit->pass.condition == NULL && parser_accept(tokens, "if"))
    return parse_condition(parser, tokens, &edit->pass);
  if (parser_accept(tokens, "order")) {
    gint order = take_choice(parser, tokens, orders, "post, pre, post_once or pre_once");
    edit->pass.order = (PassOrder)MAX(order, 0);
    return order >= 0;
  }
  if (!parser_accept(tokens, "gives"))
    return parser_fail(tokens, "'after', 'before', 'order' or 'if'", parser->error);
  gint stage = take_choice(parser, tokens, stages, "tensors, kernels or programs");
  edit->pass.stage = (Stage)(STAGE_TENSOR << MAX(stage, 0));
  edit->pass.changes_stage = TRUE;
  return stage >= 0;
}

gboolean parse_pass_edit(RuleParser *parser, Span span, PassEdit *edit) {
  g_autoptr(Parser) tokens = parser_new(parser->source, span, GRAMMAR_RULE, parser->arena);
  Pass *pass = &edit->pass;
  pass->name = pass->rule_sets = take_name(parser, tokens, "a pass", &edit->name_span);
  if (pass->name == NULL || (edit->kind == EDIT_ADD && parser_accept(tokens, ":") &&
                             !parse_contents(parser, tokens, edit)))
    return FALSE;
  while (parser_peek(tokens).kind != TOKEN_END)
    if (!parse_clause(parser, tokens, edit))
      return FALSE;
  return TRUE;
}

/* The list */

static gint position_of(const GArray *passes, const char *name) {
  for (guint i = 0; i < passes->len; i++)
    if (g_str_equal(g_array_index(passes, Pass, i).name, name))
      return (gint)i;
  return -1;
}

gint pass_list_find(const GArray *passes, const char *name, GError **error) {
  gint position = position_of(passes, name);
  if (position >= 0 || error == NULL)
    return position;
  Spelling spelling = {.typed = name};
  for (guint i = 0; i < passes->len; i++)
    spelling_offer(&spelling, g_array_index(passes, Pass, i).name);
  g_autofree char *hint = spelling_hint(&spelling);
  fail(error, ERROR_INPUT, "there is no pass '%.60s' (see --list passes)%s", name, hint);
  return -1;
}

static gint locate(const GArray *passes, const char *name, const Source *source, Span span,
                   GError **error) {
  g_autoptr(GError) missing = NULL;
  gint position = pass_list_find(passes, name, &missing);
  if (position < 0)
    source_fail(source, span, error, "%s", missing->message);
  return position;
}

static const char *stage_name(Stage stage) {
  return stage == STAGE_TENSOR ? "tensors" : stage == STAGE_KERNEL ? "kernels" : "programs";
}

static gboolean insert(GArray *passes, Pass pass, const PassEdit *edit, const Source *source,
                       GError **error) {
  gint position = (gint)passes->len;
  if (edit->anchor != NULL) {
    if ((position = locate(passes, edit->anchor, source, edit->anchor_span, error)) < 0)
      return FALSE;
    position += edit->goes_after;
  }
  Stage there = position > 0 ? g_array_index(passes, Pass, position - 1).stage : STAGE_TENSOR;
  if (edit->kind == EDIT_MOVE && there != pass.stage)
    return source_fail(source, edit->anchor_span, error,
                       "pass %s works on %s, and there it would get %s", pass.name,
                       stage_name(pass.stage), stage_name(there));
  pass.stage = pass.changes_stage ? pass.stage : there;
  g_array_insert_val(passes, (guint)position, pass);
  return TRUE;
}

static gboolean add(GArray *passes, const PassEdit *edit, const Source *source, gboolean builtin,
                    GError **error) {
  if (position_of(passes, edit->pass.name) >= 0)
    return source_fail(source, edit->name_span, error, "there is a pass of this name already");
  if (!builtin && edit->pass.changes_stage)
    return source_fail(source, edit->name_span, error,
                       "only a built-in pass has 'gives'; yours gives what it gets");
  if (!builtin && edit->anchor == NULL)
    return source_fail(source, edit->name_span, error,
                       "say where this pass runs, as in `after symbolic` (see --list passes)");
  return insert(passes, edit->pass, edit, source, error);
}

gboolean pass_list_apply(GArray *passes, const PassEdit *edit, const Source *source,
                         gboolean builtin, GError **error) {
  if (edit->kind == EDIT_ADD)
    return add(passes, edit, source, builtin, error);
  gint position = locate(passes, edit->pass.name, source, edit->name_span, error);
  if (position < 0)
    return FALSE;
  Pass *pass = &g_array_index(passes, Pass, position);
  if (edit->kind == EDIT_DROP)
    return pass->dropped = TRUE;
  if (edit->anchor == NULL || g_str_equal(edit->anchor, pass->name))
    return source_fail(source, edit->name_span, error,
                       "say where it goes: `after` or `before` another pass");
  if (pass->changes_stage)
    return source_fail(source, edit->name_span, error,
                       "pass %s makes the %s that those after it work on, so it stays in place",
                       pass->name, stage_name(pass->stage));
  Pass moved = *pass;
  g_array_remove_index(passes, (guint)position);
  return insert(passes, moved, edit, source, error);
}
