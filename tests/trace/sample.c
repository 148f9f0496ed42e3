#include "tests/trace/sample.h"

#include "core/base/file.h"
#include "tests/support/kernel.h"

Trace *sample_new(void) {
  Trace *trace = trace_new("uopviz");
  trace_add_rule(
      trace, &(TraceRule){"first", "a.rules", 3, "x => x", "Says é.", PROMISE_APPROXIMATE, 1.5});
  trace_add_rule(trace, &(TraceRule){"second", "a.rules", 7});
  return trace;
}

TraceId sample_variable(Trace *trace, const char *name) {
  g_autofree char *arg = g_strdup_printf("name=\"%s\" min=0 max=9", name);
  return trace_intern_node(trace, &(TraceNode){"DEFINE_VAR", "index", arg});
}

TraceId sample_number(Trace *trace, int number) {
  g_autofree char *arg = g_strdup_printf("%d", number);
  return trace_intern_node(trace, &(TraceNode){"CONST", "index", arg});
}

TraceId sample_binary(Trace *trace, const char *op, TraceId a, TraceId b) {
  return trace_intern_node(trace, &(TraceNode){op, "index", NULL, 2, (const TraceId[]){a, b}});
}

static void attach(Trace *trace, const char *key, gsize size) {
  g_autoptr(GBytes) bytes = g_bytes_new_take(g_strnfill(size, *key), size);
  trace_set_attachment(trace, key, bytes);
}

Trace *sample_varied(guint n_firings) {
  Trace *trace = sample_new();
  TraceId x = sample_variable(trace, "x"),
          root = sample_binary(trace, "ADD", x, sample_number(trace, 0));
  trace_set_origin(trace, root, (TraceOrigin){2, 7, 5});
  trace_begin_group(trace, "schedule", TRACE_NONE);
  trace_begin_pass(trace, "idle", "", ORDER_PRE_ONCE, root);
  trace_end_pass(trace, root, 5);
  trace_begin_group(trace, "kernel", 0);
  trace_begin_pass(trace, "outer", "a b", ORDER_POST, root);
  trace_begin_pass(trace, "inner", "", ORDER_PRE, x);
  trace_add_firing(trace, 1, x, sample_number(trace, -1));
  trace_end_pass(trace, sample_number(trace, -1), 70);
  for (guint i = 1; i <= n_firings; i++) {
    TraceId next = sample_binary(trace, "ADD", x, sample_number(trace, (int)i));
    trace_add_firing(trace, i % 2, root, next);
    root = next;
  }
  trace_end_pass(trace, root, G_GUINT64_CONSTANT(1) << 40);
  attach(trace, "small", 10);
  attach(trace, "large", 100000);
  attach(trace, "empty", 0);
  trace_set_failure(trace, "it stopped");
  trace_finish(trace);
  return trace;
}

void sample_each_example(void (*check)(Trace *trace)) {
  g_auto(GStrv) names = data_folder_list("examples");
  g_assert_nonnull(*names);
  for (char **name = names; *name != NULL; name++) {
    g_autofree char *path = g_strconcat("examples/", *name, NULL);
    g_autoptr(GBytes) bytes = data_file_read(path);
    g_autofree char *text = g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    g_test_message("%s", path);
    g_autoptr(Compilation) compilation = test_compile(text, "");
    g_assert_no_error(compilation->failure);
    g_assert_cmpuint(trace_n_steps(compilation->trace), >, 0);
    check(compilation->trace);
  }
}
