/* diff: how the kernels of the document's trace, A, differ from those of another, B, and where the
 * two part.
 *
 * Arguments: other (ay), an encoded trace; kernel (u), one of A's, to compare that alone. */
#include "core/debug/history/diff.h"

#include <string.h>

#include "app/commands/command.h"
#include "app/commands/results/diff.h"
#include "core/base/error.h"
#include "core/debug/dialects.h"
#include "core/debug/history/diff/source.h"
#include "core/trace/file.h"
#include "core/trace/text.h"

enum { TEXT_LIMIT = 90, COLUMN_WIDTH = 72, CONTEXT_LINES = 1 };
/* Without --kernel, of the text alone. */
enum { MAX_KERNELS_SHOWN = 5, MAX_LINES_SHOWN = 12, MAX_KERNELS_LISTED = 60 };

static const char *const REASONS[] = {
    [PARTING_NONE] = "they have the same kernels, and call them alike",
    [PARTING_INPUT] = "they start from different graphs",
    [PARTING_RULE] = "different rules fire on the same node",
    [PARTING_RESULT] = "one rule gives different results for the same node",
    [PARTING_REWRITE] = "they rewrite the same node differently",
    [PARTING_ONE_SIDE] = "only one of them rewrites a node that both have",
    [PARTING_NODE] = "they rewrite different nodes",
    [PARTING_BETWEEN] = "their graphs come to differ before this pass, with no firing",
    [PARTING_OUTPUT] = "they have the same firings, and yet end with different graphs",
    [PARTING_END] = "one of them does something that the other does not",
    [PARTING_BUFFERS] = "they give the same call different buffers",
    [PARTING_SOURCE] = "they end with the same graph, and yet generate different code",
};

static const char *const STATES[] = {[KERNEL_SAME] = "same",
                                     [KERNEL_CHANGED] = "changed",
                                     [KERNEL_ADDED] = "added",
                                     [KERNEL_REMOVED] = "removed"};

/* The result */

static DiffSide *describe_firing(Report *report, const Trace *trace, guint32 step) {
  const TraceFiring *firing = trace_firing(trace, step);
  const TraceRule *rule = trace_rule(trace, firing->rule);
  g_autofree char *where = trace_rule_where(rule);
  g_autofree char *before = trace_infix(trace, firing->before, TEXT_LIMIT);
  g_autofree char *after = trace_infix(trace, firing->after, TEXT_LIMIT);
  g_autofree char *lines = trace_firing_diff(trace, step);
  return REPORT_NEW(report, DiffSide, .rule = rule->name, .where = where, .before_text = before,
                    .after_text = after, .diff = lines);
}

static DiffSide *describe_node(Report *report, const Trace *trace, TraceId node) {
  g_autoptr(GString) line = g_string_new(NULL);
  g_autofree char *text = node != TRACE_NONE ? trace_infix(trace, node, TEXT_LIMIT) : g_strdup("");
  if (node != TRACE_NONE)
    trace_append_node_line(line, trace, node);
  return REPORT_NEW(report, DiffSide, .before_text = text, .after_text = text, .diff = line->str);
}

static DiffSide *describe_place(Report *report, const Trace *trace, const Place *place) {
  DiffSide *side = place->fires ? describe_firing(report, trace, place->step)
                                : describe_node(report, trace, place->node);
  const TracePass *pass = place->pass != TRACE_NONE ? trace_pass(trace, place->pass) : NULL;
  side->step = place->step;
  side->pass = pass == NULL ? 0 : place->pass;
  side->group_name = report_keep(report, pass == NULL ? "" : trace_group(trace, pass->group)->name);
  side->pass_name = report_keep(report, pass == NULL ? "" : pass->name);
  return side;
}

static DiffParting *describe_parting(Report *report, Trace *const traces[2],
                                     const Parting *parting) {
  return parting->kind == PARTING_NONE
             ? NULL
             : REPORT_NEW(report, DiffParting, REASONS[parting->kind],
                          describe_place(report, traces[0], &parting->at[0]),
                          describe_place(report, traces[1], &parting->at[1]));
}

static guint32 first_firing(const Trace *trace, guint32 first_pass, guint32 n_passes) {
  for (guint32 i = first_pass; i < first_pass + n_passes; i++)
    if (trace_pass(trace, i)->first_step < trace_pass(trace, i)->end_step)
      return trace_pass(trace, i)->first_step;
  return TRACE_NONE;
}

static DiffKernel *describe_kernel(Report *report, const Trace *trace, const KernelSide *kernel) {
  if (kernel->group == TRACE_NONE)
    return NULL;
  const TraceGroup *group = trace_group(trace, kernel->group);
  return REPORT_NEW(report, DiffKernel, group->kernel, group->name, kernel->notes.options,
                    kernel->notes.launch, kernel->source, kernel->notes.function,
                    first_firing(trace, group->first_pass, group->n_passes));
}

static DiffKernels *sort_numbers(Report *report, const DiffResult *result) {
  DiffKernels *kernels = REPORT_NEW(report, DiffKernels, .same = {NULL});
  KernelNumbers *lists[] = {[KERNEL_SAME] = &kernels->same,
                            [KERNEL_CHANGED] = &kernels->changed,
                            [KERNEL_ADDED] = &kernels->added,
                            [KERNEL_REMOVED] = &kernels->removed};
  for (guint state = 0; state < G_N_ELEMENTS(lists); state++) {
    lists[state]->items = arena_array(report->arena, guint32, result->pairs.len);
    for (guint i = 0; i < result->pairs.len; i++) {
      const DiffPair *pair = &result->pairs.items[i];
      if (g_str_equal(pair->state, STATES[state]))
        lists[state]->items[lists[state]->len++] = (pair->b != NULL ? pair->b : pair->a)->number;
    }
  }
  return kernels;
}

/* Those of nested passes count too. */
static guint32 count_firings(const Trace *trace, guint32 pass) {
  return pass == TRACE_NONE
             ? TRACE_NONE
             : trace_pass(trace, pass)->end_step - trace_pass(trace, pass)->first_step;
}

/* `only` is the position of the one kernel that is listed, or TRACE_NONE. */
static void add_passes(Report *report, const TraceDiff *diff, Trace *const traces[2],
                       guint32 only) {
  DiffResult *result = report->result;
  for (guint i = 0; i < diff->passes->len; i++) {
    const PassPair *pair = &g_array_index(diff->passes, PassPair, i);
    guint which = pair->pass[0] == TRACE_NONE;
    const TracePass *pass = trace_pass(traces[which], pair->pass[which]);
    if (only == TRACE_NONE || pair->kernel == only)
      REPORT_ADD(report, result->passes, DiffPass, trace_group(traces[which], pass->group)->name,
                 pass->name, count_firings(traces[0], pair->pass[0]),
                 count_firings(traces[1], pair->pass[1]), pair->same_output,
                 which == 0 ? first_firing(traces[0], pair->pass[0], 1) : TRACE_NONE,
                 only == TRACE_NONE ? pair->kernel : 0);
  }
}

static char *summarize(const DiffResult *result) {
  const DiffKernels *kernels = result->kernels;
  const guint counts[] = {[KERNEL_SAME] = kernels->same.len,
                          [KERNEL_CHANGED] = kernels->changed.len,
                          [KERNEL_ADDED] = kernels->added.len,
                          [KERNEL_REMOVED] = kernels->removed.len};
  GString *text = g_string_new(NULL);
  for (guint state = KERNEL_CHANGED; state < G_N_ELEMENTS(counts); state++)
    if (counts[state] > 0)
      g_string_append_printf(text, "%s%u%s %s", text->len > 0 ? ", " : "", counts[state],
                             text->len > 0        ? ""
                             : counts[state] == 1 ? " kernel"
                                                  : " kernels",
                             STATES[state]);
  if (text->len > 0)
    g_string_append_printf(text, ", %u the same", kernels->same.len);
  else if (kernels->same.len == 0)
    g_string_append(
        text, result->same ? "neither records a kernel's passes"
                           : "neither records a kernel's passes, and the others end differently");
  else
    g_string_append_printf(text, "%u kernel%s%s%s", kernels->same.len,
                           kernels->same.len == 1 ? "" : "s", result->same ? "" : " the same",
                           result->same           ? ""
                           : result->calls_differ ? ", but scheduled differently"
                                                  : ", by another route");
  return g_string_free(text, FALSE);
}

static DiffResult *make_result(Report *report, const TraceDiff *diff, Trace *const traces[2],
                               guint32 only) {
  const Parting *first =
      only == TRACE_NONE ? &diff->parting : &trace_diff_kernel(diff, only)->parting;
  const DiffParting *parting = describe_parting(report, traces, first);
  DiffResult *result =
      REPORT_SET(report, DiffResult, parting == NULL, REASONS[first->kind], TRACE_NONE,
                 .calls_differ = only == TRACE_NONE && diff->calls_differ);
  result->schedules =
      only == TRACE_NONE ? describe_parting(report, traces, &diff->schedules) : NULL;
  if (parting != NULL) {
    result->step = parting->a->step;
    result->a = parting->a;
    result->b = parting->b;
  }
  for (guint i = 0; i < diff->kernels->len; i++) {
    const KernelPair *pair = trace_diff_kernel(diff, i);
    if (only != TRACE_NONE && i != only)
      continue;
    REPORT_ADD(report, result->pairs, DiffPair, STATES[pair->state],
               describe_kernel(report, traces[0], &pair->side[0]),
               describe_kernel(report, traces[1], &pair->side[1]),
               describe_parting(report, traces, &pair->parting));
    if (only != TRACE_NONE && pair->state == KERNEL_REMOVED) {
      result->same = FALSE;
      result->reason = REASONS[PARTING_END];
    }
  }
  result->kernels = sort_numbers(report, result);
  g_autofree char *summary = summarize(result);
  result->summary = report_keep(report, summary);
  add_passes(report, diff, traces, only);
  return result;
}

/* The text */

static void append_side(GString *out, char letter, const DiffSide *side) {
  if (*side->pass_name == '\0' && side->rule == NULL) {
    g_string_append_printf(out, "  %c: has nothing like it\n", letter);
  } else if (side->rule != NULL) {
    g_string_append_printf(out, "  %c: step %u, %s (%s), in %s of %s\n       %s\n    => %s\n",
                           letter, side->step, side->rule, side->where, side->pass_name,
                           side->group_name, side->before_text, side->after_text);
  } else {
    g_string_append_printf(out, "  %c: no firing, in %s of %s\n", letter, side->pass_name,
                           side->group_name);
    if (*side->diff != '\0')
      g_string_append_printf(out, "       %s\n       %s\n", side->before_text, side->diff);
  }
}

static void append_parting(GString *out, const char *subject, const DiffParting *parting) {
  g_string_append_printf(out, "%s part at step %u: %s.\n", subject, parting->a->step,
                         parting->reason);
  append_side(out, 'A', parting->a);
  append_side(out, 'B', parting->b);
}

/* From character `skip` on, cut or padded to the column's width. */
static void append_cell(GString *out, const char *line, glong skip, gboolean pads) {
  glong length = line != NULL ? g_utf8_strlen(line, -1) : 0, written = 0;
  for (glong i = skip; i < length && written < COLUMN_WIDTH; i++, written++) {
    gunichar character = g_utf8_get_char(g_utf8_offset_to_pointer(line, i));
    gboolean is_cut = (i == skip && skip > 0) || (written == COLUMN_WIDTH - 1 && i + 1 < length);
    g_string_append_unichar(out, is_cut ? 0x2026 : g_unichar_iscntrl(character) ? ' ' : character);
  }
  g_string_append_printf(out, "%*s", pads ? (int)(COLUMN_WIDTH - written) : 0, "");
}

/* Two long lines are shown from just before their first difference. */
static glong characters_to_skip(const char *a, const char *b) {
  gsize common = 0;
  while (a != NULL && b != NULL && a[common] != '\0' && a[common] == b[common])
    common++;
  glong characters = common > 0 ? g_utf8_strlen(a, (gssize)common) : 0;
  return characters > COLUMN_WIDTH * 3 / 4 ? characters - COLUMN_WIDTH / 4 : 0;
}

static void append_row(GString *out, const char *label, const char *a, const char *b,
                       gboolean differs) {
  glong skip = differs ? characters_to_skip(a, b) : 0;
  g_string_append_printf(out, "  %7s  ", label);
  append_cell(out, a, skip, TRUE);
  g_string_append(out, !differs ? "   " : a == NULL ? " > " : b == NULL ? " < " : " | ");
  append_cell(out, b, skip, FALSE);
  g_string_append_c(out, '\n');
}

static void append_sources(GString *out, const DiffPair *pair, guint limit) {
  g_autoptr(SourceDiff) diff = source_diff_new((SourceText){pair->a->source, pair->a->function},
                                               (SourceText){pair->b->source, pair->b->function});
  guint shown = 0, hidden = 0;
  for (guint i = 0; i < diff->rows->len; i++) {
    const SourceRow *row = source_diff_row(diff, i);
    if (shown >= limit) {
      hidden += row->differs;
    } else if (source_diff_is_near_difference(diff, i, CONTEXT_LINES)) {
      g_autofree char *number =
          row->line[0] != NULL ? g_strdup_printf("%u", row->number[0]) : g_strdup("");
      append_row(out, number, row->line[0], row->line[1], row->differs);
      shown++;
    }
  }
  if (hidden > 0)
    g_string_append_printf(out, "  … and %u more differing line%s, which --kernel %u shows\n",
                           hidden, hidden == 1 ? "" : "s", pair->a->number);
}

static char *title_of(const char *prefix, const DiffKernel *kernel) {
  return kernel != NULL ? g_strdup_printf("%s%u %s", prefix, kernel->number, kernel->name)
                        : g_strdup("");
}

static gboolean is_at(const DiffParting *parting, const DiffSide *a, const DiffSide *b) {
  return a != NULL && parting->a->step == a->step && parting->a->pass == a->pass &&
         parting->b->step == b->step;
}

static void append_changed(GString *out, const DiffResult *result, const DiffPair *pair,
                           guint limit) {
  g_autofree char *a = title_of("A: kernel ", pair->a), *b = title_of("B: kernel ", pair->b);
  append_row(g_string_append_c(out, '\n'), "", a, b, FALSE);
  if (pair->a->options != NULL || pair->b->options != NULL)
    append_row(out, "options", pair->a->options, pair->b->options,
               g_strcmp0(pair->a->options, pair->b->options) != 0);
  if (g_strcmp0(pair->a->launch, pair->b->launch) != 0)
    append_row(out, "launch", pair->a->launch, pair->b->launch, TRUE);
  append_sources(out, pair, limit);
  if (!is_at(pair->parting, result->a, result->b))
    append_parting(out, "These two", pair->parting);
}

static void append_list(GString *out, const DiffResult *result) {
  guint count = 0;
  for (guint i = 0; i < result->pairs.len; i++) {
    const DiffPair *pair = &result->pairs.items[i];
    if (g_str_equal(pair->state, STATES[KERNEL_SAME]) || ++count > MAX_KERNELS_LISTED)
      continue;
    g_autofree char *a = title_of("A ", pair->a), *b = title_of("B ", pair->b);
    g_string_append_printf(out, "  %-8s %-*s%s\n", pair->state, *b != '\0' ? 36 : 0, a, b);
  }
  if (count > MAX_KERNELS_LISTED)
    g_string_append_printf(out, "  … and %u more\n", count - MAX_KERNELS_LISTED);
}

static void append_text(GString *out, const DiffResult *result, gboolean in_full) {
  g_string_append_printf(out, "The traces %s: %s.\n", result->same ? "are the same" : "differ",
                         result->summary);
  append_list(out, result);
  guint shown = 0;
  for (guint i = 0; i < result->pairs.len && shown < MAX_KERNELS_SHOWN; i++) {
    if (result->pairs.items[i].parting != NULL) {
      append_changed(out, result, &result->pairs.items[i], in_full ? G_MAXUINT : MAX_LINES_SHOWN);
      shown++;
    }
  }
  if (result->kernels->changed.len > shown)
    g_string_append_printf(out, "\n… and %u more that changed; --kernel N shows A's kernel N.\n",
                           result->kernels->changed.len - shown);
  if (result->a != NULL)
    append_parting(g_string_append_c(out, '\n'), "The traces",
                   &(DiffParting){result->reason, result->a, result->b});
}

static Trace *decode_other(const Request *request, GError **error) {
  g_autoptr(GVariant) other =
      g_variant_dict_lookup_value(request->arguments, "other", G_VARIANT_TYPE_BYTESTRING);
  if (other == NULL) {
    fail(error, ERROR_INPUT, "diff needs a second trace");
    return NULL;
  }
  g_autoptr(GBytes) bytes = g_variant_get_data_as_bytes(other);
  return trace_file_decode("the second trace", bytes, NULL, error);
}

/* TRACE_NONE if A has no such kernel. */
static guint32 position_of_kernel(const TraceDiff *diff, const Trace *a, guint32 number) {
  for (guint32 i = 0; i < diff->kernels->len; i++) {
    guint32 group = trace_diff_kernel(diff, i)->side[0].group;
    if (group != TRACE_NONE && trace_group(a, group)->kernel == number)
      return i;
  }
  return TRACE_NONE;
}

gboolean command_diff(const Request *request, Report *report, GError **error) {
  g_autoptr(Trace) other = decode_other(request, error);
  if (other == NULL)
    return FALSE;
  Trace *const traces[2] = {request->trace, other};
  g_autoptr(TraceDiff) diff = trace_diff_new(traces[0], traces[1]);
  guint32 number, only = TRACE_NONE;
  if (g_variant_dict_lookup(request->arguments, "kernel", "u", &number) &&
      (only = position_of_kernel(diff, traces[0], number)) == TRACE_NONE)
    return fail(error, ERROR_INPUT, "the first trace has no kernel %u", number);
  const DiffResult *result = make_result(report, diff, traces, only);
  report->found = !result->same;
  append_text(report->text, result, only != TRACE_NONE);
  return TRUE;
}
