/* Kernel files beside eager PyTorch. KERNELS names their folders, PYTORCH a Python that has torch,
 * and time_pytorch.py runs the same text there on the same inputs. The two take turns and each
 * keeps its least time, so that a busy spell of the machine counts against neither. */
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <math.h>
#include <stdio.h>

#include "backends/registry.h"
#include "backends/runtime/measure.h"
#include "tests/bench/bench.h"

enum { TURNS = 3, TURN_MS = 150, SPINNING_MS = 250 };

/* Of the result's largest magnitude: the two add their terms in different orders. */
#define TOLERANCE 1e-3

typedef struct {
  GSubprocess *process;
  GDataInputStream *answers;
  GPtrArray *files; /* to remove, their folder first */
} Peer;

static void save_array(Peer *peer, const char *name, const Array *array) {
  char *path = g_strdup_printf("%s/%s.npy", (const char *)peer->files->pdata[0], name);
  g_ptr_array_add(peer->files, path);
  g_autoptr(GBytes) bytes = npy_encode(array);
  g_autoptr(GError) error = NULL;
  g_file_set_contents_full(path, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes),
                           G_FILE_SET_CONTENTS_NONE, 0600, &error);
  g_assert_no_error(error);
}

static Peer *peer_start(const char *python, const char *kernel, const Program *program,
                        const Memory *inputs, const Array *result, guint threads) {
  g_autoptr(GError) error = NULL;
  char *folder = g_dir_make_tmp("uopviz-bench-XXXXXX", &error);
  g_assert_no_error(error);
  Peer *peer = g_new(Peer, 1);
  peer->files = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(peer->files, folder);
  save_array(peer, "result", result);
  for (guint slot = 0; slot < program->buffers->len; slot++) {
    g_autofree char *name = g_strdup_printf("%u", slot);
    if (program_buffer(program, slot)->role == BUFFER_INPUT)
      save_array(peer, name, memory_array(inputs, slot));
  }
  g_autofree char *count = g_strdup_printf("%u", threads);
  peer->process = g_subprocess_new(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE,
                                   &error, python, PYTORCH_SCRIPT, kernel, folder, count, NULL);
  g_assert_no_error(error);
  peer->answers = g_data_input_stream_new(g_subprocess_get_stdout_pipe(peer->process));
  return peer;
}

static void peer_stop(Peer *peer) {
  g_output_stream_close(g_subprocess_get_stdin_pipe(peer->process), NULL, NULL);
  g_subprocess_wait(peer->process, NULL, NULL);
  for (guint i = peer->files->len; i-- > 0;)
    g_remove(peer->files->pdata[i]);
  g_ptr_array_unref(peer->files);
  g_object_unref(peer->answers);
  g_object_unref(peer->process);
  g_free(peer);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Peer, peer_stop)

/* NAN if the script has failed, which it explains on its standard error. */
static gdouble peer_answer(const Peer *peer) {
  g_autofree char *line = g_data_input_stream_read_line(peer->answers, NULL, NULL, NULL);
  return line != NULL ? g_ascii_strtod(line, NULL) : NAN;
}

static gdouble peer_least_ms(const Peer *peer, guint threads) {
  g_output_stream_printf(g_subprocess_get_stdin_pipe(peer->process), NULL, NULL, NULL, "%d\n",
                         TURN_MS);
  gdouble ms = peer_answer(peer);
  /* Its other threads spin for a while after the last call. */
  if (threads > 1)
    g_usleep((gulong)SPINNING_MS * 1000);
  return ms;
}

static Measurement *take_turn(const Program *program, const Memory *inputs, guint threads) {
  g_autoptr(GError) error = NULL;
  MeasureOptions options = {{.threads = threads, .trusted = TRUE}, 0, 2 * TURN_MS};
  Measurement *measurement = measure(backend_find("llvm", NULL), program, inputs, &options, &error);
  g_assert_no_error(error);
  return measurement;
}

/* Prints the file's row. Returns PyTorch's time over ours, or NAN unless the results agree. */
static gdouble compare_file(const char *path, const char *python, guint threads) {
  g_autofree char *text = NULL;
  g_autoptr(GError) error = NULL;
  g_file_get_contents(path, &text, NULL, &error);
  g_assert_no_error(error);
  g_autoptr(Compilation) compilation = bench_compile(text, NULL);
  const Program *program = compilation->program;
  g_autoptr(Memory) inputs = memory_new(program, compilation->recipe, &error);
  g_assert_no_error(error);
  g_autoptr(Measurement) first = take_turn(program, inputs, threads);
  g_autoptr(Peer) peer =
      python != NULL ? peer_start(python, path, program, inputs, first->result, threads) : NULL;
  gdouble difference = peer != NULL ? peer_answer(peer) : NAN;
  gdouble ours = first->min_ms, theirs = NAN;
  for (guint turn = 0; turn < TURNS && difference <= TOLERANCE; turn++) {
    g_autoptr(Measurement) next = turn > 0 ? take_turn(program, inputs, threads) : NULL;
    ours = next != NULL ? fmin(ours, next->min_ms) : ours;
    theirs = fmin(theirs, peer_least_ms(peer, threads));
  }
  g_autofree char *name = g_path_get_basename(path);
  printf("%-28s %9.3f", name, ours);
  if (difference <= TOLERANCE)
    printf(" %11.3f %6.2fx %11.1e", theirs, theirs / ours, difference);
  else if (peer != NULL)
    printf("  NOT COMPARED: %s",
           isnan(difference) ? "PyTorch failed, or a result has a NaN" : "the results differ");
  printf("\n");
  return theirs / ours;
}

static gint compare_paths(gconstpointer a, gconstpointer b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static GPtrArray *list_kernels(const char *search_path) {
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  g_auto(GStrv) folders = g_strsplit(search_path, G_SEARCHPATH_SEPARATOR_S, 0);
  for (char **folder = folders; *folder != NULL; folder++) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GDir) entries = g_dir_open(*folder, 0, &error);
    g_assert_no_error(error);
    for (const char *name; (name = g_dir_read_name(entries)) != NULL;)
      if (g_str_has_suffix(name, ".uop"))
        g_ptr_array_add(paths, g_build_filename(*folder, name, NULL));
  }
  g_ptr_array_sort(paths, compare_paths);
  return paths;
}

void bench_files(guint threads) {
  if (g_getenv("KERNELS") == NULL) {
    printf("\nKernel files: set KERNELS to their folders\n");
    return;
  }
  g_autoptr(GPtrArray) paths = list_kernels(g_getenv("KERNELS"));
  printf("\nKernel files, least time, threads: %u\n%-28s %9s %11s %7s %11s\n", threads, "",
         "run ms", "PyTorch ms", "ratio", "difference");
  gdouble log_ratios = 0;
  guint count = 0;
  for (guint i = 0; i < paths->len; i++) {
    gdouble ratio = compare_file(paths->pdata[i], g_getenv("PYTORCH"), threads);
    log_ratios += isnan(ratio) ? 0 : log(ratio);
    count += !isnan(ratio);
  }
  if (count > 0)
    printf("geometric mean of %u of the %u: %.2fx PyTorch\n", count, paths->len,
           exp(log_ratios / count));
}
