/* Messages are JSON, each ended by a zero byte. Chromium reads descriptor 3 and writes 4, and exits
 * when they close. */
#include "tests/viz/browser.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <unistd.h>

#include "tests/support/test.h"
#include "viz/scene/escape.h"

enum { PATIENCE_MS = 120 * 1000 };

struct Browser {
  const Sandbox *sandbox;
  GSubprocess *process;
  int requests, replies;
  GString *unread;
  gint64 sent;
  char *session, *answer;
  JsonNode *message; /* the latest */
};

static char *quoted(const char *text) {
  GString *json = g_string_new(NULL);
  append_json_string(json, text);
  return g_string_free(json, FALSE);
}

static JsonObject *receive(Browser *browser) {
  GString *unread = browser->unread;
  while (strlen(unread->str) == unread->len) {
    char block[1 << 14];
    g_assert_cmpint(g_poll(&(GPollFD){browser->replies, G_IO_IN}, 1, PATIENCE_MS), ==, 1);
    gssize count = read(browser->replies, block, sizeof block);
    g_assert_cmpint(count, >, 0);
    g_string_append_len(unread, block, count);
  }
  g_clear_pointer(&browser->message, json_node_unref);
  browser->message = json_from_string(unread->str, NULL);
  JsonObject *message = json_node_get_object(browser->message);
  if (json_object_has_member(message, "error") ||
      strstr(unread->str, "\"exceptionDetails\":") != NULL)
    g_error("Chromium says: %s", unread->str);
  g_string_erase(unread, 0, (gssize)strlen(unread->str) + 1);
  return message;
}

G_GNUC_PRINTF(3, 4)
static JsonObject *call(Browser *browser, const char *method, const char *format, ...) {
  g_autoptr(GString) request = g_string_new(NULL);
  g_string_printf(request, "{\"id\":%" G_GINT64_FORMAT ",\"method\":\"%s\",", ++browser->sent,
                  method);
  if (browser->session != NULL)
    g_string_append_printf(request, "\"sessionId\":\"%s\",", browser->session);
  g_string_append(request, "\"params\":{");
  va_list arguments;
  va_start(arguments, format);
  g_string_append_vprintf(request, format, arguments);
  va_end(arguments);
  g_string_append(request, "}}");
  g_assert_cmpint(write(browser->requests, request->str, request->len + 1), ==,
                  (gssize)request->len + 1);
  JsonObject *reply = receive(browser);
  while (json_object_get_int_member_with_default(reply, "id", 0) != browser->sent)
    reply = receive(browser);
  return json_object_get_object_member(reply, "result");
}

static void launch(Browser *browser, const char *program) {
  int requests[2], replies[2];
  g_assert_true(g_unix_open_pipe(requests, FD_CLOEXEC, NULL) &&
                g_unix_open_pipe(replies, FD_CLOEXEC, NULL));
  g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
      G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  g_subprocess_launcher_take_fd(launcher, requests[0], 3);
  g_subprocess_launcher_take_fd(launcher, replies[1], 4);
  g_subprocess_launcher_set_cwd(launcher, browser->sandbox->folder);
  g_subprocess_launcher_setenv(launcher, "HOME", browser->sandbox->folder, TRUE);
  browser->process = g_subprocess_launcher_spawn(
      launcher, NULL, program, "--headless", "--remote-debugging-pipe", "--disable-gpu",
      "--no-first-run", "--disable-background-networking", "--disable-component-update",
      "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=profile",
      "about:blank", geteuid() == 0 ? "--no-sandbox" : NULL, NULL);
  g_assert_nonnull(browser->process);
  browser->requests = requests[1];
  browser->replies = replies[0];
}

static void attach_to_new_tab(Browser *browser) {
  g_autofree char *target = g_strdup(json_object_get_string_member(
      call(browser, "Target.createTarget", "\"url\":\"about:blank\""), "targetId"));
  browser->session = g_strdup(json_object_get_string_member(
      call(browser, "Target.attachToTarget", "\"targetId\":\"%s\",\"flatten\":true", target),
      "sessionId"));
  call(browser, "Page.enable", " ");
  call(browser, "Runtime.enable", " ");
  g_autofree char *path = test_source_path("tests/viz/page_driver.js");
  g_autofree char *driver = NULL;
  g_assert_true(g_file_get_contents(path, &driver, NULL, NULL));
  g_autofree char *source = quoted(driver);
  call(browser, "Page.addScriptToEvaluateOnNewDocument", "\"source\":%s", source);
}

Browser *browser_new(const Sandbox *sandbox) {
  g_autofree char *program = g_find_program_in_path("chromium");
  if (program == NULL) {
    g_test_skip("chromium is not installed");
    return NULL;
  }
  Browser *browser = g_new0(Browser, 1);
  browser->sandbox = sandbox;
  browser->unread = g_string_new(NULL);
  launch(browser, program);
  attach_to_new_tab(browser);
  return browser;
}

void browser_free(Browser *browser) {
  close(browser->requests);
  g_subprocess_wait(browser->process, NULL, NULL);
  close(browser->replies);
  g_object_unref(browser->process);
  g_string_free(browser->unread, TRUE);
  json_node_unref(browser->message);
  g_free(browser->session);
  g_free(browser->answer);
  g_free(browser);
}

const char *browser_ask(Browser *browser, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *expression = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *as_text = g_strdup_printf("Promise.resolve(%s).then(String)", expression);
  g_autofree char *json = quoted(as_text);
  JsonObject *reply =
      call(browser, "Runtime.evaluate", "\"expression\":%s,\"awaitPromise\":true", json);
  g_free(browser->answer);
  browser->answer = g_strdup(
      json_object_get_string_member(json_object_get_object_member(reply, "result"), "value"));
  return browser->answer;
}

/* The query makes it another document each time, even where only the fragment differs. */
void browser_open(Browser *browser, const char *name, Screen screen) {
  gboolean is_phone = screen == SCREEN_PHONE;
  call(browser, "Emulation.setDeviceMetricsOverride",
       "\"width\":%d,\"height\":%d,\"deviceScaleFactor\":1,\"mobile\":%s", is_phone ? 390 : 1280,
       is_phone ? 844 : 800, is_phone ? "true" : "false");
  call(browser, "Emulation.setTouchEmulationEnabled", "\"enabled\":%s,\"maxTouchPoints\":2",
       is_phone ? "true" : "false");
  g_autofree char *folder = g_filename_to_uri(browser->sandbox->folder, NULL, NULL);
  int length = (int)strcspn(name, "#");
  call(browser, "Page.navigate", "\"url\":\"%s/%.*s?%" G_GINT64_FORMAT "%s\"", folder, length, name,
       browser->sent, name + length);
  browser_ask(browser, "driver.loaded");
}

void browser_press(Browser *browser, const char *keys) {
  g_auto(GStrv) names = g_strsplit(keys, " ", -1);
  for (GStrv name = names; *name != NULL; name++) {
    call(browser, "Input.dispatchKeyEvent", "\"type\":\"keyDown\",\"key\":\"%s\"", *name);
    call(browser, "Input.dispatchKeyEvent", "\"type\":\"keyUp\",\"key\":\"%s\"", *name);
  }
}

void browser_type(Browser *browser, const char *text) {
  g_autofree char *json = quoted(text);
  call(browser, "Input.insertText", "\"text\":%s", json);
}

static void aim(Browser *browser, const char *selector, const char *text, int *x, int *y) {
  g_autofree char *first = quoted(selector), *second = quoted(text);
  char *comma = NULL;
  *x = (int)g_ascii_strtoll(browser_ask(browser, "driver.aim(%s, %s)", first, second), &comma, 10);
  *y = (int)g_ascii_strtoll(comma + 1, NULL, 10);
}

void browser_click(Browser *browser, const char *selector, const char *text) {
  int x = 0, y = 0;
  aim(browser, selector, text, &x, &y);
  for (guint i = 0; i < 2; i++)
    call(browser, "Input.dispatchMouseEvent",
         "\"type\":\"%s\",\"x\":%d,\"y\":%d,\"button\":\"left\",\"clickCount\":1",
         i == 0 ? "mousePressed" : "mouseReleased", x, y);
  browser_ask(browser, "driver.settled()");
}

void browser_pinch(Browser *browser, const char *selector) {
  int x = 0, y = 0;
  aim(browser, selector, "", &x, &y);
  for (int apart = 30; apart <= 90; apart += 20)
    call(browser, "Input.dispatchTouchEvent",
         "\"type\":\"%s\",\"touchPoints\":[{\"x\":%d,\"y\":%d},{\"x\":%d,\"y\":%d}]",
         apart == 30 ? "touchStart" : "touchMove", x - apart, y, x + apart, y);
  call(browser, "Input.dispatchTouchEvent", "\"type\":\"touchEnd\",\"touchPoints\":[]");
  browser_ask(browser, "driver.settled()");
}
