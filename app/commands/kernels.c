/* kernels: a trace's kernels, with where each came from and the time that it took.
 *
 * Arguments: kernel (u), for that one alone. */
#include <math.h>
#include <string.h>

#include "app/commands/command.h"
#include "app/commands/results/list.h"
#include "core/base/id_map.h"
#include "core/debug/map/map.h"
#include "core/trace/profile.h"

enum { MAX_NAME_COLUMNS = 48 };

static void append_figure(GString *out, const char *format, gdouble figure) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  g_string_append_printf(out, " %10s",
                         isnan(figure) ? "-" : g_ascii_formatd(text, sizeof text, format, figure));
}

static void describe(GString *out, const KernelsResult *result, gboolean has_times) {
  gint width = strlen("name");
  for (guint i = 0; i < result->kernels.len; i++)
    width = MAX(width, (gint)strnlen(result->kernels.items[i].name, MAX_NAME_COLUMNS));
  g_string_append_printf(out, "kernel  %-*s%s  where\n", width, "name",
                         has_times ? "      calls         µs    GFLOP/s       GB/s" : "");
  for (guint i = 0; i < result->kernels.len; i++) {
    const ListedKernel *kernel = &result->kernels.items[i];
    g_string_append_printf(out, "%6u  %-*s", kernel->number, width, kernel->name);
    if (has_times) {
      append_figure(out, "%.0f", kernel->calls != TRACE_NONE ? (gdouble)kernel->calls : NAN);
      append_figure(out, "%.1f", kernel->total_us);
      append_figure(out, "%.2f", kernel->gflops);
      append_figure(out, "%.2f", kernel->gbps);
    }
    g_string_append_printf(out, "  %s\n", kernel->where != NULL ? kernel->where : "-");
  }
}

static void set_times(ListedKernel *kernel, const KernelTotals *totals) {
  kernel->calls = totals->calls;
  kernel->total_us = (gdouble)totals->nanoseconds / 1000;
  kernel->gflops = totals->gflops > 0 ? totals->gflops : NAN;
  kernel->gbps = totals->gbps > 0 ? totals->gbps : NAN;
}

/* The map also knows the origins of our own kernels, and of those that a schedule called. */
static void add_origins(Report *report, Trace *trace, const IdMap *positions) {
  KernelsResult *result = report->result;
  g_autoptr(KernelMap) map = kernel_map_new(trace);
  for (guint32 i = map->boxes->len; i-- > 0;) {
    const MapBox *box = map_box(map, i);
    if (box->kernel != TRACE_NONE && box->origin != NULL && id_map_has(positions, box->kernel))
      result->kernels.items[id_map_get(positions, box->kernel)].where =
          report_keep(report, box->origin);
  }
}

gboolean command_kernels(const Request *request, Report *report, GError **error) {
  Trace *trace = request->trace;
  TracePart part;
  if (!request_part(request, &part, error))
    return FALSE;
  KernelsResult *result = REPORT_SET(report, KernelsResult, 0);
  g_autoptr(IdMap) positions = id_map_new();
  for (guint32 i = 0; i < trace_n_groups(trace); i++) {
    const TraceGroup *group = trace_group(trace, i);
    if (group->kernel == TRACE_NONE || (part.group != TRACE_NONE && part.group != i))
      continue;
    g_autofree char *where = trace_group_origin(trace, i);
    id_map_add(positions, group->kernel, result->kernels.len);
    REPORT_ADD(report, result->kernels, ListedKernel, group->kernel, group->name, where, TRACE_NONE,
               NAN, NAN, NAN);
  }
  add_origins(report, trace, positions);
  g_autoptr(Profile) profile = profile_of(trace);
  g_autoptr(GArray) all = profile_kernel_totals(profile, 0, PROFILE_NEVER);
  for (guint i = 0; i < all->len; i++) {
    const KernelTotals *totals = &g_array_index(all, KernelTotals, i);
    if (totals->kernel != TRACE_NONE && id_map_has(positions, totals->kernel))
      set_times(&result->kernels.items[id_map_get(positions, totals->kernel)], totals);
  }
  describe(report->text, result, all->len > 0);
  return TRUE;
}
