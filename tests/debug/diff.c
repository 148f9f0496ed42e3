/* The diff of two traces. Each test knows what differs, because it made the difference. */
#include "core/debug/history/diff.h"

#include "core/debug/dialects.h"
#include "core/dialect/schedule.h"
#include "tests/debug/recorded.h"
#include "tests/support/sandbox.h"
#include "tests/support/test.h"

static const char *const RECORDED[] = {"assign-2026-08", "stack-2026-08", "shards-0.13",
                                       "product-0.12"};

/* A letter for each kernel: same, changed, added or removed. */
static void assert_states(const TraceDiff *diff, const char *expected) {
  g_autoptr(GString) states = g_string_new(NULL);
  for (guint i = 0; i < diff->kernels->len; i++)
    g_string_append_c(states, "scar"[trace_diff_kernel(diff, i)->state]);
  g_assert_cmpstr(states->str, ==, expected);
}

/* A copy of a trace, with changes */

typedef struct {
  gboolean as_another_run;
  TraceId altered; /* a constant that gets another value, or TRACE_NONE */
  TraceId swapped; /* a node whose last two sources change places, or TRACE_NONE */
} Changes;

static void replace_all(char **text, const char *pattern, const char *replacement) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
  char *replaced = g_regex_replace(regex, *text, -1, 0, replacement, 0, NULL);
  g_free(*text);
  *text = replaced;
}

static void copy_node(Trace *copy, const Trace *trace, TraceId id, Changes changes) {
  TraceNode node = *trace_node(trace, id);
  g_autofree char *arg = g_strdup(id == changes.altered ? "7777" : node.arg);
  g_autofree TraceId *sources = g_memdup2(node.src, node.n_src * sizeof(TraceId));
  if (changes.as_another_run && arg != NULL) {
    if (g_str_equal(node.op, "BUFFER") || g_str_has_suffix(node.op, "UNIQUE"))
      replace_all(&arg, "^(slot=-?)?(\\d+)", "\\g<1>9\\g<2>1");
    replace_all(&arg, "(Info\\(name=\"\\w+)", "\\1n9");
  }
  if (id == changes.swapped) {
    sources[node.n_src - 1] = node.src[node.n_src - 2];
    sources[node.n_src - 2] = node.src[node.n_src - 1];
  }
  node.arg = arg;
  node.src = sources;
  g_assert_cmpuint(trace_add_node(copy, &node), ==, id);
}

/* Returns the index of the next pass that is not inside it. */
static guint32 copy_pass(Trace *copy, const Trace *trace, guint32 index) {
  const TracePass *pass = trace_pass(trace, index);
  trace_begin_pass(copy, pass->name, pass->rule_sets, pass->order, pass->input);
  trace_set_pass_flags(copy, pass->flags);
  guint32 next = index + 1;
  for (guint32 step = pass->first_step;;) {
    if (next < trace_n_passes(trace) && trace_pass(trace, next)->parent == index &&
        trace_pass(trace, next)->first_step == step) {
      step = trace_pass(trace, next)->end_step;
      next = copy_pass(copy, trace, next);
    } else if (step < pass->end_step) {
      const TraceFiring *firing = trace_firing(trace, step++);
      trace_add_firing(copy, firing->rule, firing->before, firing->after);
    } else {
      trace_end_pass(copy, pass->output, 1);
      return next;
    }
  }
}

static void copy_group(Trace *copy, const Trace *trace, guint32 index, guint32 *n_kernels) {
  const TraceGroup *group = trace_group(trace, index);
  trace_begin_group(copy, group->name, group->kernel != TRACE_NONE ? (*n_kernels)++ : TRACE_NONE);
  for (guint32 pass = group->first_pass; pass < group->first_pass + group->n_passes;)
    pass = copy_pass(copy, trace, pass);
}

/* Another run has its rules on other lines, and compiles its kernels last and backwards. */
static Trace *copy_with(Trace *trace, Changes changes) {
  Trace *copy = trace_new(trace_producer(trace));
  for (TraceId id = 0; trace_has_node(trace, id); id++)
    copy_node(copy, trace, id, changes);
  for (guint32 i = 0; i < trace_n_rules(trace); i++) {
    g_autofree char *name = g_strdup_printf("moved.py:%u", i);
    trace_add_rule(copy, &(TraceRule){name, "elsewhere/moved.py", i});
  }
  guint32 n_kernels = 0;
  for (guint32 i = 0; i < trace_n_groups(trace); i++)
    if (!changes.as_another_run || trace_group(trace, i)->kernel == TRACE_NONE)
      copy_group(copy, trace, i, &n_kernels);
  for (guint32 i = trace_n_groups(trace); i-- > 0 && changes.as_another_run;)
    if (trace_group(trace, i)->kernel != TRACE_NONE)
      copy_group(copy, trace, i, &n_kernels);
  trace_finish(copy);
  return copy;
}

TEST("/debug/diff/another-run-is-the-same") {
  for (guint i = 0; i < G_N_ELEMENTS(RECORDED); i++) {
    g_autoptr(Trace) trace = recorded_trace(RECORDED[i]);
    g_autoptr(Trace) again = copy_with(trace, (Changes){TRUE, TRACE_NONE, TRACE_NONE});
    g_autoptr(TraceDiff) diff = trace_diff_new(trace, again);
    g_assert_cmpuint(diff->kernels->len, >, 0);
    g_assert_cmpint(diff->parting.kind, ==, PARTING_NONE);
  }
}

static gboolean is_under(const Trace *trace, TraceId root, TraceId node) {
  g_autoptr(IdMap) graph = id_map_of_graph(trace, root);
  return id_map_has(graph, node);
}

/* Returns whether the place is a firing. */
static gboolean check_altered_constant(Trace *trace, TraceId constant) {
  g_autoptr(Trace) wrong = copy_with(trace, (Changes){FALSE, constant, TRACE_NONE});
  g_autoptr(TraceDiff) diff = trace_diff_new(trace, wrong);
  g_assert_cmpint(trace_diff_kernel(diff, 0)->state, ==, KERNEL_CHANGED);
  const Place *place = &trace_diff_kernel(diff, 0)->parting.at[0];
  if (!place->fires) {
    g_assert_cmpuint(place->node, ==, constant);
    return FALSE;
  }
  const TraceFiring *firing = trace_firing(trace, place->step);
  g_assert_true(is_under(trace, firing->after, constant));
  g_assert_false(is_under(trace, firing->before, constant));
  return TRUE;
}

TEST("/debug/diff/finds-the-firing-that-brought-in-a-wrong-constant") {
  guint firings = 0;
  for (guint i = 0; i < G_N_ELEMENTS(RECORDED); i++) {
    g_autoptr(Trace) trace = recorded_trace(RECORDED[i]);
    g_autoptr(GArray) nodes = trace_toposort(trace, last_graph_of_kernel(trace, 0));
    for (guint n = 0; n < nodes->len; n++)
      if (g_str_equal(trace_node(trace, ids_at(nodes, n))->op, "CONST"))
        firings += check_altered_constant(trace, ids_at(nodes, n));
  }
  g_assert_cmpuint(firings, >=, 10);
}

TEST("/debug/diff/the-same-kernels-in-another-order-differ") {
  g_autoptr(Trace) trace = recorded_trace("assign-2026-08");
  TraceId order = TRACE_NONE;
  for (guint32 i = 0; i < trace_n_passes(trace); i++)
    if (g_str_equal(trace_pass(trace, i)->name, "memory plan"))
      order = trace_pass(trace, i)->output;
  g_assert_cmpuint(trace_node(trace, order)->n_src, ==, 2);
  g_autoptr(Trace) wrong = copy_with(trace, (Changes){FALSE, TRACE_NONE, order});
  g_autoptr(TraceDiff) diff = trace_diff_new(trace, wrong);
  assert_states(diff, "ss");
  g_assert_true(diff->calls_differ);
  g_assert_cmpint(diff->parting.kind, !=, PARTING_NONE);
}

static gboolean is_used_before(const Schedules *schedules, guint32 call, guint32 buffer) {
  for (guint32 i = 0; i < call; i++)
    for (guint j = 0; j < schedule_call(schedules, i)->operands->len; j++)
      if (call_operand(schedule_call(schedules, i), j)->buffer == buffer)
        return TRUE;
  return FALSE;
}

TEST("/debug/diff/a-call-on-another-buffer-of-an-earlier-schedule-differs") {
  guint n_wirings = 0;
  for (guint i = 0; i < G_N_ELEMENTS(RECORDED); i++) {
    g_autoptr(Trace) trace = recorded_trace(RECORDED[i]);
    g_autoptr(Schedules) schedules = schedules_read(dialect_of(trace), trace);
    for (guint32 n = 0; n < schedules->calls->len; n++) {
      const ScheduleCall *call = schedule_call(schedules, n);
      if (call->operands->len < 2 ||
          !is_used_before(schedules, n, call_operand(call, call->operands->len - 1)->buffer))
        continue;
      g_autoptr(Trace) wrong = copy_with(trace, (Changes){FALSE, TRACE_NONE, call->node});
      g_autoptr(TraceDiff) diff = trace_diff_new(trace, wrong);
      g_assert_true(diff->calls_differ);
      n_wirings += diff->parting.kind == PARTING_BUFFERS;
    }
  }
  g_assert_cmpuint(n_wirings, >, 0);
}

static void set_code(Trace *trace, const char *code) {
  g_autoptr(GBytes) bytes = g_bytes_new(code, strlen(code));
  trace_set_attachment(trace, "code/0", bytes);
}

TEST("/debug/diff/a-renderer-can-differ-alone") {
  g_autoptr(Trace) a = recorded_trace("product-0.12");
  g_autoptr(Trace) b = copy_with(a, (Changes){FALSE, TRACE_NONE, TRACE_NONE});
  set_code(a, "void r_3_3_4() { int alu0 = 1; }");
  set_code(b, "void r_3_3_4() { int alu0 = 2; }");
  g_autoptr(TraceDiff) diff = trace_diff_new(a, b);
  assert_states(diff, "c");
  g_assert_cmpint(diff->parting.kind, ==, PARTING_SOURCE);
  g_assert_cmpstr(trace_diff_kernel(diff, 0)->side[0].notes.options, ==, "unroll:0:0");
}

/* Our own traces */

#define INPUTS "a = Tensor.empty(8, 8)\nb = Tensor.empty(8, 8)\n"

static TraceDiff *diff_kernels(const char *first, const char *second) {
  g_autoptr(Trace) a = compiled_trace(first, NULL, "");
  g_autoptr(Trace) b = compiled_trace(second, NULL, "");
  return trace_diff_new(a, b);
}

TEST("/debug/diff/a-new-kernel-leaves-the-others-the-same") {
  const char *two = INPUTS "out = (a.sqrt().contiguous() * b).sum(0)\n";
  const char *three = INPUTS
      "out = (a.max(0).contiguous().expand(8, 8).contiguous().sqrt().contiguous() * b).sum(0)\n";
  g_autoptr(TraceDiff) forth = diff_kernels(two, three);
  assert_states(forth, "aass");
  g_autoptr(TraceDiff) back = diff_kernels(three, two);
  assert_states(back, "ssrr");
}

TEST("/debug/diff/swapped-operands-differ") {
  g_autoptr(TraceDiff) diff = diff_kernels(INPUTS "out = a - b\n", INPUTS "out = b - a\n");
  g_assert_cmpint(diff->parting.kind, !=, PARTING_NONE);
}

/* The two get to the same XOR by different routes, before the firing that matters. */
TEST("/debug/diff/passes-over-a-difference-that-does-not-last") {
  const char *kernel = "a = Tensor.empty(8, dtype=dtypes.int32)\nout = (a ^ 5) * 3\n";
  g_autoptr(Trace) a = compiled_trace(kernel,
                                      "detour: (x:int32) ^ 5 => x ^ 6\n"
                                      "return_trip: (x:int32) ^ 6 => x ^ 7\n"
                                      "wrong: (x:int32) * 3 => x * 9\n",
                                      "");
  g_autoptr(Trace) b = compiled_trace(kernel, "direct: (x:int32) ^ 5 => x ^ 7\n", "");
  g_autoptr(TraceDiff) diff = trace_diff_new(a, b);
  assert_states(diff, "c");
  g_assert_cmpint(diff->parting.kind, ==, PARTING_ONE_SIDE);
  g_assert_cmpstr(trace_rule(a, trace_firing(a, diff->parting.at[0].step)->rule)->name, ==,
                  "wrong");
}

TEST("/debug/diff/command-line") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop", INPUTS "out = (a.sqrt().contiguous() * b).sum(0)\n");
  sandbox_run(sandbox, 1,
              "uopviz --trace k.uop --opt none -o a.uoptrace && "
              "uopviz --trace k.uop --opt none --opt 1=unroll:0:2 -o b.uoptrace && "
              "uopviz --diff a.uoptrace b.uoptrace");
  assert_contains(sandbox->out, "1 kernel changed, 1 the same");
  assert_contains(sandbox->out, " | unroll:0:2\n");
  assert_contains(sandbox->out, "in optimise of r_8_8");
  sandbox_run(sandbox, 0, "uopviz --diff a.uoptrace b.uoptrace --kernel 0");
  sandbox_run(sandbox, 1, "uopviz --diff a.uoptrace b.uoptrace --json");
  g_autoptr(JsonObject) json = sandbox_json(sandbox);
  g_autofree char *kernels = json_to_string(json_object_get_member(json, "kernels"), FALSE);
  g_assert_cmpstr(kernels, ==, "{\"same\":[0],\"changed\":[1],\"added\":[],\"removed\":[]}");
}
