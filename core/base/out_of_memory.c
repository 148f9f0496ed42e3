/* No library that we use returns from a failed allocation: GLib logs a fatal error, LLVM and the
 * C++ runtime abort, and some write through the null pointer. What they share is that errno is
 * still ENOMEM in the thread that goes down, so each way down is watched for that. */
#include "core/base/out_of_memory.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct {
  int status;
  const char *message, *answer;
  struct sigaction earlier[NSIG];
} watch;

static gboolean put_text(int descriptor, const char *text) {
  return write(descriptor, text, strlen(text)) >= 0;
}

static G_NORETURN void give_up(void) {
  put_text(STDERR_FILENO, watch.message);
  put_text(STDOUT_FILENO, watch.answer);
  _exit(watch.status);
}

/* A library may overwrite errno on its way down, so also see whether a little can still be had. */
static gboolean has_run_out(void) {
  enum { PROBE_BYTES = 1 << 20 };
  if (errno == ENOMEM)
    return TRUE;
  void *probe = mmap(NULL, PROBE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return probe == MAP_FAILED || munmap(probe, PROBE_BYTES) != 0;
}

static GLogWriterOutput write_log(GLogLevelFlags level, const GLogField *fields, gsize count,
                                  gpointer unused) {
  if ((level & G_LOG_LEVEL_ERROR) != 0 && has_run_out())
    give_up();
  return g_log_writer_default(level, fields, count, NULL);
}

/* A true crash goes on to whoever had the signal before, such as a sanitizer. A bad access is
 * repeated on return, which keeps its address. */
static void on_fatal_signal(int number, siginfo_t *info, void *context) {
  if (has_run_out())
    give_up();
  sigaction(number, &watch.earlier[number], NULL);
  if (number != SIGSEGV || info->si_code <= 0)
    raise(number);
}

void out_of_memory_watch(int status, const char *message, const char *answer) {
  static const int signals[] = {SIGABRT, SIGSEGV, SIGTRAP};
  gboolean is_first = watch.message == NULL;
  watch.status = status;
  watch.message = message;
  watch.answer = answer;
  if (!is_first)
    return;
  g_log_set_writer_func(write_log, NULL, NULL);
  struct sigaction action = {.sa_sigaction = on_fatal_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  for (gsize i = 0; i < G_N_ELEMENTS(signals); i++)
    sigaction(signals[i], &action, &watch.earlier[signals[i]]);
}
