/* --run and --emit, as a user types them. */
#include "core/ir/tensor_core.h"
#include "tests/backends/support.h"
#include "tests/support/sandbox.h"

#define MATMUL "a = Tensor.empty(8, 12)\nb = Tensor.empty(12, 16)\nout = a @ b\n"

static Sandbox *sandbox_with(const char *kernel) {
  Sandbox *sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop", kernel);
  return sandbox;
}

TEST("/backends/run/figures") {
  g_autoptr(Sandbox) sandbox = sandbox_with(MATMUL);
  sandbox_run(sandbox, 0, "uopviz --run k.uop --opt none --repeat 3 --threads 2 --check --json");
  g_autoptr(JsonObject) json = sandbox_json(sandbox);
  g_assert_cmpint(json_object_get_int_member(json, "flops"), ==, 2 * 8 * 12 * 16);
  g_assert_cmpint(json_object_get_int_member(json, "bytes"), ==, 4 * (8 * 12 + 12 * 16 + 8 * 16));
  g_assert_cmpint(json_object_get_int_member(json, "traffic"), ==, 4 * (2 * 8 * 12 * 16 + 8 * 16));
  g_assert_cmpint(json_object_get_int_member(json, "repeats"), ==, 3);
  g_assert_cmpint(json_object_get_int_member(json, "threads"), ==, 2);
  g_assert_true(
      json_object_get_boolean_member(json_object_get_object_member(json, "check"), "agrees"));
}

TEST("/backends/run/symbolic-costs") {
  g_autoptr(Sandbox) sandbox =
      sandbox_with("n = Variable(\"n\", 1, 100)\nout = Tensor.empty(100)[:n].sum()\n");
  sandbox_run(sandbox, 0, "uopviz --emit linear k.uop --opt none | grep '^# flops'");
  g_assert_cmpstr(sandbox->out, ==, "# flops: CAST(n)\n");
  sandbox_run(sandbox, 0, "uopviz --run k.uop --opt none --set n=37 --json");
  g_autoptr(JsonObject) json = sandbox_json(sandbox);
  g_assert_cmpint(json_object_get_int_member(json, "flops"), ==, 37);
  g_assert_cmpint(json_object_get_int_member(json, "bytes"), ==, 4 * 37 + 4);
}

TEST("/backends/run/all-finds-a-wrong-result") {
  g_autoptr(Sandbox) sandbox = sandbox_with("out = Tensor.empty(4) * 7\n");
  sandbox_write(sandbox, "r.rules", "wrong: x * 7 => x * 9\n");
  sandbox_run(
      sandbox, 1,
      "CC=no-such-compiler uopviz --run k.uop --rules r.rules --backend all --repeat 1 --json");
  g_autoptr(JsonObject) json = sandbox_json(sandbox);
  JsonArray *rows = json_object_get_array_member(json, "backends");
  g_assert_cmpuint(json_array_get_length(rows), ==, 5);
  for (guint i = 0; i < 2; i++) {
    g_assert_true(json_object_get_null_member(json_array_get_object_element(rows, i), "error"));
    g_assert_false(
        json_object_get_boolean_member(json_array_get_object_element(rows, i), "agrees"));
  }
  assert_contains(json_object_get_string_member(json_array_get_object_element(rows, 2), "error"),
                  "no-such-compiler was not found; install");
}

/* The rule moves every address a long way off. */
TEST("/backends/run/a-wrong-rule-stays-in-its-buffers") {
  g_autoptr(Sandbox) sandbox = sandbox_with("out = Tensor.empty(16, 7).sum(1)\n");
  sandbox_write(sandbox, "r.rules", "far: (x:index) * 7 => x * 70000000\n");
  sandbox_run(sandbox, 1, "uopviz --run k.uop --rules r.rules --opt none --check --repeat 1");
  assert_contains(sandbox->out, "WRONG");
  sandbox_run(sandbox, 3, "uopviz --run k.uop --rules r.rules --opt none --backend interp");
  assert_contains(sandbox->err, "out of bounds");
}

/* Too long for LLVM's optimising code generator. Each step is one to one, so none can go unnoticed.
 */
TEST("/backends/run/a-long-chain") {
  g_autoptr(GString) kernel = g_string_new("a = Tensor.empty(4, dtype=dtypes.int32)\nb = a\n");
  for (guint i = 0; i < 2500; i++)
    g_string_append(kernel, "b = (b * 3) ^ a\n");
  g_autoptr(Sandbox) sandbox = sandbox_with(kernel->str);
  sandbox_run(sandbox, 0, "uopviz --run k.uop --repeat 1 --check");
  assert_contains(sandbox->out, "agrees");
}

TEST("/backends/run/refusals") {
  g_autoptr(Sandbox) sandbox = sandbox_with(MATMUL);
  sandbox_run(sandbox, 2, "uopviz --run k.uop --backend llvm --target metal");
  assert_contains(sandbox->err, "--backend interp");
  sandbox_run(sandbox, 2, "uopviz --emit ptx k.uop --target cpu");
  assert_contains(sandbox->err, "--target cuda");
  sandbox_run(sandbox, 2, "uopviz --emit c k.uop --kernel 1");
  assert_contains(sandbox->err, "no kernel 1");
  sandbox_run(sandbox, 3, "CC=false uopviz --run k.uop --backend c");
  assert_contains(sandbox->err, "false failed");
}

#define RUN_ON_MOCK                    \
  "LD_LIBRARY_PATH='" MOCK_CUDA_FOLDER \
  "'${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} uopviz --run k.uop --backend cuda --repeat 1"

TEST("/backends/cuda/launches-through-the-driver") {
  g_autoptr(Sandbox) sandbox = sandbox_with(
      "target cuda; buffer \"out\" literal int32 (8) 9 9 9 9 9 9 9 9; output 0 (8)\n"
      "variable \"n\" 0 99999; kernel \"k\"\n"
      "%out = DEFINE_GLOBAL : global<int32> slot=0 size=8; %c = CONST : int32 32\n"
      "%n = DEFINE_VAR : int32 name=\"n\" min=0 max=99999\n"
      "%g = SPECIAL(%n) : int32 axis=global dim=1; %l = SPECIAL(%c) : int32 axis=local dim=2\n"
      "%put = STORE(%out, %n) : void; %all = LINEAR(%out, %c, %n, %g, %l, %put) : void\n");
  sandbox_run(sandbox, 0, RUN_ON_MOCK " --set n=5");
  assert_contains(sandbox->out, "[1, 5, 1, 1, 1, 32, 5, 9]");
  assert_contains(sandbox->out, "1.5 ms");
  sandbox_run(sandbox, 3, RUN_ON_MOCK " --set n=13");
  assert_contains(sandbox->err, "kernel 0: CUDA could not run it: an illegal memory access");
  sandbox_run(sandbox, 2, RUN_ON_MOCK " --set n=70000");
  assert_contains(sandbox->err, "65535");
}

/* The inputs are first rounded to FP8, so that they have no bits for the TF32 core to drop. */
TEST("/backends/tensor-cores/products-are-right/cuda") {
  guint count = 0;
  const TensorCore *cores = tensor_cores(&count);
  for (const TensorCore *core = cores; core < cores + count; core++) {
    if (!g_str_equal(core->family, "cuda") || backend_or_skip("cuda") == NULL)
      continue;
    const char *input = scalar_name(core->input);
    g_autofree char *kernel =
        g_strdup_printf("a = Tensor.empty(64, 128, dtype=dtypes.fp8e5m2).cast(dtypes.%s)\n"
                        "b = Tensor.empty(128, 32, dtype=dtypes.fp8e5m2).cast(dtypes.%s)\n"
                        "out = a.matmul(b, dtype=dtypes.%s)\n",
                        input, input, scalar_name(core->output));
    g_autoptr(Sandbox) sandbox = sandbox_with(kernel);
    sandbox_run(sandbox, 0, "uopviz --run k.uop --backend cuda --opt tc:%s --repeat 1 --check",
                core->name);
    assert_contains(sandbox->out, "agrees");
  }
}
