/* What each option does, and what it says when it does not fit. */
#include "core/ir/arg.h"
#include "tests/lower/check.h"
#include "tests/support/sandbox.h"

#define SUM "Tensor.empty(6, 8).sum(1)"
#define PRODUCT "Tensor.empty(8, 6) @ Tensor.empty(6, 16)"

TEST("/lower/options/bad text is named") {
  assert_misfit(SUM, "--opt upcats:0:2", "did you mean 'upcast'");
  assert_misfit(SUM, "--opt upcast:0", "upcast:AXIS:AMOUNT");
  assert_misfit(SUM, "--opt upcast:0:-2", "whole numbers");
  assert_misfit(SUM, "--opt upcast:0:2:2", "upcast:AXIS:AMOUNT");
  assert_misfit(SUM, "--opt upcast:0:99999999999999999999", "whole numbers");
  assert_misfit(SUM, "--opt upcast:0:2,", "is not auto");
  assert_misfit(SUM, "--opt tc:metal_8x8x8_f32_f33", "did you mean");
}

TEST("/lower/options/a misfit says why") {
  assert_misfit(SUM, "--opt upcast:0:4", "4 does not divide the axis's size, 6");
  assert_misfit(SUM, "--opt upcast:1:2", "no output axis 1");
  assert_misfit(SUM, "--opt unroll:0:0,unroll:0:2", "no reduce axis 0");
  assert_misfit(SUM, "--opt local:0:2", "no work-groups");
  assert_misfit(SUM, "--target opencl --opt thread:0:2", "for CPU targets");
  assert_misfit(SUM, "--opt swap:0:1", "not loops of the same");
  assert_misfit(SUM, "--opt pack:0:0", "no sum of products");
  assert_misfit(SUM, "--opt tc", "no tensor cores");
  assert_misfit(PRODUCT, "--target metal --opt tc", "multiples of 8, 8 and 8");
  assert_misfit(PRODUCT, "--target intel --opt tc", "products of float32");
  assert_misfit(PRODUCT, "--opt swap:0:1,pack:1:1,upcast:0:4", "`pack` it later");
  assert_misfit("Tensor.empty(512) * 2", "--target opencl --opt local:0:0", "at most 256 threads");
  assert_misfit("Tensor.empty(8192) * 2", "--opt upcast:0:0", "more than 4096 lanes");
  assert_misfit("Tensor.empty(256, 256).sum(1)", "--target opencl --opt upcast:0:64,group:0:0",
                "local memory");
  assert_misfit("Tensor.empty(8)[:Variable('n', 1, 8)].sum()", "--opt unroll:0:2", "symbolic size");
  assert_misfit("a = Tensor.empty(7); a.assign(a + 1)", "--opt overlap:0:4", "reads its output");
  assert_misfit("Tensor.empty(4, 6).softmax(1)", "--opt upcast:1:2", "--opt N=LIST");
}

TEST("/lower/options/the kernel reports the options that changed it") {
  g_autoptr(Compilation) some = check_lowering(SUM, "--opt padto:0:3,upcast:0:1,unroll:0:4");
  g_assert_cmpstr(program_kernel(some->program, 0)->options, ==, "unroll:0:4");
  g_autoptr(Compilation) none = check_lowering(PRODUCT, "--opt swap:0:1,swap:1:0");
  g_assert_cmpstr(program_kernel(none->program, 0)->options, ==, "none");
}

static void assert_loop_counts(const char *kernel, const char *options, const char *expected) {
  g_autoptr(Compilation) compilation = check_lowering(kernel, options);
  g_autoptr(GPtrArray) loops = instructions_of(compilation, OP_RANGE);
  g_autoptr(GString) counts = g_string_new(NULL);
  for (guint i = 0; i < loops->len; i++)
    g_string_append_printf(counts, "%s%c%d", i > 0 ? " " : "",
                           axis_info(range_axis(nodes_at(loops, i)))->letter,
                           (int)nodes_at(loops, i)->src[0]->bounds.max);
  g_assert_cmpstr(counts->str, ==, expected);
}

TEST("/lower/options/each reshapes the loops as it says") {
  assert_loop_counts(PRODUCT, "--opt none", "L8 L16 R6");
  assert_loop_counts(PRODUCT, "--opt swap:0:1", "L16 L8 R6");
  assert_loop_counts(PRODUCT, "--opt upcast:1:4,unroll:0:2", "L8 L4 R3");
  assert_loop_counts(PRODUCT, "--opt split:1:8,swap:0:1", "L2 L8 L8 R6");
  assert_loop_counts(PRODUCT, "--opt merge:0", "L128 R6");
  assert_loop_counts(PRODUCT, "--opt thread:0:2", "L4 L16 R6");
  assert_loop_counts(PRODUCT, "--opt overlap:0:3", "L3 L3 L16 R6");
  assert_loop_counts(PRODUCT, "--opt peel:2:4", "L8 L16 R4 R2");
  assert_loop_counts(PRODUCT, "--opt padto:2:4,partial:0:4", "L8 L16 R2");
  assert_loop_counts(PRODUCT, "--opt upcast:1:8,swap:0:1,pack:1:1", "L2 L6 L8 R6");
  assert_loop_counts(PRODUCT, "--target opencl --opt local:1:4", "R6");
  assert_loop_counts("Tensor.empty(10).pad((2, 3))", "--opt peel:0:0", "L10 L2 L3");
}

TEST("/lower/options/a symbolic loop is split once it is padded") {
  for (guint n = 0; n <= 9; n += 3) {
    g_autofree char *options = g_strdup_printf("--opt padto:0:4,partial:0:4 --set n=%u", n);
    assert_lowers("Tensor.empty(9)[:Variable('n', 0, 9)].sum()", options);
  }
}

static void assert_auto_uses(const char *kernel, const char *target, const char *option) {
  g_autoptr(Compilation) compilation = test_compile(kernel, target);
  assert_contains(program_kernel(compilation->program, 0)->options, option);
}

TEST("/lower/options/auto picks by the kernel and the target") {
  const char *product = "Tensor.empty(100, 70) @ Tensor.empty(70, 150)";
  assert_auto_uses(product, "--target cpu-avx2", "pack:");
  assert_auto_uses(product, "--target cpu-neon", "thread:");
  assert_auto_uses(product, "--target opencl", "local:");
  assert_auto_uses("Tensor.empty(8, 1000).sum(1)", "--target cpu-avx512", "partial:");
  assert_auto_uses("Tensor.empty(8, 1000).sum(1)", "--target cuda", "group:");
  assert_auto_uses("Tensor.empty(1, 2, 96, 96).max_pool2d(3, stride=1, padding=1)",
                   "--target cpu-sse", "peel:");
}

TEST("/lower/options/auto is right on ragged products and convolutions") {
  static const char *const cpus[] = {"--target cpu-avx512", "--target cpu-avx2",
                                     "--target cpu-sse"};
  for (guint i = 0; i < G_N_ELEMENTS(cpus); i++) {
    compilation_free(check_program("Tensor.empty(53, 3) @ Tensor.empty(3, 37)", cpus[i]));
    compilation_free(check_program(
        "Tensor.empty(1, 1, 2, 13).conv2d(Tensor.empty(50, 1, 1, 3), padding=(0, 1))", cpus[i]));
  }
}

TEST("/lower/options/auto packs both operands if the left is transposed") {
  const char *product = "Tensor.empty(256, 211).T @ Tensor.empty(256, 101)";
  assert_auto_uses(product, "--target cpu-avx2", "pack:2:1,pack:1:0");
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_run(sandbox, 0, "echo '%s' | uopviz --run - --target cpu-sse --check --repeat 1",
              product);
  assert_contains(sandbox->out, "pack:2:1,pack:1:0");
}
