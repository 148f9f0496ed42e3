/* One program is the window, the command line, and the worker processes of both. */
#include <signal.h>

#include "app/cli/cli.h"
#include "app/document/jobs.h"
#include "app/gui/gui.h"
#include "viz/export.h"

static int open_window(const Arguments *arguments) {
  const GPtrArray *rules = arguments->recipe->user_rules;
  g_autofree char **rule_paths = g_new0(char *, rules->len + 1);
  for (guint i = 0; i < rules->len; i++)
    rule_paths[i] = ((const TextFile *)g_ptr_array_index(rules, i))->name;
  return gui_main(&(GuiLaunch){arguments->files[0], arguments->recipe, rule_paths,
                               arguments->source_tree, arguments->step});
}

static int act(const Arguments *arguments, GError **error) {
  if (arguments->action == ACTION_WINDOW)
    return open_window(arguments);
  if (arguments->action == ACTION_HELP || arguments->action == ACTION_VERSION) {
    gboolean help = arguments->action == ACTION_HELP;
    console_write(NULL, help ? arguments->subject : "uopviz " UOPVIZ_VERSION "\n", error);
    return EXIT_DONE;
  }
  g_autoptr(Worker) worker = worker_new_for_role("compile");
  Call call = {worker, NULL, console_progress(), (guint)MAX(arguments->timeout, 0),
               (guint)MAX(arguments->budget, 0)};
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

  g_autoptr(GError) error = NULL;
  g_autoptr(Arguments) arguments = arguments_parse(argc, argv, &error);
  int status = arguments != NULL ? act(arguments, &error) : EXIT_BAD_INPUT;
  return error != NULL ? (int)console_fail(error) : status;
}
