/* The Markdown that the manual is written in, as widgets: headings, paragraphs, lists, code,
 * tables, pictures and links. */
#pragma once

#include <gtk/gtk.h>

typedef void LinkFollowed(gpointer data, const char *link);

/* Pictures are relative to `folder`. */
GtkWidget *markdown_view_new(const char *text, const char *folder, LinkFollowed *followed,
                             gpointer data);
/* By the anchor of a link, such as "what-if". NULL if there is none. */
GtkWidget *markdown_view_find_heading(GtkWidget *view, const char *anchor);
