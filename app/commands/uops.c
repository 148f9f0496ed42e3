/* uops: the program as IR text that loads again.
 *
 * Arguments: step (u), for the program as it was then; kernel (u), for that kernel alone. */
#include "app/commands/command.h"
#include "app/commands/results/kernel.h"
#include "core/base/error.h"
#include "core/compiler/pipeline/compile.h"
#include "core/compiler/pipeline/program_text.h"
#include "core/debug/dialects.h"
#include "core/trace/replay.h"

static guint32 outermost(const Trace *trace, guint32 pass) {
  while (trace_pass(trace, pass)->parent != TRACE_NONE)
    pass = trace_pass(trace, pass)->parent;
  return pass;
}

/* The outermost pass that `step` is in, or the first one for step 0. */
static guint32 pass_at(const Trace *trace, guint32 step) {
  return outermost(trace, step == 0 ? 0 : trace_firing(trace, step)->pass);
}

static guint32 last_pass_of(const Trace *trace, const TraceGroup *group) {
  return outermost(trace, group->first_pass + group->n_passes - 1);
}

/* The graph of a pass's group as it is at `step`, which may lie past the pass's end. */
static gboolean append_graph(GString *out, Trace *trace, guint32 index, guint32 step,
                             GError **error) {
  const TracePass *pass = trace_pass(trace, index);
  const TraceGroup *group = trace_group(trace, pass->group);
  gboolean ended = step > 0 && (guint64)step + 1 >= pass->end_step &&
                   !(trace_failure(trace) != NULL && pass->end_step > trace_n_steps(trace));
  g_autoptr(Translator) ir = translator_for(trace);
  Node *graph = translate_node(ir, ended ? pass->output : replay_pass(trace, index, step), error);
  if (graph != NULL)
    program_text_append_graph(out, group->kernel != TRACE_NONE ? group->name : NULL,
                              graph->op != OP_LINEAR && step > 0 ? pass->name : NULL, ended, graph);
  return graph != NULL;
}

/* The other kernels appear as they ended up, so that the whole still runs. */
static gboolean append_kernels(GString *out, Trace *trace, guint32 current, guint32 step,
                               guint32 only, GError **error) {
  for (guint32 index = 0; index < trace_n_groups(trace); index++) {
    const TraceGroup *group = trace_group(trace, index);
    if (group->kernel == TRACE_NONE || group->n_passes == 0 ||
        (only != TRACE_NONE && group->kernel != only))
      continue;
    gboolean is_current = current != TRACE_NONE && trace_pass(trace, current)->group == index;
    if (!append_graph(out, trace, is_current ? current : last_pass_of(trace, group),
                      is_current ? step : G_MAXUINT32, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean append_program(GString *out, const Compilation *compilation, guint32 step,
                               guint32 only, GError **error) {
  Trace *trace = compilation->trace;
  Program program = *compilation->program;
  guint32 current =
      step != TRACE_NONE && trace_n_passes(trace) > 0 ? pass_at(trace, step) : TRACE_NONE;
  if (current == TRACE_NONE && program.kernels->len == 0 && trace_n_passes(trace) > 0)
    current = last_pass_of(trace, trace_group(trace, 0));
  gboolean scheduling = only == TRACE_NONE && current != TRACE_NONE &&
                        trace_group(trace, trace_pass(trace, current)->group)->kernel == TRACE_NONE;
  /* A tensor graph suits any target. */
  program.target = scheduling ? NULL : program.target;
  program_text_append_header(out, &program, only == TRACE_NONE);
  return scheduling ? append_graph(out, trace, current, step, error)
                    : append_kernels(out, trace, current, step, only, error);
}

gboolean command_uops(const Request *request, Report *report, GError **error) {
  guint32 step = TRACE_NONE;
  guint32 kernel = TRACE_NONE;
  g_variant_dict_lookup(request->arguments, "step", "u", &step);
  g_variant_dict_lookup(request->arguments, "kernel", "u", &kernel);
  g_autoptr(Compilation) compilation =
      compile(request->recipe, &(CompileHooks){.keep_trace = TRUE}, error);
  if (compilation == NULL)
    return FALSE;
  if (compilation->failure != NULL && step == TRACE_NONE)
    return compilation_is_runnable(compilation, error);
  if (step != TRACE_NONE && step > compilation->n_firings)
    return fail(error, ERROR_INPUT, "there is no step %u; the last is %u", step,
                compilation->n_firings);
  if (kernel != TRACE_NONE && kernel >= compilation->program->kernels->len)
    return fail(error, ERROR_INPUT, "there is no kernel %u; there are %u, numbered from 0", kernel,
                compilation->program->kernels->len);
  if (!append_program(report->text, compilation, step, kernel, error))
    return FALSE;
  REPORT_SET(report, UopsResult, report->text->str);
  return TRUE;
}
