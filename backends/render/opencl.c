/* OpenCL C 1.2. Many devices have no half arithmetic, so a float16 is held as its bits. */
#include "backends/render/writer.h"

static const char *declare(Writer *writer, const Buffer *buffer) {
  if (buffer->space == SPACE_IMAGE)
    return spell(writer, "%s image2d_t %s", buffer->written ? "write_only" : "read_only",
                 buffer->name);
  return spell(writer, "global %s%s *restrict %s", buffer->written ? "" : "const ",
               type_text(writer, buffer->type, 1), buffer->name);
}

static void open_kernel(Writer *writer) {
  gboolean confined = writer->code->confined;
  write_line(writer, NO_ORIGIN, "kernel void %s(", writer->code->name);
  write_parameters(writer, declare, NULL);
  write_arrays(writer, SPACE_LOCAL, confined ? "local volatile " : "local ", "");
  write_arrays(writer, SPACE_REGISTER, "", confined ? " = {0}" : "");
}

static const char *special(Writer *writer, const Instruction *instruction) {
  return spell(writer, "get_%s_id(%u)", instruction->axis == AXIS_LOCAL ? "local" : "group",
               instruction->dim);
}

static const char *bitcast(Writer *writer, const char *operand, ScalarType from, ScalarType to) {
  return scalar_size(to) == 2 ? operand
                              : spell(writer, "as_%s(%s)", type_text(writer, to, 1), operand);
}

static const char *half_cast(Writer *writer, const char *operand, ScalarType from, ScalarType to) {
  if (from == TYPE_FLOAT16) {
    write_once(writer, "static inline float from_half(ushort bits) {\n"
                       "  return vload_half(0, (const half *)&bits);\n}");
    const char *widened = spell(writer, "from_half(%s)", operand);
    return to == TYPE_FLOAT32 ? widened : cast_phrase(writer, widened, to).text;
  }
  const char *type = type_text(writer, from, 1);
  write_once(writer, spell(writer,
                           "static inline ushort %s_to_half(%s x) {\n  ushort bits;\n"
                           "  vstore_half_rte(x, 0, (half *)&bits);\n  return bits;\n}",
                           type, type));
  return spell(writer, "%s_to_half(%s)", type, operand);
}

static const char *vector_type(Writer *writer, ScalarType type, guint lanes) {
  return spell(writer, "%s%u", type_text(writer, type, 1), lanes);
}

static const char *vector_of(Writer *writer, const Instruction *vector, const char *lanes) {
  return spell(writer, "(%s)(%s)", type_text(writer, vector->type, vector->lanes), lanes);
}

static const char *lane_of(Writer *writer, const char *vector, guint lane) {
  return spell(writer, "%s.s%x", vector, lane);
}

static const char *pixel_access(Writer *writer, const Instruction *access, const char *value) {
  const char *position =
      spell(writer, "(int2)(%s, %s)", value_text(writer, access->operands[ACCESS_OFFSET]),
            value_text(writer, access->operands[ACCESS_ROW]));
  if (value != NULL)
    return spell(writer, "write_imagef(%s, %s, %s)", access->buffer->name, position, value);
  write_once(writer, "constant sampler_t zero_border =\n"
                     "    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;");
  return spell(writer, "read_imagef(%s, zero_border, %s)", access->buffer->name, position);
}

static const char *wide_access(Writer *writer, const Instruction *access, const char *value) {
  if (access->buffer->space == SPACE_IMAGE)
    return pixel_access(writer, access, value);
  const char *pointer = pointer_text(writer, access);
  if (access->buffer->space == SPACE_LOCAL && writer->code->confined)
    pointer = spell(writer, "(local %s *)%s", type_text(writer, access->type, 1), pointer);
  return value != NULL ? spell(writer, "vstore%u(%s, 0, %s)", access->lanes, value, pointer)
                       : spell(writer, "vload%u(0, %s)", access->lanes, pointer);
}

const Syntax opencl_syntax = {
    .capabilities = {.name = "OpenCL",
                     .alu_lanes = 1,
                     .access_lanes = 16,
                     .functions = OPS_TRANSCENDENTAL,
                     .has_work_groups = TRUE,
                     .has_images = TRUE},
    .header = "#pragma OPENCL FP_CONTRACT OFF",
    /* clang-format off */
    .type_names = {
        [TYPE_BOOL] = "bool",
        [TYPE_INT8] = "char", [TYPE_INT16] = "short", [TYPE_INT32] = "int", [TYPE_INT64] = "long",
        [TYPE_UINT8] = "uchar", [TYPE_UINT16] = "ushort", [TYPE_UINT32] = "uint", [TYPE_UINT64] = "ulong",
        [TYPE_FLOAT16] = "ushort", [TYPE_FLOAT32] = "float", [TYPE_FLOAT64] = "double"},
    /* clang-format on */
    .helper_prefix = "static inline ",
    .barrier = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)",
    .float_function_suffix = "",
    .double_suffix = "",
    .is_c = TRUE,
    .open_kernel = open_kernel,
    .special = special,
    .bitcast = bitcast,
    .half_cast = half_cast,
    .vector_type = vector_type,
    .vector_of = vector_of,
    .lane_of = lane_of,
    .wide_access = wide_access,
};
