/* Recording from the window, and reading a file again. A shell script stands in for a program that
 * uses tinygrad. */
#include <fcntl.h>
#include <glib/gstdio.h>
#include <poll.h>

#include "tests/gui/desk.h"

#define SAVE "cp \"$(dirname \"$0\")/t.pkl.gz\" \"$TMPDIR/rewrites.pkl.me\"\n"

static Desk *desk_with_pickle(void) {
  Desk *desk = desk_new();
  g_autofree char *path = test_source_path("tests/tinygrad/traces/wrong-padding-2026-08.pkl.gz");
  g_autofree char *quoted = g_shell_quote(path);
  if (desk != NULL)
    sandbox_run(desk->sandbox, 0, "cp %s t.pkl.gz", quoted);
  return desk;
}

static void record(Desk *desk, const char *script) {
  g_autofree char *path = sandbox_path(desk->sandbox, "mock.sh");
  sandbox_write(desk->sandbox, "mock.sh", script);
  desk->window =
      driver_open(&(GuiLaunch){.source.command = (const char *[]){"sh", path, NULL}, .step = 2});
}

static const Marks *marks_of(const Desk *desk) {
  return uopviz_state_marks(desk_state(desk));
}

TEST("/gui/reloading/record-again") {
  g_autoptr(Desk) desk = desk_with_pickle();
  if (desk == NULL)
    return;
  record(desk, "echo 'NameError: x'; exit 1");
  AWAIT(driver_shows("Nothing Was Recorded") && driver_shows("exit status 1") &&
        driver_shows("NameError: x"));
  sandbox_write(desk->sandbox, "mock.sh", SAVE);
  driver_click("Try Again");
  AWAIT(desk_step(desk) == 2);

  driver_press("ctrl+d b Right ctrl+k");
  g_autoptr(Trace) first = trace_ref(desk_trace(desk));
  driver_press("ctrl+shift+r");
  AWAIT(desk_trace(desk) != first && driver_shows("mock.sh again"));
  g_assert_cmpuint(desk_step(desk), ==, 3);
  g_assert_nonnull(marks_find_bookmark(marks_of(desk), 2));
  g_assert_cmpuint(marks_of(desk)->breakpoints->len, ==, 1);
  g_assert_null(driver_find_text("Passes"));
  g_assert_true(desk_is_unsaved(desk));

  sandbox_write(desk->sandbox, "mock.sh", "exit 7");
  driver_click("Record Again");
  AWAIT(driver_shows("exit status 7") && driver_shows("from before this error"));
  g_assert_cmpuint(desk_step(desk), ==, 3);
}

TEST("/gui/reloading/a-recorded-program-compiles-here") {
  g_autoptr(Desk) desk = desk_with_pickle();
  if (desk == NULL)
    return;
  record(desk, SAVE);
  driver_click("Dismiss");
  driver_click("Compile the Whole Program Here");
  AWAIT(driver_shows("program.uop") && driver_shows("compiled for "));
}

static gboolean has_lost_its_writers(int pipe) {
  struct pollfd wanted = {pipe, POLLIN};
  return poll(&wanted, 1, 0) == 1 && (wanted.revents & POLLHUP);
}

static void assert_nothing_is_left(const Desk *desk, int pipe) {
  g_autoptr(GBytes) bytes = sandbox_read(desk->sandbox, "folder");
  g_autofree char *folder = g_strchomp(g_strdup(g_bytes_get_data(bytes, NULL)));
  g_assert_true(g_path_is_absolute(folder));
  AWAIT(has_lost_its_writers(pipe) && !g_file_test(folder, G_FILE_TEST_EXISTS));
}

TEST("/gui/reloading/a-stopped-recording-leaves-nothing") {
  g_autoptr(Desk) desk = desk_new();
  if (desk == NULL)
    return;
  sandbox_run(desk->sandbox, 0, "mkfifo pipe && touch runs");
  g_autofree char *path = sandbox_path(desk->sandbox, "pipe");
  int pipe = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  record(desk, "cd \"$(dirname \"$0\")\"; echo \"$TMPDIR\" > folder; exec 3> pipe\n"
               "sleep 600 & n=$(wc -l < runs); echo >> runs; echo epoch $n; wait");
  AWAIT(driver_shows("Recording: epoch 0"));
  driver_click("Cancel");
  AWAIT(driver_shows("Recording was cancelled"));
  assert_nothing_is_left(desk, pipe);

  driver_press("ctrl+shift+r");
  AWAIT(driver_shows("Recording: epoch 1"));
  g_assert_false(has_lost_its_writers(pipe));
  g_clear_pointer(&desk->window, driver_close);
  assert_nothing_is_left(desk, pipe);
  close(pipe);
}

TEST("/gui/reloading/one-kernel") {
  g_autoptr(Desk) desk =
      desk_with_kernel("a = Tensor.empty(4, 4)\nout = a.sum(1).contiguous().max()\n", NULL);
  if (desk == NULL)
    return;
  AWAIT(driver_shows("2 kernels · "));
  guint32 last = trace_n_steps(desk_trace(desk));
  g_autofree char *path = sandbox_path(desk->sandbox, "kernel.uop");
  uopviz_window_open(desk->window, &(GuiLaunch){{path, .kernel = "1"}, .step = last - 1});
  AWAIT(driver_shows("1 kernel · "));
  g_assert_cmpuint(desk_step(desk), ==, trace_n_steps(desk_trace(desk)) - 1);
}

TEST("/gui/reloading/a-trace-that-changes-on-disk") {
  g_autoptr(Desk) desk = desk_new();
  if (desk == NULL)
    return;
  sandbox_write(desk->sandbox, "k.uop", SMALL_KERNEL);
  sandbox_write(desk->sandbox, "l.uop", SMALL_KERNEL "out = out * 1 # newer\n");
  sandbox_run(
      desk->sandbox, 0,
      "uopviz --trace k.uop -o t.uoptrace && uopviz --trace l.uop -o l.uoptrace && cp t.uoptrace k.uoptrace");
  desk_open(desk, "t.uoptrace", NULL);
  driver_press("Right Right ctrl+d ctrl+s");
  AWAIT(driver_shows("Saved t.uoptrace") && !desk_is_unsaved(desk));
  g_autoptr(Trace) saved = trace_ref(desk_trace(desk));
  driver_click("Notes");
  driver_click("Notes on this trace");
  driver_type("mine");
  g_assert_true(desk_trace(desk) == saved);

  sandbox_run(desk->sandbox, 0, "cat l.uoptrace > t.uoptrace");
  AWAIT(strstr(desk_recipe(desk)->source->text, "# newer") != NULL);
  g_assert_true(driver_shows("mine") && desk_is_unsaved(desk) && !driver_shows("What if"));
  g_assert_cmpuint(marks_of(desk)->bookmarks->len, ==, 1);
  g_assert_nonnull(marks_find_bookmark(marks_of(desk), desk_step(desk)));

  driver_press("ctrl+5");
  driver_click_within("# newer");
  driver_type("# edit ");
  sandbox_run(desk->sandbox, 0, "mv k.uoptrace t.uoptrace");
  AWAIT(driver_shows("your edits here are kept") && driver_shows("# edit # newer"));
}

TEST("/gui/reloading/a-script-that-needs-python") {
  g_autoptr(Desk) desk = desk_with_pickle();
  if (desk == NULL)
    return;
  sandbox_write(desk->sandbox, "python3",
                "#!/bin/sh\necho \"$@\" > \"$(dirname \"$0\")/ran\"\n" SAVE);
  sandbox_write(desk->sandbox, "net.py", "class Net:\n  pass\nout = Net()\n");
  sandbox_run(desk->sandbox, 0, "chmod +x python3");
  g_autofree char *usual = g_strdup(g_getenv("PATH"));
  g_autofree char *path = g_strjoin(":", desk->sandbox->folder, usual, NULL);
  g_setenv("PATH", path, TRUE);
  desk_open(desk, "net.py", NULL);
  AWAIT(driver_shows("net.py:1:") && driver_find_text("Record with tinygrad") != NULL);
  desk_assert_fits_small_screen(desk);
  sandbox_run(desk->sandbox, 1, "test -e ran");
  driver_click("Record with tinygrad");
  AWAIT(driver_find_text("Record Again") != NULL);
  g_assert_true(desk_file_contains(desk, "ran", "/net.py\n"));

  driver_press("ctrl+Page_Up");
  driver_click_within("out = ");
  driver_type("edited = ");
  AWAIT(!uopviz_state_is_loading(desk_state(desk)));
  driver_click("Record with tinygrad");
  AWAIT(driver_find_text("Record Again") != NULL);
  g_assert_true(desk_file_contains(desk, "ran", "edited = out = "));
  g_setenv("PATH", usual, TRUE);
}
