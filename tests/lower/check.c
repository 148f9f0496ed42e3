#include "tests/lower/check.h"

#include <string.h>

#include "backends/registry.h"
#include "backends/runtime/measure.h"
#include "core/base/error.h"
#include "core/eval/eval.h"

/* One kernel's graph after one pass. */
typedef struct {
  const Kernel *kernel;
  const char *pass;
  Node *graph;
} Boundary;

typedef struct {
  const Program *program;
  const Memory *inputs;
  const char *description;
  Array *accepted; /* the last result that was right; most stages give the same bits again */
} Subject;

static void note_boundary(const Program *program, const Kernel *kernel, const char *pass,
                          Node *graph, gpointer data) {
  GArray *boundaries = data;
  gboolean changed = boundaries->len == 0 ||
                     g_array_index(boundaries, Boundary, boundaries->len - 1).graph != graph;
  if (kernel != NULL && changed)
    g_array_append_val(boundaries, ((Boundary){kernel, pass, graph}));
}

static void assert_result(Subject *subject, const char *stage, const Memory *memory,
                          GError *failure) {
  g_autoptr(GError) error = failure;
  g_autoptr(Array) result = error == NULL ? memory_result(memory, subject->program, &error) : NULL;
  if (result != NULL && subject->accepted != NULL &&
      memcmp(result->data, subject->accepted->data, result->count * scalar_size(result->type)) == 0)
    return;
  Agreement agreement = {0};
  if (result != NULL)
    eval_check(subject->program, subject->inputs, result, &agreement, NULL, &error);
  if (error != NULL)
    g_error("%s\n%s: %s", subject->description, stage, error->message);
  if (!agreement.agrees)
    g_error("%s\n%s: element %zu is %g, not %g", subject->description, stage, agreement.worst,
            value_to_double(result->type, agreement.got),
            value_to_double(result->type, agreement.expected));
  g_clear_pointer(&subject->accepted, array_free);
  subject->accepted = g_steal_pointer(&result);
}

/* The other kernels run in their final form. */
static void check_boundary(Subject *subject, const Boundary *boundary) {
  g_autoptr(Memory) memory = memory_copy(subject->inputs);
  GError *error = NULL;
  for (guint i = 0; error == NULL && i < subject->program->kernels->len; i++) {
    const Kernel *kernel = program_kernel(subject->program, i);
    eval_run(subject->program, kernel == boundary->kernel ? boundary->graph : kernel->graph, memory,
             &error);
  }
  assert_result(subject, boundary->pass, memory, error);
}

static void check_backend(Subject *subject, const char *name) {
  g_autoptr(Memory) memory = memory_copy(subject->inputs);
  GError *error = NULL;
  BuildOptions options = {.threads = 2, .trusted = TRUE};
  backend_run_once(backend_find(name, NULL), subject->program, &options, memory, &error);
  assert_result(subject, name, memory, error);
}

static Compilation *check(const char *kernel, const char *options, gboolean each_pass) {
  g_autofree char *description = g_strdup_printf("%s\n%s", kernel, options);
  g_autoptr(Recipe) recipe = test_recipe(kernel, options);
  g_autoptr(GArray) boundaries = g_array_new(FALSE, FALSE, sizeof(Boundary));
  CompileHooks hooks = {.keep_trace = TRUE, .on_pass = note_boundary, .data = boundaries};
  g_autoptr(GError) error = NULL;
  Compilation *compilation = compile(recipe, &hooks, &error);
  g_autoptr(Memory) inputs = NULL;
  if (compilation == NULL || !compilation_is_runnable(compilation, &error) ||
      (inputs = memory_new(compilation->program, recipe, &error)) == NULL)
    g_error("%s\n%s", description, error->message);
  Subject subject = {compilation->program, inputs, description};
  for (guint i = 0; each_pass && i < boundaries->len; i++)
    check_boundary(&subject, &g_array_index(boundaries, Boundary, i));
  check_backend(&subject, "interp");
  if (g_str_equal(compilation->program->target->default_backend, "llvm"))
    check_backend(&subject, "llvm");
  array_free(subject.accepted);
  return compilation;
}

Compilation *check_lowering(const char *kernel, const char *options) {
  return check(kernel, options, TRUE);
}

Compilation *check_program(const char *kernel, const char *options) {
  return check(kernel, options, FALSE);
}

void assert_lowers(const char *kernel, const char *options) {
  compilation_free(check_lowering(kernel, options));
}

void assert_misfit(const char *kernel, const char *options, const char *reason) {
  g_autoptr(Recipe) recipe = test_recipe(kernel, options);
  g_autoptr(GError) error = NULL;
  g_autoptr(Compilation) compilation = compile(recipe, NULL, &error);
  g_assert_error(error, UOPVIZ_ERROR, ERROR_INPUT);
  assert_contains(error->message, reason);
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

guint count_instructions(const Compilation *compilation, Op op) {
  g_autoptr(GPtrArray) found = instructions_of(compilation, op);
  return found->len;
}
