/* Keeps a draft's texts and their files in step. */
#pragma once

#include "app/gui/model/state.h"
#include "app/gui/model/watcher.h"

/* Makes `path` the file of the text `name`, if it is a regular one. */
void text_files_tie(Draft *draft, Watcher *watcher, const char *name, const char *path);
/* Takes in what `path` now holds, unless that would lose an edit. FALSE if it is no text's file. */
gboolean text_files_refresh(UopvizState *state, const char *path);

/* By its name or, if that says nothing, by its content. */
gboolean text_file_holds_rules(const char *path);
/* Adds it to the draft, and returns the name of its text, which the draft owns. */
const char *text_files_add_rules(UopvizState *state, Watcher *watcher, const char *path,
                                 GError **error);

/* Whether the file is missing, or holds nothing but its text. A notebook or a report holds more,
 * which writing the text back would lose. */
gboolean text_file_is_plain(const char *path);
/* `path` becomes that text's file. */
gboolean text_files_write(UopvizState *state, Watcher *watcher, const char *name, const char *path,
                          GError **error);
