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

static void assert_uses_core(const char *kernel, const char *options, const char *name,
                             guint products) {
  g_autoptr(Compilation) compilation = check_program(kernel, options);
  g_autoptr(GPtrArray) found = instructions_of(compilation, OP_WMMA);
  g_assert_cmpuint(found->len, ==, products);
  g_assert_cmpstr(nodes_at(found, 0)->name, ==, name);
}

TEST("/lower/tensor cores/a product is right on every layout") {
  guint count = 0;
  const TensorCore *cores = tensor_cores(&count);
  for (const TensorCore *core = cores; core < cores + count; core++) {
    g_autofree char *kernel = product_for(core, core->m, core->n, 2 * core->k);
    g_autofree char *options = g_strdup_printf("--target %s --opt tc:%s", core->family, core->name);
    assert_uses_core(kernel, options, core->name, 1);
  }
}

TEST("/lower/tensor cores/every pass boundary has the product's meaning") {
  assert_lowers("Tensor.empty(8, 16) @ Tensor.empty(16, 16)", "--target metal --opt tc,upcast:0:2");
  assert_lowers("Tensor.empty(16, 2) @ Tensor.empty(2, 16)", "--target apple-amx --opt tc");
  assert_lowers("Tensor.empty(16, 8) @ Tensor.empty(8, 8)",
                "--target cuda --opt tc:cuda_16x8x8_tf32_f32");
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

#define HALF_PRODUCT(m, k, n)                                                  \
  "Tensor.empty(" #m ", " #k ", dtype=dtypes.half) @ Tensor.empty(" #k ", " #n \
  ", dtype=dtypes.half)"

TEST("/lower/tensor cores/auto takes one, but not one that rounds its inputs") {
  assert_uses_core(HALF_PRODUCT(16, 32, 16), "--target cuda", "cuda_16x8x16_f16_f32", 1);
  assert_uses_core(HALF_PRODUCT(16, 8, 16), "--target cuda", "cuda_16x8x8_f16_f32", 1);
  g_autoptr(Compilation) exact =
      test_compile("Tensor.empty(16, 16) @ Tensor.empty(16, 16)", "--target cuda");
  g_assert_cmpuint(count_instructions(exact, OP_WMMA), ==, 0);
}

TEST("/lower/tensor cores/other options combine with one") {
  assert_uses_core(HALF_PRODUCT(16, 32, 32),
                   "--target metal --opt tc,upcast:0:2,local:0:2,unroll:0:2", "metal_8x8x8_f16_f32",
                   4);
  assert_uses_core(HALF_PRODUCT(16, 32, 8), "--target cuda --opt tc,group:0:2",
                   "cuda_16x8x16_f16_f32", 1);
  assert_uses_core(HALF_PRODUCT(13, 9, 17),
                   "--target amd-rdna3 --opt padto:0:16,padto:1:16,padto:2:16,tc",
                   "rdna3_16x16x16_f16_f32", 1);
  assert_uses_core("Tensor.empty(1, 8, 4, 10).conv2d(Tensor.empty(8, 8, 3, 3))",
                   "--target metal --opt tc", "metal_8x8x8_f32_f32", 1);
}

TEST("/lower/tensor cores/the running total is the accumulator") {
  g_autoptr(Compilation) compilation = check_lowering("Tensor.empty(8, 64) @ Tensor.empty(64, 8)",
                                                      "--target metal --opt tc,unroll:0:2");
  g_autoptr(GPtrArray) sums = instructions_of(compilation, OP_ADD);
  for (guint i = 0; i < sums->len; i++)
    g_assert_false(scalar_is_float(node_scalar(nodes_at(sums, i))));
}
