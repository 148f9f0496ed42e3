/* Ops that are stored by number. */
#include <string.h>

#include "core/tinygrad/import/tinygrad.h"
#include "core/tinygrad/names/history.h"
#include "core/trace/file.h"
#include "tests/support/sandbox.h"
#include "tests/support/test.h"
#include "tests/tinygrad/pickler.h"

/* The ops of `kernel`, as a trace first meets them. */
static const char *const OPS[] = {"CONST", "RANGE", "MUL",  "ADD", "CMPLT",
                                  "WHERE", "CAST",  "SQRT", "SINK"};

static int kernel(Script *script) {
  int zero = script_constant(script, "int", 0);
  int loop = script_node(script, "RANGE", "int", "(0,AxisType(1))", zero, -1);
  int product = script_node(script, "MUL", "int", NULL, loop, zero, -1);
  int sum = script_node(script, "ADD", "int", NULL, product, zero, -1);
  for (guint i = 0; i < 3; i++)
    script_firing(script, sum, product, 3);
  int less = script_node(script, "CMPLT", "bool", NULL, sum, zero, -1);
  int choice = script_node(script, "WHERE", "int", NULL, less, zero, zero, -1);
  int real = script_node(script, "CAST", "float", NULL, choice, -1);
  return script_node(script, "SINK", "void", NULL,
                     script_node(script, "SQRT", "float", NULL, real, -1), -1);
}

/* Returns how many ops are shown by number. */
static guint assert_no_wrong_name(const GPtrArray *numbering) {
  g_autoptr(Script) script = script_new((const char *const *)numbering->pdata);
  g_autofree char *warning = NULL;
  g_autoptr(Trace) trace = script_trace(script, kernel(script), &warning);
  guint n_doubts = 0;
  for (TraceId id = 0; id < G_N_ELEMENTS(OPS); id++) {
    const char *shown = trace_node(trace, id)->op;
    if (g_str_has_prefix(shown, "OP_"))
      g_assert_cmpstr(numbering->pdata[g_ascii_strtoull(shown + 3, NULL, 10) - 1], ==, OPS[id]);
    else
      g_assert_cmpstr(shown, ==, OPS[id]);
    n_doubts += g_str_has_prefix(shown, "OP_");
  }
  g_assert_true((n_doubts > 0) == (warning != NULL));
  return n_doubts;
}

static GPtrArray *newest(const GArray *history) {
  return g_array_index(history, Numbering, history->len - 1).names;
}

/* So small a trace cannot tell every numbering from its neighbours. */
TEST("/tinygrad/names/every-known-numbering") {
  g_autoptr(GArray) history = enum_history(ENUM_OPS);
  guint n_settled = 0;
  for (guint i = 0; i < history->len; i++)
    n_settled += assert_no_wrong_name(g_array_index(history, Numbering, i).names) == 0;
  g_assert_cmpuint(n_settled, >, history->len / 2);
}

TEST("/tinygrad/names/new-ops-anywhere") {
  for (guint position = 0; position < 70; position += 3) {
    g_autoptr(GArray) history = enum_history(ENUM_OPS);
    g_ptr_array_insert(newest(history), (gint)position, g_strdup("NOVEL"));
    g_assert_cmpuint(assert_no_wrong_name(newest(history)), <, G_N_ELEMENTS(OPS) - 1);
  }
}

TEST("/tinygrad/names/shuffled") {
  g_autoptr(GRand) random = test_random();
  g_autoptr(GArray) history = enum_history(ENUM_OPS);
  GPtrArray *names = newest(history);
  for (guint round = 0; round < test_rounds(20); round++) {
    for (guint i = names->len; i > 0; i--)
      g_ptr_array_add(
          names, g_ptr_array_steal_index(names, (guint)g_rand_int_range(random, 0, (gint32)i)));
    assert_no_wrong_name(names);
  }
}

static const char *const OWN_NUMBERING[] = {"SINK", "SQRT", "CAST",  "WHERE", "CMPLT",
                                            "MUL",  "ADD",  "RANGE", "CONST"};

static Sandbox *sandbox_with_tree(void) {
  Sandbox *sandbox = sandbox_new();
  sandbox_run(sandbox, 0, "mkdir -p tree/tinygrad/uop");
  sandbox_write(sandbox, "tree/tinygrad/uop/__init__.py",
                "class Ops(FastEnum):\n  SINK = auto(); SQRT = auto()  # GONE = auto()\n\n"
                "  CAST = auto(); WHERE = auto(); CMPLT = auto(); MUL = auto(); ADD = auto()\n"
                "  RANGE = auto(); CONST = auto()\nclass Other(Enum):\n  MORE = auto()\n");
  sandbox_write(
      sandbox, "tree/tinygrad/uop/symbolic.py",
      "rules = [\n  # Adding nothing.\n  (UPat.var(')') + 0,\n    lambda x: x),\n  next]\n");
  g_autoptr(Script) script = script_new(OWN_NUMBERING);
  g_autoptr(GBytes) pickle = script_pickle(script, kernel(script));
  sandbox_write_bytes(sandbox, "t.pkl", pickle);
  return sandbox;
}

TEST("/tinygrad/names/from-a-source-tree") {
  g_autoptr(Sandbox) sandbox = sandbox_with_tree();
  sandbox_run(sandbox, 0, "uopviz --trace t.pkl");
  assert_contains(sandbox->err, "in doubt");
  sandbox_run(sandbox, 0,
              "uopviz --trace t.pkl --source tree/tinygrad -o t.uoptrace && rm -r tree");
  g_assert_null(strstr(sandbox->err, "in doubt"));

  g_autoptr(GBytes) saved = sandbox_read(sandbox, "t.uoptrace");
  g_autoptr(Trace) trace = trace_file_decode("t", saved, NULL, NULL);
  for (TraceId id = 0; id < G_N_ELEMENTS(OPS); id++)
    g_assert_cmpstr(trace_node(trace, id)->op, ==, OPS[id]);
  g_assert_cmpstr(trace_rule(trace, 0)->text, ==, "(UPat.var(')') + 0,\n  lambda x: x),");
  assert_contains(trace_rule(trace, 0)->description, "Adding nothing. (Read from disk");
  sandbox_run(sandbox, 2, "uopviz --trace t.pkl --source .");
  assert_contains(sandbox->err, "not a tinygrad source tree");
}

TEST("/tinygrad/names/nothing-outside-the-tree-is-read") {
  g_autoptr(Sandbox) sandbox = sandbox_with_tree();
  sandbox_run(sandbox, 0,
              "mv tree/tinygrad/uop/symbolic.py outside.py && "
              "ln -s ../../../outside.py tree/tinygrad/uop/symbolic.py");
  g_autoptr(GBytes) pickle = sandbox_read(sandbox, "t.pkl");
  g_autofree char *tree = sandbox_path(sandbox, "tree");
  g_autoptr(Trace) trace = tinygrad_read("t.pkl", pickle, tree, NULL, NULL);
  g_assert_cmpstr(trace_rule(trace, 0)->text, ==, "");
  sandbox_run(sandbox, 0, "rm -r tree");
}
