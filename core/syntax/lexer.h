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

/* Each takes the text of a token of its kind, and returns NULL or what is wrong with it. */
const char *literal_integer(const char *text, gsize length, Wide *value);
const char *literal_float(const char *text, gsize length, gdouble *value);

/* The parts of a string token, as offsets into it. */
typedef struct {
  gsize at, end; /* what lies between its quotes, and has not been read */
  gboolean is_raw, is_format;
} StringBody;

StringBody string_body(const char *text, gsize length);
/* Reads up to the end or, in an f-string, up to a field. */
const char *literal_text(const char *text, StringBody *body, GString *value);
/* Reads the field at `body->at`, and sets `expression` to the part before any `=`, `!` or `:`. */
const char *literal_field(const char *text, StringBody *body, Span *expression);
