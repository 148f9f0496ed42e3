/* A product too large for the emulator, which the cases of tests/cases run on. */
#include "tests/lower/check.h"
#include "tests/support/sandbox.h"

TEST("/lower/options/auto packs both operands if the left is transposed") {
  const char *product = "Tensor.empty(256, 211).T @ Tensor.empty(256, 101)";
  g_autoptr(Compilation) compilation = test_compile(product, "--target cpu-avx2");
  assert_contains(program_kernel(compilation->program, 0)->options, "pack:2:1,pack:1:0");
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_run(sandbox, 0, "echo '%s' | uopviz --run - --target cpu-sse --check --repeat 1",
              product);
  assert_contains(sandbox->out, "pack:2:1,pack:1:0");
}
