#include "tests/frontend/run.h"

#include <math.h>

#include "backends/registry.h"
#include "backends/runtime/measure.h"

Array *run_kernel(const char *kernel, const char *options) {
  g_autoptr(Recipe) recipe = test_recipe(kernel, options);
  g_autoptr(GError) error = NULL;
  g_autoptr(Compilation) compilation = compile(recipe, NULL, &error);
  g_autoptr(Memory) memory = NULL;
  Array *result = NULL;
  if (compilation == NULL || !compilation_is_runnable(compilation, &error) ||
      (memory = memory_new(compilation->program, recipe, &error)) == NULL ||
      !backend_run_once(backend_find("interp", NULL), compilation->program,
                        &(BuildOptions){.trusted = TRUE}, memory, &error) ||
      (result = memory_result(memory, compilation->program, &error)) == NULL)
    g_error("%s\n%s", kernel, error->message);
  return result;
}

gdouble element_at(const Array *array, gsize position) {
  return value_to_double(array->type, value_load(array->type, array->data, position));
}

static gboolean is_close(gdouble got, gdouble wanted, gdouble tolerance, gdouble scale) {
  if (!isfinite(wanted))
    return isnan(wanted) ? isnan(got) : got == wanted;
  if (wanted == 0 && scale == 0)
    return got == 0 && !signbit(got) == !signbit(wanted);
  return fabs(got - wanted) <= tolerance * MAX(fabs(wanted), scale);
}

void assert_ends_with(const char *kernel, const Array *result, const char *expected,
                      gdouble tolerance, gdouble scale) {
  g_auto(GStrv) words = g_strsplit(expected, " ", -1);
  guint count = g_strv_length(words);
  g_assert_cmpuint(count, <=, result->count);
  for (guint i = 0; i < count; i++) {
    gsize position = result->count - count + i;
    gdouble got = element_at(result, position);
    if (!is_close(got, g_ascii_strtod(words[i], NULL),
                  scalar_is_float(result->type) ? tolerance : 0, scale))
      g_error("%s\nelement %zu is %.9g, not %s", kernel, position, got, words[i]);
  }
}
