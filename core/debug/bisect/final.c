#include "core/debug/bisect/final.h"

#include "core/base/hash.h"
#include "core/eval/eval.h"

typedef struct {
  const Program *program;
  const Backend *backend;
  gpointer executable;
  Errors allowed;
  FinalFault fault;
  Counterexample *found;
} Run;

static gboolean is_unbound(const VariableInfo *variable, const Recipe *recipe) {
  return !variable->bound && !g_hash_table_contains(recipe->settings, variable->name);
}

static gboolean was_left_out(gpointer name, gpointer file, gpointer data) {
  return ((InputFile *)file)->npy == NULL;
}

/* The unbound variables at their top, somewhere between, or at their bottom. */
static Recipe *recipe_for_attempt(const Program *program, const Recipe *recipe, guint attempt) {
  Recipe *copy = recipe_copy(recipe);
  g_hash_table_foreach_remove(copy->inputs, was_left_out, NULL);
  for (guint i = 0; i < program->variables->len; i++) {
    const VariableInfo *variable = program->variables->pdata[i];
    Wide span = (Wide)variable->max - variable->min;
    Wide offsets[] = {span, hash_scramble(0, i) % (span + 1), 0};
    if (is_unbound(variable, recipe))
      g_hash_table_insert(
          copy->settings, g_strdup(variable->name),
          g_strdup_printf("%" G_GINT64_FORMAT, (gint64)(variable->min + offsets[attempt])));
  }
  return copy;
}

static guint count_attempts(const Program *program, const Recipe *recipe) {
  for (guint i = 0; i < program->variables->len; i++)
    if (is_unbound(program->variables->pdata[i], recipe))
      return 3;
  return 1;
}

static void record(Run *run, const Memory *inputs, FinalFault fault, Counterexample *found) {
  run->fault = fault;
  run->found = found;
  for (guint i = 0; i < inputs->n_variables; i++) {
    const VariableInfo *variable = run->program->variables->pdata[i];
    g_ptr_array_add(found->names, g_strdup(variable->name));
    g_ptr_array_add(found->values, g_strdup_printf("%" G_GINT64_FORMAT, inputs->variables[i]));
  }
}

static Counterexample *describe(const Agreement *agreement, const Program *program) {
  const BufferInfo *buffer = program_buffer(program, agreement->slot);
  Cell expected = cell_exact(buffer->type, agreement->expected),
       got = cell_exact(buffer->type, agreement->got);
  char *subject = g_strdup_printf(
      "%s[%zu]", agreement->slot == program->output ? "result" : buffer->name, agreement->worst);
  return counterexample_new(NULL, NULL, subject, cell_text(&expected), cell_text(&got));
}

/* Without its graph as written, a program is evaluated by its kernels. */
static FinalFault whose_fault(const Run *run, const Memory *inputs, const Array *result) {
  Program lowered = *run->program;
  lowered.graph = NULL;
  Agreement agreement;
  gboolean has_meaning =
      eval_check_within(run->allowed, &lowered, inputs, result, &agreement, NULL, NULL);
  return has_meaning && !agreement.agrees ? FINAL_BACKEND : FINAL_KERNELS;
}

static gboolean attempt(Run *run, const Recipe *recipe, GError **error) {
  g_autoptr(Memory) inputs = memory_new(run->program, recipe, error);
  if (inputs == NULL)
    return FALSE;
  g_autoptr(Memory) memory = memory_copy(inputs);
  gdouble milliseconds = 0;
  if (!run->backend->run(run->executable, memory, &milliseconds, error))
    return FALSE;
  g_autoptr(Array) result = memory_result(memory, run->program, error);
  Agreement agreement;
  if (result == NULL ||
      !eval_check_within(run->allowed, run->program, inputs, result, &agreement, NULL, error))
    return FALSE;
  gboolean is_too_deep = agreement.is_too_deep;
  if (is_too_deep &&
      !eval_check_by_kernel(run->allowed, run->program, inputs, memory, &agreement, error))
    return FALSE;
  if (!agreement.agrees)
    record(run, inputs, is_too_deep ? FINAL_KERNELS : whose_fault(run, inputs, result),
           describe(&agreement, run->program));
  else if (!agreement_is_empty(&agreement))
    run->fault = FINAL_RIGHT;
  return TRUE;
}

gboolean final_check(const Program *program, const Recipe *recipe, const Backend *backend,
                     const BuildOptions *options, Errors allowed, FinalFault *fault,
                     Counterexample **counterexample, GError **error) {
  Run run = {program, backend, .fault = FINAL_UNTOLD};
  if (!backend->check(program->target, error) ||
      (run.executable = backend->build(program, options, error)) == NULL)
    return FALSE;
  Accuracy accuracy;
  allowed.allowed = TRUE;
  run.allowed = errors_on_backend(allowed, backend, &accuracy);
  gboolean has_run = TRUE;
  for (guint i = 0; i < count_attempts(program, recipe) && has_run && run.found == NULL; i++) {
    g_autoptr(Recipe) settings = recipe_for_attempt(program, recipe, i);
    has_run = attempt(&run, settings, error);
  }
  backend->free(run.executable);
  *fault = run.fault;
  *counterexample = run.found;
  return has_run;
}
