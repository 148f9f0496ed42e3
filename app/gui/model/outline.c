#include "app/gui/model/outline.h"

#include "app/gui/wording.h"

/* Rows are in the order of their first steps, so a step's row is found by bisection. */
struct Outline {
  Trace *trace;
  gboolean group_runs, hide_idle;
  GArray *rows; /* OutlineRow */
  guint32 step; /* the one last revealed */
};

guint outline_length(const Outline *outline) {
  return outline->rows->len;
}

static OutlineRow *row_at(Outline *outline, guint position) {
  return &g_array_index(outline->rows, OutlineRow, position);
}

const OutlineRow *outline_row(Outline *outline, guint position) {
  return row_at(outline, position);
}

char *outline_row_name(Outline *outline, const OutlineRow *row) {
  if (row->kind == ROW_GROUP)
    return wording_group(trace_group(outline->trace, row->index));
  return g_strdup(row->kind == ROW_PASS ? trace_pass(outline->trace, row->index)->name
                                        : trace_rule(outline->trace, row->index)->name);
}

gboolean outline_row_opens(Outline *outline, const OutlineRow *row) {
  if (row->kind == ROW_GROUP)
    return trace_group(outline->trace, row->index)->n_passes > 0;
  return row->kind != ROW_FIRING && row->first_step < row->end_step;
}

/* Listing a row's children */

static void add_row(GArray *rows, RowKind kind, guint32 index, guint32 first_step, guint32 end_step,
                    guint depth) {
  OutlineRow row = {index, first_step, end_step, (guint16)MIN(depth, G_MAXUINT16),
                    kind,  ROW_CLOSED};
  g_array_append_val(rows, row);
}

static void add_pass(Outline *outline, GArray *rows, guint32 index, guint depth) {
  const TracePass *pass = trace_pass(outline->trace, index);
  if (!outline->hide_idle || pass->first_step < pass->end_step)
    add_row(rows, ROW_PASS, index, pass->first_step, pass->end_step, depth);
}

static void add_firings(Outline *outline, GArray *rows, guint32 first, guint32 end, guint depth,
                        gboolean as_runs) {
  while (first < end) {
    guint32 rule = trace_firing(outline->trace, first)->rule;
    guint32 next = first + 1;
    while (as_runs && next < end && trace_firing(outline->trace, next)->rule == rule)
      next++;
    add_row(rows, next - first > 1 ? ROW_RUN : ROW_FIRING, rule, first, next, depth);
    first = next;
  }
}

static void list_group(Outline *outline, const OutlineRow *row, GArray *rows) {
  const TraceGroup *group = trace_group(outline->trace, row->index);
  for (guint32 i = group->first_pass; i < group->first_pass + group->n_passes; i++)
    if (trace_pass(outline->trace, i)->depth == 0)
      add_pass(outline, rows, i, row->depth + 1);
}

/* Its own firings, with the passes begun inside it where they happened. */
static void list_pass(Outline *outline, const OutlineRow *row, GArray *rows) {
  guint32 depth = trace_pass(outline->trace, row->index)->depth;
  guint32 step = row->first_step;
  for (guint32 i = row->index + 1; i < trace_n_passes(outline->trace); i++) {
    const TracePass *inner = trace_pass(outline->trace, i);
    if (inner->depth <= depth)
      break;
    gboolean hidden = outline->hide_idle && inner->first_step == inner->end_step;
    if (inner->parent != row->index || hidden)
      continue;
    add_firings(outline, rows, step, inner->first_step, row->depth + 1, outline->group_runs);
    add_pass(outline, rows, i, row->depth + 1);
    step = inner->end_step;
  }
  add_firings(outline, rows, step, row->end_step, row->depth + 1, outline->group_runs);
}

static void list_groups(Outline *outline) {
  guint32 step = 1;
  for (guint32 i = 0; i < trace_n_groups(outline->trace); i++) {
    const TraceGroup *group = trace_group(outline->trace, i);
    guint32 end = step;
    for (guint32 j = 0; j < group->n_passes; j++)
      end = MAX(end, trace_pass(outline->trace, group->first_pass + j)->end_step);
    if (!outline->hide_idle || step < end)
      add_row(outline->rows, ROW_GROUP, i, step, end, 0);
    step = end;
  }
}

/* Opening and closing */

static void open_row(Outline *outline, guint position, RowOpenness openness) {
  OutlineRow *row = row_at(outline, position);
  g_autoptr(GArray) children = g_array_new(FALSE, FALSE, sizeof(OutlineRow));
  if (row->kind == ROW_GROUP)
    list_group(outline, row, children);
  else if (row->kind == ROW_PASS)
    list_pass(outline, row, children);
  else
    add_firings(outline, children, row->first_step, row->end_step, row->depth + 1, FALSE);
  row->openness = openness;
  g_array_insert_vals(outline->rows, position + 1, children->data, children->len);
}

static void close_row(Outline *outline, guint position) {
  guint end = position + 1;
  while (end < outline->rows->len && row_at(outline, end)->depth > row_at(outline, position)->depth)
    end++;
  row_at(outline, position)->openness = ROW_CLOSED;
  g_array_remove_range(outline->rows, position + 1, end - position - 1);
}

void outline_toggle(Outline *outline, guint position) {
  if (row_at(outline, position)->openness != ROW_CLOSED)
    close_row(outline, position);
  else if (outline_row_opens(outline, row_at(outline, position)))
    open_row(outline, position, ROW_OPEN);
}

/* How many rows start before `step`. */
static guint count_before(Outline *outline, guint32 step) {
  guint low = 0;
  guint high = outline->rows->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (row_at(outline, middle)->first_step < step)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* G_MAXUINT if it is not on view. */
static guint find_row(Outline *outline, RowKind kind, guint32 index, guint32 first_step) {
  guint end = count_before(outline, first_step + 1);
  for (guint i = count_before(outline, first_step); i < end; i++)
    if (row_at(outline, i)->kind == kind && row_at(outline, i)->index == index)
      return i;
  return G_MAXUINT;
}

/* Closes the passes that were opened for the last step and do not hold `step`. */
static void close_passes_left(Outline *outline, guint32 step) {
  guint32 index =
      outline->step > 0 ? trace_firing(outline->trace, outline->step)->pass : TRACE_NONE;
  for (; index != TRACE_NONE; index = trace_pass(outline->trace, index)->parent) {
    const TracePass *pass = trace_pass(outline->trace, index);
    if (pass->first_step <= step && step < pass->end_step)
      return;
    guint position = find_row(outline, ROW_PASS, index, pass->first_step);
    if (position != G_MAXUINT && row_at(outline, position)->openness == ROW_OPEN_FOR_STEP)
      close_row(outline, position);
  }
}

guint outline_reveal(Outline *outline, guint32 step) {
  close_passes_left(outline, step);
  outline->step = step;
  if (step == 0)
    return G_MAXUINT;
  for (;;) {
    guint position = count_before(outline, step + 1) - 1;
    const OutlineRow *row = row_at(outline, position);
    if (row->kind == ROW_RUN || row->kind == ROW_FIRING || row->openness != ROW_CLOSED)
      return position;
    open_row(outline, position, ROW_OPEN_FOR_STEP);
  }
}

static guint open_way_to(Outline *outline, guint32 index) {
  const TracePass *pass = trace_pass(outline->trace, index);
  guint32 first_pass = trace_group(outline->trace, pass->group)->first_pass;
  guint around = pass->parent != TRACE_NONE
                     ? open_way_to(outline, pass->parent)
                     : find_row(outline, ROW_GROUP, pass->group,
                                trace_pass(outline->trace, first_pass)->first_step);
  if (around != G_MAXUINT && row_at(outline, around)->openness == ROW_CLOSED)
    open_row(outline, around, ROW_OPEN_FOR_STEP);
  guint position = find_row(outline, ROW_PASS, index, pass->first_step);
  return position != G_MAXUINT ? position : around;
}

guint outline_reveal_pass(Outline *outline, guint32 pass) {
  close_passes_left(outline, 0);
  outline->step = 0;
  return open_way_to(outline, pass);
}

void outline_configure(Outline *outline, Trace *trace, gboolean group_runs, gboolean hide_idle) {
  enum { MAX_GROUPS_OPEN_AT_FIRST = 3 };
  if (trace == outline->trace && group_runs == outline->group_runs &&
      hide_idle == outline->hide_idle)
    return;
  g_array_set_size(outline->rows, 0);

  g_autoptr(Trace) previous = outline->trace;
  outline->trace = trace != NULL ? trace_ref(trace) : NULL;
  outline->group_runs = group_runs;
  outline->hide_idle = hide_idle;
  outline->step = 0;
  if (trace == NULL)
    return;
  list_groups(outline);
  if (outline->rows->len <= MAX_GROUPS_OPEN_AT_FIRST)
    for (guint i = outline->rows->len; i-- > 0;)
      outline_toggle(outline, i);
}

Outline *outline_new(void) {
  Outline *outline = g_new0(Outline, 1);
  outline->rows = g_array_new(FALSE, FALSE, sizeof(OutlineRow));
  return outline;
}

void outline_free(Outline *outline) {
  g_clear_pointer(&outline->trace, trace_unref);
  g_array_unref(outline->rows);
  g_free(outline);
}
