/* One program is the window, the command line, and the worker processes of both. */
#include <signal.h>

#include "app/cli/cli.h"
#include "app/commands/command.h"
#include "app/gui/gui.h"
#include "core/base/out_of_memory.h"
#include "viz/export/export.h"
#include "viz/layout/layout_worker.h"

#define NO_MEMORY "ran out of memory"

static int open_window(const Arguments *arguments, const Call *terms) {
  const GPtrArray *rules = arguments->recipe->user_rules;
  g_autofree char **rule_paths = g_new0(char *, rules->len + 1);
  for (guint i = 0; i < rules->len; i++)
    rule_paths[i] = ((const TextFile *)g_ptr_array_index(rules, i))->name;
  DocumentSource source = arguments_source(arguments, 0);
  source.kernel = arguments->kernel;
  return gui_main(&(GuiLaunch){source, arguments->recipe, rule_paths, arguments->step, *terms});
}

static int describe(const Arguments *arguments, GError **error) {
  gboolean help = arguments->action == ACTION_HELP;
  g_autoptr(JsonObject) json = json_object_new();
  json_object_set_string_member(json, help ? "help" : "version",
                                help ? arguments->subject : UOPVIZ_VERSION);
  if (arguments->json || arguments->content == CONTENT_JSON)
    console_write_json(arguments->output, json, error);
  else
    console_write(arguments->output, help ? arguments->subject : "uopviz " UOPVIZ_VERSION "\n",
                  error);
  return EXIT_DONE;
}

static int act(const Arguments *arguments, GError **error) {
  Call call = {.timeout_seconds = (guint)MAX(arguments->timeout, 0),
               .search_seconds = (guint)MAX(arguments->budget, 0),
               .search_threads = (guint)MAX(arguments->threads, 0)};
  if (arguments->action == ACTION_WINDOW)
    return open_window(arguments, &call);
  if (arguments->action == ACTION_HELP || arguments->action == ACTION_VERSION)
    return describe(arguments, error);
  g_autoptr(Worker) worker = worker_new_for_role("compile");
  call.worker = worker;
  call.progress = console_progress();
  return (arguments->action == ACTION_TRACE ? cli_export : cli_ask)(arguments, &call, error);
}

int main(int argc, char **argv) {
  g_set_prgname("uopviz");
  /* A closed pipe and a file size limit are errors to report, not reasons to die. */
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  if (argc == 2 && g_str_equal(argv[1], "--worker=compile"))
    return worker_serve(compile_worker_handle);
  if (argc == 2 && g_str_equal(argv[1], "--worker=layout"))
    return worker_serve(layout_worker_handle);

  gboolean json = arguments_mention(argv, "--json");
  out_of_memory_watch(EXIT_FAILED, "uopviz: " NO_MEMORY "\n",
                      json ? "{\"error\": \"" NO_MEMORY "\", \"status\": 3}\n" : "");
  g_autoptr(GError) error = NULL;
  g_autoptr(Arguments) arguments = arguments_parse(argv, &error);
  int status = arguments != NULL ? act(arguments, &error) : EXIT_BAD_INPUT;
  return error != NULL ? (int)console_fail(error, json) : status;
}
