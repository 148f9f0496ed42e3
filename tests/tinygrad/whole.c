/* Whole programs of tinygrad's, run by our compiler. */
#include "tests/support/sandbox.h"
#include "tests/support/test.h"
#include "tests/tinygrad/traces.h"

/* What tinygrad printed for the program of `steps`. */
#define TINYGRADS_RESULT "[2.0, 2, 2, 2, -12, -10, -8, -6, 60, 40, 24, 12, 2, 2, 2, 2]"

static Sandbox *sandbox_with_arrays(void) {
  Sandbox *sandbox = sandbox_new();
  sandbox_write(sandbox, "a.uop", "out = Tensor.arange(8).reshape(2, 4).float()\n");
  sandbox_write(sandbox, "right.uop", "out = Tensor(" TINYGRADS_RESULT ").reshape(4, 4) * 1\n");
  sandbox_run(sandbox, 0,
              "uopviz --run a.uop --repeat 1 --save a.npy && "
              "uopviz --run right.uop --repeat 1 --save right.npy");
  return sandbox;
}

TEST("/tinygrad/whole/schedules-variables-and-devices-give-tinygrads-result") {
  g_autoptr(Sandbox) sandbox = sandbox_with_arrays();
  const char *const names[] = {"steps-2026-08", "steps-0.12"};
  for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autofree char *path = recorded_path(names[i]);
    sandbox_run(sandbox, 0,
                "uopviz --run %s --repeat 2 --input buffer0=a.npy --save ours.npy && "
                "cmp ours.npy right.npy",
                path);
    assert_contains(sandbox->err, "the trace's 5 schedules");
    assert_contains(sandbox->err, "Its inputs are buffer0 (2, 4)");
  }
}

TEST("/tinygrad/whole/its-text-loads-again-with-its-names") {
  g_autoptr(Sandbox) sandbox = sandbox_with_arrays();
  g_autofree char *path = recorded_path("steps-2026-08");
  sandbox_run(sandbox, 0,
              "uopviz --emit uops --step 0 %s -o p.uop && "
              "uopviz --run p.uop --repeat 1 --input buffer0=a.npy --save ours.npy && "
              "cmp ours.npy right.npy && uopviz --emit loops --kernel 1 --step 0 p.uop",
              path);
  assert_contains(sandbox->out, "buffer0[R0");
}
