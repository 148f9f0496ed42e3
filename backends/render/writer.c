/* Statements, kernels and files. */
#include "backends/render/writer.h"

#include "backends/runtime/host.h"

/* Integer arithmetic that is used once is written where it is used, up to this length. */
enum { MAX_INLINE_LETTERS = 48, MAX_INDENT_DEPTH = 40 };

/* Text */

const char *spell(Writer *writer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *string = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return g_string_chunk_insert(writer->strings, string);
}

void write_line(Writer *writer, gint origin, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *line = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  listing_add(writer->body, origin, "%*s%s", 2 * (int)MIN(writer->depth, MAX_INDENT_DEPTH), "",
              line);
}

void write_once(Writer *writer, const char *definition) {
  if (!g_ptr_array_find_with_equal_func(writer->preamble, definition, g_str_equal, NULL))
    g_ptr_array_add(writer->preamble, (gpointer)definition);
}

/* Declarations */

void write_parameters(Writer *writer, const char *(*declare)(Writer *, const Buffer *),
                      const char *last) {
  const Code *code = writer->code;
  guint left = code->variables->len + (last != NULL);
  for (guint i = 0; i < code->buffers->len; i++)
    left += (guint)buffer_is_parameter(code_buffer(code, i));
  for (guint i = 0; i < code->buffers->len; i++) {
    const Buffer *buffer = code_buffer(code, i);
    if (buffer_is_parameter(buffer))
      write_line(writer, buffer->origin, "    %s%s", declare(writer, buffer),
                 --left > 0 ? "," : "");
  }
  for (guint i = 0; i < code->variables->len; i++)
    write_line(writer, NO_ORIGIN, "    %s %s%s", type_text(writer, TYPE_INT64, 1),
               code_variable(code, i)->name, --left > 0 ? "," : "");
  if (last != NULL)
    write_line(writer, NO_ORIGIN, "    %s", last);
  write_line(writer, NO_ORIGIN, ") {");
  writer->depth++;
}

void write_arrays(Writer *writer, AddressSpace space, const char *qualifier, const char *rest) {
  for (guint i = 0; i < writer->code->buffers->len; i++) {
    const Buffer *buffer = code_buffer(writer->code, i);
    if (buffer->space == space && !buffer_is_parameter(buffer))
      write_line(writer, buffer->origin, "%s%s %s[%" G_GINT64_FORMAT "]%s;", qualifier,
                 type_text(writer, buffer->type, 1), buffer->name, buffer->size, rest);
  }
}

/* Statements */

static const char *name(Writer *writer, const Instruction *instruction, char letter) {
  writer->phrases[instruction->number] =
      (Phrase){spell(writer, "%c%u", letter, instruction->number)};
  return writer->phrases[instruction->number].text;
}

static void write_definition(Writer *writer, const Instruction *instruction, const char *value) {
  /* GLSL is otherwise free to fuse and reorder. */
  gboolean precise = !writer->syntax->is_c && scalar_is_float(instruction->type) &&
                     op_in(instruction->op, OPS_ALU);
  write_line(writer, instruction->origin, "%s%s %s = %s;", precise ? "precise " : "",
             type_text(writer, instruction->type, instruction->lanes),
             name(writer, instruction, 'v'), value);
}

static void write_value(Writer *writer, const Instruction *instruction, Phrase phrase,
                        gboolean may_inline) {
  if (may_inline && !scalar_is_float(instruction->type) &&
      strlen(phrase.text) <= MAX_INLINE_LETTERS)
    writer->phrases[instruction->number] = phrase;
  else
    write_definition(writer, instruction, phrase.text);
}

/* A compiler turns the loop back into one instruction. */
static void write_elementwise(Writer *writer, const Instruction *instruction, gboolean may_inline) {
  const char *whole =
      instruction->lanes > 1 ? writer->syntax->vector_operation(writer, instruction) : NULL;
  if (instruction->lanes == 1) {
    write_value(writer, instruction, elementwise_phrase(writer, instruction), may_inline);
  } else if (whole != NULL) {
    write_definition(writer, instruction, whole);
  } else {
    const char *lane = elementwise_phrase(writer, instruction).text;
    const char *result = name(writer, instruction, 'v');
    write_line(writer, instruction->origin, "%s %s; for (int i = 0; i < %u; i++) %s[i] = %s;",
               type_text(writer, instruction->type, instruction->lanes), result, instruction->lanes,
               result, lane);
  }
}

static const char *access_text(Writer *writer, const Instruction *access, const char *value) {
  if (access->lanes > 1)
    return writer->syntax->wide_access(writer, access, value);
  const char *element = spell(writer, "%s[%s]", access->buffer->name, offset_text(writer, access));
  return value != NULL ? spell(writer, "%s = %s", element, value) : element;
}

static void write_load(Writer *writer, const Instruction *load) {
  static const Value zeros[MAX_PIECE_LANES];
  const Instruction *gate = load->operands[ACCESS_GATE];
  const Instruction zero = {OP_CONST, load->type, load->lanes, .values = zeros};
  const char *value = access_text(writer, load, NULL);
  if (gate != NULL)
    value =
        spell(writer, "%s ? %s : %s", operand_text(writer, gate), value, value_text(writer, &zero));
  write_definition(writer, load, value);
}

static void write_store(Writer *writer, const Instruction *store) {
  const Instruction *gate = store->operands[ACCESS_GATE];
  write_line(writer, store->origin, "%s%s;",
             gate != NULL ? spell(writer, "if (%s) ", value_text(writer, gate)) : "",
             access_text(writer, store, value_text(writer, store->operands[ACCESS_VALUE])));
}

static void write_opener(Writer *writer, const Instruction *opener) {
  if (opener->op == OP_IF) {
    write_line(writer, opener->origin, "if (%s) {", value_text(writer, opener->operands[0]));
  } else {
    static const Value start;
    const Instruction zero = {OP_CONST, opener->type, 1, .values = &start};
    const char *counter = name(writer, opener, axis_info(opener->axis)->letter);
    write_line(writer, opener->origin, "for (%s %s = %s; %s < %s; %s++) {",
               type_text(writer, opener->type, 1), counter, value_text(writer, &zero), counter,
               operand_text(writer, opener->operands[0]), counter);
  }
  writer->depth++;
}

static void write_special(Writer *writer, const Instruction *special) {
  write_line(writer, special->origin, "%s %s = %s;", type_text(writer, special->type, 1),
             name(writer, special, axis_info(special->axis)->letter),
             cast_phrase(writer, writer->syntax->special(writer, special), special->type).text);
}

static void write_instruction(Writer *writer, const Instruction *instruction, gboolean may_inline) {
  switch (instruction->op) {
  case OP_DEFINE_VAR:
    write_definition(writer, instruction,
                     cast_phrase(writer, instruction->variable->name, instruction->type).text);
    break;
  case OP_SPECIAL:
    write_special(writer, instruction);
    break;
  case OP_RANGE:
  case OP_IF:
    write_opener(writer, instruction);
    break;
  case OP_END:
  case OP_ENDIF:
    writer->depth--;
    write_line(writer, instruction->origin, "}");
    break;
  case OP_BARRIER:
    write_line(writer, instruction->origin, "%s;", writer->syntax->barrier);
    break;
  case OP_LOAD:
    write_load(writer, instruction);
    break;
  case OP_STORE:
    write_store(writer, instruction);
    break;
  case OP_GEP:
    if (!is_uniform(instruction))
      write_definition(writer, instruction, shuffle_phrase(writer, instruction).text);
    break;
  default:
    write_elementwise(writer, instruction, may_inline);
  }
}

/* Kernels */

/* A use that would repeat the text, or move it into a loop, counts as two. */
static guint *count_uses(const Code *code) {
  guint *uses = g_new0(guint, code->body->len);
  for (guint i = 0; i < code->body->len; i++) {
    const Instruction *user = code_instruction(code, i);
    gboolean repeats = op_in(user->op, OPS(GEP) | OPS(CMOD)) ||
                       (user->lanes > 1 && op_in(user->op, OPS_ELEMENTWISE));
    for (guint k = 0; k < (user->op == OP_GEP ? user->lanes : MAX_OPERANDS); k++) {
      const Instruction *used = user->op == OP_GEP ? user->picks[k].from : user->operands[k];
      if (used != NULL && used->op != OP_CONST)
        uses[used->number] += repeats || used->block != user->block ? 2 : 1;
    }
  }
  return uses;
}

static void write_kernel(Writer *writer, const Code *code) {
  g_autofree Phrase *phrases = g_new0(Phrase, code->body->len);
  g_autofree guint *uses = count_uses(code);
  writer->code = code;
  writer->phrases = phrases;
  write_line(writer, NO_ORIGIN, "%s", "");
  writer->syntax->open_kernel(writer);
  for (guint i = 0; i < code->body->len; i++)
    write_instruction(writer, code_instruction(code, i), uses[i] <= 1);
  writer->depth--;
  write_line(writer, NO_ORIGIN, "}");
}

/* The preprocessor keeps one kernel of the file. */
static void write_alternative(Writer *writer, const Code *code, gboolean is_first) {
  if (is_first)
    write_line(
        writer, NO_ORIGIN,
        "\n// A shader is one kernel. Choose it with -DKERNEL=N, or emit it alone with --kernel N.\n"
        "#ifndef KERNEL\n#define KERNEL %u\n#endif",
        code->kernel);
  write_line(writer, NO_ORIGIN, "\n#if KERNEL == %u", code->kernel);
  write_kernel(writer, code);
  write_line(writer, NO_ORIGIN, "#endif");
}

static Listing *render(const Syntax *syntax, const Code *const *codes, guint count,
                       gboolean with_entries) {
  g_autoptr(GPtrArray) preamble = g_ptr_array_new();
  g_autoptr(Listing) body = listing_new();
  g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 16);
  Writer writer = {syntax, .preamble = preamble, .body = body, .strings = strings};
  write_once(&writer, syntax->header);
  for (guint i = 0; i < count; i++) {
    if (syntax->has_one_entry && count > 1)
      write_alternative(&writer, codes[i], i == 0);
    else
      write_kernel(&writer, codes[i]);
    if (with_entries && syntax->write_entry != NULL)
      syntax->write_entry(&writer);
  }
  Listing *listing = listing_new();
  for (guint i = 0; i < preamble->len; i++)
    listing_add(listing, NO_ORIGIN, "%s%s", i == 1 ? "\n" : "", (const char *)preamble->pdata[i]);
  g_string_append(listing->text, body->text->str);
  g_array_append_vals(listing->origins, body->origins->data, body->origins->len);
  return listing;
}

Capabilities source_capabilities(const Syntax *syntax, const Target *target) {
  Capabilities capabilities = syntax->capabilities;
  if (!capabilities.has_work_groups)
    capabilities.alu_lanes = capabilities.access_lanes = host_vector_lanes(target);
  return capabilities;
}

Listing *source_render_program(const Syntax *syntax, const GPtrArray *codes) {
  return render(syntax, (const Code *const *)codes->pdata, codes->len, TRUE);
}

static Listing *render_kernels(const Syntax *syntax, const Program *program, guint first,
                               guint count, GError **error) {
  Capabilities capabilities = source_capabilities(syntax, program->target);
  g_autoptr(GPtrArray) codes = code_for_kernels(program, first, count, &capabilities, TRUE, error);
  return codes != NULL ? render(syntax, (const Code *const *)codes->pdata, count, FALSE) : NULL;
}

Listing *source_render_c(const Program *program, guint first, guint count, GError **error) {
  return render_kernels(&c_syntax, program, first, count, error);
}

Listing *source_render_opencl(const Program *program, guint first, guint count, GError **error) {
  return render_kernels(&opencl_syntax, program, first, count, error);
}

Listing *source_render_glsl(const Program *program, guint first, guint count, GError **error) {
  return render_kernels(&glsl_syntax, program, first, count, error);
}
