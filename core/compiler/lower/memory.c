/* Loads and stores: from vectors of pointers to the accesses that a target has. address.c has made
 * a PTRCAT of runs of adjacent elements; here each run gets an access of its own, cut to the
 * target's widths. Stores keep the order of their lanes unless the runs are known not to
 * overlap. */
#include "core/compiler/decompose/decompose.h"
#include "core/compiler/lower/access.h"
#include "core/compiler/lower/helpers.h"
#include "core/ir/lanes.h"

/* Wide buffers */

HELPER(narrow_buffer, OPS(DEFINE_LOCAL) | OPS(DEFINE_REG)) {
  Store *store = rewriter_store(rewriter);
  DType wide = arguments[0]->dtype;
  Wide size = (Wide)arguments[0]->arg[ARG_SIZE] * wide.width;
  if (wide.width == 1 || size > MAX_DIM)
    return decline(rewriter, "its elements are scalars already");
  DType narrow = dtype_pointer(wide.scalar, wide.space, 1);
  Node *buffer = build_scratch(store, narrow, arguments[0]->arg[ARG_ID], (gint64)size);
  return BUILD(store, OP_CAST, wide, buffer);
}

/* Vectors of pointers */

/* One access like `access` through each of `addresses`, which reach its lanes in order. */
static Node *access_each(Store *store, Node *access, Node *const *addresses, guint count) {
  g_autoptr(GPtrArray) parts = g_ptr_array_new();
  guint first = 0;
  for (guint i = 0; i < count; i++) {
    DType pointee = dtype_pointee(addresses[i]->dtype);
    Node *value =
        access->n_src > 1 ? lanes_slice(store, access->src[1], first, pointee.lanes) : NULL;
    DType dtype = access->op == OP_LOAD ? pointee : access->dtype;
    nodes_add(parts, build_retyped(store, access, dtype, (Node *const[]){addresses[i], value},
                                   access->n_src));
    first += pointee.lanes;
  }
  return access->op == OP_LOAD ? lanes_join(store, parts) : build_group(store, parts);
}

HELPER(distribute_access, OPS(LOAD) | OPS(STORE), OPS(PTRCAT)) {
  Node *joined = arguments[1];
  if (arguments[0]->src[0] != joined)
    return decline(rewriter, "the PTRCAT is not its address");
  return access_each(rewriter_store(rewriter), arguments[0], joined->src, joined->n_src);
}

/* The access through the pointers that `gep` picks from a PTRCAT, a lane at a time and in order. */
static Node *access_by_lane(Rewriter *rewriter, Node *access, Node *gep) {
  Store *store = rewriter_store(rewriter);
  Node *joined = gep->src[0];
  g_autoptr(GPtrArray) elements = g_ptr_array_new();
  for (guint i = 0; i < joined->n_src; i++) {
    Access run;
    if (!access_read(joined->src[i], &run))
      return decline(rewriter, "a pointer is not to a run of elements");
    for (guint k = 0; k < run.width; k++)
      nodes_add(elements, access_build(store, access_slice(store, run, k, 1)));
  }
  g_autoptr(GPtrArray) addresses = g_ptr_array_new();
  for (guint lane = 0; lane < gep->n_arg; lane++)
    nodes_add(addresses, nodes_at(elements, (guint)gep->arg[lane]));
  return access_each(store, access, nodes_data(addresses), addresses->len);
}

static gboolean picks_from_runs(Node *access, Node *gep) {
  return access->src[0] == gep && gep->src[0]->op == OP_PTRCAT;
}

HELPER(gather_after_load, OPS(LOAD), OPS(GEP)) {
  Store *store = rewriter_store(rewriter);
  Node *load = arguments[0];
  Node *gep = arguments[1];
  if (!picks_from_runs(load, gep))
    return decline(rewriter, "its address is not picked from a PTRCAT");
  /* Lanes that share an element need not share an alternative. */
  if (load->n_src > 1)
    return access_by_lane(rewriter, load, gep);
  return build_gep(store, build_load(store, gep->src[0]), gep->arg, gep->n_arg);
}

/* Whether the runs of a PTRCAT cannot overlap, so that they may be written in any order. */
static gboolean runs_are_apart(Node *joined) {
  g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
  Access first = {0};
  for (guint i = 0; i < joined->n_src; i++) {
    Access run;
    if (!access_read(joined->src[i], &run))
      return FALSE;
    first = i == 0 ? run : first;
    if (run.buffer != first.buffer || run.offset.root != first.offset.root)
      return FALSE;
    for (guint k = 0; k < run.width; k++)
      if (!g_hash_table_add(written, GSIZE_TO_POINTER(run.offset.constant + k)))
        return FALSE;
  }
  return TRUE;
}

HELPER(scatter_before_store, OPS(STORE), OPS(GEP)) {
  Store *store = rewriter_store(rewriter);
  Node *gep = arguments[1];
  if (!picks_from_runs(arguments[0], gep))
    return decline(rewriter, "its address is not picked from a PTRCAT");
  Node *joined = gep->src[0];
  g_autofree gint64 *last_writer = g_new(gint64, joined->dtype.lanes);
  for (guint element = 0; element < joined->dtype.lanes; element++)
    last_writer[element] = -1;
  guint written = 0;
  for (guint lane = 0; lane < gep->n_arg; lane++) {
    written += last_writer[gep->arg[lane]] < 0;
    last_writer[gep->arg[lane]] = lane;
  }
  if (written < joined->dtype.lanes || !runs_are_apart(joined))
    return access_by_lane(rewriter, arguments[0], gep);
  return build_store(store, joined, lanes_pick(store, arguments[0]->src[1], last_writer, written));
}

/* Widths */

/* The most elements at the start of `access` that the target reaches at once. */
static guint widest_start(const Rewriter *rewriter, Access access) {
  const Target *target = target_of(rewriter);
  DType pointer = access.buffer->dtype;
  gboolean masked = access.gate != NULL && access.gate->dtype.lanes > 1;
  if ((masked && !target->masked_access) ||
      (pointer.space == SPACE_REGISTER && !keeps_vectors(lowering_of(rewriter))))
    return 1;
  guint width = MIN(access.width, target->max_access_bytes / MAX(scalar_size(pointer.scalar), 4));
  if (!target->aligned_access)
    return width;
  width = 1U << (g_bit_storage(width) - 1);
  while (!offset_is_multiple(access.offset, width))
    width /= 2;
  return width;
}

HELPER(split_access, OPS(LOAD) | OPS(STORE)) {
  Store *store = rewriter_store(rewriter);
  Access rest;
  if (!access_read(arguments[0]->src[0], &rest) || widest_start(rewriter, rest) == rest.width)
    return decline(rewriter, "the target has an access of its width and alignment");
  g_autoptr(GPtrArray) addresses = g_ptr_array_new();
  for (;;) {
    guint width = widest_start(rewriter, rest);
    nodes_add(addresses, access_build(store, access_slice(store, rest, 0, width)));
    if (width == rest.width)
      return access_each(store, arguments[0], nodes_data(addresses), addresses->len);
    rest = access_slice(store, rest, width, rest.width - width);
  }
}

/* Bools */

HELPER(access_bytes, OPS(LOAD) | OPS(STORE)) {
  Store *store = rewriter_store(rewriter);
  Node *access = arguments[0];
  Node *address = node_scalar(access->src[0]) == TYPE_BOOL
                      ? retyped_address(store, access->src[0], TYPE_UINT8)
                      : NULL;
  if (address == NULL)
    return decline(rewriter, "it is not through one pointer to bools");
  Node *src[] = {address, access->n_src > 1 ? build_cast(store, access->src[1], TYPE_UINT8) : NULL};
  if (access->op == OP_STORE)
    return build_with_sources(store, access, src, 2);
  Node *bytes = build_retyped(store, access, dtype_pointee(address->dtype), src, access->n_src);
  return build_binary_int(store, OP_CMPNE, bytes, 0);
}
