/* Reads Python's statements, by recursive descent. */
#include "core/syntax/statement.h"

#include "core/syntax/cursor.h"

typedef struct {
  Parser parser;
  GError **error;
} Reader;

/* Where the next statement of a block goes. */
typedef const Statement **Link;

typedef gboolean (*Read)(Reader *reader, Statement *statement);

static gboolean take(Reader *reader, const char *text) {
  return parser_accept(&reader->parser, text);
}

static gboolean expect(Reader *reader, const char *text) {
  return parser_expect(&reader->parser, text, reader->error);
}

static gboolean at(const Reader *reader, const char *text) {
  return parser_at(&reader->parser, text);
}

static gboolean take_kind(Reader *reader, TokenKind kind) {
  if (reader->parser.token.kind != kind)
    return FALSE;
  parser_next(&reader->parser);
  return TRUE;
}

static gboolean at_statement_end(const Reader *reader) {
  return reader->parser.token.kind <= TOKEN_NEWLINE || at(reader, ";");
}

static gboolean end_line(Reader *reader) {
  return take_kind(reader, TOKEN_NEWLINE) ||
         parser_fail(&reader->parser, "the end of the statement", reader->error);
}

static gboolean read_into(Reader *reader, ItemParser parse, const Expr **value) {
  return (*value = parse(&reader->parser, reader->error)) != NULL;
}

static Exprs keep(Reader *reader, gconstpointer items, guint count) {
  return (Exprs){count, count > 0 ? arena_copy(reader->parser.arena, items, count * sizeof(Expr *))
                                  : NULL};
}

/* Items between commas, of which there is at least one. */
static gboolean read_items(Reader *reader, ItemParser parse, Exprs *kept) {
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  do {
    const Expr *item = NULL;
    if (!read_into(reader, parse, &item))
      return FALSE;
    g_ptr_array_add(items, (gpointer)item);
  } while (take(reader, ",") && !at(reader, ")"));
  *kept = keep(reader, items->pdata, items->len);
  return TRUE;
}

static const Expr *parse_name(Parser *parser, GError **error) {
  if (!at_identifier(parser))
    return parser_wants(parser, "a name", error);
  Expr head = take_name(parser, EXPR_NAME);
  return expr_leaf(parser, head, head.focus.start);
}

static gboolean read_name(Reader *reader, Statement *statement) {
  const Expr *name = parse_name(&reader->parser, reader->error);
  statement->name = name != NULL ? name->text : NULL;
  return name != NULL;
}

/* Reads one statement with `read`, and adds it at `link`, which moves on. */
static gboolean read_at(Reader *reader, Read read, StatementKind kind, Link *link) {
  Statement *statement = arena_array(reader->parser.arena, Statement, 1);
  statement->kind = kind;
  statement->span = statement->focus = reader->parser.token.span;
  **link = statement;
  *link = &statement->next;
  gboolean is_read = read(reader, statement);
  statement->span.end = reader->parser.previous_end;
  return is_read;
}

/* Simple statements. Each reader starts after the keyword. */

static gboolean read_nothing(Reader *reader, Statement *statement) {
  return TRUE;
}

static gboolean read_delete(Reader *reader, Statement *statement) {
  return read_into(reader, parse_targets, &statement->value);
}

static gboolean read_assert(Reader *reader, Statement *statement) {
  return read_into(reader, parse_expression, &statement->value) &&
         (!take(reader, ",") || read_into(reader, parse_expression, &statement->detail));
}

static gboolean read_return(Reader *reader, Statement *statement) {
  return at_statement_end(reader) || read_into(reader, parse_expression_list, &statement->value);
}

static gboolean read_raise(Reader *reader, Statement *statement) {
  return at_statement_end(reader) ||
         (read_into(reader, parse_expression, &statement->value) &&
          (!take(reader, "from") || read_into(reader, parse_expression, &statement->detail)));
}

static gboolean read_names(Reader *reader, Statement *statement) {
  return read_items(reader, parse_name, &statement->items);
}

/* `a.b`, `..a`, `.` or `*`, as one name. */
static const Expr *parse_module(Parser *parser, GError **error) {
  guint32 start = parser->token.span.start;
  g_autoptr(GString) text = g_string_new(NULL);
  for (gboolean after_name = FALSE;;) {
    gboolean is_name = !after_name && (at_identifier(parser) || parser_at(parser, "*"));
    if (!is_name && !parser_at(parser, ".") && !parser_at(parser, "..."))
      break;
    Token token = parser_next(parser);
    g_string_append_len(text, token_start(parser, token), (gssize)token_length(token));
    after_name = is_name;
  }
  if (text->len == 0)
    return parser_wants(parser, "a name", error);
  Expr head = {EXPR_NAME, .text = arena_strndup(parser->arena, text->str, text->len)};
  return expr_leaf(parser, head, start);
}

static const Expr *parse_imported(Parser *parser, GError **error) {
  const Expr *name = parse_module(parser, error);
  if (name == NULL || !parser_accept(parser, "as"))
    return name;
  return expr_pair(parser, (Expr){EXPR_AS}, name, parse_name(parser, error), error);
}

static gboolean read_import(Reader *reader, Statement *statement) {
  return read_items(reader, parse_imported, &statement->items);
}

static gboolean read_from(Reader *reader, Statement *statement) {
  const Expr *module = NULL;
  if (!read_into(reader, parse_module, &module) || !expect(reader, "import"))
    return FALSE;
  statement->name = module->text;
  gboolean is_bracketed = take(reader, "(");
  return read_import(reader, statement) && (!is_bracketed || expect(reader, ")"));
}

static gboolean take_update(Reader *reader, Operator *op) {
  Token token = reader->parser.token;
  const char *text = token_start(&reader->parser, token);
  gsize length = token_length(token);
  if (token.kind != TOKEN_SYMBOL || length < 2 || text[length - 1] != '=')
    return FALSE;
  for (*op = OPERATOR_ADD; *op <= OPERATOR_BIT_XOR; ++*op)
    if (strlen(operator_text(*op)) == length - 1 &&
        strncmp(operator_text(*op), text, length - 1) == 0)
      return take_kind(reader, TOKEN_SYMBOL);
  return FALSE;
}

static gboolean may_be_annotated(const Expr *target) {
  return target->kind == EXPR_NAME || target->kind == EXPR_ATTRIBUTE ||
         target->kind == EXPR_SUBSCRIPT;
}

static gboolean read_assignment(Reader *reader, Statement *statement) {
  if (!read_into(reader, parse_expression_list, &statement->value))
    return FALSE;
  if (take_update(reader, &statement->op)) {
    statement->kind = STATEMENT_UPDATE;
    statement->items = keep(reader, &statement->value, 1);
    return read_into(reader, parse_expression_list, &statement->value);
  }
  if (may_be_annotated(statement->value) && take(reader, ":")) {
    statement->kind = STATEMENT_PASS;
    if (parse_expression(&reader->parser, reader->error) == NULL)
      return FALSE;
  }
  g_autoptr(GPtrArray) targets = g_ptr_array_new();
  while (take(reader, "=")) {
    statement->kind = STATEMENT_ASSIGN;
    g_ptr_array_add(targets, (gpointer)statement->value);
    if (!read_into(reader, parse_expression_list, &statement->value))
      return FALSE;
  }
  statement->items = keep(reader, targets->pdata, targets->len);
  return TRUE;
}

typedef struct {
  const char *keyword;
  StatementKind kind;
  Read read;
} Form;

static const Form *find_form(const Reader *reader, const Form *forms) {
  for (; forms->keyword != NULL; forms++)
    if (at(reader, forms->keyword))
      return forms;
  return NULL;
}

static gboolean read_simple(Reader *reader, Statement *statement) {
  static const Form FORMS[] = {
      {"return", STATEMENT_RETURN, read_return},      {"assert", STATEMENT_ASSERT, read_assert},
      {"pass", STATEMENT_PASS, read_nothing},         {"break", STATEMENT_BREAK, read_nothing},
      {"continue", STATEMENT_CONTINUE, read_nothing}, {"del", STATEMENT_DELETE, read_delete},
      {"raise", STATEMENT_RAISE, read_raise},         {"global", STATEMENT_GLOBAL, read_names},
      {"nonlocal", STATEMENT_NONLOCAL, read_names},   {"import", STATEMENT_IMPORT, read_import},
      {"from", STATEMENT_IMPORT, read_from},          {NULL},
  };
  const Form *form = find_form(reader, FORMS);
  if (form == NULL)
    return read_assignment(reader, statement);
  parser_next(&reader->parser);
  statement->kind = form->kind;
  return form->read(reader, statement);
}

static gboolean read_simple_line(Reader *reader, Link *link) {
  do {
    if (!at_statement_end(reader) && !read_at(reader, read_simple, STATEMENT_EXPRESSION, link))
      return FALSE;
  } while (take(reader, ";"));
  return end_line(reader);
}

/* IPython's lines. What follows the name need not be Python, so it is not cut into tokens. */

static gboolean at_magic(const Reader *reader) {
  Token token = reader->parser.token;
  char first = *token_start(&reader->parser, token);
  return token.kind >= TOKEN_SYMBOL && token.kind != TOKEN_MISALIGNED &&
         (first == '%' || first == '!');
}

static void move_to(Reader *reader, const char *place) {
  reader->parser.lexer.at = (guint32)(place - reader->parser.source->text);
  parser_start(&reader->parser);
}

/* `%time` and `%timeit` are followed by statements, and so is a `;` after `%env`. */
static gboolean read_magic(Reader *reader, Statement *statement) {
  Parser *parser = &reader->parser;
  const char *start = token_start(parser, parser->token);
  const char *rest = start + (*start == '!' ? 1 : strcspn(start, " \t\n"));
  statement->name = arena_strndup(parser->arena, start, (gsize)(rest - start));
  rest += strspn(rest, " \t");
  const char *end = rest + strcspn(rest, g_str_equal(statement->name, "%env") ? ";\n" : "\n");
  if (g_str_equal(statement->name, "%time") || g_str_equal(statement->name, "%timeit"))
    for (end = rest; end[0] == '-' && end[1] != '\0' && strchr("nrpqo", end[1]) != NULL;)
      end += 2 + strspn(end + 2, " 0123456789");
  Expr text = {EXPR_STRING, .text = arena_strndup(parser->arena, rest, (gsize)(end - rest))};
  move_to(reader, end + (*end == ';'));
  statement->value = expr_leaf(parser, text, statement->span.start);
  return TRUE;
}

/* Compound statements. Each reader starts after the keyword. */

static gboolean read_line(Reader *reader, Link *link);

typedef gboolean (*ReadLine)(Reader *reader, Link *link);

static gboolean read_indented(Reader *reader, ReadLine read, Link first) {
  Parser *parser = &reader->parser;
  if (!take_kind(reader, TOKEN_INDENT))
    return parser_fail(parser, "an indented block", reader->error);
  if (++parser->nesting > MAX_NESTING)
    return parser_refuse_depth(parser, parser->token.span, MAX_NESTING, reader->error) != NULL;
  while (!take_kind(reader, TOKEN_DEDENT))
    if (!read(reader, &first))
      return FALSE;
  parser->nesting--;
  return TRUE;
}

static gboolean read_block(Reader *reader, Link first) {
  if (!expect(reader, ":"))
    return FALSE;
  return take_kind(reader, TOKEN_NEWLINE) ? read_indented(reader, read_line, first)
                                          : read_simple_line(reader, &first);
}

static gboolean read_clause(Reader *reader, const char *keyword, Link first) {
  return !take(reader, keyword) || read_block(reader, first);
}

static gboolean read_if(Reader *reader, Statement *statement) {
  Parser *parser = &reader->parser;
  if (!read_into(reader, parse_element, &statement->value) || !read_block(reader, &statement->body))
    return FALSE;
  if (!take(reader, "elif"))
    return read_clause(reader, "else", &statement->otherwise);
  if (++parser->nesting > MAX_NESTING)
    return parser_refuse_depth(parser, parser->token.span, MAX_NESTING, reader->error) != NULL;
  gboolean is_read = read_at(reader, read_if, STATEMENT_IF, &(Link){&statement->otherwise});
  parser->nesting--;
  return is_read;
}

static gboolean read_while(Reader *reader, Statement *statement) {
  return read_into(reader, parse_element, &statement->value) &&
         read_block(reader, &statement->body) && read_clause(reader, "else", &statement->otherwise);
}

static gboolean read_for(Reader *reader, Statement *statement) {
  const Expr *target = NULL;
  if (!read_into(reader, parse_targets, &target) || !expect(reader, "in"))
    return FALSE;
  statement->items = keep(reader, &target, 1);
  return read_into(reader, parse_expression_list, &statement->value) &&
         read_block(reader, &statement->body) && read_clause(reader, "else", &statement->otherwise);
}

static gboolean read_with(Reader *reader, Statement *statement) {
  reader->parser.allows_as = TRUE;
  gboolean is_read = read_items(reader, parse_element, &statement->items);
  reader->parser.allows_as = FALSE;
  const Expr *only = is_read && statement->items.count == 1 ? statement->items.at[0] : NULL;
  if (only != NULL && only->kind == EXPR_TUPLE)
    statement->items = (Exprs){only->n_items, only->items};
  return is_read && read_block(reader, &statement->body);
}

static gboolean read_handler(Reader *reader, Statement *statement) {
  parser_next(&reader->parser);
  reader->parser.allows_as = TRUE;
  gboolean is_read = at(reader, ":") || read_into(reader, parse_element, &statement->value);
  reader->parser.allows_as = FALSE;
  return is_read && read_block(reader, &statement->body);
}

static gboolean read_try(Reader *reader, Statement *statement) {
  if (!read_block(reader, &statement->body))
    return FALSE;
  if (!at(reader, "except") && !at(reader, "finally"))
    return parser_fail(&reader->parser, "'except' or 'finally'", reader->error);
  for (Link link = &statement->handlers; at(reader, "except");)
    if (!read_at(reader, read_handler, STATEMENT_HANDLER, &link))
      return FALSE;
  return read_clause(reader, "else", &statement->otherwise) &&
         read_clause(reader, "finally", &statement->cleanup);
}

static gboolean read_def(Reader *reader, Statement *statement) {
  g_autoptr(GPtrArray) parameters = g_ptr_array_new();
  if (!read_name(reader, statement) || !expect(reader, "(") ||
      !parse_parameters(&reader->parser, ")", parameters, reader->error) ||
      (take(reader, "-") &&
       (!expect(reader, ">") || parse_expression(&reader->parser, reader->error) == NULL)))
    return FALSE;
  statement->items = keep(reader, parameters->pdata, parameters->len);
  return read_block(reader, &statement->body);
}

static gboolean read_class(Reader *reader, Statement *statement) {
  g_autoptr(GPtrArray) bases = g_ptr_array_new();
  if (!read_name(reader, statement) ||
      (at(reader, "(") && !parse_arguments(&reader->parser, bases, reader->error)))
    return FALSE;
  statement->items = keep(reader, bases->pdata, bases->len);
  return read_block(reader, &statement->body);
}

/* Without `if`, which starts the guard. */
static const Expr *parse_pattern(Parser *parser, GError **error) {
  if (parser_at(parser, "*"))
    return parse_element(parser, error);
  return parse_alias(parser, parse_level(parser, LEVEL_OR, error), error);
}

static gboolean read_case(Reader *reader, Statement *statement) {
  if (!expect(reader, "case"))
    return FALSE;
  reader->parser.allows_as = TRUE;
  statement->value = parse_commas(&reader->parser, parse_pattern, reader->error);
  reader->parser.allows_as = FALSE;
  return statement->value != NULL &&
         (!take(reader, "if") || read_into(reader, parse_element, &statement->detail)) &&
         read_block(reader, &statement->body);
}

static gboolean read_case_line(Reader *reader, Link *link) {
  return read_at(reader, read_case, STATEMENT_CASE, link);
}

static gboolean read_match(Reader *reader, Statement *statement) {
  return read_into(reader, parse_expression_list, &statement->value) && expect(reader, ":") &&
         end_line(reader) && read_indented(reader, read_case_line, &statement->body);
}

/* `match` may also be a name, but no line that starts with a name ends in a colon. */
static gboolean line_ends_in_colon(const Parser *parser) {
  Lexer ahead = parser->lexer;
  Token last = parser->token;
  for (Token token = lexer_next(&ahead); token.kind > TOKEN_NEWLINE; token = lexer_next(&ahead))
    last = token;
  return token_is(parser, last, ":");
}

static const Form *find_compound(const Reader *reader) {
  static const Form FORMS[] = {
      {"if", STATEMENT_IF, read_if},
      {"for", STATEMENT_FOR, read_for},
      {"def", STATEMENT_DEF, read_def},
      {"while", STATEMENT_WHILE, read_while},
      {"with", STATEMENT_WITH, read_with},
      {"try", STATEMENT_TRY, read_try},
      {"class", STATEMENT_CLASS, read_class},
      {"match", STATEMENT_MATCH, read_match},
      {NULL},
  };
  const Form *form = find_form(reader, FORMS);
  return form != NULL && form->kind == STATEMENT_MATCH && !line_ends_in_colon(&reader->parser)
             ? NULL
             : form;
}

static gboolean read_compound(Reader *reader, Statement *statement) {
  g_autoptr(GPtrArray) decorators = g_ptr_array_new();
  while (take(reader, "@")) {
    const Expr *decorator = NULL;
    if (!read_into(reader, parse_element, &decorator) || !end_line(reader))
      return FALSE;
    g_ptr_array_add(decorators, (gpointer)decorator);
  }
  statement->decorators = keep(reader, decorators->pdata, decorators->len);
  statement->focus = reader->parser.token.span;
  statement->is_async = take(reader, "async");
  const Form *form = find_compound(reader);
  if (form == NULL ||
      (decorators->len > 0 && form->kind != STATEMENT_DEF && form->kind != STATEMENT_CLASS))
    return parser_fail(&reader->parser, "'def'", reader->error);
  parser_next(&reader->parser);
  statement->kind = form->kind;
  return form->read(reader, statement);
}

static gboolean read_line(Reader *reader, Link *link) {
  while (at_magic(reader))
    read_at(reader, read_magic, STATEMENT_MAGIC, link);
  if (at(reader, "@") || at(reader, "async") || find_compound(reader) != NULL)
    return read_at(reader, read_compound, STATEMENT_PASS, link);
  return read_simple_line(reader, link);
}

gboolean parse_statements(const Source *source, Span span, Arena *arena, const Statement **first,
                          GError **error) {
  Layout layout = {0};
  Reader reader = {
      {source, GRAMMAR_KERNEL, arena, (Lexer){source->text, span.start, span.end}, &layout}, error};
  parser_start(&reader.parser);
  *first = NULL;
  while (reader.parser.token.kind != TOKEN_END)
    if (!read_line(&reader, &first))
      return FALSE;
  return TRUE;
}
