/* One element of a tensor core's product. A trace does not record how the tiles are spread over a
 * warp, but the hardware fixes that, so the WMMA becomes ours for the same instruction.
 *
 * A thread's elements of an operand are its last axis, or a run of its lanes. Before the expander
 * the operands are scalars, and the elements are the turns of some loops that the argument lists.
 */
#include "core/ir/tensor_core.h"
#include "core/tinygrad/dialect/converter.h"

enum { MAX_ELEMENTS = 256 };

static gboolean has_scalar_operands(Ref ref) {
  return facts_of(ref_source(ref, 0))->dims.rank == 0;
}

/* The argument does not say whether a loop is upcast or unrolled. */
static Axis listed_axis(Ref ref, gint64 number) {
  g_autofree char *label = g_strdup_printf("%" G_GINT64_FORMAT, number);
  Axis unrolled = axis_of_range(ref.scope->converter, label, AXIS_REDUCE);
  for (guint operand = 0; operand < OPERAND_C; operand++) {
    const Facts *facts = facts_of(ref_source(ref, operand));
    for (guint i = 0; i < facts->n_open; i++)
      if (facts->open[i] == unrolled)
        return unrolled;
  }
  return axis_of_range(ref.scope->converter, label, AXIS_LOOP);
}

void wmma_axes(Ref ref, gboolean opened, GArray *axes) {
  g_auto(WmmaForm) form = {0};
  if (!has_scalar_operands(ref) || !wmma_form(ref_node(ref), &form))
    return;
  for (guint operand = opened ? OPERAND_C : 0; operand < (opened ? N_OPERANDS : OPERAND_C);
       operand++)
    for (guint i = 0; i + 1 < form.axes[operand]->len; i += 2)
      ids_add(axes, listed_axis(ref, numbers_at(form.axes[operand], i)));
}

/* NULL for a device that stands in for any other. */
static const char *family_of(const WmmaForm *form, gint64 elements_of_a) {
  if (g_str_equal(form->device, "METAL"))
    return "metal";
  if (g_str_equal(form->device, "CUDA") || g_str_equal(form->device, "NV"))
    return "cuda";
  if (g_str_equal(form->device, "AMD") || g_str_equal(form->device, "HIP"))
    return form->threads == 64 ? "amd-cdna" : elements_of_a == 8 ? "amd-rdna4" : "amd-rdna3";
  if (g_str_equal(form->device, "INTEL"))
    return "intel";
  return form->threads == 1 ? "apple-amx" : NULL;
}

/* By the listed axes, or else by the last axis of the shape. */
static gint64 count_elements(Ref ref, const WmmaForm *form, WmmaOperand operand) {
  const GArray *axes = form->axes[operand];
  Dims dims = facts_of(ref_source(ref, operand))->dims;
  gint64 count = axes->len == 0 && dims.rank > 0 ? dims.sizes[dims.rank - 1] : 1;
  for (guint i = 1; i < axes->len && count <= MAX_ELEMENTS; i += 2)
    count *= CLAMP(numbers_at(axes, i), 1, MAX_ELEMENTS);
  return count;
}

static const TensorCore *find_core(Ref ref, const WmmaForm *form) {
  guint count;
  const TensorCore *cores = tensor_cores(&count);
  gint64 elements_of_a = count_elements(ref, form, OPERAND_A);
  const char *family = family_of(form, elements_of_a);
  for (const TensorCore *core = cores; core < cores + count; core++)
    if ((family != NULL ? g_str_equal(core->family, family)
                        : tensor_core_elements(core, OPERAND_A) == elements_of_a) &&
        core->m == form->m && core->n == form->n && core->k == form->k &&
        core->threads == form->threads &&
        core->input == facts_of(ref_source(ref, OPERAND_A))->type &&
        core->output == facts_of(ref)->type)
      return core;
  return NULL;
}

static Gated element_by_turns(Ref ref, const GArray *axes, WmmaOperand operand, gint64 element) {
  Ref source = ref_source(ref, operand);
  for (guint i = axes->len / 2; i-- > 0 && operand != OPERAND_C;) {
    gint64 count = MAX(numbers_at(axes, 2 * i + 1), 1);
    source = ref_bind(source, listed_axis(ref, numbers_at(axes, 2 * i)),
                      build_size(ref_store(ref), element % count));
    element /= count;
  }
  return element_at(source, dims_count(facts_of(source)->dims) > 1 ? element : 0);
}

static Gated element_by_shape(Ref ref, Node *const *index, WmmaOperand operand, gint64 product,
                              gint64 element, gint64 n_elements) {
  Store *store = ref_store(ref);
  Ref source = ref_source(ref, operand);
  Dims dims = facts_of(ref)->dims, own = facts_of(source)->dims;
  if (own.rank == 0)
    return element_at(source, 0);
  Node *at[MAX_RANK];
  index_of_operand(store, (Dims){dims.rank - 1, dims.sizes}, index, (Dims){own.rank - 1, own.sizes},
                   at);
  at[own.rank - 1] = build_size(
      store, (own.sizes[own.rank - 1] > n_elements ? product * n_elements : 0) + element);
  return element_of(source, at);
}

/* `lane` is NULL while the operands are scalars. */
static Node *multiply(Ref ref, const WmmaForm *form, const TensorCore *core, Node *const *index,
                      Node *lane) {
  Store *store = ref_store(ref);
  Node *operands[N_OPERANDS], *elements[MAX_ELEMENTS];
  guint n_results = tensor_core_elements(core, OPERAND_C);
  for (WmmaOperand operand = OPERAND_A; operand < N_OPERANDS; operand++) {
    guint count = tensor_core_elements(core, operand);
    for (guint i = 0; i < count; i++) {
      Gated element = lane == NULL ? element_by_turns(ref, form->axes[operand], operand, i)
                                   : element_by_shape(ref, index, operand,
                                                      node_value(lane).i / n_results, i, count);
      elements[i] =
          fold_cast(store, element.value, operand == OPERAND_C ? core->output : core->input);
    }
    operands[operand] = build_vectorize(store, elements, count);
  }
  return store_intern(store, &(NodeSpec){OP_WMMA, dtype_vector(core->output, n_results), N_OPERANDS,
                                         .src = operands, .name = core->name});
}

/* The element of the result that the current turns of the listed loops stand for. */
static Node *current_element(Ref ref, const GArray *axes) {
  Store *store = ref_store(ref);
  Node *position = build_size(store, 0);
  for (guint i = 0; i + 1 < axes->len; i += 2) {
    Axis axis = listed_axis(ref, numbers_at(axes, i));
    g_autofree char *label = g_strdup_printf("%" G_GINT64_FORMAT, numbers_at(axes, i));
    Node *turn = ref_bound(ref, axis) != NULL
                     ? ref_bound(ref, axis)
                     : loop_named(ref, label, axis, numbers_at(axes, i + 1));
    position = fold_index(store, OP_ADD,
                          fold_index_by(store, OP_MUL, position, numbers_at(axes, i + 1)), turn);
  }
  return position;
}

Gated wmma_element(Ref ref, Node *const *index) {
  Store *store = ref_store(ref);
  g_auto(WmmaForm) form = {0};
  const TensorCore *core = wmma_form(ref_node(ref), &form) ? find_core(ref, &form) : NULL;
  guint rank = facts_of(ref)->dims.rank;
  Node *lane = has_scalar_operands(ref) || rank == 0 ? NULL : index[rank - 1];
  if (core == NULL || (lane != NULL && lane->op != OP_CONST) ||
      (lane == NULL && !has_scalar_operands(ref)))
    return (Gated){0};
  Node *product = multiply(ref, &form, core, index, lane);
  gint64 n_results = product->dtype.lanes;
  if (lane != NULL)
    return (Gated){
        build_gep(store, product, (const gint64[]){(gint64)(node_value(lane).u % n_results)}, 1)};
  Node *position = current_element(ref, form.axes[OPERAND_C]), *result = NULL;
  for (gint64 i = 0; i < n_results; i++) {
    Node *element = build_gep(store, product, &i, 1);
    result = i == 0
                 ? element
                 : under_gate(store, fold_index_by(store, OP_CMPEQ, position, i), element, result);
  }
  return (Gated){result};
}
