/* Takes a question to its command, with what that needs of the document. */
#include "app/commands/command.h"
#include "app/commands/results/kernel.h"
#include "app/commands/results/run.h"
#include "app/commands/trace_heat.h"
#include "core/base/error.h"
#include "core/debug/rule_readers.h"

Report *command_ask(const Command *command, const Recipe *recipe, Trace *trace, GVariant *arguments,
                    const Call *call, GError **error) {
  trace = (command->needs & NEEDS_TRACE) != 0 ? trace : NULL;
  if ((command->needs & NEEDS_WORKER) != 0)
    return job_ask(command->name, command->result, (command->needs & NEEDS_PATIENCE) != 0, recipe,
                   trace, arguments, call, error);
  g_autoptr(GVariantDict) dictionary = g_variant_dict_new(arguments);
  g_autoptr(Report) report = report_new(command->result);
  Request request = {recipe, trace, dictionary, call != NULL ? call->progress : NULL, call};
  return command->function(&request, report, error) ? g_steal_pointer(&report) : NULL;
}

/* Says so if compiling a trace from a file again does not give that trace. */
static gboolean warn_of_rerun(Document *document, GString *warnings, const Call *call,
                              GError **error) {
  if (document->rerun_note != NULL) {
    g_string_append_printf(warnings, "%s\n", document->rerun_note);
    return TRUE;
  }
  g_autoptr(Report) report =
      command_ask(command_find("compare"), document->recipe, document->trace, NULL, call, error);
  if (report != NULL && report->found)
    g_string_append_printf(warnings, "%s: compiled again, it parts from the recording at step %u\n",
                           document->name, ((const CompareResult *)report->result)->parts_at);
  return report != NULL;
}

static gboolean check_needs(const Document *document, const Command *command, GError **error) {
  if ((command->needs & NEEDS_TRACE) != 0 && (document == NULL || document->trace == NULL))
    return fail(error, ERROR_INPUT, "%s needs a trace", command->name);
  if ((command->needs & NEEDS_RECIPE) != 0 && (document == NULL || document->recipe == NULL))
    return fail(error, ERROR_INPUT,
                "%s: %s needs the kernel's source and rules, which this trace does not hold",
                document != NULL ? document->name : "uopviz", command->name);
  return TRUE;
}

static void attach_heat(gpointer name, gpointer contents, gpointer trace) {
  if (g_str_has_prefix(name, TRACE_HEAT))
    trace_set_attachment(trace, name, contents);
}

/* The trace keeps the run, and the report gains the candidates of the search that preceded it. */
static void complete_run(Document *document, Report *report) {
  if (document->trace != NULL) {
    report_attach(report, document->trace, "run");
    trace_set_attachment(document->trace, "profile", g_hash_table_lookup(report->files, "profile"));
  }
  if (document->search != NULL) {
    const SearchResult *search = report_copy_result(report, document->search);
    ((RunResult *)report->result)->search = search->kernels;
  }
}

Report *document_ask(Document *document, const char *command, GVariant *arguments, const Call *call,
                     GError **error) {
  g_autoptr(GVariant) owned = arguments != NULL ? g_variant_ref_sink(arguments) : NULL;
  const Command *found = command_find(command);
  g_return_val_if_fail(found != NULL, NULL);
  if (found->for_written_rules != NULL && document != NULL && document->trace != NULL &&
      rule_reader_of(document->trace) != NULL)
    found = command_find(found->for_written_rules);
  if (!check_needs(document, found, error))
    return NULL;
  if (document == NULL)
    return command_ask(found, NULL, NULL, owned, call, error);
  g_autoptr(GString) warnings = g_string_new(NULL);
  if (document->is_saved_trace && (found->needs & NEEDS_RECIPE) != 0 &&
      !warn_of_rerun(document, warnings, call, error))
    return NULL;
  Report *report = command_ask(found, document->recipe, document->trace, owned, call, error);
  if (report == NULL)
    return NULL;
  g_string_prepend(report->warnings, warnings->str);
  if (found->function == command_run)
    complete_run(document, report);
  /* Samples name instructions by position, so they do not suit a recording that the rerun left. */
  if (document->trace != NULL && warnings->len == 0)
    g_hash_table_foreach(report->files, attach_heat, document->trace);
  return report;
}
