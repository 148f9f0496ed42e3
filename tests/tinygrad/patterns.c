/* tinygrad's rules, read from small sources in its style. */
#include <string.h>

#include "tests/support/sandbox.h"
#include "tests/support/test.h"
#include "tests/tinygrad/pickler.h"
#include "tests/tinygrad/traces.h"

#define RULES "tinygrad/uop/symbolic.py"
#define FLOORING "FLOORDIV = auto(); FLOORMOD = auto()"
#define TRUNCATING "IDIV = auto(); MOD = auto(); VCONST = auto()"

static Sandbox *checkout_with(const char *divisions, const char *rules) {
  Sandbox *sandbox = sandbox_new();
  sandbox_run(sandbox, 0, "mkdir -p src/tinygrad/uop");
  g_autofree char *ops = g_strdup_printf("class Ops(Numbered):\n"
                                         "  CONST = auto(); PARAM = auto(); SINK = auto()\n"
                                         "  ADD = auto(); MUL = auto(); MAX = auto(); %s\n"
                                         "class GroupOp:\n"
                                         "  Ring = {Ops.ADD, Ops.MUL}\n"
                                         "  Folding = set.union(Ring, {Ops.MAX})\n",
                                         divisions);
  sandbox_write(sandbox, "src/tinygrad/uop/__init__.py", ops);
  sandbox_write(sandbox, "src/tinygrad/dtype.py",
                "class dtypes:\n"
                "  int8 = make(8); uint8 = make(8); int32 = make(32); int64 = make(64)\n"
                "  small = (int8, uint8)\n"
                "  wide = (int32, int64)\n"
                "  ints = small + wide\n");
  sandbox_write(sandbox, "src/" RULES, rules);
  return sandbox;
}

static JsonObject *item_of(JsonObject *json, const char *list, guint position) {
  return json_array_get_object_element(json_object_get_array_member(json, list), position);
}

static const char *text_of(JsonObject *json, const char *key) {
  return json_object_get_string_member(json, key);
}

/* Proving */

typedef struct {
  const char *verdict, *rule;
  const char *note; /* a part of it, or NULL */
} Expected;

static void check_verdicts(const char *divisions, const Expected *expected, guint count) {
  g_autoptr(GString) source =
      g_string_new("x, y, g = UPat.var('x'), UPat.var('y'), UPat.var('g')\n"
                   "k, m = UPat.cvar('k'), UPat.cvar('m')\n"
                   "nothing = UPat(Ops.CONST, arg=Invalid, name='bad')\n"
                   "def of(types): return UPat.var('x', types)\n"
                   "def halve(x, k):\n"
                   "  if k.val != 2: return None\n"
                   "  bits = 1\n"
                   "  return x >> bits\n"
                   "def holds(inner, outer):\n"
                   "  match outer:\n"
                   "    case dtypes.int32 | dtypes.int64: return inner in dtypes.small\n"
                   "    case dtypes.int8: return inner is dtypes.int32\n"
                   "    case _: return inner == outer\n"
                   "rules = PatternMatcher([\n");
  for (guint i = 0; i < count; i++)
    g_string_append_printf(source, "  %s,\n", expected[i].rule);
  g_autoptr(Sandbox) sandbox = checkout_with(divisions, g_string_append(source, "])\n")->str);
  sandbox_run(sandbox, 1, "uopviz --prove --source src --json");
  g_autoptr(JsonObject) json = sandbox_json(sandbox);
  g_assert_cmpuint(json_array_get_length(json_object_get_array_member(json, "rules")), ==, count);
  for (guint i = 0; i < count; i++) {
    JsonObject *rule = item_of(json, "rules", i);
    g_test_message("%s: %s", expected[i].rule, text_of(rule, "note"));
    g_assert_cmpstr(text_of(rule, "verdict"), ==, expected[i].verdict);
    if (expected[i].note != NULL)
      assert_contains(text_of(rule, "note"), expected[i].note);
  }
}

TEST("/tinygrad/patterns/rules-are-judged-under-tinygrads-meaning") {
  const Expected expected[] = {
      {"refuted", "(of(dtypes.uint8) + k < m, lambda x,k,m: x < m - k)"},
      {"proved", "(of(dtypes.wide) + k < m, lambda x,k,m: x < m - k)"},
      {"refuted", "(of(dtypes.wide) + k < m, lambda x,k,m: x < m + k)"},
      /* Wrong only where int32 overflows. */
      {"tested",
       "(of(dtypes.int32) < of(dtypes.int32) + 1, lambda x: x.const_like(1, dtypes.bool))"},
      {"tested", "(of(dtypes.float32) * y + x, lambda x,y: x * (y + 1))", "real arithmetic"},
      {"refuted", "(of(dtypes.float32) * y + x, lambda x,y: x * (y - 1))"},
      {"proved", "(of(dtypes.small) // k, halve)"},
      {"proved", "(of(dtypes.weakint).maximum(y), lambda x,y: y if x.vmax <= y.vmin else None)"},
      {"refuted", "(of(dtypes.weakint).maximum(y), lambda x,y: y if x.vmin <= y.vmin else None)"},
      {"proved", "(of(dtypes.small) < 0, lambda x: x != x if x.dtype is dtypes.uint8 else None)"},
      {"refuted", "(of(dtypes.small) < 0, lambda x: x != x if x.dtype is dtypes.int8 else None)"},
      {"proved", "*[(of(dtypes.int8).alu(op, y).named('n'), lambda n,x,y: y.alu(n.op, x))"
                 " for op in GroupOp.Folding]"},
      {"refuted", "(UPat(GroupOp.Folding - {Ops.MUL}, dtypes.int8, (x, x)), lambda x: x)"},
      {"proved", "(of(dtypes.int8).bitcast().bitcast(dtypes.int8), lambda x: x)"},
      {"proved", "(of(dtypes.small).cast(dtypes.ints, name='a').cast(dtypes.int64), lambda x,a:"
                 " x.cast(dtypes.int64) if holds(x.dtype, a.dtype) else None)"},
      {"refuted", "(of(dtypes.ints).cast(name='a').cast(dtypes.int64), lambda x,a:"
                  " x.cast(dtypes.int64) if holds(x.dtype, a.dtype) else None)"},
      /* Invalid may be dropped, and may not be brought in. */
      {"proved", "(g.where(x, nothing), lambda g,x,bad: x)"},
      {"proved", "(g.where(of(dtypes.int8), nothing) < y, lambda g,x,y,bad: g.where(x < y, bad))"},
      {"refuted", "(g.where(x, nothing), lambda g,x,bad: g.where(bad, x))"},
      {"refuted", "(UPat.var('h').where(g.where(x, nothing), y),"
                  " lambda g,h,x,y,bad: g.where(h.where(x, y), bad))"},
  };
  check_verdicts(FLOORING, expected, G_N_ELEMENTS(expected));
}

TEST("/tinygrad/patterns/what-is-not-known-is-not-proved") {
  const Expected expected[] = {
      {"skipped", "(x + y, lambda x,y: x.sorted_terms())", "`x.sorted_terms()`"},
      {"skipped", "(x + y, lambda ctx,x,y: x if ctx else None)", "`ctx`"},
      {"skipped", "(UPat(Ops.SINK, name='x'), lambda x: x.src[0])", "SINK"},
      {"skipped", "(x.mystery(), lambda x: x)", "`x.mystery()`"},
      {"skipped", "(of(dtypes.int8).cast(dtypes.int32), lambda x: x)", "type"},
      {"tested", "(of(dtypes.int8) * k, lambda x,k: x if k.val == 1 else other(x))", "`other`"},
      /* In our language these would not fire where they are wrong. */
      {"tested", "(of(dtypes.ints) + 0, lambda x: x + 256 - 256)", "256"},
      {"tested", "(of(dtypes.uint8) // k // m, lambda x,k,m: x // (k * m))", "wraps"},
      {"refuted", "(of(dtypes.uint8) // k // m, lambda x,k,m: x // (k + m))"},
  };
  check_verdicts(FLOORING, expected, G_N_ELEMENTS(expected));
}

TEST("/tinygrad/patterns/older-releases-truncate") {
  const Expected expected[] = {
      {"refuted", "(of(dtypes.int8) // UPat.const(dtypes.int8, 2), lambda x: x >> 1)"},
      {"proved", "(of(dtypes.uint8) // UPat.cvar('k', vec=False),"
                 " lambda x,k: x >> 1 if k.arg == 2 else None)"},
  };
  check_verdicts(TRUNCATING, expected, G_N_ELEMENTS(expected));
}

TEST("/tinygrad/patterns/hostile-source-ends") {
  g_autoptr(GString) source =
      g_string_new("def again(x): return again(x) + again(x)\np0 = UPat.var('x')\n");
  for (guint i = 1; i < 60; i++)
    g_string_append_printf(source, "p%u = p%u + p%u\n", i, i - 1, i - 1);
  g_autoptr(Sandbox) sandbox = checkout_with(
      FLOORING,
      g_string_append(
          source,
          "from tinygrad.uop.symbolic import loop\n"
          "open('ran', 'w')\n"
          "all = loop + PatternMatcher([(p59, again), (p1, again), (loop, again), (UPat.any(), again)])\n")
          ->str);
  sandbox_run(sandbox, 4, "uopviz --prove --source src");
  assert_contains(sandbox->out, "0 of 4 rules were read");
  sandbox_run(sandbox, 0, "test ! -e ran");
  sandbox_write(sandbox, "src/" RULES, "\nrules = [(UPat(, 1)]\n");
  sandbox_run(sandbox, 2, "uopviz --prove --source src");
  assert_contains(sandbox->err, RULES ":2:");
}

/* Why not */

static const char MATCHERS[] =
    "v, w = UPat.var('v'), UPat.var('w')\n"
    "early = PatternMatcher([\n"
    "  (UPat(Ops.MUL, src=(UPat.cvar(arg=3), v + w)), lambda v,w: v * 3 + w * 3),\n"
    "  (v * UPat.cvar('k'), lambda v,k: v if k.val > 50 else None),\n"
    "  (UPat.var('v', dtypes.small) + w, lambda v,w: w + v),\n"
    "  (v + v, lambda v: v * 2),\n"
    "])\n"
    "both = early + PatternMatcher([\n"
    "  (v * 1, lambda v: v),\n" /* line 9 */
    "  (UPat(GroupOp.Ring, src=[UPat.const(1), v]), lambda v: v),\n"
    "  (v.maximum(UPat.any(UPat.const(7), UPat(Ops.ADD))), lambda v: v),\n"
    "])\n"
    "unused = PatternMatcher([(v + w, lambda v,w: v)])\n";

enum { NODE_SUM = 2, NODE_TRIPLE = 4, NODE_ONCE = 6 };

/* (a + b) * 3 * 1, of which the rule on line 9 makes (a + b) * 3. */
static Sandbox *checkout_and_trace(void) {
  Sandbox *sandbox = checkout_with(FLOORING, MATCHERS);
  g_autoptr(Script) script = script_new(NULL);
  int a = script_node(script, "PARAM", "int", "0", -1),
      b = script_node(script, "PARAM", "int", "1", -1);
  int sum = script_node(script, "ADD", "int", NULL, a, b, -1);
  int triple = script_node(script, "MUL", "int", NULL, sum, script_constant(script, "int", 3), -1);
  int once = script_node(script, "MUL", "int", NULL, triple, script_constant(script, "int", 1), -1);
  script_firing(script, once, triple, 9);
  g_autoptr(GBytes) pickle = script_pickle_expression(script, once);
  sandbox_write_bytes(sandbox, "t.pkl", pickle);
  sandbox_run(sandbox, 0, "uopviz --trace t.pkl --source src -o t.uoptrace");
  return sandbox;
}

TEST("/tinygrad/patterns/why-not-marks-what-failed") {
  const struct {
    guint line, node;
    const char *outcome, *reason, *marked;
  } cases[] = {
      {3, NODE_TRIPLE, "missed", "the other way round",
       "UPat(Ops.MUL, src=(UPat.cvar(arg=3), v + w))"},
      {4, NODE_TRIPLE, "missed", "its function declined", "k.val > 50"},
      {4, NODE_ONCE, "missed", "declined, and then the later rule `v * 1 => v`", "k.val > 50"},
      {5, NODE_SUM, "missed", "has type int32, and the pattern wants int8|uint8",
       "UPat.var('v', dtypes.small)"},
      {6, NODE_SUM, "missed", "v is %0 already, and here it would have to be %1", "v"},
      {9, NODE_TRIPLE, "missed", "has the argument 3, and the pattern wants 1", "1"},
      {9, NODE_ONCE, "fired", "at step 1", "v * 1"},
      {10, NODE_ONCE, "outranked", "the earlier rule `v * 1 => v`", NULL},
      {11, NODE_SUM, "missed", "is ADD, and the pattern wants MAX", NULL},
      {13, NODE_SUM, "not_in_pass", "which is in unused", "v + w"},
  };
  g_autoptr(Sandbox) sandbox = checkout_and_trace();
  sandbox_run(sandbox, 0, "rm -r src");
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    sandbox_run(sandbox, 0, "uopviz --why-not symbolic.py:%u t.uoptrace --node %u --json",
                cases[i].line, cases[i].node);
    g_autoptr(JsonObject) json = sandbox_json(sandbox);
    JsonObject *miss = item_of(json, "misses", 0);
    assert_contains(text_of(miss, "reason"), cases[i].reason);
    g_assert_cmpstr(text_of(miss, "outcome"), ==, cases[i].outcome);
    gint64 start = json_object_get_int_member(miss, "start");
    g_autofree char *marked = g_strndup(text_of(json, "text") + start,
                                        (gsize)(json_object_get_int_member(miss, "end") - start));
    if (cases[i].marked != NULL)
      g_assert_cmpstr(marked, ==, cases[i].marked);
  }
  sandbox_run(sandbox, 0, "uopviz --why-not symbolic.py:3 t.uoptrace --json");
  g_autoptr(JsonObject) nearest = sandbox_json(sandbox);
  g_assert_cmpint(json_object_get_int_member(item_of(nearest, "misses", 0), "node"), ==,
                  NODE_TRIPLE);
}

TEST("/tinygrad/patterns/idle-rules-are-those-of-the-matchers-in-use") {
  g_autoptr(Sandbox) sandbox = checkout_and_trace();
  sandbox_run(sandbox, 0, "uopviz --stats t.uoptrace --json");
  g_autoptr(JsonObject) json = sandbox_json(sandbox);
  g_assert_cmpstr(text_of(item_of(json, "rules", 0), "name"), ==, "v * 1 => v");
  g_assert_cmpstr(text_of(item_of(json, "rules", 0), "where"), ==, "/home/me/" RULES ":9");
  const guint idle[] = {3, 4, 5, 6, 10, 11};
  g_assert_cmpuint(json_array_get_length(json_object_get_array_member(json, "never_fired")), ==,
                   G_N_ELEMENTS(idle));
  for (guint i = 0; i < G_N_ELEMENTS(idle); i++) {
    g_autofree char *where = g_strdup_printf("/home/me/" RULES ":%u", idle[i]);
    g_assert_cmpstr(text_of(item_of(json, "never_fired", i), "where"), ==, where);
  }
  sandbox_run(sandbox, 0, "uopviz --list rules t.uoptrace | grep ' 0  symbolic.py:6 '");
  assert_contains(sandbox->out, "v + v => v * 2");
  sandbox_run(sandbox, 0, "uopviz --find rule:symbolic.py:9 t.uoptrace");
  assert_contains(sandbox->out, "v * 1 => v");
  sandbox_run(sandbox, 0, "uopviz --find 'rule:v * 1 => v pass:symbolic' t.uoptrace");
  assert_contains(sandbox->out, "v * 1 => v");
}

TEST("/tinygrad/patterns/a-source-that-has-changed-says-nothing") {
  g_autoptr(Sandbox) sandbox = checkout_and_trace();
  g_autofree char *moved = g_strconcat("\n\n\n", MATCHERS, NULL);
  sandbox_write(sandbox, "src/" RULES, moved);
  sandbox_run(sandbox, 0, "uopviz --stats t.pkl --source src");
  assert_contains(sandbox->err, "a rule fired at symbolic.py:9");
  g_assert_null(strstr(sandbox->out, "never fired"));
  sandbox_run(sandbox, 2, "uopviz --why-not symbolic.py:12 t.pkl --source src");
  sandbox_run(sandbox, 2, "uopviz --why-not symbolic.py:9 t.pkl");
  assert_contains(sandbox->err, "--source DIR");
}

TEST("/tinygrad/patterns/the-text-of-one-rule-serves-too") {
  g_autoptr(Sandbox) sandbox = checkout_and_trace();
  sandbox_write(sandbox, "src/" RULES,
                "\n\n\n\n\n\n\nm = PatternMatcher([\n  (UPat.var('v') * 1, lambda v: v),\n])\n");
  sandbox_run(
      sandbox, 0,
      "uopviz --trace t.pkl --source src -o t.json && uopviz --why-not symbolic.py:9 t.json");
  assert_contains(sandbox->out, "has the argument 3, and the pattern wants 1");
}

/* Real checkouts */

/* UOPVIZ_TEST_TINYGRAD names a folder with three: master (a9069c177a), v0.13 and v0.12. Each firing
 * that tinygrad recorded must fit the pattern that was read at its place. */
TEST("/tinygrad/patterns/real-checkouts") {
  const char *folder = g_getenv("UOPVIZ_TEST_TINYGRAD");
  if (folder == NULL) {
    g_test_skip("UOPVIZ_TEST_TINYGRAD is not set");
    return;
  }
  g_autofree char *quoted = g_shell_quote(folder);
  g_autoptr(Sandbox) sandbox = sandbox_new();
  const char *const runs[][2] = {
      {"steps-2026-08", "master"}, {"shards-0.13", "v0.13"}, {"steps-0.12", "v0.12"}};
  for (guint i = 0; i < G_N_ELEMENTS(runs); i++) {
    g_autofree char *path = recorded_path(runs[i][0]);
    sandbox_run(sandbox, 0, "uopviz --stats %s --source %s/%s", path, quoted, runs[i][1]);
    g_assert_cmpstr(sandbox->err, ==, "");
    assert_contains(sandbox->out, "Rules that never fired");
  }
  sandbox_run(sandbox, 1, "uopviz --prove --source %s/master symbolic.py --json", quoted);
  g_autoptr(JsonObject) json = sandbox_json(sandbox);
  guint count = json_array_get_length(json_object_get_array_member(json, "rules"));
  g_assert_cmpint(json_object_get_int_member(json, "unread"), <, count / 2);
  g_autoptr(GString) refuted = g_string_new(NULL);
  for (guint i = 0; i < count; i++)
    if (g_str_equal(text_of(item_of(json, "rules", i), "verdict"), "refuted"))
      g_string_append(refuted, strrchr(text_of(item_of(json, "rules", i), "where"), ':'));
  g_assert_cmpstr(refuted->str, ==, ":270:273");
}
