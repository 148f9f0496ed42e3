/* Reads statements. */
#include "core/compiler/frontend/interpreter.h"

static const struct {
  const char *keyword, *refusal;
} UNSUPPORTED[] = {
    {"for", "loops are"},
    {"while", "loops are"},
    {"def", "functions ('def') are"},
    {"return", "functions are"},
    {"async", "functions are"},
    {"@", "decorators are"},
    {"class", "classes are"},
    {"if", "conditions ('if') are"},
    {"elif", "conditions are"},
    {"else", "conditions are"},
    {"with", "'with' blocks are"},
    {"try", "exceptions are"},
    {"raise", "exceptions are"},
    {"del", "'del' is"},
    {"global", "'global' is"},
};

static const char *const SKIPPED[] = {"import", "from", "pass"};

static gboolean at_line_end(const Reader *reader) {
  TokenKind kind = parser_peek(reader->parser).kind;
  return kind == TOKEN_END || kind == TOKEN_NEWLINE;
}

static gboolean at_statement_end(const Reader *reader) {
  return at_line_end(reader) || parser_at(reader->parser, ";");
}

gboolean reader_has_more(Reader *reader) {
  while (parser_peek(reader->parser).kind != TOKEN_END && at_statement_end(reader))
    parser_next(reader->parser);
  return parser_peek(reader->parser).kind != TOKEN_END;
}

static gboolean refuse_unsupported(Reader *reader) {
  for (gsize i = 0; i < G_N_ELEMENTS(UNSUPPORTED); i++)
    if (parser_at(reader->parser, UNSUPPORTED[i].keyword))
      return source_fail(reader->source, parser_peek(reader->parser).span, &reader->context->error,
                         "%s not supported: a kernel is straight-line code",
                         UNSUPPORTED[i].refusal);
  return TRUE;
}

/* Skipped statements */

static char *token_text(const Reader *reader, Token token) {
  return arena_strndup(reader->context->arena, reader->source->text + token.span.start,
                       token.span.end - token.span.start);
}

/* `import math as m`, `from math import pi` and `from tinygrad import Tensor as T`. `module` is
 * NULL unless the statement starts with `from`. */
static void import_as(Reader *reader, const char *module, Token known, Token alias) {
  Context *context = reader->context;
  const char *name = token_text(reader, known);
  g_autofree char *member = module != NULL ? g_strconcat(module, ".", name, NULL) : NULL;
  Object *imported = member != NULL ? find_global(context, member) : NULL;
  imported = imported != NULL ? imported : find_global(context, name);
  if (imported != NULL && alias.kind == TOKEN_NAME)
    g_hash_table_insert(context->variables, token_text(reader, alias), imported);
}

static gboolean skip_statement(Reader *reader, Statement *statement) {
  Parser *parser = reader->parser;
  statement->span = parser_peek(parser).span;
  Span opener = {0};
  gint open_brackets = 0;
  const char *module =
      parser_accept(parser, "from") ? token_text(reader, parser_peek(parser)) : NULL;
  while (!at_statement_end(reader)) {
    if (parser_at(parser, "(") || parser_at(parser, "[") || parser_at(parser, "{"))
      opener = open_brackets++ == 0 ? parser_peek(parser).span : opener;
    else if (parser_at(parser, ")") || parser_at(parser, "]") || parser_at(parser, "}"))
      open_brackets = MAX(open_brackets - 1, 0);
    Token token = parser_next(parser);
    statement->span.end = token.span.end;
    if (parser_accept(parser, "as"))
      import_as(reader, module, token, parser_peek(parser));
    else if (g_strcmp0(module, "math") == 0)
      import_as(reader, module, token, token);
  }
  return open_brackets == 0 || source_fail(reader->source, opener, &reader->context->error,
                                           "this bracket is never closed");
}

static gboolean at_skipped(const Reader *reader) {
  for (gsize i = 0; i < G_N_ELEMENTS(SKIPPED); i++)
    if (parser_at(reader->parser, SKIPPED[i]))
      return TRUE;
  return FALSE;
}

/* Assignments */

static gboolean read_value(Reader *reader, Statement *statement) {
  statement->value = parse_expression_list(reader->parser, &reader->context->error);
  if (statement->value != NULL)
    statement->span = statement->value->span;
  return statement->value != NULL;
}

static gboolean accept_update(Reader *reader, Operator *op) {
  for (*op = OPERATOR_ADD; *op <= OPERATOR_BIT_XOR; ++*op) {
    char symbol[8];
    g_snprintf(symbol, sizeof symbol, "%s=", operator_text(*op));
    if (parser_accept(reader->parser, symbol))
      return TRUE;
  }
  return FALSE;
}

static void keep_targets(Reader *reader, Statement *statement, gconstpointer targets, guint count) {
  statement->n_targets = count;
  if (count > 0)
    statement->targets = arena_copy(reader->context->arena, targets, count * sizeof(Expr *));
}

static gboolean read_assignment(Reader *reader, Statement *statement) {
  Parser *parser = reader->parser;
  g_autoptr(GPtrArray) targets = g_ptr_array_new();
  statement->kind = STATEMENT_ASSIGN;
  if (!read_value(reader, statement))
    return FALSE;
  gboolean is_annotated = statement->value->kind == EXPR_NAME && parser_accept(parser, ":");
  if (is_annotated && parse_expression(parser, &reader->context->error) == NULL)
    return FALSE;
  if (!at_statement_end(reader) && !parser_at(parser, "=") &&
      accept_update(reader, &statement->op)) {
    statement->kind = STATEMENT_UPDATE;
    keep_targets(reader, statement, &statement->value, 1);
    return read_value(reader, statement);
  }
  while (parser_accept(parser, "=")) {
    g_ptr_array_add(targets, (gpointer)statement->value);
    if (!read_value(reader, statement))
      return FALSE;
  }
  keep_targets(reader, statement, targets->pdata, targets->len);
  return TRUE;
}

/* The library's own statements */

static gboolean read_rest_of_line(Reader *reader, Statement *statement) {
  if (!parser_expect(reader->parser, ":", &reader->context->error))
    return FALSE;
  const Statement **link = &statement->body;
  do {
    Statement *inner = read_statement(reader);
    if (inner == NULL)
      return FALSE;
    *link = inner;
    link = &inner->next;
  } while (parser_accept(reader->parser, ";"));
  return TRUE;
}

static gboolean read_library_statement(Reader *reader, Statement *statement) {
  static const char *const KEYWORDS[] = {[STATEMENT_IF] = "if",
                                         [STATEMENT_FOR] = "for",
                                         [STATEMENT_RETURN] = "return",
                                         [STATEMENT_ASSERT] = "assert"};
  StatementKind kind = STATEMENT_IF;
  while (kind <= STATEMENT_ASSERT && !parser_accept(reader->parser, KEYWORDS[kind]))
    kind++;
  if (kind > STATEMENT_ASSERT)
    return read_assignment(reader, statement);
  statement->kind = kind;
  if (kind == STATEMENT_FOR) {
    if ((statement->value = parse_targets(reader->parser, &reader->context->error)) == NULL ||
        !parser_expect(reader->parser, "in", &reader->context->error))
      return FALSE;
    keep_targets(reader, statement, &statement->value, 1);
  }
  return read_value(reader, statement) &&
         (kind > STATEMENT_FOR || read_rest_of_line(reader, statement));
}

static gboolean read_kernel_statement(Reader *reader, Statement *statement) {
  statement->kind = parser_accept(reader->parser, "assert") ? STATEMENT_CHECK : STATEMENT_SKIPPED;
  if (statement->kind == STATEMENT_CHECK || at_skipped(reader))
    return skip_statement(reader, statement);
  return refuse_unsupported(reader) && read_assignment(reader, statement);
}

Statement *read_statement(Reader *reader) {
  Statement *statement = arena_array(reader->context->arena, Statement, 1);
  if (!(reader->is_library ? read_library_statement : read_kernel_statement)(reader, statement))
    return NULL;
  if (at_statement_end(reader))
    return statement;
  if (!parser_at(reader->parser, "if") || refuse_unsupported(reader))
    parser_fail(reader->parser, "the end of the statement", &reader->context->error);
  return NULL;
}
