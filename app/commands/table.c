/* Every command, and what it needs. */
#include "app/commands/command.h"
#include "app/commands/results/bisect.h"
#include "app/commands/results/diff.h"
#include "app/commands/results/emit.h"
#include "app/commands/results/find.h"
#include "app/commands/results/history.h"
#include "app/commands/results/kernel.h"
#include "app/commands/results/list.h"
#include "app/commands/results/node.h"
#include "app/commands/results/options.h"
#include "app/commands/results/prove.h"
#include "app/commands/results/run.h"
#include "app/commands/results/stats.h"
#include "app/commands/results/values.h"
#include "app/commands/results/why_not.h"
#include "core/base/error.h"
#include "core/debug/dialects.h"

#define COMPILES (NEEDS_RECIPE | NEEDS_WORKER)

static const Command commands[] = {
    {"run", command_run, RunResult_type, COMPILES},
    {"emit", command_emit, EmitResult_type, COMPILES},
    {"options", command_options, OptionsResult_type, COMPILES},
    {"uops", command_uops, UopsResult_type, COMPILES},
    {"simplify", command_simplify, SimplifyResult_type, COMPILES},
    {"compare", command_compare, CompareResult_type, COMPILES | NEEDS_TRACE},
    {"why-not", command_why_not, WhyNotResult_type, NEEDS_RECIPE | NEEDS_TRACE, "why-not-written"},
    {"why-not-written", command_why_not_written, WhyNotResult_type, NEEDS_TRACE},
    {"watch-rule", command_watch_rule, WhyNotResult_type, COMPILES},
    {"search", command_search, SearchResult_type, COMPILES | NEEDS_PATIENCE},
    {"reduce", command_reduce, ReduceResult_type, NEEDS_RECIPE},
    {"bisect", command_bisect, BisectResult_type, NEEDS_TRACE | NEEDS_WORKER | NEEDS_PATIENCE},
    {"prove", command_prove, ProveResult_type, NEEDS_WORKER | NEEDS_PATIENCE, "prove-written"},
    {"prove-written", command_prove_written, ProveResult_type,
     NEEDS_TRACE | NEEDS_WORKER | NEEDS_PATIENCE},
    {"prove-source", command_prove_written, ProveResult_type, NEEDS_WORKER | NEEDS_PATIENCE},
    {"values", command_values, ValuesResult_type, NEEDS_TRACE},
    {"bindings", command_bindings, BindingsResult_type, NEEDS_TRACE},
    {"facts", command_facts, FactsResult_type, NEEDS_TRACE},
    {"history", command_history, HistoryResult_type, NEEDS_TRACE},
    {"diff", command_diff, DiffResult_type, NEEDS_TRACE},
    {"stats", command_stats, StatsResult_type, NEEDS_TRACE},
    {"extract", command_extract, UopsResult_type, NEEDS_TRACE},
    {"find", command_find_steps, FindResult_type, NEEDS_TRACE},
    {"kernels", command_kernels, KernelsResult_type, NEEDS_TRACE},
    {"loops", command_loops, UopsResult_type, NEEDS_TRACE},
    {"source", command_source, EmitResult_type, NEEDS_TRACE},
    {"rules", command_trace_rules, ListResult_type, NEEDS_TRACE},
    {"list", command_list, ListResult_type, 0},
};

const Command *command_find(const char *name) {
  for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
    if (g_str_equal(name, commands[i].name))
      return &commands[i];
  return NULL;
}

gboolean request_check_node(const Request *request, TraceId node, GError **error) {
  return trace_has_node(request->trace, node) ||
         fail(error, ERROR_INPUT, "there is no node %u; the trace has %u, numbered from 0", node,
              trace_n_nodes(request->trace));
}

gboolean request_part(const Request *request, TracePart *part, GError **error) {
  Trace *trace = request->trace;
  *part = (TracePart){TRACE_NONE, 0, trace_n_passes(trace), 1, trace_n_steps(trace) + 1};
  guint32 kernel = 0;
  if (!g_variant_dict_lookup(request->arguments, "kernel", "u", &kernel))
    return TRUE;
  g_autofree char *word = g_strdup_printf("%u", kernel);
  return trace_kernel_part(trace, word, part, error);
}
