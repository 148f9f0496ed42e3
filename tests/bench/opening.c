/* How fast a trace of tinygrad's opens, and how small it saves. */
#include <glib/gstdio.h>
#include <math.h>
#include <stdio.h>
#include <sys/resource.h>

#include "tests/bench/bench.h"

static gdouble run_uopviz(gpointer argv) {
  gint status = 0;
  if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, NULL, &status, NULL) ||
      status != 0)
    g_error("uopviz could not export %s", ((char **)argv)[2]);
  return NAN;
}

static gdouble file_megabytes(const char *path) {
  GStatBuf status;
  return g_stat(path, &status) == 0 ? (gdouble)status.st_size / 1e6 : NAN;
}

void bench_opening(void) {
  const char *pickle = g_getenv("PICKLE");
  if (pickle == NULL)
    return;
  g_autofree char *folder = g_dir_make_tmp("uopviz-bench-XXXXXX", NULL);
  g_autofree char *output = g_build_filename(folder, "output", NULL);
  const char *draw[] = {UOPVIZ_PROGRAM, "--trace", pickle, "-o",      output, "--format",
                        "png",          "--step",  "1",    "--focus", NULL};
  const char *save[] = {UOPVIZ_PROGRAM, "--trace",  pickle,     "-o",
                        output,         "--format", "uoptrace", NULL};
  gdouble ms = bench_median_ms(run_uopviz, draw, 2000);
  struct rusage usage;
  getrusage(RUSAGE_CHILDREN, &usage);
  run_uopviz(save);
  printf("\n%s\nfirst picture in %.0f ms and %ld MB; saved as %.2f MB\n", pickle, ms,
         usage.ru_maxrss / 1024, file_megabytes(output));
  g_remove(output);
  g_remove(folder);
}
