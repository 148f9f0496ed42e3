#include "app/gui/model/text_files.h"

#include <glib/gstdio.h>

#include "app/document/outputs.h"
#include "app/gui/model/load.h"
#include "app/gui/model/rule_text.h"
#include "core/base/error.h"
#include "core/base/file.h"

/* The main thread reads a file of no known kind, to see whether it is rules. */
enum { MAX_SNIFFED_BYTES = 1 << 20 };

void text_files_tie(Draft *draft, Watcher *watcher, const char *name, const char *path) {
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return;
  watcher_add(watcher, path);
  g_hash_table_insert(draft->paths, g_strdup(name), g_strdup(path));
}

/* NULL if it is no text's file. */
static const char *name_of_file(const Draft *draft, const char *path) {
  GHashTableIter entries;
  char *name = NULL;
  char *other = NULL;
  g_hash_table_iter_init(&entries, draft->paths);
  while (g_hash_table_iter_next(&entries, (gpointer *)&name, (gpointer *)&other))
    if (file_overwrites(path, other))
      return name;
  return NULL;
}

gboolean text_files_refresh(UopvizState *state, const char *path) {
  Draft *draft = uopviz_state_draft(state);
  const char *name = draft != NULL ? name_of_file(draft, path) : NULL;
  if (name == NULL)
    return FALSE;
  g_autoptr(Source) text = load_text(path);
  const TextFile *shown = draft_find_text(draft, name);
  if (text == NULL || shown == NULL || g_str_equal(text->text, shown->text))
    return TRUE;
  if (g_hash_table_contains(draft->unsaved, name)) {
    g_autofree char *title = draft_title(draft, name);
    uopviz_state_toast(state, "%s changed on disk; your edits here are kept", title);
  } else {
    draft_set_text(draft, name, text->text);
    uopviz_state_notify(state, CHANGED_DRAFT);
  }
  return TRUE;
}

/* Rule files */

gboolean text_file_holds_rules(const char *path) {
  Content content = content_of_name(path);
  GStatBuf status;
  if (g_stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return FALSE;
  if ((content != CONTENT_UNKNOWN && content != CONTENT_TEXT) || status.st_size > MAX_SNIFFED_BYTES)
    return content == CONTENT_RULES;
  g_autoptr(Source) text = load_text(path);
  return text != NULL && rule_text_recognize(text->text);
}

static gboolean has_most_lines_of(const char *text, const char *original) {
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  g_auto(GStrv) originals = g_strsplit(original, "\n", -1);
  gint balance = 0;
  for (char **line = originals; *line != NULL; line++)
    if (**line != '\0')
      balance += g_strv_contains((const char *const *)lines, *line) ? 1 : -1;
  return balance > 0;
}

/* A built-in file that was edited and saved takes the place of its original, and is not added to
 * it.
 */
static const char *name_for_rules(const Draft *draft, const Source *rules) {
  g_autofree char *base = g_path_get_basename(rules->name);
  g_autofree char *ending = g_strconcat("/", base, NULL);
  const GPtrArray *files = draft->recipe->builtin_rules;
  for (guint i = 0; i < files->len; i++) {
    const TextFile *file = files->pdata[i];
    if (g_str_has_suffix(file->name, ending) && has_most_lines_of(rules->text, file->text))
      return file->name;
  }
  return rules->name;
}

const char *text_files_add_rules(UopvizState *state, Watcher *watcher, const char *path,
                                 GError **error) {
  Draft *draft = uopviz_state_draft(state);
  const char *known = name_of_file(draft, path);
  if (known != NULL && draft_find_text(draft, known) != NULL)
    return known;
  g_autoptr(Source) rules = load_text(path);
  g_autofree char *shown = g_filename_display_basename(path);
  if (rules == NULL) {
    fail(error, ERROR_INPUT, "%s cannot be read as text", shown);
    return NULL;
  }
  g_autofree char *name = g_strdup(known != NULL ? known : name_for_rules(draft, rules));
  if (g_hash_table_contains(draft->unsaved, name)) {
    fail(error, ERROR_INPUT, "%s would replace your edits to the rules of that name", shown);
    return NULL;
  }
  draft_set_text(draft, name, rules->text);
  text_files_tie(draft, watcher, name, path);
  uopviz_state_notify(state, CHANGED_DRAFT | CHANGED_SAVED);
  return draft_find_text(draft, name)->name;
}

/* Writing */

gboolean text_file_is_plain(const char *path) {
  g_autoptr(Source) text = load_text(path);
  g_autofree char *raw = NULL;
  if (text == NULL || !g_file_get_contents(path, &raw, NULL, NULL))
    return !g_file_test(path, G_FILE_TEST_EXISTS);
  g_autoptr(GString) contents = g_string_new(raw);
  g_string_replace(contents, "\ufeff", "", 0);
  g_string_replace(contents, "\r\n", "\n", 0);
  return g_str_equal(contents->str, text->text);
}

gboolean text_files_write(UopvizState *state, Watcher *watcher, const char *name, const char *path,
                          GError **error) {
  Draft *draft = uopviz_state_draft(state);
  const TextFile *file = draft_find_text(draft, name);
  g_autoptr(GBytes) contents = g_bytes_new_static(file->text, strlen(file->text));
  if (!file_write(path, contents, error))
    return FALSE;
  g_autofree char *title = g_filename_display_basename(path);
  /* Errors and the places of nodes are made with its name. */
  gboolean takes_name = g_str_equal(name, UNTITLED_KERNEL) &&
                        !g_hash_table_contains(draft->paths, name) &&
                        draft_find_text(draft, title) == NULL;
  if (takes_name)
    draft_rename_kernel(draft, title);
  draft_set_text(draft, file->name, file->text);
  text_files_tie(draft, watcher, file->name, path);
  watcher_begin_write(watcher);
  watcher_end_write(watcher, path);
  uopviz_state_notify(state, CHANGED_SAVED | (takes_name ? CHANGED_DRAFT : 0));
  return TRUE;
}
