#include "app/gui/graph/graph_view.h"

#include "core/debug/dialects.h"

/* A scene that takes longer than this is announced, and the earlier one is veiled. Any sooner, and
 * stepping would flicker. */
enum { LATE_MS = 50 };
enum { TOOLTIP_INFIX_COLUMNS = 300, TOOLTIP_ARG_CHARACTERS = 600 };

enum { NODE_SELECTED, NODE_MENU, PAINTED, N_SIGNALS };
static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE(UopvizGraphView, uopviz_graph_view, UOPVIZ_TYPE_SCENE_VIEW)

/* Words */

static char *name_moment(const UopvizGraphView *self, ShotKey key) {
  return moment_is_pass(key.moment)
             ? g_strconcat("pass ", trace_pass(self->trace, key.pass)->name, NULL)
             : g_strdup_printf("step %u", key.step);
}

/* Tells the base whether its scene is the wanted one. */
static void update_status(UopvizGraphView *self) {
  UopvizSceneView *base = &self->base;
  base->is_stale =
      self->shown.step != self->wanted.step || self->shown.moment != self->wanted.moment;
  base->is_veiled = self->is_late && !scene_view_is_current(base);
  if (!self->is_late) {
    scene_view_say(base, base->scene != NULL ? base->scene->notice : NULL);
    return;
  }
  g_autofree char *moment = name_moment(self, self->wanted);
  g_autofree char *notice = g_strdup_printf(
      self->wanted.whole ? "Laying out the whole graph at %s…" : "Drawing %s…", moment);
  scene_view_say(base, notice);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void show_selection(UopvizGraphView *self) {
  const Scene *scene = self->base.scene;
  TraceId selection = self->base.selection = self->interest.selection;
  g_autoptr(GString) text = g_string_new(NULL);
  if (scene != NULL && scene->n_boxes > 0) {
    TraceId node = selection != TRACE_NONE ? selection : scene->boxes[scene->focus].node;
    g_autofree char *moment = name_moment(self, self->shown);
    g_autofree char *infix = trace_infix(self->trace, node, 80);
    g_string_printf(text, "The %u nodes of %s. %s: %s %s", scene->n_nodes, moment,
                    selection != TRACE_NONE ? "Selected" : "Centred on",
                    trace_node(self->trace, node)->op, infix);
  }
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                 text->str, -1);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static char *describe(UopvizSceneView *base, TraceId id) {
  const Trace *trace = UOPVIZ_GRAPH_VIEW(base)->trace;
  const TraceNode *node = trace_node(trace, id);
  GString *text = g_string_new(NULL);
  g_string_printf(text, "%s : %s", node->op, node->dtype);
  const Dialect *dialect = dialect_of(trace);
  const char *summary = dialect->op_summary != NULL ? dialect->op_summary(node->op) : NULL;
  if (summary != NULL)
    g_string_append_printf(text, "\n%s", summary);
  if (node->arg != NULL) {
    gboolean is_long = g_utf8_strlen(node->arg, -1) > TOOLTIP_ARG_CHARACTERS;
    g_autofree char *arg = g_utf8_substring(node->arg, 0, is_long ? TOOLTIP_ARG_CHARACTERS : -1);
    g_string_append_printf(text, "\n%s%s", arg, is_long ? "…" : "");
  }
  g_autofree char *infix = trace_infix(trace, id, TOOLTIP_INFIX_COLUMNS);
  if (node->n_src > 0)
    g_string_append_printf(text, "\n\n%s", infix);
  return g_string_free(text, FALSE);
}

/* Scenes */

static void stop_waiting(UopvizGraphView *self) {
  g_clear_handle_id(&self->lateness_timer, g_source_remove);
  self->is_late = FALSE;
  update_status(self);
  show_selection(self);
}

static void on_shot_ready(const Shot *shot, gpointer data) {
  UopvizGraphView *self = data;
  UopvizSceneView *base = &self->base;
  gboolean lost_selection =
      self->interest.selection != TRACE_NONE && shot->interest.selection == TRACE_NONE;
  interest_assign(&self->interest, &shot->interest);
  base->selection = self->interest.selection;
  base->has_minimap = shot->key.whole;
  if (shot->scene != base->scene) {
    scene_view_show(base, shot->scene, self->anchor, self->aim == AIM_AT_CHANGE);
    if (self->aim == AIM_AT_SELECTION)
      scene_view_reveal_selection(base);
  }
  self->shown = shot->key;
  self->aim = AIM_NOWHERE;
  self->anchor = TRACE_NONE;
  self->owes_painted = TRUE;
  stop_waiting(self);
  /* The shots of earlier steps still have it. */
  if (lost_selection)
    loader_revise(self->loader, &self->interest, base->scene);
}

static gboolean on_late(gpointer data) {
  UopvizGraphView *self = data;
  self->lateness_timer = 0;
  self->is_late = TRUE;
  update_status(self);
  return G_SOURCE_REMOVE;
}

/* A view that is out of sight does no work until it is mapped. */
static void request(UopvizGraphView *self) {
  if (self->loader == NULL)
    return;
  update_status(self);
  if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;
  if (!self->is_late && self->lateness_timer == 0)
    self->lateness_timer = g_timeout_add(LATE_MS, on_late, self);
  loader_request(self->loader, self->wanted, &self->interest, self->notes);
}

static void request_afresh(UopvizGraphView *self) {
  if (self->loader != NULL)
    loader_forget(self->loader);
  request(self);
}

static void set_trace(UopvizGraphView *self, TraceCache *cache) {
  g_clear_pointer(&self->loader, loader_close);
  g_clear_pointer(&self->trace, trace_unref);
  g_clear_pointer(&self->notes, g_hash_table_unref);
  scene_view_clear(&self->base);
  g_array_set_size(self->interest.openings, 0);
  self->interest.selection = TRACE_NONE;
  self->interest.step = 0;
  self->base.chosen_scale = 0;
  stop_waiting(self);
  if (cache == NULL)
    return;
  self->trace = trace_ref(cache->trace);
  self->loader = loader_new(cache, worker_new_for_role("layout"), on_shot_ready, self);
}

void uopviz_graph_view_show(UopvizGraphView *self, TraceCache *cache, ShotKey key) {
  const Trace *trace = cache != NULL ? cache->trace : NULL;
  if (trace == self->trace && shot_keys_equal(key, self->wanted))
    return;
  if (trace != self->trace)
    set_trace(self, cache);
  self->wanted = key;
  self->aim = AIM_AT_CHANGE;
  self->anchor = TRACE_NONE;
  request(self);
}

static void copy_note(gpointer node, gpointer text, gpointer notes) {
  g_hash_table_insert(notes, node, g_strdup(text));
}

void uopviz_graph_view_set_notes(UopvizGraphView *self, GHashTable *notes) {
  if (notes == NULL && self->notes == NULL)
    return;
  g_clear_pointer(&self->notes, g_hash_table_unref);
  /* Another thread reads them. */
  if (notes != NULL) {
    self->notes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_hash_table_foreach(notes, copy_note, self->notes);
  }
  request_afresh(self);
}

/* The selection, and opening */

static void set_selection(UopvizGraphView *self, TraceId node) {
  guint32 step = moment_step(self->trace, self->wanted.step, self->wanted.moment);
  if (step != self->interest.step)
    g_array_set_size(self->interest.openings, 0);
  self->interest.step = step;
  self->interest.selection = node;
  show_selection(self);
}

/* The picture stays as it is, but those of other steps will have to include the selection. */
static void select_in_place(UopvizGraphView *self, TraceId node) {
  set_selection(self, node);
  if (self->lateness_timer != 0 || self->is_late)
    request_afresh(self);
  else
    loader_revise(self->loader, &self->interest, self->base.scene);
}

static void pick(UopvizSceneView *base, TraceId node) {
  if (node != base->selection)
    select_in_place(UOPVIZ_GRAPH_VIEW(base), node);
  g_signal_emit(base, signals[NODE_SELECTED], 0, node);
}

void uopviz_graph_view_select(UopvizGraphView *self, TraceId node) {
  if (self->trace == NULL)
    return;
  if (scene_view_is_current(&self->base) && gtk_widget_get_mapped(GTK_WIDGET(self)) &&
      (node == TRACE_NONE || scene_find_box(self->base.scene, node) != NO_INDEX)) {
    select_in_place(self, node);
    scene_view_reveal_selection(&self->base);
    return;
  }
  set_selection(self, node);
  if (node != TRACE_NONE)
    self->aim = AIM_AT_SELECTION;
  request_afresh(self);
}

/* The first row of each thing that the box has folded away. */
static gboolean is_folded(const Box *box, const Row *row) {
  return row_is_stub(row) ||
         (row->kind == ROW_OPERAND && (row == box->rows || row[-1].node != row->node));
}

static void open_box(UopvizSceneView *base, const Box *box, const Row *chosen) {
  UopvizGraphView *self = UOPVIZ_GRAPH_VIEW(base);
  guint earlier = self->interest.openings->len;
  for (const Row *row = box->rows; row < box->rows + box->n_rows; row++) {
    Opening opening = opening_of_row(row);
    if (chosen != NULL ? row == chosen : is_folded(box, row))
      g_array_append_val(self->interest.openings, opening);
  }
  if (self->interest.openings->len == earlier)
    return;
  self->anchor = box->node;
  request_afresh(self);
}

static void fold_back(UopvizSceneView *base) {
  UopvizGraphView *self = UOPVIZ_GRAPH_VIEW(base);
  g_array_set_size(self->interest.openings, 0);
  self->aim = AIM_AT_CHANGE;
  request_afresh(self);
}

static void show_menu(UopvizSceneView *base, TraceId node, Point at) {
  g_signal_emit(base, signals[NODE_MENU], 0, node, at.x, at.y);
}

/* The widget */

static void on_after_paint(UopvizGraphView *self, GdkFrameClock *clock) {
  g_clear_signal_handler(&self->after_paint, clock);
  if (scene_view_is_current(&self->base))
    g_signal_emit(self, signals[PAINTED], 0);
}

static void snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  UopvizGraphView *self = UOPVIZ_GRAPH_VIEW(widget);
  GTK_WIDGET_CLASS(uopviz_graph_view_parent_class)->snapshot(widget, snapshot);
  if (self->owes_painted && self->after_paint == 0)
    self->after_paint = g_signal_connect_swapped(gtk_widget_get_frame_clock(widget), "after-paint",
                                                 G_CALLBACK(on_after_paint), self);
  self->owes_painted = FALSE;
}

static void map(GtkWidget *widget) {
  UopvizGraphView *self = UOPVIZ_GRAPH_VIEW(widget);
  GTK_WIDGET_CLASS(uopviz_graph_view_parent_class)->map(widget);
  if (!scene_view_is_current(&self->base))
    scene_view_clear(&self->base);
  request(self);
}

static void unrealize(GtkWidget *widget) {
  UopvizGraphView *self = UOPVIZ_GRAPH_VIEW(widget);
  g_clear_signal_handler(&self->after_paint, gtk_widget_get_frame_clock(widget));
  GTK_WIDGET_CLASS(uopviz_graph_view_parent_class)->unrealize(widget);
}

static void dispose(GObject *object) {
  UopvizGraphView *self = UOPVIZ_GRAPH_VIEW(object);
  if (self->trace != NULL)
    set_trace(self, NULL);
  G_OBJECT_CLASS(uopviz_graph_view_parent_class)->dispose(object);
}

static void finalize(GObject *object) {
  g_array_unref(UOPVIZ_GRAPH_VIEW(object)->interest.openings);
  G_OBJECT_CLASS(uopviz_graph_view_parent_class)->finalize(object);
}

static void uopviz_graph_view_class_init(UopvizGraphViewClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  G_OBJECT_CLASS(class)->finalize = finalize;
  widget->snapshot = snapshot;
  widget->map = map;
  widget->unrealize = unrealize;
  class->parent_class.pick = pick;
  class->parent_class.open = open_box;
  class->parent_class.fold_back = fold_back;
  class->parent_class.describe = describe;
  class->parent_class.show_menu = show_menu;
  GType type = G_TYPE_FROM_CLASS(class);
  signals[NODE_SELECTED] = g_signal_new("node-selected", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                        NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
  signals[NODE_MENU] = g_signal_new("node-menu", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                    G_TYPE_NONE, 3, G_TYPE_UINT, G_TYPE_DOUBLE, G_TYPE_DOUBLE);
  signals[PAINTED] =
      g_signal_new("painted", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void uopviz_graph_view_init(UopvizGraphView *self) {
  self->interest = (Interest){0, TRACE_NONE, g_array_new(FALSE, FALSE, sizeof(Opening))};
  self->anchor = TRACE_NONE;
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, "Graph", -1);
}
