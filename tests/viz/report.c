/* The verdict in a saved trace or a page: it goes along with its own trace, and with no other. */
#include "core/trace/file.h"
#include "core/trace/verdict.h"
#include "tests/support/sandbox.h"
#include "tests/support/test.h"

/* The rule is wrong, and fires only in the second kernel. */
#define KERNELS                                                         \
  "a = Tensor.empty(4, dtype=dtypes.int32)\nb = (a + 1).contiguous()\n" \
  "out = b.reshape(4, 1).expand(4, 3).reshape(12) + 1\n"
#define WRONG_RULE "third: (x:index) // 3 => x // 4\n"

static Sandbox *sandbox_with_fault(void) {
  Sandbox *sandbox = sandbox_new();
  sandbox_write(sandbox, "k.uop", KERNELS);
  sandbox_write(sandbox, "r.rules", WRONG_RULE);
  return sandbox;
}

static Trace *read_trace(const Sandbox *sandbox, const char *name) {
  g_autoptr(GBytes) bytes = sandbox_read(sandbox, name);
  g_autofree char *warning = NULL;
  return trace_file_decode(name, bytes, &warning, NULL);
}

/* `word` is NULL for no verdict. */
static void assert_verdict(const Sandbox *sandbox, const char *name, const char *word) {
  g_autoptr(Trace) trace = read_trace(sandbox, name);
  g_autoptr(TraceVerdict) verdict = trace_verdict(trace);
  g_assert_cmpstr(verdict != NULL ? verdict->word : NULL, ==, word);
}

static void assert_blames_the_rule(const Sandbox *sandbox, const char *name) {
  g_autoptr(Trace) trace = read_trace(sandbox, name);
  g_autoptr(TraceVerdict) verdict = trace_verdict(trace);
  const VerdictEntry *wrong = verdict_first_wrong(verdict);
  const TraceFiring *firing = trace_firing(trace, wrong->step);
  g_assert_cmpstr(trace_rule(trace, firing->rule)->name, ==, "third");
  g_assert_cmpuint(g_array_index(wrong->values, EntryValue, 0).node, ==, firing->after);
  assert_contains(wrong->evidence, " before, ");
}

TEST("/viz/report/bisect-writes-either-form-with-its-status") {
  g_autoptr(Sandbox) sandbox = sandbox_with_fault();
  sandbox_run(sandbox, 1, "uopviz --bisect k.uop --rules r.rules -o t.uoptrace --json");
  g_autoptr(JsonObject) json = sandbox_json(sandbox);
  g_autoptr(Trace) trace = read_trace(sandbox, "t.uoptrace");
  g_assert_cmpint(trace_wrong_step(trace, 0), ==, json_object_get_int_member(json, "step"));
  assert_blames_the_rule(sandbox, "t.uoptrace");
  sandbox_run(sandbox, 1, "uopviz --bisect t.uoptrace -o t.html");
  assert_contains(sandbox->out, "Open t.html to see it.");
  sandbox_run(sandbox, 0, "grep -q 'third changed a value at step' t.html");

  sandbox_run(sandbox, 0, "uopviz --bisect k.uop -o right.uoptrace");
  assert_verdict(sandbox, "right.uoptrace", "clean");
  sandbox_write(sandbox, "loop.rules", "swap: (x:int32) + y => y + x\n");
  sandbox_run(sandbox, 3, "uopviz --bisect k.uop --rules loop.rules -o failed.uoptrace");
  assert_verdict(sandbox, "failed.uoptrace", NULL);
}

TEST("/viz/report/of-a-tinygrad-trace") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  g_autofree char *path = test_source_path("tests/tinygrad/traces/wrong-flip-0.12.pkl.gz");
  sandbox_run(sandbox, 1, "uopviz --bisect '%s' -o t.uoptrace", path);
  sandbox_run(sandbox, 0, "uopviz --trace t.uoptrace -o again.uoptrace");
  assert_verdict(sandbox, "again.uoptrace", "wrong");
}

TEST("/viz/report/a-verdict-stays-with-its-own-trace") {
  g_autoptr(Sandbox) sandbox = sandbox_with_fault();
  sandbox_run(sandbox, 1, "uopviz --bisect k.uop --rules r.rules -o t.uoptrace");
  sandbox_write(sandbox, "r.rules", "third: (x:index) // 3 => x // 5\n");
  const char *const others[] = {"--kernel 0", "--disable third", "--rules r.rules", "--opt none"};
  g_autoptr(Trace) judged = read_trace(sandbox, "t.uoptrace");
  g_autoptr(GBytes) attachment = trace_get_attachment(judged, TRACE_VERDICT);
  for (guint i = 0; i < G_N_ELEMENTS(others); i++) {
    sandbox_run(sandbox, 0, "uopviz --trace t.uoptrace %s -o other.uoptrace", others[i]);
    assert_verdict(sandbox, "other.uoptrace", NULL);
    g_autoptr(Trace) other = read_trace(sandbox, "other.uoptrace");
    trace_set_attachment(other, TRACE_VERDICT, attachment);
    g_assert_null(trace_verdict(other));
  }
  sandbox_run(sandbox, 0, "uopviz --trace t.uoptrace --kernel 1 -o cut.uoptrace");
  assert_blames_the_rule(sandbox, "cut.uoptrace");
  sandbox_run(sandbox, 1, "uopviz --bisect t.uoptrace --kernel 1 -o cut.uoptrace");
  assert_blames_the_rule(sandbox, "cut.uoptrace");
  sandbox_run(sandbox, 0, "uopviz --bisect t.uoptrace --kernel 0 -o cut.uoptrace");
  assert_verdict(sandbox, "cut.uoptrace", "clean");
  g_autoptr(Trace) cut = read_trace(sandbox, "cut.uoptrace");
  g_assert_cmpuint(trace_n_groups(cut), ==, 1);
}

static void assert_is_safe(const TraceVerdict *verdict, const Trace *trace) {
  g_autofree char *headline = verdict_headline(verdict, trace);
  g_assert_true(g_utf8_validate(headline, -1, NULL));
  for (guint i = 0; i < verdict->entries->len; i++) {
    const VerdictEntry *entry = verdict->entries->pdata[i];
    g_assert_cmpuint(entry->kind, <, N_ENTRY_KINDS);
    g_assert_cmpuint(entry->pass, <, trace_n_passes(trace));
    g_assert_cmpuint(verdict_entry_step(entry, trace), <=, trace_n_steps(trace));
    for (guint j = 0; j < entry->values->len; j++)
      g_assert_cmpuint(g_array_index(entry->values, EntryValue, j).node, <, trace_n_nodes(trace));
  }
}

TEST("/viz/report/a-damaged-verdict-is-safe-or-absent") {
  g_autoptr(Sandbox) sandbox = sandbox_with_fault();
  sandbox_run(sandbox, 1, "uopviz --bisect k.uop --rules r.rules -o t.uoptrace");
  g_autoptr(Trace) trace = read_trace(sandbox, "t.uoptrace");
  g_autoptr(GBytes) whole = trace_get_attachment(trace, TRACE_VERDICT);
  gsize size = g_bytes_get_size(whole);
  guint refused = 0;
  for (gsize at = 0; at < 2 * size; at++) {
    guchar *data = g_memdup2(g_bytes_get_data(whole, NULL), size);
    data[at / 2] ^= at % 2 == 0 ? 0x01 : 0x80;
    g_autoptr(GBytes) damaged = g_bytes_new_take(data, size);
    trace_set_attachment(trace, TRACE_VERDICT, damaged);
    g_autoptr(TraceVerdict) verdict = trace_verdict(trace);
    refused += verdict == NULL;
    if (verdict != NULL)
      assert_is_safe(verdict, trace);
  }
  g_assert_cmpuint(refused, >, size / 2);

  g_autoptr(TraceVerdict) false_clean = verdict_new("clean", "", "", TRACE_NONE);
  verdict_add_entry(false_clean, ENTRY_WRONG, 0, 0, "");
  g_autoptr(GBytes) encoded = verdict_encode(false_clean, trace);
  trace_set_attachment(trace, TRACE_VERDICT, encoded);
  g_assert_null(trace_verdict(trace));
}
