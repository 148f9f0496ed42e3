#include "tests/backends/support.h"

#include "core/compiler/pipeline/program_text.h"
#include "core/ir/verify.h"

enum { LAST_CONSTANT = 16 };

static char *with_linear(const char *target, const char *text) {
  GString *whole = g_string_new(NULL);
  const char *nodes = strchr(text, '%');
  g_string_printf(whole, "target %s\n%.*s\nkernel \"test\"\n", target, (int)(nodes - text), text);
  for (guint i = 0; i <= LAST_CONSTANT; i++)
    g_string_append_printf(whole, "%%%u = CONST : int32 %u\n", i, i);
  g_auto(GStrv) lines = g_strsplit_set(g_string_append(whole, nodes)->str, ";\n", -1);
  const char *separator = "\n%linear = LINEAR(";
  for (guint i = 0; lines[i] != NULL; i++)
    if (g_strstrip(lines[i])[0] == '%') {
      g_string_append_len(g_string_append(whole, separator), lines[i],
                          (gssize)strcspn(lines[i], " "));
      separator = ", ";
    }
  return g_string_free(g_string_append(whole, ") : void\n"), FALSE);
}

Program *linear_program(const char *target, const char *text) {
  g_autofree char *whole = with_linear(target, text);
  g_autoptr(Source) source = source_new("test", whole);
  g_autoptr(GPtrArray) resume = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GError) error = NULL;
  Program *program = program_text_parse(source, resume, &error);
  g_assert_no_error(error);
  verify_graph(program_kernel(program, 0)->graph, STAGE_PROGRAM, &error);
  g_assert_no_error(error);
  return program;
}

Memory *seeded_memory(const Program *program) {
  g_autoptr(Recipe) recipe = recipe_new();
  g_autoptr(GError) error = NULL;
  Memory *memory = memory_new(program, recipe, &error);
  g_assert_no_error(error);
  return memory;
}

const Backend *backend_or_skip(const char *name) {
  const Backend *backend = backend_find(name, NULL);
  g_autoptr(GError) error = NULL;
  if (backend->check(target_find(backend->default_target, NULL), &error))
    return backend;
  g_test_skip(error->message);
  return NULL;
}

gboolean has_program_or_skip(const char *name) {
  g_autofree char *path = g_find_program_in_path(name);
  if (path == NULL)
    g_test_skip_printf("%s is not installed", name);
  return path != NULL;
}

void run_in_place(const Backend *backend, const Program *program, Memory *memory,
                  gboolean trusted) {
  g_autoptr(GError) error = NULL;
  backend_run_once(backend, program, &(BuildOptions){.threads = 3, .trusted = trusted}, memory,
                   &error);
  g_assert_no_error(error);
}

char *run_to_text(const Backend *backend, const Program *program, gboolean trusted) {
  g_autoptr(Memory) memory = seeded_memory(program);
  run_in_place(backend, program, memory, trusted);
  g_autoptr(Array) result = memory_result(memory, program, NULL);
  GString *text = g_string_new(NULL);
  for (gsize i = 0; i < result->count; i++)
    value_append(g_string_append(text, i > 0 ? " " : ""), result->type,
                 value_load(result->type, result->data, i));
  return g_string_free(text, FALSE);
}

void assert_linear_gives(const Backend *backend, const char *text, const char *expected) {
  g_autoptr(Program) program = linear_program(backend->default_target, text);
  g_autofree char *result = run_to_text(backend, program, TRUE);
  g_assert_cmpstr(result, ==, expected);
}
