/* --record. A shell script stands in for a program that uses tinygrad; UOPVIZ_TEST_TINYGRAD names a
 * folder of checkouts to run for real with python3. */
#include <stdio.h>

#include "app/document/document.h"
#include "core/base/error.h"
#include "tests/support/sandbox.h"
#include "tests/support/test.h"

#define SAVE "cp t.pkl.gz \"$TMPDIR/rewrites.pkl.me\""

static Sandbox *sandbox_with_trace(void) {
  Sandbox *sandbox = sandbox_new();
  g_autofree char *path = test_source_path("tests/tinygrad/traces/wrong-padding-2026-08.pkl.gz");
  g_autofree char *quoted = g_shell_quote(path);
  sandbox_run(sandbox, 0, "mkdir tmp && cp %s t.pkl.gz", quoted);
  return sandbox;
}

/* Also checks that nothing is left behind. */
static void record(Sandbox *sandbox, int status, const char *options, const char *script) {
  sandbox_write(sandbox, "mock.sh", script);
  sandbox_run(sandbox, status,
              "TMPDIR=tmp uopviz %s --record -- sh mock.sh --json; status=$?;"
              "test -z \"$(ls -A tmp)\" || exit 99; exit $status",
              options);
}

TEST("/cli/record/stands-for-a-file") {
  g_autoptr(Sandbox) sandbox = sandbox_with_trace();
  record(sandbox, 1, "--bisect --json", "echo said $1 $VIZ; mkdir -p \"$TMPDIR/a/b\"; " SAVE);
  assert_contains(sandbox->err, "said --json -1");
  g_autoptr(JsonObject) answer = sandbox_json(sandbox);
  g_assert_cmpstr(json_object_get_string_member(answer, "verdict"), ==, "wrong");
  record(sandbox, 0, "--diff t.pkl.gz", SAVE);
  g_assert_null(strstr(sandbox->out, "{"));
}

TEST("/cli/record/a-failing-command-s-trace-is-used") {
  g_autoptr(Sandbox) sandbox = sandbox_with_trace();
  record(sandbox, 0, "--list kernels", SAVE "; : > \"$TMPDIR/rewrites.pkl.other\"; exit 7");
  assert_contains(sandbox->out, "E_3_5");
  assert_contains(sandbox->err, "failed with exit status 7");
  assert_contains(sandbox->err, "2 processes used tinygrad");
}

TEST("/cli/record/says-why-there-is-no-trace") {
  static const char *const cases[][2] = {
      {"true", "“sh mock.sh --json” left no trace: it did not use tinygrad"},
      {"touch \"$TMPDIR/started\"", "never imported tinygrad"},
      {"touch \"$TMPDIR/imported\"; kill -9 $$", "signal 9 (Killed), and imported tinygrad but"},
      {"head -c 99 t.pkl.gz > \"$TMPDIR/rewrites.pkl.me\"", "no usable trace: the gzip data is"},
  };
  g_autoptr(Sandbox) sandbox = sandbox_with_trace();
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    record(sandbox, 2, "--stats", cases[i][0]);
    assert_contains(sandbox->err, cases[i][1]);
  }
  sandbox_run(sandbox, 2, "uopviz --stats --record -- ./absent");
  assert_contains(sandbox->err, "“./absent” cannot start");
  sandbox_run(sandbox, 2, "uopviz --stats --record sh");
  assert_contains(sandbox->err, "takes a command after --");
}

TEST("/cli/record/bad-usage-is-refused-before-the-command-runs") {
  const char *const options[] = {"--stats t.pkl.gz", "--stats --fast-math", "--stats --source .",
                                 "--stats --profile t.pkl.gz", "--emit source -o mock.sh"};
  g_autoptr(Sandbox) sandbox = sandbox_with_trace();
  for (guint i = 0; i < G_N_ELEMENTS(options); i++) {
    record(sandbox, 2, options[i], "echo it ran; " SAVE);
    g_assert_null(strstr(sandbox->err, "it ran"));
  }
}

TEST("/cli/record/nothing-is-left-when-it-is-stopped") {
  g_autoptr(Sandbox) sandbox = sandbox_with_trace();
  record(sandbox, 128 + 15, "--stats", SAVE "; kill -TERM $PPID; exec sleep 600");
  record(sandbox, 3, "--stats --timeout 1", SAVE "; exec sleep 600");
  assert_contains(sandbox->err, "did not end within 1 s");
}

/* Cancels once the pipe has a writer, and then reads until it has none. */
static gpointer cancel_when_started(gpointer cancellable) {
  FILE *pipe = fopen(g_object_get_data(cancellable, "pipe"), "re");
  g_assert_nonnull(pipe);
  g_cancellable_cancel(cancellable);
  g_assert_cmpint(fgetc(pipe), ==, EOF);
  fclose(pipe);
  return NULL;
}

TEST("/cli/record/cancelling-ends-all-that-the-command-started") {
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_run(sandbox, 0, "mkfifo pipe");
  g_autofree char *pipe = sandbox_path(sandbox, "pipe");
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_object_set_data(G_OBJECT(cancellable), "pipe", pipe);
  GThread *canceller = g_thread_new("canceller", cancel_when_started, cancellable);
  const char *const command[] = {"sh", "-c", "sleep 600 > \"$0\" & wait", pipe, NULL};
  g_autoptr(GError) error = NULL;
  g_assert_null(document_open(&(DocumentSource){.command = command}, NULL,
                              &(Call){.cancellable = cancellable}, &error));
  g_assert_error(error, UOPVIZ_ERROR, ERROR_CANCELLED);
  g_thread_join(canceller);
}

static const char SCRIPT[] = "import os, sys\n"
                             "from tinygrad import Tensor\n"
                             "if 'fork' in sys.argv and os.fork(): sys.exit(os.wait()[1])\n"
                             "a = Tensor([[1., 2], [3, 4]], device='PYTHON').realize()\n"
                             "(a * 2).contiguous().sum(0).tolist()\n"
                             "if 'fork' in sys.argv: os._exit(0)\n";

static void record_for_real(Sandbox *sandbox, const char *checkout) {
  g_autofree char *quoted = g_shell_quote(checkout);
  sandbox_run(sandbox, 0,
              "PYTHONPATH=%s PARALLEL=2 uopviz --trace -o r.uoptrace --record -- python3 s.py &&"
              "uopviz --trace r.uoptrace --json | grep -q UPat && uopviz --bisect r.uoptrace",
              quoted);
  g_assert_cmpstr(sandbox->err, ==, "");
  assert_contains(sandbox->out, "2 kernels compared");
  sandbox_run(sandbox, 0, "uopviz --list kernels r.uoptrace --json");
  g_autoptr(JsonObject) answer = sandbox_json(sandbox);
  for (guint i = 0; i < 2; i++) {
    JsonObject *kernel =
        json_array_get_object_element(json_object_get_array_member(answer, "kernels"), i);
    assert_contains(json_object_get_string_member(kernel, "where"), "s.py:5");
    g_assert_cmpint(json_object_get_int_member(kernel, "calls"), ==, 1);
    g_assert_cmpfloat(json_object_get_double_member(kernel, "gbps"), >, 0);
  }
  sandbox_run(sandbox, 0, "PYTHONPATH=%s uopviz --bisect --record -- python3 s.py fork", quoted);
  assert_contains(sandbox->out, "2 kernels compared");
}

TEST("/cli/record/tinygrad") {
  const char *folder = g_getenv("UOPVIZ_TEST_TINYGRAD");
  if (folder == NULL) {
    g_test_skip("UOPVIZ_TEST_TINYGRAD names no checkout of tinygrad");
    return;
  }
  g_autoptr(Sandbox) sandbox = sandbox_new();
  sandbox_write(sandbox, "s.py", SCRIPT);
  const char *const releases[] = {"master", "v0.13", "v0.12"};
  for (guint i = 0; i < G_N_ELEMENTS(releases); i++) {
    g_autofree char *checkout = g_build_filename(folder, releases[i], NULL);
    record_for_real(sandbox, checkout);
  }
}
