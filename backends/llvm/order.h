/* Private to this folder: the order in which a long kernel is cut into parts. */
#pragma once

#include "backends/codegen/code.h"

/* The body's instructions, with few values live at once. Those that read parameters are first. */
GPtrArray *code_order_for_parts(const Code *code);

static inline gboolean opens_block(const Instruction *instruction) {
  return instruction->op == OP_RANGE || instruction->op == OP_IF;
}

static inline gboolean closes_block(const Instruction *instruction) {
  return instruction->op == OP_END || instruction->op == OP_ENDIF;
}

static inline gboolean reads_parameter(const Instruction *instruction) {
  return instruction->op == OP_DEFINE_VAR || instruction->op == OP_SPECIAL;
}

static inline gboolean accesses_memory(const Instruction *instruction) {
  return instruction->op == OP_LOAD || instruction->op == OP_STORE;
}
