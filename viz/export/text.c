#include "core/debug/dialects.h"
#include "viz/export/formats.h"
#include "viz/scene/escape.h"

enum { LINE_COLUMNS = 100, INFIX_COLUMNS = 120, MAX_INDENT_DEPTH = 16 };

/* The parameters of a terminal's escape sequence. */
#define BOLD "1"
#define DIM "2"
#define RED "31"
#define GREEN "32"
#define CYAN "36"
#define HEADING "1;4"

typedef struct {
  GString *out;
  const Trace *trace;
  const ExportOptions *options;
  int step_digits;
} Writer;

static void put_styled(const Writer *writer, const char *style, const char *text) {
  if (writer->options->colour)
    g_string_append_printf(writer->out, "\033[%sm", style);
  append_printable(writer->out, text);
  if (writer->options->colour)
    g_string_append(writer->out, "\033[0m");
}

static int indent_of(const TracePass *pass) {
  return 2 + 2 * (int)MIN(pass->depth, MAX_INDENT_DEPTH);
}

static void put_pass(const Writer *writer, const TracePass *pass) {
  g_autoptr(GString) facts = g_string_new("  no firings");
  if (pass->n_firings > 0)
    g_string_printf(facts, "  %u firing%s", pass->n_firings, pass->n_firings == 1 ? "" : "s");
  if (writer->options->timings) {
    char time[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(time, sizeof time, "%.3f", (gdouble)pass->nanoseconds / 1e6);
    g_string_append_printf(facts, ", %s ms", time);
  }
  g_string_append_printf(writer->out, "%*s", indent_of(pass), "");
  put_styled(writer, pass->n_firings > 0 ? BOLD : DIM, pass->name);
  put_styled(writer, DIM, facts->str);
  g_string_append_c(writer->out, '\n');
}

/* On one line if it fits; otherwise the two sides go one above the other, to be compared. */
static void put_firing(const Writer *writer, guint32 step) {
  const TraceFiring *firing = trace_firing(writer->trace, step);
  const char *rule = trace_rule(writer->trace, firing->rule)->name;
  g_autofree char *before = trace_infix(writer->trace, firing->before, INFIX_COLUMNS);
  g_autofree char *after = trace_infix(writer->trace, firing->after, INFIX_COLUMNS);
  int margin = indent_of(trace_pass(writer->trace, firing->pass)) + 2 + writer->step_digits;
  gboolean fits = (gsize)margin + strlen(rule) + strlen(before) + strlen(after) + 9 <= LINE_COLUMNS;
  GString *out = writer->out;
  g_string_append_printf(out, "%*u  ", margin, step);
  put_styled(writer, CYAN, rule);
  g_string_append_printf(out, fits ? ":%*s" : "\n%*s", fits ? 1 : margin + 6, "");
  put_styled(writer, RED, before);
  g_string_append_printf(out, fits ? "%*s→  " : "\n%*s→ ", fits ? 2 : margin + 4, "");
  put_styled(writer, GREEN, after);
  g_string_append_c(out, '\n');
}

/* Passes and firings in the order that they happened, so a nested pass interrupts its parent. */
static void put_group(const Writer *writer, const TraceGroup *group) {
  put_styled(writer, HEADING, group->name);
  g_string_append_c(writer->out, '\n');
  guint32 step = 0, end = 0;
  for (guint32 i = 0; i < group->n_passes; i++) {
    const TracePass *pass = trace_pass(writer->trace, group->first_pass + i);
    for (; step < MIN(pass->first_step, end); step++)
      put_firing(writer, step);
    put_pass(writer, pass);
    step = pass->first_step;
    end = MAX(end, pass->end_step);
  }
  for (; step < end; step++)
    put_firing(writer, step);
  g_string_append_c(writer->out, '\n');
}

static void put_failure(const Writer *writer, const char *failure) {
  g_auto(GStrv) lines = g_strsplit(failure, "\n", -1);
  put_styled(writer, BOLD, "The compilation failed:");
  for (guint i = 0; lines[i] != NULL; i++) {
    g_string_append(writer->out, "\n  ");
    append_printable(writer->out, lines[i]);
  }
  g_string_append_c(writer->out, '\n');
}

void export_text(GString *out, Trace *trace, const ExportOptions *options) {
  Writer writer = {out, trace, options, g_snprintf(NULL, 0, "%u", trace_n_steps(trace))};
  guint32 passes = 0, firings = 0;
  for (guint32 i = 0; i < trace_n_groups(trace); i++) {
    const TraceGroup *group = trace_group(trace, i);
    if (!export_includes(options, group))
      continue;
    put_group(&writer, group);
    passes += group->n_passes;
    for (guint32 j = 0; j < group->n_passes; j++)
      firings += trace_pass(trace, group->first_pass + j)->n_firings;
  }
  g_string_append_printf(out, "%u firing%s in %u pass%s\n", firings, firings == 1 ? "" : "s",
                         passes, passes == 1 ? "" : "es");
  if (trace_failure(trace) != NULL)
    put_failure(&writer, trace_failure(trace));
}
