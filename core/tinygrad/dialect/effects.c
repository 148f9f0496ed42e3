/* What the nodes of a kernel do. A store of several elements becomes a GROUP that names all their
 * values and then stores them, since tinygrad reads every lane before it writes any. */
#include "core/base/error.h"
#include "core/ir/arg.h"
#include "core/ir/graph.h"
#include "core/tinygrad/dialect/converter.h"

enum { MAX_WRITTEN_STORES = 4096 };

static gboolean is_plain_store(Node *node) {
  return node->op == OP_STORE && node->src[0]->op == OP_INDEX;
}

static Node *build_group(Store *store, Op op, const GPtrArray *effects) {
  if (effects->len == 1 && op == OP_GROUP)
    return nodes_at(effects, 0);
  g_autoptr(GPtrArray) values = g_ptr_array_new();
  g_autoptr(GPtrArray) rest = g_ptr_array_new();
  for (guint i = 0; i < effects->len; i++) {
    Node *effect = nodes_at(effects, i);
    gboolean is_group = effect->op == OP_GROUP && op == OP_GROUP;
    for (guint j = 0; j < (is_group ? effect->n_src : 1); j++) {
      Node *part = is_group ? effect->src[j] : effect;
      if (is_plain_store(part) && op == OP_GROUP)
        g_ptr_array_add(values, node_key(part->src[1]));
      if (node_scalar(part) == TYPE_VOID)
        g_ptr_array_add(rest, node_key(part));
    }
  }
  g_ptr_array_extend(values, rest, NULL, NULL);
  return build_node(store, op, dtype_scalar(TYPE_VOID), nodes_data(values), values->len);
}

/* Stores */

typedef struct {
  Ref ref;
  Node *pointer; /* in a schedule */
  gint64 device;
  Dims dims;
  GPtrArray *stores;
} Storing;

/* After the value come a gate, or in old versions an IF, the loops to close and what to wait for.
 */
static void add_extras(Storing *storing, Ref ref, Node *const *index, Address *address) {
  Store *store = ref_store(ref);
  for (guint32 i = 2; i < ref_node(ref)->n_src && facts_of(ref)->form == FORM_STORE; i++) {
    Ref extra = ref_source(ref, i);
    if (facts_of(extra)->type == TYPE_VOID && address->buffer != NULL)
      address->buffer =
          pointer_after(ref, address->buffer, (Node *const[]){dependency_of(extra)}, 1);
    extra = facts_of(extra)->form == FORM_IF ? ref_source(extra, 0) : extra;
    if (facts_of(extra)->type == TYPE_BOOL)
      address->gate =
          both_hold(store, address->gate,
                    fold_cast(store, operand_of(extra, storing->dims, index).value, TYPE_BOOL));
  }
}

static void add_store(Storing *storing, Ref ref, Node *const *index) {
  Store *store = ref_store(ref);
  Ref target = ref_source(ref, 0);
  Node *at[MAX_RANK];
  index_of_operand(store, storing->dims, index, facts_of(target)->dims, at);
  Address address = address_of(target, at);
  Gated value = operand_of(ref_source(ref, 1), storing->dims, index);
  address.gate = both_hold(store, address.gate, value.valid);
  Node *owner = storing->pointer != NULL ? ref_bound(address.base, AXIS_OF_DEVICE) : NULL;
  if (owner != NULL)
    address.gate =
        both_hold(store, address.gate, fold_index_by(store, OP_CMPEQ, owner, storing->device));
  address.buffer = storing->pointer != NULL && address.unit > 0 ? storing->pointer : address.buffer;
  add_extras(storing, ref, index, &address);
  /* A float that is being emulated is stored as its bits. */
  ScalarType given = node_scalar(value.value);
  if (!value.weak && address.unit > 0 && scalar_size(given) == scalar_size(address.type) &&
      scalar_is_float(given) != scalar_is_float(address.type))
    address.type = given;
  g_ptr_array_add(storing->stores, node_key(address_store(ref, address, value.value)));
}

/* The unrolled axes under a store, with their sizes. FALSE if there are too many positions. */
static gboolean find_unrolled(Ref ref, GArray *axes, GArray *sizes) {
  gboolean has_any = FALSE;
  for (guint32 i = 0; i < ref_node(ref)->n_src; i++) {
    const Facts *source = facts_of(ref_source(ref, i));
    has_any |= source->n_open > 0 && (source->open[source->n_open - 1] & AXIS_IS_UNROLLED);
  }
  g_autoptr(GArray) order = has_any ? scope_toposort(ref, NULL) : ids_new();
  g_autoptr(IdMap) known = id_map_new();
  for (guint32 i = 0; i < ref_node(ref)->n_src && has_any; i++)
    for (guint j = 0; j < facts_of(ref_source(ref, i))->n_open; j++)
      id_map_set(known, facts_of(ref_source(ref, i))->open[j], FALSE);
  gint64 positions = 1;
  for (guint i = 0; i < order->len && positions <= MAX_WRITTEN_STORES; i++) {
    Ref unroll = ref_to(ref, ids_at(order, i));
    if (facts_of(unroll)->form != FORM_UNROLL)
      continue;
    g_autoptr(GArray) numbers = form_numbers(ref_node(unroll), "axes");
    g_autoptr(GArray) counts = form_numbers(ref_node(unroll), "sizes");
    for (guint j = 0; j < MIN(numbers->len, counts->len) && positions <= MAX_WRITTEN_STORES; j++) {
      Axis axis = AXIS_IS_UNROLLED | (Axis)numbers_at(numbers, j);
      gint64 size = CLAMP(numbers_at(counts, j), 1, MAX_LANES);
      if (axis == TRACE_NONE || id_map_get(known, axis) != FALSE)
        continue;
      id_map_set(known, axis, TRUE);
      ids_add(axes, axis);
      g_array_append_val(sizes, size);
      positions *= size;
    }
  }
  return positions <= MAX_WRITTEN_STORES && axes->len <= MAX_RANK;
}

static gboolean write_out(Storing *storing) {
  Store *store = ref_store(storing->ref);
  g_autoptr(GArray) axes = ids_new();
  g_autoptr(GArray) sizes = g_array_new(FALSE, FALSE, sizeof(gint64));
  if (!find_unrolled(storing->ref, axes, sizes))
    return FALSE;
  Dims unrolled = {sizes->len, (const gint64 *)sizes->data};
  for (gint64 position = 0; position < dims_count(unrolled); position++) {
    Node *turns[MAX_RANK], *index[MAX_RANK];
    index_unflatten(store, unrolled, build_size(store, position), turns);
    Ref ref = storing->ref;
    for (guint i = 0; i < axes->len; i++)
      ref = ref_bind(ref, ids_at(axes, i), turns[i]);
    for (gint64 element = 0; element < dims_count(storing->dims); element++) {
      index_unflatten(store, storing->dims, build_size(store, element), index);
      add_store(storing, ref, index);
    }
  }
  return TRUE;
}

static Node *store_in_loops(Storing *storing) {
  Node *index[MAX_RANK], *loops[MAX_RANK];
  guint n_loops = 0;
  for (guint axis = 0; axis < storing->dims.rank; axis++) {
    index[axis] = loop_over(storing->ref, axis, storing->dims.sizes[axis], AXIS_LOOP);
    if (index[axis]->op == OP_RANGE)
      loops[n_loops++] = index[axis];
  }
  add_store(storing, storing->ref, index);
  return build_end(ref_store(storing->ref), nodes_at(storing->stores, 0), loops, n_loops);
}

Node *store_effect(Ref ref, Node *pointer, gint64 device) {
  const Facts *target = facts_of(ref_source(ref, 0)), *value = facts_of(ref_source(ref, 1));
  if (target->problem != NULL || value->problem != NULL)
    return unknown_at(ref, TYPE_VOID, target->problem != NULL ? target->problem : value->problem);
  g_autoptr(GPtrArray) stores = g_ptr_array_new();
  Storing storing = {
      ref, pointer, device,
      dims_count(value->dims) > dims_count(target->dims) ? value->dims : target->dims, stores};
  if (dims_count(storing.dims) != dims_count(target->dims) && target->dims.rank == 0)
    return unknown_at(ref, TYPE_VOID, "it stores several values at one address");
  gboolean is_whole_tensor =
      pointer != NULL || target->form == FORM_VIEW || target->form == FORM_PARAM;
  Node *effect =
      is_whole_tensor || dims_count(storing.dims) > MAX_WRITTEN_STORES ? store_in_loops(&storing)
      : write_out(&storing) ? build_group(ref_store(ref), OP_GROUP, stores)
                            : unknown_at(ref, TYPE_VOID, "it has too many unrolled positions");
  gboolean has_gate = ref_node(ref)->n_src > 2 && facts_of(ref_source(ref, 2))->type == TYPE_BOOL;
  return has_gate || facts_of(ref)->form == FORM_ASSIGN || ref.scope->kind == SCOPE_LINEAR
             ? effect
             : close_loops(ref, 2, effect);
}

/* Loops and groups */

Node *close_loops(Ref closer, guint32 first, Node *effect) {
  g_autoptr(GArray) ids = ids_new();
  g_autoptr(GPtrArray) loops = g_ptr_array_new();
  for (guint32 i = first; i < ref_node(closer)->n_src; i++) {
    const Facts *source = facts_of(ref_source(closer, i));
    if (source->type == TYPE_BOOL || (source->form == FORM_RANGE && source->type == TYPE_VOID))
      return unknown_at(closer, TYPE_VOID, "it is a loop without a count");
    find_loops(ref_source(closer, i), ids);
  }
  for (guint i = 0; i < ids->len; i++) {
    Ref loop = ref_to(closer, ids_at(ids, i));
    if (facts_of(loop)->form == FORM_RANGE)
      g_ptr_array_add(loops, node_key(loop_of(loop)));
  }
  return build_end(ref_store(closer), effect, nodes_data(loops), loops->len);
}

static gint by_number(gconstpointer a, gconstpointer b) {
  gint64 first = (*(Node *const *)a)->arg[ARG_ID], second = (*(Node *const *)b)->arg[ARG_ID];
  return (first > second) - (first < second);
}

Node *close_open_loops(Store *store, Node *effect) {
  g_autoptr(GPtrArray) loops = g_ptr_array_new();
  for (guint i = 0; i < effect->open->count; i++)
    g_ptr_array_add(loops, node_key(effect->open->scopes[i]));
  g_ptr_array_sort(loops, by_number);
  return build_end(store, effect, nodes_data(loops), loops->len);
}

/* A value among the effects only keeps them inside its loops. */
static Node *group_effect(Ref ref, Op op, guint32 first) {
  Node *zero = build_size(ref_store(ref), 0);
  g_autoptr(GPtrArray) parts = g_ptr_array_new();
  for (guint32 i = first; i < ref_node(ref)->n_src; i++) {
    Node *part = dependency_of(ref_source(ref, i));
    if (node_scalar(part) != TYPE_VOID && op != OP_SINK)
      part = build_end(ref_store(ref),
                       BUILD(ref_store(ref), OP_GROUP, dtype_scalar(TYPE_VOID), part), &zero, 1);
    g_ptr_array_add(parts, node_key(op == OP_SINK && node_scalar(part) == TYPE_VOID
                                        ? close_open_loops(ref_store(ref), part)
                                        : part));
  }
  return build_group(ref_store(ref), op, parts);
}

static Gated find_effect(Ref ref, Node *const *index, gpointer data) {
  Store *store = ref_store(ref);
  switch (facts_of(ref)->form) {
  case FORM_STORE:
    return (Gated){store_effect(ref, NULL, 0)};
  case FORM_END: {
    Node *inner = dependency_of(ref_source(ref, 0));
    return (Gated){close_loops(ref, 1,
                               node_scalar(inner) == TYPE_VOID
                                   ? inner
                                   : BUILD(store, OP_GROUP, dtype_scalar(TYPE_VOID), inner))};
  }
  case FORM_BARRIER:
    return (Gated){
        BUILD(store, OP_BARRIER, dtype_scalar(TYPE_VOID), group_effect(ref, OP_GROUP, 0))};
  case FORM_SINK:
    return (Gated){group_effect(ref, OP_SINK, 0)};
  case FORM_IF:
    return (Gated){group_effect(ref, OP_GROUP, 1)};
  case FORM_GROUP:
  case FORM_AFTER:
  case FORM_GEP:
  case FORM_UNROLL:
  case FORM_CONTRACT:
  case FORM_STACK:
    return (Gated){group_effect(ref, OP_GROUP, 0)};
  default:
    return (Gated){0};
  }
}

Node *effect_of(Ref ref) {
  Node *effect = ask_once(ASK_EFFECT, ref, NULL, 0, find_effect, NULL).value;
  return effect != NULL ? effect : unknown_at(ref, TYPE_VOID, NULL);
}

Node *dependency_of(Ref ref) {
  const Facts *facts = facts_of(ref);
  if (facts->type == TYPE_VOID || facts->form == FORM_AFTER)
    return effect_of(ref);
  if (facts->form == FORM_RANGE && facts->axis != AXIS_OF_DEVICE &&
      ref_bound(ref, facts->axis) == NULL)
    return loop_of(ref);
  gboolean is_unrolled = facts->n_open > 0 && (facts->open[facts->n_open - 1] & AXIS_IS_UNROLLED);
  gboolean is_buffer = facts->form == FORM_PARAM || facts->form == FORM_BUFFER;
  return is_unrolled || is_buffer ? build_size(ref_store(ref), 0) : element_at(ref, 0).value;
}

Node *kernel_of(Scope *scope, TraceId root, const Binding *bindings, GError **error) {
  Ref ref = {scope, root, bindings};
  g_autoptr(GArray) instructions =
      scope->caller == NULL ? linear_instructions(ref_trace(ref), root) : NULL;
  if (instructions != NULL)
    return linear_of((Ref){scope->converter->linear, root}, instructions, error);
  ref = form_of(ref_node(ref)) == FORM_PROGRAM ? ref_source(ref, 0) : ref;
  converter_warm(ref);
  Node *effect = effect_of(ref);
  return effect->op == OP_SINK ? effect : build_sink(ref_store(ref), &effect, 1);
}
