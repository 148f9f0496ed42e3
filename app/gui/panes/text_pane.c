/* The graph at the step as IR text, with the step's result and the selection marked. */
#include "app/gui/panes/panes.h"
#include "app/gui/widgets/code_view.h"
#include "app/gui/widgets/progress.h"
#include "core/trace/replay.h"
#include "core/trace/text.h"
#include "viz/compose/trace_cache.h"

struct _UopvizTextPane {
  UopvizPane parent;
  UopvizCodeView *view;
  UopvizJob *job;
  GArray *nodes; /* the TraceId of each line, or NULL while the text is out of date */
};

G_DEFINE_FINAL_TYPE(UopvizTextPane, uopviz_text_pane, UOPVIZ_TYPE_PANE)

typedef struct {
  Place place;
  TraceCache *cache;
  char *text;
  GArray *nodes;
  TraceId result;
} Printing;

static gboolean print_graph(gpointer data, const Call *call, GError **error) {
  Printing *printing = data;
  Place place = printing->place;
  g_autoptr(Change) change = place.step > 0 && place.pass == TRACE_NONE
                                 ? replay_change(printing->cache->trace, place.step)
                                 : NULL;
  TraceId root = change != NULL             ? change->new_root
                 : place.pass != TRACE_NONE ? trace_pass(printing->cache->trace, place.pass)->output
                                            : replay_step(printing->cache->trace, 0);
  printing->result = change != NULL ? change->new_node : TRACE_NONE;
  g_autofree char *text =
      root != TRACE_NONE ? trace_graph_text(printing->cache->trace, root, printing->nodes) : NULL;
  g_autoptr(IdMap) numbers =
      text != NULL ? numbering_at(printing->cache->numbering,
                                  place_pass(printing->cache->trace, place), place.step)
                   : NULL;
  printing->text = renumber_text(numbers, text != NULL ? text : "");
  return TRUE;
}

static void printing_free(gpointer data) {
  Printing *printing = data;
  trace_cache_unref(printing->cache);
  g_free(printing->text);
  g_array_unref(printing->nodes);
  g_free(printing);
}

static void mark_node(UopvizTextPane *self, MarkKind kind, TraceId node) {
  g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint line = 0; line < self->nodes->len; line++)
    if (g_array_index(self->nodes, TraceId, line) == node)
      g_array_append_val(lines, line);
  uopviz_code_view_mark_lines(self->view, kind, lines);
}

static void on_printed(gpointer owner, gpointer data, const GError *error) {
  UopvizTextPane *self = owner;
  const Printing *printing = data;
  if (printing->cache->trace != uopviz_state_trace(uopviz_pane_state(self)))
    return;
  self->nodes = g_array_ref(printing->nodes);
  uopviz_code_view_set_text(self->view, printing->text);
  mark_node(self, MARK_LINKED, uopviz_state_node(uopviz_pane_state(self)));
  mark_node(self, MARK_ADDED, printing->result);
}

static void on_picked(UopvizTextPane *self, guint line) {
  if (self->nodes != NULL && line < self->nodes->len)
    uopviz_state_pick(uopviz_pane_state(self), g_array_index(self->nodes, TraceId, line));
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  static const JobKind kind = {print_graph, printing_free};
  UopvizTextPane *self = UOPVIZ_TEXT_PANE(pane);
  Trace *trace = uopviz_state_trace(state);
  if ((changes & CHANGED_STEP) && trace != NULL) {
    g_clear_pointer(&self->nodes, g_array_unref);
    Printing printing = {uopviz_state_place(state), trace_cache_ref(uopviz_state_cache(state)),
                         .nodes = g_array_new(FALSE, FALSE, sizeof(TraceId))};
    uopviz_job_start(self->job, &kind, g_memdup2(&printing, sizeof printing), on_printed);
  } else if ((changes & CHANGED_NODE) && self->nodes != NULL) {
    mark_node(self, MARK_LINKED, uopviz_state_node(state));
  }
}

static void attach(UopvizPane *pane, UopvizState *state) {
  UopvizTextPane *self = UOPVIZ_TEXT_PANE(pane);
  self->job = uopviz_state_new_job(state, self, JOB_WAITS);
  widget_dim_while_slow(self->view, self->job);
}

static void finalize(GObject *object) {
  g_clear_pointer(&UOPVIZ_TEXT_PANE(object)->nodes, g_array_unref);
  G_OBJECT_CLASS(uopviz_text_pane_parent_class)->finalize(object);
}

static void uopviz_text_pane_class_init(UopvizTextPaneClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  UOPVIZ_PANE_CLASS(class)->update = update;
  TEMPLATE(class, UopvizTextPane, "text-pane", CHILD(view), HANDLER(on_picked));
}

static void uopviz_text_pane_init(UopvizTextPane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
