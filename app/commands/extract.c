/* extract: another compiler's program, or the graph that one of its kernels began from, as IR text
 * for ours. A trace of our own without a recipe, such as a cut or JSON, gives its kernels likewise.
 *
 * Arguments: kernel (u). Without it, the whole program, or the kernel if that is all there is.
 * Files: "kernel". */
#include "app/commands/command.h"
#include "app/commands/results/kernel.h"
#include "core/base/error.h"
#include "core/compiler/pipeline/program_text.h"
#include "core/debug/dialects.h"
#include "core/dialect/whole_program.h"
#include "core/program/array.h"

enum { MAX_KERNELS_LISTED = 8, MAX_INPUTS_LISTED = 6 };

static const TraceGroup *find_kernel(const Trace *trace, guint32 number, GError **error) {
  g_autoptr(GString) names = g_string_new(NULL);
  const TraceGroup *last = NULL;
  guint count = 0;
  for (guint32 i = 0; i < trace_n_groups(trace); i++) {
    if (trace_group(trace, i)->kernel == TRACE_NONE)
      continue;
    last = trace_group(trace, i);
    if (last->kernel == number)
      return last;
    if (++count <= MAX_KERNELS_LISTED)
      g_string_append_printf(names, "%s%u (%s)", count > 1 ? ", " : "", last->kernel, last->name);
  }
  if (count == 1 && number == TRACE_NONE)
    return last;
  if (count == 0)
    fail(error, ERROR_INPUT, "%s compiled no kernel in this trace", trace_producer(trace));
  else
    fail(error, ERROR_INPUT, "choose one of the trace's kernels with --kernel: %s%s", names->str,
         count > MAX_KERNELS_LISTED ? ", …" : "");
  return NULL;
}

static const Chain *chain_of_kernel(const ChainList *list, const Trace *trace,
                                    const TraceGroup *group) {
  for (guint i = 0; i < list->chains->len; i++) {
    const Chain *chain = list->chains->pdata[i];
    if (chain->kind == CHAIN_KERNEL && !chain->is_part &&
        trace_group(trace, trace_pass(trace, chain_pass(chain, 0))->group) == group)
      return chain;
  }
  return NULL;
}

static char *identifier_from(const char *name) {
  g_autofree char *plain = g_strcanon(g_strdup(name), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
  return g_strconcat(g_ascii_isalpha(*plain) ? "" : "k", plain, NULL);
}

static Node *first_graph(const Dialect *dialect, Translator *translator, GError **error) {
  return dialect != &own_dialect ? dialect->kernel_to_compile(translator, error)
                                 : translate_node(translator, translator->reference, error);
}

static gboolean append_kernel(GString *out, Trace *trace, guint32 number, GError **error) {
  const Dialect *dialect = dialect_of(trace);
  const TraceGroup *group = find_kernel(trace, number, error);
  if (group == NULL)
    return FALSE;
  g_autoptr(ChainList) list = dialect->find_chains(trace);
  const Chain *chain = chain_of_kernel(list, trace, group);
  g_autoptr(Translator) translator = translator_new(dialect, trace, chain);
  Node *graph = chain != NULL ? first_graph(dialect, translator, error) : NULL;
  if (chain == NULL)
    fail(error, ERROR_INPUT, "the trace does not hold the graph that it began from");
  if (graph == NULL) {
    g_prefix_error(error, "kernel %u (%s): ", group->kernel, group->name);
    return FALSE;
  }
  g_autofree char *name = identifier_from(group->name);
  if (dialect != &own_dialect)
    g_string_append_printf(out, "# Kernel %u of a %s trace, %s\n", group->kernel, dialect->producer,
                           name);
  program_text_append_graph(out, name, NULL, FALSE, graph);
  return TRUE;
}

/* Whether there is more to the trace than one call of one recorded kernel. */
static gboolean has_program(const Schedules *schedules) {
  guint n_calls = 0;
  for (guint32 i = 0; i < schedules->calls->len; i++)
    n_calls += schedule_call(schedules, i)->kind == CALL_KERNEL;
  gboolean is_one_kernel = n_calls <= 1 && schedules->kernels->len == 1 &&
                           schedule_kernel(schedules, 0)->group != TRACE_NONE;
  return schedules->calls->len > 0 && !is_one_kernel;
}

static void append_buffer(GString *out, const BufferInfo *buffer) {
  g_autofree char *shape = array_shape_text(buffer->rank, buffer->shape);
  g_string_append_printf(out, "%s %s", buffer->name, shape);
}

static char *describe_program(const Schedules *schedules, const Program *program) {
  GString *out = g_string_new(NULL);
  guint n_schedules = schedules->schedules->len, n_inputs = 0;
  if (n_schedules == 1)
    g_string_append(out, "the program is the trace's one schedule");
  else
    g_string_append_printf(out, "the program is the trace's %u schedules, in order", n_schedules);
  g_string_append(out, ". Its result is the last buffer that it computes: ");
  append_buffer(out, program_buffer(program, program->output));
  for (guint slot = 0; slot < program->buffers->len; slot++)
    if (program_buffer(program, slot)->role == BUFFER_INPUT && ++n_inputs <= MAX_INPUTS_LISTED)
      append_buffer(g_string_append(out, n_inputs == 1 ? ". Its inputs are " : ", "),
                    program_buffer(program, slot));
  if (n_inputs > MAX_INPUTS_LISTED)
    g_string_append_printf(out, " and %u more, which --emit uops lists",
                           n_inputs - MAX_INPUTS_LISTED);
  return g_string_free(out, FALSE);
}

static gboolean append_program(Report *report, const Schedules *schedules, GError **error) {
  g_autoptr(Program) program = whole_program(schedules, error);
  if (program == NULL)
    return FALSE;
  g_autofree char *description = g_strdelimit(describe_program(schedules, program), "\n", ' ');
  g_string_append_printf(report->warnings, "%s\n", description);
  g_string_append_printf(report->text, "# From a %s trace: %s\n", schedules->dialect->producer,
                         description);
  program_text_append_header(report->text, program, TRUE);
  for (guint i = 0; i < program->kernels->len; i++) {
    g_autofree char *name = identifier_from(program_kernel(program, i)->name);
    program_text_append_graph(report->text, name, NULL, FALSE, program_kernel(program, i)->graph);
  }
  return TRUE;
}

gboolean command_extract(const Request *request, Report *report, GError **error) {
  const Dialect *dialect = dialect_of(request->trace);
  gboolean is_ours = dialect == &own_dialect;
  if (is_ours)
    g_string_append(
        report->warnings,
        "the trace holds no recipe, so the kernel is compiled afresh, without its rules and options\n");
  guint32 number = TRACE_NONE;
  g_variant_dict_lookup(request->arguments, "kernel", "u", &number);
  g_autoptr(Schedules) schedules =
      number == TRACE_NONE && !is_ours ? schedules_read(dialect, request->trace) : NULL;
  if (schedules != NULL && has_program(schedules)
          ? !append_program(report, schedules, error)
          : !append_kernel(report->text, request->trace, number, error))
    return FALSE;
  REPORT_SET(report, UopsResult, report->text->str);
  report_add_file(report, "kernel", g_bytes_new(report->text->str, report->text->len));
  return TRUE;
}
