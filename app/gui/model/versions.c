#include "app/gui/model/versions.h"

#include "app/commands/results/emit.h"
#include "app/commands/trace_heat.h"
#include "app/gui/model/comparison.h"
#include "app/gui/model/stepping.h"
#include "backends/registry.h"
#include "core/debug/dialects.h"
#include "core/debug/history/diff/align.h"

/* A text before it is laid out. */
typedef struct {
  GStrv lines;
  GArray *keys; /* a guint64 for each line; lines with equal ones are alike */
  GArray *heat;
} Lines;

static void lines_clear(Lines *lines) {
  g_strfreev(lines->lines);
  g_array_unref(lines->keys);
  g_clear_pointer(&lines->heat, g_array_unref);
}

/* Registers and values are numbered afresh after any change, so neither counts. */
static guint64 key_of_code(const char *line) {
  guint64 key = 0;
  for (const char *at = line; *at != '\0'; at++) {
    while (*at == '%' && g_ascii_isalnum(at[1]))
      at += 1 + strspn(at + 1, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS);
    if (*at == '\0')
      break;
    key = g_ascii_isdigit(*at) ? key : key * 33 + (guchar)*at;
  }
  return key;
}

/* `text` ends in a newline, or is one line. */
static Lines lines_of(const char *text) {
  g_autofree char *trimmed = g_strchomp(g_strdup(text));
  Lines lines = {g_strsplit(trimmed, "\n", -1), g_array_new(FALSE, FALSE, sizeof(guint64))};
  for (GStrv line = lines.lines; *line != NULL; line++)
    g_array_append_vals(lines.keys, &(guint64){key_of_code(*line)}, 1);
  return lines;
}

static const TracePass *last_pass_of(const Trace *trace, guint32 kernel) {
  for (guint32 i = 0; i < trace_n_groups(trace); i++)
    if (trace_group(trace, i)->kernel == kernel)
      return stepping_last_pass(trace, trace_group(trace, i));
  return NULL;
}

static Lines read_nest(Trace *trace, guint32 kernel) {
  const TracePass *last = last_pass_of(trace, kernel);
  if (last == NULL)
    return lines_of("");
  g_autoptr(Schedules) schedules = schedules_read(dialect_of(trace), trace);
  g_autoptr(LoopNest) nest =
      loop_nest_new(schedules, trace_group(trace, last->group)->first_pass, last->output);
  g_autofree char *text = loop_nest_text(nest);
  Lines lines = lines_of(text);
  for (guint i = 0; i < MIN(lines.keys->len, nest->lines->len); i++)
    g_array_index(lines.keys, guint64, i) = nest_line(nest, i)->key;
  lines.heat = heat_of_nest(trace, kernel, last->output, nest);
  return lines;
}

/* A version that has no code shows why. */
static Lines read_code(const Versions *versions, Document *document, const Call *call) {
  g_autoptr(Heat) heat =
      g_str_equal(versions->language, "asm") ? trace_heat(document->trace, versions->kernel) : NULL;
  if (heat != NULL) {
    g_autofree char *text = heat_text(heat);
    Lines lines = lines_of(text);
    lines.heat = heat_of_assembly(heat);
    return lines;
  }
  g_autoptr(GError) error = NULL;
  g_autoptr(Report) report =
      document_ask(document, "emit",
                   g_variant_new_parsed("{'what': <%s>, 'kernel': <%u>, 'retarget': <true>}",
                                        versions->language, versions->kernel),
                   call, &error);
  return lines_of(report != NULL ? ((EmitResult *)report->result)->kernels.items->text
                                 : error->message);
}

/* Laying out */

typedef struct {
  const Lines *from;
  VersionText *to;
  guint rows;
} Column;

static void add_row(Column *column, guint32 line, gboolean is_changed) {
  const GArray *heat = column->from->heat;
  g_string_append(column->to->text, line != ALIGN_GAP ? column->from->lines[line] : "");
  g_string_append_c(column->to->text, '\n');
  if (is_changed)
    g_array_append_val(column->to->changed, column->rows);
  if (heat != NULL)
    g_array_append_vals(column->to->heat,
                        line < heat->len ? &g_array_index(heat, LineHeat, line) : &(LineHeat){0},
                        1);
  column->rows++;
}

static void level(Column columns[2]) {
  while (columns[0].rows != columns[1].rows)
    add_row(&columns[columns[1].rows < columns[0].rows], ALIGN_GAP, FALSE);
}

/* Clears `lines`. */
static void lay_out(Lines lines[2], VersionText *before, VersionText *after) {
  Column columns[2] = {{&lines[0], before}, {&lines[1], after}};
  for (guint side = 0; side < 2; side++)
    *columns[side].to = (VersionText){
        g_string_new(NULL), g_array_new(FALSE, FALSE, sizeof(guint)),
        lines[side].heat != NULL ? g_array_new(FALSE, FALSE, sizeof(LineHeat)) : NULL};
  g_autoptr(GArray) rows = align_sequences(lines[0].keys, lines[1].keys);
  for (guint i = 0; i < rows->len; i++) {
    const AlignedRow *row = &g_array_index(rows, AlignedRow, i);
    if (aligned_row_is_pair(row))
      level(columns);
    for (guint side = 0; side < 2; side++)
      if (row->at[side] != ALIGN_GAP)
        add_row(&columns[side], row->at[side], !aligned_row_is_pair(row));
  }
  level(columns);
  lines_clear(&lines[0]);
  lines_clear(&lines[1]);
}

static gboolean read_versions(gpointer data, const Call *call, GError **error) {
  Versions *versions = data;
  Lines nests[2], codes[2];
  for (guint side = 0; side < 2; side++) {
    Version *version = &versions->sides[side];
    gboolean has_kernel = last_pass_of(version->document->trace, versions->kernel) != NULL;
    if (has_kernel)
      version->options = g_strdup(recipe_options_for(version->document->recipe, versions->kernel));
    nests[side] = read_nest(version->document->trace, versions->kernel);
    codes[side] = has_kernel ? read_code(versions, version->document, call) : lines_of("");
  }
  lay_out(nests, &versions->sides[0].nest, &versions->sides[1].nest);
  lay_out(codes, &versions->sides[0].code, &versions->sides[1].code);
  return TRUE;
}

static void version_text_clear(VersionText *text) {
  if (text->text != NULL)
    g_string_free(text->text, TRUE);
  g_clear_pointer(&text->changed, g_array_unref);
  g_clear_pointer(&text->heat, g_array_unref);
}

static void versions_free(gpointer data) {
  Versions *versions = data;
  for (Version *version = versions->sides; version < versions->sides + 2; version++) {
    document_unref(version->document);
    g_free(version->options);
    version_text_clear(&version->nest);
    version_text_clear(&version->code);
  }
  g_free(versions);
}

void versions_start(UopvizJob *job, Document *before, Document *after, guint32 kernel,
                    const char *language, JobDone *done) {
  static const JobKind kind = {read_versions, versions_free};
  Versions versions = {{{document_ref(before)}, {document_ref(after)}}, kernel, language};
  uopviz_job_start(job, &kind, g_memdup2(&versions, sizeof versions), done);
}

/* Sampling */

typedef struct {
  Document *documents[2];
  guint threads;
} Sampling;

/* A version that does not run is shown without samples. */
static gboolean sample(gpointer data, const Call *call, GError **error) {
  const Sampling *sampling = data;
  for (guint side = 0; side < 2; side++) {
    Document *document = sampling->documents[side];
    const Target *target = target_find(document->recipe->target, NULL);
    g_autoptr(GBytes) heat = trace_get_attachment(document->trace, TRACE_HEAT "0");
    if (heat != NULL || target == NULL ||
        backend_for(document->recipe, target, NULL) != backend_find("llvm", NULL))
      continue;
    g_autoptr(Report) report = comparison_run(
        document, g_variant_new_parsed("{'why-slow': <true>, 'threads': <%u>}", sampling->threads),
        call, NULL);
  }
  return TRUE;
}

static void sampling_free(gpointer data) {
  Sampling *sampling = data;
  document_unref(sampling->documents[0]);
  document_unref(sampling->documents[1]);
  g_free(sampling);
}

void versions_sample(UopvizJob *job, Document *before, Document *after, guint threads,
                     JobDone *done) {
  static const JobKind kind = {sample, sampling_free, .times_kernels = TRUE};
  Sampling sampling = {{document_ref(before), document_ref(after)}, threads};
  uopviz_job_start(job, &kind, g_memdup2(&sampling, sizeof sampling), done);
}
