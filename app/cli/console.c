#include "app/cli/console.h"

#include <stdio.h>
#include <unistd.h>

#include "core/base/error.h"
#include "core/base/file.h"

#define ERASE_LINE "\r\033[K"

static gboolean is_capable_terminal(int descriptor) {
  return isatty(descriptor) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

/* A stranger's file must not be able to send a terminal commands. */
static char *without_controls(const char *text) {
  char *clean = g_utf8_make_valid(text, -1);
  for (char *letter = clean; *letter != '\0'; letter = g_utf8_next_char(letter))
    if (*letter != '\n' && *letter != '\t' && g_unichar_iscntrl(g_utf8_get_char(letter)))
      memset(letter, '?', (gsize)(g_utf8_next_char(letter) - letter));
  return clean;
}

gboolean console_write(const char *path, const char *text, GError **error) {
  g_autofree char *clean = without_controls(text);
  g_autoptr(GBytes) bytes = g_bytes_new_static(clean, strlen(clean));
  return file_write(path != NULL ? path : "-", bytes, error);
}

gboolean console_write_json(const char *path, JsonObject *object, GError **error) {
  g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), object);
  g_autofree char *json = json_to_string(root, TRUE);
  g_autofree char *line = g_strconcat(json, "\n", NULL);
  return console_write(path, line, error);
}

void console_say(const char *message) {
  if (message == NULL || message[0] == '\0')
    return;
  g_autofree char *clean = without_controls(message);
  console_clear_progress();
  fprintf(stderr, "%s\n", g_strchomp(clean));
}

static void answer_failure(const GError *error, ExitStatus status) {
  g_autofree char *message = without_controls(error->message);
  g_autoptr(JsonObject) answer = json_object_new();
  json_object_set_string_member(answer, "error", message);
  json_object_set_int_member(answer, "status", status);
  console_write_json(NULL, answer, NULL);
}

ExitStatus console_fail(const GError *error, gboolean as_json) {
  /* A message that starts with a place is left as editors expect it. */
  gboolean located = g_regex_match_simple("^[^\\n]*:\\d+:\\d+: ", error->message, G_REGEX_RAW, 0);
  const char *hint = error->domain == G_OPTION_ERROR ? " (see --help)" : "";
  g_autofree char *message = g_strconcat(located ? "" : "uopviz: ", error->message, hint, NULL);
  console_say(message);
  gboolean users = error->domain != UOPVIZ_ERROR || error->code == ERROR_INPUT ||
                   error->code == ERROR_UNAVAILABLE || error->code == ERROR_NEEDS_PYTHON;
  ExitStatus status = users ? EXIT_BAD_INPUT : EXIT_FAILED;
  if (as_json)
    answer_failure(error, status);
  return status;
}

gboolean console_has_colour(void) {
  const char *refusal = g_getenv("NO_COLOR");
  return is_capable_terminal(STDOUT_FILENO) && (refusal == NULL || refusal[0] == '\0');
}

static void show_progress(gpointer unused, gdouble fraction, const char *activity) {
  g_autofree char *clean = without_controls(activity != NULL ? activity : "");
  fprintf(stderr, ERASE_LINE "%3d%% %.70s", (int)(CLAMP(fraction, 0, 1) * 100), clean);
}

const Progress *console_progress(void) {
  static const Progress progress = {show_progress};
  return is_capable_terminal(STDERR_FILENO) ? &progress : NULL;
}

void console_clear_progress(void) {
  if (is_capable_terminal(STDERR_FILENO))
    fputs(ERASE_LINE, stderr);
}
