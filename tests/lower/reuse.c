/* Intermediates that take over the memory of dead ones. */
#include "backends/registry.h"
#include "backends/runtime/measure.h"
#include "core/eval/evaluator.h"
#include "tests/lower/check.h"

/* Each step reads earlier values backwards, so it would go wrong in the memory of any of them. */
static char *draw_program(GRand *random) {
  GString *text = g_string_new("v0 = Tensor.empty(16384, dtype=dtypes.uint32)\n");
  gint steps = g_rand_int_range(random, 5, 10);
  for (gint i = 1; i <= steps; i++) {
    gint other = g_rand_int_range(random, MAX(i - 3, 0), i);
    if (g_rand_int_range(random, 0, 5) == 0)
      g_string_append_printf(text, "v%d[:9] = v%d[-9:] + 1\n", other, i - 1);
    g_string_append_printf(text, "v%d = (v%d.flip(0) * 3 + v%d.flip(0) + %d).contiguous()\n", i,
                           i - 1, other, i);
  }
  g_string_append_printf(text, "out = v%d + v%d\n", steps, g_rand_int_range(random, 0, steps));
  return g_string_free(text, FALSE);
}

/* A timed run shares memory, and one on a copy of every buffer does not. */
static void assert_sharing_changes_nothing(const Compilation *compilation) {
  const Program *program = compilation->program;
  const Backend *llvm = backend_find("llvm", NULL);
  g_autoptr(Memory) memory = memory_new(program, compilation->recipe, NULL);
  MeasureOptions options = {{2, TRUE}, 2, .keeps_buffers = TRUE};
  g_autoptr(Measurement) timed = measure(llvm, program, memory, &options, NULL);
  g_assert_true(timed != NULL && backend_run_once(llvm, program, &options.build, memory, NULL));
  const Array *apart = memory_array(memory, program->output);
  g_assert_cmpmem(timed->result->data, array_bytes(timed->result), apart->data, array_bytes(apart));
}

TEST("/lower/property/reused memory is dead") {
  g_autoptr(GRand) random = test_random();
  guint reuses = 0;
  for (guint round = 0; round < test_rounds(12); round++) {
    g_autofree char *kernel = draw_program(random);
    g_autoptr(Compilation) compilation = test_compile(kernel, "");
    assert_sharing_changes_nothing(compilation);
    reuses += test_count_firings(compilation->trace, "reuse_memory");
  }
  g_assert_cmpuint(reuses, >, test_rounds(12));
}

#define CHAIN \
  "x = Tensor.empty(16384)\nfor _ in range(8): x = (x.flip(0) + 1).contiguous()\nout = x * 2\n"

static guint count_arrays(const char *options) {
  g_autoptr(Compilation) compilation = test_compile(CHAIN, options);
  g_autoptr(Memory) inputs = memory_new(compilation->program, compilation->recipe, NULL);
  g_autoptr(Memory) memory = memory_copy_written(inputs, compilation->program);
  g_autoptr(GHashTable) arrays = g_hash_table_new(NULL, NULL);
  for (guint slot = 0; slot < compilation->program->buffers->len; slot++)
    g_hash_table_add(arrays, memory_array(memory, slot)->data);
  return g_hash_table_size(arrays);
}

TEST("/lower/memory/a chain takes turns in two intermediates") {
  g_assert_cmpuint(count_arrays(""), ==, 4);
  g_assert_cmpuint(count_arrays("--disable reuse_memory"), ==, 10);
}

TEST("/lower/memory/a rule cannot hand over memory that is still read") {
  g_autoptr(Recipe) recipe = test_recipe(CHAIN, "--disable reuse_memory");
  g_ptr_array_add(
      recipe->user_rules,
      text_file_new(
          "r.rules",
          "[memory]\ngreedy: ASSIGN(to, value := ADD(VIEW(ASSIGN(read, _, ...), ...), _)) => ASSIGN(to, value, read)\n"));
  g_autoptr(Compilation) compilation = test_compile_recipe(recipe);
  g_assert_cmpuint(test_count_firings(compilation->trace, "greedy"), >, 0);
  g_assert_false(program_shares_memory(compilation->program));
}
