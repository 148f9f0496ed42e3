/* Products whose tiles are staged in local memory: on devices, under bisect, and what they save. */
#include "backends/emulator/emulator.h"
#include "tests/backends/support.h"
#include "tests/support/kernel.h"
#include "tests/support/sandbox.h"

#define SQUARE "Tensor.empty(64, 32) @ Tensor.empty(32, 64)"
#define RAGGED "Tensor.empty(2, 77, 30).transpose(1, 2) @ Tensor.empty(2, 250, 77).transpose(1, 2)"
#define CONVOLUTION \
  "Tensor.empty(2, 3, 23, 23).conv2d(Tensor.empty(60, 3, 3, 3), stride=2, padding=1).relu()"
/* 4×4 outputs for each of 8×8 threads. */
#define TILED "upcast:1:4,local:1:8,upcast:0:4,local:0:8"

static void assert_auto_stages_rightly(const char *backend, const char *kernel) {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop", kernel);
  sandbox_run(sandbox, 0, "uopviz --run k.uop --backend %s --repeat 1 --check", backend);
  assert_contains(sandbox->out, "stage:");
  assert_contains(sandbox->out, "agrees");
}

TEST("/backends/staging/products-are-right/opencl") {
  if (backend_or_skip("opencl") == NULL)
    return;
  assert_auto_stages_rightly("opencl", RAGGED);
  assert_auto_stages_rightly("opencl", CONVOLUTION);
}

/* The last three get the larger tiles. */
TEST("/backends/staging/products-are-right/cuda") {
  static const char *const kernels[] = {
      RAGGED,
      CONVOLUTION,
      "Tensor.empty(512, 512) @ Tensor.empty(512, 512)",
      "Tensor.empty(1000, 777) @ Tensor.empty(777, 515)",
      "Tensor.empty(2048, 512) @ Tensor.empty(512, 2048)",
  };
  for (guint i = 0; i < G_N_ELEMENTS(kernels) && backend_or_skip("cuda") != NULL; i++)
    assert_auto_stages_rightly("cuda", kernels[i]);
}

TEST("/backends/staging/the-largest-tile-assembles-without-spills") {
  if (!has_program_or_skip("ptxas"))
    return;
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop", "Tensor.empty(2048, 512) @ Tensor.empty(512, 2048)");
  sandbox_run(sandbox, 0, "uopviz --emit ptx k.uop > k.ptx && ptxas -v -arch sm_90 k.ptx");
  assert_contains(sandbox->err, "0 bytes stack frame, 0 bytes spill stores");
  /* Eight rows of 128 floats for each factor, and a gap after those that are transposed. */
  g_autofree char *tiles = g_strdup_printf("%d bytes smem", 4 * 8 * (128 + 4 + 128));
  assert_contains(sandbox->err, tiles);
}

TEST("/backends/staging/glsl-compiles") {
  if (!has_program_or_skip("glslangValidator"))
    return;
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop", CONVOLUTION);
  sandbox_run(sandbox, 0, "uopviz --emit glsl k.uop | tee k.comp && glslangValidator -V k.comp");
  assert_contains(sandbox->out, "shared float");
}

/* Loads */

static GlobalReads reads_of(const char *kernel, const char *list) {
  g_autofree char *options = g_strconcat("--target cuda --opt ", list, NULL);
  g_autoptr(Compilation) compilation = test_compile(kernel, options);
  g_autoptr(Memory) memory = seeded_memory(compilation->program);
  GlobalReads reads;
  g_autoptr(GError) error = NULL;
  emulator_count_reads(compilation->program, memory, &reads, &error);
  g_assert_no_error(error);
  return reads;
}

/* A factor is read once for each tile that the other factor's axis is cut into. */
TEST("/backends/staging/saves-the-loads-that-threads-share") {
  enum { FACTOR = 64 * 32 };
  g_assert_cmpuint(reads_of(SQUARE, TILED).elements, ==, 2 * FACTOR * (64 / 4));
  GlobalReads staged = reads_of(SQUARE, TILED ",stage:0:16");
  g_assert_cmpuint(staged.elements, ==, 2 * FACTOR * (64 / 32));
  g_assert_cmpuint(staged.loads, ==, staged.elements / 4);
}

TEST("/backends/staging/padding-and-idle-threads-read-nothing") {
  GlobalReads reads = reads_of("Tensor.empty(50, 7) @ Tensor.empty(7, 70)",
                               "padto:0:32,padto:1:32,padto:2:3," TILED ",stage:0:3");
  g_assert_cmpuint(reads.elements, ==, 50 * 7 * 3 + 7 * 70 * 2);
}

/* Bisect */

static Sandbox *bisect(const char *kernel, const char *rules, int status) {
  Sandbox *sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop", kernel);
  sandbox_write(sandbox, "r.rules", rules);
  sandbox_run(sandbox, status,
              "uopviz --bisect k.uop --rules r.rules --target cuda --backend interp "
              "--opt local:1:4,local:0:2,stage:0:4");
  return sandbox;
}

#define SMALL "Tensor.empty(4, 8) @ Tensor.empty(8, 8)"
/* Too large to emulate, or to evaluate whole. */
#define LARGE "Tensor.empty(512, 64) @ Tensor.empty(64, 512)"

TEST("/backends/staging/bisect-clears-it") {
  g_autoptr(Sandbox) sandbox = bisect(SMALL, "", 0);
  g_assert_true(g_regex_match_simple("^clean:.*\n(\\d+) of \\1 firings were judged", sandbox->out,
                                     G_REGEX_DOTALL, 0));
}

#define FIRST_BARRIER "mine: BARRIER(tile := AFTER, others := ...) => GROUP(tile, *others)"
#define SECOND_BARRIER "mine: BARRIER(copy := STORE|GROUP, others := ...) => GROUP(copy, *others)"
#define TILE_INDEX \
  "mine: LOAD(INDEX(tile := AFTER(DEFINE_LOCAL, _), row + column)) => LOAD(INDEX(tile, row))"

TEST("/backends/staging/bisect-blames-a-missing-barrier-or-a-wrong-index") {
  static const struct {
    const char *kernel, *rules;
  } faults[] = {
      {SMALL, "[expander]\n" FIRST_BARRIER},      {LARGE, "[control_flow]\n" FIRST_BARRIER},
      {SMALL, "[control_flow]\n" SECOND_BARRIER}, {LARGE, "[expander]\n" SECOND_BARRIER},
      {LARGE, "[expander]\n" TILE_INDEX},
  };
  for (guint i = 0; i < G_N_ELEMENTS(faults); i++) {
    g_autoptr(Sandbox) sandbox = bisect(faults[i].kernel, faults[i].rules, 1);
    assert_contains(sandbox->out, "rule mine");
  }
}

TEST("/backends/staging/the-emulator-reports-a-missing-barrier") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop", SQUARE);
  sandbox_write(sandbox, "r.rules", "[control_flow]\n" FIRST_BARRIER);
  sandbox_run(sandbox, 3,
              "uopviz --run k.uop --rules r.rules --target metal --opt " TILED ",stage:0:16");
  assert_contains(sandbox->err, "no barrier between them");
}
