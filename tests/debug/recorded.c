#include "tests/debug/recorded.h"

#include "core/trace/file.h"
#include "tests/support/sandbox.h"
#include "tests/support/test.h"

static Trace *read_saved(const Sandbox *sandbox) {
  g_autoptr(GBytes) bytes = sandbox_read(sandbox, "t.uoptrace");
  Trace *trace = trace_file_decode("t.uoptrace", bytes, NULL, NULL);
  g_assert_nonnull(trace);
  return trace;
}

Trace *recorded_trace(const char *name) {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  g_autofree char *folder = test_source_path("tests/tinygrad/traces");
  g_autofree char *quoted = g_shell_quote(folder);
  sandbox_run(sandbox, 0, "uopviz --trace %s/%s.pkl.gz -o t.uoptrace", quoted, name);
  return read_saved(sandbox);
}

Trace *compiled_trace(const char *kernel, const char *rules, const char *options) {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop", kernel);
  if (rules != NULL)
    sandbox_write(sandbox, "mine.rules", rules);
  sandbox_run(sandbox, 0, "uopviz --trace k.uop %s %s -o t.uoptrace",
              rules != NULL ? "--rules mine.rules" : "", options);
  return read_saved(sandbox);
}

const TraceGroup *group_of_kernel(const Trace *trace, guint32 kernel) {
  for (guint32 i = 0; i < trace_n_groups(trace); i++)
    if (trace_group(trace, i)->kernel == kernel)
      return trace_group(trace, i);
  g_assert_not_reached();
}

TraceId last_graph_of_kernel(const Trace *trace, guint32 kernel) {
  const TraceGroup *group = group_of_kernel(trace, kernel);
  for (guint32 i = group->first_pass + group->n_passes; i-- > group->first_pass;)
    if (trace_pass(trace, i)->depth == 0 &&
        g_str_has_prefix(trace_pass(trace, i)->name, "linearize"))
      return trace_pass(trace, i)->output;
  g_assert_not_reached();
}
