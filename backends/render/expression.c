/* Types, literals and expressions. */
#include <math.h>

#include "backends/render/writer.h"

static Phrase atom(const char *phrase) {
  return (Phrase){phrase, FALSE};
}

static Phrase compound(const char *phrase) {
  return (Phrase){phrase, TRUE};
}

static const char *bracketed(Writer *writer, Phrase phrase) {
  return phrase.compound ? spell(writer, "(%s)", phrase.text) : phrase.text;
}

const char *type_text(Writer *writer, ScalarType type, guint lanes) {
  return lanes > 1 ? writer->syntax->vector_type(writer, type, lanes)
                   : writer->syntax->type_names[type];
}

Phrase cast_phrase(Writer *writer, const char *operand, ScalarType to) {
  const char *type = type_text(writer, to, 1);
  return atom(writer->syntax->is_c ? spell(writer, "(%s)%s", type, operand)
                                   : spell(writer, "%s(%s)", type, operand));
}

/* Literals */

static const char *integer_literal(Writer *writer, ScalarType type, Value value) {
  const char *sign = scalar_is_unsigned(type) && scalar_size(type) >= 4 ? "U" : "";
  const char *size = scalar_size(type) == 8 ? "L" : "";
  if (scalar_is_unsigned(type) && scalar_size(type) >= 4)
    return spell(writer, "%" G_GUINT64_FORMAT "%s%s", value.u, sign, size);
  if (scalar_size(type) < 4 && !writer->syntax->is_c)
    return cast_phrase(writer, spell(writer, "%d", (int)value.i), type).text;
  /* The least value has no literal, since its magnitude does not fit. */
  if (scalar_size(type) >= 4 && value.i == scalar_min(type))
    return spell(writer, "(%" G_GINT64_FORMAT "%s - 1)", value.i + 1, size);
  return spell(writer, "%" G_GINT64_FORMAT "%s", value.i, size);
}

static const char *float_literal(Writer *writer, ScalarType type, Value value) {
  if (type != TYPE_FLOAT16 && isinf(value.f) && writer->syntax->is_c)
    return spell(writer, "%s%sINFINITY", value.f < 0 ? "-" : "",
                 type == TYPE_FLOAT64 ? "(double)" : "");
  if (type == TYPE_FLOAT16 || !isfinite(value.f)) {
    ScalarType bits = scalar_integer(scalar_size(type), FALSE);
    const char *number = integer_literal(writer, bits, (Value){.u = value_to_bits(type, value)});
    return writer->syntax->bitcast(writer, number, bits, type);
  }
  g_autoptr(GString) digits = g_string_new(NULL);
  value_append(digits, type, value);
  return spell(writer, "%s%s%s", digits->str, strpbrk(digits->str, ".e") == NULL ? ".0" : "",
               type == TYPE_FLOAT32 ? "f" : writer->syntax->double_suffix);
}

static const char *literal(Writer *writer, ScalarType type, Value value) {
  if (type == TYPE_BOOL)
    return value.i != 0 ? "true" : "false";
  return scalar_is_float(type) ? float_literal(writer, type, value)
                               : integer_literal(writer, type, value);
}

/* Values and their lanes */

gboolean is_uniform(const Instruction *instruction) {
  if (instruction->op == OP_GEP)
    return lanes_are_uniform(instruction->picks, instruction->lanes);
  for (guint i = 1; instruction->op == OP_CONST && i < instruction->lanes; i++)
    if (instruction->values[i].u != instruction->values[0].u)
      return FALSE;
  return instruction->op == OP_CONST || instruction->lanes == 1;
}

const char *lane_text(Writer *writer, Lane lane) {
  if (lane.from->op == OP_GEP && is_uniform(lane.from))
    lane = lane.from->picks[0];
  if (lane.from->op == OP_CONST)
    return literal(writer, lane.from->type, lane.from->values[lane.lane]);
  const char *whole = bracketed(writer, writer->phrases[lane.from->number]);
  return lane.from->lanes > 1 ? writer->syntax->lane_of(writer, whole, (guint)lane.lane) : whole;
}

/* Of a GEP or a CONST. */
Phrase shuffle_phrase(Writer *writer, const Instruction *shuffle) {
  g_autoptr(GString) lanes = g_string_new(NULL);
  gboolean uniform = is_uniform(shuffle);
  for (guint i = 0; i < (uniform ? 1 : shuffle->lanes); i++) {
    Lane lane = shuffle->op == OP_GEP ? shuffle->picks[i] : (Lane){shuffle, i};
    g_string_append_printf(lanes, "%s%s", i > 0 ? ", " : "", lane_text(writer, lane));
  }
  if (shuffle->lanes == 1)
    return atom(spell(writer, "%s", lanes->str));
  return atom(writer->syntax->vector_of(writer, shuffle, lanes->str));
}

static Phrase phrase_of(Writer *writer, const Instruction *instruction) {
  if (instruction->op == OP_CONST || (instruction->op == OP_GEP && is_uniform(instruction)))
    return shuffle_phrase(writer, instruction);
  return writer->phrases[instruction->number];
}

const char *value_text(Writer *writer, const Instruction *instruction) {
  return phrase_of(writer, instruction).text;
}

const char *operand_text(Writer *writer, const Instruction *instruction) {
  return bracketed(writer, phrase_of(writer, instruction));
}

const char *offset_text(Writer *writer, const Instruction *access) {
  const Instruction *offset = access->operands[ACCESS_OFFSET];
  if (offset->op == OP_CONST && offset->values[0].u <= G_MAXINT32)
    return spell(writer, "%" G_GINT64_FORMAT, offset->values[0].i + access->displacement);
  Phrase start = phrase_of(writer, offset);
  if (!writer->syntax->is_c && offset->type != TYPE_INT32)
    start = cast_phrase(writer, start.text, TYPE_INT32);
  if (access->displacement == 0)
    return start.text;
  return spell(writer, "%s + %" G_GINT64_FORMAT, bracketed(writer, start), access->displacement);
}

const char *pointer_text(Writer *writer, const Instruction *access) {
  return spell(writer, "&%s[%s]", access->buffer->name, offset_text(writer, access));
}

/* Arithmetic */

static Phrase infix(Writer *writer, const char *a, const char *symbol, const char *b) {
  return compound(spell(writer, "%s %s %s", a, symbol, b));
}

/* In C, only unsigned arithmetic of at least an int's size wraps. */
static Phrase wrapping(Writer *writer, const Instruction *instruction, const char *a,
                       const char *symbol, const char *b) {
  ScalarType type = instruction->type;
  ScalarType wraps = scalar_integer(MAX(scalar_size(type), 4), FALSE);
  if (!writer->syntax->is_c || scalar_is_float(type) || type == wraps || instruction->no_wrap)
    return infix(writer, a, symbol, b);
  Phrase result =
      infix(writer, cast_phrase(writer, a, wraps).text, symbol, cast_phrase(writer, b, wraps).text);
  return cast_phrase(writer, bracketed(writer, result), type);
}

/* Two floats that are neither ordered nor one nonzero value are zeros or NaN, and then their sum
 * has the right sign or is NaN. */
static Phrase extreme(Writer *writer, const Instruction *instruction, const char *a,
                      const char *b) {
  gboolean greatest = instruction->op == OP_MAX;
  const char *name =
      spell(writer, "%s_%s", greatest ? "max" : "min", scalar_name(instruction->type));
  const char *type = type_text(writer, instruction->type, 1);
  const char *rest = "a";
  if (scalar_is_float(instruction->type))
    rest = greatest ? "a > b || (a == b && a != 0) ? a : a + b"
                    : "a < b || (a == b && a != 0) ? a : -(-a - b)";
  write_once(writer, spell(writer, "%s%s %s(%s a, %s b) {\n  return a %s b ? b : %s;\n}",
                           writer->syntax->helper_prefix, type, name, type, type,
                           greatest ? "<" : ">", rest));
  return atom(spell(writer, "%s(%s, %s)", name, a, b));
}

static Phrase call(Writer *writer, const Instruction *instruction, const char *name,
                   const char *const *operands) {
  g_autofree char *arguments = g_strjoinv(", ", (char **)operands);
  const char *suffix =
      instruction->type == TYPE_FLOAT32 ? writer->syntax->float_function_suffix : "";
  return atom(spell(writer, "%s%s(%s)", name, suffix, arguments));
}

static Phrase conversion(Writer *writer, const char *operand, ScalarType from, ScalarType to) {
  if ((from == TYPE_FLOAT16 || to == TYPE_FLOAT16) && writer->syntax->half_cast != NULL)
    return atom(writer->syntax->half_cast(writer, operand, from, to));
  return from == to ? atom(operand) : cast_phrase(writer, operand, to);
}

static Phrase reinterpretation(Writer *writer, const char *operand, ScalarType from,
                               ScalarType to) {
  ScalarType bits = scalar_integer(scalar_size(to), FALSE);
  if (scalar_is_float(from))
    return conversion(writer, writer->syntax->bitcast(writer, operand, from, bits), bits, to);
  if (scalar_is_float(to))
    return atom(
        writer->syntax->bitcast(writer, conversion(writer, operand, from, bits).text, bits, to));
  return cast_phrase(writer, operand, to);
}

static Phrase logic(Writer *writer, Op op, const char *a, const char *b) {
  if (op == OP_XOR && g_str_equal(b, "true"))
    return compound(spell(writer, "!%s", a));
  return infix(writer, a, op == OP_AND ? "&&" : op == OP_OR ? "||" : "!=", b);
}

const char *const operator_symbols[N_OPS] = {
    [OP_ADD] = "+",   [OP_MUL] = "*",    [OP_FDIV] = "/",   [OP_CDIV] = "/", [OP_CMOD] = "%",
    [OP_AND] = "&",   [OP_OR] = "|",     [OP_XOR] = "^",    [OP_SHL] = "<<", [OP_SHR] = ">>",
    [OP_CMPLT] = "<", [OP_CMPNE] = "!=", [OP_CMPEQ] = "==",
};

static const char *const functions[N_OPS] = {
    [OP_EXP2] = "exp2",   [OP_LOG2] = "log2", [OP_SIN] = "sin",    [OP_SQRT] = "sqrt",
    [OP_TRUNC] = "trunc", [OP_POW] = "pow",   [OP_MULACC] = "fma",
};

static Phrase operation(Writer *writer, const Instruction *instruction, const char *const *x) {
  Op op = instruction->op;
  ScalarType from = instruction->operands[0]->type;
  if (op == OP_WHERE)
    return compound(spell(writer, "%s ? %s : %s", x[0], x[1], x[2]));
  if (op == OP_CAST || op == OP_BITCAST)
    return (op == OP_CAST ? conversion : reinterpretation)(writer, x[0], from, instruction->type);
  if (from == TYPE_BOOL)
    return logic(writer, op, x[0], x[1]);
  if (op == OP_MAX || op == OP_MIN)
    return extreme(writer, instruction, x[0], x[1]);
  if (functions[op] != NULL)
    return call(writer, instruction, functions[op], x);
  if (op == OP_ADD || op == OP_MUL || op == OP_SHL)
    return wrapping(writer, instruction, x[0], operator_symbols[op], x[1]);
  /* GLSL leaves % undefined for negative operands. */
  if (op == OP_CMOD && !writer->syntax->is_c && !instruction->non_negative)
    return compound(spell(writer, "%s - %s / %s * %s", x[0], x[0], x[1], x[1]));
  return infix(writer, x[0], operator_symbols[op], x[1]);
}

Phrase elementwise_phrase(Writer *writer, const Instruction *instruction) {
  const char *operands[MAX_OPERANDS] = {0};
  for (guint i = 0; instruction->operands[i] != NULL; i++) {
    const Instruction *operand = instruction->operands[i];
    operands[i] = is_uniform(operand) ? lane_text(writer, (Lane){operand, 0})
                                      : spell(writer, "%s[i]", operand_text(writer, operand));
  }
  return operation(writer, instruction, operands);
}
