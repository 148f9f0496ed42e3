/* One element of a REDUCE. It may combine over loops, over axes of its source's shape, over lanes
 * and over unrolled axes, all at once. Loops stay loops. A long axis of the shape becomes one, and
 * the rest are written out term by term. */
#include "core/ir/arith.h"
#include "core/tinygrad/dialect/converter.h"

enum { MAX_WRITTEN_TERMS = 256 };

typedef struct {
  Ref ref;
  Op op;
  GPtrArray *loops;
  /* The axes that are written out: of the source's shape, or unrolled ones. */
  guint n_written;
  Axis written[MAX_RANK];
  gint64 sizes[MAX_RANK];
  Node *at[MAX_RANK]; /* the source's index */
} Reduction;

static gboolean write_out(Reduction *reduction, Axis axis, gint64 size) {
  if (reduction->n_written == MAX_RANK || size > MAX_WRITTEN_TERMS)
    return FALSE;
  reduction->written[reduction->n_written] = axis;
  reduction->sizes[reduction->n_written++] = size;
  return dims_count((Dims){reduction->n_written, reduction->sizes}) <= MAX_LANES;
}

static gboolean add_unrolled(Reduction *reduction, const TraceNode *unroll) {
  g_autoptr(GArray) axes = form_numbers(unroll, "axes");
  g_autoptr(GArray) sizes = form_numbers(unroll, "sizes");
  gboolean fits = axes->len == sizes->len;
  for (guint i = 0; i < axes->len && fits; i++)
    fits = numbers_at(sizes, i) > 0 &&
           write_out(reduction, AXIS_IS_UNROLLED | (Axis)numbers_at(axes, i), numbers_at(sizes, i));
  return fits;
}

static gboolean add_loops(Reduction *reduction) {
  Ref ref = reduction->ref;
  g_autoptr(GArray) ids = ids_new();
  for (guint32 i = 1; i < ref_node(ref)->n_src; i++)
    find_loops(ref_source(ref, i), ids);
  gboolean fits = TRUE;
  for (guint i = 0; i < ids->len && fits; i++) {
    Ref loop = ref_to(ref, ids_at(ids, i));
    if (facts_of(loop)->form == FORM_UNROLL)
      fits = add_unrolled(reduction, ref_node(loop));
    else
      g_ptr_array_add(reduction->loops, (gpointer)loop_of(loop));
  }
  return fits;
}

static gboolean add_shape_axes(Reduction *reduction, const Facts *facts, Dims source,
                               Node *const *index) {
  gint64 terms = 1;
  for (guint axis = 0; axis < source.rank; axis++)
    terms *= facts->numbers[axis] ? source.sizes[axis] : 1;
  /* Only a version with views has whole tensors in its kernels, and it keeps the rank. */
  gboolean is_long = terms > MAX_WRITTEN_TERMS || facts->dims.rank == source.rank;
  guint dropped = source.rank - facts->dims.rank;
  for (guint axis = 0; axis < source.rank; axis++) {
    if (!facts->numbers[axis] && axis < dropped)
      return FALSE;
    if (!facts->numbers[axis])
      reduction->at[axis] = index[axis - dropped];
    else if (is_long)
      g_ptr_array_add(reduction->loops,
                      (gpointer)(reduction->at[axis] = loop_over(reduction->ref, axis,
                                                                 source.sizes[axis], AXIS_REDUCE)));
    else if (!write_out(reduction, axis, source.sizes[axis]))
      return FALSE;
  }
  return TRUE;
}

/* `first_lane` is NULL unless adjacent lanes are combined. */
static Gated term_at(Reduction *reduction, gint64 term, Node *first_lane) {
  Ref source = ref_source(reduction->ref, 0);
  Store *store = ref_store(source);
  Node *turns[MAX_RANK];
  index_unflatten(store, (Dims){reduction->n_written, reduction->sizes}, build_size(store, term),
                  turns);
  for (guint i = 0; i < reduction->n_written; i++) {
    Axis axis = reduction->written[i];
    if (axis & AXIS_IS_UNROLLED)
      source = ref_bind(source, axis, turns[i]);
    else
      reduction->at[axis] =
          first_lane != NULL ? fold_index(store, OP_ADD, first_lane, turns[i]) : turns[i];
  }
  return gated_cast(store, element_of(source, reduction->at), facts_of(reduction->ref)->type);
}

static Node *combine(Reduction *reduction, ScalarType type, Node *value) {
  GPtrArray *sources = reduction->loops;
  for (guint i = sources->len; i-- > 0;)
    if (((Node *)sources->pdata[i])->op == OP_CONST)
      g_ptr_array_remove_index(sources, i);
  g_ptr_array_insert(sources, 0, (gpointer)value);
  return sources->len == 1 ? value
                           : build_checked(reduction->ref,
                                           &(NodeSpec){OP_REDUCE, dtype_scalar(type), sources->len,
                                                       1, (Node *const *)sources->pdata,
                                                       (const gint64[]){reduction->op}});
}

Gated reduction_element(Ref ref, Node *const *index) {
  Store *store = ref_store(ref);
  const Facts *facts = facts_of(ref);
  Dims source = facts_of(ref_source(ref, 0))->dims;
  g_autoptr(GPtrArray) loops = g_ptr_array_new();
  Reduction reduction = {ref, .loops = loops};
  gboolean has_lanes = type_form(ref_node(ref_source(ref, 0))->dtype).lanes > 1;
  gint64 per_lane = has_lanes ? dims_count(source) / MAX(dims_count(facts->dims), 1) : 0;
  if (!reduction_op(ref_node(ref), &reduction.op) || !add_loops(&reduction) ||
      facts->dims.rank > source.rank ||
      !(has_lanes ? write_out(&reduction, 0, per_lane)
                  : add_shape_axes(&reduction, facts, source, index)))
    return (Gated){0};
  Node *first_lane =
      has_lanes ? fold_index_by(store, OP_MUL, index_flatten(store, facts->dims, index), per_lane)
                : NULL;
  DType dtype = dtype_scalar(facts->type);
  Node *identity = build_const(store, dtype, arith_identity(reduction.op, facts->type)),
       *total = identity, *valid = NULL;
  for (gint64 term = 0; term < dims_count((Dims){reduction.n_written, reduction.sizes}); term++) {
    Gated next = term_at(&reduction, term, first_lane);
    valid = both_hold(store, valid, next.valid);
    total = term == 0 ? next.value : build_binary(store, reduction.op, total, next.value);
  }
  /* It is Invalid if any term is. */
  g_autoptr(GPtrArray) again = g_ptr_array_copy(loops, NULL, NULL);
  Reduction of_validity = {ref, OP_MIN, again};
  return (Gated){combine(&reduction, facts->type, total),
                 valid != NULL ? combine(&of_validity, TYPE_BOOL, valid) : NULL};
}
