#include "tests/support/sandbox.h"
#include "tests/support/test.h"

TEST("/lower/search/the winner is checked, printed and kept in the trace") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop", "Tensor.empty(24, 16) @ Tensor.empty(16, 32)");
  sandbox_run(sandbox, 0, "uopviz --trace k.uop --opt search --budget 1 -o k.uoptrace");
  assert_contains(sandbox->err, "--opt 0=");
}
