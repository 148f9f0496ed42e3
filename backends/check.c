#include "backends/check.h"

#include "backends/measure.h"

static const struct {
  gdouble least;
  const char *description;
} other_inputs[] = {{0, "positive inputs"}, {1, "inputs of 1 or more"}};

void check_clear(Check *check) {
  g_clear_pointer(&check->errors, array_free);
}

static gboolean compare(Check *check, const Backend *backend, const Program *program,
                        const Memory *inputs, const Array *result, GError **error) {
  Accuracy accuracy = backend->accuracy != NULL ? backend->accuracy() : (Accuracy){0};
  return eval_check_on(backend->accuracy != NULL ? &accuracy : NULL, program, inputs, result,
                       &check->agreement, &check->errors, error);
}

static gboolean run_and_compare(Check *check, const Backend *backend, const Program *program,
                                const BuildOptions *options, const Memory *inputs, GError **error) {
  g_autoptr(Memory) memory = memory_copy(inputs);
  BuildOptions unlisted = *options;
  unlisted.value_log = NULL;
  if (!backend_run_once(backend, program, &unlisted, memory, error))
    return FALSE;
  g_autoptr(Array) result = memory_result(memory, program, error);
  return result != NULL && compare(check, backend, program, inputs, result, error);
}

gboolean check_result(Check *check, const Backend *backend, const Program *program,
                      const Recipe *recipe, const BuildOptions *options, const Memory *inputs,
                      const Array *result, GError **error) {
  *check = (Check){0};
  if (!compare(check, backend, program, inputs, result, error))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS(other_inputs) && agreement_is_empty(&check->agreement); i++) {
    g_autoptr(Memory) others = memory_copy(inputs);
    if (!memory_make_positive(others, program, recipe, other_inputs[i].least))
      break;
    Check again = {.other_inputs = other_inputs[i].description};
    if (!run_and_compare(&again, backend, program, options, others, error)) {
      g_prefix_error(error, "on %s: ", again.other_inputs);
      return FALSE;
    }
    gboolean is_better = !agreement_is_empty(&again.agreement);
    check_clear(is_better ? check : &again);
    if (is_better)
      *check = again;
  }
  return TRUE;
}
