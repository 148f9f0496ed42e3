/* JSON as another engine writes it. tests/cli/runs.c takes our own export there and back. */
#include "core/trace/json.h"
#include "core/debug/dialects.h"
#include "core/trace/replay.h"
#include "tests/support/test.h"
#include "tests/trace/sample.h"

#define NODES                                                                      \
  "'nodes':[{'id':90000000000,'op':'DEFINE_VAR','dtype':'index','arg':'name=x'},"  \
  "{'id':5,'op':'CONST','dtype':'index','arg':'0'},"                               \
  "{'src':[90000000000,5],'id':3,'op':'ADD','dtype':'index','more':{'id':['}']}}," \
  "{'id':4,'op':'MUL','dtype':'index','src':[3,3],'arg':null}]"
#define FIRING(more) "{'rule':'add_zero','before':3,'after':90000000000" more "}"
#define PASSES(passes) "{'groups':[{'passes':[" passes "]}],\n" NODES "}"

/* With ' for ", and no zero after its end. */
static Trace *decode(const char *text, gsize size, GError **error) {
  g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
  g_autoptr(GBytes) bytes = g_bytes_new(json, size);
  return trace_json_decode("t.json", bytes, error);
}

static Trace *accepted(const char *text) {
  g_autoptr(GError) error = NULL;
  Trace *trace = decode(text, strlen(text), &error);
  g_assert_no_error(error);
  return trace;
}

TEST("/trace/json/the-minimum") {
  g_autoptr(Trace) trace = accepted(PASSES("{'input':4,'firings':[" FIRING("") "]}"));
  g_assert_cmpstr(trace_rule(trace, trace_firing(trace, 1)->rule)->name, ==, "add_zero");
  assert_infix(trace, replay_step(trace, 0), "(x + 0) * (x + 0)");
  assert_infix(trace, trace_pass(trace, 0)->output, "x * x");
}

TEST("/trace/json/steps-put-nested-passes-in-order") {
  g_autoptr(Trace) trace = accepted(PASSES("{'input':4,'firings':[" FIRING(",'step':1") "," FIRING(
      ",'step':3") "]},"
                   "{'input':3,'parent':0,'order':'pre-once','firings':[" FIRING(
                       ",'step':2") "]},"
                                    "{'input':3,'parent':0,'first_step':4,'name':'\\u00e9\\ud83d\\ude00\\u0000\\n'}"));
  for (guint32 step = 1; step <= 3; step++)
    g_assert_cmpuint(trace_firing(trace, step)->pass, ==, step == 2);
  g_assert_cmpint(trace_pass(trace, 1)->order, ==, ORDER_PRE_ONCE);
  g_assert_cmpuint(trace_pass(trace, 2)->first_step, ==, 4);
  g_assert_cmpstr(trace_pass(trace, 2)->name, ==, "é😀\xef\xbf\xbd\n");
}

TEST("/trace/json/errors-name-their-place") {
  static const char *const cases[][2] = {
      {"{'nodes':[]}", "1:1: a trace in JSON needs \"groups\""},
      {"{'nodes':[],\n 'groups':[1 2]}", "2:14: expected ',' or ']'"},
      {"{'nodes':[],'groups':[]} x", "1:26: there is more after"},
      {"{'nodes':[],'groups':[]}", "1:22: the trace has no pass"},
      {"{'version':2,'nodes':[],'groups':[]}", "1:12: the trace is for a newer uopviz"},
      {"{'groups':[],'nodes':[{'id':0,'op':'é','src':[0]}]}", "1:47: there is no node 0 before"},
      {"{'groups':[],'nodes':[{'id':-1,'op':'A'}]}", "1:29: expected a whole number"},
      {"{'groups':[],'nodes':[{'id':1,'op':'A'},{'id':1,'op':'B'}]}", "1:47: an earlier node"},
      {PASSES("{'input':6}"), "1:32: there is no node 6 in"},
      {PASSES("{'input':4,'parent':0}"), "1:43: a parent is"},
      {PASSES("{'input':4,'order':'up'}"), "1:42: expected one of post, pre,"},
      {PASSES("{'input':4,'firings':[{'rule':'r','before':3}]}"), "1:45: a firing needs \"after\""},
  };
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(decode(cases[i][0], strlen(cases[i][0]), &error));
    g_autofree char *expected = g_strconcat("t.json:", cases[i][1], NULL);
    assert_contains(error->message, expected);
  }
}

TEST("/trace/json/damage-is-refused-or-harmless") {
  static const char TEXT[] = PASSES("{'input':4,'name':'\\u00e9','firings':[" FIRING("") "]}");
  static const char SYMBOLS[] = "{}[]',:\\-0e.n ";
  for (gsize at = 0; at < strlen(TEXT); at++) {
    g_assert_null(decode(TEXT, at, NULL));
    for (const char *symbol = SYMBOLS; *symbol != '\0'; symbol++) {
      g_autofree char *damaged = g_strdup(TEXT);
      damaged[at] = *symbol;
      g_autoptr(GError) error = NULL;
      g_autoptr(Trace) trace = decode(damaged, strlen(TEXT), &error);
      g_assert_true(trace != NULL ? trace_n_passes(trace) == 1 : error != NULL);
    }
  }
  g_autofree char *deep = g_strnfill(1000000, '[');
  g_autoptr(GError) error = NULL;
  g_assert_null(decode(deep, strlen(deep), &error));
  assert_contains(error->message, "nested too deeply");
}
