/* Schedules of generated programs. */
#include "tests/frontend/run.h"
#include "tests/support/test.h"

/* Inlined, each step would double the kernel. The result is the last row of Pascal's triangle. */
TEST("/frontend/schedule/stencil") {
  g_autoptr(GString) kernel = g_string_new("x = Tensor([1]).long()\n");
  for (guint step = 0; step < 40; step++)
    g_string_append(kernel, "x = x.pad((1, 0)) + x.pad((0, 1))\n");
  g_autoptr(Array) result = run_kernel(kernel->str, "--opt none");
  assert_ends_with("stencil", result, "91390 9880 780 40 1", 0, 1);
  g_assert_cmpfloat(element_at(result, 20), ==, 137846528820.0);
}

/* Random programs of assignments, against the same steps on plain arrays. */

enum { N_NAMES = 4, N_BUFFERS = 2, LENGTH = 3 };

static void add_step(GRand *random, GString *kernel, gint64 values[N_NAMES][LENGTH]) {
  guint target = (guint)g_rand_int_range(random, 0, N_NAMES);
  guint a = (guint)g_rand_int_range(random, 0, N_NAMES);
  guint b = (guint)g_rand_int_range(random, 0, N_NAMES);
  guint form = (guint)g_rand_int_range(random, 0, 3);
  static const char *const FORMS[] = {"", ".flip(0)", ".sum()"};
  g_string_append_printf(kernel, "x%u%s(x%u * 2 + x%u%s)\n", target,
                         target < N_BUFFERS ? ".assign" : " = ", a, b, FORMS[form]);
  gint64 result[LENGTH];
  for (guint i = 0; i < LENGTH; i++)
    result[i] = values[a][i] * 2 + (form == 2 ? values[b][0] + values[b][1] + values[b][2]
                                              : values[b][form == 1 ? LENGTH - 1 - i : i]);
  memcpy(values[target], result, sizeof result);
}

TEST("/frontend/schedule/assignments") {
  g_autoptr(GRand) random = test_random();
  for (guint round = 0; round < test_rounds(60); round++) {
    gint64 values[N_NAMES][LENGTH] = {{1, 2, 3}, {5, 7, 11}, {-1, -2, -3}, {11, 7, 5}};
    g_autoptr(GString) kernel = g_string_new(
        "x0 = Tensor([1, 2, 3]); x1 = Tensor([5, 7, 11]); x2 = -x0; x3 = x1.flip(0) * 1\n");
    for (gint step = g_rand_int_range(random, 1, 8); step > 0; step--)
      add_step(random, kernel, values);
    g_autoptr(Array) result =
        run_kernel(g_string_append(kernel, "x0.stack(x1, x2, x3)")->str, "--opt none");
    for (guint i = 0; i < N_NAMES * LENGTH; i++) {
      guint name = i / LENGTH;
      if (element_at(result, i) != (gdouble)values[name][i % LENGTH])
        g_error("%s\nelement %u is %g", kernel->str, i, element_at(result, i));
    }
  }
}
