#include "backends/roofline.h"

#include <math.h>

#include "backends/llvm/llvm.h"
#include "backends/llvm/probe.h"
#include "core/base/error.h"

/* Below the first, a loop is mostly its call. The second is past the caches of most machines. */
#define LEAST_BYTES 0x1p14
#define MOST_BYTES 0x1p29

#define MOST_PEAK 1e9

/* The machine may have been busy, so a limit is the best of this many runs before it is settled. */
enum { OCCASIONS = 3 };

struct Limits {
  char *path;
  char *machine; /* its group in the file, since several may share a home folder */
  GKeyFile *file;
  GHashTable *fresh; /* the keys that were measured just now */
  Probe *probe;      /* NULL until one is */
};

static gdouble billions_a_second(gdouble amount, const Workload *workload) {
  return workload->milliseconds > 0 ? amount / workload->milliseconds / 1e6 : 0;
}

Roofline roofline_under(gdouble peak_gflops, gdouble peak_gbps, const Workload *workload) {
  gdouble of_arithmetic = billions_a_second(workload->flops, workload) / peak_gflops;
  gdouble of_memory = billions_a_second(workload->bytes, workload) / peak_gbps;
  return (Roofline){peak_gflops, peak_gbps, of_memory >= of_arithmetic,
                    MAX(of_arithmetic, of_memory)};
}

Limits *limits_load(void) {
  g_autofree char *processor = llvm_processor_name();
  Limits *limits = g_new(Limits, 1);
  *limits = (Limits){g_build_filename(g_get_user_cache_dir(), "uopviz", "limits.ini", NULL),
                     g_strdup_printf("%s %s", g_get_host_name(), processor), g_key_file_new(),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  g_strcanon(limits->machine, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS " .-", '_');
  g_key_file_load_from_file(limits->file, limits->path, G_KEY_FILE_NONE, NULL);
  return limits;
}

void limits_free(Limits *limits) {
  g_autofree char *folder = g_path_get_dirname(limits->path);
  if (limits->probe != NULL && g_mkdir_with_parents(folder, 0700) == 0)
    g_key_file_save_to_file(limits->file, limits->path, NULL);
  g_clear_pointer(&limits->probe, probe_free);
  g_hash_table_unref(limits->fresh);
  g_key_file_unref(limits->file);
  g_free(limits->machine);
  g_free(limits->path);
  g_free(limits);
}

/* The file has a peak, and how often it was measured. Zeros if it has nothing sound. */
static gdouble recall(const Limits *limits, const char *key, gdouble *times) {
  gsize length = 0;
  g_autofree gdouble *numbers =
      g_key_file_get_double_list(limits->file, limits->machine, key, &length, NULL);
  gboolean is_sound = numbers != NULL && length == 2 && numbers[0] > 0 && numbers[0] < MOST_PEAK;
  *times = is_sound ? numbers[1] : 0;
  return is_sound ? numbers[0] : 0;
}

/* Of memory in that many bytes, or of arithmetic for none. 0 if it fails. */
static gdouble find_peak(Limits *limits, guint threads, gsize bytes, gdouble reached,
                         GError **error) {
  g_autofree char *key = bytes > 0 ? g_strdup_printf("gbps-%u-threads-%zu-bytes", threads, bytes)
                                   : g_strdup_printf("gflops-%u-threads", threads);
  gdouble times = 0;
  gdouble known = recall(limits, key, &times);
  if ((known > reached && times >= OCCASIONS) || g_hash_table_contains(limits->fresh, key))
    return known;
  if (limits->probe == NULL && (limits->probe = probe_new(error)) == NULL)
    return 0;
  gdouble peak = bytes > 0 ? probe_bandwidth(limits->probe, threads, bytes)
                           : probe_arithmetic(limits->probe, threads);
  if (peak == 0)
    return fail(error, ERROR_RUN, "there is not enough memory to measure this machine's limits");
  peak = MAX(peak, known);
  g_key_file_set_double_list(limits->file, limits->machine, key, (gdouble[]){peak, times + 1}, 2);
  g_hash_table_add(limits->fresh, g_steal_pointer(&key));
  return peak;
}

/* On a busy machine, several threads may be measured to do less than one, which is no limit. */
static gdouble find_limit(Limits *limits, guint threads, gsize bytes, gdouble reached,
                          GError **error) {
  gdouble alone = find_peak(limits, 1, bytes, threads == 1 ? reached : 0, error);
  gdouble together =
      alone > 0 && threads > 1 ? find_peak(limits, threads, bytes, reached, error) : alone;
  return together > 0 ? MAX(alone, together) : 0;
}

gboolean limits_place(Limits *limits, const Workload *workload, Roofline *roofline,
                      GError **error) {
  /* Rounded down, since fewer bytes are never slower, and a limit must not be too low. */
  gsize bytes = (gsize)exp2(floor(log2(CLAMP(workload->bytes, LEAST_BYTES, MOST_BYTES))));
  gdouble gflops =
      find_limit(limits, workload->threads, 0, billions_a_second(workload->flops, workload), error);
  if (gflops == 0)
    return FALSE;
  gdouble gbps = find_limit(limits, workload->threads, bytes,
                            billions_a_second(workload->bytes, workload), error);
  if (gbps == 0)
    return FALSE;
  *roofline = roofline_under(gflops, gbps, workload);
  return TRUE;
}
