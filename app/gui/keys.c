#include "app/gui/keys.h"

#include "app/gui/widgets/lookup.h"

/* A row without keys starts a group, and one without a title is another key for the row before. One
 * without an action is a widget's own. */
static const struct {
  const char *title, *keys, *action;
} shortcuts[] = {
    {"Stepping"},
    {"Next firing", "Right", "tab.next"},
    {"Previous firing", "Left", "tab.previous"},
    {"Next pass", "Down", "tab.next-pass"},
    {"Previous pass", "Up", "tab.previous-pass"},
    {"Input", "Home", "tab.first"},
    {"Last firing", "End", "tab.last"},
    {"Step over nested passes", "n", "tab.over"},
    {"Step back over nested passes", "<Shift>n", "tab.back-over"},
    {"Step out of this pass", "o", "tab.out"},
    {"Play or pause", "p", "tab.play"},
    {"Finding"},
    {"Go to step", "<Control>g", "tab.go-to"},
    {"Search the text on view, or else the firings", "<Control>f", "tab.find"},
    {"Search the firings", "<Control><Shift>f", "tab.find-firing"},
    {"Next match", "F3", "tab.find-next"},
    {"Previous match", "<Shift>F3", "tab.find-previous"},
    {"Back", "<Alt>Left", "tab.back"},
    {"Forward", "<Alt>Right", "tab.forward"},
    {"Next row, in the list of passes", "<Control>Down"},
    {"Bookmark this step", "<Control>d", "tab.bookmark"},
    {"Debugging"},
    {"Run", "<Control>r", "tab.run"},
    {"Bisect", "<Control>b", "tab.bisect"},
    {"Explain why a rule did not fire", "<Control>e", "tab.why-not"},
    {"Break on this rule", "b", "tab.break-on-rule"},
    {"Continue to a breakpoint", "F5", "tab.continue"},
    {"Continue backwards", "<Shift>F5", "tab.continue-back"},
    {"Show values", "v", "tab.values"},
    {"Graph"},
    {"Whole graph", "w", "settings.whole-graph"},
    {"Legend", "l", "settings.legend"},
    {"Fit", "space", "tab.fit"},
    {"Zoom in", "plus", "tab.zoom-in"},
    {NULL, "equal", "tab.zoom-in"},
    {"Zoom out", "minus", "tab.zoom-out"},
    {"Natural size", "0"},
    {"Pan, with any arrow", "<Shift>Right"},
    {"Select a neighbour, with any arrow", "<Control>Right"},
    {"Unfold the selected node", "Return"},
    {"Fold everything back", "BackSpace"},
    {"Menu of the selected node", "<Shift>F10"},
    {"Views"},
    {"Kernels", "<Control>k", "tab.level::kernels"},
    {"Profile", "<Control>p", "tab.level::profile"},
    {"Graph", "<Control>1", "tab.view::graph"},
    {"Before and after", "<Control>2", "tab.view::compare"},
    {"IR text", "<Control>3", "tab.view::text"},
    {"Loop nest", "<Control>l", "tab.view::loops"},
    {"Code", "<Control>4", "tab.view::code"},
    {"Kernel", "<Control>5", "tab.view::kernel"},
    {"Rules", "<Control>6", "tab.view::rules"},
    {"Keep the graph beside text", "<Control>backslash", "settings.split"},
    {"Passes", "F9", "settings.show-sidebar"},
    {"Tools", "<Control>j", "tab.tools"},
    {"Editing"},
    {"New kernel", "<Control>n", "win.new-kernel"},
    {"Complete a word", "<Control>space"},
    {"Undo", "<Control>z"},
    {"Leave the text, so that the arrows step", "Escape"},
    {"Files"},
    {"Open", "<Control>o", "win.open"},
    {"Record again, or reload", "<Control><Shift>r", "tab.reload"},
    {"Save the text, or else the trace", "<Control>s", "tab.save"},
    {"Save trace as", "<Control><Shift>s", "tab.save-as"},
    {"Copy step as Markdown", "<Control><Shift>c", "tab.copy-markdown"},
    {"Copy picture", "<Control><Shift>p", "tab.copy-picture"},
    {"Window"},
    {"New tab, with the examples", "<Control>t", "win.welcome"},
    {"Next tab", "<Control>Page_Down"},
    {"Close tab", "<Control>w", "win.close-tab"},
    {"Manual", "F1", "win.help"},
    {"Keyboard shortcuts", "<Control>question", "win.shortcuts"},
    {"Quit", "<Control>q", "window.close"},
};

static gboolean needs_plain_keys(GtkWidget *focus) {
  return focus != NULL &&
         (GTK_IS_EDITABLE(focus) || GTK_IS_PANED(focus) ||
          (GTK_IS_TEXT_VIEW(focus) && gtk_text_view_get_editable(GTK_TEXT_VIEW(focus))));
}

static gboolean is_in_popover(GtkWidget *focus) {
  return focus != NULL && GTK_IS_POPOVER(gtk_widget_get_native(focus));
}

static gboolean is_plain(const char *keys) {
  guint key = 0;
  GdkModifierType modifiers = 0;
  gtk_accelerator_parse(keys, &key, &modifiers);
  return !(modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK)) &&
         (key < GDK_KEY_F1 || key > GDK_KEY_F12);
}

/* A key whose action is disabled is still taken, lest an arrow move the focus instead. */
static gboolean on_shortcut(GtkWidget *window, GVariant *unused, gpointer data) {
  guint row = GPOINTER_TO_UINT(data);
  GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(window));
  if (is_plain(shortcuts[row].keys) && (needs_plain_keys(focus) || is_in_popover(focus)))
    return FALSE;
  g_autofree char *action = NULL;
  g_autoptr(GVariant) target = NULL;
  g_action_parse_detailed_name(shortcuts[row].action, &action, &target, NULL);
  return gtk_widget_activate_action_variant(window, action, target);
}

/* So that the arrows step again. A search entry, a popover and a list of completions close
 * themselves instead. */
static gboolean leave_text(GtkWidget *window, GVariant *unused, gpointer data) {
  GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(window));
  if (!needs_plain_keys(focus) || is_in_popover(focus) ||
      widget_find_on_view(focus, GTK_TYPE_POPOVER) != NULL ||
      gtk_widget_get_ancestor(focus, GTK_TYPE_SEARCH_ENTRY) != NULL)
    return FALSE;
  gtk_window_set_focus(GTK_WINDOW(window), NULL);
  return TRUE;
}

static gboolean deselect(GtkWidget *window, GVariant *unused, gpointer data) {
  return gtk_widget_activate_action(window, "tab.deselect", NULL);
}

/* GTK 4.8 leaves the focus in a menu that was closed from a submenu, where no key arrives. */
static void leave_closed_menu(GtkWindow *window) {
  GtkWidget *focus = gtk_window_get_focus(window);
  if (is_in_popover(focus) && !gtk_widget_get_visible(GTK_WIDGET(gtk_widget_get_native(focus))))
    gtk_window_set_focus(window, NULL);
}

static GtkShortcutController *add_controller(GtkWindow *window, GtkPropagationPhase phase) {
  GtkEventController *controller = gtk_shortcut_controller_new();
  gtk_event_controller_set_propagation_phase(controller, phase);
  gtk_widget_add_controller(GTK_WIDGET(window), controller);
  return GTK_SHORTCUT_CONTROLLER(controller);
}

static void add_shortcut(GtkShortcutController *controller, const char *keys,
                         GtkShortcutFunc function, guint row) {
  gtk_shortcut_controller_add_shortcut(
      controller, gtk_shortcut_new(gtk_shortcut_trigger_parse_string(keys),
                                   gtk_callback_action_new(function, GUINT_TO_POINTER(row), NULL)));
}

void keys_install(GtkWindow *window) {
  GtkShortcutController *first = add_controller(window, GTK_PHASE_CAPTURE);
  for (guint i = 0; i < G_N_ELEMENTS(shortcuts); i++)
    if (shortcuts[i].action != NULL)
      add_shortcut(first, shortcuts[i].keys, on_shortcut, i);
  add_shortcut(first, "Escape", leave_text, 0);
  add_shortcut(add_controller(window, GTK_PHASE_BUBBLE), "Escape", deselect, 0);
  g_signal_connect(window, "notify::focus-widget", G_CALLBACK(leave_closed_menu), NULL);
}

static void append_object(GString *xml, const char *class, const char *title) {
  g_string_append_printf(
      xml, "<child><object class='GtkShortcuts%s'><property name='title'>%s</property>", class,
      title);
}

/* GTK 4.8 builds a shortcuts window only from XML, and shuffles a section of several pages. */
static char *help_xml(void) {
  static const char *const sections[] = {"Stepping and Finding", "Debugging and the Graph",
                                         "Views and Editing", "Files and the Window"};
  static const char end[] = "</object></child>";
  GString *xml = g_string_new("<interface><object class='GtkShortcutsWindow' id='help'>");
  for (guint i = 0, group = 0; i < G_N_ELEMENTS(shortcuts); group++) {
    if (group % 2 == 0) {
      append_object(xml, "Section", sections[group / 2]);
      g_string_append_printf(xml, "<property name='section-name'>%u</property>", group);
    }
    append_object(xml, "Group", shortcuts[i++].title);
    for (; i < G_N_ELEMENTS(shortcuts) && shortcuts[i].keys != NULL; i++) {
      if (shortcuts[i].title == NULL)
        continue;
      g_autofree char *keys = g_markup_escape_text(shortcuts[i].keys, -1);
      append_object(xml, "Shortcut", shortcuts[i].title);
      g_string_append_printf(xml, "<property name='accelerator'>%s</property>%s", keys, end);
    }
    g_string_append_printf(xml, "%s%s", end, group % 2 == 1 ? end : "");
  }
  g_string_append(xml, "</object></interface>");
  return g_string_free(xml, FALSE);
}

void keys_show_help(GtkWindow *window) {
  g_autofree char *xml = help_xml();
  g_autoptr(GtkBuilder) builder = gtk_builder_new_from_string(xml, -1);
  GtkWindow *help = GTK_WINDOW(gtk_builder_get_object(builder, "help"));
  g_object_set(help, "transient-for", window, "modal", TRUE, "destroy-with-parent", TRUE, NULL);
  gtk_window_present(help);
}
