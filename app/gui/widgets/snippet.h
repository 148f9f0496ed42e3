/* Read-only code that changes at every step: coloured, wrapped, and open to selecting and copying.
 * Unlike a text view's, new text here does not make the window lay itself out again.
 *
 * Signals:
 *   "picked" (guint line)  a click, counting from 0 */
#pragma once

#include "app/gui/widgets/scroller.h"

#define UOPVIZ_TYPE_SNIPPET (uopviz_snippet_get_type())
G_DECLARE_FINAL_TYPE(UopvizSnippet, uopviz_snippet, UOPVIZ, SNIPPET, UopvizScroller)

/* `language` is a GtkSourceView id. */
void uopviz_snippet_show(UopvizSnippet *self, const char *language, const char *text);
/* Lines that start with "+" and "-" are tinted. */
void uopviz_snippet_show_diff(UopvizSnippet *self, const char *language, const char *text);
/* The same for a text that is much like the one on view, which stays scrolled as it is. */
void uopviz_snippet_revise_diff(UopvizSnippet *self, const char *language, const char *text);
/* Tints these lines (guint) as standing for the selection, until the text changes. */
void uopviz_snippet_link_lines(UopvizSnippet *self, const GArray *lines);
/* Scrolls no further than it must. */
void uopviz_snippet_reveal(UopvizSnippet *self, guint line);
/* Both in bytes of the text. Selecting brings the selection into view. */
gsize uopviz_snippet_get_selection_start(UopvizSnippet *self);
void uopviz_snippet_select(UopvizSnippet *self, gsize start, gsize end);
/* Lays out ahead of time the text that is likely to be shown next, in the same language. */
void uopviz_snippet_prepare(UopvizSnippet *self, const char *text);
const char *uopviz_snippet_get_text(UopvizSnippet *self);
