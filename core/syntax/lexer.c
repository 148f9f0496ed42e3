#include "core/syntax/lexer.h"

/* Longer ones come first. */
static const char *const LONG_SYMBOLS[] = {
    "**=", "//=", "<<=", ">>=", "...", "**", "//", "<<", ">>", "<=", ">=", "==",
    "!=",  "=>",  ":=",  "+=",  "-=",  "*=", "/=", "%=", "@=", "&=", "|=", "^=",
};
static const char SHORT_SYMBOLS[] = "(),.=:+-*/%@&|^~<>[]{};$";

static char byte_at(const Lexer *lexer, guint32 ahead) {
  return lexer->at + ahead < lexer->end ? lexer->text[lexer->at + ahead] : '\0';
}

static gunichar character_at(const Lexer *lexer) {
  guchar byte = (guchar)byte_at(lexer, 0);
  return byte < 0x80 ? byte : g_utf8_get_char(lexer->text + lexer->at);
}

static void skip_character(Lexer *lexer) {
  lexer->at += (guint32)g_utf8_skip[(guchar)lexer->text[lexer->at]];
}

static gboolean is_one_of(char byte, const char *set) {
  while (*set != '\0' && *set != byte)
    set++;
  return *set != '\0';
}

/* Web pages leave no-break and zero-width spaces in a paste. */
static gboolean is_space(gunichar character) {
  if (character < 0x80)
    return character == ' ' || (character >= '\t' && character <= '\r' && character != '\n');
  return g_unichar_isspace(character) || g_unichar_type(character) == G_UNICODE_FORMAT;
}

/* A backslash that only spaces part from the end of its line. */
static gboolean skip_continuation(Lexer *lexer) {
  guint32 ahead = 1;
  while (is_one_of(byte_at(lexer, ahead), " \t"))
    ahead++;
  if (byte_at(lexer, ahead) != '\n')
    return FALSE;
  lexer->at += ahead + 1;
  return TRUE;
}

static void skip_blanks(Lexer *lexer) {
  for (;;) {
    gunichar character = character_at(lexer);
    gboolean joined = lexer->joins_lines || lexer->open_brackets > 0;
    if (is_space(character) || (character == '\n' && joined))
      skip_character(lexer);
    else if (character == '#')
      lexer->at = MIN(lexer->at + (guint32)strcspn(lexer->text + lexer->at, "\n"), lexer->end);
    else if (character != '\\' || !skip_continuation(lexer))
      return;
  }
}

static gboolean continues_name(gunichar character) {
  if (character < 0x80)
    return character == '_' || g_ascii_isalnum(character);
  return g_unichar_isalnum(character) || g_unichar_ismark(character);
}

static gboolean at_triple(const Lexer *lexer, char quote) {
  return byte_at(lexer, 0) == quote && byte_at(lexer, 1) == quote && byte_at(lexer, 2) == quote;
}

static TokenKind scan_string(Lexer *lexer) {
  char quote = byte_at(lexer, 0);
  gboolean triple = at_triple(lexer, quote);
  guint32 quotes = triple ? 3 : 1;
  lexer->at += quotes;
  while (triple ? !at_triple(lexer, quote) : byte_at(lexer, 0) != quote) {
    if (byte_at(lexer, 0) == '\0' || (byte_at(lexer, 0) == '\n' && !triple))
      return TOKEN_ERROR;
    lexer->at += byte_at(lexer, 0) == '\\' && byte_at(lexer, 1) != '\0' ? 2 : 1;
  }
  lexer->at += quotes;
  return TOKEN_STRING;
}

static gboolean at_string(const Lexer *lexer, guint32 *prefix) {
  *prefix = 0;
  while (*prefix < 2 && is_one_of(byte_at(lexer, *prefix), "rRbBuUfF"))
    ++*prefix;
  return is_one_of(byte_at(lexer, *prefix), "'\"");
}

static void skip_digits(Lexer *lexer) {
  while (g_ascii_isdigit(byte_at(lexer, 0)) || byte_at(lexer, 0) == '_')
    lexer->at++;
}

/* Takes in any letters that follow, for the reader of the literal to judge. */
static TokenKind scan_number(Lexer *lexer) {
  TokenKind kind = TOKEN_INTEGER;
  skip_digits(lexer);
  if (byte_at(lexer, 0) == '.') {
    kind = TOKEN_FLOAT;
    lexer->at++;
    skip_digits(lexer);
  }
  if (is_one_of(byte_at(lexer, 0), "eE")) {
    kind = TOKEN_FLOAT;
    lexer->at += is_one_of(byte_at(lexer, 1), "+-") ? 2 : 1;
  }
  while (continues_name(character_at(lexer)))
    skip_character(lexer);
  return kind;
}

static TokenKind scan_symbol(Lexer *lexer) {
  char first = byte_at(lexer, 0);
  gboolean may_be_long = is_one_of(byte_at(lexer, 1), "=*/<>.");
  for (gsize i = 0; may_be_long && i < G_N_ELEMENTS(LONG_SYMBOLS); i++) {
    guint32 matched = 0;
    while (LONG_SYMBOLS[i][matched] != '\0' && LONG_SYMBOLS[i][matched] == byte_at(lexer, matched))
      matched++;
    if (LONG_SYMBOLS[i][matched] == '\0') {
      lexer->at += matched;
      return TOKEN_SYMBOL;
    }
  }
  skip_character(lexer);
  if (is_one_of(first, "([{"))
    lexer->open_brackets++;
  else if (is_one_of(first, ")]}") && lexer->open_brackets > 0)
    lexer->open_brackets--;
  return is_one_of(first, SHORT_SYMBOLS) ? TOKEN_SYMBOL : TOKEN_ERROR;
}

static TokenKind scan(Lexer *lexer) {
  char first = byte_at(lexer, 0);
  guint32 prefix = 0;
  if (first == '\0')
    return TOKEN_END;
  if (first == '\n') {
    lexer->at++;
    return TOKEN_NEWLINE;
  }
  if (at_string(lexer, &prefix)) {
    lexer->at += prefix;
    return scan_string(lexer);
  }
  if (g_ascii_isdigit(first) || (first == '.' && g_ascii_isdigit(byte_at(lexer, 1))))
    return scan_number(lexer);
  if ((guchar)first < 0x80 ? !continues_name((guchar)first)
                           : !g_unichar_isalpha(character_at(lexer)))
    return scan_symbol(lexer);
  while (continues_name(character_at(lexer)))
    skip_character(lexer);
  return TOKEN_NAME;
}

Token lexer_next(Lexer *lexer) {
  guint32 previous_end = lexer->at;
  skip_blanks(lexer);
  guint32 start = lexer->at;
  TokenKind kind = scan(lexer);
  /* What is missing at the end belongs just after the last token, not past trailing comments. */
  return kind == TOKEN_END ? (Token){kind, {previous_end, previous_end}}
                           : (Token){kind, {start, lexer->at}};
}

char *lexer_complaint(const char *text, Token token) {
  gunichar character = g_utf8_get_char(text + token.span.start);
  if (character == '"' || character == '\'' || g_unichar_isalpha(character))
    return g_strdup("this string is never closed");
  if (character >= 0x2018 && character <= 0x201f)
    return g_strdup("this is a typographic quote; use ' or \"");
  if (character == 0xfffd)
    return g_strdup("this byte is not UTF-8; save the file as UTF-8");
  if (!g_unichar_isgraph(character))
    return g_strdup_printf("unexpected character U+%04X", character);
  return g_strdup_printf("unexpected character '%.*s' (U+%04X)",
                         (int)(token.span.end - token.span.start), text + token.span.start,
                         character);
}
