/* What the user adds to a trace: bookmarks, breakpoints and notes. They are saved with it, along
 * with the position, as the attachment "view". */
#pragma once

#include "core/trace/trace.h"

typedef struct {
  guint32 step;
  char *note;
} Bookmark;

typedef struct {
  char *query; /* see core/debug/explain/pattern_search.h */
  gboolean enabled;
} Breakpoint;

typedef struct {
  GArray *bookmarks;   /* Bookmark, by step, and one to a step */
  GArray *breakpoints; /* Breakpoint */
  char *notes;
  gboolean unsaved;
  guint edition; /* counts the changes to bookmarks and notes */
} Marks;

Marks *marks_new(void);
void marks_free(Marks *marks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Marks, marks_free)

/* Safe on any attachment, or none. Sets `step` to where the trace opens: at the firing that its
 * verdict blames, or else where it was left, or 0. */
Marks *marks_read(Trace *trace, guint32 *step);
void marks_write(const Marks *marks, guint32 step, Trace *trace);

/* After a change to a bookmark or the notes. */
void marks_note_edited(Marks *marks);
/* A file now holds them as they were at that edition. */
void marks_note_saved(Marks *marks, guint edition);

/* On the trace or on any bookmark. */
gboolean marks_have_notes(const Marks *marks);
/* NULL if the step has none. */
Bookmark *marks_find_bookmark(const Marks *marks, guint32 step);
void marks_toggle_bookmark(Marks *marks, guint32 step);
/* Moves the bookmarks to the same places in a recompiled trace. Any that meet become one, with the
 * notes of all. */
void marks_carry(Marks *marks, const Trace *from, const Trace *to);

/* Enables the breakpoint if it is there already. */
void marks_add_breakpoint(Marks *marks, const char *query);
void marks_remove_breakpoint(Marks *marks, const char *query);
