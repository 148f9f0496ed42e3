/* Places in memory, and the loads and stores that reach them.
 *
 * Memory is bytes to tinygrad: a buffer may be used as any type, and emulating a wide type gives it
 * another. A buffer of ours keeps one element size, that of the chain's first graph. So a wider
 * access becomes several, and a narrower one picks, or replaces, some bits of an element. */
#include "core/ir/arg.h"
#include "core/ir/graph.h"
#include "core/tinygrad/dialect/converter.h"

enum { BITS_PER_BYTE = 8, MAX_VIEWS = 10000, FIRST_SPARE_SLOT = 1000 };

/* Buffers */

static Node *global_pointer(Ref buffer, const char *label, ScalarType type, gint64 count) {
  Converter *converter = buffer.scope->converter;
  gint64 slot;
  if (facts_of(buffer)->form != FORM_PARAM || !form_number(ref_node(buffer), "slot", &slot) ||
      slot < 0 || slot >= FIRST_SPARE_SLOT)
    slot = FIRST_SPARE_SLOT + converter_number(converter, 's', label);
  Node *own = build_global(ref_store(buffer), type, (guint)slot, count);
  if (buffer.scope->caller != NULL)
    return own;
  Node *declared = g_hash_table_lookup(converter->declared, GSIZE_TO_POINTER(slot));
  if (declared == NULL && converter->base.kind == CHAIN_KERNEL)
    g_hash_table_insert(converter->declared, GSIZE_TO_POINTER(slot), node_key(own));
  return declared != NULL ? declared : own;
}

Node *pointer_of(Ref buffer) {
  const Facts *facts = facts_of(buffer);
  if (facts->problem != NULL || facts->type == TYPE_VOID)
    return NULL;
  g_autofree char *label = buffer_label(ref_trace(buffer), ref_node(buffer));
  AddressSpace space = buffer_space(ref_node(buffer));
  if (space == SPACE_GLOBAL)
    return global_pointer(buffer, label, facts->type, dims_count(facts->dims));
  return build_scratch(ref_store(buffer), dtype_pointer(facts->type, space, 1),
                       converter_number(buffer.scope->converter, (char)('0' + space), label),
                       dims_count(facts->dims));
}

/* Until its last passes tinygrad has no barriers, and means a work-group to run in lockstep. */
Node *pointer_after(Ref ref, Node *pointer, Node *const *earlier, guint count) {
  if (ref.scope->kind == SCOPE_LINEAR || count == 0)
    return pointer;
  Store *store = ref_store(ref);
  if (pointer->dtype.space != SPACE_LOCAL)
    return build_after(store, pointer, earlier, count);
  return build_after(
      store, pointer,
      (Node *const[]){build_node(store, OP_BARRIER, dtype_scalar(TYPE_VOID), earlier, count)}, 1);
}

/* Views */

/* A way down through views. An access that has changed type on the way is at `bytes` past the
 * element that is followed. */
typedef struct {
  Ref ref;
  Index index;
  Node *gate, *bytes;
  ScalarType type;
  GPtrArray *earlier;
} Descent;

static void add_bytes(Descent *descent, Node *count, ScalarType type) {
  Store *store = ref_store(descent->ref);
  descent->bytes = fold_index(store, OP_ADD, descent->bytes,
                              fold_index_by(store, OP_MUL, count, scalar_size(type)));
}

/* The position is in bytes from the start of the source, which must be contiguous to mean anything.
 */
static gboolean reinterpret(Descent *descent, const Facts *facts) {
  Store *store = ref_store(descent->ref);
  Ref view = descent->ref, source = ref_source(view, 0);
  const Facts *inner = facts_of(source);
  Node *flat = index_flatten(store, facts->dims, descent->index.at);
  gint64 offset = 0;
  if (facts->form == FORM_SLICE && !slice_offset(view, &offset))
    return FALSE;
  descent->ref = source;
  gboolean is_address = inner->dims.rank == 0 || facts->form == FORM_SLICE;
  if (!is_address && scalar_size(inner->type) == scalar_size(facts->type)) {
    index_unflatten(store, inner->dims, flat, descent->index.at);
    return TRUE;
  }
  Node *bytes = fold_index_by(store, OP_ADD,
                              fold_index_by(store, OP_MUL, flat, scalar_size(facts->type)), offset);
  gint64 size = scalar_size(inner->type);
  index_unflatten(store, inner->dims,
                  is_address ? build_size(store, 0)
                             : fold_index_by(store, OP_FLOORDIV, bytes, size),
                  descent->index.at);
  add_bytes(descent, is_address ? bytes : fold_index_by(store, OP_FLOORMOD, bytes, size),
            TYPE_UINT8);
  return TRUE;
}

static gboolean pass_through(Descent *descent, Ref source) {
  Index old = descent->index;
  index_of_operand(ref_store(source), facts_of(descent->ref)->dims, old.at, facts_of(source)->dims,
                   descent->index.at);
  descent->ref = source;
  return TRUE;
}

static gboolean descend(Descent *descent) {
  Ref ref = descent->ref;
  const Facts *facts = facts_of(ref);
  Index old = descent->index;
  if (facts->problem != NULL)
    return FALSE;
  if (facts->form == FORM_AFTER || facts->form == FORM_ASSIGN) {
    for (guint32 i = 1; i < ref_node(ref)->n_src && ref.scope->kind == SCOPE_KERNEL; i++)
      g_ptr_array_add(descent->earlier, (gpointer)dependency_of(ref_source(ref, i)));
    return pass_through(descent, ref_source(ref, 0));
  }
  if (facts->form == FORM_BITCAST || facts->form == FORM_SLICE ||
      (facts->form == FORM_CAST && facts->is_memory))
    return reinterpret(descent, facts);
  if (ref_forward(&ref, TRUE))
    return pass_through(descent, ref);
  if ((facts->form == FORM_STACK && !facts->is_memory) ||
      !index_follow(&descent->ref, old.at, &descent->index)) {
    descent->index = old;
    return FALSE;
  }
  descent->gate = both_hold(ref_store(ref), descent->gate, descent->index.gate);
  if (descent->index.beyond != NULL)
    add_bytes(descent, descent->index.beyond, facts->type);
  /* An image of halves is read as floats. */
  if (facts->form == FORM_INDEX && descent->type == facts->type && scalar_is_float(facts->type) &&
      scalar_is_float(facts_of(descent->ref)->type))
    descent->type = facts_of(descent->ref)->type;
  return TRUE;
}

Address address_of(Ref ref, Node *const *index) {
  Store *store = ref_store(ref);
  g_autoptr(GPtrArray) earlier = g_ptr_array_new();
  Descent descent = {ref, .bytes = build_size(store, 0), .type = facts_of(ref)->type,
                     .earlier = earlier};
  for (guint axis = 0; axis < facts_of(ref)->dims.rank; axis++)
    descent.index.at[axis] = index[axis];
  for (guint i = 0; i < MAX_VIEWS && descend(&descent);)
    i++;
  const Facts *base = facts_of(descent.ref);
  Address address = {NULL, index_flatten(store, base->dims, descent.index.at), descent.type,
                     descent.gate, descent.ref};
  if (base->type == TYPE_VOID || address.type == TYPE_VOID)
    return address;
  gint64 own = scalar_size(address.type), unit = MIN(own, scalar_size(base->type));
  /* A wider access may start at any element, so it is counted in the narrower of the two. */
  address.unit = (guint)unit;
  address.offset = fold_index(
      store, OP_ADD, fold_index_by(store, OP_MUL, address.offset, scalar_size(base->type) / unit),
      fold_index_by(store, OP_FLOORDIV, descent.bytes, unit));
  if (base->is_memory && (base->form == FORM_PARAM || base->form == FORM_BUFFER))
    address.buffer = pointer_of(descent.ref);
  if (address.buffer != NULL)
    address.buffer = pointer_after(ref, address.buffer, nodes_data(earlier), earlier->len);
  return address;
}

/* Accesses */

static ScalarType bits_type(ScalarType type) {
  return scalar_integer(scalar_size(type), FALSE);
}

static Node *reinterpreted(Store *store, Node *value, ScalarType type) {
  if (node_scalar(value) == TYPE_INDEX || type == TYPE_INDEX)
    return fold_cast(store, value, type);
  return build_bitcast(store, value, type);
}

static Node *shifted(Store *store, Op op, Node *value, Node *bytes) {
  Node *bits = fold_index_by(store, OP_MUL, bytes, BITS_PER_BYTE);
  return node_is_number(bits, 0)
             ? value
             : build_binary(store, op, value, fold_cast(store, bits, node_scalar(value)));
}

/* The element of the buffer that holds the access's `piece`th part. */
static Node *element_address(Store *store, Address address, Node *buffer, guint piece) {
  gint64 size = scalar_size(node_scalar(buffer));
  Node *offset = address.unit >= size
                     ? fold_index_by(store, OP_MUL, address.offset, address.unit / size)
                     : fold_index_by(store, OP_FLOORDIV, address.offset, size / address.unit);
  return build_index(store, buffer, fold_index_by(store, OP_ADD, offset, piece), address.gate);
}

static Node *byte_within(Store *store, Address address) {
  gint64 per_element = scalar_size(node_scalar(address.buffer)) / address.unit;
  return fold_index_by(
      store, OP_MUL, fold_index_by(store, OP_FLOORMOD, address.offset, per_element), address.unit);
}

/* In a list of instructions, two loads of one address may give two values. */
static Node *buffer_for_load(Ref ref, Node *buffer) {
  Node *mark = build_size(ref_store(ref), ref.id);
  return ref.scope->kind == SCOPE_LINEAR ? build_after(ref_store(ref), buffer, &mark, 1) : buffer;
}

Node *address_load(Ref ref, Address address, Node *otherwise) {
  if (address.buffer == NULL)
    return NULL;
  Store *store = ref_store(ref);
  Node *buffer = buffer_for_load(ref, address.buffer), *value = NULL;
  ScalarType stored = node_scalar(buffer), whole = bits_type(address.type);
  guint size = scalar_size(stored), wanted = scalar_size(address.type);
  if (wanted == size) {
    value = reinterpreted(store, build_load(store, element_address(store, address, buffer, 0)),
                          address.type);
  } else {
    for (guint piece = 0; piece < MAX(wanted / size, 1); piece++) {
      Node *bits =
          reinterpreted(store, build_load(store, element_address(store, address, buffer, piece)),
                        bits_type(stored));
      bits =
          wanted < size
              ? build_cast(store, shifted(store, OP_SHR, bits, byte_within(store, address)), whole)
              : shifted(store, OP_SHL, build_cast(store, bits, whole),
                        build_size(store, (gint64)piece * size));
      value = piece == 0 ? bits : build_binary(store, OP_OR, value, bits);
    }
    value = reinterpreted(store, value, address.type);
  }
  if (otherwise == NULL)
    return value;
  return under_gate(store, address.gate, value, fold_cast(store, otherwise, address.type));
}

/* The old element is read afresh for each such store, since the one before may have changed it. */
static Node *store_part(Store *store, Address address, Node *bits) {
  ScalarType stored = node_scalar(address.buffer), word = bits_type(stored);
  Node *buffer = build_after(store, address.buffer, (Node *const[]){bits, address.offset}, 2);
  Node *old =
      reinterpreted(store, build_load(store, element_address(store, address, buffer, 0)), word);
  Node *byte = byte_within(store, address);
  Node *mask =
      shifted(store, OP_SHL, build_int(store, old->dtype, scalar_max(node_scalar(bits))), byte);
  Node *new =
      build_binary(store, OP_OR, build_binary(store, OP_AND, old, build_invert(store, mask)),
                   shifted(store, OP_SHL, build_cast(store, bits, word), byte));
  return build_store(store, element_address(store, address, address.buffer, 0),
                     reinterpreted(store, new, stored));
}

Node *address_store(Ref ref, Address address, Node *value) {
  Store *store = ref_store(ref);
  if (address.buffer == NULL)
    return unknown_at(ref, TYPE_VOID, "it writes to something that is not memory");
  value = fold_cast(store, value, address.type);
  ScalarType stored = node_scalar(address.buffer);
  guint size = scalar_size(stored), given = scalar_size(address.type);
  /* In lockstep, every thread has read the old contents by now. */
  if (address.buffer->dtype.space == SPACE_LOCAL)
    address.buffer = build_after(
        store, address.buffer,
        (Node *const[]){BUILD(store, OP_BARRIER, dtype_scalar(TYPE_VOID), value, address.offset)},
        1);
  if (given == size)
    return build_store(store, element_address(store, address, address.buffer, 0),
                       reinterpreted(store, value, stored));
  Node *bits = reinterpreted(store, value, bits_type(address.type));
  if (given < size)
    return store_part(store, address, bits);
  Node *stores[sizeof(guint64)];
  for (guint piece = 0; piece < given / size; piece++) {
    Node *part =
        build_cast(store, shifted(store, OP_SHR, bits, build_size(store, (gint64)piece * size)),
                   bits_type(stored));
    stores[piece] = build_store(store, element_address(store, address, address.buffer, piece),
                                reinterpreted(store, part, stored));
  }
  return build_node(store, OP_GROUP, dtype_scalar(TYPE_VOID), stores, given / size);
}
