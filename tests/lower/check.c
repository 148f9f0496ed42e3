#include "tests/lower/check.h"

#include "tests/support/oracle.h"

static Compilation *check(const char *kernel, const char *options, gboolean each_pass) {
  g_autoptr(Recipe) recipe = test_recipe(kernel, options);
  g_autoptr(GError) error = NULL;
  g_autoptr(Lowered) lowered = lowered_new(recipe, &error);
  if (lowered == NULL || !compilation_is_runnable(lowered->compilation, &error) ||
      !lowered_check(lowered, each_pass, &error))
    g_error("%s\n%s\n%s", kernel, options, error->message);
  return g_steal_pointer(&lowered->compilation);
}

Compilation *check_program(const char *kernel, const char *options) {
  return check(kernel, options, FALSE);
}

void assert_lowers(const char *kernel, const char *options) {
  compilation_free(check(kernel, options, TRUE));
}

GPtrArray *instructions_of(const Compilation *compilation, Op op) {
  GPtrArray *found = g_ptr_array_new();
  for (guint kernel = 0; kernel < compilation->program->kernels->len; kernel++) {
    Node *linear = program_kernel(compilation->program, kernel)->graph;
    for (guint i = 0; i < linear->n_src; i++)
      if (linear->src[i]->op == op)
        g_ptr_array_add(found, node_key(linear->src[i]));
  }
  return found;
}
