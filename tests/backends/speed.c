/* Why a kernel is slow. The machine may be busy, so nothing here depends on a time: each kernel has
 * one instruction that is plainly the slowest, and each limit is given. */
#include "backends/llvm/llvm.h"
#include "backends/roofline.h"
#include "core/compiler/pipeline/compile.h"
#include "tests/backends/support.h"
#include "tests/support/sandbox.h"

static Compilation *compile_text(const char *text, const char *options) {
  g_autoptr(Recipe) recipe = recipe_new();
  recipe_set_source(recipe, "k.uop", text);
  recipe->options = g_strdup(options);
  Compilation *compilation = compile(recipe, NULL, NULL);
  g_assert_true(compilation != NULL && compilation_is_runnable(compilation, NULL));
  return compilation;
}

static GPtrArray *sample(const Program *program, guint threads) {
  g_autoptr(Memory) inputs = seeded_memory(program);
  g_autoptr(GError) error = NULL;
  GPtrArray *heats = llvm_sample(program, inputs, &(BuildOptions){threads, TRUE}, &error);
  g_assert_no_error(error);
  return heats;
}

static gdouble share_of_op(const Heat *heat, const Kernel *kernel, Op op) {
  guint64 samples = 0;
  for (guint i = 0; i < heat->lines->len; i++) {
    const HeatLine *line = heat_line(heat, i);
    if (line->origin != NO_ORIGIN && kernel->graph->src[line->origin]->op == op)
      samples += line->samples;
  }
  g_assert_cmpuint(heat_total(heat), >, 30);
  return (gdouble)samples / (gdouble)heat_total(heat);
}

/* The first kernel's time is in the C library, and the second's in one instruction. */
TEST("/backends/samples/fall-on-the-slow-op-of-each-kernel") {
  g_autoptr(Compilation) compilation =
      compile_text("a = Tensor.empty(8, 2048, dtype=dtypes.float64)\n"
                   "b = (a * 1e9).sin().contiguous()\nout = (b + 2).sqrt()\n",
                   "thread:0:2");
  const Program *program = compilation->program;
  g_autoptr(GPtrArray) heats = sample(program, 2);
  g_assert_cmpuint(heats->len, ==, 2);
  g_assert_cmpfloat(share_of_op(heats->pdata[0], program_kernel(program, 0), OP_SIN), >, 0.5);
  g_assert_cmpfloat(share_of_op(heats->pdata[1], program_kernel(program, 1), OP_SQRT), >, 0.3);
  for (guint kernel = 0; kernel < heats->len; kernel++) {
    g_autoptr(Listing) listing = llvm_render_assembly(program, kernel, 1, NULL);
    g_autofree char *sampled = heat_text(heats->pdata[kernel]);
    g_assert_cmpstr(sampled, ==, listing->text->str);
  }
}

static guint count_spills(const char *options, Spill kind) {
  g_autoptr(Compilation) compilation =
      compile_text("out = Tensor.empty(8, 24) @ Tensor.empty(24, 128)\n", options);
  g_autoptr(Listing) listing = llvm_render_assembly(compilation->program, 0, 1, NULL);
  g_autoptr(Heat) heat = heat_new(listing);
  guint count = 0;
  for (guint i = 0; i < heat->lines->len; i++)
    count += heat_line(heat, i)->spill == kind;
  return count;
}

/* 1,024 running totals are twice what the widest registers hold. */
TEST("/backends/samples/a-tile-too-large-for-the-registers-spills") {
  g_assert_cmpuint(count_spills("upcast:1:128,upcast:0:8", SPILL_STORE), >=, 32);
  g_assert_cmpuint(count_spills("upcast:1:128,upcast:0:8", SPILL_RELOAD), >=, 32);
  g_assert_cmpuint(count_spills("upcast:1:4", SPILL_STORE), ==, 0);
}

static Heat *decode(const char *text) {
  g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
  return heat_decode(bytes);
}

TEST("/backends/samples/as-text") {
  static const char text[] = "0 -1 k:\n2 5 \tmov a, b # 8-byte Spill\n0 -1 \n7 0 \tret\n";
  g_autoptr(Heat) heat = decode(text);
  g_autoptr(GArray) ranking = heat_ranking(heat);
  g_assert_cmpmem(ranking->data, ranking->len * sizeof(guint), ((guint[]){3, 1}),
                  2 * sizeof(guint));
  g_assert_cmpint(heat_line(heat, 1)->spill, ==, SPILL_STORE);
  g_autoptr(GBytes) again = heat_encode(heat);
  g_assert_cmpmem(g_bytes_get_data(again, NULL), g_bytes_get_size(again), text, strlen(text));
  static const char *const broken[] = {"", "1", "1 2", "-1 0 a", "1 -2 a", "4294967296 0 a", "\n"};
  for (guint i = 0; i < G_N_ELEMENTS(broken); i++)
    g_assert_null(decode(broken[i]));
}

/* In 1 ms, a machine of 100 GFLOP/s and 10 GB/s does 1e8 flops or moves 1e7 bytes. */
TEST("/backends/roofline/the-nearer-limit") {
  Roofline copy = roofline_under(100, 10, &(Workload){1e6, 8e6, 1});
  g_assert_true(copy.by_memory);
  g_assert_cmpfloat_with_epsilon(copy.fraction, 0.8, 1e-9);
  Roofline product = roofline_under(100, 10, &(Workload){1e8, 8e6, 2});
  g_assert_false(product.by_memory);
  g_assert_cmpfloat_with_epsilon(product.fraction, 0.5, 1e-9);
}

/* As a user types it */

#define WHY_SLOW "XDG_CACHE_HOME=\"$PWD\" uopviz --run k.uop --why-slow --repeat 3 "

static Sandbox *sandbox_with_product(void) {
  Sandbox *sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop", "out = Tensor.empty(8, 24) @ Tensor.empty(24, 128)\n");
  return sandbox;
}

static JsonObject *first_of(JsonObject *json, const char *list) {
  return json_array_get_object_element(json_object_get_array_member(json, list), 0);
}

static gdouble peak_of_run(Sandbox *sandbox) {
  sandbox_run(sandbox, 0, WHY_SLOW "--threads 1 --opt upcast:1:128,upcast:0:8 --json");
  g_autoptr(JsonObject) json = sandbox_json(sandbox);
  JsonObject *kernel = first_of(json, "kernels");
  JsonObject *samples = json_object_get_object_member(kernel, "samples");
  g_assert_cmpint(json_object_get_int_member(samples, "spills"), >=, 32);
  g_assert_cmpint(json_object_get_int_member(kernel, "flops"), ==, 2 * 8 * 24 * 128);
  return json_object_get_double_member(json_object_get_object_member(kernel, "roofline"),
                                       "peak_gflops");
}

TEST("/backends/why-slow/limits-are-remembered") {
  g_autoptr(Sandbox) sandbox = sandbox_with_product();
  g_assert_cmpfloat(peak_of_run(sandbox), >, 0);
  sandbox_run(sandbox, 0, "sed -i 's/^\\(gflops[^=]*\\)=.*/\\1=123456;3;/' uopviz/limits.ini");
  g_assert_cmpfloat(peak_of_run(sandbox), ==, 123456);
  /* The kernel beats this one. */
  sandbox_run(sandbox, 0, "sed -i 's/^\\(gflops[^=]*\\)=.*/\\1=1e-9;3;/' uopviz/limits.ini");
  g_assert_cmpfloat(peak_of_run(sandbox), >, 1e-9);
}

TEST("/backends/why-slow/the-emulator-gives-counts") {
  g_autoptr(Sandbox) sandbox = sandbox_with_product();
  sandbox_run(sandbox, 0, WHY_SLOW "--backend interp --opt none");
  assert_contains(sandbox->out, "49152 flops");
  g_assert_null(strstr(sandbox->out, "GFLOP/s"));
  sandbox_run(sandbox, 0, WHY_SLOW "--backend interp --json");
  g_autoptr(JsonObject) json = sandbox_json(sandbox);
  g_assert_true(json_object_get_null_member(json, "gflops"));
  g_assert_true(json_object_get_null_member(first_of(json, "kernels"), "run_ms"));
  sandbox_run(sandbox, 2, WHY_SLOW "--backend all");
}

/* The rule moves every address a long way off. */
TEST("/backends/why-slow/a-wrong-rule-stays-in-its-buffers") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop", "out = Tensor.empty(16, 7).sum(1)\n");
  sandbox_write(sandbox, "r.rules", "far: (x:index) * 7 => x * 70000000\n");
  sandbox_run(sandbox, 1, WHY_SLOW "--rules r.rules --opt none --check");
  assert_contains(sandbox->out, "  samples  ");
}

TEST("/backends/options/axes-after-each-option") {
  g_autoptr(Sandbox) sandbox = sandbox_with_product();
  sandbox_run(sandbox, 0, "uopviz --list options k.uop --opt upcast:0:8,unroll:0:4 | tr -s ' '");
  assert_contains(sandbox->out, " at first output 0:8 1:128, reduce 2:24\n"
                                " upcast:0:8 output 0:128, reduce 1:24\n"
                                " unroll:0:4 output 0:128, reduce 1:6\n");
  sandbox_run(sandbox, 0, "uopviz --list options k.uop");
  assert_contains(sandbox->out, ", which auto chose\n");
}
