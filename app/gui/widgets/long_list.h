/* A scrolling list of rows of one height, with widgets only for those on view. A GtkListView keeps
 * two hundred, and makes them all again after a jump: in the window's benchmark that makes a step
 * a tenth slower, and a jump up to twice as slow.
 *
 * Signals:
 *   set-up (GtkBox *row)                      fill a new row with widgets
 *   bind (GtkBox *row, guint position)        make it show that position; cheap if it already does
 *   chosen (guint position)                   the user has selected it
 *   activated (guint position)                by a double click, or Return */
#pragma once

#include "app/gui/widgets/scroller.h"

#define UOPVIZ_TYPE_LONG_LIST (uopviz_long_list_get_type())
G_DECLARE_FINAL_TYPE(UopvizLongList, uopviz_long_list, UOPVIZ, LONG_LIST, UopvizScroller)

/* Binds the rows again. `selected` is GTK_INVALID_LIST_POSITION for none. */
void uopviz_long_list_show(UopvizLongList *self, guint length, guint selected);
/* The same, and scrolls to the selected row, or to the top if there is none. */
void uopviz_long_list_reveal(UopvizLongList *self, guint length, guint selected);
guint uopviz_long_list_get_selected(UopvizLongList *self);

/* The position of the row that holds `widget`. */
guint uopviz_long_list_position_of(UopvizLongList *self, GtkWidget *widget);
