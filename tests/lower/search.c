#include <string.h>

#include "core/compiler/lower/opt/neighbours.h"
#include "tests/lower/check.h"
#include "tests/support/sandbox.h"

#define PRODUCT "Tensor.empty(8, 4) @ Tensor.empty(4, 16)"

static gboolean has_list(GPtrArray *lists, const char *list) {
  return g_ptr_array_find_with_equal_func(lists, list, g_str_equal, NULL);
}

TEST("/lower/search/neighbours fit, differ by one step, and are offered once") {
  g_autoptr(Compilation) compilation = test_compile(PRODUCT, "--stop-after loops");
  const Program *program = compilation->program;
  Node *kernel = program_kernel(program, 0)->graph;
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) lists =
      options_neighbours(program->store, program->target, kernel, "upcast:1:4", seen);
  g_assert_true(has_list(lists, "upcast:1:8"));
  g_assert_true(has_list(lists, "upcast:1:4,unroll:0:2"));
  g_assert_true(has_list(lists, "none"));
  g_assert_false(has_list(lists, "upcast:1:3"));
  g_assert_false(has_list(lists, "upcast:1:4"));
  g_autoptr(GPtrArray) again =
      options_neighbours(program->store, program->target, kernel, "upcast:1:4", seen);
  g_assert_cmpuint(again->len, ==, 0);
}

TEST("/lower/search/the winner is printed, and the trace runs with it") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop", PRODUCT);
  sandbox_run(sandbox, 0, "uopviz --trace k.uop --opt search --budget 1 -o k.uoptrace");
  assert_contains(sandbox->err, "--opt 0=");
  const char *printed = strstr(sandbox->err, "--opt 0=") + strlen("--opt 0=");
  g_autofree char *winner = g_strndup(printed, strcspn(printed, " "));
  sandbox_run(sandbox, 0, "uopviz --run k.uoptrace --check --repeat 1 --json");
  g_autoptr(JsonObject) json = sandbox_json(sandbox);
  JsonObject *kernel =
      json_array_get_object_element(json_object_get_array_member(json, "kernels"), 0);
  g_assert_cmpstr(json_object_get_string_member(kernel, "options"), ==, winner);
}

TEST("/lower/search/a run lists the candidates") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop", PRODUCT);
  sandbox_run(sandbox, 0, "uopviz --run k.uop --opt search --budget 1 --repeat 1 --json");
  g_autoptr(JsonObject) json = sandbox_json(sandbox);
  JsonObject *ran = json_array_get_object_element(json_object_get_array_member(json, "kernels"), 0);
  JsonObject *searched =
      json_array_get_object_element(json_object_get_array_member(json, "search"), 0);
  g_assert_cmpstr(json_object_get_string_member(searched, "best"), ==,
                  json_object_get_string_member(ran, "options"));
  JsonArray *candidates = json_object_get_array_member(searched, "candidates");
  g_assert_true(
      json_object_get_boolean_member(json_array_get_object_element(candidates, 0), "correct"));
}

TEST("/lower/search/on a GPU, neighbours add staging and change its step") {
  g_autoptr(Compilation) compilation = test_compile(PRODUCT, "--target cuda --stop-after loops");
  const Program *program = compilation->program;
  Node *kernel = program_kernel(program, 0)->graph;
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) added =
      options_neighbours(program->store, program->target, kernel, "local:1:4", seen);
  g_assert_true(has_list(added, "local:1:4,stage:0:4"));
  g_autoptr(GPtrArray) changed =
      options_neighbours(program->store, program->target, kernel, "local:1:4,stage:0:4", seen);
  g_assert_true(has_list(changed, "local:1:4,stage:0:2"));
  g_assert_true(has_list(changed, "local:1:4,upcast:0:2,stage:0:4"));
}
