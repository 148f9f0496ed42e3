/* The memory that a kernel names, and where each part of it lives. */
#include "backends/codegen/builder.h"
#include "core/ir/arg.h"
#include "core/ir/graph.h"

static Buffer *buffer_new(Builder *builder, Node *define, AddressSpace space) {
  Buffer *buffer = arena_array(builder->code->arena, Buffer, 1);
  ScalarType type = node_scalar(define);
  buffer->space = space;
  buffer->type = type == TYPE_BOOL ? TYPE_UINT8 : plain_type(type);
  buffer->number = builder->code->buffers->len;
  buffer->origin = translation_of(builder, define)->position;
  g_ptr_array_add(builder->code->buffers, buffer);
  return buffer;
}

/* One slot is one Buffer, however many DEFINEs name it, so that no two parameters alias. */
static Buffer *global_buffer(Builder *builder, Node *define) {
  guint slot = (guint)define->arg[ARG_SLOT];
  BufferInfo *info = program_buffer(builder->program, slot);
  Buffer *buffer = g_hash_table_lookup(builder->buffers, info);
  if (buffer == NULL) {
    buffer = buffer_new(builder, define, SPACE_GLOBAL);
    buffer->slot = slot;
    buffer->size = buffer_count(info);
    buffer->name = builder_name(builder, "data", slot, info->name);
    g_hash_table_insert(builder->buffers, info, buffer);
  }
  return buffer;
}

static void place(Builder *builder, Buffer *buffer) {
  gsize bytes = (buffer_bytes(buffer) + ARRAY_ALIGNMENT - 1) / ARRAY_ALIGNMENT * ARRAY_ALIGNMENT;
  gboolean on_host = !builder->capabilities->has_work_groups;
  gboolean fits_stack = builder->stack_bytes + bytes <= MAX_STACK_BYTES;
  buffer->in_scratch = on_host && (bytes > MAX_STACK_BUFFER_BYTES || !fits_stack);
  if (buffer->in_scratch) {
    buffer->scratch_offset = builder->code->scratch_bytes;
    builder->code->scratch_bytes += bytes;
  } else {
    builder->stack_bytes += bytes;
  }
}

static Buffer *private_buffer(Builder *builder, Node *define) {
  gboolean local = define->op == OP_DEFINE_LOCAL;
  if (local && !builder->capabilities->has_work_groups) {
    builder_refuse(builder, "local memory");
    return NULL;
  }
  Buffer *buffer = buffer_new(builder, define, local ? SPACE_LOCAL : SPACE_REGISTER);
  Wide size = (Wide)define->arg[ARG_SIZE] * define->dtype.width;
  buffer->size = (gint64)CLAMP(size, 1, (Wide)MAX_SCRATCH_BYTES + 1);
  buffer->name = builder_name(builder, local ? "local" : "reg", buffer->number, "");
  place(builder, buffer);
  if (builder->code->scratch_bytes > MAX_SCRATCH_BYTES)
    builder_refuse(builder, "over %d MiB of registers", MAX_SCRATCH_BYTES >> 20);
  if (builder->stack_bytes > MAX_STACK_BYTES)
    builder_refuse(builder, "over %d KiB of registers and local memory", MAX_STACK_BYTES >> 10);
  g_hash_table_insert(builder->buffers, node_key(define), buffer);
  return buffer;
}

Buffer *flat_buffer(Builder *builder, Node *define) {
  if (define->op == OP_DEFINE_GLOBAL)
    return global_buffer(builder, define);
  Buffer *buffer = g_hash_table_lookup(builder->buffers, define);
  return buffer != NULL ? buffer : private_buffer(builder, define);
}

gint64 image_rows(Node *define) {
  return define->arg[ARG_SIZE] / PIXEL_LANES / MAX(define->arg[ARG_COLUMNS], 1);
}

Buffer *image_buffer(Builder *builder, Node *define, gboolean written) {
  gint origin = translation_of(builder, define)->position;
  for (guint i = 0; i < builder->code->buffers->len; i++) {
    Buffer *known = g_ptr_array_index(builder->code->buffers, i);
    if (known->space == SPACE_IMAGE && known->origin == origin && known->written == written)
      return known;
  }
  Buffer *image = buffer_new(builder, define, SPACE_IMAGE);
  image->slot = (guint)define->arg[ARG_SLOT];
  image->rows = image_rows(define);
  image->columns = define->arg[ARG_COLUMNS];
  image->size = image->rows * image->columns * PIXEL_LANES;
  image->written = written;
  image->name = builder_name(builder, "image", image->number,
                             program_buffer(builder->program, image->slot)->name);
  return image;
}
