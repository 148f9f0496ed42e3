#include "core/syntax/operator.h"

const OperatorInfo OPERATORS[N_OPERATORS] = {
    [OPERATOR_ADD] = {"+", LEVEL_SUM},
    [OPERATOR_SUBTRACT] = {"-", LEVEL_SUM},
    [OPERATOR_MULTIPLY] = {"*", LEVEL_PRODUCT},
    [OPERATOR_DIVIDE] = {"/", LEVEL_PRODUCT},
    [OPERATOR_FLOOR_DIVIDE] = {"//", LEVEL_PRODUCT},
    [OPERATOR_MODULO] = {"%", LEVEL_PRODUCT},
    [OPERATOR_POWER] = {"**", LEVEL_POWER},
    [OPERATOR_MATMUL] = {"@", LEVEL_PRODUCT},
    [OPERATOR_SHIFT_LEFT] = {"<<", LEVEL_SHIFT},
    [OPERATOR_SHIFT_RIGHT] = {">>", LEVEL_SHIFT},
    [OPERATOR_BIT_AND] = {"&", LEVEL_BIT_AND},
    [OPERATOR_BIT_OR] = {"|", LEVEL_BIT_OR},
    [OPERATOR_BIT_XOR] = {"^", LEVEL_BIT_XOR},
    [OPERATOR_LESS] = {"<", LEVEL_COMPARISON},
    [OPERATOR_LESS_EQUAL] = {"<=", LEVEL_COMPARISON},
    [OPERATOR_GREATER] = {">", LEVEL_COMPARISON},
    [OPERATOR_GREATER_EQUAL] = {">=", LEVEL_COMPARISON},
    [OPERATOR_EQUAL] = {"==", LEVEL_COMPARISON},
    [OPERATOR_NOT_EQUAL] = {"!=", LEVEL_COMPARISON},
    [OPERATOR_AND] = {"and", LEVEL_AND},
    [OPERATOR_OR] = {"or", LEVEL_OR},
    [OPERATOR_NOT] = {"not", LEVEL_NOT},
    [OPERATOR_NEGATE] = {"-", LEVEL_SIGN},
    [OPERATOR_PLUS] = {"+", LEVEL_SIGN},
    [OPERATOR_INVERT] = {"~", LEVEL_SIGN},
};

void infix_append_operand(InfixPrinter *printer, gconstpointer operand, Level least) {
  gssize start = (gssize)printer->out->len;
  if (printer->append(printer, operand) < least)
    g_string_append_c(g_string_insert_c(printer->out, start, '('), ')');
}

Level infix_append(InfixPrinter *printer, Operator op, gconstpointer left, gconstpointer right) {
  Level level = OPERATORS[op].level;
  /* `a < b < c` and `a ** b ** c` do not group from the left. */
  gboolean groups_left = level != LEVEL_COMPARISON && level != LEVEL_POWER;
  infix_append_operand(printer, left, groups_left ? level : level + 1);
  g_string_append_printf(printer->out, " %s ", OPERATORS[op].text);
  infix_append_operand(printer, right, level + 1);
  return level;
}
