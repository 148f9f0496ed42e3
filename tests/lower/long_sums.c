/* Sums that are too long for one running total. */
#include <math.h>

#include "backends/registry.h"
#include "backends/runtime/measure.h"
#include "tests/lower/check.h"

/* Fails unless every element of the result is the sum of `terms` tenths, to one part in 20,000. */
static void assert_sums_tenths(const char *kernel, const char *options, gdouble terms) {
  g_autofree char *text =
      g_strconcat("a = Tensor.full((2000003,), 0.1).contiguous()\n", kernel, NULL);
  g_autoptr(Recipe) recipe = test_recipe(text, options);
  g_autoptr(GError) error = NULL;
  g_autoptr(Compilation) compilation = compile(recipe, NULL, &error);
  g_assert_no_error(error);
  g_autoptr(Memory) memory = memory_new(compilation->program, recipe, &error);
  g_assert_no_error(error);
  backend_run_once(backend_find("llvm", NULL), compilation->program, &(BuildOptions){0}, memory,
                   &error);
  g_assert_no_error(error);
  g_autoptr(Array) result = memory_result(memory, compilation->program, NULL);
  g_assert_cmpuint(result->count, >, 0);
  for (gsize i = 0; i < result->count; i++) {
    gdouble got = value_to_double(result->type, value_load(result->type, result->data, i));
    if (!(fabs(got / (terms * 0.1) - 1) < 5e-5))
      g_error("%s\nwith %s gives %.9g", kernel, options, got);
  }
}

TEST("/lower/long sums/are accurate at every length") {
  static const char *const OPTIONS[] = {"--opt auto", "--opt none"};
  for (gsize i = 0; i < G_N_ELEMENTS(OPTIONS); i++) {
    assert_sums_tenths("a.sum()", OPTIONS[i], 2000003);
    assert_sums_tenths("a[:Variable('n', 0, 2000003).bind(1999999)].sum()", OPTIONS[i], 1999999);
    assert_sums_tenths("a[:2000000].reshape(25000, 80).sum(0)", OPTIONS[i], 25000);
    assert_sums_tenths("a[:2000000].reshape(1000, 2000)[:997, :1999].sum()", OPTIONS[i],
                       997 * 1999);
    assert_sums_tenths("a @ (a * 10)", OPTIONS[i], 2000003);
  }
  assert_sums_tenths("a.expand(5, -1).flatten()[:10000007].sum()", "--opt none", 10000007);
}
