/* Cuts a source into tokens, one at a time as the parser asks. It never fails: what it cannot read
 * is a TOKEN_ERROR. A token is only a kind and a span, and the value of a literal is read from its
 * text later. Private to the parser. */
#pragma once

#include "core/syntax/parser.h"

/* Copy it to look ahead. */
typedef struct {
  const char *text;
  guint32 at, end;
  guint open_brackets;
  gboolean joins_lines;
} Lexer;

Token lexer_next(Lexer *lexer);
/* Why this TOKEN_ERROR is one. Free it. */
char *lexer_complaint(const char *text, Token token);

/* The columns of a block's first line, and of its body. */
typedef struct {
  guint header, body;
} Indent;

/* The blocks that are open. Start with zeros. */
typedef struct {
  Indent blocks[MAX_NESTING + 1];
  guint n_blocks;
  guint column;     /* of the current logical line */
  gboolean in_line; /* whether that has had a token */
  gboolean after_colon;
} Layout;

/* As lexer_next(), with TOKEN_INDENT and TOKEN_DEDENT, and without blank lines. */
Token layout_next(Layout *layout, Lexer *lexer);

/* Each takes the text of a token of its kind, and returns NULL or what is wrong with it. */
const char *literal_integer(const char *text, gsize length, Wide *value);
const char *literal_float(const char *text, gsize length, gdouble *value);
/* What literal_integer() says of one that is well formed. */
extern const char INTEGER_TOO_LARGE[];

/* The parts of a string token, as offsets into it. */
typedef struct {
  gsize at, end; /* what lies between its quotes, and has not been read */
  gboolean is_raw, is_format;
  const char *opaque; /* why its value is no C string, if it is not */
} StringBody;

StringBody string_body(const char *text, gsize length);
/* Reads up to the end or, in an f-string, up to a field. In a field's format, any brace ends it. */
const char *literal_text(const char *text, StringBody *body, gboolean in_field, GString *value);
