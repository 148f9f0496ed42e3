#include "core/dialect/loops.h"

#include <string.h>

#include "core/debug/dialects.h"
#include "core/debug/map/map.h"
#include "core/trace/replay.h"
#include "tests/support/kernel.h"
#include "tests/support/sandbox.h"
#include "tests/support/test.h"
#include "tests/tinygrad/traces.h"

static char *nest_text(Trace *trace, guint32 pass, TraceId root) {
  g_autoptr(Schedules) schedules = schedules_read(dialect_of(trace), trace);
  g_autoptr(LoopNest) nest = loop_nest_new(schedules, pass, root);
  return loop_nest_text(nest);
}

static guint32 first_pass_of_kernel(const Trace *trace, guint32 kernel) {
  guint32 group = 0;
  while (trace_group(trace, group)->kernel != kernel)
    group++;
  return trace_group(trace, group)->first_pass;
}

TEST("/loops/ours-from-tensors-to-loops") {
  g_autoptr(Compilation) compilation = test_compile(
      "x = Tensor.empty(4, 6)\nh = x.tanh().sum(1).contiguous()\nout = h[1:] * h[1:] + 2\n", NULL);
  Trace *trace = compilation->trace;
  g_autofree char *tensors = nest_text(trace, 0, trace_pass(trace, 0)->input);
  assert_contains(tensors, "contiguous(tanh(x).sum(axis=1).reshape(4))\n");
  assert_contains(tensors, "out = t0[1:4] * t0[1:4] + 2.0\n");

  guint32 pass = first_pass_of_kernel(trace, 0);
  g_autofree char *reduction = nest_text(trace, pass, trace_pass(trace, pass)->output);
  assert_contains(reduction, "for L0 in range(4):\n  sum0 = 0\n  for R1 in range(6):\n"
                             "    sum0 += tanh(x[L0 * 6 + R1])\n  tmp");
  pass = first_pass_of_kernel(trace, 1);
  g_autofree char *second = nest_text(trace, pass, trace_pass(trace, pass)->input);
  g_assert_null(strstr(second, "tanh"));
}

TEST("/loops/tinygrads-calls-are-followed-by-their-bodies") {
  g_autoptr(Trace) trace = recorded_trace("steps-2026-08");
  g_autoptr(Schedules) schedules = schedules_read(dialect_of(trace), trace);
  guint32 pass = schedule_at(schedules, 2)->pass;
  g_autofree char *text = nest_text(trace, pass, trace_pass(trace, pass)->output);
  assert_contains(text, "r_2_4(buffer3, buffer1)  # kernel 1\n");
  assert_contains(text, "def r_2_4:\n  for L1 in range(2):\n    sum0 = 0\n    for R0 in range(4):\n"
                        "      sum0 += data1[L1 * 4 + R0]\n    data0[L1] = sum0\n");
}

/* Gives how many there are. The store that binds a variable is no access. */
static guint assert_accesses_shown(const Trace *trace, const LoopNest *nest, TraceId root) {
  g_autoptr(GArray) nodes = trace_toposort(trace, root);
  guint count = 0;
  for (guint i = 0; i < nodes->len; i++) {
    TraceId id = ids_at(nodes, i);
    Op op = trace_traits(trace, id)->own;
    if ((op != OP_STORE && op != OP_LOAD) ||
        trace_traits(trace, trace_node(trace, id)->src[0])->role == ROLE_BUFFER)
      continue;
    if (loop_nest_find(nest, id) == TRACE_NONE)
      g_error("%%%u is on no line of:\n%s", id, loop_nest_text(nest));
    count++;
  }
  return count;
}

static void assert_every_step_prints(Trace *trace) {
  g_autoptr(Schedules) schedules = schedules_read(dialect_of(trace), trace);
  guint n_accesses = 0;
  for (guint32 step = 0; step <= trace_n_steps(trace); step++) {
    TraceId root = replay_step(trace, step);
    g_autoptr(LoopNest) nest = loop_nest_new(schedules, TRACE_NONE, root);
    for (guint i = 0; i < nest->lines->len; i++) {
      g_assert_true(g_utf8_validate(nest_line(nest, i)->text, -1, NULL));
      g_assert_cmpuint(nest_line(nest, i)->depth, <=,
                       i > 0 ? nest_line(nest, i - 1)->depth + 1 : 0);
    }
    if (trace_traits(trace, root)->role == ROLE_SINK)
      n_accesses += assert_accesses_shown(trace, nest, root);
  }
  g_assert_cmpuint(n_accesses, >, 0);
}

TEST("/loops/every-step-prints-with-its-memory-accesses") {
  const char *const names[] = {"steps-2026-08", "stack-2026-08", "shards-0.13", "product-0.12"};
  for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autoptr(Trace) trace = recorded_trace(names[i]);
    assert_every_step_prints(trace);
  }
  g_autoptr(Compilation) compilation = test_compile(
      "x = Tensor.empty(4, 18)\nout = x.pad((1, 0)).softmax(1) @ x.T.pad((0, 0, 0, 1))\n", NULL);
  assert_every_step_prints(compilation->trace);
}

#define NODE(op, dtype, arg, ...)                                                           \
  trace_intern_node(trace, &(TraceNode){op, dtype, arg,                                     \
                                        sizeof((TraceId[]){__VA_ARGS__}) / sizeof(TraceId), \
                                        (const TraceId[]){__VA_ARGS__}})
#define LEAF(op, dtype, arg) trace_intern_node(trace, &(TraceNode){op, dtype, arg})

TEST("/loops/a-load-before-a-store-keeps-its-place") {
  g_autoptr(Trace) trace = trace_new("uopviz");
  TraceId buffer = LEAF("DEFINE_GLOBAL", "global<int32>", "slot=0 size=2"),
          first = NODE("INDEX", "global<int32>", NULL, buffer, LEAF("CONST", "int32", "0")),
          second = NODE("INDEX", "global<int32>", NULL, buffer, LEAF("CONST", "int32", "1")),
          old = NODE("LOAD", "int32", NULL, first), other = NODE("LOAD", "int32", NULL, second);
  TraceId swap = NODE("LINEAR", "void", NULL, old, other, NODE("STORE", "void", NULL, first, other),
                      NODE("STORE", "void", NULL, second, old));
  trace_finish(trace);
  g_autofree char *text = nest_text(trace, TRACE_NONE, swap);
  g_assert_cmpstr(text, ==, "t0 = data0[0]\ndata0[0] = data0[1]\ndata0[1] = t0\n");
}

TEST("/loops/a-huge-graph-is-cut") {
  g_autoptr(Trace) trace = trace_new("uopviz");
  TraceId value = LEAF("BUFFER", "float32", "name=\"x\" slot=0 shape=(4)");
  for (guint i = 0; i < 10 * MAX_NEST_LINES; i++)
    value = NODE("MUL", "float32", NULL, value, value);
  trace_finish(trace);
  g_autoptr(Schedules) schedules = schedules_read(dialect_of(trace), trace);
  g_autoptr(LoopNest) nest = loop_nest_new(schedules, TRACE_NONE, value);
  g_assert_cmpuint(nest->lines->len, ==, MAX_NEST_LINES + 1);
  g_assert_cmpstr(nest_line(nest, 2)->text, ==, "t2 = t1 * t1");
  g_assert_cmpuint(nest_line(nest, 2)->key, ==, nest_line(nest, 20)->key);
  g_assert_cmpstr(nest_line(nest, MAX_NEST_LINES)->text, ==, "…");
}

/* Ops, types and sources are drawn at random, as a damaged file might have them. */
TEST("/loops/nonsense-prints-and-has-a-map") {
  static const char *const OPS[] = {
      "RANGE",  "END",   "REDUCE",  "STAGE",   "STORE",       "LOAD",     "INDEX",
      "AFTER",  "CALL",  "KERNEL",  "SINK",    "LINEAR",      "PROGRAM",  "PARAM",
      "BUFFER", "CONST", "ADD",     "MUL",     "WHERE",       "CAST",     "BITCAST",
      "SHRINK", "PAD",   "RESHAPE", "PERMUTE", "VIEW",        "STACK",    "GEP",
      "IF",     "ENDIF", "ASSIGN",  "MSTACK",  "MSELECT",     "MULTI",    "SPECIAL",
      "WMMA",   "COPY",  "BIND",    "EXP2",    "REDUCE_AXIS", "GETTUPLE", "FUNCTION"};
  static const char *const TYPES[] = {"void",  "void", "float32",
                                      "index", "bool", "global<float32x4>"};
  static const char *const ARGS[] = {NULL,
                                     NULL,
                                     "0",
                                     "(1,0)",
                                     "slot=0 space=global",
                                     "slot=1 size=4",
                                     "id=0 axis=reduce",
                                     "op=ADD leading=1",
                                     "shape=($1,2) offset=(0,$9)",
                                     "Kernel(ast=%3)",
                                     "axes=(0)"};
  g_autoptr(GRand) random = test_random();
  for (guint round = 0; round < test_rounds(300); round++) {
    g_autoptr(Trace) trace = trace_new(round % 2 == 0 ? "uopviz" : "tinygrad");
    for (guint32 i = 0; i < 30; i++) {
      TraceId sources[4];
      guint32 count = i == 0 ? 0 : (guint32)g_rand_int_range(random, 0, 5);
      for (guint32 j = 0; j < count; j++)
        sources[j] = (TraceId)g_rand_int_range(random, MAX((gint32)i - 6, 0), (gint32)i);
#define ANY(list) list[g_rand_int_range(random, 0, G_N_ELEMENTS(list))]
      trace_add_node(trace, &(TraceNode){ANY(OPS), ANY(TYPES), ANY(ARGS), count, sources});
    }
    for (TraceId id = 0; id < 30; id++) {
      trace_begin_group(trace, "group", id % 2 == 0 ? TRACE_NONE : id / 2);
      trace_begin_pass(trace, "resolve linear call", "", ORDER_POST, id);
      trace_end_pass(trace, id, 0);
    }
    trace_finish(trace);
    g_autoptr(KernelMap) map = kernel_map_new(trace);
    g_assert_cmpuint(map->boxes->len, >=, 15);
    for (guint32 wire = 0; wire < map->wires->len; wire++) {
      g_auto(BufferCause) cause = kernel_map_explain(map, wire);
      g_assert_nonnull(cause.reason);
    }
    for (TraceId id = 0; id < 30; id++) {
      g_autoptr(LoopNest) nest = loop_nest_new(map->schedules, id, id);
      g_assert_cmpuint(nest->lines->len, <=, MAX_NEST_LINES + 1);
    }
  }
}

TEST("/loops/on-the-command-line") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop", "a = Tensor.empty(3)\nout = a * 2\n");
  sandbox_run(sandbox, 0, "uopviz --emit loops k.uop --step 0");
  g_assert_cmpstr(sandbox->out, ==, "out = a * 2.0\n");
  sandbox_run(sandbox, 0, "uopviz --emit loops k.uop --opt none");
  assert_contains(sandbox->out, "# kernel 0, E_3\nfor L0 in range(3):\n  out[L0] = a[L0] * 2.0\n");
  sandbox_run(sandbox, 2, "uopviz --emit loops k.uop --step 999");
  assert_contains(sandbox->err, "no step 999");
}
