/* The graph at the step or, if "paired", the graphs before and after it side by side. */
#include <math.h>

#include "app/gui/graph/graph_view.h"
#include "app/gui/panes/panes.h"

enum { LEAST_WIDTH = 240, LEAST_HEIGHT = 140 };

struct _UopvizGraphPane {
  UopvizPane parent;
  GtkWidget *sides, *controls, *before_side, *after_heading, *whole_pass_button, *values_button;
  UopvizGraphView *before, *after;
  GtkPopover *node_menu;
  GtkWidget *menu_opener;
  gboolean paired, shows_whole_graph, shows_whole_pass;
};

G_DEFINE_FINAL_TYPE(UopvizGraphPane, uopviz_graph_pane, UOPVIZ_TYPE_PANE)

static void on_node_selected(UopvizGraphPane *self, guint node) {
  uopviz_state_pick(uopviz_pane_state(self), node);
}

static void on_node_menu(UopvizGraphPane *self, guint node, gdouble x, gdouble y,
                         UopvizGraphView *view) {
  uopviz_state_pick(uopviz_pane_state(self), node);
  gtk_widget_translate_coordinates(GTK_WIDGET(view), GTK_WIDGET(self), x, y, &x, &y);
  gtk_popover_set_pointing_to(self->node_menu, &(GdkRectangle){(int)x, (int)y, 1, 1});
  self->menu_opener = GTK_WIDGET(view);
  gtk_popover_popup(self->node_menu);
}

static void on_node_menu_closed(UopvizGraphPane *self) {
  gtk_widget_grab_focus(self->menu_opener);
}

/* The first look at a program is at all of it, unless that would be slow to come and hard to read.
 */
static gboolean is_small_input(Trace *trace, guint32 step) {
  enum { MAX_NODES = 300 };
  if (step > 0 || trace == NULL || trace_n_passes(trace) == 0)
    return FALSE;
  g_autoptr(GArray) nodes = trace_toposort(trace, trace_pass(trace, 0)->input);
  return nodes->len <= MAX_NODES;
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  UopvizGraphPane *self = UOPVIZ_GRAPH_PANE(pane);
  GSettings *settings = uopviz_state_settings(state);
  Trace *trace = uopviz_state_trace(state);
  if (changes & CHANGED_SETTINGS) {
    self->shows_whole_graph = g_settings_get_boolean(settings, "whole-graph");
    self->shows_whole_pass = self->paired && g_settings_get_boolean(settings, "whole-pass");
    scene_view_set_legend(&self->after->base, g_settings_get_boolean(settings, "legend"));
  }
  gboolean is_pass = (self->shows_whole_pass || uopviz_state_shows_pass(state)) &&
                     uopviz_state_pass(state) != TRACE_NONE;
  ShotKey key = {{is_pass ? uopviz_state_pass(state) : uopviz_state_step(state)},
                 is_pass ? MOMENT_AFTER_PASS : MOMENT_AFTER_STEP,
                 self->shows_whole_graph ||
                     (!is_pass && is_small_input(trace, uopviz_state_step(state)))};
  uopviz_graph_view_show(self->after, uopviz_state_cache(state), key);
  key.moment = is_pass ? MOMENT_BEFORE_PASS : MOMENT_BEFORE_STEP;
  if (self->paired)
    uopviz_graph_view_show(self->before, uopviz_state_cache(state), key);
  if (changes & CHANGED_VALUES)
    uopviz_graph_view_set_notes(self->after, uopviz_state_values(state));
  TraceId node = uopviz_state_node(state);
  if ((changes & CHANGED_PICK) && self->after->base.selection != node)
    uopviz_graph_view_select(self->after, node);
}

static void fit(UopvizPane *pane) {
  UopvizGraphPane *self = UOPVIZ_GRAPH_PANE(pane);
  scene_view_fit(&self->after->base);
  if (self->paired)
    scene_view_fit(&self->before->base);
}

static void zoom(UopvizPane *pane, int steps) {
  UopvizGraphPane *self = UOPVIZ_GRAPH_PANE(pane);
  scene_view_zoom(&self->after->base, pow(SCENE_ZOOM_FACTOR, steps));
  if (self->paired)
    scene_view_zoom(&self->before->base, pow(SCENE_ZOOM_FACTOR, steps));
}

static void copy_picture(GSimpleAction *action, GVariant *unused, gpointer data) {
  UopvizGraphPane *self = data;
  g_autoptr(GdkTexture) picture =
      gtk_widget_get_mapped(data) ? scene_view_picture(&self->after->base) : NULL;
  if (picture != NULL)
    gdk_clipboard_set_texture(gtk_widget_get_clipboard(data), picture);
  uopviz_state_toast(uopviz_pane_state(self),
                     picture != NULL ? "Picture copied" : "No graph is on view");
}

/* A tab has several of these panes, and the action goes to the one on view. */
static void map(GtkWidget *widget) {
  uopviz_pane_add_actions(widget, &(GActionEntry){"copy-picture", copy_picture}, 1);
  GTK_WIDGET_CLASS(uopviz_graph_pane_parent_class)->map(widget);
}

static void measure(GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                    int *natural, int *minimum_baseline, int *natural_baseline) {
  gtk_widget_measure(adw_bin_get_child(ADW_BIN(widget)), orientation, -1, minimum, natural, NULL,
                     NULL);
  *minimum = *natural =
      MAX(*minimum, orientation == GTK_ORIENTATION_HORIZONTAL ? LEAST_WIDTH : LEAST_HEIGHT);
}

/* A narrow pane puts its two graphs one above the other. */
static void size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  UopvizGraphPane *self = UOPVIZ_GRAPH_PANE(widget);
  GtkWidget *child = adw_bin_get_child(ADW_BIN(widget));
  gtk_orientable_set_orientation(GTK_ORIENTABLE(self->sides), width < height
                                                                  ? GTK_ORIENTATION_VERTICAL
                                                                  : GTK_ORIENTATION_HORIZONTAL);
  int covered = 0;
  gtk_widget_measure(self->controls, GTK_ORIENTATION_VERTICAL, -1, &covered, NULL, NULL, NULL);
  self->after->base.covered = covered;
  gtk_widget_measure(child, GTK_ORIENTATION_HORIZONTAL, -1, NULL, NULL, NULL, NULL);
  gtk_widget_allocate(child, width, height, baseline, NULL);
  gtk_popover_present(self->node_menu);
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec) {
  UopvizGraphPane *self = UOPVIZ_GRAPH_PANE(object);
  self->paired = g_value_get_boolean(value);
  gtk_widget_set_visible(self->before_side, self->paired);
  gtk_widget_set_visible(self->after_heading, self->paired);
  gtk_widget_set_visible(self->whole_pass_button, self->paired);
  gtk_widget_set_visible(self->values_button, !self->paired);
}

static void dispose(GObject *object) {
  gtk_widget_dispose_template(GTK_WIDGET(object), uopviz_graph_pane_get_type());
  G_OBJECT_CLASS(uopviz_graph_pane_parent_class)->dispose(object);
}

static void uopviz_graph_pane_class_init(UopvizGraphPaneClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->set_property = set_property;
  G_OBJECT_CLASS(class)->dispose = dispose;
  widget->map = map;
  widget->measure = measure;
  widget->size_allocate = size_allocate;
  UOPVIZ_PANE_CLASS(class)->update = update;
  UOPVIZ_PANE_CLASS(class)->fit = fit;
  UOPVIZ_PANE_CLASS(class)->zoom = zoom;
  g_object_class_install_property(
      G_OBJECT_CLASS(class), 1,
      g_param_spec_boolean("paired", NULL, NULL, FALSE, G_PARAM_WRITABLE));
  g_type_ensure(UOPVIZ_TYPE_GRAPH_VIEW);
  TEMPLATE(class, UopvizGraphPane, "graph-pane", CHILD(sides), CHILD(controls), CHILD(before_side),
           CHILD(after_heading), CHILD(whole_pass_button), CHILD(values_button), CHILD(before),
           CHILD(after), CHILD(node_menu), HANDLER(on_node_selected), HANDLER(on_node_menu),
           HANDLER(on_node_menu_closed));
}

static void uopviz_graph_pane_init(UopvizGraphPane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_widget_set_layout_manager(GTK_WIDGET(self), NULL);
  gtk_widget_set_parent(GTK_WIDGET(self->node_menu), GTK_WIDGET(self));
}
