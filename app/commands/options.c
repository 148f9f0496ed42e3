/* What can be chosen for a program, and what is: each kernel's axes and options, the variables and
 * the inputs. */
#include "app/commands/results/options.h"
#include "app/commands/command.h"
#include "app/commands/kernel_graphs.h"
#include "core/compiler/lower/opt/plan.h"
#include "core/ir/text.h"
#include "core/program/array.h"

/* As in "output 0:64 1:16, reduce 2:32". */
static char *describe_axes(const OptionStep *step) {
  GString *out = g_string_new(NULL);
  for (guint i = 0; i < step->axes.len; i++) {
    const KernelAxis *axis = &step->axes.items[i];
    if (axis->reduce_axis == 0)
      g_string_append(out, i > 0 ? ", reduce" : "reduce");
    else if (i == 0)
      g_string_append(out, "output");
    gboolean is_plain = strchr(axis->size, ' ') == NULL;
    g_string_append_printf(out, is_plain ? " %u:%s" : " %u:(%s)", axis->axis, axis->size);
  }
  return g_string_free(g_string_append(out, out->len == 0 ? "no axes" : ""), FALSE);
}

static char *describe_size(Node *range) {
  Node *count = range->src[0];
  while (count->op == OP_CAST)
    count = count->src[0];
  return node_describe(count);
}

static void add_step(Report *report, KernelOptions *kernel, const char *option, const Nest *nest) {
  OptionStep *step = REPORT_ADD(report, kernel->steps, OptionStep, option);
  for (guint i = 0; i < nest->axes->len; i++) {
    g_autofree char *size = describe_size(nest_axis(nest, i));
    REPORT_ADD(report, step->axes, KernelAxis, i,
               i < nest->n_outputs ? G_MAXUINT32 : i - nest->n_outputs, size);
  }
  g_autofree char *summary = describe_axes(step);
  step->summary = report_keep(report, summary);
  g_string_append_printf(report->text, "  %-18s %s\n", option != NULL ? option : "at first",
                         summary);
}

static void add_steps(Report *report, KernelOptions *kernel, const Program *program, Node *graph,
                      const char *list) {
  g_autoptr(Plan) plan = plan_start(program->store, program->target, graph);
  add_step(report, kernel, NULL, plan->nest);
  g_autoptr(GArray) options = nest_is_plain(plan->nest) ? options_parse(list, NULL) : NULL;
  for (guint i = 0; options != NULL && i < options->len; i++) {
    if (!plan_add(plan, g_array_index(options, Option, i), NULL))
      break;
    g_autoptr(GString) name = g_string_new(NULL);
    option_append(name, &g_array_index(options, Option, i));
    add_step(report, kernel, name->str, plan->nest);
  }
}

static const char *asked_of(const Recipe *recipe, guint kernel) {
  g_autofree char *number = g_strdup_printf("%u", kernel);
  const char *own = g_hash_table_lookup(recipe->kernel_options, number);
  return own != NULL ? own : recipe->options != NULL ? recipe->options : "auto";
}

static void add_kernels(Report *report, const Compilation *compilation, const GPtrArray *graphs) {
  OptionsResult *result = report->result;
  const Program *program = compilation->program;
  for (guint number = 0; number < program->kernels->len; number++) {
    const Kernel *lowered = program_kernel(program, number);
    gboolean failed = compilation->failure != NULL && lowered->graph->op != OP_LINEAR;
    KernelOptions *kernel =
        REPORT_ADD(report, result->kernels, KernelOptions, number, lowered->name,
                   asked_of(compilation->recipe, number), failed ? NULL : lowered->options);
    g_string_append_printf(
        report->text, "kernel %u %s, --opt %s%s\n", number, kernel->name,
        kernel->options != NULL ? kernel->options : kernel->asked,
        kernel->options != NULL && g_str_equal(kernel->asked, "auto") ? ", which auto chose" : "");
    if (number < graphs->len && graphs->pdata[number] != NULL && lowered->options != NULL)
      add_steps(report, kernel, program, graphs->pdata[number], lowered->options);
  }
}

static void add_variables(Report *report, const Program *program, const Recipe *recipe) {
  OptionsResult *result = report->result;
  for (guint i = 0; i < program->variables->len; i++) {
    const VariableInfo *variable = program->variables->pdata[i];
    g_autofree char *own =
        g_strdup_printf("%" G_GINT64_FORMAT, variable->bound ? variable->value : variable->min);
    const char *value = g_hash_table_lookup(recipe->settings, variable->name);
    if (value == NULL && (variable->bound || variable->min == variable->max))
      value = own;
    REPORT_ADD(report, result->variables, ProgramVariable, variable->name, variable->min,
               variable->max, value);
    g_string_append_printf(
        report->text, "variable %s, from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT ": %s\n",
        variable->name, variable->min, variable->max, value != NULL ? value : "no value");
  }
}

static void add_inputs(Report *report, const Program *program, const Recipe *recipe) {
  OptionsResult *result = report->result;
  for (guint slot = 0; slot < program->buffers->len; slot++) {
    const BufferInfo *buffer = program_buffer(program, slot);
    if (buffer->role != BUFFER_INPUT)
      continue;
    const InputFile *file = g_hash_table_lookup(recipe->inputs, buffer->name);
    g_autofree char *shape = array_shape_text(buffer->rank, buffer->shape);
    REPORT_ADD(report, result->inputs, ProgramInput, buffer->name, scalar_name(buffer->type), shape,
               file != NULL ? file->path : NULL);
    g_string_append_printf(report->text, "input %s, %s %s: %s\n", buffer->name,
                           scalar_name(buffer->type), shape, file != NULL ? file->path : "random");
  }
}

gboolean command_options(const Request *request, Report *report, GError **error) {
  g_autoptr(GPtrArray) graphs = g_ptr_array_new();
  g_autoptr(Compilation) compilation = compile_keeping_graphs(request->recipe, graphs, error);
  if (compilation == NULL)
    return FALSE;
  REPORT_SET(report, OptionsResult, 0);
  add_kernels(report, compilation, graphs);
  add_variables(report, compilation->program, request->recipe);
  add_inputs(report, compilation->program, request->recipe);
  if (compilation->failure != NULL)
    g_string_append_printf(report->warnings, "%s\n", compilation->failure->message);
  report->unjudged = compilation->failure != NULL;
  return TRUE;
}
