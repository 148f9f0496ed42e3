/* Python's operators: the one table of their spelling and precedence, and the one printer of infix.
 *
 * The parser reads by this table and every printer writes by it, so printed text parses back to the
 * same tree. To print, write a function that appends any operand and returns how tightly that text
 * binds. Where the operand is itself an operator, it calls infix_append(), which calls it back for
 * each side and adds the brackets that the answers call for. */
#pragma once

#include <glib.h>

typedef enum {
  NO_OPERATOR,
  OPERATOR_ADD,
  OPERATOR_SUBTRACT,
  OPERATOR_MULTIPLY,
  OPERATOR_DIVIDE,
  OPERATOR_FLOOR_DIVIDE,
  OPERATOR_MODULO,
  OPERATOR_POWER,
  OPERATOR_MATMUL,
  OPERATOR_SHIFT_LEFT,
  OPERATOR_SHIFT_RIGHT,
  OPERATOR_BIT_AND,
  OPERATOR_BIT_OR,
  OPERATOR_BIT_XOR,
  OPERATOR_LESS,
  OPERATOR_LESS_EQUAL,
  OPERATOR_GREATER,
  OPERATOR_GREATER_EQUAL,
  OPERATOR_EQUAL,
  OPERATOR_NOT_EQUAL,
  OPERATOR_AND,
  OPERATOR_OR,
  OPERATOR_NOT,
  OPERATOR_NEGATE,
  OPERATOR_PLUS,
  OPERATOR_INVERT,
  N_OPERATORS,
} Operator;

/* Python's levels of precedence, loosest first. */
typedef enum {
  LEVEL_OR,
  LEVEL_AND,
  LEVEL_NOT,
  LEVEL_COMPARISON,
  LEVEL_BIT_OR,
  LEVEL_BIT_XOR,
  LEVEL_BIT_AND,
  LEVEL_SHIFT,
  LEVEL_SUM,
  LEVEL_PRODUCT,
  LEVEL_SIGN,
  LEVEL_POWER,
  LEVEL_ATOM, /* a name, a call, or anything in brackets */
} Level;

typedef struct {
  char text[sizeof(guint64) + 1]; /* padded with zeros, for the parser to compare as one integer */
  Level level;
} OperatorInfo;

extern const OperatorInfo OPERATORS[N_OPERATORS];

static inline const char *operator_text(Operator op) {
  return OPERATORS[op].text;
}

typedef struct InfixPrinter {
  GString *out;
  Level (*append)(struct InfixPrinter *printer, gconstpointer operand);
} InfixPrinter;

/* Appends `operand`, in brackets if it binds less tightly than `least`. */
void infix_append_operand(InfixPrinter *printer, gconstpointer operand, Level least);
/* Appends `left op right`, and returns how tightly that binds. */
Level infix_append(InfixPrinter *printer, Operator op, gconstpointer left, gconstpointer right);
