/* The loops are LLVM IR, so that they use this processor's instructions however uopviz was built.
 * Their accesses are volatile, or LLVM would drop them. */
#include "backends/llvm/probe.h"

#include <stdlib.h>

#include "backends/llvm/jit.h"
#include "backends/runtime/clock.h"
#include "backends/runtime/thread_pool.h"

enum {
  VECTORS_A_TURN = 8,
  LEAST_SHARE_BYTES = 4096,
  BYTES_A_TRIAL = 32 << 20, /* for each thread */
  TURNS_A_TRIAL = 100000,
  LEAST_TRIALS = 3,
  BUDGET_MS = 15,
};

typedef enum { LOOP_MULTIPLY_ADD, LOOP_READ, LOOP_COPY, N_LOOPS } LoopKind;
static const char *const loop_names[N_LOOPS] = {"multiply_add", "read_all", "copy_all"};

typedef void Loop(guint8 *from, guint8 *to, gint64 turns);

struct Probe {
  HostLibrary library;
  Loop *loops[N_LOOPS];
  guint lanes, sums;
};

/* The loops */

static void open_function(GString *ir, LoopKind kind) {
  g_string_append_printf(ir, "define void @%s(ptr %%from, ptr %%to, i64 %%turns) #0 {\nentry:\n",
                         loop_names[kind]);
}

static void open_loop(GString *ir) {
  g_string_append(ir, "br label %loop\nloop:\n%turn = phi i64 [0, %entry], [%next, %loop]\n");
}

static void close_loop(GString *ir) {
  g_string_append(ir, "%next = add i64 %turn, 1\n%more = icmp ult i64 %next, %turns\n"
                      "br i1 %more, label %loop, label %end\nend:\n");
}

static void write_arithmetic(GString *ir, const Probe *probe, const char *vector) {
  open_function(ir, LOOP_MULTIPLY_ADD);
  g_string_append_printf(ir, "%%x = load %s, ptr %%from\n", vector);
  for (guint i = 0; i < probe->sums; i++)
    g_string_append_printf(ir, "%%first%u = load volatile %s, ptr %%from\n", i, vector);
  open_loop(ir);
  for (guint i = 0; i < probe->sums; i++)
    g_string_append_printf(ir, "%%sum%u = phi %s [%%first%u, %%entry], [%%new%u, %%loop]\n", i,
                           vector, i, i);
  for (guint i = 0; i < probe->sums; i++)
    g_string_append_printf(ir,
                           "%%new%u = call %s @llvm.fmuladd.v%uf32(%s %%sum%u, %s %%x, %s %%x)\n",
                           i, vector, probe->lanes, vector, i, vector, vector);
  close_loop(ir);
  for (guint i = 0; i < probe->sums; i++)
    g_string_append_printf(ir, "store volatile %s %%new%u, ptr %%to\n", vector, i);
  g_string_append(ir, "ret void\n}\n");
}

static void write_accesses(GString *ir, LoopKind kind, const char *vector) {
  g_autofree char *row = g_strdup_printf("[%u x %s]", VECTORS_A_TURN, vector);
  open_function(ir, kind);
  open_loop(ir);
  for (guint i = 0; i < VECTORS_A_TURN; i++) {
    g_string_append_printf(ir,
                           "%%source%u = getelementptr %s, ptr %%from, i64 %%turn, i64 %u\n"
                           "%%value%u = load volatile %s, ptr %%source%u\n",
                           i, row, i, i, vector, i);
    if (kind == LOOP_COPY)
      g_string_append_printf(ir,
                             "%%target%u = getelementptr %s, ptr %%to, i64 %%turn, i64 %u\n"
                             "store volatile %s %%value%u, ptr %%target%u\n",
                             i, row, i, vector, i, i);
  }
  close_loop(ir);
  g_string_append(ir, "ret void\n}\n");
}

static char *loops_as_ir(const Probe *probe) {
  GString *ir = g_string_new("attributes #0 = { nounwind \"prefer-vector-width\"=\"512\" "
                             "\"min-legal-vector-width\"=\"512\" }\n");
  g_autofree char *vector = g_strdup_printf("<%u x float>", probe->lanes);
  write_arithmetic(ir, probe, vector);
  write_accesses(ir, LOOP_READ, vector);
  write_accesses(ir, LOOP_COPY, vector);
  return g_string_free(ir, FALSE);
}

Probe *probe_new(GError **error) {
  const Target *host = target_find("cpu", NULL);
  Probe probe = {.lanes = host_vector_lanes(host), .sums = host->vector_registers * 3 / 4};
  g_autofree char *ir = loops_as_ir(&probe);
  g_autoptr(GPtrArray) units = g_ptr_array_new_with_free_func((GDestroyNotify)llvm_unit_free);
  g_ptr_array_add(units, llvm_unit_from_ir(ir, error));
  if (units->pdata[0] == NULL || !llvm_library_load(&probe.library, units, error))
    return NULL;
  for (LoopKind kind = 0; kind < N_LOOPS; kind++) {
    probe.loops[kind] = (Loop *)llvm_library_address(probe.library, loop_names[kind], error);
    if (probe.loops[kind] == NULL) {
      probe.library.unload(probe.library.handle);
      return NULL;
    }
  }
  return g_memdup2(&probe, sizeof probe);
}

void probe_free(Probe *probe) {
  probe->library.unload(probe->library.handle);
  g_free(probe);
}

/* Trials */

/* Each thread calls the loop `passes` times, from the first half of its share to the second. */
typedef struct {
  Loop *loop;
  gint64 turns;
  gsize passes, share_bytes;
  guint8 *data;
} Trial;

static void run_shares(gpointer data, gint64 first, gint64 end, guint worker) {
  const Trial *trial = data;
  for (gint64 share = first; share < end; share++) {
    guint8 *from = trial->data + (gsize)share * trial->share_bytes;
    for (gsize pass = 0; pass < trial->passes; pass++)
      trial->loop(from, from + trial->share_bytes / 2, trial->turns);
  }
}

/* In billions a second, where each thread's part of a trial is worth `amount`. */
static gdouble best_rate(Trial trial, guint threads, gdouble amount) {
  trial.data = vector_memory_new(trial.share_bytes * threads);
  if (trial.data == NULL)
    return 0;
  /* Ordinary floats, and pages of their own, which untouched memory would not have. */
  memset(trial.data, 0x3c, trial.share_bytes * threads);
  g_autoptr(ThreadPool) pool = thread_pool_new(threads);
  gdouble least_ms = G_MAXDOUBLE;
  gdouble end = clock_ms() + BUDGET_MS;
  for (guint done = 0; done < LEAST_TRIALS || clock_ms() < end; done++) {
    gdouble start = clock_ms();
    thread_pool_run(pool, run_shares, &trial, threads);
    gdouble elapsed = clock_ms() - start;
    least_ms = MIN(least_ms, elapsed);
  }
  free(trial.data);
  return amount * threads / least_ms / 1e6;
}

gdouble probe_arithmetic(const Probe *probe, guint threads) {
  Trial trial = {probe->loops[LOOP_MULTIPLY_ADD], TURNS_A_TRIAL, 1, LEAST_SHARE_BYTES};
  return best_rate(trial, threads, 2.0 * probe->lanes * probe->sums * TURNS_A_TRIAL);
}

gdouble probe_bandwidth(const Probe *probe, guint threads, gsize bytes) {
  gsize share = MAX(bytes / threads / LEAST_SHARE_BYTES, 1) * LEAST_SHARE_BYTES;
  gsize passes = MAX(BYTES_A_TRIAL / share, 1);
  gint64 turns = (gint64)(share / (sizeof(float) * probe->lanes * VECTORS_A_TURN));
  gdouble amount = (gdouble)(share * passes);
  gdouble read = best_rate((Trial){probe->loops[LOOP_READ], turns, passes, share}, threads, amount);
  gdouble copy =
      best_rate((Trial){probe->loops[LOOP_COPY], turns / 2, passes, share}, threads, amount);
  return MAX(read, copy);
}
