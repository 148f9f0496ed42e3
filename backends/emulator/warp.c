/* Tensor cores. Where each element of a tile lives is written here as arithmetic, from the vendors'
 * layouts and not from the tables that the lowering reads, so that each checks the other. */
#include "backends/emulator/warp.h"

#include "backends/emulator/machine.h"

/* Every matrix is a function from (outer, inner) to a Place: (m, k) for A, (n, k) for B, and (m, n)
 * for C and D. */
typedef Place (*Layout)(const TensorCore *core, guint outer, guint inner);

/* Metal lays all three out alike, by row and column. */
static Place metal(const TensorCore *core, guint row, guint column) {
  return (Place){column / 2 % 2 + row % 4 * 2 + column / 4 * 8 + row / 4 * 16, column % 2};
}

static Place metal_b(const TensorCore *core, guint n, guint k) {
  return metal(core, k, n);
}

/* Four threads share a row, and each holds a 32-bit register's worth of adjacent elements. */
static Place cuda_b(const TensorCore *core, guint n, guint k) {
  guint packed = 4 / scalar_size(core->input);
  return (Place){n * 4 + k / packed % 4, k % packed + k / (4 * packed) * packed};
}

static Place cuda_a(const TensorCore *core, guint m, guint k) {
  guint packed = 4 / scalar_size(core->input);
  guint registers = m / 8 + k / (4 * packed) * 2;
  return (Place){m % 8 * 4 + k / packed % 4, k % packed + registers * packed};
}

static Place cuda_c(const TensorCore *core, guint m, guint n) {
  return (Place){m % 8 * 4 + n / 2, n % 2 + m / 8 * 2};
}

static Place cdna_input(const TensorCore *core, guint outer, guint k) {
  guint held = core->k / 4;
  return (Place){k / held * 16 + outer, k % held};
}

static Place cdna_c(const TensorCore *core, guint m, guint n) {
  return (Place){m / 4 * 16 + n, m % 4};
}

/* The upper half of the warp holds a copy. */
static Place rdna3_input(const TensorCore *core, guint outer, guint k) {
  return (Place){outer, k};
}

static Place rdna3_c(const TensorCore *core, guint m, guint n) {
  return (Place){m % 2 * 16 + n, m / 2};
}

static Place rdna4_input(const TensorCore *core, guint outer, guint k) {
  return (Place){k / 4 % 2 * 16 + outer, k % 4 + k / 8 * 4};
}

static Place rdna4_c(const TensorCore *core, guint m, guint n) {
  return (Place){m / 8 * 16 + n, m % 8};
}

static Place intel_a(const TensorCore *core, guint m, guint k) {
  return (Place){k / 2, k % 2 + m * 2};
}

static Place intel_b(const TensorCore *core, guint n, guint k) {
  return (Place){n, k};
}

static Place intel_c(const TensorCore *core, guint m, guint n) {
  return (Place){n, m};
}

static Place amx_input(const TensorCore *core, guint outer, guint k) {
  return (Place){0, outer};
}

static Place amx_c(const TensorCore *core, guint m, guint n) {
  return (Place){0, m * 16 + n};
}

typedef struct {
  const char *name;
  Layout layouts[N_OPERANDS];
  guint copy_distance; /* how many threads further on the inputs are held again, or 0 */
} Family;

static const Family families[] = {
    {"metal", {metal, metal_b, metal}},
    {"cuda", {cuda_a, cuda_b, cuda_c}},
    {"amd-cdna", {cdna_input, cdna_input, cdna_c}},
    {"amd-rdna3", {rdna3_input, rdna3_input, rdna3_c}, 16},
    {"amd-rdna4", {rdna4_input, rdna4_input, rdna4_c}},
    {"intel", {intel_a, intel_b, intel_c}},
    {"apple-amx", {amx_input, amx_input, amx_c}},
};

static const Family *family_of(const TensorCore *core) {
  for (guint i = 0; i < G_N_ELEMENTS(families); i++)
    if (g_str_equal(families[i].name, core->family))
      return &families[i];
  g_error("the emulator has no layouts for the %s tensor cores", core->family);
}

Place warp_place(const TensorCore *core, WmmaOperand operand, guint outer, guint inner) {
  return family_of(core)->layouts[operand](core, outer, inner);
}

/* One tile product by one warp. */
typedef struct {
  Machine *machine;
  const Operation *operation;
  const TensorCore *core;
  const Family *family;
  guint first_thread, product, n_products;
} Product;

static Value *element_of(const Product *product, const Operation *operation, Place place) {
  gsize held = operation->node->dtype.lanes / product->n_products;
  return operation_values(operation, product->first_thread + place.thread) +
         product->product * held + place.element;
}

static gdouble operand_at(const Product *product, WmmaOperand operand, Place place) {
  const Operation *source = product->operation->sources[operand];
  Value value = *element_of(product, source, place);
  ScalarType type = operand == OPERAND_C ? product->core->output : product->core->input;
  return node_scalar(source->node) == type ? value.f : value_from_bits(type, value.u).f;
}

/* Gathers A or B from the warp, as rows of k. */
static gboolean read_input(const Product *product, WmmaOperand operand, guint rows, gdouble *tile) {
  const TensorCore *core = product->core;
  const Operation *source = product->operation->sources[operand];
  for (guint i = 0; i < rows * core->k; i++) {
    Place place = product->family->layouts[operand](core, i / core->k, i % core->k);
    Place copy = {place.thread + product->family->copy_distance, place.element};
    if (!value_same(node_scalar(source->node), *element_of(product, source, place),
                    *element_of(product, source, copy)))
      return machine_fault(
          product->machine, product->operation, product->first_thread + copy.thread,
          "the two halves of the warp disagree on an element of %c", 'A' + operand);
    tile[i] = operand_at(product, operand, place);
  }
  return TRUE;
}

static gboolean multiply(const Product *product) {
  const TensorCore *core = product->core;
  g_autofree gdouble *a = g_new(gdouble, (gsize)core->m * core->k);
  g_autofree gdouble *b = g_new(gdouble, (gsize)core->n * core->k);
  if (!read_input(product, OPERAND_A, core->m, a) || !read_input(product, OPERAND_B, core->n, b))
    return FALSE;
  for (guint i = 0; i < core->m * core->n; i++) {
    guint m = i / core->n;
    guint n = i % core->n;
    Place place = product->family->layouts[OPERAND_C](core, m, n);
    gdouble sum = operand_at(product, OPERAND_C, place);
    for (guint k = 0; k < core->k; k++)
      sum += a[m * core->k + k] * b[n * core->k + k];
    Value result = value_from_double(core->output, sum);
    if (node_scalar(product->operation->node) != core->output)
      result.u = value_to_bits(core->output, result);
    *element_of(product, product->operation, place) = result;
  }
  return TRUE;
}

gboolean machine_multiply(Machine *machine, const Operation *operation) {
  const TensorCore *core = tensor_core_find(operation->node->name);
  const Operation *block = operation->outer;
  Product product = {machine, operation, core, family_of(core),
                     .n_products =
                         operation->node->dtype.lanes / tensor_core_elements(core, OPERAND_C)};
  for (guint i = 0; i < block->n_active; i += core->threads) {
    guint last = i + core->threads - 1;
    product.first_thread = block->active[i];
    if (product.first_thread % core->threads != 0 || last >= block->n_active ||
        block->active[last] != product.first_thread + core->threads - 1)
      return machine_fault(machine, operation, product.first_thread,
                           "%s needs all %u threads of a warp", core->name, core->threads);
    for (product.product = 0; product.product < product.n_products; product.product++)
      if (!multiply(&product))
        return FALSE;
  }
  return TRUE;
}
