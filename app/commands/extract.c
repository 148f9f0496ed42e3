/* extract: the graph that one kernel of another compiler's trace began from, as IR text for ours.
 *
 * Arguments: kernel (u), which may be left out if there is only one. Files: "kernel". */
#include "app/commands/command.h"
#include "app/commands/results/kernel.h"
#include "core/base/error.h"
#include "core/compiler/pipeline/program_text.h"
#include "core/debug/dialects.h"

enum { MAX_KERNELS_LISTED = 8 };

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

gboolean command_extract(const Request *request, Report *report, GError **error) {
  const Dialect *dialect = dialect_of(request->trace);
  if (dialect->kernel_to_compile == NULL)
    return fail(error, ERROR_INPUT, "only another compiler's trace has kernels to extract");
  guint32 number = TRACE_NONE;
  g_variant_dict_lookup(request->arguments, "kernel", "u", &number);
  const TraceGroup *group = find_kernel(request->trace, number, error);
  if (group == NULL)
    return FALSE;
  g_autoptr(ChainList) list = dialect->find_chains(request->trace);
  const Chain *chain = chain_of_kernel(list, request->trace, group);
  g_autoptr(Translator) translator = translator_new(dialect, request->trace, chain);
  Node *graph = chain != NULL ? dialect->kernel_to_compile(translator, error) : NULL;
  if (chain == NULL)
    fail(error, ERROR_INPUT, "the trace does not hold the graph that it began from");
  if (graph == NULL) {
    g_prefix_error(error, "kernel %u (%s): ", group->kernel, group->name);
    return FALSE;
  }
  g_autofree char *name = identifier_from(group->name);
  g_string_append_printf(report->text, "# Kernel %u of a %s trace, %s\n", group->kernel,
                         dialect->producer, name);
  program_text_append_graph(report->text, name, NULL, FALSE, graph);
  REPORT_SET(report, UopsResult, report->text->str);
  report_add_file(report, "kernel", g_bytes_new(report->text->str, report->text->len));
  return TRUE;
}
