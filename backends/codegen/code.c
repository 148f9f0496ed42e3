#include "backends/codegen/builder.h"
#include "core/ir/arg.h"
#include "core/ir/graph.h"

static const Lane *lanes_of(Builder *builder, Operand instruction) {
  Lane *lanes = lanes_new(builder, instruction->lanes);
  lanes_fill(lanes, instruction);
  return lanes;
}

/* Values */

static Operand lane_constant(Builder *builder, Node *node, guint lane) {
  ScalarType type = node_scalar(node);
  Value value = node_lane_value(node, lane);
  if (plain_type(type) != type)
    value.u = value_to_bits(type, value);
  return constant_new(builder, plain_type(type), 1, value);
}

static const Lane *translate_constant(Builder *builder, Node *node) {
  Lane *lanes = lanes_new(builder, node->dtype.lanes);
  for (guint i = 0; i < node->dtype.lanes; i++)
    lanes[i] =
        i > 0 && node->op == OP_CONST ? lanes[0] : (Lane){lane_constant(builder, node, i), 0};
  return lanes;
}

static const Lane *translate_variable(Builder *builder, Node *node) {
  Variable *variable = arena_array(builder->code->arena, Variable, 1);
  variable->position = (guint)program_find_variable(builder->program, node->name);
  variable->number = builder->code->variables->len;
  variable->name = builder_name(builder, "var", variable->number, node->name);
  g_ptr_array_add(builder->code->variables, variable);
  Instruction *instruction = emit(builder, OP_DEFINE_VAR, node_scalar(node), 1);
  instruction->variable = variable;
  return lanes_of(builder, instruction);
}

static const Lane *translate_special(Builder *builder, Node *node) {
  Instruction *special = emit(builder, OP_SPECIAL, node_scalar(node), 1);
  special->axis = (AxisType)node->arg[ARG_SPECIAL_AXIS];
  special->dim = (guint)node->arg[ARG_SPECIAL_DIM];
  if (!builder->capabilities->has_work_groups &&
      (special->axis != AXIS_THREAD || special->dim != 0))
    builder_refuse(builder, "a SPECIAL for %s dim %u", axis_info(special->axis)->name,
                   special->dim);
  return lanes_of(builder, special);
}

static const Lane *translate_pick(Builder *builder, Node *gep) {
  const Lane *source = translation_of(builder, gep->src[0])->lanes;
  Lane *lanes = lanes_new(builder, gep->dtype.lanes);
  for (guint i = 0; i < gep->dtype.lanes; i++)
    lanes[i] = source[gep->arg[i]];
  return lanes;
}

static const Lane *translate_join(Builder *builder, Node *node) {
  Lane *lanes = lanes_new(builder, node->dtype.lanes);
  for (guint i = 0, done = 0; i < node->n_src; done += node->src[i++]->dtype.lanes)
    memcpy(lanes + done, translation_of(builder, node->src[i])->lanes,
           node->src[i]->dtype.lanes * sizeof *lanes);
  return lanes;
}

static const Lane *translate_pieces(Builder *builder, Node *node) {
  guint count = node->dtype.lanes;
  Lane *lanes = lanes_new(builder, count);
  for (guint done = 0, piece = 0; done < count; done += piece) {
    piece = piece_lanes(builder, count - done, builder->capabilities->alu_lanes);
    Operand operands[MAX_OPERANDS] = {0};
    for (guint i = 0; i < node->n_src; i++)
      operands[i] = node->op == OP_WHERE && i == 0
                        ? gather_condition(builder, node->src[i], done, piece)
                        : gather_from(builder, node->src[i], done, piece);
    lanes_fill(lanes + done, translate_elementwise(builder, node, operands));
  }
  return lanes;
}

static const Lane *translate_wmma(Builder *builder, Node *node) {
  const TensorCore *core = tensor_core_find(node->name);
  if (core == NULL || g_strcmp0(core->family, builder->capabilities->tensor_cores) != 0) {
    builder_refuse(builder, "the tensor core %s; --backend interp runs it", node->name);
    return NULL;
  }
  guint results = tensor_core_elements(core, OPERAND_C);
  Lane *lanes = lanes_new(builder, node->dtype.lanes);
  for (guint product = 0; product < node->dtype.lanes / results; product++) {
    Operand operands[N_OPERANDS];
    for (WmmaOperand i = 0; i < N_OPERANDS; i++) {
      guint count = tensor_core_elements(core, i);
      operands[i] = gather_from(builder, node->src[i], product * count, count);
    }
    Instruction *wmma = emit(builder, OP_WMMA, plain_type(node_scalar(node)), results);
    memcpy(wmma->operands, operands, sizeof operands);
    wmma->core = core;
    lanes_fill(lanes + (gsize)product * results, wmma);
  }
  return lanes;
}

/* Control flow */

static const Lane *open_block(Builder *builder, Node *node) {
  Operand control = gather_from(builder, node->src[0], 0, 1);
  Instruction *opener = emit(builder, node->op, control->type, 1);
  opener->operands[0] = control;
  if (node->op == OP_RANGE) {
    opener->axis = range_axis(node);
    opener->may_skip = node->src[0]->bounds.min < 1;
    opener->may_repeat = node->src[0]->bounds.max > 1;
  }
  builder_open_block(builder);
  return lanes_of(builder, opener);
}

static void close_block(Builder *builder, Node *node) {
  builder_close_block(builder);
  emit(builder, node->op, TYPE_VOID, 1)->operands[0] =
      translation_of(builder, node->src[1])->lanes[0].from;
}

static void translate_effect(Builder *builder, Node *node) {
  if (node->op == OP_STORE)
    translate_store(builder, node);
  else if (node->op == OP_END || node->op == OP_ENDIF)
    close_block(builder, node);
  else if (node->op == OP_BARRIER && builder->capabilities->has_work_groups)
    emit(builder, OP_BARRIER, TYPE_VOID, 1);
}

/* NULL for an effect or an address, which is resolved where it is used. */
static const Lane *translate(Builder *builder, Node *node) {
  if (dtype_is_pointer(node->dtype))
    return NULL;
  if (node_is(node, OPS_ELEMENTWISE))
    return translate_pieces(builder, node);
  switch (node->op) {
  case OP_CONST:
  case OP_VCONST:
    return translate_constant(builder, node);
  case OP_DEFINE_VAR:
    return translate_variable(builder, node);
  case OP_SPECIAL:
    return translate_special(builder, node);
  case OP_GEP:
    return translate_pick(builder, node);
  case OP_VECTORIZE:
  case OP_CAT:
    return translate_join(builder, node);
  case OP_WMMA:
    return translate_wmma(builder, node);
  case OP_RANGE:
  case OP_IF:
    return open_block(builder, node);
  case OP_LOAD:
    return translate_load(builder, node);
  default:
    translate_effect(builder, node);
    return NULL;
  }
}

static void translate_all(Builder *builder, Node *linear) {
  builder_open_block(builder);
  for (guint i = 0; i < linear->n_src && builder->error == NULL; i++) {
    builder->origin = (gint)i;
    Translated *translated = arena_array(builder->code->arena, Translated, 1);
    *translated = (Translated){builder->origin, translate(builder, linear->src[i])};
    g_hash_table_insert(builder->translated, node_key(linear->src[i]), translated);
  }
}

static void builder_clear(Builder *builder) {
  g_hash_table_unref(builder->translated);
  g_hash_table_unref(builder->gathered);
  g_hash_table_unref(builder->buffers);
  g_array_unref(builder->open_blocks);
  g_byte_array_unref(builder->is_open);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Builder, builder_clear)

Code *code_new(const Program *program, guint kernel, const Capabilities *capabilities,
               gboolean trusted, GError **error) {
  g_autoptr(Code) code = g_new(Code, 1);
  *code = (Code){.buffers = g_ptr_array_new(),
                 .variables = g_ptr_array_new(),
                 .body = g_ptr_array_new(),
                 .confined = !trusted,
                 .arena = arena_new()};
  if (!launch_prepare(&code->launch, program, kernel, error))
    return NULL;
  g_auto(Builder) builder = {
      .program = program,
      .capabilities = capabilities,
      .code = code,
      .translated = g_hash_table_new(NULL, NULL),
      .gathered =
          g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
      .buffers = g_hash_table_new(NULL, NULL),
      .open_blocks = g_array_new(FALSE, FALSE, sizeof(guint)),
      .is_open = g_byte_array_new(),
  };
  code->kernel = kernel;
  code->name = builder_name(&builder, "kernel", kernel, program_kernel(program, kernel)->name);
  translate_all(&builder, program_kernel(program, kernel)->graph);
  if (builder.error == NULL)
    return g_steal_pointer(&code);
  g_propagate_prefixed_error(error, builder.error, "kernel %u, instruction %d: ", kernel,
                             builder.origin);
  return NULL;
}

void code_free(Code *code) {
  if (code == NULL)
    return;
  g_ptr_array_unref(code->buffers);
  g_ptr_array_unref(code->variables);
  g_ptr_array_unref(code->body);
  arena_free(code->arena);
  g_free(code);
}

GPtrArray *code_for_kernels(const Program *program, guint first, guint count,
                            const Capabilities *capabilities, gboolean trusted, GError **error) {
  g_autoptr(GPtrArray) codes = g_ptr_array_new_with_free_func((GDestroyNotify)code_free);
  for (guint kernel = first; kernel < first + count; kernel++) {
    Code *code = code_new(program, kernel, capabilities, trusted, error);
    if (code == NULL)
      return NULL;
    g_ptr_array_add(codes, code);
  }
  return g_steal_pointer(&codes);
}
