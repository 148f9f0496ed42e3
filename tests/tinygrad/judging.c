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

/* `wrong_line` is 0 if every firing is right. */
static void assert_verdict(Script *script, int wrong_line, gint64 n_checked) {
  g_autoptr(Sandbox) sandbox = sandbox_with(script, 0);
  sandbox_run(sandbox, wrong_line != 0, "uopviz --bisect t.pkl --json");
  g_autoptr(JsonObject) json = sandbox_json(sandbox);
  g_autofree char *where = g_strdup_printf("symbolic.py:%d", wrong_line);
  if (wrong_line != 0)
    assert_contains(json_object_get_string_member(json, "where"), where);
  else
    g_assert_cmpint(json_object_get_int_member(json, "checked"), ==, n_checked);
}

TEST("/tinygrad/judge/small-types-wrap-and-int32-does-not") {
  const char *const types[] = {"int", "unsigned char"};
  for (int i = 0; i < 2; i++) {
    g_autoptr(Script) script = script_new(NULL);
    int read = NODE("INDEX", types[i], buffer(script, types[i], "1"),
                    loop(script, "weakint", "(0,AxisType.LOOP)", 4));
    script_firing(script, NODE("CMPLT", "bool", NODE("ADD", types[i], read, WEAK(200)), WEAK(210)),
                  NODE("CMPLT", "bool", read, WEAK(10)), 7);
    assert_verdict(script, i == 0 ? 0 : 7, 1);
  }
}

TEST("/tinygrad/judge/gates") {
  g_autoptr(Script) script = script_new(NULL);
  int i = loop(script, "weakint", "(0,AxisType.LOOP)", 8), gate = NODE("CMPLT", "bool", i, WEAK(4));
  int invalid = script_node(script, "CONST", "bool", "InvalidType()", -1),
      data = buffer(script, "int", "1");
  int gated = NODE("WHERE", "weakint", gate, i, invalid), read = NODE("INDEX", "int", data, gated);
  script_firing(script,
                NODE("WHERE", "weakint", gate, NODE("FLOORMOD", "weakint", i, WEAK(4)), invalid),
                gated, 1);
  script_firing(script, NODE("ADD", "weakint", gated, WEAK(1)),
                NODE("WHERE", "weakint", gate, NODE("ADD", "weakint", i, WEAK(1)), invalid), 2);
  script_firing(script, NODE("WHERE", "int", gate, read, WEAK(0)), read, 3);
  script_firing(script, read, NODE("LOAD", "int", NODE("INDEX", "int", data, i), WEAK(0), gate), 4);
  int half = script_node(script, "INDEX", "int", "'low'", data, i, -1);
  script_firing(script, half, NODE("INDEX", "int", data, NODE("MUL", "weakint", i, WEAK(2))), 6);
  script_firing(script, read, NODE("INDEX", "int", data, WEAK(3)), 7);
  assert_verdict(script, 0, 4);
  script_firing(script, read, NODE("INDEX", "int", data, i), 5);
  assert_verdict(script, 5, 0);
}

TEST("/tinygrad/judge/lanes-loops-and-old-division") {
  g_autoptr(Script) script = script_new(NULL);
  int i = loop(script, "int", "0", 8), two = script_constant(script, "int", 2);
  int pair = NODE("STACK", "int", i, two);
  script_firing(script, NODE("IDIV", "int", script_constant(script, "int", -3), two),
                script_constant(script, "int", -1), 1);
  script_firing(script, NODE("INDEX", "int", NODE("MUL", "int", pair, two), WEAK(1)),
                script_constant(script, "int", 4), 2);
  script_firing(script, i, NODE("MUL", "int", loop(script, "int", "1", 4), two), 3);
  script_firing(script, NODE("ADD", "int", i, two), loop(script, "int", "2", 4), 4);
  assert_verdict(script, 0, 2);
  script_firing(script, script_node(script, "GEP", "int", "(0,)", pair, -1), two, 5);
  assert_verdict(script, 5, 0);
}

static int variable(Script *script, const char *type, const char *arg) {
  return script_node(script, "DEFINE_VAR", type, arg, -1);
}

TEST("/tinygrad/judge/a-variable-keeps-to-its-range") {
  const char *const ranges[] = {"('n',0,7)", "('n',0,8)"};
  for (int i = 0; i < 2; i++) {
    g_autoptr(Script) script = script_new(NULL);
    int n = variable(script, "int", ranges[i]);
    script_firing(script, NODE("FLOORMOD", "int", n, WEAK(8)), n, 9);
    assert_verdict(script, i == 0 ? 0 : 9, 1);
  }
}

TEST("/tinygrad/judge/a-reduction-is-some-value") {
  g_autoptr(Script) script = script_new(NULL);
  int i = loop(script, "int", "(0,AxisType.REDUCE)", 8);
  int sum = script_node(script, "REDUCE", "int", "Ops.ADD", i, i, -1);
  script_firing(script, NODE("ADD", "int", sum, sum), NODE("MUL", "int", sum, WEAK(2)), 1);
  assert_verdict(script, 0, 1);
  script_firing(script, NODE("MUL", "int", sum, sum), NODE("MUL", "int", sum, WEAK(2)), 2);
  assert_verdict(script, 2, 0);
}

TEST("/tinygrad/judge/floats-that-differ-are-only-suspects") {
  g_autoptr(Script) script = script_new(NULL);
  int x = NODE("INDEX", "float", buffer(script, "float", "1"), WEAK(0));
  int half = script_node(script, "CONST", "float", "0.5", -1);
  script_firing(script, NODE("MUL", "float", NODE("ADD", "float", x, x), half), x, 1);
  script_firing(script, NODE("MUL", "float", x, half), x, 2);
  script_firing(script, NODE("ADD", "float", x, half), x, 2);
  g_autoptr(Sandbox) sandbox = sandbox_with(script, 0);
  sandbox_run(sandbox, 0, "uopviz --bisect t.pkl --json");
  g_autoptr(JsonObject) json = sandbox_json(sandbox);
  JsonArray *suspects = json_object_get_array_member(json, "suspects");
  g_assert_cmpuint(json_array_get_length(suspects), ==, 1);
  JsonObject *suspect = json_array_get_object_element(suspects, 0);
  g_assert_cmpint(json_object_get_int_member(suspect, "step"), ==, 2);
  g_assert_cmpint(json_object_get_int_member(suspect, "count"), ==, 2);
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
              "tail -c 32 ours.npy > ours && tail -c 32 theirs.npy | cmp - ours");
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
  g_autoptr(Sandbox) sandbox =
      sandbox_with(script, NODE("SINK", "void", NODE("CUSTOMI", "int", WEAK(1))));
  sandbox_run(sandbox, 2, "uopviz --run t.pkl");
  assert_contains(sandbox->err, "CUSTOMI");
  sandbox_run(sandbox, 2, "uopviz --run t.pkl --kernel 3");
  assert_contains(sandbox->err, "no kernel 3");
}
