#include "tests/support/oracle.h"

#include <string.h>

#include "backends/registry.h"
#include "backends/runtime/measure.h"
#include "core/base/error.h"
#include "core/compiler/pipeline/program_text.h"
#include "tests/support/reference.h"
#include "tests/support/test.h"

enum { MAX_POINTS = 16 };

/* Points */

static Wide count_values(const VariableInfo *variable, const Recipe *recipe, gint64 *least) {
  const char *setting = g_hash_table_lookup(recipe->settings, variable->name);
  *least = setting != NULL   ? g_ascii_strtoll(setting, NULL, 10)
           : variable->bound ? variable->value
                             : variable->min;
  return setting != NULL || variable->bound ? 1 : (Wide)variable->max - variable->min + 1;
}

static Wide sample_below(GRand *random, Wide count) {
  Wide anywhere = (Wide)((guint64)g_rand_int(random) << 32 | g_rand_int(random)) % count;
  gint choice = g_rand_int_range(random, 0, 6);
  return choice == 0 ? 0 : choice == 1 ? count - 1 : anywhere;
}

GPtrArray *variable_points(const Program *program, const Recipe *recipe, guint limit) {
  guint n_variables = program->variables->len;
  g_autofree gint64 *least = g_new(gint64, n_variables);
  g_autofree Wide *counts = g_new(Wide, n_variables);
  Wide total = 1;
  for (guint i = 0; i < n_variables; i++) {
    counts[i] = count_values(program->variables->pdata[i], recipe, &least[i]);
    total = MIN(total * counts[i], limit + 1);
  }
  g_autoptr(GRand) random = test_random();
  GPtrArray *points = g_ptr_array_new_with_free_func(g_free);
  for (guint number = 0; number < MIN(total, limit); number++) {
    gint64 *point = g_new(gint64, n_variables);
    Wide digits = number;
    for (guint i = 0; i < n_variables; digits /= counts[i++])
      point[i] = (gint64)(least[i] +
                          (total > limit ? sample_below(random, counts[i]) : digits % counts[i]));
    g_ptr_array_add(points, point);
  }
  return points;
}

char *point_describe(const Program *program, const gint64 *point) {
  GString *text = g_string_new(program->variables->len > 0 ? " at" : "");
  for (guint i = 0; i < program->variables->len; i++)
    g_string_append_printf(text, " %s=%" G_GINT64_FORMAT,
                           ((const VariableInfo *)program->variables->pdata[i])->name, point[i]);
  return g_string_free(text, FALSE);
}

static Memory *memory_at(const Compilation *compilation, const gint64 *point, GError **error) {
  const Program *program = compilation->program;
  g_autoptr(Recipe) recipe = recipe_copy(compilation->recipe);
  for (guint i = 0; i < program->variables->len; i++)
    g_hash_table_insert(recipe->settings,
                        g_strdup(((const VariableInfo *)program->variables->pdata[i])->name),
                        g_strdup_printf("%" G_GINT64_FORMAT, point[i]));
  return memory_new(program, recipe, error);
}

/* Compiling */

typedef struct {
  const Kernel *kernel;
  const char *pass;
  Node *graph;
} Boundary;

static void note_boundary(const Program *program, const Kernel *kernel, const char *pass,
                          Node *graph, gpointer data) {
  GArray *boundaries = data;
  gboolean changed = boundaries->len == 0 ||
                     g_array_index(boundaries, Boundary, boundaries->len - 1).graph != graph;
  if (kernel != NULL && changed)
    g_array_append_val(boundaries, ((Boundary){kernel, pass, graph}));
}

Lowered *lowered_new(const Recipe *recipe, GError **error) {
  g_autoptr(Lowered) lowered = g_new0(Lowered, 1);
  lowered->boundaries = g_array_new(FALSE, FALSE, sizeof(Boundary));
  CompileHooks hooks = {.keep_trace = TRUE, .on_pass = note_boundary, .data = lowered->boundaries};
  lowered->compilation = compile(recipe, &hooks, error);
  if (lowered->compilation == NULL)
    return NULL;
  if (lowered->compilation->failure == NULL)
    return g_steal_pointer(&lowered);
  g_propagate_error(error, g_error_copy(lowered->compilation->failure));
  return NULL;
}

void lowered_free(Lowered *lowered) {
  g_clear_pointer(&lowered->compilation, compilation_free);
  g_clear_pointer(&lowered->result, array_free);
  g_array_unref(lowered->boundaries);
  g_free(lowered);
}

/* Checking */

/* One program on one set of inputs. */
typedef struct {
  const Program *program;
  const Memory *inputs;
  Array *accepted; /* the last result that was right; most stages give the same bits again */
} Subject;

/* With `boundary`, the other kernels still run in their final form. */
static Array *evaluate(const Program *program, const Boundary *boundary, const Memory *inputs,
                       GError **error) {
  g_autoptr(Memory) memory = memory_copy(inputs);
  for (guint i = 0; i < program->kernels->len; i++) {
    const Kernel *kernel = program_kernel(program, i);
    Node *graph = boundary != NULL && kernel == boundary->kernel ? boundary->graph : kernel->graph;
    if (!eval_run(program, graph, memory, error))
      return NULL;
  }
  return memory_result(memory, program, error);
}

static Array *run_on(const char *backend, const Subject *subject, GError **error) {
  g_autoptr(Memory) memory = memory_copy(subject->inputs);
  BuildOptions options = {.threads = 2, .trusted = subject->program->graph != NULL};
  if (!backend_run_once(backend_find(backend, NULL), subject->program, &options, memory, error))
    return NULL;
  return memory_result(memory, subject->program, error);
}

/* Lowering replaces the kernels of IR text, so their reference is read again. */
static Array *evaluate_ir_text(const TextFile *file, const Memory *inputs, GError **error) {
  g_autoptr(Source) source = source_new(file->name, file->text);
  g_autoptr(GPtrArray) resume = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(Program) program = program_text_parse(source, resume, error);
  return program != NULL ? evaluate(program, NULL, inputs, error) : NULL;
}

static gboolean check_result(const Subject *subject, const Array *result, GError **error) {
  if (subject->accepted != NULL &&
      memcmp(result->data, subject->accepted->data, array_bytes(result)) == 0)
    return TRUE;
  if (subject->program->graph == NULL)
    return fail(error, ERROR_RUN, "the result is not the bits that the IR text gives");
  Agreement agreement = {0};
  return eval_check(subject->program, subject->inputs, result, &agreement, NULL, error) &&
         (agreement.agrees || fail(error, ERROR_RUN, "element %zu is %g, not %g", agreement.worst,
                                   value_to_double(result->type, agreement.got),
                                   value_to_double(result->type, agreement.expected)));
}

/* Takes `result`, which is NULL if `error` is set already. */
static gboolean accept_result(Subject *subject, const char *stage, Array *result, GError **error) {
  gboolean is_right = result != NULL && check_result(subject, result, error);
  g_prefix_error(error, "%s: ", stage);
  g_clear_pointer(&subject->accepted, array_free);
  subject->accepted = result;
  return is_right;
}

static gboolean check_stages(const Lowered *lowered, Subject *subject, gboolean each_pass,
                             GError **error) {
  const Program *program = subject->program;
  if (program->graph == NULL &&
      (subject->accepted =
           evaluate_ir_text(lowered->compilation->recipe->source, subject->inputs, error)) == NULL)
    return FALSE;
  for (guint i = 0; each_pass && i < lowered->boundaries->len; i++) {
    const Boundary *boundary = &g_array_index(lowered->boundaries, Boundary, i);
    if (!accept_result(subject, boundary->pass, evaluate(program, boundary, subject->inputs, error),
                       error))
      return FALSE;
  }
  if (!compilation_is_runnable(lowered->compilation, NULL))
    return accept_result(subject, "the last pass", evaluate(program, NULL, subject->inputs, error),
                         error);
  return (!g_str_equal(program->target->default_backend, "llvm") ||
          accept_result(subject, "llvm", run_on("llvm", subject, error), error)) &&
         accept_result(subject, "interp", run_on("interp", subject, error), error);
}

gboolean lowered_check(Lowered *lowered, gboolean each_pass, GError **error) {
  const Program *program = lowered->compilation->program;
  g_autoptr(GPtrArray) points = variable_points(program, lowered->compilation->recipe, MAX_POINTS);
  for (guint i = 0; i < points->len; i++) {
    g_autoptr(Memory) inputs = memory_at(lowered->compilation, points->pdata[i], error);
    Subject subject = {program, inputs};
    gboolean is_right = inputs != NULL && check_stages(lowered, &subject, each_pass, error);
    g_clear_pointer(&lowered->result, array_free);
    lowered->result = subject.accepted;
    if (!is_right) {
      g_autofree char *where = point_describe(program, points->pdata[i]);
      g_prefix_error(error, "wrong%s after ", where);
      return FALSE;
    }
  }
  return TRUE;
}
