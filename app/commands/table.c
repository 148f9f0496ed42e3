/* Every command, and what it needs. */
#include "app/commands/command.h"
#include "core/base/error.h"

#define COMPILES (NEEDS_RECIPE | NEEDS_WORKER)

static const Command commands[] = {
    {"run", command_run, COMPILES},
    {"emit", command_emit, COMPILES},
    {"uops", command_uops, COMPILES},
    {"simplify", command_simplify, COMPILES},
    {"compare", command_compare, COMPILES | NEEDS_TRACE},
    {"why-not", command_why_not, NEEDS_RECIPE | NEEDS_TRACE},
    {"watch-rule", command_watch_rule, COMPILES},
    {"search", command_search, COMPILES | NEEDS_PATIENCE},
    {"reduce", command_reduce, NEEDS_RECIPE},
    {"bisect", command_bisect, NEEDS_TRACE | NEEDS_WORKER | NEEDS_PATIENCE},
    {"prove", command_prove, NEEDS_WORKER | NEEDS_PATIENCE},
    {"values", command_values, NEEDS_TRACE},
    {"bindings", command_bindings, NEEDS_TRACE},
    {"history", command_history, NEEDS_TRACE},
    {"diff", command_diff, NEEDS_TRACE},
    {"stats", command_stats, NEEDS_TRACE},
    {"extract", command_extract, NEEDS_TRACE},
    {"find", command_find_steps, NEEDS_TRACE},
    {"list", command_list, 0},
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
