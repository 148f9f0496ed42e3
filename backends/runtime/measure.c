#include "backends/runtime/measure.h"

#include "backends/runtime/clock.h"

enum { DEFAULT_BUDGET_MS = 200, MAX_AUTOMATIC_REPEATS = 1000 };

typedef struct {
  const Backend *backend;
  gpointer executable;
} Built;

static void built_clear(Built *built) {
  if (built->executable != NULL)
    built->backend->free(built->executable);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Built, built_clear)

static Built build(const Backend *backend, const Program *program, const BuildOptions *options,
                   GError **error) {
  if (backend->check(program->target, error))
    return (Built){backend, backend->build(program, options, error)};
  g_prefix_error(error, "the %s back end cannot run this: ", backend->name);
  return (Built){backend, NULL};
}

gboolean backend_run_once(const Backend *backend, const Program *program,
                          const BuildOptions *options, Memory *memory, GError **error) {
  g_auto(Built) built = build(backend, program, options, error);
  gdouble milliseconds = 0;
  return built.executable != NULL && backend->run(built.executable, memory, &milliseconds, error);
}

/* The slots of the inputs that a run has written in place. */
static GArray *changed_inputs(const Program *program, const Memory *before, const Memory *after) {
  GArray *slots = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint slot = 0; slot < program->buffers->len; slot++) {
    const Array *array = memory_array(before, slot);
    if (program_buffer(program, slot)->role != BUFFER_RESULT &&
        array != memory_array(after, slot) &&
        memcmp(array->data, memory_array(after, slot)->data, array_bytes(array)) != 0)
      g_array_append_val(slots, slot);
  }
  return slots;
}

static void restore(Memory *memory, const Memory *inputs, const GArray *slots) {
  for (guint i = 0; i < slots->len; i++) {
    guint slot = g_array_index(slots, guint, i);
    const Array *input = memory_array(inputs, slot);
    memcpy(memory_array(memory, slot)->data, input->data, array_bytes(input));
  }
}

gboolean run_while(const Backend *backend, gpointer executable, const Program *program,
                   const Memory *inputs, GSourceFunc again, gpointer data, GError **error) {
  g_autoptr(Memory) memory = memory_copy_written(inputs, program);
  g_autoptr(GArray) changed = NULL;
  gdouble milliseconds = 0;
  while (backend->run(executable, memory, &milliseconds, error)) {
    if (!again(data))
      return TRUE;
    if (changed == NULL)
      changed = changed_inputs(program, inputs, memory);
    restore(memory, inputs, changed);
  }
  return FALSE;
}

static gint compare_times(gconstpointer a, gconstpointer b) {
  gdouble difference = *(const gdouble *)a - *(const gdouble *)b;
  return (difference > 0) - (difference < 0);
}

static gdouble sort_for_median(GArray *times) {
  g_array_sort(times, compare_times);
  const gdouble *sorted = &g_array_index(times, gdouble, 0);
  return (sorted[(times->len - 1) / 2] + sorted[times->len / 2]) / 2;
}

static void summarise(Measurement *measurement, GArray *times) {
  measurement->median_ms = sort_for_median(times);
  const gdouble *sorted = &g_array_index(times, gdouble, 0);
  measurement->repeats = times->len;
  measurement->min_ms = sorted[0];
  measurement->max_ms = sorted[times->len - 1];
}

/* `all` has every kernel's time in one run, then in the next. */
static void summarise_kernels(Measurement *measurement, const GArray *all, guint n_kernels) {
  g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(gdouble));
  for (guint kernel = 0; kernel < n_kernels && all->len > 0; kernel++) {
    g_array_set_size(times, 0);
    for (guint i = kernel; i < all->len; i += n_kernels)
      g_array_append_val(times, g_array_index(all, gdouble, i));
    measurement->kernel_ms[kernel] = sort_for_median(times);
  }
}

static gboolean wants_more(const MeasureOptions *options, guint done, gdouble elapsed_ms) {
  if (options->repeats > 0)
    return done < MIN(options->repeats, MAX_REPEATS);
  gdouble budget_ms = options->budget_ms > 0 ? options->budget_ms : DEFAULT_BUDGET_MS;
  return done < MAX_AUTOMATIC_REPEATS && elapsed_ms < budget_ms;
}

static gboolean time_runs(Measurement *measurement, const Built *built, const Program *program,
                          const Memory *inputs, const MeasureOptions *options, GError **error) {
  g_autoptr(Memory) memory = memory_copy_written(inputs, program);
  gdouble milliseconds = 0;
  if (!built->backend->run(built->executable, memory, &milliseconds, error) ||
      (measurement->result = memory_result(memory, program, error)) == NULL)
    return FALSE;
  measurement->buffers = options->keeps_buffers ? memory_copy(memory) : NULL;
  g_autoptr(GArray) changed = changed_inputs(program, inputs, memory);
  g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(gdouble));
  g_autoptr(GArray) of_kernels = g_array_new(FALSE, FALSE, sizeof(gdouble));
  for (gdouble start = clock_ms() - milliseconds;
       wants_more(options, times->len, clock_ms() - start);) {
    restore(memory, inputs, changed);
    if (!built->backend->run(built->executable, memory, &milliseconds, error))
      return FALSE;
    g_array_append_val(times, milliseconds);
    if (times->len <= MAX_AUTOMATIC_REPEATS)
      g_array_append_vals(of_kernels, measurement->kernel_ms, program->kernels->len);
  }
  /* A first run that used up the whole budget had nothing to gain from being warm. */
  if (times->len == 0)
    g_array_append_val(times, milliseconds);
  summarise(measurement, times);
  summarise_kernels(measurement, of_kernels, program->kernels->len);
  return TRUE;
}

Measurement *measure(const Backend *backend, const Program *program, const Memory *inputs,
                     const MeasureOptions *options, GError **error) {
  g_autoptr(Measurement) measurement = g_new0(Measurement, 1);
  BuildOptions timed = options->build;
  timed.kernel_ms = measurement->kernel_ms = g_new0(gdouble, program->kernels->len + 1);
  timed.n_reused = &measurement->n_reused;
  gdouble start = clock_ms();
  g_auto(Built) built = build(backend, program, &timed, error);
  measurement->compile_ms = clock_ms() - start;
  if (built.executable == NULL || !time_runs(measurement, &built, program, inputs, options, error))
    return NULL;
  return g_steal_pointer(&measurement);
}

void measurement_free(Measurement *measurement) {
  if (measurement == NULL)
    return;
  array_free(measurement->result);
  g_clear_pointer(&measurement->buffers, memory_free);
  g_free(measurement->kernel_ms);
  g_free(measurement);
}
