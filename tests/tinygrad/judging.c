/* tinygrad's graphs in our IR: its firings under --bisect, and its kernels under --run. */
#include <string.h>

#include "tests/support/sandbox.h"
#include "tests/support/test.h"
#include "tests/tinygrad/pickler.h"

#define NODE(op, type, ...) script_node(script, op, type, NULL, __VA_ARGS__, -1)
#define WEAK(number) script_constant(script, "weakint", number)

static int loop(Script *script, const char *type, const char *arg, int count) {
  return script_node(script, "RANGE", type, arg, script_constant(script, type, count), -1);
}

static int buffer(Script *script, const char *type, const char *arg) {
  return script_node(script, "PARAM", type, arg, WEAK(64), -1);
}

static Sandbox *sandbox_with(Script *script, int root) {
  Sandbox *sandbox = sandbox_new();
  g_autoptr(GBytes) pickle = script_pickle(script, root);
  sandbox_write_bytes(sandbox, "t.pkl", pickle);
  return sandbox;
}

typedef enum { RIGHT = 0, WRONG = 1, UNJUDGED = 4 } Verdict;

/* Of a pass on `root`, whose latest firing is this one. */
static void assert_in_context(Script *script, int root, int before, int after, Verdict verdict) {
  static int line = 0;
  script_firing(script, before, after, ++line);
  g_autoptr(Sandbox) sandbox = sandbox_new();
  g_autoptr(GBytes) pickle = script_pickle_expression(script, root);
  sandbox_write_bytes(sandbox, "t.pkl", pickle);
  sandbox_run(sandbox, verdict, "uopviz --bisect t.pkl --json");
  g_autoptr(JsonObject) json = sandbox_json(sandbox);
  g_autofree char *where = g_strdup_printf("symbolic.py:%d", line);
  if (verdict == WRONG)
    g_assert_true(g_str_has_suffix(json_object_get_string_member(json, "where"), where));
}

static void assert_rewrite(Script *script, int before, int after, Verdict verdict) {
  assert_in_context(script, before, before, after, verdict);
}

static int variable(Script *script, const char *type, const char *arg) {
  return script_node(script, "DEFINE_VAR", type, arg, -1);
}

TEST("/tinygrad/judge/small-types-wrap-and-int32-does-not") {
  const char *const types[] = {"int", "unsigned char"};
  for (int i = 0; i < 2; i++) {
    g_autoptr(Script) script = script_new(NULL);
    int read = NODE("INDEX", types[i], buffer(script, types[i], "1"),
                    loop(script, "weakint", "(0,AxisType.LOOP)", 4));
    assert_rewrite(script, NODE("CMPLT", "bool", NODE("ADD", types[i], read, WEAK(200)), WEAK(210)),
                   NODE("CMPLT", "bool", read, WEAK(10)), i == 0 ? RIGHT : WRONG);
  }
}

TEST("/tinygrad/judge/a-read-of-int32-has-its-whole-range") {
  g_autoptr(Script) script = script_new(NULL);
  int read = NODE("INDEX", "int", buffer(script, "int", "1"), WEAK(0));
  assert_rewrite(script, NODE("CAST", "int", NODE("CAST", "short", read)), read, WRONG);
}

TEST("/tinygrad/judge/invalid-is-poison") {
  g_autoptr(Script) script = script_new(NULL);
  int i = loop(script, "weakint", "(0,AxisType.LOOP)", 8), gate = NODE("CMPLT", "bool", i, WEAK(4));
  int invalid = script_node(script, "CONST", "bool", "InvalidType()", -1),
      data = buffer(script, "int", "1");
  int gated = NODE("WHERE", "weakint", gate, i, invalid), read = NODE("INDEX", "int", data, gated);
  assert_rewrite(script,
                 NODE("WHERE", "weakint", gate, NODE("FLOORMOD", "weakint", i, WEAK(4)), invalid),
                 gated, RIGHT);
  assert_rewrite(script, NODE("ADD", "weakint", gated, WEAK(1)),
                 NODE("WHERE", "weakint", gate, NODE("ADD", "weakint", i, WEAK(1)), invalid),
                 RIGHT);
  assert_rewrite(script, NODE("WHERE", "int", gate, read, WEAK(0)), read, RIGHT);
  assert_rewrite(script, NODE("MAX", "weakint", i, WEAK(0)), gated, WRONG);
  assert_rewrite(script, NODE("LOAD", "int", read),
                 NODE("LOAD", "int", NODE("INDEX", "int", data, i), WEAK(0), gate), RIGHT);
  assert_rewrite(script, read, NODE("INDEX", "int", data, i), WRONG);
}

TEST("/tinygrad/judge/a-finding-counts-only-under-its-users-gates") {
  for (int is_gated = 0; is_gated < 2; is_gated++) {
    g_autoptr(Script) script = script_new(NULL);
    int i = loop(script, "weakint", "(0,AxisType.LOOP)", 8),
        moved = NODE("ADD", "weakint", i, WEAK(-2));
    int rest = NODE("CMOD", "weakint", moved, WEAK(4)),
        gate = NODE("CMPLT", "bool", WEAK(is_gated), i);
    int write = NODE("STORE", "void", NODE("INDEX", "int", buffer(script, "int", "0"), i),
                     NODE("WHERE", "int", gate, NODE("CAST", "int", rest), WEAK(0)));
    assert_in_context(script, NODE("SINK", "void", NODE("END", "void", write, i)), rest,
                      NODE("AND", "weakint", moved, WEAK(3)), is_gated ? RIGHT : WRONG);
  }
}

TEST("/tinygrad/judge/lanes-and-old-division") {
  g_autoptr(Script) script = script_new(NULL);
  int i = loop(script, "int", "0", 8), two = script_constant(script, "int", 2);
  int pair = NODE("STACK", "int", i, two);
  assert_rewrite(script, NODE("IDIV", "int", script_constant(script, "int", -3), two),
                 script_constant(script, "int", -1), RIGHT);
  assert_rewrite(script, NODE("INDEX", "int", NODE("MUL", "int", pair, two), WEAK(1)),
                 script_constant(script, "int", 4), RIGHT);
  assert_rewrite(script, NODE("ADD", "int", i, two), loop(script, "int", "2", 4), UNJUDGED);
  assert_rewrite(script, script_node(script, "GEP", "int", "(0,)", pair, -1), two, WRONG);
}

TEST("/tinygrad/judge/a-variable-keeps-to-its-range") {
  const char *const ranges[] = {"('n',0,7)", "('n',0,8)"};
  for (int i = 0; i < 2; i++) {
    g_autoptr(Script) script = script_new(NULL);
    int n = variable(script, "int", ranges[i]);
    assert_rewrite(script, NODE("FLOORMOD", "int", n, WEAK(8)), n, i == 0 ? RIGHT : WRONG);
  }
}

TEST("/tinygrad/judge/a-reduction-is-computed") {
  g_autoptr(Script) script = script_new(NULL);
  int i = loop(script, "int", "(0,AxisType.REDUCE)", 8);
  int sum = script_node(script, "REDUCE", "int", "Ops.ADD", i, i, -1);
  assert_rewrite(script, NODE("ADD", "int", sum, sum), script_constant(script, "int", 56), RIGHT);
  assert_rewrite(script, sum, script_constant(script, "int", 36), WRONG);
}

TEST("/tinygrad/judge/floats-may-differ-only-as-fast-math-explains") {
  g_autoptr(Script) script = script_new(NULL);
  int x = NODE("INDEX", "float", buffer(script, "float", "1"), WEAK(0));
  int tenth = script_node(script, "CONST", "float", "0.1", -1),
      ten = script_node(script, "CONST", "float", "10.0", -1);
  assert_rewrite(script, NODE("MUL", "float", NODE("MUL", "float", x, tenth), ten), x, RIGHT);
  assert_rewrite(script, NODE("MUL", "float", x, NODE("RECIPROCAL", "float", x)),
                 script_node(script, "CONST", "float", "1.0", -1), RIGHT);
  assert_rewrite(script,
                 NODE("MUL", "float", x, script_node(script, "CONST", "float", "1.001", -1)), x,
                 WRONG);
}

TEST("/tinygrad/judge/what-is-not-known-is-not-judged") {
  g_autoptr(Script) script = script_new(NULL);
  int custom = NODE("CUSTOMI", "int", variable(script, "int", "('n',0,7)"));
  assert_rewrite(script, NODE("MUL", "int", custom, WEAK(2)), custom, UNJUDGED);
}

TEST("/tinygrad/judge/a-pattern-finds-its-nodes") {
  g_autoptr(Script) script = script_new(NULL);
  int n = variable(script, "int", "('n',0,7)");
  int unknown = NODE("CUSTOMI", "int", n);
  script_firing(script, NODE("MUL", "int", n, script_constant(script, "int", 1)), n, 1);
  script_firing(script, NODE("ADD", "int", n, script_constant(script, "int", 0)), n, 2);
  script_firing(script, unknown, n, 3);
  g_autoptr(Sandbox) sandbox = sandbox_with(script, 0);
  sandbox_run(sandbox, 0, "uopviz --find 'pattern:x + 0' t.pkl");
  assert_contains(sandbox->out, "symbolic.py:2");
  g_assert_null(strstr(sandbox->out, "symbolic.py:1"));
  g_assert_null(strstr(sandbox->out, "symbolic.py:3"));
}

/* Both kernels below sum the rows of an 8 by 8 matrix that has been moved right by one. */
static void assert_runs_as_written(Script *script, int root) {
  g_autoptr(Sandbox) sandbox = sandbox_with(script, root);
  sandbox_write(sandbox, "data.uop", "out = Tensor.arange(64) * 7 % 11\n");
  sandbox_write(sandbox, "k.uop",
                "a = Tensor.empty(64, dtype=dtypes.int32)\nout = a.reshape(8, 8)[:, :7].sum(1)\n");
  sandbox_run(sandbox, 0,
              "uopviz --run data.uop --repeat 1 --save a.npy && "
              "uopviz --run k.uop --repeat 1 --input a=a.npy --save ours.npy && "
              "uopviz --run t.pkl --repeat 1 --input data1=a.npy --save theirs.npy && "
              "cmp --ignore-initial 128 --bytes 32 ours.npy theirs.npy");
}

TEST("/tinygrad/extract/loops") {
  g_autoptr(Script) script = script_new(NULL);
  int row = loop(script, "weakint", "(1,AxisType.WEAK)", 8),
      column = loop(script, "weakint", "(0,AxisType.REDUCE)", 8);
  int offset = NODE("ADD", "weakint", NODE("MUL", "weakint", row, WEAK(8)),
                    NODE("SUB", "weakint", column, WEAK(1)));
  int gated = NODE("WHERE", "weakint", NODE("CMPLT", "bool", WEAK(0), column), offset,
                   script_node(script, "CONST", "bool", "InvalidType()", -1));
  int sum = script_node(script, "REDUCE", "int", "(Ops.ADD,0)",
                        NODE("INDEX", "int", buffer(script, "int", "1"), gated), column, -1);
  int write =
      NODE("STORE", "void",
           NODE("INDEX", "int", script_node(script, "PARAM", "int", "0", WEAK(8), -1), row), sum);
  assert_runs_as_written(script, NODE("SINK", "void", NODE("END", "void", write, row)));
}

#define VIEW(fields) "ShapeTracker{'views':(View{" fields "},)}"

TEST("/tinygrad/extract/views") {
  g_autoptr(Script) script = script_new(NULL);
  int read = NODE("LOAD", "int", script_node(script, "DEFINE_GLOBAL", "ptr", "1", -1));
  int moved =
      script_node(script, "VIEW", "int",
                  VIEW("'shape':(8,8),'strides':(8,1),'offset':-1,'mask':((0,8),(1,8))"), read, -1);
  int ones = script_node(
      script, "CONST", "int", "1",
      script_node(script, "VIEW", "void", VIEW("'shape':(8,8),'strides':(0,0),'offset':0"), -1),
      -1);
  int sum = script_node(script, "REDUCE_AXIS", "int", "(Ops.ADD,(1,),True)",
                        NODE("MUL", "int", moved, ones), -1);
  int out = script_node(script, "VIEW", "ptr", VIEW("'shape':(8,1),'strides':(1,0),'offset':0"),
                        script_node(script, "DEFINE_GLOBAL", "ptr", "0", -1), -1);
  assert_runs_as_written(script, NODE("SINK", "void", NODE("STORE", "void", out, sum)));
}

TEST("/tinygrad/extract/whole-buffers-need-no-view") {
  g_autoptr(Script) script = script_new(NULL);
  int read = NODE("LOAD", "int", script_node(script, "DEFINE_GLOBAL", "ptr", "1", -1));
  int write = NODE("STORE", "void", script_node(script, "DEFINE_GLOBAL", "ptr", "0", -1),
                   NODE("NEG", "int", read));
  g_autoptr(Sandbox) sandbox = sandbox_with(script, NODE("SINK", "void", write));
  sandbox_write(sandbox, "data.uop", "out = Tensor.arange(64)\n");
  sandbox_write(sandbox, "k.uop", "out = -Tensor.arange(64)\n");
  sandbox_run(
      sandbox, 0,
      "uopviz --run data.uop --repeat 1 --save a.npy && "
      "uopviz --run k.uop --repeat 1 --save ours.npy && "
      "uopviz --run t.pkl --repeat 1 --input data1=a.npy --save theirs.npy && cmp ours.npy theirs.npy");
}

TEST("/tinygrad/extract/an-op-that-we-lack") {
  g_autoptr(Script) script = script_new(NULL);
  g_autoptr(Sandbox) sandbox = sandbox_with(
      script, NODE("SINK", "void",
                   NODE("STORE", "void", script_node(script, "DEFINE_GLOBAL", "ptr", "0", -1),
                        NODE("CUSTOMI", "int", WEAK(1)))));
  sandbox_run(sandbox, 2, "uopviz --run t.pkl");
  assert_contains(sandbox->err, "CUSTOMI");
  sandbox_run(sandbox, 2, "uopviz --run t.pkl --kernel 3");
  assert_contains(sandbox->err, "no kernel 3");
}
