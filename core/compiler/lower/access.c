#include "core/compiler/lower/access.h"

#include "core/compiler/lower/helpers.h"
#include "core/compiler/symbolic/linear.h"
#include "core/ir/lanes.h"

Offset offset_parse(Node *scalar) {
  /* A sized sum may wrap, and then its parts say nothing about adjacency. */
  if (node_scalar(scalar) != TYPE_INDEX)
    return (Offset){scalar, 0};
  Offset offset = {scalar, 0};
  while (offset.root != NULL) {
    Node *root = offset.root;
    Node *term = root->op == OP_ADD ? root->src[1] : root;
    if (term->op != OP_CONST || wide_abs(offset.constant + node_integer(term)) > MAX_DIM)
      break;
    offset = (Offset){term == root ? NULL : root->src[0], offset.constant + node_value(term).i};
  }
  return offset;
}

Node *offset_build(Store *store, Offset offset) {
  if (offset.root == NULL)
    return build_size(store, offset.constant);
  if (offset.constant == 0)
    return offset.root;
  Node *root = build_cast(store, offset.root, TYPE_INDEX);
  return build_binary_int(store, OP_ADD, root, offset.constant);
}

gboolean offset_is_multiple(Offset offset, guint divisor) {
  gint64 of_root = offset.root != NULL ? known_divisor(offset.root) : 0;
  return of_root % divisor == 0 && offset.constant % divisor == 0;
}

gboolean access_read(Node *address, Access *access) {
  Node *index = address->op == OP_CAST ? address->src[0] : address;
  if (index->op != OP_INDEX || index->src[1]->dtype.lanes != 1 || index->src[0]->dtype.width != 1 ||
      (index != address && index->dtype.width != 1))
    return FALSE;
  *access = (Access){index->src[0], offset_parse(index->src[1]),
                     index->n_src > 2 ? index->src[2] : NULL, address->dtype.width};
  return TRUE;
}

Node *access_build(Store *store, Access access) {
  Node *offset = offset_build(store, access.offset);
  DType pointer = access.buffer->dtype;
  pointer.width = (guint16)access.width;
  if (access.gate != NULL && access.gate->dtype.lanes > 1)
    return BUILD(store, OP_INDEX, pointer, access.buffer, offset, access.gate);
  Node *index = build_index(store, access.buffer, offset, access.gate);
  return access.width == 1 ? index : BUILD(store, OP_CAST, pointer, index);
}

Access access_slice(Store *store, Access access, guint first, guint width) {
  access.offset.constant += first;
  access.width = width;
  if (access.gate != NULL && access.gate->dtype.lanes > 1)
    access.gate = lanes_slice(store, access.gate, first, width);
  return access;
}
