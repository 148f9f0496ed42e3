/* Indentation, as tokens.
 *
 * A line that ends in a colon opens a block, whose body is the deeper lines below it. Inside a
 * block the rules are Python's. Outside any, a line may start at any column, since pasted code so
 * often has a ragged margin. */
#include "core/syntax/lexer.h"

enum { TAB_COLUMNS = 8 };

/* Of the token at `start`, which is the first on its line. */
static guint column_of(const char *text, guint32 start) {
  const char *at = text + start;
  while (at > text && at[-1] != '\n')
    at--;
  guint column = 0;
  for (; at < text + start; at = g_utf8_next_char(at))
    column += *at == '\t' ? TAB_COLUMNS - column % TAB_COLUMNS
                          : !g_unichar_iszerowidth(g_utf8_get_char(at));
  return column;
}

/* What comes ahead of a line that starts at `column`: TOKEN_END if nothing more does. */
static TokenKind change_blocks(Layout *layout, guint column) {
  if (layout->after_colon && column > layout->column && layout->n_blocks <= MAX_NESTING) {
    layout->blocks[layout->n_blocks++] = (Indent){layout->column, column};
    return TOKEN_INDENT;
  }
  if (layout->n_blocks == 0 || column == layout->blocks[layout->n_blocks - 1].body)
    return TOKEN_END;
  if (column > layout->blocks[layout->n_blocks - 1].header)
    return TOKEN_MISALIGNED;
  layout->n_blocks--;
  return TOKEN_DEDENT;
}

static Token next_within_line(Layout *layout, Lexer *lexer) {
  Token token = lexer_next(lexer);
  if (token.kind == TOKEN_END || token.kind == TOKEN_NEWLINE) {
    layout->in_line = FALSE;
    /* An open bracket at the end is the parser's to report. */
    token.kind = lexer->open_brackets > 0 ? TOKEN_END : TOKEN_NEWLINE;
  } else {
    layout->after_colon = lexer->text[token.span.end - 1] == ':';
  }
  return token;
}

Token layout_next(Layout *layout, Lexer *lexer) {
  if (layout->in_line)
    return next_within_line(layout, lexer);
  Lexer ahead = *lexer;
  Token first = lexer_next(&ahead);
  for (; first.kind == TOKEN_NEWLINE; first = lexer_next(&ahead))
    *lexer = ahead;
  guint column = first.kind == TOKEN_END ? 0 : column_of(lexer->text, first.span.start);
  TokenKind change = change_blocks(layout, column);
  layout->after_colon = FALSE;
  if (change != TOKEN_END || first.kind == TOKEN_END)
    return (Token){change, first.span};
  layout->column = column;
  layout->in_line = TRUE;
  return next_within_line(layout, lexer);
}
