#include "tests/gui/bench/traces.h"

#include "core/trace/profile_builder.h"

enum { PASSES_IN_A_GROUP = 20 };

static TraceId add_binary(Trace *trace, const char *op, TraceId left, TraceId right) {
  return trace_add_node(trace, &(TraceNode){op, "float32", NULL, 2, (TraceId[]){left, right}});
}

static TraceId add_leaf(Trace *trace, const char *op, guint number) {
  g_autofree char *arg = g_strdup_printf(g_str_equal(op, "CONST") ? "%u.0" : "slot=%u", number);
  return trace_add_node(trace, &(TraceNode){op, "float32", arg});
}

static TraceId add_sum(Trace *trace, const TraceId *terms, guint count) {
  if (count == 1)
    return terms[0];
  TraceId left = add_sum(trace, terms, count / 2);
  return add_binary(trace, "ADD", left, add_sum(trace, terms + count / 2, count - count / 2));
}

static void add_pass(Trace *trace, const TraceId *leaves, guint count, const char *op,
                     TraceId operand) {
  g_autofree TraceId *terms = g_new(TraceId, count);
  for (guint i = 0; i < count; i++)
    terms[i] = add_binary(trace, op, leaves[i], operand);
  trace_begin_pass(trace, "simplify", "", ORDER_POST, add_sum(trace, terms, count));
  for (guint i = 0; i < count; i++)
    trace_add_firing(trace, i / 3 % trace_n_rules(trace), terms[i], leaves[i]);
  trace_end_pass(trace, add_sum(trace, leaves, count), 0);
}

static Trace *begin_trace(TraceId *leaves, guint count) {
  Trace *trace = trace_new("benchmark");
  trace_add_rule(trace,
                 &(TraceRule){"drop_factor", "made_up.rules", 1, "drop_factor: x * C => x", ""});
  trace_add_rule(trace, &(TraceRule){"drop_term", "made_up.rules", 2, "drop_term: x + y => x", ""});
  for (guint i = 0; i < count; i++)
    leaves[i] = add_leaf(trace, "BUFFER", i);
  return trace;
}

Trace *trace_of_sums(guint n_passes, guint n_leaves) {
  g_autofree TraceId *leaves = g_new(TraceId, n_leaves);
  Trace *trace = begin_trace(leaves, n_leaves);
  for (guint i = 0; i < n_passes; i++) {
    if (i % PASSES_IN_A_GROUP == 0)
      trace_begin_group(trace, "sums", i / PASSES_IN_A_GROUP);
    add_pass(trace, leaves, n_leaves, "MUL", add_leaf(trace, "CONST", i));
  }
  trace_finish(trace);
  return trace;
}

Trace *trace_of_shared_operand(guint n_adds) {
  g_autofree TraceId *leaves = g_new(TraceId, n_adds);
  Trace *trace = begin_trace(leaves, n_adds);
  trace_begin_group(trace, "shared", 0);
  add_pass(trace, leaves, n_adds, "ADD", add_binary(trace, "MUL", leaves[0], leaves[1]));
  trace_finish(trace);
  return trace;
}

Trace *trace_of_profile(guint n_spans) {
  enum { N_DEVICES = 8, N_NAMES = 200, PERIOD = 10000 };
  g_autoptr(ProfileBuilder) builder = profile_builder_new();
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (guint i = 0; i < n_spans; i++) {
    g_autofree char *device = g_strdup_printf("GPU:%u", i % N_DEVICES);
    g_autofree char *name = g_strdup_printf("r_%d_4", g_rand_int_range(random, 0, N_NAMES));
    gint64 start = (gint64)(i / N_DEVICES) * PERIOD;
    ProfileSpan span = {start, start + g_rand_int_range(random, 100, PERIOD), .name = name,
                        .subject = TRACE_NONE, .kind = SPAN_KERNEL};
    profile_add_span(builder, profile_add_track(builder, device, FALSE), &span);
    if (i % 10 == 0)
      profile_add_buffer(builder, &(ProfileBuffer){"", device, "float32",
                                                   (guint64)g_rand_int_range(random, 4, 1 << 20),
                                                   start, start + (gint64)50 * PERIOD});
  }
  g_autoptr(Profile) profile = profile_builder_finish(builder);
  Trace *trace = trace_of_sums(1, 4);
  profile_attach(profile, trace);
  return trace;
}
