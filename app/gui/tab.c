#include "app/gui/tab.h"

#include "app/gui/imported_trace.h"
#include "app/gui/model/markdown.h"
#include "app/gui/tools/tool.h"
#include "app/gui/widgets/label.h"
#include "app/gui/widgets/progress.h"

struct _UopvizTab {
  UopvizPane parent;
  UopvizLoader *loader;
  UopvizSaver *saver;
  GtkStack *pages, *views, *tool_pages;
  GtkLabel *failure;
  GtkPaned *inspector_paned, *sidebar_paned, *tools_paned;
  GtkWidget *sidebar, *side_graph, *tools;
  UopvizProgress *progress;
  gboolean had_content;
};

G_DEFINE_FINAL_TYPE(UopvizTab, uopviz_tab, UOPVIZ_TYPE_PANE)

static GSettings *settings_of(UopvizTab *self) {
  return uopviz_state_settings(uopviz_pane_state(self));
}

/* Layout */

static void place_side_graph(UopvizTab *self) {
  if (uopviz_pane_state(self) == NULL)
    return;
  const char *view = gtk_stack_get_visible_child_name(self->views);
  gboolean has_graph = g_strcmp0(view, "graph") == 0 || g_strcmp0(view, "compare") == 0;
  gtk_widget_set_visible(self->side_graph,
                         !has_graph && g_settings_get_boolean(settings_of(self), "split"));
}

/* A paned measures from the top, but it is the lower panel's height that should stay. */
static void on_tools_shown(UopvizTab *self) {
  int height = gtk_widget_get_height(GTK_WIDGET(self->tools_paned));
  int wanted = g_settings_get_int(settings_of(self), "tools-height");
  if (height > 0)
    gtk_paned_set_position(self->tools_paned, MAX(height - wanted - 1, height / 3));
}

static void on_tools_hidden(UopvizTab *self) {
  int height = gtk_widget_get_height(self->tools);
  if (height > 0)
    g_settings_set_int(settings_of(self), "tools-height", height);
}

static void bind_layout(UopvizTab *self, GSettings *settings) {
  g_settings_bind(settings, "sidebar-width", self->sidebar_paned, "position",
                  G_SETTINGS_BIND_DEFAULT);
  g_settings_bind(settings, "inspector-width", self->inspector_paned, "position",
                  G_SETTINGS_BIND_DEFAULT);
  g_settings_bind(settings, "show-sidebar", self->sidebar, "visible", G_SETTINGS_BIND_DEFAULT);
}

/* Actions */

static void show_view(GSimpleAction *action, GVariant *name, gpointer data) {
  UopvizTab *self = data;
  gtk_stack_set_visible_child_name(self->views, g_variant_get_string(name, NULL));
}

static void toggle_tools(GSimpleAction *action, GVariant *unused, gpointer data) {
  UopvizTab *self = data;
  gtk_widget_set_visible(self->tools, !gtk_widget_get_visible(self->tools));
}

static void copy_markdown(GSimpleAction *action, GVariant *unused, gpointer data) {
  UopvizTab *self = data;
  UopvizState *state = uopviz_pane_state(self);
  g_autofree char *text = markdown_of_step(uopviz_state_trace(state), uopviz_state_step(state),
                                           uopviz_loader_name(self->loader));
  gdk_clipboard_set_text(gtk_widget_get_clipboard(data), text);
  uopviz_state_toast(state, "Step copied as Markdown");
}

static void on_cancelled(UopvizTab *self) {
  uopviz_state_set_problem(uopviz_pane_state(self), "Loading was cancelled.");
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  UopvizTab *self = UOPVIZ_TAB(pane);
  if (changes & CHANGED_SETTINGS)
    place_side_graph(self);
  if (!(changes & CHANGED_PROBLEM))
    return;
  gboolean has_content = uopviz_state_document(state) != NULL || uopviz_state_draft(state) != NULL;
  const char *problem = uopviz_state_problem(state);
  label_show(self->failure, problem);
  gtk_stack_set_visible_child_name(self->pages, has_content       ? "content"
                                                : problem != NULL ? "failure"
                                                                  : "loading");
  if (has_content && gtk_widget_get_focus_child(GTK_WIDGET(self)) == NULL && !self->had_content)
    gtk_widget_child_focus(GTK_WIDGET(self->views), GTK_DIR_TAB_FORWARD);
  self->had_content = has_content;
  uopviz_state_enable_action(state, "copy-markdown", uopviz_state_document(state) != NULL);
}

static void attach(UopvizPane *pane, UopvizState *state) {
  static const GActionEntry actions[] = {
      {"view", show_view, "s"}, {"tools", toggle_tools}, {"copy-markdown", copy_markdown}};
  UopvizTab *self = UOPVIZ_TAB(pane);
  uopviz_pane_add_actions(self, actions, G_N_ELEMENTS(actions));
  imported_trace_add_actions(self);
  bind_layout(self, uopviz_state_settings(state));
  uopviz_saver_set_loader(self->saver, self->loader);
  uopviz_progress_watch(self->progress, uopviz_loader_job(self->loader), "Loading");
}

UopvizTab *uopviz_tab_new(UopvizState *state, UopvizLoader *loader) {
  UopvizTab *self = g_object_new(uopviz_tab_get_type(), NULL);
  self->loader = loader;
  gtk_widget_insert_action_group(GTK_WIDGET(self), "tab",
                                 G_ACTION_GROUP(uopviz_state_actions(state)));
  uopviz_pane_attach_all(GTK_WIDGET(self), state);
  widget_prepare_controls(GTK_WIDGET(self));
  return self;
}

UopvizLoader *uopviz_tab_loader(UopvizTab *self) {
  return self->loader;
}

UopvizSaver *uopviz_tab_saver(UopvizTab *self) {
  return self->saver;
}

static void dispose(GObject *object) {
  UopvizTab *self = UOPVIZ_TAB(object);
  if (self->loader != NULL)
    g_signal_handlers_disconnect_by_data(self->views, self);
  g_clear_object(&self->loader);
  G_OBJECT_CLASS(uopviz_tab_parent_class)->dispose(object);
}

static void uopviz_tab_class_init(UopvizTabClass *class) {
  G_OBJECT_CLASS(class)->dispose = dispose;
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  UOPVIZ_PANE_CLASS(class)->update = update;
  TEMPLATE(class, UopvizTab, "tab", CHILD(saver), CHILD(pages), CHILD(views), CHILD(tool_pages),
           CHILD(failure), CHILD(inspector_paned), CHILD(sidebar_paned), CHILD(tools_paned),
           CHILD(sidebar), CHILD(side_graph), CHILD(tools), CHILD(progress),
           HANDLER(place_side_graph), HANDLER(on_tools_shown), HANDLER(on_tools_hidden),
           HANDLER(on_cancelled));
}

static void uopviz_tab_init(UopvizTab *self) {
  static const struct {
    const char *title;
    GType (*type)(void);
  } tools[] = {
      {"Run", uopviz_run_tool_get_type},         {"Back Ends", uopviz_backends_tool_get_type},
      {"Tune", uopviz_tune_tool_get_type},       {"Bisect", uopviz_bisect_tool_get_type},
      {"Why Not", uopviz_why_not_tool_get_type}, {"Prove", uopviz_prove_tool_get_type},
      {"Reduce", uopviz_reduce_tool_get_type},   {"Diff", uopviz_diff_tool_get_type},
      {"Stats", uopviz_stats_tool_get_type}};
  gtk_widget_init_template(GTK_WIDGET(self));
  for (guint i = 0; i < G_N_ELEMENTS(tools); i++)
    gtk_stack_add_titled(self->tool_pages, g_object_new(tools[i].type(), NULL), NULL,
                         tools[i].title);
  /* Mirrored, so that its position is the width of the inspector on the right. */
  gtk_widget_set_direction(GTK_WIDGET(self->inspector_paned), GTK_TEXT_DIR_RTL);
}
