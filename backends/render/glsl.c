/* A GLSL compute shader for Vulkan. Buffers are bound in order, and variables are push constants.
 */
#include "backends/render/writer.h"

/* A size that depends on variables is a specialisation constant, numbered by its dim. */
static void write_work_group_size(Writer *writer) {
  g_autoptr(GString) sizes = g_string_new(NULL);
  for (guint dim = 0; dim < LAUNCH_DIMS; dim++) {
    Node *count = writer->code->launch.local[dim];
    g_string_append_printf(sizes, "%slocal_size_%c", dim > 0 ? ", " : "", "xyz"[dim]);
    if (count != NULL && count->bounds.min != count->bounds.max)
      g_string_append_printf(sizes, "_id = %u", dim);
    else
      g_string_append_printf(sizes, " = %d",
                             count != NULL ? (int)CLAMP(count->bounds.max, 1, G_MAXINT) : 1);
  }
  write_line(writer, NO_ORIGIN, "layout(%s) in;", sizes->str);
}

static void write_bindings(Writer *writer) {
  const Code *code = writer->code;
  for (guint i = 0, binding = 0; i < code->buffers->len; i++) {
    const Buffer *buffer = code_buffer(code, i);
    if (buffer_is_parameter(buffer))
      write_line(writer, buffer->origin,
                 "layout(std430, binding = %u) restrict %sbuffer Buffer%u { %s %s[]; };", binding++,
                 buffer->written ? "" : "readonly ", buffer->slot,
                 type_text(writer, buffer->type, 1), buffer->name);
  }
  if (code->variables->len == 0)
    return;
  write_line(writer, NO_ORIGIN, "layout(push_constant) uniform Variables {");
  for (guint i = 0; i < code->variables->len; i++)
    write_line(writer, NO_ORIGIN, "  int64_t %s;", code_variable(code, i)->name);
  write_line(writer, NO_ORIGIN, "};");
}

static void open_kernel(Writer *writer) {
  write_work_group_size(writer);
  write_bindings(writer);
  write_arrays(writer, SPACE_LOCAL, "shared ", "");
  write_line(writer, NO_ORIGIN, "\n// %s\nvoid main() {", writer->code->name);
  writer->depth++;
  write_arrays(writer, SPACE_REGISTER, "", "");
}

static const char *special(Writer *writer, const Instruction *instruction) {
  return spell(writer, "%s.%c",
               instruction->axis == AXIS_LOCAL ? "gl_LocalInvocationID" : "gl_WorkGroupID",
               "xyz"[instruction->dim]);
}

static const char *bitcast(Writer *writer, const char *operand, ScalarType from, ScalarType to) {
  static const char *const by_result[N_SCALAR_TYPES] = {
      [TYPE_UINT16] = "float16BitsToUint16", [TYPE_UINT32] = "floatBitsToUint",
      [TYPE_UINT64] = "doubleBitsToUint64",  [TYPE_FLOAT16] = "uint16BitsToFloat16",
      [TYPE_FLOAT32] = "uintBitsToFloat",    [TYPE_FLOAT64] = "uint64BitsToDouble",
  };
  return spell(writer, "%s(%s)", by_result[to], operand);
}

const Syntax glsl_syntax = {
    .capabilities = {.name = "GLSL", .alu_lanes = 1, .access_lanes = 1, .has_work_groups = TRUE},
    .header = "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require",
    /* clang-format off */
    .type_names = {
        [TYPE_BOOL] = "bool",
        [TYPE_INT8] = "int8_t", [TYPE_INT16] = "int16_t", [TYPE_INT32] = "int", [TYPE_INT64] = "int64_t",
        [TYPE_UINT8] = "uint8_t", [TYPE_UINT16] = "uint16_t", [TYPE_UINT32] = "uint", [TYPE_UINT64] = "uint64_t",
        [TYPE_FLOAT16] = "float16_t", [TYPE_FLOAT32] = "float", [TYPE_FLOAT64] = "double"},
    /* clang-format on */
    .helper_prefix = "",
    .barrier = "groupMemoryBarrier(); barrier()",
    .float_function_suffix = "",
    .double_suffix = "LF",
    .has_one_entry = TRUE,
    .open_kernel = open_kernel,
    .special = special,
    .bitcast = bitcast,
};
