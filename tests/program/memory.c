#include "core/program/memory.h"

#include "core/base/error.h"
#include "core/ir/build.h"
#include "tests/support/test.h"

static Program *program_with_input(ScalarType type, gint64 rows, gint64 columns) {
  Program *program = program_new();
  program_add_buffer(program, "weights", BUFFER_INPUT, type, 2, (gint64[]){rows, columns}, NULL);
  return program;
}

static void give(Recipe *recipe, const char *name, guint rank, const gint64 *shape,
                 const gdouble *numbers) {
  g_autoptr(Array) array = array_new(TYPE_FLOAT64, rank, shape, NULL);
  memcpy(array->data, numbers, array_bytes(array));
  g_autoptr(GBytes) file = npy_encode(array);
  recipe_set_input(recipe, name, "w.npy", file);
}

static void assert_refused(const Program *program, const Recipe *recipe, const char *cause) {
  g_autoptr(GError) error = NULL;
  g_assert_null(memory_new(program, recipe, &error));
  g_assert_error(error, UOPVIZ_ERROR, ERROR_INPUT);
  assert_contains(error->message, cause);
}

static gboolean same_data(const Array *a, const Array *b) {
  return memcmp(a->data, b->data, array_bytes(a)) == 0;
}

TEST("/program/memory/seeded-by-seed-and-name") {
  g_autoptr(Program) program = program_with_input(TYPE_FLOAT32, 100, 100);
  g_autoptr(Program) longer = program_new();
  program_add_buffer(longer, "bias", BUFFER_INPUT, TYPE_FLOAT32, 1, (gint64[]){10000}, NULL);
  program_add_buffer(longer, "weights", BUFFER_INPUT, TYPE_FLOAT32, 1, (gint64[]){10000}, NULL);
  g_autoptr(Recipe) recipe = recipe_new();
  g_autoptr(Memory) first = memory_new(program, recipe, NULL);
  g_autoptr(Memory) moved = memory_new(longer, recipe, NULL);
  recipe->seed++;
  g_autoptr(Memory) reseeded = memory_new(program, recipe, NULL);
  g_assert_true(same_data(memory_array(first, 0), memory_array(moved, 1)));
  g_assert_false(same_data(memory_array(first, 0), memory_array(moved, 0)));
  g_assert_false(same_data(memory_array(first, 0), memory_array(reseeded, 0)));

  guint quarters[4] = {0};
  for (guint i = 0; i < 10000; i++) {
    float x = ((float *)memory_array(first, 0)->data)[i];
    g_assert_true(x >= -1 && x < 1);
    quarters[(guint)((x + 1.0) * 2)]++;
  }
  for (guint i = 0; i < 4; i++)
    g_assert_cmpfloat_with_epsilon(quarters[i], 2500, 200);
}

/* A saved trace reruns on these, so they must never change. */
TEST("/program/memory/the-stream-is-fixed") {
  g_autoptr(Program) program = program_with_input(TYPE_UINT8, 1, 4);
  g_autoptr(Recipe) recipe = recipe_new();
  recipe->seed = 7;
  g_autoptr(Memory) memory = memory_new(program, recipe, NULL);
  g_assert_cmpmem(memory_array(memory, 0)->data, 4, "\x96\x05\xad\x1a", 4);
}

TEST("/program/memory/converts-what-is-exact") {
  g_autoptr(Program) program = program_with_input(TYPE_INT8, 1, 3);
  g_autoptr(Recipe) recipe = recipe_new();
  give(recipe, "weights", 1, (gint64[]){3}, (gdouble[]){-128, 0, 127});
  g_autoptr(Memory) memory = memory_new(program, recipe, NULL);
  g_assert_cmpmem(memory_array(memory, 0)->data, 3, "\x80\0\x7f", 3);
  give(recipe, "weights", 1, (gint64[]){3}, (gdouble[]){1, 128, 3});
  assert_refused(program, recipe, "w.npy: as the input 'weights', element 1 is 128");
  give(recipe, "weights", 1, (gint64[]){3}, (gdouble[]){1, 2, 0.5});
  assert_refused(program, recipe, "element 2 is 0.5, which int8 cannot hold");
}

TEST("/program/memory/misfit-inputs") {
  g_autoptr(Program) program = program_with_input(TYPE_FLOAT32, 2, 3);
  g_autoptr(Recipe) recipe = recipe_new();
  give(recipe, "weights", 2, (gint64[]){3, 2}, (gdouble[6]){0});
  assert_refused(program, recipe,
                 "w.npy: its shape is (3, 2), but the input 'weights' has the shape (2, 3)");
  recipe_set_input(recipe, "weights", "w.npy", NULL);
  assert_refused(program, recipe, "--input weights=w.npy");
  give(recipe, "wieghts", 2, (gint64[]){2, 3}, (gdouble[6]){0});
  assert_refused(program, recipe, "did you mean 'weights'");
}

TEST("/program/memory/too-large") {
  g_autoptr(Recipe) recipe = recipe_new();
  g_autoptr(Program) one = program_with_input(TYPE_FLOAT32, G_MAXINT64, G_MAXINT64);
  assert_refused(one, recipe, "too large");
  g_autoptr(Program) many = program_new();
  for (guint i = 0; i < 20; i++)
    program_add_buffer(many, "t", BUFFER_RESULT, TYPE_UINT8, 1, (gint64[]){1 << 30}, NULL);
  assert_refused(many, recipe, "20480 MiB");
}

TEST("/program/memory/variables-size-the-result") {
  g_autoptr(Program) program = program_with_input(TYPE_INT32, 4, 6);
  program_add_variable(program, "n", 1, 5);
  Node *n = build_variable(program->store, "n", TYPE_INDEX, 1, 5);
  program->output_shape =
      (Shape){2, {{4}, {.node = build_binary_int(program->store, OP_ADD, n, 1)}}};
  g_autoptr(Recipe) recipe = recipe_new();
  assert_refused(program, recipe, "--set n=");
  g_hash_table_insert(recipe->settings, g_strdup("n"), g_strdup("6"));
  assert_refused(program, recipe, "from 1 to 5, not 6");
  g_hash_table_insert(recipe->settings, g_strdup("n"), g_strdup("2"));
  g_autoptr(Memory) memory = memory_new(program, recipe, NULL);
  g_autoptr(Array) result = memory_result(memory, program, NULL);
  g_assert_cmpint(result->shape[1], ==, 3);
  g_assert_cmpmem(result->data, array_bytes(result), memory_array(memory, 0)->data, 48);
  g_hash_table_insert(recipe->settings, g_strdup("m"), g_strdup("2"));
  assert_refused(program, recipe, "no variable named 'm'");
}

TEST("/program/memory/a-file-at-the-size-in-use") {
  g_autoptr(Program) program = program_with_input(TYPE_UINT8, 2, 3);
  program_add_variable(program, "n", 1, 3);
  g_autoptr(Recipe) recipe = recipe_new();
  g_hash_table_insert(recipe->settings, g_strdup("n"), g_strdup("2"));
  give(recipe, "weights", 2, (gint64[]){2, 2}, (gdouble[]){1, 2, 3, 4});
  g_autoptr(Memory) memory = memory_new(program, recipe, NULL);
  g_assert_cmpmem(memory_array(memory, 0)->data, 6, "\1\2\0\3\4\0", 6);
  g_hash_table_insert(recipe->settings, g_strdup("n"), g_strdup("1"));
  assert_refused(program, recipe, "its shape is (2, 2)");
}
