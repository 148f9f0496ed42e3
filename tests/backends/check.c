/* --run --check: what it may claim, and what it allows a device. */
#include <math.h>

#include "core/eval/eval.h"
#include "tests/backends/support.h"
#include "tests/support/kernel.h"
#include "tests/support/sandbox.h"
#include "tests/tinygrad/pickler.h"

#define CHECK "uopviz --run k.uop --check --repeat 1"

static JsonObject *check_of(JsonObject *report) {
  return json_object_get_object_member(report, "check");
}

TEST("/backends/check/nothing-compared-is-no-agreement") {
  static const char *const cases[][2] = {
      {"out = Tensor([7, 9]) // Tensor([0, 0])\n", "undefined"},
      {"out = Tensor.empty(0, 4) + 1\n", "empty"},
      {"out = Tensor([-1.0, -2.0]).sqrt()\n", "NaN"},
      {"out = (Tensor.empty(4) - 5).log()\n", "NaN"},
      {"out = Tensor.empty(4).sin().bitcast(dtypes.int32)\n", "rounding"},
  };
  g_autoptr(Sandbox) sandbox = sandbox_new();
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    sandbox_write(sandbox, "k.uop", cases[i][0]);
    sandbox_run(sandbox, 4, CHECK " --json");
    g_autoptr(JsonObject) json = sandbox_json(sandbox);
    g_assert_true(json_object_get_null_member(check_of(json), "agrees"));
    assert_contains(json_object_get_string_member(check_of(json), "summary"), cases[i][1]);
  }
  sandbox_run(sandbox, 4, "CC=no-such-compiler " CHECK " --backend all");
  assert_contains(sandbox->out, "no element could be compared");
  g_assert_null(strstr(sandbox->out, "agrees"));
}

/* Each is NaN throughout on the usual inputs, whether or not the rule spoils it. */
TEST("/backends/check/other-inputs-replace-nans") {
  static const char *const kernels[] = {"out = Tensor.empty(4, 64).log().sum(1) * 7\n",
                                        "out = (Tensor.empty(8) - 1).sqrt() * 7\n"};
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "r.rules", "wrong: (x:float) * 7 => x * 9\n");
  for (guint i = 0; i < G_N_ELEMENTS(kernels); i++) {
    sandbox_write(sandbox, "k.uop", kernels[i]);
    sandbox_run(sandbox, 0, CHECK);
    assert_contains(sandbox->out, i == 0 ? "on positive inputs" : "on inputs of 1 or more");
    sandbox_run(sandbox, 1, CHECK " --rules r.rules");
    assert_contains(sandbox->out, "WRONG");
  }
}

TEST("/backends/check/given-inputs-are-kept") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "data.uop", "out = Tensor([-1.0, -2.0])\n");
  sandbox_write(sandbox, "k.uop", "a = Tensor.empty(2)\nout = a.sqrt()\n");
  sandbox_run(sandbox, 4,
              "uopviz --run data.uop --repeat 1 --save a.npy && " CHECK " --input a=a.npy");
}

TEST("/backends/check/a-number-for-a-nan-is-wrong") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop", "out = Tensor([-1.0, -2.0]).sqrt()\n");
  sandbox_write(sandbox, "r.rules", "wrong: x.sqrt() => x\n");
  sandbox_run(sandbox, 1, CHECK " --rules r.rules");
}

static void assert_checked_by_kernel(const char *backend) {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop",
                "a = Tensor.empty(320, 320); b = a @ a; c = b @ b; out = c @ c\n");
  sandbox_run(sandbox, 0, CHECK " --opt none --backend %s", backend);
  assert_contains(sandbox->out, "in 3 kernels taken one at a time");
}

TEST("/backends/opencl/a-deep-program-is-checked-by-kernel") {
  if (backend_or_skip("opencl") != NULL)
    assert_checked_by_kernel("opencl");
}

TEST("/backends/check/a-deep-program-is-checked-by-kernel") {
  assert_checked_by_kernel("llvm");
}

TEST("/backends/check/a-program-whose-error-has-no-bound-is-checked-by-kernel") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop",
                "x = Tensor.empty(8, 16)\n"
                "for _ in range(4): x = (x.layernorm() @ Tensor.empty(16, 16)).gelu()\n");
  sandbox_run(sandbox, 0, CHECK);
  assert_contains(sandbox->out, "kernels taken one at a time\n");
  sandbox_write(sandbox, "r.rules", "[render]\nwrong: x.sqrt() => x\n");
  sandbox_run(sandbox, 1, CHECK " --rules r.rules");
}

TEST("/backends/check/says-that-tinygrads-code-was-not-run") {
  g_autoptr(Script) script = script_new(NULL);
  int input = script_node(script, "DEFINE_GLOBAL", "ptr", "1", -1);
  int output = script_node(script, "DEFINE_GLOBAL", "ptr", "0", -1);
  int value = script_node(script, "LOAD", "int", NULL, input, -1);
  int store = script_node(script, "STORE", "void", NULL, output, value, -1);
  g_autoptr(GBytes) pickle =
      script_pickle(script, script_node(script, "SINK", "void", NULL, store, -1));
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write_bytes(sandbox, "t.pkl", pickle);
  sandbox_run(sandbox, 0, "uopviz --run t.pkl --check --repeat 1");
  assert_contains(sandbox->out, "uopviz's compilation, not tinygrad's: agrees");
  assert_contains(sandbox->out, "--bisect");
  sandbox_run(sandbox, 0, "uopviz --run t.pkl --check --repeat 1 --json");
  g_autoptr(JsonObject) json = sandbox_json(sandbox);
  assert_contains(json_object_get_string_member(json, "note"), "--bisect");
  sandbox_write(sandbox, "k.uop", "out = Tensor.empty(4) + 1\n");
  sandbox_run(sandbox, 0, CHECK);
  g_assert_null(strstr(sandbox->out, "tinygrad"));
}

/* A device's accuracy */

/* Whether `got` passes as the one float32 that `kernel` gives. */
static gboolean passes(const Accuracy *device, const char *kernel, float got) {
  g_autoptr(Compilation) compilation = test_compile(kernel, "");
  g_autoptr(Memory) inputs = seeded_memory(compilation->program);
  g_autoptr(Array) result = memory_result(inputs, compilation->program, NULL);
  *(float *)result->data = got;
  Agreement agreement;
  g_assert_true(eval_check_within((Errors){TRUE, .device = device}, compilation->program, inputs,
                                  result, &agreement, NULL, NULL));
  g_assert_false(agreement_is_empty(&agreement));
  return agreement.agrees;
}

static float ulps_above(float number, guint ulps) {
  for (guint i = 0; i < ulps; i++)
    number = nextafterf(number, INFINITY);
  return number;
}

TEST("/backends/check/a-device-gets-its-ulps-and-no-more") {
  static const Accuracy device = {.single_ulps = {[OP_FDIV] = 2.5F, [OP_SQRT] = 3, [OP_POW] = 16}};
  static const struct {
    const char *kernel;
    float exact;
    guint ulps;
  } cases[] = {
      {"out = Tensor([13.0]) / Tensor([7.0])\n", 13.0F / 7.0F, 3},
      {"out = Tensor([2.25]).sqrt()\n", 1.5F, 3},
      {"out = Tensor([1.0]) ** Tensor([0.3])\n", 1, 16},
      {"out = Tensor([1.0]) + Tensor([0.5])\n", 1.5F, 0},
  };
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    float furthest = ulps_above(cases[i].exact, cases[i].ulps);
    g_assert_true(passes(&device, cases[i].kernel, furthest));
    g_assert_false(passes(&device, cases[i].kernel, ulps_above(furthest, 1)));
    g_assert_cmpint(passes(NULL, cases[i].kernel, furthest), ==, cases[i].ulps == 0);
  }
}

TEST("/backends/check/a-device-may-flush-only-denormals") {
  static const Accuracy device = {.flushes_denormals = TRUE};
  static const char *const flushed[] = {
      "out = Tensor([1e-20]) * Tensor([1e-20])\n",     "out = Tensor([1e-40]) * Tensor([1e30])\n",
      "out = Tensor([1e-40, 1e-39, 1e-40]).sum()\n",   "out = Tensor([3e-38, -2.5e-38]).sum()\n",
      "out = (Tensor([1e-40]) > 0).where(5.0, 0.0)\n",
  };
  for (guint i = 0; i < G_N_ELEMENTS(flushed); i++) {
    g_assert_true(passes(&device, flushed[i], 0));
    g_assert_false(passes(NULL, flushed[i], 0));
  }
  g_assert_false(passes(&device, "out = Tensor([1e-20]) * Tensor([1e-17])\n", 0));
  g_assert_false(passes(&device, "out = Tensor([1e-40, 1e-36]).sum()\n", 0));
}

#ifdef MOCK_OPENCL
enum { LACKS_NOTHING = 0, LACKS_DENORMALS = 1 << 0, LACKS_ROUNDED_SQRT = 1 << 7 };

static void check_on_mock(int status, const char *kernel, int lacks, const char *options,
                          const char *prelude) {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop", kernel);
  sandbox_run(sandbox, status,
              "OPENCL_LAYERS='" MOCK_OPENCL
              "' MOCK_LACKS=%d MOCK_OPTIONS='%s' MOCK_PRELUDE='%s' " CHECK " --backend opencl",
              lacks, options, prelude);
}

/* The verdicts below are those for a device that is exact until the layer spoils it. */
static gboolean has_exact_device(void) {
  const Backend *opencl = backend_or_skip("opencl");
  if (opencl == NULL)
    return FALSE;
  Accuracy accuracy = opencl->accuracy();
  if (!accuracy.flushes_denormals && accuracy.single_ulps[OP_SQRT] == 0)
    return TRUE;
  g_test_skip("the OpenCL device is not exact to begin with");
  return FALSE;
}

TEST("/backends/opencl/flushing-is-wrong-unless-the-device-says-so") {
  static const char kernel[] = "out = Tensor.empty(16) * Tensor.empty(16) * 1e-38\n";
  if (!has_exact_device())
    return;
  check_on_mock(0, kernel, LACKS_DENORMALS, "-cl-denorms-are-zero", "\n");
  check_on_mock(1, kernel, LACKS_NOTHING, "-cl-denorms-are-zero", "\n");
}

#define SQRT_OFF_BY(ulps)                                                  \
  "float off(float x) { return as_float(as_int(sqrt(x)) + " #ulps "); }\n" \
  "#undef sqrt\n#define sqrt off\n"

TEST("/backends/opencl/sqrt-has-the-specifications-limit") {
  static const char kernel[] = "out = (Tensor.empty(16) + 2).sqrt()\n";
  if (!has_exact_device())
    return;
  check_on_mock(0, kernel, LACKS_ROUNDED_SQRT, "-w", SQRT_OFF_BY(3));
  check_on_mock(1, kernel, LACKS_ROUNDED_SQRT, "-w", SQRT_OFF_BY(4));
  check_on_mock(1, kernel, LACKS_NOTHING, "-w", SQRT_OFF_BY(3));
}
#endif
