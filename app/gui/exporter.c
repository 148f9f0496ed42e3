#include "app/gui/exporter.h"

#include "app/document/outputs.h"
#include "app/gui/widgets/dialog.h"
#include "core/base/file.h"
#include "viz/export/export.h"

#define EXPORTER "exporter"
#define FORMAT "export-format"

static const struct {
  const char *word, *label, *suffix;
} formats[] = {
    [EXPORT_HTML] = {"html", "_HTML Page…", ".html"},
    [EXPORT_JSON] = {"json", "_JSON…", ".json"},
    [EXPORT_TEXT] = {"txt", "_Text…", ".txt"},
    [EXPORT_CHROME] = {"chrome", "Profile as a _Chrome Trace…", "-profile.json"},
    [EXPORT_DOT] = {"dot", "_Graphviz…", ".dot"},
    [EXPORT_SVG] = {"svg", "_SVG…", ".svg"},
    [EXPORT_PNG] = {"png", "P_NG…", ".png"},
    [EXPORT_PDF] = {"pdf", "_PDF…", ".pdf"},
};

typedef struct {
  Document *document;
  ExportOptions options;
  char *path, *title, *warning;
} Export;

static gboolean export_work(gpointer data, const Call *call, GError **error) {
  Export *export = data;
  g_autoptr(Worker) layout = worker_new_for_role("layout");
  ExportOptions options = export->options;
  options.title = export->title;
  options.layout = layout;
  g_autoptr(GBytes) bytes =
      export_trace(export->document->trace, &options, &export->warning, error);
  return bytes != NULL && file_write(export->path, bytes, error);
}

static void export_free(gpointer data) {
  Export *export = data;
  document_unref(export->document);
  g_free(export->path);
  g_free(export->title);
  g_free(export->warning);
  g_free(export);
}

static void show_failure(gpointer tab, const GError *error) {
  gtk_window_present(
      GTK_WINDOW(widget_new_dialog(tab, "Nothing Was Exported", error->message, "Close")));
}

static void on_exported(gpointer tab, gpointer data, const GError *error) {
  const Export *export = data;
  g_autofree char *name = g_filename_display_basename(export->path);
  if (error != NULL)
    show_failure(tab, error);
  else
    uopviz_state_toast(uopviz_pane_state(tab), "Exported %s%s%s", name,
                       export->warning != NULL ? ": " : "",
                       export->warning != NULL ? export->warning : "");
}

/* A picture is as the window draws it, and a page opens where the window is, with its notes. */
static void export_to(gpointer tab, const char *path, gboolean unused) {
  static const JobKind kind = {export_work, export_free};
  UopvizState *state = uopviz_pane_state(tab);
  ExportFormat format = GPOINTER_TO_UINT(g_object_get_data(tab, FORMAT));
  g_autoptr(GPtrArray) inputs = uopviz_loader_list_inputs(uopviz_tab_loader(tab));
  g_autoptr(GError) error = NULL;
  if (path == NULL)
    return;
  if (!output_check_inputs(path, inputs, &error) ||
      !output_check_name(path, content_of_word(formats[format].word), &error)) {
    show_failure(tab, error);
    return;
  }
  marks_write(uopviz_state_marks(state), uopviz_state_step(state), uopviz_state_trace(state));
  ExportOptions options = {
      .format = format,
      .step = uopviz_state_step(state),
      .is_step_chosen = TRUE,
      .kernel = TRACE_NONE,
      .dark = adw_style_manager_get_dark(adw_style_manager_get_default()),
      .focus = uopviz_state_rule(state) != NULL &&
               !g_settings_get_boolean(uopviz_state_settings(state), "whole-graph"),
  };
  Export export = {document_ref(uopviz_state_document(state)), options, g_strdup(path),
                   g_strdup(uopviz_loader_name(uopviz_tab_loader(tab)))};
  uopviz_job_start(g_object_get_data(tab, EXPORTER), &kind, g_memdup2(&export, sizeof export),
                   on_exported);
}

static void export(GSimpleAction *action, GVariant *word, gpointer tab) {
  for (ExportFormat format = 0; format < G_N_ELEMENTS(formats); format++) {
    if (!g_str_equal(formats[format].word, g_variant_get_string(word, NULL)))
      continue;
    g_autofree char *name =
        uopviz_loader_suggest_name(uopviz_tab_loader(tab), formats[format].suffix);
    g_object_set_data(tab, FORMAT, GUINT_TO_POINTER(format));
    widget_choose_file(tab, &(FileRequest){"Export", GTK_FILE_CHOOSER_ACTION_SAVE, name},
                       export_to);
  }
}

void exporter_add_actions(UopvizTab *tab) {
  uopviz_pane_add_actions(tab, &(GActionEntry){"export", export, "s"}, 1);
  g_object_set_data(G_OBJECT(tab), EXPORTER,
                    uopviz_state_new_job(uopviz_pane_state(tab), tab, JOB_QUEUES));
}

GMenuModel *exporter_menu(void) {
  g_autoptr(GMenu) traces = g_menu_new();
  g_autoptr(GMenu) pictures = g_menu_new();
  for (ExportFormat format = 0; format < G_N_ELEMENTS(formats); format++) {
    g_autofree char *action = g_strconcat("tab.export::", formats[format].word, NULL);
    g_menu_append(format < EXPORT_DOT ? traces : pictures, formats[format].label, action);
  }
  GMenu *menu = g_menu_new();
  g_menu_append_section(menu, "The Whole Trace", G_MENU_MODEL(traces));
  g_menu_append_section(menu, "The Graph at This Step", G_MENU_MODEL(pictures));
  return G_MENU_MODEL(menu);
}
