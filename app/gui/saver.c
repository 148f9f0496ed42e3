#include "app/gui/saver.h"

#include "app/document/outputs.h"
#include "app/gui/model/text_files.h"
#include "app/gui/panes/panes.h"
#include "app/gui/widgets/dialog.h"
#include "core/base/file.h"

struct _UopvizSaver {
  UopvizPane parent;
  UopvizLoader *loader;
  UopvizJob *job;
  char *path; /* of the last trace that was saved, or NULL */
  char *text; /* the name of the text that a file is being chosen for */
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

static void show_failure(UopvizSaver *self, const char *heading, const GError *error) {
  gtk_window_present(GTK_WINDOW(widget_new_dialog(self, heading, error->message, "Close")));
}

/* The trace */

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
  watcher_end_write(uopviz_loader_watcher(self->loader), error == NULL ? saving->path : NULL);
  if (error != NULL) {
    show_failure(self, "The Trace Was Not Saved", error);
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
      show_failure(self, "The Trace Was Not Saved", error);
    settle(self, FALSE);
    return;
  }
  marks_write(uopviz_state_marks(state), uopviz_state_step(state), uopviz_state_trace(state));
  Saving saving = {document_ref(uopviz_state_document(state)), g_strdup(path), with_inputs,
                   uopviz_state_marks(state)->edition};
  watcher_begin_write(uopviz_loader_watcher(self->loader));
  uopviz_job_start(self->job, &kind, g_memdup2(&saving, sizeof saving), on_saved);
}

static void save_as(GSimpleAction *action, GVariant *unused, gpointer data) {
  UopvizSaver *self = data;
  const Recipe *recipe = uopviz_state_document(uopviz_pane_state(self))->recipe;
  g_autofree char *name = uopviz_loader_suggest_name(self->loader, ".uoptrace");
  gboolean has_inputs = recipe != NULL && g_hash_table_size(recipe->inputs) > 0;
  widget_choose_file(self,
                     &(FileRequest){"Save Trace", GTK_FILE_CHOOSER_ACTION_SAVE, name,
                                    has_inputs ? "Include the input arrays" : NULL},
                     save_to);
}

static void save_trace(GSimpleAction *action, GVariant *unused, gpointer data) {
  UopvizSaver *self = data;
  const char *path = self->path != NULL ? self->path : uopviz_loader_trace_path(self->loader);
  if (path != NULL)
    save_to(self, path, self->with_inputs);
  else
    save_as(action, unused, self);
}

/* Texts */

static Draft *draft_of(UopvizSaver *self) {
  return uopviz_state_draft(uopviz_pane_state(self));
}

static Content content_of_text(UopvizSaver *self, const char *name) {
  return g_str_equal(name, draft_of(self)->recipe->source->name) ? CONTENT_KERNEL : CONTENT_RULES;
}

/* The file that a text may replace without asking, or NULL. */
static const char *own_file(UopvizSaver *self, const char *name) {
  const char *path = g_hash_table_lookup(draft_of(self)->paths, name);
  return path != NULL && text_file_is_plain(path) ? path : NULL;
}

/* A text's own file is the one input that it may replace. */
static gboolean check_text_destination(UopvizSaver *self, const char *path, GError **error) {
  const char *own = own_file(self, self->text);
  g_autoptr(GPtrArray) inputs = uopviz_loader_list_inputs(self->loader);
  return (own != NULL && (g_str_equal(path, own) || file_overwrites(path, own))) ||
         (output_check_inputs(path, inputs, error) &&
          output_check_name(path, content_of_text(self, self->text), error));
}

static void save_texts_and_close(UopvizSaver *self);

static void write_text(gpointer owner, const char *path, gboolean unused) {
  UopvizSaver *self = owner;
  UopvizState *state = uopviz_pane_state(self);
  g_autoptr(GError) error = NULL;
  if (path == NULL || draft_find_text(draft_of(self), self->text) == NULL ||
      !check_text_destination(self, path, &error) ||
      !text_files_write(state, uopviz_loader_watcher(self->loader), self->text, path, &error)) {
    if (error != NULL)
      show_failure(self, "The Text Was Not Saved", error);
    settle(self, FALSE);
    return;
  }
  g_autofree char *name = g_filename_display_basename(path);
  settings_add_recent(uopviz_state_settings(state), path);
  uopviz_state_toast(state, "Saved %s", name);
  if (self->closing)
    save_texts_and_close(self);
}

/* A kernel that was taken out of a notebook or another compiler's trace goes by that file's name.
 */
static char *suggest_name(UopvizSaver *self, const char *name) {
  g_autofree char *title = draft_title(draft_of(self), name);
  Content content = content_of_text(self, name);
  gboolean suits =
      content_of_name(title) == content && !g_hash_table_contains(draft_of(self)->paths, name);
  return g_strconcat(title, suits ? "" : content == CONTENT_RULES ? ".rules" : ".uop", NULL);
}

static void save_text(UopvizSaver *self, const char *name) {
  g_autofree char *previous = self->text;
  self->text = g_strdup(name);
  g_autofree char *path = g_strdup(own_file(self, name));
  g_autofree char *suggested = suggest_name(self, name);
  if (path != NULL)
    write_text(self, path, FALSE);
  else
    widget_choose_file(self, &(FileRequest){"Save Text", GTK_FILE_CHOOSER_ACTION_SAVE, suggested},
                       write_text);
}

static void save_named_text(GSimpleAction *action, GVariant *name, gpointer self) {
  save_text(self, g_variant_get_string(name, NULL));
}

/* Returns whether there was any. */
static gboolean save_texts_that_have_files(UopvizSaver *self) {
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GList) filed = g_hash_table_get_keys(draft_of(self)->paths);
  for (const GList *name = filed; name != NULL; name = name->next)
    if (draft_is_edited(draft_of(self), name->data) && own_file(self, name->data) != NULL)
      g_ptr_array_add(names, g_strdup(name->data));
  for (guint i = 0; i < names->len; i++)
    save_text(self, names->pdata[i]);
  return names->len > 0;
}

/* The text that is being edited; else those whose files lack edits; else the trace. */
static void save(GSimpleAction *action, GVariant *unused, gpointer data) {
  UopvizSaver *self = data;
  Draft *draft = draft_of(self);
  UopvizEditor *editor = draft != NULL ? uopviz_editor_on_view(self) : NULL;
  const char *name = editor != NULL ? uopviz_editor_text_name(editor) : NULL;
  gboolean is_in_use = editor != NULL && uopviz_editor_in_use(self) != NULL;
  gboolean is_new = is_in_use && draft_find_text(draft, name) != NULL &&
                    !g_hash_table_contains(draft->paths, name);
  if (editor != NULL && (draft_is_edited(draft, name) || is_new))
    save_text(self, name);
  else if (draft != NULL && save_texts_that_have_files(self))
    return;
  else if (is_in_use || uopviz_state_document(uopviz_pane_state(self)) == NULL)
    uopviz_state_toast(uopviz_pane_state(self), "The text has no edits to save");
  else
    save_trace(action, unused, self);
}

/* Closing */

static void save_texts_and_close(UopvizSaver *self) {
  g_autoptr(GList) names = g_hash_table_get_keys(draft_of(self)->unsaved);
  g_autofree char *next = names != NULL ? g_strdup(names->data) : NULL;
  if (next != NULL)
    save_text(self, next);
  else if (uopviz_state_is_unsaved(uopviz_pane_state(self)))
    uopviz_saver_confirm_close(self);
  else
    settle(self, TRUE);
}

static void on_close_response(UopvizSaver *self, const char *response) {
  if (g_str_equal(response, "trace"))
    save_trace(NULL, NULL, self);
  else if (g_str_equal(response, "texts"))
    save_texts_and_close(self);
  else
    settle(self, g_str_equal(response, "discard"));
}

static char *list_unsaved(UopvizState *state) {
  const Draft *draft = uopviz_state_draft(state);
  g_autoptr(GList) names =
      draft != NULL ? g_list_sort(g_hash_table_get_keys(draft->unsaved), (GCompareFunc)g_strcmp0)
                    : NULL;
  g_autoptr(GPtrArray) parts = g_ptr_array_new_null_terminated(1, g_free, TRUE);
  for (const GList *name = names; name != NULL; name = name->next) {
    g_autofree char *title = draft_title(draft, name->data);
    g_ptr_array_add(parts, g_strconcat("edits to ", title, NULL));
  }
  if (uopviz_state_marks(state)->unsaved)
    g_ptr_array_add(parts, g_strdup("bookmarks or notes"));
  return g_strjoinv(", ", (GStrv)parts->pdata);
}

void uopviz_saver_confirm_close(UopvizSaver *self) {
  UopvizState *state = uopviz_pane_state(self);
  Draft *draft = draft_of(self);
  gboolean has_edits = draft != NULL && g_hash_table_size(draft->unsaved) > 0;
  gboolean trace_holds_all =
      uopviz_state_document(state) != NULL && (uopviz_state_problem(state) == NULL || !has_edits);
  g_autofree char *unsaved = list_unsaved(state);
  g_autofree char *body = g_strdup_printf("Not yet saved: %s.%s", unsaved,
                                          trace_holds_all ? " A saved trace keeps all of it." : "");
  AdwMessageDialog *dialog = widget_new_dialog(self, "Save Changes?", body, "_Cancel");
  adw_message_dialog_add_response(dialog, "discard", "_Discard");
  adw_message_dialog_set_response_appearance(dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  if (trace_holds_all)
    adw_message_dialog_add_response(dialog, "trace", "Save T_race");
  if (has_edits)
    adw_message_dialog_add_response(dialog, "texts", "_Save Text");
  const char *suggested = has_edits ? "texts" : "trace";
  if (has_edits || trace_holds_all) {
    adw_message_dialog_set_response_appearance(dialog, suggested, ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(dialog, suggested);
  }
  g_signal_connect_object(dialog, "response", G_CALLBACK(on_close_response), self,
                          G_CONNECT_SWAPPED);
  self->closing = TRUE;
  gtk_window_present(GTK_WINDOW(dialog));
}

/* The pane */

void uopviz_saver_set_loader(UopvizSaver *self, UopvizLoader *loader) {
  self->loader = loader;
}

static void update(UopvizPane *pane, UopvizState *state, Changes changes) {
  uopviz_state_enable_action(
      state, "save", uopviz_state_document(state) != NULL || uopviz_state_draft(state) != NULL);
  uopviz_state_enable_action(state, "save-trace", uopviz_state_document(state) != NULL);
  uopviz_state_enable_action(state, "save-as", uopviz_state_document(state) != NULL);
}

static void attach(UopvizPane *pane, UopvizState *state) {
  static const GActionEntry actions[] = {{"save", save},
                                         {"save-text", save_named_text, "s"},
                                         {"save-trace", save_trace},
                                         {"save-as", save_as}};
  uopviz_pane_add_actions(pane, actions, G_N_ELEMENTS(actions));
  update(pane, state, CHANGED_ALL);
  UOPVIZ_SAVER(pane)->job = uopviz_state_new_job(state, pane, JOB_QUEUES);
}

static void finalize(GObject *object) {
  g_free(UOPVIZ_SAVER(object)->path);
  g_free(UOPVIZ_SAVER(object)->text);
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
