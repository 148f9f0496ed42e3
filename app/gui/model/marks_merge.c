#include "app/gui/model/marks_merge.h"

#include <string.h>

/* Returns whether it then says more than `filed`. */
static gboolean merge_note(char **note, const char *filed) {
  g_autofree char *own = *note;
  if (strstr(filed, own) != NULL)
    *note = g_strdup(filed);
  else
    *note = strstr(own, filed) != NULL ? g_strdup(own) : g_strjoin("\n\n", own, filed, NULL);
  return !g_str_equal(*note, filed);
}

static gboolean has_breakpoint(const Marks *marks, const char *query) {
  for (guint i = 0; i < marks->breakpoints->len; i++)
    if (g_str_equal(g_array_index(marks->breakpoints, Breakpoint, i).query, query))
      return TRUE;
  return FALSE;
}

void marks_merge(Marks *marks, const Marks *filed) {
  gboolean has_more = merge_note(&marks->notes, filed->notes);
  for (guint i = 0; i < filed->bookmarks->len; i++) {
    const Bookmark *bookmark = &g_array_index(filed->bookmarks, Bookmark, i);
    if (marks_find_bookmark(marks, bookmark->step) == NULL)
      marks_toggle_bookmark(marks, bookmark->step);
    has_more |= merge_note(&marks_find_bookmark(marks, bookmark->step)->note, bookmark->note);
  }
  for (guint i = 0; i < filed->breakpoints->len; i++) {
    Breakpoint breakpoint = g_array_index(filed->breakpoints, Breakpoint, i);
    if (has_breakpoint(marks, breakpoint.query))
      continue;
    breakpoint.query = g_strdup(breakpoint.query);
    g_array_append_val(marks->breakpoints, breakpoint);
  }
  marks_note_edited(marks);
  if (!has_more && marks->bookmarks->len == filed->bookmarks->len)
    marks_note_saved(marks, marks->edition);
}
