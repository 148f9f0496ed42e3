#include "app/gui/tab.h"

#include "app/gui/exporter.h"
#include "app/gui/imported_trace.h"
#include "app/gui/model/markdown.h"
#include "app/gui/widgets/label.h"
#include "app/gui/widgets/progress.h"

struct _UopvizTab {
  UopvizPane parent;
  UopvizLoader *loader;
  UopvizSaver *saver;
  GtkStack *pages, *levels;
  AdwStatusPage *recording_page, *failure_page;
  GtkLabel *failure;
  UopvizProgress *progress;
  gboolean had_content;
};

G_DEFINE_FINAL_TYPE(UopvizTab, uopviz_tab, UOPVIZ_TYPE_PANE)

static void copy_markdown(GSimpleAction *action, GVariant *unused, gpointer data) {
  UopvizTab *self = data;
  UopvizState *state = uopviz_pane_state(self);
  g_autofree char *text = markdown_of_step(uopviz_state_trace(state), uopviz_state_step(state),
                                           uopviz_loader_name(self->loader));
  gdk_clipboard_set_text(gtk_widget_get_clipboard(data), text);
  uopviz_state_toast(state, "Step copied as Markdown");
}

static void on_cancelled(UopvizTab *self) {
  UopvizState *state = uopviz_pane_state(self);
  const char *news = uopviz_loader_is_recording(self->loader) ? "Recording was cancelled."
                                                              : "Loading was cancelled.";
  if (uopviz_state_document(state) != NULL && !uopviz_state_is_loading(state))
    uopviz_state_toast(state, "%s", news);
  else
    uopviz_state_set_problem(state, news);
}

/* So that keys which are not the window's reach what is on view. */
static void focus_level(UopvizTab *self) {
  GtkWidget *level = gtk_stack_get_visible_child(self->levels);
  if (level != NULL && gtk_widget_get_focus_child(level) == NULL && gtk_widget_get_mapped(level))
    gtk_widget_grab_focus(level);
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  UopvizTab *self = UOPVIZ_TAB(pane);
  if (!(changes & CHANGED_PROBLEM))
    return;
  gboolean has_content = uopviz_state_document(state) != NULL || uopviz_state_draft(state) != NULL;
  const char *problem = uopviz_state_problem(state);
  label_show(self->failure, problem);
  const char *waiting = uopviz_loader_is_recording(self->loader) ? "recording" : "loading";
  gtk_stack_set_visible_child_name(self->pages, has_content       ? "content"
                                                : problem != NULL ? "failure"
                                                                  : waiting);
  if (has_content && !self->had_content && uopviz_state_opens_on_kernels(state))
    gtk_stack_set_visible_child_name(self->levels, "kernels");
  if (has_content && !self->had_content)
    focus_level(self);
  self->had_content = has_content;
  uopviz_state_enable_action(state, "copy-markdown", uopviz_state_document(state) != NULL);
  uopviz_state_enable_action(state, "extract-all", imported_trace_can_extract(state));
  uopviz_state_enable_action(state, "export", uopviz_state_document(state) != NULL);
}

static void name_recording(UopvizTab *self) {
  g_autofree char *command = g_markup_printf_escaped("<tt>%s</tt>\nIts trace opens when it ends.",
                                                     uopviz_loader_name(self->loader));
  adw_status_page_set_description(self->recording_page, command);
  adw_status_page_set_title(self->failure_page, "Nothing Was Recorded");
}

static void attach(UopvizPane *pane, UopvizState *state) {
  UopvizTab *self = UOPVIZ_TAB(pane);
  g_autoptr(GPropertyAction) level =
      g_property_action_new("level", self->levels, "visible-child-name");
  g_action_map_add_action(uopviz_state_actions(state), G_ACTION(level));
  uopviz_pane_add_actions(self, &(GActionEntry){"copy-markdown", copy_markdown}, 1);
  imported_trace_add_actions(self);
  exporter_add_actions(self);
  if (uopviz_loader_is_recording(self->loader))
    name_recording(self);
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

UopvizTab *uopviz_tab_of(gpointer widget) {
  return UOPVIZ_TAB(gtk_widget_get_ancestor(widget, uopviz_tab_get_type()));
}

UopvizLoader *uopviz_tab_loader(UopvizTab *self) {
  return self->loader;
}

UopvizSaver *uopviz_tab_saver(UopvizTab *self) {
  return self->saver;
}

static void dispose(GObject *object) {
  UopvizTab *self = UOPVIZ_TAB(object);
  /* The action holds the stack, whose panes hold the state and so the action. */
  if (self->loader != NULL) {
    g_action_map_remove_action(uopviz_state_actions(uopviz_pane_state(self)), "level");
    g_signal_handlers_disconnect_by_data(self->levels, self);
  }
  g_clear_object(&self->loader);
  G_OBJECT_CLASS(uopviz_tab_parent_class)->dispose(object);
}

static void uopviz_tab_class_init(UopvizTabClass *class) {
  G_OBJECT_CLASS(class)->dispose = dispose;
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  UOPVIZ_PANE_CLASS(class)->update = update;
  TEMPLATE(class, UopvizTab, "tab", CHILD(saver), CHILD(pages), CHILD(levels), CHILD(failure),
           CHILD(recording_page), CHILD(failure_page), CHILD(progress), HANDLER(on_cancelled),
           HANDLER(focus_level));
}

static void uopviz_tab_init(UopvizTab *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
