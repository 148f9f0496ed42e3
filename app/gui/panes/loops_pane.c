/* The graph at the place as a loop nest, with the lines that the step or the pass changed, and
 * those of the selection. */
#include "app/gui/model/nest.h"
#include "app/gui/panes/panes.h"
#include "app/gui/widgets/progress.h"
#include "app/gui/widgets/snippet.h"
#include "core/trace/walk.h"

struct _UopvizLoopsPane {
  UopvizPane parent;
  UopvizSnippet *text;
  UopvizJob *job;
  NestDiff *diff; /* NULL while the text is out of date */
};

G_DEFINE_FINAL_TYPE(UopvizLoopsPane, uopviz_loops_pane, UOPVIZ_TYPE_PANE)

static const NestLine *line_of_row(const NestDiff *diff, guint row) {
  guint32 line = row < diff->rows->len ? ids_at(diff->rows, row) : TRACE_NONE;
  return line != TRACE_NONE ? nest_line(diff->nest, line) : NULL;
}

/* Returns the first of its rows, or TRACE_NONE. */
static guint32 link_selection(UopvizLoopsPane *self) {
  TraceId node = uopviz_state_node(uopviz_pane_state(self));
  g_autoptr(GArray) rows = ids_new();
  for (guint row = 0; row < self->diff->rows->len && node != TRACE_NONE; row++) {
    const NestLine *line = line_of_row(self->diff, row);
    if (line != NULL && ids_contain(line->nodes, node))
      ids_add(rows, row);
  }
  uopviz_snippet_link_lines(self->text, rows);
  return rows->len > 0 ? ids_at(rows, 0) : TRACE_NONE;
}

/* Takes `diff`. */
static void show_diff(UopvizLoopsPane *self, NestDiff *diff) {
  self->diff = diff;
  uopviz_snippet_revise_diff(self->text, "uopviz-kernel", diff->text);
  link_selection(self);
  uopviz_snippet_reveal(self->text, diff->first_change);
}

static void on_nested(gpointer self, gpointer data, const GError *error) {
  show_diff(self, g_steal_pointer(&((Nesting *)data)->diff));
}

/* A job's answer comes a frame late. So where the last step's nest was quick to make, the next is
 * made at once. */
static void show_place(UopvizLoopsPane *self, UopvizState *state, gboolean is_new_trace) {
  enum { QUICK_US = 3000 };
  g_autoptr(NestDiff) last = g_steal_pointer(&self->diff);
  Place place = uopviz_state_place(state);
  const Trace *trace = uopviz_state_trace(state);
  if (!is_new_trace && last != NULL && last->microseconds < QUICK_US &&
      ABS((gint64)place.step - last->place.step) == 1 &&
      place_pass(trace, place) == place_pass(trace, last->place))
    show_diff(self, nest_diff_new(uopviz_state_cache(state), place));
  else
    nesting_start(self->job, uopviz_state_cache(state), place, on_nested);
}

static void on_picked(UopvizLoopsPane *self, guint row) {
  const NestLine *line = self->diff != NULL ? line_of_row(self->diff, row) : NULL;
  if (line != NULL && line->node != TRACE_NONE)
    uopviz_state_pick(uopviz_pane_state(self), line->node);
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  UopvizLoopsPane *self = UOPVIZ_LOOPS_PANE(pane);
  if ((changes & (CHANGED_STEP | CHANGED_RUN)) && uopviz_state_trace(state) != NULL) {
    show_place(self, state, (changes & CHANGED_DOCUMENT) != 0);
  } else if ((changes & CHANGED_NODE) && self->diff != NULL) {
    guint32 row = link_selection(self);
    uopviz_snippet_reveal(self->text, changes & CHANGED_PICK ? row : TRACE_NONE);
  }
}

static void attach(UopvizPane *pane, UopvizState *state) {
  UopvizLoopsPane *self = UOPVIZ_LOOPS_PANE(pane);
  self->job = uopviz_state_new_job(state, self, JOB_WAITS);
  widget_dim_while_slow(self->text, self->job);
}

static void finalize(GObject *object) {
  g_clear_pointer(&UOPVIZ_LOOPS_PANE(object)->diff, nest_diff_free);
  G_OBJECT_CLASS(uopviz_loops_pane_parent_class)->finalize(object);
}

static void uopviz_loops_pane_class_init(UopvizLoopsPaneClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  UOPVIZ_PANE_CLASS(class)->update = update;
  TEMPLATE(class, UopvizLoopsPane, "loops-pane", CHILD(text), HANDLER(on_picked));
}

static void uopviz_loops_pane_init(UopvizLoopsPane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
