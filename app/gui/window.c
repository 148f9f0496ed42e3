#include "app/gui/window.h"

#include "app/gui/exporter.h"
#include "app/gui/keys.h"
#include "app/gui/manual/manual.h"
#include "app/gui/model/load.h"
#include "app/gui/model/text_files.h"
#include "app/gui/panes/panes.h"
#include "app/gui/welcome.h"
#include "app/gui/widgets/dialog.h"
#include "app/gui/widgets/label.h"
#include "app/gui/widgets/template.h"
#include "app/gui/wording.h"

#define NEW_KERNEL_TEXT                                                               \
  "# A kernel is Python that computes with tensors. The trace follows as you type.\n" \
  "a = Tensor.empty(64, 64)\n"                                                        \
  "b = Tensor.empty(64, 64)\n"                                                        \
  "out = (a @ b).relu()\n"

struct _UopvizWindow {
  AdwApplicationWindow parent;
  GtkLabel *heading;
  GtkInscription *position;
  AdwTabView *tabs;
  AdwToastOverlay *toasts;
  AdwSplitButton *open_button;
  GMenu *save_section;
  WorkerPool *workers;
  GSettings *settings;
  AdwToast *toast;  /* the one on view, or NULL */
  gboolean closing; /* once the tabs that have unsaved work are settled */
};

G_DEFINE_FINAL_TYPE(UopvizWindow, uopviz_window, ADW_TYPE_APPLICATION_WINDOW)

static UopvizTab *tab_of(AdwTabPage *page) {
  GtkWidget *child = page != NULL ? adw_tab_page_get_child(page) : NULL;
  return UOPVIZ_IS_TAB(child) ? UOPVIZ_TAB(child) : NULL;
}

UopvizTab *uopviz_window_tab(UopvizWindow *self) {
  return tab_of(adw_tab_view_get_selected_page(self->tabs));
}

/* Titles and toasts */

static char *describe_position(UopvizState *state) {
  Trace *trace = uopviz_state_trace(state);
  guint32 step = uopviz_state_step(state);
  if (uopviz_state_pass(state) == TRACE_NONE)
    return NULL;
  const char *pass = trace_pass(trace, uopviz_state_pass(state))->name;
  g_autofree char *group = wording_group(uopviz_state_group(state));
  if (uopviz_state_shows_pass(state))
    return g_strdup_printf("%s · %s", group, pass);
  if (step == 0)
    return g_strdup_printf("%s · step 0/%u · input", group, trace_n_steps(trace));
  return g_strdup_printf("%s · step %u/%u · %s · %s", group, step, trace_n_steps(trace), pass,
                         uopviz_state_rule(state)->name);
}

static void show_title(UopvizWindow *self) {
  UopvizTab *tab = uopviz_window_tab(self);
  if (tab == NULL) {
    label_show(self->heading, "uopviz");
    label_show(self->position, NULL);
    gtk_window_set_title(GTK_WINDOW(self), "uopviz");
    return;
  }
  UopvizState *state = uopviz_pane_state(tab);
  g_autofree char *name = g_strconcat(uopviz_state_is_unsaved(state) ? "• " : "",
                                      uopviz_loader_name(uopviz_tab_loader(tab)), NULL);
  g_autofree char *position = describe_position(state);
  g_autofree char *title = g_strjoin(" · ", name, position, NULL);
  label_show(self->heading, name);
  label_show(self->position, position);
  adw_tab_page_set_title(adw_tab_view_get_selected_page(self->tabs), name);
  gtk_window_set_title(GTK_WINDOW(self), title);
}

/* The latest news replaces the old, instead of queueing behind it. */
static void add_toast(UopvizWindow *self, AdwToast *toast) {
  if (self->toast != NULL)
    adw_toast_dismiss(self->toast);
  self->toast = toast;
  g_signal_connect_swapped(toast, "dismissed", G_CALLBACK(g_nullify_pointer), &self->toast);
  adw_toast_overlay_add_toast(self->toasts, toast);
}

static void show_toast(UopvizWindow *self, const char *text, const char *undo_action) {
  g_autofree char *markup = g_markup_escape_text(text, -1);
  add_toast(self,
            g_object_new(ADW_TYPE_TOAST, "title", markup, "button-label",
                         undo_action != NULL ? "Undo" : NULL, "action-name", undo_action, NULL));
}

static void on_page_selected(UopvizWindow *self) {
  UopvizTab *tab = uopviz_window_tab(self);
  gtk_widget_insert_action_group(
      GTK_WIDGET(self), "tab",
      tab != NULL ? G_ACTION_GROUP(uopviz_state_actions(uopviz_pane_state(tab))) : NULL);
  show_title(self);
}

/* Closing */

static void on_settled(UopvizWindow *self, gboolean may_close, GtkWidget *saver) {
  GtkWidget *tab = GTK_WIDGET(uopviz_tab_of(saver));
  gboolean go_on = self->closing && may_close;
  self->closing = FALSE;
  adw_tab_view_close_page_finish(self->tabs, adw_tab_view_get_page(self->tabs, tab), may_close);
  if (go_on)
    gtk_window_close(GTK_WINDOW(self));
}

static gboolean is_unsaved(AdwTabPage *page) {
  return tab_of(page) != NULL && uopviz_state_is_unsaved(uopviz_pane_state(tab_of(page)));
}

static void add_welcome(UopvizWindow *self) {
  AdwTabPage *page = adw_tab_view_append(self->tabs, uopviz_welcome_new(self->settings));
  adw_tab_page_set_title(page, "Welcome");
  adw_tab_view_set_selected_page(self->tabs, page);
}

static gboolean on_close_page(UopvizWindow *self, AdwTabPage *page) {
  if (is_unsaved(page)) {
    adw_tab_view_set_selected_page(self->tabs, page);
    uopviz_saver_confirm_close(uopviz_tab_saver(tab_of(page)));
  } else {
    adw_tab_view_close_page_finish(self->tabs, page, TRUE);
  }
  return GDK_EVENT_STOP;
}

static void on_page_count(UopvizWindow *self) {
  if (adw_tab_view_get_n_pages(self->tabs) == 0 && gtk_widget_get_visible(GTK_WIDGET(self)))
    add_welcome(self);
}

static gboolean close_request(GtkWindow *window) {
  UopvizWindow *self = UOPVIZ_WINDOW(window);
  for (int i = 0; i < adw_tab_view_get_n_pages(self->tabs); i++) {
    AdwTabPage *page = adw_tab_view_get_nth_page(self->tabs, i);
    if (is_unsaved(page)) {
      self->closing = TRUE;
      adw_tab_view_close_page(self->tabs, page);
      return GDK_EVENT_STOP;
    }
  }
  return GTK_WINDOW_CLASS(uopviz_window_parent_class)->close_request(window);
}

static void close_tab(GtkWidget *widget, const char *action, GVariant *unused) {
  UopvizWindow *self = UOPVIZ_WINDOW(widget);
  if (uopviz_window_tab(self) == NULL && adw_tab_view_get_n_pages(self->tabs) == 1)
    gtk_window_close(GTK_WINDOW(self));
  else
    adw_tab_view_close_page(self->tabs, adw_tab_view_get_selected_page(self->tabs));
}

/* Opening */

static void open_text(GSimpleAction *action, GVariant *target, gpointer origin);

static void record_script(GSimpleAction *action, GVariant *unused, gpointer origin);

static void add_tab(UopvizWindow *self, UopvizState *state, UopvizLoader *loader) {
  AdwTabPage *previous = adw_tab_view_get_selected_page(self->tabs);
  UopvizTab *tab = uopviz_tab_new(state, loader);
  static const GActionEntry actions[] = {{"open-text", open_text, "(ss)"},
                                         {"record-script", record_script}};
  uopviz_pane_add_actions(tab, actions, G_N_ELEMENTS(actions));
  g_signal_connect_object(state, "changed", G_CALLBACK(show_title), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(state, "toast", G_CALLBACK(show_toast), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(uopviz_tab_saver(tab), "settled", G_CALLBACK(on_settled), self,
                          G_CONNECT_SWAPPED);
  adw_tab_view_set_selected_page(self->tabs, adw_tab_view_append(self->tabs, GTK_WIDGET(tab)));
  if (previous != NULL && tab_of(previous) == NULL)
    adw_tab_view_close_page(self->tabs, previous);
}

static void open_launch(UopvizWindow *self, const GuiLaunch *launch) {
  g_autoptr(UopvizState) state = uopviz_state_new(self->workers, self->settings);
  add_tab(self, state, uopviz_loader_new(state, launch));
}

static void open_example(UopvizWindow *self, const GuiLaunch *launch, const char *news) {
  GuiLaunch example = *launch;
  example.source.path = EXAMPLE_PREFIX "conv";
  add_toast(self, g_object_new(ADW_TYPE_TOAST, "title", news, "button-label", "Other Examples",
                               "action-name", "win.welcome", NULL));
  open_launch(self, &example);
}

/* Rules need a kernel: that of the tab on view, or else the example. */
static void open_rules(UopvizWindow *self, const GuiLaunch *launch) {
  UopvizTab *tab = uopviz_window_tab(self);
  GuiLaunch whole = *launch;
  whole.source.kernel = NULL;
  if (tab == NULL || uopviz_state_draft(uopviz_pane_state(tab)) == NULL)
    open_example(self, &whole, "These rules are applied to a built-in example");
  uopviz_loader_add_rules(uopviz_tab_loader(uopviz_window_tab(self)), launch->source.path);
}

void uopviz_window_open(UopvizWindow *self, const GuiLaunch *launch) {
  const DocumentSource *source = &launch->source;
  if (source->path == NULL && source->command == NULL)
    open_example(self, launch, "This convolution is a built-in example");
  else if (source->path != NULL && text_file_holds_rules(source->path))
    open_rules(self, launch);
  else
    open_launch(self, launch);
}

static void open_file(gpointer self, const char *path, gboolean unused) {
  if (path != NULL)
    uopviz_window_open(self, &(GuiLaunch){.source.path = path, .step = -1});
}

static void open_path(GtkWidget *self, const char *action, GVariant *path) {
  open_file(self, g_variant_get_bytestring(path), FALSE);
}

static void open_chosen(GtkWidget *self, const char *action, GVariant *unused) {
  widget_choose_file(
      self, &(FileRequest){"Open a Kernel, Rules or a Trace", GTK_FILE_CHOOSER_ACTION_OPEN},
      open_file);
}

/* A kernel that a tab has made gets that tab's rules and options, whichever is on view by now. */
static void open_text(GSimpleAction *action, GVariant *target, gpointer origin) {
  UopvizWindow *self = UOPVIZ_WINDOW(gtk_widget_get_root(origin));
  const char *name = NULL;
  const char *text = NULL;
  g_variant_get(target, "(&s&s)", &name, &text);
  g_autoptr(UopvizState) state = uopviz_state_new(self->workers, self->settings);
  const Recipe *like = uopviz_state_document(uopviz_pane_state(origin))->recipe;
  if (like == NULL)
    like = uopviz_loader_options(uopviz_tab_loader(origin));
  add_tab(self, state, uopviz_loader_new_for_text(state, name, text, like));
}

static void new_kernel(GtkWidget *widget, const char *action, GVariant *unused) {
  UopvizWindow *self = UOPVIZ_WINDOW(widget);
  g_autoptr(UopvizState) state = uopviz_state_new(self->workers, self->settings);
  add_tab(self, state, uopviz_loader_new_for_text(state, UNTITLED_KERNEL, NEW_KERNEL_TEXT, NULL));
  uopviz_editor_open(state, uopviz_state_draft(state)->recipe->source, (Position){G_MAXUINT, 1});
}

static void record_script(GSimpleAction *action, GVariant *unused, gpointer origin) {
  g_auto(GStrv) command = uopviz_loader_python_command(uopviz_tab_loader(origin));
  uopviz_window_open(UOPVIZ_WINDOW(gtk_widget_get_root(origin)),
                     &(GuiLaunch){.source.command = (const char *const *)command, .step = -1});
}

static gboolean on_drop(UopvizWindow *self, const GValue *value) {
  for (GSList *file = g_value_get_boxed(value); file != NULL; file = file->next) {
    g_autofree char *path = g_file_get_path(file->data);
    if (path == NULL)
      show_toast(self, "Only local files can be opened", NULL);
    open_file(self, path, FALSE);
  }
  return TRUE;
}

static void show_welcome(GtkWidget *self, const char *action, GVariant *unused) {
  add_welcome(UOPVIZ_WINDOW(self));
}

/* At the page about what is being edited, if anything is. */
static void show_help(GtkWidget *self, const char *action, GVariant *unused) {
  UopvizTab *tab = uopviz_window_tab(UOPVIZ_WINDOW(self));
  UopvizEditor *editor = tab != NULL ? uopviz_editor_on_view(tab) : NULL;
  manual_show(GTK_WINDOW(self), editor == NULL                       ? "docs/window.md"
                                : uopviz_editor_is_for_rules(editor) ? "docs/rule-language.md"
                                                                     : "docs/kernel-language.md");
}

static void show_shortcuts(GtkWidget *self, const char *action, GVariant *unused) {
  keys_show_help(GTK_WINDOW(self));
}

static void show_about(GtkWidget *self, const char *action, GVariant *unused) {
  adw_show_about_window(GTK_WINDOW(self), "application-name", "uopviz", "application-icon",
                        "org.uopviz.Uopviz", "version", UOPVIZ_VERSION, "license-type",
                        GTK_LICENSE_MIT_X11, "comments",
                        "A visualizer and debugger for compiler rewrite passes", NULL);
}

/* The object */

static void add_settings_actions(UopvizWindow *self) {
  g_autoptr(GSimpleActionGroup) group = g_simple_action_group_new();
  g_autoptr(GSettingsSchema) schema = NULL;
  g_object_get(self->settings, "settings-schema", &schema, NULL);
  g_auto(GStrv) keys = g_settings_schema_list_keys(schema);
  for (char **key = keys; *key != NULL; key++) {
    g_autoptr(GAction) action = g_settings_create_action(self->settings, *key);
    g_action_map_add_action(G_ACTION_MAP(group), action);
  }
  gtk_widget_insert_action_group(GTK_WIDGET(self), "settings", G_ACTION_GROUP(group));
}

UopvizWindow *uopviz_window_new(GtkApplication *application, WorkerPool *workers,
                                GSettings *settings) {
  UopvizWindow *self = g_object_new(uopviz_window_get_type(), "application", application, NULL);
  self->workers = workers;
  self->settings = settings;
  add_settings_actions(self);
  /* Another window's size is not this one's. */
  GSettingsBindFlags flags =
      G_SETTINGS_BIND_GET | G_SETTINGS_BIND_SET | G_SETTINGS_BIND_GET_NO_CHANGES;
  g_settings_bind(settings, "width", self, "default-width", flags);
  g_settings_bind(settings, "height", self, "default-height", flags);
  g_settings_bind(settings, "maximized", self, "maximized", flags);
  return self;
}

static void dispose(GObject *object) {
  UopvizWindow *self = UOPVIZ_WINDOW(object);
  if (self->tabs != NULL)
    g_signal_handlers_disconnect_by_data(self->tabs, self);
  if (self->toast != NULL)
    adw_toast_dismiss(self->toast);
  self->tabs = NULL;
  G_OBJECT_CLASS(uopviz_window_parent_class)->dispose(object);
}

static void uopviz_window_class_init(UopvizWindowClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  GTK_WINDOW_CLASS(class)->close_request = close_request;
  TEMPLATE(class, UopvizWindow, "window", CHILD(heading), CHILD(position), CHILD(tabs),
           CHILD(toasts), CHILD(open_button), CHILD(save_section), HANDLER(on_page_selected),
           HANDLER(on_page_count), HANDLER(on_close_page));
  gtk_widget_class_install_action(widget, "win.open", NULL, open_chosen);
  gtk_widget_class_install_action(widget, "win.open-path", "ay", open_path);
  gtk_widget_class_install_action(widget, "win.new-kernel", NULL, new_kernel);
  gtk_widget_class_install_action(widget, "win.help", NULL, show_help);
  gtk_widget_class_install_action(widget, "win.welcome", NULL, show_welcome);
  gtk_widget_class_install_action(widget, "win.close-tab", NULL, close_tab);
  gtk_widget_class_install_action(widget, "win.shortcuts", NULL, show_shortcuts);
  gtk_widget_class_install_action(widget, "win.about", NULL, show_about);
}

static void uopviz_window_init(UopvizWindow *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  keys_install(GTK_WINDOW(self));
  widget_prepare_controls(GTK_WIDGET(self));
  /* The editors need these. */
  adw_tab_view_remove_shortcuts(self->tabs, ADW_TAB_VIEW_SHORTCUT_CONTROL_HOME |
                                                ADW_TAB_VIEW_SHORTCUT_CONTROL_END |
                                                ADW_TAB_VIEW_SHORTCUT_CONTROL_SHIFT_HOME |
                                                ADW_TAB_VIEW_SHORTCUT_CONTROL_SHIFT_END);
  g_autoptr(GMenuModel) examples = welcome_examples_menu();
  g_menu_append_section(G_MENU(adw_split_button_get_menu_model(self->open_button)), "Examples",
                        examples);
  g_autoptr(GMenuModel) exports = exporter_menu();
  g_menu_append_submenu(self->save_section, "_Export", exports);
  GtkDropTarget *drop = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
  gtk_event_controller_set_propagation_phase(GTK_EVENT_CONTROLLER(drop), GTK_PHASE_CAPTURE);
  g_signal_connect_swapped(drop, "drop", G_CALLBACK(on_drop), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drop));
}
