#include "backends/runtime/check.h"

#include "backends/runtime/measure.h"
#include "core/base/error.h"
#include "core/debug/judge/graphs.h"
#include "core/ir/build.h"

static const struct {
  gdouble least;
  const char *description;
} other_inputs[] = {{0, "positive inputs"}, {1, "inputs of 1 or more"}};

void check_clear(Check *check) {
  g_clear_pointer(&check->errors, array_free);
}

/* One run, and what its errors may be. */
typedef struct {
  const Backend *backend;
  const Program *program;
  BuildOptions options;
  Errors allowed;
} Runner;

static Comparison compare_schedule(const Program *program) {
  enum { SCHEDULE_WORK = 1000 * 1000 };
  g_autoptr(Meaning) written = meaning_new(build_sink(program->store, program->graph->src, 1));
  g_autoptr(Meaning) scheduled = meaning_new(build_sink(program->store, program->schedule->src, 1));
  g_ptr_array_add(written->names, g_strdup("result"));
  Judge judge = {program->store,        {PROMISE_REORDERED},         ERRORS_ALLOWED,
                 .work = SCHEDULE_WORK, .most_work = SCHEDULES_WORK, .program = program};
  return compare_graphs(&judge, written, scheduled, NULL);
}

static gboolean replace_agreement(Check *check, const Agreement *agreement) {
  g_clear_pointer(&check->errors, array_free);
  check->agreement = *agreement;
  return TRUE;
}

static gboolean have_one_result(const Program *program, const Memory *one, const Memory *other) {
  const Array *result = memory_array(one, program->output);
  return memcmp(result->data, memory_array(other, program->output)->data, array_bytes(result)) == 0;
}

/* A run that reused memory has lost its intermediates, so another keeps each in its own. If that is
 * right, so is the first, provided that their results are the same. */
static gboolean check_kernels(const Runner *runner, const Memory *inputs, const Memory *outputs,
                              Agreement *kernels, GError **error) {
  const Program *program = runner->program;
  if (!program_shares_memory(program))
    return eval_check_by_kernel(runner->allowed, program, inputs, outputs, kernels, error);
  g_autoptr(Memory) apart = memory_copy(inputs);
  return backend_run_once(runner->backend, program, &runner->options, apart, error) &&
         eval_check_by_kernel(runner->allowed, program, inputs, apart, kernels, error) &&
         (!kernels->agrees || have_one_result(program, outputs, apart) ||
          fail(error, ERROR_RUN, "its result changes when its intermediates share memory"));
}

/* What the whole has shown stays, if the kernels show nothing and it was not too much work. */
static gboolean compare_by_kernel(Check *check, const Runner *runner, const Memory *inputs,
                                  const Memory *outputs, GError **error) {
  gboolean is_last_resort = check->agreement.is_too_deep;
  Agreement kernels;
  if (!check_kernels(runner, inputs, outputs, &kernels, error))
    return FALSE;
  if (!kernels.agrees)
    return replace_agreement(check, &kernels);
  if (agreement_is_empty(&kernels))
    return !is_last_resort || replace_agreement(check, &kernels);
  /* Kernels that each keep to the schedule are right only if the schedule is. */
  g_auto(Comparison) schedule = compare_schedule(runner->program);
  if (schedule.judgement == JUDGED_RIGHT)
    return replace_agreement(check, &kernels);
  return (schedule.judgement == JUDGED_UNDECIDED && !is_last_resort) ||
         fail(error, ERROR_RUN, "its kernels agree with its schedule, but that %s%s; see --bisect",
              schedule.reason != NULL ? "could not be checked: " : "differs from what was written",
              schedule.reason != NULL ? schedule.reason : "");
}

static gboolean compare(Check *check, const Runner *runner, const Memory *inputs,
                        const Memory *outputs, GError **error) {
  Agreement *whole = &check->agreement;
  g_autoptr(Array) result = memory_result(outputs, runner->program, error);
  if (result == NULL || !eval_check_within(runner->allowed, runner->program, inputs, result, whole,
                                           &check->errors, error))
    return FALSE;
  return !whole->agrees || !(whole->is_too_deep || whole->is_too_loose) ||
         compare_by_kernel(check, runner, inputs, outputs, error);
}

static gboolean run_and_compare(Check *check, const Runner *runner, const Memory *inputs,
                                GError **error) {
  g_autoptr(Memory) outputs = memory_copy(inputs);
  return backend_run_once(runner->backend, runner->program, &runner->options, outputs, error) &&
         compare(check, runner, inputs, outputs, error);
}

gboolean check_result(Check *check, const Backend *backend, const Program *program,
                      const Recipe *recipe, const BuildOptions *options, const Memory *inputs,
                      const Memory *outputs, GError **error) {
  *check = (Check){0};
  Accuracy accuracy;
  Runner runner = {backend, program, *options,
                   errors_on_backend(ERRORS_ALLOWED, backend, &accuracy)};
  runner.options.value_log = NULL;
  if (!compare(check, &runner, inputs, outputs, error))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS(other_inputs) && agreement_is_empty(&check->agreement); i++) {
    g_autoptr(Memory) others = memory_copy(inputs);
    if (!memory_make_positive(others, program, recipe, other_inputs[i].least))
      break;
    Check again = {.other_inputs = other_inputs[i].description};
    if (!run_and_compare(&again, &runner, others, error)) {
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
