#include "core/ir/tensor_core.h"
#include "tests/lower/check.h"

static char *product_for(const TensorCore *core, guint m, guint n, guint k) {
  const char *in = scalar_name(core->input);
  const char *out = scalar_name(core->output);
  return g_strdup_printf("a = Tensor.empty(%u, %u, dtype=dtypes.%s).cast(dtypes.%s)\n"
                         "b = Tensor.empty(%u, %u, dtype=dtypes.%s).cast(dtypes.%s)\n"
                         "out = (a.unsqueeze(1) * b.T.unsqueeze(0)).sum(2, dtype=dtypes.%s)",
                         m, k, in, out, k, n, in, out, out);
}

static void assert_uses_core(const char *kernel, const char *options, const char *name) {
  g_autoptr(Compilation) compilation = check_program(kernel, options);
  g_autoptr(GPtrArray) found = instructions_of(compilation, OP_WMMA);
  g_assert_cmpuint(found->len, ==, 1);
  g_assert_cmpstr(nodes_at(found, 0)->name, ==, name);
}

TEST("/lower/tensor cores/a product is right on every layout") {
  guint count = 0;
  const TensorCore *cores = tensor_cores(&count);
  for (const TensorCore *core = cores; core < cores + count; core++) {
    g_autofree char *kernel = product_for(core, core->m, core->n, 2 * core->k);
    g_autofree char *options = g_strdup_printf("--target %s --opt tc:%s", core->family, core->name);
    assert_uses_core(kernel, options, core->name);
  }
}

TEST("/lower/tensor cores/each layout reaches every element of its tile") {
  guint count = 0;
  const TensorCore *cores = tensor_cores(&count);
  for (const TensorCore *core = cores; core < cores + count; core++) {
    guint sizes[] = {core->m * core->k, core->k * core->n, core->m * core->n};
    for (WmmaOperand operand = OPERAND_A; operand < N_OPERANDS; operand++) {
      g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
      for (guint i = 0; i < core->threads * tensor_core_elements(core, operand); i++) {
        TilePosition at = tensor_core_position(core, operand, i % core->threads, i / core->threads);
        g_assert_true(at.m < core->m && at.n < core->n && at.k < core->k);
        g_hash_table_add(reached, GUINT_TO_POINTER((at.m * core->n + at.n) * core->k + at.k));
      }
      g_assert_cmpuint(g_hash_table_size(reached), ==, sizes[operand]);
    }
  }
}
