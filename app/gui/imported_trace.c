#include "app/gui/imported_trace.h"

#include "app/gui/widgets/dialog.h"
#include "core/debug/dialects.h"

/* The source tree */

/* An importer notes where its producer ran in the attachment "PRODUCER/folder". */
static char *recorded_folder(UopvizTab *tab) {
  Trace *trace = uopviz_state_trace(uopviz_pane_state(tab));
  g_autofree char *key = g_strconcat(trace_producer(trace), "/folder", NULL);
  g_autoptr(GBytes) bytes = trace_get_attachment(trace, key);
  return bytes != NULL && g_bytes_get_size(bytes) < PATH_MAX ? bytes_to_text(bytes) : NULL;
}

static void use_folder(gpointer tab, const char *folder, gboolean unused) {
  if (folder != NULL)
    uopviz_loader_use_source_tree(uopviz_tab_loader(tab), folder);
}

static void on_folder_response(UopvizTab *tab, const char *response) {
  g_autofree char *folder = recorded_folder(tab);
  g_autofree char *title = g_strdup_printf(
      "Choose a %s Checkout", trace_producer(uopviz_state_trace(uopviz_pane_state(tab))));
  if (g_str_equal(response, "recorded"))
    use_folder(tab, folder, FALSE);
  else if (g_str_equal(response, "choose"))
    widget_choose_file(tab, &(FileRequest){title, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER},
                       use_folder);
}

static void choose_source(GSimpleAction *action, GVariant *unused, gpointer tab) {
  g_autofree char *folder = recorded_folder(tab);
  if (folder == NULL) {
    on_folder_response(tab, "choose");
    return;
  }
  g_autofree char *body = g_strdup_printf(
      "The trace says that it was recorded in “%s”. The rules shown will be that folder’s as it is "
      "today, and a saved trace will include them.",
      folder);
  AdwMessageDialog *dialog =
      widget_new_dialog(tab, "Read Rules From This Folder?", body, "_Cancel");
  adw_message_dialog_add_responses(dialog, "choose", "Choose _Another…", "recorded", "_Read", NULL);
  g_signal_connect_object(dialog, "response", G_CALLBACK(on_folder_response), tab,
                          G_CONNECT_SWAPPED);
  gtk_window_present(GTK_WINDOW(dialog));
}

/* Extracting */

static void on_extracted(gpointer tab, gpointer data, const GError *error) {
  const Question *question = data;
  if (error != NULL) {
    gtk_window_present(
        GTK_WINDOW(widget_new_dialog(tab, "It Cannot Be Compiled Here", error->message, "Close")));
    return;
  }
  guint32 kernel = 0;
  g_autofree char *name =
      question->arguments != NULL && g_variant_lookup(question->arguments, "kernel", "u", &kernel)
          ? g_strdup_printf("kernel-%u.uop", kernel)
          : g_strdup("program.uop");
  g_autofree char *text = bytes_to_text(g_hash_table_lookup(question->report->files, "kernel"));
  gtk_widget_activate_action(tab, "tab.open-text", "(ss)", name, text);
  if (question->report->warnings->len > 0)
    uopviz_state_toast(uopviz_pane_state(tab), "The top of the Kernel page says what was taken");
}

/* That of the place or else the next, since scheduling comes before its kernels; or else the last.
 */
static guint32 nearest_kernel(const Trace *trace, guint32 pass) {
  guint32 here = pass != TRACE_NONE ? trace_pass(trace, pass)->group : 0;
  guint32 kernel = TRACE_NONE;
  for (guint32 i = 0; i < trace_n_groups(trace); i++) {
    if (trace_group(trace, i)->kernel == TRACE_NONE)
      continue;
    kernel = trace_group(trace, i)->kernel;
    if (i >= here)
      break;
  }
  return kernel;
}

gboolean imported_trace_can_extract(UopvizState *state) {
  const Trace *trace = uopviz_state_trace(state);
  return trace != NULL && dialect_of(trace)->kernel_to_compile != NULL;
}

static void extract(GSimpleAction *action, GVariant *unused, gpointer tab) {
  UopvizState *state = uopviz_pane_state(tab);
  guint32 kernel = nearest_kernel(uopviz_state_trace(state), uopviz_state_pass(state));
  uopviz_job_ask(g_object_get_data(tab, "extractor"), uopviz_state_document(state), "extract",
                 g_variant_new_parsed("{'kernel': <%u>}", kernel), on_extracted);
}

static void extract_all(GSimpleAction *action, GVariant *unused, gpointer tab) {
  uopviz_job_ask(g_object_get_data(tab, "extractor"), uopviz_state_document(uopviz_pane_state(tab)),
                 "extract", NULL, on_extracted);
}

void imported_trace_add_actions(UopvizTab *tab) {
  static const GActionEntry actions[] = {
      {"choose-source", choose_source}, {"extract", extract}, {"extract-all", extract_all}};
  uopviz_pane_add_actions(tab, actions, G_N_ELEMENTS(actions));
  g_object_set_data(G_OBJECT(tab), "extractor",
                    uopviz_state_new_job(uopviz_pane_state(tab), tab, JOB_INTERRUPTS));
}
