/* Samples a program. Each kernel's listing is assembled again with a label at every instruction and
 * a table of those labels, so the code that runs is the very text that is shown, and no address
 * needs guessing. */
#include <time.h>

#include "backends/llvm/jit.h"
#include "backends/llvm/llvm.h"
#include "backends/runtime/measure.h"
#include "core/base/tasks.h"

#define SITES_PREFIX "sites_"

/* The time is the processor's, so that a busy machine does not cut the samples short. */
enum { ENOUGH_SAMPLES = 3000, MAX_PROCESSOR_MS = 300, RUNS_BETWEEN_CLOCKS = 64 };

static gboolean is_instruction(const char *line) {
  return line[0] == '\t' && line[1] != '.';
}

static guint count_instructions(const Heat *heat) {
  guint count = 0;
  for (guint i = 0; i < heat->lines->len; i++)
    count += is_instruction(heat_line(heat, i)->text);
  return count;
}

static char *assembly_with_sites(const Heat *heat, const char *name) {
  GString *text = g_string_new(NULL);
  g_autoptr(GString) table = g_string_new(NULL);
  guint last = 0;
  for (guint i = 0; i < heat->lines->len; i++) {
    const char *line = heat_line(heat, i)->text;
    if (!is_instruction(line)) {
      g_string_append_printf(text, "%s\n", line);
      continue;
    }
    g_string_append_printf(text, ".Lbefore%u:\n%s\n.Lafter%u:\n", i, line, i);
    g_string_append_printf(table, "\t.quad .Lbefore%u, %u, %d\n", i, i, last + 1 != i);
    last = i;
  }
  g_string_append_printf(text,
                         "\t.data\n\t.p2align 3\n\t.globl " SITES_PREFIX "%s\n" SITES_PREFIX
                         "%s:\n%s\t.quad .Lafter%u, 0, 0\n\t.text\n",
                         name, name, table->str, last);
  return g_string_free(text, FALSE);
}

typedef struct {
  const Code *code;
  Heat *heat;
  LlvmUnit *unit; /* NULL if there is an error */
  GError *error;
} Prepared;

static void prepare_kernel(gpointer item, gpointer capabilities) {
  Prepared *kernel = item;
  g_autoptr(LlvmUnit) compiled =
      llvm_unit_new(capabilities, &kernel->code, 1, TRUE, &kernel->error);
  g_autoptr(Listing) listing =
      compiled != NULL ? llvm_unit_listing(compiled, &kernel->error) : NULL;
  if (listing == NULL)
    return;
  kernel->heat = heat_new(listing);
  g_autofree char *assembly = assembly_with_sites(kernel->heat, kernel->code->name);
  kernel->unit = llvm_unit_from_assembly(kernel->code, assembly, &kernel->error);
}

/* Gives each kernel's Heat and its unit. */
static gboolean prepare_kernels(Capabilities *capabilities, const GPtrArray *codes,
                                GPtrArray *heats, GPtrArray *units, GError **error) {
  g_autoptr(GPtrArray) kernels = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < codes->len; i++)
    g_ptr_array_add(kernels, g_memdup2(&(Prepared){codes->pdata[i]}, sizeof(Prepared)));
  tasks_run(kernels, prepare_kernel, capabilities);
  gboolean is_whole = TRUE;
  for (guint i = 0; i < kernels->len; i++) {
    Prepared *kernel = kernels->pdata[i];
    if (kernel->heat != NULL)
      g_ptr_array_add(heats, kernel->heat);
    g_ptr_array_add(units, kernel->unit);
    if (kernel->error != NULL)
      g_propagate_error(is_whole ? error : NULL, kernel->error);
    is_whole &= kernel->unit != NULL;
  }
  return is_whole;
}

static gboolean watch_kernels(Profiler *profiler, HostLibrary library, const GPtrArray *codes,
                              const GPtrArray *heats, GError **error) {
  for (guint i = 0; i < codes->len; i++) {
    g_autofree char *symbol = g_strconcat(SITES_PREFIX, ((Code *)codes->pdata[i])->name, NULL);
    const SampleSite *sites = (const SampleSite *)llvm_library_address(library, symbol, error);
    if (sites == NULL)
      return FALSE;
    profiler_watch(profiler, i, sites, count_instructions(heats->pdata[i]), heats->pdata[i]);
  }
  return TRUE;
}

static gdouble processor_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (gdouble)now.tv_sec * 1e3 + (gdouble)now.tv_nsec * 1e-6;
}

typedef struct {
  const Profiler *profiler;
  gdouble end_ms;
  guint runs;
} Session;

/* Reading this clock takes longer than a small program does. */
static gboolean wants_more(gpointer data) {
  Session *session = data;
  gboolean looks =
      ++session->runs < RUNS_BETWEEN_CLOCKS || session->runs % RUNS_BETWEEN_CLOCKS == 0;
  return profiler_count(session->profiler) < ENOUGH_SAMPLES &&
         (!looks || processor_ms() < session->end_ms);
}

GPtrArray *llvm_sample(const Program *program, const Memory *inputs, const BuildOptions *options,
                       GError **error) {
  Capabilities capabilities = llvm_capabilities(program->target);
  g_autoptr(GPtrArray) codes = code_for_program(program, &capabilities, options->trusted, error);
  g_autoptr(GPtrArray) heats = g_ptr_array_new_with_free_func((GDestroyNotify)heat_free);
  g_autoptr(GPtrArray) units = g_ptr_array_new_with_free_func((GDestroyNotify)llvm_unit_free);
  HostLibrary library;
  if (codes == NULL || !prepare_kernels(&capabilities, codes, heats, units, error) ||
      !llvm_library_load(&library, units, error))
    return NULL;
  gpointer executable = host_executable_new(program, codes, library, options, error);
  if (executable == NULL)
    return NULL;
  g_autoptr(Profiler) profiler = profiler_new(codes->len);
  host_sample_with(executable, profiler);
  Session session = {profiler, processor_ms() + MAX_PROCESSOR_MS};
  gboolean ran = watch_kernels(profiler, library, codes, heats, error) &&
                 run_while(&llvm_backend, executable, program, inputs, wants_more, &session, error);
  host_free(executable);
  return ran ? g_steal_pointer(&heats) : NULL;
}
