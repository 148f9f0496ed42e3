/* Samples a program. Each kernel's listing is assembled again with a label at every instruction and
 * a table of those labels, so the code that runs is the very text that is shown, and no address
 * needs guessing. */
#include <time.h>

#include "backends/llvm/jit.h"
#include "backends/llvm/llvm.h"
#include "backends/runtime/measure.h"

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

/* Adds the kernel's Heat and its unit to those of the kernels before it. */
static gboolean prepare_kernel(const Capabilities *capabilities, const Code *code, GPtrArray *heats,
                               GPtrArray *units, GError **error) {
  g_autoptr(LlvmUnit) compiled = llvm_unit_new(capabilities, &code, 1, TRUE, error);
  g_autoptr(Listing) listing = compiled != NULL ? llvm_unit_listing(compiled, error) : NULL;
  if (listing == NULL)
    return FALSE;
  Heat *heat = heat_new(listing);
  g_ptr_array_add(heats, heat);
  g_autofree char *assembly = assembly_with_sites(heat, code->name);
  LlvmUnit *unit = llvm_unit_from_assembly(code, assembly, error);
  g_ptr_array_add(units, unit);
  return unit != NULL;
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
  for (guint i = 0; codes != NULL && i < codes->len; i++)
    if (!prepare_kernel(&capabilities, codes->pdata[i], heats, units, error))
      return NULL;
  HostLibrary library;
  if (codes == NULL || !llvm_library_load(&library, units, error))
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
