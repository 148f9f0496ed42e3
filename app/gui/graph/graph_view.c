#include <adwaita.h>
#include <math.h>

#include "app/gui/graph/frame_memory.h"
#include "app/gui/graph/private.h"
#include "core/debug/dialects.h"

/* A scene that takes longer than this is announced, and the earlier one is veiled. Any sooner, and
 * stepping would flicker. */
enum { LATE_MS = 50 };
enum { MAX_ANIMATED_BOXES = 600, NOTICE_MARGIN = 8 };

enum { NODE_SELECTED, NODE_MENU, PAINTED, N_SIGNALS };
static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE(UopvizGraphView, uopviz_graph_view, GTK_TYPE_WIDGET)

static void redraw(UopvizGraphView *self) {
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

gboolean graph_view_is_current(UopvizGraphView *self) {
  return self->scene != NULL && self->shown.step == self->wanted.step &&
         self->shown.moment == self->wanted.moment;
}

/* Words */

static void update_notice(UopvizGraphView *self) {
  g_autofree char *waiting = g_strdup_printf(
      self->wanted.whole ? "Laying out the whole graph at step %u…" : "Drawing step %u…",
      self->wanted.step);
  const char *text = self->is_late ? waiting : self->scene != NULL ? self->scene->notice : NULL;
  if (text != NULL)
    gtk_label_set_text(self->notice, text);
  gtk_widget_set_visible(GTK_WIDGET(self->notice), text != NULL);
}

static void update_description(UopvizGraphView *self) {
  g_autoptr(GString) text = g_string_new(NULL);
  if (self->scene != NULL && self->scene->n_boxes > 0) {
    TraceId selection = self->interest.selection;
    TraceId node =
        selection != TRACE_NONE ? selection : self->scene->boxes[self->scene->focus].node;
    g_autofree char *infix = trace_infix(self->trace, node, 80);
    g_string_printf(text, "Step %u, %u nodes. %s: %s %s", self->shown.step, self->scene->n_nodes,
                    selection != TRACE_NONE ? "Selected" : "Centred on",
                    trace_node(self->trace, node)->op, infix);
  }
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                 text->str, -1);
}

/* Animation */

static void end_transition(UopvizGraphView *self) {
  if (self->ticker != 0)
    gtk_widget_remove_tick_callback(GTK_WIDGET(self), self->ticker);
  self->ticker = 0;
  g_clear_pointer(&self->transition, transition_free);
}

/* Quick at first, and under way from the first frame. */
static gboolean on_tick(GtkWidget *widget, GdkFrameClock *clock, gpointer unused) {
  UopvizGraphView *self = UOPVIZ_GRAPH_VIEW(widget);
  gdouble time = 0.1 + (gdouble)(g_get_monotonic_time() - self->arrival) / TRANSITION_US;
  self->progress = 1 - pow(1 - MIN(time, 1), 3);
  redraw(self);
  if (time < 1)
    return G_SOURCE_CONTINUE;
  self->ticker = 0;
  end_transition(self);
  return G_SOURCE_REMOVE;
}

static void animate(UopvizGraphView *self, Transition *transition) {
  self->transition = transition;
  self->progress = 0;
  self->ticker = gtk_widget_add_tick_callback(GTK_WIDGET(self), on_tick, NULL, NULL);
}

/* Scenes */

static void reveal_selection(UopvizGraphView *self) {
  const Scene *scene = self->scene;
  guint box = scene_find_box(scene, self->interest.selection);
  if (box != NO_INDEX)
    self->camera = camera_revealing(self->camera, scene->boxes[box].rect, self->viewport);
}

/* Steps that come faster than they could glide are shown at once, each as a clean picture. */
static void turn_from(UopvizGraphView *self, const Scene *earlier) {
  Framing framing = {self->camera, self->viewport,
                     self->anchor != TRACE_NONE ? self->anchor : self->interest.selection,
                     self->aim == AIM_AT_CHANGE};
  g_autoptr(Transition) transition = transition_new(earlier, self->scene, &framing);
  gint64 now = g_get_monotonic_time();
  gboolean is_hurried = now - self->arrival < TRANSITION_US;
  self->arrival = now;
  self->camera = transition->camera;
  self->median_move = transition->median_move;
  if (!is_hurried && transition->median_move >= 0 && self->scene->n_boxes <= MAX_ANIMATED_BOXES &&
      adw_get_enable_animations(GTK_WIDGET(self)))
    animate(self, g_steal_pointer(&transition));
}

static void drop_scene(UopvizGraphView *self) {
  end_transition(self);
  g_clear_pointer(&self->scene, scene_unref);
  g_clear_pointer(&self->minimap, cairo_surface_destroy);
  self->hovered_row = NULL;
}

static void stop_waiting(UopvizGraphView *self) {
  g_clear_handle_id(&self->lateness_timer, g_source_remove);
  self->is_late = FALSE;
  update_notice(self);
  update_description(self);
  redraw(self);
}

static void adopt_scene(UopvizGraphView *self, Scene *scene) {
  g_autoptr(Scene) earlier = g_steal_pointer(&self->scene);
  drop_scene(self);
  self->scene = scene_ref(scene);
  self->median_move = -1;
  if (earlier != NULL)
    turn_from(self, earlier);
  else
    self->camera = camera_opening(scene, self->camera.scale, self->viewport);
  if (self->aim == AIM_AT_SELECTION)
    reveal_selection(self);
  self->is_camera_free = earlier != NULL && self->aim != AIM_AT_CHANGE;
}

static void on_shot_ready(const Shot *shot, gpointer data) {
  UopvizGraphView *self = data;
  gboolean lost_selection =
      self->interest.selection != TRACE_NONE && shot->interest.selection == TRACE_NONE;
  interest_assign(&self->interest, &shot->interest);
  if (shot->scene != self->scene)
    adopt_scene(self, shot->scene);
  self->shown = shot->key;
  self->aim = AIM_NOWHERE;
  self->anchor = TRACE_NONE;
  self->owes_painted = TRUE;
  stop_waiting(self);
  /* The shots of earlier steps still have it. */
  if (lost_selection)
    loader_revise(self->loader, &self->interest, self->scene);
}

static gboolean on_late(gpointer data) {
  UopvizGraphView *self = data;
  self->lateness_timer = 0;
  self->is_late = TRUE;
  update_notice(self);
  redraw(self);
  return G_SOURCE_REMOVE;
}

/* A view that is out of sight does no work until it is mapped. */
static void request(UopvizGraphView *self) {
  if (self->loader == NULL || !gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;
  if (self->is_late)
    update_notice(self);
  else if (self->lateness_timer == 0)
    self->lateness_timer = g_timeout_add(LATE_MS, on_late, self);
  loader_request(self->loader, self->wanted, &self->interest, self->notes);
}

static void request_afresh(UopvizGraphView *self) {
  if (self->loader != NULL)
    loader_forget(self->loader);
  request(self);
}

static void want(UopvizGraphView *self, ShotKey key) {
  if (shot_keys_equal(key, self->wanted))
    return;
  self->wanted = key;
  self->aim = AIM_AT_CHANGE;
  self->anchor = TRACE_NONE;
  request(self);
  if (self->is_late)
    redraw(self);
}

void uopviz_graph_view_set_trace(UopvizGraphView *self, Trace *trace) {
  if (trace == self->trace)
    return;
  g_clear_pointer(&self->loader, loader_close);
  g_clear_pointer(&self->trace, trace_unref);
  g_clear_pointer(&self->notes, g_hash_table_unref);
  drop_scene(self);
  g_array_set_size(self->interest.openings, 0);
  self->interest.selection = TRACE_NONE;
  self->interest.step = 0;
  self->camera.scale = graph_view_natural_scale(self);

  stop_waiting(self);
  if (trace == NULL)
    return;
  self->trace = trace_ref(trace);
  self->loader = loader_new(trace, worker_new_for_role("layout"), on_shot_ready, self);
  self->wanted.step = MIN(self->wanted.step, trace_n_steps(trace));
  request(self);
}

void uopviz_graph_view_show_step(UopvizGraphView *self, guint32 step) {
  step = self->trace != NULL ? MIN(step, trace_n_steps(self->trace)) : step;
  want(self, (ShotKey){step, self->wanted.moment, self->wanted.whole});
}

void uopviz_graph_view_set_moment(UopvizGraphView *self, GraphMoment moment) {
  static const Moment MOMENTS[] = {[GRAPH_AFTER_STEP] = MOMENT_AFTER_STEP,
                                   [GRAPH_BEFORE_STEP] = MOMENT_BEFORE_STEP,
                                   [GRAPH_AFTER_PASS] = MOMENT_AFTER_PASS,
                                   [GRAPH_BEFORE_PASS] = MOMENT_BEFORE_PASS};
  want(self, (ShotKey){self->wanted.step, MOMENTS[moment], self->wanted.whole});
}

void uopviz_graph_view_set_whole(UopvizGraphView *self, gboolean whole) {
  want(self, (ShotKey){self->wanted.step, self->wanted.moment, whole != FALSE});
}

void uopviz_graph_view_set_legend(UopvizGraphView *self, gboolean shown) {
  self->shows_legend = shown;
  gtk_widget_queue_allocate(GTK_WIDGET(self));
  redraw(self);
}

void uopviz_graph_view_set_covered(UopvizGraphView *self, int pixels) {
  self->covered = pixels;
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

/* `node` is in the graph at `step`. */
static void set_selection(UopvizGraphView *self, TraceId node, guint32 step) {
  if (step != self->interest.step)
    g_array_set_size(self->interest.openings, 0);
  self->interest.step = step;
  self->interest.selection = node;
  update_description(self);
  redraw(self);
}

/* The picture stays as it is, but those of other steps will have to include the selection. */
static void select_in_place(UopvizGraphView *self, TraceId node) {
  set_selection(self, node, moment_step(self->trace, self->wanted.step, self->wanted.moment));
  if (self->lateness_timer != 0 || self->is_late)
    request_afresh(self);
  else
    loader_revise(self->loader, &self->interest, self->scene);
}

void graph_view_pick(UopvizGraphView *self, TraceId node) {
  if (node != self->interest.selection)
    select_in_place(self, node);
  g_signal_emit(self, signals[NODE_SELECTED], 0, node);
}

void uopviz_graph_view_select(UopvizGraphView *self, TraceId node) {
  if (self->trace == NULL)
    return;
  if (graph_view_is_current(self) && gtk_widget_get_mapped(GTK_WIDGET(self)) &&
      (node == TRACE_NONE || scene_find_box(self->scene, node) != NO_INDEX)) {
    select_in_place(self, node);
    reveal_selection(self);
    return;
  }
  set_selection(self, node, self->wanted.step);
  if (node != TRACE_NONE)
    self->aim = AIM_AT_SELECTION;
  request_afresh(self);
}

TraceId uopviz_graph_view_get_selection(UopvizGraphView *self) {
  return self->interest.selection;
}

void graph_view_open(UopvizGraphView *self, const Opening *openings, guint count, TraceId anchor) {
  g_array_append_vals(self->interest.openings, openings, count);
  self->anchor = anchor;
  request_afresh(self);
}

void graph_view_fold_back(UopvizGraphView *self) {
  g_array_set_size(self->interest.openings, 0);
  self->aim = AIM_AT_CHANGE;
  request_afresh(self);
}

/* The widget */

static void on_after_paint(UopvizGraphView *self, GdkFrameClock *clock) {
  g_clear_signal_handler(&self->after_paint, clock);
  if (graph_view_is_current(self))
    g_signal_emit(self, signals[PAINTED], 0);
}

static void snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  UopvizGraphView *self = UOPVIZ_GRAPH_VIEW(widget);
  frame_memory_keep(widget);
  graph_view_snapshot(self, snapshot);
  gtk_widget_snapshot_child(widget, GTK_WIDGET(self->notice), snapshot);
  if (self->owes_painted && self->after_paint == 0)
    self->after_paint = g_signal_connect_swapped(gtk_widget_get_frame_clock(widget), "after-paint",
                                                 G_CALLBACK(on_after_paint), self);
  self->owes_painted = FALSE;
}

static void allocate_notice(GtkWidget *notice, int room, int top) {
  int least = 0, width = 0, height = 0;
  gtk_widget_measure(notice, GTK_ORIENTATION_HORIZONTAL, -1, &least, &width, NULL, NULL);
  width = MAX(least, MIN(width, room - 2 * NOTICE_MARGIN));
  gtk_widget_measure(notice, GTK_ORIENTATION_VERTICAL, width, NULL, &height, NULL, NULL);
  gtk_widget_size_allocate(
      notice, &(GtkAllocation){(room - width) / 2, top + NOTICE_MARGIN, width, height}, -1);
}

static void size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  UopvizGraphView *self = UOPVIZ_GRAPH_VIEW(widget);
  int top = (int)graph_view_legend_height(self, width);
  int beside_minimap = width - (self->shown.whole ? graph_view_minimap_room(width) : 0);
  if (gtk_widget_get_visible(GTK_WIDGET(self->notice)))
    allocate_notice(GTK_WIDGET(self->notice), beside_minimap, top);
  Rect viewport = {0, top, width, MAX(1, height - top - MIN(self->covered, height / 3))};
  if (viewport.width == self->viewport.width && viewport.height == self->viewport.height)
    return;
  Point centre = camera_to_scene(self->camera, rect_centre(self->viewport));
  gboolean is_zoomed = self->camera.scale != graph_view_natural_scale(self);
  self->viewport = viewport;
  gdouble scale = is_zoomed ? self->camera.scale : graph_view_natural_scale(self);
  g_clear_pointer(&self->minimap, cairo_surface_destroy);
  self->camera = self->scene != NULL && !self->is_camera_free
                     ? camera_opening(self->scene, scale, viewport)
                     : camera_centred(centre, scale, viewport);
}

static void map(GtkWidget *widget) {
  UopvizGraphView *self = UOPVIZ_GRAPH_VIEW(widget);
  GTK_WIDGET_CLASS(uopviz_graph_view_parent_class)->map(widget);
  if (!graph_view_is_current(self))
    drop_scene(self);
  request(self);
}

static void unrealize(GtkWidget *widget) {
  UopvizGraphView *self = UOPVIZ_GRAPH_VIEW(widget);
  g_clear_signal_handler(&self->after_paint, gtk_widget_get_frame_clock(widget));
  GTK_WIDGET_CLASS(uopviz_graph_view_parent_class)->unrealize(widget);
}

static void on_appearance_changed(UopvizGraphView *self) {
  g_clear_pointer(&self->minimap, cairo_surface_destroy);
  redraw(self);
}

static void dispose(GObject *object) {
  UopvizGraphView *self = UOPVIZ_GRAPH_VIEW(object);
  uopviz_graph_view_set_trace(self, NULL);
  if (self->notice != NULL)
    gtk_widget_unparent(GTK_WIDGET(g_steal_pointer(&self->notice)));
  G_OBJECT_CLASS(uopviz_graph_view_parent_class)->dispose(object);
}

static void finalize(GObject *object) {
  UopvizGraphView *self = UOPVIZ_GRAPH_VIEW(object);
  g_array_unref(self->interest.openings);
  g_clear_pointer(&self->notes, g_hash_table_unref);
  typeface_free(self->typeface);
  g_object_unref(self->tooltip);
  G_OBJECT_CLASS(uopviz_graph_view_parent_class)->finalize(object);
}

static void uopviz_graph_view_class_init(UopvizGraphViewClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  G_OBJECT_CLASS(class)->finalize = finalize;
  widget->snapshot = snapshot;
  widget->size_allocate = size_allocate;
  widget->map = map;
  widget->unrealize = unrealize;
  widget->query_tooltip = graph_view_query_tooltip;
  gtk_widget_class_set_css_name(widget, "graphview");
  gtk_widget_class_set_accessible_role(widget, GTK_ACCESSIBLE_ROLE_IMG);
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
  self->camera.scale = graph_view_natural_scale(self);
  self->median_move = -1;
  self->typeface = typeface_new();
  self->notice = g_object_new(GTK_TYPE_LABEL, "wrap", TRUE, "visible", FALSE, "can-target", FALSE,
                              "css-classes", (const char *[]){"osd", "toolbar", NULL}, NULL);
  gtk_widget_set_parent(GTK_WIDGET(self->notice), GTK_WIDGET(self));
  g_object_set(self, "focusable", TRUE, "has-tooltip", TRUE, "overflow", GTK_OVERFLOW_HIDDEN, NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, "Graph", -1);
  g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                          G_CALLBACK(on_appearance_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect(self, "notify::scale-factor", G_CALLBACK(on_appearance_changed), NULL);
  g_signal_connect(self, "notify::has-focus", G_CALLBACK(gtk_widget_queue_draw), NULL);
  graph_view_add_controllers(self);
}
