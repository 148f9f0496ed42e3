/* Finds a text in a source view or a snippet, in either case.
 *
 * Signals:
 *   "counted"  the number of matches has changed */
#pragma once

#include <gtksourceview/gtksource.h>

G_DECLARE_FINAL_TYPE(UopvizTextSearch, uopviz_text_search, UOPVIZ, TEXT_SEARCH, GObject)

typedef enum { SEEK_HERE, SEEK_NEXT, SEEK_PREVIOUS } Seek;

UopvizTextSearch *uopviz_text_search_new(void);
/* Selects a match and brings it into view, going round the ends. SEEK_HERE keeps the selected one
 * while it still matches, which suits typing. Returns whether there is any. */
gboolean uopviz_text_search_seek(UopvizTextSearch *self, GtkWidget *view, const char *text,
                                 Seek seek);
/* Removes the marks that a source view has on every match. */
void uopviz_text_search_end(UopvizTextSearch *self);
/* "2 of 7"; NULL while they are being counted, or if nothing is sought. Free it. */
char *uopviz_text_search_describe(UopvizTextSearch *self);
