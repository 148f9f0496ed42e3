/* Private to this folder: the state of a translation from a LINEAR to Code.
 *
 * A node's value is a list of Lanes. GEP and VECTORIZE only make new lists, and lanes are gathered
 * into a vector when something computes with them, so a lane that goes through any number of
 * shuffles is moved once. */
#pragma once

#include "backends/codegen/code.h"

typedef const Instruction *Operand;

typedef struct {
  gint position;
  const Lane *lanes;
} Translated;

typedef struct {
  const Program *program;
  const Capabilities *capabilities;
  Code *code;
  gint origin;            /* of the node being translated */
  GHashTable *translated; /* Node to Translated */
  GHashTable *gathered;   /* the bytes of some Lanes to the GEP that holds them */
  GHashTable *buffers;    /* a DEFINE, or the BufferInfo of a slot, to its Buffer */
  GArray *open_blocks;    /* guint, the innermost last */
  GByteArray *is_open;    /* by block */
  gsize stack_bytes;
  GError *error; /* the first; translation stops after the node that set it */
} Builder;

void builder_refuse(Builder *builder, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* `prefix`, `number`, and what is safe of a name that a user chose. */
const char *builder_name(Builder *builder, const char *prefix, guint number, const char *name);

/* The type that stands for `type` in Code. */
ScalarType plain_type(ScalarType type);

/* Instructions */

Instruction *emit(Builder *builder, Op op, ScalarType type, guint lanes);
/* The result's type follows from the operands. */
Instruction *emit_alu(Builder *builder, Op op, Operand a, Operand b, Operand c);
Instruction *emit_binary(Builder *builder, Op op, Operand a, Operand b);
Instruction *emit_binary_int(Builder *builder, Op op, Operand a, Wide b);
/* `a > b` */
Operand emit_exceeds(Builder *builder, Operand a, Wide b);
Operand emit_where(Builder *builder, Operand condition, Operand a, Operand b);
/* A CAST or a BITCAST, unless `a` has the type already. */
Operand emit_conversion(Builder *builder, Op op, Operand a, ScalarType type);
/* `a & b`, where `a` may be NULL. */
Operand emit_both(Builder *builder, Operand a, Operand b);

/* The caller fills in `*values`. */
Operand constant_with(Builder *builder, ScalarType type, guint lanes, Value **values);
Operand constant_new(Builder *builder, ScalarType type, guint lanes, Value value);
/* `number` in the type and lanes of `model`. */
Operand constant_like(Builder *builder, Operand model, Wide number);

void builder_open_block(Builder *builder);
void builder_close_block(Builder *builder);

/* Lanes */

const Translated *translation_of(const Builder *builder, Node *node);
Lane *lanes_new(Builder *builder, guint count);
/* Makes `lanes` refer to each lane of `instruction`. */
void lanes_fill(Lane *lanes, Operand instruction);
Operand gather(Builder *builder, const Lane *lanes, guint count);
/* `count` lanes of `node`, from `first`. */
Operand gather_from(Builder *builder, Node *node, guint first, guint count);
/* The same, but a scalar if those lanes are all one, or if `node` is a scalar. */
Operand gather_condition(Builder *builder, Node *node, guint first, guint count);
/* `value` has one lane, or `count` already. */
Operand broadcast(Builder *builder, Operand value, guint count);
/* The size of the next piece, when `left` lanes remain and a piece holds `most`. */
guint piece_lanes(const Builder *builder, guint left, guint most);

/* Translation */

/* What the elementwise `node` gives for one piece of its sources. */
Operand translate_elementwise(Builder *builder, Node *node, const Operand *operands);
const Lane *translate_load(Builder *builder, Node *load);
void translate_store(Builder *builder, Node *store);
/* The Buffer behind a DEFINE, taken as a flat array. NULL after a refusal. */
Buffer *flat_buffer(Builder *builder, Node *define);
/* The same, as an image to read or to write. */
Buffer *image_buffer(Builder *builder, Node *define, gboolean written);
/* An image has as many rows as its elements fill. */
gint64 image_rows(Node *define);
