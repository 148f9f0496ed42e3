#include "app/gui/application.h"

#include "app/gui/levels/levels.h"
#include "app/gui/panes/panes.h"
#include "app/gui/widgets/code_view.h"
#include "app/gui/widgets/heat_map.h"
#include "app/gui/widgets/long_list.h"
#include "app/gui/widgets/progress.h"
#include "app/gui/widgets/snippet.h"
#include "app/gui/widgets/table.h"

GResource *ui_get_resource(void);

struct _UopvizApplication {
  AdwApplication parent;
  WorkerPool *workers;
  GSettings *settings;
};

G_DEFINE_FINAL_TYPE(UopvizApplication, uopviz_application, ADW_TYPE_APPLICATION)

/* A template finds a type by its name only once it is registered. */
static void register_template_types(void) {
  GType (*const types[])(void) = {
      uopviz_status_strip_get_type, uopviz_breakpoints_pane_get_type,
      uopviz_code_pane_get_type,    uopviz_code_view_get_type,
      uopviz_editor_get_type,       uopviz_graph_pane_get_type,
      uopviz_heat_map_get_type,     uopviz_node_pane_get_type,
      uopviz_notes_pane_get_type,   uopviz_outline_pane_get_type,
      uopviz_progress_get_type,     uopviz_rule_pane_get_type,
      uopviz_saver_get_type,        uopviz_search_bar_get_type,
      uopviz_table_get_type,        uopviz_text_pane_get_type,
      uopviz_timeline_get_type,     uopviz_transport_get_type,
      uopviz_values_bar_get_type,   uopviz_long_list_get_type,
      uopviz_snippet_get_type,      uopviz_pass_pane_get_type,
      uopviz_input_pane_get_type,   uopviz_rewrites_level_get_type,
      uopviz_map_level_get_type,    uopviz_profile_level_get_type,
  };
  for (guint i = 0; i < G_N_ELEMENTS(types); i++)
    g_type_ensure(types[i]());
}

static void apply_style(GSettings *settings) {
  g_autofree char *style = g_settings_get_string(settings, "style");
  adw_style_manager_set_color_scheme(adw_style_manager_get_default(),
                                     g_str_equal(style, "dark")    ? ADW_COLOR_SCHEME_FORCE_DARK
                                     : g_str_equal(style, "light") ? ADW_COLOR_SCHEME_FORCE_LIGHT
                                                                   : ADW_COLOR_SCHEME_DEFAULT);
}

static void startup(GApplication *application) {
  UopvizApplication *self = UOPVIZ_APPLICATION(application);
  G_APPLICATION_CLASS(uopviz_application_parent_class)->startup(application);
  gtk_source_init();
  gtk_source_language_manager_prepend_search_path(gtk_source_language_manager_get_default(),
                                                  "resource:///org/uopviz/Uopviz/languages");
  gtk_window_set_default_icon_name(g_application_get_application_id(application));
  register_template_types();
  apply_style(self->settings);
  g_signal_connect(self->settings, "changed::style", G_CALLBACK(apply_style), NULL);
}

static void shut_down(GApplication *application) {
  g_settings_apply(UOPVIZ_APPLICATION(application)->settings);
  G_APPLICATION_CLASS(uopviz_application_parent_class)->shutdown(application);
}

UopvizApplication *uopviz_application_new(void) {
  /* Naming the resource makes the linker keep it. */
  ui_get_resource();
  return g_object_new(uopviz_application_get_type(), "application-id", "org.uopviz.Uopviz", "flags",
                      G_APPLICATION_NON_UNIQUE, NULL);
}

GSettings *uopviz_application_settings(UopvizApplication *self) {
  return self->settings;
}

UopvizWindow *uopviz_application_open(UopvizApplication *self, const GuiLaunch *launch) {
  UopvizWindow *window = uopviz_window_new(GTK_APPLICATION(self), self->workers, self->settings);
  uopviz_window_open(window, launch);
  gtk_window_present(GTK_WINDOW(window));
  return window;
}

static void finalize(GObject *object) {
  UopvizApplication *self = UOPVIZ_APPLICATION(object);
  worker_pool_unref(self->workers);
  g_object_unref(self->settings);
  G_OBJECT_CLASS(uopviz_application_parent_class)->finalize(object);
}

static void uopviz_application_class_init(UopvizApplicationClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  G_APPLICATION_CLASS(class)->startup = startup;
  G_APPLICATION_CLASS(class)->shutdown = shut_down;
}

static void uopviz_application_init(UopvizApplication *self) {
  self->workers = worker_pool_new();
  self->settings = settings_new();
}

/* Without a GPU, GTK would draw through emulated OpenGL, which is many times slower than Cairo. */
static void choose_renderer(void) {
  static const char *const devices[] = {"/dev/dri", "/dev/nvidiactl", "/dev/dxg"};
  for (guint i = 0; i < G_N_ELEMENTS(devices); i++)
    if (g_file_test(devices[i], G_FILE_TEST_EXISTS))
      return;
  g_setenv("GSK_RENDERER", "cairo", FALSE);
}

int gui_main(const GuiLaunch *launch) {
  choose_renderer();
  g_set_application_name("uopviz");
  if (!settings_find_schema()) {
    g_printerr(
        "uopviz: the window's settings schema is missing. Run the program from its build folder, or install it\n");
    return 2;
  }
  if (!gtk_init_check()) {
    g_printerr("uopviz: cannot open a display. Without one, use --trace, --run or another "
               "command of --help\n");
    return 2;
  }
  g_autoptr(UopvizApplication) application = uopviz_application_new();
  worker_pool_set_terms(application->workers, &launch->terms);
  g_signal_connect(application, "activate", G_CALLBACK(uopviz_application_open), (gpointer)launch);
  return g_application_run(G_APPLICATION(application), 0, NULL);
}
