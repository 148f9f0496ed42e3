#include "core/compiler/schedule/buffer.h"

Node *buffer_node(const Program *program, guint slot) {
  const BufferInfo *info = program_buffer(program, slot);
  gint64 words[1 + MAX_RANK] = {slot};
  memcpy(words + 1, info->shape, info->rank * sizeof *words);
  NodeSpec spec = {OP_BUFFER, dtype_scalar(info->type), .n_arg = 1 + info->rank, .arg = words,
                   .name = info->name};
  return store_intern(program->store, &spec);
}
