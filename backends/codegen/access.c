/* Loads and stores, and the gates that keep an untrusted kernel inside its buffers. */
#include "backends/codegen/builder.h"
#include "core/ir/arg.h"

enum { MAX_ALIGNMENT = 16 };

typedef struct {
  Buffer *buffer;
  Operand offset, row, gate;
  guint width;
  Node *mask;          /* a gate for each element, or NULL */
  gboolean mask_edges; /* the mask must also keep each element inside the buffer */
} Access;

/* Addresses */

static Node *skip_casts(Node *pointer) {
  while (pointer->op == OP_AFTER || pointer->op == OP_CAST)
    pointer = pointer->src[0];
  return pointer;
}

static Operand int64_constant(Builder *builder, gint64 number) {
  return constant_new(builder, TYPE_INT64, 1, (Value){.i = number});
}

static void close_gate(Builder *builder, Access *access) {
  access->gate = constant_new(builder, TYPE_BOOL, 1, (Value){.i = FALSE});
}

/* Narrows the gate to where `value` is from 0 to `last`, leaving out what its bounds prove. */
static void require_within(Builder *builder, Access *access, Operand value, Bounds bounds,
                           gint64 last) {
  if (value->op == OP_CONST)
    bounds.min = bounds.max = value_to_wide(value->type, value->values[0]);
  if (last < 0) {
    close_gate(builder, access);
    return;
  }
  if (bounds.min < 0)
    access->gate = emit_both(builder, access->gate, emit_exceeds(builder, value, -1));
  if (bounds.max > last)
    access->gate =
        emit_both(builder, access->gate, emit_binary_int(builder, OP_CMPLT, value, (Wide)last + 1));
}

static Operand scaled(Builder *builder, Operand offset, gint64 scale) {
  if (scale == 1)
    return offset;
  if (offset->op == OP_CONST)
    return int64_constant(builder, (gint64)(offset->values[0].u * (guint64)scale));
  return emit_binary_int(builder, OP_MUL, emit_conversion(builder, OP_CAST, offset, TYPE_INT64),
                         scale);
}

/* `index` is NULL if the address is the buffer itself. */
static void resolve_flat(Builder *builder, Access *access, Node *define, Node *index) {
  access->buffer = flat_buffer(builder, define);
  if (access->buffer == NULL)
    return;
  Operand offset =
      index != NULL ? gather_from(builder, index->src[1], 0, 1) : int64_constant(builder, 0);
  gint64 scale = index != NULL ? index->src[0]->dtype.width : 1;
  Bounds bounds = index != NULL ? index->src[1]->bounds : (Bounds){0};
  gint64 last = (gint64)floor_div(access->buffer->size - access->width, scale);
  if (builder->code->confined && access->mask != NULL)
    access->mask_edges = bounds.min < 0 || bounds.max > last;
  else if (builder->code->confined)
    require_within(builder, access, offset, bounds, last);
  access->offset = scaled(builder, offset, scale);
}

static void resolve_pixel(Builder *builder, Access *access, Node *define, Node *position,
                          gboolean written) {
  Operand column = gather_from(builder, position, 0, 1);
  Operand row = gather_from(builder, position, 1, 1);
  gint64 columns = define->arg[ARG_COLUMNS];
  gboolean sampled = builder->capabilities->has_images && node_scalar(define) == TYPE_FLOAT32 &&
                     image_rows(define) > 0 && scalar_max(column->type) <= G_MAXINT32;
  /* A sampler gives 0 outside the image by itself. */
  if (!sampled || (written && builder->code->confined)) {
    require_within(builder, access, column, position->bounds, columns - 1);
    require_within(builder, access, row, position->bounds, image_rows(define) - 1);
  }
  if (sampled) {
    access->buffer = image_buffer(builder, define, written);
    access->offset = column;
    access->row = row;
    return;
  }
  Operand row_start = scaled(builder, row, columns * PIXEL_LANES);
  access->offset = emit_binary(builder, OP_ADD, row_start, scaled(builder, column, PIXEL_LANES));
  access->buffer = flat_buffer(builder, define);
}

/* The IR's own gate on an address, or NULL. */
static Node *gate_of(Node *address) {
  Node *index = skip_casts(address);
  return index->op == OP_INDEX && index->n_src > 2 ? index->src[2] : NULL;
}

static gboolean resolve(Builder *builder, Node *address, gboolean written, Access *access) {
  Node *base = skip_casts(address);
  Node *index = base->op == OP_INDEX ? base : NULL;
  Node *define = index != NULL ? skip_casts(index->src[0]) : base;
  Node *gate = gate_of(address);
  gboolean is_pixel = index != NULL && index->src[1]->dtype.lanes == 2;
  gboolean is_masked = gate != NULL && gate->dtype.lanes > 1;
  *access = (Access){.width = address->dtype.width, .mask = is_masked ? gate : NULL};
  if (!node_is(define, OPS_DEFINE) ||
      ((is_pixel || is_masked) && access->width != base->dtype.width)) {
    builder_refuse(builder, "an address that is not one INDEX into a buffer");
    return FALSE;
  }
  if (gate != NULL && !is_masked)
    access->gate = gather_from(builder, gate, 0, 1);
  if (is_pixel)
    resolve_pixel(builder, access, define, index->src[1], written);
  else
    resolve_flat(builder, access, define, index);
  return builder->error == NULL;
}

/* Pieces */

static guint access_piece(const Builder *builder, const Access *access, guint done) {
  if (access->buffer->space == SPACE_IMAGE)
    return PIXEL_LANES;
  if (access->mask != NULL && !builder->capabilities->has_masks)
    return 1;
  return piece_lanes(builder, access->width - done, builder->capabilities->access_lanes);
}

static Operand piece_gate(Builder *builder, const Access *access, guint first, guint lanes) {
  if (access->mask == NULL)
    return access->gate;
  Operand mask = gather_condition(builder, access->mask, first, lanes);
  if (!access->mask_edges)
    return mask;
  Value *values = NULL;
  Operand steps = constant_with(builder, TYPE_UINT64, lanes, &values);
  for (guint i = 0; i < lanes; i++)
    values[i].u = first + i;
  Operand start = emit_conversion(builder, OP_CAST, access->offset, TYPE_UINT64);
  Operand offsets = emit_binary(builder, OP_ADD, broadcast(builder, start, lanes), steps);
  Operand within = emit_binary_int(builder, OP_CMPLT, offsets, access->buffer->size);
  return emit_both(builder, broadcast(builder, mask, lanes), within);
}

static guint alignment_of(const Builder *builder, const Access *access, guint lanes) {
  guint element = scalar_size(access->buffer->type);
  gboolean promised = builder->program->target->aligned_access && !builder->code->confined;
  guint powers = access->width | lanes;
  return promised ? MIN(element * (powers & -powers), MAX_ALIGNMENT) : element;
}

static Instruction *emit_access(Builder *builder, Op op, const Access *access, guint first,
                                guint lanes) {
  Operand gate = piece_gate(builder, access, first, lanes);
  Instruction *instruction = emit(builder, op, access->buffer->type, lanes);
  instruction->operands[ACCESS_OFFSET] = access->offset;
  instruction->operands[ACCESS_GATE] = gate;
  instruction->operands[ACCESS_ROW] = access->row;
  instruction->buffer = access->buffer;
  instruction->displacement = first;
  instruction->alignment = alignment_of(builder, access, lanes);
  return instruction;
}

static Operand reinterpret(Builder *builder, Operand value, ScalarType type) {
  if (type == TYPE_BOOL)
    return emit_binary_int(builder, OP_CMPNE, value, 0);
  return emit_conversion(builder, value->type == TYPE_BOOL ? OP_CAST : OP_BITCAST, value, type);
}

/* Goes between the type of a value and that of its buffer. */
static const Lane *reinterpret_lanes(Builder *builder, const Lane *lanes, guint count,
                                     ScalarType type) {
  if (lanes[0].from->type == type)
    return lanes;
  Lane *result = lanes_new(builder, count);
  for (guint done = 0, piece = 0; done < count; done += piece) {
    piece = piece_lanes(builder, count - done, builder->capabilities->alu_lanes);
    lanes_fill(result + done, reinterpret(builder, gather(builder, lanes + done, piece), type));
  }
  return result;
}

static const Lane *with_alternative(Builder *builder, const Lane *lanes, Node *gate,
                                    Node *alternative) {
  guint count = alternative->dtype.lanes;
  Lane *result = lanes_new(builder, count);
  for (guint done = 0, piece = 0; done < count; done += piece) {
    piece = piece_lanes(builder, count - done, builder->capabilities->alu_lanes);
    Operand loaded = gather(builder, lanes + done, piece);
    Operand otherwise = gather_from(builder, alternative, done, piece);
    Operand condition = gather_condition(builder, gate, done, piece);
    lanes_fill(result + done, emit_where(builder, condition, loaded, otherwise));
  }
  return result;
}

const Lane *translate_load(Builder *builder, Node *load) {
  Access access;
  if (!resolve(builder, load->src[0], FALSE, &access))
    return NULL;
  Lane *loaded = lanes_new(builder, access.width);
  for (guint done = 0, piece = 0; done < access.width; done += piece) {
    piece = access_piece(builder, &access, done);
    lanes_fill(loaded + done, emit_access(builder, OP_LOAD, &access, done, piece));
  }
  const Lane *lanes =
      reinterpret_lanes(builder, loaded, access.width, plain_type(node_scalar(load)));
  Node *gate = gate_of(load->src[0]);
  if (load->n_src < 2 || gate == NULL || node_is_number(load->src[1], 0))
    return lanes;
  return with_alternative(builder, lanes, gate, load->src[1]);
}

void translate_store(Builder *builder, Node *store) {
  Access access;
  if (!resolve(builder, store->src[0], TRUE, &access))
    return;
  access.buffer->written = TRUE;
  const Lane *lanes = reinterpret_lanes(builder, translation_of(builder, store->src[1])->lanes,
                                        access.width, access.buffer->type);
  for (guint done = 0, piece = 0; done < access.width; done += piece) {
    piece = access_piece(builder, &access, done);
    Operand value = gather(builder, lanes + done, piece);
    emit_access(builder, OP_STORE, &access, done, piece)->operands[ACCESS_VALUE] = value;
  }
}
