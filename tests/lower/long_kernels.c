/* Kernels so long that LLVM gets them in parts. */
#include "backends/llvm/llvm.h"
#include "tests/lower/check.h"

static void assert_right_in_parts(const char *kernel, const char *options) {
  g_autoptr(Compilation) compilation = check_program(kernel, options);
  g_autoptr(Listing) listing = llvm_render_assembly(compilation->program, 0, 1, NULL);
  g_assert_nonnull(strstr(listing->text->str, ".part"));
}

TEST("/lower/long kernels/a chain passes its value from part to part") {
  assert_right_in_parts("x = y = Tensor.empty(24, dtype=dtypes.uint32)\n"
                        "for i in range(1100): x = (x * x + y) ^ (x >> 3)\nout = x\n",
                        "--target cpu-avx2 --opt upcast:0:8,thread:0:3");
}

TEST("/lower/long kernels/totals stay in order around a long loop") {
  assert_right_in_parts("out = Tensor.empty(36, 3) @ Tensor.empty(3, 72)\n",
                        "--target cpu-sse --scalarize --opt upcast:1:36,upcast:0:36");
}

TEST("/lower/long kernels/gates and a symbolic size reach every part") {
  assert_right_in_parts("n = Variable('n', 1, 1500).bind(1497)\n"
                        "out = Tensor.empty(2, 1500)[:, :n].pad((2, 1)) * 3 + 1\n",
                        "--target cpu-sse --scalarize --opt padto:1:1503,upcast:1:1503");
}

TEST("/lower/long kernels/a store waits for the loads of its element") {
  assert_right_in_parts("a = Tensor.empty(1500); out = a.assign(a * a + 1)\n",
                        "--target cpu-sse --scalarize --opt upcast:0:0");
}
