/* Where the user steps: the list of passes, the views of the place, the inspector and the tools. */
#include "app/gui/levels/levels.h"
#include "app/gui/panes/panes.h"
#include "app/gui/tools/options_tool.h"
#include "app/gui/tools/tool.h"

struct _UopvizRewritesLevel {
  UopvizPane parent;
  GtkStack *views, *places, *tool_pages;
  GtkPaned *inspector_paned, *sidebar_paned, *tools_paned;
  GtkWidget *sidebar, *side_graph, *tools, *rule_pane, *pass_pane, *input_pane, *node_pane;
};

G_DEFINE_FINAL_TYPE(UopvizRewritesLevel, uopviz_rewrites_level, UOPVIZ_TYPE_PANE)

static GSettings *settings_of(UopvizRewritesLevel *self) {
  return uopviz_state_settings(uopviz_pane_state(self));
}

/* Layout */

static void place_side_graph(UopvizRewritesLevel *self) {
  if (uopviz_pane_state(self) == NULL)
    return;
  const char *view = gtk_stack_get_visible_child_name(self->views);
  gboolean has_graph = g_strcmp0(view, "graph") == 0 || g_strcmp0(view, "compare") == 0;
  gtk_widget_set_visible(self->side_graph,
                         !has_graph && g_settings_get_boolean(settings_of(self), "split"));
}

/* A paned measures from the top, but it is the lower panel's height that should stay. This
 * level may not have been on view yet, so its room is that of the stack around it. */
static void on_tools_shown(UopvizRewritesLevel *self) {
  int height = gtk_widget_get_height(gtk_widget_get_parent(GTK_WIDGET(self)));
  int wanted = g_settings_get_int(settings_of(self), "tools-height");
  if (height > 0)
    gtk_paned_set_position(self->tools_paned, MAX(height - wanted - 1, height / 3));
}

static void on_tools_hidden(UopvizRewritesLevel *self) {
  int height = gtk_widget_get_height(self->tools);
  if (height > 0)
    g_settings_set_int(settings_of(self), "tools-height", height);
}

static void bind_layout(UopvizRewritesLevel *self, GSettings *settings) {
  g_settings_bind(settings, "sidebar-width", self->sidebar_paned, "position",
                  G_SETTINGS_BIND_DEFAULT);
  g_settings_bind(settings, "inspector-width", self->inspector_paned, "position",
                  G_SETTINGS_BIND_DEFAULT);
  g_settings_bind(settings, "show-sidebar", self->sidebar, "visible", G_SETTINGS_BIND_DEFAULT);
}

/* Actions */

static void show_view(GSimpleAction *action, GVariant *name, gpointer data) {
  UopvizRewritesLevel *self = data;
  gtk_stack_set_visible_child_name(self->views, g_variant_get_string(name, NULL));
  uopviz_pane_present(self);
}

static void toggle_tools(GSimpleAction *action, GVariant *unused, gpointer data) {
  UopvizRewritesLevel *self = data;
  gtk_widget_set_visible(self->tools, !gtk_widget_get_mapped(self->tools));
  uopviz_pane_present(self);
}

static GtkWidget *inspector_for(UopvizRewritesLevel *self, UopvizState *state) {
  if (uopviz_state_node(state) != TRACE_NONE)
    return self->node_pane;
  if (uopviz_state_shows_pass(state))
    return self->pass_pane;
  return uopviz_state_step(state) > 0 ? self->rule_pane : self->input_pane;
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  UopvizRewritesLevel *self = UOPVIZ_REWRITES_LEVEL(pane);
  if (changes & CHANGED_SETTINGS)
    place_side_graph(self);
  gtk_stack_set_visible_child(self->places, inspector_for(self, state));
}

static void attach(UopvizPane *pane, UopvizState *state) {
  static const GActionEntry actions[] = {{"view", show_view, "s"}, {"tools", toggle_tools}};
  uopviz_pane_add_actions(pane, actions, G_N_ELEMENTS(actions));
  bind_layout(UOPVIZ_REWRITES_LEVEL(pane), uopviz_state_settings(state));
  g_signal_connect_object(state, "visited", G_CALLBACK(uopviz_pane_present), pane,
                          G_CONNECT_SWAPPED);
}

/* The keys go to the view, and not to the first control. */
static gboolean grab_focus(GtkWidget *widget) {
  return gtk_widget_child_focus(GTK_WIDGET(UOPVIZ_REWRITES_LEVEL(widget)->views),
                                GTK_DIR_TAB_FORWARD);
}

static void dispose(GObject *object) {
  UopvizRewritesLevel *self = UOPVIZ_REWRITES_LEVEL(object);
  if (self->views != NULL)
    g_signal_handlers_disconnect_by_data(g_steal_pointer(&self->views), self);
  G_OBJECT_CLASS(uopviz_rewrites_level_parent_class)->dispose(object);
}

static void uopviz_rewrites_level_class_init(UopvizRewritesLevelClass *class) {
  G_OBJECT_CLASS(class)->dispose = dispose;
  GTK_WIDGET_CLASS(class)->grab_focus = grab_focus;
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  UOPVIZ_PANE_CLASS(class)->update = update;
  g_type_ensure(uopviz_loops_pane_get_type());
  TEMPLATE(class, UopvizRewritesLevel, "rewrites-level", CHILD(views), CHILD(places),
           CHILD(tool_pages), CHILD(inspector_paned), CHILD(sidebar_paned), CHILD(tools_paned),
           CHILD(sidebar), CHILD(side_graph), CHILD(tools), CHILD(rule_pane), CHILD(pass_pane),
           CHILD(input_pane), CHILD(node_pane), HANDLER(place_side_graph), HANDLER(on_tools_shown),
           HANDLER(on_tools_hidden));
}

static void uopviz_rewrites_level_init(UopvizRewritesLevel *self) {
  static const struct {
    const char *title;
    GType (*type)(void);
  } tools[] = {{"Run", uopviz_run_tool_get_type},
               {"Options", uopviz_options_tool_get_type},
               {"Back Ends", uopviz_backends_tool_get_type},
               {"Tune", uopviz_tune_tool_get_type},
               {"Bisect", uopviz_bisect_tool_get_type},
               {"Why Not", uopviz_why_not_tool_get_type},
               {"Prove", uopviz_prove_tool_get_type},
               {"Reduce", uopviz_reduce_tool_get_type},
               {"Diff", uopviz_diff_tool_get_type},
               {"Stats", uopviz_stats_tool_get_type}};
  gtk_widget_init_template(GTK_WIDGET(self));
  for (guint i = 0; i < G_N_ELEMENTS(tools); i++)
    gtk_stack_add_titled(self->tool_pages, g_object_new(tools[i].type(), NULL), NULL,
                         tools[i].title);
  /* Mirrored, so that its position is the width of the inspector on the right. */
  gtk_widget_set_direction(GTK_WIDGET(self->inspector_paned), GTK_TEXT_DIR_RTL);
}
