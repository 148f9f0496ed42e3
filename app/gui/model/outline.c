#include "app/gui/model/outline.h"

/* Rows are in the order of their first steps, so a step's row is found by bisection. */
struct _UopvizOutline {
  GObject parent;
  Trace *trace;
  gboolean group_runs, hide_idle;
  GArray *rows; /* OutlineRow */
  guint32 step; /* the one last revealed */
};

static void list_model_init(GListModelInterface *interface);

G_DEFINE_FINAL_TYPE_WITH_CODE(UopvizOutline, uopviz_outline, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, list_model_init))

static OutlineRow *row_at(UopvizOutline *self, guint position) {
  return &g_array_index(self->rows, OutlineRow, position);
}

const OutlineRow *uopviz_outline_row(UopvizOutline *self, guint position) {
  return row_at(self, position);
}

const char *uopviz_outline_row_name(UopvizOutline *self, const OutlineRow *row) {
  if (row->kind == ROW_GROUP)
    return trace_group(self->trace, row->index)->name;
  if (row->kind == ROW_PASS)
    return trace_pass(self->trace, row->index)->name;
  return trace_rule(self->trace, row->index)->name;
}

gboolean uopviz_outline_row_opens(UopvizOutline *self, const OutlineRow *row) {
  if (row->kind == ROW_GROUP)
    return trace_group(self->trace, row->index)->n_passes > 0;
  return row->kind != ROW_FIRING && row->first_step < row->end_step;
}

/* Listing a row's children */

static void add_row(GArray *rows, RowKind kind, guint32 index, guint32 first_step, guint32 end_step,
                    guint depth) {
  OutlineRow row = {index, first_step, end_step, (guint16)MIN(depth, G_MAXUINT16),
                    kind,  ROW_CLOSED};
  g_array_append_val(rows, row);
}

static void add_pass(UopvizOutline *self, GArray *rows, guint32 index, guint depth) {
  const TracePass *pass = trace_pass(self->trace, index);
  if (!self->hide_idle || pass->first_step < pass->end_step)
    add_row(rows, ROW_PASS, index, pass->first_step, pass->end_step, depth);
}

static void add_firings(UopvizOutline *self, GArray *rows, guint32 first, guint32 end, guint depth,
                        gboolean as_runs) {
  while (first < end) {
    guint32 rule = trace_firing(self->trace, first)->rule;
    guint32 next = first + 1;
    while (as_runs && next < end && trace_firing(self->trace, next)->rule == rule)
      next++;
    add_row(rows, next - first > 1 ? ROW_RUN : ROW_FIRING, rule, first, next, depth);
    first = next;
  }
}

static void list_group(UopvizOutline *self, const OutlineRow *row, GArray *rows) {
  const TraceGroup *group = trace_group(self->trace, row->index);
  for (guint32 i = group->first_pass; i < group->first_pass + group->n_passes; i++)
    if (trace_pass(self->trace, i)->depth == 0)
      add_pass(self, rows, i, row->depth + 1);
}

/* Its own firings, with the passes begun inside it where they happened. */
static void list_pass(UopvizOutline *self, const OutlineRow *row, GArray *rows) {
  guint32 depth = trace_pass(self->trace, row->index)->depth;
  guint32 step = row->first_step;
  for (guint32 i = row->index + 1; i < trace_n_passes(self->trace); i++) {
    const TracePass *inner = trace_pass(self->trace, i);
    if (inner->depth <= depth)
      break;
    gboolean hidden = self->hide_idle && inner->first_step == inner->end_step;
    if (inner->parent != row->index || hidden)
      continue;
    add_firings(self, rows, step, inner->first_step, row->depth + 1, self->group_runs);
    add_pass(self, rows, i, row->depth + 1);
    step = inner->end_step;
  }
  add_firings(self, rows, step, row->end_step, row->depth + 1, self->group_runs);
}

static void list_groups(UopvizOutline *self) {
  guint32 step = 1;
  for (guint32 i = 0; i < trace_n_groups(self->trace); i++) {
    const TraceGroup *group = trace_group(self->trace, i);
    guint32 end = step;
    for (guint32 j = 0; j < group->n_passes; j++)
      end = MAX(end, trace_pass(self->trace, group->first_pass + j)->end_step);
    if (!self->hide_idle || step < end)
      add_row(self->rows, ROW_GROUP, i, step, end, 0);
    step = end;
  }
}

/* Opening and closing. The row itself is replaced too, so that its arrow is drawn again. */

static void open_row(UopvizOutline *self, guint position, RowOpenness openness) {
  OutlineRow *row = row_at(self, position);
  g_autoptr(GArray) children = g_array_new(FALSE, FALSE, sizeof(OutlineRow));
  if (row->kind == ROW_GROUP)
    list_group(self, row, children);
  else if (row->kind == ROW_PASS)
    list_pass(self, row, children);
  else
    add_firings(self, children, row->first_step, row->end_step, row->depth + 1, FALSE);
  row->openness = openness;
  g_list_model_items_changed(G_LIST_MODEL(self), position, 1, 1);
  g_array_insert_vals(self->rows, position + 1, children->data, children->len);
  g_list_model_items_changed(G_LIST_MODEL(self), position + 1, 0, children->len);
}

static void close_row(UopvizOutline *self, guint position) {
  guint end = position + 1;
  while (end < self->rows->len && row_at(self, end)->depth > row_at(self, position)->depth)
    end++;
  row_at(self, position)->openness = ROW_CLOSED;
  g_array_remove_range(self->rows, position + 1, end - position - 1);
  g_list_model_items_changed(G_LIST_MODEL(self), position, end - position, 1);
}

void uopviz_outline_toggle(UopvizOutline *self, guint position) {
  if (row_at(self, position)->openness != ROW_CLOSED)
    close_row(self, position);
  else if (uopviz_outline_row_opens(self, row_at(self, position)))
    open_row(self, position, ROW_OPEN);
}

/* How many rows start before `step`. */
static guint count_before(UopvizOutline *self, guint32 step) {
  guint low = 0;
  guint high = self->rows->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (row_at(self, middle)->first_step < step)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Closes the passes that were opened for the last step and do not hold `step`. */
static void close_passes_left(UopvizOutline *self, guint32 step) {
  guint32 index = self->step > 0 ? trace_firing(self->trace, self->step)->pass : TRACE_NONE;
  for (; index != TRACE_NONE; index = trace_pass(self->trace, index)->parent) {
    const TracePass *pass = trace_pass(self->trace, index);
    if (pass->first_step <= step && step < pass->end_step)
      return;
    guint end = count_before(self, pass->first_step + 1);
    for (guint i = count_before(self, pass->first_step); i < end; i++) {
      const OutlineRow *row = row_at(self, i);
      if (row->kind == ROW_PASS && row->index == index && row->openness == ROW_OPEN_FOR_STEP) {
        close_row(self, i);
        break;
      }
    }
  }
}

guint uopviz_outline_reveal(UopvizOutline *self, guint32 step) {
  close_passes_left(self, step);
  self->step = step;
  if (step == 0)
    return G_MAXUINT;
  for (;;) {
    guint position = count_before(self, step + 1) - 1;
    const OutlineRow *row = row_at(self, position);
    if (row->kind == ROW_RUN || row->kind == ROW_FIRING || row->openness != ROW_CLOSED)
      return position;
    open_row(self, position, ROW_OPEN_FOR_STEP);
  }
}

void uopviz_outline_configure(UopvizOutline *self, Trace *trace, gboolean group_runs,
                              gboolean hide_idle) {
  enum { MAX_GROUPS_OPEN_AT_FIRST = 3 };
  if (trace == self->trace && group_runs == self->group_runs && hide_idle == self->hide_idle)
    return;
  guint old_length = self->rows->len;
  g_array_set_size(self->rows, 0);
  g_list_model_items_changed(G_LIST_MODEL(self), 0, old_length, 0);

  g_autoptr(Trace) previous = self->trace;
  self->trace = trace != NULL ? trace_ref(trace) : NULL;
  self->group_runs = group_runs;
  self->hide_idle = hide_idle;
  self->step = 0;
  if (trace == NULL)
    return;
  list_groups(self);
  g_list_model_items_changed(G_LIST_MODEL(self), 0, 0, self->rows->len);
  if (self->rows->len <= MAX_GROUPS_OPEN_AT_FIRST)
    for (guint i = self->rows->len; i-- > 0;)
      uopviz_outline_toggle(self, i);
}

/* The object */

UopvizOutline *uopviz_outline_new(void) {
  return g_object_new(UOPVIZ_TYPE_OUTLINE, NULL);
}

static GType get_item_type(GListModel *model) {
  return G_TYPE_OBJECT;
}

static guint get_n_items(GListModel *model) {
  return UOPVIZ_OUTLINE(model)->rows->len;
}

static gpointer get_item(GListModel *model, guint position) {
  return position < get_n_items(model) ? g_object_new(G_TYPE_OBJECT, NULL) : NULL;
}

static void list_model_init(GListModelInterface *interface) {
  interface->get_item_type = get_item_type;
  interface->get_n_items = get_n_items;
  interface->get_item = get_item;
}

static void finalize(GObject *object) {
  UopvizOutline *self = UOPVIZ_OUTLINE(object);
  g_clear_pointer(&self->trace, trace_unref);
  g_array_unref(self->rows);
  G_OBJECT_CLASS(uopviz_outline_parent_class)->finalize(object);
}

static void uopviz_outline_class_init(UopvizOutlineClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
}

static void uopviz_outline_init(UopvizOutline *self) {
  self->rows = g_array_new(FALSE, FALSE, sizeof(OutlineRow));
}
