/* The importer says what environment the command needs, and reads what it leaves in a private
 * folder. That folder is removed however the run ends. A signal that would end uopviz is therefore
 * caught for as long as the command runs, and raised again afterwards. */
#include "app/document/recording.h"

#include <ftw.h>
#include <glib-unix.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "core/base/error.h"
#include "core/base/lines.h"
#include "core/debug/dialects.h"

enum {
  MAX_OPEN_FOLDERS = 16,
  KEPT_OUTPUT_BYTES = 2000,
  SHOWN_OUTPUT_LINES = 12,
  MAX_LAST_READS = 256
};

typedef struct {
  GSubprocess *process;
  pid_t group; /* the command's own process group, or 0 if it shares ours */
  gboolean has_ended, was_interrupted, timed_out;
  int fatal_signal; /* one that we were sent */
  const Progress *progress;
  GString *output; /* the end of what it has written, if it has its own group */
} Run;

char *recording_name(const char *const *command) {
  GString *name = g_string_new(NULL);
  for (const char *const *word = command; *word != NULL; word++) {
    /* A word of several lines is a whole script. */
    g_autofree char *text =
        strchr(*word, '\n') != NULL ? g_strdup("…") : g_filename_display_name(*word);
    gboolean is_plain = *text != '\0' && strpbrk(text, " \t\n'\"\\$&|;<>()*?") == NULL;
    g_autofree char *shown = is_plain ? g_strdup(text) : g_shell_quote(text);
    g_string_append_printf(name, "%s%s", word > command ? " " : "", shown);
  }
  return g_string_free(name, FALSE);
}

/* Starting */

/* In the child. uopviz ignores these two signals, which a command would inherit. */
static void set_up_child(gpointer is_detached) {
  signal(SIGPIPE, SIG_DFL);
  signal(SIGXFSZ, SIG_DFL);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (is_detached != NULL)
    setsid();
  else
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

static gboolean start(Run *run, const char *const *command, GStrv environment, gboolean is_detached,
                      GError **error) {
  g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
      is_detached ? G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE
                  : G_SUBPROCESS_FLAGS_STDIN_INHERIT);
  g_subprocess_launcher_set_environ(launcher, environment);
  /* Python would hold back what it prints to a pipe. */
  if (is_detached)
    g_subprocess_launcher_setenv(launcher, "PYTHONUNBUFFERED", "1", FALSE);
  g_subprocess_launcher_set_child_setup(launcher, set_up_child, GINT_TO_POINTER(is_detached), NULL);
  g_autoptr(GError) cause = NULL;
  run->process = g_subprocess_launcher_spawnv(launcher, command, &cause);
  if (run->process == NULL)
    return fail(error, ERROR_INPUT, "cannot start: %s", cause->message);
  g_autofree char *id = g_strdup(g_subprocess_get_identifier(run->process));
  run->group = is_detached && id != NULL ? (pid_t)g_ascii_strtoll(id, NULL, 10) : 0;
  return TRUE;
}

/* The output of a command that has no terminal */

/* Its last lines. Free it. */
static char *last_lines(const GString *output, guint count) {
  g_autofree char *text = g_strchomp(g_utf8_make_valid(output->str, (gssize)output->len));
  char *start = strchr(g_strdelimit(text, "\r", '\n'), '\0');
  while (start > text && (start[-1] != '\n' || --count > 0))
    start--;
  return g_strdup(start);
}

/* Returns how many bytes there were, or -1 if none has come yet. */
static gssize pass_on_output(Run *run) {
  char bytes[4096];
  gssize length = g_pollable_input_stream_read_nonblocking(
      G_POLLABLE_INPUT_STREAM(g_subprocess_get_stdout_pipe(run->process)), bytes, sizeof bytes,
      NULL, NULL);
  if (length <= 0)
    return length;
  fwrite(bytes, 1, (gsize)length, stderr);
  g_string_append_len(run->output, bytes, length);
  g_string_erase(run->output, 0, MAX((gssize)run->output->len - KEPT_OUTPUT_BYTES, 0));
  g_autofree char *line = last_lines(run->output, 1);
  g_autofree char *activity = g_strconcat("Recording: ", line, NULL);
  progress_report(run->progress, -1, activity);
  return length;
}

static gboolean on_output(GObject *stream, gpointer data) {
  Run *run = data;
  return !run->has_ended && pass_on_output(run) != 0;
}

static void add_output(const Run *run, char **message) {
  g_autofree char *lines = last_lines(run->output, SHOWN_OUTPUT_LINES);
  if (*lines != '\0')
    lines_add(message, g_strconcat("Its output ended with:\n", lines, NULL));
}

/* Waiting */

static gboolean stop(Run *run) {
  if (run->group > 0)
    kill(-run->group, SIGKILL);
  else if (run->process != NULL)
    g_subprocess_force_exit(run->process);
  return G_SOURCE_CONTINUE;
}

static gboolean stop_for(Run *run, int number) {
  run->fatal_signal = number;
  return stop(run);
}

static gboolean on_terminate(gpointer run) {
  return stop_for(run, SIGTERM);
}

static gboolean on_hang_up(gpointer run) {
  return stop_for(run, SIGHUP);
}

/* The terminal has sent the first Ctrl+C to the command too, which now needs time to save. */
static gboolean on_interrupt(gpointer data) {
  Run *run = data;
  if (run->was_interrupted || run->group > 0)
    return stop_for(run, SIGINT);
  run->was_interrupted = TRUE;
  return G_SOURCE_CONTINUE;
}

static gboolean on_timeout(gpointer data) {
  ((Run *)data)->timed_out = TRUE;
  return stop(data);
}

static gboolean on_cancelled(int descriptor, GIOCondition condition, gpointer run) {
  stop(run);
  return G_SOURCE_REMOVE;
}

static void on_ended(GObject *process, GAsyncResult *result, gpointer run) {
  ((Run *)run)->has_ended = TRUE;
}

/* Takes `source`. */
static void watch(GMainContext *context, GSource *source, GSourceFunc callback, Run *run) {
  g_source_set_callback(source, callback, run, NULL);
  g_source_attach(source, context);
  g_source_unref(source);
}

/* One that is ignored, as under nohup, stays so. */
static void watch_signal(GMainContext *context, int number, GSourceFunc callback, Run *run) {
  struct sigaction current;
  if (sigaction(number, NULL, &current) == 0 && current.sa_handler != SIG_IGN)
    watch(context, g_unix_signal_source_new(number), callback, run);
}

static void wait_for(Run *run, GMainContext *context, const Call *call) {
  /* GLib's own source for a cancellable leaks if it is cancelled from another thread. */
  int cancel = g_cancellable_get_fd(call->cancellable);
  g_autoptr(GSource) cancelling = cancel >= 0 ? g_unix_fd_source_new(cancel, G_IO_IN) : NULL;
  if (cancelling != NULL)
    watch(context, g_source_ref(cancelling), G_SOURCE_FUNC(on_cancelled), run);
  if (call->timeout_seconds > 0)
    watch(context, g_timeout_source_new(MIN(call->timeout_seconds, G_MAXUINT / 1000) * 1000),
          on_timeout, run);
  GInputStream *output = g_subprocess_get_stdout_pipe(run->process);
  if (output != NULL) {
    progress_report(run->progress, -1, "Recording");
    watch(context, g_pollable_input_stream_create_source(G_POLLABLE_INPUT_STREAM(output), NULL),
          G_SOURCE_FUNC(on_output), run);
  }
  g_main_context_push_thread_default(context);
  g_subprocess_wait_async(run->process, NULL, on_ended, run);
  while (!run->has_ended)
    g_main_context_iteration(context, TRUE);
  g_main_context_pop_thread_default(context);
  if (cancelling != NULL) {
    g_source_destroy(cancelling);
    g_cancellable_release_fd(call->cancellable);
  }
  if (output == NULL)
    return;
  /* What it started has no terminal either, and would never be ended. */
  stop(run);
  for (guint reads = 0; reads < MAX_LAST_READS && pass_on_output(run) > 0;)
    reads++;
  progress_report(run->progress, -1, "Reading the trace");
}

/* What went wrong with the command, or NULL. */
static char *describe_ending(GSubprocess *process) {
  if (g_subprocess_get_if_signaled(process))
    return g_strdup_printf("was ended by signal %d (%s)", g_subprocess_get_term_sig(process),
                           g_strsignal(g_subprocess_get_term_sig(process)));
  int status = g_subprocess_get_exit_status(process);
  return status != 0 ? g_strdup_printf("failed with exit status %d", status) : NULL;
}

static gboolean check_whole(const Run *run, const Call *call, GError **error) {
  if (run->timed_out)
    return fail(error, ERROR_TIMEOUT, "did not end within %u s", call->timeout_seconds);
  return (run->fatal_signal == 0 && !g_cancellable_is_cancelled(call->cancellable)) ||
         fail(error, ERROR_CANCELLED, "was cancelled");
}

/* Errors complete a sentence whose subject is the command. */
static Trace *record_in(Run *run, GMainContext *context, const char *folder,
                        const char *const *command, const Call *call, char **warning,
                        GError **error) {
  const Importer *importer = dialect_to_record()->importer;
  g_auto(GStrv) environment = g_get_environ();
  if (!importer->prepare_run(folder, &environment, error) ||
      !start(run, command, environment, call->cancellable != NULL, error))
    return NULL;
  wait_for(run, context, call);
  if (!check_whole(run, call, error))
    return NULL;
  g_autofree char *name = recording_name(command);
  g_autofree char *ending = describe_ending(run->process);
  Trace *trace = importer->collect_run(name, folder, warning, error);
  if (ending != NULL && trace == NULL)
    g_prefix_error(error, "%s, and ", ending);
  else if (ending != NULL)
    lines_add(warning, g_strdup_printf("%s: it %s; this is its trace up to there", name, ending));
  if (ending != NULL && trace != NULL)
    add_output(run, warning);
  return trace;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  remove(path);
  return 0;
}

static Trace *record_privately(Run *run, const char *const *command, const Call *call,
                               char **warning, GError **error) {
  g_autoptr(GMainContext) context = g_main_context_new();
  watch_signal(context, SIGINT, on_interrupt, run);
  watch_signal(context, SIGTERM, on_terminate, run);
  watch_signal(context, SIGHUP, on_hang_up, run);
  g_autoptr(GError) cause = NULL;
  g_autofree char *made = g_dir_make_tmp("uopviz-XXXXXX", &cause);
  if (made == NULL) {
    fail(error, ERROR_INPUT, "has nowhere to leave its trace: %s", cause->message);
    return NULL;
  }
  /* The command may change its directory. */
  g_autofree char *folder = g_canonicalize_filename(made, NULL);
  Trace *trace = record_in(run, context, folder, command, call, warning, error);
  nftw(folder, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
  /* The command is gone, and a signal that came while its files were read is for us. */
  g_clear_object(&run->process);
  run->group = 0;
  run->was_interrupted = TRUE;
  g_main_context_iteration(context, FALSE);
  return trace;
}

Trace *recording_run(const char *const *command, const Call *call, char **warning, GError **error) {
  g_autoptr(GString) output = g_string_new(NULL);
  Run run = {.progress = call->progress, .output = output};
  Trace *trace = record_privately(&run, command, call, warning, error);
  if (run.fatal_signal != 0)
    raise(run.fatal_signal);
  g_autofree char *name = recording_name(command);
  if (trace == NULL)
    g_prefix_error(error, "the command “%s” ", name);
  if (trace == NULL && error != NULL)
    add_output(&run, &(*error)->message);
  return trace;
}
