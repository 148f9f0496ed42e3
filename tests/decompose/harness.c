#include "tests/decompose/harness.h"

#include "backends/registry.h"
#include "backends/runtime/measure.h"
#include "tests/support/kernel.h"

Array *new_column(ScalarType type, gsize count) {
  return array_new(type, 1, &(gint64){(gint64)count}, NULL);
}

Array *run_expression(const char *expression, const char *options, const Array *x, const Array *y) {
  const Array *inputs[] = {x, y != NULL ? y : x};
  g_autofree char *kernel = g_strdup_printf(
      "x, y = Tensor.empty(%zu, dtype='%s'), Tensor.empty(%zu, dtype='%s')\n%s", x->count,
      scalar_name(x->type), x->count, scalar_name(inputs[1]->type), expression);
  g_autoptr(Compilation) compilation = test_compile(kernel, options);
  g_autoptr(GError) error = NULL;
  g_autoptr(Memory) memory = memory_new(compilation->program, compilation->recipe, &error);
  g_assert_no_error(error);
  for (guint slot = 0; slot < G_N_ELEMENTS(inputs); slot++)
    memcpy(memory_array(memory, slot)->data, inputs[slot]->data,
           x->count * scalar_size(inputs[slot]->type));
  backend_run_once(backend_find("llvm", NULL), compilation->program,
                   &(BuildOptions){.threads = 1, .trusted = TRUE}, memory, &error);
  g_assert_no_error(error);
  return memory_result(memory, compilation->program, NULL);
}

Value random_bits(GRand *random, ScalarType type) {
  guint64 bits = (guint64)g_rand_int(random) << 32 | g_rand_int(random);
  return value_from_bits(type, bits >> (64 - 8 * scalar_size(type)));
}
