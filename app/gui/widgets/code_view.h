/* Highlighted text that follows the light or dark style, and can mark lines and spans. Lines count
 * from 0.
 *
 * Properties:
 *   "language"  a GtkSourceView language id
 * Signals:
 *   "picked" (guint line, guint column)  a click, where it was */
#pragma once

#include <gtksourceview/gtksource.h>

#define UOPVIZ_TYPE_CODE_VIEW (uopviz_code_view_get_type())
G_DECLARE_FINAL_TYPE(UopvizCodeView, uopviz_code_view, UOPVIZ, CODE_VIEW, GtkSourceView)

typedef enum {
  MARK_LINKED, /* stands for the selected node */
  MARK_ADDED,  /* made by this step */
  MARK_REMOVED,
  MARK_FAULT,
  N_MARK_KINDS,
} MarkKind;

void uopviz_code_view_set_language(UopvizCodeView *self, const char *id);

/* Clears the marks, unless the text is as it was. A long text that cannot be edited arrives over
 * several frames, with its overlong lines cut short. */
void uopviz_code_view_set_text(UopvizCodeView *self, const char *text);
/* The same, and marks the lines that start with "-" or "+". */
void uopviz_code_view_set_diff(UopvizCodeView *self, const char *diff);
/* For an editor: each `name` has its own text, cursor and undo history, which are kept while
 * another is on view. Returns whether this one is new, and so empty. */
gboolean uopviz_code_view_switch_to(UopvizCodeView *self, const char *name);
/* As one edit, which the user can undo. */
void uopviz_code_view_replace_text(UopvizCodeView *self, const char *text);
/* Free it. */
char *uopviz_code_view_get_text(UopvizCodeView *self);

/* These replace the marks of that kind. `lines` holds guint, or is NULL; the first comes into view.
 */
void uopviz_code_view_mark_lines(UopvizCodeView *self, MarkKind kind, GArray *lines);
/* In characters. */
void uopviz_code_view_mark_span(UopvizCodeView *self, MarkKind kind, guint line, guint column,
                                guint length);

void uopviz_code_view_place_cursor(UopvizCodeView *self, guint line, guint column);
