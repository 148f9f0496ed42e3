#include "backends/codegen/builder.h"

#include "core/base/error.h"

enum { MAX_NAME_LETTERS = 48 };

void builder_refuse(Builder *builder, const char *format, ...) {
  if (builder->error != NULL)
    return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *feature = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  fail(&builder->error, ERROR_UNAVAILABLE, "%s cannot express %s", builder->capabilities->name,
       feature);
}

char *code_name(const char *prefix, guint number, const char *name) {
  GString *text = g_string_new(prefix);
  g_string_append_printf(text, "%u", number);
  /* GLSL reserves names with two underscores in a row. */
  gboolean in_word = FALSE;
  for (; *name != '\0' && text->len < MAX_NAME_LETTERS; name++) {
    if (g_ascii_isalnum(*name))
      g_string_append_printf(text, "%s%c", in_word ? "" : "_", *name);
    in_word = g_ascii_isalnum(*name);
  }
  return g_string_free(text, FALSE);
}

const char *builder_name(Builder *builder, const char *prefix, guint number, const char *name) {
  g_autofree char *text = code_name(prefix, number, name);
  return arena_strndup(builder->code->arena, text, strlen(text));
}

ScalarType plain_type(ScalarType type) {
  if (type == TYPE_BFLOAT16 || type == TYPE_FP8E4M3 || type == TYPE_FP8E5M2)
    return scalar_integer(scalar_size(type), FALSE);
  return type;
}

/* Instructions */

static Instruction *instruction_new(Builder *builder, Op op, ScalarType type, guint lanes) {
  Instruction *instruction = arena_array(builder->code->arena, Instruction, 1);
  instruction->op = op;
  instruction->type = type;
  instruction->lanes = lanes;
  return instruction;
}

static guint innermost_block(const Builder *builder) {
  return g_array_index(builder->open_blocks, guint, builder->open_blocks->len - 1);
}

Instruction *emit(Builder *builder, Op op, ScalarType type, guint lanes) {
  Instruction *instruction = instruction_new(builder, op, type, lanes);
  instruction->number = builder->code->body->len;
  instruction->block = innermost_block(builder);
  instruction->origin = builder->origin;
  g_ptr_array_add(builder->code->body, instruction);
  return instruction;
}

Instruction *emit_alu(Builder *builder, Op op, Operand a, Operand b, Operand c) {
  Operand model = op == OP_WHERE ? b : a;
  ScalarType type = op_in(op, OPS_COMPARISON) ? TYPE_BOOL : model->type;
  Instruction *instruction = emit(builder, op, type, model->lanes);
  instruction->operands[0] = a;
  instruction->operands[1] = b;
  instruction->operands[2] = c;
  return instruction;
}

Instruction *emit_binary(Builder *builder, Op op, Operand a, Operand b) {
  return emit_alu(builder, op, a, b, NULL);
}

Instruction *emit_binary_int(Builder *builder, Op op, Operand a, Wide b) {
  return emit_binary(builder, op, a, constant_like(builder, a, b));
}

Operand emit_exceeds(Builder *builder, Operand a, Wide b) {
  return emit_binary(builder, OP_CMPLT, constant_like(builder, a, b), a);
}

Operand emit_where(Builder *builder, Operand condition, Operand a, Operand b) {
  return emit_alu(builder, OP_WHERE, condition, a, b);
}

Operand emit_conversion(Builder *builder, Op op, Operand a, ScalarType type) {
  if (a->type == type)
    return a;
  if (op == OP_CAST && a->op == OP_CONST && a->lanes == 1)
    return constant_new(builder, type, 1, value_cast(type, a->type, a->values[0]));
  Instruction *instruction = emit(builder, op, type, a->lanes);
  instruction->operands[0] = a;
  return instruction;
}

Operand emit_both(Builder *builder, Operand a, Operand b) {
  return a == NULL ? b : emit_binary(builder, OP_AND, a, b);
}

Operand constant_with(Builder *builder, ScalarType type, guint lanes, Value **values) {
  Instruction *constant = instruction_new(builder, OP_CONST, type, lanes);
  constant->values = *values = arena_array(builder->code->arena, Value, lanes);
  return constant;
}

Operand constant_new(Builder *builder, ScalarType type, guint lanes, Value value) {
  Value *values = NULL;
  Operand constant = constant_with(builder, type, lanes, &values);
  for (guint lane = 0; lane < lanes; lane++)
    values[lane] = value;
  return constant;
}

Operand constant_like(Builder *builder, Operand model, Wide number) {
  return constant_new(builder, model->type, model->lanes, value_from_wide(model->type, number));
}

void builder_open_block(Builder *builder) {
  guint block = builder->is_open->len;
  g_array_append_val(builder->open_blocks, block);
  g_byte_array_append(builder->is_open, &(guint8){TRUE}, 1);
}

void builder_close_block(Builder *builder) {
  builder->is_open->data[innermost_block(builder)] = FALSE;
  g_array_set_size(builder->open_blocks, builder->open_blocks->len - 1);
}

/* Lanes */

const Translated *translation_of(const Builder *builder, Node *node) {
  return g_hash_table_lookup(builder->translated, node);
}

Lane *lanes_new(Builder *builder, guint count) {
  return arena_array(builder->code->arena, Lane, count);
}

void lanes_fill(Lane *lanes, Operand instruction) {
  for (guint lane = 0; lane < instruction->lanes; lane++)
    lanes[lane] = (Lane){instruction, lane};
}

gboolean lanes_are_uniform(const Lane *lanes, guint count) {
  for (guint i = 1; i < count; i++)
    if (lanes[i].from != lanes[0].from || lanes[i].lane != lanes[0].lane)
      return FALSE;
  return TRUE;
}

static gboolean is_whole_instruction(const Lane *lanes, guint count) {
  for (guint i = 0; i < count; i++)
    if (lanes[i].from != lanes[0].from || lanes[i].lane != i)
      return FALSE;
  return lanes[0].from->lanes == count;
}

static Operand gather_constants(Builder *builder, const Lane *lanes, guint count) {
  for (guint i = 0; i < count; i++)
    if (lanes[i].from->op != OP_CONST)
      return NULL;
  Value *values = NULL;
  Operand constant = constant_with(builder, lanes[0].from->type, count, &values);
  for (guint i = 0; i < count; i++)
    values[i] = lanes[i].from->values[lanes[i].lane];
  return constant;
}

static Operand gather_as(Builder *builder, const Lane *lanes, guint count, gint origin) {
  if (is_whole_instruction(lanes, count))
    return lanes[0].from;
  Operand constant = gather_constants(builder, lanes, count);
  if (constant != NULL)
    return constant;
  g_autoptr(GBytes) key = g_bytes_new_static(lanes, count * sizeof *lanes);
  Instruction *shuffle = g_hash_table_lookup(builder->gathered, key);
  if (shuffle != NULL && builder->is_open->data[shuffle->block])
    return shuffle;
  shuffle = emit(builder, OP_GEP, lanes[0].from->type, count);
  shuffle->picks = lanes;
  shuffle->origin = origin;
  g_hash_table_insert(builder->gathered, g_steal_pointer(&key), shuffle);
  return shuffle;
}

Operand gather(Builder *builder, const Lane *lanes, guint count) {
  return gather_as(builder, lanes, count, builder->origin);
}

Operand gather_from(Builder *builder, Node *node, guint first, guint count) {
  const Translated *source = translation_of(builder, node);
  gboolean is_shuffle = node_is(node, OPS(GEP) | OPS(VECTORIZE) | OPS(CAT));
  return gather_as(builder, source->lanes + first, count,
                   is_shuffle ? source->position : builder->origin);
}

Operand gather_condition(Builder *builder, Node *node, guint first, guint count) {
  if (node->dtype.lanes == 1)
    return gather_from(builder, node, 0, 1);
  gboolean uniform = lanes_are_uniform(translation_of(builder, node)->lanes + first, count);
  return gather_from(builder, node, first, uniform ? 1 : count);
}

Operand broadcast(Builder *builder, Operand value, guint count) {
  Lane *lanes = lanes_new(builder, count);
  for (guint i = 0; i < count; i++)
    lanes[i] = (Lane){value, i % value->lanes};
  return gather(builder, lanes, count);
}

guint piece_lanes(const Builder *builder, guint left, guint most) {
  guint lanes = MIN(left, most);
  return builder->capabilities->any_lanes ? lanes : 1U << (g_bit_storage(lanes) - 1);
}
