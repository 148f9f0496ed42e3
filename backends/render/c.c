/* C11 with the vector extension of GCC and Clang. */
#include "backends/render/writer.h"
#include "backends/runtime/host.h"

static const char *declare(Writer *writer, const Buffer *buffer) {
  return spell(writer, "%s%s *restrict %s", buffer->written ? "" : "const ",
               type_text(writer, buffer->type, 1), buffer->name);
}

static void open_kernel(Writer *writer) {
  write_line(writer, NO_ORIGIN, "void %s(", writer->code->name);
  write_parameters(writer, declare, "int64_t thread");
  write_arrays(writer, SPACE_REGISTER, "", writer->code->confined ? " = {0}" : "");
}

static void write_entry(Writer *writer) {
  const Code *code = writer->code;
  g_autoptr(GString) arguments = g_string_new(NULL);
  for (guint i = 0; i < code->buffers->len; i++) {
    const Buffer *buffer = code_buffer(code, i);
    if (buffer->in_scratch)
      g_string_append_printf(arguments, "(void *)((char *)scratch + %zu), ",
                             buffer->scratch_offset);
    else if (buffer_is_parameter(buffer))
      g_string_append_printf(arguments, "buffers[%u], ", buffer->slot);
  }
  for (guint i = 0; i < code->variables->len; i++)
    g_string_append_printf(arguments, "variables[%u], ", code_variable(code, i)->position);
  write_line(
      writer, NO_ORIGIN,
      "\n__attribute__((visibility(\"default\"))) void " HOST_ENTRY_PREFIX "%s(\n"
      "    void *const *buffers, const int64_t *variables, int64_t thread, void *scratch) {\n"
      "  %s(%sthread);\n}",
      code->name, code->name, arguments->str);
}

static const char *special(Writer *writer, const Instruction *instruction) {
  return "thread";
}

static const char *bitcast(Writer *writer, const char *operand, ScalarType from, ScalarType to) {
  const char *name = spell(writer, "%s_as_%s", scalar_name(from), scalar_name(to));
  const char *source = type_text(writer, from, 1);
  const char *result = type_text(writer, to, 1);
  write_once(writer, spell(writer,
                           "static inline %s %s(%s x) {\n"
                           "  return (union { %s from; %s to; }){x}.to;\n}",
                           result, name, source, source, result));
  return spell(writer, "%s(%s)", name, operand);
}

/* It may start at any element of any array. */
static const char *vector_type(Writer *writer, ScalarType type, guint lanes) {
  const char *name = spell(writer, "%sx%u", scalar_name(type), lanes);
  write_once(writer,
             spell(writer,
                   "typedef %s %s __attribute__((vector_size(%u), aligned(%u), may_alias));",
                   type_text(writer, type == TYPE_BOOL ? TYPE_UINT8 : type, 1), name,
                   lanes * scalar_size(type), scalar_size(type)));
  return name;
}

static const char *vector_of(Writer *writer, const Instruction *vector, const char *lanes) {
  const char *type = type_text(writer, vector->type, vector->lanes);
  if (!is_uniform(vector))
    return spell(writer, "(%s){%s}", type, lanes);
  g_autoptr(GString) copies = g_string_new("x");
  for (guint i = 1; i < vector->lanes; i++)
    g_string_append(copies, ", x");
  write_once(writer, spell(writer, "static inline %s all_%s(%s x) {\n  return (%s){%s};\n}", type,
                           type, type_text(writer, vector->type, 1), type, copies->str));
  return spell(writer, "all_%s(%s)", type, lanes);
}

/* Arithmetic on whole vectors */

static const char *unsigned_type(Writer *writer, const Instruction *vector) {
  return type_text(writer, scalar_integer(scalar_size(vector->type), FALSE), vector->lanes);
}

static const char *vector_where(Writer *writer, const Instruction *where, const char *type) {
  const char *condition = operand_text(writer, where->operands[0]);
  const char *a = operand_text(writer, where->operands[1]);
  const char *b = operand_text(writer, where->operands[2]);
  if (where->operands[0]->lanes == 1)
    return spell(writer, "%s ? %s : %s", condition, a, b);
  const char *bits = unsigned_type(writer, where);
  write_once(writer, spell(writer,
                           "static inline %s where_%s(%s condition, %s a, %s b) {\n"
                           "  %s mask = -__builtin_convertvector(condition, %s);\n"
                           "  return (%s)(((%s)a & mask) | ((%s)b & ~mask));\n}",
                           type, type, type_text(writer, TYPE_BOOL, where->lanes), type, type, bits,
                           bits, type, bits, bits));
  return spell(writer, "where_%s(%s, %s, %s)", type, condition, a, b);
}

static const char *vector_operator(Writer *writer, const Instruction *instruction,
                                   const char *type) {
  const Instruction *left = instruction->operands[0];
  const Instruction *right = instruction->operands[1];
  const char *symbol = operator_symbols[instruction->op];
  const char *a = operand_text(writer, left);
  if (scalar_is_signed(instruction->type) && !instruction->no_wrap &&
      op_in(instruction->op, OPS(ADD) | OPS(MUL) | OPS(SHL))) {
    const char *wraps = unsigned_type(writer, instruction);
    return spell(writer, "(%s)((%s)%s %s (%s)%s)", type, wraps, a, symbol, wraps,
                 operand_text(writer, right));
  }
  const char *b = is_uniform(right) && right->type != TYPE_BOOL
                      ? lane_text(writer, (Lane){right, 0})
                      : operand_text(writer, right);
  /* A true lane of a comparison is -1. */
  if (op_in(instruction->op, OPS_COMPARISON))
    return spell(writer, "-__builtin_convertvector(%s %s %s, %s)", a, symbol, b, type);
  return spell(writer, "%s %s %s", a, symbol, b);
}

static const char *vector_operation(Writer *writer, const Instruction *instruction) {
  const Instruction *first = instruction->operands[0];
  const char *type = type_text(writer, instruction->type, instruction->lanes);
  switch (instruction->op) {
  case OP_WHERE:
    return vector_where(writer, instruction, type);
  case OP_BITCAST:
    return spell(writer, "(%s)%s", type, operand_text(writer, first));
  case OP_CAST:
    return spell(writer, "__builtin_convertvector(%s, %s)", value_text(writer, first), type);
  default:
    return operator_symbols[instruction->op] != NULL ? vector_operator(writer, instruction, type)
                                                     : NULL;
  }
}

/* Lanes and memory */

static const char *lane_of(Writer *writer, const char *vector, guint lane) {
  return spell(writer, "%s[%u]", vector, lane);
}

static const char *wide_access(Writer *writer, const Instruction *access, const char *value) {
  const char *type = type_text(writer, access->type, access->lanes);
  const char *pointer = pointer_text(writer, access);
  return value != NULL ? spell(writer, "*(%s *)%s = %s", type, pointer, value)
                       : spell(writer, "*(const %s *)%s", type, pointer);
}

const Syntax c_syntax = {
    .capabilities = {.name = "C", .functions = OPS_TRANSCENDENTAL},
    .header = "#include <math.h>\n#include <stdbool.h>\n#include <stdint.h>",
    /* clang-format off */
    .type_names = {
        [TYPE_BOOL] = "bool",
        [TYPE_INT8] = "int8_t", [TYPE_INT16] = "int16_t", [TYPE_INT32] = "int32_t", [TYPE_INT64] = "int64_t",
        [TYPE_UINT8] = "uint8_t", [TYPE_UINT16] = "uint16_t", [TYPE_UINT32] = "uint32_t", [TYPE_UINT64] = "uint64_t",
        [TYPE_FLOAT16] = "_Float16", [TYPE_FLOAT32] = "float", [TYPE_FLOAT64] = "double"},
    /* clang-format on */
    .helper_prefix = "static inline ",
    .float_function_suffix = "f",
    .double_suffix = "",
    .is_c = TRUE,
    .open_kernel = open_kernel,
    .write_entry = write_entry,
    .special = special,
    .bitcast = bitcast,
    .vector_type = vector_type,
    .vector_of = vector_of,
    .vector_operation = vector_operation,
    .lane_of = lane_of,
    .wide_access = wide_access,
};
