#include "app/gui/saver.h"

#include "app/document/outputs.h"
#include "app/gui/widgets/dialog.h"
#include "core/base/file.h"

struct _UopvizSaver {
  UopvizPane parent;
  UopvizLoader *loader;
  UopvizJob *job;
  char *path; /* of the last save, or NULL */
  gboolean with_inputs, closing;
};

G_DEFINE_FINAL_TYPE(UopvizSaver, uopviz_saver, UOPVIZ_TYPE_PANE)

typedef struct {
  Document *document;
  char *path;
  gboolean with_inputs;
  guint marks_edition;
} Saving;

static gboolean save_work(gpointer data, const Call *call, GError **error) {
  const Saving *saving = data;
  return document_save(saving->document, saving->path, saving->with_inputs, error);
}

static void saving_free(gpointer data) {
  Saving *saving = data;
  document_unref(saving->document);
  g_free(saving->path);
  g_free(saving);
}

static void settle(UopvizSaver *self, gboolean may_close) {
  if (!self->closing)
    return;
  self->closing = FALSE;
  g_signal_emit_by_name(self, "settled", may_close);
}

static void show_failure(UopvizSaver *self, const GError *error) {
  gtk_window_present(
      GTK_WINDOW(widget_new_dialog(self, "The Trace Was Not Saved", error->message, "Close")));
}

/* Edits that did not compile, or were made meanwhile, are in no trace and stay unsaved. */
static void note_saved(UopvizState *state, const Saving *saving) {
  if (uopviz_state_draft(state) != NULL)
    draft_note_traced(uopviz_state_draft(state), saving->document->recipe);
  marks_note_saved(uopviz_state_marks(state), saving->marks_edition);
  gboolean holds_all = saving->document == uopviz_state_document(state) &&
                       !uopviz_state_is_loading(state) && !uopviz_state_is_unsaved(state);
  settings_add_recent(uopviz_state_settings(state), saving->path);
  uopviz_state_notify(state, CHANGED_SAVED);
  g_autofree char *name = g_filename_display_basename(saving->path);
  uopviz_state_toast(state, holds_all ? "Saved %s" : "Saved %s, without the latest edits", name);
}

static void on_saved(gpointer owner, gpointer data, const GError *error) {
  UopvizSaver *self = owner;
  const Saving *saving = data;
  if (error != NULL) {
    show_failure(self, error);
  } else {
    g_free(self->path);
    self->path = g_strdup(saving->path);
    self->with_inputs = saving->with_inputs;
    note_saved(uopviz_pane_state(self), saving);
  }
  if (error != NULL || !uopviz_job_is_running(self->job))
    settle(self, error == NULL && !uopviz_state_is_unsaved(uopviz_pane_state(self)));
}

/* The trace that was opened is the one input that may be replaced, if its arrays go along. */
static gboolean check_destination(UopvizSaver *self, const char *path, gboolean with_inputs,
                                  GError **error) {
  const char *own = uopviz_loader_trace_path(self->loader);
  g_autoptr(GPtrArray) inputs = uopviz_loader_list_inputs(self->loader);
  return ((own != NULL && with_inputs && file_overwrites(path, own)) ||
          output_check_inputs(path, inputs, error)) &&
         output_check_name(path, CONTENT_TRACE, error);
}

static void save_to(gpointer owner, const char *path, gboolean with_inputs) {
  static const JobKind kind = {save_work, saving_free};
  UopvizSaver *self = owner;
  UopvizState *state = uopviz_pane_state(self);
  g_autoptr(GError) error = NULL;
  if (path == NULL || !check_destination(self, path, with_inputs, &error)) {
    if (error != NULL)
      show_failure(self, error);
    settle(self, FALSE);
    return;
  }
  marks_write(uopviz_state_marks(state), uopviz_state_step(state), uopviz_state_trace(state));
  Saving saving = {document_ref(uopviz_state_document(state)), g_strdup(path), with_inputs,
                   uopviz_state_marks(state)->edition};
  uopviz_job_start(self->job, &kind, g_memdup2(&saving, sizeof saving), on_saved);
}

static void save_as(GSimpleAction *action, GVariant *unused, gpointer data) {
  UopvizSaver *self = data;
  const Recipe *recipe = uopviz_state_document(uopviz_pane_state(self))->recipe;
  const char *title = uopviz_loader_name(self->loader);
  const char *suffix = strrchr(title, '.');
  g_autofree char *stem =
      g_strndup(title, suffix != NULL ? (gsize)(suffix - title) : strlen(title));
  g_autofree char *name = g_strconcat(stem, ".uoptrace", NULL);
  gboolean has_inputs = recipe != NULL && g_hash_table_size(recipe->inputs) > 0;
  widget_choose_file(self,
                     &(FileRequest){"Save Trace", GTK_FILE_CHOOSER_ACTION_SAVE, name,
                                    has_inputs ? "Include the input arrays" : NULL},
                     save_to);
}

static void save(GSimpleAction *action, GVariant *unused, gpointer data) {
  UopvizSaver *self = data;
  const char *path = self->path != NULL ? self->path : uopviz_loader_trace_path(self->loader);
  if (path != NULL)
    save_to(self, path, self->with_inputs);
  else
    save_as(action, unused, self);
}

static void on_close_response(UopvizSaver *self, const char *response) {
  if (g_str_equal(response, "save"))
    save(NULL, NULL, self);
  else
    settle(self, g_str_equal(response, "discard"));
}

void uopviz_saver_confirm_close(UopvizSaver *self) {
  UopvizState *state = uopviz_pane_state(self);
  gboolean can_save = uopviz_state_document(state) != NULL &&
                      (uopviz_state_problem(state) == NULL || uopviz_state_draft(state) == NULL);
  g_autofree char *body = g_strdup_printf(
      can_save
          ? "“%s” has edits, bookmarks or notes that are not saved. A saved trace keeps them all."
          : "“%s” has edits that do not compile. To keep them, use Save Text in their editor.",
      uopviz_loader_name(self->loader));
  AdwMessageDialog *dialog =
      widget_new_dialog(self, can_save ? "Save Changes?" : "Discard Changes?", body, "_Cancel");
  adw_message_dialog_add_response(dialog, "discard", "_Discard");
  adw_message_dialog_set_response_appearance(dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  if (can_save) {
    adw_message_dialog_add_response(dialog, "save", "_Save Trace");
    adw_message_dialog_set_response_appearance(dialog, "save", ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(dialog, "save");
  }
  g_signal_connect_object(dialog, "response", G_CALLBACK(on_close_response), self,
                          G_CONNECT_SWAPPED);
  self->closing = TRUE;
  gtk_window_present(GTK_WINDOW(dialog));
}

void uopviz_saver_set_loader(UopvizSaver *self, UopvizLoader *loader) {
  self->loader = loader;
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  uopviz_state_enable_action(state, "save", uopviz_state_document(state) != NULL);
  uopviz_state_enable_action(state, "save-as", uopviz_state_document(state) != NULL);
}

static void attach(UopvizPane *pane, UopvizState *state) {
  static const GActionEntry actions[] = {{"save", save}, {"save-as", save_as}};
  uopviz_pane_add_actions(pane, actions, G_N_ELEMENTS(actions));
  update(pane, state, CHANGED_ALL);
  UOPVIZ_SAVER(pane)->job = uopviz_state_new_job(state, pane, JOB_QUEUES);
}

static void finalize(GObject *object) {
  g_free(UOPVIZ_SAVER(object)->path);
  G_OBJECT_CLASS(uopviz_saver_parent_class)->finalize(object);
}

static void uopviz_saver_class_init(UopvizSaverClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  UOPVIZ_PANE_CLASS(class)->attach = attach;
  UOPVIZ_PANE_CLASS(class)->update = update;
  g_signal_new("settled", G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 1, G_TYPE_BOOLEAN);
}

static void uopviz_saver_init(UopvizSaver *self) {
  self->with_inputs = TRUE;
}
