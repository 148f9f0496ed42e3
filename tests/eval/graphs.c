#include "tests/eval/graphs.h"

#include "core/ir/text.h"
#include "tests/support/reference.h"

Bench bench_new(ScalarType type) {
  Program *program = program_new();
  for (guint slot = 0; slot < N_SLOTS; slot++)
    program_add_buffer(program, (const char *[]){"out", "a", "b"}[slot], BUFFER_INPUT, type, 1,
                       (gint64[]){SLOT_SIZE}, NULL);
  g_autoptr(Recipe) recipe = recipe_new();
  Memory *memory = memory_new(program, recipe, NULL);
  for (guint slot = 0; slot < N_SLOTS; slot++)
    for (guint i = 0; i < SLOT_SIZE; i++)
      value_store(type, memory_array(memory, slot)->data, i,
                  value_from_wide(type, slot == 0 ? -1 : (Wide)i + 1));
  return (Bench){program, memory};
}

void bench_clear(Bench *bench) {
  memory_free(bench->memory);
  program_free(bench->program);
}

Node *parse_graph(Store *store, const char *text) {
  g_autoptr(Source) source = source_new("graph", text);
  g_autoptr(GError) error = NULL;
  Node *root = ir_text_parse(store, source, (Span){0, source->length}, &error);
  g_assert_no_error(error);
  return root;
}

void assert_output(const char *text, const char *expected) {
  g_auto(Bench) bench = bench_new(TYPE_INT32);
  g_autoptr(GError) error = NULL;
  eval_run(bench.program, parse_graph(bench.program->store, text), bench.memory, &error);
  g_assert_no_error(error);
  g_auto(GStrv) numbers = g_strsplit(expected, " ", -1);
  g_autoptr(GString) got = g_string_new(NULL);
  for (guint i = 0; numbers[i] != NULL; i++)
    g_string_append_printf(got, "%s%d", i > 0 ? " " : "",
                           ((gint32 *)memory_array(bench.memory, 0)->data)[i]);
  g_assert_cmpstr(got->str, ==, expected);
}

void assert_run_fails(const char *text, const char *message) {
  g_auto(Bench) bench = bench_new(TYPE_INT32);
  g_autoptr(GError) error = NULL;
  g_assert_false(
      eval_run(bench.program, parse_graph(bench.program->store, text), bench.memory, &error));
  assert_contains(error->message, message);
}
